"""Grades a submission: first on right results, then on having no errors, then on the targets.

The student's sources and the reference are run on the same inputs, made from a seed that depends on
the submission, and their outputs are compared. So printing a known answer does not pass.
"""

import os
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simphi.course.exercise import ANSWERS, SCENARIO, Exercise
from simphi.course.figures import FIGURES
from simphi.course.observation import Findings, Observation, observe
from simphi.course.schema import Target
from simphi.course.submission import assemble, ignored_keys, seed_of, submitted_files
from simphi.diagnostics import InputError, refusal
from simphi.documents import Document
from simphi.scenario.settings import unquoted

Observer = Callable[[Exercise, Path, int], Observation]
_RESULTS, _NO_ERRORS = "Results are right", "No errors"


@dataclass(frozen=True)
class Mark:
    """One test of a grade, which earns all of its points or none. `output` is the feedback."""

    name: str
    passed: bool
    max_score: int
    output: str

    @property
    def score(self) -> int:
        return self.max_score * self.passed


@dataclass(frozen=True)
class Grade:
    """The marks of one submission."""

    exercise: str
    marks: tuple[Mark, ...]
    note: str = ""

    @property
    def passed(self) -> bool:
        return all(mark.passed for mark in self.marks)

    @property
    def score(self) -> int:
        return sum(mark.score for mark in self.marks)

    @property
    def max_score(self) -> int:
        return sum(mark.max_score for mark in self.marks)


def grade(exercise: Exercise, folder: Path, observer: Observer) -> Grade:
    """Grades the work in a folder. `observer` runs the student's code.

    Whatever is wrong with the work becomes a failed mark. Only a fault of the exercise is raised.
    """
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        work, reference = Path(scratch, "work").resolve(), Path(scratch, "reference").resolve()
        try:
            files = submitted_files(exercise, folder)
            assemble(exercise, files, work)
            seed, ignored = seed_of(files), list(ignored_keys(exercise, work))
            answers = _answers(work)
        except InputError as error:
            return _failed(exercise, str(error), work)
        except OSError as error:
            return _failed(exercise, f"Cannot read {error.filename}: {error.strerror}.", work)
        found = observer(exercise, work, seed)
        if found.findings.stop:
            return _failed(exercise, found.findings.stop, work)
        expected = _expected(exercise, reference, seed)
    wrong = next(_differences(exercise, found, expected), "")
    note = f"The check ignores {', '.join(ignored)} in your {SCENARIO}." if ignored else ""
    return Grade(exercise.name, _marks(exercise, wrong, found.findings, answers, work), note)


def _failed(exercise: Exercise, reason: str, work: Path) -> Grade:
    return Grade(exercise.name, _marks(exercise, reason, Findings(), {}, work))


def _expected(exercise: Exercise, folder: Path, seed: int) -> Observation:
    assemble(exercise, exercise.reference, folder)
    expected = observe(exercise, folder, seed)
    problem = _without(folder, expected.findings.stop or "\n".join(expected.findings.errors))
    if problem or not expected.outputs:
        problem = problem or "It has no array, value or line `result NAME NUMBER` to compare."
        message = f"The solution, or else the starter, must give the right results. {problem}"
        raise refusal("bad-exercise", exercise.document.position(), message)
    return expected


def _answers(folder: Path) -> dict[str, Any]:
    return Document.read(folder / ANSWERS).data if (folder / ANSWERS).exists() else {}


def _differences(exercise: Exercise, found: Observation, expected: Observation) -> Iterator[str]:
    for key, right in expected.outputs.items():
        run, _, name = key.partition(" ")
        params = [{}, *exercise.keys.trials][int(run)]
        where = ", ".join(f"{param} = {value}" for param, value in params.items())
        if problem := _difference(name, found.outputs.get(key), right, exercise.keys.tolerance):
            yield f"With other data{f' and {where}' if where else ''}, {problem}."


def _difference(name: str, own: NDArray[Any] | None, right: NDArray[Any], tolerance: float) -> str:
    if own is None or own.dtype.kind not in "biuf":
        return f"there is no {name}: the code ends early, or does too much work to be run"
    if own.shape != right.shape:
        return f"{name} has the shape {own.shape}, not {right.shape}"
    if np.array_equal(own, right):
        return ""
    largest = np.abs(right[np.isfinite(right)]).max(initial=0) if right.dtype.kind == "f" else 0
    wrong = ~np.isclose(own, right, 0, tolerance * largest, equal_nan=True)
    if not wrong.any():
        return ""
    index = np.unravel_index(wrong.argmax(), wrong.shape)
    place = f"{name}[{', '.join(map(str, index))}]" if index else name
    among = f"; {wrong.sum():,} of its {wrong.size:,} values are wrong" if index else ""
    return f"{place} is {own[index]:.12g} and should be {right[index]:.12g}{among}"


def _marks(
    exercise: Exercise, wrong: str, findings: Findings, answers: dict[str, Any], work: Path
) -> tuple[Mark, ...]:
    """The marks. Nothing counts until the results are right, and no target after an error."""
    errors = _without(work, "\n".join(findings.errors))
    marks = [
        Mark(_RESULTS, not wrong, 1, _without(work, wrong)),
        Mark(_NO_ERRORS, not (wrong or errors), 1, errors or _not_graded(wrong, "")),
    ]
    causes = findings.causes
    for target in exercise.keys.targets:
        value, lines = findings.figures.get(target.figure), list[str]()
        if wrong or errors:
            passed, said = False, _not_graded(wrong, errors)
        else:
            passed, said = _judged(target, value, unquoted(answers.get(target.figure)))
            lines = [] if passed else [target.feedback]
            if not (passed or target.predict_within):
                lines, causes = [*lines, *causes], []  # they are said once
        output = _without(work, "\n".join(filter(None, [said, *lines])))
        marks.append(Mark(target.name, passed, target.points, output))
    return tuple(marks)


def _not_graded(wrong: str, errors: str) -> str:
    if wrong:
        return "This counts once the results are right."
    return "This counts once there is no error." if errors else ""


def _judged(target: Target, value: float | None, answer: Any) -> tuple[bool, str]:
    if value is None:
        return False, "Your run has no such figure."
    if target.predict_within is None:
        low, high = target.at_least, target.at_most
        is_met = (low is None or value >= low) and (high is None or value <= high)
        return is_met, f"It is {FIGURES[target.figure].shown(value)}."
    if type(answer) not in (int, float):
        return False, f"Write a number, such as 12.5, after `{target.figure}:` in {ANSWERS}."
    if abs(answer - value) <= target.predict_within * value:
        return True, f"You predicted {answer:g}, and it is {value:.4g}."
    return False, f"Your prediction, {answer:g}, is too {'high' if answer > value else 'low'}."


def _without(folder: Path, text: str) -> str:
    """The text without the folder in its paths, so that files have the names the student knows."""
    return text.replace(f"{folder}{os.sep}", "")
