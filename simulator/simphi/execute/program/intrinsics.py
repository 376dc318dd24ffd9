"""Generates the code of a program's intrinsics, with their loads and stores.

A whole vector is checked as one access. One with a mask or with indices is checked lane by lane,
as if it stood in a vector loop of its own. Each masked instruction counts its active lanes.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from simphi.execute.codegen.arithmetic import llvm_type
from simphi.execute.codegen.emitter import VectorState
from simphi.execute.codegen.instructions import BIT, i64
from simphi.execute.codegen.lanes import Lanes, intrinsic_value, operand_lanes
from simphi.execute.codegen.protocol import Guard, GuardKind
from simphi.execute.program.emitter import ProgramEmitter
from simphi.intrinsics import stage_of
from simphi.ir import walk
from simphi.ir.nodes import Expr, Load, Op, Store, Var
from simphi.ir.operators import is_intrinsic
from simphi.ir.types import Type


class IntrinsicEmitter(ProgramEmitter):
    observe_mask: Callable[[Op], None] | None = None  # is called in the lanes of each masked one
    _lane_pointers: Any = None  # of the access that is being checked lane by lane

    def value(self, expr: Expr) -> Any:
        if not (isinstance(expr, Load) and expr.address.is_lanewise):
            return super().value(expr)
        assert expr.address.vector
        element, (addresses, mask) = expr.address.vector.element, self._locate_lanes(expr)
        loaded = self.builder.load_from(addresses, llvm_type(element), mask)
        return Lanes(self.builder, loaded, element).as_value(expr.type)

    def store(self, store: Store) -> None:
        if not store.address.is_lanewise:
            super().store(store)
            return
        assert store.address.vector
        value = self._lanes_of(store.value, store.address.vector.element).value
        addresses, mask = self._locate_lanes(store)
        self.builder.store_to(addresses, value, mask)

    def first_word(self, variable: Var) -> Any:
        """Its value, or as much of a vector as a word holds."""
        if variable.type.is_vector:
            return self._lanes_of(variable, Type.I64)[:1].as_value(Type.I64)
        return self.value(variable)

    def _lanes_of(self, expr: Expr, element: Type) -> Lanes:
        return Lanes.of(self.builder, self.value(expr), expr.type, element)

    def _operate(self, op: Op, values: list[Any]) -> Any:
        if not is_intrinsic(op.operator):
            return super()._operate(op, values)
        stage, operands = stage_of(op.operator), operand_lanes(self.builder, op, values)
        if stage.mask is not None:
            self._count_lanes(op, operands[stage.mask])
        return intrinsic_value(self.builder, op, operands)

    def _count_lanes(self, op: Op, mask: Lanes) -> None:
        builder, key = self.builder, (self.plan, op.operator, op.position)
        active = (mask if mask.element is Type.BOOL else mask.as_integers < 0).value
        counts = i64(self.catalog.masks.setdefault(key, np.zeros(2, np.int64)).ctypes.data)
        builder.bump(counts, 0, builder.population(active))
        builder.bump(counts, 1, mask.count)
        if self.observe_mask:
            with self._in_lanes(active):
                self.observe_mask(op)

    def _operands(self, op: Op) -> list[Any]:
        """An intrinsic's scalars stay scalars."""
        return (
            [*map(self.value, op.operands)] if is_intrinsic(op.operator) else super()._operands(op)
        )

    @contextmanager
    def _in_lanes(self, mask: Any) -> Iterator[None]:
        self.lanes = VectorState(mask.type.count, self.builder.holding(mask), BIT(1), {})
        yield
        self.lanes = None

    def _pointers(self, access: walk.Access) -> Any:
        if self._lane_pointers is not None:
            return self._lane_pointers
        pointer, vector = super()._pointers(access), access.address.vector
        if vector and vector.alignment > 1 and not vector.indices:
            past = self.builder.and_(pointer, i64(vector.alignment - 1))
            guard = Guard(GuardKind.MISALIGNED_VECTOR, access.position, access.address.text)
            self.check(self.builder.is_set(past), guard, past, i64(vector.alignment))
        return pointer

    def _asked_once(self, access: walk.Access, pointers: Any, flags: Any) -> Any:
        if not self.lanes:
            return super()._asked_once(access, pointers, flags)
        builder = self.builder
        real, taint = builder.holding(pointers), builder.holding(self._taint)
        with builder.each_lane(self.mask) as lane:
            self._taint = builder.load(taint)
            found = super()._asked_once(access, builder.lane(pointers, lane), flags)
            builder.store(builder.insert_element(builder.load(real), found, lane), real)
            builder.store(self._taint, taint)
        self._taint = builder.load(taint)
        return builder.load(real)

    def _locate_lanes(self, access: walk.Access) -> tuple[Any, Any]:
        """The real address of each lane, and the mask."""
        builder, address, vector = self.builder, access.address, access.address.vector
        assert vector
        first = self._pointers(replace(access, address=address.start))
        offsets = Lanes(builder, builder.lane_numbers(vector.lanes), Type.I64) * vector.element.size
        if vector.indices:
            last = address.unmasked.subscripts[-1]
            guard = Guard(GuardKind.UNKNOWN, access.position, f"The address of {address.text}")
            indices = Lanes.of(
                builder, self.known(last.index, guard), last.index.type, vector.indices
            )
            scale = builder.splat(self.value(last.stride), vector.lanes)
            offsets = indices[: vector.lanes].to(Type.I64) * Lanes(builder, scale, Type.I64)
        mask = offsets.booleans([1] * vector.lanes)
        if address.mask:
            mask = self._lanes_of(address.mask, Type.BOOL)[: vector.lanes]
        self._lane_pointers = builder.add(builder.splat(first, vector.lanes), offsets.value)
        with self._in_lanes(mask.value):
            found = self._locate(access)
        self._lane_pointers = None
        return found
