"""The data clauses of an offload, in the form in which every host language hands them over."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

from simphi.execute.memory.allocation import Allocation
from simphi.execute.memory.byteset import ByteSet
from simphi.ir.constructs import Direction, Rule


@dataclass(frozen=True)
class Section:
    """The bytes of host memory that a clause names."""

    name: str
    allocation: Allocation
    span: range  # where it is, even if it is empty
    bytes: ByteSet
    owner: Any = field(default=None, repr=False)  # keeps the real memory alive
    read_only: bool = False

    @classmethod
    def of(cls, name: str, allocation: Allocation, span: range) -> Section:
        return cls(name, allocation, span, ByteSet.of(span))

    def meets(self, other: Section) -> bool:
        """Whether their spans overlap. An empty one stands for the byte where it is."""
        a, b = self.span, other.span
        overlap = a.start < max(b.stop, b.start + 1) and b.start < max(a.stop, a.start + 1)
        return overlap and self.allocation is other.allocation


@dataclass(frozen=True)
class Item:
    """One variable of a clause, with its direction and its modifiers."""

    data: Section
    direction: Direction
    alloc_if: bool
    free_if: bool
    into: Section | None = None
    alloc: range | None = None  # the bytes to allocate, if not just those on the card's side
    align: int | None = None
    rule: Rule = "pragma"

    @property
    def on_card(self) -> Section:
        """The host section by which the card's buffer is found. For `in`, `into` names it."""
        return self.into if self.into and self.direction == "in" else self.data

    @property
    def on_host(self) -> Section:
        """The host section that is sent or received. For `out`, `into` names it."""
        return self.into if self.into and self.direction == "out" else self.data


def pragma_defaults(
    direction: Direction, alloc_if: bool | None, free_if: bool | None
) -> tuple[bool, bool]:
    """The values of `alloc_if` and `free_if`. One not given is true, except under `nocopy`."""
    moves = direction != "nocopy"
    return moves if alloc_if is None else bool(alloc_if), moves if free_if is None else bool(
        free_if
    )


def unlisted_items(sections: list[Section], listed: list[Item], rule: Rule) -> list[Item]:
    """Items for the sections that a body uses and no clause names.

    They go both ways, or only in if they are read-only. Sections that overlap go as one.
    """
    merged: list[Section] = []
    for section in sections:
        if section.span and not any(item.on_card.meets(section) for item in listed):
            for other in [other for other in merged if other.meets(section)]:
                merged = [kept for kept in merged if kept is not other]
                both, read_only = section.bytes | other.bytes, section.read_only and other.read_only
                section = replace(section, span=both.span, bytes=both, read_only=read_only)
            merged.append(section)
    return [Item(s, "in" if s.read_only else "inout", True, True, rule=rule) for s in merged]
