"""Describes a group: accesses such as a[i - 1] and a[i + 1], which move through memory together.

The cache model works with groups, so that a line which several accesses use is fetched once. A
group says how many lines some iterations touch, how soon it comes back to them, how they crowd into
a cache's sets, and how many of them a prefetcher cannot expect.
"""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from math import gcd, prod

import numpy as np

from simphi.ir import walk
from simphi.ir.outline import AnyLoop
from simphi.machine.schema import Cache
from simphi.timing.cache.footprint import band_of_sets, lines_touched, share_of_sets
from simphi.trace.counts import Array, Stream
from simphi.trace.reuse import Reuse
from simphi.trace.storage import Storage


@dataclass(eq=False)
class Group:
    """Accesses to one allocation that move alike in the same loops, and so share their lines."""

    streams: list[Stream]
    loops: tuple[AnyLoop, ...]  # around them, from the region's own loop inwards
    trips: tuple[float, ...]  # the mean of each
    line: int
    prefetch_skip: float  # lines that a prefetcher's stream can skip
    follows: int | None = None  # an earlier loop, inside this depth, has just used the same lines
    lanes: tuple[int, ...] = ()  # of each loop; more than 1 only for one around others
    is_common: bool = False  # every thread uses the same lines
    site: int = 0  # the first of all that use these lines; a dirty group has that of the whole
    equivalent: "Group" = field(init=False, repr=False)  # the first that is alike; perhaps itself
    _lines: dict[tuple[int, float], float] = field(default_factory=dict)

    @cached_property
    def allocation(self) -> Storage:
        return self.streams[0].allocation

    @cached_property
    def strides(self) -> tuple[int, ...]:
        return self.streams[0].strides

    @cached_property
    def reuse(self) -> Reuse | None:
        return self.streams[0].reuse

    @cached_property
    def offsets(self) -> list[int]:
        return sorted({stream.offset for stream in self.streams})

    @cached_property
    def size(self) -> int:
        return max(walk.element_size(stream.access) for stream in self.streams)

    def lines(self, depth: int, iterations: float) -> float:
        """The lines touched by so many iterations of the loop at this depth."""
        if (depth, iterations) not in self._lines:
            trips = self.box(depth, iterations)
            if self.reuse:
                found = float(self.reuse.lines_in(prod(trips)))
            else:
                found = lines_touched(self.offsets, self.size, self.strides, trips, self.line)
            self._lines[depth, iterations] = min(found, self.allocation.size / self.line + 1)
        return self._lines[depth, iterations]

    def box(self, depth: int, iterations: float) -> tuple[float, ...]:
        return (*[1] * depth, iterations, *self.trips[depth + 1 :])

    def crowding(self, depth: int, iterations: float, cache: Cache) -> float:
        """How many times fuller those lines make their sets than if they were spread over all."""
        way = max(cache.size // cache.ways, self.line)
        if self.reuse:
            return gcd(self.reuse.spacing, way // self.line)
        trips = self.box(depth, iterations)
        return 1 / share_of_sets(self.size, self.strides, trips, self.line, way)

    def meetings(self, depth: int, iterations: float, cache: Cache, apart: Array) -> Array:
        """How much the sets of those lines overlap, for threads so many iterations apart.

        It is 1 for lines that use all sets, and 0 if the two threads never use the same one.
        """
        way, trips = max(cache.size // cache.ways, self.line), self.box(depth, iterations)
        width, period = band_of_sets(self.size, self.strides, trips, self.line, way)
        shift = apart * self.strides[0] % period
        ahead, behind = (np.maximum(1 - x / width, 0) for x in (shift, period - shift))
        return np.asarray(ahead + behind)

    def distances(self, depth: int, trips: float) -> list[tuple[int, float]]:
        """The reuse that one loop carries: (iterations between two uses, share of that reuse)."""
        stride = abs(self.strides[depth])
        gaps = {round((b - a) / stride) for a, b in pairwise(self.offsets)} if stride else set()
        steps = sorted({1} | {gap for gap in gaps if 1 < gap < trips})
        if len(steps) == 1:
            return [(1, 1.0)]
        new = [
            self.lines(depth, 1),
            *(self.lines(depth, t + 1) - self.lines(depth, t) for t in steps),
        ]
        saved = [
            max(a - b, 0) * (trips - t) for (a, b), t in zip(pairwise(new), steps, strict=True)
        ]
        total = sum(saved)
        return [(t, s / total) for t, s in zip(steps, saved, strict=True)] if total else [(1, 1.0)]

    @cached_property
    def step(self) -> int:
        """The widest gap as the innermost loop goes on. Unrolled accesses fill its stride."""
        if not (stride := abs(self.strides[-1])):
            return 0
        firsts = [x - self.offsets[0] for x in self.offsets if x - self.offsets[0] < stride]
        return max(b - a for a, b in pairwise([*firsts, stride]))

    @cached_property
    def rows(self) -> int:
        """The separate streams that a prefetcher sees."""
        return 1 + sum(b - a > self.prefetch_skip * self.line for a, b in pairwise(self.offsets))

    def unforeseen(self, streams: float, chunk: float) -> float:
        """The share of new lines that no prefetcher expects: the first of each contiguous run.

        A run goes on after an interruption if the prefetcher can follow all the `streams` that
        take turns, as the rows of a tile do. A thread runs `chunk` iterations in a row.
        """
        if self.reuse:
            return 1 - self.reuse.streamed
        run, taking_turns = 0.0, 1.0
        filled = abs(self.strides[-1]) - self.step
        for stride, trips in zip(self.strides[::-1], (*self.trips[:0:-1], chunk), strict=True):
            if abs(stride) <= max(run, filled) + self.prefetch_skip * self.line:
                run += abs(stride) * max(trips - 1, 0)
            elif (taking_turns := taking_turns * trips) > streams:
                break
        return self.line / (run + self.line)
