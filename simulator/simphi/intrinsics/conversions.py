"""The intrinsics that convert lanes to another type, that cast vectors, and that make them."""

from functools import partial, reduce
from itertools import permutations

from simphi.intrinsics.arithmetic import greatest, least, rounded
from simphi.intrinsics.families import ELEMENTS, FLOATS, INTEGERS, Member, Table
from simphi.intrinsics.integers import saturated
from simphi.intrinsics.records import Compute, Lanes
from simphi.ir.types import Type

_NEAREST, _TOWARDS_ZERO = 0, 3
_ADJUSTMENTS = (0, 4, 5, 8, 16, 24, 31, 32)  # powers of two, by `_MM_EXPADJ_NONE` and its kin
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


def _to(type: Type) -> Compute:
    return lambda a: a.to(type)


def _between_floats_and_integers(table: Table) -> None:
    add = partial(table.family, steps="convert")
    for sign, type, widths in (("i", Type.I32, [128, 256, 512]), ("u", Type.U32, [512])):
        own, token, name = partial(add, widths=widths), f"{sign}32", f"ep{sign}32"
        for suffix in ("ps", "pd"):
            nearest, cut = (
                partial(to_integers, type),
                partial(to_integers, type, mode=_TOWARDS_ZERO),
            )
            own(f"cvt{name}", f"v = {token}", suffix, _to(ELEMENTS[suffix]))
            own(f"cvt{{e}}_{name}", f"{token} = v", suffix, nearest, steps="to_integer")
            own(f"cvtt{{e}}_{name}", f"{token} = v", suffix, cut, steps="to_integer")
            pattern, signature = f"cvt_round{{e}}_{name}", f"{token} = v #rounding"
            add(pattern, signature, suffix, nearest, steps="to_integer", widths=[512])
        lower = partial(add, widths=[512], knc=True, masks="mask")
        lower(f"cvt{name}lo", f"v = {token}*", "pd", lambda a: a[:8].to(Type.F64))
    add("cvtps", "v = f32", "pd", _to(Type.F64))
    add("cvt{e}_ps", "f32 = v", "pd", _to(Type.F32))
    lower("cvtpslo", "v = f32*", "pd", lambda a: a[:8].to(Type.F64))
    lower("cvt{e}_pslo", "f32:512 = v", "pd", _to(Type.F32))


def _of_scalars(table: Table) -> None:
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


def _among_integers(table: Table) -> None:
    add = partial(table.family, steps="permute")
    for small, large in ((8, 16), (8, 32), (8, 64), (16, 32), (16, 64), (32, 64)):
        wide, narrow = f"epi{large}", partial(add, widths=[512])
        for sign in "iu":
            add(f"cvtep{sign}{small}", f"v = {sign}{small}", wide, _to(ELEMENTS[wide]))
        signed, unsigned = (ELEMENTS[f"ep{sign}{small}"] for sign in "iu")
        narrow(f"cvt{{e}}_epi{small}", f"i{small} = v", wide, _to(signed))
        narrow(f"cvts{{e}}_epi{small}", f"i{small} = v", wide, partial(saturated, type=signed))
        narrow(f"cvtus{{e}}_epi{small}", f"i{small} = u", wide, partial(saturated, type=unsigned))


def _of_knights_corner(table: Table) -> None:
    add = partial(table.family, steps="convert", widths=[512], needs="knc")
    for sign, type in (("i", Type.I32), ("u", Type.U32)):
        name = f"ep{sign}32"

        def to_floats(a: Lanes, _: int, adjustment: int) -> Lanes:
            return a.to(Type.F32) / 2.0 ** _ADJUSTMENTS[adjustment]

        def to_fixed_point(a: Lanes, mode: int, adjustment: int, type: Type = type) -> Lanes:
            return clamped(type, a.to(Type.F64) * 2.0 ** _ADJUSTMENTS[adjustment], mode)

        adjusting = "cvtfxpnt_round_adjust"
        add(f"{adjusting}{name}", f"v = {sign} #nearest #eight", "ps", to_floats)
        add(f"{adjusting}{{e}}_{name}", f"{sign} = v #rounding #eight", "ps", to_fixed_point)
        signature = f"{sign}32:512 = v #rounding"
        add(f"cvtfxpnt_round{{e}}_{name}lo", signature, "pd", partial(clamped, type))
    add("cvt_round{e}_pslo", "f32:512 = v #nearest", "pd", lambda a, _: a.to(Type.F32))


def _casts(table: Table) -> None:
    """They are no instructions. The lanes that a wider vector adds are 0."""
    add = partial(table.family, steps="", masks="", knc=True, needs="avx if wide")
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


def _sets(table: Table) -> None:
    add = partial(table.family, masks="", knc=True, needs="avx if wide")
    for name in ("setzero", "undefined"):
        add(name, "v =", "ps pd si", None)
        add(name, "v =", "epi32", None, widths=[512])
        add(f"{name}$", "v =", "ps", None, widths=[512])
    for suffix in f"{FLOATS} {INTEGERS}".split():
        size = ELEMENTS[suffix].size
        for bits in (128, 256, 512):
            lanes, own = bits // 8 // size, partial(add, elements=suffix, widths=[bits])
            ending = "_{e}x" if suffix == "epi64" and bits < 512 else "_{e}"
            is_bytewise = bits == 512 and size < 4
            spread = partial(own, compute=lambda a, n=lanes: a.pick([0] * n), steps="broadcast")
            masks = "mask maskz" * (suffix in ("epi32", "epi64"))
            spread(f"set1{ending}", "v = e", masks=masks, knc=not is_bytewise)
            listing = partial(own, signature="v =" + " e" * lanes, steps=_insertions)
            if not is_bytewise:
                listing(f"set{ending}", compute=lambda *x: _row(*x[::-1]))
            if not is_bytewise and (suffix, bits) != ("epi64", 128):
                listing(f"setr{ending}", compute=_row)
        if size >= 4:  # on with the members of 512 bits
            spread(f"set_1to{lanes}", "v = e", needs="knc")
            listing(f"set_{lanes}to{lanes}", compute=lambda *x: _row(*x[::-1]), needs="knc")
            four, times = partial(own, signature="v = e e e e", steps="shuffle*4"), lanes // 4
            four("set4", compute=lambda *x, n=times: _row(*x[::-1] * n))
            four("setr4", compute=lambda *x, n=times: _row(*x * n))
            four(f"set_4to{lanes}", compute=lambda *x, n=times: _row(*x[::-1] * n), needs="knc")
    narrow = partial(add, widths=[128])
    for suffix in FLOATS.split():
        lanes = 16 // ELEMENTS[suffix].size
        narrow("set_{e}1", "v = e", suffix, lambda a, n=lanes: a.pick([0] * n), "broadcast")
        narrow(f"set_s{'s' if suffix == 'ps' else 'd'}$", "v = e", suffix, lambda a: a, "simple")
    for suffix, name in (("ps", "m128"), ("pd", "m128d"), ("si", "m128i")):
        halves = partial(
            add, signature="v = v/2 v/2", elements=suffix, widths=[256], steps="shuffle"
        )
        halves(f"set_{name}$", compute=lambda high, low: low.joined(high))
        halves(f"setr_{name}$", compute=_row)


def _insertions(member: Member) -> str:
    return f"shuffle*{member.lanes - 1}"


def define(table: Table) -> None:
    for part in (_between_floats_and_integers, _of_scalars, _among_integers, _of_knights_corner):
        part(table)
    _casts(table)
    _sets(table)
