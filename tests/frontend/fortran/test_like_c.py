"""An algorithm takes the same time in Fortran as in C with `restrict`, and gets the same advice."""

from pathlib import Path

import pytest

import simphi

TWINS = Path(__file__).parent / "twins"


@pytest.mark.parametrize(
    ("name", "machine"),
    [
        ("triad", "knl-7250"),
        ("stencil", "knc-7120p"),
        ("product", "knl-7250"),
        ("double_buffering", "knc-7120p"),
    ],
)
def test_twins_take_the_same_time(name, machine):
    runs = [
        simphi.run(TWINS / f"{name}{suffix}", machine=machine, threads=8, check=False)
        for suffix in (".c", ".f90")
    ]
    (c_time, c_value), (time, value) = (x.stdout.split() for x in runs)
    assert value == c_value and float(time) == pytest.approx(float(c_time), rel=0.05)
    assert [x for x in runs[1].diagnostics if x.severity != "note"] == []


def test_the_wrong_loop_order_is_slower_and_draws_the_advice():
    settings = {"machine": "knl-7250", "threads": 8}
    advised = simphi.advise("fortran_columns", params={"n": 400}, **settings)
    mended = simphi.run("fortran_columns", params={"n": 400, "by_rows": 0}, **settings)
    wrong, right = (float(x.stdout.split()[-2]) for x in (advised, mended))
    assert wrong > 2 * right
    assert next(x for x in advised.recommendations if x.id == "interchange").line == 19
