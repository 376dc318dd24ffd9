"""Works out the counts of a regular region from its loop bounds, without running it.

The nest is walked with NumPy (see `nest_walk`). A loop whose index decides no branch or trip count
is visited at one iteration, weighted with its trips, or at a few if the alignment of an inner
vector loop may differ between them. Any other loop is visited at every iteration or, where those
are too many, at one from each of many equal stretches; the counts are then estimates.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simphi.cost.plan import Plan
from simphi.execute.codegen.protocol import Guard, GuardKind
from simphi.execute.count.control_slice import shapes_work
from simphi.execute.count.evaluate import Values, evaluate
from simphi.execute.count.nest_walk import GOLDEN, Choice, NestWalk, Points, spread
from simphi.execute.faults import fault
from simphi.ir import flow, walk
from simphi.ir.nodes import Expr, Loop, Op, Statement
from simphi.ir.operators import DIVISIONS, DRAWS
from simphi.ir.outline import AnyLoop, Segment
from simphi.trace.counts import Profile, Tally

MOST_POINTS = 1 << 21  # at one depth of a nest; beyond it the iterations are sampled
_MOST_BUCKETS = 1 << 17
_ALIGNMENTS = 16  # rows that are looked at where only their alignment differs
_MOST_ALIGNMENT_POINTS = 1 << 14


class _TooManyPoints(Exception):
    pass


class RegularCounter:
    """Counts the regular regions of one plan."""

    def __init__(self, plan: Plan, steering: set[flow.Place]) -> None:
        self.plan, self.steering = plan, steering
        self.shapes_work = cache(shapes_work)
        self.shapes_lanes = cache(self._shapes_lanes)
        self.sizes: dict[int, int] = {}  # that the last region allocates, by their pointers

    def profile(self, region: Loop, values: Values) -> tuple[Profile, bool]:
        """The region's counts, and whether they are exact.

        It raises the fault, such as a bad index, that a loop's first or last iteration would meet.
        """
        (ends := Ends(self.steering)).start(region, values)
        self.sizes = ends.sizes
        try:
            count = _Count(self, region, sampling=False)
            count.start(region, values)
        except _TooManyPoints:
            count = _Count(self, region, sampling=True)
            count.start(region, values)
        return Profile.of(count.widths, count.rows), not count.sampling

    def _shapes_lanes(self, loop: Loop) -> bool:
        """Whether an inner loop's peel or run-time test may depend on this loop's index."""
        return any(inner in self.plan.vectors for inner in walk.loops(loop.body))


class _Count(NestWalk):
    """A walk that adds up each segment's tallies, in buckets of the outer loop's iterations."""

    def __init__(self, counter: RegularCounter, region: Loop, sampling: bool) -> None:
        serial = {s for vector in counter.plan.vectors.values() for s in vector.serial}
        super().__init__(counter.steering, serial)
        self._counter, self._region, self.sampling = counter, region, sampling
        self._outline = counter.plan.outline
        self._segments = self._outline.regions[region]
        self.widths: NDArray[np.int64] = np.zeros(0, np.int64)
        self.rows: NDArray[np.float64] = np.zeros(0)  # [bucket, segment, tally]

    def choose(self, loop: AnyLoop, points: Points, trips: NDArray[np.int64] | None) -> Choice:
        assert isinstance(loop, Loop) and trips is not None
        trips = trips * points.weights.any(axis=0)
        varies = self._counter.shapes_work(loop)
        if varies:
            most = self._share_of_points(loop, trips)
        else:
            most = _ALIGNMENTS if self._counter.shapes_lanes(loop) else 1
            most = max(1, min(most, _MOST_ALIGNMENT_POINTS // max(len(points), 1)))
        counts = np.minimum(trips, most)
        parent, rank = spread(counts)
        size, extra = np.divmod(trips[parent], counts[parent])
        first, width = rank * size + np.minimum(rank, extra), size + (rank < extra)
        if varies:
            within = ((0.5 + np.arange(len(parent)) * GOLDEN) % 1 * width).astype(np.int64)
        else:
            within = (rank - first) % _ALIGNMENTS % width
        return Choice(parent, first + within, width)

    def _share_of_points(self, loop: Loop, trips: NDArray[np.int64]) -> int:
        """The most iterations to visit in each run of a loop whose iterations differ."""
        limit = _MOST_BUCKETS if loop is self._region else MOST_POINTS
        if not self.sampling:
            if trips.sum(dtype=float) > limit:
                raise _TooManyPoints
            return limit
        inner = [x for x in walk.loops((loop,)) if self._counter.shapes_work(x)]
        depths = {len(self._outline.body[x].loops) for x in inner}
        return max(1, min(limit, int((MOST_POINTS / max(len(trips), 1)) ** (1 / len(depths)))))

    def entered(self, loop: AnyLoop, outside: Points, choice: Choice, inside: Points) -> None:
        if loop is self._region:
            varies = self._counter.shapes_work(loop)
            self.widths = choice.weight if varies else np.array([choice.weight.sum()])
            inside.bucket = np.arange(len(inside)) if varies else inside.bucket
            segments = self._segments.stop - self._segments.start
            self.rows = np.zeros((len(self.widths), segments, len(Tally)))
        if isinstance(loop, Loop) and (vector := self._counter.plan.vectors.get(loop)):

            def inner(value: Any) -> Any:
                return outside.each(value)[choice.parent]

            trips = inner(evaluate(loop.trips, outside.values))
            anchor = vector.anchor and vector.anchor.address
            address = evaluate(anchor.first.expression(), outside.values) if anchor else 0
            runs = inside.weights[Tally.SCALAR].copy()
            wide = runs * inner(evaluate(vector.safe_if, outside.values))
            inside.weights[Tally.PASSES] = wide * vector.passes(trips, inner(address)) / trips
            inside.weights[Tally.LANES], inside.weights[Tally.SCALAR] = wide, runs - wide
        self._tally(self._outline.body[loop], inside)

    def visit(self, statement: Statement, points: Points) -> None:
        if statement in self._outline.openers:
            self._tally(self._outline.segment[statement], points)

    def _tally(self, segment: Segment, points: Points) -> None:
        for tally in Tally:
            sums = np.bincount(points.bucket, points.weights[tally], len(self.rows))
            self.rows[:, segment.number - self._segments.start, tally] = sums


class Ends(NestWalk):
    """Looks for faults in the first and the last iteration of each loop, and for allocations."""

    def __init__(self, steering: set[flow.Place]) -> None:
        super().__init__(steering)
        self.sizes: dict[int, int] = {}

    def choose(self, loop: AnyLoop, points: Points, trips: NDArray[np.int64] | None) -> Choice:
        assert trips is not None
        parent, rank = spread(np.minimum(trips, 2))
        return Choice(parent, rank * (trips[parent] - 1), np.ones(len(parent)))

    def visit(self, statement: Statement, points: Points) -> None:
        if (effect := walk.effect(statement)) and effect.operator not in DRAWS:
            self._note_size(points, *(evaluate(x, points.values) for x in effect.operands))
        for part in walk.expressions(statement):
            if isinstance(part, Op) and part.operator == "index":
                self._check_index(part.operands, Guard(GuardKind.INDEX, part.position), points)
            elif isinstance(part, Op) and part.operator in DIVISIONS:
                divisor = None if part.type.is_float else evaluate(part.operands[-1], points.values)
                if divisor is not None and self._reached(divisor == 0, points).any():
                    hazard = (
                        GuardKind.ZERO_STEP if part.operator == "trips" else GuardKind.ZERO_DIVISOR
                    )
                    raise fault(Guard(hazard, part.position))
        for access in walk.own_accesses(statement):
            guard = Guard(GuardKind.INDEX, access.position, access.address.text)
            for subscript in access.address.subscripts * access.address.is_bounded:
                self._check_index((subscript.index, subscript.extent), guard, points)

    def _note_size(self, points: Points, pointers: Any, sizes: Any) -> None:
        if (
            pointers is not None
            and sizes is not None
            and (ran := self._reached(True, points)).any()
        ):
            for pointer in set(points.each(pointers)[ran].tolist()):
                self.sizes[pointer] = int(points.each(sizes)[ran].max())

    def _check_index(self, parts: tuple[Expr, ...], guard: Guard, points: Points) -> None:
        index, extent = (evaluate(part, points.values) for part in parts)
        if index is None or extent is None:
            return
        bad = self._reached((index < -extent) | (index >= extent), points)
        if bad.any():
            raise fault(guard, *(int(points.each(x)[bad.argmax()]) for x in (index, extent)))

    def _reached(self, condition: Any, points: Points) -> NDArray[np.bool_]:
        reached: NDArray[np.bool_] = condition & (points.weights[Tally.SCALAR] > 0)
        return reached
