"""Loops that a prefetcher helps little: short runs, and loads that follow one another."""

import numpy as np

from simphi import array

STEPS = 2**20


def inputs(run=512, size=2**20, stride=256):
    """Sizes are in bytes."""
    rows, count, step = max(2**25 // run, 2) // 2, size // 8, stride // 8
    spaced = {name: array((rows, run // 8 + 520))[:, : run // 8] for name in "abc"}
    return spaced | {"s": 3.0, "following": (np.arange(count) + step) % count}


def stanzas(a, b, c, s):
    for i in range(a.shape[0]):
        for j in range(a.shape[1]):
            a[i, j] = b[i, j] + s * c[i, j]


def chase(following):
    at = 0
    for _ in range(STEPS):
        at = following[at]
    return at
