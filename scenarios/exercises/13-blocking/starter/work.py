from numba import prange

PADDING = 0


def transpose(b, a):
    n = len(a)
    for i in prange(n):
        for j in range(n):
            b[i, j] = a[j, i]
