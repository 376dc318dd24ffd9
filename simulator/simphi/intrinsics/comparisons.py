"""The intrinsics that compare lanes, that choose between them, and that work on masks."""

import operator
from functools import partial

from simphi.intrinsics.families import (
    AVX_AT_256,
    FLOATS,
    INTEGERS,
    NARROW,
    WIDE,
    IntrinsicTable,
)
from simphi.intrinsics.records import Compute, Lanes
from simphi.ir.types import Type

# By their numbers, as in `_CMP_LT_OS`. Those from 16 on differ only in the exceptions they raise.
_PREDICATES: list[Compute] = [
    operator.eq,
    operator.lt,
    operator.le,
    lambda a, b: a.is_nan | b.is_nan,
    operator.ne,
    lambda a, b: ~(a < b),
    lambda a, b: ~(a <= b),
    lambda a, b: ~(a.is_nan | b.is_nan),
    lambda a, b: ~((a < b) | (a > b)),
    lambda a, b: ~(a >= b),
    lambda a, b: ~(a > b),
    lambda a, b: (a < b) & (a > b),
    lambda a, b: (a < b) | (a > b),
    operator.ge,
    operator.gt,
    lambda a, b: ~((a < b) & (a > b)),
]
_NAMED = {"eq": 0, "lt": 1, "le": 2, "unord": 3, "neq": 4, "nlt": 5, "nle": 6, "ord": 7}
_NAMED_IN_SSE = _NAMED | {"nge": 9, "ngt": 10, "ge": 13, "gt": 14}
# The compilers of the time read only the flags, by which a NaN is both equal and less.
_BY_FLAGS = {"eq": 8, "lt": 9, "le": 10, "neq": 12, "ge": 13, "gt": 14}
_OF_INTEGERS = {"eq": 0, "lt": 1, "le": 2, "neq": 4, "ge": 5, "gt": 6}


def _compared(a: Lanes, b: Lanes, predicate: int) -> Lanes:
    return _PREDICATES[predicate % 16](a, b)


def _integers_compared(a: Lanes, b: Lanes, predicate: int) -> Lanes:
    return _PREDICATES[{3: 11, 7: 15}.get(predicate, predicate)](a, b)


def _as_lanes(compare: Compute) -> Compute:
    """Makes a comparison give all ones in the lanes where it holds, and zeros elsewhere."""
    return lambda a, *rest: compare(a, *rest).where(a.as_integers.like(-1), 0).view(a.element)


def _as_number(compare: Compute) -> Compute:
    return lambda a, b: compare(a[:1], b[:1]).to(Type.I32)


def _comparisons(table: IntrinsicTable) -> None:
    family, older = table.family, partial(table.family, widths=NARROW)
    wide = partial(family, widths=WIDE, masks="mask")
    for name, number in _NAMED_IN_SSE.items():
        compare = _PREDICATES[number]
        family(f"cmp{name}", "v = v v", "ps pd ss sd", _as_lanes(compare), widths=[128])
        if name in _NAMED:
            wide(f"cmp{name}_{{e}}_mask", "k = v v", FLOATS, compare, knc=True)
        for prefix in ("comi", "ucomi") if name in _BY_FLAGS else ():
            by_flags = _as_number(_PREDICATES[_BY_FLAGS[name]])
            family(f"{prefix}{name}", "int = v v", "ss sd", by_flags, "compare")
    older("cmp", "v = v v #predicate", "ps pd ss sd", _as_lanes(_compared), needs="avx")
    wide("cmp_{e}_mask", "k = v v #predicate", FLOATS, _compared, knc=True)

    whole, shared = "epi32 epu32 epi64 epu64", "epi32 epu32"
    older("cmpeq", "v = v v", INTEGERS, _as_lanes(operator.eq))
    older("cmpgt", "v = v v", INTEGERS, _as_lanes(operator.gt))
    family("cmplt", "v = v v", "epi8 epi16 epi32", _as_lanes(operator.lt), widths=[128])
    wide("cmp_{e}_mask", "k = v v #eight", whole, _integers_compared, knc=shared)
    for name, number in _OF_INTEGERS.items():
        wide(f"cmp{name}_{{e}}_mask", "k = v v", whole, _PREDICATES[number], knc=shared)
    wide("test_{e}_mask", "k = v v", "epi32 epi64", lambda a, b: a & b != 0, knc="epi32")
    wide("testn_{e}_mask", "k = v v", "epi32 epi64", lambda a, b: a & b == 0)


def _signs(a: Lanes) -> Lanes:
    return a.as_integers < 0


def _tests(table: IntrinsicTable) -> None:
    def is_clear(a: Lanes) -> Lanes:
        """Whether all lanes are 0. For floats, only the sign bits count."""
        return (_signs(a) if a.element.is_float else a != 0).as_word == 0

    def flags(a: Lanes, b: Lanes) -> tuple[Lanes, Lanes]:
        x, y = a.as_integers, b.as_integers
        return is_clear((x & y).view(a.element)), is_clear((~x & y).view(a.element))

    tests: dict[str, Compute] = {
        "z": lambda z, _: z,
        "c": lambda _, c: c,
        "nzc": lambda z, c: ~(z | c),
    }
    add = partial(table.family, steps="simple*2", widths=NARROW)
    for name, chosen in tests.items():
        own = partial(add, f"test{name}", "int = v v")
        own("si", lambda a, b, f=chosen: f(*flags(a, b)).to(Type.I32), needs=AVX_AT_256)
        own(FLOATS, lambda a, b, f=chosen: f(*flags(a, b)).to(Type.I32), needs="avx")
    add(
        "movemask",
        "int = v",
        "ps pd epi8",
        lambda a: _signs(a).as_word.to(Type.U32),
        steps="to_integer",
    )


def _blended(a: Lanes, b: Lanes, chosen: int) -> Lanes:
    return a.pick([k + a.count * (chosen >> k % 8 & 1) for k in range(a.count)], b)


def _blends(table: IntrinsicTable) -> None:
    older, wide = partial(table.family, widths=NARROW), partial(table.family, widths=WIDE)
    older("blend", "v = v v #byte", "ps pd epi16", _blended)
    older("blend", "v = v v #byte", "epi32", _blended, needs="avx2")
    older("blendv", "v = v v v", "ps pd epi8", lambda a, b, k: _signs(k).where(b, a), "select")
    whole = "ps pd epi32 epi64"
    wide(
        "blend",
        "v = v v",
        whole,
        lambda k, a, b: k.where(b, a),
        knc=True,
        masks="own_mask",
        has_plain=False,
    )
    wide("mov", "v = v", whole, lambda a: a, knc=True, masks="mask maskz", has_plain=False)


def _masks(table: IntrinsicTable) -> None:
    add = partial(table.family, elements="epi32", steps="mask", widths=WIDE, knc=True, masks="")
    both: dict[str, Compute] = {
        "kand": operator.and_,
        "kandn": lambda a, b: ~a & b,
        "kor": operator.or_,
        "kxor": operator.xor,
        "kxnor": lambda a, b: ~(a ^ b),
    }
    for name, compute in both.items():
        add(f"{name}$", "k = k k", compute=compute)
    add("knot$", "k = k", compute=operator.invert)
    add("kmov$", "k = k", compute=lambda a: a)
    add("kortestz$", "int = k k", compute=lambda a, b: ((a | b).as_word == 0).to(Type.I32))
    add("kortestc$", "int = k k", compute=lambda a, b: ((~(a | b)).as_word == 0).to(Type.I32))
    add("int2mask$", "k = int", compute=lambda a: a.to(Type.U16))
    add("mask2int$", "int = k", compute=lambda a: a.as_word.to(Type.I32))
    add("kunpackb$", "k = k k", compute=lambda a, b: b[:8].joined(a[:8]), knc=False)
    spread = partial(add, steps="permute", needs="avx512cd", knc=False)
    spread("broadcastmw", "v = k", compute=lambda k: k.as_word.to(Type.I32).pick([0] * 16))
    spread(
        "broadcastmb",
        "v = k",
        elements="epi64",
        compute=lambda k: k.as_word.to(Type.I64).pick([0] * 8),
    )


def define(table: IntrinsicTable) -> None:
    for part in (_comparisons, _tests, _blends, _masks):
        part(table)
