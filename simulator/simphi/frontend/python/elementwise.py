"""Lowers expressions of whole arrays and slices, which numba fuses into one loop nest.

Such an expression is kept as a function from indices to the element there. Operators compose these
functions, and the statement that uses the result emits the loops, so no temporary array is ever
needed.
"""

import ast
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from simphi.frontend.python import arrays
from simphi.frontend.python.emitter import IrBuilder
from simphi.frontend.python.failures import require
from simphi.frontend.python.frame import CallFrame
from simphi.frontend.python.promotion import from_numba, resolve
from simphi.frontend.python.values import (
    ArrayPart,
    Elementwise,
    Unsupported,
    Value,
    integer,
    number,
)
from simphi.ir.failures import Failure
from simphi.ir.nodes import Directives, Expr, Loop, Var
from simphi.ir.types import Type

Indices = Sequence[Expr]
_PLAIN = Directives()
UFUNCS: dict[type[ast.AST], Any] = {
    ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.true_divide,
    ast.FloorDiv: np.floor_divide, ast.Mod: np.remainder, ast.Pow: np.power,
    ast.BitAnd: np.bitwise_and, ast.BitOr: np.bitwise_or, ast.BitXor: np.bitwise_xor,
    ast.LShift: np.left_shift, ast.RShift: np.right_shift,
    ast.USub: np.negative, ast.UAdd: np.positive, ast.Invert: np.invert,
    ast.Lt: np.less, ast.LtE: np.less_equal, ast.Gt: np.greater, ast.GtE: np.greater_equal,
    ast.Eq: np.equal, ast.NotEq: np.not_equal,
}  # fmt: skip


def is_array(value: object) -> bool:
    return isinstance(value, ArrayPart | Elementwise) and bool(value.shape)


def of(out: IrBuilder, value: Value) -> Elementwise:
    """An array or a number as an `Elementwise`. A number has no shape, and is evaluated now."""
    if isinstance(value, Elementwise):
        return value
    if not (isinstance(value, ArrayPart) and value.shape):
        scalar = out.once(number(value))
        return Elementwise(scalar.type, (), lambda _: scalar, ())
    view = value
    if not isinstance(view.element, Type):
        raise Unsupported(f"{view.text} is a structured array. Use one of its fields.")

    def item(indices: Indices) -> Expr:
        return number(arrays.read(out, arrays.select(out, view, indices), view.text))

    return Elementwise(view.element, view.shape, item, (view,))


def as_stored(out: IrBuilder, value: Value) -> Elementwise:
    """The value as an `Elementwise` that is rounded to its own type, as where fusing stops."""
    array = of(out, value)
    return replace(array, item=lambda indices: out.cast(array.item(indices), array.element))


def require_shape(out: IrBuilder, shape: Indices, other: Indices) -> None:
    """Emits a check that two shapes agree in their last dimensions."""
    for a, b in zip(reversed(shape), reversed(other), strict=False):
        if a != b:
            require(out, out.op("eq", a, b), Failure.SECTIONS)


def at(array: Elementwise, indices: Indices) -> Expr:
    """The element at these indices. The array is repeated along any dimensions that it lacks."""
    return array.item(indices[len(indices) - len(array.shape) :])


def combined(
    out: IrBuilder, element: Type, scalar: Callable[..., Value], parts: Sequence[Elementwise]
) -> Elementwise:
    """The array whose elements are `scalar` applied to those of `parts`."""
    shape = max((part.shape for part in parts), key=len)
    for part in parts:
        require_shape(out, shape, part.shape)
    return Elementwise(
        element,
        shape,
        lambda indices: number(scalar(*(at(part, indices) for part in parts))),
        tuple(view for part in parts for view in part.in_step),
        tuple(view for part in parts for view in part.gathered),
        max(
            (part.outer for part in parts), key=lambda hints: (hints.parallel, bool(hints.library))
        ),
    )


def apply(out: IrBuilder, ufunc: object, scalar: Callable[..., Value], *operands: Value) -> Value:
    """`scalar` of the operands or, if one is an array, of their elements."""
    if not (isinstance(ufunc, np.ufunc) and any(map(is_array, operands))):
        return scalar(*operands)
    parts = [of(out, operand) for operand in operands]
    element = from_numba(resolve(ufunc, *(part.element for part in parts))[1])
    return combined(out, element, scalar, parts)


def where(out: IrBuilder, *operands: Value) -> Value:
    """Lowers `np.where(condition, a, b)`."""
    if len(operands) != 3 or not any(map(is_array, operands)):
        raise Unsupported("np.where takes a condition and two choices, with an array among them.")
    parts = [as_stored(out, operand) for operand in operands]
    element = from_numba(np.promote_types(parts[1].element.dtype, parts[2].element.dtype))

    def choose(condition: Expr, a: Expr, b: Expr) -> Expr:
        return out.op(
            "select", out.cast(condition, Type.BOOL), out.cast(a, element), out.cast(b, element)
        )

    return combined(out, element, choose, parts)


def gather(out: IrBuilder, view: ArrayPart, index: Value) -> Elementwise:
    """Lowers `view[index]` for an array of indices."""
    source, places = of(out, view), as_stored(out, index)
    if len(source.shape) != 1 or not places.element.is_integer:
        raise Unsupported(
            "Only a 1-D array can be read at an array of indices, and only of integers."
        )
    return replace(
        places,
        element=source.element,
        item=lambda indices: source.item([places.item(indices)]),
        gathered=(*places.gathered, view),
    )


def nest(
    frame: CallFrame, shape: Indices, body: Callable[[list[Expr]], None], hints: Directives = _PLAIN
) -> None:
    """Emits a loop for each dimension, around what `body` emits."""
    out, zero, one = frame.out, integer(0), integer(1)
    if not shape:
        body([])
        return
    index, trips, outer = Var(Type.I64, f"#{out.unique()}"), out.once(shape[0]), out.in_loop
    out.in_loop = True
    with out.nested() as block:
        nest(frame, shape[1:], lambda inner: body([index, *inner]))
    out.in_loop = outer
    out.block.append(
        Loop(index, zero, one, trips, tuple(block), hints, frame.source.name, out.position)
    )
