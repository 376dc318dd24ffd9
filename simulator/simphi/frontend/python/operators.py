"""Lowers Python's operators on scalars, with numba's promotions."""

import ast
import math
import operator
from typing import Any

import numpy as np

from simphi.frontend.python import complexes
from simphi.frontend.python.emitter import IrBuilder, as_complex
from simphi.frontend.python.promotion import from_numba, promote, resolve
from simphi.frontend.python.values import (
    FALSE,
    NONE,
    TRUE,
    Complex,
    Number,
    OutsideSubset,
    Value,
    number,
    scalar,
)
from simphi.ir.constants import constant
from simphi.ir.nodes import Const, Expr
from simphi.ir.types import Type

_BINARY: dict[type[ast.operator], tuple[Any, str]] = {
    ast.Add: (operator.add, "add"),
    ast.Sub: (operator.sub, "sub"),
    ast.Mult: (operator.mul, "mul"),
    ast.Div: (operator.truediv, "div"),
    ast.FloorDiv: (operator.floordiv, "floordiv"),
    ast.Mod: (operator.mod, "mod"),
    ast.BitAnd: (operator.and_, "and"),
    ast.BitOr: (operator.or_, "or"),
    ast.BitXor: (operator.xor, "xor"),
    ast.LShift: (operator.lshift, "shl"),
    ast.RShift: (operator.rshift, "shr"),
}
_COMPARISONS: dict[type[ast.cmpop], str] = {
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
    ast.Eq: "eq",
    ast.NotEq: "ne",
}
UFUNCS: dict[type[ast.AST], Any] = {
    ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.true_divide,
    ast.FloorDiv: np.floor_divide, ast.Mod: np.remainder, ast.Pow: np.power,
    ast.BitAnd: np.bitwise_and, ast.BitOr: np.bitwise_or, ast.BitXor: np.bitwise_xor,
    ast.LShift: np.left_shift, ast.RShift: np.right_shift,
    ast.USub: np.negative, ast.UAdd: np.positive, ast.Invert: np.invert,
    ast.Lt: np.less, ast.LtE: np.less_equal, ast.Gt: np.greater, ast.GtE: np.greater_equal,
    ast.Eq: np.equal, ast.NotEq: np.not_equal,
}  # fmt: skip
_LARGEST_UNROLLED_EXPONENT = 0x10000


def binary(out: IrBuilder, op: ast.operator, left: Value, right: Value) -> Number:
    if isinstance(op, ast.MatMult):
        raise OutsideSubset("The @ operator takes two arrays. Multiply numbers with *.")
    a, b = scalar(left), scalar(right)
    if isinstance(a, Complex) or isinstance(b, Complex):
        function = operator.pow if isinstance(op, ast.Pow) else _BINARY[type(op)][0]
        return complexes.binary(out, function, a, b)
    if isinstance(op, ast.Pow):
        return power(out, operator.pow, a, b)
    function, name = _BINARY[type(op)]
    types, result = resolve(function, a.type, b.type)
    return out.op(name, *(out.cast(x, from_numba(result)) for x in promote(out, (a, b), types)))


def power(out: IrBuilder, function: Any, *operands: Expr) -> Expr:
    """`**`, `pow` or `math.pow`, which differ only in their types."""
    types, result = resolve(function, *(operand.type for operand in operands))
    base, exponent = promote(out, operands, types)
    base = out.cast(base, from_numba(result))
    if exponent.type.is_float:
        return _float_power(out, base, exponent)
    exponent = out.cast(exponent, Type.I64)
    if isinstance(exponent, Const) and abs(exponent.value) <= _LARGEST_UNROLLED_EXPONENT:
        product = int(exponent.value)
        if product >= 0:
            return _multiply_out(out, base, product)
        if base.type.is_float:
            return out.op("div", constant(base.type, 1), _multiply_out(out, base, -product))
    return out.op("powi", base, exponent)


def _float_power(out: IrBuilder, base: Expr, exponent: Expr) -> Expr:
    """`pow`, but for the cases that compilers, numba among them, turn into cheaper operations."""
    type = base.type
    if exponent == Const(type, 2.0):
        return _multiply_out(out, base, 2)
    if exponent == Const(type, -1.0):
        return out.op("div", constant(type, 1), base)
    if exponent == Const(type, 0.5):  # unlike sqrt at -0.0 and at minus infinity
        base = out.once(base)
        is_lowest = out.op("eq", base, constant(type, -math.inf))
        root = out.op("abs", out.op("sqrt", base))
        return out.op("select", is_lowest, constant(type, math.inf), root)
    if base == Const(type, 2.0) and not isinstance(exponent, Const):
        return out.op("exp2", exponent)
    return out.op("pow", base, exponent)


def _multiply_out(out: IrBuilder, base: Expr, exponent: int) -> Expr:
    """Repeated squaring, in numba's order."""
    product: Expr | None = None
    while exponent:
        if exponent > 1:
            base = out.once(base)
        if exponent & 1:
            product = base if product is None else out.op("mul", product, base)
        exponent >>= 1
        if exponent:
            base = out.op("mul", base, base)
    return product or constant(base.type, 1)


def unary(out: IrBuilder, op: ast.unaryop, operand: Value) -> Number:
    """`-`, `+` or `~`. numba widens the result and not the operand, unless that is a bool."""
    if isinstance(operand, Complex) and not isinstance(op, ast.Invert):
        return complexes.negated(out, operand) if isinstance(op, ast.USub) else operand
    value = number(operand)
    if isinstance(op, ast.Invert):
        result = from_numba(resolve(operator.invert, value.type)[1])
        return out.cast(out.op("not", value), result)
    result = from_numba(resolve(operator.neg, value.type)[1])
    if isinstance(op, ast.USub):
        value = out.op("neg", out.cast(value, result) if value.type is Type.BOOL else value)
    return out.cast(value, result)


def truth(out: IrBuilder, value: Value) -> Expr:
    """The value as a condition, as `bool()` would give it."""
    if value is NONE:
        return FALSE
    if isinstance(value, Complex):
        return out.op("or", truth(out, value.real), truth(out, value.imag))
    return out.cast(number(value), Type.BOOL)


def compare(out: IrBuilder, op: ast.cmpop, left: Value, right: Value) -> Expr:
    if isinstance(op, ast.IsNot | ast.NotIn):
        positive = ast.Is() if isinstance(op, ast.IsNot) else ast.In()
        return out.op("not", compare(out, positive, left, right))
    if isinstance(op, ast.In):
        return _contains(out, right, left)
    if isinstance(op, ast.Is | ast.Eq | ast.NotEq) and (left is NONE or right is NONE):
        return constant(Type.BOOL, (left is right) != isinstance(op, ast.NotEq))
    if isinstance(op, ast.Is):
        raise OutsideSubset("'is' is supported only with None. Compare numbers with ==.")
    if isinstance(op, ast.Eq | ast.NotEq) and Complex in (type(left), type(right)):
        left, right = ((z.real, z.imag) for z in (as_complex(scalar(x)) for x in (left, right)))
    if isinstance(op, ast.Eq | ast.NotEq) and isinstance(left, tuple) and isinstance(right, tuple):
        same = _tuples_equal(out, left, right)
        return same if isinstance(op, ast.Eq) else out.op("not", same)
    return _compare_numbers(out, _COMPARISONS[type(op)], number(left), number(right))


def _compare_numbers(out: IrBuilder, name: str, a: Expr, b: Expr) -> Expr:
    types, _ = resolve(getattr(operator, name), a.type, b.type)
    if all(x.type is Type.F32 or _is_exact_in_float32(x) for x in (a, b)) and types[0].is_float:
        types = (Type.F32, Type.F32)  # the same answer as in float64, in twice the lanes
    return out.op(name, *promote(out, (a, b), types))


def _is_exact_in_float32(value: Expr) -> bool:
    return isinstance(value, Const) and constant(Type.F32, value.value).value == value.value


def _tuples_equal(out: IrBuilder, left: tuple[Value, ...], right: tuple[Value, ...]) -> Expr:
    same: Expr = TRUE if len(left) == len(right) else FALSE
    for a, b in zip(left, right, strict=False):
        same = out.op("and", same, compare(out, ast.Eq(), a, b))
    return same


def _contains(out: IrBuilder, choices: Value, item: Value) -> Expr:
    if not isinstance(choices, tuple):
        raise OutsideSubset("'in' is supported only with a tuple. Write a loop that searches.")
    item = out.once(number(item))
    found: Expr = FALSE
    for choice in choices:
        equal = compare(out, ast.Eq(), item, choice)
        found = equal if found is FALSE else out.op("or", found, equal)
    return found
