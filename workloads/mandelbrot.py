"""Mandelbrot set: lanes finish at different times, and rows differ in cost."""

import numpy as np
from numba import prange

from simphi import array, loop


def inputs(n=1088, limit=200):
    return {"counts": array((n, n), np.int32), "limit": limit}


def mandelbrot(counts, limit):
    rows, columns = counts.shape
    dx, dy = 3.0 / columns, 3.0 / rows
    for i in prange(rows):
        cy = -1.5 + i * dy
        for j in loop(columns, simd=True):
            cx = -2.0 + j * dx
            x = y = 0.0
            steps = 0
            while steps < limit and x * x + y * y <= 4.0:
                x, y = x * x - y * y + cx, 2.0 * x * y + cy
                steps += 1
            counts[i, j] = steps
