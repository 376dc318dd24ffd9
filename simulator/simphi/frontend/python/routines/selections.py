"""Functions that pick or limit elements."""

import numpy as np

from simphi.frontend.python.routines import Array, Number
from simphi.frontend.python.routines.intrinsics import refuse


def clip(a: Array, a_min: Number, a_max: Number) -> Array:
    if a_min is None:
        return np.minimum(a, a_max).astype(a.dtype)
    if a_max is None:
        return np.maximum(a, a_min).astype(a.dtype)
    return np.minimum(np.maximum(a, a_min), a_max).astype(a.dtype)


def extract(mask: Array, a: Array) -> Array:
    result, count = np.empty(mask.sum(), a.dtype), 0
    for i in range(len(a)):
        if mask[i]:
            result[count] = a[i]
            count += 1
    return result


def flatnonzero(a: Array) -> Array:
    flat = a.ravel()
    result, count = np.empty(np.sum(flat != 0), np.int64), 0
    for i in range(len(flat)):
        if flat[i]:
            result[count] = i
            count += 1
    return result


def nonzero(a: Array) -> tuple[Array, ...]:
    places = flatnonzero(a)
    if a.ndim == 1:
        return (places,)
    if a.ndim > 2:
        refuse("np.nonzero is supported for one or two dimensions. Use np.flatnonzero.")
    return places // a.shape[1], places % a.shape[1]


def triu(m: Array, k: int = 0) -> Array:
    result = np.zeros(m.shape, m.dtype)
    for i in range(len(m)):
        for j in range(max(i + k, 0), m.shape[1]):
            result[i, j] = m[i, j]
    return result


def tril(m: Array, k: int = 0) -> Array:
    result = np.zeros(m.shape, m.dtype)
    for i in range(len(m)):
        for j in range(min(i + k + 1, m.shape[1])):
            result[i, j] = m[i, j]
    return result


def diag(v: Array) -> Array:
    if v.ndim == 1:
        result = np.zeros((len(v), len(v)), v.dtype)
        for i in range(len(v)):
            result[i, i] = v[i]
    else:
        result = np.empty(min(v.shape), v.dtype)
        for i in range(len(result)):
            result[i] = v[i, i]
    return result
