"""One thread of a C program: it calls generated code, and answers that code's requests."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from simphi.diagnostics import Position, ProgramError
from simphi.execute import budget
from simphi.execute.codegen.protocol import Hazard
from simphi.execute.kernel.call import fault
from simphi.execute.memory.byteset import ByteSet
from simphi.execute.program import unknown
from simphi.execute.program.catalog import Nest, Words
from simphi.execute.program.heap import describe
from simphi.execute.program.protocol import SITE_SHIFT, Answer, Entry, Event, Record, Use, Word
from simphi.execute.program.region_runs import SharedLoop
from simphi.ir.nodes import Call
from simphi.ir.program import LIBRARY_FILE
from simphi.machine.schedule import Schedule
from simphi.offload.threads import HostThread
from simphi.runtime.native import calls, clock
from simphi.runtime.native.access_log_checks import Watch
from simphi.runtime.native.process_image import Side
from simphi.units import format_bytes

if TYPE_CHECKING:
    from simphi.runtime.native.running_team import Crew


class Strand:
    def __init__(
        self, side: Side, watch: Watch, lane: str, owner: str, crew: Crew | None = None
    ) -> None:
        """`owner` is the host thread on whose behalf it runs."""
        self.side, self.run, self.watch = side, side.run, watch
        self.lane, self.owner, self.crew = lane, owner, crew
        self.thread = self.run.hire(self, side.stack_bytes(in_team=crew is not None))
        self.state, self.serial = self.thread.state, next(self.run.serials)
        self.number = self.core = 0  # in its crew, and in the default team
        self.waits = self.shared_loops = 0  # so far
        self.lead = 0.0  # seconds by which it finished before the threads that it was timed with
        self.children: list[HostThread] = []
        self.own_loop: SharedLoop | None = None  # of a team that it runs by itself
        self.error: BaseException | None = None
        self.state[Word.QUOTA] = watch.quota

    def call(self, symbol: str, words: Sequence[int] | Words = (), unknown_bits: int = 0) -> None:
        address = self.side.binary.unit(symbol).address
        self.thread.give(words, unknown_bits)
        self.enter(Entry(address))

    def enter(self, code: Any, *arguments: int) -> None:
        if not code(self.thread.address, *arguments):
            assert self.error
            raise self.error

    def blamed(self, position: Position) -> Position:
        """What goes wrong inside the library is the fault of the line that called it."""
        strand = self.crew.parent if self.crew and not self.state[Word.CALLER] else self
        if position.file != LIBRARY_FILE:
            return position
        return self.run.catalog.calls[strand.state[Word.CALLER]].position

    def serve(self, event: int, subject: int, value: int) -> int:
        run, thread = self.run, self.thread
        match event:
            case Event.CALL:
                calls.serve(self, run.catalog.calls[subject])
            case Event.FUEL:
                return self._refuel(subject, value)
            case Event.LEAVE:
                self._leave(run.catalog.nests[subject])
            case Event.SHARE:
                self._share(run.catalog.nests[subject])
            case Event.ENTER:
                run.charge(budget.HOOK_OPERATIONS, run.catalog.nests[subject].loop.position)
                run.visits.enter(thread, run.catalog.nests[subject], value)
            case Event.SAMPLE:
                return (
                    Answer.GO
                    if run.visits.sample(thread, run.catalog.nests[subject])
                    else Answer.OTHER
                )
            case Event.TOUCH | Event.WILD:
                return self._touch(subject, value)
            case Event.COMPILE:
                self._compile(run.catalog.calls[subject], value)
            case Event.STACK:
                local = run.catalog.local(subject)
                raise self._overflow(
                    local.position, f"'{local.name}' needs {format_bytes(value % 2**64)}"
                )
            case Event.FAULT:
                raise self._fault(subject, value)
        return Answer.GO

    def _fault(self, number: int, value: int) -> Exception:
        guard = self.run.catalog.guards[number]
        if guard.hazard is Hazard.UNKNOWN:
            return unknown.depends(guard.text, guard.position, self.run.visits.cause)
        if guard.hazard is Hazard.STACK:
            return self._overflow(guard.position, f"The calls of {guard.text}() go too deep")
        return fault(guard, value, self.state[Word.LIMIT])

    def _overflow(self, position: Position, cause: str) -> ProgramError:
        setting = "OMP_STACKSIZE" if self.crew else "MIC_STACKSIZE" * bool(self.side.number)
        message = (
            f"{cause}, and the stack of {format_bytes(self.thread.stack_bytes)} overflows. End the "
            f"recursion, or put large arrays on the heap{f', or raise {setting}' * bool(setting)}."
        )
        return ProgramError("stack-overflow", position, message)

    def _compile(self, call: Call, number: int) -> None:
        symbol = list(self.run.catalog.symbols)[number]
        if symbol not in self.side.binary.image.functions:
            raise ProgramError("bad-pointer", call.position, "This call leads to no function here.")
        self.side.binary.unit(symbol)

    def count_operations(self) -> int:
        """Tells the budget of those since the last time, and returns them."""
        operations = self.thread.operations - self.thread.counted
        self.thread.counted += operations
        self.run.visits.spent += operations
        return operations

    def _refuel(self, subject: int, inner: int) -> int:
        run, operations = self.run, self.count_operations()
        self.thread.refuel()
        nest = run.catalog.nests[subject] if subject >= 0 else None
        if nest is None:
            run.charge(operations, run.catalog.units[-1 - subject].function.position)
        elif not nest.is_region:
            run.charge(operations, nest.loop.position)
        elif not run.visits.goes_on(
            self.thread, nest, list(nest.plan.outline.body)[inner], run.is_short_of_memory
        ):
            return Answer.OTHER
        return Answer.GO

    def _touch(self, use: int, pointer: int) -> int:
        run, site, size = self.run, self.run.catalog.site(use >> SITE_SHIFT), use >> 4 & 15
        text, position = site.access.address.text, site.access.position
        block = run.heap.reach(pointer, size, self.side.number, text, position)
        if use & Use.STORE and block.is_read_only:
            raise ProgramError(
                "read-only", position, f"{text} writes to {describe(block)}, which is constant."
            )
        if block.is_blank:
            run.back(block, site.region, position)
        if site.region:
            if block.unknown:
                run.visits.touch(self.thread, site, block)
            return Answer.GO
        run.charge(budget.HOOK_OPERATIONS, position)
        part = ByteSet.of(range(pointer - block.pointer, pointer - block.pointer + size))
        if use & Use.STORE:
            block.unknown = block.unknown | part if use & Use.UNKNOWN else block.unknown - part
        return Answer.OTHER if block.unknown & part else Answer.GO

    def _leave(self, nest: Nest) -> None:
        run, is_early = self.run, nest.record[Record.CREDIT] > 0
        run.charge(budget.HOOK_OPERATIONS, nest.loop.position)
        self.count_operations()
        if done := run.visits.leave(self.thread, nest):
            self.thread.work.runs.append(done)
            if self.crew:
                self.crew.nests.add(nest)
            elif is_early:
                run.checkpoints.after_region(nest)

    def schedule(self, nest: Nest) -> Schedule:
        """OMP_SCHEDULE counts only under schedule(runtime)."""
        directives, teams = nest.loop.directives, self.side.teams
        if directives.schedule == "runtime" or (directives.schedule is None and teams.schedule):
            return teams.default_schedule()
        schedule = Schedule.parse(directives.schedule or "static", nest.loop.position)
        return (
            replace(schedule, chunk=max(int(nest.record[Record.CHUNK]), 1))
            if directives.chunk
            else schedule
        )

    def _share(self, nest: Nest) -> None:
        if self.crew:
            shared = self.crew.shared_loop(self, nest)
        else:
            shared = self.own_loop = SharedLoop(nest, self.schedule(nest), self.state[Word.THREADS])
            self.state[Word.PLANNED] = 1
        self.run.visits.share(self.thread, shared)

    def settle(self, position: Position) -> None:
        """Lets the time of its work so far pass."""
        self.count_operations()
        if self.crew:
            self.crew.pause(self, position)
        else:
            clock.settle(self, position)

    def retire(self) -> None:
        self.count_operations()
        self.run.dismiss(self)
