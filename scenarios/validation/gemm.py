"""A product of square matrices by the tuned library."""

from simphi import array


def inputs(n=2048, dtype="float64"):
    return {name: array((n, n), dtype, fill="random") for name in "abc"}


def gemm(a, b, c):
    c[:] = a @ b
