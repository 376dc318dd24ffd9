"""Times the transfers over the PCIe link of one card.

A transfer first waits out the latency of its requests, and then holds the wire of its direction for
as long as its bytes take. Transfers that hold one wire share it equally. A heap orders their ends,
so an arrival or a departure sets one timer and wakes no other transfer.
"""

import heapq
from collections import deque
from collections.abc import Callable
from itertools import count
from typing import Literal

import simpy

from simphi.machine.schema import LinkCosts
from simphi.offload.threads import Process

Direction = Literal["to", "from"]  # the card


class _Wire:
    """Transfers share it equally. All progress alike, so one timer serves the first to end."""

    def __init__(self, env: simpy.Environment, on_busy: Callable[[bool], None]) -> None:
        self._env, self._on_busy = env, on_busy
        self._served = 0.0  # seconds of the wire that a transfer present all along would have had
        self._since: float = env.now
        self._ends: list[tuple[float, int, simpy.Event]] = []
        self._arrivals = count()
        self._timer: simpy.Event | None = None

    def hold(self, seconds: float) -> simpy.Event:
        if self._ends:
            self._served += (self._env.now - self._since) / len(self._ends)
        else:
            self._served = 0
            self._on_busy(True)
        done = self._env.event()
        heapq.heappush(self._ends, (self._served + seconds, next(self._arrivals), done))
        self._set_timer()
        return done

    def _set_timer(self) -> None:
        self._since = self._env.now
        self._timer = self._env.timeout(max(self._ends[0][0] - self._served, 0) * len(self._ends))
        self._timer.callbacks.append(self._on_timer)

    def _on_timer(self, timer: simpy.Event) -> None:
        if timer is self._timer:
            self._served, _, done = heapq.heappop(self._ends)
            done.succeed()
            if self._ends:
                self._set_timer()
            else:
                self._on_busy(False)


class Link:
    """A link has a wire each way. Unless it is duplex they take turns, as transfers arrive."""

    def __init__(
        self, env: simpy.Environment, spec: LinkCosts, on_rate: Callable[[Direction, float], None]
    ) -> None:
        """`on_rate` hears of each change in the bytes a second that flow in a direction."""
        self._env, self._spec, self._on_rate = env, spec, on_rate
        self._wires = {"to": self._wire("to"), "from": self._wire("from")}
        self._waiting: deque[tuple[Direction, simpy.Event]] = deque()
        self._users = 0
        self._direction: Direction = "to"

    def _wire(self, direction: Direction) -> _Wire:
        rate = self._bandwidth(direction)
        return _Wire(self._env, lambda busy: self._on_rate(direction, rate if busy else -rate))

    def _bandwidth(self, direction: Direction) -> float:
        return self._spec.bandwidth_to_card if direction == "to" else self._spec.bandwidth_to_host

    def transfer(
        self, direction: Direction, size: int, pieces: int, latency: float | None = None
    ) -> Process:
        """Moves bytes in `pieces` requests, and returns the time at which it got its turn."""
        spec = self._spec
        if latency is None:
            latency = spec.latency_to_card if direction == "to" else spec.latency_to_host
        if not spec.duplex:
            self._waiting.append((direction, turn := self._env.event()))
            self._admit()
            yield turn
        start, flowing = self._env.now, size / self._bandwidth(direction)
        held = max(flowing, pieces * spec.minimum_hold)
        yield self._env.timeout(max(pieces * latency - (held - flowing), 0))
        yield self._wires[direction].hold(held)
        if not spec.duplex:
            self._users -= 1
            self._admit()
        return start

    def _admit(self) -> None:
        while self._waiting and (not self._users or self._waiting[0][0] == self._direction):
            self._direction, turn = self._waiting.popleft()
            self._users += 1
            turn.succeed()
