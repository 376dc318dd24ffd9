"""A card's table of host ranges and their buffers, and the rules that change it.

Each buffer has a reference count. `alloc_if` creates a buffer, or counts one more use of the one
that is there; `free_if` counts one fewer, and frees it at 0. Intel's clauses always copy. OpenMP's
`map` copies only into a new buffer, or out of one that is being freed.
"""

from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from simphi.diagnostics import Position, ProgramError
from simphi.execute.memory.allocation import Allocation
from simphi.execute.memory.byteset import NOTHING, ByteSet
from simphi.ir.program import LIBRARY_FILE
from simphi.offload.clauses import Item, Section
from simphi.trace.storage import PAGE
from simphi.units import format_bytes

LARGE_PAGE = 2 * 2**20


@dataclass(eq=False)
class Buffer:
    """Card memory that stands for a range of a host allocation."""

    host: Section
    span: range
    memory: Allocation
    page: int  # the size of its pages
    position: Position  # where it was allocated
    count: int = 1
    defined: ByteSet = NOTHING  # of `memory`: bytes that were sent or written
    lasting: bool = False  # a C variable's own, which no clause frees

    @property
    def footprint(self) -> int:
        """The card memory that it takes, in whole pages."""
        return -(-self.memory.size // self.page) * self.page


@dataclass(frozen=True)
class Placed:
    """An item with its buffer, and what the table has decided."""

    item: Item
    buffer: Buffer
    sends: bool
    receives: bool
    created: bool
    frees: bool  # the buffer goes when the offload ends

    @cached_property
    def card_bytes(self) -> ByteSet:
        """The bytes that are copied, as offsets into the buffer."""
        return self.item.on_card.bytes.first(self.item.data.bytes.size).shifted(
            -self.buffer.span.start
        )

    @cached_property
    def host_bytes(self) -> ByteSet:
        """The bytes that are copied, as offsets into the host's allocation."""
        return self.item.on_host.bytes.first(self.item.data.bytes.size)


class OutOfMemory(ProgramError):
    """A card has no room for a buffer."""


class Table:
    """The buffers on one card, and the memory that they take."""

    def __init__(self, card: int, capacity: float, large_pages_from: float) -> None:
        self._card, self.capacity, self._large_pages_from = card, capacity, large_pages_from
        self._buffers: dict[Allocation, list[Buffer]] = defaultdict(list)  # by rising start
        self.used = self.most_used = 0

    def __iter__(self) -> Iterator[Buffer]:
        return (
            buffer for buffers in self._buffers.values() for buffer in buffers if not buffer.lasting
        )

    def overlapping(self, allocation: Allocation, span: range) -> Buffer | None:
        """The first buffer with a byte of the span or, if that is empty, with its start."""
        buffers = self._buffers.get(allocation, [])
        first = bisect_right(buffers, span.start, key=lambda buffer: buffer.span.stop)
        found = buffers[first] if first < len(buffers) else None
        return found if found and found.span.start < max(span.stop, span.start + 1) else None

    def enter(self, items: list[Item], position: Position) -> list[Placed]:
        """Finds or creates each item's buffer, and applies `free_if`. Memory is taken at once.

        If the card runs out of memory, the table stays as it was.
        """
        found: list[tuple[Item, Buffer, bool]] = []
        try:
            for item in items:
                if pair := self._find(item, position):
                    found.append((item, *pair))
        except OutOfMemory:
            for item, buffer, _ in found:
                if item.alloc_if and self._release(buffer):
                    self.used -= buffer.footprint
            raise
        created = {buffer for _, buffer, new in found if new}
        ended = set()
        for item, buffer, _ in found:
            if item.free_if and buffer.count > 0 and not buffer.lasting:
                buffer.count = 1 if item.rule == "delete" else buffer.count
                ended |= {buffer} if self._release(buffer) else set()
        placed: list[Placed] = []
        for item, buffer, new in found:
            # A map copies only into a new buffer, or out of a dying one.
            always = item.rule != "map"
            sends = item.direction in ("in", "inout") and (always or buffer in created)
            receives = item.direction in ("out", "inout") and (always or buffer in ended)
            frees = buffer in ended and not any(p.frees and p.buffer is buffer for p in placed)
            placed.append(Placed(item, buffer, sends, receives, new, frees))
        return placed

    def add(self, buffer: Buffer) -> None:
        self.take(buffer.footprint, buffer.host.name, buffer.position)
        insort(self._buffers[buffer.host.allocation], buffer, key=lambda entry: entry.span.start)

    def drop(self, buffer: Buffer) -> None:
        """Frees a buffer at once, whatever its count."""
        buffer.count = 1
        self._release(buffer)
        self.used -= buffer.footprint

    def take(self, size: int, name: str, position: Position) -> None:
        """Reserves `size` bytes of the card's memory, or raises `OutOfMemory`."""
        self.most_used = max(self.most_used, self.used + size)
        if self.used + size > self.capacity:
            message = (
                f"Card {self._card} has no room for the {format_bytes(size)} of {name}: "
                f"{format_bytes(self.used)} of its {format_bytes(self.capacity)} are in use. "
                "Free buffers that were kept with free_if false, or work in chunks."
            )
            raise OutOfMemory("card-out-of-memory", position, message)
        self.used += size

    def _release(self, buffer: Buffer) -> bool:
        buffer.count -= 1
        if not buffer.count:
            self._buffers[buffer.host.allocation].remove(buffer)
            if not self._buffers[buffer.host.allocation]:
                del self._buffers[buffer.host.allocation]
        return not buffer.count

    def _find(self, item: Item, position: Position) -> tuple[Buffer, bool] | None:
        """An item's buffer and whether it is new, or None if the item needs none."""
        section = item.on_card
        wanted = item.alloc if item.alloc is not None and item.alloc_if else section.span
        if item.into and item.into.bytes.size < item.data.bytes.size:
            message = (
                f"{item.data.name} has {item.data.bytes.size} bytes, but `into` only "
                f"{item.into.bytes.size}. Make the destination at least as large."
            )
            raise ProgramError("into-too-small", position, message)
        if item.direction == "nocopy" and not (item.alloc_if or item.free_if):
            return None
        buffer, created = self.overlapping(section.allocation, wanted), False
        if item.rule != "pragma" and not (wanted and (buffer or item.alloc_if)):
            return None  # OpenMP passes over empty and unmapped data
        if item.alloc_if:
            buffer, created = self._allocate(item, wanted, buffer, position), buffer is None
        elif buffer is None or buffer.span.start > wanted.start:
            message = (
                f"{section.name} has no buffer on card {self._card}: it was never allocated there, "
                "or has been freed. Allocate it with alloc_if true, and keep it with free_if false."
            )
            raise ProgramError("not-on-card", position, message)
        copied = section.bytes.first(item.data.bytes.size).span
        if item.direction != "nocopy" and copied and not _contains(buffer.span, copied):
            message = (
                f"Bytes {copied.start} to {copied.stop} of {section.name} are to be copied, but "
                f"line {buffer.position.line} allocated {buffer.span.start} to {buffer.span.stop}. "
                "Allocate more, or copy less."
            )
            raise ProgramError("exceeds-allocation", position, message)
        return buffer, created

    def _allocate(
        self, item: Item, wanted: range, old: Buffer | None, position: Position
    ) -> Buffer:
        section = item.on_card
        if not wanted:
            message = (
                f"A buffer of no bytes cannot be allocated for {section.name} (early runtimes let "
                "it pass). To reach a kept buffer with a length of 0, make alloc_if and free_if "
                "false."
            )
            raise ProgramError("empty-allocation", position, message)
        if old and not _contains(old.span, wanted):
            message = (
                f"{section.name} overlaps the buffer that line {old.position.line} allocated, and "
                "does not fit inside it. Free that one first, or allocate the whole range there."
            )
            raise ProgramError("overlapping-allocation", position, message)
        if old:
            old.count += 1
            return old
        offset = (section.allocation.offset + wanted.start) % PAGE
        offset = 0 if item.align and offset % item.align else offset
        memory = section.allocation.twin(section.name, len(wanted), offset)
        is_mkls = position.file == LIBRARY_FILE
        page = LARGE_PAGE if is_mkls or len(wanted) >= self._large_pages_from else PAGE
        buffer = Buffer(section, wanted, memory, page, position)
        self.add(buffer)
        return buffer


def _contains(outer: range, inner: range) -> bool:
    return outer.start <= inner.start and inner.stop <= outer.stop
