"""Lowers indexing by an array: of integers, as in `a[index]`, or a mask, as in `a[a > 0]`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from simphi.frontend.python import arrays, elementwise, overlaps, slices, temporaries
from simphi.frontend.python.elementwise import as_type, require_equal
from simphi.frontend.python.emitter import IrBuilder
from simphi.frontend.python.routines import selections
from simphi.frontend.python.temporaries import Indices, nest, with_threads
from simphi.frontend.python.values import (
    NONE,
    AnyArray,
    ArrayPart,
    Elementwise,
    OutsideSubset,
    Value,
    is_array,
    number,
)
from simphi.ir.nodes import Expr, If
from simphi.ir.types import Type


@dataclass(frozen=True)
class IndexArray:
    """An array that picks among the elements or rows along one axis of another."""

    index: AnyArray
    axis: int


def select(
    out: IrBuilder, view: ArrayPart, indices: Sequence[arrays.Index]
) -> tuple[ArrayPart, IndexArray | None]:
    """The part that numbers and slices choose, and any array that then picks from it."""
    if not any(map(is_array, indices)):
        return arrays.select(out, view, indices), None
    filled = arrays.fill_dimensions(view, indices)
    (place, index), *others = ((k, x) for k, x in enumerate(filled) if is_array(x))
    if others or index.element.dtype.kind not in "biu":
        raise OutsideSubset(
            "One index may be an array, of integers or of bools. Write a loop, as in a[i[k], j[k]]."
        )
    axis = sum(isinstance(x, arrays.Slice) or x is NONE for x in filled[:place])
    filled[place] = arrays.Slice()
    return arrays.select(out, view, filled), IndexArray(index, axis)


def _places(out: IrBuilder, view: ArrayPart, choice: IndexArray) -> Elementwise:
    """The integers that the choice stands for."""
    if choice.index.element is not Type.BOOL:
        return as_type(out, choice.index)
    if len(choice.index.shape) > 1:
        raise OutsideSubset("A mask that picks needs one dimension. Write a.ravel()[mask.ravel()].")
    require_equal(out, choice.index.shape[0], view.shape[choice.axis])
    return elementwise.of(out, out.call(selections.flatnonzero, choice.index))


def _picked(view: ArrayPart, places: Elementwise, axis: int) -> tuple[Expr, ...]:
    return *view.shape[:axis], *places.shape, *view.shape[axis + 1 :]


def _place(indices: Indices, places: Elementwise, axis: int) -> list[Expr]:
    stop = axis + len(places.shape)
    return [*indices[:axis], number(places.item(indices[axis:stop])), *indices[stop:]]


def read(out: IrBuilder, view: ArrayPart, choice: IndexArray) -> Value:
    if choice.index.element is Type.BOOL and len(view.shape) == len(choice.index.shape) == 1:
        require_equal(out, choice.index.shape[0], view.shape[0])
        return out.call(selections.extract, choice.index, view)
    source, places, axis = elementwise.of(out, view), _places(out, view, choice), choice.axis
    is_flat = len(view.shape) == 1
    return Elementwise(
        source.element,
        _picked(view, places, axis),
        lambda indices: source.item(_place(indices, places, axis)),
        places.in_step * is_flat,
        (*places.gathered, *places.in_step * (not is_flat), view),
    )


def assign(out: IrBuilder, target: ArrayPart, choice: IndexArray, value: Value) -> None:
    """`a[mask] = x` or `a[indices] = b`."""
    is_whole_mask = choice.index.element is Type.BOOL and len(choice.index.shape) == len(
        target.shape
    )
    if is_whole_mask and not is_array(value):
        _assign_where(out, target, choice.index, value)
        return
    places = slices.apart_from(out, target, _places(out, target, choice))
    shape, source = _picked(target, places, choice.axis), slices.apart_from(out, target, value)
    if len(source.shape) > len(shape):
        raise OutsideSubset(
            f"The value has more dimensions than {target.text}. Index or reshape it."
        )
    source = elementwise.stretched(out, source, shape)
    for array in (places, source):
        overlaps.require_none(
            out, target, replace(array, in_step=(), gathered=array.in_step + array.gathered)
        )

    def store(indices: Indices) -> None:
        part = arrays.select(out, target, _place(indices, places, choice.axis))
        arrays.write(out, part, source.item(indices), target.text)

    temporaries.nest(out, shape, store)


def _assign_where(out: IrBuilder, target: ArrayPart, mask: Value, value: Value) -> None:
    chosen, source = slices.apart_from(out, target, mask), as_type(out, value)
    for own, wanted in zip(chosen.shape, target.shape, strict=True):
        require_equal(out, own, wanted)
    overlaps.require_none(out, target, chosen)

    def store(indices: Indices) -> None:
        with out.nested() as block:
            arrays.write(out, arrays.select(out, target, indices), source.item(()), target.text)
        out.block.append(If(number(chosen.item(indices)), tuple(block), (), out.position))

    nest(out, target.shape, store, with_threads(out))
