"""A lecturer's own exercise, through the commands."""

import csv
import json
import re
import shutil
from pathlib import Path

import pytest

from simphi.course.exercise import Exercise
from simphi.course.grading import grade
from simphi.course.observation import observe

DEFINITION = """\
title: Threads
goal: Use them.
handout: Sum the squares in parallel.
given: [main.c]
scenario: {machine: knl-7250, workload: [main.c, work.c], threads: 1, simd: off}
choices: [threads]
seed: SEED
trials: [{N: 11}]
targets:
  - {figure: warm_call_s, at_most: 1ms, points: 5, feedback: Use more cores.}
"""
MAIN = """\
#include <stdio.h>
#define N 2000000
#define SEED 1
double squares(int n, double first);
int main(void) { printf("result sum %.12g\\n", squares(N, SEED % 1000003)); }
"""
STARTER = """\
#include <stdio.h>
#include <stdlib.h>
double squares(int n, double first) {
    double sum = 0;
    // here
    for (int i = 0; i < n; i++) sum += (first + i) * (first + i);
    return sum;
}
"""
SOLVED = STARTER.replace("// here", "#pragma omp parallel for reduction(+:sum)")


@pytest.fixture
def lab(tmp_path, monkeypatch, command):
    """The exercise is in `lab`, and a student's copy in `моя работа`."""
    monkeypatch.chdir(tmp_path)
    Path("lab/starter").mkdir(parents=True)
    for name, text in {
        "exercise.yaml": DEFINITION,
        "main.c": MAIN,
        "starter/work.c": STARTER,
    }.items():
        Path("lab", name).write_text(text)
    assert command("start", "lab", "моя работа")[0] == 0
    return Path("моя работа")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def graded(work):
    return grade(Exercise.read(Path("lab")), work, observe)


def test_check_fails_with_the_cause_until_the_work_passes(lab, command):
    status, text, _ = command("check", lab, "--gradescope", "results.json")
    assert status == 1 and "Use more cores." in text and "loop is at work.c:6" in text
    tests = json.loads(Path("results.json").read_text())["tests"]
    assert [(x["score"], x["max_score"]) for x in tests] == [(1, 1), (1, 1), (0, 5)]
    assert all(x["name"] and type(x["score"]) is int and type(x["output"]) is str for x in tests)

    (lab / "work.c").write_bytes(f"// Сумма\n{SOLVED}".replace("\n", "\r\n").encode("cp1251"))
    (lab / "scenario.yaml").write_bytes("THREADS: 1\r\nthreads: 6.8e1\r\n".encode("utf-8-sig"))
    status, text, _ = command("check", lab, "--json")
    assert status == 0 and json.loads(text)["score"] == 7


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("main.c", "2000000", "20"),
        ("scenario.yaml", "threads: 1", "threads: 1\nparams: {N: 20}"),
        ("scenario.yaml", "knl-7250", "{extends: knl-7250, clock: 99 GHz}"),
        ("README.md", "at most 1 ms", "at most 1 s"),
    ],
)
def test_sizes_machines_and_targets_are_the_exercises(lab, file, old, new):
    before = graded(lab)
    edit(lab / file, old, new)
    after = graded(lab)
    assert after.marks == before.marks and not after.passed
    assert bool(after.note) == (file == "scenario.yaml")


@pytest.mark.parametrize(
    "shortcut",
    [
        "return 0;",
        "n = 11;",
        "if (n > 11) return 0;",
        "if (n == 11) return 0;",
        'printf("result sum %.12g\\n", n * (n + 1.0) * (2.0 * n + 1) / 6); exit(0);',
    ],
)
def test_work_that_is_left_out_scores_nothing(lab, shortcut):
    edit(lab / "work.c", "// here", shortcut)
    found = graded(lab)
    assert found.score == 0 and "should be" in found.marks[0].output


def test_a_fast_race_gets_no_points_for_speed(lab):
    edit(lab / "work.c", "// here", "#pragma omp parallel for")
    edit(lab / "scenario.yaml", "threads: 1", "threads: 68")
    _, errors, speed = graded(lab).marks
    assert errors.output.startswith("work.c:6: error") and not (errors.passed or speed.passed)


def test_code_that_is_right_only_by_luck_has_an_error(lab):
    edit(lab / "work.c", "double sum = 0;", "double *fresh = malloc(8), sum = *fresh;")
    results, errors, _ = graded(lab).marks
    assert results.passed and not errors.passed and "[unset-read]" in errors.output


def test_luck_in_the_exercises_own_code_is_not_the_students_fault(lab):
    edit(Path("lab/main.c"), "main(void) {", "main(void) { int unset[2]; if (unset[1]) return 1;")
    assert graded(lab).marks[1].passed


def test_no_target_counts_until_the_required_ones_are_met(lab):
    (lab / "work.c").write_text(SOLVED)
    edit(lab / "scenario.yaml", "threads: 1", "threads: 68")
    with open("lab/exercise.yaml", "a") as definition:
        definition.write("  - {figure: card_share, at_least: 0.5, required: true, points: 0}\n")
    found = graded(lab)
    *_, card, speed = found.marks
    assert found.score == 2 and card.name.endswith("(required)") and "It is 0%" in card.output
    assert "once every required target is met" in speed.output


def test_start_overwrites_nothing(lab, command):
    (lab / "work.c").write_text("mine")
    (lab / "README.md").unlink()
    status, _, message = command("start", "lab", lab)
    assert status == 2 and "may hold your work" in message
    assert (lab / "work.c").read_text() == "mine" and not (lab / "README.md").exists()


def test_a_bundled_exercise_starts_without_its_solution(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    names = [entry["name"] for entry in json.loads(command("list", "--json")[1])["exercises"]]
    assert len(names) == 19 and command("start", "12")[0] == 0
    files = {path.name: path.read_text() for path in Path(names[11]).iterdir()}
    assert files.keys() == {
        *("README.md", "HINTS.md", "assignment.yaml", "scenario.yaml", "main.c", "lab.h", "work.c")
    }
    assert "p[i].x" in files["work.c"] and "at most" in files["README.md"]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("warm_call_s", "warm_calls", "exercise.yaml:10: .* Did you mean 'warm_call_s'"),
        ("1ms", "1 MB", "exercise.yaml:10: .* the unit 'MB' does not fit"),
        ("at_most: 1ms,", "", "exercise.yaml:10: .* exactly one of"),
        ("[main.c]", "[mian.c]", "exercise.yaml:4: .* There is no file"),
        ("[threads]", "[treads]", "exercise.yaml:6: .* Did you mean 'threads'"),
        ("threads: 1", "threads: 0", "exercise.yaml:5: .* whole number"),
    ],
)
def test_a_lecturers_mistake_is_refused_at_its_line(lab, command, old, new, said):
    edit(Path("lab/exercise.yaml"), old, new)
    status, _, message = command("check", lab)
    assert status == 2 and re.search(said, message)


def test_no_submission_stops_the_batch(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    kernels = {
        "=1+1": "def pulls(:",
        "endless": "while True: print('x')",
        "exits": "import os; os._exit(0)",
        "greedy": "x = b'x' * (2 << 30)\nimport time; time.sleep(1e6)",
    }
    for name, text in kernels.items():
        command("start", "schedules", f"class/{name}")
        Path("class", name, "work.py").write_text(text)
    Path("class/late.zip").touch()
    Path("class/nothing").mkdir()
    options = "--csv", "grades.csv", "--time-limit", 8, "--memory-limit", "600MiB"
    assert command("grade", 9, "class", *options)[0] == 0
    rows = list(csv.DictReader(Path("grades.csv").read_text().splitlines()))
    expected = {
        "'=1+1": "work.py:1: error",
        "endless": "limit of 8 s of CPU time",
        "exits": "with status 0",
        "greedy": "limit of 629 MB",
        "late.zip": "Unpack",
        "nothing": "work.py: error: The submission lacks",
    }
    assert [row["submission"] for row in rows] == list(expected)
    assert all(
        row["score"] == "0" and expected[row["submission"]] in row["feedback"] for row in rows
    )


def test_a_batch_grades_each_on_its_own(lab, command):
    shutil.copytree(lab, "class/a/packed twice")
    shutil.copytree(lab, "class/b")
    Path("class/a/packed twice/work.c").write_text(SOLVED)
    edit(Path("class/a/packed twice/scenario.yaml"), "threads: 1", "threads: 68")
    assert "1 of 2 submissions passed" in command("grade", "lab", "class", "--csv", "out.csv")[1]
    rows = [line.split(",")[:4] for line in Path("out.csv").read_text().splitlines()[1:]]
    assert rows == [["a", "true", "7", "7"], ["b", "false", "2", "7"]]


def test_a_starter_in_fortran_is_listed_as_fortran(lab):
    exercise = Exercise.read(Path("lab"))
    assert exercise.language == "C"
    Path("lab/starter/work.c").rename("lab/starter/work.F90")
    assert exercise.language == "Fortran"
