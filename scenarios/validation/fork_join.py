"""Next to no work for each thread. It also shows which vectors numba chooses."""

import numpy as np
from numba import prange


def inputs(n=2):
    return {"counts": np.zeros((n, 32))}


def fork_join(counts):
    for thread in prange(counts.shape[0]):
        for k in range(counts.shape[1]):
            counts[thread, k] += 1.0
