"""The counts of one run of a region, as plain data that no thread count has touched.

A profile has the tallies of any range of the outermost loop's iterations, so a schedule can give
each thread its own. A stream has the addresses of one load or store.
"""

from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from simphi.ir import walk
from simphi.ir.outline import AnyLoop
from simphi.trace.reuse import Reuse
from simphi.trace.storage import Storage

Source = Literal["bounds", "executed", "sampled"]
Array = NDArray[np.float64]


class Tally(IntEnum):
    """The counters of a segment."""

    PASSES = 0  # runs as vector code
    LANES = auto()  # active lanes in those
    SCALAR = auto()  # runs as scalar code


def runs(tallies: Array) -> Array:
    """How often each segment ran, with each active lane counted."""
    return np.asarray(tallies[..., Tally.LANES] + tallies[..., Tally.SCALAR])


@dataclass(frozen=True)
class Profile:
    """A region's tallies as a function of the iterations of its outermost loop."""

    edges: NDArray[np.int64]  # of buckets of iterations, which are taken to be alike
    before: Array  # [edge, segment, tally]: the totals of all iterations before an edge

    @classmethod
    def of(cls, widths: NDArray[np.int64], rows: NDArray[Any]) -> "Profile":
        before = np.zeros((len(rows) + 1, *rows.shape[1:]))
        np.cumsum(rows, axis=0, out=before[1:])
        return cls(np.concatenate(([0], np.cumsum(widths))), before)

    @property
    def trips(self) -> int:
        return int(self.edges[-1])

    @property
    def total(self) -> Array:
        return np.asarray(self.before[-1])

    def between(self, edges: NDArray[np.int64]) -> Array:
        """[range, segment, tally] for the ranges between consecutive edges."""
        if len(self.edges) == 2:
            return np.multiply.outer(np.diff(edges) / self.trips, self.total)
        bucket = np.clip(np.searchsorted(self.edges, edges, "right") - 1, 0, len(self.edges) - 2)
        part = (edges - self.edges[bucket]) / (self.edges[bucket + 1] - self.edges[bucket])
        low, high = self.before[bucket], self.before[bucket + 1]
        return np.diff(low + part[:, None, None] * (high - low), axis=0)

    def scaled_to(self, total: Array) -> "Profile":
        """The same shape with other totals. What it has none of is spread evenly."""
        even = np.multiply.outer(self.edges / self.trips, np.ones_like(total))
        shape = np.divide(self.before, self.total, out=even, where=self.total > 0)
        return Profile(self.edges, shape * total)


@dataclass(frozen=True)
class Stream:
    """The addresses of one load or store in a region: affine, or else described by their reuse."""

    access: walk.Access
    allocation: Storage
    offset: int  # from the allocation's 4 KiB boundary, in the first iteration of every loop
    strides: tuple[int, ...]  # bytes an iteration, for each loop around it in the region
    reuse: Reuse | None  # if it is not affine
    misaligned: float  # the share of its contiguous vectors that are not aligned
    trace: NDArray[np.int64] | None = field(default=None, compare=False)  # that `reuse` is of


@dataclass(frozen=True, eq=False)
class RegionCounts:
    loop: AnyLoop
    profile: Profile
    streams: tuple[Stream, ...]
    repeats: int  # how many runs of the region this stands for
    entry: dict[Any, Any]  # the steering variables, as the region starts
