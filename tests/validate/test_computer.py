"""Calibration and validation on this computer. No real timing decides a test."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

import simphi
from simphi.calibrate import calibration
from simphi.calibrate.processes import Timing
from simphi.calibrate.system import this_system
from simphi.cli import main
from simphi.diagnostics import Position
from simphi.machine.loading import load_machine
from simphi.report.computer import calibration_text, computer_figure, computer_text
from simphi.validate.against_numba import against_numba
from simphi.validate.cases import Case, bundled_cases
from simphi.validate.computer import ComputerValidation, MeasuredPoint


def described(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")
    return root


def four_cores_of_two_threads(root):
    files = {"proc/cpuinfo": "model name\t: Example 4000"}
    for number in range(8):
        topology = f"sys/devices/system/cpu/cpu{number}/topology"
        files[f"{topology}/physical_package_id"] = 0
        files[f"{topology}/thread_siblings_list"] = f"{number % 4},{number % 4 + 4}"
    names = "level", "type", "size", "ways_of_associativity", "shared_cpu_list"
    caches = [
        (1, "Data", "48K", 12, "0,4"),
        (1, "Instruction", "32K", 8, "0,4"),
        (2, "Unified", "1280K", 10, "0,4"),
        (3, "Unified", "12M", 12, "0-7"),
    ]
    for k, cache in enumerate(caches):
        folder = f"sys/devices/system/cpu/cpu0/cache/index{k}"
        files |= {f"{folder}/{name}": value for name, value in zip(names, cache, strict=True)}
    return described(root, files)


def test_the_system_is_read_as_it_is_described(tmp_path):
    system = this_system(four_cores_of_two_threads(tmp_path), list(range(8)))
    assert (system.model, system.cores) == ("Example 4000", [[0, 4], [1, 5], [2, 6], [3, 7]])
    assert [(x.size, x.ways, x.shared_by) for x in system.caches.values()] == [
        (48 << 10, 12, 1),
        (1280 << 10, 10, 1),
        (12 << 20, 12, 4),
    ]


def test_a_container_has_only_its_quota(tmp_path):
    limits = {"sys/fs/cgroup/cpu.max": "200000 100000", "sys/fs/cgroup/memory.max": 2**28}
    system = this_system(described(four_cores_of_two_threads(tmp_path), limits), list(range(8)))
    assert (system.cores, system.memory, system.caches["L3"].shared_by) == ([[0], [1]], 2**28, 2)


ONE_ROUND = """
from pathlib import Path
from simphi.calibrate.calibration import calibrate
from simphi.calibrate.system import this_system

system = this_system(Path(), this_system().processors[:1])
Path("host.yaml").write_text(calibrate(system, lambda done, count: None, seconds=0), "utf-8")
"""


@pytest.fixture(scope="module")
def hidden(tmp_path_factory, without_posix):
    """The file of one round of calibration, on a system that tells nothing and is not POSIX."""
    folder = tmp_path_factory.mktemp("hidden")
    subprocess.run([sys.executable, "-c", ONE_ROUND], cwd=folder, env=without_posix, check=True)
    return folder / "host.yaml"


def machine_of(file):
    return load_machine(str(file), Position("test"), Path())


def test_what_a_system_hides_is_assumed_and_named(hidden):
    assert yaml.safe_load(hidden.read_text())["caches"]["L1"]["ways"] == [8, "assumed", "hidden"]
    assert "assumed" in calibration_text(machine_of(hidden), "host.yaml").lower()
    assert simphi.run("triad", machine=hidden, params={"n": 1000}).check.status == "match"


def test_numba_is_timed_as_it_was_compiled_and_its_values_are_checked(hidden):
    case = Case("triad in L1", "triad", {"n": 512}, 1, "triad")
    found = against_numba(machine_of(hidden), [case], this_system().processors, lambda *_: None, 1)
    scalar, vector = found.points
    assert (scalar.vector_bits, scalar.check, vector.check) == (0, "match", "match")
    assert vector.vector_bits >= 128 and vector.measured == min(vector.samples[0])
    assert vector.predicted == pytest.approx(vector.measured * (1 + vector.error))
    assert "triad in L1" in computer_text(found, True)
    assert computer_figure([found], "png").startswith(b"\x89PNG")


def test_there_are_forty_points_even_on_one_thread():
    cases = bundled_cases(machine_of("xeon-e5-2670"), 1)
    assert sum(1 + case.may_vectorize for case in cases) >= 40


def test_the_least_the_median_and_the_spread():
    timing = Timing([[12, 10], [11, 30], [15, 14]])
    assert (timing.least, timing.median, timing.spread) == (10, 13, pytest.approx(0.1))


def test_only_variants_that_differ_beyond_their_noise_are_ranked():
    a = MeasuredPoint("a", "work", {}, 1, 0, 1.0, 1.0, 2.0, 1.0, 0.1, False, "L1", "match", [])
    b, c = replace(a, measured=1.15, error=0.2), replace(a, measured=2, predicted=1, error=-0.5)
    other = replace(a, rivals="other work", measured=9, error=0)
    found = ComputerValidation("", [a, b, c, other])
    assert (found.rankings, found.median_error) == ([False, False], 0.35)


def status(*arguments):
    with pytest.raises(SystemExit) as ended:
        main(["calibrate", "--out", *map(str, arguments)])
    return ended.value.code


def test_a_file_is_replaced_only_by_force_and_only_whole(tmp_path, hidden, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    (out := tmp_path / "host.yaml").write_text("mine")
    monkeypatch.setattr(calibration, "calibrate", interrupted)
    assert (status(out), status(out, "--force"), status(tmp_path / "new.yaml")) == (2, 130, 130)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
    monkeypatch.setattr(calibration, "calibrate", lambda *_: hidden.read_text())
    assert status(out, "--force") == 0 and out.read_text() == hidden.read_text()
