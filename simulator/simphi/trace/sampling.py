"""Sampling a loop that is too long to run: which iterations run, and what stands for the others."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simphi.trace.counts import Array


def interpolated(rows: NDArray[Any], widths: NDArray[np.int64], done: Any) -> Array:
    """The rows, with those that did not run filled in from their neighbours."""
    rates = rows[done].reshape(done.sum(), -1) / widths[done, None]
    everywhere, known = np.arange(len(rows)), np.flatnonzero(done)
    filled = np.stack([np.interp(everywhere, known, column) for column in rates.T], axis=1)
    return np.asarray((filled * widths[:, None]).reshape(rows.shape))


def spread_evenly(buckets: int) -> Iterator[int]:
    """Each of them once, in an order in which any first few are far apart."""
    bits = buckets.bit_length()
    samples = (int(f"{k:0{bits}b}"[::-1], 2) * buckets >> bits for k in range(1 << bits))
    return (buckets - 1 - bucket for bucket in dict.fromkeys(samples))
