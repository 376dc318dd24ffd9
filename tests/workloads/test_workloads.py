"""Each bundled workload computes what its name says, whatever the size and the threads."""

import importlib
import math
import pkgutil

import numpy as np
import pytest
import simphi.workloads

import simphi

NAMES = [m.name for m in pkgutil.iter_modules(simphi.workloads.__path__) if not m.ispkg]


def stencil(old, centre, neighbour):
    around = sum(np.roll(old, shift, axis) for axis in range(old.ndim) for shift in (-1, 1))
    return np.pad((centre * old + neighbour * around)[(slice(1, -1),) * old.ndim], 1)


def gravity(ax, ay, az, x, y, z, mass):
    places = np.array([x, y, z], np.float64)
    apart = places[:, None, :] - places[:, :, None]
    pull = mass / ((apart**2).sum(axis=0) + 1e-3) ** 1.5
    return [ax, ay, az], (pull * apart).sum(axis=2)


def options(call, put, spot, strike, years):
    cdf = np.vectorize(lambda x: math.erfc(-x / 2**0.5) / 2)
    forward, deviation = spot * np.exp(0.02 * years), 0.3 * years**0.5
    d1 = np.log(forward / strike) / deviation + deviation / 2
    d2 = d1 - deviation
    payoffs = [forward * cdf(d1) - strike * cdf(d2), strike * cdf(-d2) - forward * cdf(-d1)]
    return [call, put], np.exp(-0.02 * years) * payoffs


def escape_times(counts):
    steps = np.arange(len(counts)) * (3 / len(counts))
    points = (steps - 2) + 1j * (steps[:, None] - 1.5)

    def escape(c):
        z = 0j
        for n in range(200):
            if z.real * z.real + z.imag * z.imag > 4:
                return n
            z = z * z + complex(c)
        return 200

    return counts, np.vectorize(escape)(points)


def sparse_product(y, values, columns, starts, x):
    dense = np.zeros((len(y), len(x)))
    np.add.at(dense, (np.repeat(np.arange(len(y)), np.diff(starts)), columns), values)
    return y, dense @ x


def logistic_map(y, x):
    for _ in range(200):
        x = 3.7 * x * (1.0 - x)
    return y, x


# From a kernel's arrays after the run: what it gave (None: its result) and what NumPy gives.
ORACLES = {
    "copy": lambda a, c: (c, a),
    "scale": lambda b, c: (b, 3 * c),
    "add": lambda a, b, c: (c, a + b),
    "triad": lambda a, b, c: (a, b + 3 * c),
    "dot": lambda a, b: (None, a @ b),
    "pi": lambda: (None, math.pi + 1 / (12 * 37**2)),  # with the midpoint rule's error
    "matvec": lambda y, a, x: (y, a @ x),
    "matmul": lambda c, a, b: (c, a @ b),
    "stencil2d": lambda new, old: (new, stencil(old, 0.2, 0.2)),
    "stencil3d": lambda new, old: (new, stencil(old, 0.4, 0.1)),
    "transpose": lambda b, a: (b, a.T),
    "transpose_blocked": lambda b, a: (b, a.T),
    "nbody": gravity,
    "black_scholes": options,
    "mandelbrot": escape_times,
    "spmv": sparse_product,
    "logistic": logistic_map,
}


@pytest.mark.parametrize("threads", [1, 7, 272])
@pytest.mark.parametrize("name", NAMES)
def test_it_agrees_with_numba_and_numpy(name, threads):
    result = simphi.run({"workload": name, "params": {"n": 37}, "threads": threads})
    assert result.check.status == "match", result.check.detail
    assert not result.diagnostics
    arrays = {key: value for key, value in result.arrays.items() if isinstance(value, np.ndarray)}
    actual, expected = ORACLES[name](**arrays)
    tolerance = (1e-5 if name == "nbody" else 1e-10) * np.abs(expected).max()
    assert tolerance > 0
    assert result.value is None or actual is None
    np.testing.assert_allclose(result.value if actual is None else actual, expected, 0, tolerance)


@pytest.mark.parametrize("name", NAMES)
def test_the_smallest_size(name):
    module = importlib.import_module(f"simphi.workloads.{name}")
    result = simphi.simulate(getattr(module, name), *module.inputs(n=3).values())
    assert result.check.status == "match", result.check.detail
