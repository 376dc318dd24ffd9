"""Finds the pattern of each access in a region: its strides, or how it reuses cache lines.

The address is evaluated at a few scattered iterations, and again with each loop one step further
on. If most of the differences agree, they are the strides, so an index that is clamped or wrapped
at a boundary still counts as affine. For any other access the reuse is measured on a trace of its
first addresses.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simphi.cost.plan import Plan
from simphi.execute.count.evaluate import Values, evaluate_address
from simphi.execute.count.nest_walk import Choice, NestWalk, Points, spread
from simphi.execute.memory.allocation import OFFSET_BITS, Allocation, origin
from simphi.ir import flow, walk
from simphi.ir.nodes import Statement
from simphi.ir.outline import AnyLoop
from simphi.trace.counts import Profile, Stream, Tally
from simphi.trace.reuse import TRACE_LENGTH, measure_reuse

_PROBES = 64
_AGREEING = 0.7  # the share of probes that an affine pattern must fit; the rest are boundaries

Pointers = NDArray[np.int64]


def region_streams(
    plan: Plan,
    steering: set[flow.Place],
    region: AnyLoop,
    values: Values,
    profile: Profile,
    traces: Mapping[int, Pointers],
    allocation_at: Callable[[int], Allocation],
) -> tuple[Stream, ...]:
    """A stream for each access that ran. `traces` has the pointers that execution recorded."""
    outline, first = plan.outline, plan.outline.regions[region].start
    times = profile.total[:, Tally.LANES] + profile.total[:, Tally.SCALAR]
    mean_trips = {}
    for loop in walk.loops((region,)):
        entries = 1 if loop is region else times[outline.segment[loop].number - first]
        if iterations := times[outline.body[loop].number - first]:
            mean_trips[loop] = iterations / entries
    probes = _Probes(plan, steering, region, mean_trips)
    probes.start(region, values)
    core, line = plan.machine.core, plan.machine.line_size
    streams = []
    for access in walk.accesses(region.body):
        loops = probes.loops_around(access.site)
        if not (runs := times[outline.site[access.site].number - first]):
            continue
        affine = None if access.site in traces else probes.affine(access.site, loops)
        if affine:
            inside, offset, strides, reuse, trace = *affine, None, None
        else:
            trace = traces.get(access.site)
            if trace is None:
                trace = _Beginning(steering, access.site, mean_trips).trace(region, values)
            if not len(trace):
                continue
            inside, offset, strides = int(trace[0]), int(trace[0]), (0,) * len(loops)
            reuse = measure_reuse(trace // line, core.recent_accesses, core.prefetch_history)
            if (vector := access.address.vector) and access.address.is_lanewise:
                is_whole = access.site in traces and len(trace) < TRACE_LENGTH
                each = len(trace) / runs if is_whole else vector.lanes
                reuse = reuse.in_groups(min(each, vector.lanes) if access.site in traces else 1)
        offset -= origin(inside >> OFFSET_BITS)
        misaligned = probes.misaligned(access, loops)
        streams.append(
            Stream(access, allocation_at(inside), offset, strides, reuse, misaligned, trace)
        )
    return tuple(streams)


def _commonest(values: Pointers) -> tuple[int, int]:
    value, count = Counter(values.tolist()).most_common(1)[0]
    return value, count


class _Probes(NestWalk):
    """Scattered iterations of the nest, each also with one loop a step further on.

    The points form rows of `_PROBES`: row 0 is the iterations, and row d + 1 steps the loop at
    depth d.
    """

    def __init__(
        self,
        plan: Plan,
        steering: set[flow.Place],
        region: AnyLoop,
        mean_trips: Mapping[AnyLoop, float],
    ) -> None:
        super().__init__(steering)
        self._plan, self._mean_trips = plan, mean_trips
        self._outside = len(plan.outline.segment[region].loops)
        self._rows = 1 + max(len(plan.outline.body[x].loops) for x in walk.loops((region,)))
        self._rows -= self._outside
        self._random = np.random.default_rng(0)
        self._iterations: dict[AnyLoop, Pointers] = {}
        self._trips: dict[AnyLoop, Pointers] = {}
        self._pointers: dict[int, Any] = {}

    def loops_around(self, site: int) -> tuple[AnyLoop, ...]:
        return self._plan.outline.site[site].loops[self._outside :]

    def choose(self, loop: AnyLoop, points: Points, trips: Pointers | None) -> Choice:
        size = self._rows * _PROBES
        if trips is None or walk.escapes(loop.body):
            trips = points.each(max(round(self._mean_trips.get(loop, 0)), 1))
        self._trips[loop] = trips = np.resize(trips, _PROBES)
        chosen = self._random.random(_PROBES) * np.maximum(trips - 1, 0)
        self._iterations[loop] = chosen.astype(np.int64)
        iterations = np.tile(self._iterations[loop], (self._rows, 1))
        iterations[len(self._plan.outline.body[loop].loops) - self._outside] += 1
        return Choice(np.arange(size) % len(points), iterations.ravel(), np.ones(size))

    def visit(self, statement: Statement, points: Points) -> None:
        for access in walk.own_accesses(statement):
            pointers = evaluate_address(access.address, points.values)
            if pointers is not None:
                self._pointers[access.site] = points.each(pointers).reshape(self._rows, _PROBES)

    def affine(
        self, site: int, loops: tuple[AnyLoop, ...]
    ) -> tuple[int, int, tuple[int, ...]] | None:
        """A pointer of the site, its first pointer and its strides, if most probes fit them."""
        pointers = self._pointers.get(site)
        real = np.all([self._trips[loop] > 0 for loop in loops], axis=0)
        if pointers is None or not real.any():
            return None
        strides, first = [], pointers[0].copy()
        for depth, loop in enumerate(loops):
            steps = (pointers[depth + 1] - pointers[0])[real & (self._trips[loop] > 1)]
            stride, agreeing = _commonest(steps) if len(steps) else (0, 0)
            if agreeing < _AGREEING * len(steps):
                return None
            strides.append(stride)
            first -= stride * self._iterations[loop]
        offset, agreeing = _commonest(first[real])
        if agreeing < _AGREEING * real.sum():
            return None
        return int(pointers[0][real][0]), offset, tuple(strides)

    def misaligned(self, access: walk.Access, loops: tuple[AnyLoop, ...]) -> float:
        """The share of an access's vector loads or stores that are not aligned."""
        if access.address.vector:
            found = self._pointers.get(access.site)
            width = walk.element_size(access)
            is_aligned = access.address.vector.alignment >= width
            return (
                0 if is_aligned else 0.5 if found is None else float(np.mean(found[0] % width != 0))
            )
        loop = next((loop for loop in loops if loop in self._plan.vectors), None)
        if loop is None:
            return 0
        vector, size = self._plan.vectors[loop], walk.element_size(access)
        anchor = vector.anchor if self._mean_trips[loop] >= vector.peeled_from else None
        if anchor and anchor.access.address == access.address:
            return 0
        pointers = self._pointers.get(access.site)
        aligned_to = self._pointers.get(anchor.access.site) if anchor else pointers
        if pointers is None or aligned_to is None:
            return 1 - 1 / vector.lanes
        lane = (aligned_to[0] // anchor.size if anchor else self._iterations[loop]) % vector.lanes
        width = min(vector.lanes * size, self._plan.machine.line_size)
        return float(np.mean((pointers[0] - lane * size) % width != 0))


class _Beginning(NestWalk):
    """Collects the first pointers of a site that is not affine but does not depend on data."""

    def __init__(
        self, steering: set[flow.Place], site: int, mean_trips: Mapping[AnyLoop, float]
    ) -> None:
        super().__init__(steering)
        self._site, self._mean_trips = site, mean_trips
        self._found: Pointers = np.zeros(0, np.int64)

    def trace(self, region: AnyLoop, values: Values) -> Pointers:
        self.start(region, values)
        return self._found

    def choose(self, loop: AnyLoop, points: Points, trips: Pointers | None) -> Choice:
        if trips is None or walk.escapes(loop.body):
            trips = points.each(max(round(self._mean_trips.get(loop, 0)), 1))
        reached = np.minimum(np.cumsum(np.minimum(trips, TRACE_LENGTH)), TRACE_LENGTH)
        parent, rank = spread(np.diff(reached, prepend=0))
        return Choice(parent, rank, np.ones(len(parent)))

    def visit(self, statement: Statement, points: Points) -> None:
        for access in walk.own_accesses(statement):
            if access.site == self._site:
                pointers = evaluate_address(access.address, points.values)
                if pointers is not None:
                    self._found = points.each(pointers)[points.weights.any(axis=0)]
