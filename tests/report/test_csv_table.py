import csv
import io

import pytest

from sample_results import sample_result
from simphi.diagnostics import Diagnostic, Position
from simphi.report.csv_table import csv_text
from simphi.sweeps.points import Point


def rows(*points):
    return list(csv.DictReader(io.StringIO(csv_text(points))))


def test_a_row_for_each_point_with_the_swept_keys_first():
    refused = Diagnostic("id", "error", Position("s.yaml"), 'No, "never".')
    bad, good = rows(
        Point({"schedule": "dynamic,4", "threads": 400}, None, (refused,)),
        Point({"schedule": "static", "threads": 5}, sample_result()),
    )
    assert list(bad.values())[:2] == ["dynamic,4", "400"]
    assert (bad["warm_call_s"], bad["error"]) == ("", 'No, "never".')
    expected = {
        "threads": "5",
        "cores_used": "3",
        "warm_call_s": "0.002",
        "gflop_per_s": "10.0",
        "gb_per_s": "120.0",
        "traffic_MCDRAM_bytes": "320000000",
        "error": "",
    }
    assert {column: good[column] for column in expected} == expected


@pytest.mark.parametrize(
    ("value", "cell"),
    [("=1+1", "'=1+1"), ("@a", "'@a"), ("-a", "'-a"), (" +a", "' +a"), (-2.5, "-2.5")],
)
def test_text_cannot_become_a_formula(value, cell):
    assert rows(Point({"params.x": value}, sample_result()))[0]["params.x"] == cell
