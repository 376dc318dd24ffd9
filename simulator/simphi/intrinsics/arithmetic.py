"""The intrinsics of floating-point arithmetic: instructions, estimates, reductions and SVML."""

import operator
from collections.abc import Callable
from functools import partial
from math import inf, log2, pi

import numpy as np

from simphi.intrinsics.families import FLOATS, Member, Table, ignoring_last
from simphi.intrinsics.records import Compute, Lanes
from simphi.ir.types import Type

_ALL = "ps pd ss sd"
_ROUNDINGS = ("rint", "floor", "ceil", "trunc")  # by the two lowest bits of an immediate
_CURRENT = 4  # the bit that asks for the mode of the moment, which is always the nearest
_BINARY = {"add": operator.add, "sub": operator.sub, "mul": operator.mul, "div": operator.truediv}
# SVML's functions that the IR has, by the kind of operation that they are timed as.
_SVML = {
    "exp": "exp expm1",
    "exp2": "exp2",
    "log": "log log2 log10 log1p",
    "trig": "sin cos tan asin acos atan atan2 sinh cosh tanh",
    "pow": "pow cbrt asinh acosh atanh",
    "special": "erf erfc",
    "sqrt": "hypot",
}


def least(a: Lanes, b: Lanes) -> Lanes:
    """The second operand wins if they are equal, or if either is a NaN."""
    return (a < b).where(a, b)


def greatest(a: Lanes, b: Lanes) -> Lanes:
    return (a > b).where(a, b)


def rounded(a: Lanes, mode: int) -> Lanes:
    return a.apply(_ROUNDINGS[0 if mode & _CURRENT else mode & 3])


def _negated(a: Lanes) -> Lanes:
    """As inside an instruction, which leaves the sign of a NaN alone."""
    return a.is_nan.where(a, -a)


def _alternate(even: Lanes, odd: Lanes) -> Lanes:
    return even.pick([k + even.count * (k % 2) for k in range(even.count)], odd)


_FUSED: dict[str, Compute] = {
    "fmadd": lambda a, b, c: a.fused(b, c),
    "fmsub": lambda a, b, c: a.fused(b, _negated(c)),
    "fnmadd": lambda a, b, c: _negated(a).fused(b, c),
    "fnmsub": lambda a, b, c: _negated(a).fused(b, _negated(c)),
}
_ALTERNATING: dict[str, Compute] = {
    "fmaddsub": lambda a, b, c: a.fused(b, _alternate(_negated(c), c)),
    "fmsubadd": lambda a, b, c: a.fused(b, _alternate(c, _negated(c))),
}


def horizontal(combine: Compute) -> Compute:
    """Neighbours are combined: in each 128 bits, those of `a` and then those of `b`."""

    def compute(a: Lanes, b: Lanes) -> Lanes:
        each = 16 // a.element.size
        firsts = [
            block + source + k
            for block in range(0, a.count, each)
            for source in (0, a.count)
            for k in range(0, each, 2)
        ]
        return combine(a.pick(firsts, b), a.pick([k + 1 for k in firsts], b))

    return compute


def _dot_product(a: Lanes, b: Lanes, chosen: int) -> Lanes:
    each = 16 // a.element.size

    def lanes(bits: int) -> Lanes:
        return a.booleans([bits >> k % each & 1 for k in range(a.count)])

    total = lanes(chosen >> 4).where(a * b, 0)
    for step in range(1, each // 2 + 1):
        total = total + total.pick([k ^ step for k in range(a.count)])
    return lanes(chosen).where(total, 0)


def _estimate(exact: Compute, bits: int) -> Compute:
    """The exact value, rounded to the bits that the instruction promises."""

    def compute(a: Lanes) -> Lanes:
        found = exact(a)
        dropped = np.finfo(a.element.dtype).nmant - bits - 1
        if dropped <= 0:
            return found
        word = (found.as_integers + (1 << dropped - 1)) >> dropped << dropped
        return found.is_nan.where(found, word.view(a.element))

    return compute


def _reciprocal_root(a: Lanes) -> Lanes:
    return (1 / a.to(Type.F64).apply("sqrt")).to(a.element)


def _parts(a: Lanes) -> tuple[Lanes, Lanes]:
    """The magnitude as a number from 1 up to 2, and its exponent. Not for 0, infinity or NaN."""
    limits, size = np.finfo(a.element.dtype), a.apply("abs")
    is_tiny = size < float(limits.smallest_normal)
    word = is_tiny.where(size * 2.0**64, size).as_integers
    exponent = (word >> limits.nmant).to(a.element) - (limits.maxexp - 1)
    fraction = (word & (1 << limits.nmant) - 1) | a.like(1.0).as_integers
    return fraction.view(a.element), is_tiny.where(exponent - 64, exponent)


def _exponent(a: Lanes) -> Lanes:
    found = (a.apply("abs") == inf).where(inf, (a == 0).where(-inf, _parts(a)[1]))
    return a.is_nan.where(a, found)


def _mantissa(a: Lanes, interval: int, sign: int) -> Lanes:
    fraction, exponent = _parts(a)
    is_odd = exponent.to(a.as_integers.element) & 1 == 1
    halved = {0: fraction < 0, 1: is_odd, 2: fraction > 0, 3: fraction >= 1.5}[interval & 3]
    is_extreme = (a == 0) | (a.apply("abs") == inf)
    found = is_extreme.where(1.0, halved.where(fraction / 2, fraction))
    found = found if sign & 1 else found.apply("copysign", a)
    found = (a < 0).where(a.invalid, found) if sign & 2 else found
    return a.is_nan.where(a, found)


def _scaled(a: Lanes, b: Lanes) -> Lanes:
    """`a` times 2 to the power of `b`'s floor, rounded once."""
    limits, (fraction, exponent) = np.finfo(a.element.dtype), _parts(a)
    reach = 2 * limits.maxexp - 4
    total = least(greatest(exponent + b.apply("floor"), a.like(-reach)), a.like(reach))
    half = (total / 2).apply("trunc")
    found = fraction.apply("copysign", a) * half.apply("exp2") * (total - half).apply("exp2")
    is_extreme = (a == 0) | (a.apply("abs") == inf) | a.is_nan
    factor = (b.apply("abs") == inf).where(b.apply("exp2"), 1.0)
    special = (a.is_nan & (b.apply("abs") == inf)).where(factor, a * factor)
    return b.is_nan.where(a + b, is_extreme.where(special, found))


def _rounded_to_bits(a: Lanes, mode: int) -> Lanes:
    scale = 2.0 ** (mode >> 4 & 15)
    is_whole = a.apply("abs") >= 2.0 ** np.finfo(a.element.dtype).nmant
    return is_whole.where(a, rounded(a * scale, mode) / scale)


def reduced(combine: Compute, a: Lanes) -> Lanes:
    """Halves are combined until one lane is left."""
    while a.count > 1:
        low, high = a[: a.count // 2], a[a.count // 2 :]
        a = combine(high, low) if a.count * a.element.size > 16 else combine(low, high)
    return a


def reduction(
    table: Table,
    name: str,
    elements: str,
    combine: Compute,
    neutral: Callable[[Type], float],
    kind: str = "simple",
    needs: str | None = None,
) -> None:
    def steps(member: Member) -> str:
        return f"permute*{log2(member.lanes)} {kind}*{log2(member.lanes)}"

    def masked(k: Lanes, a: Lanes) -> Lanes:
        return reduced(combine, k.where(a, neutral(a.element)))

    add = partial(
        table.family, f"reduce_{name}", "e = v", elements, widths=[512], knc=True, needs=needs
    )
    add(partial(reduced, combine), steps, masks="", flops=kind == "arithmetic")
    add(masked, steps, masks="only given", flops=kind == "arithmetic")


def _applying(name: str) -> Compute:
    return lambda a, *rest: a.apply(name, *rest)


def _instructions(table: Table) -> None:
    family, wide = table.family, partial(table.family, widths=[512])
    for name, compute in _BINARY.items():
        kind = "divide" if name == "div" else "arithmetic"
        family(name, "v = v v", _ALL, compute, kind, knc=True, flops=1)
    for name, compute in (_FUSED | _ALTERNATING).items():
        how = partial(family, knc=name in _FUSED, masks="first maskz third", flops=2)
        how(name, "v = v v v", _ALL if name in _FUSED else FLOATS, compute, "fma", needs="fma")
    family("sqrt", "v = v", "ps pd ss", _applying("sqrt"), "sqrt", knc=True, flops=1)
    family("sqrt", "v = v v", "sd", lambda _, b: b.apply("sqrt"), "sqrt", flops=1)
    family("min", "v = v v", _ALL, least, knc=True)
    family("max", "v = v v", _ALL, greatest, knc=True)
    wide("abs", "v = v", FLOATS, _applying("abs"), knc=True, masks="mask")

    older = partial(family, widths=[128, 256], flops=1)
    older("addsub", "v = v v", FLOATS, lambda a, b: _alternate(a - b, a + b), "arithmetic")
    older("hadd", "v = v v", FLOATS, horizontal(operator.add), "shuffle*2 arithmetic")
    older("hsub", "v = v v", FLOATS, horizontal(operator.sub), "shuffle*2 arithmetic")
    older("dp", "v = v v #byte", "ps", _dot_product, "arithmetic*3 shuffle", flops=2)
    family("dp", "v = v v #byte", "pd", _dot_product, "arithmetic*2 shuffle", widths=[128], flops=2)

    older("round", "v = v #rounding", FLOATS, rounded, "convert", flops=0)
    family("round", "v = v v #rounding", "ss sd", lambda _, b, mode: rounded(b, mode), "convert")
    for name in ("floor", "ceil"):
        compute = _applying(name)
        family(name, "v = v", FLOATS, compute, "convert", knc=True, masks="mask")
        family(name, "v = v v", "ss sd", lambda _, b, f=compute: f(b), "convert")
    wide("roundscale", "v = v #byte", FLOATS, _rounded_to_bits, "convert")
    wide("getexp", "v = v", FLOATS, _exponent, knc=True)
    wide("getmant", "v = v #eight #three", FLOATS, _mantissa, knc=True)
    wide("scalef", "v = v v", FLOATS, _scaled, "arithmetic")


def _estimates(table: Table) -> None:
    for name, exact in (("rcp", lambda a: 1 / a), ("rsqrt", _reciprocal_root)):
        add = partial(table.family, steps="estimate", widths=[512], flops=1)
        add(name, "v = v", "ps ss", _estimate(exact, 11), widths=[128, 256])
        add(f"{name}14", "v = v", FLOATS, _estimate(exact, 14))
        add(f"{name}23", "v = v", "ps", exact, needs="knc")
        add(f"{name}28", "v = v", FLOATS, _estimate(exact, 28), needs="avx512er")
        for bits, needs in ((14, "avx512f"), (28, "avx512er")):
            compute = _estimate(exact, bits)
            add(f"{name}{bits}", "v = v v", "ss sd", lambda _, b, f=compute: f(b), needs=needs)
    add = partial(table.family, widths=[512], flops=1)
    power = _estimate(_applying("exp2"), 23)
    add("exp2a23", "v = v", FLOATS, power, "power_estimate", needs="avx512er")
    add("log2ae23", "v = v", "ps", _applying("log2"), "estimate", needs="knc")
    add("exp223", "v = i", "ps", _fixed_point_power, "power_estimate", needs="knc")


def _fixed_point_power(a: Lanes) -> Lanes:
    """The exponent has 24 bits after its point."""
    return (a.to(Type.F64) / 2.0**24).apply("exp2").to(Type.F32)


def _number_among(choose: Compute, is_least: bool) -> Compute:
    """IEEE 754's minimum or maximum: a NaN loses, and -0 is below 0."""

    def compute(a: Lanes, b: Lanes) -> Lanes:
        x, y = a.as_integers, b.as_integers
        found = (a == b).where((x | y if is_least else x & y).view(a.element), choose(a, b))
        return b.is_nan.where(a, found)

    return compute


def _of_knights_corner(table: Table) -> None:
    add = partial(table.family, widths=[512], needs="knc")
    highest, lowest = _number_among(greatest, False), _number_among(least, True)
    add("gmax", "v = v v", FLOATS, highest)
    add("gmin", "v = v v", FLOATS, lowest)
    for name in ("gmaxabs", "maxabs"):
        add(name, "v = v v", "ps", lambda a, b: highest(a.apply("abs"), b.apply("abs")))
    add("addn", "v = v v", FLOATS, lambda a, b: _negated(a + b), "arithmetic", flops=1)
    add("subr", "v = v v", FLOATS, lambda a, b: b - a, "arithmetic", flops=1)
    add("scale", "v = v i", "ps", lambda a, b: _scaled(a, b.to(Type.F32)), "arithmetic")
    add("round", "v = v #rounding #none", "ps", ignoring_last(rounded), "convert")
    add("fmadd233", "v = v v", "ps", _scale_and_bias, "fma", flops=2)
    reduction(table, "gmax", FLOATS, highest, lambda _: -inf, needs="knc")
    reduction(table, "gmin", FLOATS, lowest, lambda _: inf, needs="knc")


def _scale_and_bias(a: Lanes, b: Lanes) -> Lanes:
    """Each four lanes of `b` begin with their bias and their scale."""
    bias, scale = (b.pick([k // 4 * 4 + j for k in range(b.count)]) for j in (0, 1))
    return a.fused(scale, bias)


def _svml(table: Table) -> None:
    add = partial(table.family, knc=True, masks="mask", flops=1)
    for kind, names in _SVML.items():
        for name in names.split():
            signature = "v = v v" if name in ("pow", "atan2", "hypot") else "v = v"
            add(name, signature, FLOATS, _applying(name), kind)
    derived: dict[str, tuple[Compute, str]] = {
        "invsqrt": (_reciprocal_root, "reciprocal_root"),
        "exp10": (lambda a: a.like(10.0).apply("pow", a), "exp"),
        "cdfnorm": (_in_double(lambda a: (a * -(0.5**0.5)).apply("erfc") / 2), "special"),
        "sind": (_in_double(lambda a: (a * (pi / 180)).apply("sin")), "trig"),
        "cosd": (_in_double(lambda a: (a * (pi / 180)).apply("cos")), "trig"),
        "tand": (_in_double(lambda a: (a * (pi / 180)).apply("tan")), "trig"),
        "logb": (_exponent, "simple"),
    }
    for name, (compute, kind) in derived.items():
        add(name, "v = v", FLOATS, compute, kind)
    add("invcbrt", "v = v", FLOATS, lambda a: 1 / a.apply("cbrt"), "pow", widths=[128, 256])
    add("recip", "v = v", FLOATS, lambda a: 1 / a, "divide", widths=[512])
    add("trunc", "v = v", FLOATS, _applying("trunc"), "convert", flops=0)
    for name in ("rint", "nearbyint"):
        add(name, "v = v", FLOATS, _applying("rint"), "convert", widths=[512], flops=0)


def _in_double(compute: Compute) -> Compute:
    return lambda a: compute(a.to(Type.F64)).to(a.element)


def define(table: Table) -> None:
    _instructions(table)
    _estimates(table)
    _of_knights_corner(table)
    _svml(table)
    reduction(table, "add", FLOATS, operator.add, lambda _: 0, "arithmetic")
    reduction(table, "mul", FLOATS, operator.mul, lambda _: 1, "arithmetic")
    reduction(table, "min", FLOATS, least, lambda _: inf)
    reduction(table, "max", FLOATS, greatest, lambda _: -inf)
