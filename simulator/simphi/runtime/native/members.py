"""Threads that take turns on this computer, and are timed together.

Each member is a greenlet that runs until it comes to a barrier, reads a timer, waits or ends. Once
all have stopped, what they did goes to the timer, and they go on when that time has passed.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np
import simpy

from simphi.diagnostics import Position
from simphi.execute import budget
from simphi.execute.program.catalog import Nest
from simphi.execute.program.open_runs import SharedLoop
from simphi.execute.program.protocol import NEVER, Word
from simphi.execute.program.thread import Done
from simphi.offload.tape import mark
from simphi.offload.threads import Process
from simphi.runtime.native import clock, traces
from simphi.runtime.native.access_log_checks import AccessChecks
from simphi.runtime.native.program_thread import ProgramThread
from simphi.runtime.native.turns import OrderedLoop, Turns
from simphi.timing.segment_costs import contention_note
from simphi.trace.records import RegionRun

_WORTH_A_NOTE = 10_000  # operations for which a lock is held


@dataclass(frozen=True)
class WaitingThread:
    """A thread that waits for its time to pass."""

    thread: ProgramThread
    work: Done
    kind: str  # pause, barrier or end
    over: simpy.Event


class Members:
    """`offloads`: each is a host thread of its own. `waits`: they may wait in loops."""

    def __init__(self, parent: ProgramThread, size: int, offloads: bool, waits: bool) -> None:
        self.parent, self.size, self._offloads, self._waits = parent, size, offloads, waits
        self._run, self._image, self._env = parent.run, parent.image, parent.run.runtime.env
        self.nests: set[Nest] = set()
        self.ordered: dict[int, OrderedLoop] = {}
        self.broadcasts: dict[int, int] = {}
        self.tallies = parent.native.member_tallies
        self._turns, self._is_dispatching = Turns(self._run.sleepers, self._dispatch), False
        self._number = self._phase = next(self._run.numbers)
        self._loops: dict[int, SharedLoop] = {}  # by their place in each thread's order
        self._stops: list[WaitingThread] = []
        self._clocks = self._run.runtime.threads.publish()
        self._owner = self._run.runtime.threads.current

    def _start(self, number: int, action: Callable[[ProgramThread], None]) -> None:
        """The member begins once the current thread has stopped."""
        parent, threads = self.parent, self._run.runtime.threads

        def member() -> None:
            name = threads.current.name
            checks = AccessChecks(self._run.logs, self._image) if self._offloads else parent.checks
            lane, owner = (name, name) if self._offloads else (parent.lane, parent.owner)
            thread = ProgramThread(self._run, checks, lane, owner, self)
            thread.number, thread.turns = number, None if self._offloads else self._turns
            thread.native.name = "" if self._offloads else f"thread {number}"
            self._go_on(thread)
            action(thread)
            if self._offloads:
                checks.close()
            thread.retire()

        if self._offloads and number:
            threads.spawn(member)
        else:
            self._env.process(threads.on_behalf_of(self._owner, member))

    def _go_on(self, thread: ProgramThread) -> None:
        state, quota = thread.state, thread.checks.quota // self.size
        state[Word.QUOTA], state[Word.TAIL], state[Word.PHASE] = quota, quota // 2, self._phase
        state[Word.TURN_ENDS] = thread.native.began - 1 if self._waits else NEVER

    def shared_loop(self, thread: ProgramThread, nest: Nest) -> SharedLoop:
        """Every thread meets the same loops in the same order."""
        thread.shared_loops += 1
        shared = self._loops.get(thread.shared_loops)
        if shared is None or shared.nest is not nest:
            shared = SharedLoop(nest, thread.schedule(nest), self.size)
            self._loops[thread.shared_loops] = shared
        thread.native.work.is_pooled |= not (nest.is_region or shared.schedule.is_static)
        return shared

    def pause(self, thread: ProgramThread, position: Position) -> None:
        self._turns.paused += 1
        self._wait(thread, "pause", "its own work", position)
        self._turns.paused -= 1

    def barrier(self, thread: ProgramThread, position: Position) -> None:
        raise NotImplementedError

    def _wait(self, thread: ProgramThread, kind: str, reason: str, position: Position) -> None:
        over = self._stop(thread, kind, position)
        self._run.runtime.threads.block(over, reason, position, thread.native.name)
        self._go_on(thread)

    def _stop(self, thread: ProgramThread, kind: str, position: Position) -> simpy.Event:
        self._run.charge(budget.HOOK_OPERATIONS, position)
        if self._offloads:
            thread.checks.flush()
            self._clocks |= self._run.runtime.threads.publish()
        if (sleepers := self._run.sleepers).waiting:
            sleepers.moves += not thread.is_polling
            sleepers.wake(thread.native, thread.turns)
        self._dispatch()
        work = thread.take_work()
        self._run.follower.rest_if_tired()
        self._stops.append(WaitingThread(thread, work, kind, self._env.event()))
        return self._stops[-1].over

    def _dispatch(self) -> None:
        if not self._is_dispatching:
            self._is_dispatching = True
            self._env.process(self._time_all())

    def _time_all(self) -> Process:
        """Once every thread that can go on has stopped."""
        yield self._env.timeout(0)
        while self._turns.run_next():
            yield self._env.timeout(0)
        self._is_dispatching = False
        if not self._stops:
            return
        self._phase = next(self._run.numbers)
        stops, self._stops = sorted(self._stops, key=lambda stop: stop.thread.number), []
        loops, self._loops = self._loops.values(), {}
        mark(self._env)
        self._run.follower.wake()
        closed = [(run, x.nest) for x in loops if (run := self._run.region_runs.close(x))]
        self.nests.update(nest for _, nest in closed)
        leads = 0.0
        if closed and not self._run.is_reference:
            runs = [self.parent.traced(*pair) for pair in closed]
            leads = yield from clock.computing(self.parent, runs, self)
            mark(self._env)
        self._heed_waits([stop.work for stop in stops])
        is_pooled = not self._offloads and any(x.work.tasks or x.work.is_pooled for x in stops)
        groups: dict[Hashable, list[WaitingThread]] = defaultdict(list)
        each = np.broadcast_to(leads, self.size).tolist()
        for stop in stops:
            stop.thread.lead = each[stop.thread.number]
            groups[self._likeness(stop, is_pooled)].append(stop)
        for group in groups.values():
            self._env.process(self._time(group, is_pooled))

    def _heed_waits(self, done: list[Done]) -> None:
        """Members that took turns, or that a lock held up, are timed by their longest path."""
        held, call = max(work.held for work in done)
        is_held_up = held > max(work.path for work in done)
        if is_held_up or any(work.takes_turns for work in done):
            for work in done:
                work.is_pooled = work.takes_turns = True
        if held > max(2 * max(work.path for work in done), _WORTH_A_NOTE):
            position = self._run.catalog.calls[call].position
            self._run.runtime.journal.report(contention_note(position, "this lock"))

    def _likeness(self, stop: WaitingThread, is_pooled: bool) -> Hashable:
        """Threads for which this is equal are timed as one, and go on together."""
        if self._run.is_reference:
            return self._run.wakings.of(stop.thread.wait)[0]
        if self._offloads and stop.kind == "pause":
            return stop.thread
        if is_pooled or stop.kind != "pause":
            return None
        return frozenset(x.counts.loop for x in stop.work.records if isinstance(x, RegionRun))

    def _time(self, group: list[WaitingThread], is_pooled: bool) -> Process:
        threads, done = [stop.thread for stop in group], [stop.work for stop in group]
        if self._run.is_reference:
            yield from clock.replayed(threads)
        else:
            numbers = tuple(thread.number for thread in threads)
            trace = traces.of_members(done, numbers, self.size, is_pooled)
            leads = yield from clock.computing(threads[0], trace, self)
            if not is_pooled:
                for thread, lead in zip(threads, np.broadcast_to(leads, len(threads)), strict=True):
                    thread.lead += float(lead)
        mark(self._env)
        for stop in group:
            if not self._run.is_reference:
                self._run.wakings.add(stop.thread.wait, self._env.now, stop.thread.lead)
            if stop.kind == "pause":
                stop.over.succeed()
        yield from self._arrived([stop for stop in group if stop.kind != "pause"])

    def _arrived(self, stops: list[WaitingThread]) -> Process:
        """Their time has passed, up to a barrier or their end."""
        yield from ()
