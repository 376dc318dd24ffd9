"""OPEN and CLOSE, and the files `fort.N` of units that are used without an OPEN."""

import os
from itertools import count

from simphi.libc import files
from simphi.libc.caller import Caller
from simphi.libc.errors import EEXIST
from simphi.libc.files import Files, Mode, OpenFile
from simphi.libc.fortran.failures import BAD_OPTION, CONFLICT, MISSING_OPTION, IoFailure
from simphi.libc.fortran.modes import DEFAULT_MODES, changed_modes
from simphi.libc.fortran.specifiers import Specifiers
from simphi.libc.fortran.units import DIRECT, SEQUENTIAL, STREAM, IoUnit, Units, cannot_open, opened

_FIRST_NEW_UNIT = -10
_CHOICES = {
    "status": ("OLD", "NEW", "REPLACE", "SCRATCH", "UNKNOWN"),
    "action": ("READ", "WRITE", "READWRITE"),
    "access": (SEQUENTIAL, DIRECT, STREAM, "APPEND"),
    "form": ("FORMATTED", "UNFORMATTED"),
    "position": ("ASIS", "REWIND", "APPEND"),
}


def file_name(caller: Caller, given: Specifiers) -> str:
    return os.fsdecode(given.text(caller, "file").partition("\0")[0].encode("latin-1"))


def _connect(caller: Caller, number: int, name: str, status: str = "", action: str = "") -> IoUnit:
    units, action = caller.state(Units), action or "READWRITE"
    if status == "SCRATCH":
        unit = IoUnit(number, caller.state(Files).enter(OpenFile(bytearray(), writable=True)))
    else:
        path = files.allowed(caller, name, writes=False)
        is_there = files.is_there(caller, path)
        if status == "NEW" and is_there:
            raise cannot_open(caller, name, EEXIST)
        is_missing = not is_there and status != "OLD" and (action != "READ" or status == "NEW")
        creates = is_missing or status == "REPLACE"
        handle = opened(caller, name, Mode(True, creates, creates, creates, False))
        unit = IoUnit(number, handle, name, path)
    unit.action, units.connected[number] = action, unit
    return unit


def _disconnect(caller: Caller, unit: IoUnit) -> None:
    del caller.state(Units).connected[unit.number]
    if not unit.is_standard:
        file = caller.state(Files).streams.pop(unit.handle)
        caller.state(Files).size -= 0 if unit.path else len(file.data)


def _check_number(number: int, message: str) -> None:
    if number < 0:
        raise IoFailure(BAD_OPTION, message, "no open unit has this negative number")


def unit_to_use(caller: Caller, number: int, is_formatted: bool) -> IoUnit:
    if (unit := caller.state(Units).connected.get(number)) is None:
        message = "Unit number is negative and unit was not already opened with OPEN(NEWUNIT=...)"
        _check_number(number, message)
        unit = _connect(caller, number, f"fort.{number}")
        unit.is_formatted = is_formatted
    return unit


def _check_record_length(length: int | None, access: str) -> None:
    if length is None and access == DIRECT:
        cause = "direct access needs RECL="
        raise IoFailure(MISSING_OPTION, "Missing RECL parameter in OPEN statement", cause)
    if length is not None and length <= 0:
        message = "RECL parameter is non-positive in OPEN statement"
        raise IoFailure(BAD_OPTION, message, f"RECL= is {length}, and must be positive")


def open_unit(caller: Caller, given: Specifiers) -> None:
    given.allow((*_CHOICES, *DEFAULT_MODES, "file", "newunit", "recl"), "open")
    status, action, access, form, position = (
        given.choice(caller, name, valid, "OPEN") for name, valid in _CHOICES.items()
    )
    if access == "APPEND":
        access, position = SEQUENTIAL, "APPEND"
    connected = caller.state(Units).connected
    if (number := given.number("unit")) is None:
        number = next(x for x in count(_FIRST_NEW_UNIT, -1) if x not in connected)
    elif number not in connected:
        _check_number(number, "Bad unit number in OPEN statement")
    name, unit = file_name(caller, given) or f"fort.{number}", connected.get(number)
    if unit and "file" in given and unit.path != files.allowed(caller, name, writes=False):
        _disconnect(caller, unit)
        unit = None
    modes = changed_modes(caller, unit.modes if unit else DEFAULT_MODES, given, "OPEN")
    if unit:
        _check_unchanged(unit, status, access, form, action)
    else:
        _check_record_length(given.number("recl"), access)
        unit = _connect(caller, number, name, status, action)
        unit.access = access or SEQUENTIAL
        unit.is_formatted = form == "FORMATTED" if form else unit.access == SEQUENTIAL
    unit.modes, unit.record_length = modes, given.number("recl") or unit.record_length
    if position in ("REWIND", "APPEND") and not unit.is_standard:
        unit.file(caller).seek(0, os.SEEK_END if position == "APPEND" else os.SEEK_SET)
        unit.is_after_end, unit.unfinished = False, ""
    given.set(caller, "newunit", number)


def _check_unchanged(unit: IoUnit, status: str, access: str, form: str, action: str) -> None:
    if status in ("NEW", "REPLACE"):
        cause = f"it is open already, so STATUS= cannot be '{status}'"
        raise IoFailure(BAD_OPTION, "Cannot change STATUS parameter in OPEN statement", cause)
    for name, asked, kept in (
        ("ACCESS", access, unit.access),
        ("FORM", form, "FORMATTED" if unit.is_formatted else "UNFORMATTED"),
        ("ACTION", action, unit.action),
    ):
        if asked not in ("", kept):
            cause = f"it is open already, with {name}='{kept}'"
            raise IoFailure(CONFLICT, f"Cannot change {name} parameter in OPEN statement", cause)


def close_unit(caller: Caller, given: Specifiers) -> None:
    given.allow(("status",), "close")
    status = given.choice(caller, "status", ("KEEP", "DELETE"), "CLOSE")
    if unit := caller.state(Units).connected.get(given.arguments("unit")[0]):
        _disconnect(caller, unit)
        if status == "DELETE" and unit.path:
            files.remove_named(caller, unit.name)
