"""Dense matrix product, c += a b, in the i-k-j order that gives unit strides."""

from numba import prange

from simphi import array


def inputs(n=640):
    return {
        "c": array((n, n)),
        "a": array((n, n), fill="random"),
        "b": array((n, n), fill="random"),
    }


def matmul(c, a, b):
    for i in prange(a.shape[0]):
        for k in range(a.shape[1]):
            factor = a[i, k]
            for j in range(b.shape[1]):
                c[i, j] += factor * b[k, j]
