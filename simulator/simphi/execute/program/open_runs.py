"""A region that is still running: one thread's own run of it, or a loop that a team shares."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from simphi.execute.program import unknown
from simphi.execute.program.catalog import Nest, Words
from simphi.execute.program.protocol import RegionWord
from simphi.ir.nodes import Var
from simphi.machine.schedule import Schedule
from simphi.trace.counts import Profile

MOST_ROWS = 4096  # of tallies, for a shared or a sampled loop


class SharedLoop:
    """One run of a loop by a team. The hook asks for the same chunks on behalf of each thread."""

    def __init__(self, nest: Nest, schedule: Schedule, threads: int) -> None:
        self.nest, self.schedule, self.threads = nest, schedule, threads
        self.entry, self.trips = (
            nest.values(nest.entry, RegionWord.VALUES),
            int(nest.record[RegionWord.TRIPS]),
        )
        cut = schedule.runs(self.trips, threads)
        self._chunks = sum(count for _, count in cut)
        listed = (
            cut
            if self._chunks <= MOST_ROWS
            else cut[: max(range(len(cut)), key=lambda k: cut[k][1])]
        )
        self._size = cut[min(len(listed), len(cut) - 1)][0]
        self._edges = np.cumsum([0, *(size for size, count in listed for _ in range(count))])
        self._shift = ((self._chunks - 1) // MOST_ROWS).bit_length()
        self._rows = np.zeros((((self._chunks - 1) >> self._shift) + 1, *nest.shape), np.int64)
        self.instead: Profile | None = None  # if it is not run
        self.is_judged = False
        self.is_supplied = False  # its values are in memory already, so it is only timed
        self.spent = 0
        self.spoilt: set[int] = set()
        self.meets_unknown = False

    @property
    def words(self) -> tuple[int, ...]:
        """Its chunks, as the words from EDGES to ROW_SHIFT of each thread's state."""
        return (
            self._edges.ctypes.data, len(self._edges) - 1, self._size,
            0 if self.instead else self._chunks, self.trips,
            self._rows.ctypes.data, self._rows[0].nbytes, self._shift,
        )  # fmt: skip

    def profile(self) -> Profile:
        firsts = np.arange(len(self._rows)) << self._shift
        listed = np.minimum(firsts, len(self._edges) - 1)
        edges = self._edges[listed] + (firsts - listed) * self._size
        return self.instead or Profile.of(np.diff(edges, append=self.trips), self._rows)


@dataclass
class OpenRun:
    """A thread's run of a region, from when the hook first hears of it."""

    nest: Nest
    entry: dict[Var, Any]
    shared: SharedLoop | None
    is_judged: bool = False
    instead: Profile | None = None  # the counts, if it is abandoned
    samples: Iterator[tuple[int, int, Words]] | None = None
    variables: list[Var] = field(default_factory=list)  # inputs that are unknown
    loads: set[int] = field(default_factory=set)  # and sites that may read such
    meets_unknown: bool = False
    corners: unknown.Corners | None = None

    @property
    def is_supplied(self) -> bool:
        return bool(self.shared and self.shared.is_supplied)
