"""A program's vector loops, whose affine accesses are checked once, before the loop."""

from collections.abc import Callable
from functools import reduce
from typing import Any

from simphi.execute.codegen.arithmetic import constant, llvm_type
from simphi.execute.codegen.emitter import VectorState
from simphi.execute.codegen.instructions import i64
from simphi.execute.codegen.protocol import Guard, GuardKind
from simphi.execute.codegen.vector import FIRST, LAST, NO_OVERFLOW, AffineAccess, VectorCode
from simphi.execute.program.emitter import ProgramEmitter
from simphi.execute.program.protocol import Word
from simphi.execute.program.support import address_of
from simphi.ir import walk
from simphi.ir.build import op
from simphi.ir.nodes import Op
from simphi.ir.types import Type
from simphi.vectorize.analysis.accesses import Stride
from simphi.vectorize.analysis.scalars import Reduction


def _is_checked(reduction: Reduction) -> bool:
    """Whether it is a signed sum or product."""
    parts = (x for update in reduction.updates for x in walk.expressions(update))
    own = (x for x in parts if isinstance(x, Op) and reduction.variable in x.operands)
    return reduction.operator in ("add", "mul") and any(x.is_checked for x in own)


class ProgramVectorCode(VectorCode):
    _emitter: ProgramEmitter

    def _check_streams(self, trips: Any) -> tuple[list[AffineAccess], Any]:
        builder, emitter = self._builder, self._emitter
        streams, tests = [], [builder.icmp_signed("<", trips, i64(NO_OVERFLOW))]
        for form in self._vector.forms.values():
            if not (form.known_at_entry and form.address):
                continue
            stride = form.address.slope.expression()
            tests += map(
                emitter.value, (op("lt", stride, NO_OVERFLOW), op("gt", stride, -NO_OVERFLOW))
            )
            for bound in form.access.address.bounds:
                index, extent = form.indices[bound.axis], form.extents[bound.axis]
                assert index and extent
                ends = [index.at(end) for end in (FIRST, LAST)]
                within = op("ge", op("min", *ends), 0), op("lt", op("max", *ends), extent)
                tests += map(emitter.value, within)
            first, last = (emitter.value(form.address.at(end)) for end in (FIRST, LAST))
            emitter.swept.add(form.access.site)
            inside, to_real = emitter.window_for(form.access, first, last)
            tests.append(inside)
            start = emitter.value(form.address.first.expression())
            streams.append(AffineAccess(form, start, emitter.value(stride), to_real))
            if self._vector.promised_aligned and form.stride is Stride.UNIT:
                width = min(form.size * self._vector.lanes, emitter.line_size)
                offset = builder.and_(first, i64(width - 1))
                guard = Guard(GuardKind.MISALIGNED, form.access.position, form.access.address.text)
                emitter.check(builder.icmp_signed("!=", offset, i64(0)), guard, offset)
        self._streams = streams
        return streams, reduce(builder.and_, tests)

    def _by_bounds(
        self,
        in_bounds: Any,
        streams: list[AffineAccess],
        emit: Callable[[list[AffineAccess]], None],
    ) -> None:
        """A draft lacks the checked passes, unless a condition may keep an access in bounds."""
        emitter, sites = self._emitter, self._emitter.plan.outline.site
        is_conditional = any(sites[x.form.access.site].conditional for x in streams)
        # The first accesses are logged one by one, and so are those of a traced site.
        traced = emitter.region.traces if emitter.region else {}
        is_logged = emitter.catalog.logs_accesses or any(
            x.form.access.site in traced for x in streams
        )
        if not emitter.is_draft or (is_conditional and not is_logged):
            super()._by_bounds(in_bounds, streams, emit)
        elif is_logged:
            emit([])
        else:
            emitter.outgrow_if(self._builder.not_(in_bounds))
            emit(streams)

    @property
    def _is_streaming(self) -> bool:
        return not self._emitter.is_draft and super()._is_streaming

    def _open_lanes(self, wide: Any) -> VectorState:
        """A signed sum is also kept in doubles, which show at the end whether it overflowed."""
        emitter, lanes = self._emitter, super()._open_lanes(wide)
        emitter.looks_ahead = bool(self._vector.lookahead.exits)
        for reduction in self._vector.scalars.reductions if emitter.checks else ():
            if reduction.operator == "add" and _is_checked(reduction):
                nothing = constant(llvm_type(Type.F64, lanes.count), 0)
                emitter.sums[reduction.variable] = self._builder.holding(nothing)
        return lanes

    def _close_lanes(self, lanes: VectorState) -> None:
        builder, emitter, double = self._builder, self._emitter, llvm_type(Type.F64)
        sums, emitter.sums, emitter.looks_ahead = emitter.sums, {}, False
        exact: dict[Reduction, Any] = {}
        for reduction in filter(
            _is_checked, self._vector.scalars.reductions if emitter.checks else ()
        ):
            variable, step = (
                reduction.variable,
                builder.fadd if reduction.variable in sums else builder.fmul,
            )
            parts = builder.load(sums.get(variable) or lanes.variables[variable])
            parts = (
                parts
                if variable in sums
                else builder.sitofp(parts, llvm_type(Type.F64, lanes.count))
            )
            each = (builder.lane(parts, i64(lane)) for lane in range(lanes.count))
            exact[reduction] = reduce(step, each, builder.sitofp(emitter.value(variable), double))
        super()._close_lanes(lanes)
        for reduction, total in exact.items():
            variable = reduction.variable
            lost = builder.fsub(total, builder.sitofp(emitter.value(variable), double))
            bad = builder.fcmp_ordered(
                ">", builder.fmul(lost, lost), double(4.0 ** (8 * variable.type.size - 1))
            )
            emitter.overflow(bad, variable.type, reduction.updates[0].position)

    def _ran(self, first: Any, stop: Any) -> None:
        """One note for each affine access tells the follower of all its iterations."""
        builder = self._emitter.builder
        with builder.if_then(
            builder.test(builder.get(Word.NOTED), "<", builder.get(Word.NOTE_ROOM))
        ):
            for done, stream in enumerate(self._streams):
                builder.invoke(
                    address_of("note"),
                    self._emitter.use_of(stream.form.access),
                    builder.add(stream.first, builder.mul(first, stream.stride)),
                    stream.stride,
                    builder.sub(stop, first),
                    len(self._streams) - done,
                )


class LaneByLaneCode(ProgramVectorCode):
    """The serial order of all accesses, with the same partial results as the lanes have."""

    @property
    def _is_streaming(self) -> bool:
        return False

    def _under(self, mask: Any, body: Callable[[Any], None]) -> None:
        builder = self._builder
        with builder.each_lane(mask) as lane:
            numbers = builder.lane_numbers(self._vector.lanes)
            body(builder.icmp_signed("==", *builder.alike(numbers, lane)))
