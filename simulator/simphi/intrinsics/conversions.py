"""The intrinsics that convert lanes to another type, that cast vectors, and that make them."""

from functools import partial, reduce
from itertools import permutations

from simphi.intrinsics.arithmetic import greatest, least, rounded
from simphi.intrinsics.families import (
    ALL_WIDTHS,
    AVX_AT_256,
    ELEMENTS,
    FLOATS,
    INTEGERS,
    WIDE,
    FamilyMember,
    IntrinsicTable,
    members,
)
from simphi.intrinsics.integers import saturated
from simphi.intrinsics.records import Compute, Lanes
from simphi.ir.types import Type

_NEAREST, _TOWARDS_ZERO = 0, 3
_BIAS_GAP = 127 - 15  # between the exponents of a float and a float16
_TOKENS = {"ps": "f32", "pd": "f64", "si": "i32"}


def to_integers(type: Type, a: Lanes, mode: int = _NEAREST) -> Lanes:
    """What does not fit becomes the lowest signed number, or the highest unsigned one."""
    whole, values = rounded(a, mode), type.values
    fits = (whole >= float(values.start)) & (whole < float(values.stop))
    return fits.where(whole.to(type), values[0] if type.is_signed else values[-1])


def clamped(type: Type, a: Lanes, mode: int = _NEAREST) -> Lanes:
    """As Knights Corner converts: to the nearest number that fits, and a NaN to 0."""
    whole, values = rounded(a.to(Type.F64), mode), type.values
    within = least(greatest(whole, whole.like(values[0])), whole.like(values[-1]))
    return whole.is_nan.where(0, within.to(type))


def from_float16(bits: Lanes) -> Lanes:
    """A NaN keeps its payload, and becomes quiet."""
    word = bits.to(Type.U32)
    size = (word & 0x7FFF) << 13
    finite = (size.view(Type.F32) * 2.0**_BIAS_GAP).as_unsigned
    infinite = 0x7C00 << 13
    special = (size > infinite).where(size | 0x7FC0_0000, 0x7F80_0000)
    return ((size < infinite).where(finite, special) | (word & 0x8000) << 16).view(Type.F32)


def to_float16(a: Lanes) -> Lanes:
    """The bits of the nearest, and at a tie the even one."""
    size = a.apply("abs")
    word = size.as_unsigned
    normal = (word - (_BIAS_GAP << 23) + 0xFFF + (word >> 13 & 1)) >> 13
    denormal = (size * 2.0**24).apply("rint").to(Type.U32)
    found = (size < 2.0**-14).where(denormal, (size < 65520).where(normal, 0x7C00))
    found = a.is_nan.where(word >> 13 & 0x3FF | 0x7E00, found)
    return (found | a.as_unsigned >> 16 & 0x8000).to(Type.U16)


def _to(type: Type) -> Compute:
    return lambda a: a.to(type)


def _between_floats_and_integers(table: IntrinsicTable) -> None:
    add = partial(table.family, steps="convert")
    lower = partial(add, widths=WIDE, knc=True, masks="mask")  # on half of a vector's 16 lanes
    for sign, type, widths in (("i", Type.I32, ALL_WIDTHS), ("u", Type.U32, WIDE)):
        own, token, name = partial(add, widths=widths), f"{sign}32", f"ep{sign}32"
        nearest, cut = partial(to_integers, type), partial(to_integers, type, mode=_TOWARDS_ZERO)
        for suffix in ("ps", "pd"):
            own(f"cvt{name}", f"v = {token}", suffix, _to(ELEMENTS[suffix]))
            own(f"cvt{{e}}_{name}", f"{token} = v", suffix, nearest, steps="to_integer")
            own(f"cvtt{{e}}_{name}", f"{token} = v", suffix, cut, steps="to_integer")
            pattern, signature = f"cvt_round{{e}}_{name}", f"{token} = v #rounding"
            add(pattern, signature, suffix, nearest, steps="to_integer", widths=WIDE)
        lower(f"cvt{name}lo", f"v = {token}*", "pd", lambda a: a[:8].to(Type.F64))
    add("cvtph", "v = u16", "ps", from_float16, widths=WIDE)
    for pattern in ("cvt{e}_ph", "cvt_round{e}_ph"):
        add(pattern, "u16 = v #nearest", "ps", lambda a, _: to_float16(a), widths=WIDE)
    add("cvtps", "v = f32", "pd", _to(Type.F64))
    add("cvt{e}_ps", "f32 = v", "pd", _to(Type.F32))
    lower("cvtpslo", "v = f32*", "pd", lambda a: a[:8].to(Type.F64))
    lower("cvt{e}_pslo", "f32:512 = v", "pd", _to(Type.F32))


def _of_scalars(table: IntrinsicTable) -> None:
    add = partial(table.family, steps="convert", widths=[128])
    for suffix, other in (("ss", "sd"), ("sd", "ss")):
        element, token = ELEMENTS[suffix], "f64@128" if other == "sd" else "f32@128"
        add(f"cvt{other}", f"v = v {token}", suffix, lambda _, b, x=element: b[:1].to(x))
        for bits, word in ((32, "int"), (64, "long")):
            add(f"cvtsi{bits}", f"v = v {word}", suffix, lambda _, b, x=element: b.to(x))
            for name, mode in (("cvt", _NEAREST), ("cvtt", _TOWARDS_ZERO)):
                convert = partial(to_integers, Type(f"int{bits}"), mode=mode)
                pattern = f"{name}{{e}}_si{bits}"
                add(
                    pattern,
                    f"{word} = v",
                    suffix,
                    lambda a, f=convert: f(a[:1]),
                    steps="to_integer",
                )
    lowest = partial(table.family, compute=lambda a: a[:1], steps="", masks="")
    lowest("cvtss_f32$", "e = v", "ps")
    lowest("cvtsd_f64$", "e = v", "pd")
    lowest("cvtsi{w}_si32", "e = v", "si", steps="to_integer", widths=[256, 512], needs="avx")
    for bits in (32, 64):
        lowest(f"cvtsi128_si{bits}$", "e = v", f"epi{bits}", steps="to_integer", widths=[128])
        add(f"cvtsi{bits}_si128$", "v = e", f"epi{bits}", lambda a: a)


def _among_integers(table: IntrinsicTable) -> None:
    add = partial(table.family, steps="permute")
    for small, large in ((8, 16), (8, 32), (8, 64), (16, 32), (16, 64), (32, 64)):
        wide, narrow = f"epi{large}", partial(add, widths=WIDE)
        for sign in "iu":
            add(f"cvtep{sign}{small}", f"v = {sign}{small}", wide, _to(ELEMENTS[wide]))
        signed, unsigned = (ELEMENTS[f"ep{sign}{small}"] for sign in "iu")
        narrow(f"cvt{{e}}_epi{small}", f"i{small} = v", wide, _to(signed))
        narrow(f"cvts{{e}}_epi{small}", f"i{small} = v", wide, partial(saturated, type=signed))
        narrow(f"cvtus{{e}}_epi{small}", f"i{small} = u", wide, partial(saturated, type=unsigned))


def _casts(table: IntrinsicTable) -> None:
    """They are no instructions. The lanes that a wider vector adds are 0."""
    add = partial(table.family, steps="", masks="", knc=True, needs=AVX_AT_256)
    for source, target in permutations(_TOKENS, 2):
        name = "si{w}" if target == "si" else target
        add(f"cast{{e}}_{name}", f"{_TOKENS[target]}* = v", source, None)
    for narrow, wide in ((128, 256), (128, 512), (256, 512)):
        for suffix in _TOKENS:
            resize = partial(add, elements=suffix, compute=lambda a: a, widths=[wide], knc=False)
            resize(f"cast{suffix}{narrow}_{suffix}{wide}$", f"v = v@{narrow}")
            resize(f"zext{suffix}{narrow}_{suffix}{wide}$", f"v = v@{narrow}")
            lower = f"cast{suffix}{wide}_{suffix}{narrow}$"
            resize(lower, f"v@{narrow} = v", compute=lambda a, n=wide // narrow: a[: a.count // n])


def _row(*scalars: Lanes) -> Lanes:
    return reduce(lambda a, b: a.joined(b), scalars)


def _highest_first(*scalars: Lanes) -> Lanes:
    return _row(*scalars[::-1])


def _sets_of_all_lanes(table: IntrinsicTable, member: FamilyMember) -> None:
    """AVX-512F can fill a vector with one byte or short, but cannot list them."""
    add = partial(table.family, elements=member.suffix, widths=[member.bits], needs=AVX_AT_256)
    lanes, is_wide, is_short = member.lanes, member.bits == 512, member.element.size < 4
    ending = "_{e}x" if member.suffix == "epi64" and not is_wide else "_{e}"
    spread = partial(add, compute=lambda a: a.pick([0] * lanes), steps="broadcast", masks="")
    spread(f"set1{ending}", "v = e", knc=not is_short)
    if is_wide and is_short:
        return
    listing = partial(add, signature="v =" + " e" * lanes, steps=_insertions, knc=True, masks="")
    listing(f"set{ending}", compute=_highest_first)
    if (member.suffix, member.bits) != ("epi64", 128):
        listing(f"setr{ending}", compute=_row)
    if not is_wide:
        return
    if member.element.is_integer:
        spread("set1", "v = e", masks="mask maskz", has_plain=False)
    four = partial(listing, signature="v = e e e e", steps="shuffle*4")
    four("set4", compute=lambda *x: _highest_first(*x * (lanes // 4)))
    four("setr4", compute=lambda *x: _row(*x * (lanes // 4)))
    spread(f"set_1to{lanes}", "v = e", needs="knc")
    listing(f"set_{lanes}to{lanes}", compute=_highest_first, needs="knc")


def _sets(table: IntrinsicTable) -> None:
    add = partial(table.family, masks="", knc=True, needs=AVX_AT_256)
    for name in ("setzero", "undefined"):
        add(name, "v =", "ps pd si", None)
        add(name, "v =", "epi32", None, widths=WIDE)
        add(f"{name}$", "v =", "ps", None, widths=WIDE)
    for member in members(f"{FLOATS} {INTEGERS}", ALL_WIDTHS, needs=AVX_AT_256):
        _sets_of_all_lanes(table, member)
    narrow = partial(add, widths=[128])
    for suffix, scalar, lanes in (("ps", "ss", 4), ("pd", "sd", 2)):
        narrow("set_{e}1", "v = e", suffix, lambda a, n=lanes: a.pick([0] * n), "broadcast")
        narrow(f"set_{scalar}$", "v = e", suffix, lambda a: a, "simple")
    halves = partial(add, signature="v = v/2 v/2", widths=[256], steps="shuffle")
    for suffix, name in (("ps", "m128"), ("pd", "m128d"), ("si", "m128i")):
        halves(f"set_{name}$", elements=suffix, compute=_highest_first)
        halves(f"setr_{name}$", elements=suffix, compute=_row)


def _insertions(member: FamilyMember) -> str:
    return f"shuffle*{member.lanes - 1}"


def define(table: IntrinsicTable) -> None:
    for part in (_between_floats_and_integers, _of_scalars, _among_integers, _casts, _sets):
        part(table)
