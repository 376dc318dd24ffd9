"""Each bundled exercise can be solved, and only by solving it."""

import re
import shutil
from dataclasses import replace

import pytest

from simphi.course import grading
from simphi.course.exercise import Exercise, bundled_exercises
from simphi.course.handout import student_files
from simphi.course.observation import observe
from simphi.course.submission import assemble

SEED = 20_160_620


@pytest.mark.parametrize("name", bundled_exercises())
def test_only_the_solution_passes(name, tmp_path, monkeypatch):
    exercise, work = Exercise.read(bundled_exercises()[name]), tmp_path / "work"
    solution = list((exercise.folder / "solution").glob("*.*"))
    assemble(exercise, [*exercise.reference, *solution], tmp_path / "solved")
    solved = observe(exercise, tmp_path / "solved", SEED)
    monkeypatch.setattr(grading, "seed_of", lambda files: SEED)
    monkeypatch.setattr(grading, "observe", lambda *_: solved)  # once is enough for the reference

    def timed_run(exercise, folder, seed):
        """The trials at other sizes are slow, and `test_grading` shows that they count."""
        keys = exercise.keys.model_copy(update={"trials": []})
        found = observe(replace(exercise, keys=keys), folder, seed)
        trials = {key: x for key, x in solved.outputs.items() if not key.startswith("0 ")}
        return replace(found, outputs=trials | found.outputs)

    work.mkdir()
    for file, content in student_files(exercise).items():
        (work / file).write_bytes(content)

    results, errors, *targets = grading.grade(exercise, work, timed_run).marks
    assert any(mark.output and not mark.passed for mark in targets)
    assert (results.passed and errors.passed) or "[data-race]" in errors.output

    for path in solution:
        shutil.copy(path, work)
    grade = grading.grade(exercise, work, lambda *_: solved)
    assert grade.passed and grade.score == grade.max_score == 10

    for path in work.glob("work.*"):
        path.write_text(emptied(path.read_text()))
    grade = grading.grade(exercise, work, timed_run)
    assert grade.score == 0 and re.search("should be|cannot-divide", grade.marks[0].output)


def emptied(source):
    """A Python kernel that does nothing, or C whose loops never start."""
    if "\ndef " in f"\n{source}":
        return re.sub(r"(?s)^(.*?def \w+\(.*?\):).*", r"\1\n    pass\n", source)
    return re.sub(r"(for \(int \w+ = \w+; \w+ <) [^;]+", r"\1 0", source)
