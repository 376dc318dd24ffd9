"""Five-point Jacobi sweep over a 2-D grid: each row is used three times."""

from numba import prange

from simphi import array


def inputs(n=4000):
    return {"new": array((n, n)), "old": array((n, n), fill="random")}


def stencil2d(new, old):
    rows, columns = old.shape
    for i in prange(1, rows - 1):
        for j in range(1, columns - 1):
            new[i, j] = 0.2 * (
                old[i, j] + old[i - 1, j] + old[i + 1, j] + old[i, j - 1] + old[i, j + 1]
            )
