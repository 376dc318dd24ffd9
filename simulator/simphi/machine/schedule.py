"""Cuts a parallel loop into chunks, as Intel's OpenMP runtime does.

Chunks are given as runs of equal size, so a million chunks cost no more to describe than one. Which
thread takes a dynamic chunk depends on time, and is left to `timing`.
"""

import re
from dataclasses import dataclass
from itertools import groupby

from simphi.diagnostics import Position, refusal, suggest
from simphi.units import parse_number

SCHEDULE_KINDS = ("static", "dynamic", "guided")


@dataclass(frozen=True)
class Schedule:
    """A `schedule` clause: static, dynamic or guided, with or without a chunk size."""

    kind: str
    chunk: int | None = None

    @classmethod
    def parse(cls, text: str, position: Position) -> "Schedule":
        """Reads "kind" or "kind,chunk", as OMP_SCHEDULE has them."""
        clause = re.sub(r"^\s*(non)?monotonic\s*:", "", text.lower())
        kind, comma, size = (part.strip() for part in clause.partition(","))
        if kind not in SCHEDULE_KINDS:
            message = (
                f"Unknown schedule {text!r}. {suggest(kind, SCHEDULE_KINDS)} "
                "A chunk size follows a comma, as in 'dynamic,4'."
            )
            raise refusal("bad-schedule", position, message)
        if not comma:
            return cls(kind)
        chunk = parse_number(size)
        if not isinstance(chunk, int) or chunk < 1:
            message = f"The chunk size must be a whole number of at least 1, not {size!r}."
            raise refusal("bad-schedule", position, message)
        return cls(kind, chunk)

    def __str__(self) -> str:
        return self.kind if self.chunk is None else f"{self.kind},{self.chunk}"

    @property
    def is_static(self) -> bool:
        """Whether chunk j goes to thread j mod threads, and not to whichever thread is free."""
        return self.kind == "static"

    def runs(self, iterations: int, threads: int) -> list[tuple[int, int]]:
        """The chunks in iteration order, as (size, how many of that size in a row)."""
        if threads == 1:
            runs = [(iterations, 1)]
        elif self.kind == "guided":
            runs = _guided(iterations, threads, self.chunk or 1)
        elif self.is_static and self.chunk is None:
            size, longer = divmod(iterations, threads)
            runs = [(size + 1, longer), (size, threads - longer)]
        else:
            runs = _equal(iterations, self.chunk or 1)
        filled = [(size, count) for size, count in runs if size > 0 and count > 0]
        return [
            (size, sum(count for _, count in alike))
            for size, alike in groupby(filled, key=lambda run: run[0])
        ]


def _equal(iterations: int, chunk: int) -> list[tuple[int, int]]:
    whole, rest = divmod(max(iterations, 0), chunk)
    return [(chunk, whole), (rest, 1)]


def _guided(left: int, threads: int, chunk: int) -> list[tuple[int, int]]:
    runs = []
    while left >= 2 * threads * (chunk + 1):
        size = int(left * (0.5 / threads))  # rounded in doubles, as the runtime does
        runs.append((size, 1))
        left -= size
    return runs + _equal(left, chunk)
