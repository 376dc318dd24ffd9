"""Lowers the NumPy functions that make arrays: `empty`, `zeros`, `array`, `copy` and their kin."""

from collections.abc import Iterator

import numpy as np

from simphi.frontend.python import arrays, elementwise, library, temporaries
from simphi.frontend.python.emitter import IrBuilder
from simphi.frontend.python.failures import require
from simphi.frontend.python.promotion import element_from
from simphi.frontend.python.temporaries import SERIAL, allocate, as_view, fill, transposed
from simphi.frontend.python.values import (
    NONE,
    ArrayPart,
    Number,
    OutsideSubset,
    Static,
    Value,
    describe,
    integer,
    is_array,
    scalar,
    whole_number,
)
from simphi.ir.failures import Failure
from simphi.ir.nodes import Expr
from simphi.ir.types import Element, Type, element_of


def element_named(dtype: Value, default: Element) -> Element:
    """What a `dtype` argument stands for."""
    if dtype is NONE:
        return default
    thing = dtype.value if isinstance(dtype, Static) else dtype
    if found := library.cast_target(thing) if callable(thing) else None:
        return found
    try:
        if isinstance(thing, np.dtype | str | type):
            return element_of(np.dtype(thing)) or element_from(np.dtype(thing))
    except TypeError:
        pass
    raise OutsideSubset(
        f"A dtype is needed here, not {describe(dtype)}. Give one such as np.float64."
    )


def lengths(out: IrBuilder, shape: Value) -> tuple[Expr, ...]:
    given = shape if isinstance(shape, tuple) else (shape,)
    if not given:
        raise OutsideSubset("An array needs a dimension. Give it the shape 1, or use a number.")
    return tuple(out.once(out.cast(whole_number(x, "A length"), Type.I64)) for x in given)


def checked_shape(out: IrBuilder, shape: Value) -> tuple[Expr, ...]:
    for extent in (found := lengths(out, shape)):
        require(out, out.op("ge", extent, integer(0)), Failure.SHAPE)
    return found


def _filled(out: IrBuilder, new: ArrayPart, value: Value, has_threads: bool = False) -> ArrayPart:
    """A structured array gets the value in each field."""
    view = transposed(new) if arrays.is_transposed(new) else new
    for name in view.element.dtype.names or ():
        _filled(out, arrays.field(view, name), value)
    if not view.element.dtype.names:
        hints = temporaries.with_threads(out) if has_threads else SERIAL
        fill(out, view, elementwise.of(out, scalar(value)), hints)
    return new


def empty(out: IrBuilder, shape: Value, dtype: Value = NONE) -> ArrayPart:
    return allocate(out, element_named(dtype, Type.F64), checked_shape(out, shape))


def constant(value: int, out: IrBuilder, shape: Value, dtype: Value = NONE) -> ArrayPart:
    """`zeros` and `ones`, which are the ones that numba fills with threads."""
    return _filled(out, empty(out, shape, dtype), integer(value), has_threads=True)


def full(out: IrBuilder, shape: Value, fill_value: Value, dtype: Value = NONE) -> ArrayPart:
    element = element_named(dtype, scalar(fill_value).type)
    return _filled(out, allocate(out, element, checked_shape(out, shape)), fill_value)


def empty_like(out: IrBuilder, a: Value, dtype: Value = NONE) -> ArrayPart:
    model = a if is_array(a) else as_view(out, a)
    element = element_named(dtype, model.element)
    if isinstance(model, ArrayPart) and out.has_threads and not out.is_library:
        out.call_marks[out.temporary(integer(0))] = model.allocations
    if isinstance(model, ArrayPart) and arrays.is_transposed(model):
        return transposed(allocate(out, element, model.shape[::-1]))
    return allocate(out, element, model.shape)


def constant_like(value: int, out: IrBuilder, a: Value, dtype: Value = NONE) -> ArrayPart:
    return full_like(out, a, integer(value), dtype)


def full_like(out: IrBuilder, a: Value, fill_value: Value, dtype: Value = NONE) -> ArrayPart:
    return _filled(out, empty_like(out, a, dtype), fill_value)


def copy(out: IrBuilder, a: Value) -> ArrayPart:
    """Copies an array into a new one whose elements lie in C's order."""
    view = as_view(out, a)
    new = allocate(out, view.element, view.shape)

    def move(indices: temporaries.Indices) -> None:
        item = arrays.read(out, arrays.select(out, view, indices), view.text)
        arrays.write(out, arrays.select(out, new, indices), item, new.text)

    temporaries.nest(out, view.shape, move)
    return new


def astype(out: IrBuilder, a: Value, dtype: Value) -> ArrayPart:
    source = elementwise.of(out, a)
    converted = elementwise.as_type(out, source, element_named(dtype, source.element))
    return temporaries.computed(out, converted, SERIAL)


def asarray(out: IrBuilder, a: Value, dtype: Value = NONE) -> Value:
    """Lowers `np.asarray` of an array, or of numbers in tuples."""
    if is_array(a):
        return a if element_named(dtype, a.element) == a.element else astype(out, a, dtype)
    items, shape, level = dict(_items(a)), list[int](), a
    while isinstance(level, tuple) and level:
        shape, level = [*shape, len(level)], level[0]
    if not shape or list(items) != list(np.ndindex(*shape)):
        raise OutsideSubset(
            "np.array() takes numbers in lists of equal lengths. Write them out so."
        )
    common = element_from(np.result_type(*(x.type.dtype for x in items.values())))
    values = [out.loaded(item) for item in items.values()]
    new = allocate(out, element_named(dtype, common), [integer(n) for n in shape])
    for place, value in zip(items, values, strict=True):
        arrays.write(out, arrays.select(out, new, [integer(k) for k in place]), value, new.text)
    return new


def _items(value: Value, place: tuple[int, ...] = ()) -> Iterator[tuple[tuple[int, ...], Number]]:
    if isinstance(value, tuple):
        for k, item in enumerate(value):
            yield from _items(item, (*place, k))
    else:
        yield place, scalar(value)


def array(out: IrBuilder, a: Value, dtype: Value = NONE) -> Value:
    return astype(out, a, dtype) if is_array(a) else asarray(out, a, dtype)
