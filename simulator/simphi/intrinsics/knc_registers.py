"""Knights Corner's own intrinsics that compute in registers, apart from estimates and shuffles."""

from functools import partial
from math import inf

from simphi.intrinsics.arithmetic import greatest, least, negated, reduction, rounded, scaled
from simphi.intrinsics.conversions import clamped
from simphi.intrinsics.families import FLOATS, WIDE, IntrinsicTable
from simphi.intrinsics.integers import high_half
from simphi.intrinsics.records import Compute, Lanes
from simphi.ir.types import Type

_FRACTION_BITS = (0, 4, 5, 8, 16, 24, 31, 32)  # by `_MM_EXPADJ_NONE` and its kin


def _ieee_extreme(choose: Compute, is_least: bool) -> Compute:
    """IEEE 754's minimum or maximum: a NaN loses, and -0 is below 0."""

    def compute(a: Lanes, b: Lanes) -> Lanes:
        x, y = a.as_integers, b.as_integers
        found = (a == b).where((x | y if is_least else x & y).view(a.element), choose(a, b))
        return b.is_nan.where(a, found)

    return compute


def _scale_and_bias(a: Lanes, b: Lanes) -> Lanes:
    """Each four lanes of `b` begin with their bias and their scale."""
    bias, scale = (b.pick([k // 4 * 4 + j for k in range(b.count)]) for j in (0, 1))
    return a.fused(scale, bias) if a.element.is_float else a * scale + bias


def _arithmetic(table: IntrinsicTable) -> None:
    add = partial(table.family, widths=WIDE, needs="knc")
    highest, lowest = _ieee_extreme(greatest, False), _ieee_extreme(least, True)
    add("gmax", "v = v v", FLOATS, highest)
    add("gmin", "v = v v", FLOATS, lowest)
    reduction(table, "gmax", FLOATS, highest, lambda _: -inf, needs="knc")
    reduction(table, "gmin", FLOATS, lowest, lambda _: inf, needs="knc")
    for name in ("gmaxabs", "maxabs"):
        add(name, "v = v v", "ps", lambda a, b: highest(a.apply("abs"), b.apply("abs")))
    add("addn", "v = v v", FLOATS, lambda a, b: negated(a + b), "arithmetic", flops=1)
    add("subr", "v = v v", FLOATS, lambda a, b: b - a, "arithmetic", flops=1)
    add("scale", "v = v i", "ps", lambda a, b: scaled(a, b.to(Type.F32)), "arithmetic")
    add("fmadd233", "v = v v", "ps", _scale_and_bias, "fma", flops=2)

    add("subr", "v = v v", "epi32", lambda a, b: b - a)
    product = partial(add, steps="multiply")
    product("mulhi", "v = v v", "epi32 epu32", high_half)
    product("fmadd233", "v = v v", "epi32", _scale_and_bias)
    product("fmadd", "v = v v v", "epi32", lambda a, b, c: a * b + c, masks="keep_1st keep_3rd")


def _carries(table: IntrinsicTable) -> None:
    """Each instruction gives a vector and a mask, so it has two entries, and the second is free.

    A macro of the header calls both, and stores the mask through the intrinsic's last argument.
    """

    def number(a: Lanes) -> Lanes:
        return a.to(Type.I64)

    exact: dict[str, tuple[str, Compute]] = {
        "addsetc": ("u u", lambda a, b: number(a) + number(b)),
        "subsetb": ("u u", lambda a, b: number(a) - number(b)),
        "subrsetb": ("u u", lambda a, b: number(b) - number(a)),
        "adc": ("u k u", lambda a, k, b: number(a) + number(b) + number(k)),
        "sbb": ("u k u", lambda a, k, b: number(a) - number(b) - number(k)),
        "sbbr": ("u k u", lambda a, k, b: number(b) - number(a) - number(k)),
    }
    add = partial(table.family, elements="epi32", widths=WIDE, needs="knc", masks="")
    for name, (operands, compute) in exact.items():
        add(name, f"v = {operands}", compute=lambda *x, f=compute: f(*x).to(Type.I32))
        carries = partial(add, f"carries_of_{name}", f"k = {operands}", steps="")
        carries(compute=lambda *x, f=compute: f(*x) >> 32 != 0)


def _from_fixed_point(a: Lanes, _: int, adjustment: int) -> Lanes:
    return a.to(Type.F32) / 2.0 ** _FRACTION_BITS[adjustment]


def _to_fixed_point(type: Type, a: Lanes, mode: int, adjustment: int) -> Lanes:
    return clamped(type, a.to(Type.F64) * 2.0 ** _FRACTION_BITS[adjustment], mode)


def _rounded_to_fixed_point(a: Lanes, mode: int, adjustment: int) -> Lanes:
    return rounded(a, mode, _FRACTION_BITS[adjustment])


def _conversions(table: IntrinsicTable) -> None:
    add = partial(table.family, steps="convert", widths=WIDE, needs="knc")
    for sign, type in (("i", Type.I32), ("u", Type.U32)):
        name, adjusting = f"ep{sign}32", "cvtfxpnt_round_adjust"
        add(f"{adjusting}{name}", f"v = {sign} #nearest #eight", "ps", _from_fixed_point)
        signature = f"{sign} = v #rounding #eight"
        add(f"{adjusting}{{e}}_{name}", signature, "ps", partial(_to_fixed_point, type))
        signature = f"{sign}32:512 = v #rounding"
        add(f"cvtfxpnt_round{{e}}_{name}lo", signature, "pd", partial(clamped, type))
    add("cvt_round{e}_pslo", "f32:512 = v #nearest", "pd", lambda a, _: a.to(Type.F32))
    add("round", "v = v #rounding #zero", "ps", _rounded_to_fixed_point)
    add("roundfxpnt_adjust", "v = v #rounding #eight", FLOATS, _rounded_to_fixed_point)


def _masks(table: IntrinsicTable) -> None:
    add = partial(table.family, elements="epi32", steps="mask", widths=WIDE, needs="knc", masks="")
    add("kandnr$", "k = k k", compute=lambda a, b: a & ~b)
    for name in ("kmerge2l1l$", "kmovlhb$"):
        add(name, "k = k k", compute=lambda a, b: a[:8].joined(b[:8]))
    for name in ("kmerge2l1h$", "kswapb$"):
        add(name, "k = k k", compute=lambda a, b: a[8:].joined(b[:8]))
    add("kconcatlo_64$", "long = k k", compute=lambda a, b: b.joined(a).as_word)
    add("kconcathi_64$", "long = k k", compute=lambda a, b: b.joined(a).as_word << 32)
    add("kextract_64$", "k = long #four", compute=lambda a, n: (a >> 48 - 16 * n).to(Type.U16))


def _next_one(after: Lanes, word: Lanes) -> Lanes:
    """The place of the lowest 1 above a place, or the word's size if there is none."""
    bits = 8 * word.element.size
    above = word & word.like(-2) << after.to(word.element)
    return (after < 0).where(word, (after < bits).where(above, 0)).apply("ctz")


def _bit_counts(table: IntrinsicTable) -> None:
    add = partial(table.family, elements="si", steps="multiply", widths=[128], needs="knc")
    for bits, signed, word in ((32, "int", "unsigned"), (64, "long", "ulong")):
        add(f"countbits_{bits}$", f"{word} = {word}", compute=lambda a: a.apply("popcount"))
        add(f"tzcnti_{bits}$", f"{signed} = {signed} {word}", compute=_next_one)


def define(table: IntrinsicTable) -> None:
    for part in (_arithmetic, _carries, _conversions, _masks, _bit_counts):
        part(table)
