"""Sorts a region's accesses into groups, and finds how many lines its loops keep in use.

Accesses to one allocation with the same strides in the same loops make a group. The working set of
some iterations is the sum of their groups' lines, without the groups whose lines an earlier loop
has just used. None of this depends on where the threads sit, so all teams share it.
"""

from collections import defaultdict
from collections.abc import Iterable
from math import isclose

from simphi.cost.plan import Plan
from simphi.ir.nodes import Store
from simphi.ir.outline import AnyLoop
from simphi.timing.cache.equivalent_arrays import find_equivalent
from simphi.timing.cache.group import Group
from simphi.timing.cache.pages import page_misses
from simphi.timing.cache.sets import Fullness, set_fullness
from simphi.trace.counts import RegionCounts, Stream, Tally
from simphi.trace.storage import Storage


class RegionReuse:
    """A region's groups: `touched` for all that passes through the caches, `dirty` for stores."""

    def __init__(
        self,
        plan: Plan,
        region: RegionCounts,
        streamed: frozenset[int],
        common: frozenset[int] | None,
    ) -> None:
        """`streamed` has the sites of streaming stores, which pass the caches by.

        If each thread runs the region by itself, `common` has the sites at which all use the same
        lines. In a loop that they share, those are the sites that ignore its index.
        """
        self._plan, self._region, self._common = plan, region, common
        self.tiled, self.tile = plan.tiled, plan.machine.compiler.tile
        cached = [stream for stream in region.streams if stream.access.site not in streamed]
        self.touched = self._groups(cached)
        self.dirty = self._groups(s for s in cached if isinstance(s.access, Store))
        self.streamed = self._groups(s for s in region.streams if s.access.site in streamed)
        for group in self.dirty:
            whole = (g for g in self.touched if any(s is group.streams[0] for s in g.streams))
            group.site = next(whole).site
        self.evicted = [  # a streaming store takes its line out of the caches
            group
            for group in self.touched
            if any(_common_depth(store, group) == len(group.loops) - 1 for store in self.streamed)
        ]
        find_equivalent(plan, self.touched, self.dirty, self.streamed)
        self._fullness: dict[tuple[AnyLoop, float], dict[Group, list[Fullness]]] = {}
        self._page_misses: dict[tuple[int, int], dict[Group, float]] = {}
        self._working_sets: dict[tuple[AnyLoop, float], tuple[float, float]] = {}

    def working_set(self, loop: AnyLoop, depth: int, iterations: float) -> tuple[float, float]:
        """The lines that so many iterations of a loop touch: a thread's own, and common ones."""
        if (loop, iterations) not in self._working_sets:
            totals = [0.0, 0.0]
            for group in self.touched:
                if loop in group.loops and (group.follows is None or depth > group.follows):
                    totals[group.is_common] += group.lines(depth, iterations)
            self._working_sets[loop, iterations] = totals[0], totals[1]
        return self._working_sets[loop, iterations]

    def fullness(self, group: Group, depth: int, iterations: float) -> list[Fullness] | None:
        """How full a thread's affine lines make each cache's sets. None if they are too many."""
        if (key := (group.loops[depth], iterations)) not in self._fullness:
            groups = [g for g in self.touched if key[0] in g.loops and not g.reuse]
            self._fullness[key] = set_fullness(groups, depth, iterations, self._plan.machine) or {}
        equivalents = (
            g for g in self._fullness[key] if any(s is group.streams[0] for s in g.streams)
        )
        return next(map(self._fullness[key].get, equivalents), None)

    def page_misses(self, page: int, on_core: int) -> dict[Group, float]:
        if (page, on_core) not in self._page_misses:
            groups, machine = self.touched + self.streamed, self._plan.machine
            self._page_misses[page, on_core] = page_misses(groups, machine, page, on_core)
        return self._page_misses[page, on_core]

    def footprints(self, iterations: float) -> dict[Storage, float]:
        """The lines of each allocation that so many iterations bring to the caches."""
        lines: dict[Storage, float] = defaultdict(float)
        for group in self.touched:
            if group.follows is None:
                whole = group.allocation.size / group.line + 1
                lines[group.allocation] = min(
                    lines[group.allocation] + group.lines(0, iterations), whole
                )
        return lines

    def _groups(self, streams: Iterable[Stream]) -> list[Group]:
        outline, machine = self._plan.outline, self._plan.machine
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
            group = Group(alike, loops, trips, machine.line_size, machine.core.prefetch_skip)
            group.site = alike[0].access.site
            if self._common is None:
                stays = group.reuse is None and group.strides[0] == 0
                group.is_common = stays and not group.allocation.is_private
            else:
                group.is_common = group.reuse is None and group.site in self._common
            vectors = [self._plan.vectors.get(loop) for loop in loops[:-1]]
            group.lanes = (*(vector.lanes if vector else 1 for vector in vectors), 1)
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
