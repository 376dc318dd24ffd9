"""A cloud of bodies."""

import numpy as np
from work import gravity

__all__ = ["gravity", "inputs"]


def inputs(n=6432, seed=1):
    return {
        "acceleration": np.zeros((n, 3), np.float32),
        "bodies": np.random.default_rng(seed).random((n, 4), np.float32),
        "scratch": np.zeros((4, n), np.float32),
    }
