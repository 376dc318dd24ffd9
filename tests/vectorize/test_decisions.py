"""Which loops run in lanes and why, with the values checked against numba."""

import numpy as np
import pytest

from written_kernels import N, arguments

# A loop, its lanes, and a part of the reason.
LOOPS = [
    ("for i in range(n): a[i] = 2 * b[i]", 8, "vectorized"),
    ("for i in range(n - 1): a[i] = a[i + 1]", 8, "vectorized"),
    ("for i in range(8, n): a[i] = a[i - 8] + 1", 8, "vectorized"),
    ("for i in range(n // 2): a[2 * i] = a[2 * i + 1]", 8, "strided load"),
    ("for i in range(n): a[i] = b[n - 1 - i]", 8, "reversed load"),
    ("for i in range(n): a[i] = b[index[i]]", 8, "1 gather"),
    ("for i in range(n): b[index[i]] = a[i]", 8, "1 scatter"),
    ("for i in range(n):\n  if b[i]: a[i] /= b[i]", 8, "masks"),
    ("s = 0.0\nfor i in range(n): s += a[i] * b[i]\nreturn s", 8, "reduction into 's'"),
    ("s = 0.0\nfor i in range(n): s = max(s, a[i])\nreturn s", 8, "reduction into 's'"),
    ("for i in loop(4, n, simd=True, safelen=4): a[i] = a[i - 4] + 1", 4, "on its directive"),
    ("for i in range(1, n): a[i] = a[i - 1] + 1", 1, "proved dependence: a[i - 1] (line 7) reads"),
    ("for i in loop(1, n, ivdep=True): a[i] = a[i - 1] + 1", 1, "1 iteration earlier"),
    ("for i in range(n): a[i] = a[index[i]] + 1", 1, "assumed dependence"),
    ("s = 0.0\nfor i in range(n):\n  s += b[i]\n  a[i] = s", 1, "'s' (line 9) passes"),
    ("s = 0\nfor i in range(n):\n  s += index[i]\n  a[i] = s", 1, "'s' (line 9) passes"),
    ("for i in range(1, n):\n  a[i] = b[i - 1] + 1\n  b[i] = a[i] / 2", 1, "proved dependence"),
    ("for i in range(n):\n  if a[index[i]] > 6: break\n  b[i] = 1", 1, "end early, at line 8"),
    ("while k < n:\n  a[k] = 0\n  k += 1", 1, "trip count is unknown"),
    ("for i in range(9):\n  for j in range(n): a[j] += i", 1, "outer loop"),
    ("for i in loop(n, simd=False): a[i] = 1", 1, "simd=False"),
]


@pytest.mark.parametrize(("body", "lanes", "reason"), LOOPS)
def test_the_decision(kernel, body, lanes, reason):
    result = kernel(body, simd=512)
    loop = result.loops[0]
    assert (loop.vectorized, loop.vector_length) == (lanes > 1, lanes)
    assert reason in loop.reason
    assert result.ok and result.check.status == "match", result.check.detail


@pytest.mark.parametrize(
    ("dtype", "simd", "lanes"),
    [(np.float32, "auto", 16), (np.float32, 128, 4), (np.float64, 256, 4), (np.float64, "off", 1)],
)
def test_the_lanes_follow_the_width_and_the_type(kernel, dtype, simd, lanes):
    result = kernel("for i in range(n): a[i] += b[i]", arguments(dtype), simd=simd, check=False)
    assert result.loops[0].vector_length == lanes


@pytest.mark.parametrize(("k", "lanes"), [(7, 1), (8, 8), (0, 8)])
def test_a_distance_that_only_the_run_knows_is_tested_before_the_loop(kernel, k, lanes):
    result = kernel("for i in range(k, n): a[i] = a[i - k] + 1", arguments(k=k), simd=512)
    assert result.loops[0].vector_length == lanes and result.check.status == "match"


def test_simd_forced_over_a_dependence_gives_the_hardwares_wrong_numbers(kernel):
    result = kernel("for i in loop(1, n, simd=True): a[i] = a[i - 1] + 100")
    assert result.check.status == "mismatch" and not result.ok
    assert [d.id for d in result.diagnostics] == ["forced-dependence"]
    # The peel is elements 1 to 7, which all read old values. Element 8 starts a vector.
    assert list(result.arrays["a"][:10]) == [1, 101, 102, 103, 104, 105, 106, 107, 207, 109]


def test_a_false_ivdep_loses_updates(kernel):
    result = kernel("for i in loop(n, ivdep=True): b[index[i]] += 1", simd=512)
    assert result.check.status == "mismatch"


def test_mask_utilization_counts_peel_and_remainder(kernel):
    result = kernel("for i in range(3, n): a[i] = 1", check=False)
    passes = 1 + (N - 8) // 8 + 1
    assert result.loops[0].mask_utilization == pytest.approx((N - 3) / (8 * passes))


@pytest.mark.parametrize(
    ("body", "flops", "size"),
    [
        ("for i in prange(n): a[i] += 3 * b[i]", 2 * N, 24 * N),
        ("for i in range(n): a[i] = b[index[i]]", 0, 24 * N),
        ("for i in range(n):\n  if b[i] > 0: a[i] = a[i] * 2 + 1", N // 2 * 2, 8 * N + N // 2 * 16),
        ("for i in prange(n):\n  for j in range(i): a[i] += b[j]", N * (N - 1) // 2, None),
    ],
)
@pytest.mark.parametrize("simd", ["off", 512])
def test_flops_and_bytes_are_those_of_the_active_lanes(kernel, body, flops, size, simd):
    result = kernel(body, simd=simd, check=False)
    assert result.flops == flops
    assert size is None or result.bytes == size
