"""The modes of editing that OPEN sets for a unit, and that READ and WRITE may change for a time."""

from simphi.libc.caller import Caller
from simphi.libc.fortran.failures import UnsupportedIo
from simphi.libc.fortran.specifiers import Specifiers

Modes = dict[str, str]

# The first choice is the default.
_CHOICES = {
    "blank": ("NULL", "ZERO"),
    "delim": ("UNSPECIFIED", "NONE", "APOSTROPHE", "QUOTE"),
    "pad": ("YES", "NO"),
    "sign": ("PROCESSOR_DEFINED", "PLUS", "SUPPRESS"),
    "decimal": ("POINT",),
    "round": ("PROCESSOR_DEFINED", "NEAREST"),
    "encoding": ("DEFAULT", "UTF-8"),
    "asynchronous": ("NO",),
    "convert": ("LITTLE_ENDIAN", "NATIVE"),
    "carriagecontrol": ("LIST",),
    "buffered": ("NO", "YES"),
}
_COMPLETE = ("blank", "delim", "pad", "sign")  # the others have valid choices that simphi lacks

DEFAULT_MODES = {name: choices[0] for name, choices in _CHOICES.items()}


def changed_modes(caller: Caller, modes: Modes, given: Specifiers, statement: str) -> Modes:
    changed = dict(modes)
    for name in filter(_CHOICES.__contains__, given.codes):
        if (
            name not in _COMPLETE
            and (word := given.text(caller, name)).upper() not in _CHOICES[name]
        ):
            raise UnsupportedIo(f"{name.upper()}={word!r}")
        changed[name] = given.choice(caller, name, _CHOICES[name], statement)
    return changed
