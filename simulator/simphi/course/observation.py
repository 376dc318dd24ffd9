"""Runs an exercise on somebody's sources, and keeps what grading needs of the runs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from simphi.course.exercise import Exercise
from simphi.course.feedback import causes
from simphi.course.figures import FIGURES
from simphi.course.submission import graded_draft
from simphi.diagnostics import InputError
from simphi.result.record import Result
from simphi.runs.simulator import Simulator
from simphi.scenario.scenario import ScenarioBuilder
from simphi.units import parse_number

# Warnings of code that is right only by luck, and that a grade therefore counts as errors.
_LUCK = ("unset-read", "signed-overflow", "false-promise", "never-waited")


class Findings(BaseModel):
    """What the runs gave, apart from their outputs."""

    runs: tuple[int, ...] = ()  # the numbers of those that were made
    stop: str = ""  # why the runs did not all end
    errors: list[str] = []
    luck: dict[str, str] = {}  # the first warning of each id in `_LUCK`
    figures: dict[str, float | None] = {}  # these two of the timed run
    causes: list[str] = []


@dataclass
class Observation:
    """What the runs gave. `outputs` are keyed "RUN NAME", where run 0 is the timed one."""

    findings: Findings
    outputs: dict[str, NDArray[Any]] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        """Writes it to a file, without pickles, which could run a student's code in the grader."""
        arrays: dict[str, Any] = {"findings": self.findings.model_dump_json(), **self.outputs}
        np.savez(path, **arrays)

    @classmethod
    def load(cls, path: Path) -> "Observation":
        with np.load(path) as archive:
            outputs = dict(archive)
        return cls(Findings.model_validate_json(outputs.pop("findings").item()), outputs)


class Runs(NamedTuple):
    """Which of an exercise's runs to make, and how."""

    seed: int
    numbers: tuple[int, ...]  # 0 is the timed run, and 1 the first trial
    is_checked: bool = True  # or else a compiled program is not run again with SIMD off


Observer = Callable[[Exercise, Path, Runs], Observation]


def observe(exercise: Exercise, folder: Path, runs: Runs) -> Observation:
    """Makes the runs. `folder` holds the sources and the given files."""
    found = Observation(Findings(runs=runs.numbers))
    try:
        for run, result in _results(exercise, folder, runs):
            errors = [str(x) for x in result.diagnostics if x.severity == "error"]
            if result.warm_call_s is None:
                return Observation(Findings(stop="\n".join(errors) or "The run has no time."))
            errors += [result.check.detail] * (result.check.status == "mismatch")
            found.findings.errors = found.findings.errors or errors
            for warning in (x for x in result.diagnostics if x.id in _LUCK):
                found.findings.luck.setdefault(warning.id, str(warning))
            found.outputs |= {f"{run} {name}": x for name, x in _outputs(exercise, result)}
            if run == 0:
                found.findings.figures = {name: x.of(result) for name, x in FIGURES.items()}
                found.findings.causes = list(causes(result))
    except InputError as error:
        return Observation(Findings(stop=str(error)))
    return found


def _results(exercise: Exercise, folder: Path, runs: Runs) -> Iterator[tuple[int, Result]]:
    draft, builder, simulator = graded_draft(exercise, folder), ScenarioBuilder(), Simulator()
    position, keys = exercise.document.position, exercise.keys
    draft = draft.with_setting(f"params.{keys.seed}", runs.seed, position(("seed",)))
    draft = draft.with_setting("check", runs.is_checked or exercise.is_always_checked, position())
    for run in runs.numbers:
        params = keys.trials[run - 1] if run else {}
        own = (
            draft.with_setting("params", params, position(("trials", run - 1))) if params else draft
        )
        yield run, simulator.run(builder.build(own))


def _outputs(exercise: Exercise, result: Result) -> Iterator[tuple[str, NDArray[Any]]]:
    """A run's arrays, its returned value, and the numbers of its lines `result NAME NUMBER`."""
    from simphi.execute.kernel.check import flattened

    wanted = exercise.keys.outputs
    for name, value in result.arrays.items():
        if isinstance(value, np.ndarray | tuple) and (wanted is None or name in wanted):
            yield from flattened(name, value)
    returned = flattened("the returned value", result.value)
    yield from (item for item in returned if item[1].dtype.kind in "biuf")
    printed: dict[str, list[float]] = {}
    for words in map(str.split, result.stdout.splitlines()):
        if len(words) > 2 and words[0] == "result":
            numbers = (np.nan if x is None else x for x in map(parse_number, words[2:]))
            printed.setdefault(f"result {words[1]}", []).extend(numbers)
    yield from ((name, np.array(numbers, float)) for name, numbers in printed.items())
