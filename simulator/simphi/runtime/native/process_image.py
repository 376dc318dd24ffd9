"""Loads a C program on the host or on one card: its globals, and its stacks' and teams' sizes."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Protocol

import numpy as np

from simphi.diagnostics import Position, ProgramError
from simphi.execute.memory.allocation import origin
from simphi.execute.program.binary import Binary
from simphi.execute.program.catalog import Words
from simphi.execute.program.heap import Block, lazy_zeros
from simphi.execute.program.protocol import (
    ANY_SIDE,
    FUNCTION_ROW,
    MOST_LOCKS,
    THREAD_LOCAL,
    Flag,
    LockColumn,
    TableColumn,
)
from simphi.ir.program import Global
from simphi.machine.placement import MAX_THREADS
from simphi.offload.processor import Processor
from simphi.runtime.native.controls import Controls
from simphi.runtime.native.program_memory import ProgramMemory

HOST_STACK, CARD_STACK, TEAM_STACK = 8 * 2**20, 12 * 2**20, 4 * 2**20
_SMALLEST_STACK, _LARGEST_STACK = 2**14, 2**30


class Sized(Protocol):
    size: int


class ProcessImage:
    """The program as it is loaded on the host, or on one card."""

    def __init__(
        self,
        memory: ProgramMemory,
        binary: Binary,
        processor: Processor,
        host_globals: dict[str, Block],
        stack_size: int | None = None,
    ) -> None:
        self._first_stack = stack_size or HOST_STACK
        self.memory, self.binary, self.processor = memory, binary, processor
        self.number, self.teams = processor.side, processor.teams
        variables = self.teams.environment.variables
        self.controls = Controls.of(variables)  # of its first thread, from one offload to the next
        self.locks = (
            lazy_zeros(8 * MOST_LOCKS * len(LockColumn)).view(np.int64).reshape(MOST_LOCKS, -1)
        )
        self._team_stack = 0  # bytes, if the program has chosen them
        self.inner_teams: list[Sized] = []  # those that are running inside others
        self._own_symbols: dict[Hashable, Words] = {}
        self._constants: dict[bytes, int] = {}
        self.fast_blocks: list[Block] = []  # from hbw_malloc
        self.globals: dict[str, Block] = {}
        self.symbols = origin(FUNCTION_ROW) + np.arange(len(memory.catalog.symbols))
        self._thread_local = [x for x in binary.image.globals.values() if x.is_thread_local]
        self._load_globals(host_globals)

    def _load_globals(self, host_globals: dict[str, Block]) -> None:
        memory, numbers, own = self.memory, self.memory.catalog.symbols, []
        for symbol, found in self.binary.image.globals.items():
            if found.shared and self.number and symbol in host_globals:
                block = host_globals[symbol]
            else:
                block = Block(found.name, found.size, kind="global")
                memory.heap.enter(block, ANY_SIDE if found.shared else self.number, found.position)
                own.append((block, found))
                if found.shared:
                    memory.share(block)
            self.globals[symbol], self.symbols[numbers[symbol]] = block, block.pointer
        for block, found in own:
            self._initialize(block, found)

    def _initialize(self, block: Block, found: Global) -> None:
        if found.data:
            block.data[: len(found.data)] = np.frombuffer(found.data, np.uint8)
        for offset, target, distance in found.pointers:
            pointer = self.symbols[self.memory.catalog.symbols[target], None] + distance
            block.data[offset : offset + 8] = pointer.view(np.uint8)
        block.flag(Flag.READ_ONLY, found.read_only)
        if found.is_thread_local:
            self.memory.heap.table[block.number, TableColumn.SERIAL] = THREAD_LOCAL

    def symbols_of(self, thread: Hashable) -> Words:
        """With a thread's own copies of the thread-local variables, which last the whole run."""
        if self._thread_local and thread not in self._own_symbols:
            symbols = self._own_symbols[thread] = self.symbols.copy()
            for found in self._thread_local:
                block = Block(found.name, found.size, kind="global")
                self._initialize(self.memory.heap.enter(block, self.number, found.position), found)
                symbols[self.memory.catalog.symbols[found.symbol]] = block.pointer
        return self._own_symbols.get(thread, self.symbols)

    @property
    def data_size(self) -> int:
        return self.memory.heap.used[self.number]

    @property
    def processors(self) -> int:
        """Hardware threads, without those that the offload runtime keeps for itself."""
        return (self.teams.machine.cores - bool(self.number)) * self.teams.machine.threads_per_core

    def set_stack(self, size: int) -> None:
        self._team_stack = max(size, _SMALLEST_STACK)

    def stack_bytes(self, in_team: bool) -> int:
        size = self._team_stack or self.teams.environment.size("OMP_STACKSIZE") or TEAM_STACK
        if not in_team:
            on_card = self.memory.runtime.environment.size("MIC_STACKSIZE") or CARD_STACK
            size = on_card if self.number else self._first_stack
        return min(size, _LARGEST_STACK)

    def default_threads(self, controls: Controls) -> int:
        return controls.threads or len(self.teams.placement().cores)

    def team_size(self, asked: int, controls: Controls, position: Position) -> int:
        threads = asked or self.default_threads(controls)
        if threads > MAX_THREADS <= controls.thread_limit:
            message = f"A team of {threads:,} threads is beyond the limit of {MAX_THREADS:,}."
            raise ProgramError("too-many-threads", position, message)
        return min(threads, controls.thread_limit)

    def constant(self, data: bytes, position: Position) -> int:
        if data not in self._constants:
            block = self.memory.heap.enter(
                Block("a string", len(data), kind="global"), self.number, position
            )
            block.data[:] = np.frombuffer(data, np.uint8)
            self._constants[data] = block.pointer
        return self._constants[data]
