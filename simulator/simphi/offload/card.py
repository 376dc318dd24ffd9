"""Models one coprocessor card: a processor with a link to the host and a memory of its own.

It gives the time of starting the card, of allocating buffers on it, and of each transfer. A
transfer also takes its part of the memory bandwidth at both ends of the link.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable

import simpy

from simphi.offload.link import Direction, Link
from simphi.offload.processor import Processor
from simphi.offload.table import LARGE_PAGE, Table
from simphi.offload.tape import mark, taped
from simphi.offload.teams import Teams
from simphi.offload.threads import Process
from simphi.offload.timeline import Span
from simphi.timing.models import Models


class Card(Processor):
    """A processor behind a link, with a table of the buffers in its memory."""

    def __init__(self, number: int, teams: Teams, host: Processor, models: Models) -> None:
        machine, environment = teams.machine, teams.environment
        assert machine.link and machine.offload
        super().__init__(host.env, teams.on_card(number), host.journal, models, number + 1)
        self.number, self.lane, self._host = number, f"card {number}", host
        self.costs, self.link_spec = machine.offload, machine.link
        self.thread_start, self.library_load = self.costs.thread_start, self.costs.library_load
        self.link = Link(self.env, machine.link, self._on_dma)
        self.table = Table(number, self.capacity, environment.large_pages_from)
        self.is_used = False  # an offload has gone to it
        self._engines: dict[Hashable, simpy.Resource] = defaultdict(
            lambda: simpy.Resource(self.env)
        )
        self.started: simpy.Event | None = None
        self._has_allocated = False

    def start(self) -> simpy.Event:
        if self.started is None:
            self.started = self.env.process(self._starting())
        return self.started

    def _starting(self) -> Process:
        yield from self.delay(self.lane, "startup", "start the card", self.costs.card_start)
        mark(self.env)

    def allocation_seconds(self, sizes: list[tuple[int, int]]) -> float:
        """The time to allocate and free buffers of (bytes, page size). The first cost more."""
        costs = self.costs
        rates = {False: costs.allocation_small_pages, True: costs.allocation_large_pages}
        factor = 1 if self._has_allocated else 1 + costs.first_allocation_factor
        self._has_allocated |= bool(sizes)
        return factor * sum(size * rates[page == LARGE_PAGE] for size, page in sizes)

    @taped
    def signal_delay(self) -> Process:
        """What it takes to set an asynchronous transfer going."""
        yield self.env.timeout(self.link_spec.async_latency)

    @taped
    def copy(self, queue: int, direction: Direction, label: str, size: int, pieces: int) -> Process:
        """A transfer, after the earlier ones of one host thread's queue in that direction."""
        with self._engines[queue, direction].request() as engine:
            yield engine
            yield from self.move(direction, label, size, pieces)

    @taped
    def move(
        self, direction: Direction, label: str, size: int, pieces: int, latency: float | None = None
    ) -> Process:
        start = yield from self.link.transfer(direction, size, pieces, latency)
        lane = f"{direction} {self.lane}"
        self.journal.spans.append(Span(lane, "transfer", label, start, self.env.now))
        self.journal.moved[direction] += size

    def _on_dma(self, direction: Direction, rate: float) -> None:
        """Transfers take their part of the card's memory bandwidth, and of the host's."""
        source, target = (self._host, self) if direction == "to" else (self, self._host)
        source.timer.device.add_dma(read=rate)
        target.timer.device.add_dma(written=rate)
