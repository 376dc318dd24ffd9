"""Lowers assignments to whole arrays and slices, and updates of them.

NumPy reads the whole right-hand side before it writes. One loop does the same only if it never
reads what it has written. That is a guess (see `guesses`), which is checked where the two sides may
share an allocation. Without it, the right-hand side goes to a new array first.
"""

import ast
from collections.abc import Iterable
from dataclasses import replace

from simphi.frontend.python import elementwise, operators, overlaps, temporaries
from simphi.frontend.python.elementwise import as_type, require_equal, stretched
from simphi.frontend.python.emitter import IrBuilder
from simphi.frontend.python.guesses import OVERLAP
from simphi.frontend.python.promotion import result_of
from simphi.frontend.python.temporaries import SERIAL, computed, fill, with_threads
from simphi.frontend.python.values import (
    ArrayPart,
    Elementwise,
    Number,
    OutsideSubset,
    Value,
    Whole,
)


def _may_meet(target: ArrayPart, views: Iterable[ArrayPart]) -> bool:
    return any(view.allocations & target.allocations for view in views)


def apart_from(out: IrBuilder, target: ArrayPart, value: Value) -> Elementwise:
    """The value, in a new array if this line is known to overwrite what it reads."""
    source = as_type(out, value)
    if out.guesses.may(OVERLAP, out.position) or not _may_meet(
        target, source.in_step + source.gathered
    ):
        return source
    return elementwise.of(out, computed(out, source, with_threads(out)))


def _fitted(out: IrBuilder, target: ArrayPart, source: Elementwise) -> Elementwise:
    if len(source.shape) > len(target.shape):
        raise OutsideSubset(
            f"The value has more dimensions than {target.text}. Index or reshape it."
        )
    return stretched(out, source, target.shape)


def assign(out: IrBuilder, target: ArrayPart, value: Value) -> None:
    """Emits the loops of `target[...] = value`."""
    if isinstance(value, Whole) and _can_fill(out, target, value):
        for own, wanted in zip(value.shape, target.shape, strict=True):
            require_equal(out, own, wanted)
        value.fill(target)
        return
    temporaries.charge_for(out, value)
    source = _fitted(out, target, apart_from(out, target, value))
    overlaps.require_none(out, target, source)
    fill(out, target, source, with_threads(out))


def _can_fill(out: IrBuilder, target: ArrayPart, value: Whole) -> bool:
    is_alike = (value.element, len(value.shape)) == (target.element, len(target.shape))
    is_stretched = any(map(out.guesses.is_unit, value.shape)) or bool(out.guesses.wrong)
    return is_alike and not is_stretched and not _may_meet(target, value.gathered)


def update(out: IrBuilder, target: ArrayPart, operator: ast.operator, value: Value) -> None:
    """Emits `target += value` or the like.

    Unlike a fused expression, it computes in the type of the operator's NumPy function. As in
    numba, an operand that is a view of the target shows each update to the later ones.
    """
    if type(operator) not in operators.UFUNCS:
        raise OutsideSubset("@= is not supported. Write `a[:] = a @ b`.")
    temporaries.charge_for(out, value)
    is_view = isinstance(value, ArrayPart)
    operand = _fitted(
        out, target, as_type(out, value) if is_view else apart_from(out, target, value)
    )
    old = elementwise.of(out, target)
    element = result_of(operators.UFUNCS[type(operator)], old.element, operand.element)

    def updated(a: Number, b: Number) -> Number:
        return operators.binary(out, operator, out.convert(a, element), out.convert(b, element))

    result = elementwise.combined(out, element, updated, [old, operand])
    if is_view and not out.guesses.may(OVERLAP, out.position):
        fill(out, target, result, SERIAL)
    else:
        overlaps.require_none(out, target, replace(result, in_step=operand.in_step))
        fill(out, target, result, with_threads(out))
