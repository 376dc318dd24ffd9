"""Finds an exercise, and reads its folder.

The folder has `exercise.yaml`, the sources that students change in `starter/`, and optionally
`solution/` and files that students get but cannot change.
"""

import os
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from simphi.course.schema import Assignment, ExerciseKeys
from simphi.diagnostics import Position, refusal, suggest
from simphi.documents import Document
from simphi.languages import is_fortran, language_of
from simphi.scenario.scenario import ScenarioKeys, validated

DEFINITION = "exercise.yaml"
ASSIGNMENT, SCENARIO, ANSWERS = "assignment.yaml", "scenario.yaml", "answers.yaml"  # a student's


@dataclass(frozen=True)
class Exercise:
    """An exercise's folder, with its validated keys."""

    folder: Path
    keys: ExerciseKeys
    document: Document

    @classmethod
    def read(cls, folder: Path) -> "Exercise":
        document = Document.read(folder / DEFINITION)
        exercise = cls(folder.resolve(), document.validate(ExerciseKeys), document)
        exercise._refuse_inconsistencies()
        return exercise

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def given(self) -> list[Path]:
        """The files that students get but cannot change."""
        return [self.folder / name for name in self.keys.given]

    @property
    def starter(self) -> list[Path]:
        return sources(self.folder / "starter")

    @property
    def reference(self) -> list[Path]:
        """The sources whose results are right: the solution's, or failing that the starter's."""
        by_name = {path.name: path for path in (*self.starter, *sources(self.folder / "solution"))}
        return list(by_name.values())

    @property
    def language(self) -> str:
        if any(is_fortran(file) for file in self.starter):
            return "Fortran"
        return "Python" if language_of(self.starter[0]) == "Python" else "C"

    @property
    def is_always_checked(self) -> bool:
        """A Python kernel's values are computed only for its check, so no run can do without."""
        return self.language == "Python"

    @property
    def runs(self) -> tuple[int, ...]:
        """The numbers of a check's runs: 0 is the timed one, and the others are the trials."""
        return tuple(range(1 + len(self.keys.trials)))

    def _refuse_inconsistencies(self) -> None:
        position, scenario = self.document.position, self.document.child("scenario")
        if validated(scenario).sweep:
            message = "An exercise times one run. Remove `sweep`."
            raise refusal("bad-exercise", scenario.position(("sweep",)), message)
        if not self.starter:
            message = "The folder `starter` beside this file must hold the students' sources."
            raise refusal("bad-exercise", position(), message)
        taken = {ASSIGNMENT, SCENARIO, ANSWERS, *(path.name for path in self.starter)}
        for number, path in enumerate(self.given):
            if not os.path.isfile(path):
                message = f"There is no file {path}."
                raise refusal("missing-file", position(("given", number)), message)
            if path.name in taken:
                message = f"Students already get a file named {path.name}."
                raise refusal("bad-exercise", position(("given", number)), message)
            taken.add(path.name)
        known = ScenarioKeys.model_fields.keys() - {"sweep", "check"}
        for number, key in enumerate(self.keys.choices):
            if (outer := key.partition(".")[0]) not in known:
                message = f"Students cannot choose '{key}'. {suggest(outer, known)}"
                raise refusal("unknown-key", position(("choices", number)), message)


def sources(folder: Path) -> list[Path]:
    paths = sorted(folder.glob("[!.]*"))
    return [path for path in paths if language_of(path) not in (None, "YAML") and path.is_file()]


def bundled_exercises() -> dict[str, Path]:
    definitions = Path(str(files("simphi.scenarios"))).glob(f"exercises/*/{DEFINITION}")
    return {path.parent.name: path.parent for path in sorted(definitions)}


def find_exercise(spec: str, position: Position, start: Path = Path()) -> Exercise:
    """The exercise in a folder or YAML file, or a bundled one by its number, its name or both."""
    path = start / spec
    folder = path.parent if path.name == DEFINITION else path
    if os.path.isfile(folder / DEFINITION):
        return Exercise.read(folder)
    for name, folder in bundled_exercises().items():
        number, _, words = name.partition("-")
        if spec.lower().replace("_", "-") in (name, number, number.lstrip("0"), words):
            return Exercise.read(folder)
    hint = suggest(spec, bundled_exercises())
    message = f"'{spec}' is neither a bundled exercise nor a folder with an {DEFINITION}. {hint}"
    raise refusal("unknown-exercise", position, message)


def assigned_exercise(folder: Path) -> Exercise:
    """The exercise that a student's folder was started from."""
    if not os.path.isfile(folder / ASSIGNMENT):
        message = (
            f"There is no {ASSIGNMENT} here. Name a folder that `simphi exercise start` made, "
            "or the exercise with --exercise."
        )
        raise refusal("unknown-exercise", Position(str(folder)), message)
    document = Document.read(folder / ASSIGNMENT)
    spec = document.validate(Assignment).exercise
    return find_exercise(spec, document.position(("exercise",)), folder)
