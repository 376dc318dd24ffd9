"""Adds up the cache lines that some work moves into what they ask of each resource.

The callers say which lines are fetched, written back or streamed out. Each costs cycles on the way
between two caches, a place among the requests in flight, and time of the memory that serves it. A
line that no prefetcher has asked for also makes its thread wait.
"""

from typing import Any, NamedTuple

import numpy as np

from simphi.timing.cache.prefetch import Foresight
from simphi.timing.cache.supply import Home, Supply
from simphi.timing.memory.modes import MemorySystem
from simphi.timing.team import Team
from simphi.trace.counts import Array


class Fetch(NamedTuple):
    """The lines that one group or site fetches. Arrays are [cache level, thread], or [thread]."""

    column: int  # of its owner, in the arrays of `Work`
    home: Home
    lost: Array  # that each level lacks
    seen: Foresight
    late: Array  # its L1 misses, were they always as dense as at worst
    streams: Any = 1  # that a prefetcher follows side by side
    handed: Array | None = None  # further misses, of lines that another core has written
    is_common: bool = False
    is_chased: bool = False  # each address comes from the load before


class LineTraffic:
    """The running sums for one team. The fields are those of `Work`, unless noted."""

    def __init__(self, team: Team, sharers: Array, active: int, columns: int) -> None:
        """`sharers[level, thread]` threads use each one's cache, and `active` have any work."""
        self._team, self._sharers, self._active = team, sharers, active
        self._caches = list(team.machine.caches.values())
        self._fill_costs = np.array([[cache.fill_cost] for cache in self._caches])
        self._read_costs = np.array([[cache.read_cost] for cache in self._caches[1:]])
        self._further = np.array([x.latency - self._caches[0].latency for x in self._caches[1:]])
        levels, threads = sharers.shape
        self.transfers = np.zeros((levels, threads, columns))
        self.fills = np.zeros((levels, threads))
        # Cycles of latency: of lines that nothing prefetched, and of those on a loop's chain.
        self.waits, self.chased = np.zeros((2, threads, columns))
        self.late = np.zeros((threads, columns))  # misses, were they always as dense as at worst
        self.queued, self.awaited = np.zeros((2, threads, columns))
        self.stream, self.borrowed = np.zeros((2, threads))
        self.handovers, self.page_walks = np.zeros((2, threads))  # cycles, among the waits
        self.supplies: dict[Home, Supply] = {}
        self._moved = np.zeros(levels)  # lines between each cache and the one nearer the core

    def _supply(self, home: Home) -> Supply:
        if home not in self.supplies:
            self.supplies[home] = Supply.of(self._team, home, len(self.stream))
        return self.supplies[home]

    def fetch(self, fetch: Fetch) -> None:
        """Lines that all threads read together come once to a cache, and once from memory."""
        column, home, lost, seen, late, streams, handed, is_common, is_chased = fetch
        machine, supply = self._team.machine, self._supply(home)
        misses = lost if handed is None else lost + handed
        own = misses / self._sharers if is_common else misses
        self.fills += own * self._fill_costs
        self.transfers[1:, :, column] += misses[:-1] * self._read_costs
        self._moved[1:] += misses[:-1].sum(axis=1)

        self.late[:, column] += late
        cycles = misses[0] * ((seen.from_l2 - seen.from_cache) * self._further[0])
        cycles += seen.from_cache * (self._further @ (misses[:-1] - misses[1:]))
        if not np.count_nonzero(misses[-1]):
            return self._wait(column, cycles, is_chased)

        from_memory = lost[-1] / self._active if is_common else lost[-1]
        supply.read += from_memory
        far, latency = lost[-1] * supply.latency, supply.latency
        if handed is not None:
            far = far + handed[-1] * machine.openmp.core_to_core
            latency = np.divide(far, misses[-1], out=0 * far, where=misses[-1] > 0)
            self.handovers += handed[-1] * (machine.openmp.core_to_core * machine.clock)
        queued, awaited = own[-1] * latency, far * seen.from_memory
        ahead = queued * ((1 - seen.from_memory) / seen.depth / streams)
        self.stream = np.maximum(self.stream, ahead)
        self.queued[:, column] += queued
        if is_common or handed is not None:
            self.borrowed += np.maximum(own[-1] - from_memory, 0) * latency
        self.awaited[:, column] += awaited  # whichever thread asks, all wait for it
        self._wait(column, cycles + awaited * machine.clock, is_chased)

    def walk_pages(
        self, column: int, home: Home, misses: Array, uncached: float, is_chased: bool
    ) -> None:
        """The share `uncached` of the walks needs a line from memory."""
        machine = self._team.machine
        assert machine.tlb
        cycles = misses * (machine.tlb.miss + uncached * self._supply(home).latency * machine.clock)
        self.page_walks += cycles
        self._wait(column, cycles, is_chased)

    def _wait(self, column: int, cycles: Array, is_chased: bool) -> None:
        self.waits[:, column] += cycles
        if is_chased:
            self.chased[:, column] += cycles

    def write_back(self, column: int, home: Home, lines: Array) -> None:
        """`lines[level, thread]` are dirty when they leave each cache."""
        for level, cache in enumerate(self._caches[1:], 1):
            self.transfers[level, :, column] += lines[level - 1] * cache.write_cost
            self._moved[level] += lines[level - 1].sum()
        supply, weight = self._supply(home), self._team.machine.core.writeback_weight
        self.queued[:, column] += lines[-1] * supply.latency * weight
        supply.written += lines[-1]

    def stream_out(self, column: int, home: Home, lines: Array) -> None:
        """`lines[thread]` go straight to memory."""
        self.fills += lines * self._fill_costs
        self._moved += lines.sum()
        supply, weight = self._supply(home), self._team.machine.core.streaming_weight
        self.queued[:, column] += lines * supply.latency * weight
        supply.streamed += lines

    def busiest_memory(self, on_core: Array) -> tuple[MemorySystem, Array]:
        """The busiest memory, with each thread's seconds of it. Memories work side by side."""
        asked: dict[str, tuple[MemorySystem, Array]] = {}
        for supply in self.supplies.values():
            memory, seconds = asked.get(supply.memory.name, (supply.memory, 0 * self.stream))
            asked[memory.name] = memory, seconds + supply.busy(on_core)
        idle = self._team.memory, 0 * self.stream
        return max(asked.values(), key=lambda pair: pair[1].sum(), default=idle)

    def traffic(self) -> dict[str, float]:
        machine = self._team.machine
        lines = dict(zip(list(machine.caches)[1:], self._moved[1:].tolist(), strict=True))
        for supply in self.supplies.values():
            totals = supply.read.sum(), supply.written.sum(), supply.streamed.sum()
            for name, both in supply.memory.lines(*totals).items():
                lines[name] = lines.get(name, 0) + sum(both)
        return {name: float(count * machine.line_size) for name, count in lines.items()}
