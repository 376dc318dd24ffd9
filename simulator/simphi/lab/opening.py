"""Makes a project of what the user names: a file, a folder, a bundled example or an exercise.

An example is a copy, which Save puts in a folder of its name. If that folder has it already, the
saved copy opens.
"""

import os
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from simphi.course.exercise import (
    ANSWERS,
    ASSIGNMENT,
    SCENARIO,
    Exercise,
    assigned_exercise,
    bundled_exercises,
    find_exercise,
)
from simphi.course.handout import student_files
from simphi.diagnostics import InputError, Position, refusal
from simphi.lab.files import MOST_BYTES, File, on_disk
from simphi.lab.project import Project
from simphi.lab.scenario_text import spellings, with_key
from simphi.languages import language_of
from simphi.report.listing import description
from simphi.scenario.built_program import is_built_program
from simphi.scenario.draft import DEFAULT_MACHINE, bundled_scenarios, read_scenario
from simphi.scenario.workload_files import (
    bundled_compiled_programs,
    bundled_programs,
    bundled_workloads,
    is_source_file,
    split_spec,
)

_FIRST_EXAMPLE = "double-buffering"


def examples() -> dict[str, dict[str, str]]:
    """Their descriptions, by group and name. Each host program is in one of the scenarios."""
    compiled, others = bundled_compiled_programs(), bundled_compiled_programs() | bundled_programs()
    kernels = {name: path for name, path in bundled_workloads().items() if name not in others}
    groups = {
        "Scenarios": bundled_scenarios(),
        "Python kernels": kernels,
        "C and Fortran": compiled,
    }
    goals = {name: Exercise.read(folder).keys.goal for name, folder in bundled_exercises().items()}
    described = {k: {x: description(path) for x, path in own.items()} for k, own in groups.items()}
    return described | {"Exercises": goals}


def open_project(spec: str | None, here: Path) -> Project:
    """Without a `spec` it is the exercise in the folder `here`, or else the first example."""
    if spec is None:
        is_assigned = os.path.isfile(here / ASSIGNMENT)
        return _of_scenario(here / SCENARIO) if is_assigned else open_example(_FIRST_EXAMPLE, here)
    path = Path(os.path.abspath(here / spec))
    if is_source_file(spec) or is_built_program(path):
        return _of_source(spec, here)
    if os.path.isfile(path) and path.name != "exercise.yaml":
        return _of_scenario(path)
    if os.path.isfile(path / SCENARIO):
        return _of_scenario(path / SCENARIO, here if path.is_relative_to(here) else None)
    return open_example(spec, here)


def open_example(spec: str, home: Path) -> Project:
    """A bundled scenario or workload, or an exercise."""
    name = spec.lower().replace("_", "-")
    if name.replace("-", "_") in bundled_workloads():
        name = name.replace("-", "_")
        text = f"machine: {DEFAULT_MACHINE}\nworkload: {name}\n"
    elif name in bundled_scenarios():
        text = bundled_scenarios()[name].read_text(encoding="utf-8")
    else:
        return _of_exercise(spec, home)
    if os.path.isfile(saved := home / name / SCENARIO):
        return _of_scenario(saved, home)
    return _settled(Project(name, home, home / name, SCENARIO, {SCENARIO: File(text)}))


def _of_exercise(spec: str, home: Path) -> Project:
    try:
        exercise = find_exercise(spec, Position(spec), home)
    except InputError as error:
        if error.diagnostics[0].id == "unknown-exercise":
            read_scenario(spec)  # which has the better hint
        raise
    folder = home / exercise.name
    folder = home / f"{exercise.name}-work" if folder.resolve() == exercise.folder else folder
    if os.path.isfile(folder / SCENARIO):
        return _of_scenario(folder / SCENARIO, home)
    given = {name: File(File.of(x).text) for name, x in student_files(exercise).items()}
    shown = {x: given.pop(x) for x in list(given) if Path(x).suffix != ".md" and x != ASSIGNMENT}
    return Project(exercise.name, home, folder, SCENARIO, shown, exercise, given)


def _of_scenario(path: Path, home: Path | None = None) -> Project:
    folder, files = path.parent, {path.name: _read(path)}
    is_assigned = path.name == SCENARIO and os.path.isfile(folder / ASSIGNMENT)
    exercise = assigned_exercise(folder) if is_assigned else None
    if exercise and os.path.isfile(folder / ANSWERS):
        files[ANSWERS] = _read(folder / ANSWERS)
    name = folder.name if path.name == SCENARIO else path.name
    return _settled(Project(name, home or folder, folder, path.name, files, exercise))


def _of_source(spec: str, here: Path) -> Project:
    """It gets a new scenario, under a name that no file has."""
    file, function = split_spec(spec)
    path = Path(os.path.abspath(here / file))
    is_built = is_built_program(path)
    files = {} if is_built else {path.name: _read(path)}
    name = next(x for x in _names(path.stem) if not os.path.lexists(path.parent / x))
    text = "" if is_built else f"machine: {DEFAULT_MACHINE}\n"
    text = with_key(text, "workload", f"{path.name}:{function}" if function else path.name)
    return Project(path.name, path.parent, path.parent, name, files | {name: File(text)})


def _names(stem: str) -> Iterator[str]:
    yield f"{stem}.yaml"
    yield from (f"{stem}-{number}.yaml" for number in count(2))


def _read(path: Path) -> File:
    if not os.path.isfile(path):
        raise refusal("missing-file", Position(str(path)), "There is no such file.")
    if path.stat().st_size > MOST_BYTES:
        message = f"The lab edits files of up to {MOST_BYTES >> 10} KiB."
        raise refusal("bad-file", Position(str(path)), message)
    return File.of(on_disk(path) or b"")


def _settled(project: Project) -> Project:
    """Gives it a copy of a bundled workload, and names any other by a relative path.

    Only then does an edit of the source take effect.
    """
    spec = (spellings(project.text) or {}).get("workload", "")
    bundled, scenario = bundled_workloads().get(spec.lower().replace("-", "_")), project.scenario
    if bundled and not os.path.lexists(project.folder / bundled.name):
        project.files[bundled.name], spec = File(bundled.read_text(encoding="utf-8")), bundled.name
    elif os.path.isabs(path := os.path.expanduser(spec)) and language_of(spec):
        spec = os.path.relpath(path, project.folder)
    else:
        return project
    file = project.files[scenario]
    file.text = with_key(project.text, "workload", spec)
    if file.stored is None:
        file.original = file.text
    return project
