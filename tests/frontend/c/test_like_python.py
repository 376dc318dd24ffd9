"""A kernel has the same counts and time in C as in Python."""

import pytest

import simphi

PYTHON = """
import numpy as np
from numba import prange
from simphi import array

def inputs(n=1):
    return {{"a": array((n, n)), "b": array((n, n)), "x": array(n * n), "y": array(n * n), "n": n}}

def kernel(a, b, x, y, n):
{}
"""
C = """
double a[N][N], b[N][N], x[N * N], y[N * N];
int main(void) {{
#pragma omp parallel for
{}
}}
"""
KERNELS = {
    "axpy": (
        " for i in prange(n * n): y[i] += 3.0 * x[i]",
        "for (long i = 0; i < N * N; i++) y[i] += 3.0 * x[i];",
    ),
    "stencil": (
        " for i in prange(1, n - 1):\n"
        "  for j in range(1, n - 1): a[i, j] = b[i - 1, j] + b[i + 1, j] - 2.0 * b[i, j + 1]",
        "for (int i = 1; i < N - 1; i++)\n"
        "for (int j = 1; j < N - 1; j++) a[i][j] = b[i - 1][j] + b[i + 1][j] - 2.0 * b[i][j + 1];",
    ),
    "triangle": (
        " for i in prange(n):\n  for j in range(i): x[i] += np.sqrt(a[i, j]) * y[j]",
        "for (int i = 0; i < N; i++)\nfor (int j = 0; j < i; j++) x[i] += sqrt(a[i][j]) * y[j];",
    ),
}


@pytest.mark.parametrize("machine", ["knl-7250", "knc-7120p"])
@pytest.mark.parametrize("name", KERNELS)
def test_the_same_kernel(tmp_path, name, machine):
    (tmp_path / "k.py").write_text(PYTHON.format(KERNELS[name][0]))
    (tmp_path / "k.c").write_text(C.format(KERNELS[name][1]))
    machine = {"extends": machine, "page_faults": {"large_pages": "0 s/MB"}}  # NumPy's are there
    settings = {"machine": machine, "threads": 60, "check": False}
    python = simphi.run(tmp_path / "k.py", params={"n": 2000}, **settings)
    c = simphi.run(tmp_path / "k.c", params={"N": 2000}, **settings)
    assert (c.flops, c.bytes) == (python.flops, python.bytes)
    assert c.time_s == pytest.approx(python.first_call_s, rel=0.001)
    assert c.traffic == pytest.approx(python.first_call_traffic, rel=0.001)
    for ours, theirs in zip(c.loops, python.loops, strict=True):
        assert (ours.vector_length, ours.reason[:10]) == (theirs.vector_length, theirs.reason[:10])
        assert ours.mask_utilization == pytest.approx(theirs.mask_utilization, rel=0.001)
