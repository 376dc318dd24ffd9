"""Random numbers, made of a generator's words as numba makes them. Generator 0 is NumPy's."""

import math

import numpy as np

from simphi.frontend.python.routines import Array, Number
from simphi.frontend.python.routines.intrinsics import draw, draw_normal, is_array


def random(generator: int) -> Number:
    high = draw(generator) >> 5
    return ((high << 26) + (draw(generator) >> 6)) * 2.0**-53


def uniform(generator: int, low: Number = 0.0, high: Number = 1.0) -> Number:
    return low + (np.float64(high) - low) * random(generator)


def standard_normal(generator: int) -> Number:
    return draw_normal(generator)


def normal(generator: int, loc: Number = 0.0, scale: Number = 1.0) -> Number:
    return loc + scale * draw_normal(generator)


def lognormal(generator: int, mean: Number = 0.0, sigma: Number = 1.0) -> Number:
    return math.exp(normal(generator, mean, sigma))


def exponential(generator: int, scale: Number = 1.0) -> Number:
    return -math.log(1.0 - random(generator)) * scale


def expovariate(generator: int, lambd: Number) -> Number:
    return -math.log(1.0 - random(generator)) / lambd


def _bits(generator: int, mask: int) -> Number:
    """Random bits from one word. NumPy takes the low ones, and Python the high ones."""
    return draw(generator) * (mask + 1) >> 32 if generator else draw(generator) & mask


def _below(generator: int, count: int) -> Number:
    """It draws as many bits as the count has, until they are below it."""
    if count <= 0:
        raise ValueError
    mask = count - 1 + generator
    mask |= mask >> 1
    mask |= mask >> 2
    mask |= mask >> 4
    mask |= mask >> 8
    mask |= mask >> 16
    mask |= mask >> 32
    found = count if mask else 0
    while found >= count:
        if mask < 2**32:
            found = _bits(generator, mask) & mask
        elif generator:
            found = draw(generator) | (_bits(generator, mask >> 32) & mask >> 32) << 32
        else:
            found = _bits(generator, mask >> 32) << 32 | draw(generator)
    return found


def randint(generator: int, low: int, high: Number = None) -> Number:
    return _below(generator, low) if high is None else low + _below(generator, high - low)


def between(generator: int, a: int, b: int) -> Number:
    return a + _below(generator, b + 1 - a)


def randrange(generator: int, start: int, stop: Number = None, step: int = 1) -> Number:
    if stop is None:
        return _below(generator, start)
    return start + step * _below(generator, -((start - stop) // step))


def choice(generator: int, a: Array) -> Number:
    if is_array(a):
        return a[_below(generator, len(a))]
    return _below(generator, a)


def shuffle(generator: int, x: Array) -> None:
    for i in range(len(x) - 1, 0, -1):
        j = _below(generator, i + 1)
        if x.ndim == 1:
            x[i], x[j] = x[j], x[i]
        else:
            x[i], x[j] = x[j].copy(), x[i].copy()


def permutation(generator: int, x: Array) -> Array:
    result = x.copy() if is_array(x) else np.arange(x)
    shuffle(generator, result)
    return result
