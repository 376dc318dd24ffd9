"""Decides which thread runs next, when threads wait for each other between barriers.

Members of a team count their time in operations, and the one that is furthest behind goes first.
One that has slept is moved on to the time of the thread that woke it. So the longest count in a
team says how many of its threads were busy. Other threads wait in simulated time itself.

Each turn costs a call to Python. So a thread may run ever further ahead as the turns add up.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count

import simpy

from simphi.diagnostics import Position
from simphi.execute.program.protocol import NEVER, Word
from simphi.execute.program.thread import Thread
from simphi.offload.threads import Threads

_TURNS_A_DOUBLING = 600  # of how far a thread may run ahead
_MOST_SLACK = 1 << 22  # operations
TIMED_TURN = 60  # what one counts for if the timer has to run


@dataclass(eq=False)
class _Sleeper:
    thread: Thread
    is_over: Callable[[], bool]
    woken: simpy.Event
    turns: Turns | None


class Sleepers:
    """All the threads of a run that wait for a condition."""

    def __init__(self, threads: Threads) -> None:
        self._threads, self.waiting = threads, list[_Sleeper]()
        self.turns = 0  # so far
        self.moves = 0  # times that a thread has given way after it may have stored

    @property
    def slack(self) -> int:
        return min(1 << min(self.turns // _TURNS_A_DOUBLING, 32), _MOST_SLACK)

    def sleep(
        self,
        thread: Thread,
        turns: Turns | None,
        is_over: Callable[[], bool],
        reason: str,
        position: Position,
    ) -> None:
        while not is_over():
            self.waiting.append(
                sleeper := _Sleeper(thread, is_over, self._threads.env.event(), turns)
            )
            if turns:
                turns.dispatch()
            self._threads.block(sleeper.woken, reason, position, thread.name)

    def wake(self, by: Thread, turns: Turns | None) -> None:
        for sleeper in [x for x in self.waiting if x.is_over()]:
            self.waiting.remove(sleeper)
            if sleeper.turns is None:
                sleeper.woken.succeed()
                continue
            if sleeper.turns is turns:
                sleeper.thread.idle_until(by.clock)
            sleeper.turns.enqueue(sleeper.thread, sleeper.woken)


class Turns:
    """The members of one team that could go on."""

    def __init__(self, sleepers: Sleepers, dispatch: Callable[[], None]) -> None:
        """`dispatch` has `run_next` called once all members have stopped."""
        self._sleepers, self.dispatch = sleepers, dispatch
        self._ready: list[tuple[int, int, Thread, simpy.Event]] = []
        self._order = count()
        self.paused = 0  # members whose time is passing

    def enqueue(self, thread: Thread, turn: simpy.Event) -> None:
        heappush(self._ready, (thread.clock, next(self._order), thread, turn))
        self.dispatch()

    def run_next(self) -> bool:
        if not self._ready:
            return False
        clock, _, thread, turn = heappop(self._ready)
        following = self._ready[0][0] if self._ready else NEVER
        limit = clock if self._sleepers.waiting or self.paused else following
        thread.state[Word.TURN_ENDS] = thread.began + limit + self._sleepers.slack - 1
        turn.succeed()
        return True


class OrderedLoop:
    """Which iterations of a loop have been through its `ordered` block, or past it."""

    def __init__(self) -> None:
        self.next, self._finished = 0, set[int]()
        self.free_at = 0  # on the members' clocks
        self.posted: dict[int, int] = {}  # by `depend(source)`, with the time

    def has_finished(self, iteration: int) -> bool:
        return iteration < self.next or iteration in self._finished

    def finish(self, iteration: int) -> None:
        self._finished.add(iteration)
        while self.next in self._finished:
            self._finished.remove(self.next)
            self.next += 1
