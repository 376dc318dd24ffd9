"""Each intrinsic that no hardware here can check gives what NumPy computes for it, lane by lane.

The references follow Intel's descriptions of the instructions, and take nothing from simphi's table
but the names. One program runs a group of calls on seeded operands, and prints the results that
differ in any bit from the reference. Those are then held against the error that is allowed.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np
import pytest
from scipy import special

import simphi
from c_programs import needs_gcc
from intrinsics.test_against_hardware import MACROS, real_ones
from seeds import seeds
from simphi.intrinsics import catalog

KNC, KNL = "knc-7120p", "knl-7250"
CASES = 18  # of each call: enough to put a line's end before each of 16 lanes, and at both ends
WINDOW, MIDDLE = 256, 128  # the bytes that a call may touch, and the line's start that it aims at
TYPES = {"ps": "f4", "pd": "f8", "ss": "f4", "sd": "f8"}
TYPES |= {"epi32": "i4", "epu32": "u4", "epi64": "i8", "epu64": "u8"}
WHOLE = ("ps", "pd", "epi32", "epi64")
EXACT = np.longdouble


class Operand(NamedTuple):
    """Seeded values. There are as many pools of each type and kind as places in a call."""

    type: str
    lanes: int | None = None  # None: a scalar
    kind: str = "any"


class Constant(NamedTuple):
    text: str
    value: object = None


class Pointer(NamedTuple):
    """Into a window of seeded elements. The reference gets the window, and an index into it."""

    type: str
    step: int = 0  # each case is so many elements further back
    bytes_on: int = 0


@dataclass(frozen=True)
class Call:
    name: str
    result: Operand | None  # None: what counts is the window of its pointer
    operands: tuple
    reference: Callable
    error: float = 0  # relative
    machine: str = KNC
    text: str | None = None  # in C, with a {} for each operand


MASK = Operand("u2", kind="mask")


def vector(suffix, bits=512, kind="any"):
    type = TYPES.get(suffix, suffix)
    return Operand(type, bits // 8 // int(type[1]), kind)


def prefix(bits):
    return f"_mm{bits}" if bits > 128 else "_mm"


def active(k, lanes=16):
    return (int(k) >> np.arange(lanes) & 1).astype(bool)


def mask_of(flags):
    return sum(1 << lane for lane, flag in enumerate(flags) if flag)


def with_masks(call, lanes=None):
    """The call, and its twins that merge and that zero. Only so many `lanes` have a result."""
    yield call

    def merging(source, k, *rest):
        found = np.asarray(call.reference(*rest)).astype(source.dtype)
        kept = np.arange(len(source)) < (lanes or len(source))
        return np.where(active(k, len(source)), found, np.where(kept, source, 0))

    def zeroing(k, *rest):
        return merging(np.zeros(call.result.lanes, call.result.type), k, *rest)

    for word, before, reference in (
        ("mask", (call.result, MASK), merging),
        ("maskz", (MASK,), zeroing),
    ):
        name = call.name.replace("_mm512_", f"_mm512_{word}_")
        if name != call.name and name in catalog():
            yield replace(call, name=name, operands=(*before, *call.operands), reference=reference)


def lanewise(name, suffixes, count, reference, kind="any", **more):
    for suffix in suffixes.split():
        operands = (vector(suffix, kind=kind),) * count
        call = Call(f"_mm512_{name}_{suffix}", vector(suffix), operands, reference, **more)
        yield from with_masks(call)
        if (twin := f"_mm512_{name}_round_{suffix}") in catalog():
            operands += (Constant("_MM_FROUND_CUR_DIRECTION"),)
            yield from with_masks(
                replace(call, name=twin, operands=operands, reference=lambda *x: reference(*x[:-1]))
            )


# Knights Corner's arithmetic


def ieee_maximum(a, b):
    return np.where((a == 0) & (b == 0), np.where(np.signbit(a), b, a), np.fmax(a, b))


def ieee_minimum(a, b):
    return -ieee_maximum(-a, -b)


def scale_and_bias(a, b):
    wide = EXACT if a.dtype.kind == "f" else np.int64
    return a.astype(wide) * np.repeat(b[1::4], 4) + np.repeat(b[::4], 4)


def high_product(a, b):
    return [int(x) * int(y) >> 32 for x, y in zip(a, b, strict=True)]


def reduced(combine, neutral, k, a):
    """Which NaN or zero wins among many depends on the order, so the operands have none."""
    return combine(a[active(k, len(a))], initial=neutral)


def arithmetic():
    yield from lanewise("gmax", "ps pd", 2, ieee_maximum)
    yield from lanewise("gmin", "ps pd", 2, ieee_minimum)
    for name in ("gmaxabs", "maxabs"):
        yield from lanewise(name, "ps", 2, lambda a, b: np.fmax(abs(a), abs(b)))
    yield from lanewise("addn", "ps pd", 2, lambda a, b: -(a + b))
    yield from lanewise("subr", "ps pd epi32", 2, lambda a, b: b - a)
    yield from lanewise("mulhi", "epi32 epu32", 2, high_product)
    yield from lanewise("fmadd233", "ps epi32", 2, scale_and_bias)
    floats, integers = vector("ps"), vector("epi32")
    operands = floats, vector("epi32", kind="exponent")
    for name, more in (("scale", ()), ("scale_round", (Constant("_MM_ROUND_MODE_NEAREST"),))):
        call = Call(f"_mm512_{name}_ps", floats, operands + more, lambda a, n, *_: np.ldexp(a, n))
        yield from with_masks(call)
    for name, operands, reference in (
        ("", (), lambda a, b, c: a * b + c),
        ("mask_", (1,), lambda a, k, b, c: np.where(active(k), a * b + c, a)),
        ("mask3_", (3,), lambda a, b, c, k: np.where(active(k), a * b + c, c)),
    ):
        listed = [MASK if k in operands else integers for k in range(3 + len(operands))]
        yield Call(f"_mm512_{name}fmadd_epi32", integers, tuple(listed), reference)
    for (name, *how), suffix in product(
        (("gmax", np.max, -np.inf), ("gmin", np.min, np.inf)), ("ps", "pd")
    ):
        a, result = vector(suffix, kind="ordinary"), Operand(TYPES[suffix])
        yield Call(f"_mm512_reduce_{name}_{suffix}", result, (a,), partial(reduced, *how, -1))
        yield Call(f"_mm512_mask_reduce_{name}_{suffix}", result, (MASK, a), partial(reduced, *how))


def carries():
    """The intrinsic gives the lanes, and stores the carries or borrows."""
    a = vector("epu32")
    for name, signs, operands in (
        ("addsetc", (1, 1), (a, a)),
        ("subsetb", (1, -1), (a, a)),
        ("subrsetb", (-1, 1), (a, a)),
        ("adc", (1, 1, 1), (a, MASK, a)),
        ("sbb", (1, -1, -1), (a, MASK, a)),
        ("sbbr", (-1, -1, 1), (a, MASK, a)),
    ):

        def total(*given, signs=signs):
            terms = ((x if x.ndim else active(x)).astype(np.int64) for x in given)
            return sum(sign * term for sign, term in zip(signs, terms, strict=True))

        def overflows(*given, total=total):
            return mask_of(not 0 <= x < 2**32 for x in total(*given))

        text = f"_mm512_{name}_epi32({'{}, ' * len(operands)}&carried)"
        yield Call(f"_mm512_{name}_epi32", a, operands, total, text=text)
        yield Call(
            f"_mm512_carries_of_{name}_epi32", MASK, operands, overflows, text=f"({text}, carried)"
        )


# Conversions

ROUNDINGS = [
    Constant("_MM_ROUND_MODE_NEAREST", np.rint),
    Constant("_MM_ROUND_MODE_DOWN", np.floor),
    Constant("_MM_ROUND_MODE_UP", np.ceil),
    Constant("_MM_ROUND_MODE_TOWARD_ZERO", np.trunc),
    Constant("_MM_FROUND_CUR_DIRECTION", np.rint),
]
ADJUSTMENTS = [Constant("_MM_EXPADJ_NONE", 1.0)]
ADJUSTMENTS += [Constant(f"_MM_EXPADJ_{n}", 2.0**n) for n in (4, 5, 8, 16, 24, 31, 32)]


def each_of(call, *choices, lanes=None):
    """With each value of each of its last operands. Its masked twins get one of them."""
    for k in range(max(map(len, choices))):
        constants = tuple(values[k % len(values)] for values in choices)
        own = replace(call, operands=call.operands + constants)
        yield from with_masks(own, lanes) if k == len(choices[-1]) // 2 else [own]


def saturate(values, type):
    limits = np.iinfo(type)
    return np.clip(np.nan_to_num(values.astype(EXACT), nan=0), limits.min, limits.max).astype(type)


def in_lower_half(values):
    return np.concatenate([values, np.zeros_like(values)])


def to_fixed_point(type, a, rounding, scale=1):
    return saturate(rounding(a.astype(EXACT) * scale), type)


def conversions():
    floats, doubles = vector("ps"), vector("pd")
    for suffix in ("epi32", "epu32", "ps"):
        name = f"_mm512_cvt{suffix}lo_pd"
        yield from with_masks(Call(name, doubles, (vector(suffix),), lambda a: a[:8]))
    call = Call("_mm512_cvtpd_pslo", floats, (doubles,), lambda a, *_: in_lower_half(a))
    yield from with_masks(call, lanes=8)
    yield from each_of(replace(call, name="_mm512_cvt_roundpd_pslo"), ROUNDINGS[:1], lanes=8)
    for suffix in ("epi32", "epu32"):
        whole, convert = vector(suffix), partial(to_fixed_point, TYPES[suffix])
        name = f"_mm512_cvtfxpnt_round_adjust{suffix}_ps"
        call = Call(name, floats, (whole,), lambda a, _, scale: a / scale)
        yield from each_of(call, ROUNDINGS[:1], ADJUSTMENTS)
        call = Call(f"_mm512_cvtfxpnt_round_adjustps_{suffix}", whole, (floats,), convert)
        yield from each_of(call, ROUNDINGS, ADJUSTMENTS)
        name = f"_mm512_cvtfxpnt_roundpd_{suffix}lo"
        call = Call(name, whole, (doubles,), lambda *x, f=convert: in_lower_half(f(*x)))
        yield from each_of(call, ROUNDINGS, lanes=8)
    for name, a, adjustments in (
        ("round_ps", floats, ADJUSTMENTS[:1]),
        ("roundfxpnt_adjust_ps", floats, ADJUSTMENTS),
        ("roundfxpnt_adjust_pd", doubles, ADJUSTMENTS[::3]),
    ):
        call = Call(f"_mm512_{name}", a, (a,), lambda a, f, n: f(a.astype(EXACT) * n) / n)
        yield from each_of(call, ROUNDINGS, adjustments)


# Shuffles, masks and bits


def in_order(order, a):
    """Each four rows of `a` are dcba, the highest first, and are put as the letters say."""
    return a.reshape(-1, 4, *a.shape[1:])[:, ["ABCD".index(x) for x in order[::-1]]].ravel()


def shuffles():
    orders = ["DCBA", "CDAB", "BADC", "AAAA", "BBBB", "CCCC", "DDDD", "DACB"]
    swizzles = [Constant(f"_MM_SWIZ_REG_{order}", order) for order in orders]
    for suffix, a in ((x, vector(x)) for x in WHOLE):
        call = Call(f"_mm512_swizzle_{suffix}", a, (a,), lambda a, order: in_order(order, a))
        yield from each_of(call, swizzles if suffix in ("ps", "pd") else swizzles[-1:])
        if a.lanes == 16:
            name = f"_mm512_permute4f128_{suffix}"
            call = Call(name, a, (a,), lambda a, order: in_order(order, a.reshape(4, 4)))
            yield from each_of(call, [Constant(f"_MM_PERM_{x}", x) for x in ("ABDC", "BBAD")])
        one = Operand(a.type)
        name = f"_mm512_set_1to{a.lanes}_{suffix}"
        yield Call(name, a, (one,), lambda x, n=a.lanes: [x] * n)
        name = f"_mm512_set_{a.lanes}to{a.lanes}_{suffix}"
        yield Call(name, a, (one,) * a.lanes, lambda *x: x[::-1])
    a = vector("epi32")
    yield from with_masks(Call("_mm512_permutevar_epi32", a, (a, a), lambda k, a: a[k % 16]))


def lowest_one(bits, after, word):
    return next((k for k in range(bits) if k > after and int(word) >> k & 1), bits)


def masks_and_bits():
    for name, result, reference in (
        ("kandnr", MASK, lambda a, b: a & ~b),
        ("kmovlhb", MASK, lambda a, b: b << 8 | a & 255),
        ("kmerge2l1l", MASK, lambda a, b: b << 8 | a & 255),
        ("kmerge2l1h", MASK, lambda a, b: b << 8 | a >> 8),
        ("kswapb", MASK, lambda a, b: b << 8 | a >> 8),
        ("kconcatlo_64", Operand("u8"), lambda a, b: int(a) << 16 | int(b)),
        ("kconcathi_64", Operand("u8"), lambda a, b: int(a) << 48 | int(b) << 32),
    ):
        yield Call(f"_mm512_{name}", result, (MASK, MASK), reference)
    for k, lowest_bit in enumerate((48, 32, 16, 0)):
        operands = Operand("u8"), Constant(str(k), lowest_bit)
        yield Call("_mm512_kextract_64", MASK, operands, lambda a, n: int(a) >> n & 0xFFFF)
    for bits in (32, 64):
        word, count = Operand(f"u{bits // 8}"), Operand(f"i{bits // 8}", kind="place")
        yield Call(f"_mm_countbits_{bits}", count, (word,), lambda a: int(a).bit_count())
        yield Call(f"_mm_tzcnt_{bits}", count, (word,), partial(lowest_one, bits, -1))
        yield Call(f"_mm_tzcnti_{bits}", count, (count, word), partial(lowest_one, bits))


# Knights Corner's loads and stores

NARROW = {"UINT8": "u1", "SINT8": "i1", "UINT16": "u2", "SINT16": "i2"}
FORMATS = {"ps": {"FLOAT16": "f2", **NARROW}, "epi32": NARROW}
HINT = Constant("_MM_HINT_NT")


def formats(suffix, direction):
    """The constants that name them, with the types in memory."""
    named = {"NONE": TYPES[suffix], **FORMATS.get(suffix, {})}
    return [Constant(f"_MM_{direction}CONV_{suffix.upper()}_{x}", y) for x, y in named.items()]


def narrowed(a, type):
    if type.kind == "f" or type == a.dtype:
        return a.astype(type)
    if a.dtype.kind == "f":
        return saturate(np.rint(a), type)
    return saturate(a.view("u4") if type.kind == "u" else a, type)


def load(places, source, k, memory, at):
    """`places` gives for each active lane the element of memory that it has, if any."""
    found = source.copy()
    for lane, place in places(np.flatnonzero(active(k, len(source))), memory, at):
        found[lane] = memory[place]
    return found


def store(places, memory, at, k, a):
    values = narrowed(a, memory.dtype)
    for lane, place in places(np.flatnonzero(active(k, len(a))), memory, at):
        memory[place] = values[lane]


def repeating(period):
    return lambda lanes, _, at: [(lane, at + lane % period) for lane in lanes]


def before_line(lanes, memory, at):
    each = 64 // memory.itemsize
    return [(lane, at + k) for k, lane in enumerate(lanes) if (at + k) // each == at // each]


def after_line(lanes, memory, at):
    """Its pointer is a line beyond the vector's start."""
    each = 64 // memory.itemsize
    places = enumerate(lanes, at - each)
    return [(lane, place) for place, lane in places if place // each == at // each]


def loads(name, a, pointer, constants, places, has_source=False):
    """The plain one, and the masked."""

    def plain(*given):
        source = given[0] if has_source else np.zeros(a.lanes, a.type)
        return load(places, source, -1, *given[has_source])

    def masked(source, k, window, *_):
        return load(places, source, k, *window)

    return [
        Call(f"_mm512_{name}", a, (*[a] * has_source, pointer, *constants), plain),
        Call(f"_mm512_mask_{name}", a, (a, MASK, pointer, *constants), masked),
    ]


def stores(name, a, pointer, constants, places):
    def masked(window, k, a, *_):
        store(places, *window, k, a)

    return [
        Call(f"_mm512_{name}", None, (pointer, a, *constants), lambda p, a, *_: masked(p, -1, a)),
        Call(f"_mm512_mask_{name}", None, (pointer, MASK, a, *constants), masked),
    ]


def thinned(pairs, start=0):
    """The first pair of a plain and a masked call, and then one of each pair, by turns."""
    for k, pair in enumerate(pairs):
        yield from [pair[(start + k) % 2]] if k else pair


def aligned_moves():
    for suffix, a in ((x, vector(x)) for x in WHOLE):
        spreads = [Constant(f"_MM_BROADCAST_{n}X{a.lanes}", n) for n in (a.lanes, 1, 4)]
        yield from thinned(
            loads(
                f"extload_{suffix}",
                a,
                Pointer(format.value, step=spread.value),
                (format, spread, HINT),
                repeating(spread.value),
            )
            for format, spread in product(formats(suffix, "UP"), spreads)
        )
        yield from thinned(
            stores(f"extstore_{suffix}", a, Pointer(x.value, a.lanes), (x, HINT), repeating(16))
            for x in formats(suffix, "DOWN")
        )
        for name in ("storenr", "storenrngo") if suffix in ("ps", "pd") else ():
            yield stores(f"{name}_{suffix}", a, Pointer(a.type, a.lanes), (), repeating(16))[0]


def unaligned_moves():
    halves = ("lo", 0, before_line), ("hi", 64, after_line)
    for suffix, (turn, (half, bytes_on, places)) in product(WHOLE, enumerate(halves)):
        a, pointer = vector(suffix), partial(Pointer, step=1, bytes_on=bytes_on)
        for verb, direction, calls in (
            ("loadunpack", "UP", partial(loads, has_source=True)),
            ("packstore", "DOWN", stores),
        ):
            name = f"{verb}{half}_{suffix}"
            yield from calls(name, a, pointer(a.type), (), places)
            pairs = (
                calls(f"ext{name}", a, pointer(x.value), (x, HINT), places)
                for x in formats(suffix, direction)
            )
            yield from thinned(pairs, turn)


def indexed(index, scale):
    return lambda lanes, memory, at: [
        (lane, at + int(index[lane]) * scale // memory.itemsize) for lane in lanes
    ]


def gather_pair(name, a, type, constants, scale):
    def masked(source, k, index, window, *_):
        return load(indexed(index, scale), source, k, *window)

    operands = vector("epi32", kind="index"), Pointer(type), *constants
    plain = partial(masked, np.zeros(a.lanes, a.type), -1)
    return [
        Call(f"_mm512_{name}", a, operands, plain),
        Call(f"_mm512_mask_{name}", a, (a, MASK, *operands), masked),
    ]


def scatter_pair(name, a, type, constants, scale):
    """Where two lanes have the same index, the higher one stays."""

    def masked(window, k, index, a, *_):
        store(indexed(index, scale), *window, k, a)

    pointer, rest = Pointer(type), (vector("epi32", kind="index"), a, *constants)
    return [
        Call(f"_mm512_{name}", None, (pointer, *rest), lambda p, *x: masked(p, -1, *x)),
        Call(f"_mm512_mask_{name}", None, (pointer, MASK, *rest), masked),
    ]


def gathers_and_scatters():
    verbs = ("gather", "UP", gather_pair), ("scatter", "DOWN", scatter_pair)
    for suffix, (verb, direction, pair) in product(WHOLE, verbs):
        a, pairs = vector(suffix), []
        stem = "i32" if a.lanes == 16 else "i32lo"
        for k, format in enumerate(formats(suffix, direction)):
            scale = int(format.value[1]) << k % 2
            constants = format, Constant(f"_MM_SCALE_{scale}"), HINT
            pairs.append(pair(f"{stem}ext{verb}_{suffix}", a, format.value, constants, scale))
        yield from thinned(pairs)
        if a.lanes == 8:
            yield from pair(f"{stem}{verb}_{suffix}", a, a.type, (Constant("8"),), 8)


# What changes nothing


def hints():
    idle = partial(Call, result=None, reference=lambda *_: None)
    window, near = Pointer("f4"), Constant("_MM_HINT_T0")
    for name in ("sfence", "lfence", "mfence", "pause"):
        yield idle(f"_mm_{name}", operands=(window,), machine=KNL, text=f"_mm_{name}()")
    for name in ("_mm256_zeroupper", "_mm256_zeroall"):
        yield idle(name, operands=(window,), machine=KNL, text=f"{name}()")
    for name in ("_mm_delay_32", "_mm_delay_64"):
        yield idle(name, operands=(window,), text=f"{name}(100)")
    yield idle("_mm_clflush", operands=(window,), machine=KNL)
    yield idle("_mm_clevict", operands=(window, near))
    for stem, suffix, bits, machine in (
        ("i32", "ps", 512, KNC),
        ("i32ext", "ps", 512, KNC),
        ("i32", "pd", 256, KNL),
        ("i64", "ps", 512, KNL),
        ("i64", "pd", 512, KNL),
    ):
        index = vector(f"epi{stem[1:3]}", bits)  # far out of bounds, which is no fault here
        rest = *formats(suffix, "UP")[1:2] * ("ext" in stem), Constant("4"), near
        for masking, verb, operands in (
            ("", "gather", (index, window)),
            ("mask_", "gather", (index, MASK, window)),
            ("", "scatter", (window, index)),
            ("mask_", "scatter", (window, MASK, index)),
        ):
            name = f"_mm512_{masking}prefetch_{stem}{verb}_{suffix}"
            yield idle(name, operands=(*operands, *rest), machine=machine)


def undefined_vectors():
    """Such a vector may hold anything, but is the same when it is read twice."""
    for bits, suffix in (
        *product((128, 256, 512), ("_ps", "_pd", "_si")),
        *product([512], ("_epi32", "")),
    ):
        name = f"{prefix(bits)}_undefined{suffix}{bits if suffix == '_si' else ''}"
        a = vector("epi32", bits)
        text = f"({{{{ __m{bits}i x = (__m{bits}i){name}(); {{}} ^ x ^ x; }}}})"
        yield Call(name, a, (a,), lambda a: a, machine=KNC if bits == 512 else KNL, text=text)


# Estimates and SVML


def flushed(a, type):
    return np.where(abs(a) < np.finfo(type).smallest_normal, np.copysign(0, a), a)


def precisely(function, flushes=False):
    def reference(*given):
        tiny = partial(flushed, type=given[0].dtype) if flushes else lambda a: a
        return tiny(function(*(tiny(x).astype(EXACT) for x in given)))

    return reference


def in_lowest_lane(reference):
    return lambda *given: [reference(given[-1])[0], *given[0][1:]]


def estimates():
    """Only those of 14 bits take and give denormal numbers."""
    for name, function in (("rcp", lambda a: 1 / a), ("rsqrt", lambda a: 1 / np.sqrt(a))):
        flushing, a = precisely(function, flushes=True), vector("ps", 128)
        rough = partial(Call, error=1.5 * 2**-12, machine=KNL)
        yield rough(f"_mm_{name}_ps", a, (a,), flushing)
        yield rough(f"_mm_{name}_ss", a, (a,), in_lowest_lane(flushing))
        yield rough(f"_mm256_{name}_ps", vector("ps", 256), (vector("ps", 256),), flushing)
        yield from lanewise(f"{name}23", "ps", 1, flushing, error=2**-23)
        for bits, reference in ((14, precisely(function)), (28, flushing)):
            for letter in "sd":
                how = {"error": 2 ** -min(bits, 23 if letter == "s" else 52), "machine": KNL}
                yield from lanewise(f"{name}{bits}", f"p{letter}", 1, reference, **how)
                a, lowest = vector(f"p{letter}", 128), in_lowest_lane(reference)
                yield Call(f"_mm_{name}{bits}_s{letter}", a, (a, a), lowest, **how)
    power, logarithm = (precisely(x, flushes=True) for x in (np.exp2, np.log2))
    yield from lanewise("exp2a23", "ps pd", 1, power, error=2**-23, machine=KNL)
    yield from lanewise("log2ae23", "ps", 1, logarithm, error=2**-23)

    def of_fixed_point(a):
        return flushed(np.exp2(a / 2**24), "f4")

    call = Call("_mm512_exp223_ps", vector("ps"), (vector("epi32"),), of_fixed_point, 2**-23)
    yield from with_masks(call)


def sine_of_degrees(a):
    within = np.fmod(a, 360)
    return np.where(within % 180 == 0, 0, np.sin(np.deg2rad(within)))


def cosine_of_degrees(a):
    return sine_of_degrees(np.fmod(a, 360) + 90)


def in_double(function):
    return lambda a: function(a.astype("f8"))


def exponent(a):
    return np.where(np.isfinite(a) & (a != 0), np.frexp(a)[1] - 1, np.log2(abs(a)))


NUMPY_NAMES = "exp expm1 exp2 log log2 log10 log1p sin cos tan sinh cosh tanh cbrt hypot"
INVERSES = "sin cos tan tan2 sinh cosh tanh"
APPROXIMATE = {
    **{name: getattr(np, name) for name in NUMPY_NAMES.split()},
    **{f"a{name}": getattr(np, f"arc{name}") for name in INVERSES.split()},
    "pow": np.power,
    "exp10": lambda a: 10**a,
    "invsqrt": lambda a: 1 / np.sqrt(a),
    "invcbrt": lambda a: 1 / np.cbrt(a),
    "erf": in_double(special.erf),
    "erfc": in_double(special.erfc),
    "cdfnorm": in_double(special.ndtr),
    "sind": sine_of_degrees,
    "cosd": cosine_of_degrees,
    "tand": lambda a: sine_of_degrees(a) / cosine_of_degrees(a),
}
ROUNDED_ONCE = {
    "recip": lambda a: 1 / a,
    "logb": exponent,
    "trunc": np.trunc,
    "rint": np.rint,
    "nearbyint": np.rint,
    "svml_round": lambda a: np.trunc(a + np.copysign(0.5, a)),
}


def at_each_width(name, suffix, count, reference, kind, error=0):
    for bits in (128, 256, 512):
        if (whole := f"{prefix(bits)}_{name}_{suffix}") in catalog():
            a, machine = vector(suffix, bits, kind), KNC if bits == 512 else KNL
            operands = (a,) * count if kind != "divisor" else (vector(suffix, bits), a)
            yield from with_masks(Call(whole, a, operands, reference, error, machine))


def svml():
    """Within the 4 units in the last place that Intel's compiler allows it by default."""
    for (name, function), suffix in product((APPROXIMATE | ROUNDED_ONCE).items(), ("ps", "pd")):
        error = 4 * float(np.finfo(TYPES[suffix]).eps) if name in APPROXIMATE else 0
        if name in ("erfc", "cdfnorm"):
            error = max(error, 1e-13)  # SciPy's own, in the tail
        kind = "angle" if name[:-1] in ("sin", "cos", "tan") and name[-1] == "d" else "small"
        count = 2 if name in ("pow", "atan2", "hypot") else 1
        reference = function if name == "recip" else precisely(function)
        yield from at_each_width(name, suffix, count, reference, kind, error)
    for suffix in ("epi32", "epu32", "epi64", "epu64"):
        yield from at_each_width("rem", suffix, 2, np.fmod, "divisor")
        yield from at_each_width("div", suffix, 2, lambda a, b: (a - np.fmod(a, b)) // b, "divisor")
    for bits, suffix in product((128, 256, 512), ("ps", "pd")):
        a, name = vector(suffix, bits, "small"), f"{prefix(bits)}_sincos_{suffix}"
        for function, result in ((np.sin, "sines"), (np.cos, "cosines")):
            text = f"({{{{ {c_type(a)} cosines, sines = {name}(&cosines, {{}}); {result}; }}}})"
            error, machine = 4 * float(np.finfo(a.type).eps), KNC if bits == 512 else KNL
            yield Call(name, a, (a,), precisely(function), error, machine, text)


GROUPS = {
    "registers": (arithmetic, carries, conversions, shuffles, masks_and_bits, undefined_vectors),
    "memory": (aligned_moves, unaligned_moves, gathers_and_scatters, hints),
    "functions": (estimates, svml),
}


@cache
def calls_of(group):
    return [call for part in GROUPS[group] for call in part()]


# Running them

C_NAMES = {"1": "char", "2": "short", "4": "int", "8": "long long", "f4": "float", "f8": "double"}
PROGRAM = r"""
#include <immintrin.h>
#include <stdio.h>
#define ALIGNED __attribute__((aligned(64)))
char in[%(operands)d] ALIGNED, out[%(results)d] ALIGNED, expected[%(results)d] ALIGNED;
__mmask16 carried;
__attribute__((noinline)) void f0(int c) { carried = 0; }
%(functions)s
int main(void) {
    FILE *data = fopen("data", "rb");
    fread(in, sizeof in, 1, data), fread(out, sizeof out, 1, data);
    fread(expected, sizeof expected, 1, data);
    for (int c = 0; c < %(cases)d; c++) f%(last)d(c);
    for (int at = 0; at < sizeof out; at += 64) {
        long *x = (long *)(out + at), *y = (long *)(expected + at), differs = 0;
        for (int k = 0; k < 8; k++) differs |= x[k] ^ y[k];
        if (differs) printf("%%x %%lx %%lx %%lx %%lx %%lx %%lx %%lx %%lx\n",
                            at, x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7]);
    }
    puts("done");
    return 0;
}
"""


def c_type(operand):
    if operand.lanes:
        letter = {"f4": "", "f8": "d"}.get(operand.type, "i")
        return f"__m{8 * operand.lanes * int(operand.type[1])}{letter}"
    unsigned = "unsigned " if operand.type[0] == "u" else ""
    return C_NAMES.get(operand.type) or unsigned + C_NAMES[operand.type[1]]


def drawn(chance, type, kind, count):
    """Mostly ordinary values, and some at the limits."""
    if np.dtype(type).kind == "f":
        limits = np.finfo(type)
        usual = chance.uniform(-1, 1, count) * 2.0 ** chance.integers(-3, 4, count)
        rare = [0, 1, 0.5, 1.5, 2.5, np.inf, np.nan, limits.smallest_normal / 4]
        if kind == "angle":
            usual, rare = np.round(usual * 100), [0, 30, 90, 180, 270, 360, 45e8, np.inf]
        elif kind == "any":
            usual *= 2.0 ** chance.choice([-20, -14, 0, 0, 5, 13], count)
            rare += [limits.max, 2**31, 2**32, 127.5, 255.5, 32767.5, 65504, 65520, 2**-25, 127.25]
        rare = usual if kind == "ordinary" else chance.choice(rare, count)
        rare = rare * chance.choice([-1, 1], count)
    else:
        limits = np.iinfo(type)
        spans = {"index": (-8, 8), "exponent": (-300, 300), "place": (-3, 8 * int(type[1]) + 2)}
        if kind in spans:
            return chance.integers(*spans[kind], count).astype(type)
        usual = chance.integers(limits.min, limits.max, count, type, endpoint=True)
        if kind != "mask":
            usual >>= chance.integers(0, limits.bits, count).astype(type)
        rare = chance.choice(np.array([0, 1, limits.min, limits.max], type), count)
        if kind == "divisor":
            return np.where((usual == 0) | (usual == -1), 7, usual)
    return np.where(chance.random(count) < 0.75, usual, rare).astype(type)


class Trial:
    """A program that makes some calls, its data, and the results that it should have."""

    def __init__(self, calls, seed):
        self._chance, self._pools = np.random.default_rng(seed), {}
        self._operands, self._before, self._expected = bytearray(), bytearray(), bytearray()
        self._made = []  # each call with its statement, the type of its results and their bytes
        with np.errstate(all="ignore"):
            for call in calls:
                self._add(call)

    def _pool(self, type, kind, place, size=64):
        """Its offset among the operands, and a row of so many bytes for each case."""
        if (key := (type, kind, place, size)) not in self._pools:
            values = drawn(self._chance, type, kind, CASES * size // int(type[1]))
            self._pools[key] = len(self._operands), values.reshape(CASES, -1)
            self._operands += values.tobytes()
        return self._pools[key]

    def _argument(self, operand, place, results):
        """Its text, and its value in each case. A store's windows are among the results."""
        if isinstance(operand, Constant):
            return operand.text, [operand.value] * CASES
        if isinstance(operand, Operand):
            start, rows = self._pool(operand.type, operand.kind, place)
            values = rows[:, : operand.lanes] if operand.lanes else rows[:, 0]
            return f"*({c_type(operand)} *)(in + {start} + 64 * c)", values
        start, rows = self._pool(operand.type, "any", 0, WINDOW)
        step, first = operand.step * rows.itemsize, MIDDLE + operand.bytes_on
        base = f"in + {start}" if results is None else f"out + {results}"
        text = f"{base} + {WINDOW} * c + {first} - {step} * c % 64"
        places = ((first - step * c % 64) // rows.itemsize for c in range(CASES))
        return text, list(zip(rows.copy(), places, strict=True))

    def _add(self, call):
        start = len(self._expected)
        texts, values = zip(
            *(
                self._argument(operand, place, None if call.result else start)
                for place, operand in enumerate(call.operands)
            ),
            strict=True,
        )
        text = call.text.format(*texts) if call.text else f"{call.name}({', '.join(texts)})"
        cases = list(zip(*values, strict=True))
        if call.result:
            text = f"*({c_type(call.result)} *)(out + {start} + 64 * c) = {text}"
            expected = np.zeros((CASES, 64), "u1").view(call.result.type)
            self._before += expected.tobytes()
            for row, case in zip(expected, cases, strict=True):
                row[: call.result.lanes or 1] = call.reference(*case)
        else:
            place = [isinstance(x, Pointer) for x in call.operands].index(True)
            windows = [window for window, _ in values[place]]
            self._before += np.array(windows).tobytes()
            for case in cases:
                call.reference(*case)
            expected = np.array(windows)
        self._expected += expected.tobytes()
        self._made.append((call, text, expected, start))

    def _program(self):
        """Each function calls the one before, since simphi takes long to optimize a leaf."""
        lines = [f"{text};\n" for _, text, _, _ in self._made]
        groups = ["".join(lines[k : k + 30]) for k in range(0, len(lines), 30)]
        return PROGRAM % {
            "cases": CASES,
            "operands": len(self._operands),
            "results": len(self._expected),
            "functions": "".join(
                f"__attribute__((noinline)) void f{k + 1}(int c) {{\nf{k}(c);\n{group}}}\n"
                for k, group in enumerate(groups)
            ),
            "last": len(groups),
        }

    def mistakes(self, folder, machine):
        """For each call that has one, its text and its first wrong lane."""
        (folder / "data").write_bytes(self._operands + self._before + self._expected)
        (folder / "calls.c").write_text(self._program())
        result = simphi.run({"workload": str(folder / "calls.c"), "machine": machine})
        assert [d for d in result.diagnostics if d.severity == "error"] == []
        results = np.frombuffer(self._expected, "u8").copy()
        *rows, last = result.stdout.splitlines()
        assert last == "done"
        for at, *words in ([int(x, 16) for x in row.split()] for row in rows):
            results[at // 8 :][:8] = words
        found = []
        for call, text, expected, start in self._made:
            ours = np.frombuffer(results, expected.dtype, expected.size, start)
            ours = ours.reshape(expected.shape)
            for case, lane in np.argwhere(~agree(ours, expected, call.error))[:1]:
                got, wanted = ours[case, lane], expected[case, lane]
                found.append(f"{text}: case {case}, lane {lane} is {got}, not {wanted}")
        return found


def agree(ours, expected, error):
    """Any NaN is as good as another. The sign of 0 counts in an exact result."""
    if expected.dtype.kind != "f":
        return ours == expected
    if error:
        least = np.finfo(expected.dtype).smallest_subnormal
        return np.isclose(ours, expected, rtol=error, atol=least, equal_nan=True)
    is_same = (ours == expected) & (np.signbit(ours) == np.signbit(expected))
    return is_same | np.isnan(ours) & np.isnan(expected)


@pytest.mark.random
@pytest.mark.parametrize("seed", seeds(1))
@pytest.mark.parametrize("machine", [KNC, KNL])
@pytest.mark.parametrize("group", GROUPS)
def test_the_results_are_those_of_the_reference(tmp_path, group, machine, seed):
    calls = [call for call in calls_of(group) if call.machine == machine]
    assert Trial(calls, seed).mistakes(tmp_path, machine) == []


def test_a_wrong_result_is_found(tmp_path):
    right = next(lanewise("subr", "ps", 2, lambda a, b: b - a))
    rough = next(lanewise("rcp23", "ps", 1, lambda a: 1.000001 / a, "ordinary", error=2**-23))
    shifted = stores("packstorelo_ps", vector("ps"), Pointer("f4", 1), (), repeating(16))[0]
    calls = [right, replace(right, reference=np.subtract), rough, shifted]
    found = Trial(calls, 0).mistakes(tmp_path, KNC)
    assert re.findall(r"_mm512_([a-z]+)", "".join(found)) == ["subr", "rcp", "packstorelo"]


@needs_gcc
def test_every_intrinsic_is_compared_with_hardware_or_with_a_reference():
    """On an older computer, apart from those that a newer one would compare."""
    compared = {x.name for x in real_ones()} | {x.name for g in GROUPS for x in calls_of(g)}
    here = {name for x in real_ones() if len(x.extensions) == 1 for name in x.extensions}
    elsewhere = MACROS.keys() - here
    left = (x for x in catalog().values() if x.name not in compared)
    assert [x.name for x in left if x.extensions.isdisjoint(elsewhere)] == []


def on_knights_corner():
    return {name for name, found in catalog().items() if "knc" in found.extensions}


def test_knights_corner_has_what_it_shared_with_avx512():
    names = """
        add_ps mask_add_pd add_round_ps mask3_fmadd_pd fnmsub_ps div_ps sqrt_pd abs_ps getexp_ps
        getmant_pd add_epi32 mullo_epi32 min_epu32 and_epi64 andnot_si512 slli_epi32 srav_epi32
        cmplt_ps_mask mask_cmpnle_pd_mask cmp_epu32_mask test_epi32_mask mask_blend_pd mask_mov_ps
        kand kxnor kortestz int2mask alignr_epi32 shuffle_epi32 load_ps mask_store_epi64 set4_ps
        i32gather_ps mask_i32scatter_epi32 reduce_add_pd mask_reduce_max_epi32 castps_si512"""
    assert {f"_mm512_{name}" for name in names.split()} - on_knights_corner() == set()


@pytest.mark.parametrize(
    "pattern",
    [
        r"^_mm(256)?_.*_(p[sd]|s[sd]|ep[iu]\d+|si\d+)$|fence|pause|clflush",
        r"maskz|ep[iu](8|16)|mask_set1|cast\w+(128|256)|extract[fi]|insert|broadcast|_ph|cvtph",
        r"loadu_|storeu_|stream|compress|expand|i64(gather|scatter)|i32(gather|scatter)_(pd|epi64)",
        r"unpack(lo|hi)(?<!loadunpack..)|shuffle_[pfi]|permute(x|_)|permutevar_p|dup|kunpack",
        r"cvtt?(_round)?(p[sd]|ep[iu]32)_(p[sd]|ep[iu]32)$|(div|sqrt|min|max)_round|scalef",
        r"512_(mask_)?(sub|abs|min|max|s[lr][la][iv]?|cmp\w*)_ep[iu]64|abs_epi32|\d_mul_ep|ro[lr]",
        r"(rcp|rsqrt)(14|28)|exp2a23|ternarylogic|conflict|lzcnt|fmaddsub|roundscale|testn",
    ],
)
def test_knights_corner_lacks_what_came_with_other_extensions(pattern):
    named = {name for name in catalog() if re.search(pattern, name)}
    assert named and named & on_knights_corner() == set()
