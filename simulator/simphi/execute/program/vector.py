"""A program's vector loops, whose affine accesses are checked once, before the loop."""

from collections.abc import Callable
from functools import reduce
from typing import Any

from simphi.execute.codegen.builder import i64
from simphi.execute.codegen.protocol import Guard, GuardKind
from simphi.execute.codegen.vector import FIRST, LAST, NO_OVERFLOW, AffineAccess, VectorCode
from simphi.execute.program.emitter import ProgramEmitter
from simphi.execute.program.protocol import Word
from simphi.execute.program.support import address_of
from simphi.ir.build import op
from simphi.vectorize.analysis.accesses import Stride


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
