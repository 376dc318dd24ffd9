"""List-directed READ and WRITE, in which the type of each item decides its form."""

import math
import re

from simphi.libc.caller import Caller
from simphi.libc.fortran import fields
from simphi.libc.fortran.editing import listed_text, listed_width, real_text
from simphi.libc.fortran.failures import BAD_VALUE, IoFailure, quoted
from simphi.libc.fortran.formats import EditDescriptor
from simphi.libc.fortran.items import CHARACTER, COMPLEX, INTEGER, LOGICAL, REAL, Datum, IoItem
from simphi.libc.fortran.modes import Modes
from simphi.libc.fortran.records import Input, Output
from simphi.libc.fortran.transfers import Reader, Writer

MARKS = {"APOSTROPHE": "'", "QUOTE": '"'}

_INTEGER_WIDTHS = {1: 4, 2: 6, 4: 11, 8: 20}
_MOST_REPEATS = 200_000_000
_BLANKS = re.compile(r"[ \t\r\n]*")
_REPEAT = re.compile(r"([0-9]+)\*")
_COMPLEX = re.compile(r"\(\s*([^\s,]+)\s*,\s*([^\s,]+)\s*\)")
_BAD = {
    INTEGER: "Bad integer for item {} in list input",
    REAL: "Bad real number in item {} of list input",
    COMPLEX: "Bad complex value in item {} of list input",
    LOGICAL: "Bad logical value while reading item {}",
    CHARACTER: "Invalid string input in item {}",
}


def list_width(item: IoItem) -> int:
    if item.type in (REAL, COMPLEX):
        return listed_width(item.kind) if item.type == REAL else 2 * listed_width(item.kind) + 3
    return _INTEGER_WIDTHS[item.kind] if item.type == INTEGER else int(item.type == LOGICAL)


def list_text(item: IoItem, value: Datum, mark: str, plus: bool) -> str:
    """Only a real fills its width. A string stands between two of `mark`."""
    if isinstance(value, str):
        return mark + value.replace(mark, mark * 2) + mark
    if isinstance(value, int):
        return "FT"[bool(value)] if item.type == LOGICAL else format(value, "+" * plus)
    if isinstance(value, float):
        return listed_text(value, item.kind, plus)
    real, imaginary = (
        listed_text(x, item.kind, plus, extra=1).strip()
        if math.isfinite(x)
        else real_text(x, item.kind, EditDescriptor("F", 0), plus=plus)
        for x in (value.real, value.imag)
    )
    return f"({real},{imaginary})"


class ListWriter(Writer):
    def __init__(self, output: Output, modes: Modes) -> None:
        self.output, self.follows_text = output, False
        self.mark, self.plus = MARKS.get(modes["delim"], ""), modes["sign"] == "PLUS"

    def write(self, caller: Caller, item: IoItem, value: Datum | None) -> None:
        is_text = item.type == CHARACTER and not self.mark
        text = "?" if value is None else list_text(item, value, self.mark, self.plus)
        blank = "" if is_text and self.follows_text else " "
        self.output.add(caller, blank + text.rjust(list_width(item)))
        self.follows_text = is_text

    def finish(self, caller: Caller) -> None:
        self.output.close(caller, advances=True)

    def abandon(self, caller: Caller) -> None:
        self.output.abandon(caller)


class ListReader(Reader):
    WORD = re.compile(r"[^ \t\r\n,;/]*")

    def __init__(self, source: Input) -> None:
        self.source, self.items = source, 0
        self.text, self.repeats = "", 0  # the last value, empty if null, and its uses to come
        self.follows_value = False  # if so, the next comma only separates

    def peek(self, caller: Caller) -> str:
        """Goes on to the next character that is not blank, in this record or a later one."""
        while True:
            self.take(caller, _BLANKS)
            if character := self.source.line(caller)[self.source.column : self.source.column + 1]:
                return character
            self.source.advance(caller)

    def take(self, caller: Caller, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.source.line(caller), self.source.column):
            self.source.column = match.end()
        return match

    def is_over(self, caller: Caller) -> bool:
        """Passes the separator of the last value, and tells whether the values end there."""
        if self.peek(caller) in ",;" and self.follows_value:
            self.source.column += 1
        self.follows_value = False
        return self.peek(caller) == "/"

    def read(self, caller: Caller, item: IoItem) -> Datum | None:
        self.items += 1
        if not self.repeats:
            if self.is_over(caller):
                return None
            self.repeats = self._repeat_count(caller)
            self.text, self.follows_value = self._scan(caller, item), True
        self.repeats -= 1
        return self._value(item) if self.text else None

    def _repeat_count(self, caller: Caller) -> int:
        if not (match := self.take(caller, _REPEAT)):
            return 1
        if not 0 < (count := fields.integer_of(match[1]) or 0) <= _MOST_REPEATS:
            fault = "Repeat count overflow" if count else "Zero repeat count"
            cause = f"the repeat count {quoted(match[0])} is not from 1 to {_MOST_REPEATS:,}"
            raise IoFailure(BAD_VALUE, f"{fault} in item {self.items} of list input", cause)
        return count

    def _scan(self, caller: Caller, item: IoItem) -> str:
        """The text of one value, with its quotes or parentheses."""
        source, pieces = self.source, []
        first = source.line(caller)[source.column : source.column + 1]
        if first == "(" and item.type == COMPLEX:
            pieces.append(self._through(caller, ")", source.column))
        elif first in ("'", '"'):
            while source.line(caller).startswith(first, source.column):
                pieces.append(self._through(caller, first, source.column + 1))
        rest = self.take(caller, self.WORD)
        return "".join(pieces) + (rest[0] if rest else "")

    def _through(self, caller: Caller, closer: str, start: int) -> str:
        """The text up to a character that is sought from `start`, across records."""
        source, pieces = self.source, []
        while (end := source.line(caller).find(closer, start)) < 0:
            pieces.append(source.line(caller)[source.column :])
            source.advance(caller)
            start = 0
        pieces.append(source.line(caller)[source.column : end + 1])
        source.column = end + 1
        return "".join(pieces)

    def _value(self, item: IoItem) -> Datum:
        value, message = _parsed(self.text, item), _BAD[item.type]
        if isinstance(value, int) and not fields.fits(value, item.kind):
            value, message = None, "Integer overflow while reading item {}"
        if value is None:
            raise self.bad_value(item, message)
        return value

    def bad_value(self, item: IoItem, message: str) -> IoFailure:
        cause = f"{quoted(self.text)} is no value for item {self.items}, of type {item.name}"
        return IoFailure(BAD_VALUE, message.format(self.items), cause)

    def finish(self, caller: Caller) -> None:
        self.source.close(caller, advances=True)


def _real(text: str, kind: int) -> float | None:
    """Unlike a field, it needs a digit or a point before its exponent."""
    return fields.real_of(text, kind) if re.match(r"[-+]?[0-9.iInN]", text) else None


def _parsed(text: str, item: IoItem) -> Datum | None:
    if item.type == INTEGER:
        return fields.integer_of(text)
    if item.type == REAL:
        return _real(text, item.kind)
    if item.type == LOGICAL:
        return fields.logical_of(text)
    if item.type == COMPLEX:
        match = _COMPLEX.fullmatch(text)
        real, imaginary = (_real(x, item.kind) for x in (match.groups() if match else ("", "")))
        return None if real is None or imaginary is None else complex(real, imaginary)
    if (mark := text[0]) not in "'\"":
        return text
    return text[1:-1].replace(mark * 2, mark) if text.endswith(mark) else None
