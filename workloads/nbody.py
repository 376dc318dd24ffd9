"""All-pairs gravity in float32, as a structure of arrays: bound by arithmetic."""

import math

import numpy as np
from numba import prange

from simphi import array

# A plain 1.0 would turn the arithmetic into float64, with half the lanes.
ZERO = np.float32(0.0)
ONE = np.float32(1.0)
SOFTENING = np.float32(1e-3)


def inputs(n=6528):
    accelerations = {name: array(n, np.float32) for name in ("ax", "ay", "az")}
    bodies = {name: array(n, np.float32, fill="random") for name in ("x", "y", "z", "mass")}
    return accelerations | bodies


def nbody(ax, ay, az, x, y, z, mass):
    n = len(mass)
    for i in prange(n):
        xi, yi, zi = x[i], y[i], z[i]
        sum_x = sum_y = sum_z = ZERO
        for j in range(n):
            dx, dy, dz = x[j] - xi, y[j] - yi, z[j] - zi
            inverse = ONE / math.sqrt(dx * dx + dy * dy + dz * dz + SOFTENING)
            pull = mass[j] * inverse * inverse * inverse
            sum_x += pull * dx
            sum_y += pull * dy
            sum_z += pull * dz
        ax[i] = sum_x
        ay[i] = sum_y
        az[i] = sum_z
