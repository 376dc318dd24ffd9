"""At which distances a region returns to its cache lines, whatever the caches and the threads."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from math import isclose, prod

from simphi.execute.codegen.protocol import Tally
from simphi.execute.counts import RegionCounts, Reuse, Stream
from simphi.execute.memory import Allocation
from simphi.ir import walk
from simphi.ir.nodes import Store
from simphi.ir.outline import AnyLoop
from simphi.timing.footprint import lines_touched
from simphi.vectorize.plan import Plan


@dataclass(eq=False)
class Group:
    """Accesses to one allocation that move alike in the same loops, and so share their lines."""

    streams: list[Stream]
    loops: tuple[AnyLoop, ...]  # around them, from the region's own loop inwards
    trips: tuple[float, ...]  # the mean of each
    line: int
    follows: int | None = None  # an earlier loop, inside this depth, has just used the same lines
    _lines: dict[tuple[int, float], float] = field(default_factory=dict)

    @property
    def allocation(self) -> Allocation:
        return self.streams[0].allocation

    @property
    def strides(self) -> tuple[int, ...]:
        return self.streams[0].strides

    @property
    def reuse(self) -> Reuse | None:
        return self.streams[0].reuse

    @cached_property
    def offsets(self) -> list[int]:
        return sorted({stream.offset for stream in self.streams})

    @cached_property
    def size(self) -> int:
        return max(walk.element_size(stream.access) for stream in self.streams)

    @property
    def is_common(self) -> bool:
        """Whether every iteration of the region, and so every thread, uses the same lines."""
        return self.reuse is None and self.strides[0] == 0

    def lines(self, depth: int, iterations: float) -> float:
        """The lines touched by so many iterations of the loop at this depth."""
        if (depth, iterations) not in self._lines:
            trips = (*[1] * depth, iterations, *self.trips[depth + 1 :])
            if self.reuse:
                found = float(self.reuse.lines_in(prod(trips)))
            else:
                found = lines_touched(self.offsets, self.size, self.strides, trips, self.line)
            self._lines[depth, iterations] = min(found, self.allocation.size / self.line + 1)
        return self._lines[depth, iterations]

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
    def rows(self) -> int:
        """The separate streams that a prefetcher sees."""
        return 1 + sum(b - a > 2 * self.line for a, b in pairwise(self.offsets))

    @cached_property
    def unforeseen(self) -> float:
        """The share of new lines that no prefetcher expects: the first of each contiguous run."""
        if self.reuse:
            return 1 - self.reuse.streamed
        run = 0.0
        for stride, trips in zip(self.strides[::-1], self.trips[::-1], strict=True):
            if trips > 1 and abs(stride) > run + 2 * self.line:
                break
            run += abs(stride) * (trips - 1)
        return self.line / (run + self.line)


class RegionReuse:
    """A region's groups: `touched` for all that passes through the caches, `dirty` for stores."""

    def __init__(self, plan: Plan, region: RegionCounts, streamed: frozenset[int]) -> None:
        """`streamed` has the sites of streaming stores, which pass the caches by."""
        self._plan, self._region = plan, region
        cached = [stream for stream in region.streams if stream.access.site not in streamed]
        self.touched = self._groups(cached)
        self.dirty = self._groups(s for s in cached if isinstance(s.access, Store))
        self.streamed = self._groups(s for s in region.streams if s.access.site in streamed)
        self._working_sets: dict[tuple[AnyLoop, int], tuple[float, float]] = {}

    def working_set(self, loop: AnyLoop, depth: int, iterations: int) -> tuple[float, float]:
        """The lines that so many iterations of a loop touch: a thread's own, and common ones."""
        if (loop, iterations) not in self._working_sets:
            totals = [0.0, 0.0]
            for group in self.touched:
                if loop in group.loops and (group.follows is None or depth > group.follows):
                    totals[group.is_common] += group.lines(depth, iterations)
            self._working_sets[loop, iterations] = totals[0], totals[1]
        return self._working_sets[loop, iterations]

    def footprints(self, iterations: float) -> dict[Allocation, float]:
        """The lines of each allocation that so many iterations bring to the caches."""
        lines: dict[Allocation, float] = defaultdict(float)
        for group in self.touched:
            if group.follows is None:
                whole = group.allocation.size / group.line + 1
                lines[group.allocation] = min(
                    lines[group.allocation] + group.lines(0, iterations), whole
                )
        return lines

    def _groups(self, streams: Iterable[Stream]) -> list[Group]:
        outline = self._plan.outline
        outside = len(outline.segment[self._region.loop].loops)
        members: dict[object, list[Stream]] = defaultdict(list)
        for stream in streams:
            loops = outline.site[stream.access.site].loops
            pattern = stream.access.address if stream.reuse else stream.strides
            members[stream.allocation, loops, pattern].append(stream)
        groups: list[Group] = []
        for alike in members.values():
            loops = outline.site[alike[0].access.site].loops[outside:]
            trips = tuple(map(self._mean_trips, loops))
            group = Group(alike, loops, trips, self._plan.machine.line_size)
            group.follows = max(
                (d for g in groups if (d := _common_depth(g, group)) >= 0), default=None
            )
            groups.append(group)
        return groups

    def _mean_trips(self, loop: AnyLoop) -> float:
        outline, region = self._plan.outline, self._region
        first = outline.regions[region.loop].start
        runs = region.profile.total[:, [Tally.LANES, Tally.SCALAR]].sum(axis=1)
        entries = 1 if loop is region.loop else runs[outline.segment[loop].number - first]
        return float(runs[outline.body[loop].number - first] / entries)


def _common_depth(earlier: Group, later: Group) -> int:
    """The depth of the innermost loop around two groups that use the same lines, or else -1."""
    if earlier.allocation is not later.allocation or earlier.strides != later.strides:
        return -1
    pairs = zip(earlier.trips, later.trips, strict=True)
    if earlier.reuse or later.reuse or not all(isclose(a, b, rel_tol=0.1) for a, b in pairs):
        return -1
    if any(min(abs(a - b) for a in earlier.offsets) > later.line for b in later.offsets):
        return -1
    return sum(a is b for a, b in zip(earlier.loops, later.loops, strict=True)) - 1
