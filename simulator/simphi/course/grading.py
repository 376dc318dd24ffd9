"""Grades a submission: first on right results, then on having no errors, then on the targets.

The student's sources and the reference are run on the same inputs, made from a seed that depends on
the submission, and their outputs are compared. So printing a known answer does not pass.
"""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from simphi.course.comparison import differences
from simphi.course.exercise import ANSWERS, SCENARIO, Exercise
from simphi.course.figures import FIGURES
from simphi.course.observation import Findings, Observation, Observer, Runs, observe
from simphi.course.schema import Target
from simphi.course.submission import assemble, ignored_keys, seed_of, submitted_files
from simphi.diagnostics import InputError, refusal
from simphi.documents import Document
from simphi.scenario.settings import unquoted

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


class Marks(NamedTuple):
    """The marks of some runs."""

    results: Mark
    no_errors: Mark
    targets: tuple[Mark, ...]

    @property
    def in_order(self) -> tuple[Mark, ...]:
        return self.results, self.no_errors, *self.targets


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
            answers = answers_in(work)
        except InputError as error:
            return _failed(exercise, str(error), work)
        except OSError as error:
            return _failed(exercise, f"Cannot read {error.filename}: {error.strerror}.", work)
        found = observer(exercise, work, Runs(seed, exercise.runs))
        if found.findings.stop:
            return _failed(exercise, found.findings.stop, work)
        expected = right_results(exercise, reference, seed)
    note = f"The check ignores {', '.join(ignored)} in your {SCENARIO}." if ignored else ""
    return Grade(exercise.name, marks_of(exercise, found, expected, answers, work).in_order, note)


def right_results(exercise: Exercise, folder: Path, seed: int) -> Observation:
    """Runs the reference in a new folder. An exercise whose reference fails is refused."""
    assemble(exercise, exercise.reference, folder)
    expected = observe(exercise, folder, Runs(seed, exercise.runs, is_checked=False))
    problem = _without(folder, expected.findings.stop or "\n".join(expected.findings.errors))
    if problem or not expected.outputs:
        problem = problem or "It has no array, value or line `result NAME NUMBER` to compare."
        message = f"The solution, or else the starter, must give the right results. {problem}"
        raise refusal("bad-exercise", exercise.document.position(), message)
    return expected


def answers_in(folder: Path) -> dict[str, Any]:
    """The predictions in a student's folder, by figure."""
    written = Document.read(folder / ANSWERS).data if (folder / ANSWERS).exists() else {}
    return {figure: unquoted(answer) for figure, answer in written.items()}


def marks_of(
    exercise: Exercise,
    found: Observation,
    expected: Observation,
    answers: dict[str, Any],
    work: Path,
) -> Marks:
    """The marks of the runs that were made in the folder `work`. Only the timed run has targets."""
    findings = found.findings
    wrong = findings.stop or next(
        differences(exercise, found, expected, exercise.keys.tolerance), ""
    )
    # A student is not blamed for what the exercise's own code does too.
    lucky = [said for id, said in findings.luck.items() if id not in expected.findings.luck]
    blamed = findings.model_copy(update={"errors": [*findings.errors, *lucky]})
    marks = _marks(exercise, wrong, blamed, answers, work)
    return marks if 0 in findings.runs else marks._replace(targets=())


def _failed(exercise: Exercise, reason: str, work: Path) -> Grade:
    return Grade(exercise.name, _marks(exercise, reason, Findings(), {}, work).in_order)


def _marks(
    exercise: Exercise, wrong: str, findings: Findings, answers: dict[str, Any], work: Path
) -> Marks:
    """The marks. A target counts with right results, no error, and every required target met."""
    errors = _without(work, "\n".join(findings.errors))
    barred = "This counts once the results are right." if wrong else ""
    results = Mark(_RESULTS, not wrong, 1, _without(work, wrong))
    no_errors = Mark(_NO_ERRORS, not (wrong or errors), 1, errors or barred)
    barred = barred or ("This counts once there is no error." if errors else "")
    judged = [
        (target, *_judged(target, findings.figures.get(target.figure), answers.get(target.figure)))
        for target in sorted(exercise.keys.targets, key=lambda target: not target.required)
    ]
    lacks_required = any(target.required and not passed for target, passed, _ in judged)
    causes, marks = findings.causes, []
    for target, passed, said in judged:
        lines = [said]
        if barred:
            passed, lines = False, [barred]
        elif not passed:
            lines.append(target.feedback)
            if not target.predict_within:
                lines, causes = [*lines, *causes], []  # they are said once
        elif lacks_required and not target.required:
            passed, lines = False, [said, "This counts once every required target is met."]
        output = _without(work, "\n".join(filter(None, lines)))
        marks.append(Mark(target.name, passed, target.points, output))
    return Marks(results, no_errors, tuple(marks))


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
