"""The predictions against the times of ordinary programs. They are deterministic."""

import json

from simphi.report.validation import validation_figure
from simphi.validate.programs import program_rows, validate_programs
from simphi.validate.published import Validation


def test_the_errors_and_the_ranges():
    found = validate_programs(program_rows())
    assert len(found.by_program) == 38
    assert found.median_error <= 0.15 and len(found.far) <= 3
    assert found.inside >= 0.75 and found.width <= 2
    assert b"predicted / measured" in validation_figure(Validation([]), "svg", found)


def test_the_command(command):
    status, out, _ = command("validate", "--published", "--only", "running_sum", "--json")
    assert status == 0 and {x["program"] for x in json.loads(out)["programs"]["points"]} == {
        "running_sum"
    }
    status, _, refusal = command("validate", "--published", "--only", "runing_sum")
    assert status == 2 and "running_sum" in refusal
