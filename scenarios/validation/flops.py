"""Each thread sweeps its own 128 floats again and again."""

import numpy as np
from numba import prange

from simphi import array

SWEEPS, LENGTH = 1_000_000, 128


def inputs(threads=1):
    shape = threads, LENGTH
    return {"x": array(shape, np.float32), "y": array(shape, np.float32), "a": np.float32(1.1)}


def flops(x, y, a):
    for t in prange(len(x)):
        for _ in range(SWEEPS):
            for k in range(LENGTH):
                x[t, k] = a * x[t, k] + y[t, k]
