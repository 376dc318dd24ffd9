"""Gathers the errors and warnings of the sources, so that all are reported together."""

from simphi.diagnostics import Diagnostic, InputError, Position, Severity
from simphi.languages import unsupported_id, worded

MOST_ERRORS = 30


class SourceError(Exception):
    """The current statement is wrong, and the program is refused."""

    def __init__(self, message: str, id: str | None = None) -> None:
        super().__init__(message)
        self.message, self.id = message, id

    def id_at(self, position: Position) -> str:
        """Its own id if it has one, or else the general one of the language at `position`."""
        return self.id or worded(position.file, "invalid-c", "invalid-fortran")


class Unsupported(SourceError):
    """The current statement is beyond simphi. Only a run that reaches it is refused."""

    def id_at(self, position: Position) -> str:
        return self.id or unsupported_id(position.file)


def bad_pragma(message: str) -> SourceError:
    return SourceError(message, "bad-pragma")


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

    def add(self, error: SourceError, position: Position) -> None:
        self.say("error", error.id_at(position), position, error.message)

    def stop(self, id: str, position: Position, message: str) -> InputError:
        """The refusal for an error after which nothing more can be read."""
        self.say("error", id, position, message)
        return self.refusal()

    def refusal(self) -> InputError:
        errors = (found for found in self._found.values() if found.severity == "error")
        return InputError(*sorted(errors, key=lambda d: (d.position.file, d.position.line)))

    def warnings(self) -> tuple[Diagnostic, ...]:
        """The warnings and notes. If there is an error, it raises the refusal instead."""
        if self.errors:
            raise self.refusal()
        return tuple(self._found.values())
