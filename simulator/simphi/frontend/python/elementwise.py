"""Lowers expressions of whole arrays and slices, which numba fuses into one loop nest.

Such an expression is kept as a function from indices to the element there. Operators compose these
functions, and the statement that uses the result emits the loops.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from simphi.frontend.python import arrays, temporaries
from simphi.frontend.python.emitter import IrBuilder
from simphi.frontend.python.failures import require
from simphi.frontend.python.guesses import BROADCAST
from simphi.frontend.python.promotion import element_from, result_of
from simphi.frontend.python.temporaries import Indices
from simphi.frontend.python.values import (
    ArrayPart,
    Elementwise,
    Number,
    OutsideSubset,
    Value,
    Whole,
    integer,
    is_array,
    map_scalars,
    number,
    scalar,
    scalars,
)
from simphi.ir.failures import Failure
from simphi.ir.nodes import Expr
from simphi.ir.types import Element, Type


def of(out: IrBuilder, value: Value) -> Elementwise:
    """An array or a number as an `Elementwise`. A number has no shape, and is evaluated now."""
    value = temporaries.stored(out, value) if isinstance(value, Whole) else value
    if isinstance(value, Elementwise):
        return value
    if not (isinstance(value, ArrayPart) and value.shape):
        known = scalar(map_scalars(scalar(value), lambda part, _: out.once(part)))
        return Elementwise(known.type, (), lambda _: known)
    view = value
    if view.element.dtype.names:
        raise OutsideSubset(f"{view.text} is a structured array. Use one of its fields.")

    def item(indices: Indices) -> Number:
        return scalar(arrays.read(out, arrays.select(out, view, indices), view.text))

    return Elementwise(view.element, view.shape, item, (view,))


def as_type(out: IrBuilder, value: Value, element: Element | None = None) -> Elementwise:
    """The value rounded to its own type, as where fusing stops, and then converted to `element`."""
    array = of(out, value)
    wanted = element or array.element

    def item(indices: Indices) -> Number:
        return out.convert(out.convert(array.item(indices), array.element), wanted)

    return replace(array, element=wanted, item=item)


def require_equal(out: IrBuilder, a: Expr, b: Expr) -> None:
    """Emits the check that two lengths are equal."""
    if a != b:
        require(out, out.op("eq", a, b), Failure.SECTIONS)


def stretched(out: IrBuilder, array: Elementwise, shape: Indices) -> Elementwise:
    """The array repeated along the dimensions that it lacks, and those in which it has length 1."""
    skipped, one, guesses = len(shape) - len(array.shape), integer(1), out.guesses
    steps: list[Expr] = []
    for own, wanted in zip(array.shape, shape[skipped:], strict=True):
        if own != wanted and own != one and not guesses.may(BROADCAST, out.position):
            fits = out.op("or", out.op("eq", own, wanted), out.op("eq", own, one))
            require(out, fits, Failure.SECTIONS)
            steps.append(out.once(out.cast(out.op("ne", own, one), Type.I64)))
        else:
            repeats = (
                own != wanted
                and guesses.is_unit(own)
                and (own == one or not guesses.is_unit(wanted))
            )
            require_equal(out, own, one if repeats else wanted)
            steps.append(integer(0) if repeats else one)

    def item(indices: Indices) -> Number:
        pairs = zip(indices[skipped:], steps, strict=True)
        return array.item([x if x == integer(0) else out.op("mul", k, x) for k, x in pairs])

    in_step = array.in_step if all(step == one for step in steps) else ()
    gathered = array.gathered if in_step else array.gathered + array.in_step
    return Elementwise(array.element, tuple(shape), item, in_step, gathered)


def common_shape(out: IrBuilder, shapes: Sequence[Indices]) -> tuple[Expr, ...]:
    """The one that NumPy broadcasts them to."""
    one, found = integer(1), []
    for axis in range(-max(map(len, shapes)), 0):
        extents = list(dict.fromkeys(shape[axis] for shape in shapes if len(shape) >= -axis))
        extent, *others = sorted(extents, key=lambda x: (x == one, out.guesses.is_unit(x)))
        for other in () if out.guesses.may(BROADCAST, out.position) else others:
            extent = out.once(out.op("select", out.op("eq", extent, one), other, extent))
        found.append(extent)
    return tuple(found)


def combined(
    out: IrBuilder, element: Element, function: Callable[..., Value], parts: Sequence[Elementwise]
) -> Elementwise:
    """The array whose elements are `function` of those of `parts`."""
    shape = common_shape(out, [part.shape for part in parts])
    alike = [stretched(out, part, shape) for part in parts]
    return Elementwise(
        element,
        shape,
        lambda indices: scalar(function(*(part.item(indices) for part in alike))),
        tuple(view for part in alike for view in part.in_step),
        tuple(view for part in alike for view in part.gathered),
    )


def apply(out: IrBuilder, ufunc: object, function: Callable[..., Value], *operands: Value) -> Value:
    """`function` of the operands or, if one is an array, of their elements."""
    if not (ufunc and any(map(is_array, operands))):
        return function(*operands)
    parts = [of(out, operand) for operand in operands]
    return combined(out, result_of(ufunc, *(part.element for part in parts)), function, parts)


def where(out: IrBuilder, condition: Value, x: Value, y: Value) -> Value:
    if not any(map(is_array, (condition, x, y))):
        raise OutsideSubset("np.where needs an array. For numbers, write `x if condition else y`.")
    test, a, b = (of(out, operand) for operand in (condition, x, y))
    element = element_from(np.promote_types(a.element.dtype, b.element.dtype))

    def choose(holds: Number, first: Number, second: Number) -> Value:
        others = scalars(second)
        return map_scalars(
            first, lambda part, path: out.op("select", number(holds), part, others[path])
        )

    parts = as_type(out, test, Type.BOOL), as_type(out, a, element), as_type(out, b, element)
    return combined(out, element, choose, parts)
