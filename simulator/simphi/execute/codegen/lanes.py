"""The vectors on which the table of intrinsics computes, as LLVM values with Python's operators.

A scalar is a vector of one lane, and a mask a vector of booleans. A Python number beside a vector
stands for that number in every lane.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import nan
from typing import Any

from llvmlite import ir

from simphi.execute.codegen import arithmetic
from simphi.execute.codegen.arithmetic import llvm_type
from simphi.execute.codegen.instructions import I32
from simphi.intrinsics import Operand, stage_of
from simphi.ir.build import DERIVED
from simphi.ir.constants import constant
from simphi.ir.nodes import Const, Op
from simphi.ir.operators import COMPARISONS
from simphi.ir.types import Type


def _bits(element: Type) -> int:
    return 1 if element is Type.BOOL else 8 * element.size


def _operator(name: str, is_reflected: bool = False) -> Callable[[Lanes, Any], Any]:
    return lambda a, b: a.like(b).apply(name, a) if is_reflected else a.apply(name, b)


class Lanes:
    def __init__(self, builder: Any, value: Any, element: Type) -> None:
        self._builder, self.value, self.element = builder, value, element
        self.count: int = value.type.count

    @classmethod
    def of(cls, builder: Any, value: Any, type: Type, element: Type) -> Lanes:
        """The bits of an IR value, as lanes of the element."""
        lanes = llvm_type(element, _bits(type) // _bits(element))
        return cls(builder, builder.bitcast(value, lanes), element)

    def as_value(self, type: Type) -> Any:
        """The IR value with these bits, and zeros above them."""
        wanted = _bits(type) // _bits(self.element)
        whole = self.pick([k if k < self.count else None for k in range(wanted)])
        return self._builder.bitcast(whole.value, llvm_type(type))

    def _new(self, value: Any, element: Type | None = None) -> Lanes:
        return Lanes(self._builder, value, element or self.element)

    def like(self, given: Lanes | float | Sequence[float]) -> Lanes:
        """A vector of this type, from a number for all lanes or for each."""
        if isinstance(given, Lanes):
            return given
        numbers = given if isinstance(given, Sequence) else [given] * self.count
        scalar = llvm_type(self.element)
        each = [arithmetic.constant(scalar, constant(self.element, x).value) for x in numbers]
        return self._new(ir.Constant(llvm_type(self.element, len(each)), each))

    def booleans(self, bits: Sequence[int]) -> Lanes:
        return self._new(ir.Constant(llvm_type(Type.BOOL, len(bits)), list(bits)), Type.BOOL)

    @property
    def invalid(self) -> Lanes:
        """The NaN that an invalid operation gives."""
        return self.like(nan).apply("copysign", -1.0)

    # Arithmetic

    def apply(self, operator: str, *others: Lanes | float, result: Type | None = None) -> Lanes:
        """An operator of the IR, in each lane."""
        result = Type.BOOL if operator in COMPARISONS else result or self.element
        op = Op(result, operator, (Const(self.element, 0),), DERIVED)
        values = [self.value, *(self.like(other).value for other in others)]
        return self._new(arithmetic.apply(self._builder, op, values), result)

    __add__, __sub__, __mul__, __truediv__ = map(_operator, ("add", "sub", "mul", "div"))
    __and__, __or__, __xor__ = map(_operator, ("and", "or", "xor"))
    __lshift__, __rshift__, __rtruediv__ = (
        _operator("shl"),
        _operator("shr"),
        _operator("div", True),
    )
    __lt__, __le__, __gt__, __ge__ = map(_operator, ("lt", "le", "gt", "ge"))
    __eq__, __ne__ = map(_operator, ("eq", "ne"))

    def __neg__(self) -> Lanes:
        return self.apply("neg")

    def __invert__(self) -> Lanes:
        return self.apply("not")

    def fused(self, factor: Lanes, addend: Lanes) -> Lanes:
        values = self.value, factor.value, addend.value
        return self._new(arithmetic.fused(self._builder, self.element, values))

    @property
    def is_nan(self) -> Lanes:
        return self.apply("ne", self)

    def where(self, yes: Any, no: Any) -> Lanes:
        """For a mask: the lanes of `yes` that are active, and the others of `no`."""
        model: Lanes = yes if isinstance(yes, Lanes) else no
        yes, no = model.like(yes), model.like(no)
        return model._new(self._builder.select(self.value, yes.value, no.value))

    # Types

    def to(self, element: Type) -> Lanes:
        """The same numbers."""
        return self.apply("cast", result=element)

    def view(self, element: Type) -> Lanes:
        """The same bits."""
        lanes = llvm_type(element, self.count * _bits(self.element) // _bits(element))
        return self._new(self._builder.bitcast(self.value, lanes), element)

    @property
    def as_integers(self) -> Lanes:
        return self.view(Type(f"int{_bits(self.element)}"))

    @property
    def as_unsigned(self) -> Lanes:
        return self.view(Type(f"uint{_bits(self.element)}"))

    @property
    def as_word(self) -> Lanes:
        """A mask as one number."""
        return Lanes.of(self._builder, self.as_value(Type.U64), Type.U64, Type.U64)

    # Moves

    def pick(self, numbers: Sequence[int | None], more: Lanes | None = None) -> Lanes:
        """Lanes by their numbers, which go on in `more`. None stands for 0."""
        if more is not None and None in numbers:
            return self.joined(more).pick(numbers)
        if more is None and list(numbers) == list(range(self.count)):
            return self
        chosen = [self.count if k is None else k for k in numbers]
        second = ir.Constant(self.value.type, None) if more is None else more.value
        order = ir.Constant(ir.VectorType(I32, len(chosen)), chosen)
        return self._new(self._builder.shuffle_vector(self.value, second, order))

    def __getitem__(self, part: slice) -> Lanes:
        return self.pick(range(self.count)[part])

    def joined(self, more: Lanes) -> Lanes:
        longest = max(self.count, more.count)
        a, b = (x.pick([k if k < x.count else None for k in range(longest)]) for x in (self, more))
        return a.pick([*range(self.count), *range(longest, longest + more.count)], b)

    def with_lowest(self, other: Lanes) -> Lanes:
        lowest = other.view(self.element).pick([0] * self.count)
        return self.pick([self.count, *range(1, self.count)], lowest)

    def permuted(self, numbers: Lanes) -> Lanes:
        """Lanes by numbers that only the run knows, of which the lowest bits count."""
        builder, wrapped = self._builder, numbers.apply("and", self.count - 1).value
        result = ir.Constant(llvm_type(self.element, numbers.count), None)
        for lane in map(I32, range(numbers.count)):
            chosen = builder.extract_element(self.value, builder.extract_element(wrapped, lane))
            result = builder.insert_element(result, chosen, lane)
        return self._new(result)


def operand_lanes(builder: Any, op: Op, values: Sequence[Any]) -> list[Any]:
    """The operands of an intrinsic, as its stage takes them."""

    def taken(parameter: Operand, operand: Any, value: Any) -> Lanes | int:
        if parameter.kind == "constant":
            return int(operand.value)
        lanes = Lanes.of(builder, value, operand.type, parameter.element)
        return lanes[: parameter.lanes or None]

    return list(map(taken, stage_of(op.operator).parameters, op.operands, values))


def intrinsic_value(builder: Any, op: Op, operands: Sequence[Any]) -> Any:
    return stage_of(op.operator).compute(*operands).as_value(op.type)
