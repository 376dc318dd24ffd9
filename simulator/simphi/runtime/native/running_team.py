"""OpenMP's teams. Their threads take turns between barriers, and are timed together.

Each member is a greenlet that runs until it comes to a barrier, reads a timer or ends. Once all
have stopped, what they did goes to the timer, and they go on when that time has passed. A body that
is one shared loop never stops, so the thread that forks it simply runs it once for each member.
"""

from __future__ import annotations

import ctypes
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import simpy

from simphi.diagnostics import Position
from simphi.execute import budget
from simphi.execute.program.catalog import Nest, Words
from simphi.execute.program.open_runs import SharedLoop
from simphi.execute.program.protocol import Word
from simphi.execute.program.support import address_of
from simphi.execute.program.thread import Done
from simphi.offload.tape import mark
from simphi.offload.threads import Process
from simphi.runtime.native import clock, traces
from simphi.runtime.native.access_log_checks import AccessChecks
from simphi.runtime.native.program_thread import ProgramThread
from simphi.trace.records import Barrier, RegionRun

_RACED_PHASES = 6  # of each parallel region, counted over all its runs
_FORK_OPERATIONS = 5 * budget.HOOK_OPERATIONS
_EachThread = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 3)


def fork(
    parent: ProgramThread, body: str, threads: int, words: Words, unknown: int, position: Position
) -> None:
    run = parent.run
    run.charge(_FORK_OPERATIONS, position)
    if threads > 1 and run.phases[position] < _RACED_PHASES:
        parent.checks.race(position)
    if parent.image.binary.is_one_loop(body):
        nests = _one_after_another(parent, body, threads, words, unknown)
    else:
        nests = RunningTeam(parent, threads, position, body).run(words, unknown)
    run.phases[position] += 1
    if parent.checks.is_racing:
        parent.checks.race(None)
    parent.state[Word.QUOTA] = parent.checks.quota
    run.checkpoints.after_team(position, parent.image.binary.unit(body), nests)


def _one_after_another(
    parent: ProgramThread, body: str, threads: int, words: Words, unknown: int
) -> set[Nest]:
    """A body that never waits needs no threads of its own, and its time can pass later."""
    native, state, run = parent.native, parent.state, parent.run
    team = {Word.THREADS: threads, Word.IN_TEAM: 1, Word.SHARING: 1, Word.THREAD: 0, Word.MEMBER: 0}
    team |= {Word.TALLIES: native.team_tallies.ctypes.data, Word.PLANNED: 0, Word.FOLLOWER: 0}
    before, began = {word: state[word] for word in team}, native.operations
    for word, value in team.items():
        state[word] = value
    state[Word.QUOTA_EACH], parent.own_loop = parent.checks.quota // threads, None
    native.give(words, unknown)
    parent.enter(_EachThread(address_of("each_thread")), parent.image.binary.unit(body).address)
    for word, value in before.items():
        state[word] = value
    work, tallies = native.work, native.team_tallies[: run.catalog.tallies]
    earlier = work.spread.get(threads, tallies[:0])  # shorter, if functions were compiled since
    work.spread[threads] = tallies + np.pad(earlier, (0, len(tallies) - len(earlier)))
    tallies[:] = 0
    loop = parent.own_loop
    if not (loop and (done := run.region_runs.close(loop))):
        work.barriers += [Barrier(parent.image.binary.unit(body).plan, threads)] * 2
        return set()
    run.follower.before_run(native)
    native.add_run(parent.traced(replace(done, barriers=2), loop.nest), native.operations - began)
    return {loop.nest}


@dataclass(frozen=True)
class _Stop:
    """A thread that waits for its time to pass."""

    thread: ProgramThread
    work: Done
    kind: str  # pause, barrier or end
    over: simpy.Event


class RunningTeam:
    def __init__(self, parent: ProgramThread, size: int, position: Position, body: str) -> None:
        self.parent, self._size, self._position, self._body = parent, size, position, body
        self._run, self._image, self._env = parent.run, parent.image, parent.run.runtime.env
        self._offloads = not parent.image.number and parent.image.binary.offloads(body)
        self.nests: set[Nest] = set()
        self._loops: dict[int, SharedLoop] = {}  # by their place in each thread's order
        self._stops: list[_Stop] = []
        self._arrived: dict[str, list[_Stop]] = {"barrier": [], "end": []}
        self._clocks = parent.run.runtime.threads.publish()
        self._owner, self._ended = parent.run.runtime.threads.current, self._env.event()

    def run(self, words: Words, unknown: int) -> set[Nest]:
        parent, runtime, at = self.parent, self._run.runtime, self._position
        clock.settle(parent, at)
        runtime.block(self._barrier_time(), "its team to start", at)
        threads = runtime.threads
        for number in range(self._size):
            member = partial(self._member, number, words, unknown)
            if self._offloads and number:
                threads.spawn(member)
            else:
                self._env.process(threads.on_behalf_of(self._owner, member))
        threads.block(self._ended, "its team", at)
        threads.learn(self._clocks)
        return self.nests

    def _barrier_time(self) -> Process:
        plan = self._image.binary.unit(self._body).plan
        if not self._run.is_reference:
            yield from clock.computing(self.parent, [Barrier(plan, self._size)])

    def _member(self, number: int, words: Words, unknown: int) -> None:
        parent, name = self.parent, self._run.runtime.threads.current.name
        checks = AccessChecks(self._run.logs, self._image) if self._offloads else parent.checks
        lane, owner = (name, name) if self._offloads else (parent.lane, parent.owner)
        thread = ProgramThread(parent.run, checks, lane, owner, self)
        thread.number = thread.state[Word.THREAD] = thread.state[Word.MEMBER] = number
        thread.state[Word.THREADS], thread.state[Word.QUOTA] = (
            self._size,
            checks.quota // self._size,
        )
        thread.state[Word.IN_TEAM] = thread.state[Word.SHARING] = 1
        thread.call(self._body, words, unknown)
        clock.join_children(thread, self._position)
        self._stop(thread, "end", self._position)
        if self._offloads:
            checks.close()
        thread.retire()

    def shared_loop(self, thread: ProgramThread, nest: Nest) -> SharedLoop:
        """Every thread meets the same loops in the same order."""
        thread.shared_loops += 1
        shared = self._loops.get(thread.shared_loops)
        if shared is None or shared.nest is not nest:
            shared = self._loops[thread.shared_loops] = SharedLoop(
                nest, thread.schedule(nest), self._size
            )
        thread.native.work.is_pooled |= not (nest.is_region or shared.schedule.is_static)
        return shared

    def pause(self, thread: ProgramThread, position: Position) -> None:
        self._wait(thread, "pause", "its own work", position)

    def barrier(self, thread: ProgramThread, position: Position) -> None:
        clock.join_children(thread, position)
        self._wait(thread, "barrier", "the rest of its team, at a barrier", position)
        if self._offloads:
            self._run.runtime.threads.learn(self._clocks)

    def _wait(self, thread: ProgramThread, kind: str, reason: str, position: Position) -> None:
        self._run.runtime.threads.block(self._stop(thread, kind, position), reason, position)
        thread.state[Word.QUOTA] = thread.checks.quota // self._size

    def _stop(self, thread: ProgramThread, kind: str, position: Position) -> simpy.Event:
        self._run.charge(budget.HOOK_OPERATIONS, position)
        if self._offloads:
            thread.checks.flush()
            self._clocks |= self._run.runtime.threads.publish()
        if not self._stops:
            self._env.process(self._time_all())
        work = thread.take_work()
        self._run.follower.rest_if_tired()
        self._stops.append(_Stop(thread, work, kind, self._env.event()))
        return self._stops[-1].over

    def _time_all(self) -> Process:
        """Once every thread that can go on has stopped."""
        yield self._env.timeout(0)
        stops, self._stops = sorted(self._stops, key=lambda stop: stop.thread.number), []
        loops, self._loops = self._loops.values(), {}
        mark(self._env)
        self._run.follower.wake()
        closed = [(run, x.nest) for x in loops if (run := self._run.region_runs.close(x))]
        self.nests.update(nest for _, nest in closed)
        leads = 0.0
        if closed and not self._run.is_reference:
            runs = [self.parent.traced(*pair) for pair in closed]
            leads = yield from clock.computing(self.parent, runs)
            mark(self._env)
        is_pooled = (
            any(stop.work.tasks or stop.work.is_pooled for stop in stops) and not self._offloads
        )
        groups: dict[Hashable, list[_Stop]] = defaultdict(list)
        for stop in stops:
            stop.thread.lead = float(np.broadcast_to(leads, self._size)[stop.thread.number])
            groups[self._likeness(stop, is_pooled)].append(stop)
        for group in groups.values():
            self._env.process(self._time(group, is_pooled))

    def _likeness(self, stop: _Stop, is_pooled: bool) -> Hashable:
        """Threads for which this is equal are timed as one, and go on together."""
        if self._run.is_reference:
            return self._run.wakings.of(stop.thread.wait)[0]
        if self._offloads and stop.kind == "pause":
            return stop.thread
        if is_pooled or stop.kind != "pause":
            return None
        return frozenset(x.counts.loop for x in stop.work.records if isinstance(x, RegionRun))

    def _time(self, group: list[_Stop], is_pooled: bool) -> Process:
        threads, done = [stop.thread for stop in group], [stop.work for stop in group]
        if self._run.is_reference:
            yield from clock.replayed(threads)
        else:
            numbers = tuple(thread.number for thread in threads)
            trace = traces.of_members(done, numbers, self._size, is_pooled)
            leads = yield from clock.computing(threads[0], trace)
            if not is_pooled:
                for thread, lead in zip(threads, np.broadcast_to(leads, len(threads)), strict=True):
                    thread.lead += float(lead)
        mark(self._env)
        for stop in group:
            if not self._run.is_reference:
                self._run.wakings.add(stop.thread.wait, self._env.now, stop.thread.lead)
            if stop.kind == "pause":
                stop.over.succeed()
            else:
                self._arrived[stop.kind].append(stop)
        for kind, stops in self._arrived.items():
            if len(stops) == self._size:
                self._arrived[kind] = []
                yield from self._release(kind, stops)

    def _release(self, kind: str, stops: list[_Stop]) -> Process:
        yield from self._barrier_time()
        mark(self._env)
        if kind == "end":
            self._ended.succeed()
            return
        self._run.phases[self._position] += 1
        threads, checks = self._run.runtime.threads, self.parent.checks
        if checks.is_racing:
            region = self._position if self._run.phases[self._position] < _RACED_PHASES else None
            yield from threads.on_behalf_of(self._owner, partial(checks.race, region))
        for stop in sorted(stops, key=lambda stop: stop.thread.number):
            stop.over.succeed()
