"""REWIND, BACKSPACE, ENDFILE and FLUSH. Nothing is buffered, so the last only checks its unit."""

from simphi.libc.caller import Caller
from simphi.libc.fortran.connections import unit_to_use
from simphi.libc.fortran.failures import BAD_OPTION, BAD_UNIT, CONFLICT, IoFailure, UnsupportedIo
from simphi.libc.fortran.specifiers import Specifiers
from simphi.libc.fortran.unformatted import record_before
from simphi.libc.fortran.units import DIRECT, STREAM, IoUnit, Units


def _connected(caller: Caller, given: Specifiers, statement: str) -> IoUnit | None:
    given.allow((), statement)
    return caller.state(Units).connected.get(given.arguments("unit")[0])


def _prepare(caller: Caller, unit: IoUnit, statement: str) -> None:
    if unit.access == DIRECT:
        code = BAD_OPTION if statement == "REWIND" else CONFLICT
        message = f"Cannot {statement} a file opened for DIRECT access"
        raise IoFailure(code, message, "it is open for direct access")
    if unit.is_standard and unit.action == "WRITE":
        raise UnsupportedIo(f"{statement} of {unit.name}")
    unit.finish_record(caller)


def rewind(caller: Caller, given: Specifiers) -> None:
    if unit := _connected(caller, given, "rewind"):
        _prepare(caller, unit, "REWIND")
        unit.file(caller).place, unit.is_after_end = 0, False


def backspace(caller: Caller, given: Specifiers) -> None:
    if not (unit := _connected(caller, given, "backspace")):
        raise IoFailure(BAD_UNIT, "Unattached unit", "it is not open")
    if unit.access == STREAM and not unit.is_formatted:
        message = "Cannot BACKSPACE an unformatted stream file"
        raise IoFailure(CONFLICT, message, "an unformatted stream has no records")
    _prepare(caller, unit, "BACKSPACE")
    file = unit.file(caller)
    if unit.is_after_end:
        unit.is_after_end = False
    elif unit.is_formatted:
        file.place = file.data.rfind(b"\n", 0, max(file.place - 1, 0)) + 1
    elif file.place:
        file.place = record_before(file)


def endfile(caller: Caller, given: Specifiers) -> None:
    given.allow((), "endfile")
    unit = unit_to_use(caller, given.arguments("unit")[0], is_formatted=True)
    _prepare(caller, unit, "perform ENDFILE on" if unit.access == DIRECT else "ENDFILE")
    unit.check_before_end()
    unit.check_action("write")
    unit.truncate(caller)
    unit.is_after_end = unit.access != STREAM


def flush(caller: Caller, given: Specifiers) -> None:
    if not _connected(caller, given, "flush"):
        raise IoFailure(-BAD_UNIT, "Specified UNIT in FLUSH is not connected", "it is not open")
