"""The loads and stores of SSE, AVX and AVX-512 whose lanes lie next to each other in memory."""

from dataclasses import replace
from functools import partial
from itertools import product

from simphi.intrinsics.accesses import (
    add_access,
    as_loaded,
    mask_among,
    merged,
    repeated,
    whole_vector,
)
from simphi.intrinsics.families import (
    ALL_WIDTHS,
    AVX_AT_256,
    FLOATS,
    NARROW,
    WHOLE,
    WIDE,
    IntrinsicTable,
    members,
)
from simphi.intrinsics.records import Compute, Lanes
from simphi.intrinsics.shuffles import compressed, first_lanes, ranks
from simphi.ir.nodes import VectorAccess
from simphi.ir.types import Type


def _whole_vectors(table: IntrinsicTable) -> None:
    """Knights Corner has the aligned ones."""
    for letter, is_aligned in (("", True), ("u", False)):
        for member in (
            *members("ps pd si", ALL_WIDTHS, knc=is_aligned, needs=AVX_AT_256),
            *members("epi32 epi64", WIDE, knc=is_aligned),
        ):
            add, shape = partial(add_access, table, member), whole_vector(member, is_aligned)
            load, store = (partial(member.name, verb + letter) for verb in ("load", "store"))
            add(load(), "v = p", shape)
            add(store(), "void = p v", shape)
            if member.bits == 512 and member.suffix != "si":
                add = partial(add, shape=replace(shape, masked=True), mask=mask_among)
                add(load("mask"), "v = v k p", compute=merged)
                add(load("maskz"), "v = k p")
                add(store("mask"), "void = p k v")
    for member in members("ps pd si", ALL_WIDTHS, needs=AVX_AT_256):
        shape = whole_vector(member, is_aligned=True, manner="stream")
        add_access(table, member, member.name("stream"), "void = p v", shape)
    for member in members("si", ALL_WIDTHS):
        shape = whole_vector(member, is_aligned=True)
        add_access(table, member, member.name("stream_load"), "v = p", shape)
    for member in members("si", NARROW, needs=AVX_AT_256):
        add_access(table, member, member.name("lddqu"), "v = p", whole_vector(member))


def _masked_by_signs(table: IntrinsicTable) -> None:
    for member in (
        *members(FLOATS, NARROW, needs="avx"),
        *members("epi32 epi64", NARROW, needs="avx2"),
    ):
        shape = whole_vector(member, masked=True)
        add = partial(add_access, table, member, mask=lambda p, k, *_: k < 0, steps="select")
        add(member.name("maskload"), "v = p i", shape, as_loaded)
        add(member.name("maskstore"), "void = p i v", shape, lambda p, k, a: a)


def _with_half(half: int, found: Lanes, a: Lanes, _: Lanes) -> Lanes:
    return a.view(Type.F64).pick([0, 2] if half else [2, 1], found.view(Type.F64).pick([0, 0]))


def _half_of(half: int, _: Lanes, a: Lanes) -> Lanes:
    return a.view(Type.F64).pick([half])


def _reversed(element: Type, found: Lanes, _: Lanes) -> Lanes:
    return found.view(element)[::-1]


def _parts_of_vectors(table: IntrinsicTable) -> None:
    """One element, half a register, or the lanes in reverse."""
    for member in members(FLOATS, [128]):
        add, is_single = partial(add_access, table, member), member.suffix == "ps"
        one, aligned = VectorAccess(member.element, 1), whole_vector(member, is_aligned=True)
        scalar, halves = ("ss", "pi") if is_single else ("sd", "pd")
        add(f"_mm_load_{scalar}", "v = p", one, as_loaded)
        add(f"_mm_store_{scalar}", "void = p v", one, lambda p, a: a[:1])
        permuting = partial(add, shape=aligned, steps="permute")
        for pattern in ("store1", "store_{e}1"):
            permuting(
                member.name(pattern), "void = p v", compute=lambda p, a: a.pick([0] * a.count)
            )
        permuting(member.name("loadr"), "v = p", compute=partial(_reversed, member.element))
        permuting(member.name("storer"), "void = p v", compute=lambda p, a: a[::-1])
        for half, letter in enumerate("lh"):
            shape, load = VectorAccess(Type.F64, 1), partial(_with_half, half)
            add(f"_mm_load{letter}_{halves}", "v = v p", shape, load, steps="shuffle")
            add(f"_mm_store{letter}_{halves}", "void = p v", shape, partial(_half_of, half))
    for member in members("epi64", [128]):
        add, one = partial(add_access, table, member), VectorAccess(Type.I64, 1)
        add("_mm_loadl_epi64", "v = p", one, as_loaded)
        add("_mm_storel_epi64", "void = p v", one, lambda p, a: a[:1])


def _broadcasts(table: IntrinsicTable) -> None:
    for pattern, elements, widths, needs, lanes in (
        ("load1", FLOATS, [128], None, 1),
        ("load_{e}1", FLOATS, [128], None, 1),
        ("loaddup", "pd", [128], None, 1),
        ("broadcast_ss$", "ps", NARROW, "avx", 1),
        ("broadcast_sd$", "pd", [256], "avx", 1),
        ("broadcast", "ps", [256], "avx", 4),
        ("broadcast", "pd", [256], "avx", 2),
    ):
        for member in members(elements, widths, needs=needs):
            name, shape = member.name(pattern), VectorAccess(member.element, lanes)
            spread = partial(repeated, member)
            add_access(table, member, name, "v = p", shape, spread, steps="broadcast")


def _expanded(element: Type, found: Lanes, *arguments: Lanes) -> Lanes:
    *source, k, _ = arguments
    return k.where(found.view(element).permuted(ranks(k)), source[0] if source else 0)


def _active_lanes_in_a_row(table: IntrinsicTable) -> None:
    def mask(*arguments: Lanes) -> Lanes:
        return first_lanes(mask_among(*arguments))

    for member in members(WHOLE, WIDE):
        shape, expand = whole_vector(member, masked=True), partial(_expanded, member.element)
        add = partial(add_access, table, member, mask=mask, steps="permute")
        add(member.name("expandloadu", "mask"), "v = v k p", shape, expand)
        add(member.name("expandloadu", "maskz"), "v = k p", shape, expand)
        name = member.name("compressstoreu", "mask")
        add(name, "void = p k v", shape, lambda p, k, a: compressed(k, a))


def _of_last(compute: Compute) -> Compute:
    return lambda *arguments: compute(arguments[-1])


def _narrowing_stores(table: IntrinsicTable) -> None:
    """They convert as the intrinsic of the same name in registers does."""
    for member, size, how in product(members("epi32 epi64", WIDE), (8, 16, 32), ("", "s", "us")):
        twin = table.intrinsics.get(member.name(f"cvt{how}{{e}}_epi{size}"))
        if twin and twin.stage:
            name = member.name(f"cvt{how}{{e}}_storeu_epi{size}", "mask")
            signature = f"void = p k {'u' if how == 'us' else 'v'}"
            shape = VectorAccess(twin.result.element, member.lanes, masked=True)
            convert = _of_last(twin.stage.compute)
            add_access(table, member, name, signature, shape, convert, mask_among, "permute")


def define(table: IntrinsicTable) -> None:
    _whole_vectors(table)
    _masked_by_signs(table)
    _parts_of_vectors(table)
    _broadcasts(table)
    _active_lanes_in_a_row(table)
    _narrowing_stores(table)
