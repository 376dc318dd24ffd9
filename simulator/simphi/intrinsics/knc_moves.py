"""Knights Corner's own loads and stores: converting, broadcasting, unaligned and no-read ones.

The last constant of one with "ext" in its name is a hint for the caches, which changes nothing.
"""

from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

from simphi.intrinsics.accesses import add_access, mask_among, repeated, whole_vector
from simphi.intrinsics.families import FLOATS, WHOLE, WIDE, FamilyMember, IntrinsicTable, members
from simphi.intrinsics.knc_formats import Format, conversion_token
from simphi.intrinsics.records import Lanes
from simphi.intrinsics.shuffles import compressed, first_lanes, ranks
from simphi.ir.nodes import VectorAccess
from simphi.ir.types import Type

_LINE = 64  # bytes, at whose multiples an unaligned vector is cut in two


def _converting(table: IntrinsicTable, member: FamilyMember, masking: str) -> None:
    """Adds the converting loads and stores, which must be aligned to the bytes that they move."""

    def load_shape(conversion: int, broadcast: int, _: int = 0) -> VectorAccess:
        stored, lanes = Format(member.element, conversion).stored, (member.lanes, 1, 4)[broadcast]
        return VectorAccess(stored, lanes, stored.size * lanes, bool(masking) and not broadcast)

    def store_shape(conversion: int, _: int) -> VectorAccess:
        return load_shape(conversion, broadcast=0)

    def loaded(found: Lanes, *arguments: Any) -> Lanes:
        *before, _, conversion, _, _ = arguments
        whole = repeated(member, Format(member.element, conversion).widened(found))
        return mask_among(*before).where(whole, before[0]) if masking else whole

    def stored(*arguments: Any) -> Lanes:
        *_, a, conversion, _ = arguments
        return Format(member.element, conversion).narrowed(a)

    add = partial(add_access, table, member, mask=mask_among if masking else None)
    conversion, (source, k) = conversion_token(member), "vk" if masking else ("", "")
    signature = f"v = {source} {k} p {conversion} #three #"
    add(member.name("extload", masking), signature, load_shape, loaded)
    add(member.name("extstore", masking), f"void = p {k} v {conversion} #", store_shape, stored)


@dataclass(frozen=True)
class _Half:
    """Of an unaligned vector, whose active lanes lie next to each other in memory.

    The low half is those before the next line. The intrinsic for the high half gets the address a
    line further on, and moves the rest.
    """

    member: FamilyMember
    is_high: bool
    converts: bool
    is_masked: bool

    def shape(self, *constants: int) -> VectorAccess:
        stored = self._format(constants).stored
        return VectorAccess(stored, self.member.lanes, stored.size, masked=True, manner="half")

    def load_mask(self, *arguments: Any) -> Lanes:
        return self._memory_mask(arguments[1 + self.is_masked], arguments)

    def store_mask(self, *arguments: Any) -> Lanes:
        return self._memory_mask(arguments[0], arguments)

    def loaded(self, found: Lanes, *arguments: Any) -> Lanes:
        source, format = arguments[0], self._format(arguments)
        found, own = format.widened(found), self._places(arguments[1 + self.is_masked], format)
        if not self.is_masked:
            return own.where(found, source)
        k = mask_among(*arguments)
        places = ranks(k)
        is_own = own.to(Type.I32).permuted(places) != 0
        return (k & is_own).where(found.permuted(places), source)

    def stored(self, *arguments: Any) -> Lanes:
        a = self._format(arguments).narrowed(arguments[1 + self.is_masked])
        return compressed(mask_among(*arguments), a) if self.is_masked else a

    def _format(self, arguments: tuple[Any, ...]) -> Format:
        return Format(self.member.element, arguments[-2] if self.converts else 0)

    def _places(self, pointer: Lanes, format: Format) -> Lanes:
        """Which of a whole vector's places in memory are on this side of the line's end."""
        start = (pointer & _LINE - 1).pick([0] * self.member.lanes)
        offsets = start.like([k * format.stored.size for k in range(self.member.lanes)])
        return start + offsets >= _LINE if self.is_high else start + offsets < _LINE

    def _memory_mask(self, pointer: Lanes, arguments: tuple[Any, ...]) -> Lanes:
        own = self._places(pointer, self._format(arguments))
        return first_lanes(mask_among(*arguments)) & own if self.is_masked else own


def _unaligned(table: IntrinsicTable, member: FamilyMember, masking: str) -> None:
    for ending, prefix in product(("lo", "hi"), ("", "ext")):
        half = _Half(member, ending == "hi", converts=bool(prefix), is_masked=bool(masking))
        add = partial(add_access, table, member, offset=-_LINE if half.is_high else 0)
        k, constants = "k" if masking else "", f"{conversion_token(member)} #" if prefix else ""
        name = member.name(f"{prefix}loadunpack{ending}", masking)
        add(name, f"v = v {k} p {constants}", half.shape, half.loaded, half.load_mask)
        name = member.name(f"{prefix}packstore{ending}", masking)
        add(name, f"void = p {k} v {constants}", half.shape, half.stored, half.store_mask)


def define(table: IntrinsicTable) -> None:
    for member, masking in product(members(WHOLE, WIDE, needs="knc"), ("", "mask")):
        _converting(table, member, masking)
        _unaligned(table, member, masking)
    for member in members(FLOATS, WIDE, needs="knc"):
        for name, manner in (("storenr", "no-read"), ("storenrngo", "stream")):
            shape = whole_vector(member, is_aligned=True, manner=manner)
            add_access(table, member, member.name(name), "void = p v", shape)
