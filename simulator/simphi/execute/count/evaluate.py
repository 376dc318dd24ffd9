"""Evaluates expressions without loads at many points of a loop nest at once, with NumPy."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from simphi.execute.memory.allocation import OFFSET_BITS
from simphi.ir import walk
from simphi.ir.nodes import Address, Const, Expr, Load, Op, Var

Values = Mapping[Var, Any]  # for each variable a scalar, or an array with an item for each point


def _wrapped(index: Any, extent: Any) -> Any:
    return np.where(index < 0, index + extent, index)


def _trips(start: Any, stop: Any, step: Any) -> Any:
    return np.maximum(-((start - stop) // step), 0)


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "neg": np.negative,
    "abs": np.abs,
    "min": lambda a, b: np.where(b < a, b, a),
    "max": lambda a, b: np.where(b > a, b, a),
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
    "eq": np.equal,
    "ne": np.not_equal,
    "select": np.where,
    "cast": np.asarray,
}
_INTEGER_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "floordiv": np.floor_divide,
    "mod": np.mod,
    "quot": lambda a, b: (a - np.fmod(a, b)) // b,
    "rem": np.fmod,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "not": np.invert,
    "shl": np.left_shift,
    "shr": np.right_shift,
    "trips": _trips,
    "index": _wrapped,
    "apart": lambda a, b: a >> OFFSET_BITS != b >> OFFSET_BITS,
}


def _function(op: Op) -> Callable[..., Any] | None:
    if op.operands[0].type.is_float:
        return _FUNCTIONS.get(op.operator)
    return _FUNCTIONS.get(op.operator) or _INTEGER_FUNCTIONS.get(op.operator)


def can_evaluate(expr: Expr) -> bool:
    """Whether `evaluate` gives its value once its variables are known."""
    return not any(
        isinstance(part, Load)
        or part.type.is_vector
        or (isinstance(part, Op) and not _function(part))
        for part in walk.expressions(expr)
    )


def evaluate(expr: Expr, values: Values) -> Any:
    """The value, or None if it is unknown. Call it with NumPy's warnings off."""
    if expr.type.is_vector:
        return None
    if isinstance(expr, Const):
        return expr.type.dtype.type(expr.value)
    if isinstance(expr, Var):
        return values.get(expr)
    if isinstance(expr, Load) or not (function := _function(expr)):
        return None
    operands = [evaluate(operand, values) for operand in expr.operands]
    if any(operand is None for operand in operands):
        return None
    return function(*operands).astype(expr.type.dtype, copy=False)


def evaluate_address(address: Address, values: Values) -> Any:
    """The pointer that an address stands for at each point, or None if it is unknown."""
    pointer, *parts = (evaluate(part, values) for part in walk.address_parts(address.unmasked))
    if pointer is None or any(part is None for part in parts):
        return None
    for index, stride, extent in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        pointer = pointer + (_wrapped(index, extent) if address.is_bounded else index) * stride
    return pointer
