"""STREAM scale, b = s * c: one flop for 16 bytes."""

from numba import prange

from simphi import array


def inputs(n=16_000_000):
    return {"b": array(n), "c": array(n, fill="random"), "s": 3.0}


def scale(b, c, s):
    for i in prange(len(b)):
        b[i] = s * c[i]
