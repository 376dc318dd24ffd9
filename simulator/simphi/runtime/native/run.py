"""One run of a C program: what all its threads have in common."""

from __future__ import annotations

import codecs
import ctypes
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from threading import Event
from typing import Any, TypeVar

import numpy as np

from simphi.diagnostics import Position, ProgramError
from simphi.execute import budget
from simphi.execute.memory.byteset import ByteSet
from simphi.execute.program.binary import Build
from simphi.execute.program.catalog import Nest
from simphi.execute.program.heap import Block, Heap
from simphi.execute.program.log import Log
from simphi.execute.program.protocol import Answer, Flag, Hook, Word
from simphi.execute.program.region_runs import Visits
from simphi.execute.program.thread import Thread
from simphi.libc.caller import Exited
from simphi.offload.card import Card
from simphi.offload.journal import MOST_OUTPUT
from simphi.offload.openmp import OpenMP
from simphi.offload.runtime import Runtime
from simphi.runtime.native.access_log_checks import ALLOWANCE, Watch
from simphi.runtime.native.card_image import CardSide
from simphi.runtime.native.checkpoints import Checkpoints
from simphi.runtime.native.clock import Wakings
from simphi.runtime.native.process_image import Side
from simphi.runtime.native.program_thread import Strand
from simphi.runtime.native.weights import Weights
from simphi.units import format_bytes

State = TypeVar("State")


@dataclass(frozen=True)
class Surroundings:
    """What a run gets from outside."""

    argv: Sequence[str]  # with the program's name first
    folder: Path
    stack_limit: int  # the lowest address of this computer's own stack that code may use
    interrupted: Event
    loop_budget: int  # operations


class ProgramRun:
    def __init__(
        self,
        build: Build,
        runtime: Runtime,
        outside: Surroundings,
        checks: bool,
        real: ProgramRun | None = None,
    ) -> None:
        """Given the `real` run, this one is its reference."""
        self.build, self.catalog, self.runtime, self._outside = (
            build,
            build.catalog,
            runtime,
            outside,
        )
        self.name, self.folder = outside.argv[0], outside.folder
        self.is_reference, self.diagnoses = real is not None, real is None
        self.heap, self.weights = Heap(self.catalog), Weights(self.catalog)
        self.visits, self.openmp = (
            Visits(self.catalog, self.heap, outside.loop_budget),
            OpenMP(runtime),
        )
        self.checkpoints: Checkpoints = Checkpoints(
            self.catalog, self.heap, self.visits, real.checkpoints if real else None, checks
        )
        self.wakings: Wakings = real.wakings if real else Wakings()
        self.serials: Iterator[int] = count()
        self.phases: Counter[Position] = Counter()
        self.allowance = ALLOWANCE
        self.spare_logs: list[Log] = []
        self.watched: dict[int, Block] = {}  # host memory whose use could be a mistake now
        self.awaited: set[Block] = set()  # variables that asynchronous offloads return
        self.shared: dict[int, Block] = {}
        self.default_device: int | None = None
        self.end_s = 0.0
        self._frame_operations = 0
        self._strands: dict[int, Strand] = {}
        self._idle: dict[int, list[Thread]] = defaultdict(list)
        self._states: dict[Any, Any] = {}
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._hook = Hook(self._serve)
        self.catalog.reset()
        journal = runtime.journal
        self.host: Side = Side(
            self, 0, build.host, runtime.host, runtime.host_teams, journal.host_work
        )
        self.cards: dict[Card, CardSide] = {}

    def side_of(self, card: Card) -> CardSide:
        if card not in self.cards:
            self.cards[card] = CardSide(self, card)
        return self.cards[card]

    def main(self) -> int:
        """Runs the program, and returns its exit status."""
        position = self.host.binary.image.functions["main"].position
        try:
            return int(self.runtime.run(lambda: self._main(position), position))
        except Exited as exit:  # in another thread than the first
            self.end_s = self.runtime.env.now
            return exit.status
        finally:
            self._strands.clear()

    def _main(self, position: Position) -> int:
        strand = Strand(self.host, Watch(self, self.host), "host", "host")
        texts = [
            self.host.constant(text.encode(errors="replace") + b"\0", position)
            for text in self._outside.argv
        ]
        vector = self.host.constant(np.array([*texts, 0]).tobytes(), position)
        has_result = self.host.binary.image.functions["main"].result
        try:
            strand.call("main", [len(texts), vector, vector + 8 * len(texts)])
            is_known = has_result and not strand.state[Word.RESULT_UNKNOWN]
            status = strand.state[Word.RESULT] % 256 if is_known else 0
        except Exited as exit:
            status = exit.status % 256
        strand.settle(position)
        self.end_s = self.runtime.env.now
        return int(status)

    def _serve(self, address: int, event: int, subject: int, value: int) -> int:
        strand = self._strands[address]
        try:
            if self._outside.interrupted.is_set():
                raise KeyboardInterrupt
            return strand.serve(event, subject, value)
        except ProgramError as error:
            found = error.diagnostic
            strand.error = ProgramError(found.id, strand.blamed(found.position), found.message)
        except BaseException as error:  # it cannot pass through generated code
            strand.error = error
        strand.state[Word.HOOK] = 0
        return Answer.STOP

    # Threads

    def hire(self, strand: Strand, stack_bytes: int) -> Thread:
        idle, side = self._idle[stack_bytes], strand.side
        thread = idle.pop() if idle else Thread(stack_bytes)
        thread.reset(
            {
                Word.HOOK: ctypes.cast(self._hook, ctypes.c_void_p).value or 0,
                Word.SIDE: side.number,
                Word.TABLE: self.heap.table.ctypes.data,
                Word.POOL: self.heap.pool.ctypes.data,
                Word.SYMBOLS: side.symbols.ctypes.data,
                Word.CODE: side.binary.code.ctypes.data,
                Word.LOG: strand.watch.log.address,
                Word.REAL_LIMIT: self._outside.stack_limit,
            }
        )
        self._strands[thread.address] = strand
        return thread

    def dismiss(self, strand: Strand) -> None:
        del self._strands[strand.thread.address]
        self._idle[strand.thread.stack_bytes].append(strand.thread)

    def join_children(self, strand: Strand, position: Position) -> None:
        """Its tasks that offload, and its `nowait` target constructs."""
        if strand.state[Word.CHILDREN]:
            strand.settle(position)
            for child in strand.children:
                self.runtime.threads.join(child, position)
            self.openmp.taskwait(position)
            strand.children, strand.state[Word.CHILDREN] = [], 0
            self.update_watched()

    def reading(self, strand: Strand) -> float:
        """Of a timer, just after the thread has settled."""
        self.wakings.is_open = self.checkpoints.is_open
        time = self.wakings.of(strand)[0] if self.is_reference else self.runtime.env.now
        return float(time - strand.lead)

    # Budgets

    def charge(self, operations: int, position: Position) -> None:
        """For work outside the regions."""
        self._frame_operations += operations
        if self._frame_operations > budget.FRAME_OPERATIONS:
            message = (
                "The program has gone beyond the budget for calls, offloads and parallel regions, "
                "so it may be endless. Check its loops' conditions, or make the problem smaller."
            )
            raise ProgramError("endless-loop", position, message)

    @property
    def is_short_of_memory(self) -> bool:
        return self.heap.backed > budget.PROGRAM_BYTES

    def back(self, block: Block, region: Nest | None, position: Position) -> None:
        """Gives a large allocation real memory. A countable region will be abandoned instead."""
        is_abandoned = region and region.facts.countable
        if self.heap.backed + block.size > budget.MAPPED_BYTES and not is_abandoned:
            limit = format_bytes(budget.MAPPED_BYTES)
            message = f"The program uses arrays of more than {limit} in all. Make it smaller."
            raise ProgramError("too-much-data", position, message)
        block.data  # noqa: B018

    # Memory

    def share(self, block: Block) -> None:
        self.shared[block.number] = block
        self.runtime.shared.add(block, block)

    def free(self, block: Block, strand: Strand, position: Position) -> None:
        runtime = self.runtime
        if block.number in self.watched:
            strand.settle(position)
            step, whole = runtime.threads.step("the host", position), ByteSet.of(range(block.size))
            runtime.contents.access(step, block, whole, "frees", block.name)
        for card in runtime.cards if not strand.side.number else ():
            if card.table.overlapping(block, range(block.size)):
                message = (
                    f"{block.name} is freed while card {card.number} keeps a buffer for it, which "
                    "a later block at the same address would get. Free that first, with free_if(1)."
                )
                runtime.journal.say("warning", "freed-while-mapped", position, message)
        self.shared.pop(block.number, None)
        block.freed_at = position
        self.heap.free(block)

    def update_watched(self) -> None:
        """After anything that changes what is in flight, or what the cards have not returned."""
        concerned = (*self.runtime.in_flight, *self.runtime.contents.unreturned, *self.awaited)
        now = {b.number: b for b in concerned if isinstance(b, Block) and b.is_alive}
        for number, block in (self.watched | now).items():
            block.flag(Flag.WATCHED, number in now)
        self.watched, self.awaited = now, {block for block in self.awaited if block.is_alive}

    # The library's needs

    def print(self, data: bytes, position: Position) -> None:
        output = self.runtime.journal.output
        output.write(self._decoder.decode(data))
        if output.tell() > MOST_OUTPUT:
            message = f"The program prints more than the limit of {MOST_OUTPUT:,} characters."
            raise ProgramError("too-much-output", position, message)

    def state(self, kind: Callable[[], State]) -> State:
        if kind not in self._states:
            self._states[kind] = kind()
        found: State = self._states[kind]
        return found
