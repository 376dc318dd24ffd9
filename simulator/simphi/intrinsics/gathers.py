"""The gathers and scatters, and their prefetches.

In a name, "ext" is Knights Corner's, and takes a format and a hint. With "lo", the indices are the
lower half of a vector.
"""

from functools import partial
from typing import Any

from simphi.intrinsics.accesses import Shape, add_access, as_loaded, mask_among, merged
from simphi.intrinsics.families import (
    FLOATS,
    NARROW,
    WHOLE,
    WIDE,
    FamilyMember,
    IntrinsicTable,
    members,
)
from simphi.intrinsics.knc_formats import Format, conversion_token
from simphi.intrinsics.records import Lanes
from simphi.ir.nodes import VectorAccess
from simphi.ir.types import Type


class _GatherLanes:
    """The lanes that a member has with indices of some type, and their tokens in a signature."""

    def __init__(self, member: FamilyMember, indices: Type, infix: str = "") -> None:
        self._element, self._indices = member.element, indices
        self._lanes = lanes = member.bits // 8 // max(member.element.size, indices.size)
        word = f"i{8 * indices.size}"
        self.stem, self.converts = word + infix, "ext" in infix
        self.values, self.mask = f"v@{8 * lanes * member.element.size}", f"k{lanes}"
        self.indices = f"{word}@{512 if 'lo' in infix else 8 * lanes * indices.size}"

    def format(self, arguments: tuple[Any, ...]) -> Format:
        """The arguments of one that converts end with its format, its scale and its hint."""
        return Format(self._element, arguments[-3] if self.converts else 0)

    def shape(self, masked: bool) -> Shape:
        return lambda *constants: VectorAccess(
            self.format(constants).stored, self._lanes, masked=masked, indices=self._indices
        )


def _of_avx2(table: IntrinsicTable, member: FamilyMember, indices: Type) -> None:
    """The mask is the signs of a vector."""

    def mask(source: Lanes, p: Lanes, index: Lanes, signs: Lanes, scale: int) -> Lanes:
        return signs.as_integers < 0

    def loaded(found: Lanes, source: Lanes, *rest: Any) -> Lanes:
        return merged(found, source, mask(source, *rest))

    layout, add = _GatherLanes(member, indices), partial(add_access, table, member)
    name, v, index = partial(member.name, f"{layout.stem}gather"), layout.values, layout.indices
    add(name(), f"{v} = p {index} #scale", layout.shape(False), as_loaded, indices=1, scale=2)
    signature = f"{v} = {v} p {index} {v} #scale"
    add(name("mask"), signature, layout.shape(True), loaded, mask, indices=2, scale=4)


def _of_512_bits(
    table: IntrinsicTable, member: FamilyMember, indices: Type, infix: str = ""
) -> None:
    layout = _GatherLanes(member, indices, infix)

    def loaded(found: Lanes, *arguments: Any) -> Lanes:
        return layout.format(arguments).widened(found)

    def loaded_with_mask(found: Lanes, source: Lanes, k: Lanes, *rest: Any) -> Lanes:
        return k.where(loaded(found, *rest), source)

    def stored(*arguments: Any) -> Lanes:
        return layout.format(arguments).narrowed(arguments[-4 if layout.converts else -2])

    def add(verb: str, masking: str, signature: str, compute: Any) -> None:
        tokens = signature.split()[2:]
        add_access(
            table,
            member,
            member.name(layout.stem + verb, masking),
            signature,
            layout.shape(bool(masking)),
            compute,
            mask_among if masking else None,
            indices=tokens.index(layout.indices),
            scale=tokens.index("#scale"),
        )

    v, k, index = layout.values, layout.mask, layout.indices
    constants = f"{conversion_token(member)} #scale #" if layout.converts else "#scale"
    add("gather", "", f"{v} = {index} p {constants}", loaded)
    add("gather", "mask", f"{v} = {v} {k} {index} p {constants}", loaded_with_mask)
    add("scatter", "", f"void = p {index} {v} {constants}", stored)
    add("scatter", "mask", f"void = p {k} {index} {v} {constants}", stored)


def _prefetches(
    table: IntrinsicTable, member: FamilyMember, indices: Type, infix: str = ""
) -> None:
    layout = _GatherLanes(member, indices, infix)
    k, index = layout.mask, layout.indices
    constants = f"{conversion_token(member)} #scale #" if layout.converts else "#scale #"
    for verb, masking, operands in (
        ("gather", "", [index, "p"]),
        ("gather", "mask", [index, k, "p"]),
        ("scatter", "", ["p", index]),
        ("scatter", "mask", ["p", k, index]),
    ):
        name = member.name(f"prefetch_{layout.stem}{verb}", masking)
        signature, shape = f"void = {' '.join(operands)} {constants}", layout.shape(masked=False)
        place = operands.index(index)
        add_access(table, member, name, signature, shape, is_prefetch=True, indices=place)


def define(table: IntrinsicTable) -> None:
    for indices, on_knc in ((Type.I32, "ps epi32"), (Type.I64, "")):
        for member in members(WHOLE, NARROW, needs="avx2"):
            _of_avx2(table, member, indices)
        for member in members(WHOLE, WIDE, knc=on_knc):
            _of_512_bits(table, member, indices)
        for member in members(FLOATS, WIDE, knc=on_knc, needs="avx512pf"):
            _prefetches(table, member, indices)
    for member in members("pd epi64", WIDE, knc=True):
        _of_512_bits(table, member, Type.I32, "lo")
    for member in members(WHOLE, WIDE, needs="knc"):
        _of_512_bits(table, member, Type.I32, "loext" if member.element.size == 8 else "ext")
    for member in members("ps", WIDE, needs="knc"):
        _prefetches(table, member, Type.I32, "ext")
