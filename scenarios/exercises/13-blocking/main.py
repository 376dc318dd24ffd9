"""Two matrices, with a gap after each row."""

import numpy as np
from work import PADDING, transpose

__all__ = ["inputs", "transpose"]


def inputs(n=2048, seed=1):
    a, b = (np.zeros((n, n + PADDING))[:, :n] for _ in range(2))
    a[:] = np.random.default_rng(seed).random((n, n))
    return {"b": b, "a": a}
