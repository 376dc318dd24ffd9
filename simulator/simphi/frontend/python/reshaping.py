"""Lowers the NumPy functions that rearrange arrays: `reshape`, `hstack` and their kin."""

from dataclasses import replace

import numpy as np

from simphi.frontend.python import arrays, creation, elementwise, temporaries
from simphi.frontend.python.emitter import IrBuilder
from simphi.frontend.python.failures import require
from simphi.frontend.python.guesses import CONTIGUOUS
from simphi.frontend.python.promotion import element_from
from simphi.frontend.python.temporaries import as_view, dense_strides
from simphi.frontend.python.values import (
    NONE,
    AnyArray,
    ArrayPart,
    OutsideSubset,
    Value,
    constant_integer,
    integer,
)
from simphi.ir.failures import Failure
from simphi.ir.nodes import Expr

_WHOLE, _FIRST = arrays.Slice(), integer(0)


def axis_of(array: AnyArray, axis: Value) -> int | None:
    if axis is NONE:
        return None
    place, rank = constant_integer(axis, "An axis"), len(array.shape)
    if not -rank <= place < rank:
        raise OutsideSubset(f"This array has no axis {place}. Give one from 0 to {rank - 1}.")
    return place % rank


def contiguous(out: IrBuilder, a: Value) -> ArrayPart:
    """The array itself if its elements lie in C's order, or else a copy."""
    view = as_view(out, a)
    if arrays.is_transposed(view) or not out.guesses.may(CONTIGUOUS, out.position):
        return creation.copy(out, view)
    wanted = dense_strides(out, view.element, view.shape)
    is_empty = out.op("eq", out.product(view.shape), integer(0))
    for extent, stride, dense in zip(view.shape, view.strides, wanted, strict=True):
        if stride != dense:
            fits = out.op("or", out.op("eq", stride, dense), out.op("eq", extent, integer(1)))
            require(out, out.op("or", fits, is_empty), Failure.SCATTERED)
    return replace(view, strides=wanted)


def _with_shape(out: IrBuilder, view: ArrayPart, shape: tuple[Expr, ...]) -> ArrayPart:
    base, strides = out.once(arrays.start_of(out, view)), dense_strides(out, view.element, shape)
    return replace(view, base=base, shape=shape, strides=strides, fixed=())


def ravel(out: IrBuilder, a: Value) -> ArrayPart:
    view = contiguous(out, a)
    return _with_shape(out, view, (out.once(out.product(view.shape)),))


def flatten(out: IrBuilder, a: Value) -> ArrayPart:
    return ravel(out, creation.copy(out, a))


def reshape(out: IrBuilder, a: Value, *shape: Value) -> ArrayPart:
    view, given = contiguous(out, a), creation.lengths(out, shape[0] if len(shape) == 1 else shape)
    size, known = out.once(out.product(view.shape)), [x for x in given if x != integer(-1)]
    rest = out.op("floordiv", size, out.op("max", out.product(known), integer(1)))
    found = creation.checked_shape(out, tuple(rest if x == integer(-1) else x for x in given))
    require(out, out.op("eq", out.product(found), size), Failure.SHAPE)
    return _with_shape(out, view, found)


def transpose(out: IrBuilder, a: Value, *order: Value, axes: Value = NONE) -> ArrayPart:
    view, given = as_view(out, a), order[0] if len(order) == 1 else order or axes
    if not isinstance(given, tuple):
        return temporaries.transposed(view)
    places = [axis_of(view, axis) or 0 for axis in given]
    if sorted(places) != list(range(len(view.shape))):
        raise OutsideSubset("These are not the array's axes. Name each of them once.")
    shape, strides = (tuple(part[k] for k in places) for part in (view.shape, view.strides))
    return replace(view, shape=shape, strides=strides)


def flip(out: IrBuilder, m: Value) -> ArrayPart:
    view = as_view(out, m)
    return arrays.select(out, view, [arrays.Slice(step=integer(-1))] * len(view.shape))


def expand_dims(out: IrBuilder, a: Value, axis: Value) -> ArrayPart:
    view = as_view(out, a)
    place = constant_integer(axis, "An axis") % (len(view.shape) + 1)
    return arrays.select(out, view, [*[_WHOLE] * place, NONE])


def _each(out: IrBuilder, parts: Value) -> list[ArrayPart]:
    if not (isinstance(parts, tuple) and parts):
        raise OutsideSubset("The arrays to join must be in a tuple. Write (a, b).")
    return [as_view(out, part) for part in parts]


def concatenate(out: IrBuilder, parts: Value, axis: Value = _FIRST) -> ArrayPart:
    first, *others = views = _each(out, parts)
    place, edges = axis_of(first, axis) or 0, list[Expr]([integer(0)])
    if any(len(view.shape) != len(first.shape) for view in others):
        raise OutsideSubset("The arrays to join differ in their dimensions. Reshape one.")
    for view in views:
        edges.append(out.once(out.op("add", edges[-1], view.shape[place])))
        for k in (k for k in range(len(first.shape)) if k != place):
            elementwise.require_equal(out, view.shape[k], first.shape[k])
    element = element_from(np.result_type(*(view.element.dtype for view in views)))
    new = temporaries.allocate(
        out, element, [*first.shape[:place], edges[-1], *first.shape[place + 1 :]]
    )
    for view, start in zip(views, edges, strict=False):
        base = out.op("add", new.base, out.op("mul", start, new.strides[place]))
        part = replace(new, base=out.once(base), shape=view.shape)
        temporaries.fill(out, part, elementwise.of(out, view), temporaries.SERIAL)
    return new


def hstack(out: IrBuilder, parts: Value) -> ArrayPart:
    views = _each(out, parts)
    return concatenate(out, tuple(views), integer(len(views[0].shape) > 1))


def vstack(out: IrBuilder, parts: Value) -> ArrayPart:
    rows = (expand_dims(out, x, _FIRST) if len(x.shape) == 1 else x for x in _each(out, parts))
    return concatenate(out, tuple(rows))


def stack(out: IrBuilder, parts: Value, axis: Value = _FIRST) -> ArrayPart:
    return concatenate(out, tuple(expand_dims(out, x, axis) for x in _each(out, parts)), axis)
