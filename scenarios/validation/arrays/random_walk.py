"""Random numbers, drawn one at a time."""

import numpy as np


def inputs(n=100_000):
    return {"n": n}


def random_walk(n):
    place = 0.0
    for _ in range(n):
        place += np.random.random() - 0.5
    return place
