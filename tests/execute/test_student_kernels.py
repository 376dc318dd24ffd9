"""Kernels that nobody wrote for simphi give numba's values, and are counted alike either way."""

import numpy as np
import pytest

import simphi
from execute.harness import Run
from execute.student_kernels import CASES
from simphi.execute import summary


@pytest.mark.parametrize("name", CASES)
def test_it_matches_numba_and_is_timed(name):
    kernel, arguments = CASES[name]
    result = simphi.simulate(kernel, *arguments, threads=7, simd=512)
    assert result.check.status == "match", result.check.detail
    assert result.ok, result.diagnostics
    assert 0 < result.warm_call_s < 1


@pytest.mark.parametrize("name", CASES)
def test_counting_from_the_bounds_equals_counting_by_execution(name):
    kernel, arguments = CASES[name]
    run = Run(kernel, *arguments)
    counted, executed = run.counts().total, run.executed_counts().total
    np.testing.assert_allclose(summary.runs(counted), summary.runs(executed))
    np.testing.assert_allclose(counted, executed, rtol=0.02)  # peels come from sampled alignments
