"""Kernels that use much of the subset at once, simulated and compared with numba."""

import math

import numba
import numpy as np
import pytest
from numba import njit

from differential import assert_matches_numba
from simphi import loop

OFFSETS = ((0, 1), (1, 0), (-1, -1))
TABLE = np.arange(6, dtype=np.int16).reshape(2, 3).T
DEBUG = False


def data(*shape, dtype=np.float64):
    return (np.random.default_rng(len(shape)).random(shape) * 20 - 10).astype(dtype)


def pairs(left, right):
    """Every pair of some awkward values of two types."""
    values = np.array([0, 1, -1, 2, 2.5, -3.5, 7, -100, 127, 0.1])
    whole = [np.issubdtype(dtype, np.integer) for dtype in (left, right)]
    grids = np.meshgrid(*(values.astype(int) if w else values for w in whole))
    return grids[0].ravel().astype(left), grids[1].ravel().astype(right)


def arithmetic(out, a, b):
    for i in range(len(a)):
        x, y = a[i], b[i]
        out[0, i] = x + y
        out[1, i] = x - y * 3
        out[2, i] = x * y / 3
        out[3, i] = x / y
        out[4, i] = -x + (+y)
        out[5, i] = x**2 + y**3 + x**0
        out[6, i] = min(x, y) + max(x, 1, y) * abs(x)
        out[7, i] = (x < y) + 2 * (x <= y) + 4 * (x == y) + 8 * (x != 0.1) + 16 * (0 < x <= y)
        out[8, i] = (x and y) + (x or y) + (not x) + (x if x > y else y)
        if y != 0:
            out[9, i] = x // y
            out[10, i] = x % y
            quotient, remainder = divmod(x, y)
            out[11, i] = quotient * 3 + remainder


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (np.int64, np.int8),
        (np.uint8, np.uint32),
        (np.uint64, np.int32),
        (np.float32, np.float32),
        (np.float32, np.int16),
        (np.bool_, np.float64),
    ],
)
def test_arithmetic(left, right):
    assert_matches_numba(arithmetic, np.zeros((12, 100)), *pairs(left, right))


def bits(out, a, b):
    for i in range(len(a)):
        x, y = a[i], b[i]
        out[0, i] = (x & y) + (x | y) * 3 + (x ^ y) * 5
        out[1, i] = ~x
        out[2, i] = (x << (y & 31)) + (x >> (y & 7))
        out[3, i] = x ** (y % 5) + int(x) + np.int8(x + 200) + numba.uint16(y)
        out[4, i] = ((x > 0) & (y > 0)) | ~(x == y)
        out[5, i] = (x in (1, 2, 7)) + np.sign(y) + np.maximum(x, y) + np.square(y)


@pytest.mark.parametrize(("left", "right"), [(np.int32, np.int64), (np.uint8, np.int8)])
def test_bits(left, right):
    assert_matches_numba(bits, np.zeros((6, 100), np.int64), *pairs(left, right))


def functions(out, a, b):
    for i in range(len(a)):
        x, y = a[i], b[i]
        out[0, i] = math.sqrt(abs(x)) + np.sqrt(y * y) + math.fabs(x)
        out[1, i] = math.floor(x) + np.ceil(x) + math.trunc(y) + round(x) + np.rint(y) + int(x)
        out[2, i] = np.exp(x / 16) + math.sin(x) * np.cos(y) + math.erf(x) + np.arctan2(x, y)
        out[3, i] = np.maximum(x / y, x) + np.minimum(x, 0)
        out[4, i] = np.fmax(x / y, y) + np.fmin(x, x / y)
        out[5, i] = math.isnan(x / y) + 2 * np.isinf(x / y) + 4 * math.isfinite(x / y)
        out[6, i] = math.copysign(x, y) + math.hypot(x, y) + np.sign(x) + math.radians(y)
        out[7, i] = math.pow(x, 2) + pow(abs(x), 0.3) + np.power(x, 2) + (abs(x) + 1) ** -2
        out[8, i] = round(x / 7, 2) + round(x, -1) + a.dtype.type(0.1) * float(x) + np.round(x)
        out[9, i] = np.finfo(a.dtype).eps * np.pi + np.iinfo(np.int32).max + min(math.inf, x)
        out[10, i] = (x / y) ** 0.5 + 2**x + y**-1.0 + x**2.0 + np.cbrt(y)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_functions(dtype):
    assert_matches_numba(functions, np.zeros((11, 100)), *pairs(dtype, dtype))


def test_literals_are_folded_as_python_and_numba_fold_them():
    def kernel():
        two, big = 2, 2**62
        return 2**-1, two**-1, 2**64 - 1, big * 4 + 1, -7 // two, np.float32(0.1) * 3, float("inf")

    assert_matches_numba(kernel)


def test_types_follow_the_flow():
    def kernel(a, n):
        x = a[0]
        narrow = x * x
        x = 3
        whole = x // 2
        if n > 100:
            x = a[1]
        total, previous = 0, a[0]
        for i in range(n):
            if i > 0:
                step = a[i] - previous
                total += step
            previous = a[i]
        never = 0
        mixed = 2**53 + 1
        if never + 1 > 1:
            mixed = 0.5
        if DEBUG or never > 0:
            whole = 0.5
        return narrow, whole, x / 7, total, step, i, mixed

    assert_matches_numba(kernel, data(9, dtype=np.float32), 9)


def test_control_flow():
    def kernel(a, out):
        for i in loop(len(a) - 1, -1, -2):
            if a[i] < -5:
                continue
            elif a[i] < 0:
                out[i] = -1
            else:
                k = 0
                while k < a[i]:
                    k += 1
                    if k == 2:
                        continue
                    if k > 6:
                        break
                    out[i] += k
                else:
                    out[i] += 100
                    continue
                out[i] += 1000
            for j in range(i):
                if a[j] > a[i] + 12:
                    break
            else:
                j = -1
            out[i] += j / 64
            i = 0
        n = 0
        while True:
            n += 3
            for value in a[n:]:
                if n < len(a) and a[n] > 4 and value < 0:
                    return n, value
            if n > 99:
                return -1, 0

    assert_matches_numba(kernel, data(41), np.zeros(41))


def test_tuples_and_iteration():
    def kernel(a, m, weights):
        rows, columns = m.shape
        low, high = 0, 1
        for _ in range(10):
            low, high = high, low + high
        a[0], a[1] = a[1], a[0]
        k = 2
        k, a[k] = 4, 9.0
        pair = (a[2], a[3])
        for _ in range(3):
            pair = pair[1], pair[0] + 1
        total = 0.0
        for n, (x, row) in enumerate(zip(a, m), 1):  # noqa: B905
            total += n * x * row[-1] * weights[n % 3] + TABLE[n % 3, 1]
        for weight in weights[1:]:
            total += weight
        for n, j in enumerate(range(8, 2, -2)):
            total += n * j
        for di, dj in OFFSETS:
            total += m[1 + di, 1 + dj]
        for row in (m[0, ::2], m[:, 1]):
            row[1] += len(row)
        first = second = m[OFFSETS[2]]
        return (low, high), pair, total, first + second, m.size + m.ndim, m.shape == (rows, columns)

    assert_matches_numba(kernel, data(7), data(5, 3), (0.5, 2.0, 4.0))


def test_views():
    def kernel(a, b, cube):
        inner, backwards = a[1:-1], a[::-2]
        for i in range(len(backwards)):
            b[i] = backwards[i] + inner[i] + cube.T[1, 2][i % 2] + cube[..., 1][1, i % 3]
        plane = cube[1]
        plane = plane.T
        column = cube[-1, :, 2]
        for i in range(len(column)):
            column[i] += plane[3, i]
        for _ in range(3):
            for i in range(1, len(a) - 1):
                b[i] += a[i - 1] - a[i + 1]
            a, b = b, a
        longer = inner if a[0] > b[0] else backwards
        longer[0] = len(longer)
        return a[2::3]

    assert_matches_numba(kernel, data(11), np.zeros(11), data(2, 3, 4))


def test_slices_with_any_bounds():
    def checksum(part):
        total = 1000.0 * len(part)
        for n, x in enumerate(part):
            total += (n + 1) * x
        return total

    def kernel(a, out):
        for start in range(-7, 8):
            for stop in range(-7, 8):
                for step in (-3, -1, 1, 2):
                    parts = checksum(a[start:stop:step]) + checksum(a[start::step])
                    out[start, stop, step] = parts + checksum(a[:stop:step]) + checksum(a[9:stop])

    assert_matches_numba(kernel, np.arange(1.0, 6.0), np.zeros((15, 15, 8)))


def bump(a, by=1):
    a[0] += by
    return a[0]


@njit("float32(float32, int32)")
def narrowed(x, n):
    return x * 0.1 + n


@njit(locals={"total": numba.float32})
def narrow_sum(a):
    total = 0
    for x in a:
        total += x
    return total


def find(a, wanted):
    for i in range(len(a)):
        if a[i] > wanted:
            return i, a[i:]
    return -1, a[:0]


def scaled(x, factor=None):
    if factor is None:
        return x
    x *= factor
    return x


def twice(function, x):
    return function(function(x))


def test_helpers():
    def kernel(a, out):
        out[0] = a[0] + bump(a) * a[0] + bump(by=2, a=a)
        a[0] += bump(a)
        out[int(bump(out[9:]))] = out[9]
        out[2] = a[1] > 99 and bump(a) > 0
        out[3] = a[0] < bump(a) < bump(a)
        out[4] = narrowed(a[1], 2**32 + 1) + narrow_sum(a)
        where, rest = find(a[1:], 5)
        out[5] = where + rest[0] + len(find(a, 1e9)[1])
        x = a[2]
        out[6] = scaled(x) + scaled(x, 3) + x + twice(scaled, x) + scaled(*(x, 2))

        def shifted(y):
            return y + x

        x += 1
        out[7] = shifted(1)

    assert_matches_numba(kernel, data(12), np.zeros(10))
