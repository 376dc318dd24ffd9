from sample_results import sample_result
from simphi.diagnostics import Diagnostic, Position
from simphi.report.sweep_table import sweep_summary
from simphi.result.record import Check
from simphi.sweeps.points import Point, Sweep, compared


def test_the_best_point_is_the_fastest_warm_call_that_is_right():
    wrong = Check("mismatch", "a[1] differs")
    refused = Diagnostic("too-many", "error", Position("s.yaml", 2), "Too many.")
    points = (
        Point({"threads": 1}, sample_result(warm_call_s=0.004, time_s=0.1)),
        Point({"threads": 2}, sample_result(warm_call_s=0.002)),
        Point({"threads": 4}, sample_result(warm_call_s=0.001, check=wrong)),
        Point({"threads": 400}, None, (refused,)),
    )
    assert sweep_summary(Sweep.of(compared(points, ["threads"]))).splitlines() == [
        "k.py:f on knl-7250: 4 points",
        "The program is wrong at 1 point: see Errors.",
        "Best (*): threads=2, with 2 ms for a warm call",
        "  It has 5 threads on 3 cores, and is bound by MCDRAM.",
        "  With threads=1 it takes 2.00 times as long.",
        "",
        "   threads  warm call  speed-up  efficiency  GFLOP/s  bound   check",
        "         1       4 ms      1.00        100%     5.00  MCDRAM  match",
        "*        2       2 ms      2.00        100%     10.0  MCDRAM  match",
        "         4       1 ms         -           -     20.0  MCDRAM  MISMATCH",
        "       400    refused         -           -        -  -       -",
        "",
        "Speed-ups are over threads=1.",
        "",
        "Errors",
        "  At threads=4:",
        "    a[1] differs",
        "  At threads=400:",
        "    s.yaml:2: error: Too many. [too-many]",
    ]


def test_a_large_sweep_fits_a_screen():
    slowness = {"compact": 3, "scatter": 1, "balanced": 2}
    points = tuple(
        Point({"threads": threads, "affinity": name}, sample_result(warm_call_s=factor / threads))
        for threads in range(1, 273)
        for name, factor in slowness.items()
    )
    lines = sweep_summary(Sweep(points)).splitlines()
    assert lines[1].startswith("Best (*): threads=272, affinity=scatter")
    assert {"1 scatter", "272 compact"} <= {" ".join(line.split()[:2]) for line in lines}
    assert "over the first right point with the same affinity" in " ".join(lines)
    assert len(lines) <= 48
    assert max(map(len, lines)) <= 80
