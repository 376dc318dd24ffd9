"""The records of formatted input and output, in a unit's file or in a character variable.

An `Output` builds one record at a time, and an `Input` holds one. Columns count from where the
statement began. Each method takes the caller, since it lasts for one call and they for many.
"""

import codecs
from abc import ABC, abstractmethod

from simphi.libc.caller import Caller
from simphi.libc.files import MOST_BYTES
from simphi.libc.fortran.failures import end_of_file, end_of_record
from simphi.libc.fortran.units import DIRECT, SEQUENTIAL, IoUnit, check_room

_LONGEST_RECORD = MOST_BYTES // 4
_MOST_HELD = 2**20  # bytes of finished records, before they go out ahead of the statement's end


class Output(ABC):
    def __init__(self, room: int | None) -> None:
        self.line, self.column = bytearray(), 0
        self.room = _LONGEST_RECORD if room is None else room

    def add(self, caller: Caller, text: str, width: int = 0) -> None:
        """Writes at the column reached, to the right of a field if that is wider."""
        end = self.column + max(len(text), width)
        if end > (room := min(self.room, _LONGEST_RECORD)):
            raise end_of_record(f"it needs {end:,} characters, and a record holds {room:,}")
        self.line += b" " * (self.column - len(self.line))
        self.line[self.column : end] = text.encode("latin-1").rjust(width)
        caller.spend(characters=end - self.column)
        self.column = end

    def advance(self, caller: Caller) -> None:
        self.deliver(caller)
        self.line, self.column = bytearray(), 0

    @abstractmethod
    def deliver(self, caller: Caller) -> None:
        """The record is complete."""

    @abstractmethod
    def close(self, caller: Caller, advances: bool) -> None:
        """The statement has ended."""

    def abandon(self, caller: Caller) -> None:
        """The statement has failed. What it had written stays."""
        if self.line:
            self.close(caller, advances=False)


class UnitOutput(Output):
    """Holds the records back, so that those of two threads do not mix."""

    def __init__(self, unit: IoUnit) -> None:
        super().__init__(unit.record_length)
        self.unit, self.held = unit, bytearray()

    def deliver(self, caller: Caller) -> None:
        if self.unit.access == DIRECT:
            check_room(caller, self.room)
            self.held += self.line.ljust(self.room)
        else:
            self.held += self.line + b"\n"
        if len(self.held) > _MOST_HELD:
            self._send(caller)

    def _send(self, caller: Caller) -> None:
        self.unit.put(caller, bytes(self.held))
        self.held.clear()
        if self.unit.access != DIRECT:
            self.unit.truncate(caller)

    def close(self, caller: Caller, advances: bool) -> None:
        """A file gets the line's end in any case, since the program may end before the record."""
        unit = self.unit
        if advances or not unit.is_standard:
            self.deliver(caller)
        else:
            self.held += self.line
        if self.held:
            self._send(caller)
        unit.unfinished = "" if advances or unit.access == DIRECT else "write"
        if unit.unfinished and not unit.is_standard:
            unit.file(caller).place -= 1

    def abandon(self, caller: Caller) -> None:
        super().abandon(caller)
        if self.held:
            self._send(caller)


class InternalOutput(Output):
    def __init__(self, pointer: int, length: int, count: int) -> None:
        super().__init__(length)
        self.pointer, self.left = pointer, count

    def deliver(self, caller: Caller) -> None:
        if self.left <= 0:
            raise end_of_file("it makes more records than the variable has")
        caller.write(self.pointer, bytes(self.line.ljust(self.room)))
        self.pointer, self.left = self.pointer + self.room, self.left - 1

    def close(self, caller: Caller, advances: bool) -> None:
        if self.left > 0 or self.line:
            self.deliver(caller)


class Input(ABC):
    def __init__(self) -> None:
        self._line: str | None = None
        self.column = 0

    def line(self, caller: Caller) -> str:
        """The current record, which is fetched when it is first needed."""
        if self._line is None:
            self._line = self.fetch(caller)
        return self._line

    def advance(self, caller: Caller) -> None:
        caller.spend(characters=len(self.line(caller)))
        self._line, self.column = None, 0

    @abstractmethod
    def fetch(self, caller: Caller) -> str: ...

    @abstractmethod
    def close(self, caller: Caller, advances: bool) -> None:
        """The statement has ended."""


class UnitInput(Input):
    """A byte order mark, a carriage return and a missing last newline make no difference."""

    def __init__(self, unit: IoUnit) -> None:
        super().__init__()
        self.unit, self.start = unit, 0

    def fetch(self, caller: Caller) -> str:
        unit, file = self.unit, self.unit.file(caller)
        if unit.access == DIRECT:
            if not (record := file.take(unit.record_length or 0)):
                raise end_of_file("the file has no such record")
            return record.decode("latin-1")
        file.wait_for(b"\n")
        if not file.place and file.data.startswith(codecs.BOM_UTF8):
            file.place = len(codecs.BOM_UTF8)
        if file.place >= len(file.data) and not unit.unfinished:
            unit.is_after_end = unit.access == SEQUENTIAL
            raise end_of_file()
        self.start, unit.unfinished = file.place, ""
        file.place = file.data.find(b"\n", self.start) + 1 or len(file.data)
        record = bytes(file.data[self.start : file.place])
        return record.removesuffix(b"\n").removesuffix(b"\r").decode("latin-1")

    def close(self, caller: Caller, advances: bool) -> None:
        if advances:
            self.advance(caller)
        elif self._line is not None:
            caller.spend(characters=(used := min(self.column, len(self._line))))
            self.unit.file(caller).place, self.unit.unfinished = self.start + used, "read"


class InternalInput(Input):
    def __init__(self, pointer: int, length: int, count: int) -> None:
        super().__init__()
        self.pointer, self.length, self.left = pointer, length, count

    def fetch(self, caller: Caller) -> str:
        if self.left <= 0 or self.length <= 0:
            raise end_of_file()
        self.pointer, self.left = self.pointer + self.length, self.left - 1
        return caller.read(self.pointer - self.length, self.length).decode("latin-1")

    def close(self, caller: Caller, advances: bool) -> None:
        caller.spend(characters=min(self.column, self.length))
