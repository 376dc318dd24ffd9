"""All-pairs gravity on an array of structures, before and after its arithmetic is tuned."""

import math

import numpy as np
from numba import prange

from simphi import array

NAMES = ("x", "y", "z", "vx", "vy", "vz")
ONE, SOFTENING, DT, POWER = map(np.float32, (1, 1e-20, 0.01, 1.5))
WIDE_POWER, NARROW_POWER, RECIPROCAL, RECIPROCAL_ROOT = range(4)


def inputs(n=16384):
    return {"p": array(n, [(name, np.float32) for name in NAMES], "random")}


def _pull(dx, dy, dz, way):
    squared = dx * dx + dy * dy + dz * dz + SOFTENING
    if way == WIDE_POWER:
        cubed = np.float32(np.float64(squared) ** 1.5)
    elif way == NARROW_POWER:
        cubed = squared**POWER
    elif way == RECIPROCAL:
        inverse = ONE / squared**POWER
        return dx * inverse, dy * inverse, dz * inverse
    else:
        root = ONE / math.sqrt(squared)
        inverse = root * root * root
        return dx * inverse, dy * inverse, dz * inverse
    return dx / cubed, dy / cubed, dz / cubed


def _accelerate(p, way):
    for i in prange(len(p)):
        fx = fy = fz = np.float32(0)
        for j in range(len(p)):
            gx, gy, gz = _pull(p[j].x - p[i].x, p[j].y - p[i].y, p[j].z - p[i].z, way)
            fx, fy, fz = fx + gx, fy + gy, fz + gz
        p[i].vx += DT * fx
        p[i].vy += DT * fy
        p[i].vz += DT * fz


def wide_power(p):
    _accelerate(p, WIDE_POWER)


def narrow_power(p):
    _accelerate(p, NARROW_POWER)


def reciprocal(p):
    _accelerate(p, RECIPROCAL)


def reciprocal_root(p):
    _accelerate(p, RECIPROCAL_ROOT)
