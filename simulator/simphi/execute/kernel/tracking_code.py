"""The value code, extended to mark each element that it reads or writes.

The marks tell the offload runtime exactly which bytes a kernel needed and which it changed.
"""

from enum import IntFlag
from typing import Any

from simphi.execute.codegen.instructions import I8, i64
from simphi.execute.codegen.protocol import Entry
from simphi.execute.kernel.value_code import ValueCode
from simphi.ir import walk
from simphi.ir.nodes import Store


class ElementMark(IntFlag):
    """The bits of the byte that is kept for each element."""

    READ = 1  # before any write
    WRITTEN = 2
    UNUSED = 4  # not read since it was last written


class TrackingCode(ValueCode):
    """Computes the values, and updates an element's mark at each access."""

    def observe(self, access: walk.Access, pointers: Any) -> None:
        super().observe(access, pointers)
        builder, emitter = self.builder, self.emitter
        with builder.each_lane(emitter.mask) as lane, emitter.outside_lanes():
            pointer = builder.lane(pointers, lane)
            first = builder.add(
                emitter.entry(pointer, Entry.MARKS), emitter.element_number(pointer)
            )
            count = builder.lshr(
                i64(walk.element_size(access)), emitter.entry(pointer, Entry.SHIFT)
            )
            with builder.count(first, builder.add(first, count)) as address:
                self._mark(address, isinstance(access, Store))

    def _mark(self, address: Any, is_store: bool) -> None:
        builder = self.builder
        mark = builder.load_from(address, I8, None)
        if is_store:
            mark = builder.or_(mark, I8(int(ElementMark.WRITTEN | ElementMark.UNUSED)))
        else:
            used = builder.and_(mark, I8(int(ElementMark.READ | ElementMark.WRITTEN)))
            mark = builder.select(
                builder.icmp_unsigned("==", mark, I8(0)), I8(int(ElementMark.READ)), used
            )
        builder.store_to(address, mark, None)
