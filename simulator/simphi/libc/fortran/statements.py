"""The functions that the code of an input or output statement calls.

`__io_start` takes the statement's words, such as "read unit=n fmt=s iostat=i4 end=label", and the
arguments that their codes stand for:

    n              an integer
    s              the pointer and the length of characters
    a              an internal file: its pointer, the length of a record, and their number
    i1 ... l8      a pointer to an integer or a logical of so many bytes, which is to be set
    * and label    nothing; a label says that the program handles the condition

Each item is then one call, and `__io_end` gives the value of `iostat`. A failure that the program
does not handle stops it at once. After one that it does, the remaining items are skipped.
"""

from collections.abc import Callable
from contextlib import suppress
from itertools import count

from simphi.diagnostics import ProgramError, refusal
from simphi.libc.caller import Caller, Value
from simphi.libc.catalog import function
from simphi.libc.fortran import connections, inquiry, positioning
from simphi.libc.fortran.beginning import begin_transfer, unit_number
from simphi.libc.fortran.failures import END_OF_FILE, END_OF_RECORD, IoFailure, UnsupportedIo
from simphi.libc.fortran.formatted import FormattedReader
from simphi.libc.fortran.items import COMPLEX, Datum, IoItem
from simphi.libc.fortran.namelists import Namelist
from simphi.libc.fortran.specifiers import Specifiers
from simphi.libc.fortran.transfers import IoTransfer, Writer
from simphi.libc.fortran.units import Units

_SHOWN = "fortran I/O"
_LABELS = {END_OF_FILE: "end", END_OF_RECORD: "eor"}
_WITHOUT_ITEMS = {
    "open": connections.open_unit,
    "close": connections.close_unit,
    "inquire": inquiry.inquire,
    "rewind": positioning.rewind,
    "backspace": positioning.backspace,
    "endfile": positioning.endfile,
    "flush": positioning.flush,
}


class IoStatement:
    def __init__(self, name: str, given: Specifiers) -> None:
        self.name, self.given = name, given
        self.transfer: IoTransfer | None = None
        self.failure: IoFailure | None = None

    def begin(self, caller: Caller) -> None:
        if self.name in _WITHOUT_ITEMS:
            _WITHOUT_ITEMS[self.name](caller, self.given)
        else:
            self.transfer = begin_transfer(caller, self.given, self.name)

    def attempt(self, caller: Caller, step: Callable[..., None], *arguments: object) -> None:
        """Does a step, unless an earlier one has failed."""
        if self.failure:
            return
        try:
            step(caller, *arguments)
        except UnsupportedIo as feature:
            message = f"simphi does not support {feature}."
            raise refusal("unsupported-fortran", caller.position, message) from None
        except IoFailure as failure:
            self.failure = failure
            if self.transfer:
                with suppress(IoFailure):
                    self.transfer.abandon(caller)
            if "iostat" not in self.given and _LABELS.get(failure.code, "err") not in self.given:
                message = f"{self._described(caller)} fails: {failure.cause}."
                raise ProgramError("io-error", caller.position, message) from None

    def _described(self, caller: Caller) -> str:
        name, number = self.name.upper(), unit_number(self.given, self.name)
        if number is None:
            return f"This {name}{' of a character variable' * ('internal' in self.given)}"
        unit = caller.state(Units).connected.get(number)
        return f"This {name} of unit {number}{f' ({unit.name})' if unit and unit.name else ''}"


class OpenStatements:
    """The statements of input and output that are in progress, by their handles."""

    def __init__(self) -> None:
        self.begun: dict[int, IoStatement] = {}
        self.handles = count(1)


@function("long __io_start(const char*, ...)", shown=_SHOWN)
def _start(caller: Caller, words: int, *values: Value) -> int:
    name, *specifiers = caller.string(words).decode().split()
    statement, statements = (
        IoStatement(name, Specifiers(caller, specifiers, values)),
        caller.state(OpenStatements),
    )
    statements.begun[handle := next(statements.handles)] = statement
    statement.attempt(caller, statement.begin)
    return handle


@function("void __io_name(long, const char*, long)", shown=_SHOWN)
def _name(caller: Caller, handle: int, name: int, lower: int) -> None:
    """Announces the member of a namelist that the next items are."""
    if isinstance(transfer := caller.state(OpenStatements).begun[handle].transfer, Namelist):
        transfer.announced = caller.string(name).decode("latin-1"), lower


@function("void __io_number(long, int, int, ...)", shown=_SHOWN)
def _number(caller: Caller, handle: int, type: int, kind: int, *parts: Value) -> None:
    """Writes one item that is given by value. A complex one has two parts."""
    statement, item = caller.state(OpenStatements).begun[handle], IoItem(chr(type), kind)
    value: Datum | None = parts[0]
    if item.type == COMPLEX:
        real, imaginary = parts
        value = None if real is None or imaginary is None else complex(real, imaginary)
    if isinstance(statement.transfer, Writer):
        statement.attempt(caller, statement.transfer.write, item, value)


@function("void __io_items(long, int, int, void*, long)", shown=_SHOWN)
def _items(caller: Caller, handle: int, type: int, kind: int, pointer: int, count: int) -> None:
    """Reads or writes items that lie side by side in memory."""
    statement, item = caller.state(OpenStatements).begun[handle], IoItem(chr(type), max(kind, 0))
    if statement.transfer:
        statement.attempt(caller, statement.transfer.move, item, pointer, max(count, 0))


@function("int __io_end(long)", shown=_SHOWN)
def _end(caller: Caller, handle: int) -> int:
    statement = caller.state(OpenStatements).begun.pop(handle)
    given, transfer = statement.given, statement.transfer
    if transfer:
        statement.attempt(caller, transfer.finish)
    if isinstance(transfer, FormattedReader):
        given.set(caller, "size", transfer.size)
    if failure := statement.failure:
        given.set(caller, "iomsg", failure.message)
    given.set(caller, "iostat", code := failure.code if failure else 0)
    return code
