"""Emits the code that fills in a `Recording` while a loop runs.

The addresses of the recording's arrays are constants in the code. Trip counts are kept by reservoir
sampling, with a hash of the call's number in place of chance. Addresses are logged until a log is
full.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir

from simphi.execute.codegen.emitter import Emitter
from simphi.execute.codegen.instructions import BIT, I64, i64
from simphi.execute.recording import ITERATION_BITS, TRIPS_KEPT, Recording, RowLog, Subject, Total
from simphi.ir import walk
from simphi.ir.nodes import Loop, Op, Statement, Var, While
from simphi.ir.outline import AnyLoop, Segment

_SCATTERING = 0x9E3779B97F4A7C15 - 2**64  # multiplying by it mixes a number's bits


class Recorder:
    """Emits the recording code. `Statements` calls it at each loop, iteration and statement."""

    def __init__(
        self,
        recording: Recording,
        emitter: Emitter,
        iteration_of: dict[Loop, Any],
        may_cut: Collection[AnyLoop] = (),
    ) -> None:
        """`may_cut` are the loops whose iterations change nothing that is counted."""
        self._recording, self._emitter, self._builder = recording, emitter, emitter.builder
        self._iteration_of, self._may_cut = iteration_of, may_cut
        self._done: dict[AnyLoop, Any] = {}  # trips so far, of loops that only execution can count
        self._starts: dict[Statement | None, AnyLoop] = {}  # where those count a trip
        self.reports: Callable[[Loop], Any] = lambda _: BIT(1)  # does this thread record a call?
        observe = emitter.observe

        def both(access: walk.Access, pointers: Any) -> None:
            if observe:
                observe(access, pointers)
            self._access(access, pointers)

        emitter.observe = both

    def _total(self, loop: AnyLoop, total: Total) -> Any:
        return self._builder.read(i64(self._recording.totals[loop].ctypes.data), total)

    def _set(self, loop: AnyLoop, total: Total, value: Any) -> None:
        self._builder.write(i64(self._recording.totals[loop].ctypes.data), total, value)

    def _add(self, loop: AnyLoop, total: Total, amount: Any) -> None:
        amount = self._builder.zext(amount, I64)
        self._set(loop, total, self._builder.add(self._total(loop, total), amount))

    # Trips

    def enter(self, loop: AnyLoop) -> Callable[[], None]:
        """Emits the start of a loop's record. Call the result wherever the loop ends."""
        builder, lanes, mask = self._builder, self._emitter.lanes, self._emitter.mask
        self._add(loop, Total.RUNS, i64(1))
        if isinstance(loop, Loop) and not walk.escapes(loop.body):
            with builder.if_then(self.reports(loop)):
                self._calls(loop, self._emitter.value(loop.trips), mask)
            return lambda: None
        zero = ir.Constant(ir.VectorType(I64, lanes.count) if lanes else I64, None)
        done = self._done[loop] = builder.holding(zero)
        self._starts[_start_of_trip(loop)] = loop
        return lambda: self._calls(loop, builder.load(done), mask)

    def statement(self, statement: Statement) -> None:
        """Emits what precedes a statement: a segment's record, or the count of one more trip."""
        outline = self._recording.plan.outline
        if statement in outline.openers:
            self.segment(outline.segment[statement])
        if loop := self._starts.get(statement):
            builder, done, mask = self._builder, self._done[loop], self._emitter.mask
            so_far = builder.load(done)
            if mask is None:
                step = i64(1)
            else:
                step = (
                    builder.population(mask)
                    if so_far.type == I64
                    else builder.zext(mask, so_far.type)
                )
            builder.store(builder.add(so_far, step), done)

    def _calls(self, loop: AnyLoop, trips_by_lane: Any, mask: Any | None) -> None:
        """Records one call of the loop, with its trips, for each active lane."""
        builder = self._builder
        with builder.each_lane(mask) as lane:
            trips, calls = builder.lane(trips_by_lane, lane), self._total(loop, Total.CALLS)
            fewest = builder.minimum(trips, self._total(loop, Total.FEWEST))
            self._set(
                loop,
                Total.FEWEST,
                builder.select(builder.icmp_signed("==", calls, i64(0)), trips, fewest),
            )
            self._set(loop, Total.MOST, builder.maximum(trips, self._total(loop, Total.MOST)))
            self._add(loop, Total.TRIPS, trips)
            self._add(loop, Total.CALLS, i64(1))
            chance = builder.urem(
                builder.lshr(builder.mul(calls, i64(_SCATTERING)), i64(8)),
                builder.add(calls, i64(1)),
            )
            place = builder.select(builder.icmp_signed("<", calls, i64(TRIPS_KEPT)), calls, chance)
            with builder.if_then(builder.icmp_signed("<", place, i64(TRIPS_KEPT))):
                builder.write(i64(self._recording.trips[loop].ctypes.data), place, trips)

    def vector_run(self, loop: Loop, length: Any, opening: Any, wide: Any) -> None:
        """Records how a run of `length` iterations falls into peel, body and remainder.

        `opening` is the number of iterations in its first pass, unless the run is shorter. `wide`
        is false if a run-time test has cut the loop down to one lane.
        """
        builder, lanes = self._builder, i64(self._recording.plan.vectors[loop].lanes)
        self._add(loop, Total.RUNS, i64(1))
        with builder.if_then(wide):
            peel = builder.urem(opening, lanes)
            self._add(loop, Total.WIDE_RUNS, i64(1))
            self._add(loop, Total.WIDE, length)
            self._add(loop, Total.PEELS, builder.icmp_signed(">", peel, i64(0)))
            self._add(loop, Total.PEELED, peel)
            if not walk.escapes(loop.body):
                self._add(loop, Total.REMAINING, builder.urem(builder.sub(length, peel), lanes))

    def stop(self, loop: Loop, first: Any, stop: Any) -> Any:
        """Where a run of the loop stops: early, if it may be cut and its logs need no more."""
        if loop not in self._may_cut:
            return stop
        builder, wanted = self._builder, i64(self._recording.iterations_wanted(loop))
        room = builder.maximum(builder.sub(wanted, self._total(loop, Total.FOLLOWED)), i64(0))
        stop = builder.minimum(stop, builder.add(first, room))
        self._add(loop, Total.FOLLOWED, builder.sub(stop, first))
        return stop

    # Lanes and addresses

    def iteration(self, loop: AnyLoop) -> None:
        self._add(loop, Total.PASSES, i64(1))
        self.segment(self._recording.plan.outline.body[loop])

    def segment(self, segment: Segment) -> None:
        if segment in self._recording.lanes:
            self._record(segment, i64(0), i64(0))

    def mask(self, op: Op) -> None:
        if (subject := (op.operator, op.position)) in self._recording.lanes:
            self._record(subject, i64(0), i64(0))

    def _access(self, access: walk.Access, pointers: Any) -> None:
        if access.site in self._recording.lanes:
            base = access.address.base
            self._record(
                access.site,
                pointers,
                self._emitter.value(base) if isinstance(base, Var) else i64(0),
            )

    def _record(self, subject: Subject, pointers: Any, base: Any) -> None:
        builder, recording, lanes = self._builder, self._recording, self._emitter.lanes
        loop, log = recording.owner[subject], recording.lanes[subject]
        run, passes = self._total(loop, Total.RUNS), self._total(loop, Total.PASSES)
        iterations = (
            lanes.iterations
            if lanes and lanes.iterations
            else self._iteration_of[loop]
            if isinstance(loop, Loop)
            else passes
        )
        turn = builder.read(i64(log.words.ctypes.data), 0)
        with self._each_row(log) as (lane, write):
            own = (builder.lane(x, lane) for x in (pointers, base, run, iterations))
            write(*own, lane, passes, turn)
        if isinstance(subject, int) and subject in recording.watched:
            with self._each_row(recording.watched[subject]) as (lane, write):
                when = builder.add(
                    builder.shl(run, i64(ITERATION_BITS)), builder.lane(iterations, lane)
                )
                write(builder.lane(pointers, lane), when)

    @contextmanager
    def _each_row(self, log: RowLog) -> Iterator[tuple[Any, Callable[..., None]]]:
        """Yields each active lane and a function that appends a row, if all of them fit."""
        builder, words, lanes = self._builder, i64(log.words.ctypes.data), self._emitter.lanes

        def write(*values: Any) -> None:
            length = builder.read(words, 0)
            for column, value in enumerate(values, 1):
                builder.write(
                    words, builder.add(builder.mul(length, i64(log.width)), i64(column)), value
                )
            builder.write(words, 0, builder.add(length, i64(1)))

        last = i64(log.length - (lanes.count if lanes else 1))
        with (
            builder.if_then(builder.icmp_signed("<=", builder.read(words, 0), last), likely=False),
            builder.each_lane(self._emitter.mask) as lane,
        ):
            yield lane, write


def _start_of_trip(loop: AnyLoop) -> Statement | None:
    """The first statement after a `while` loop's own test."""
    tests = [
        k
        for k, s in enumerate(loop.body[:-1], 1)
        if walk.escapes((s,)) and s.position == loop.position
    ]
    return loop.body[tests[0] if tests and isinstance(loop, While) else 0] if loop.body else None
