"""Lowers sums, extremes and the like of whole arrays to loops, in numba's order and types."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from simphi.frontend.python import elementwise, library
from simphi.frontend.python.frame import CallFrame
from simphi.frontend.python.values import ArrayPart, Elementwise, Unsupported, Value, integer
from simphi.ir.folding import constant
from simphi.ir.nodes import Const, Expr, If, Var
from simphi.ir.types import Type

NAMES = ("sum", "prod", "mean", "min", "max", "argmin", "argmax", "any", "all")
FUNCTIONS = {getattr(np, name): name for name in NAMES} | {np.amin: "min", np.amax: "max"}


def aggregate(frame: CallFrame, name: str, *arguments: Value) -> Expr:
    """Emits the loops of one of the `NAMES` over an array, and returns the result."""
    out = frame.out
    if any(isinstance(x, Elementwise) and x.outer.parallel for x in arguments):
        raise Unsupported("A product needs an array to be stored in first, as in `c[:] = a @ b`.")
    if len(arguments) != 1 or not elementwise.is_array(arguments[0]):
        raise Unsupported(f"{name}() is supported for one whole array or slice, with no axis.")
    if name.startswith("arg"):
        return _position(frame, name, elementwise.as_stored(out, arguments[0]))
    array = elementwise.as_stored(out, _in_memory_order(arguments[0]))
    kind = array.element
    if name in ("min", "max"):
        first = array.item([integer(0)] * len(array.shape))
        function = np.minimum if name == "min" else np.maximum
        return _folded(frame, array, first, lambda a, b: library.apply_rule(out, function, [a, b]))
    if name in ("any", "all"):
        kind = Type.BOOL
    elif not kind.is_float:
        kind = Type.F64 if name == "mean" else Type.U64 if kind.dtype.kind == "u" else Type.I64
    operator = {"prod": "mul", "any": "or", "all": "and"}.get(name, "add")
    start = constant(kind, operator in ("mul", "and"))
    total = _folded(frame, array, start, lambda a, b: out.op(operator, a, out.cast(b, kind)))
    if name != "mean":
        return total
    size: Expr = integer(1)
    for extent in array.shape:
        size = out.op("mul", size, extent)
    return out.cast(out.op("div", out.cast(total, Type.F64), out.cast(size, Type.F64)), kind)


def _in_memory_order(value: Value) -> Value:
    """Transposes an array whose first dimension is its fastest, so loops follow its memory."""
    if isinstance(value, ArrayPart) and isinstance(value.strides[0], Const):
        return replace(value, shape=value.shape[::-1], strides=value.strides[::-1])
    return value


def _folded(
    frame: CallFrame, array: Elementwise, start: Expr, step: Callable[[Var, Expr], Expr]
) -> Expr:
    out = frame.out
    total = Var(start.type, f"the result#{out.unique()}")
    out.assign(total, start)
    elementwise.nest(
        frame, array.shape, lambda indices: out.assign(total, step(total, array.item(indices)))
    )
    return total


def _position(frame: CallFrame, name: str, array: Elementwise) -> Expr:
    """Lowers argmin or argmax: the index of the first NaN, or else of the first extreme."""
    out = frame.out
    if len(array.shape) != 1:
        raise Unsupported(f"{name}() is supported for one dimension only. Write the loops.")
    best = Var(array.element, f"the extreme#{out.unique()}")
    out.assign(best, array.item([integer(0)]))
    place, first_nan = out.temporary(integer(0)), out.temporary(array.shape[0])

    def compare(indices: list[Expr]) -> None:
        item = out.once(array.item(indices))
        with out.nested() as better:
            out.assign(best, item)
            out.assign(place, indices[0])
        wins = out.op("lt" if name == "argmin" else "gt", item, best)
        out.block.append(If(wins, tuple(better), (), out.position))
        if item.type.is_float:
            if_nan = out.op("select", out.op("ne", item, item), indices[0], array.shape[0])
            out.assign(first_nan, out.op("min", first_nan, if_nan))

    elementwise.nest(frame, array.shape, compare)
    return out.op("select", out.op("lt", first_nan, array.shape[0]), first_nan, place)
