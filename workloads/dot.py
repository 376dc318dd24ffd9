"""Dot product: a reduction over two streams."""

from numba import prange

from simphi import array


def inputs(n=16_000_000):
    return {"a": array(n, fill="random"), "b": array(n, fill="random")}


def dot(a, b):
    total = 0.0
    for i in prange(len(a)):
        total += a[i] * b[i]
    return total
