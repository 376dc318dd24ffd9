"""Emits the code that counts a kernel's work.

It computes only what steers control and addresses; of any other statement it just checks the
addresses. Each segment adds to its tallies in the current row of counters. At a region the code
asks the hook which chunks to run, so Python can sample the region, or count it from its bounds and
run none of it.
"""

from collections.abc import Set
from typing import Any

from simphi.cost.plan import Plan
from simphi.execute.codegen.emitter import Emitter
from simphi.execute.codegen.instructions import i64
from simphi.execute.codegen.protocol import HookEvent, StateWord
from simphi.execute.codegen.recorder import Recorder
from simphi.execute.codegen.statements import Statements
from simphi.execute.count.control_slice import Steering
from simphi.execute.recording import Recording
from simphi.ir import flow, walk
from simphi.ir.nodes import Assign, Loop, Statement, Store, While
from simphi.ir.outline import AnyLoop, Segment
from simphi.trace.counts import Tally
from simphi.trace.reuse import TRACE_LENGTH


class CountingCode(Statements):
    """Emits a plan with a tally at the start of each segment."""

    runs_all = False  # set where the code runs to trace or record, and its tallies are unused

    def __init__(
        self, plan: Plan, emitter: Emitter, hook: Any, steering: Steering, spill: Any
    ) -> None:
        """`spill(variables)` writes variables to the frame, where the hook reads them."""
        super().__init__(plan, emitter, hook)
        self._steering, self._spill = steering, spill
        self._frame_row = self.builder.read(emitter.state, StateWord.FRAME_ROW)
        self._row = self._frame_row, 0  # its address, and the segment that it starts with
        emitter.observe = self._trace
        self.begin_segment(plan.outline.segments[0])

    def record(self, recording: Recording) -> None:
        """Makes the code fill in a survey's recording as it runs."""
        regular = tuple(loop for loop, facts in self._steering.regions.items() if facts.regular)
        innermost = [loop for loop in walk.loops(regular) if not walk.loops(loop.body)]
        self.runs_all = True
        self.recorder = Recorder(recording, self.emitter, self.iteration_of, innermost)

    def begin_segment(self, segment: Segment) -> None:
        builder, (row, first) = self.builder, self._row
        for tally, amount in self.amounts().items():
            index = (segment.number - first) * len(Tally) + tally
            builder.write(row, index, builder.add(builder.read(row, index), amount))

    def statement(self, statement: Statement) -> None:
        if isinstance(statement, Loop | While) and statement in self.plan.outline.regions:
            self._region(statement)
        elif isinstance(statement, Assign | Store) and not (
            self.needs(flow.outputs(statement)) or walk.effect(statement)
        ):
            self.emitter.touch(statement if isinstance(statement, Store) else statement.value)
        else:
            super().statement(statement)

    def needs(self, places: Set[flow.Place]) -> bool:
        return bool(places & self._steering.places)

    def _region(self, loop: AnyLoop) -> None:
        builder, emitter = self.builder, self.emitter
        segments, facts = self.plan.outline.regions[loop], self._steering.regions[loop]
        row_bytes = 0 if self.runs_all else 8 * len(Tally) * (segments.stop - segments.start)
        run = self.runner(loop, peels=self.runs_all) if isinstance(loop, Loop) else None

        def run_chunk(first: Any, stop: Any, chunk: Any) -> None:
            if facts.regular and not (facts.uneven or self.runs_all):
                return
            row = builder.add(
                builder.read(emitter.state, StateWord.ROW), builder.mul(chunk, i64(row_bytes))
            )
            self._row = row, segments.start
            if isinstance(loop, While):
                self.while_loop(loop)
            elif run:
                run(first, stop)
            self._row = self._frame_row, 0

        self._spill(facts.entry)
        trips = emitter.value(loop.trips) if isinstance(loop, Loop) else i64(1)
        with self.before_exits(
            loop, lambda: self.ask(HookEvent.NEXT, loop)
        ):  # which ends its chunk
            self.in_chunks(loop, trips, run_chunk)

    def _trace(self, access: walk.Access, pointers: Any) -> None:
        """Keeps the first pointers of an access whose addresses only execution can tell."""
        if access.site not in self._steering.traced:
            return
        builder = self.builder
        start = 8 * (TRACE_LENGTH + 1) * self._steering.traced.index(access.site)
        trace = builder.add(builder.read(self.emitter.state, StateWord.TRACES), i64(start))
        room = builder.icmp_signed("<", builder.read(trace, 0), i64(TRACE_LENGTH))
        with builder.if_then(room), builder.each_lane(self.emitter.mask) as lane:
            length = builder.minimum(builder.add(builder.read(trace, 0), i64(1)), i64(TRACE_LENGTH))
            builder.write(trace, length, builder.lane(pointers, lane))
            builder.write(trace, 0, length)
