"""Presents a thread of a C program to the library function that it has called."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Set
from pathlib import Path
from typing import TypeVar

import numpy as np

from simphi.diagnostics import InputError, Position, ProgramError, Severity, refusal
from simphi.execute.memory.allocation import UNKNOWN_BYTE
from simphi.execute.memory.byteset import ByteSet, Use
from simphi.execute.program import unknown
from simphi.execute.program.arena import Arena
from simphi.execute.program.heap import Block, describe
from simphi.execute.program.protocol import ANY_SIDE, Flag, Word
from simphi.languages import is_fortran, unsupported_id, worded
from simphi.offload.journal import MOST_OUTPUT
from simphi.offload.tape import notice
from simphi.runtime.native import clock
from simphi.runtime.native.program_thread import ProgramThread
from simphi.trace.serial import LibraryUse
from simphi.trace.storage import PAGE

State = TypeVar("State")

_FAST = "mcdram"
_WHO = "This call"


class LibraryCaller:
    """One call of a library routine: the `libc.caller.Caller` that it is given."""

    def __init__(
        self, thread: ProgramThread, position: Position, routine: str | None = None
    ) -> None:
        """What the call does is charged to the `routine`, if there is one."""
        self.thread, self.position, self._routine = thread, position, routine
        self.run, self.image, self._heap = thread.run, thread.image, thread.run.heap

    @property
    def variables(self) -> Mapping[str, str]:
        return self.image.teams.environment.variables

    @property
    def folder(self) -> Path:
        return self.run.outside.folder

    @property
    def processors(self) -> int:
        return self.image.teams.machine.cores * self.image.teams.machine.threads_per_core

    def spend(self, calls: int = 0, characters: int = 0, copied: int = 0) -> None:
        """Enters the routine's own instructions in the thread's serial work."""
        if routine := self._routine:
            library = self.thread.native.library
            old = library.get(routine, LibraryUse())
            library[routine] = LibraryUse(
                old.calls + calls, old.characters + characters, old.copied + copied
            )

    def moved(self, pointer: int, size: int, stores: bool) -> None:
        """The routine has read or written these bytes."""
        self.spend(copied=size)
        if self._routine and not self.run.is_reference:
            self.run.follower.sweep(self.thread.native, self._routine, pointer, size, stores)

    def cleared(self, pointer: int, size: int) -> None:
        if block := self._heap.at(pointer):
            block.flag(Flag.UNSET, False)
        if pointer and size < self.image.teams.machine.library_calls.maps_pages_from:
            self.moved(pointer, size, stores=True)

    def _reach(self, pointer: int, size: int) -> tuple[Block, range]:
        block = self.thread.reach(pointer, size, _WHO, self.position)
        if block.is_blank:
            self.run.memory.back(block, None, self.position)
        return block, range(pointer - block.pointer, pointer - block.pointer + size)

    def read(self, pointer: int, size: int, may_be_unknown: bool = False) -> bytes:
        if not size:
            return b""
        block, span = self._reach(pointer, size)
        if block.unknown and (lost := block.unknown & ByteSet.of(span)):
            self.run.memory.need_values()
            if not may_be_unknown:
                raise unknown.depends(_WHO, self.position, self.run.region_runs.cause)
            lost.write(block.data, UNKNOWN_BYTE)
            message = "Values that were only timed are written here, as NaN or -1."
            self.say("warning", "unknown-values", message)
        self.thread.checks.note(block, Use(read=ByteSet.of(span), exact=False), self.position)
        self.moved(pointer, size, stores=False)
        return block.data[span.start : span.stop].tobytes()

    def check_writable(self, block: Block) -> None:
        if block.is_read_only:
            message = f"{_WHO} writes to {describe(block)}, which is constant."
            raise ProgramError("read-only", self.position, message)

    def write(self, pointer: int, data: bytes) -> None:
        if not data:
            return
        block, span = self._reach(pointer, len(data))
        self.check_writable(block)
        block.data[span.start : span.stop] = np.frombuffer(data, np.uint8)
        self.moved(pointer, len(data), stores=True)
        block.mark_set(span)
        if block.unknown:
            block.unknown -= ByteSet.of(span)
        self.thread.checks.note(block, Use(written=ByteSet.of(span)), self.position)

    def string(self, pointer: int, most: int | None = None) -> bytes:
        if most == 0:
            return b""
        block, span = self._reach(pointer, 1)
        rest = block.data[span.start :][: MOST_OUTPUT if most is None else most]
        length = rest[:256].tobytes().find(0)
        if length < 0:
            length = len(rest) if rest.all() else int(rest.argmin())
        if length == len(rest) != most:
            message = f"{_WHO} finds no 0 to end the string in {describe(block)}."
            raise ProgramError("out-of-bounds", self.position, message)
        return self.read(pointer, length)

    def peek(self, pointer: int, most: int) -> bytes:
        block, span = self._reach(pointer, 1)
        return block.data[span.start :][:most].tobytes().partition(b"\0")[0]

    def allocate(self, size: int, align: int = 16, is_shared: bool = False) -> int:
        processor, needed = self.image.processor, self.image.data_size + size
        processor.most_data = max(processor.most_data, needed)
        if needed > processor.capacity:
            self.say(
                "warning",
                "out-of-memory",
                f"There is no room for {size:,} bytes, so the result is NULL.",
            )
            return 0
        machine, side = self.image.teams.machine, ANY_SIDE if is_shared else self.image.number
        if side not in self._heap.arenas:
            self._heap.arenas[side] = Arena(self._heap.reserve, machine)
        align = max(align, machine.line_size * is_shared)
        address = self._heap.arenas[side].allocate(
            size, align, int(self.thread.native.state[Word.THREAD])
        )
        name = f"the block from line {self.position.line}"
        block = Block(name, size, address % PAGE, address=address)
        self._heap.enter(block, side, self.position)
        if is_shared:
            self.run.memory.share(block)
        else:
            block.leave_unset()
        return block.pointer

    def fast_room(self) -> float:
        image = self.image
        notice(self.run.runtime.env)
        image.fast_blocks = [block for block in image.fast_blocks if not block.freed_at]
        room = image.teams.team(0).memory.room_in(_FAST)
        return room - sum(block.size for block in image.fast_blocks)

    def make_fast(self, pointer: int) -> None:
        block = self._own_block(pointer)
        if block.size > self.fast_room():
            where = worded(self.position.file, "malloc would put it", "it would without `fastmem`")
            message = f"No flat MCDRAM is left for this block, so it lies where {where}."
            self.say("warning", "no-mcdram", message)
            return
        block.memory = _FAST
        self.image.fast_blocks.append(block)
        if self.image.teams.memory is None:
            plain = worded(self.position.file, "malloc", "`allocate`")
            message = (
                f"By default, {plain} uses MCDRAM too if all the data fit. "
                "To see what asking for MCDRAM changes, set `memory: ddr`."
            )
            self.say("note", "all-in-mcdram", message)

    def _own_block(self, pointer: int) -> Block:
        block = self._heap.at(pointer)
        if block and block.freed_at:
            message = (
                f"{describe(block).capitalize()} was freed already, at line {block.freed_at.line}."
            )
            raise ProgramError("double-free", self.position, message)
        block = self._heap.reach(pointer, 0, self.image.number, _WHO, self.position)
        if block.kind != "heap" or pointer != block.pointer:
            message = f"This frees a pointer into {describe(block)}, which no allocator returned."
            if block.kind == "buffer" and is_fortran(self.position.file):
                message = (
                    f"This would deallocate {describe(block)}. "
                    "An array that the host has sent keeps its shape on the card."
                )
            raise ProgramError("bad-free", self.position, message)
        return block

    def release(self, pointer: int) -> None:
        block = self._own_block(pointer)
        if block.number in self.run.memory.watched:
            clock.settle(self.thread, self.position)
        self.run.memory.free(block, self.image.number, self.position)

    def resize(self, pointer: int, size: int) -> int:
        old = self._own_block(pointer)
        if moved := self.allocate(size):
            kept, new = ByteSet.of(range(min(size, old.size))), self._own_block(moved)
            new.receive(kept, old, kept)
            if size > old.size:
                new.leave_unset()
                new.mark_set(range(old.size))
            if old.size < self.image.teams.machine.library_calls.maps_pages_from:
                self.moved(pointer, kept.size, stores=False)
                self.moved(moved, kept.size, stores=True)
            self.release(pointer)
        return moved

    def constant(self, data: bytes) -> int:
        return self.image.constant(data, self.position)

    def time(self) -> float:
        return self.run.timers.shown(clock.reading(self.thread, self.position))

    def cpu_time(self) -> float:
        return self.time() + self.run.wakings.surplus(
            self.thread.wait, self.image.processor.surplus_seconds
        )

    @property
    def clock(self) -> float:
        return self.image.teams.machine.clock

    @property
    def threads_from(self) -> int:
        return int(self.image.teams.machine.library_calls.threads_from)

    @property
    def stdin(self) -> Iterator[bytes] | None:
        if terminal := self.run.outside.terminal:
            return terminal.lines()
        return None if (data := self.run.outside.stdin) is None else iter([data])

    @property
    def hidden_variables(self) -> Set[str]:
        return self.run.outside.terminal.hidden if self.run.outside.terminal else frozenset()

    @property
    def hardware_thread(self) -> int:
        team, thread = self.image.teams, self.thread
        cores = team.placement(thread.team_size).cores
        number = thread.seat % len(cores)
        earlier = sum(core == cores[number] for core in cores[:number])
        return (
            int(cores[number]) * team.machine.threads_per_core
            + earlier % team.machine.threads_per_core
        )

    @property
    def host_name(self) -> str:
        number = self.image.number - bool(self.run.runtime.cards)
        return f"simphi-mic{number}" if self.image.teams.machine.link else "simphi"

    def sleep(self, seconds: float) -> None:
        clock.settle(self.thread, self.position)
        sleeping = self.image.processor.sleep(self._routine or "sleep", seconds)
        self.run.runtime.block(sleeping, "time to pass", self.position)

    def print(self, data: bytes, is_error: bool = False) -> None:
        self.run.print(data, self.position, is_error)

    def say(self, severity: Severity, id: str, message: str) -> None:
        self.run.runtime.journal.say(severity, id, self.position, message)

    def unsupported(self, message: str) -> InputError:
        return refusal(unsupported_id(self.position.file), self.position, message)

    def state(self, kind: Callable[[], State]) -> State:
        return self.run.state(kind)
