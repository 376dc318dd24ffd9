"""Kernels as a student would write them, each with its arguments."""

import math

import numpy as np
from numba import prange

CASES = {}


def given(*arguments):
    return lambda kernel: CASES.setdefault(kernel.__name__, (kernel, arguments))[0]


def uniform(*shape):
    return np.random.default_rng(shape).random(shape)


def dominant(n):
    return uniform(n, n) + n * np.eye(n)


@given(np.zeros(10, np.int64), uniform(1001))
def histogram(bins, x):
    for i in range(len(x)):
        bins[int(x[i] * len(bins))] += 1


@given(uniform(1001))
def prefix_sum(a):
    for i in range(1, len(a)):
        a[i] += a[i - 1]


@given(uniform(41, 41), uniform(41, 41))
def jacobi(u, v):
    error, steps = 1.0, 0
    while error > 1e-2:
        error = 0.0
        for i in prange(1, u.shape[0] - 1):
            for j in range(1, u.shape[1] - 1):
                v[i, j] = 0.25 * (u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1])
                error = max(error, abs(v[i, j] - u[i, j]))
        u, v = v, u
        steps += 1
    return u, steps


@given(uniform(41, 41))
def gauss_seidel(u):
    for i in range(1, u.shape[0] - 1):
        for j in range(1, u.shape[1] - 1):
            u[i, j] = 0.25 * (u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1])


@given(uniform(41, 41))
def red_black(u):
    for colour in range(2):
        for i in prange(1, u.shape[0] - 1):
            for j in range(1 + (i + colour) % 2, u.shape[1] - 1, 2):
                u[i, j] = 0.25 * (u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1])


@given(dominant(50))
def lu(a):
    n = len(a)
    for k in range(n):
        for i in prange(k + 1, n):
            a[i, k] /= a[k, k]
            for j in range(k + 1, n):
                a[i, j] -= a[i, k] * a[k, j]


@given(dominant(50), uniform(50))
def back_substitution(u, x):
    for i in range(len(x) - 1, -1, -1):
        for j in range(i + 1, len(x)):
            x[i] -= u[i, j] * x[j]
        x[i] /= u[i, i]


@given(np.zeros((37, 37)), uniform(39, 39), uniform(3, 3))
def convolution(out, image, weights):
    for i in prange(out.shape[0]):
        for j in range(out.shape[1]):
            total = 0.0
            for p in range(weights.shape[0]):
                for q in range(weights.shape[1]):
                    total += weights[p, q] * image[i + p, j + q]
            out[i, j] = total


@given(np.zeros(301, np.int32), uniform(301, 3), uniform(5, 3))
def k_means(labels, points, centres):
    for i in prange(len(points)):
        nearest = np.inf
        for c in range(len(centres)):
            distance = 0.0
            for d in range(points.shape[1]):
                distance += (points[i, d] - centres[c, d]) ** 2
            if distance < nearest:
                nearest, labels[i] = distance, c


@given(uniform(1001))
def argmin(a):
    where = 0
    for i in range(len(a)):
        if a[i] < a[where]:
            where = i
    return where


@given(np.zeros(1001, np.int64))
def collatz(steps):
    for i in prange(1, len(steps)):
        n = i
        while n != 1:
            n = n // 2 if n % 2 == 0 else 3 * n + 1
            steps[i] += 1


@given(np.ones(1001, bool))
def sieve(prime):
    for p in range(2, int(math.sqrt(len(prime))) + 1):
        if prime[p]:
            for multiple in range(p * p, len(prime), p):
                prime[multiple] = False


@given(37, 101)
def monte_carlo(streams, draws):
    hits = 0
    for stream in prange(streams):
        state = stream + 1
        for _ in range(draws):
            state = (1103515245 * state + 12345) % 2**31
            x = state / 2**31
            state = (1103515245 * state + 12345) % 2**31
            if x * x + (state / 2**31) ** 2 < 1:
                hits += 1
    return 4 * hits / (streams * draws)


@given(np.zeros(1001), uniform(1001))
def compact(out, x):
    kept = 0
    for value in x:
        if value > 0.5:
            out[kept] = value
            kept += 1
    return out[:kept], out[len(out) + 5 :], out[::-1][len(out) :]


@given(uniform(30, 30))
def floyd_warshall(d):
    for k in range(len(d)):
        for i in range(len(d)):
            for j in range(len(d)):
                d[i, j] = min(d[i, j], d[i, k] + d[k, j])


@given(np.zeros(1001), uniform(1001))
def softmax(y, x):
    top = x[0]
    for i in range(len(x)):
        top = top if top > x[i] else x[i]
    total = 0.0
    for i in prange(len(x)):
        y[i] = math.exp(x[i] - top)
        total += y[i]
    for i in prange(len(x)):
        y[i] /= total


@given(np.arange(1001.0))
def is_sorted(a):
    ok = True
    for i in range(1, len(a)):
        ok = ok and a[i - 1] <= a[i]
    return ok


@given(uniform(101))
def bubble_sort(a):
    for end in range(len(a) - 1, 0, -1):
        for i in range(end):
            if a[i] > a[i + 1]:
                a[i], a[i + 1] = a[i + 1], a[i]


@given(uniform(1001))
def reverse(a):
    n = len(a)
    for i in prange(n // 2):
        a[i], a[n - 1 - i] = a[n - 1 - i], a[i]


@given(uniform(1001))
def kahan_sum(x):
    total = lost = 0.0
    for value in x:
        term = value - lost
        new = total + term
        lost = (new - total) - term
        total = new
    return total


@given(np.zeros(101), uniform(101, 3))
def lengths(out, positions):
    assert len(out) == len(positions), "one length for each position"
    for i in prange(len(out)):
        x, y, z = positions[i]
        out[i] = math.sqrt(x * x + y * y + z * z)


@given(np.zeros(37 * 37), uniform(37 * 37), uniform(1, 37 * 37)[0], 37)
def flat_matmul(c, a, b, n):
    for i in prange(n):
        for k in range(n):
            for j in range(n):
                c[i * n + j] += a[i * n + k] * b[k * n + j]


@given(np.zeros(201), uniform(20), np.arange(1, 21))
def knapsack(best, values, weights):
    for item in range(len(values)):
        for room in range(len(best) - 1, weights[item] - 1, -1):
            best[room] = max(best[room], best[room - weights[item]] + values[item])


@given(uniform(1001), np.float32(uniform(1001)))
def variance(x, y):
    total = squares = 0.0
    for i in prange(len(x)):
        total += x[i] - y[i]
        squares += (x[i] - y[i]) ** 2
    return squares / len(x) - (total / len(x)) ** 2


@given(uniform(1001))
def heat(u):
    for _ in range(10):
        left = u[0]
        for i in range(1, len(u) - 1):
            left, u[i] = u[i], u[i] + 0.1 * (left - 2 * u[i] + u[i + 1])
