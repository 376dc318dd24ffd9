"""STREAM add, c = a + b: one flop for 24 bytes."""

from numba import prange

from simphi import array


def inputs(n=16_000_000):
    return {"a": array(n, fill="random"), "b": array(n, fill="random"), "c": array(n)}


def add(a, b, c):
    for i in prange(len(a)):
        c[i] = a[i] + b[i]
