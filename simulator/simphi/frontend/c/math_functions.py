"""Translates the functions of `math.h` that become operators of the IR."""

import math
from collections.abc import Callable, Sequence

from simphi.frontend.lowering import conversions
from simphi.frontend.lowering.context import Context
from simphi.frontend.lowering.problems import SourceError
from simphi.frontend.lowering.types import DOUBLE, FLOAT, INT, DataType, Number
from simphi.frontend.lowering.values import Value
from simphi.ir.constants import constant
from simphi.ir.nodes import Const, Expr, Op
from simphi.ir.operators import EXACT_FUNCTIONS, LIBRARY_FUNCTIONS
from simphi.ir.types import Type
from simphi.libc import prototype


def _like(x: Expr, number: float) -> Const:
    return constant(x.type, number)


def _round(cx: Context, x: Expr) -> Expr:
    below_half = 0.5 - 2.0 ** (-25 if x.type is Type.F32 else -54)
    return cx.op("trunc", cx.op("add", x, cx.op("copysign", _like(x, below_half), x)))


def _extreme(operator: str) -> Callable[..., Expr]:
    return lambda cx, a, b: cx.op("select", cx.op("ne", a, a), b, cx.op(operator, a, b))


def _pow(cx: Context, x: Expr, y: Expr) -> Expr:
    return cx.op("mul", x, x) if y == _like(x, 2) else cx.op("pow", x, y)


def _fma(cx: Context, a: Expr, b: Expr, c: Expr) -> Expr:
    return cx.op("add", Op(a.type, "mul", (a, b), cx.position, is_unrounded=True), c)


def _operator(name: str) -> Callable[..., Expr]:
    return lambda cx, *operands: cx.op(name, *operands)


def _is_finite(cx: Context, x: Expr) -> Expr:
    return cx.op("lt", cx.op("abs", x), _like(x, math.inf))


def _is_normal(cx: Context, x: Expr) -> Expr:
    least = _like(x, 2.0 ** (-126 if x.type is Type.F32 else -1022))
    return cx.op("and", _is_finite(cx, x), cx.op("ge", cx.op("abs", x), least))


def _classified(cx: Context, x: Expr) -> Expr:
    """FP_NAN, FP_INFINITE, FP_ZERO, FP_SUBNORMAL and FP_NORMAL are 0 to 4."""
    tests = (
        cx.op("eq", x, x),
        _is_finite(cx, x),
        cx.op("and", _is_finite(cx, x), cx.op("ne", x, _like(x, 0))),
    )
    found = cx.cast(_is_normal(cx, x), Type.I32)
    for test in tests:
        found = cx.op("add", found, cx.cast(test, Type.I32))
    return found


_MATH: dict[str, Callable[..., Expr]] = {
    **{name: _operator(name) for name in EXACT_FUNCTIONS | LIBRARY_FUNCTIONS},
    **dict.fromkeys(["round", "lround", "llround"], _round),
    **dict.fromkeys(["nearbyint", "lrint", "llrint"], _operator("rint")),
    **{"fabs": _operator("abs"), "fmin": _extreme("min"), "fmax": _extreme("max")},
    **{"pow": _pow, "fma": _fma},
    "fdim": lambda cx, a, b: cx.op("select", cx.op("le", a, b), _like(a, 0), cx.op("sub", a, b)),
    "invsqrt": lambda cx, x: cx.op("div", _like(x, 1), cx.op("sqrt", x)),
    "exp10": lambda cx, x: cx.op("pow", _like(x, 10), x),
}
# These take their operands in the type that they have.
_TESTS: dict[str, Callable[..., Expr]] = {
    **{"isfinite": _is_finite, "finite": _is_finite, "isnormal": _is_normal},
    **{"isgreater": _operator("gt"), "isgreaterequal": _operator("ge"), "fpclassify": _classified},
    **{"isless": _operator("lt"), "islessequal": _operator("le")},
    "isnan": lambda cx, x: cx.op("ne", x, x),
    "isinf": lambda cx, x: cx.op("eq", cx.op("abs", x), _like(x, math.inf)),
    "signbit": lambda cx, x: cx.op("lt", cx.op("copysign", _like(x, 1), x), _like(x, 0)),
    "islessgreater": lambda cx, a, b: cx.op("or", cx.op("lt", a, b), cx.op("gt", a, b)),
    "isunordered": lambda cx, a, b: cx.op("or", cx.op("ne", a, a), cx.op("ne", b, b)),
}


def _narrowed(value: Value) -> Value:
    match value.expr:
        case Op(Type.F64, "cast", (inner,)) if inner.type is Type.F32:
            return Value(FLOAT, inner)
    return value


def math_function(
    cx: Context, name: str, values: Sequence[Value], result: DataType
) -> Value | None:
    """In C++, the arguments have been converted for the overload that was chosen."""
    stem = name if name in _MATH or name in _TESTS or name[-1] not in "fl" else name[:-1]
    if not (function := _MATH.get(stem) or _TESTS.get(stem)):
        return None
    if len(values) != (wanted := str(prototype(stem)).count(",") + 1):
        raise SourceError(f"{name}() takes {wanted} arguments, not {len(values)}.")
    values = list(map(_narrowed, values)) if stem in _TESTS else values
    is_single = name == f"{stem}f" or (name == stem and all(x.type == FLOAT for x in values))
    type = FLOAT if is_single else DOUBLE
    found = function(cx, *(conversions.converted(cx, value, type).expr for value in values))
    own = Value(INT, cx.cast(found, Type.I32)) if stem in _TESTS else Value(type, found)
    return conversions.converted(cx, own, result) if isinstance(result, Number) else own
