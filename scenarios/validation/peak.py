"""Independent chains of multiplications or FMAs in registers, a vector for each chain."""

import numpy as np
from numba import prange

from simphi import array, loop

STEPS = 1_000_000


def inputs(threads=56, dtype="float64"):
    kind = np.dtype(dtype).type
    return {"x": array((threads, 64 // kind().itemsize), kind, 1), "a": kind(1), "b": kind(0)}


def mul1(x, a):
    for t in prange(x.shape[0]):
        for lane in loop(x.shape[1], simd=True):
            p = x[t, lane]
            for _ in range(STEPS):
                p = p * a
            x[t, lane] = p


def mul2(x, a):
    for t in prange(x.shape[0]):
        for lane in loop(x.shape[1], simd=True):
            p, q = x[t, lane], x[t, lane] * a
            for _ in range(STEPS):
                p, q = p * a, q * a
            x[t, lane] = p + q


def mul4(x, a):
    for t in prange(x.shape[0]):
        for lane in loop(x.shape[1], simd=True):
            p, q, r, s = x[t, lane], x[t, lane] * a, x[t, lane] + a, x[t, lane] - a
            for _ in range(STEPS):
                p, q, r, s = p * a, q * a, r * a, s * a
            x[t, lane] = p + q + r + s


def fma1(x, a, b):
    for t in prange(x.shape[0]):
        for lane in loop(x.shape[1], simd=True):
            p = x[t, lane]
            for _ in range(STEPS):
                p = p * a + b
            x[t, lane] = p


def fma2(x, a, b):
    for t in prange(x.shape[0]):
        for lane in loop(x.shape[1], simd=True):
            p, q = x[t, lane], x[t, lane] * a
            for _ in range(STEPS):
                p, q = p * a + b, q * a + b
            x[t, lane] = p + q


def fma4(x, a, b):
    for t in prange(x.shape[0]):
        for lane in loop(x.shape[1], simd=True):
            p, q, r, s = x[t, lane], x[t, lane] * a, x[t, lane] + a, x[t, lane] - a
            for _ in range(STEPS):
                p, q, r, s = p * a + b, q * a + b, r * a + b, s * a + b
            x[t, lane] = p + q + r + s
