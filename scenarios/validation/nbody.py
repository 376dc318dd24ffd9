"""One step of all-pairs gravity, in three layouts."""

import math

import numpy as np
from numba import prange

from simphi import array, loop

ZERO, ONE, SOFTENING, DT = map(np.float32, (0, 1, 1e-20, 0.01))
NAMES = ("x", "y", "z", "vx", "vy", "vz")
TILE = 16


def inputs(n=16384, offset=0, dtype="float32"):
    """`offset` puts each array so many bytes further past a cache line's start than the last."""
    apart = {name: array(n, dtype, "random", k * offset) for k, name in enumerate(NAMES, 1)}
    return apart | {"p": array(n, [(name, np.float32) for name in NAMES], "random")}


def _accelerate(i, x, y, z, vx, vy, vz):
    xi, yi, zi = x[i], y[i], z[i]
    fx = fy = fz = ZERO * xi
    for j in range(len(x)):
        dx, dy, dz = x[j] - xi, y[j] - yi, z[j] - zi
        inverse = ONE / math.sqrt(dx * dx + dy * dy + dz * dz + SOFTENING)
        pull = inverse * inverse * inverse
        fx, fy, fz = fx + dx * pull, fy + dy * pull, fz + dz * pull
    vx[i] += DT * fx
    vy[i] += DT * fy
    vz[i] += DT * fz


def _move(x, y, z, vx, vy, vz):
    for i in prange(len(x)):
        x[i] += DT * vx[i]
        y[i] += DT * vy[i]
        z[i] += DT * vz[i]


def structures(p):
    for i in prange(len(p)):
        _accelerate(i, p.x, p.y, p.z, p.vx, p.vy, p.vz)
    _move(p.x, p.y, p.z, p.vx, p.vy, p.vz)


def arrays(x, y, z, vx, vy, vz):
    for i in prange(len(x)):
        _accelerate(i, x, y, z, vx, vy, vz)
    _move(x, y, z, vx, vy, vz)


def tiles(x, y, z, vx, vy, vz):
    for first in prange(0, len(x), TILE):
        for i in loop(first, first + TILE, simd=True):
            _accelerate(i, x, y, z, vx, vy, vz)
    _move(x, y, z, vx, vy, vz)
