import math

import numpy as np
from numba import prange

ZERO, ONE, SOFTENING = np.float32(0), np.float32(1), np.float32(0.001)


def gravity(acceleration, bodies, scratch):
    n = len(bodies)
    x, y, z, mass = scratch[0], scratch[1], scratch[2], scratch[3]
    for i in prange(n):
        x[i], y[i], z[i], mass[i] = bodies[i]
    for i in prange(n):
        sum_x = sum_y = sum_z = ZERO
        for j in range(n):
            dx, dy, dz = x[j] - x[i], y[j] - y[i], z[j] - z[i]
            inverse = ONE / math.sqrt(dx * dx + dy * dy + dz * dz + SOFTENING)
            pull = mass[j] * inverse * inverse * inverse
            sum_x += pull * dx
            sum_y += pull * dy
            sum_z += pull * dz
        acceleration[i, 0] = sum_x
        acceleration[i, 1] = sum_y
        acceleration[i, 2] = sum_z
