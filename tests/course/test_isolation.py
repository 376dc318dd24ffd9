"""The limits on a submission count CPU time, so no grade depends on the computer's load."""

import psutil
import pytest

from simphi.course.exercise import Exercise, bundled_exercises
from simphi.course.isolation import Limits, Worker
from simphi.course.observation import Runs
from simphi.course.submission import assemble

EXERCISE = Exercise.read(bundled_exercises()["09-schedules"])
TRIAL = Runs(seed=1, numbers=(1,))
NEVER = 3600


@pytest.fixture
def submitted(tmp_path):
    def with_first_lines(name, lines):
        assemble(EXERCISE, EXERCISE.starter, folder := tmp_path / name)
        (folder / "work.py").write_text(f"{lines}\n{(folder / 'work.py').read_text()}")
        return folder

    return with_first_lines


def test_waiting_for_the_computer_is_not_counted(submitted):
    """A sleep is what a busy computer looks like to a process."""
    with Worker(Limits(NEVER, NEVER, 2**32)) as worker:
        assert worker.observe(EXERCISE, submitted("first", ""), TRIAL).outputs  # which imports
        worker.limits = Limits(3, NEVER, 2**32)
        found = worker.observe(EXERCISE, submitted("slow", "import time; time.sleep(4)"), TRIAL)
    assert found.outputs and not found.findings.stop


def test_code_that_only_waits_meets_the_backstop(submitted):
    folder = submitted("asleep", "import time; time.sleep(1e6)")
    found = Limits(NEVER, 1, 2**32).observe(EXERCISE, folder, TRIAL)
    assert "after 1 s of real time" in found.findings.stop


def test_a_child_is_counted_and_killed_and_the_worker_goes_on(submitted):
    spinning = """\
import pathlib, subprocess, sys
child = subprocess.Popen([sys.executable, "-c", "while True: pass"])
pathlib.Path("pid").write_text(str(child.pid))
child.wait()"""
    with Worker(Limits(NEVER, NEVER, 2**32)) as worker:
        assert (
            "EOFError"
            in worker.observe(EXERCISE, submitted("asks", "input()"), TRIAL).findings.stop
        )
        worker.limits = Limits(1, NEVER, 2**32)
        found = worker.observe(EXERCISE, folder := submitted("parent", spinning), TRIAL)
        assert "1 s of CPU time" in found.findings.stop
        worker.limits = Limits(NEVER, NEVER, 2**32)
        assert worker.observe(EXERCISE, submitted("next", ""), TRIAL).outputs
    pid = int((folder / "pid").read_text())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
