"""Loops that stream through arrays of float64."""

from numba import prange

from simphi import array, loop


def inputs(n=2**27):
    return {"a": array(n), "b": array(n, fill=1), "c": array(n, fill=2), "s": 3.0}


def read(b):
    total = 0.0
    for i in prange(len(b)):
        total += b[i]
    return total


def read_unprefetched(b):
    total = 0.0
    for i in loop(len(b), parallel=True, prefetch=False):
        total += b[i]
    return total


def rolled_triad(a, b, c, s):
    for i in loop(len(a), parallel=True, unroll=1):
        a[i] = b[i] + s * c[i]


def write(a, s):
    for i in prange(len(a)):
        a[i] = s


def five_kernels(a, b, c, s):
    """One round of BabelStream."""
    for i in prange(len(a)):
        c[i] = a[i]
    for i in prange(len(a)):
        b[i] = s * c[i]
    for i in prange(len(a)):
        c[i] = a[i] + b[i]
    for i in prange(len(a)):
        a[i] = b[i] + s * c[i]
    total = 0.0
    for i in prange(len(a)):
        total += a[i] * b[i]
    return total
