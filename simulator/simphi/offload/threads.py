"""Runs the host's threads, whose code is straight-line although it waits in simulated time.

Each thread is a greenlet that a SimPy process drives. To wait, the greenlet switches back to that
process with an event, and is resumed with the event's value. Each thread also has a vector clock of
what it knows to have happened. If no event is left while a thread still waits, that is a deadlock.
"""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import reduce
from itertools import count
from operator import or_
from typing import Any

import greenlet
import simpy

from simphi.diagnostics import Position, ProgramError
from simphi.offload.order import Clock, Order, OrderedStep
from simphi.offload.tape import mark

_MOST_NAMED = 8  # waits of a deadlock

Process = Generator[simpy.Event, Any, Any]


@dataclass(eq=False)
class HostThread:
    name: str  # also that of its lane in the timeline
    chain: int  # of its own steps
    clock: Clock  # what it knows to have happened
    finished: simpy.Event | None = None


class Threads:
    """All the host threads of one run, with the ways in which they start and wait."""

    def __init__(self, env: simpy.Environment, order: Order) -> None:
        self.env, self._order = env, order
        self.all: list[HostThread] = []
        self._running: dict[Any, HostThread] = {}  # by greenlet
        self._waiting: dict[Any, tuple[str, str, Position]] = {}  # who, for what, and where
        self._names: set[str] = set()  # of living threads; a new one takes over a free name
        self._barriers: dict[int, tuple[simpy.Event, list[Clock]]] = {}  # by size

    @property
    def current(self) -> HostThread:
        return self._running[greenlet.getcurrent()]

    @property
    def living(self) -> int:
        return len(self._names)

    def spawn(self, function: Callable[[], Any]) -> HostThread:
        """Starts a thread, which knows all that the current one has done."""
        parent = self._running.get(greenlet.getcurrent())
        clock = self.publish() if parent else Clock()
        names = ("host" if not k else f"host thread {k}" for k in count())
        name = next(name for name in names if name not in self._names)
        self._names.add(name)
        thread = HostThread(name, self._order.new_chain(), clock)
        self.all.append(thread)
        thread.finished = self.env.process(self._drive(thread, function))
        return thread

    def join(self, thread: HostThread, position: Position) -> Any:
        assert thread.finished
        value = self.block(thread.finished, f"{thread.name} to end", position)
        self.learn(thread.clock)
        return value

    def barrier(self, size: int, position: Position) -> None:
        """Waits for `size` threads in all, and learns what each has done."""
        opened, clocks = self._barriers.setdefault(size, (self.env.event(), []))
        clocks.append(self.publish())
        if len(clocks) == size:
            del self._barriers[size]
            opened.succeed(reduce(or_, clocks))
        self.learn(self.block(opened, f"a barrier of {size} threads", position))

    def block(self, event: simpy.Event, reason: str, position: Position, who: str = "") -> Any:
        """Suspends the current thread until the event, and returns the event's value."""
        code = greenlet.getcurrent()
        self._waiting[code] = who or self._running[code].name, reason, position
        value = code.parent.switch(event)
        del self._waiting[code]
        return value

    def step(self, what: str, position: Position) -> OrderedStep:
        """Something that the current thread does now."""
        thread = self.current
        step = self._order.step(thread.clock, what, position, chain=thread.chain)
        thread.clock = step.clock
        return step

    def publish(self) -> Clock:
        """What the current thread has done and learnt so far."""
        return self.current.clock

    def learn(self, clock: Clock) -> None:
        self.current.clock |= clock

    def run(self) -> None:
        """Runs until nothing more can happen."""
        try:
            self.env.run()
            waits = [self._waiting[code] for code in self._running if code in self._waiting]
        finally:
            for suspended in list(self._running):
                suspended.throw()
        if waits:
            raise _deadlock(waits)

    def _drive(self, thread: HostThread, function: Callable[[], Any]) -> Process:
        result = yield from self.on_behalf_of(thread, function)
        self._names.remove(thread.name)
        return result

    def on_behalf_of(self, thread: HostThread, function: Callable[[], Any]) -> Process:
        """Runs code that may block, and that counts as this thread's."""
        code = greenlet.greenlet(function)
        self._running[code] = thread
        mark(self.env)
        result = code.switch()
        while not code.dead:
            value = yield result
            mark(self.env)
            result = code.switch(value)
        del self._running[code]
        return result


def _deadlock(waits: list[tuple[str, str, Position]]) -> ProgramError:
    """The error that says who waits for what. Threads that only wait for a team come last."""
    alike: dict[tuple[str, Position], dict[str, None]] = {}
    for who, what, at in sorted(waits, key=lambda wait: "its team" in wait[1]):
        alike.setdefault((what, at), {})[who] = None
    clauses = []
    for (what, at), (first, *others) in list(alike.items())[:_MOST_NAMED]:
        who = f"{first} and {len(others)} more wait" if others else f"{first} waits"
        clauses.append(f"{who} at line {at.line} for {what}")
    message = f"No thread can go on: {'; '.join(clauses)}. Remove or reorder one of these waits."
    return ProgramError("deadlock", next(iter(alike))[1], message)
