"""Serial work: all that a thread does outside the runs that have records of their own.

That is the code around loops, loops with calls, recursion, tasks, library routines, and the many
short runs of a region. Its instructions are tallied by segment. Its accesses are described by their
reuse distance: the number of other lines that the thread has touched since it last touched the same
one. A cache that holds more lines than that still has the line. For a line that the record touches
for the first time, the timer asks what earlier records have left in the caches.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simphi.cost.plan import Plan
from simphi.ir import walk
from simphi.trace.counts import Array, RegionCounts, Tally
from simphi.trace.storage import Storage

FIRST_TOUCH = 0  # the bucket of lines that are new to the record
PAGE_LINES = 64  # first touches are listed by pages of so many lines
BUCKETS = 24  # any other bucket b has the distances from 2**b to 2**(b + 1)


class Count(IntEnum):
    """What is counted for each site and bucket, in lines."""

    FETCHED = 0
    UNFORESEEN = auto()  # those of them that are next to no line that was touched just before
    DIRTIED = auto()  # by this site, whichever site fetched them


class Page(IntEnum):
    """The columns of a page in which a record has touched lines for the first time."""

    SITE = 0  # the first to touch it
    LOWEST = auto()  # line
    HIGHEST = auto()
    LINES = auto()


class Access(NamedTuple):
    """A load or a store in a function."""

    plan: Plan
    access: walk.Access


class LibraryUse(NamedTuple):
    """What a routine that simphi serves itself, such as printf, was asked to do."""

    calls: int = 0
    characters: int = 0  # formatted or scanned
    copied: int = 0  # bytes


@dataclass(eq=False)
class FunctionTable:
    """The functions that serial work refers to by number. It grows as they are compiled."""

    plans: list[Plan] = field(default_factory=list)
    starts: list[int] = field(default_factory=lambda: [0])  # of their tallies, and the end of all
    sites: dict[int, Access | str] = field(default_factory=dict)  # or a library routine's name

    def add(self, plan: Plan) -> None:
        self.plans.append(plan)
        self.starts.append(self.starts[-1] + len(Tally) * len(plan.outline.segments))


@dataclass(frozen=True, eq=False)
class Touches:
    """The cache lines that one record of serial work touched."""

    sites: NDArray[np.int64]
    counts: Array  # [site, Count, bucket]
    distances: Array  # [bucket]: their sum over all the fetched lines
    pages: NDArray[np.int64]  # [page, Page], with the lines of `Storage.address`
    storages: Mapping[int, Storage]  # for each site, one that it used

    def first_touches(self) -> dict[int, int]:
        """The lines in the pages of each site."""
        lines: Counter[int] = Counter()
        for site in set(self.pages[:, Page.SITE].tolist()):
            lines[site] = int(self.pages[self.pages[:, Page.SITE] == site, Page.LINES].sum())
        return lines


@dataclass(frozen=True, eq=False)
class SerialWork:
    """What one thread did between two points at which its time or its order matters."""

    code: FunctionTable
    tallies: NDArray[Any]  # of every segment of every function, as `code.starts` lays them out
    touches: Touches | None = None  # None: it used only its variables
    library: Mapping[str, LibraryUse] = field(default_factory=dict)
    samples: Sequence[tuple[Plan, RegionCounts]] = ()  # of its short runs, for their alignment
