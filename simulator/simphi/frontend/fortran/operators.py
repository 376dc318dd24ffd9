"""Applies Fortran's own operators to scalars, with its conversions."""

import math

from simphi.frontend.c.complex_numbers import quotient
from simphi.frontend.fortran import scalars, strings
from simphi.frontend.fortran.problems import invalid
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import (
    CHARACTER,
    LOGICAL,
    ZERO,
    Data,
    Scalar,
    known,
    literal,
    made,
)
from simphi.ir.constants import constant
from simphi.ir.nodes import Const, Expr
from simphi.ir.types import Type

COMPARISONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "/=": "ne"}
_LOGIC = {".and.": "and", ".or.": "or", ".neqv.": "xor", ".eqv.": "xor"}
_ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "/": "div"}
_ORDER = ("boz", "integer", "real", "complex")
_MOST_MULTIPLIED = 64  # the highest constant power that becomes products
_IN_PYTHON = {"tgamma": "gamma"}


def common(*types: Data) -> Data:
    category = max((x.category for x in types), key=_ORDER.index)
    counting = (x for x in types if category in ("integer", "boz") or x.ir.is_float)
    kinds = [x.kind for x in counting if x.category != "boz"]
    return Data("integer" if category == "boz" else category, max(kinds, default=4))


def function(cx: Unit, name: str, *operands: Expr) -> Expr:
    """One of the IR's library functions, which is worked out here if it has constants."""
    values = [x.value for x in operands if isinstance(x, Const)]
    if len(values) == len(operands):
        try:
            return constant(operands[0].type, getattr(math, _IN_PYTHON.get(name, name))(*values))
        except (ValueError, OverflowError):  # which the run makes a NaN or an infinity of
            pass
    return cx.op(name, *operands)


def is_intrinsic(operator: str, *types: Data) -> bool:
    """Whether the language itself defines it for these types."""
    categories = {x.category for x in types}
    if operator in (*_LOGIC, ".not."):
        return categories == {"logical"}
    if categories == {"character"}:
        return len(types) == 2 and (operator == "//" or operator in COMPARISONS)
    if operator in COMPARISONS and "complex" in categories and operator not in ("==", "/="):
        return False
    return categories <= {*_ORDER} and operator in (*_ARITHMETIC, *COMPARISONS, "**")


def applied(cx: Unit, operator: str, *operands: Scalar) -> Scalar:
    types = [x.type for x in operands]
    if operator in ("==", "/=") and all(x.category == "logical" for x in types):  # as ifort allows
        operator = ".eqv." if operator == "==" else ".neqv."
    if not is_intrinsic(operator, *types):
        raise invalid(f"'{operator}' does not apply to {' and '.join(map(str, types))}.")
    if len(operands) == 1:
        name = {"-": "neg", ".not.": "not"}.get(operator)
        found = scalars.parts(cx, operands[0])
        return made(types[0], *(cx.op(name, x) if name else x for x in found))
    left, right = operands
    if operator in _LOGIC:
        both = cx.op(_LOGIC[operator], scalars.truth(cx, left), scalars.truth(cx, right))
        return made(
            max(types, key=lambda x: x.kind), cx.op("not", both) if operator == ".eqv." else both
        )
    if left.type == CHARACTER:
        if operator == "//":
            return strings.joined(cx, left, right)
        return made(LOGICAL, cx.op(COMPARISONS[operator], strings.order(cx, left, right), ZERO))
    if operator == "**":
        return _power(cx, left, right)
    if (type := common(*types)).category == "complex":
        return _on_complex(cx, operator, left, right, type)
    (a,), (b,) = (scalars.parts(cx, scalars.converted(cx, x, type)) for x in operands)
    if operator in COMPARISONS:
        return made(LOGICAL, cx.op(COMPARISONS[operator], a, b))
    if type.category == "integer" and operator == "/":
        return made(type, cx.op("quot", a, b))
    is_checked = cx.checks and type.category == "integer" and type.kind >= 4
    return made(type, cx.op(_ARITHMETIC[operator], a, b, is_checked=is_checked))


def _on_complex(cx: Unit, operator: str, left: Scalar, right: Scalar, type: Data) -> Scalar:
    """A real factor or divisor costs no more than it must."""
    op, has_two = cx.op, [x.type.category == "complex" for x in (left, right)]
    (a, b), (c, d) = (scalars.held(cx, scalars.converted(cx, x, type)).parts for x in (left, right))
    if operator in COMPARISONS:
        same = op("and", op("eq", a, c), op("eq", b, d))
        return made(LOGICAL, same if operator == "==" else op("not", same))
    name = _ARITHMETIC[operator]
    if operator in "+-":
        return made(type, op(name, a, c), op(name, b, d) if has_two[1] else b)
    if not has_two[1]:
        return made(type, op(name, a, c), op(name, b, c))
    if operator == "/":
        return made(type, *quotient(cx, a, b, c, d))
    if not has_two[0]:
        return made(type, op("mul", a, c), op("mul", a, d))
    real = op("sub", op("mul", a, c), op("mul", b, d))
    return made(type, real, op("add", op("mul", a, d), op("mul", b, c)))


def _power(cx: Unit, base: Scalar, exponent: Scalar) -> Scalar:
    type, (given, *others) = common(base.type, exponent.type), scalars.parts(cx, exponent)
    base, is_whole = scalars.converted(cx, base, type), not given.type.is_float
    lowest = -_MOST_MULTIPLIED if type.ir.is_float else 0
    is_small = isinstance(given, Const) and lowest <= given.value <= _MOST_MULTIPLIED
    if is_small and not others and (is_whole or given == constant(given.type, 2)):
        return _multiplied(cx, base, known(given) or 0)
    if type.category == "complex":
        return complex_exp(cx, applied(cx, "*", exponent, complex_log(cx, base)))
    (x,) = scalars.parts(cx, base)
    is_fixed = isinstance(x, Const) and isinstance(given, Const) and type.ir.is_float
    if is_whole and not is_fixed:
        return made(type, cx.op("powi", x, cx.cast(given, Type.I64)))
    return made(type, function(cx, "pow", x, cx.cast(given, type.ir)))


def _multiplied(cx: Unit, base: Scalar, exponent: int) -> Scalar:
    """Raises a number to a constant power by repeated squaring."""
    if exponent <= 0:
        one = literal(base.type, 1)
        return applied(cx, "/", one, _multiplied(cx, base, -exponent)) if exponent else one
    if exponent == 1:
        return made(base.type, *scalars.parts(cx, base))
    base = scalars.held(cx, base)
    half = scalars.held(cx, _multiplied(cx, base, exponent // 2))
    square = applied(cx, "*", half, half)
    return applied(cx, "*", square, base) if exponent % 2 else square


def complex_exp(cx: Unit, z: Scalar) -> Scalar:
    real, angle = scalars.held(cx, z).parts
    size = cx.pinned(function(cx, "exp", real))
    return made(z.type, *(cx.op("mul", size, function(cx, x, angle)) for x in ("cos", "sin")))


def complex_log(cx: Unit, z: Scalar) -> Scalar:
    x, y = scalars.held(cx, z).parts
    return made(
        z.type, function(cx, "log", function(cx, "hypot", x, y)), function(cx, "atan2", y, x)
    )
