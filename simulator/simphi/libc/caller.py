"""The interface through which a library function reaches the program that calls it."""

from collections.abc import Callable, Iterator, Mapping, Set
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
        """Where the call is in the source."""

    @property
    def variables(self) -> Mapping[str, str]:
        """The environment, as this side of the link sees it."""

    @property
    def folder(self) -> Path:
        """The folder in which the program may read and write files."""

    @property
    def processors(self) -> int:
        """The number of hardware threads on this side of the link."""

    @property
    def clock(self) -> float:
        """The processor's cycles in a second."""

    @property
    def threads_from(self) -> int:
        """The multiplications from which a routine of a tuned library uses its threads."""

    @property
    def hardware_thread(self) -> int:
        """The number of the one that the thread runs on."""

    @property
    def host_name(self) -> str: ...

    @property
    def stdin(self) -> Iterator[bytes] | None:
        """Its pieces, each of whole lines. None if the scenario gives none."""

    @property
    def hidden_variables(self) -> Set[str]:
        """The variables that the user's shell has set, but that the program cannot see."""

    def read(self, pointer: int, size: int, may_be_unknown: bool = False) -> bytes:
        """The bytes at a pointer. Any that are unknown stop the run, or are all ones."""

    def write(self, pointer: int, data: bytes) -> None: ...

    def string(self, pointer: int, most: int | None = None) -> bytes:
        """The bytes up to a 0, or `most` of them."""

    def peek(self, pointer: int, most: int) -> bytes:
        """Like `string`, but only to the end of the object, and not counted as read."""

    def spend(self, *, characters: int) -> None:
        """The routine has formatted or scanned so much text, which takes time."""

    def cleared(self, pointer: int, size: int) -> None:
        """It has set a new block to 0, which takes time unless the block has fresh pages."""

    def allocate(self, size: int, align: int = 16) -> int:
        """Heap memory that is unset, or null if there is no room."""

    def fast_room(self) -> float:
        """The bytes of MCDRAM that are left for `make_fast`."""

    def make_fast(self, pointer: int) -> None:
        """Moves a new block to MCDRAM, if there is room."""

    def release(self, pointer: int) -> None:
        """Frees heap memory. A pointer that is not the start of a living block is reported."""

    def resize(self, pointer: int, size: int) -> int:
        """Resizes heap memory as `realloc` does, with the same checks as `release`."""

    def constant(self, data: bytes) -> int:
        """A pointer to these bytes, which lives to the end. Equal bytes give the same pointer."""

    def time(self) -> float:
        """Simulated seconds since the program began, with the noise of a timer."""

    def cpu_time(self) -> float:
        """Like `time`, added up over all the threads on this side of the link."""

    def sleep(self, seconds: float) -> None: ...

    def print(self, data: bytes, is_error: bool = False) -> None:
        """Writes to the program's standard output, or to its standard error."""

    def say(self, severity: Severity, id: str, message: str) -> None:
        """Reports a diagnostic at the call's line."""

    def state(self, kind: Callable[[], State]) -> State:
        """The run's one instance of `kind`, made on first use, for the library's own state."""
