"""Every time has a range, whose width follows the kind of code."""

import pytest

import simphi
from simphi.report.summary import summary
from simphi.result.uncertainty import KINDS, UNKNOWN_COMPILER, measured_ranges, uncertainty

KNL = {"machine": "knl-7250", "check": False}


def width(result):
    return result.uncertainty.high / result.uncertainty.low


def test_every_kind_has_a_range_around_one():
    assert set(measured_ranges()) == {*KINDS, UNKNOWN_COMPILER}
    assert all(low < 1 < high for low, high in measured_ranges().values())


def test_a_mixture_lies_between_its_parts():
    ranges = {"streaming": (0.9, 1.0), "branchy": (0.4, 4.0), UNKNOWN_COMPILER: (0.1, 9.0)}
    kinds = {"streaming": 0.5, "branchy": 0.5}
    known, unknown = (uncertainty(kinds, knows, ranges) for knows in (True, False))
    assert (known.low, known.high, unknown.low, unknown.high) == pytest.approx((0.6, 2, 0.3, 3))


@pytest.mark.parametrize(("workload", "kind"), [("triad", "streaming"), ("nbody", "arithmetic")])
def test_the_kind_of_a_workload(workload, kind):
    result = simphi.run(workload, **KNL)
    assert result.uncertainty.reasons[0].startswith(kind) and "Range" in summary(result)
    assert sum(result.uncertainty.kinds.values()) == pytest.approx(1, abs=1e-3)


def test_naming_the_compiler_narrows_the_range_of_compiled_code():
    named = simphi.run("nbody", compiler="icc -xMIC-AVX512", **KNL)
    unnamed = simphi.run("nbody", **KNL)
    assert width(named) < width(unnamed) and UNKNOWN_COMPILER in unnamed.uncertainty.reasons[-1]


def test_an_empty_program_has_a_range_and_one_that_faults_has_none(c):
    assert width(c("")) > 1
    assert c("int *p = 0; *p = 1;").uncertainty is None
