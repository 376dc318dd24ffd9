"""Passes on optional dummies, which may be absent, to elemental and intrinsic procedures.

Such an operand is wrapped in one that looks at it only if the run finds it present.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from simphi.frontend.fortran import arrays, lifetimes
from simphi.frontend.fortran.arguments import is_present
from simphi.frontend.fortran.choices import chosen
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import Array, Indices, Operand, Scalar
from simphi.ir.nodes import Expr


def may_be_absent(operand: Operand) -> bool:
    return bool(operand.storage and operand.storage.entity.has("optional"))


def _shape(cx: Unit, operand: Operand, extents: Sequence[Expr]) -> tuple[Expr, ...]:
    """The given one, which an array has to have if it is present."""
    if isinstance(operand, Array):
        with cx.only_if(is_present(cx, operand)):
            arrays.agree(cx, operand.extents, extents)
    return tuple(extents)


def for_elemental(cx: Unit, operands: Sequence[Operand | None]) -> list[Operand | None]:
    """The elements of an absent one are at the null pointer."""
    certain = [x for x in operands if isinstance(x, Array) and not may_be_absent(x)]
    extents = (certain or [x for x in operands if isinstance(x, Array)])[0].extents

    def at(operand: Operand, indices: Indices) -> Scalar:
        element = arrays.element_of(operand, indices)
        assert element.place
        pointer = cx.op("select", is_present(cx, operand), element.place.pointer, lifetimes.NOWHERE)
        place = replace(element.place, pointer=pointer, symbol=None, bounds=())
        return replace(element, place=place, storage=operand.storage)

    def guarded(operand: Operand) -> Array:
        shape = _shape(cx, operand, extents)
        return Array(operand.type, shape, partial(at, operand), operand.length, uses=operand.uses)

    return [guarded(x) if x and may_be_absent(x) else x for x in operands]


def or_else(cx: Unit, operand: Operand, default: Operand, like: Operand) -> Operand:
    """An optional operand, or the default's values if it is absent.

    An array has the shape of `like`.
    """
    is_there = cx.pinned(is_present(cx, operand))

    def at(indices: Indices) -> Scalar:
        either = (partial(arrays.element_of, x, indices) for x in (operand, default))
        return chosen(cx, is_there, *either)

    if not (isinstance(like, Array) and (operand.rank or default.rank)):
        return operand if operand.rank else at([])
    shape = _shape(cx, operand, like.extents)
    return Array(operand.type, shape, at, operand.length, uses=operand.uses + default.uses)
