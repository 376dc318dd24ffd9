"""One card: its processor, its link, its memory and its queues."""

from __future__ import annotations

import simpy

from simphi.offload.link import Direction, Link
from simphi.offload.processor import Processor
from simphi.offload.table import LARGE_PAGE, Table
from simphi.offload.teams import Teams
from simphi.offload.threads import Process
from simphi.offload.timeline import Span
from simphi.timing.memory.modes import capacity


class Card(Processor):
    def __init__(self, number: int, teams: Teams, host: Processor) -> None:
        machine, environment = teams.machine, teams.environment
        assert machine.link and machine.offload
        super().__init__(host.env, machine, host.journal, machine.offload.thread_start)
        self.number, self.lane, self._host = number, f"card {number}", host
        self.costs, self.link_spec = machine.offload, machine.link
        self.device.library_load = self.costs.library_load
        self.teams = teams.on_card(number)
        self.link = Link(self.env, machine.link, self._on_dma)
        room = capacity(machine, teams.memory, environment.position("memory"))
        self.table = Table(number, room, environment.large_pages_from)
        self.is_used = False  # an offload has gone to it
        self.started: simpy.Event | None = None
        self._has_allocated = False

    def start(self) -> simpy.Event:
        if self.started is None:
            starting = self.delay(self.lane, "startup", "start the card", self.costs.card_start)
            self.started = self.env.process(starting)
        return self.started

    def allocation_seconds(self, sizes: list[tuple[int, int]]) -> float:
        """For buffers of (bytes, page size). Freeing is included, and the first ones cost more."""
        costs = self.costs
        rates = {False: costs.allocation_small_pages, True: costs.allocation_large_pages}
        factor = 1 if self._has_allocated else 1 + costs.first_allocation_factor
        self._has_allocated |= bool(sizes)
        return factor * sum(size * rates[page == LARGE_PAGE] for size, page in sizes)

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
        source.device.add_dma(read=rate)
        target.device.add_dma(written=rate)
