"""Simulated memory: allocations, views of them, and the pointers that reach them.

A pointer has the number of its allocation in its upper bits. The lower bits count from the middle
of their range, so a pointer may stray outside its allocation without becoming another's, and
their last 12 are those of the simulated address.
"""

import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simphi.execute.memory.byteset import Bytes, ByteSet
from simphi.ir.nodes import OWN, Made
from simphi.ir.types import Element
from simphi.trace.storage import PAGE, Storage

OFFSET_BITS = 44
UNKNOWN_BYTE = 0xFF  # floats made of it are NaN
_RECORD_BYTES = 64


def origin(number: int) -> int:
    """The pointer to the 4 KiB boundary that allocation `number` starts at, or after."""
    return (number << OFFSET_BITS) + (1 << OFFSET_BITS - 1)


def zeroed(size: int, offset: int) -> Bytes:
    """Real memory that is aligned as the simulated memory is."""
    block = np.zeros(size + PAGE, np.uint8)
    start = (offset - block.ctypes.data) % PAGE
    return block[start : start + size]


@dataclass(eq=False)
class Allocation(Storage):
    """A block of simulated memory. It has real bytes only once they are asked for."""

    initialize: Callable[[Bytes], None] | None = None
    hollow: bool = False  # only timed: its values are never computed

    @cached_property
    def data(self) -> Bytes:
        data = zeroed(self.size, self.offset)
        if self.initialize:
            self.initialize(data)
        return data

    def resize(self, size: int) -> None:
        """Gives the allocation a new size, and drops its bytes."""
        self.size = size
        vars(self).pop("data", None)

    @property
    def is_blank(self) -> bool:
        """Whether it has no bytes that are worth looking at."""
        return self.hollow

    @property
    def is_alive(self) -> bool:
        """False once a program has freed it."""
        return True

    def twin(self, name: str, size: int, offset: int) -> "Allocation":
        """A new allocation elsewhere, such as on a card, that stands for some of this one."""
        return Allocation(name, size, offset, hollow=self.hollow, memory=self.memory)

    def receive(self, part: "ByteSet", source: "Allocation", source_part: "ByteSet") -> None:
        """Copies `source_part` of another allocation to `part` of this one."""
        if not self.hollow:
            part.write(self.data, UNKNOWN_BYTE if source.hollow else source_part.read(source.data))

    def release(self) -> None:
        """Called when it is freed, after which nothing may use it."""


def checksum(allocation: Allocation, part: ByteSet) -> int:
    """A CRC of these bytes, or 0 if the allocation has no values to look at."""
    return 0 if allocation.is_blank else zlib.crc32(part.read(allocation.data))  # type: ignore[arg-type]


def new_block(made: Made, size: int = 0) -> Allocation:
    """As in numba, the elements come after a record of the array."""
    is_private = made.name.endswith(OWN)
    return Allocation(made.name, size, _RECORD_BYTES, is_demand_paged=True, is_private=is_private)


@dataclass(frozen=True)
class Window:
    """The bytes of an allocation from `start` on, held somewhere else, such as on a card."""

    start: int
    data: Bytes


@dataclass(frozen=True)
class View:
    """An array argument: a shape and strides over the bytes of an allocation."""

    allocation: Allocation
    start: int  # bytes into the allocation, of the element whose indices are all 0
    element: Element
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    @property
    def span(self) -> range:
        """The bytes of the allocation from its lowest element to its highest."""
        if 0 in self.shape:
            return range(self.start, self.start)
        reach = [(n - 1) * stride for n, stride in zip(self.shape, self.strides, strict=True)]
        low, high = sum(min(r, 0) for r in reach), sum(max(r, 0) for r in reach)
        return range(self.start + low, self.start + high + self.element.size)

    @property
    def bytes(self) -> ByteSet:
        """The bytes of the allocation that its elements occupy, without the gaps between them."""
        return ByteSet.strided(self.span.start, self.element.size, self.strides, self.shape)

    def values(self) -> NDArray[Any]:
        """A NumPy array that shares the allocation's bytes."""
        if not self.span:
            return np.empty(self.shape, self.element.dtype)
        data = self.allocation.data
        return np.ndarray(self.shape, self.element.dtype, data, self.start, self.strides)


Argument = np.generic | View | tuple["Argument", ...]
Arguments = Mapping[str, Argument]


def views(arguments: Arguments) -> Iterator[tuple[str, View]]:
    """The arrays among the arguments, with their names, including those inside tuples."""
    for name, argument in arguments.items():
        if isinstance(argument, View):
            yield name, argument
        elif isinstance(argument, tuple):
            yield from views({f"{name}[{k}]": item for k, item in enumerate(argument)})


def allocations(arguments: Arguments) -> list[Allocation]:
    """The allocations that the arguments lie in, each once, in order."""
    return list(dict.fromkeys(view.allocation for _, view in views(arguments)))


def start_of(allocation: Allocation, among: list[Allocation]) -> int:
    """The pointer to an allocation's first byte. Number 0 is left to the null pointer."""
    return origin(among.index(allocation) + 1) + allocation.offset
