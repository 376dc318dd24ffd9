"""Writes a sweep's CSV row by row, with a hidden journal beside it for `--resume`.

The journal starts with a fingerprint of the sweep's inputs, and then has a line of JSON for each
finished point. A sweep resumes only if its fingerprint is the same.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

from simphi.cli.file_lock import locked
from simphi.cli.output import check_output_path
from simphi.diagnostics import InputError, Position, refusal
from simphi.report.csv_table import csv_line
from simphi.report.writing import replace_file, unwritable
from simphi.sweeps.bundle import Bundle
from simphi.sweeps.grid import values_of
from simphi.sweeps.points import Point, point_from, point_text
from simphi.sweeps.rows import columns, row
from simphi.sweeps.study import Study


class SweepFile:
    """The CSV file of one sweep, and its journal."""

    def __init__(self, path: Path, study: Study) -> None:
        check_output_path(path)
        self._path, self._study = path, study
        is_plain = os.path.isfile(path) or not os.path.exists(path)
        can_keep = is_plain and os.access(path.parent, os.W_OK)
        self._journal = path.with_name(f".{path.name}.resume") if can_keep else Path(os.devnull)
        self._fingerprint = Bundle.of(study).fingerprint

    def finished(self) -> list[Point]:
        """The points of an earlier run of the same sweep."""
        if not os.path.isfile(self._path):
            return []
        try:
            fingerprint, *lines, _unfinished = self._journal.read_text("utf-8").split("\n")
            if fingerprint != self._fingerprint:
                raise self._refusal("The scenario, a setting or a file has changed since")
            return list(map(point_from, lines, map(values_of, self._study.grid)))
        except (OSError, ValueError, TypeError, KeyError):
            raise self._refusal(
                f"Its journal, {self._journal.name}, is missing or damaged"
            ) from None

    def _refusal(self, cause: str) -> InputError:
        message = f"{cause}. Run it without --resume, or name another file."
        return refusal("cannot-resume", Position(str(self._path)), message)

    def written(self, points: Iterable[Point], kept: int) -> Iterator[Point]:
        """Yields each point once it is on the disk. The first `kept` are in the journal already.

        An old file is left as it is until a point has a result, so a sweep that is refused at every
        point destroys nothing. No other command can write to the file meanwhile.
        """
        with locked(self._path):
            yield from self._written(points, kept)

    def _written(self, points: Iterable[Point], kept: int) -> Iterator[Point]:
        points, held = iter(points), []
        for point in points:
            held.append(point)
            if point.result and len(held) >= kept:
                break
        if not any(point.result for point in held):
            yield from held
            return
        with ExitStack() as stack:
            try:
                lines = "".join(f"{x}\n" for x in (self._fingerprint, *map(point_text, held)))
                replace_file(self._journal, lines.encode())
                journal = stack.enter_context(self._journal.open("ab", buffering=0))
                table = stack.enter_context(self._path.open("wb", buffering=0))
                table.write(_encoded(csv_line(columns(self._study.keys))))
                table.write(b"".join(map(self._row, held)))
                yield from held
                for point in points:
                    journal.write(f"{point_text(point)}\n".encode())
                    table.write(self._row(point))
                    yield point
            except OSError as error:
                raise unwritable(self._path, error.strerror) from error

    def _row(self, point: Point) -> bytes:
        return _encoded(csv_line(row(point, self._study.keys).values()))


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")
