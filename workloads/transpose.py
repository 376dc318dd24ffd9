"""Naive matrix transposition: every load is a row away from the last."""

from numba import prange

from simphi import array


def inputs(n=4000):
    return {"b": array((n, n)), "a": array((n, n), fill="index")}


def transpose(b, a):
    rows, columns = b.shape
    for i in prange(rows):
        for j in range(columns):
            b[i, j] = a[j, i]
