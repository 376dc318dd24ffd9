"""Sparse matrix-vector product in CSR form: gathers, and short rows of uneven length."""

import numpy as np
from numba import prange

from simphi import array


def inputs(n=400_000, per_row=32, band=4000):
    """Rows have `per_row` entries on average, in random columns within `band` of the diagonal."""
    random = np.random.default_rng(1)
    lengths = random.integers(per_row - per_row // 2, per_row + per_row // 2, n, endpoint=True)
    starts = np.concatenate(([0], np.cumsum(lengths)))
    columns = np.repeat(np.arange(n, dtype=np.int32), lengths)
    columns += random.integers(-band, band, len(columns), dtype=np.int32, endpoint=True)
    columns %= n
    return {
        "y": array(n),
        "values": array(len(columns), fill="random"),
        "columns": columns,
        "starts": starts,
        "x": array(n, fill="random"),
    }


def spmv(y, values, columns, starts, x):
    for i in prange(len(y)):
        total = 0.0
        for k in range(starts[i], starts[i + 1]):
            total += values[k] * x[columns[k]]
        y[i] = total
