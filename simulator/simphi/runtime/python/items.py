"""Turns the clauses of a Python host program into the runtime's items, and checks them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from numbers import Integral
from typing import Any

from simphi.diagnostics import ProgramError, refusal, suggest
from simphi.execute.memory.byteset import ByteSet
from simphi.ir.constructs import Direction, Rule
from simphi.offload.clauses import Item, Section, pragma_defaults
from simphi.runtime.python.memory import UNNAMED, HostMemory


@dataclass(frozen=True, eq=False)
class Listed:
    """An array in a clause, with its modifiers. None leaves one to the call, or its default."""

    array: Any
    length: int | None = None
    section: tuple[int, int] | None = None
    alloc: tuple[int, int] | None = None
    into: Any = None
    align: int | None = None
    alloc_if: bool | None = None
    free_if: bool | None = None


MODIFIERS = tuple(field.name for field in fields(Listed))[1:]


class ClauseReader:
    """Reads one call's clauses. `named` has the kernel's arguments, to be listed by name."""

    def __init__(self, memory: HostMemory, named: Mapping[str, Any]) -> None:
        self._memory, self._named = memory, named

    def pragma_items(
        self, clauses: Mapping[Direction, Any], modifiers: Mapping[str, Any]
    ) -> list[Item]:
        """The items of Intel's clauses. `modifiers` fill in what an array leaves unset."""
        items = []
        for direction, clause in clauses.items():
            for listed in self._listed(clause):
                unset = {key: x for key, x in modifiers.items() if getattr(listed, key) is None}
                listed = replace(listed, **unset)
                alloc_if, free_if = pragma_defaults(direction, listed.alloc_if, listed.free_if)
                items.append(self._item(listed, direction, alloc_if, free_if, "pragma"))
        targets = [item.into for item in items if item.into]
        if modifiers.get("into") is not None and len(targets) > 1:
            raise self._refuse(
                "`into` takes a single array. Use host.item(array, into=...) for each."
            )
        return items

    def map_items(
        self, clauses: Mapping[Direction, Any], enters: bool, leaves: bool, rule: Rule
    ) -> list[Item]:
        """The items of OpenMP's maps, for a construct that `enters` them, `leaves` them or both."""
        items = []
        for direction, clause in clauses.items():
            for listed in self._listed(clause):
                if any(getattr(listed, key) is not None for key in MODIFIERS[2:]):
                    raise self._refuse("OpenMP's clauses take only `length` and `section`.")
                item = self._item(listed, direction, enters, leaves, rule)
                items.append(replace(item, alloc=None))
        return items

    def refuse_unknown(self, given: Mapping[str, Any], known: tuple[str, ...]) -> None:
        for name in given:
            if name not in known:
                raise self._refuse(f"There is no clause '{name}' here. {suggest(name, known)}")

    def _refuse(self, message: str) -> Exception:
        return refusal("bad-clause", self._memory.position, message)

    def _listed(self, clause: Any) -> Iterator[Listed]:
        if isinstance(clause, list | tuple):
            for entry in clause:
                yield from self._listed(entry)
        elif isinstance(clause, str):
            if clause not in self._named:
                raise self._refuse(
                    f"The kernel has no argument '{clause}'. {suggest(clause, self._named)}"
                )
            yield from self._listed(self._named[clause])
        elif clause is not None:
            yield clause if isinstance(clause, Listed) else Listed(clause)

    def _item(
        self, listed: Listed, direction: Direction, alloc_if: bool, free_if: bool, rule: Rule
    ) -> Item:
        data, reach = self._section(listed)
        into = None
        if listed.into is not None:
            if direction not in ("in", "out"):
                raise self._refuse("`into` needs `in_` or `out`.")
            target = listed.into if isinstance(listed.into, Listed) else Listed(listed.into)
            into, into_reach = self._section(target)
            reach = into_reach if direction == "in" else reach
        item = Item(data, direction, alloc_if, free_if, into, reach, listed.align, rule)
        if listed.alloc is not None:
            item = replace(item, alloc=self._elements(item.on_card, listed.alloc, "alloc"))
        if listed.align is not None and (
            self._whole(listed.align, "align").bit_count() != 1 or listed.align < 0
        ):
            raise self._refuse(f"`align` must be a power of two, not {listed.align}.")
        if direction in ("out", "inout") and item.on_host.read_only:
            raise self._refuse(
                f"{item.on_host.name} is read-only, so nothing can come back into it."
            )
        return item

    def _section(self, listed: Listed) -> tuple[Section, range | None]:
        """The bytes, and for a section those that are allocated for it: all from element 0 on."""
        whole = self._memory.section(UNNAMED, listed.array)
        if listed.length is not None and listed.section is not None:
            raise self._refuse("Give `length` or `section`, not both.")
        if listed.length is None and listed.section is None:
            return whole, None
        part = (0, listed.length) if listed.section is None else listed.section
        span = self._elements(whole, part, "length" if listed.section is None else "section")
        section = replace(whole, span=span, bytes=ByteSet.of(span))
        return section, range(whole.span.start, span.stop) if span else span

    def _elements(self, section: Section, part: Any, modifier: str) -> range:
        """The bytes of (first element, how many), counted as C does from a pointer."""
        array = self._memory.section(section.name, section.owner)
        if not isinstance(part, tuple | list) or len(part) != 2:
            raise self._refuse(
                f"`{modifier}` is (first element, number of elements), not {part!r}."
            )
        if array.bytes.runs > 1 or any(stride < 0 for stride in section.owner.strides):
            raise self._refuse(f"`{modifier}` needs a contiguous array. List a slice instead.")
        (first, count), size = (
            (self._whole(n, modifier) for n in part),
            section.owner.dtype.itemsize,
        )
        span = range(array.span.start + first * size, array.span.start + (first + count) * size)
        if count < 0:
            message = f"The {modifier} of {section.name} is negative: {count} elements."
            raise ProgramError("negative-length", self._memory.position, message)
        if first < 0 or span.stop > array.span.stop:
            message = (
                f"Elements {first} to {first + count - 1} of {section.name} are listed, but it has "
                f"{section.owner.size}. A {modifier} counts elements, not bytes."
            )
            raise ProgramError("out-of-bounds", self._memory.position, message)
        return span

    def _whole(self, number: Any, modifier: str) -> int:
        if not isinstance(number, Integral):
            raise self._refuse(f"`{modifier}` takes whole numbers, not {number!r}.")
        return int(number)
