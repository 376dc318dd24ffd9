"""The intrinsics of integer arithmetic, of bitwise logic and of shifts."""

import operator
from functools import partial, reduce

from simphi.intrinsics.arithmetic import applying, greatest, horizontal, least, reduction
from simphi.intrinsics.families import (
    ALL_WIDTHS,
    FLOATS,
    INTEGERS,
    NARROW,
    WIDE,
    IntrinsicTable,
)
from simphi.intrinsics.records import Compute, Lanes
from simphi.ir.types import Type

_SHORT = "epi8 epi16 epu8 epu16"
_LOGIC: dict[str, Compute] = {
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "andnot": lambda a, b: ~a & b,
}


def _wide(a: Lanes) -> Lanes:
    """The same numbers in lanes of twice the size."""
    return a.to(Type(f"{'u' * (not a.element.is_signed)}int{16 * a.element.size}"))


def saturated(a: Lanes, type: Type) -> Lanes:
    low = max(type.values[0], a.element.values[0])
    return least(greatest(a, a.like(low)), a.like(type.values[-1])).to(type)


def _saturating(combine: Compute) -> Compute:
    return lambda a, b: saturated(combine(a.to(Type.I32), b.to(Type.I32)), a.element)


def _pair_sums(a: Lanes) -> Lanes:
    return a[::2] + a[1::2]


def _packed(type: Type) -> Compute:
    """Each 128 bits of the result have the narrowed lanes of `a`, and then those of `b`."""

    def compute(a: Lanes, b: Lanes) -> Lanes:
        each = 16 // a.element.size
        blocks = range(0, a.count, each)
        order = [x + source + k for x in blocks for source in (0, a.count) for k in range(each)]
        return saturated(a, type).pick(order, saturated(b, type))

    return compute


def _absolute_differences(a: Lanes, b: Lanes) -> Lanes:
    differences = (greatest(a, b) - least(a, b)).to(Type.U16)
    return _pair_sums(_pair_sums(_pair_sums(differences))).to(Type.U64)


def _arithmetic(table: IntrinsicTable) -> None:
    family, older = table.family, partial(table.family, widths=NARROW)
    for name, on_knc in (("add", "epi32 epi64"), ("sub", "epi32")):
        combine = getattr(operator, name)
        family(name, "v = v v", INTEGERS, combine, knc=on_knc)
        older(f"{name}s", "v = v v", _SHORT, _saturating(combine))
        older(f"h{name}", "v = v v", "epi16 epi32", horizontal(combine), "shuffle*2 simple")
        older(f"h{name}s", "v = v v", "epi16", horizontal(_saturating(combine)), "shuffle*2 simple")
    for name, choose in (("min", least), ("max", greatest)):
        family(name, "v = v v", f"{_SHORT} epi32 epu32", choose, knc=True)
        family(name, "v = v v", "epi64 epu64", choose, widths=WIDE)
    family("abs", "v = v", "epi8 epi16 epi32", lambda a: a.apply("abs"))
    family("abs", "v = v", "epi64", lambda a: a.apply("abs"), widths=WIDE)
    older(
        "sign", "v = v v", "epi8 epi16 epi32", lambda a, b: (b < 0).where(-a, (b > 0).where(a, 0))
    )
    older(
        "avg", "v = v v", "epu8 epu16", lambda a, b: ((_wide(a) + _wide(b) + 1) >> 1).to(a.element)
    )
    older("sad", "v = v v", "epu8", _absolute_differences, "multiply")
    for source, signed, unsigned in (("epi16", Type.I8, Type.U8), ("epi32", Type.I16, Type.U16)):
        older("packs", "v = v v", source, _packed(signed), "shuffle")
        older("packus", "v = v v", source, _packed(unsigned), "shuffle")


def high_half(a: Lanes, b: Lanes) -> Lanes:
    return (_wide(a) * _wide(b) >> 8 * a.element.size).to(a.element)


def _rounded_high_half(a: Lanes, b: Lanes) -> Lanes:
    return (((_wide(a) * _wide(b) >> 14) + 1) >> 1).to(a.element)


def _byte_products(a: Lanes, b: Lanes) -> Lanes:
    return saturated(_pair_sums(a.to(Type.I32) * b.to(Type.I32)), Type.I16)


def _products(table: IntrinsicTable) -> None:
    add = partial(table.family, steps="multiply")
    older, wide = partial(add, widths=NARROW), partial(add, widths=WIDE)
    add("mullo", "v = v v", "epi16 epi32", operator.mul, knc=True)
    add("mul", "i64* = v v", "epi32 epu32", lambda a, b: _wide(a[::2]) * _wide(b[::2]))
    older("mulhi", "v = v v", "epi16 epu16", high_half)
    older("mulhrs", "v = v v", "epi16", _rounded_high_half)
    older("madd", "v = v v", "epi16", lambda a, b: _pair_sums(_wide(a) * _wide(b)))
    older("maddubs", "v = u8* i8*", "epi16", _byte_products)
    wide("mullox", "v = v v", "epi64", operator.mul, knc=True, masks="mask")


def _on_bits(combine: Compute) -> Compute:
    return lambda a, b: combine(a.as_integers, b.as_integers)


def _by_truth_table(a: Lanes, b: Lanes, c: Lanes, truths: int) -> Lanes:
    rows = (
        (a if row & 4 else ~a) & (b if row & 2 else ~b) & (c if row & 1 else ~c)
        for row in range(8)
        if truths >> row & 1
    )
    return reduce(operator.or_, rows, a.like(0))


def _conflicts(a: Lanes) -> Lanes:
    """For each lane, a bit for every earlier one that is equal to it."""
    rows = (
        (a == a.pick([k] * a.count)).where(a.like([(j > k) << k for j in range(a.count)]), 0)
        for k in range(a.count - 1)
    )
    return reduce(operator.or_, rows)


def _logic(table: IntrinsicTable) -> None:
    wide = partial(table.family, widths=WIDE)
    for name, combine in _LOGIC.items():
        table.family(name, "v = v v", FLOATS, _on_bits(combine), widths=NARROW)
        table.family(name, "v = v v", "si", combine, knc=True, masks="")
        wide(name, "v = v v", "epi32 epi64", combine, knc=True)
    wide("ternarylogic", "v = v v v #byte", "epi32 epi64", _by_truth_table, masks="keep_1st maskz")
    wide("conflict", "v = v", "epi32 epi64", _conflicts, "permute", needs="avx512cd")
    wide("lzcnt", "v = v", "epi32 epi64", lambda a: a.apply("clz"), needs="avx512cd")


def _shifted(direction: str, a: Lanes, count: Lanes) -> Lanes:
    """A count beyond the lane's size leaves only the sign, or nothing. It is unsigned."""
    bits, count = 8 * a.element.size, count.as_unsigned
    count = count if count.count == a.count else count.pick([0] * a.count)
    places = least(count, count.like(bits - 1)).to(a.element)
    if direction == "sra":
        return a >> places
    moved = a << places if direction == "sll" else a.as_unsigned >> places.as_unsigned
    return (count < bits).where(moved, 0)


def _rotated(sign: int, a: Lanes, count: Lanes | int) -> Lanes:
    a, bits = a.as_unsigned, 8 * a.element.size
    places = (a.like(count) if isinstance(count, int) else count.as_unsigned) * sign & bits - 1
    return a << places | a >> (-places & bits - 1)


def _shifted_bytes(sign: int, a: Lanes, count: int) -> Lanes:
    """Within each 128 bits."""
    a, step = a.view(Type.U8), sign * count
    return a.pick([k + step if 0 <= k % 16 + step < 16 else None for k in range(a.count)])


def _shifts(table: IntrinsicTable) -> None:
    add = partial(table.family, steps="shift")
    for name in ("sll", "srl", "sra"):
        shift, long = partial(_shifted, name), WIDE if name == "sra" else ALL_WIDTHS
        for elements, widths in (("epi16 epi32", ALL_WIDTHS), ("epi64", long)):
            own = partial(add, elements=elements, widths=widths)
            own(f"{name}i", "v = v unsigned", compute=shift, knc="epi32")
            own(name, "v = v u64@128", compute=lambda a, n, f=shift: f(a, n[:1]))
        add(f"{name}v", "v = v v", "epi32", shift, needs="avx2", knc=True)
        add(f"{name}v", "v = v v", "epi64", shift, needs="avx2", widths=long)
    for name, sign in (("rol", 1), ("ror", -1)):
        add(name, "v = v #byte", "epi32 epi64", partial(_rotated, sign), widths=WIDE)
        add(f"{name}v", "v = v v", "epi32 epi64", partial(_rotated, sign), widths=WIDE)
    for name, sign in (("slli", -1), ("srli", 1)):
        bytewise = partial(add, compute=partial(_shifted_bytes, sign), steps="shuffle")
        bytewise(name, "v = v #byte", "si", widths=NARROW)
        bytewise(f"b{name}", "v = v #byte", "si", widths=[128])
        bytewise(f"b{name}_epi128$", "v = v #byte", "si", widths=[256])


def _bit_counts(table: IntrinsicTable) -> None:
    """They work on scalars. A count of zeros is the size of a word that has no ones."""
    add = partial(table.family, elements="si", steps="multiply", widths=[128])
    for bits, signed, word in ((32, "int", "unsigned"), (64, "long", "ulong")):
        signature = f"{signed} = {word}"
        add(f"popcnt_u{bits}$", signature, compute=applying("popcount"))
        add(f"tzcnt_{bits}$", signature, compute=applying("ctz"), needs="knc avx2")


def define(table: IntrinsicTable) -> None:
    for part in (_arithmetic, _products, _logic, _shifts, _bit_counts):
        part(table)
    whole, any_sign = "epi32 epi64", "epi32 epi64 epu32 epu64"
    reduction(table, "add", whole, operator.add, lambda _: 0)
    reduction(table, "mul", whole, operator.mul, lambda _: 1, "multiply")
    reduction(table, "and", whole, operator.and_, lambda _: -1)
    reduction(table, "or", whole, operator.or_, lambda _: 0)
    reduction(table, "min", any_sign, least, lambda type: type.values[-1])
    reduction(table, "max", any_sign, greatest, lambda type: type.values[0])
