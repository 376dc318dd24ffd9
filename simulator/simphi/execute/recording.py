"""What a survey needs to know of a plan's loops beyond their counts.

That is their trip counts, how their iterations fall into peel, body and remainder, and a sample of
the addresses that each lane used. Everything is an int64 array of fixed size, which generated code
fills in directly (see `codegen.recorder`).
"""

from enum import IntEnum, auto

import numpy as np
from numpy.typing import NDArray

from simphi.cost.plan import Plan
from simphi.diagnostics import Position
from simphi.ir import walk
from simphi.ir.nodes import Loop
from simphi.ir.outline import AnyLoop, Segment
from simphi.vectorize.analysis.dependences import Dependence, all_dependences
from simphi.vectorize.written import masked_operations

Words = NDArray[np.int64]
Subject = (
    int | Segment | tuple[str, Position]
)  # a site, a vector loop's segment, a masked intrinsic
TRIPS_KEPT = 1 << 16  # of a loop's calls; beyond them, an even sample
LANES_KEPT = 1 << 12  # of each access and segment
WATCHED = 1 << 20  # uses of each access in an assumed dependence
ITERATION_BITS = 40


class Total(IntEnum):
    """The running totals that are kept for each loop."""

    CALLS = 0
    FEWEST = auto()
    MOST = auto()
    TRIPS = auto()
    RUNS = auto()  # a call, or one thread's chunk of a vector loop
    WIDE_RUNS = auto()
    WIDE = auto()  # iterations of those
    PEELS = auto()
    PEELED = auto()
    REMAINING = auto()
    PASSES = auto()
    FOLLOWED = auto()  # iterations


class Lane(IntEnum):
    """The columns of a lane's record. Scalar code has one lane."""

    POINTER = 0
    BASE = auto()
    RUN = auto()
    ITERATION = auto()
    NUMBER = auto()
    PASS = auto()
    TURN = auto()  # the same for the lanes of one instruction


class RowLog:
    """A table that generated code appends rows to until it is full. Word 0 counts the rows."""

    def __init__(self, length: int, width: int) -> None:
        self.length, self.width = length, width
        self.words = np.zeros(1 + length * width, np.int64)

    @property
    def rows(self) -> Words:
        return self.words[1:].reshape(self.length, self.width)[: self.words[0]]


class Recording:
    """The totals, trip counts and logs of addresses for the loops of one plan."""

    def __init__(self, plan: Plan) -> None:
        outline, self.plan = plan.outline, plan
        self.totals = {loop: np.zeros(len(Total), np.int64) for loop in outline.body}
        self.trips = {loop: np.zeros(TRIPS_KEPT, np.int64) for loop in outline.body}
        self.dependences: dict[AnyLoop, list[Dependence]] = {}
        self.lanes: dict[Subject, RowLog] = {}
        self.watched: dict[int, RowLog] = {}  # a pointer, and its run above its iteration
        self.owner: dict[Subject, AnyLoop] = {}  # the loop whose iterations they are told by
        for segment in outline.segments:
            if owner := next((loop for loop in segment.loops if loop in plan.vectors), None):
                self._follow(segment, owner)
        for site, segment in outline.site.items():
            if segment.loops:
                self._follow(site, self.owner.get(segment, segment.loops[-1]))
        for loop in plan.written:
            for op in masked_operations(loop):
                self._follow((op.operator, op.position), loop)
        for loop, forms in plan.forms.items():
            is_owner = self.owner.get(outline.body[loop], loop) is loop
            if (
                isinstance(loop, Loop)
                and is_owner
                and loop not in plan.written
                and (loop in plan.vectors or not walk.loops(loop.body))
            ):
                self.dependences[loop] = list(all_dependences(loop, list(forms.values())))
        for found in (
            d for of_loop in self.dependences.values() for d in of_loop if not d.distance
        ):
            for site in {found.source.access.site, found.sink.access.site} - self.watched.keys():
                self.watched[site] = RowLog(WATCHED, 2)

    def _follow(self, subject: Subject, owner: AnyLoop) -> None:
        self.lanes[subject], self.owner[subject] = RowLog(LANES_KEPT, len(Lane)), owner

    def iterations_wanted(self, loop: AnyLoop) -> int:
        """How many of a loop's iterations it takes to fill its logs."""
        return WATCHED if any(self.owner[site] is loop for site in self.watched) else LANES_KEPT


class Recordings(dict[Plan, Recording]):
    """The recording of each plan, made when it is first asked for."""

    def __missing__(self, plan: Plan) -> Recording:
        self[plan] = Recording(plan)
        return self[plan]
