"""The intrinsics that move lanes about: shuffles, permutes, swizzles, compress and expand.

One with a constant is timed as a "permute" if it has one source, and as a "shuffle" if it has two.
"""

from functools import partial, reduce

from simphi.intrinsics.families import (
    AVX_AT_256,
    FLOATS,
    INTEGERS,
    NARROW,
    WHOLE,
    WIDE,
    IntrinsicTable,
)
from simphi.intrinsics.records import Compute, Lanes
from simphi.ir.types import Type

# The sources of each four lanes from the lowest up, by `_MM_SWIZ_REG_NONE` and its kin.
_SWIZZLES = ("abcd", "badc", "cdab", "aaaa", "bbbb", "cccc", "dddd", "bcad")


def _in_block(a: Lanes) -> int:
    """The lanes in 128 bits."""
    return int(16 // a.element.size)


def _field(control: int, k: int, bits: int = 2) -> int:
    return control >> bits * k & (1 << bits) - 1


def _in_fours(a: Lanes, control: int) -> Lanes:
    return a.pick([k // 4 * 4 + _field(control, k % 4) for k in range(a.count)])


def _shuffled(a: Lanes, b: Lanes, control: int) -> Lanes:
    """In each 128 bits, the lower half comes from `a` and the upper from `b`."""
    each = _in_block(a)
    chosen = (_field(control, k % 4) if each == 4 else control >> k & 1 for k in range(a.count))
    from_b = (a.count * (k % each >= each // 2) for k in range(a.count))
    firsts = (k // each * each for k in range(a.count))
    return a.pick([sum(parts) for parts in zip(firsts, chosen, from_b, strict=True)], b)


def _half_shuffled(half: int, a: Lanes, control: int) -> Lanes:
    moved = _in_fours(a, control)
    return a.pick([k + a.count * (k // 4 % 2 == half) for k in range(a.count)], moved)


def _blocks(a: Lanes, b: Lanes, chosen: list[int | None]) -> Lanes:
    each = _in_block(a)
    return a.pick([None if x is None else x * each + k for x in chosen for k in range(each)], b)


def _blocks_shuffled(a: Lanes, b: Lanes, control: int) -> Lanes:
    return _blocks(a, b, [_field(control, k) + 4 * (k > 1) for k in range(4)])


def _halves_chosen(a: Lanes, b: Lanes, control: int) -> Lanes:
    fields = (_field(control, k, 4) for k in range(2))
    return _blocks(a, b, [None if field & 8 else field & 3 for field in fields])


def _interleaved(half: int, a: Lanes, b: Lanes) -> Lanes:
    each = _in_block(a)
    firsts = (k // each * each + half * each // 2 + k % each // 2 for k in range(a.count))
    return a.pick([first + a.count * (k % 2) for k, first in enumerate(firsts)], b)


def _bytes_aligned(a: Lanes, b: Lanes, count: int) -> Lanes:
    places = ((k // 16 * 16, k % 16 + count) for k in range(a.count))
    return b.pick([x + j % 16 + a.count * (j >= 16) if j < 32 else None for x, j in places], a)


def _aligned(a: Lanes, b: Lanes, count: int) -> Lanes:
    return b.pick([k + count % a.count for k in range(a.count)], a)


def _swizzled(a: Lanes, number: int) -> Lanes:
    return a.pick([k // 4 * 4 + "abcd".index(_SWIZZLES[number][k % 4]) for k in range(a.count)])


def _with_constants(table: IntrinsicTable) -> None:
    one, two = partial(table.family, steps="permute"), partial(table.family, steps="shuffle")
    two("shuffle", "v = v v #byte", FLOATS, _shuffled)
    one("shuffle", "v = v #byte", "epi32", _in_fours, knc=True)
    one("permute", "v = v #byte", FLOATS, lambda a, x: _shuffled(a, a, x), needs="avx")
    one("permute4x64", "v = v #byte", "pd epi64", _in_fours, widths=[256], needs="avx2")
    one("permutex", "v = v #byte", "pd epi64", _in_fours, widths=WIDE)
    for half, name in enumerate(("lo", "hi")):
        one(f"shuffle{name}", "v = v #byte", "epi16", partial(_half_shuffled, half))
        two(f"unpack{name}", "v = v v", f"{FLOATS} {INTEGERS}", partial(_interleaved, half))
    two("permute2f128", "v = v v #byte", "ps pd si", _halves_chosen, widths=[256], needs="avx")
    two("permute2x128", "v = v v #byte", "si", _halves_chosen, widths=[256])
    for name, suffix in {"f32x4": "ps", "f64x2": "pd", "i32x4": "epi32", "i64x2": "epi64"}.items():
        two(f"shuffle_{name}$", "v = v v #byte", suffix, _blocks_shuffled, widths=WIDE)
    two("alignr", "v = v v #byte", "epi8", _bytes_aligned, widths=NARROW)
    one("alignr", "v = v v #byte", "epi32 epi64", _aligned, widths=WIDE, knc="epi32")
    one("movehdup", "v = v", "ps", lambda a: a.pick([k | 1 for k in range(a.count)]))
    one("moveldup", "v = v", "ps", lambda a: a.pick([k & ~1 for k in range(a.count)]))
    one("movedup", "v = v", "pd", lambda a: a.pick([k & ~1 for k in range(a.count)]))
    two("movehl", "v = v v", "ps", lambda a, b: a.pick([6, 7, 2, 3], b), widths=[128])
    two("movelh", "v = v v", "ps", lambda a, b: a.pick([0, 1, 4, 5], b), widths=[128])
    two("move", "v = v v", "ss sd", lambda _, b: b)
    one("move", "v = v", "epi64", lambda a: a[:1], widths=[128])
    own = partial(one, widths=WIDE, needs="knc")
    own("permute4f128", "v = v #byte", "ps epi32", lambda a, x: _blocks_shuffled(a, a, x))
    own("swizzle", "v = v #eight", WHOLE, _swizzled, steps="swizzle")


def _within_blocks(a: Lanes, indices: Lanes) -> Lanes:
    each = _in_block(a)
    chosen = (indices >> 1 if each == 2 else indices) & each - 1
    return a.permuted(chosen + indices.like([k // each * each for k in range(a.count)]))


def _from_two(a: Lanes, indices: Lanes, b: Lanes) -> Lanes:
    return a.joined(b).permuted(indices)


def ranks(k: Lanes) -> Lanes:
    """For each lane, how many active ones come before it."""
    total, step = k.to(Type.I32), 1
    while step < k.count:
        total += total.pick([j - step if j >= step else None for j in range(k.count)])
        step *= 2
    return total - k.to(Type.I32)


def first_lanes(k: Lanes) -> Lanes:
    """A mask of the lowest lanes, as many as the mask `k` has active ones."""
    active = k.as_word.apply("popcount").to(Type.I32).pick([0] * k.count)
    return active.like(list(range(k.count))) < active


def compressed(k: Lanes, a: Lanes) -> Lanes:
    """The active lanes come first. What follows them has no meaning."""
    so_far = ranks(k) + k.to(Type.I32)
    numbers = so_far.like(list(range(k.count)))
    passed = ((so_far.pick([j] * k.count) <= numbers).to(Type.I32) for j in range(k.count))
    return a.permuted(reduce(lambda x, y: x + y, passed))


def _with_indices(table: IntrinsicTable) -> None:
    add = partial(table.family, steps="permute")
    wide = partial(add, widths=WIDE)
    add("permutevar", "v = v i", FLOATS, _within_blocks, needs="avx")
    add("shuffle", "v = v v", "epi8", lambda a, b: (b < 0).where(0, _within_blocks(a, b)))
    add(
        "permutevar8x32",
        "v = v i",
        "ps epi32",
        lambda a, b: a.permuted(b),
        widths=[256],
        needs="avx2",
    )
    wide("permutexvar", "v = i v", WHOLE, lambda b, a: a.permuted(b))
    wide("permutevar", "v = i v", "epi32", lambda b, a: a.permuted(b), knc=True, masks="mask")
    wide(
        "permutex2var",
        "v = v i v",
        WHOLE,
        _from_two,
        steps="shuffle",
        masks="keep_1st keep_2nd maskz",
    )
    moves: dict[str, Compute] = {
        "compress": lambda source, k, a: first_lanes(k).where(compressed(k, a), source),
        "expand": lambda source, k, a: k.where(a.permuted(ranks(k)), source),
    }
    for name, move in moves.items():
        wide(name, "v = v v", WHOLE, move, masks="own_mask_2nd", has_plain=False)
        wide(
            name,
            "v = v",
            WHOLE,
            lambda k, a, f=move: f(0, k, a),
            masks="own_maskz",
            has_plain=False,
        )


def _part(pieces: int, a: Lanes, number: int) -> Lanes:
    each = a.count // pieces
    return a[number % pieces * each :][:each]


def _inserted(a: Lanes, b: Lanes, number: int) -> Lanes:
    first = number % (a.count // b.count) * b.count
    everywhere = b.to(a.element).pick([k % b.count for k in range(a.count)])
    return a.pick([k + a.count * (0 <= k - first < b.count) for k in range(a.count)], everywhere)


def _inserted_and_zeroed(a: Lanes, b: Lanes, control: int) -> Lanes:
    chosen = [4 + (control >> 6) if k == _field(control, 2) else k for k in range(4)]
    return a.pick([None if control >> k & 1 else x for k, x in enumerate(chosen)], b)


def _repeated(bits: int, piece: int, a: Lanes) -> Lanes:
    """Its first `piece` lanes, until they fill so many bits."""
    return a.pick([k % piece for k in range(bits // 8 // a.element.size)])


def _lane(a: Lanes, number: int) -> Lanes:
    found = a.as_unsigned.pick([number % a.count])
    return found if a.element.size == 8 else found.to(Type.U32)


def _parts(table: IntrinsicTable) -> None:
    add = partial(table.family, steps="permute")
    for letter, elements, needs in (("f", "ps pd si", "avx"), ("i", "si", "avx2")):
        own = partial(add, elements=elements, widths=[256], needs=needs)
        own(f"extract{letter}128", "v/2 = v #byte", compute=partial(_part, 2))
        own(f"insert{letter}128", "v = v v/2 #byte", compute=_inserted, steps="shuffle")
    for name, suffix in {"f32x4": "ps", "f64x4": "pd", "i32x4": "epi32", "i64x4": "epi64"}.items():
        own, pieces = partial(add, elements=suffix, widths=WIDE), 4 if "32" in name else 2
        own(f"extract{name}", f"v/{pieces} = v #byte", compute=partial(_part, pieces))
        own(f"insert{name}$", f"v = v v/{pieces} #byte", compute=_inserted, steps="shuffle")
        own(f"broadcast_{name}$", f"v = v/{pieces}", compute=partial(_repeated, 512, 4))
    older = partial(add, steps="shuffle", widths=NARROW, needs=AVX_AT_256)
    for elements, word in (("epi8 epi16 epi32", "int"), ("epi64", "long")):
        older("extract", f"{word} = v #byte", elements, _lane)
        older("insert", f"v = v {word} #byte", elements, _inserted)
    older("extract", "int = v #byte", "ps", _lane, widths=[128])
    older("insert", "v = v v #byte", "ps", _inserted_and_zeroed, widths=[128])
    letters = {"ss": "ps", "sd": "pd", "b": "epi8", "w": "epi16", "d": "epi32", "q": "epi64"}
    for letter, suffix in letters.items():
        for bits in (128, 256) if letter in "bw" else (128, 256, 512):
            spread = partial(_repeated, bits, 1)
            add(f"broadcast{letter}", "v = v@128", suffix, spread, widths=[bits], needs="avx2")
    add("broadcastsi128", "v = v/2", "si", partial(_repeated, 256, 4), widths=[256])


def define(table: IntrinsicTable) -> None:
    for part in (_with_constants, _with_indices, _parts):
        part(table)
