"""Variances, histograms and counts."""

import math

import numpy as np

from simphi.frontend.python.routines import Array, Number
from simphi.frontend.python.routines.intrinsics import is_complex, refuse


def var(a: Array, axis: Number = None) -> Number:
    if axis is not None:
        refuse("numba has no var() or std() along an axis. Loop over it, as in a[:, j].std().")
    mean = a.mean()
    if is_complex(a):
        return np.sum(np.real((a - mean) * np.conj(a - mean)), dtype=np.float64) / a.size
    return np.sum((a - mean) * (a - mean), dtype=np.float64) / a.size


def std(a: Array, axis: Number = None) -> Number:
    return var(a, axis) ** 0.5


def count_nonzero(a: Array) -> Number:
    return np.sum(a != 0)


def angle(z: Number) -> Number:
    return np.arctan2(z.imag, z.real)


def histogram(a: Array, bins: int = 10, range: Number = None) -> tuple[Array, Array]:
    low, high = (a.min(), a.max()) if range is None else range
    counts, scale = np.zeros(bins, np.int64), bins / (high - low)
    if high > low:
        for value in a.ravel():
            place = math.floor((value - low) * scale)
            if 0 <= place < bins:
                counts[place] += 1
            elif value == high:
                counts[bins - 1] += 1
    return counts, np.linspace(low, high, bins + 1)


def cov(m: Array) -> Array:
    if m.ndim == 2:
        rows = np.ascontiguousarray(m * 1.0)
        centred = rows - (rows.sum(axis=1) / m.shape[1])[:, None]
        return np.conj(centred) @ centred.T / (m.shape[1] - 1)
    return refuse("np.cov takes one matrix here, with a row for each variable. Use np.vstack.")
