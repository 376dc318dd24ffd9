"""Generates the code of one loop that runs in SIMD lanes.

Before the loop, the code makes the vectorizer's run-time test for overlap, and checks the first and
last address of each affine access, so that the body need not check those in every lane. Each lane
then gets its own copy of the variables that the loop assigns.

The loop runs in passes of one vector, each under a mask. The first pass may be short, to bring one
access to an aligned address, and the last takes the remainder. Afterwards the lanes of each
reduction are combined in pairs, and any other scalar that is still needed takes its value from the
last iteration that set it.
"""

from collections.abc import Callable, Iterator, Set
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any, NamedTuple, Protocol

from llvmlite import ir

from simphi.execute.codegen.arithmetic import constant, llvm_type
from simphi.execute.codegen.emitter import Direct, Emitter, VectorState
from simphi.execute.codegen.instructions import BIT, I8, I64, i64
from simphi.execute.codegen.lookahead import AcrossLanes
from simphi.execute.codegen.protocol import Entry, StateWord
from simphi.execute.codegen.recorder import Recorder
from simphi.ir import flow, walk
from simphi.ir.build import all_of, op
from simphi.ir.nodes import Assign, Block, Loop, Store, Var
from simphi.ir.types import Type
from simphi.vectorize.analysis.accesses import Form, Stride
from simphi.vectorize.analysis.polynomial import Polynomial
from simphi.vectorize.analysis.scalars import Reduction
from simphi.vectorize.vector_loop import VectorLoop

FIRST, LAST = Var(Type.I64, "#first"), Var(Type.I64, "#last")
NO_OVERFLOW = 2**31  # below this, a stride times a trip count cannot wrap around


@dataclass(frozen=True)
class AffineAccess:
    """An affine access, as found before the loop."""

    form: Form
    first: Any  # its pointer in iteration 0
    stride: Any
    to_real: Any


class _Span(NamedTuple):
    """The iterations of one run, and how many the first pass and each later one take."""

    first: Any
    stop: Any
    opening: Any
    width: Any


def combine(emitter: Emitter, reduction: Reduction, left: Any, right: Any) -> Any:
    names = [Var(reduction.variable.type, name) for name in ("#left", "#right")]
    emitter.bound |= zip(names, (left, right), strict=True)
    with emitter.outside_lanes():
        return emitter.value(reduction.combined(*names))


def _offset(form: Form) -> int:
    """The constant part of an affine access's address."""
    assert form.address
    return form.address.first.modulo(64).terms.get((), 0)


class BodyEmitter(Protocol):
    """What emits the statements of a vector loop."""

    emitter: Emitter
    recorder: Recorder | None

    def iteration(self, loop: Loop) -> None: ...
    def needs(self, places: Set[flow.Place]) -> bool: ...
    def plain(self, block: Block) -> None: ...
    def catching_exits(self, loop: Loop, lanes: int) -> AbstractContextManager[list[Any]]: ...


class VectorCode:
    """Emits the body for addresses all checked beforehand, and again with checks in each lane.

    If a run-time test fails, that code runs one lane wide. A loop that looks ahead, or that has
    another order than the source's, has a plain twin for that.
    """

    def __init__(self, body: BodyEmitter, loop: Loop, vector: VectorLoop, one_lane: bool) -> None:
        self._emitter, self._builder = body.emitter, body.emitter.builder
        self._loop, self._vector, self._body = loop, vector, body
        self._one_lane = one_lane
        self._left: list[Any] = []  # masks of the lanes that have left the loop
        self._promises_hold: Any = None  # by a test before the loop

    def run(self, first: Any, stop: Any, peels: bool) -> None:
        builder, emitter, vector = self._builder, self._emitter, self._vector
        with (
            builder.if_then(builder.icmp_signed("<", first, stop)),
            self._body.catching_exits(self._loop, vector.lanes) as self._left,
        ):
            with emitter.outside_lanes():
                emitter.bound |= {FIRST: first, LAST: builder.sub(stop, i64(1))}
                wide = BIT(0) if self._one_lane else emitter.value(vector.safe_if)
                self._promises_hold = emitter.value(
                    all_of(p.dependence.absent_if for p in vector.promises)
                )
                streams, in_bounds = self._check_streams(builder.sub(stop, first))
                wide = builder.and_(wide, in_bounds) if vector.lookahead.exits else wide
                lanes = self._open_lanes(wide)
            width = builder.select(wide, i64(lanes.count), i64(1))
            opening = builder.minimum(self._peel(streams, first, stop), width) if peels else width
            if recorder := self._body.recorder:
                recorder.vector_run(self._loop, builder.sub(stop, first), opening, wide)
                stop = recorder.stop(self._loop, first, stop)

            def emit(how: VectorLoop, direct: list[AffineAccess]) -> None:
                own = replace(lanes, direct={}, order=how.order, serial=how.serial)
                self._passes(how, own, direct, _Span(first, stop, opening, width))

            def both_ways() -> None:
                self._by_bounds(in_bounds, streams, partial(emit, vector))

            if (vector.lookahead or vector.order) and (vector.tested or vector.lookahead.exits):
                with builder.if_else(wide, likely=True) as (in_lanes, twin):
                    with in_lanes:
                        emit(vector, streams) if vector.lookahead.exits else both_ways()
                    with twin:
                        emit(vector.plain, [])
            else:
                both_ways()
            self._close_lanes(lanes)

    def _by_bounds(
        self,
        in_bounds: Any,
        streams: list[AffineAccess],
        emit: Callable[[list[AffineAccess]], None],
    ) -> None:
        """Emits the passes twice: with these accesses unchecked, and with them checked."""
        if not streams:
            emit([])
            return
        with self._builder.if_else(in_bounds, likely=True) as arms:
            for arm, direct in zip(arms, (streams, []), strict=True):
                with arm:
                    emit(direct)

    def _check_streams(self, trips: Any) -> tuple[list[AffineAccess], Any]:
        """The affine accesses, and whether all stay in bounds in all these iterations."""
        builder, value = self._builder, self._emitter.value
        forms, tests = [], [builder.icmp_signed("<", trips, i64(NO_OVERFLOW))]
        for form in self._vector.forms.values():
            if not (form.known_at_entry and form.address and form.base):
                continue
            forms.append(form)
            stride = form.address.slope.expression()
            tests.append(value(op("lt", op("max", stride, op("neg", stride)), NO_OVERFLOW)))
            tests.append(value(op("gt", stride, -NO_OVERFLOW)))
            for end in (FIRST, LAST):
                for index, extent in zip(form.indices, form.extents, strict=True):
                    assert index and extent
                    lowest = op("neg", extent) if index.slope.constant == 0 else 0
                    inside = op("ge", index.at(end), lowest), op("lt", index.at(end), extent)
                    tests += map(value, inside)
        in_bounds = builder.holding(reduce(builder.and_, tests))
        windows = builder.read(self._emitter.state, StateWord.WINDOWS)
        with builder.if_then(builder.icmp_signed("!=", windows, i64(0)), likely=False):
            builder.store(reduce(builder.and_, self._within(forms, in_bounds)), in_bounds)
        return list(map(self._stream, forms)), builder.load(in_bounds)

    def _stream(self, form: Form) -> AffineAccess:
        """Made after the tests, since pointers that live through those are spilled to the stack."""
        assert form.base and form.address
        value, offset = self._emitter.value, _offset(form)
        rest = value((form.address.first - Polynomial.of(offset)).expression())
        first, stride = self._builder.add(rest, i64(offset)), form.address.slope.expression()
        to_real = self._emitter.entry(value(form.base), Entry.TO_REAL)
        return AffineAccess(form, first, value(stride), to_real)

    def _within(self, forms: list[Form], in_bounds: Any) -> Iterator[Any]:
        emitter = self._emitter
        yield self._builder.load(in_bounds)
        for form in forms:
            assert form.base and form.address
            for end in (FIRST, LAST):
                pointer = emitter.value(form.address.at(end))
                yield emitter.within(emitter.value(form.base), pointer, form.size)

    def _peel(self, streams: list[AffineAccess], first: Any, stop: Any) -> Any:
        """The iterations of the first pass, as `VectorLoop.passes` counts them."""
        builder, lanes = self._builder, self._vector.lanes
        anchor = next((s for s in streams if s.form is self._vector.anchor), None)
        if anchor is None:
            return i64(lanes)
        pointer = builder.add(anchor.first, builder.mul(first, anchor.stride))
        ahead = builder.lshr(builder.neg(pointer), i64(anchor.form.size.bit_length() - 1))
        peel = builder.and_(ahead, i64(lanes - 1))
        long = builder.icmp_signed(">=", builder.sub(stop, first), i64(self._vector.peeled_from))
        needed = builder.and_(long, builder.icmp_signed(">", peel, i64(0)))
        return builder.select(needed, peel, i64(lanes))

    def _open_lanes(self, wide: Any) -> VectorState:
        """Gives each lane its own copy of the variables that the loop assigns."""
        builder, loop, count = self._builder, self._loop, self._vector.lanes
        scalars = self._vector.scalars
        starts = {r.variable: r.start for r in scalars.reductions}
        starts |= {variable: variable for variable in scalars.last_values}
        passed = self._vector.passed
        carried = (*passed, *(carry.variable for carry in self._vector.lookahead.carries))
        running = {variable: builder.holding(self._emitter.value(variable)) for variable in carried}
        variables = {}
        for variable in sorted(walk.assigned((loop,)), key=repr):
            variables[variable] = builder.local(llvm_type(variable.type, count))
            if variable in starts:
                start = builder.splat(self._emitter.value(starts[variable]), count)
                builder.store(start, variables[variable])
        never = ir.Constant(ir.VectorType(I64, count), None)
        last_set = {variable: builder.holding(never) for variable in scalars.last_values}
        inner = walk.assigned(tuple(s for s in loop.body if not isinstance(s, Assign)))
        mask = builder.local(ir.VectorType(BIT, count))
        blended = frozenset(inner | starts.keys())
        return VectorState(
            count,
            mask,
            wide,
            variables,
            last_set=last_set,
            blended=blended,
            running=running,
            passed=frozenset(passed),
        )

    def _passes(
        self, vector: VectorLoop, lanes: VectorState, streams: list[AffineAccess], span: _Span
    ) -> None:
        builder, emitter, loop = self._builder, self._emitter, self._loop
        first, stop, opening, width = span
        ahead, across = vector.lookahead, AcrossLanes(emitter, lanes, self._body.plain)
        numbers = builder.lane_numbers(lanes.count)
        position, length = builder.holding(first), builder.holding(opening)
        start, step = (
            builder.splat(emitter.value(x), lanes.count) for x in (loop.start, loop.step)
        )

        def one_pass(at: Any, mask: Any) -> None:
            lanes.iterations = builder.add(builder.splat(at, lanes.count), numbers)
            for stream in streams:
                lanes.direct[stream.form.access.site] = self._addresses(stream, at, numbers)
            builder.store(mask, lanes.mask)
            emitter.lanes = lanes
            emitter.assign(loop.index, builder.add(start, builder.mul(step, lanes.iterations)))
            for carry in ahead.carries:
                if self._body.needs({carry.variable}):
                    across.carry(carry)
            if ahead.exits:
                builder.store(mask := across.until_exit(ahead.exits), lanes.mask)
            if ahead.keys:
                across.in_rounds(ahead.keys, lambda part: self._under(part, run_body))
            else:
                self._under(mask, run_body)
            emitter.lanes = None

        def run_body(mask: Any) -> None:
            builder.store(mask, lanes.mask)
            self._body.iteration(loop)
            if vector.promises:
                with builder.if_then(builder.not_(self._promises_hold), likely=False):
                    across.watch(vector.promises)

        with builder.repeat() as end:
            if streams and self._is_streaming:
                self._whole_vectors(one_pass, position, builder.load(length), stop)
            at = builder.load(position)
            builder.leave_unless(builder.icmp_signed("<", at, stop), end)
            active = builder.minimum(builder.load(length), builder.sub(stop, at))
            one_pass(at, builder.first_lanes(active, lanes.count))
            builder.store(builder.add(at, builder.load(length)), position)
            builder.store(width, length)
            for left in self._left:
                builder.leave_unless(builder.not_(builder.any(builder.load(left))), end)
        self._ran(first, builder.minimum(builder.load(position), stop))

    def _ran(self, first: Any, stop: Any) -> None:
        """A subclass hears here, after the passes, which iterations they have covered."""

    def _under(self, mask: Any, body: Callable[[Any], None]) -> None:
        body(mask)

    @property
    def _is_streaming(self) -> bool:
        """Whether the body is so plain that working out its mask would be much of its time."""
        simple = all(isinstance(statement, Assign | Store) for statement in self._loop.body)
        forms = self._vector.forms.values()
        plain = (form.stride is Stride.UNIT or form.is_broadcast for form in forms)
        return (
            simple
            and not self._vector.serial
            and all(plain)
            and all(form.known_at_entry for form in forms)
        )

    def _whole_vectors(
        self, one_pass: Callable[[Any, Any], None], position: Any, length: Any, stop: Any
    ) -> None:
        builder, count = self._builder, self._vector.lanes
        with builder.if_then(builder.icmp_signed("==", length, i64(count))):
            last = builder.sub(stop, i64(count))
            with builder.repeat() as end:
                at = builder.load(position)
                builder.leave_unless(builder.icmp_signed("<=", at, last), end)
                one_pass(at, ir.Constant(ir.VectorType(BIT, count), [1] * count))
                builder.store(builder.add(at, i64(count)), position)

    def _addresses(self, stream: AffineAccess, at: Any, numbers: Any) -> Direct:
        builder, form = self._builder, stream.form
        moved, offset = builder.mul(at, stream.stride), i64(_offset(form))
        offsets = builder.mul(*builder.alike(numbers, stream.stride))
        pointers = builder.add(*builder.alike(builder.add(stream.first, moved), offsets))
        if form.stride is not Stride.UNIT and not form.is_broadcast:
            return Direct(pointers, builder.add(*builder.alike(pointers, stream.to_real)), False)
        # With the offset added last, a[i - 1] and a[i + 1] share a register.
        start = builder.add(builder.sub(stream.first, offset), stream.to_real)
        start = builder.inttoptr(start, I8.as_pointer())
        address = builder.ptrtoint(builder.gep(builder.gep(start, [moved]), [offset]), I64)
        return Direct(pointers, address, form.is_broadcast)

    def _close_lanes(self, lanes: VectorState) -> None:
        builder, emitter = self._builder, self._emitter
        for reduction in self._vector.scalars.reductions:
            partials = builder.load(lanes.variables[reduction.variable])
            parts = [builder.lane(partials, i64(lane)) for lane in range(lanes.count)]
            while len(parts) > 1:
                half = len(parts) // 2
                parts = [
                    combine(emitter, reduction, parts[k], parts[k + half]) for k in range(half)
                ]
            total = combine(emitter, reduction, emitter.value(reduction.variable), parts[0])
            emitter.assign(reduction.variable, total)
        for variable, stamps in lanes.last_set.items():
            latest = builder.holding(constant(I64, 0))
            with builder.count(i64(0), i64(lanes.count)) as lane:
                stamp = builder.lane(builder.load(stamps), lane)
                with builder.if_then(builder.icmp_signed(">", stamp, builder.load(latest))):
                    builder.store(stamp, latest)
                    value = builder.lane(builder.load(lanes.variables[variable]), lane)
                    emitter.assign(variable, value)
