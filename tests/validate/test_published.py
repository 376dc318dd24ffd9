"""The predictions against published measurements. They are deterministic."""

import pytest

from simphi.report.validation import validation_figure, validation_text
from simphi.validate.programs import ProgramValidation
from simphi.validate.published import Errors, published_rows, validate

LOOSER = {"knl_nbody": 0.25, "knl_histogram": 0.25}


def test_the_errors():
    validation = validate(published_rows())
    overall = Errors.of(validation.points)
    assert overall.points == 344
    assert overall.median_error <= 0.06 and overall.percentile_90 <= 0.25
    for name, errors in validation.groups.items():
        assert errors.median_error <= LOOSER.get(name, 0.10), name


@pytest.mark.parametrize(
    "group", ["knc_prefetch", "knc_stanzas", "knc_flops", "knc_nbody", "roofs"]
)
def test_further_runs(group):
    rows = [row for row in published_rows("further") if row["group"] == group]
    assert Errors.of(validate(rows).points).median_error <= 0.15


def test_a_point_its_roofline_and_the_reports():
    validation = validate([row for row in published_rows() if row["id"] == "fang-003"])
    (point,) = validation.to_dict()["points"]
    assert (point["measured"], point["unit"]) == (487.523, "GFLOP/s")
    assert point["roofline"] == pytest.approx(56 * 1.1 * 16)
    assert point["predicted"] == pytest.approx(56 * 1.1 * 8, rel=0.01)  # every second cycle
    assert "knc_peak" in validation_text(validation, ProgramValidation([]))
    assert b"measured (GFLOP/s)" in validation_figure(validation, "svg", ProgramValidation([]))
