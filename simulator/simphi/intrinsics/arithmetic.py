"""The intrinsics of floating-point arithmetic: its instructions and its reductions."""

import operator
from collections.abc import Callable
from functools import partial
from math import inf, log2

import numpy as np

from simphi.intrinsics.families import (
    FLOATS,
    NARROW,
    WIDE,
    FamilyMember,
    IntrinsicTable,
)
from simphi.intrinsics.records import Compute, Lanes
from simphi.ir.types import Type

_ALL = "ps pd ss sd"
_ROUNDINGS = ("rint", "floor", "ceil", "trunc")  # by the two lowest bits of an immediate
_CURRENT = 4  # the bit that asks for the mode of the moment, which is always the nearest
_BINARY = {"add": operator.add, "sub": operator.sub, "mul": operator.mul, "div": operator.truediv}


def least(a: Lanes, b: Lanes) -> Lanes:
    """The second operand wins if they are equal, or if either is a NaN."""
    return (a < b).where(a, b)


def greatest(a: Lanes, b: Lanes) -> Lanes:
    return (a > b).where(a, b)


def rounded(a: Lanes, mode: int, fraction_bits: int = 0) -> Lanes:
    """Rounds to a number with so many bits after its point."""
    if not fraction_bits:
        return a.apply(_ROUNDINGS[0 if mode & _CURRENT else mode & 3])
    scale = 2.0**fraction_bits
    is_whole = a.apply("abs") >= 2.0 ** np.finfo(a.element.dtype).nmant
    return is_whole.where(a, rounded(a * scale, mode) / scale)


def negated(a: Lanes) -> Lanes:
    """As inside an instruction, which leaves the sign of a NaN alone."""
    return a.is_nan.where(a, -a)


def _alternate(even: Lanes, odd: Lanes) -> Lanes:
    return even.pick([k + even.count * (k % 2) for k in range(even.count)], odd)


_FUSED: dict[str, Compute] = {
    "fmadd": lambda a, b, c: a.fused(b, c),
    "fmsub": lambda a, b, c: a.fused(b, negated(c)),
    "fnmadd": lambda a, b, c: negated(a).fused(b, c),
    "fnmsub": lambda a, b, c: negated(a).fused(b, negated(c)),
}
_ALTERNATING: dict[str, Compute] = {
    "fmaddsub": lambda a, b, c: a.fused(b, _alternate(negated(c), c)),
    "fmsubadd": lambda a, b, c: a.fused(b, _alternate(c, negated(c))),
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


def reciprocal(a: Lanes) -> Lanes:
    return 1 / a


def reciprocal_root(a: Lanes) -> Lanes:
    return (1 / a.to(Type.F64).apply("sqrt")).to(a.element)


def _parts(a: Lanes) -> tuple[Lanes, Lanes]:
    """The magnitude as a number from 1 up to 2, and its exponent. Not for 0, infinity or NaN."""
    limits, size = np.finfo(a.element.dtype), a.apply("abs")
    is_tiny = size < float(limits.smallest_normal)
    word = is_tiny.where(size * 2.0**64, size).as_integers
    power = (word >> limits.nmant).to(a.element) - (limits.maxexp - 1)
    fraction = (word & (1 << limits.nmant) - 1) | a.like(1.0).as_integers
    return fraction.view(a.element), is_tiny.where(power - 64, power)


def exponent(a: Lanes) -> Lanes:
    found = (a.apply("abs") == inf).where(inf, (a == 0).where(-inf, _parts(a)[1]))
    return a.is_nan.where(a, found)


def _mantissa(a: Lanes, interval: int, sign: int) -> Lanes:
    fraction, power = _parts(a)
    is_odd = power.to(a.as_integers.element) & 1 == 1
    halved = {0: fraction < 0, 1: is_odd, 2: fraction > 0, 3: fraction >= 1.5}[interval & 3]
    is_extreme = (a == 0) | (a.apply("abs") == inf)
    found = is_extreme.where(1.0, halved.where(fraction / 2, fraction))
    found = found if sign & 1 else found.apply("copysign", a)
    found = (a < 0).where(a.invalid, found) if sign & 2 else found
    return a.is_nan.where(a, found)


def scaled(a: Lanes, b: Lanes) -> Lanes:
    """`a` times 2 to the power of `b`'s floor, rounded once."""
    limits, (fraction, power) = np.finfo(a.element.dtype), _parts(a)
    reach = 2 * limits.maxexp - 4
    total = least(greatest(power + b.apply("floor"), a.like(-reach)), a.like(reach))
    half = (total / 2).apply("trunc")
    found = fraction.apply("copysign", a) * half.apply("exp2") * (total - half).apply("exp2")
    is_extreme = (a == 0) | (a.apply("abs") == inf) | a.is_nan
    factor = (b.apply("abs") == inf).where(b.apply("exp2"), 1.0)
    special = (a.is_nan & (b.apply("abs") == inf)).where(factor, a * factor)
    return b.is_nan.where(a + b, is_extreme.where(special, found))


def reduced(combine: Compute, a: Lanes) -> Lanes:
    """Halves are combined until one lane is left."""
    while a.count > 1:
        low, high = a[: a.count // 2], a[a.count // 2 :]
        a = combine(high, low) if a.count * a.element.size > 16 else combine(low, high)
    return a


def reduction(
    table: IntrinsicTable,
    name: str,
    elements: str,
    combine: Compute,
    neutral: Callable[[Type], float],
    kind: str = "simple",
    needs: str | None = None,
) -> None:
    def steps(member: FamilyMember) -> str:
        return f"permute*{log2(member.lanes)} {kind}*{log2(member.lanes)}"

    def masked(k: Lanes, a: Lanes) -> Lanes:
        return reduced(combine, k.where(a, neutral(a.element)))

    add = partial(
        table.family, f"reduce_{name}", "e = v", elements, widths=WIDE, knc=True, needs=needs
    )
    add(partial(reduced, combine), steps, masks="", flops=kind == "arithmetic")
    add(masked, steps, masks="own_mask", has_plain=False, flops=kind == "arithmetic")


def applying(name: str) -> Compute:
    return lambda a, *rest: a.apply(name, *rest)


def of_second(compute: Compute) -> Compute:
    """For an instruction on one lane, whose first operand only supplies the other lanes."""
    return lambda _, *rest: compute(*rest)


def _instructions(table: IntrinsicTable) -> None:
    family, wide = table.family, partial(table.family, widths=WIDE)
    for name, compute in _BINARY.items():
        kind = "divide" if name == "div" else "arithmetic"
        family(name, "v = v v", _ALL, compute, kind, knc=True, flops=1)
    for name, compute in (_FUSED | _ALTERNATING).items():
        how = partial(family, knc=name in _FUSED, masks="keep_1st maskz keep_3rd", flops=2)
        how(name, "v = v v v", _ALL if name in _FUSED else FLOATS, compute, "fma", needs="fma")
    family("sqrt", "v = v", "ps pd ss", applying("sqrt"), "sqrt", knc=True, flops=1)
    family("sqrt", "v = v v", "sd", of_second(applying("sqrt")), "sqrt", flops=1)
    family("min", "v = v v", _ALL, least, knc=True)
    family("max", "v = v v", _ALL, greatest, knc=True)
    wide("abs", "v = v", FLOATS, applying("abs"), knc=True, masks="mask")

    older = partial(family, widths=NARROW, flops=1)
    older("addsub", "v = v v", FLOATS, lambda a, b: _alternate(a - b, a + b), "arithmetic")
    older("hadd", "v = v v", FLOATS, horizontal(operator.add), "shuffle*2 arithmetic")
    older("hsub", "v = v v", FLOATS, horizontal(operator.sub), "shuffle*2 arithmetic")
    older("dp", "v = v v #byte", "ps", _dot_product, "arithmetic*3 shuffle", flops=2)
    family("dp", "v = v v #byte", "pd", _dot_product, "arithmetic*2 shuffle", widths=[128], flops=2)

    older("round", "v = v #rounding", FLOATS, rounded, "convert", flops=0)
    family("round", "v = v v #rounding", "ss sd", of_second(rounded), "convert")
    for name in ("floor", "ceil"):
        compute = applying(name)
        family(name, "v = v", FLOATS, compute, "convert", knc=True, masks="mask")
        family(name, "v = v v", "ss sd", of_second(compute), "convert")
    wide("roundscale", "v = v #byte", FLOATS, lambda a, x: rounded(a, x, x >> 4), "convert")
    wide("getexp", "v = v", FLOATS, exponent, knc=True)
    wide("getmant", "v = v #eight #three", FLOATS, _mantissa, knc=True)
    wide("scalef", "v = v v", FLOATS, scaled, "arithmetic")


def define(table: IntrinsicTable) -> None:
    _instructions(table)
    reduction(table, "add", FLOATS, operator.add, lambda _: 0, "arithmetic")
    reduction(table, "mul", FLOATS, operator.mul, lambda _: 1, "arithmetic")
    reduction(table, "min", FLOATS, least, lambda _: inf)
    reduction(table, "max", FLOATS, greatest, lambda _: -inf)
