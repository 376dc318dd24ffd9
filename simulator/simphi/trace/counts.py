"""What one call of a kernel does, as plain data that no thread count has touched."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from simphi.execute.memory.allocation import Allocation
from simphi.ir import walk
from simphi.ir.outline import AnyLoop

Source = Literal["bounds", "executed", "sampled"]
Array = NDArray[np.float64]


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


def interpolated(rows: NDArray[Any], widths: NDArray[np.int64], done: Any) -> Array:
    """The rows, with those that did not run filled in from their neighbours."""
    rates = rows[done].reshape(done.sum(), -1) / widths[done, None]
    everywhere, known = np.arange(len(rows)), np.flatnonzero(done)
    filled = np.stack([np.interp(everywhere, known, column) for column in rates.T], axis=1)
    return np.asarray((filled * widths[:, None]).reshape(rows.shape))


def spread_evenly(buckets: int) -> Iterator[int]:
    """Each of them once, in an order in which any first few are far apart."""
    bits = buckets.bit_length()
    samples = (int(f"{k:0{bits}b}"[::-1], 2) * buckets >> bits for k in range(1 << bits))
    return (buckets - 1 - bucket for bucket in dict.fromkeys(samples))


@dataclass(frozen=True)
class Reuse:
    """How a sequence of addresses returns to its cache lines."""

    windows: Array  # lengths, in accesses
    lines: Array  # the distinct lines in a window of each length
    misses: Array  # the share of accesses whose line is not in the window before them
    streamed: float  # the share of new lines that are next to a recent one
    collisions: float  # the chance that two accesses have the same line
    hottest: float  # the share of the accesses that go to the busiest line
    spacing: int = 1  # all the lines are a multiple of so many apart

    def lines_in(self, window: Any) -> Any:
        beyond = np.maximum(window - self.windows[-1], 0) * self.misses[-1]
        return np.interp(window, self.windows, self.lines) + beyond


@dataclass(frozen=True)
class Stream:
    """The addresses of one load or store in a region: affine, or else described by their reuse."""

    access: walk.Access
    allocation: Allocation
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


@dataclass(frozen=True, eq=False)
class Counts:
    regions: tuple[RegionCounts, ...]  # in the order of their first runs
    frame: Array  # [segment, tally] of the code outside the regions
    total: Array  # [segment, tally] of everything
    source: Source
