"""An expression of two arrays, returned as a new one."""

from simphi import array


def inputs(n=10_000):
    return {"a": array(n, fill="random"), "b": array(n, fill="random")}


def new_sum(a, b):
    return 2.0 * a + b
