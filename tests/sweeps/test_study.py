"""What a scenario and its overrides ask of the simulator, which is replaced by a recorder."""

from pathlib import Path

import pytest

import simphi
from sample_results import sample_result
from simphi.diagnostics import Position, refusal
from simphi.scenario.settings import OffloadSettings
from simphi.sweeps import study

KERNEL = "def inputs(n=8):\n    return {'a': n}\ndef f(a):\n    return a\n"


@pytest.fixture(autouse=True)
def asked(monkeypatch):
    scenarios = []

    def record(scenario):
        scenarios.append(scenario)
        threads = scenario.settings.threads or 1
        if threads > 300:
            raise refusal("too-many", scenario.position("threads"), f"{threads} is too many.")
        return sample_result(warm_call_s=1 / threads)

    monkeypatch.setattr(study.Simulator, "run", staticmethod(record))
    return scenarios


@pytest.fixture
def scenario(tmp_path):
    def write(text):
        (tmp_path / "k.py").write_text(KERNEL)
        (tmp_path / "s.yaml").write_text(f"workload: k.py\n{text}")
        return tmp_path / "s.yaml"

    return write


def test_defaults_and_positions(scenario, asked):
    path = scenario("offload:\n  chunks: 4\n")
    simphi.run(path, threads=2)
    (ran,) = asked
    assert (ran.machine.name, ran.workload.name) == ("knl-pcie", "k.py:f")
    assert ran.position("offload.chunks") == Position(str(path), 3)
    assert ran.position("threads") == Position("simphi.run")
    assert ran.position("memory").file == str(path)


@pytest.mark.parametrize("overrides", [{"offload.buffers": 2}, {"offload": {"buffers": 2}}])
def test_an_override_keeps_its_neighbours(scenario, asked, overrides):
    simphi.run(scenario("offload: {chunks: 4}"), **overrides)
    assert asked[0].settings.offload == OffloadSettings(chunks=4, buffers=2)


@pytest.mark.parametrize("off", [None, False])
def test_turning_offload_off_also_ends_its_sweep(scenario, asked, off):
    simphi.run(scenario("offload: {chunks: 4}\nsweep: {offload.buffers: 1..2}"), offload=off)
    assert [ran.settings.offload for ran in asked] == [None]


def test_a_dict_scenario_is_not_changed():
    written = {"workload": "triad", "params": {"n": 5}}
    simphi.run(written, params={"n": None})
    assert written == {"workload": "triad", "params": {"n": 5}}


def test_a_machines_key_holds_for_every_swept_machine(scenario, asked):
    simphi.run(scenario("sweep: {machine: [knl-7210, knl-7250]}"), **{"machine.cores": 32})
    assert [(ran.machine.cores, ran.machine.clock) for ran in asked] == [(32, 1.3e9), (32, 1.4e9)]


def test_a_path_given_from_outside_may_be_the_callers(scenario, asked, tmp_path, monkeypatch):
    path = scenario("")
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    Path("mine.py").write_text(KERNEL)
    simphi.run(path, sweep={"workload": ["k.py", "mine.py"]})
    assert [ran.workload.name for ran in asked] == ["k.py:f", "mine.py:f"]
    with pytest.raises(simphi.InputError, match="no file"):
        path.write_text("workload: mine.py")
        simphi.run(path)


def test_a_sweep_is_a_grid_over_one_workload(scenario, asked):
    sweep = simphi.run(scenario("sweep:\n  threads: 1..2\n  params:\n    n: [1e3, 5.0]\n"))
    grid = [(1, 1000), (1, 5), (2, 1000), (2, 5)]
    assert [tuple(point.settings.values()) for point in sweep.points] == grid
    assert repr([(ran.settings.threads, ran.settings.params["n"]) for ran in asked]) == repr(grid)
    assert len({id(ran.workload) for ran in asked}) == 1


def test_setting_a_swept_key_fixes_it(scenario, asked):
    result = simphi.run(scenario("sweep: {threads: 1..9}"), threads=4)
    assert isinstance(result, simphi.Result)
    assert [ran.settings.threads for ran in asked] == [4]


def test_an_impossible_point_is_a_row(scenario):
    sweep = simphi.run(scenario("sweep: {threads: [2, 400, 4]}"))
    points = sweep.to_dict()["points"]
    assert sweep.ok
    assert [(p["rank"], p["warm_call_s"], p["error"]) for p in points] == [
        (2, 0.5, None),
        (None, None, "400 is too many."),
        (1, 0.25, None),
    ]
    assert points[0].keys() == points[1].keys()


def test_a_sweep_with_no_possible_point_is_refused_once(scenario):
    with pytest.raises(simphi.InputError) as refused:
        simphi.run(scenario("sweep: {threads: 400..500}"))
    assert [found.message for found in refused.value.diagnostics] == ["400 is too many."]


@pytest.mark.parametrize(
    ("axes", "words"),
    [
        ("thread: [1]", "Did you mean 'threads'?"),
        ("threads: [1, 0]", "whole number"),
        ("affinity: [compact, scater]", "Did you mean 'scatter'?"),
        ("schedule: [static, dinamic]", "Did you mean 'dynamic'?"),
        ("machine: [knl-7250, knl-725]", "knl-7250"),
        ("machine.core_count: [2]", "Unknown key"),
        ("workload: [triad, traid]", "Did you mean 'triad'?"),
        ("params.n: [1, big]", "must be a number"),
        ("params.m: [1]", "no parameter 'm'"),
        ("sweep.threads: [1]", "cannot sweep"),
        ("{params.n: 1..1000, threads: 1..1000}", "1,000,000 points"),
        ("{params.n: [1], params: {n: [2]}}", "swept twice"),
    ],
)
def test_a_faulty_sweep_is_refused_before_any_run(scenario, asked, axes, words):
    with pytest.raises(simphi.InputError) as refused:
        simphi.run(scenario(f"sweep:\n  {axes}"))
    assert words in str(refused.value)
    assert refused.value.diagnostics[0].position.line == 3
    assert not asked


@pytest.mark.parametrize("key", ["params", "check"])
def test_an_unknown_param_is_refused_at_its_line(scenario, key):
    with pytest.raises(simphi.InputError, match=r"s\.yaml:4: .* no parameter 'N'.* mean 'n'"):
        simphi.run(scenario(f"{key}:\n\n  N: 4"))


def test_an_unknown_scenario_gets_the_nearest_name():
    with pytest.raises(simphi.InputError, match="Did you mean 'double-buffering'"):
        simphi.run("double-bufering")
