"""The real standard streams, for a program that is run as a command.

A run may start again, as when it outgrows its draft. It then reads the lines that it has read
before, and what it has already printed is not printed twice.
"""

from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from io import StringIO
from typing import BinaryIO

from simphi.timing.account import Account


class Channel(StringIO):
    """It passes its text on at once, and keeps none. Bytes that are no UTF-8 come as surrogates."""

    def __init__(self, stream: BinaryIO) -> None:
        super().__init__()
        self._stream, self._sent, self.place = stream, 0, 0

    def write(self, text: str) -> int:
        data = text.encode(errors="surrogateescape")
        self._stream.write(data[max(self._sent - self.place, 0) :])
        self._stream.flush()
        self.place += len(data)
        self._sent = max(self._sent, self.place)
        return len(text)


@dataclass
class Terminal:
    input: BinaryIO | None
    output: Channel
    errors: Channel
    hidden: Set[str] = frozenset()  # the variables that are set, but that the program cannot see
    status: int | None = None  # the program's, if it has ended by itself
    account: Account | None = None  # then: the work of the processor that it started on
    _lines: list[bytes] = field(default_factory=list)

    def restarted(self) -> tuple[Channel, Channel]:
        self.output.place = self.errors.place = 0
        return self.output, self.errors

    def lines(self) -> Iterator[bytes]:
        """Of standard input, from its start. It waits for each new one."""
        yield from list(self._lines)
        for line in self.input or ():
            self._lines.append(line)
            yield line
