"""Finds out whether an exercise is fair: right work passes with a margin, and wrong work fails.

The solution, the author's variants and the solution's mutants get the marks that a submission
would, but all on the inputs of one seed, so that the reference runs once. Work that should fail
gets no further run once it has failed.
"""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path

from simphi.course.comparison import differences
from simphi.course.exercise import Exercise
from simphi.course.grading import Marks, answers_in, marks_of, right_results
from simphi.course.margins import is_as_good, narrow_passes
from simphi.course.mutants import mutants_of
from simphi.course.mutants.mutant import Mutant
from simphi.course.observation import Observation, Observer, Runs
from simphi.course.submission import assemble, seed_of
from simphi.course.variants import VARIANTS, Texts, Variants, write
from simphi.diagnostics import InputError, Position, refusal
from simphi.languages import language_of

_SOLUTION = "The solution"
_SHARE_OF_TOLERANCE = 0.5  # that right work may use up, since other seeds round otherwise


@dataclass(frozen=True)
class Verdict:
    """Whether the exercise treats one piece of work as it should, and what happens to it."""

    work: str
    is_fair: bool
    passes: bool
    detail: str
    is_mutant: bool = False


@dataclass(frozen=True)
class Verification:
    """The verdicts on an exercise. The `notes` say what could not be verified."""

    exercise: str
    verdicts: tuple[Verdict, ...]
    notes: tuple[str, ...] = ()

    @property
    def is_fair(self) -> bool:
        return all(verdict.is_fair for verdict in self.verdicts)


def verify(
    exercise: Exercise,
    observer: Observer,
    progress: Callable[[int, int], None] = lambda done, count: None,
) -> Verification:
    """Grades all the work that shows an exercise to be fair. `observer` runs it."""
    variants = Variants.of(exercise)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        try:
            judge = _Judge(exercise, variants, observer, Path(scratch).resolve())
        except InputError as error:
            return _ended(exercise, Verdict(_SOLUTION, False, False, error.diagnostics[0].message))
        verdicts = [judge.on_right(_SOLUTION, variants.solution)]
        if not verdicts[0].passes:
            return _ended(exercise, verdicts[0])
        steps = list(_steps(judge, variants))
        for done, step in enumerate(steps):
            progress(done, len(steps))
            verdicts.append(step())
    survivors = {verdict.work for verdict in verdicts if verdict.is_mutant and verdict.passes}
    stale = f"{VARIANTS} lists it as harmless, but no mutant of that name passes."
    verdicts += [Verdict(x, False, False, stale) for x in variants.harmless if x not in survivors]
    unhinted = f"The hints are not verified, since solution/{VARIANTS} has no `hints_only`."
    notes = (unhinted,) if exercise.keys.hints and not variants.hints_only else ()
    return Verification(exercise.name, tuple(verdicts), notes)


def _ended(exercise: Exercise, verdict: Verdict) -> Verification:
    note = "Nothing else is verified until the solution passes."
    return Verification(exercise.name, (verdict,), (note,))


def _steps(judge: "_Judge", variants: Variants) -> Iterator[Callable[[], Verdict]]:
    if variants.hints_only:
        yield partial(judge.on_right, "Following only the hints", variants.hints_only)
    for name, texts in variants.right.items():
        yield partial(judge.on_right, f"Right: {name}", texts)
    yield judge.on_starter
    yield judge.on_stored_results
    for name, texts in variants.wrong.items():
        yield partial(judge.on_wrong, f"Wrong: {name}", texts)
    for file, text in variants.solution.items():
        if language_of(file) != "YAML":
            try:
                yield from (partial(judge.on_mutant, file, x) for x in mutants_of(file, text))
            except SyntaxError as error:  # in a file that the solution does not import
                position = Position(file, error.lineno or 0)
                raise refusal("bad-exercise", position, f"{error.msg}.") from None


@dataclass(frozen=True)
class _Graded:
    """One piece of work, with the marks that some of its runs earn."""

    found: Observation
    marks: Marks
    folder: Path

    @property
    def failure(self) -> str:
        """The first mark that is missed, with its first line."""
        missed = next((mark for mark in self.marks.in_order if not mark.passed), None)
        return f'It misses "{missed.name}". {missed.output.splitlines()[0]}' if missed else ""


class _Judge:
    """Gives the verdicts on one exercise."""

    def __init__(
        self, exercise: Exercise, variants: Variants, observer: Observer, scratch: Path
    ) -> None:
        self._exercise, self._variants = exercise, variants
        self._observer, self._scratch = observer, scratch
        self._seed = seed_of(exercise.reference)
        self._all_runs = Runs(self._seed, exercise.runs)
        # The solution runs twice, which shows up inputs that the seed does not fix.
        self._expected = right_results(exercise, scratch / "reference", self._seed)
        self._solved = self._graded(variants.solution, self._all_runs)

    def on_right(self, work: str, texts: Texts) -> Verdict:
        exercise, is_solution = self._exercise, texts == self._variants.solution
        graded = self._solved if is_solution else self._graded(texts, self._all_runs)
        if graded.failure:
            return Verdict(work, False, False, graded.failure)
        tolerance = _SHARE_OF_TOLERANCE * exercise.keys.tolerance
        narrow = [
            *narrow_passes(exercise, graded.found.findings.figures, answers_in(graded.folder)),
            *(
                f"{difference} That is more than half the tolerance."
                for difference in differences(exercise, graded.found, self._expected, tolerance)
            ),
        ]
        if narrow:
            return Verdict(work, False, True, f"It passes too narrowly. {narrow[0]}")
        return Verdict(work, True, True, "It passes with a margin.")

    def on_starter(self) -> Verdict:
        starter = self._variants.starter
        graded = self._graded(starter, Runs(self._seed, (0,), is_checked=False))
        if not graded.failure or any(mark.score for mark in graded.marks.targets):
            graded = self._graded(starter, self._all_runs)  # which may yet take those points
        if not graded.failure:
            return Verdict("The starter", False, True, "It passes untouched.")
        if free := next((mark for mark in graded.marks.targets if mark.score), None):
            detail = (
                f'Untouched, it earns the points of "{free.name}". Tighten that target, or make '
                "it a condition with `required: true` and `points: 0`."
            )
            return Verdict("The starter", False, False, detail)
        return Verdict("The starter", True, False, graded.failure)

    def on_stored_results(self) -> Verdict:
        """Whether the results of one seed would do for another."""
        work, exercise = "Results that are known in advance", self._exercise
        # A program may use only the seed's low bits, only its high ones, or a remainder of it.
        for seed, run in product((self._seed ^ 1, self._seed // 3), reversed(exercise.runs)):
            other = Runs(seed, (run,), is_checked=False)
            if not self._graded(self._variants.solution, other).marks.results.passed:
                return Verdict(work, True, False, "Another seed gives other results.")
        detail = f"Another `{exercise.keys.seed}` gives the same results, so they can be copied."
        return Verdict(work, False, True, detail)

    def on_wrong(self, work: str, texts: Texts) -> Verdict:
        failure = self._until_it_fails(texts).failure
        return Verdict(work, bool(failure), not failure, failure or "It gets full marks.")

    def on_mutant(self, file: str, mutant: Mutant) -> Verdict:
        work = f"{file}:{mutant.line}: {mutant.change}"
        graded = self._until_it_fails(self._variants.solution | {file: mutant.text})
        if graded.failure:
            return Verdict(work, True, False, graded.failure, is_mutant=True)
        if reason := self._variants.harmless.get(work):
            return Verdict(work, True, True, f"It is harmless: {reason}", is_mutant=True)
        figures, solved = graded.found.findings.figures, self._solved.found.findings.figures
        if mutant.may_be_right and is_as_good(self._exercise, figures, solved):
            detail = "It is right too, and its figures are near the solution's."
            return Verdict(work, True, True, detail, is_mutant=True)
        detail = (
            "This mutant gets full marks. Add a trial or a target that it fails, or lower the "
            f"tolerance. If it is right, list it under `harmless` in solution/{VARIANTS}."
        )
        return Verdict(work, False, True, detail, is_mutant=True)

    def _until_it_fails(self, texts: Texts) -> _Graded:
        """The marks of the first run that the work fails, or of all. The small trials go first."""
        for run in reversed(self._exercise.runs):
            graded = self._graded(texts, Runs(self._seed, (run,), is_checked=False))
            if graded.failure:
                return graded
        return graded if self._exercise.is_always_checked else self._graded(texts, self._all_runs)

    def _graded(self, texts: Texts, runs: Runs) -> _Graded:
        folder = Path(tempfile.mkdtemp(dir=self._scratch), "work")
        assemble(self._exercise, [], folder)
        write(texts, folder)
        found = self._observer(self._exercise, folder, runs)
        marks = marks_of(self._exercise, found, self._expected, answers_in(folder), folder)
        return _Graded(found, marks, folder)
