"""STREAM triad, a = b + s * c: two flops for 24 bytes."""

from numba import prange

from simphi import array


def inputs(n=16_000_000):
    return {"a": array(n), "b": array(n, fill="random"), "c": array(n, fill="random"), "s": 3.0}


def triad(a, b, c, s):
    for i in prange(len(a)):
        a[i] = b[i] + s * c[i]
