"""The specifiers of one statement, paired with the arguments that follow its words."""

from collections.abc import Sequence
from itertools import islice

from simphi.diagnostics import ProgramError
from simphi.libc.caller import Caller, Value
from simphi.libc.fortran.failures import BAD_OPTION, IoFailure, UnsupportedIo, quoted
from simphi.libc.fortran.items import CHARACTER, INTEGER, IoItem

_ARGUMENTS = {"*": 0, "label": 0, "s": 2, "a": 3}  # by code; the others take one


class Specifiers:
    def __init__(self, caller: Caller, words: Sequence[str], values: Sequence[Value]) -> None:
        self.codes = dict(word.split("=") for word in words)
        self._arguments: dict[str, list[int]] = {}
        rest = iter(values)
        for name, code in self.codes.items():
            own = list(islice(rest, _ARGUMENTS.get(code, 1)))
            if None in own:
                message = (
                    f"{name.upper()}= depends on values that are unknown, because a loop was too "
                    "long to run and was only timed. Make the problem smaller."
                )
                raise ProgramError("unknown-value", caller.position, message)
            self._arguments[name] = [int(x or 0) for x in own]

    def __contains__(self, name: str) -> bool:
        return name in self.codes

    def arguments(self, name: str) -> list[int]:
        return self._arguments[name]

    def number(self, name: str) -> int | None:
        return self._arguments[name][0] if self.codes.get(name) == "n" else None

    def text(self, caller: Caller, name: str) -> str:
        """A specifier's text without trailing blanks. It is empty if the specifier is absent."""
        pointer, length = self._arguments.get(name, (0, 0))
        return caller.read(pointer, max(length, 0)).decode("latin-1").rstrip(" ")

    def choice(self, caller: Caller, name: str, valid: Sequence[str], statement: str) -> str:
        """One of the valid words, in capitals. It is empty if the specifier is absent."""
        word = self.text(caller, name).upper()
        if name in self and word not in valid:
            message = f"Bad {name.upper()} parameter in {statement} statement"
            cause = f"{name.upper()}= is {quoted(word)}, and must be one of {', '.join(valid)}"
            raise IoFailure(BAD_OPTION, message, cause)
        return word

    def set(self, caller: Caller, name: str, value: int | str) -> None:
        """Defines the specifier's variable, if the statement has one."""
        if name in self:
            pointer, *length = self._arguments[name]
            kind = length[0] if length else int(self.codes[name][1:])
            caller.write(pointer, IoItem(CHARACTER if length else INTEGER, kind).packed(value))

    def allow(self, names: Sequence[str], statement: str) -> None:
        for name in self.codes:
            if name not in names and name not in ("unit", "iostat", "iomsg", "err"):
                raise UnsupportedIo(f"{name.upper()}= in {statement.upper()}")
