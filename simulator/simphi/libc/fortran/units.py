"""Units: the connections of numbers to files, and the place that each has reached.

A unit's file is one of `libc.files`, so C and Fortran share the sandbox and its limits. It is
opened for writing only when it is first changed, so a file that is only read is never saved.
"""

import os
from dataclasses import dataclass, field
from pathlib import Path

from simphi.libc import files
from simphi.libc.caller import Caller
from simphi.libc.errors import error_number, error_text
from simphi.libc.files import STDERR, STDIN, STDOUT, Files, Mode, OpenFile
from simphi.libc.fortran.failures import BAD_ACTION, CONFLICT, IoFailure
from simphi.libc.fortran.modes import DEFAULT_MODES, Modes

STANDARD_INPUT, STANDARD_OUTPUT = 5, 6
SEQUENTIAL, DIRECT, STREAM = "SEQUENTIAL", "DIRECT", "STREAM"


def cannot_open(caller: Caller, name: str, number: int) -> IoFailure:
    reason = error_text(caller, number).decode()
    message = f"Cannot open file '{os.fsencode(name).decode('latin-1')}': {reason}"
    return IoFailure(number, message, f"{name!r} cannot be opened ({reason})")


def opened(caller: Caller, name: str, mode: Mode) -> int:
    if not (handle := files.open_named(caller, name, mode)):
        raise cannot_open(caller, name, error_number(caller))
    return handle


def check_room(caller: Caller, size: int) -> None:
    """Stops the program before it builds a record that is over the limit of all files."""
    if size > files.MOST_BYTES:
        caller.state(Files).grow(caller, size)


@dataclass
class IoUnit:
    number: int
    handle: int  # the `FILE *`
    name: str = ""  # a scratch file has none
    path: Path | None = None
    action: str = "READWRITE"
    access: str = SEQUENTIAL
    is_formatted: bool = True
    record_length: int | None = None
    modes: Modes = field(default_factory=DEFAULT_MODES.copy)
    is_after_end: bool = False  # it has passed the end of the file
    unfinished: str = ""  # "read" or "write", if such a statement has not advanced

    @property
    def is_standard(self) -> bool:
        return self.handle in (STDIN, STDOUT, STDERR)

    def file(self, caller: Caller) -> OpenFile:
        is_printed = self.handle in (STDOUT, STDERR)
        return OpenFile(bytearray()) if is_printed else files.stream(caller, self.handle)

    def check_action(self, statement: str) -> None:
        if statement.upper() not in self.action:
            verb = "read from" if statement == "read" else "write to"
            cause = f"it is open only to {self.action.lower()}"
            raise IoFailure(BAD_ACTION, f"Cannot {verb} file opened for {self.action}", cause)

    def check_before_end(self) -> None:
        if self.is_after_end:
            message = (
                "Sequential READ or WRITE not allowed after EOF marker, "
                "possibly use REWIND or BACKSPACE"
            )
            cause = "it is past the end of the file. REWIND or BACKSPACE it first"
            raise IoFailure(CONFLICT, message, cause)

    def _writable_file(self, caller: Caller) -> OpenFile:
        file = self.file(caller)
        if self.path and not file.writable:
            handle = opened(caller, self.name, Mode(True, True, True, False, False))
            file.data, file.writable = caller.state(Files).streams.pop(handle).data, True
        return file

    def put(self, caller: Caller, data: bytes) -> None:
        self._writable_file(caller)
        files.put(caller, self.handle, data)

    def truncate(self, caller: Caller) -> None:
        """Ends the file at the place reached."""
        file = self.file(caller)
        if not self.is_standard and (surplus := len(file.data) - file.place) > 0:
            del self._writable_file(caller).data[file.place :]
            caller.state(Files).size -= surplus

    def finish_record(self, caller: Caller) -> None:
        """Steps over the line's end that follows, in a file, output that has not advanced."""
        if self.unfinished == "write" and not self.is_standard:
            self.file(caller).place += 1
        self.unfinished = ""


class Units:
    """The units that are connected in one run."""

    def __init__(self) -> None:
        self.connected = {
            0: IoUnit(0, STDERR, "stderr", action="WRITE"),
            STANDARD_INPUT: IoUnit(STANDARD_INPUT, STDIN, "stdin", action="READ"),
            STANDARD_OUTPUT: IoUnit(STANDARD_OUTPUT, STDOUT, "stdout", action="WRITE"),
        }

    def of_path(self, path: Path) -> IoUnit | None:
        return next((unit for unit in self.connected.values() if unit.path == path), None)
