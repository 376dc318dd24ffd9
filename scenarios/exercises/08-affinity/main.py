"""The inputs of the springs."""

import numpy as np
from work import swing

__all__ = ["inputs", "swing"]


def inputs(n=62_464, steps=200, seed=1):
    return {"y": np.zeros(n), "x": np.random.default_rng(seed).random(n), "steps": steps}
