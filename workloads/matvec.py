"""Dense matrix-vector product: the matrix streams by while the vector stays in cache."""

from numba import prange

from simphi import array


def inputs(n=4000):
    return {"y": array(n), "a": array((n, n), fill="random"), "x": array(n, fill="random")}


def matvec(y, a, x):
    rows, columns = a.shape
    for i in prange(rows):
        total = 0.0
        for j in range(columns):
            total += a[i, j] * x[j]
        y[i] = total
