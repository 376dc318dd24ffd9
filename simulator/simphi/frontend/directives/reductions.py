"""Translates a `reduction` clause: the value that each copy starts with, and how they combine."""

from collections.abc import Callable
from functools import partial

import numpy as np

from simphi.frontend.directives.directive import Clause, Node
from simphi.frontend.directives.language import Language
from simphi.frontend.lowering import conversions, operators, places
from simphi.frontend.lowering.problems import SourceError, Unsupported, bad_pragma
from simphi.frontend.lowering.types import (
    BYTES,
    INT,
    SIZE,
    Array,
    DataType,
    Number,
    Pointer,
    Struct,
    is_complex,
)
from simphi.frontend.lowering.values import Place, Value, integer, number
from simphi.ir.constants import constant
from simphi.ir.constructs import STACK
from simphi.ir.nodes import Call, Expr
from simphi.ir.types import Type

_STARTS = {"+": 0, "-": 0, "|": 0, "^": 0, "||": 0, "*": 1, "&&": 1, "==": 1, "&": -1}


class ReductionItem:
    """One item of a clause. A section of an array stands for the whole array."""

    def __init__(self, cx: Language, clause: Clause, item: Node) -> None:
        self._cx, self._clause = cx, clause
        self.symbol, sections = cx.designator(item)
        self._original = places.of_symbol(cx, self.symbol)
        self._span: tuple[Expr, Expr] | None = None  # of a pointer's section
        if sections and isinstance(self.symbol.type, Pointer):
            start, length, *_ = sections[0]
            self._span = cx.pinned(start), cx.pinned(length or integer(1))
            self._original = self._first(cx.pinned(places.load(cx, self._original).expr))

    def _first(self, pointer: Expr) -> Place:
        assert self._span and isinstance(self.symbol.type, Pointer)
        cx, type = self._cx, self.symbol.type.to
        first = places.moved(cx, pointer, self._span[0], places.size_of(cx, type))
        return Place(type, first, self.symbol.name)

    def begin(self, own: Place) -> None:
        cx, self._own = self._cx, own
        if self._span and cx.knows_shape(self.symbol):
            self._own = self._first(cx.pinned(places.load(cx, own).expr))
        elif self._span:
            size = cx.op("mul", cx.op("add", *self._span), places.size_of(cx, self._original.type))
            room = cx.variable(Type.POINTER, f"&{self.symbol.name}")
            cx.emit(Call(STACK, (size,), room, cx.position))
            cx.image.origins.fresh.add(room)
            places.store(cx, own, Value(own.type, room))
            self._own = self._first(room)
        self._each(self._start)

    def end(self) -> None:
        self._each(self._combine)

    def _each(self, action: Callable[[Place, Place], None]) -> None:
        count = self._span[1] if self._span else None
        _each(self._cx, action, self._own, self._original, count)

    def _declared(self, type: DataType) -> list[Node]:
        """The combiner, and any initializer, of the `declare reduction` that fits."""
        for candidate in reversed(self._clause.modifiers.values()):
            if self._cx.tried(candidate.items[0]).type == Pointer(type):
                return candidate.items[1:]
        return []

    def _start(self, own: Place, original: Place) -> None:
        cx, declared = self._cx, self._declared(own.type)
        if declared and not cx.has_constructor(own.type):
            size = Value(SIZE, cx.cast(places.size_of(cx, own.type), Type.U64))
            cx.library("memset", [Value(BYTES, own.pointer), number(INT, 0), size], BYTES)
        for initializer in declared[1:]:
            cx.apply(initializer, own, original)
        for part in () if declared else self._numbers(own):
            places.store(cx, part, start(self._clause.word, part.type))

    def _combine(self, own: Place, original: Place) -> None:
        cx = self._cx
        if declared := self._declared(own.type):
            cx.apply(declared[0], original, own)
            return
        for total, part in zip(self._numbers(original), self._numbers(own), strict=True):
            combine(cx, self._clause.word, total, places.load(cx, part))

    def _numbers(self, whole: Place) -> list[Place]:
        type = whole.type
        if isinstance(type, Struct) and is_complex(type) and self._clause.word in ("+", "-"):
            return [places.part(self._cx, whole, member) for member in type.layout.members]
        return [whole]


def _each(
    cx: Language, action: Callable[[Place, Place], None], a: Place, b: Place, count: Expr | None
) -> None:
    """Acts on the elements of two arrays that are alike. With a `count`, these are their first."""

    def on_element(type: DataType, element: Place, index: Expr) -> None:
        other = places.moved(cx, b.pointer, index, places.size_of(cx, type))
        _each(cx, action, element, Place(type, other, b.text), None)

    if count is not None:
        places.each_element(cx, a, count, partial(on_element, a.type))
    elif isinstance(a.type, Array):
        _each(cx, action, Place(a.type.of, a.pointer, a.text), b, places.length_of(cx, a.type))
    else:
        action(a, b)


def start(operator: str, type: DataType) -> Value:
    """The value that changes nothing in a reduction."""
    if operator not in (*_STARTS, "min", "max"):
        known = " ".join([*_STARTS, "min", "max"])
        raise bad_pragma(
            f"A reduction starts with one of {known}, or a name that `declare reduction` has "
            f"given for {type}, and a colon."
        )
    if not isinstance(type, Number):
        kind = Unsupported if is_complex(type) else SourceError
        raise kind(f"A reduction needs a number, or a `declare reduction` for the type {type}.")
    if operator in _STARTS:
        return Value(type, constant(type.ir, _STARTS[operator]))
    low, high = (-np.inf, np.inf) if type.ir.is_float else (0, 1)
    if type.ir.is_integer:
        low, high = np.iinfo(type.ir.dtype).min, np.iinfo(type.ir.dtype).max
    return Value(type, constant(type.ir, high if operator == "min" else low))


def combine(cx: Language, operator: str, total: Place, part: Value) -> None:
    so_far = places.load(cx, total)
    if operator in ("&&", "||"):
        both: list[Expr] = [conversions.truth(cx, value) for value in (so_far, part)]
        result = conversions.of_truth(cx, cx.op("and" if operator == "&&" else "or", *both))
    else:
        result = operators.binary(cx, "+" if operator == "-" else operator, so_far, part)
    places.store(cx, total, result)
