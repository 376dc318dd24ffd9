"""What every READ and WRITE in progress can do, and how values get to memory and from it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from simphi.libc.caller import Caller
from simphi.libc.fortran.items import Datum, IoItem

_BATCH = 4096  # items that are moved at once


def loaded(caller: Caller, item: IoItem, pointer: int, count: int) -> Iterator[Datum]:
    size = item.size
    for first in range(0, count, _BATCH):
        taken = min(_BATCH, count - first)
        data = caller.read(pointer + first * size, taken * size, may_be_unknown=True)
        yield from (item.unpacked(data[k * size : (k + 1) * size]) for k in range(taken))


def store(caller: Caller, item: IoItem, pointer: int, values: Iterator[Datum | None]) -> None:
    """Stores values that were read.

    None leaves an item as it is, and the values that came before a failure are kept.
    """
    batch = bytearray()
    try:
        for value in values:
            if value is not None:
                batch += item.packed(value)
            if value is None or len(batch) >= _BATCH * item.size:
                data, batch = bytes(batch), bytearray()
                caller.write(pointer, data)
                pointer += len(data) + item.size * (value is None)
    finally:
        caller.write(pointer, bytes(batch))


class IoTransfer(ABC):
    @abstractmethod
    def move(self, caller: Caller, item: IoItem, pointer: int, count: int) -> None:
        """Reads or writes items that lie side by side in memory."""

    @abstractmethod
    def finish(self, caller: Caller) -> None:
        """There are no more items."""

    def abandon(self, caller: Caller) -> None:  # noqa: B027
        """The statement has failed."""


class Writer(IoTransfer):
    @abstractmethod
    def write(self, caller: Caller, item: IoItem, value: Datum | None) -> None:
        """Writes one item. A value of None is one that is unknown."""

    def move(self, caller: Caller, item: IoItem, pointer: int, count: int) -> None:
        for value in loaded(caller, item, pointer, count):
            self.write(caller, item, value)


class Reader(IoTransfer):
    @abstractmethod
    def read(self, caller: Caller, item: IoItem) -> Datum | None:
        """Reads one item. It gives None if the item is to keep its value."""

    def move(self, caller: Caller, item: IoItem, pointer: int, count: int) -> None:
        store(caller, item, pointer, (self.read(caller, item) for _ in range(count)))
