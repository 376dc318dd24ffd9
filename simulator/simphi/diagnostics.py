"""Defines how simphi tells the user of a problem: a message with an id, at a line of a file.

An `InputError` refuses the input. A `ProgramError` stops a simulated program that is at fault, and
becomes a diagnostic of its result.
"""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

Severity = Literal["error", "warning", "note"]


@dataclass(frozen=True)
class Position:
    """A line of a file. Input with no lines, such as a command-line option, has line 0."""

    file: str
    line: int = 0
    # For code that was inlined: the call that it came with, an `ir.program.InlinedCall`.
    inlined: object = field(default=None, compare=False, repr=False)

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


@dataclass(frozen=True)
class Diagnostic:
    """One finding. The message gives the cause and, where there is one, the fix."""

    id: str
    severity: Severity
    position: Position
    message: str

    def __str__(self) -> str:
        return f"{self.position}: {self.severity}: {self.message} [{self.id}]"


class InputError(Exception):
    """The input was refused; `diagnostics` holds every reason that was found."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class ProgramError(Exception):
    """The simulated program is at fault and cannot go on."""

    def __init__(self, id: str, position: Position, message: str) -> None:
        super().__init__(id, position, message)
        self.diagnostic = Diagnostic(id, "error", position, message)

    def __str__(self) -> str:
        return str(self.diagnostic)


def refusal(id: str, position: Position, message: str) -> InputError:
    """An `InputError` with a single reason."""
    return InputError(Diagnostic(id, "error", position, message))


def suggest(name: str, valid: Iterable[str]) -> str:
    """A sentence that offers the nearest valid name, or lists them if none is near."""
    names = sorted(valid)
    spellings = {each.lower(): each for each in names}
    nearest = difflib.get_close_matches(name.lower(), spellings, n=1)
    if nearest:
        return f"Did you mean '{spellings[nearest[0]]}'?"
    return f"Choose from: {', '.join(names)}." if names else "There is nothing to choose from."
