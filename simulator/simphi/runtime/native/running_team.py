"""An OpenMP team, or a league, whose members each have a thread of their own."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from simphi.diagnostics import Position
from simphi.execute.program.catalog import Nest, Words
from simphi.execute.program.protocol import Word
from simphi.ir.constructs import Mark, Parallel
from simphi.machine.placement import MAX_THREADS
from simphi.offload.tape import mark
from simphi.offload.threads import Process
from simphi.runtime.native import clock
from simphi.runtime.native.members import Members, WaitingThread
from simphi.runtime.native.program_thread import ProgramThread
from simphi.trace.records import Barrier


class RunningTeam(Members):
    def __init__(
        self,
        parent: ProgramThread,
        size: int,
        position: Position,
        parallel: Parallel,
        is_outermost: bool,
    ) -> None:
        binary, self._body = parent.image.binary, parallel.body
        offloads = not parent.image.number and binary.reach.offloads(self._body)
        super().__init__(parent, size, offloads, size > 1 and binary.reach.waits(self._body))
        self._position, self._is_league = position, parallel.kind == "league"
        self._is_outermost = is_outermost
        self._barriers = 0  # so far
        self._there: dict[str, list[WaitingThread]] = {"barrier": [], "end": []}
        self._ended = self._env.event()

    def run(self, words: Words, unknown: int) -> set[Nest]:
        parent, runtime, at = self.parent, self._run.runtime, self._position
        clock.settle(parent, at)
        seated = self._image.inner_teams if parent.team else []
        seated.append(self)
        runtime.block(self._barrier_time(), "its team to start", at)
        parent.mark(Mark.RELEASE, self._key)
        for number in range(self.size):
            self._start(number, partial(self._member, words, unknown))
        runtime.threads.block(self._ended, "its team", at)
        runtime.threads.learn(self._clocks)
        parent.mark(Mark.ACQUIRE, self._key)
        seated.remove(self)
        return self.nests

    @property
    def _key(self) -> int:
        """What members acquire when they go on, in the search for races."""
        return self._number << 32 | self._barriers

    def _barrier_time(self) -> Process:
        plan = self._image.binary.unit(self._body).plan
        if not self._run.is_reference:
            yield from clock.computing(self.parent, [Barrier(plan, self.size)], self)

    def _member(self, words: Words, unknown: int, thread: ProgramThread) -> None:
        self._enlist(thread, thread.number)
        thread.mark(Mark.ACQUIRE, self._key)
        thread.call(self._body, words, unknown)
        self._arrive(thread, self._position)
        self._stop(thread, "end", self._position)
        if not thread.number:
            self.parent.state[Word.LOCKED] = thread.state[Word.LOCKED]

    def _enlist(self, thread: ProgramThread, number: int) -> None:
        """Thread 0 is the parent itself, as far as locks and thread-local variables go."""
        parent, state, controls = self.parent, thread.state, self.parent.controls
        state[Word.MEMBER] = number + MAX_THREADS * (not self._is_outermost) * (
            self._number % 2**17
        )
        if number:
            seat = number if self._is_outermost else (parent.state[Word.SYMBOLS], number)
            state[Word.SYMBOLS] = self._image.symbols_of(seat).ctypes.data
        for word in () if number else (Word.SYMBOLS, Word.OWNER, Word.LOCKED):
            state[word] = parent.state[word]
        if self._is_league:
            share = max(self._image.default_threads(controls) // self.size, 1)
            thread.controls = replace(controls, team=number, teams=self.size, threads=share)
        else:
            state[Word.THREAD], state[Word.THREADS] = number, self.size
            state[Word.IN_TEAM] = state[Word.SHARING] = 1
            thread.controls = controls.inside(parent.state[Word.ALONE], number, self.size)

    def _arrive(self, thread: ProgramThread, position: Position) -> None:
        clock.join_children(thread, position)
        thread.mark(Mark.GROUP_END, 0)
        thread.mark(Mark.RELEASE, self._key + 1)

    def barrier(self, thread: ProgramThread, position: Position) -> None:
        self._arrive(thread, position)
        self._wait(thread, "barrier", "the rest of its team, at a barrier", position)
        thread.mark(Mark.ACQUIRE, self._key)
        if self._offloads:
            self._run.runtime.threads.learn(self._clocks)

    def _arrived(self, stops: list[WaitingThread]) -> Process:
        for stop in stops:
            self._there[stop.kind].append(stop)
        for kind, there in self._there.items():
            if len(there) == self.size:
                self._there[kind] = []
                yield from self._release(kind, there)

    def _release(self, kind: str, stops: list[WaitingThread]) -> Process:
        yield from self._barrier_time()
        mark(self._env)
        self._barriers += 1
        if kind == "end":
            self._ended.succeed()
            return
        threads, checks = self._run.runtime.threads, self.parent.checks
        if checks.racing and self._is_outermost:
            yield from threads.on_behalf_of(self._owner, partial(checks.race, self._position))
        for stop in sorted(stops, key=lambda stop: stop.thread.number):
            stop.over.succeed()
