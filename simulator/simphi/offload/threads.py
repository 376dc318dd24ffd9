"""Host threads: straight-line code in greenlets, each driven by a SimPy process."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any

import greenlet
import simpy

from simphi.diagnostics import Position, ProgramError
from simphi.offload.order import Clock, Order, Step

Process = Generator[simpy.Event, Any, Any]


@dataclass(eq=False)
class HostThread:
    name: str  # also that of its lane in the timeline
    chain: int  # of its own steps
    clock: Clock  # what it knows to have happened
    finished: simpy.Event | None = None
    waiting: tuple[str, Position] | None = None  # for what, and where


class Threads:
    def __init__(self, env: simpy.Environment, order: Order) -> None:
        self.env, self._order = env, order
        self.all: list[HostThread] = []
        self._running: dict[Any, HostThread] = {}  # by greenlet

    @property
    def current(self) -> HostThread:
        return self._running[greenlet.getcurrent()]

    def spawn(self, function: Callable[[], Any], name: str) -> HostThread:
        """Starts a thread, which knows all that the current one has done."""
        parent = self._running.get(greenlet.getcurrent())
        clock = self.publish() if parent else Clock()
        thread = HostThread(name, self._order.new_chain(), clock)
        self.all.append(thread)
        thread.finished = self.env.process(self._drive(thread, function))
        return thread

    def join(self, thread: HostThread, position: Position) -> Any:
        assert thread.finished
        value = self.block(thread.finished, f"{thread.name} to end", position)
        self.learn(thread.clock)
        return value

    def block(self, event: simpy.Event, reason: str, position: Position) -> Any:
        """Suspends the current thread until the event, and returns the event's value."""
        thread = self.current
        thread.waiting = reason, position
        value = greenlet.getcurrent().parent.switch(event)
        thread.waiting = None
        return value

    def step(self, what: str, position: Position) -> Step:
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
            waits = [(thread.name, *thread.waiting) for thread in self.all if thread.waiting]
        finally:
            for suspended in list(self._running):
                suspended.throw()
        if waits:
            circle = "; ".join(
                f"{name} waits at line {at.line} for {what}" for name, what, at in waits
            )
            message = f"No thread can go on: {circle}. Remove or reorder one of these waits."
            raise ProgramError("deadlock", waits[0][2], message)

    def _drive(self, thread: HostThread, function: Callable[[], Any]) -> Process:
        code = greenlet.greenlet(function)
        self._running[code] = thread
        result = code.switch()
        while not code.dead:
            result = code.switch((yield result))
        del self._running[code]
        return result
