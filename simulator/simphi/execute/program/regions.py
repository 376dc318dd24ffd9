"""The generated code of a region, and of a loop that a team shares.

A region counts its tallies in registers, and notes its accesses for the follower. When it ends, a
long run is reported to the hook and becomes a record of the trace. A short one adds its tallies and
its notes to the thread's serial work, with no call to Python.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from simphi.execute import budget
from simphi.execute.codegen.instructions import BIT, I64, i64, known
from simphi.execute.codegen.protocol import Guard, GuardKind
from simphi.execute.codegen.recorder import Recorder
from simphi.execute.codegen.statements import Run, Statements
from simphi.execute.program.builder import Code
from simphi.execute.program.catalog import Catalog, CompiledFunction, Nest
from simphi.execute.program.intrinsics import IntrinsicEmitter
from simphi.execute.program.protocol import Answer, Event, RegionWord, Word, bit
from simphi.execute.program.reuse_distance import MOST_NOTES
from simphi.execute.program.support import address_of
from simphi.execute.program.vector import LaneByLaneCode, ProgramVectorCode
from simphi.execute.recording import Recording
from simphi.ir import walk
from simphi.ir.nodes import Loop, While
from simphi.ir.outline import AnyLoop, Segment, is_parallel
from simphi.trace.counts import Tally

_LAST_ITERATIONS = 32


class RegionCode(Statements):
    emitter: IntrinsicEmitter
    builder: Code

    def __init__(
        self, unit: CompiledFunction, catalog: Catalog, emitter: IntrinsicEmitter, in_turn: bool
    ) -> None:
        """`in_turn`: the lanes of vector loops run one after another."""
        super().__init__(unit.plan, emitter, None)
        self.unit, self.catalog = unit, catalog
        self.vector_code = LaneByLaneCode if in_turn else ProgramVectorCode
        self._subjects: dict[AnyLoop, int] = {}
        self._counters: dict[int, Any] = {}  # of the current region, by their place in a row
        self._finished: Any = None  # the block where they are added to their row
        self._abandoned: Any = None  # and the one after it

    def record(self, recording: Recording) -> None:
        def reports(loop: Loop) -> Any:
            """A team's call of a loop that it shares is one call."""
            return builder.test(builder.get(Word.THREAD), "==", 0) if is_parallel(loop) else BIT(1)

        builder, self.recorder = self.builder, Recorder(recording, self.emitter, self.iteration_of)
        self.recorder.reports, self.emitter.observe_mask = reports, self.recorder.mask

    def cost(self, loop: AnyLoop, lanes: int) -> int:
        return budget.program_operations(loop.body, lanes)

    def with_fuel(self, call: Callable[[], Any]) -> Any:
        """Makes a call that may spend or refill fuel, and goes on unless it returns 0."""
        builder = self.builder
        builder.put(Word.FUEL, builder.load(self._fuel))
        answer = self.emitter.go_on_if(call())
        builder.store(builder.get(Word.FUEL), self._fuel)
        return answer

    def request(self, event: Event, subject: Any = 0, value: Any = 0) -> Any:
        return self.with_fuel(lambda: self.builder.hook(event, subject, value))

    def spent(self) -> Any:
        return self.builder.sub(self.builder.get(Word.SPENT), self.builder.load(self._fuel))

    def subject(self, loop: AnyLoop) -> int:
        if loop not in self._subjects:
            self._subjects[loop] = len(self.catalog.nests)
            self.catalog.nests.append(Nest(self.unit, loop))
        return self._subjects[loop]

    def refuel(self, loop: AnyLoop) -> None:
        builder, region = self.builder, self.emitter.region
        answer = self.request(
            Event.FUEL, self.subject(region.loop if region else loop), self.loops.index(loop)
        )
        if region:
            self.emitter.close_windows()
            builder.leave_unless(builder.test(answer, "==", Answer.GO), self._abandoned)

    def while_loop(self, loop: While) -> None:
        with self.builder.repeat() as end:
            if self.emitter.lanes:
                self.builder.leave_unless(self.builder.any(self.emitter.mask), end)
            self.iteration(loop)

    def begin_segment(self, segment: Segment) -> None:
        builder, region = self.builder, self.emitter.region
        for tally, amount in self.amounts().items():
            if region:
                counter = self._counters[
                    (segment.number - region.segments.start) * len(Tally) + tally
                ]
                builder.store(builder.add(builder.load(counter), amount), counter)
            else:
                place = self.unit.offset + segment.number * len(Tally) + tally
                builder.bump(builder.get(Word.TALLIES), place, amount)

    def nest(self, loop: AnyLoop) -> None:
        """A loop outside any region: one itself, or one with calls."""
        builder, emitter, trips = self.builder, self.emitter, i64(1)
        if isinstance(loop, Loop):
            guard = Guard(GuardKind.UNKNOWN, loop.position, "This loop's range")
            _, _, trips, *chunk = (emitter.known(operand, guard) for operand in walk.operands(loop))
        if not (is_parallel(loop) or loop in self.plan.outline.regions):
            self._runner(loop)(i64(0), trips)
            return
        subject = self.subject(loop)
        nest, record = (
            self.catalog.nests[subject],
            i64(self.catalog.nests[subject].record.ctypes.data),
        )
        sharing = builder.is_set(builder.get(Word.SHARING)) if is_parallel(loop) else BIT(0)
        with builder.if_then(builder.test(trips, ">", 0)):
            builder.write(record, RegionWord.TRIPS, trips)
            for k, variable in enumerate(nest.entry):
                builder.write(record, RegionWord.VALUES + k, emitter.value(variable))
            builder.write(record, RegionWord.BEGAN, self.spent())
            if is_parallel(loop):
                builder.write(record, RegionWord.CHUNK, chunk[0] if chunk else 0)
                with builder.if_then(
                    builder.and_(sharing, builder.test(builder.get(Word.PLANNED), "==", 0))
                ):
                    self.request(Event.SHARE, subject)
                with builder.if_then(sharing):
                    builder.put(Word.CHUNK, builder.get(Word.THREAD))
            if nest.is_region:
                self._region(nest, subject, record, trips, sharing)
            else:
                self._chunks(nest, subject, record, trips, sharing, self._runner(loop))

    def iteration_begins(self, loop: Loop, iteration: Any, stop: Any) -> None:
        """The end of a thread's chunk meets the start of the next, so it is logged too."""
        builder, emitter = self.builder, self.emitter
        if emitter.region and emitter.region.loop is loop and is_parallel(loop):
            last = builder.sub(stop, i64(1 if walk.loops(loop.body) else _LAST_ITERATIONS))
            is_there, tail = builder.test(iteration, "==", last), builder.get(Word.TAIL)
            with builder.if_then(builder.and_(is_there, builder.is_set(tail)), likely=False):
                builder.put(Word.QUOTA, builder.maximum(builder.get(Word.QUOTA), tail))
                builder.put(Word.TAIL, 0)
                emitter.close_windows()

    def _runner(self, loop: AnyLoop) -> Run:
        return self.runner(loop) if isinstance(loop, Loop) else lambda *_: self.while_loop(loop)

    def _chunks(
        self, nest: Nest, subject: int, record: Any, trips: Any, sharing: Any, run: Run
    ) -> None:
        """Runs the whole loop, this thread's chunks, or the samples that the hook asks for."""
        builder = self.builder
        row = builder.holding(builder.add(record, i64(8 * nest.first_tally)))
        if self.emitter.is_draft and nest.is_region and known(sharing) == 0:
            self._counted(nest, row, lambda: run(i64(0), trips))
            return
        first, stop, more = builder.holding(i64(0)), builder.holding(trips), builder.holding(BIT(1))
        with builder.repeat() as end:
            sampling = builder.is_set(builder.read(record, RegionWord.SAMPLING))
            with builder.if_then(builder.or_(sampling, sharing)):
                with builder.if_else(sampling) as (sampled, shared):
                    with sampled:
                        builder.store(
                            builder.test(self.request(Event.SAMPLE, subject), "==", Answer.GO), more
                        )
                        self.emitter.close_windows()
                    with shared:
                        builder.store(
                            builder.is_set(builder.invoke(address_of("next_chunk"))), more
                        )
                for word, home in ((Word.FIRST, first), (Word.STOP, stop), (Word.ROW, row)):
                    builder.store(builder.get(word), home)
            builder.leave_unless(builder.load(more), end)
            builder.store(BIT(0), more)
            if nest.is_region:
                self._counted(nest, row, lambda: run(builder.load(first), builder.load(stop)))
            else:
                run(builder.load(first), builder.load(stop))

    def _counted(self, nest: Nest, row: Any, run: Callable[[], None]) -> None:
        builder, segments = self.builder, self.plan.outline.segments[nest.segments]
        in_lanes = [
            any(loop in self.plan.vectors for loop in segment.loops) for segment in segments
        ]
        self._counters = {
            k * len(Tally) + tally: builder.holding(i64(0))
            for k, has_lanes in enumerate(in_lanes)
            for tally in (Tally if has_lanes else [Tally.SCALAR])
        }
        self._abandoned = builder.append_basic_block("abandoned")
        run()
        builder.branch(self._finished)
        builder.position_at_end(self._finished)
        for place, counter in self._counters.items():
            builder.bump(builder.load(row), place, builder.load(counter))
        builder.branch(self._abandoned)
        builder.position_at_end(self._abandoned)

    def _announce(self, nest: Nest, subject: int, record: Any, sharing: Any) -> None:
        """Tells the hook of a run that has unknown inputs, or may have to be skipped."""
        builder, unknown = self.builder, i64(0)
        for k, variable in enumerate(nest.inputs):
            own = builder.select(self.emitter.taint_of(variable), i64(bit(k)), i64(0))
            unknown = builder.or_(unknown, own)
        is_eager = builder.is_set(builder.read(record, RegionWord.EAGER))
        is_eager = builder.and_(is_eager, builder.not_(sharing))
        with builder.if_then(builder.or_(builder.is_set(unknown), is_eager), likely=False):
            self.request(Event.ENTER, subject, unknown)

    def _region(self, nest: Nest, subject: int, record: Any, trips: Any, sharing: Any) -> None:
        builder, emitter = self.builder, self.emitter
        if not emitter.is_draft:
            self._announce(nest, subject, record, sharing)
        # An exit goes through the region's end, and from there to its own scope's.
        labels = sorted({way.label for way in walk.escapes((nest.loop,))})
        targets, taken = [self._exits[label] for label in labels], builder.holding(i64(-1))
        self._finished = builder.append_basic_block("finished")
        for number, label in enumerate(labels):
            self._exits[label] = builder.append_basic_block("leaving")
            with builder.goto_block(self._exits[label]):
                builder.store(i64(number), taken)
                builder.branch(self._finished)
        emitter.open_windows(nest)
        room = builder.minimum(builder.read(record, RegionWord.THRESHOLD), i64(4 * MOST_NOTES))
        is_followed = builder.and_(
            builder.is_set(builder.get(Word.FOLLOWER)), builder.not_(sharing)
        )
        builder.put(Word.NOTE_ROOM, builder.select(is_followed, builder.lshr(room, i64(2)), i64(0)))
        builder.put(Word.NOTED, 0)
        self._chunks(nest, subject, record, trips, sharing, self._runner(nest.loop))
        self._report(nest, subject, record, sharing)
        emitter.region = None
        for number, (label, target) in enumerate(zip(labels, targets, strict=True)):
            self._exits[label] = target
            builder.leave_unless(builder.test(builder.load(taken), "!=", number), target)

    def _report(self, nest: Nest, subject: int, record: Any, sharing: Any) -> None:
        """Tells the hook of a run that is long, early or special. Any other is serial work."""
        builder, emitter = self.builder, self.emitter
        length = builder.sub(self.spent(), builder.read(record, RegionWord.BEGAN))
        noted = builder.get(Word.NOTED)
        is_long = builder.or_(
            builder.test(length, ">", builder.read(record, RegionWord.THRESHOLD)),
            builder.and_(
                builder.is_set(noted), builder.test(noted, ">=", builder.get(Word.NOTE_ROOM))
            ),
        )
        is_due = builder.or_(is_long, builder.is_set(builder.read(record, RegionWord.CREDIT)))
        is_asked = builder.is_set(builder.read(record, RegionWord.REPORT))
        spoilt, is_kept = builder.holding(i64(0)), builder.holding(builder.not_(sharing))
        with builder.if_then(builder.or_(is_asked, builder.and_(is_due, builder.not_(sharing)))):
            for k, variable in enumerate(nest.outputs):
                builder.write(record, nest.first_output + k, emitter.first_word(variable))
            answer = self.request(Event.LEAVE, subject, builder.zext(is_long, I64))
            builder.store(builder.test(answer, "==", Answer.OTHER), is_kept)
            builder.store(builder.read(record, RegionWord.SPOILT), spoilt)
        with builder.if_then(builder.load(is_kept)):
            own = builder.add(record, i64(8 * nest.first_tally))
            offset = self.unit.offset + len(Tally) * nest.segments.start
            builder.invoke(address_of("keep_tallies"), own, offset, len(Tally) * nest.shape[0])

        def is_spoilt(output: int) -> Any:
            return builder.is_set(builder.load(spoilt), bit(output))

        for k, variable in enumerate(nest.outputs):
            emitter.set_taint(variable, partial(is_spoilt, k))
