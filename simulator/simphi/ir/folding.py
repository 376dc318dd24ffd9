"""Does operations on constants while compiling, with the same result as at run time.

Integers wrap and floats round in their own type. What would be a fault, or depends on the hardware,
is left for the run.
"""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from simphi.ir.constants import constant
from simphi.ir.nodes import Const, Expr, Op
from simphi.ir.operators import COMPARISONS, is_intrinsic
from simphi.ir.types import Type

_ANY_TYPE: dict[str, Callable[..., Any]] = {
    **{name: getattr(operator, name) for name in COMPARISONS | {"add", "sub", "mul", "neg", "abs"}},
    "min": min,
    "max": max,
}
_INTEGERS: dict[str, Callable[..., Any]] = {
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "not": operator.invert,
}
_FLOATS: dict[str, Callable[..., Any]] = {
    "div": operator.truediv,
    **{name: getattr(np, name) for name in ("sqrt", "floor", "ceil", "trunc", "rint", "copysign")},
}
# Python hands these straight to the C library, in float64.
_LIBRARY = frozenset({"exp", "log", "log2", "log10", "pow", "sin", "cos", "tan", "acos", "atan"})


def fold(name: str, type: Type, operands: Sequence[Const]) -> Const | None:
    """The result, or None if it is a fault or is left to the hardware."""
    source = operands[0].type
    values = [operand.value for operand in operands]
    if name == "cast":
        return _cast(operands[0], type)
    if name == "not" and type is Type.BOOL:
        return constant(type, not values[0])
    if source.is_float:
        result = _float_result(name, source, values)
    else:
        result = _integer_result(name, source, [int(value) for value in values])
    return None if result is None else constant(type, result)


def simplified(op: Op) -> Expr:
    """The operation, or something simpler with the same value. Pointer sums keep their shape."""
    if is_intrinsic(op.operator):
        return op
    if op.operator == "cast" and op.operands[0].type is op.type:
        return op.operands[0]
    constants = [operand for operand in op.operands if isinstance(operand, Const)]
    if op.operator == "select" and isinstance(op.operands[0], Const):
        return op.operands[1 if op.operands[0].value else 2]
    if len(constants) == len(op.operands):
        return (
            op
            if op.is_unrounded or _overflows(op, constants)
            else fold(op.operator, op.type, constants) or op
        )
    match op.operator, *op.operands:
        case "not", Op(operator="not", operands=(inner,)):
            return inner
        case _ if not op.type.is_integer or op.type is Type.POINTER:
            return op
        case ("add" | "sub", _, Const(_, 0)) | ("mul" | "quot", _, Const(_, 1)):
            return op.operands[0]
        case ("add", Const(_, 0), _) | ("mul", Const(_, 1), _):
            return op.operands[1]
    return op


def _overflows(op: Op, operands: Sequence[Const]) -> bool:
    """Whether a checked operation overflows. It is then not folded, so that the run reports it."""
    return (
        op.is_checked and _ANY_TYPE[op.operator](*(x.value for x in operands)) not in op.type.values
    )


def _cast(operand: Const, type: Type) -> Const | None:
    value = operand.value
    if operand.type.is_float and type.is_integer:
        fits = math.isfinite(value) and constant(type, value).value == int(value)
        return constant(type, value) if fits else None
    return constant(type, operand.type.dtype.type(value))


def _float_result(name: str, type: Type, values: Sequence[float]) -> Any:
    if function := _ANY_TYPE.get(name) or _FLOATS.get(name):
        with np.errstate(all="ignore"):
            return function(*map(type.dtype.type, values))
    if name in _LIBRARY and type is Type.F64:
        try:
            return getattr(math, name)(*values)
        except (ValueError, OverflowError):
            return None
    return None


def _integer_result(name: str, type: Type, values: Sequence[int]) -> Any:
    if function := _ANY_TYPE.get(name) or _INTEGERS.get(name):
        return function(*values)
    match name, *values:
        case "floordiv" | "mod", int(a), int(b) if b not in (0, -1):
            return divmod(a, b)[name == "mod"]
        case "quot" | "rem", int(a), int(b) if b not in (0, -1):
            quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
            return quotient if name == "quot" else a - quotient * b
        case "shl" | "shr", int(a), int(b) if 0 <= b < 8 * type.size:
            return a << b if name == "shl" else a >> b
        case "trips", int(start), int(stop), int(step) if step:
            return max(0, -((start - stop) // step))
    return None
