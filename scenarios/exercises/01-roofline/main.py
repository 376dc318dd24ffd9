"""The inputs of the cubic."""

import numpy as np
from work import cubic

__all__ = ["cubic", "inputs"]


def inputs(n=8_000_000, seed=1):
    random = np.random.default_rng(seed)
    return {"y": np.zeros(n), "x": random.random(n), "c": tuple(random.random(4))}
