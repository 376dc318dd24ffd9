"""Lowers assignments to slices, to masked elements and to indexed ones.

NumPy reads the whole right-hand side before it writes. One loop without a temporary array does the
same only if it never reads what it has written. So where the two sides may share an allocation, a
run-time check stops the kernel unless their layout rules that out.
"""

import ast
from collections.abc import Iterator
from functools import reduce

from simphi.frontend.python import arrays, elementwise, operators
from simphi.frontend.python.elementwise import Indices, as_stored, at, nest, require_shape
from simphi.frontend.python.emitter import IrBuilder
from simphi.frontend.python.failures import require
from simphi.frontend.python.frame import CallFrame
from simphi.frontend.python.promotion import from_numba, resolve
from simphi.frontend.python.values import ArrayPart, Elementwise, Unsupported, Value, integer
from simphi.ir.build import all_of, any_of, op
from simphi.ir.failures import Failure
from simphi.ir.nodes import Expr, If
from simphi.ir.types import Type


def require_writable(frame: CallFrame, target: ArrayPart) -> None:
    if not target.allocations.isdisjoint(frame.outside.constants):
        raise Unsupported(
            f"'{target.text}' is a global array, which numba makes read-only. "
            "Pass it as an argument."
        )


def assign(frame: CallFrame, target: ArrayPart, value: Value) -> None:
    """Emits the loops of `target[...] = value`."""
    out, source = frame.out, as_stored(frame.out, value)
    if len(source.shape) > len(target.shape):
        raise Unsupported(f"The value has more dimensions than {target.text}.")
    require_writable(frame, target)
    require_shape(out, target.shape, source.shape)
    _require_no_overlap(out, target, source)
    nest(frame, target.shape, lambda k: _store(out, target, k, at(source, k)), source.outer)


def update(frame: CallFrame, target: ArrayPart, operator: ast.operator, value: Value) -> None:
    """Emits `target += value` or the like.

    Unlike a fused expression, it computes in the type of the operator's NumPy function.
    """
    out = frame.out
    parts = elementwise.of(out, target), as_stored(out, value)
    if type(operator) not in elementwise.UFUNCS:
        raise Unsupported("@= is not supported. Assign the product to another array.")
    type_ = from_numba(resolve(elementwise.UFUNCS[type(operator)], *(x.element for x in parts))[1])

    def updated(old: Expr, operand: Expr) -> Expr:
        return operators.binary(out, operator, out.cast(old, type_), out.cast(operand, type_))

    assign(frame, target, elementwise.combined(out, type_, updated, parts))


def assign_chosen(frame: CallFrame, target: ArrayPart, index: Value, value: Value) -> None:
    """`a[mask] = x` or `a[indices] = b`."""
    out, chosen, source = frame.out, as_stored(frame.out, index), as_stored(frame.out, value)
    require_writable(frame, target)

    def masked(indices: Indices) -> None:
        with out.nested() as block:
            _store(out, target, indices, source.item(()))
        out.block.append(If(chosen.item(indices), tuple(block), (), out.position))

    if chosen.element is Type.BOOL and not source.shape and len(chosen.shape) == len(target.shape):
        require_shape(out, target.shape, chosen.shape)
        _require_no_overlap(out, target, chosen)
        nest(frame, target.shape, masked)
    elif (
        chosen.element.is_integer
        and len(source.shape) <= len(chosen.shape) == len(target.shape) == 1
    ):
        require_shape(out, chosen.shape, source.shape)
        for view in (*chosen.in_step, *chosen.gathered, *source.in_step, *source.gathered):
            _require_one(out, target, view, [_spans_differ(out, target, view)])
        nest(frame, chosen.shape, lambda k: _store(out, target, [chosen.item(k)], at(source, k)))
    else:
        raise Unsupported(
            "A mask of the array's shape can be assigned a number, and 1-D indices a 1-D array. "
            "Write this one as a loop."
        )


def _store(out: IrBuilder, target: ArrayPart, indices: Indices, value: Expr) -> None:
    arrays.write(out, arrays.select(out, target, indices), value, target.text)


def _require_no_overlap(out: IrBuilder, target: ArrayPart, source: Elementwise) -> None:
    """Emits the checks that the loop will read no element that it has already written."""
    for view in source.gathered:
        _require_one(out, target, view, [_spans_differ(out, target, view)])
    for view in (view for view in source.in_step if view != target):
        _require_one(
            out, target, view, [_spans_differ(out, target, view), *_in_step(out, target, view)]
        )


def _require_one(
    out: IrBuilder, target: ArrayPart, view: ArrayPart, conditions: list[Expr]
) -> None:
    if target.allocations & view.allocations:
        is_empty = (op("eq", extent, 0) for extent in target.shape)
        require(out, any_of([*conditions, *is_empty]), Failure.OVERLAP)


def _start(out: IrBuilder, view: ArrayPart) -> Expr:
    return out.cast(arrays.start_of(out, view), Type.I64)


def _reach(view: ArrayPart, side: str, first: int = 0) -> Expr:
    """The bytes from element 0 to the lowest or highest, along the dimensions from `first` on."""
    pairs = zip(view.shape[first:], view.strides[first:], strict=True)
    moves = (op(side, op("mul", op("sub", extent, 1), stride), 0) for extent, stride in pairs)
    total: Expr = integer(view.element.size * (side == "max"))
    return reduce(lambda a, b: op("add", a, b), moves, total)


def _spans_differ(out: IrBuilder, a: ArrayPart, b: ArrayPart) -> Expr:
    def ends_before(x: ArrayPart, y: ArrayPart) -> Expr:
        return op(
            "le",
            op("add", _start(out, x), _reach(x, "max")),
            op("add", _start(out, y), _reach(y, "min")),
        )

    return op("or", ends_before(a, b), ends_before(b, a))


def _in_step(out: IrBuilder, target: ArrayPart, view: ArrayPart) -> Iterator[Expr]:
    """Conditions, each of which makes it safe to read `view` at the indices being written.

    All need equal strides: the view is the target, lies in its gaps, or is read ahead of it.
    """
    if len(view.shape) != len(target.shape):
        return
    gap, strides = op("sub", _start(out, view), _start(out, target)), target.strides
    same = all_of(op("eq", a, b) for a, b in zip(strides, view.strides, strict=True) if a != b)
    yield all_of([same, op("eq", gap, 0)])
    rising = []
    for k, stride in enumerate(strides):
        period = op("max", op("abs", stride), 1)
        row = op(
            "max",
            *(op("sub", _reach(x, "max", k + 1), _reach(x, "min", k + 1)) for x in (target, view)),
        )
        shift = op("mod", gap, period)
        repeats = (op("eq", op("mod", outer, period), 0) for outer in strides[:k])
        yield all_of(
            [same, *repeats, op("le", row, shift), op("le", op("add", shift, row), period)]
        )
        rising.append(op("ge", stride, row))
    yield all_of([same, *rising, op("gt", gap, 0)])
