"""Estimates the share of a group's lines that a cache loses between two uses in a loop.

Where the lines in between can be listed, each set's own are compared with its ways, less the room
that other threads and irregular accesses take. Otherwise their total is compared with the cache's
size, and the loss rises over a ramp, because sets fill unevenly.
"""

from functools import cache
from typing import Any

import numpy as np

from simphi.machine.schema import Machine
from simphi.timing.cache.group import Group
from simphi.timing.cache.reuse import RegionReuse
from simphi.trace.counts import Array

_HOPELESS = 2  # times a cache's size, beyond which no set keeps anything


def as_share(ratio: Array) -> Array:
    """Clips to 0 and 1. It is quicker than `np.clip`, which matters in a sweep."""
    return np.minimum(np.maximum(ratio, 0), 1)


class Evictions:
    """The lines that the caches lose in one region, for any team. Arrays are [cache level, ...]."""

    def __init__(self, machine: Machine, reuse: RegionReuse) -> None:
        self._caches, self._reuse = list(machine.caches.values()), reuse
        self.capacity = np.array([[x.size / machine.line_size] for x in self._caches])  # lines
        self._ways = np.array([[x.ways] for x in self._caches])
        self._uneven = machine.miss_ramp.uneven_sets
        self.by_sharers = cache(self._by_sharers)

    def conflicts(self, group: Group, depth: int, iterations: Any) -> Array:
        """The extra room that each of the group's lines takes, as they use only some sets."""
        most = float(np.asarray(iterations).max())
        return np.array([[group.crowding(depth, most, x) - 1] for x in self._caches])

    def _by_sharers(self, group: Group, depth: int, iterations: float, most: int) -> Array:
        """The share of its lines that so many iterations push out, for 0 to `most` threads."""
        loop, sharers = group.loops[depth], np.arange(most + 1)
        own, common = self._reuse.working_set(loop, depth, iterations)
        is_hopeless = own + common > _HOPELESS * self.capacity.max()
        if is_hopeless or not (fullness := self._reuse.fullness(group, depth, iterations)):
            crowded = self.conflicts(group, depth, iterations) * group.lines(depth, iterations)
            return self._overflow(sharers * own + common + crowded)
        irregular = sum(
            g.lines(depth, iterations) for g in self._reuse.touched if g.reuse and loop in g.loops
        )
        room = self._ways * (1 - ((sharers - 1) * own + irregular) / self.capacity)
        pairs = zip(fullness, room, strict=True)
        return np.array([as_share(f.lines - ways[:, None]) @ f.shares for f, ways in pairs])

    def _overflow(self, lines: Any) -> Array:
        """The share of a loop's lines in sets that have more of them than ways."""
        beyond = (lines / self.capacity - 1) * self._ways
        return as_share((beyond + self._uneven) / (1 + 2 * self._uneven))
