"""Pi by the midpoint rule: a reduction with a division and no memory traffic."""

from numba import prange


def inputs(n=100_000_000):
    return {"n": n}


def pi(n):
    width = 1.0 / n
    total = 0.0
    for i in prange(n):
        x = (i + 0.5) * width
        total += 4.0 / (1.0 + x * x)
    return total * width
