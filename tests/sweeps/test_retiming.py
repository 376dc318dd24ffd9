"""A sweep over a program gives what single runs give, whether it plays a tape or runs again."""

import pytest

import simphi
from c_programs import source
from simphi.runs.programs import ProgramTimer
from simphi.scenario.workload_files import bundled_workloads

POINTS = [
    {"affinity": "scatter"},
    {"affinity": "compact", "memory": "ddr"},
    {"memory": "cache", "machine.clock": "1 GHz"},
    {"machine.link.bandwidth_to_card": "2 GB/s"},
]
TRIAD = """
    #define N 2000000
    double a[N], b[N];
    ---
    #pragma offload target(mic) in(b) out(a)
    #pragma omp parallel for
    for (int i = 0; i < N; i++) a[i] = 2 * b[i];
"""


@pytest.fixture
def replays(monkeypatch):
    """Says for each point after the first whether it was timed from a tape."""
    outcomes, replayed = [], ProgramTimer._replayed

    def noting(*arguments):
        runtime = replayed(*arguments)
        outcomes.append(runtime is not None)
        return runtime

    monkeypatch.setattr(ProgramTimer, "_replayed", noting)
    return outcomes


def assert_as_single_runs(scenario, points):
    swept = simphi.run(scenario | {"sweep": points}).points
    for point, settings in zip(swept, points, strict=True):
        single = simphi.run(scenario | {"sweep": [settings]}).points[0].result.to_dict()
        for key, value in point.result.to_dict().items():
            assert value == single[key], (settings, key)
    return [point.result for point in swept]


@pytest.mark.parametrize("name", ["c_structures", "c_first_offload", "host_and_card"])
def test_bundled_programs(name):
    assert name in bundled_workloads()
    assert_as_single_runs({"workload": name, "machine": "knl-pcie", "threads": 64}, POINTS)


def test_a_program_that_cannot_tell_is_run_once(tmp_path, replays):
    (path := tmp_path / "lab.c").write_text(source(TRIAD))
    results = assert_as_single_runs({"workload": str(path), "threads": 64}, POINTS)
    assert replays == [True] * 3
    assert len({result.time_s for result in results}) == 4


def test_a_replayed_point_keeps_the_wide_range_of_an_unmeasured_routine(tmp_path, replays):
    text = "static double x[100000]; vdExp(100000, x, x);"
    (path := tmp_path / "lab.c").write_text(source(text))
    scenario = {"workload": str(path), "threads": 1, "sweep": POINTS[:2], "machine": "knl-7250"}
    points = [point.result for point in simphi.run(scenario).points]
    assert replays == [True]
    for result in points:
        assert "unmeasured-library" in {found.id for found in result.diagnostics}
        assert result.uncertainty.low < 0.55 and result.uncertainty.high > 1.9


@pytest.mark.parametrize(
    "noticing",
    [
        'printf("%g", omp_get_wtime());',
        "#pragma offload_transfer target(mic:0) in(a) signal(a)\n"
        'usleep(6000); printf("%d", _Offload_signaled(0, a));\n'
        "#pragma offload_wait target(mic:0) wait(a)",
    ],
)
def test_a_program_that_can_tell_prints_what_it_would_at_each_point(tmp_path, noticing):
    (path := tmp_path / "lab.c").write_text("#include <unistd.h>\n" + source(TRIAD + noticing))
    speeds = [{"machine.link.bandwidth_to_card": f"{x} GB/s"} for x in (1, 1000)]
    slow, fast = assert_as_single_runs(
        {"workload": str(path), "env": {"MIC_USE_2MB_BUFFERS": "64K"}}, speeds
    )
    assert slow.stdout != fast.stdout
