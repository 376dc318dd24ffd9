"""A run's source files, with what was found at each line."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple

from simphi.advice.survey.loops import source_lines
from simphi.advice.survey.records import SurveyedResult
from simphi.report.survey import gain_text
from simphi.result.record import LoopReport, Result
from simphi.units import format_time

_SHORT_FILE = 250  # lines: it is shown whole
_BEFORE, _AFTER = 3, 15  # lines shown around a note in a longer one
_WIDEST = 400  # characters of a line


class Note(NamedTuple):
    """A remark beside a line of source. `link` is the anchor of its details on the page."""

    kind: str  # "loop", "advice", or a diagnostic's severity
    text: str
    link: str | None = None


class Line(NamedTuple):
    """A line of source as the page shows it, with its id and its notes."""

    number: int
    text: str
    anchor: str
    notes: list[Note]


@dataclass(frozen=True)
class Sources:
    """The lines to show of each file: all of a short one, and those near notes of a long one."""

    files: dict[str, list[Line]]

    @classmethod
    def of(cls, result: Result) -> "Sources":
        notes: dict[str, dict[int, list[Note]]] = defaultdict(lambda: defaultdict(list))
        for file, line, note in _notes(result):
            notes[file][line].append(note)
        listings = (
            (file, list(_listing(k, file, own))) for k, (file, own) in enumerate(notes.items())
        )
        return cls({file: lines for file, lines in listings if lines})

    def anchor(self, file: str, number: int) -> str | None:
        """The id of a line on the page, or None if the line is not shown."""
        return next((x.anchor for x in self.files.get(file, ()) if x.number == number), None)


def file_name(file: str) -> str:
    return PurePath(file).name


def simd_text(loop: LoopReport) -> str:
    if not loop.vectorized:
        return f"not vectorized: {loop.reason}"
    return f"{loop.vector_length} lanes, {loop.mask_utilization:.0%} active"


def _notes(result: Result) -> Iterator[tuple[str, int, Note]]:
    for number, loop in enumerate(result.loops):
        text = f"{format_time(loop.time_s)}; {simd_text(loop)}"
        yield loop.file, loop.line, Note("loop", text, f"loop-{number}")
    for number, advice in enumerate(
        result.recommendations if isinstance(result, SurveyedResult) else ()
    ):
        text = f"{gain_text(advice.gain)}. {advice.message}"
        yield advice.file, advice.line, Note("advice", text, f"advice-{number}")
    for found in result.diagnostics:
        yield found.position.file, found.position.line, Note(found.severity, found.message)


def _listing(order: int, file: str, notes: dict[int, list[Note]]) -> Iterator[Line]:
    lines = source_lines(file) if any(notes) else []
    near = {n for line in notes for n in range(line - _BEFORE, line + _AFTER)}
    for number, text in enumerate(lines, start=1):
        if len(lines) <= _SHORT_FILE or number in near:
            yield Line(number, text[:_WIDEST], f"source-{order}-{number}", notes.get(number, []))
