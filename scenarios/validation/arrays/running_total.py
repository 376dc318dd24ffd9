"""A cumulative sum into a new array."""

import numpy as np

from simphi import array


def inputs(n=20_000):
    return {"x": array(n, fill="random")}


def running_total(x):
    return np.cumsum(x)
