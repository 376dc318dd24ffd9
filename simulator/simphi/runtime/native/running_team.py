"""OpenMP's teams. Their threads take turns between barriers, and are timed together."""

from __future__ import annotations

import ctypes
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import simpy

from simphi.diagnostics import Position
from simphi.execute import budget
from simphi.execute.program.catalog import Nest, Words
from simphi.execute.program.protocol import Word
from simphi.execute.program.region_runs import SharedLoop
from simphi.execute.program.support import address_of
from simphi.execute.program.thread import Work
from simphi.offload.threads import Process
from simphi.runtime.native import clock
from simphi.runtime.native.access_log_checks import Watch
from simphi.runtime.native.ledger import stacked

if TYPE_CHECKING:
    from simphi.runtime.native.program_thread import Strand

_RACED_PHASES = 6  # of each parallel region, counted over all its runs
_FORK_OPERATIONS = 5 * budget.HOOK_OPERATIONS
_EachThread = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 3)


def fork(
    parent: Strand, body: str, threads: int, words: Words, unknown: int, position: Position
) -> None:
    run = parent.run
    run.charge(_FORK_OPERATIONS, position)
    if threads > 1 and run.phases[position] < _RACED_PHASES:
        parent.watch.race(position)
    if parent.side.binary.is_one_loop(body):
        nests = _one_after_another(parent, body, threads, words, unknown)
    else:
        nests = Crew(parent, threads, position, body).run(words, unknown)
    run.phases[position] += 1
    if parent.watch.is_racing:
        parent.watch.race(None)
    parent.state[Word.QUOTA] = parent.watch.quota
    run.checkpoints.after_team(position, parent.side.binary.unit(body), nests)


def _one_after_another(
    parent: Strand, body: str, threads: int, words: Words, unknown: int
) -> set[Nest]:
    """A body that never waits needs no threads of its own, and its time can pass later."""
    thread, state, run = parent.thread, parent.state, parent.run
    team = {Word.THREADS: threads, Word.IN_TEAM: 1, Word.SHARING: 1, Word.THREAD: 0, Word.MEMBER: 0}
    team |= {Word.TALLIES: thread.team_tallies.ctypes.data, Word.PLANNED: 0}
    before = {word: state[word] for word in team}
    for word, value in team.items():
        state[word] = value
    state[Word.QUOTA_EACH], parent.own_loop = parent.watch.quota // threads, None
    thread.give(words, unknown)
    parent.enter(_EachThread(address_of("each_thread")), parent.side.binary.unit(body).address)
    for word, value in before.items():
        state[word] = value
    work, tallies = thread.work, thread.team_tallies[: run.catalog.tallies]
    work.spread[threads] = stacked([tallies, work.spread.get(threads, ())]).sum(axis=0)
    tallies[:] = 0
    done = parent.own_loop and run.visits.close(parent.own_loop)
    if not done:
        work.barriers += [threads, threads]
        return set()
    work.runs.append(replace(done, barriers=2))
    return {done.nest}


@dataclass(frozen=True)
class _Stop:
    """A thread that waits for its time to pass."""

    strand: Strand
    work: Work
    kind: str  # pause, barrier or end
    over: simpy.Event


class Crew:
    def __init__(self, parent: Strand, size: int, position: Position, body: str) -> None:
        self.parent, self._size, self._position, self._body = parent, size, position, body
        self._run, self._side, self._env = parent.run, parent.side, parent.run.runtime.env
        self._offloads = not parent.side.number and parent.side.binary.offloads(body)
        self.nests: set[Nest] = set()
        self._loops: dict[int, SharedLoop] = {}  # by their place in each thread's order
        self._stops: list[_Stop] = []
        self._arrived: dict[str, list[_Stop]] = {"barrier": [], "end": []}
        self._clocks = parent.run.runtime.threads.publish()
        self._owner, self._ended = parent.run.runtime.threads.current, self._env.event()

    def run(self, words: Words, unknown: int) -> set[Nest]:
        parent, runtime, at = self.parent, self._run.runtime, self._position
        parent.settle(at)
        runtime.block(self._start(), "its team to start", at)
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

    def _start(self) -> Process:
        yield from self._side.processor.start_threads(
            self.parent.lane, self.parent.owner, self._size
        )
        yield from self._barrier_time()

    def _barrier_time(self) -> Process:
        start = self._env.now
        yield from self._side.ledger.overhead(self._side.team(self._size).barrier)
        clock.record(self.parent, start)

    def _member(self, number: int, words: Words, unknown: int) -> None:
        parent, name = self.parent, self._run.runtime.threads.current.name
        watch = Watch(self._run, self._side) if self._offloads else parent.watch
        lane, owner = (name, name) if self._offloads else (parent.lane, parent.owner)
        strand = type(parent)(self._side, watch, lane, owner, self)
        strand.number = strand.state[Word.THREAD] = strand.state[Word.MEMBER] = number
        strand.state[Word.THREADS], strand.state[Word.QUOTA] = self._size, watch.quota // self._size
        strand.state[Word.IN_TEAM] = strand.state[Word.SHARING] = 1
        strand.call(self._body, words, unknown)
        self._run.join_children(strand, self._position)
        self._stop(strand, "end", self._position)
        if self._offloads:
            watch.close()
        strand.retire()

    def shared_loop(self, strand: Strand, nest: Nest) -> SharedLoop:
        """Every thread meets the same loops in the same order."""
        strand.shared_loops += 1
        shared = self._loops.get(strand.shared_loops)
        if shared is None or shared.nest is not nest:
            shared = self._loops[strand.shared_loops] = SharedLoop(
                nest, strand.schedule(nest), self._size
            )
        strand.thread.work.is_pooled |= not (nest.is_region or shared.schedule.is_static)
        return shared

    def pause(self, strand: Strand, position: Position) -> None:
        self._wait(strand, "pause", "its own work", position)

    def barrier(self, strand: Strand, position: Position) -> None:
        self._run.join_children(strand, position)
        self._wait(strand, "barrier", "the rest of its team, at a barrier", position)
        if self._offloads:
            self._run.runtime.threads.learn(self._clocks)

    def _wait(self, strand: Strand, kind: str, reason: str, position: Position) -> None:
        self._run.runtime.threads.block(self._stop(strand, kind, position), reason, position)
        strand.state[Word.QUOTA] = strand.watch.quota // self._size

    def _stop(self, strand: Strand, kind: str, position: Position) -> simpy.Event:
        self._run.charge(budget.HOOK_OPERATIONS, position)
        if self._offloads:
            strand.watch.flush()
            self._clocks |= self._run.runtime.threads.publish()
        if not self._stops:
            self._env.process(self._time_all())
        strand.waits += 1
        work = strand.thread.take_work(self._run.catalog.tallies)
        self._stops.append(_Stop(strand, work, kind, self._env.event()))
        return self._stops[-1].over

    def _time_all(self) -> Process:
        """Once every thread that can go on has stopped."""
        yield self._env.timeout(0)
        stops, self._stops = sorted(self._stops, key=lambda stop: stop.strand.number), []
        loops, self._loops = self._loops.values(), {}
        runs = [run for shared in loops if (run := self._run.visits.close(shared))]
        self.nests.update(run.nest for run in runs)
        start, leads = self._env.now, 0.0
        if not self._run.is_reference:
            leads = yield from self._side.ledger.in_order(runs, self._side.team)
        is_pooled = (
            any(stop.work.tasks or stop.work.is_pooled for stop in stops) and not self._offloads
        )
        groups: dict[Hashable, list[_Stop]] = defaultdict(list)
        for stop in stops:
            stop.strand.lead = float(np.broadcast_to(leads, self._size)[stop.strand.number])
            groups[self._likeness(stop, is_pooled)].append(stop)
        for group in groups.values():
            self._env.process(self._time(group, is_pooled, start))

    def _likeness(self, stop: _Stop, is_pooled: bool) -> Hashable:
        """Threads for which this is equal are timed as one, and go on together."""
        if self._run.is_reference:
            return self._run.wakings.of(stop.strand)[0]
        if self._offloads and stop.kind == "pause":
            return stop.strand
        return None if is_pooled else frozenset(run.nest for run in stop.work.runs)

    def _time(self, group: list[_Stop], is_pooled: bool, start: float) -> Process:
        ledger, team = self._side.ledger, self._side.team(self._size)
        strands, done = [stop.strand for stop in group], [stop.work for stop in group]
        if self._run.is_reference:
            yield from clock.replayed(strands)
        elif is_pooled:
            yield from ledger.pooled(done, team, clock.width(done, self._size))
        else:
            leads = yield from ledger.side_by_side(
                done, team, [strand.number for strand in strands]
            )
            for strand, lead in zip(strands, leads.tolist(), strict=True):
                strand.lead += lead
        clock.record(max(strands, key=lambda strand: -strand.lead), start)
        for stop in group:
            if not self._run.is_reference:
                self._run.wakings.add(stop.strand, self._env.now)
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
        if kind == "end":
            self._ended.succeed()
            return
        self._run.phases[self._position] += 1
        threads, watch = self._run.runtime.threads, self.parent.watch
        if watch.is_racing:
            region = self._position if self._run.phases[self._position] < _RACED_PHASES else None
            yield from threads.on_behalf_of(self._owner, partial(watch.race, region))
        for stop in sorted(stops, key=lambda stop: stop.strand.number):
            stop.over.succeed()
