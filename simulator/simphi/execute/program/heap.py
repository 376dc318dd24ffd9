"""A running program's memory: one table of the allocations of the host and of all the cards.

A pointer names its allocation's row, so generated code checks an access with one look at the table.
Each allocation also has an address among all the program's data, which only the caches see.
"""

from __future__ import annotations

import ctypes
import mmap
import re
import zlib
from collections import Counter, defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from simphi.diagnostics import Position, ProgramError
from simphi.execute import budget
from simphi.execute.memory.allocation import OFFSET_BITS, Allocation, origin
from simphi.execute.memory.byteset import NOTHING, Bytes, ByteSet
from simphi.execute.program.arena import Arena, usable_size
from simphi.execute.program.catalog import Catalog
from simphi.execute.program.protocol import (
    ANY_SIDE,
    DEVICE_ONLY,
    FUNCTION_ROW,
    ROWS,
    SHADOW_BYTES,
    TRACKED_ACCESSES,
    VARIABLE_BYTES,
    Flag,
    RowPool,
    TableColumn,
)
from simphi.languages import worded
from simphi.trace.storage import PAGE

LAZY_FROM = 2**20  # bytes from which an allocation gets real memory only when it is used
MOST_BLOCKS = 500_000  # alive at once
_ALIGN = 256  # of blocks that are not from malloc, so that no line of any size holds two
_SPARE = 32  # bytes of real memory after a small block, into which it may be widened
# Windows has no flags and needs none. The portable ACCESS_COPY would reserve each page twice there.
_PRIVATE: dict[str, Any] = (
    {"flags": mmap.MAP_PRIVATE | getattr(mmap, "MAP_NORESERVE", 0)}
    if hasattr(mmap, "MAP_PRIVATE")
    else {}
)


def lazy_zeros(size: int, is_dense: bool = False) -> Bytes:
    """Its pages take no memory until they are written. Large ones are faster, if it `is_dense`."""
    try:
        memory = mmap.mmap(-1, size, **_PRIVATE)
    except OSError as error:
        raise MemoryError from error
    if is_dense and hasattr(mmap, "MADV_HUGEPAGE"):
        with suppress(OSError):
            memory.madvise(mmap.MADV_HUGEPAGE)
    return np.frombuffer(memory, np.uint8)


_SMALLEST_ARRAY, _SAMPLED = 512, 2**14  # bytes; a smaller one may well hold a timer's readings


@dataclass(eq=False)
class Block(Allocation):
    """An allocation with a row in the table."""

    heap: Heap | None = None
    kind: str = "heap"  # or global, local, buffer
    position: Position | None = None  # where it was made
    side: int = 0
    number: int = 0  # of its row; 0 while it has none
    serial: int = 0  # of a local
    freed_at: Position | None = None
    _unknown: ByteSet = NOTHING
    _shadow: Bytes | None = None  # a byte for each, which is 1 once it is set

    @cached_property
    def data(self) -> Bytes:
        if self.size < LAZY_FROM:
            return np.zeros(self.size + _SPARE, np.uint8)[: self.size]
        assert self.heap
        data = lazy_zeros(self.size + self.offset, self.size < budget.CHECK_BYTES)[self.offset :]
        self.heap.backed += self.size
        if self.number:
            self.heap.table[self.number, TableColumn.TO_REAL] = data.ctypes.data - self.pointer
            self.flag(Flag.UNBACKED, False)
        return data

    @property
    def pointer(self) -> int:
        return origin(self.number) + self.offset

    @property
    def is_alive(self) -> bool:
        assert self.heap
        row = self.heap.table[self.number]
        return bool(row[TableColumn.HIGH]) and (
            self.kind != "local" or row[TableColumn.SERIAL] == self.serial
        )

    @property
    def unknown(self) -> ByteSet:
        return self._unknown

    @unknown.setter
    def unknown(self, part: ByteSet) -> None:
        if part and self.heap:
            self.heap.catalog.need_full_code()
        self._unknown = part
        self.flag(Flag.UNKNOWN, bool(part))

    @property
    def is_read_only(self) -> bool:
        assert self.heap
        return bool(self.heap.table[self.number, TableColumn.FLAGS] & int(Flag.READ_ONLY))

    def flag(self, flag: Flag, on: bool) -> None:
        if self.heap and self.number and self.is_alive:
            flags = self.heap.table[self.number, TableColumn.FLAGS]
            self.heap.table[self.number, TableColumn.FLAGS] = (
                flags | int(flag) if on else flags & ~int(flag)
            )

    def leave_unset(self) -> None:
        """From now on, the run looks for reads of the bytes that nothing has set."""
        assert self.heap
        row, budget = self.heap.table[self.number], self.heap.pool[RowPool.TRACKED]
        if budget > 0 and self.size <= SHADOW_BYTES:
            self._shadow = np.zeros(self.size + _SPARE, np.uint8)
            row[TableColumn.TO_SHADOW] = self._shadow.ctypes.data - self.pointer
        row[TableColumn.UNSET] = self.size
        row[TableColumn.FLAGS] |= Flag.UNSET

    def mark_set(self, span: range) -> None:
        """Records that these bytes have values, after a routine in Python has written them."""
        assert self.heap
        row = self.heap.table[self.number]
        if row[TableColumn.FLAGS] & int(Flag.UNSET) and row[TableColumn.TO_SHADOW]:
            ctypes.memset(int(row[TableColumn.TO_SHADOW]) + self.pointer + span.start, 1, len(span))
            row[TableColumn.UNSET] -= row[TableColumn.UNSET] == self.size  # no longer all of it
        else:
            self.flag(Flag.UNSET, False)

    def twin(self, name: str, size: int, offset: int) -> Block:
        return Block(name, size, offset, heap=self.heap, kind="buffer")

    def receive(self, part: ByteSet, source: Allocation, source_part: ByteSet) -> None:
        assert isinstance(source, Block)
        self.flag(Flag.UNSET, False)
        lost = source.unknown & source_part
        if not (source.is_blank and self.is_blank) and lost.size < source_part.size:
            part.write(self.data, 0 if source.is_blank else source_part.read(source.data))
        if lost and part.runs == source_part.runs == 1:
            self.unknown = (self.unknown - part) | lost.shifted(
                part.span.start - source_part.span.start
            )
        elif lost or self.unknown:
            self.unknown = self.unknown | part if lost else self.unknown - part

    @property
    def is_blank(self) -> bool:
        return self.size >= LAZY_FROM and "data" not in vars(self)

    def release(self) -> None:
        if self.heap:
            self.heap.free(self)


class Digest(NamedTuple):
    checksum: int
    beginning: Bytes | None
    is_unknown: bool


class Heap:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.table = lazy_zeros(8 * ROWS * len(TableColumn)).view(np.int64).reshape(ROWS, -1)
        self.pool = np.zeros(len(RowPool), np.int64)
        self.pool[RowPool.FRESH] = FUNCTION_ROW + 1
        self.pool[RowPool.TRACKED] = TRACKED_ACCESSES
        self.blocks: dict[int, Block] = {}  # by row: the living, and the freed until it is reused
        self._families: dict[object, dict[int, Block]] = defaultdict(dict)  # by line and side
        self.changes = 0  # blocks that have been entered
        self._freed: deque[int] = deque()
        self.used: Counter[int] = Counter()  # bytes of each side
        self.digests: dict[Position | None, list[Digest]] | None = None  # set it to have them kept
        self._end = PAGE  # of the addresses that have been given out
        self.arenas: dict[int, Arena] = {}  # of each side
        self.backed = 0  # bytes of large allocations that have real memory

    def enter(self, block: Block, side: int, position: Position) -> Block:
        """Gives it a row. Those of freed blocks are reused last, to catch old pointers."""
        if self.pool[RowPool.FRESH] < MOST_BLOCKS:
            number, self.pool[RowPool.FRESH] = (
                int(self.pool[RowPool.FRESH]),
                self.pool[RowPool.FRESH] + 1,
            )
        elif self._freed:
            number = self._freed.popleft()
        else:
            message = f"A program may have {MOST_BLOCKS:,} allocations at once. Allocate in arrays."
            raise ProgramError("too-much-data", position, message)
        block.heap, block.side, block.number, block.position = self, side, number, position
        low, flags = (
            block.pointer,
            Flag.UNKNOWN * bool(block.unknown) | Flag.UNBACKED * block.is_blank,
        )
        to_real = 0 if block.is_blank else block.data.ctypes.data - low
        if block.kind != "heap":  # the allocator has placed the others
            block.address = self.reserve(block.size, _ALIGN, block.offset)
        block.is_demand_paged = block.kind in ("heap", "global")
        is_variable = block.kind != "heap" and block.size <= VARIABLE_BYTES
        to_flat = 0 if is_variable else block.address - low
        self.table[number, : TableColumn.LOCAL] = (
            low,
            low + block.size,
            to_real,
            to_flat,
            side,
            flags,
            0,
            0,
            0,
        )
        self.table[number, TableColumn.SERIAL] = 0
        self.blocks[number], self.changes = block, self.changes + 1
        if block.kind == "heap":
            self._families[position, side][number] = block
        self.used[side] += block.size * (block.kind != "buffer")
        return block

    def reserve(self, size: int, align: int = PAGE, offset: int = 0) -> int:
        """The address of so many bytes among all the program's data, `offset` past a boundary."""
        address = self._end + (offset - self._end) % align
        self._end = address + size
        return address

    def digest(self, block: Block) -> None:
        """Notes what an array of the host holds at the end of its life."""
        is_array = block.size >= _SMALLEST_ARRAY and block.kind in ("heap", "global")
        if self.digests is not None and is_array and block.side <= 0 and not block.hollow:
            has_values = not (block.is_blank or block.unknown) and block.data.any()
            sample = block.data[:_SAMPLED].copy() if has_values else None
            checksum = zlib.crc32(block.data.data) if has_values else 0
            self.digests.setdefault(block.position, []).append(
                Digest(checksum, sample, bool(block.unknown))
            )

    def free(self, block: Block) -> None:
        self.digest(block)
        self.backed -= block.size * (block.size >= LAZY_FROM and not block.is_blank)
        if block.number:
            self.table[block.number, TableColumn.HIGH] = 0
            self.used[block.side] -= block.size * (block.kind != "buffer")
            self._freed.append(block.number)
            if block.kind == "heap":
                del self._families[block.position, block.side][block.number]
                self.arenas[block.side].release(block.address, block.size)
            self.blocks[block.number] = Block(
                block.name, block.size, block.offset, None, True, self, block.kind, block.position,
                block.side, block.number, freed_at=block.freed_at, address=block.address,
            )  # fmt: skip

    def at(self, pointer: int) -> Block | None:
        """The allocation that a pointer belongs to, even if it has ended."""
        number = pointer >> OFFSET_BITS
        if not FUNCTION_ROW < number < ROWS:
            return None
        block = self.blocks.get(number)
        if not self.table.item(number, TableColumn.LOCAL):
            return block
        row = self.table[number, : TableColumn.BELOW].tolist()
        low, high, to_real, to_flat, side, *_, local, serial = row
        if not (block and block.serial == serial):
            origin_of, size = self.catalog.local(local), max(high - low, 0)
            block = self.blocks[number] = Block(
                origin_of.name, size, low - origin(number), None, False, self, "local",
                origin_of.position, side, number, serial, address=low + to_flat,
            )  # fmt: skip
            memory = (ctypes.c_uint8 * size).from_address(low + to_real)
            block.data = np.frombuffer(memoryview(memory), np.uint8)
        return block

    def reach(self, pointer: int, size: int, side: int, text: str, position: Position) -> Block:
        """The allocation that holds these bytes. Anything else is the program's fault."""
        block = self.at(pointer)
        if block is None:
            what = (
                "a null pointer" if -(2**32) < pointer < 2**32 else "a pointer that leads nowhere"
            )
            hint = " On a card, a pointer has a value only once a clause has given it a buffer." * (
                side > 0
            )
            raise ProgramError("bad-pointer", position, f"{text} follows {what}.{hint}")
        name = describe(block)
        if not block.is_alive:
            ended = (
                f"was freed at line {block.freed_at.line}" if block.freed_at else "no longer exists"
            )
            raise ProgramError("use-after-free", position, f"{text} uses {name}, which {ended}.")
        if block.side not in (side, ANY_SIDE):
            raise _foreign(block, side, text, position)
        offset = pointer - block.pointer
        if offset < 0 or offset + size > block.size:
            place = (
                f"element {offset // size:,} of {block.size // size:,}, counted from 0"
                if size and offset % size == 0 and size <= 8
                else f"bytes {offset:,} to {offset + size:,} of {block.size:,}"
            )
            hint = " The card has only what `length` or the section named." * (
                block.kind == "buffer"
            )
            raise ProgramError(
                "out-of-bounds", position, f"{text} is outside {name}: it is {place}.{hint}"
            )
        return block

    def widen(self, pointer: int, size: int) -> bool:
        """Gives a small block its padding, if these bytes end there. Whether it did."""
        block = self.at(pointer)
        if not (block and block.kind == "heap" and block.size < LAZY_FROM - _SPARE):
            return False
        offset, usable = pointer - block.pointer, usable_size(block.size)
        if offset < 0 or offset + size > usable:
            return False
        self.used[block.side] += usable - block.size
        self.table[block.number, TableColumn.HIGH] = block.pointer + usable
        block.data, block.size = as_strided(block.data, (usable,)), usable
        block.flag(Flag.UNSET, False)
        return True

    def written_by(self, sites: range | list[int]) -> list[Block]:
        """The living allocations that one of these sites was the last to store to."""
        rows = self.table[: self.pool[RowPool.FRESH]]
        numbers = np.flatnonzero(
            np.isin(rows[:, TableColumn.WRITER], sites) & (rows[:, TableColumn.HIGH] != 0)
        )
        return [block for number in numbers.tolist() if (block := self.at(origin(number)))]

    def siblings(self, block: Block) -> list[Block]:
        """All that the same line has allocated, as the rows of a matrix are."""
        if block.kind != "heap":
            return [block]
        return list(self._families[block.position, block.side].values())


def describe(block: Block) -> str:
    if block.kind == "buffer":
        return f"the card's buffer of {block.name}"
    return block.name if " " in block.name else f"'{block.name}'"


def _foreign(block: Block, side: int, text: str, position: Position) -> ProgramError:
    if block.side == 0:
        array = match[0] if (match := re.match(r"[\w%]+", text)) else "p"
        fix = worded(
            position.file,
            "in(p : length(n)) or map(to: p[0:n]), or use _Offload_shared_malloc",
            f"in({array}) or map(to: {array})",
        )
        message = (
            f"{text} uses a host pointer on the card: it points at {describe(block)}. "
            f"Copy the data with {fix}."
        )
        return ProgramError("host-pointer", position, message)
    owner = "a card" if block.side == DEVICE_ONLY else f"card {block.side - 1}"
    here = f"card {side - 1}" if side else "the host"
    message = f"{text} uses, on {here}, a pointer into the memory of {owner}."
    return ProgramError("card-pointer", position, message)
