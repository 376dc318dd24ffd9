from numba import prange


def cubic(y, x, c):
    for i in prange(len(y)):
        y[i] = ((c[3] * x[i] + c[2]) * x[i] + c[1]) * x[i] + c[0]
