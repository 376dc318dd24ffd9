"""INQUIRE, by unit or by file: finds every answer, and gives those that were asked for."""

import os

from simphi.libc import files
from simphi.libc.caller import Caller
from simphi.libc.files import Files
from simphi.libc.fortran.connections import file_name
from simphi.libc.fortran.specifiers import Specifiers
from simphi.libc.fortran.units import DIRECT, SEQUENTIAL, STREAM, IoUnit, Units

Answers = dict[str, int | str]

_DEFAULT_RECORD_LENGTH = 2**31 - 1
_MODES = ("blank", "delim", "pad", "sign", "decimal")
_ABILITIES = ("read", "write", "readwrite")
_UNCONNECTED: Answers = {
    **dict.fromkeys(("exist", "opened", "named", "nextrec"), 0),
    **dict.fromkeys(("number", "recl", "size", "pos"), -1),
    **dict.fromkeys(("access", "form", "action", "position", *_MODES), "UNDEFINED"),
    **dict.fromkeys(("sequential", "direct", "stream", "formatted", "unformatted"), "UNKNOWN"),
    **dict.fromkeys(_ABILITIES, "NO"),
}


def _yes(is_so: bool) -> str:
    return "YES" if is_so else "NO"


def _of_unit(caller: Caller, unit: IoUnit) -> Answers:
    answers: Answers = {"exist": 1, "opened": 1, "number": unit.number, "named": bool(unit.name)}
    form = "FORMATTED" if unit.is_formatted else "UNFORMATTED"
    answers |= {"access": unit.access, "form": form, "action": unit.action}
    answers |= {x.lower(): _yes(x == unit.access) for x in (SEQUENTIAL, DIRECT, STREAM)}
    answers |= {x.lower(): _yes(x == form) for x in ("FORMATTED", "UNFORMATTED")}
    answers |= {x: _yes(x.upper() in unit.action) for x in _ABILITIES}
    answers["recl"] = -2 if unit.access == STREAM else unit.record_length or _DEFAULT_RECORD_LENGTH
    if unit.name:
        answers["name"] = os.fsencode(unit.name).decode("latin-1")
    if unit.is_formatted:
        answers |= {x: unit.modes[x].replace("UNSPECIFIED", "NONE") for x in _MODES}
    if unit.is_standard:
        return answers | {"position": "ASIS"}
    file = unit.file(caller)
    answers |= {"size": len(file.data) - (unit.unfinished == "write"), "pos": file.place + 1}
    if unit.record_length and unit.access == DIRECT:
        return answers | {"nextrec": file.place // unit.record_length + 1}
    place = "APPEND" if file.place == len(file.data) else "ASIS"
    return answers | {"position": place if file.place else "REWIND"}


def _of_file(caller: Caller, name: str) -> Answers:
    path = files.allowed(caller, name, writes=False)
    if unit := caller.state(Units).of_path(path):
        return _of_unit(caller, unit)
    answers: Answers = {"named": 1, "name": os.fsencode(name).decode("latin-1")}
    if not name or not files.is_there(caller, path):
        return answers
    kept = caller.state(Files).contents.get(path)
    size = path.stat().st_size if kept is None else len(kept)
    return answers | {"exist": 1, "size": size} | dict.fromkeys(_ABILITIES, "YES")


def inquire(caller: Caller, given: Specifiers) -> None:
    given.allow((*_UNCONNECTED, "file", "name"), "inquire")
    if (number := given.number("unit")) is None:
        answers = _of_file(caller, file_name(caller, given))
    elif unit := caller.state(Units).connected.get(number):
        answers = _of_unit(caller, unit)
    else:
        answers = {"exist": number >= 0}
    for name, answer in (_UNCONNECTED | answers).items():
        given.set(caller, name, answer)
