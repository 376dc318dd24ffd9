"""READ and WRITE of a namelist group. The members are gathered first, and moved at the end."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from simphi.libc.caller import Caller
from simphi.libc.fortran.failures import BAD_VALUE, IoFailure, UnsupportedIo, quoted
from simphi.libc.fortran.items import CHARACTER, INTEGER, REAL, Datum, IoItem
from simphi.libc.fortran.lists import MARKS, ListReader, list_text, list_width
from simphi.libc.fortran.modes import Modes
from simphi.libc.fortran.records import Input, InternalOutput, Output
from simphi.libc.fortran.transfers import IoTransfer, loaded, store

_OBJECT = re.compile(r"([a-z]\w*)((?:\s*\([^()]*\))*)\s*(?:=|$)", re.I | re.A)
_ASSIGNMENT = re.compile(r"[a-z][\w%]*(?:\s*\([^()]*\))*\s*=", re.I | re.A)
_BOUND = r"\s*([-+]?[0-9]{1,18})?\s*"
_SECTION = re.compile(rf"\({_BOUND}(?:(:){_BOUND}(?::{_BOUND})?)?\)")
_ENDS = "/&$"
_VALUES_IN_A_LINE = 6


class NamelistMember(NamedTuple):
    item: IoItem
    pointer: int
    length: int
    lower: int


class Namelist(IoTransfer):
    def __init__(self, group: str) -> None:
        self.group, self.announced = group.lower(), ("", 1)
        self.members: dict[str, NamelistMember] = {}

    def move(self, caller: Caller, item: IoItem, pointer: int, count: int) -> None:
        name, lower = self.announced
        self.members[name.lower()] = NamelistMember(item, pointer, count, lower)


class NamelistWriter(Namelist):
    def __init__(self, group: str, output: Output, modes: Modes) -> None:
        super().__init__(group)
        self.output, self.plus = output, modes["sign"] == "PLUS"
        self.mark = "" if modes["delim"] == "NONE" else MARKS.get(modes["delim"], '"')
        self.is_one_record = isinstance(output, InternalOutput) and output.left == 1

    def _new_line(self, caller: Caller, text: str) -> None:
        if self.is_one_record:
            self.output.add(caller, " ")
        else:
            self.output.advance(caller)
        self.output.add(caller, " " + text)

    def _write_values(self, caller: Caller, member: NamelistMember) -> None:
        """Equal neighbours share a repeat count. The first line has one value less."""
        item, values = member.item, loaded(caller, member.item, member.pointer, member.length)
        width = list_width(item) if item.type in (INTEGER, REAL) else 0
        for place, (data, run) in enumerate(groupby(map(item.packed, values)), 2):
            text = list_text(item, item.unpacked(data), self.mark, self.plus)
            if (repeats := sum(1 for _ in run)) > 1:
                text = text.lstrip() if item.type == REAL else text
                self.output.add(caller, f" {repeats}*")
            self.output.add(caller, text.ljust(width) + ",")
            if place % _VALUES_IN_A_LINE == 0:
                self._new_line(caller, "")

    def finish(self, caller: Caller) -> None:
        self.output.add(caller, f"&{self.group.upper()}")
        for name, member in self.members.items():
            self._new_line(caller, f"{name.upper()}=")
            self._write_values(caller, member)
        self._new_line(caller, "/")
        self.output.close(caller, advances=True)


class _Values(ListReader):
    """They have comments, and end where the next name or the group's end begins."""

    WORD = re.compile(r"[^ \t\r\n,;/!]*")
    name = ""

    def peek(self, caller: Caller) -> str:
        while (character := super().peek(caller)) == "!":
            self.source.advance(caller)
        return character

    def is_over(self, caller: Caller) -> bool:
        if super().is_over(caller) or self.peek(caller) in _ENDS:
            return True
        return bool(_ASSIGNMENT.match(self.source.line(caller), self.source.column))

    def of(self, caller: Caller, item: IoItem, most: int) -> Iterator[Datum | None]:
        self.follows_value = False
        for _ in range(most):
            if not self.repeats and self.is_over(caller):
                return
            yield self.read(caller, item)
        if self.repeats:
            message = f"Repeat count too large for namelist object {self.name}"
            raise IoFailure(BAD_VALUE, message, f"there are too many values for {self.name}")

    def bad_value(self, item: IoItem, message: str) -> IoFailure:
        cause = f"{quoted(self.text)} is no value for {self.name}, of type {item.name}"
        return IoFailure(BAD_VALUE, f"Bad data for namelist object {self.name}", cause)


class NamelistReader(Namelist):
    def __init__(self, group: str, source: Input) -> None:
        super().__init__(group)
        self.source, self.values = source, _Values(source)

    def finish(self, caller: Caller) -> None:
        self._find_group(caller)
        while (character := self.values.peek(caller)) not in _ENDS:
            if character in ",;":
                self.source.column += 1
            else:
                self._assign(caller)
        self.source.close(caller, advances=True)

    def _find_group(self, caller: Caller) -> None:
        opening = re.compile(rf"[^!]*?[&$]{re.escape(self.group)}\b", re.I)
        try:
            while not self.values.take(caller, opening):
                self.source.advance(caller)
        except IoFailure as failure:
            failure.cause = f"no line from here to the end has &{self.group}"
            raise

    def _assign(self, caller: Caller) -> None:
        values, start = self.values, self.source.column
        match = values.take(caller, _OBJECT)
        if not match or (member := self.members.get(match[1].lower())) is None:
            word = re.split(r"[\s=,/(]", self.source.line(caller)[start : start + 80])[0].lower()
            cause = f"{quoted(word)} is no member of the namelist {self.group}, or a value too many"
            raise IoFailure(BAD_VALUE, f"Cannot match namelist object name {word}", cause)
        values.name, (item, pointer, *_) = match[1].lower(), member
        if not match[0].endswith("="):
            if values.peek(caller) != "=":
                message = f"Equal sign must follow namelist object name {values.name}"
                raise IoFailure(BAD_VALUE, message, f"no = follows {values.name}")
            self.source.column += 1
        places = _places(values.name, member, match[2].strip())
        found = values.of(caller, item, len(places))
        if places.step == 1:
            store(caller, item, pointer + places.start * item.size, found)
        else:
            for k, value in enumerate(found):
                store(caller, item, pointer + places[k] * item.size, iter([value]))


def _places(name: str, member: NamelistMember, subscripts: str) -> range:
    """The elements that values go to. After one subscript they may go on to the array's end."""
    if not subscripts:
        return range(member.length)
    is_one_string = member.item.type == CHARACTER and member.length == 1
    if "," in subscripts or subscripts.count("(") > 1 or (is_one_string and ":" in subscripts):
        raise UnsupportedIo(
            f"a substring or several subscripts in namelist input: {name}{subscripts}"
        )
    if match := _SECTION.fullmatch(subscripts):
        first = int(match[1]) - member.lower if match[1] else 0
        last = int(match[3]) - member.lower if match[3] else member.length - 1
        if (step := int(match[4] or 1)) and all(0 <= x < member.length for x in (first, last)):
            return range(first, last + (1 if step > 0 else -1), step)
    cause = f"{quoted(name + subscripts)} is no part of the array"
    raise IoFailure(BAD_VALUE, f"Index 1 out of range for namelist variable {name}", cause)
