"""Makes new arrays, and emits the loop nests that fill arrays.

An expression of arrays has no memory until a name, a helper or a `return` needs it. It is then
`stored`. Each place that allocates has a block of its own (see `generations`).
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from simphi.frontend.python import arrays
from simphi.frontend.python.emitter import IrBuilder
from simphi.frontend.python.values import (
    ArrayPart,
    Elementwise,
    OutsideSubset,
    Value,
    Whole,
    describe,
    integer,
    is_array,
)
from simphi.ir import walk
from simphi.ir.nodes import OWN, Block, Const, Directives, Expr, Loop, Made, Var
from simphi.ir.types import Element, Type, leaves, remade

Indices = Sequence[Expr]
SERIAL, _SHAREABLE = Directives(statement="serial"), Directives(statement="shareable")
_NEW = "the new array"


def with_threads(out: IrBuilder) -> Directives:
    """The directives of a statement that numba shares among threads under parallel=True."""
    return replace(_SHAREABLE, parallel=out.has_threads)


def nest(
    out: IrBuilder, shape: Indices, body: Callable[[list[Expr]], None], hints: Directives = SERIAL
) -> None:
    """Emits a loop for each dimension, around what `body` emits. `hints` are for the outermost."""
    if not shape:
        body([])
        return
    index, trips = Var(Type.I64, f"#{out.unique()}"), out.once(shape[0])
    inner = _SHAREABLE if hints.statement == "shareable" and not hints.library else SERIAL
    if inner is _SHAREABLE and out.has_threads:
        out.fusable.add(index)
    if hints.parallel and (out.in_parallel or (shape[1:] and trips == integer(1))):
        inner = inner if out.in_parallel else hints
        hints = replace(hints, parallel=False, schedule=None)
    outer = out.in_loop, out.in_parallel
    out.in_loop, out.in_parallel = True, out.in_parallel or hints.parallel
    try:
        with out.nested() as block:
            nest(out, shape[1:], lambda rest: body([index, *rest]), inner)
    finally:
        out.in_loop, out.in_parallel = outer
    zero, one = integer(0), integer(1)
    out.block.append(Loop(index, zero, one, trips, tuple(block), hints, out.function, out.position))


def dense_strides(out: IrBuilder, element: Element, shape: Indices) -> tuple[Expr, ...]:
    """The strides of an array whose elements lie side by side in C's order."""
    strides: list[Expr] = [integer(element.size)]
    for extent in shape[:0:-1]:
        strides.insert(0, out.once(out.op("mul", extent, strides[0])))
    return tuple(strides)


def transposed(view: ArrayPart) -> ArrayPart:
    return replace(view, shape=view.shape[::-1], strides=view.strides[::-1])


def allocate(out: IrBuilder, element: Element, shape: Indices) -> ArrayPart:
    """A new array in C's order, with nothing in it."""
    shape, number = tuple(map(out.once, shape)), len(out.made)
    name = f"{_NEW} of line {out.position.line}#{number}{OWN * out.in_parallel}"
    granule = min(
        min(kind.base.itemsize, start & -start or 8) for start, kind in leaves(element.dtype)
    )
    granule = min(granule, element.size & -element.size)
    out.made.append(made := Made(Var(Type.POINTER, f"#block{number}"), name, granule))
    strides, base = dense_strides(out, element, shape), out.temporary(made.pointer)
    out.effect("allocate", Type.POINTER, base, out.op("mul", shape[0], strides[0]))
    return ArrayPart(element, base, shape, strides, frozenset({name}), text=_NEW)


def charge_for(out: IrBuilder, value: Value) -> None:
    """For an expression that simphi computes in place, and numba's serial code in a new array."""
    is_fused = out.has_threads or out.in_parallel or out.is_library
    if isinstance(value, Elementwise) and out.in_loop and not is_fused:
        out.effect("allocate", Type.POINTER, Const(Type.POINTER, 0), integer(0))


def is_in_columns(array: Elementwise) -> bool:
    """Whether numba would give it Fortran's order."""
    whole = [view for view in array.in_step if len(view.shape) == len(array.shape) > 1]
    return bool(whole) and all(map(arrays.is_transposed, whole))


def flipped(array: Elementwise) -> Elementwise:
    """The transpose of an array."""
    return Elementwise(array.element, array.shape[::-1], lambda indices: array.item(indices[::-1]))


def fill(out: IrBuilder, target: ArrayPart, source: Elementwise, hints: Directives) -> None:
    """The source has the target's shape, or is a number."""

    def store(indices: Indices) -> None:
        value = out.convert(source.item(indices), source.element)
        arrays.write(out, arrays.select(out, target, indices), value, target.text)

    nest(out, target.shape, store, hints)


def computed(out: IrBuilder, array: Elementwise, hints: Directives) -> ArrayPart:
    """A new array with these elements."""
    if is_in_columns(array):
        return transposed(computed(out, flipped(array), hints))
    fill(out, target := allocate(out, array.element, array.shape), array, hints)
    return target


def stored(out: IrBuilder, value: Value) -> Value:
    """The value, with a new array for each expression of arrays in it."""
    if isinstance(value, tuple):
        return remade(value, [stored(out, item) for item in value])
    if isinstance(value, Whole):
        value.fill(target := allocate(out, value.element, value.shape))
        return target
    return computed(out, value, with_threads(out)) if isinstance(value, Elementwise) else value


def as_view(out: IrBuilder, value: Value) -> ArrayPart:
    if not is_array(value):
        raise OutsideSubset(f"An array is needed here, not {describe(value)}. Use np.array([x]).")
    view = stored(out, value)
    assert isinstance(view, ArrayPart)
    return view


def settled(out: IrBuilder, value: Value) -> Value:
    """The form in which a name can stand for the value."""
    return arrays.settle(out, stored(out, value))


def ahead_of(out: IrBuilder, block: Block, value: Value) -> Value:
    """A form of the value that the stores in a block, which is to be emitted next, leave alone."""
    if not (written := walk.written(block)):
        return value
    if isinstance(value, tuple):
        return remade(value, [ahead_of(out, block, item) for item in value])
    if not isinstance(value, Elementwise | Whole):
        return out.loaded(value)
    read = (*getattr(value, "in_step", ()), *value.gathered)
    return stored(out, value) if any(view.allocations & written for view in read) else value
