"""The elemental functions of numbers: conversions, arithmetic and mathematics."""

import math
from collections.abc import Callable
from functools import partial, reduce

import numpy as np

from simphi.frontend.c.math_functions import math_function
from simphi.frontend.fortran import scalars, strings
from simphi.frontend.fortran.choices import chosen
from simphi.frontend.fortran.intrinsics.table import count, elemental, typed
from simphi.frontend.fortran.operators import applied, common, complex_exp, complex_log, function
from simphi.frontend.fortran.problems import invalid, unsupported
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import DOUBLE_PRECISION, LOGICAL, Data, Scalar, literal, made
from simphi.frontend.lowering.types import DOUBLE, FLOAT, INT
from simphi.frontend.lowering.values import Value
from simphi.ir.constants import constant
from simphi.ir.nodes import Expr
from simphi.ir.types import Type


def _real(cx: Unit, x: Scalar) -> Expr:
    return scalars.of_category(cx, x, "real")


def _alike(cx: Unit, *values: Scalar) -> tuple[Data, list[Expr]]:
    """Integers or reals, in their common type."""
    if not all(x.type.category in ("integer", "real", "boz") for x in values):
        raise invalid("This function takes integers or reals.")
    type = common(*(x.type for x in values))
    return type, [scalars.parts(cx, scalars.converted(cx, x, type))[0] for x in values]


def _of_c(cx: Unit, name: str, type: Data, *operands: Expr) -> Expr:
    """One of C's math functions, in the precision of a type."""
    own = FLOAT if type.kind == 4 else DOUBLE
    values = [
        Value(own if x.type.is_float else Data("integer", x.type.size).number, x) for x in operands
    ]
    return (math_function(cx, name, values, own) or cx.library(name, values, own)).expr


# Conversions


@elemental("int ifix idint", "a kind?")
def _int(cx: Unit, a: Scalar, kind: Scalar | None) -> Scalar:
    return scalars.converted(cx, a, typed(cx, "integer", kind))


@elemental("real float sngl", "a kind?")
def _to_real(cx: Unit, a: Scalar, kind: Scalar | None) -> Scalar:
    usual = a.type.kind if a.type.category == "complex" else None
    return scalars.converted(cx, a, typed(cx, "real", kind, usual))


elemental("dble dfloat dreal", "a")(lambda cx, a: scalars.converted(cx, a, DOUBLE_PRECISION))
elemental("int8", "a")(lambda cx, a: scalars.converted(cx, a, Data("integer", 8)))
elemental("logical", "l kind?")(
    lambda cx, a, kind: made(typed(cx, "logical", kind), scalars.truth(cx, a))
)


@elemental("cmplx", "x y? kind?")
def _complex(cx: Unit, x: Scalar, y: Scalar | None, kind: Scalar | None) -> Scalar:
    return complex_from(cx, typed(cx, "complex", kind), x, y)


elemental("dcmplx", "x y?")(lambda cx, x, y: complex_from(cx, Data("complex", 8), x, y))


def complex_from(cx: Unit, type: Data, x: Scalar, y: Scalar | None) -> Scalar:
    if y is None:
        return scalars.converted(cx, x, type)
    return made(
        type, *(scalars.parts(cx, scalars.converted(cx, own, type.part))[0] for own in (x, y))
    )


def _complex_parts(cx: Unit, z: Scalar) -> tuple[Expr, ...]:
    scalars.of_category(cx, z, "complex")
    return scalars.parts(cx, z)


elemental("aimag dimag imag", "z")(lambda cx, z: made(z.type.part, _complex_parts(cx, z)[1]))


@elemental("conjg dconjg", "z")
def _conjugate(cx: Unit, z: Scalar) -> Scalar:
    real, imaginary = _complex_parts(cx, z)
    return made(z.type, real, cx.op("neg", imaginary))


def _rounded(name: str, category: str, cx: Unit, a: Scalar, kind: Scalar | None) -> Scalar:
    found = made(a.type, _of_c(cx, name, a.type, cx.pinned(_real(cx, a))))
    return scalars.converted(
        cx, found, typed(cx, category, kind, a.type.kind * (category == "real"))
    )


for _names, _name, _category in [
    ("nint idnint", "round", "integer"),
    ("floor", "floor", "integer"),
    ("ceiling", "ceil", "integer"),
    ("anint dnint", "round", "real"),
    ("aint dint", "trunc", "real"),
]:
    elemental(_names, "a kind?")(partial(_rounded, _name, _category))


# Arithmetic


@elemental("abs iabs dabs cabs cdabs zabs", "a")
def _abs(cx: Unit, a: Scalar) -> Scalar:
    if a.type.category == "complex":
        return made(a.type.part, function(cx, "hypot", *scalars.parts(cx, a)))
    type, (x,) = _alike(cx, a)
    return made(type, cx.op("abs", x))


def _extreme_string(operator: str, cx: Unit, a: Scalar, b: Scalar) -> Scalar:
    """The `max` or `min` of two strings, which has the length of the longer."""
    found = strings.temporary(cx, cx.op("max", a.length, b.length))
    strings.store(cx, found, a)
    with cx.only_if(scalars.truth(cx, applied(cx, ">" if operator == "max" else "<", b, a))):
        strings.store(cx, found, b)
    return found


def _extreme(operator: str, cx: Unit, *values: Scalar) -> Scalar:
    if all(x.type.category == "character" for x in values):
        return reduce(partial(_extreme_string, operator, cx), values)
    type, found = _alike(cx, *values)
    return made(type, reduce(partial(cx.op, operator), found))


for _name in ("min", "max"):
    elemental(f"{_name} {_name}0 a{_name}1 d{_name}1", "...")(partial(_extreme, _name))
    elemental(f"a{_name}0", "...")(
        lambda cx, *x, own=_name: _to_real(cx, _extreme(own, cx, *x), None)
    )
    elemental(f"{_name}1", "...")(lambda cx, *x, own=_name: _int(cx, _extreme(own, cx, *x), None))


@elemental("mod amod dmod", "a p")
def _mod(cx: Unit, a: Scalar, p: Scalar) -> Scalar:
    type, operands = _alike(cx, a, p)
    return made(
        type, function(cx, "fmod", *operands) if type.ir.is_float else cx.op("rem", *operands)
    )


@elemental("modulo", "a p")
def _modulo(cx: Unit, a: Scalar, p: Scalar) -> Scalar:
    type, operands = _alike(cx, a, p)
    return made(type, cx.op("mod", *operands))


@elemental("sign isign dsign", "a b")
def _sign(cx: Unit, a: Scalar, b: Scalar) -> Scalar:
    type, (x, y) = _alike(cx, a, b)
    if type.ir.is_float:
        return made(type, cx.op("copysign", x, y))
    size = cx.pinned(cx.op("abs", x))
    return made(
        type, cx.op("select", cx.op("lt", y, constant(type.ir, 0)), cx.op("neg", size), size)
    )


@elemental("dim idim ddim", "x y")
def _dim(cx: Unit, x: Scalar, y: Scalar) -> Scalar:
    type, operands = _alike(cx, x, y)
    return made(type, cx.op("max", cx.op("sub", *operands), constant(type.ir, 0)))


@elemental("dprod", "x y")
def _dprod(cx: Unit, x: Scalar, y: Scalar) -> Scalar:
    return applied(cx, "*", scalars.converted(cx, x, DOUBLE_PRECISION), y)


@elemental("merge", "tsource fsource mask")
def _merge(cx: Unit, first: Scalar, second: Scalar, mask: Scalar) -> Scalar:
    if first.type.has_parts and not (first.is_constant and second.is_constant):
        first, second = scalars.held(cx, first, True), scalars.held(cx, second, True)
    return chosen(cx, scalars.truth(cx, mask), lambda: first, lambda: second)


@elemental("isnan ieee_is_nan", "x")
def _is_nan(cx: Unit, x: Scalar) -> Scalar:
    return made(LOGICAL, cx.op("ne", value := cx.pinned(_real(cx, x)), value))


@elemental("ieee_is_finite", "x")
def _is_finite(cx: Unit, x: Scalar) -> Scalar:
    return made(LOGICAL, cx.op("lt", cx.op("abs", _real(cx, x)), constant(x.type.ir, math.inf)))


# Mathematics


def _complex_sqrt(cx: Unit, z: Scalar) -> Scalar:
    op, (x, y) = cx.op, scalars.held(cx, z).parts
    zero, half = (constant(z.type.ir, value) for value in (0, 0.5))
    large = cx.pinned(
        op("sqrt", op("mul", op("add", function(cx, "hypot", x, y), op("abs", x)), half))
    )
    small = cx.pinned(
        op("select", op("eq", large, zero), zero, op("div", op("mul", op("abs", y), half), large))
    )
    is_left = op("lt", x, zero)
    return made(
        z.type,
        op("select", is_left, small, large),
        op("copysign", op("select", is_left, large, small), y),
    )


def _complex_wave(is_sine: bool, cx: Unit, z: Scalar) -> Scalar:
    x, y = scalars.held(cx, z).parts
    first, second = ("sin", "cos") if is_sine else ("cos", "sin")
    imaginary = cx.op("mul", function(cx, second, x), function(cx, "sinh", y))
    real = cx.op("mul", function(cx, first, x), function(cx, "cosh", y))
    return made(z.type, real, imaginary if is_sine else cx.op("neg", imaginary))


_ON_COMPLEX: dict[str, Callable[[Unit, Scalar], Scalar]] = {
    **{"sqrt": _complex_sqrt, "exp": complex_exp, "log": complex_log},
    **{"sin": partial(_complex_wave, True), "cos": partial(_complex_wave, False)},
}


def _mathematical(name: str, cx: Unit, *values: Scalar) -> Scalar:
    if values[0].type.category == "complex":
        if name not in _ON_COMPLEX:
            raise unsupported(f"{name} of a complex number")
        return _ON_COMPLEX[name](cx, values[0])
    type = common(*(made(x.type, _real(cx, x)).type for x in values))
    return made(
        type, function(cx, name, *(_real(cx, scalars.converted(cx, x, type)) for x in values))
    )


for _name in _ON_COMPLEX:
    elemental(f"{_name} d{_name} c{_name} cd{_name} z{_name}", "x")(partial(_mathematical, _name))
_ON_REALS = "log10 tan asin acos atan sinh cosh tanh asinh acosh atanh erf erfc"
for _name in _ON_REALS.split():
    elemental(f"{_name} d{_name}", "x")(partial(_mathematical, _name))
for _names, _name in {
    "alog": "log",
    "alog10": "log10",
    "gamma": "tgamma",
    "log_gamma": "lgamma",
}.items():
    elemental(_names, "x")(partial(_mathematical, _name))
elemental("atan2 datan2", "y x")(partial(_mathematical, "atan2"))
elemental("hypot", "x y")(partial(_mathematical, "hypot"))
for _name in ("j0", "j1", "y0", "y1"):
    elemental(f"bessel_{_name}", "x")(
        lambda cx, x, own=_name: made(x.type, _of_c(cx, own, x.type, _real(cx, x)))
    )


# The parts of a real number


def _exponent(cx: Unit, x: Scalar) -> Expr:
    return cx.library("__fortran_exponent", [Value(x.type.number, _real(cx, x))], INT).expr


def _scaled(cx: Unit, x: Scalar, power: Expr) -> Scalar:
    values = [Value(x.type.number, _real(cx, x)), Value(INT, cx.cast(power, Type.I32))]
    return made(x.type, cx.cast(cx.library("ldexp", values, DOUBLE).expr, x.type.ir))


def _fraction(cx: Unit, x: Scalar) -> Scalar:
    return _scaled(cx, x := scalars.held(cx, x), cx.op("neg", _exponent(cx, x)))


elemental("exponent", "x")(lambda cx, x: count(cx, _exponent(cx, x)))
elemental("fraction", "x")(_fraction)
elemental("scale", "x i")(lambda cx, x, i: _scaled(cx, x, scalars.index(cx, i)))
elemental("set_exponent", "x i")(
    lambda cx, x, i: _scaled(cx, _fraction(cx, x), scalars.index(cx, i))
)


@elemental("spacing", "x")
def _spacing(cx: Unit, x: Scalar) -> Scalar:
    model, value = np.finfo(x.type.ir.dtype), cx.pinned(_real(cx, x))
    power = cx.op("sub", _exponent(cx, made(x.type, value)), constant(Type.I32, model.nmant + 1))
    tiny = constant(x.type.ir, float(model.tiny))
    found = cx.op("max", _scaled(cx, literal(x.type, 1), power).parts[0], tiny)
    return made(x.type, cx.op("select", cx.op("eq", value, constant(x.type.ir, 0)), tiny, found))


@elemental("rrspacing", "x")
def _reciprocal_spacing(cx: Unit, x: Scalar) -> Scalar:
    digits = np.finfo(x.type.ir.dtype).nmant + 1
    return applied(cx, "*", _abs(cx, _fraction(cx, x)), literal(x.type, 2.0**digits))


@elemental("nearest", "x s")
def _nearest(cx: Unit, x: Scalar, s: Scalar) -> Scalar:
    end = cx.op("copysign", constant(x.type.ir, math.inf), cx.cast(_real(cx, s), x.type.ir))
    return made(x.type, _of_c(cx, "nextafter", x.type, _real(cx, x), end))
