"""A new array that is so large that each call has to fault its pages in."""

import numpy as np

from simphi import array


def inputs(n=6_000_000):
    return {"x": array(n, fill="random")}


def large_result(x):
    y = np.empty_like(x)
    for i in range(len(x)):
        y[i] = 3.0 * x[i]
    return y
