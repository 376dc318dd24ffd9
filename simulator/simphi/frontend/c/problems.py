"""Gathers the errors and warnings of the sources, so that all are reported together."""

import re

from simphi.diagnostics import Diagnostic, InputError, Position, Severity
from simphi.libc import REFUSED

MOST_ERRORS = 30


class CError(Exception):
    """The current statement is refused. With no message, an earlier error is the cause."""

    def __init__(self, message: str = "", id: str = "invalid-c") -> None:
        super().__init__(message)
        self.message, self.id = message, id


def unsupported(message: str) -> CError:
    return CError(message, "unsupported-c")


def refused(name: str) -> CError | None:
    """The error for a function, type or header that is outside the subset."""
    reasons = (reason for pattern, reason in REFUSED.items() if re.fullmatch(pattern, name))
    return next((unsupported(f"{name}: {reason}.") for reason in reasons), None)


class Problems:
    def __init__(self) -> None:
        self._found: dict[tuple[Position, str], Diagnostic] = {}
        self.errors = 0

    def say(self, severity: Severity, id: str, position: Position, message: str) -> None:
        """A line has one error at most, since the rest tend to follow from it."""
        key = position, "error" if severity == "error" else id
        if key not in self._found:
            self._found[key] = Diagnostic(id, severity, position, message)
            self.errors += severity == "error"
            if self.errors >= MOST_ERRORS:
                raise self.refusal()

    def add(self, error: CError, position: Position) -> None:
        if error.message:
            self.say("error", error.id, position, error.message)

    def refusal(self) -> InputError:
        errors = (found for found in self._found.values() if found.severity == "error")
        return InputError(*sorted(errors, key=lambda d: (d.position.file, d.position.line)))

    def warnings(self) -> tuple[Diagnostic, ...]:
        """It refuses the program if there is an error."""
        if self.errors:
            raise self.refusal()
        return tuple(self._found.values())
