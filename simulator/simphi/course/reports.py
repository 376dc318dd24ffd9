"""Writes lists of exercises, grades and verifications as text, JSON and CSV."""

from collections.abc import Iterable, Mapping
from typing import Any

from simphi.course.exercise import Exercise
from simphi.course.grading import Grade
from simphi.course.verification import Verification
from simphi.report.csv_table import csv_line
from simphi.report.text import counted, document, printable, wrapped
from simphi.result.plain import FORMAT_VERSION


def listing_data(exercises: Iterable[Exercise]) -> dict[str, Any]:
    entries = [
        {"name": x.name, "title": x.keys.title, "language": x.language, "goal": x.keys.goal}
        for x in exercises
    ]
    return {"version": FORMAT_VERSION, "exercises": entries}


def listing_text(exercises: list[Exercise]) -> str:
    width = max(len(exercise.name) for exercise in exercises)
    entries = (wrapped(x.keys.goal, f"{x.name:<{width}}  {x.language:<7}  ") for x in exercises)
    lines = [line for entry in entries for line in entry]
    return document([lines, ["Begin one with: simphi exercise start NAME"]])


def grade_data(grade: Grade) -> dict[str, Any]:
    """A grade as JSON data, in the form of Gradescope's results.json."""
    tests = [
        {
            "name": mark.name,
            "score": mark.score,
            "max_score": mark.max_score,
            "status": "passed" if mark.passed else "failed",
            "output": mark.output,
            "output_format": "text",
        }
        for mark in grade.marks
    ]
    return {
        "version": FORMAT_VERSION,
        "exercise": grade.exercise,
        "passed": grade.passed,
        "score": grade.score,
        "max_score": grade.max_score,
        "output": grade.note,
        "output_format": "text",
        "tests": tests,
    }


def grade_text(grade: Grade) -> str:
    lines = []
    for mark in grade.marks:
        verdict = f"{'pass' if mark.passed else 'FAIL'} {mark.score}/{mark.max_score}"
        lines += wrapped(mark.name, f"  {verdict:<10} ")
        lines += [line for said in mark.output.splitlines() for line in wrapped(said, " " * 15)]
    verdict = "Passed" if grade.passed else "Not passed yet"
    total = f"{verdict}: {grade.score} of {grade.max_score} points."
    return document([[f"Exercise {grade.exercise}"], lines, wrapped(grade.note), [total]])


def verification_data(found: Verification) -> dict[str, Any]:
    verdicts = [
        {
            "work": x.work,
            "fair": x.is_fair,
            "passes": x.passes,
            "mutant": x.is_mutant,
            "detail": x.detail,
        }
        for x in found.verdicts
    ]
    return {
        "version": FORMAT_VERSION,
        "exercise": found.exercise,
        "fair": found.is_fair,
        "verdicts": verdicts,
        "notes": list(found.notes),
    }


def verification_text(found: Verification) -> str:
    """Every verdict, but only a count of the mutants that fail as they should."""
    lines = []
    for verdict in (x for x in found.verdicts if x.passes or not x.is_mutant):
        # Not wrapped, since an author copies a mutant's name from here.
        lines.append(printable(f"  {'fair' if verdict.is_fair else 'UNFAIR':<7}{verdict.work}"))
        lines += wrapped(verdict.detail, " " * 13)
    mutants = [x for x in found.verdicts if x.is_mutant]
    failing = sum(not x.passes for x in mutants)
    count = f"{failing} of the solution's {counted(len(mutants), 'mutant')} fail." * bool(mutants)
    notes = [line for note in (count, *found.notes) for line in wrapped(note)]
    total = f"The exercise is {'fair' if found.is_fair else 'unfair'}."
    return document([[f"Exercise {found.exercise}"], lines, notes, [total]])


def grades_csv(grades: Mapping[str, Grade]) -> str:
    """A row for each submission, with the feedback of the first test that it fails."""
    tests = [mark.name for mark in next(iter(grades.values())).marks]
    rows: list[list[Any]] = [["submission", "passed", "score", "max_score", *tests, "feedback"]]
    for name, grade in grades.items():
        scores = [mark.score for mark in grade.marks]
        feedback = next((" ".join(x.output.split()) for x in grade.marks if not x.passed), "")
        rows.append([name, grade.passed, grade.score, grade.max_score, *scores, feedback])
    return "".join(map(csv_line, rows))
