"""Lowers indexing, slicing and the attributes of arrays and tuples.

Indexing computes nothing yet: it gives a `ArrayPart` with fewer dimensions, and keeps the chosen
subscripts. Only when one number is left does it become a load or a store, whose address then has
every subscript for the vectorizer and the bounds checks to see.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from math import inf
from typing import Any

import numpy as np

from simphi.diagnostics import suggest
from simphi.frontend.python.emitter import IrBuilder
from simphi.frontend.python.values import (
    NONE,
    AnyArray,
    ArrayPart,
    Complex,
    OutsideSubset,
    Static,
    Value,
    describe,
    integer,
    map_scalars,
    number,
    scalars,
    whole_number,
)
from simphi.ir.nodes import Address, Const, Expr, Load, Store, Subscript
from simphi.ir.types import Element, Record, Type, element_of, leaves, remade


@dataclass(frozen=True)
class Slice:
    """`start:stop:step` in a subscript. A part that is left out is None."""

    start: Value | None = None
    stop: Value | None = None
    step: Value | None = None


Index = Value | Slice
_NEAR = 1024  # a pointer that is so many steps beyond its array still tells which one it is


def attribute(out: IrBuilder, view: ArrayPart, name: str, others: Collection[str] = ()) -> Value:
    """The value of `view.name`: a field, or an attribute such as `shape`. `others` are methods."""
    if name in (view.element.dtype.names or ()):
        return read(out, field(view, name), f"{view.text}.{name}")
    if not view.shape:
        raise OutsideSubset(
            f"This record has no field '{name}'. {suggest(name, view.element.dtype.names or ())}"
        )
    attributes: dict[str, Value] = {
        "shape": view.shape,
        "strides": view.strides,
        "ndim": integer(len(view.shape)),
        "size": out.product(view.shape),
        "itemsize": integer(view.element.size),
        "dtype": Static(view.element.dtype),
        "T": replace(view, shape=view.shape[::-1], strides=view.strides[::-1]),
    }
    if name in attributes:
        return attributes[name]
    known = [*attributes, *others, *(view.element.dtype.names or ())]
    is_near = get_close_matches(name, known, cutoff=0.8)
    fix = suggest(name, known) if is_near else "Write it as a loop, or compute it in inputs()."
    raise OutsideSubset(f"An array's .{name} is not supported. {fix}")


def field(view: ArrayPart, name: str) -> ArrayPart:
    """A view of one field of a record, or of that field in every record of an array."""
    fields = dict(view.element.dtype.fields or {})
    if name not in fields:
        hint = suggest(name, fields) if fields else "It has none."
        raise OutsideSubset(f"{view.text} has no field '{name}'. {hint}")
    kind, offset, *_ = fields[name]
    return _at_offset(view, kind, offset)


def halves(view: ArrayPart) -> list[ArrayPart]:
    """The real and the imaginary parts of complex elements."""
    return [_at_offset(view, kind, offset) for offset, kind in leaves(view.element.dtype)]


def is_complex(element: Element) -> bool:
    return element.dtype.kind == "c"


def is_transposed(view: ArrayPart) -> bool:
    """Whether its first dimension is its fastest."""
    first, last = (
        abs(x.value) if isinstance(x, Const) else inf for x in (view.strides[0], view.strides[-1])
    )
    return first < last


def _at_offset(view: ArrayPart, kind: np.dtype[Any], offset: int) -> ArrayPart:
    element, strides = element_of(kind.base), np.empty(kind.shape, kind.base).strides
    assert element
    return replace(
        view,
        element=element,
        shape=(*view.shape, *map(integer, kind.shape)),
        strides=(*view.strides, *map(integer, strides)),
        fixed=(*view.fixed, Subscript(integer(offset), integer(1), integer(view.element.size))),
    )


def _is_field(subscript: Subscript) -> bool:
    match subscript:
        case Subscript(Const(_, index), Const(_, 1), Const(_, extent)):
            return 0 <= index < extent
    return False


def select(out: IrBuilder, view: ArrayPart, indices: Sequence[Index]) -> ArrayPart:
    """The part of an array that the indices choose; it has no dimensions if it is one element."""
    match indices:
        case [Static(str(name))]:
            return field(view, name)
    indices = fill_dimensions(view, indices)
    is_element = not any(isinstance(index, Slice) or index is NONE for index in indices)
    base, fixed, shape, strides = view.base, list(view.fixed), list[Expr](), list[Expr]()
    dimensions = zip(view.shape, view.strides, strict=True)
    for index in indices:
        if index is NONE:
            shape.append(integer(1))
            strides.append(out.temporary(integer(0)))  # a constant would mark the fastest one
            continue
        extent, stride = next(dimensions)
        if not isinstance(index, Slice):
            chosen = index if is_element else out.loaded(index)
            fixed.append(Subscript(_offset(out, chosen, "An index"), stride, extent))
        elif index == Slice():
            shape.append(extent)
            strides.append(stride)
        else:
            start, length, step = _resolve_slice(out, index, extent)
            base = out.op("add", base, out.op("mul", start, stride))
            shape.append(length)
            strides.append(out.op("mul", stride, step))
    return replace(view, base=base, shape=tuple(shape), strides=tuple(strides), fixed=tuple(fixed))


def address(element: ArrayPart, text: str) -> Address:
    """The address of one element. Fields come last, so `p[i].x` and `p.x[i]` have the same one."""
    return Address(
        element.base, tuple(sorted(element.fixed, key=_is_field)), element.allocations, text
    )


def read(out: IrBuilder, part: ArrayPart, text: str) -> Value:
    """A load if the part is one number, or else the part itself."""
    if is_complex(part.element) and not part.shape:
        return Complex(*(number(read(out, half, text)) for half in halves(part)))
    if part.shape or isinstance(part.element, Record):
        return replace(part, text=text)
    return Load(part.element, address(part, text), out.unique(), out.position)


def write(out: IrBuilder, part: ArrayPart, value: Value, text: str) -> None:
    """Stores one number, or copies one record."""
    if isinstance(part.element, Type):
        stored = out.cast(number(value), part.element)
        out.block.append(Store(address(part, text), stored, out.unique(), out.position))
        return
    if is_complex(part.element):
        both = out.loaded(out.convert(value, part.element))
        for half, component in zip(halves(part), scalars(both).values(), strict=True):
            write(out, half, component, text)
        return
    if not (isinstance(value, ArrayPart) and not value.shape and value.element == part.element):
        raise OutsideSubset(f"{text} is a record. Assign its fields, or a record of the same type.")
    for name in part.element.dtype.names or ():
        target, source = field(part, name), field(value, name)
        for place in np.ndindex(part.element.dtype[name].shape):
            indices = list(map(integer, place))
            item = read(out, select(out, source, indices), f"{value.text}.{name}")
            write(out, select(out, target, indices), item, f"{text}.{name}")


def settle(out: IrBuilder, value: Value) -> Value:
    """The value with the chosen dimensions of its views folded into their base pointers.

    A record keeps them, so that a loop's index stays visible in the addresses of its fields.
    """
    if isinstance(value, tuple):
        return remade(value, (settle(out, item) for item in value))
    if not (isinstance(value, ArrayPart) and value.shape):
        return value
    return replace(value, base=start_of(out, value), fixed=())


def start_of(out: IrBuilder, view: ArrayPart) -> Expr:
    """The pointer to a view's first element, with its chosen subscripts checked and added in."""
    base = view.base
    for s in view.fixed:
        index = s.index if _is_field(s) else out.op("index", s.index, s.extent)
        base = out.op("add", base, out.op("mul", index, s.stride))
    return base


def tuple_item(out: IrBuilder, items: tuple[Value, ...], index: Index) -> Value:
    """`items[index]`. An index that is not constant becomes a chain of selects."""
    if isinstance(index, Slice):
        bounds = [index.start, index.stop, index.step]
        known: list[Any] = [
            int(b.value) if isinstance(b, Const) and b.type.is_integer else b for b in bounds
        ]
        if known[2] == 0 or not all(bound is None or isinstance(bound, int) for bound in known):
            raise OutsideSubset(
                "A tuple can be sliced only by constant integers, with a step not 0."
            )
        return items[slice(*known)]
    position = _offset(out, index, "A tuple's index")
    if isinstance(position, Const):
        if not -len(items) <= position.value < len(items):
            raise OutsideSubset(
                f"Index {position.value} is outside this tuple. Use one from 0 to {len(items) - 1}."
            )
        return items[int(position.value)]
    if len({_type_of(item) for item in items}) != 1:
        raise OutsideSubset(
            "Only a tuple whose items have one type can be looped over or indexed by a variable. "
            "Give its items the same type, or use constant indices."
        )
    position = out.temporary(out.op("index", position, integer(len(items))))
    result = settle(out, items[0])
    for n, item in enumerate(items[1:], 1):
        result = _either(out, out.op("eq", position, integer(n)), settle(out, item), result)
    return result


def _type_of(value: Value) -> object:
    if isinstance(value, tuple):
        return tuple(map(_type_of, value))
    return value if isinstance(value, Static) else describe(value)


def _either(out: IrBuilder, condition: Expr, a: Value, b: Value) -> Value:
    """`a if condition else b`, for values of one type."""
    if isinstance(a, tuple) and isinstance(b, tuple):
        return tuple(_either(out, condition, x, y) for x, y in zip(a, b, strict=True))
    if isinstance(a, ArrayPart) and isinstance(b, ArrayPart):
        a = replace(a, allocations=a.allocations | b.allocations)
    others = scalars(b)

    def pick(part: Expr, path: str) -> Expr:
        is_shared = isinstance(a, ArrayPart) and part == others[path]
        return part if is_shared else out.op("select", condition, part, others[path])

    return map_scalars(a, pick)


def fill_dimensions(view: ArrayPart, indices: Sequence[Index]) -> list[Index]:
    """One index for each dimension: `...` and missing indices stand for whole dimensions."""
    gaps = [n for n, i in enumerate(indices) if isinstance(i, Static) and i.value is Ellipsis]
    split = gaps[0] if gaps else len(indices)
    before, after = indices[:split], indices[split + 1 :]
    missing = len(view.shape) - sum(index is not NONE for index in (*before, *after))
    if missing < 0:
        raise OutsideSubset(
            f"{len(before) + len(after)} indices are too many for {describe(view)}. Remove some."
        )
    return [*before, *[Slice()] * missing, *after]


def _offset(out: IrBuilder, value: Value, role: str) -> Expr:
    if isinstance(value, AnyArray):
        raise OutsideSubset(
            "An array is not supported as this index. Write a loop, as in a[idx[i]]."
        )
    return out.cast(whole_number(value, role), Type.I64)


def _resolve_slice(out: IrBuilder, given: Slice, extent: Expr) -> tuple[Expr, Expr, Expr]:
    """The first index, the length and the step.

    A small constant is not clamped on the side where it empties the slice, so it stays constant.
    """
    start, stop, step = (
        None if bound is None else out.once(_offset(out, bound, "A slice's bound"))
        for bound in (given.start, given.stop, given.step)
    )
    step = step or integer(1)
    zero, before_first, last = integer(0), integer(-1), out.op("sub", extent, integer(1))

    def near(bound: Expr | None, limit: Expr) -> Expr:
        """A bound that may not lie below `limit`."""
        if bound is None:
            return limit
        wrapped = out.op("max", out.op("add", extent, bound), limit)
        return out.op("select", out.op("lt", bound, zero), wrapped, bound)

    def far(bound: Expr | None, limit: Expr) -> Expr:
        """A bound that may not lie above `limit`."""
        if bound is None:
            return limit
        wrapped = out.op("add", extent, bound)
        return out.op("select", out.op("lt", bound, zero), wrapped, out.op("min", bound, limit))

    down = out.op("lt", step, zero)
    first = out.once(out.op("select", down, far(start, last), near(start, zero)))
    end = out.op("select", down, near(stop, before_first), far(stop, extent))
    length = out.once(out.op("trips", first, end, step))
    if start is not None and not (isinstance(first, Const) and abs(first.value) < _NEAR):
        first = out.once(out.op("max", out.op("min", first, extent), zero))  # if it is empty
    return first, length, step
