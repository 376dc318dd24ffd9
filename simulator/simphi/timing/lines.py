"""The cache lines that a region moves, added up into what they ask of each resource."""

import numpy as np
from numpy.typing import NDArray

from simphi.ir.outline import AnyLoop
from simphi.timing.caches import CacheModel
from simphi.timing.group import Group
from simphi.timing.team import Team


class LineTraffic:
    """The fields are those of `Work`, unless noted."""

    def __init__(
        self, team: Team, model: CacheModel, loops: tuple[AnyLoop, ...], active: NDArray[np.bool_]
    ) -> None:
        self._team, self._model, self._loops = team, model, loops
        self._threads = int(active.sum())
        self._caches = list(team.machine.caches.values())
        levels, threads = len(self._caches), len(active)
        self.transfers = np.zeros((levels, threads, len(loops)))
        self.fills = np.zeros((levels, threads))
        # Cycles of latency: of lines that nothing prefetched, and of those on a loop's chain.
        self.waits, self.chased, self.queued = np.zeros((3, threads, len(loops)))
        self.stream, self.unforeseen, self.borrowed = np.zeros((3, threads))
        self.read, self.written, self.streamed = np.zeros((3, threads))  # lines of the memory
        sharers = model.sharers[min(1, levels - 1)].max()  # the prefetcher is the second cache's
        self._prefetched_streams = team.machine.core.prefetch_streams / sharers
        self._moved = np.zeros(levels)  # lines between each cache and the one nearer the core

    def fetch(self, group: Group, chased: bool) -> None:
        """Lines that all threads read together come once to a cache, and once from memory."""
        loop, misses = self._loops.index(group.loops[-1]), self._model.misses(group)
        own = misses / self._model.sharers if group.is_common else misses
        unforeseen = group.unforeseen(self._prefetched_streams)
        for level, cache in enumerate(self._caches):
            self.fills[level] += own[level] * cache.fill_cost
            if level:
                self.transfers[level, :, loop] += misses[level - 1] * cache.read_cost
                self._moved[level] += misses[level - 1].sum()
                latency = (misses[level - 1] - misses[level]) * cache.latency
                self.waits[:, loop] += latency * unforeseen
                self.chased[:, loop] += latency * unforeseen * chased
        first = np.maximum(self._model.first_touches(group), 1)
        self.stream = np.maximum(self.stream, own[-1] / np.clip(misses[-1] / first, 1, group.rows))
        self.queued[:, loop] += own[-1]
        from_memory = misses[-1] / self._threads if group.is_common else misses[-1]
        self.read += from_memory
        self.borrowed += np.maximum(own[-1] - from_memory, 0)
        awaited = misses[-1] * unforeseen  # whichever thread asks first, all wait for the line
        cycles = awaited * self._team.memory.latency * self._team.machine.clock
        self.unforeseen += awaited
        self.waits[:, loop] += cycles
        self.chased[:, loop] += cycles * chased

    def write_back(self, group: Group) -> None:
        loop, lines = self._loops.index(group.loops[-1]), self._model.misses(group, dirty=True)
        for level, cache in enumerate(self._caches[1:], 1):
            self.transfers[level, :, loop] += lines[level - 1] * cache.write_cost
            self._moved[level] += lines[level - 1].sum()
        self.queued[:, loop] += lines[-1] * self._team.machine.core.writeback_weight
        self.written += lines[-1]

    def stream_out(self, group: Group) -> None:
        loop, lines = self._loops.index(group.loops[-1]), self._model.every_pass(group)
        for level, cache in enumerate(self._caches):
            self.fills[level] += lines * cache.fill_cost
            self._moved[level] += lines.sum()
        self.queued[:, loop] += lines * self._team.machine.core.streaming_weight
        self.streamed += lines

    def traffic(self) -> dict[str, float]:
        machine = self._team.machine
        lines = dict(zip(list(machine.caches)[1:], self._moved[1:], strict=True))
        totals = self.read.sum(), self.written.sum(), self.streamed.sum()
        lines |= {name: sum(both) for name, both in self._team.memory.lines(*totals).items()}
        return {name: float(count * machine.line_size) for name, count in lines.items()}
