"""READ and WRITE with a format.

`Control` follows the format from one data descriptor to the next, and does what lies between. The
writer and the reader edit each item under the descriptor that it finds.
"""

from simphi.libc.caller import Caller
from simphi.libc.fortran import fields
from simphi.libc.fortran.editing import integer_text, real_text
from simphi.libc.fortran.failures import (
    BAD_FORMAT,
    BAD_VALUE,
    OVERFLOW,
    IoFailure,
    end_of_record,
    quoted,
)
from simphi.libc.fortran.formats import OF_DATA, OF_REALS, REVERSION, TEXT, EditDescriptor, walk
from simphi.libc.fortran.items import CHARACTER, COMPLEX, INTEGER, LOGICAL, REAL, Datum, IoItem
from simphi.libc.fortran.modes import Modes
from simphi.libc.fortran.records import Input, Output, UnitInput
from simphi.libc.fortran.transfers import Reader, Writer

_MOST_STEPS = 100_000  # between two items
_BASES = {"B": 2, "O": 8, "Z": 16}
_UNDER_G = {INTEGER: "I", LOGICAL: "L", CHARACTER: "A"}


class Control:
    def __init__(self, text: str, record: Input | Output, modes: Modes) -> None:
        self.text, self.record, self.edits = text, record, walk(text)
        self.plus, self.blanks_are_zeros = modes["sign"] == "PLUS", modes["blank"] == "ZERO"
        self.scale, self.items, self.has_dollar = 0, 0, False

    def edit_for(self, caller: Caller, item: IoItem) -> EditDescriptor:
        """With a width, and a G only for a real."""
        self.items += 1
        edit = self.follow(caller, has_item=True).sized(item)
        if edit.name == "G" and item.type != REAL:
            return EditDescriptor(_UNDER_G[item.type], edit.width)
        wanted = INTEGER if edit.name == "I" else REAL if edit.name in OF_REALS else item.type
        if edit.name == "L" and item.type != INTEGER:
            wanted = LOGICAL
        if wanted != item.type:
            name = IoItem(wanted, 0).name
            raise IoFailure(
                BAD_FORMAT,
                f"Expected {name.upper()} for item {self.items} in formatted transfer, "
                f"got {item.name.upper()}",
                f"item {self.items} is of type {item.name}, but the descriptor {edit.name} in "
                f"{quoted(self.text)} is for type {name}",
            )
        return edit

    def follow(self, caller: Caller, has_item: bool) -> EditDescriptor:
        """Goes on to the descriptor at which the format needs an item, or stops for lack of one."""
        for _ in range(_MOST_STEPS):
            edit = next(self.edits)
            if edit.name in OF_DATA or (not has_item and edit.name in (":", REVERSION)):
                return edit
            self._obey(caller, edit)
        message = f"More than {_MOST_STEPS:,} descriptors between two items in format"
        cause = f"the format {quoted(self.text)} takes over {_MOST_STEPS:,} steps without an item"
        raise IoFailure(BAD_FORMAT, message, cause)

    def _obey(self, caller: Caller, edit: EditDescriptor) -> None:
        name, number, record = edit.name, edit.width or 0, self.record
        if name == TEXT:
            if isinstance(record, Input):
                cause = f"the format {quoted(self.text)} has a string, which cannot be read"
                raise IoFailure(BAD_FORMAT, "Constant string in input format", cause)
            record.add(caller, edit.text)
        elif name in ("/", REVERSION):
            record.advance(caller)
        elif name in ("T", "TL", "TR"):
            moved = record.column + (number if name == "TR" else -number)
            record.column = max(number - 1 if name == "T" else moved, 0)
        elif name == "P":
            self.scale = number
        elif name in ("S", "SP", "SS"):
            self.plus = name == "SP"
        elif name in ("BN", "BZ"):
            self.blanks_are_zeros = name == "BZ"
        elif name == "$":
            self.has_dollar = True


class FormattedWriter(Writer):
    def __init__(self, text: str, output: Output, modes: Modes, advances: bool) -> None:
        self.control, self.output, self.advances = Control(text, output, modes), output, advances

    def write(self, caller: Caller, item: IoItem, value: Datum | None) -> None:
        if item.type == COMPLEX:
            for part in (value.real, value.imag) if isinstance(value, complex) else (None, None):
                self.write(caller, item.part, part)
        else:
            edit = self.control.edit_for(caller, item)
            text = "?" if value is None else self._text(item, value, edit)
            self.output.add(caller, text, edit.width or 0)

    def _text(self, item: IoItem, value: Datum, edit: EditDescriptor) -> str:
        if edit.name == "A":
            return item.packed(value).decode("latin-1")[: edit.width or None]
        if edit.name == "L":
            return "T" if value else "F"
        if edit.name in _BASES:
            return integer_text(int.from_bytes(item.packed(value), "little"), edit)
        if isinstance(value, float):
            return real_text(value, item.kind, edit, self.control.scale, self.control.plus)
        assert isinstance(value, int)
        return integer_text(value, edit, self.control.plus)

    def finish(self, caller: Caller) -> None:
        self.control.follow(caller, has_item=False)
        if not self.advances:
            self.output.add(caller, "")  # the blanks of a last X
        self.output.close(caller, self.advances and not self.control.has_dollar)

    def abandon(self, caller: Caller) -> None:
        self.output.abandon(caller)


class FormattedReader(Reader):
    def __init__(self, text: str, source: Input, modes: Modes, advances: bool) -> None:
        self.control, self.source, self.advances = Control(text, source, modes), source, advances
        self.pads = modes["pad"] == "YES"
        self.size, self.is_short = 0, False  # the characters read; whether a field passed the end

    def read(self, caller: Caller, item: IoItem) -> Datum:
        if item.type == COMPLEX:
            parts = (item.part.packed(self.read(caller, item.part)) for _ in range(2))
            return item.unpacked(b"".join(parts))
        self._check_record()
        edit = self.control.edit_for(caller, item)
        field = self._field(caller, edit)
        if edit.name == "A":
            kept = field[max(len(field) - item.size, 0) :]
            return item.unpacked(kept.encode("latin-1").ljust(item.size))
        return self._value(field, item, edit)

    def _check_record(self) -> None:
        if self.is_short and not (self.advances and self.pads):
            raise end_of_record("the record is shorter than the format needs")

    def _field(self, caller: Caller, edit: EditDescriptor) -> str:
        """A comma ends a number early, except in an internal file."""
        source, width = self.source, edit.width or 0
        if not width and edit.name != "A":
            cause = f"the format {quoted(self.control.text)} has a width of 0, which cannot be read"
            raise IoFailure(BAD_FORMAT, "Positive width required in format", cause)
        field = source.line(caller)[source.column : source.column + width]
        if edit.name != "A" and "," in field and isinstance(source, UnitInput):
            field = field[: field.index(",")]
            width = len(field) + 1
        else:
            self.is_short = len(field) < width
        self.size, source.column = self.size + len(field), source.column + width
        if not self.pads:
            self._check_record()
        return field

    def _value(self, field: str, item: IoItem, edit: EditDescriptor) -> Datum:
        text = fields.without_blanks(field, self.control.blanks_are_zeros)
        value: Datum | None
        if edit.name == "L":
            value, message = fields.logical_of(text), "Bad logical value"
        elif edit.name in ("I", *_BASES):
            value = fields.integer_of(text or "0", _BASES.get(edit.name, 10))
            message = "Bad value during integer read"
            if value is not None:
                if fields.fits(value if edit.name == "I" else value // 2, item.size):
                    return item.unpacked(IoItem(INTEGER, item.size).packed(value))
                cause = f"{quoted(field)} is too large for item {self.control.items}"
                raise IoFailure(OVERFLOW, "Value overflowed during integer read", cause)
        else:
            value = fields.real_of(text, item.kind, edit.digits or 0, self.control.scale)
            message = "Bad value during floating point read"
        if value is None:
            number = self.control.items
            cause = f"{quoted(field)} is no value for item {number}, of type {item.name}"
            raise IoFailure(BAD_VALUE, message, cause)
        return value

    def finish(self, caller: Caller) -> None:
        self._check_record()
        self.control.follow(caller, has_item=False)
        self.source.close(caller, self.advances)
