"""Counts keys into 1000 bins. They are uniform, or normal about the middle bin."""

import numpy as np

BINS = 1000


def inputs(n=2**20, deviation=0):
    random = np.random.default_rng(0)
    keys = random.normal(BINS / 2, deviation, 4 * n) if deviation else random.uniform(0, BINS, n)
    return {
        "keys": keys[(keys >= 0) & (keys < BINS)][:n].astype(np.int32),
        "bins": np.zeros(BINS, np.int32),
    }


def histogram(keys, bins):
    for i in range(len(keys)):
        bins[keys[i]] += 1
