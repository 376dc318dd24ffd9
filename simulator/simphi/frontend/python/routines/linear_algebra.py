"""Norms, small products, and the textbook's factorizations."""

import numpy as np
from numba import prange

from simphi.frontend.python.routines import Array, Number
from simphi.frontend.python.routines.intrinsics import is_complex, refuse


def norm(x: Array, ord: Number = None) -> Number:
    if ord is not None:
        if x.ndim > 1:
            refuse("A matrix's norm is supported without `ord`. Write it with sum() and max().")
        if ord == np.inf:
            return np.float64(np.abs(x).max())
        if ord != 2:
            return np.float64(np.sum(np.abs(x) ** ord)) ** (1 / ord)
    flat = x if x.ndim == 1 else x.ravel()
    if is_complex(x):
        return np.float64(np.sqrt(flat.real @ flat.real + flat.imag @ flat.imag))
    return np.float64(np.sqrt(flat @ flat))


def outer(a: Array, b: Array) -> Array:
    left, right = a if a.ndim == 1 else a.ravel(), b if b.ndim == 1 else b.ravel()
    return left[:, None] * right


def cross(a: Array, b: Array) -> Array:
    if a.ndim == 1 and b.ndim == 1:
        (x, y, z), (u, v, w) = a, b
        return np.array((y * w - z * v, z * u - x * w, x * v - y * u))
    return refuse("np.cross is supported for two vectors. Loop over the rows.")


def trace(a: Array) -> Number:
    total = 0
    for i in range(min(a.shape)):
        total += a[i, i]
    return total


def weighted_rows(weights: Array, matrix: Array) -> Array:
    total = np.zeros_like(matrix[0])
    for i in prange(len(weights)):
        total += weights[i] * matrix[i]
    return total


def cholesky(a: Array) -> Array:
    if is_complex(a):
        refuse("np.linalg.cholesky is supported for real matrices. Use np.linalg.solve.")
    low = np.zeros(a.shape, a.dtype)
    for i in range(len(a)):
        for j in range(i):
            low[i, j] = (a[i, j] - low[i, :j] @ low[j, :j]) / low[j, j]
        low[i, i] = np.sqrt(a[i, i] - low[i, :i] @ low[i, :i])
    return low


def solve(a: Array, b: Array) -> Array:
    """Gauss's elimination, with partial pivoting."""
    upper, x = a.copy(), b.copy()
    for k in range(len(a)):
        best = k + int(np.argmax(np.abs(upper[k:, k])))
        if upper[best, k] == 0:
            raise ValueError
        _swap(upper.reshape(len(a), -1), k, best)
        _swap(x.reshape(len(a), -1), k, best)
        for i in range(k + 1, len(a)):
            factor = upper[i, k] / upper[k, k]
            upper[i, k:] -= factor * upper[k, k:]
            x[i] -= factor * x[k]
    for k in range(len(a) - 1, -1, -1):
        x[k] /= upper[k, k]
        for i in range(k):
            x[i] -= upper[i, k] * x[k]
    return x


def _swap(rows: Array, i: int, k: int) -> None:
    for j in range(rows.shape[1]):
        rows[i, j], rows[k, j] = rows[k, j], rows[i, j]


def inv(a: Array) -> Array:
    return solve(a, np.eye(len(a), dtype=a.dtype))
