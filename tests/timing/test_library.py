"""Tuned products: numba's values, and the time of the machine's curve."""

import numpy as np
import pytest

import simphi

VALUES = np.random.default_rng(0).normal(size=(3, 40, 40))


@pytest.mark.parametrize(
    "body",
    [
        "index[:] = a @ b",
        "np.dot(a, b.T, index)",
        "index += 2 * np.dot(a, b)",
        "index[0] = a @ b[1]\nindex[1] = a[2] @ b\nreturn a[0].dot(b[0])",
    ],
)
def test_the_values(kernel, body):
    result = kernel(body, (*VALUES, 0, 0))
    assert result.ok and result.check.status == "match", result.check.detail


def seconds(n):
    """At 0.85 N / (N + 1650) of the peak of 68 cores of 32 flops at 1.4 GHz."""
    return 2 * n**3 / (0.85 * 68 * 32 * 1.4e9) * (1 + 1650 / n)


def test_the_library_beats_a_students_loops(kernel):
    matrices = *(simphi.array((3300, 3300)) for _ in range(3)), 3300, 0
    own = """
        for i in prange(n):
            for k in range(n):
                for j in range(n): index[i, j] += a[i, k] * b[k, j]"""
    tuned, plain = (kernel(x, matrices, threads=68, check=False) for x in ("index[:] = a @ b", own))
    assert tuned.flops == plain.flops == 2 * 3300**3
    assert tuned.warm_call_s == pytest.approx(seconds(3300), rel=0.02)
    assert plain.warm_call_s > 5 * tuned.warm_call_s


def test_cblas_takes_the_same_time(c):
    text = """
        double *a = calloc(6000 * 6000, 8), *b = calloc(6000 * 6000, 8);
        double *z = malloc(8 * 6000 * 6000);
        for (int k = 0; k < 2; k++) {
            double start = omp_get_wtime();
            cblas_dgemm(101, 111, 111, 6000, 6000, 6000, 1, a, 6000, b, 6000, 0, z, 6000);
            printf("%g ", omp_get_wtime() - start);
        }
    """
    result = c(text, machine="knl-7250", threads=68)
    assert float(result.stdout.split()[1]) == pytest.approx(seconds(6000), rel=0.02)
