"""Carries out the commands under `simphi exercise`: list, start, check, grade and verify."""

import os
import shlex
from pathlib import Path

from simphi.cli.output import check_output_path, counter, json_text, prints_to_stderr, show
from simphi.course import reports
from simphi.course.exercise import Exercise, assigned_exercise, bundled_exercises, find_exercise
from simphi.course.grading import grade
from simphi.course.handout import student_files
from simphi.course.isolation import Limits, Worker
from simphi.course.verification import verify
from simphi.diagnostics import Position, refusal
from simphi.report.text import counted, printable
from simphi.report.writing import replace_file, unwritable
from simphi.units import SIZE, parse_quantity

_MOST_SECONDS = 86_400
_REAL_PER_CPU_SECOND, _LEAST_REAL_SECONDS = 10, 60
_LEAST_BYTES, _MOST_BYTES = 2**29, 2**40  # simphi itself needs the first


def limits(seconds: float, memory: str) -> Limits:
    """The limits on a submission that the options ask for. Values out of range are refused."""
    if not 0 < seconds <= _MOST_SECONDS:
        message = f"It must be above 0, and at most {_MOST_SECONDS}."
        raise refusal("bad-option", Position("--time-limit"), message)
    try:
        size = parse_quantity(memory, SIZE)
    except ValueError as error:
        raise refusal("bad-option", Position("--memory-limit"), f"{error}.") from None
    if not _LEAST_BYTES <= size <= _MOST_BYTES:
        raise refusal("bad-option", Position("--memory-limit"), "It must be 512 MiB to 1 TiB.")
    return Limits(seconds, max(_REAL_PER_CPU_SECOND * seconds, _LEAST_REAL_SECONDS), int(size))


def list_command(as_json: bool) -> None:
    found = [Exercise.read(folder) for folder in bundled_exercises().values()]
    show(json_text(reports.listing_data(found)) if as_json else reports.listing_text(found))


def start_command(name: str, folder: Path | None) -> None:
    """Writes an exercise's handout and starter into a folder, overwriting nothing."""
    exercise = find_exercise(name, Position("simphi exercise start"))
    folder, files = folder or Path(exercise.name), student_files(exercise)
    for path in (folder / file for file in files):
        if os.path.lexists(path):
            raise unwritable(path, "it exists, and may hold your work. Name another folder")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file, content in files.items():
            with open(folder / file, "xb") as stream:
                stream.write(content)
    except OSError as error:
        raise unwritable(error.filename or folder, error.strerror) from None
    check = f"simphi exercise check {shlex.quote(str(folder))}"
    show(printable(f"Read {folder / 'README.md'}. To grade your work: {check}\n"))


def check_command(
    folder: Path, name: str | None, as_json: bool, gradescope: Path | None, limits: Limits
) -> bool:
    """Grades one piece of work and prints the grade. It returns whether the work passes."""
    _refuse_if_no_folder(folder)
    exercise = find_exercise(name, Position("--exercise")) if name else assigned_exercise(folder)
    if gradescope:
        check_output_path(gradescope)
    with prints_to_stderr():
        found = grade(exercise, folder, limits.observe)
    data = json_text(reports.grade_data(found))
    if gradescope:
        replace_file(gradescope, data.encode())
    show(data if as_json else reports.grade_text(found))
    return found.passed


def grade_command(name: str, folder: Path, csv: Path, limits: Limits) -> None:
    """Grades each submission in a folder, and writes a CSV row for each."""
    exercise = find_exercise(name, Position("simphi exercise grade"))
    _refuse_if_no_folder(folder)
    check_output_path(csv)
    entries = [path for path in sorted(folder.glob("[!.]*")) if path.resolve() != csv.resolve()]
    if not any(map(os.path.isdir, entries)):
        message = "There is no submission here. Each is a folder of its own: unpack any archives."
        raise refusal("bad-submission", Position(str(folder)), message)
    grades = {}
    with prints_to_stderr(), counter("Grading", always=True) as progress:
        for done, entry in enumerate(entries):
            progress(done, len(entries))
            grades[entry.name] = grade(exercise, entry, limits.observe)
    replace_file(csv, reports.grades_csv(grades).encode(errors="backslashreplace"))
    passed = sum(found.passed for found in grades.values())
    show(printable(f"Wrote {csv}: {passed} of {counted(len(grades), 'submission')} passed.\n"))


def verify_command(name: str, as_json: bool, limits: Limits) -> bool:
    """Prints how an exercise treats right and wrong work. It returns whether that is fair."""
    exercise = find_exercise(name, Position("simphi exercise verify"))
    with prints_to_stderr(), counter("Verifying") as progress, Worker(limits) as worker:
        found = verify(exercise, worker.observe, progress)
    data = reports.verification_data(found)
    show(json_text(data) if as_json else reports.verification_text(found))
    return found.is_fair


def _refuse_if_no_folder(folder: Path) -> None:
    if not os.path.isdir(folder):
        raise refusal("missing-file", Position(str(folder)), "There is no such folder.")
