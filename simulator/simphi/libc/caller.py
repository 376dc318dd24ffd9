"""What a library function may do to the program that calls it."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Protocol, TypeVar

from simphi.diagnostics import Position, Severity

State = TypeVar("State")

# An argument as its IR type gives it, pointers as integers. None if a heavy loop left it unknown.
Value = int | float | None


class Exited(Exception):
    """The program has called `exit`."""

    def __init__(self, status: int) -> None:
        super().__init__(status)
        self.status = status


class Caller(Protocol):
    """One thread of the program. A wild pointer raises a `ProgramError` at the call's line."""

    @property
    def position(self) -> Position:
        """Of the call."""

    @property
    def variables(self) -> Mapping[str, str]:
        """The environment, as this side of the link sees it."""

    @property
    def folder(self) -> Path:
        """The one in which the program may read and write files."""

    @property
    def processors(self) -> int:
        """Hardware threads of this side."""

    def read(self, pointer: int, size: int) -> bytes:
        """Unknown bytes stop the run."""

    def write(self, pointer: int, data: bytes) -> None: ...

    def string(self, pointer: int, most: int | None = None) -> bytes:
        """The bytes up to a 0, or `most` of them."""

    def allocate(self, size: int, align: int = 16) -> int:
        """Heap memory that is all 0, or null if there is no room."""

    def fast_room(self) -> float:
        """The bytes of MCDRAM that are left for `make_fast`."""

    def make_fast(self, pointer: int) -> None:
        """Moves a new block to MCDRAM, if there is room."""

    def release(self, pointer: int) -> None:
        """Reports a pointer that is not the start of living heap memory."""

    def resize(self, pointer: int, size: int) -> int:
        """As `realloc`, with the same checks as `release`."""

    def constant(self, data: bytes) -> int:
        """A pointer to these bytes, which lives to the end. Equal bytes give the same pointer."""

    def time(self) -> float:
        """Simulated seconds since the program began."""

    def sleep(self, seconds: float) -> None: ...

    def print(self, data: bytes) -> None:
        """To the program's standard output."""

    def say(self, severity: Severity, id: str, message: str) -> None:
        """A diagnostic at the call's line."""

    def state(self, kind: Callable[[], State]) -> State:
        """The one `kind()` of this run."""
