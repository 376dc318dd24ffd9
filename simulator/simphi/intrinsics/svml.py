"""The math functions of SVML, the library that Intel's compiler calls for a vector."""

from functools import partial
from math import pi

from simphi.intrinsics.arithmetic import applying, exponent, reciprocal, reciprocal_root
from simphi.intrinsics.families import FLOATS, NARROW, WIDE, IntrinsicTable
from simphi.intrinsics.records import Compute, Lanes
from simphi.ir.types import Type

# Those that the IR has, by the kind of operation that they are timed as.
_OF_THE_IR = {
    "exp": "exp expm1",
    "exp2": "exp2",
    "log": "log log2 log10 log1p",
    "trig": "sin cos tan asin acos atan atan2 sinh cosh tanh",
    "pow": "pow cbrt asinh acosh atanh",
    "special": "erf erfc",
    "sqrt": "hypot",
}


def _in_double(compute: Compute) -> Compute:
    return lambda a: compute(a.to(Type.F64)).to(a.element)


def _sine_of_degrees(a: Lanes, quarters: int = 0) -> Lanes:
    """The sine of an angle so many quarter turns further. It is exact at each multiple of 90."""
    within_turn = a.apply("fmod", 360)
    nearest = (within_turn / 90).apply("rint")
    rest = (within_turn - nearest * 90) * (pi / 180)
    quarter = nearest.to(Type.I64) + quarters
    size = (quarter & 1 == 0).where(rest.apply("sin"), rest.apply("cos"))
    return (quarter & 2 == 0).where(size, a.like(0) - size)


def _cosine_of_degrees(a: Lanes) -> Lanes:
    return _sine_of_degrees(a, quarters=1)


def _rounded_away_from_zero(a: Lanes) -> Lanes:
    whole = a.apply("trunc")
    return ((a - whole).apply("abs") >= 0.5).where(whole + a.like(1).apply("copysign", a), whole)


_DERIVED: dict[str, tuple[Compute, str]] = {
    "invsqrt": (reciprocal_root, "reciprocal_root"),
    "exp10": (lambda a: a.like(10.0).apply("pow", a), "exp"),
    "cdfnorm": (_in_double(lambda a: (a * -(0.5**0.5)).apply("erfc") / 2), "special"),
    "sind": (_in_double(_sine_of_degrees), "trig"),
    "cosd": (_in_double(_cosine_of_degrees), "trig"),
    "tand": (_in_double(lambda a: _sine_of_degrees(a) / _cosine_of_degrees(a)), "trig"),
    "logb": (exponent, "simple"),
}


def define(table: IntrinsicTable) -> None:
    add = partial(table.family, knc=True, masks="mask", flops=1)
    for kind, names in _OF_THE_IR.items():
        for name in names.split():
            signature = "v = v v" if name in ("pow", "atan2", "hypot") else "v = v"
            add(name, signature, FLOATS, applying(name), kind)
    for name, (compute, kind) in _DERIVED.items():
        add(name, "v = v", FLOATS, compute, kind)
    add("invcbrt", "v = v", FLOATS, lambda a: 1 / a.apply("cbrt"), "pow", widths=NARROW)
    add("recip", "v = v", FLOATS, reciprocal, "divide", widths=WIDE)
    rounding = partial(add, signature="v = v", elements=FLOATS, steps="convert", flops=0)
    rounding("trunc", compute=applying("trunc"))
    rounding("rint", compute=applying("rint"), widths=WIDE)
    rounding("nearbyint", compute=applying("rint"), widths=WIDE)
    rounding("svml_round", compute=_rounded_away_from_zero, steps="arithmetic convert")
    for name, operator in (("div", "quot"), ("rem", "rem")):
        divide = partial(table.family, name, "v = v v", steps="integer_divide", knc=True)
        divide("epi32 epu32", applying(operator), masks="mask")
        divide("epi64 epu64", applying(operator), masks="")
