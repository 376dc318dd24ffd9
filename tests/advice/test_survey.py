"""The survey's figures, worked out on paper."""

import json
import textwrap

import pytest

import simphi
from c_programs import marked_line, source
from simphi.advice.survey.loops import efficiency
from simphi.cli import main

HEADER = """\
import numpy as np
from numba import prange
from simphi import loop

def inputs(n=64):
    return dict(a=np.ones(4 * n), b=np.ones(4 * n), m=np.ones((n, n)), p=np.ones((n, n)), n=n,
                at=np.arange(4 * n), mixed=np.arange(4 * n) * 37 % n)

def kernel(a, b, m, p, at, mixed, n):
"""


@pytest.fixture
def survey(tmp_path):
    """The loops in the order of the source."""

    def run(body, **settings):
        (path := tmp_path / "kernel.py").write_text(HEADER + textwrap.indent(body, "    "))
        advice = simphi.advise(
            path, **{"machine": "knl-7250", "simd": 512, "check": False} | settings, tries=False
        )
        return sorted(advice.survey, key=lambda loop: loop.line)

    return run


def test_a_mask_of_5_in_8(survey):
    (loop,) = survey("for i in range(n):\n  if at[i] % 8 < 5: a[i] += b[i]")
    assert (loop.mask_utilization, loop.flops) == (0.625, 40)
    assert loop.lanes[1][-1].cells == (8, 9, 10, 11, 12, None, None, None)


def test_efficiency_is_the_gain_over_the_lanes(survey):
    assert (round(efficiency(2.38, 8), 2), efficiency(2.05, 2)) == (0.30, 1)
    (loop,) = survey("for i in range(4 * n): a[i] = b[mixed[i]] * a[i] + 1")
    assert loop.efficiency == loop.gain / 8 and 1 < loop.gain < 8
    assert (loop.remark, loop.traits) == (15300, ("FMA", "gathers"))


@pytest.mark.parametrize(
    ("body", "intensity"),
    [
        ("for i in range(n): a[i] = b[i]", 0),
        ("for i in range(n): a[i] += b[i]", 1 / 24),
        ("for i in range(n):\n  for j in range(n): a[i] += m[i, j] * b[j]", 0.125),
        (
            "for i in range(n):\n for j in range(n):\n"
            "  for k in range(n): m[i, k] += a[j] * p[j, k]",
            1 / 12,
        ),
    ],
)
def test_the_intensity_of_operands(survey, body, intensity):
    assert survey(body, params={"n": 256})[0].intensity == pytest.approx(intensity, rel=0.005)


def test_the_intensity_of_memory_counts_a_cached_vector_once(survey):
    outer, _ = survey(
        "for i in range(n):\n  for j in range(n): a[i] += m[i, j] * b[j]", params={"n": 1024}
    )
    assert outer.memory_intensity == pytest.approx(0.25, rel=0.01)


def test_unaligned_chunks_cause_peels_and_rounded_ones_do_not(survey):
    body = "for i in prange(200): a[i] += 1"  # chunks of 50 start 0, 2, 4 and 6 past a vector
    (even,), (rounded,) = survey(body, threads=4), survey(body, threads=4, schedule="static,56")
    assert (even.parts.peels, even.parts.peel, even.parts.remainder) == (3, 12 / 200, 12 / 200)
    assert (rounded.parts.peels, rounded.parts.body) == (0, 1)


def test_calls_and_trips(survey):
    outer, inner, halving = survey(
        "for i in prange(1, 8):\n  for j in range(i * i): m[i, j] = 0\n  k = i\n  while k: k //= 2"
    )
    found = [(x.calls, x.trips.min, x.trips.median, x.trips.max) for x in (outer, inner, halving)]
    assert found == [(1, 7, 7, 7), (7, 1, 16, 49), (7, 1, 3, 3)]
    assert outer.time_s == pytest.approx(sum(x.self_time_s for x in (outer, inner, halving)))


def test_a_nest_that_is_too_long_to_run_is_sampled(survey):
    _, inner = survey("for i in range(10**9):\n  for j in range(i): a[j % 7] = 0")
    assert (inner.calls, inner.trips.min, inner.trips.sampled) == (10**9, 0, True)
    assert inner.trips.max == pytest.approx(10**9, rel=0.01)


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("a[i] = a[i - 3] + 1", {("read after write", "proved", 3)}),
        ("a[i] = a[i + 1]", {("write after read", "proved", 1)}),
        ("a[0] = b[i]", {("write after write", "proved", 1)}),
        (
            "a[i] = a[at[i] - 2]",
            {("read after write", "observed", 2), ("write after read", "assumed", None)},
        ),
        (
            "a[i] = a[at[i] + n]",
            {("read after write", "assumed", None), ("write after read", "assumed", None)},
        ),
        ("a[i] += b[i]", set()),
    ],
)
def test_dependences(survey, statement, expected):
    (loop,) = survey(f"for i in range(3, n): {statement}")
    assert {(d.kind, d.status, d.distance) for d in loop.dependences} == expected
    assert all(d.watched == 1 for d in loop.dependences if d.status == "assumed")


@pytest.mark.parametrize(
    ("access", "expected"),
    [
        ("b[i]", ("unit", 1, True, None)),
        ("b[i + 1]", ("unit", 1, False, None)),
        ("b[n - 1 - i]", ("unit", -1, True, None)),
        ("m[i, 2]", ("constant", 64, None, "constant")),
        ("b[at[i] * 0]", ("unit", 0, None, "invariant")),
        ("b[i // 8]", ("variable", None, None, "uniform")),
        ("b[i % 8]", ("variable", None, None, "vertical invariant")),
        ("b[at[i]]", ("unit", 1, None, "unit")),
        ("b[mixed[i]]", ("variable", None, None, "irregular")),
    ],
)
def test_strides_alignment_and_gather_patterns(survey, access, expected):
    (loop,) = survey(f"for i in range(n): a[i] = {access}")
    found = next(x for x in loop.accesses if x.text == access)
    assert (found.pattern, found.stride, found.aligned, found.gather) == expected


PROGRAM = """
    void sum(float *v, float *w, float *x, float *y, float *z, int n) {
        for (int i = 0; i < n; i++) v[i] += w[i] + x[i] + y[i] + z[i]; // here
    }
    float data[5][300];
    ---
    #pragma omp parallel for
    for (int k = 0; k < 20; k++) data[1][k] = k;
    for (int n = 100; n <= 300; n += 100) {
        sum(data[0], data[1], data[2], data[3], data[4], n);
        puts("");
    }
"""


def printed(capsys, *arguments):
    with pytest.raises(SystemExit, match=r"^0$"):
        main(["advise", *map(str, arguments)])
    return capsys.readouterr().out


def test_an_assumed_dependence_of_c_is_shown_to_be_unreal(tmp_path, capsys):
    (path := tmp_path / "lab.c").write_text(source(PROGRAM))
    advice = json.loads(printed(capsys, path, "--json"))
    summing, shared, calling = sorted(advice["survey"], key=lambda loop: loop["line"])
    assert (summing["calls"], summing["trips"]["median"], summing["remark"]) == (3, 200, 15344)
    assert {(d["status"], d["watched"]) for d in summing["dependences"]} == {("assumed", 1)}
    assert (shared["calls"], shared["trips"]["max"]) == (1, 20)
    assert calling["time_s"] > summing["time_s"] > calling["self_time_s"]
    assert ("unreal-dependence", marked_line(PROGRAM)) in [
        (x["id"], x["line"]) for x in advice["recommendations"]
    ]
    assert advice["time_s"] == simphi.run(path).time_s


def test_the_texts(capsys):
    small = "matvec", "--set", "params.n=100", "--set", "check=false"
    text, report = printed(capsys, *small, "--lanes"), printed(capsys, *small, "--report")
    assert "100 calls of 100 trips" in text and "Vector 1" in text and "| for " in text
    assert [x.strip()[:8] for x in report.splitlines() if "LOOP" in x] == 2 * ["LOOP BEG"] + 2 * [
        "LOOP END"
    ]
    assert "remark #15542" in report and "remark #15305: vector length 8" in report


@pytest.mark.parametrize(
    "scenario", ["double-buffering", "offload-halo-exchange", "c_first_offload"]
)
def test_offloads_are_surveyed(scenario):
    hottest = next(
        x for x in simphi.advise(scenario, tries=False, check=False).survey if x.vectorized
    )
    assert hottest.calls and hottest.parts.body > 0.5


def test_a_sweep_is_refused():
    with pytest.raises(simphi.InputError, match="sweep=null"):
        simphi.advise("affinity")
