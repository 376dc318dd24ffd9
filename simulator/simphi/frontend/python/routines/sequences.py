"""Arrays of evenly spaced numbers, and unit matrices."""

import math

import numpy as np
from numba import prange

from simphi.frontend.python.routines import Array, Number
from simphi.frontend.python.routines.intrinsics import dtype_of


def arange(start: Number, stop: Number = None, step: Number = 1, dtype: Number = None) -> Array:
    first, end = (0, start) if stop is None else (start, stop)
    if step == 0:
        raise ValueError
    count = max(math.ceil((end - first) / step), 0)
    result = np.empty(count, dtype_of(first + end + step + 0) if dtype is None else dtype)
    for i in prange(count):
        result[i] = first + i * step
    return result


def linspace(start: Number, stop: Number, num: int = 50) -> Array:
    result = np.empty(num, dtype_of((start + stop) * 1.0))
    step = (stop * 1.0 - start * 1.0) / max(num - 1, 1)
    for i in prange(num):
        result[i] = start + i * step
    if num > 1:
        result[-1] = stop
    return result


def eye(N: int, M: Number = None, k: int = 0, dtype: Number = None) -> Array:
    result = np.zeros((N, N if M is None else M), dtype)
    for i in range(max(-k, 0), min(N, result.shape[1] - k)):
        result[i, i + k] = 1
    return result


def identity(n: int, dtype: Number = None) -> Array:
    return eye(n, dtype=dtype)


def diff(a: Array) -> Array:
    return a[..., 1:] - a[..., :-1]
