"""The bandwidth test of a roofline: each thread keeps updating its own array."""

from numba import prange

from simphi import array

SWEEPS = 100


def inputs(threads=68, size=16384):
    return {"x": array((threads, size // 8)), "c": 1.0}


def roofs(x, c):
    for t in prange(x.shape[0]):
        for _ in range(SWEEPS):
            for i in range(x.shape[1]):
                x[t, i] += c
