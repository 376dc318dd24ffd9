"""Parses the text of a format into a tree, and walks the tree with its repeat counts.

As in Intel's Fortran, widths and commas may be left out. Repeats are never expanded, so a large
count costs nothing until it is used.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from simphi.libc.fortran.failures import BAD_FORMAT, IoFailure, UnsupportedIo, quoted
from simphi.libc.fortran.items import INTEGER, LOGICAL, REAL, IoItem
from simphi.libc.printing import LONGEST_FIELD

OF_INTEGERS = ("I", "B", "O", "Z")
OF_REALS = ("F", "E", "ES", "EN", "D")
OF_DATA = frozenset((*OF_INTEGERS, *OF_REALS, "G", "L", "A"))
TEXT, REVERSION = "'", ")"  # the names of a string, and of the format's end

_MOVES = ("T", "TL", "TR")
_PLAIN = ("S", "SP", "SS", "BN", "BZ", "/", ":", "$", "\\", "DP", "RN", "RP")
_REFUSED = ("DC", "DT", "EX", "Q", "RC", "RD", "RU", "RZ")
_NAMES = {*OF_DATA, *_MOVES, *_PLAIN, *_REFUSED}
_DEEPEST = 50
_LARGEST_NUMBER = 2**31 - 1


class EditDescriptor(NamedTuple):
    """One edit descriptor."""

    name: str
    width: int | None = None  # or the number of a move or a scale factor
    digits: int | None = None
    exponent: int | None = None
    text: str = ""

    def sized(self, item: IoItem) -> "EditDescriptor":
        """With Intel's default width for the item, if it has none."""
        if self.width is not None:
            return self
        if self.name == "A" or (self.name == "G" and item.type not in (INTEGER, REAL, LOGICAL)):
            return self._replace(width=item.size)
        if self.name in (*OF_REALS, "G") and item.type == REAL:
            return EditDescriptor(self.name, *((15, 7) if item.kind == 4 else (25, 16)))
        if self.name == "L" or item.type == LOGICAL:
            return self._replace(width=2)
        return self._replace(width={4: 12, 8: 23}.get(item.kind, 7))


class DescriptorGroup(NamedTuple):
    repeats: int | None  # None for `*`
    parts: tuple["EditDescriptor | DescriptorGroup", ...]
    is_bracketed: bool = True


def _edits(parts: tuple[EditDescriptor | DescriptorGroup, ...]) -> Iterator[EditDescriptor]:
    for part in parts:
        if isinstance(part, EditDescriptor):
            yield part
        else:
            for _ in count() if part.repeats is None else range(part.repeats):
                yield from _edits(part.parts)


def _has_data(parts: tuple[EditDescriptor | DescriptorGroup, ...]) -> bool:
    return any(
        x.name in OF_DATA if isinstance(x, EditDescriptor) else _has_data(x.parts) for x in parts
    )


def walk(text: str) -> Iterator[EditDescriptor]:
    """The descriptors in the order of their use, for as long as there may be items."""
    return _walk(text, *_parsed(text))


def _walk(
    text: str, parts: tuple[EditDescriptor | DescriptorGroup, ...], again: int | None
) -> Iterator[EditDescriptor]:
    yield from _edits(parts)
    while True:
        yield EditDescriptor(REVERSION)
        if again is None:
            cause = f"the format {quoted(text)} has no descriptor left for an item"
            raise IoFailure(BAD_FORMAT, "Insufficient data descriptors in format", cause)
        yield from _edits(parts[again:])


@lru_cache(maxsize=1024)
def _parsed(text: str) -> tuple[tuple[EditDescriptor | DescriptorGroup, ...], int | None]:
    """The parts, and the one that the format reverts to, if items can be edited from there."""
    parser = _FormatParser(text)
    if not parser.accept("("):
        raise parser.fault("Missing initial left parenthesis in format")
    parts = parser.parts(depth=0)
    groups = (k for k, x in enumerate(parts) if isinstance(x, DescriptorGroup) and x.is_bracketed)
    again = max(groups, default=0)
    return parts, again if _has_data(parts[again:]) else None


class _FormatParser:
    """Blanks mean nothing outside strings."""

    def __init__(self, text: str) -> None:
        self.text, self.place = text, 0

    def fault(self, message: str) -> IoFailure:
        where = f"at character {min(self.place + 1, len(self.text))}"
        cause = f"the format {quoted(self.text.rstrip())} is wrong {where} ({message})"
        return IoFailure(BAD_FORMAT, message, cause)

    def peek(self) -> str:
        while self.text[self.place : self.place + 1] in (" ", "\t"):
            self.place += 1
        return self.text[self.place : self.place + 1].upper()

    def accept(self, character: str) -> bool:
        is_next = self.peek() == character
        self.place += is_next
        return is_next

    def number(self, most: int = _LARGEST_NUMBER) -> int | None:
        value = None
        while "0" <= (digit := self.peek()) <= "9":
            if (value := 10 * (value or 0) + int(digit)) > most:
                raise self.fault(f"Number over the limit of {most:,} in format")
            self.place += 1
        return value

    def needed_number(self, most: int = _LARGEST_NUMBER) -> int:
        if (value := self.number(most)) is None:
            raise self.fault("Nonnegative width required in format")
        return value

    def parts(self, depth: int) -> tuple[EditDescriptor | DescriptorGroup, ...]:
        """Up to and with the closing parenthesis."""
        if depth > _DEEPEST:
            raise self.fault(f"More than {_DEEPEST} levels of parentheses in format")
        parts = []
        while not self.accept(")"):
            if not self.accept(","):
                parts.append(self.part(depth))
        return tuple(x for x in parts if isinstance(x, EditDescriptor) or x.parts)

    def part(self, depth: int) -> EditDescriptor | DescriptorGroup:
        if self.accept("*"):
            if not self.accept("(") or not _has_data(parts := self.parts(depth + 1)):
                raise self.fault("'*' requires at least one associated data descriptor")
            return DescriptorGroup(None, parts)
        if self.peek() in ("'", '"'):
            return EditDescriptor(TEXT, text=self.string())
        sign = -1 if self.accept("-") else int(self.accept("+"))
        number = self.number()
        if number is not None and self.accept("P"):
            if number > LONGEST_FIELD:
                raise self.fault(f"Scale factor over the limit of {LONGEST_FIELD:,} in format")
            return EditDescriptor("P", number * (sign or 1))
        if sign or number == 0:
            raise self.fault("Expected P edit descriptor in format")
        if self.accept("X"):
            return EditDescriptor("TR", number or 1)
        if number and self.accept("H"):
            start, self.place = self.place, self.place + number
            return EditDescriptor(TEXT, text=self.text[start : self.place])
        if self.accept("("):
            return DescriptorGroup(number or 1, self.parts(depth + 1))
        edit = (
            EditDescriptor(TEXT, text=self.string())
            if self.peek() in ("'", '"')
            else self.descriptor()
        )
        return DescriptorGroup(number, (edit,), is_bracketed=False) if number else edit

    def string(self) -> str:
        mark, start = self.text[self.place], self.place + 1
        while self.text.startswith(mark, self.place):
            if (end := self.text.find(mark, self.place + 1)) < 0:
                raise self.fault("Unterminated character constant in format")
            self.place = end + 1
        return self.text[start : self.place - 1].replace(mark * 2, mark)

    def name(self) -> str:
        first, start = self.peek(), self.place
        self.place += 1
        if (both := first + self.peek()) in _NAMES:
            self.place += 1
            return both
        if first == "<" or self.peek() == "<":
            raise UnsupportedIo("an expression between < and > in a format")
        if first not in _NAMES:
            self.place = start
            found = f"element '{first}' in format" if first else "end of format string"
            raise self.fault(f"Unexpected {found}")
        return first

    def descriptor(self) -> EditDescriptor:
        name = self.name()
        if name in _REFUSED:
            raise UnsupportedIo(f"the edit descriptor {name}")
        if name in _PLAIN:
            return EditDescriptor("$" if name == "\\" else name)
        if name in _MOVES:
            return EditDescriptor(name, self.needed_number())
        width = self.number(_LARGEST_NUMBER if name == "A" else LONGEST_FIELD)
        if width is None or name in ("A", "L") or not self.accept("."):
            return EditDescriptor(name, width)
        digits, before = self.needed_number(LONGEST_FIELD), self.place
        takes_exponent = name in ("E", "ES", "EN", "G") and self.accept("E")
        if (exponent := self.number(LONGEST_FIELD) if takes_exponent else None) is None:
            self.place = before
        return EditDescriptor(name, width, digits, exponent)
