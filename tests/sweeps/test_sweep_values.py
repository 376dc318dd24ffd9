import pytest

from simphi.diagnostics import InputError, Position
from simphi.sweeps.values import sweep_values

HERE = Position("--sweep")


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("1..4", [1, 2, 3, 4]),
        ("4..17:4", [4, 8, 12, 16]),
        ("1..16*2", [1, 2, 4, 8, 16]),
        ("1e3..1e5*10", [1000, 10_000, 100_000]),
        ("0..0.3:0.1", [0.0, 0.1, 0.2, 0.3]),
        ("1, 2..4:2, 4", [1, 2, 4]),
        ("[1, 2]", [1, 2]),
        ("static,'dynamic,4'", ["static", "dynamic,4"]),
        ("off,512", ["off", 512]),
        ("a.py:f,../b.py:g", ["a.py:f", "../b.py:g"]),
        ("false,{chunks: 4, buffers: 2}", [False, {"chunks": 4, "buffers": 2}]),
        (["dynamic,4", "1..2"], ["dynamic,4", 1, 2]),
        (range(2, 4), [2, 3]),
        (68, [68]),
    ],
)
def test_values(written, expected):
    assert repr(sweep_values("params.x", written, HERE)) == repr(expected)


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("4..1", "smaller end first"),
        ("1..4:0", "step above 0"),
        ("0..4*2", "start above 0"),
        ("1..4*1", "factor above 1"),
        ("1...4", "not a range"),
        ("1..", "not a range"),
        ("1,000,000", "Commas separate"),
        ("1,,2", "empty value"),
        ("'static", "quote"),
        ([], "no values"),
        (None, "no values"),
        ("1..1e18", "at most 100,000"),
        (range(10**18), "at most 100,000"),
    ],
)
def test_refusals(written, words):
    with pytest.raises(InputError, match=words):
        sweep_values("params.x", written, HERE)


@pytest.mark.parametrize(
    "written", ["static,dynamic,4,guided,4", ["static", "dynamic", 4, "guided,4"]]
)
def test_a_chunk_size_that_lost_its_quotes_stays_with_its_schedule(written):
    assert sweep_values("schedule", written, HERE) == ["static", "dynamic,4", "guided,4"]
