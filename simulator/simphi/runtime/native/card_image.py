"""Keeps a card's copies of a C program's variables, and the pointers to its buffers.

A global has its copy from the start. A variable that travels by value gets one at its first
offload, and keeps it for as long as the variable lives on the host.
"""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from simphi.diagnostics import Position
from simphi.execute.memory.allocation import checksum
from simphi.execute.memory.byteset import ByteSet
from simphi.execute.program.binary import Binary
from simphi.execute.program.heap import Block
from simphi.execute.program.log import Usage
from simphi.ir.program import LIBRARY_FILE
from simphi.offload.card import Card
from simphi.offload.clauses import Section
from simphi.offload.table import Buffer
from simphi.runtime.native.process_image import ProcessImage
from simphi.trace.storage import PAGE


class CardImage(ProcessImage):
    """The program as it is loaded on one card."""

    def __init__(self, on_host: ProcessImage, binary: Binary, card: Card) -> None:
        super().__init__(on_host.memory, binary, card, on_host.globals)
        self.card = card
        self.buffers: dict[int, Buffer] = {}  # by the row of their memory
        self._copies: dict[tuple[Block, range], Buffer] = {}  # of variables, in the table or not
        self.linked: dict[Block, int] = {}  # the host's globals, with how often each is mapped
        self._mirrors: set[Buffer] = set()  # the globals that only the host has stored to
        for symbol, found in self.binary.image.globals.items():
            host, whole = on_host.globals.get(symbol), range(found.size)
            if (
                host
                and host.size == found.size > 0
                and not (found.shared or symbol.startswith('"'))
            ):
                buffer = self._copy(host, whole, self.globals[symbol], found.position)
                buffer.defined = ByteSet.of(range(0) if found.is_local else whole)
                self.linked |= {host: 0} if found.is_linked else {}
                if found.position.file != LIBRARY_FILE and not found.is_thread_local:
                    self._mirrors.add(buffer)
                if found.on_cards:
                    self.keep(buffer)

    @property
    def data_size(self) -> int:
        return super().data_size + self.card.table.used

    def _copy(self, host: Block, span: range, memory: Block, position: Position) -> Buffer:
        buffer = Buffer(
            Section.of(host.name, host, span), span, memory, PAGE, position, lasting=True
        )
        self._copies[host, span] = self.buffers[memory.number] = buffer
        return buffer

    def check_global(
        self, buffer: Buffer, usage: Usage, listed: Collection[Block], offload: Position
    ) -> None:
        """Warns of a read of the card's own copy of a global that the host has changed since.

        If the library reads it, the warning is at the line of the `offload`.
        """
        host, read = buffer.host.allocation, usage.use.read
        assert isinstance(host, Block)
        if usage.use.written or usage.writes_unseen:
            self._mirrors.discard(buffer)
        if buffer not in self._mirrors or host in listed or not read:
            return
        is_pointer = host.size == 8 and self.memory.heap.at(int(host.data.view(np.int64)[0]))
        if not is_pointer and checksum(host, read) != checksum(buffer.memory, read):
            journal = self.memory.runtime.journal
            fix = journal.worded(
                f"List it, as in in({host.name}).", f"Send it with `target update to({host.name})`."
            )
            message = (
                f"The card reads its own copy of '{host.name}', which lacks the host's changes. "
                f"{fix}"
            )
            position = offload if usage.position.file == LIBRARY_FILE else usage.position
            journal.say("warning", "stale-global", position, message)

    def keep(self, buffer: Buffer) -> None:
        """Enters a global's copy in the table, which then counts its memory."""
        self.memory.heap.used[self.number] -= buffer.memory.size
        self.card.table.add(buffer)

    def copy_of(self, host: Block, span: range, position: Position) -> Buffer:
        """The card's copy of a variable that travels by value. It lasts as long as the variable."""
        if (host, span) not in self._copies:
            memory = Block(host.name, len(span), kind="buffer")
            self._copy(host, span, self.memory.heap.enter(memory, self.number, position), position)
        return self._copies[host, span]

    def pointer_to(self, buffer: Buffer, offset: int) -> int:
        """The card's pointer for a byte of the host's allocation, be it in the buffer or not."""
        memory = buffer.memory
        assert isinstance(memory, Block)
        if not memory.number:
            self.memory.heap.enter(memory, self.number, buffer.position)
            self.buffers[memory.number] = buffer
        return memory.pointer + offset - buffer.span.start

    def sweep(self) -> None:
        """Forgets what has been freed, and frees the copies of locals that have ended."""
        for number, buffer in list(self.buffers.items()):
            host, memory = buffer.host.allocation, buffer.memory
            assert isinstance(host, Block) and isinstance(memory, Block)
            if buffer.lasting and not host.is_alive and host not in self.memory.runtime.in_flight:
                if self._copies.pop((host, buffer.span), None) is not buffer:
                    self.card.table.drop(buffer)
                memory.release()
            if not memory.is_alive:
                del self.buffers[number]
