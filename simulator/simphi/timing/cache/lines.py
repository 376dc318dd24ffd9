"""The cache lines that a region moves, added up into what they ask of each resource."""

from collections import Counter

import numpy as np

from simphi.ir.outline import AnyLoop, is_parallel
from simphi.timing.cache.group import Group
from simphi.timing.cache.history import History, Home
from simphi.timing.cache.misses import CacheModel
from simphi.timing.cache.prefetch import Foresight
from simphi.timing.cache.supply import Supply
from simphi.timing.memory.modes import MemorySystem
from simphi.timing.team import Team
from simphi.trace.counts import Array


class LineTraffic:
    """The fields are those of `Work`, unless noted."""

    def __init__(
        self, team: Team, model: CacheModel, loops: tuple[AnyLoop, ...], history: History
    ) -> None:
        self._team, self._model, self._loops, self._history = team, model, loops, history
        self._caches = list(team.machine.caches.values())
        self._fill_costs = np.array([[cache.fill_cost] for cache in self._caches])
        self._read_costs = np.array([[cache.read_cost] for cache in self._caches[1:]])
        self._further = np.array([x.latency - self._caches[0].latency for x in self._caches[1:]])
        levels, threads = model.sharers.shape
        self.transfers = np.zeros((levels, threads, len(loops)))
        self.fills = np.zeros((levels, threads))
        # Cycles of latency: of lines that nothing prefetched, and of those on a loop's chain.
        self.waits, self.chased = np.zeros((2, threads, len(loops)))
        self.late = np.zeros((threads, len(loops)))  # misses, were they always as dense as at worst
        self.queued, self.awaited = np.zeros((2, threads, len(loops)))
        self.stream, self.borrowed = np.zeros((2, threads))
        self.handovers, self.page_walks = np.zeros((2, threads))  # cycles, among the waits
        self.supplies: dict[Home, Supply] = {}
        self._moved = np.zeros(levels)  # lines between each cache and the one nearer the core

    def _supply(self, group: Group) -> Supply:
        home = self._history.homes.get(group.allocation, Home(group.allocation.memory))
        if home not in self.supplies:
            self.supplies[home] = Supply.of(self._team, home, len(self.stream))
        return self.supplies[home]

    def fetch(self, group: Group, copies: int, seen: Foresight, chased: bool) -> None:
        """Lines that all threads read together come once to a cache, and once from memory."""
        model, machine, supply = self._model, self._team.machine, self._supply(group)
        loop, lost = self._loops.index(group.loops[-1]), copies * model.misses(group, self._history)
        handed = model.handed_over(group, self._history) if is_parallel(self._loops[0]) else None
        handed = None if handed is None else copies * handed
        misses = lost if handed is None else lost + handed
        if not misses.any():
            return
        own = misses / model.sharers if group.is_common else misses
        self.fills += own * self._fill_costs
        self.transfers[1:, :, loop] += misses[:-1] * self._read_costs
        self._moved[1:] += misses[:-1].sum(axis=1)
        from_memory = lost[-1] / model.threads if group.is_common else lost[-1]
        supply.read += from_memory
        far, latency = lost[-1] * supply.latency, supply.latency
        if handed is not None:
            far = far + handed[-1] * machine.openmp.core_to_core
            latency = np.divide(far, misses[-1], out=0 * far, where=misses[-1] > 0)
            self.handovers += handed[-1] * (machine.openmp.core_to_core * machine.clock)
        queued, awaited = own[-1] * latency, far * seen.from_memory
        ahead = queued * ((1 - seen.from_memory) / seen.depth / copies)
        if group.rows > 1:
            again = misses[-1] / copies / np.maximum(model.first_touches(group), 1)
            ahead /= np.minimum(np.maximum(again, 1), group.rows)
        self.stream = np.maximum(self.stream, ahead)
        self.queued[:, loop] += queued
        if group.is_common or handed is not None:
            self.borrowed += np.maximum(own[-1] - from_memory, 0) * latency
        self.awaited[:, loop] += awaited  # whichever thread asks, all wait for it
        if group.reuse:
            self.late[:, loop] += misses[0] * seen.from_l2
        else:  # in bursts
            most = misses[0] * (group.line / group.size)
            self.late[:, loop] += np.minimum(copies * model.every_pass(group), most)
        cycles = misses[0] * ((seen.from_l2 - seen.from_cache) * self._further[0])
        cycles += seen.from_cache * (self._further @ (misses[:-1] - misses[1:]))
        self._wait(loop, cycles + awaited * machine.clock, chased)

    def walk_pages(self, group: Group, misses: Array, uncached: float, chased: bool) -> None:
        """The share `uncached` of the walks needs a line from memory."""
        machine = self._team.machine
        assert machine.tlb
        cycles = misses * (
            machine.tlb.miss + uncached * self._supply(group).latency * machine.clock
        )
        self.page_walks += cycles
        self._wait(self._loops.index(group.loops[-1]), cycles, chased)

    def _wait(self, loop: int, cycles: Array, chased: bool) -> None:
        self.waits[:, loop] += cycles
        if chased:
            self.chased[:, loop] += cycles

    def write_back(self, group: Group, copies: int) -> None:
        loop = self._loops.index(group.loops[-1])
        lines = copies * self._model.misses(group, self._history, dirty=True)
        for level, cache in enumerate(self._caches[1:], 1):
            self.transfers[level, :, loop] += lines[level - 1] * cache.write_cost
            self._moved[level] += lines[level - 1].sum()
        supply = self._supply(group)
        self.queued[:, loop] += (
            lines[-1] * supply.latency * self._team.machine.core.writeback_weight
        )
        supply.written += lines[-1]

    def stream_out(self, group: Group) -> None:
        loop, lines = self._loops.index(group.loops[-1]), self._model.every_pass(group)
        self.fills += lines * self._fill_costs
        self._moved += lines.sum()
        supply = self._supply(group)
        self.queued[:, loop] += lines * supply.latency * self._team.machine.core.streaming_weight
        supply.streamed += lines

    def busiest_memory(self, on_core: Array) -> tuple[MemorySystem, Array]:
        """With the seconds that each thread asks of it. Different memories work side by side."""
        asked: dict[str, tuple[MemorySystem, Array]] = {}
        for supply in self.supplies.values():
            memory, seconds = asked.get(supply.memory.name, (supply.memory, 0 * self.stream))
            asked[memory.name] = memory, seconds + supply.busy(on_core)
        idle = self._team.memory, 0 * self.stream
        return max(asked.values(), key=lambda pair: pair[1].sum(), default=idle)

    def traffic(self) -> dict[str, float]:
        machine = self._team.machine
        lines = Counter(dict(zip(list(machine.caches)[1:], self._moved[1:], strict=True)))
        for supply in self.supplies.values():
            totals = supply.read.sum(), supply.written.sum(), supply.streamed.sum()
            lines.update({name: sum(both) for name, both in supply.memory.lines(*totals).items()})
        return {name: float(count * machine.line_size) for name, count in lines.items()}
