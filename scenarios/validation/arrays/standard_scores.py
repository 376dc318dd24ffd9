"""Reductions, and an expression that uses them."""

from simphi import array


def inputs(n=20_000):
    return {"x": array(n, fill="random")}


def standard_scores(x):
    return (x - x.mean()) / x.std()
