"""Begins a READ or a WRITE: checks it against its unit, finds its place, and picks its transfer."""

from simphi.libc.caller import Caller
from simphi.libc.fortran.connections import unit_to_use
from simphi.libc.fortran.failures import BAD_OPTION, CONFLICT, MISSING_OPTION, IoFailure
from simphi.libc.fortran.formatted import FormattedReader, FormattedWriter
from simphi.libc.fortran.lists import ListReader, ListWriter
from simphi.libc.fortran.modes import DEFAULT_MODES, changed_modes
from simphi.libc.fortran.namelists import NamelistReader, NamelistWriter
from simphi.libc.fortran.records import InternalInput, InternalOutput, UnitInput, UnitOutput
from simphi.libc.fortran.specifiers import Specifiers
from simphi.libc.fortran.transfers import IoTransfer
from simphi.libc.fortran.unformatted import UnformattedReader, UnformattedWriter
from simphi.libc.fortran.units import DIRECT, STANDARD_INPUT, STANDARD_OUTPUT, STREAM, IoUnit

_SPECIFIERS = ("internal", "fmt", "nml", "advance", "rec", "pos", "size", "end", "eor")
_STATEMENT = "data transfer"


def unit_number(given: Specifiers, statement: str) -> int | None:
    if given.codes.get("unit") == "*":
        return STANDARD_INPUT if statement == "read" else STANDARD_OUTPUT
    return given.number("unit")


def begin_transfer(caller: Caller, given: Specifiers, statement: str) -> IoTransfer:
    given.allow((*_SPECIFIERS, *DEFAULT_MODES), statement)
    is_formatted, unit = "fmt" in given or "nml" in given, None
    if (number := unit_number(given, statement)) is not None:
        unit = unit_to_use(caller, number, is_formatted)
        unit.check_action(statement)
        _check_form(unit, is_formatted)
        _find_place(caller, unit, given, statement)
        if not is_formatted:
            is_read = statement == "read"
            return UnformattedReader(caller, unit) if is_read else UnformattedWriter(unit)
    modes = changed_modes(caller, unit.modes if unit else DEFAULT_MODES, given, _STATEMENT)
    advances = given.choice(caller, "advance", ("YES", "NO"), _STATEMENT) != "NO"
    if statement == "read":
        source = UnitInput(unit) if unit else InternalInput(*given.arguments("internal"))
        if "nml" in given:
            return NamelistReader(given.text(caller, "nml"), source)
        if given.codes["fmt"] == "*":
            return ListReader(source)
        return FormattedReader(given.text(caller, "fmt"), source, modes, advances)
    output = UnitOutput(unit) if unit else InternalOutput(*given.arguments("internal"))
    if "nml" in given:
        return NamelistWriter(given.text(caller, "nml"), output, modes)
    if given.codes["fmt"] == "*":
        return ListWriter(output, modes)
    return FormattedWriter(given.text(caller, "fmt"), output, modes, advances)


def _check_form(unit: IoUnit, is_formatted: bool) -> None:
    if is_formatted and not unit.is_formatted:
        cause = "it has a format, but the unit is open for unformatted data"
        raise IoFailure(CONFLICT, "Format present for UNFORMATTED data transfer", cause)
    if unit.is_formatted and not is_formatted:
        cause = "it has no format, but the unit is open for formatted data"
        raise IoFailure(CONFLICT, "Missing format for FORMATTED data transfer", cause)


def _find_place(caller: Caller, unit: IoUnit, given: Specifiers, statement: str) -> None:
    record, position = given.number("rec"), given.number("pos")
    if unit.access == DIRECT:
        _find_record(caller, unit, record, statement)
    elif record is not None:
        message = f"Record number not allowed for {unit.access.lower()} access data transfer"
        raise IoFailure(CONFLICT, message, "REC= needs a unit with ACCESS='DIRECT'")
    if position is not None:
        if unit.access != STREAM:
            message = "POS=specifier not allowed, Try OPEN with ACCESS='stream'"
            raise IoFailure(BAD_OPTION, message, "POS= needs a unit with ACCESS='STREAM'")
        if position <= 0:
            cause = f"POS= is {position}, and must be positive"
            raise IoFailure(BAD_OPTION, "POS=specifier must be positive", cause)
        unit.file(caller).place, unit.unfinished = position - 1, ""
    if statement == "read" and unit.unfinished == "write":
        unit.finish_record(caller)
    unit.check_before_end()


def _find_record(caller: Caller, unit: IoUnit, record: int | None, statement: str) -> None:
    if record is None:
        message = "Direct access data transfer requires record number"
        raise IoFailure(MISSING_OPTION, message, "direct access needs REC=")
    if record <= 0:
        cause = f"REC= is {record}, and must be positive"
        raise IoFailure(BAD_OPTION, "Record number must be positive", cause)
    file, place = unit.file(caller), (record - 1) * (unit.record_length or 0)
    if statement == "read" and place >= len(file.data):
        raise IoFailure(BAD_OPTION, "Non-existing record number", f"there is no record {record}")
    file.place = place
