"""Each bundled exercise is fair, and what its handout says of the starter is true."""

import subprocess
import sys

import pytest

import simphi
from simphi.course.exercise import Exercise, bundled_exercises
from simphi.course.handout import student_files
from simphi.course.observation import observe
from simphi.course.variants import Variants
from simphi.course.verification import verify


def bundled(name):
    return Exercise.read(bundled_exercises()[name])


def started(name, folder):
    for file, content in student_files(bundled(name)).items():
        (folder / file).write_bytes(content)
    return folder


@pytest.mark.parametrize("name", bundled_exercises())
def test_it_verifies(name):
    exercise = bundled(name)
    found = verify(exercise, observe)
    assert [x for x in found.verdicts if not x.is_fair] == [] and not found.notes
    assert Variants.of(exercise).wrong and any(x.is_mutant for x in found.verdicts)
    assert 2 + sum(target.points for target in exercise.keys.targets) == 10


def test_none_of_the_three_loops_starts_in_lanes(tmp_path):
    result = simphi.run(started("10-vectorize", tmp_path) / "scenario.yaml")
    own = [loop for loop in result.loops if loop.file.endswith("work.c")]
    assert [loop.vectorized for loop in own] == [False] * 3
    assert len({loop.reason for loop in own}) == 3


def test_the_profile_in_the_shell_leads_to_both_hints(tmp_path):
    commands = "make && perf record ./develop && perf report"
    shell = [sys.executable, "-m", "simphi", "shell", "--machine", "knl-7250", "-c", commands]
    folder = started("19-profiling", tmp_path)
    report = subprocess.run(shell, cwd=folder, capture_output=True, text=True, check=True).stdout
    assert [line.split()[-1] for line in report.splitlines() if "[.]" in line][:2] == [
        "mean",
        "shade",
    ]
