"""Emits the checks that a loop nest will read no element that it has already written."""

from collections.abc import Iterator
from functools import reduce

from simphi.frontend.python import arrays
from simphi.frontend.python.emitter import IrBuilder
from simphi.frontend.python.failures import require
from simphi.frontend.python.values import ArrayPart, Elementwise, integer
from simphi.ir.build import all_of, any_of, op
from simphi.ir.failures import Failure
from simphi.ir.nodes import Expr
from simphi.ir.types import Type


def require_none(out: IrBuilder, target: ArrayPart, source: Elementwise) -> None:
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

    All need equal strides: the view is the target, lies in its gaps, or is read ahead of it
    by the one thread.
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
    if not out.has_threads:
        yield all_of([same, *rising, op("gt", gap, 0)])
