"""Seven-point diffusion step over a 3-D grid: reuse needs three planes in cache."""

from numba import prange

from simphi import array


def inputs(n=250):
    return {"new": array((n, n, n)), "old": array((n, n, n), fill="random"), "rate": 0.1}


def stencil3d(new, old, rate):
    planes, rows, columns = old.shape
    kept = 1.0 - 6.0 * rate
    for i in prange(1, planes - 1):
        for j in range(1, rows - 1):
            for k in range(1, columns - 1):
                new[i, j, k] = kept * old[i, j, k] + rate * (
                    old[i - 1, j, k]
                    + old[i + 1, j, k]
                    + old[i, j - 1, k]
                    + old[i, j + 1, k]
                    + old[i, j, k - 1]
                    + old[i, j, k + 1]
                )
