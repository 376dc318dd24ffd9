"""Joins one thread of generated code to the run, the processor and the team that it is in."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Protocol

from simphi import effort
from simphi.cost.plan import Plan
from simphi.diagnostics import Position, ProgramError
from simphi.execute.program.catalog import Nest, Words
from simphi.execute.program.heap import Block
from simphi.execute.program.open_runs import SharedLoop
from simphi.execute.program.protocol import Entry, RegionWord, Word
from simphi.execute.program.thread import Done, Stack
from simphi.ir.constructs import Mark
from simphi.ir.outline import AnyLoop
from simphi.languages import worded
from simphi.machine.schedule import Schedule
from simphi.offload.threads import HostThread
from simphi.runtime.native.access_log_checks import AccessChecks
from simphi.runtime.native.controls import Controls
from simphi.runtime.native.run import ProgramRun
from simphi.runtime.native.turns import OrderedLoop, Turns
from simphi.runtime.native.wakings import Wait
from simphi.trace.records import Barrier, RegionRun


class Teammates(Protocol):
    """What a thread asks of the team that it is a member of."""

    parent: ProgramThread
    size: int
    tallies: Words
    broadcasts: dict[int, int]  # pointers, for `copyprivate`
    nests: set[Nest]  # that its members have run
    ordered: dict[int, OrderedLoop]  # by their place among each member's shared loops

    def pause(self, thread: ProgramThread, position: Position) -> None:
        """Lets the time of the thread's work so far pass."""

    def barrier(self, thread: ProgramThread, position: Position) -> None:
        """Waits for the rest of the team."""

    def shared_loop(self, thread: ProgramThread, nest: Nest) -> SharedLoop:
        """The run of the loop that the thread is about to take part in."""


@dataclass
class TeamAlone:
    plan: Plan
    size: int
    position: Position
    stack: Stack
    barriers: int = 1  # that have no record yet
    loop: SharedLoop | None = None  # its latest, likewise
    began: int = 0  # the thread's operations before that
    nests: set[Nest] = field(default_factory=set)


class ProgramThread:
    """A thread of a C program. It calls generated code, whose requests `requests` answers."""

    def __init__(
        self,
        run: ProgramRun,
        checks: AccessChecks,
        lane: str,
        owner: str,
        team: Teammates | None = None,
    ) -> None:
        """`owner` is the host thread that it runs for, and `lane` its row in the timeline."""
        self.run, self.image, self.checks = run, checks.image, checks
        self.lane, self.owner, self.team = lane, owner, team
        words = {
            Word.SIDE: self.image.number,
            Word.TABLE: run.heap.table.ctypes.data,
            Word.POOL: run.heap.pool.ctypes.data,
            Word.SYMBOLS: self.image.symbols.ctypes.data,
            Word.CODE: self.image.binary.code.ctypes.data,
            Word.LOG: checks.log.address,
            Word.QUOTA: checks.quota,
            Word.FOLLOWER: 0 if run.is_reference else run.follower.address,
            Word.REAL_LIMIT: run.outside.stack_limit,
            Word.LOCKS: self.image.locks.ctypes.data,
            Word.OWNER: next(run.numbers),
            Word.PHASE: next(run.numbers),
        }
        self.native = run.pool.hire(
            self, self.image.stack_bytes(in_team=bool(team)), words, team.tallies if team else None
        )
        self.state, self._serial = self.native.state, run.pool.hired
        self.number = self.core = 0  # in its team, and in the default team
        self.waits = self.shared_loops = 0  # so far
        self._noted = self.native.operations  # when its progress was last noted
        self.lead = 0.0  # seconds by which it finished before the threads that it was timed with
        self.children: list[HostThread] = []
        self.alone: TeamAlone | None = None  # a team that it runs by itself
        self.error: BaseException | None = None
        self.turns: Turns | None = None  # if its team's members wait in operations, not in time
        self.is_polling = False  # its time is passing only so that it can sleep
        self.has_supplied = False  # the values of the next loop that its team shares
        self.iteration: tuple[OrderedLoop, int] | None = None
        self.task_ends: dict[tuple[int, int, bool], int] = {}  # by depth, address, and whether out
        self.controls, self.native.name = self.image.controls, ""

    @property
    def controls(self) -> Controls:
        return self.run.controls[self.state[Word.CONTROLS]]

    @controls.setter
    def controls(self, controls: Controls) -> None:
        self.state[Word.CONTROLS] = self.run.number_of(controls)
        self.state[Word.MAY_FORK] = controls.may_fork
        self.state[Word.TEAM], self.state[Word.TEAMS] = controls.team, controls.teams

    def set_controls(self, **changes: Any) -> None:
        """Changes control variables. Those of a processor's first thread last beyond an offload."""
        self.controls = replace(self.controls, **changes)
        if not (self.state[Word.IN_TEAM] or self.state[Word.TASK_DEPTH]):
            self.image.controls = replace(self.image.controls, **changes)

    @property
    def team_size(self) -> int | None:
        team = self.team or self.alone
        return team.size if team else None

    @property
    def seat(self) -> int:
        """This thread's place among the threads of its team."""
        return self.number if self.team else int(self.state[Word.THREAD])

    def mark(self, kind: Mark, key: int) -> None:
        self.checks.log.mark(self.state[Word.MEMBER], kind, key)

    @property
    def wait(self) -> Wait:
        """Its latest wait, as the reference run also knows it."""
        return self._serial, self.waits

    def call(self, symbol: str, words: Sequence[int] | Words = (), unknown_bits: int = 0) -> None:
        address = self.image.binary.unit(symbol).address
        self.native.give(words, unknown_bits)
        self.enter(Entry(address))

    def enter(self, code: Any, *arguments: int) -> None:
        if not code(self.native.address, *arguments):
            assert self.error
            raise self.error

    def blamed(self, position: Position) -> Position:
        """What goes wrong inside the library is the fault of the line that called it."""
        thread = self.team.parent if self.team and not self.state[Word.CALLER] else self
        return self.run.catalog.blamed(position, thread.state[Word.CALLER])

    def reach(self, pointer: int, size: int, text: str, position: Position) -> Block:
        """`Heap.reach`. At a terminal, an overrun into malloc's padding does not stop the run."""
        heap = self.run.heap
        try:
            return heap.reach(pointer, size, self.image.number, text, position)
        except ProgramError as error:
            found = error.diagnostic
            may_go_on = self.run.outside.terminal and found.id == "out-of-bounds"
            if not (may_go_on and heap.widen(pointer, size)):
                raise
        line = self.blamed(position)
        allocator = worded(line.file, "malloc", "`allocate`")
        message = (
            f"{found.message} The program went on, since {allocator} had left some bytes to spare."
        )
        self.run.runtime.journal.say("error", "heap-overrun", line, message)
        return self.reach(pointer, size, text, position)

    def count_operations(self) -> int:
        """Tells the budget of those since the last time, and returns them."""
        operations = self.native.operations - self.native.counted
        self.native.counted += operations
        self.run.region_runs.spent += operations
        effort.spend(effort.PROGRAM_OPERATION, operations)
        self.run.check_draft()
        return operations

    def schedule(self, nest: Nest) -> Schedule:
        """OMP_SCHEDULE counts only under schedule(runtime)."""
        directives, teams = nest.loop.directives, self.image.teams
        if directives.schedule == "runtime" and self.controls.schedule:
            return self.controls.schedule
        if directives.schedule == "runtime" or (directives.schedule is None and teams.schedule):
            return teams.default_schedule()
        schedule = Schedule.parse(directives.schedule or "static", nest.loop.position)
        return (
            replace(schedule, chunk=max(int(nest.record[RegionWord.CHUNK]), 1))
            if directives.chunk
            else schedule
        )

    def add_run(self, run: RegionRun, operations: int) -> None:
        """Adds the record of a run, of so many operations, that has just ended."""
        self.native.add_run(run, operations)
        self.note_progress(run.counts.loop, operations)

    def note_progress(self, region: AnyLoop | None = None, operations: int = 0) -> None:
        """Notes the serial work since the last note, and the run of a region that followed it."""
        before, self._noted = self._noted, self.native.operations
        if not self.team:
            progress, logged = self.checks.progress, self.checks.log.length
            progress.add(None, self._noted - before - operations, logged)
            if region:
                progress.add(region, operations, logged)

    def close_loop(self) -> None:
        """Of a team that it runs by itself, when all the members have been through it."""
        team, native = self.alone, self.native
        if team and team.loop:
            if done := self.run.region_runs.close(team.loop):
                self.run.follower.before_run(native)
                done = self.traced(replace(done, barriers=team.barriers), team.loop.nest)
                self.add_run(done, native.operations - team.began)
                team.nests.add(team.loop.nest)
                team.barriers = 0
            team.loop = None

    def close_team_work(self) -> None:
        """What the members do outside their loops is spread evenly among them."""
        self.close_loop()
        if team := self.alone:
            work, tallies = self.native.work, self.native.team_tallies[: self.run.catalog.tallies]
            earlier = work.spread.get(team.size, tallies[:0])  # shorter, if code was compiled since
            work.spread[team.size] = tallies.copy()
            work.spread[team.size][: len(earlier)] += earlier
            work.barriers += [Barrier(team.plan, team.size)] * team.barriers
            tallies[:] = team.barriers = 0

    def take_work(self) -> Done:
        """All that it has done since its time was last worked out."""
        self.close_team_work()
        self.run.follower.end_record(self.native)
        self.waits += 1
        return self.native.take_work()

    def traced(self, run: RegionRun, nest: Nest) -> RegionRun:
        """A run that has just ended, as it goes into the trace."""
        if not self.image.teams.exact_caches:
            return run
        return replace(run, exact=partial(self.run.replays.rates, nest, run.counts))

    def retire(self) -> None:
        self.count_operations()
        self.run.pool.dismiss(self.native)
