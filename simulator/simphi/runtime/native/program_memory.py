"""Holds a running C program's memory, and marks the blocks that an offload makes risky to touch."""

from __future__ import annotations

from simphi.diagnostics import Position, ProgramError
from simphi.execute import budget
from simphi.execute.memory.byteset import ByteSet
from simphi.execute.program.catalog import Catalog, Nest
from simphi.execute.program.heap import Block, Heap
from simphi.execute.program.protocol import Flag
from simphi.languages import worded
from simphi.offload.runtime import Runtime
from simphi.units import format_bytes


class ValuesNeeded(Exception):
    """The run has to start again: not thrifty, but patient."""


class ProgramMemory:
    """The heap of the host and of all the cards, with what the offload runtime knows of it."""

    def __init__(self, runtime: Runtime, catalog: Catalog, is_thrifty: bool) -> None:
        """A thrifty run only times what fills large arrays, in the hope that nothing needs them."""
        self._is_thrifty, self._has_saved = is_thrifty, False
        self.runtime, self.catalog, self.heap = runtime, catalog, Heap(catalog)
        self.watched: dict[int, Block] = {}  # host memory whose use could be a mistake now
        self.awaited: set[Block] = set()  # variables that asynchronous offloads return
        self.shared: dict[int, Block] = {}  # _Cilk_shared, by row

    @property
    def is_short_of_memory(self) -> bool:
        self._has_saved |= self._is_thrifty and self.heap.backed > budget.THRIFTY_BYTES
        return self._has_saved or self.heap.backed > budget.PROGRAM_BYTES

    def need_values(self) -> None:
        """The program has come to use a value that is unknown."""
        if self._has_saved:
            raise ValuesNeeded

    def back(self, block: Block, region: Nest | None, position: Position) -> None:
        """Gives a large allocation real memory. A countable region will be abandoned instead."""
        is_abandoned = region and region.facts.countable
        if self.heap.backed + block.size > budget.MAPPED_BYTES and not is_abandoned:
            limit = format_bytes(budget.MAPPED_BYTES)
            message = f"The program uses arrays of more than {limit} in all. Make it smaller."
            raise ProgramError("too-much-data", position, message)
        block.data  # noqa: B018

    def share(self, block: Block) -> None:
        self.shared[block.number] = block
        self.runtime.shared.add(block, block)

    def free(self, block: Block, side: int, position: Position) -> None:
        """Ends a block on behalf of the current thread, whose time must have caught up."""
        runtime = self.runtime
        if block.number in self.watched:
            step, whole = runtime.threads.step("the host", position), ByteSet.of(range(block.size))
            runtime.contents.access(step, block, whole, "frees", block.name)
        for card in runtime.cards if not side else ():
            if card.table.overlapping(block, range(block.size)):
                free_if = worded(position.file, "free_if(1).", "free_if(.true.).")
                message = (
                    f"{block.name} is freed while card {card.number} keeps a buffer for it, which "
                    "a later block at the same address would get. Free that first, with "
                ) + runtime.journal.worded(free_if, "`target exit data`.")
                runtime.journal.say("warning", "freed-while-mapped", position, message)
        self.shared.pop(block.number, None)
        block.freed_at = position
        self.heap.free(block)

    def update_watched(self) -> None:
        """Marks the risky blocks anew. Call it when what is in flight or unreturned changes."""
        concerned = (*self.runtime.in_flight, *self.runtime.contents.unreturned, *self.awaited)
        now = {b.number: b for b in concerned if isinstance(b, Block) and b.is_alive}
        for number, block in (self.watched | now).items():
            block.flag(Flag.WATCHED, number in now)
        self.watched, self.awaited = now, {block for block in self.awaited if block.is_alive}
