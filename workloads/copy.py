"""STREAM copy, c = a: memory bandwidth with no arithmetic."""

from numba import prange

from simphi import array


def inputs(n=16_000_000):
    return {"a": array(n, fill="random"), "c": array(n)}


def copy(a, c):
    for i in prange(len(a)):
        c[i] = a[i]
