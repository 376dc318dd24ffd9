"""The footprint model: the lines that each thread of a region misses in each cache.

A miss is either the run's first touch of a line or a later one. A first touch hits if residency
says that an earlier run left the line, and the lines used since, this run's among them, have not
filled the cache. A later touch hits if the iterations between the two uses have not overfilled the
line's set. Threads that share a cache add up their lines.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from simphi.ir.outline import is_parallel
from simphi.machine.schema import Machine
from simphi.timing.cache.equivalent_arrays import for_each
from simphi.timing.cache.evictions import Evictions, as_share
from simphi.timing.cache.group import Group
from simphi.timing.cache.residency import Levels, Pasts
from simphi.timing.cache.reuse import RegionReuse
from simphi.timing.cache.supply import Home
from simphi.timing.cache.touches import GroupUses
from simphi.trace.counts import Array
from simphi.trace.storage import Storage


@dataclass(frozen=True, eq=False)
class MissRates:
    """What the exact model found: for each site, [misses or write-backs, level, thread] a use."""

    by_site: dict[int, Array]


@dataclass(frozen=True)
class History:
    """What earlier work means to a run. Each group is known by its `site`."""

    pasts: Mapping[int, Pasts]
    rewritten: frozenset[int]  # since the same loop last began
    homes: Mapping[int, Home]
    contested: Mapping[int, int] = field(default_factory=dict)  # cores that store to one line
    continued: frozenset[int] = frozenset()  # it goes on where the loop's last run stopped
    exact: MissRates | None = None  # what a simulation found, in place of the pasts

    @cached_property
    def key(self) -> Hashable:
        mappings = self.pasts, self.homes, self.contested
        items = (tuple(mapping.items()) for mapping in mappings)
        return self.rewritten, self.continued, self.exact, *items

    def distinct(self, groups: Iterable[Group]) -> Iterator[tuple[Group, int]]:
        """One for all the equivalent groups that have the same past, and their number."""
        alike: dict[object, list[Group]] = defaultdict(list)
        for group in groups:
            site = group.site
            past = (
                self.pasts[site],
                site in self.rewritten,
                site in self.continued,
                self.homes[site],
            )
            alike[group if self.exact else group.equivalent, past].append(group)
        return ((same[0], len(same)) for same in alike.values())


def miss_share(machine: Machine, fullness: Any) -> Array:
    """The share of lines that a cache has lost, if so many times its size came after them."""
    ramp = machine.miss_ramp
    return as_share((fullness - ramp.start) / (ramp.end - ramp.start))


def uneven_load(sharers: Array, active: Any) -> Array:
    """[level, thread]: the threads on its cache, against those on the mean cache in use."""
    in_use = (active / sharers).sum(axis=1, keepdims=True)
    return np.asarray(sharers * np.maximum(in_use, 1) / max(active.sum(), 1))


class CacheModel:
    """One region on one team. Arrays here are [cache level, thread], or [thread]."""

    def __init__(
        self,
        machine: Machine,
        reuse: RegionReuse,
        evictions: Evictions,
        cores: Any,
        uses: GroupUses,
    ) -> None:
        self._machine, self._reuse, self._shares = machine, reuse, uses.shares
        self._runs, self._touches, self._length = uses.runs, uses.touches, uses.length
        self._reuses, self._evictions, self._capacity = uses.reuses, evictions, evictions.capacity
        self._cache_of = [cores // cache.shared_by for cache in machine.caches.values()]
        self.active = uses.shares.iterations > 0
        self.sharers = np.maximum(self._on_same_cache(self.active), 1)
        self._ones = np.ones(self.sharers.shape)
        self.threads = int(self.active.sum())
        self._crowding = uneven_load(self.sharers, self.active)
        self._none = (0.0,) * len(self._cache_of)
        self._own = for_each(reuse.touched + reuse.dirty, self._own_lines)
        self._in_cache = for_each(self._own, self._lines_in_cache)
        self._resident = self._resident_lines()
        self._lost_by_all: dict[Levels, tuple[Array, Array]] = {}
        self._later: dict[Group, Any] = {}
        self._lost: dict[tuple[Group, Levels], Array] = {}

    def first_touches(self, group: Group) -> Array:
        """The distinct lines of each thread."""
        return self._touches[group][0]

    def every_pass(self, group: Group) -> Array:
        """The lines of each thread if no cache keeps any from one run of the innermost loop on."""
        return self._touches[group][0 if group.reuse else -2]

    def misses(self, group: Group, history: History, dirty: bool = False) -> Array:
        """The lines that are fetched or, for a `dirty` group, written back."""
        if group in self._reuse.evicted:
            return self.every_pass(group) * self._ones
        if group.equivalent not in self._later:
            self._later[group.equivalent] = self._later_misses(group)
        first = self._own[group] * self._first_misses(group, history, dirty)
        return np.minimum.accumulate(first + self._later[group.equivalent])

    def finds_nothing(self) -> bool:
        """Whether the caches keep no line from one run to the next, so that all runs are cold."""
        return all(self._lost_to(g, self._none).min() == 1 for g in self._reuse.touched)

    def _later_misses(self, group: Group) -> Any:
        """The misses of lines that the same run has used before."""
        if group.reuse:
            return self._irregular_misses(group, self.first_touches(group))
        return sum(n * self._reuse_misses(group, depth) for depth, n in self._reuses[group].items())

    def handed_over(self, group: Group, history: History) -> Array | None:
        """Further misses: lines that would have stayed, had another core not written to them."""
        if group.site not in history.rewritten or self.threads < 2:
            return None
        if not (group.is_common or is_parallel(group.loops[0])):  # each has data of its own
            return None
        copies = (self._in_cache[group] / self.sharers * self.active).sum(axis=1, keepdims=True)
        iterations = self._shares.iterations
        distinct = group.lines(0, iterations.max() if group.is_common else iterations.sum())
        shared = np.maximum(1 - distinct / np.maximum(copies, 1), 0)
        kept = 1 - self._first_misses(group, history, dirty=False)
        return np.asarray(self._own[group] * shared * kept)

    def _is_one_table(self, group: Group) -> bool:
        """Whether all threads pick their irregular accesses from the same lines."""
        everything = group.lines(0, self._shares.iterations.sum())
        picks = group.lines(0, self._shares.iterations.max() * self.sharers.max())
        return bool(group.reuse) and picks > everything / 2

    def _own_lines(self, group: Group) -> Array:
        """A thread's distinct lines, less those that another brings to the same cache."""
        first = self.first_touches(group)
        if group.reuse and self._is_one_table(group):
            together = group.reuse.lines_in(self._on_same_cache(self._runs[group][1]))
            together = np.minimum(together, group.allocation.size / group.line + 1)
            return np.asarray(first * together / np.maximum(self._on_same_cache(first), 1))
        if group.reuse or group.is_common or not self._shares.in_order:
            return first * self._ones
        length = self._shares.chunk_length
        overlap = max(2 - group.lines(0, 2 * length) / group.lines(0, length), 0)
        if not overlap or not self._adjacent.any():
            return first * self._ones
        own, common = self._reuse.working_set(group.loops[0], 0, max(length - 1, 1))
        still_there = 1 - self._miss_share(self.sharers * own + common) * min(max(length - 1, 0), 1)
        return np.asarray(first * (1 - overlap * self._adjacent * still_there))

    @cached_property
    def _adjacent(self) -> Array:
        """The share of a cache's threads that have the thread before them on the same cache."""
        counts = [
            np.bincount(cache, np.concatenate(([False], cache[1:] == cache[:-1])) & self.active)[
                cache
            ]
            for cache in self._cache_of
        ]
        return np.asarray(np.array(counts) / self.sharers)

    def _first_misses(self, group: Group, history: History, dirty: bool) -> Array:
        """The share of the distinct lines that the caches have not kept from an earlier run.

        A line that was in no cache is written back only if the caches are too full to keep it.
        """
        total: Any = 0
        for share, others, held_from in history.pasts[group.site]:
            lost = self._lost_to(group, others)
            if held_from and not dirty:
                new, lost = self._share_that_is_first(group), lost.copy()
                lost[:held_from] = (new + (1 - new) * self._lost_to(group, self._none))[:held_from]
            total = total + share * lost
        return np.asarray(total)

    def _share_that_is_first(self, group: Group) -> Any:
        """Groups that together touch more lines than their array has bring some for each other."""
        touched, array = self._reuse.touched, group.allocation
        others = [g for g in touched if g.allocation is array and g.follows is None]
        if len(others) < 2:
            return 1
        whole = array.size / group.line
        if sweeper := next((g for g in others if g.lines(0, 1) >= whole), None):
            # After its first iteration, which sweeps the whole array, nothing is new to a thread.
            early = np.minimum(group.lines(0, 1) / np.maximum(self.first_touches(group), 1), 1)
            return 1 if group is sweeper else early
        lines = sum(self._in_cache[other] for other in others)
        return np.minimum((whole + 1) / np.maximum(lines, 1), 1)

    def _lost_to(self, group: Group, others: Levels) -> Array:
        """The share of its lines that a run pushes out, with so many others in the mean cache."""
        if (key := (group.equivalent, others)) not in self._lost:
            if others not in self._lost_by_all:
                lines = self._resident + np.array(others)[:, None] * self._crowding
                self._lost_by_all[others] = lines, self._miss_share(lines)
            lines, share = self._lost_by_all[others]
            if (extra := self._evictions.conflicts(group, 0, self._length(group, 0))).any():
                share = self._miss_share(lines + extra * self._in_cache[group])
            self._lost[key] = share
        return self._lost[key]

    def _lines_in_cache(self, group: Group) -> Array:
        """The group's lines in each cache, from all its threads."""
        if group.is_common:
            return self._own[group]
        return self._totals_by_cache(self._own[group])

    def _totals_by_cache(self, amounts: Array) -> Array:
        pairs = zip(self._cache_of, amounts, strict=True)
        return np.array([np.bincount(cache, own)[cache] for cache, own in pairs])

    def _on_same_cache(self, amounts: Any) -> Array:
        return np.array([np.bincount(cache, amounts)[cache] for cache in self._cache_of])

    def _miss_share(self, lines: Any) -> Array:
        return miss_share(self._machine, lines / self._capacity)

    def _reuse_misses(self, group: Group, depth: int) -> Any:
        """The share of the reuse carried by one loop that comes too late for each cache."""
        distances = [(1, 1.0)]
        if group.strides[depth] and depth != group.follows:
            distances = group.distances(depth, self._length(group, depth))
        most, index = self._place_in_tables
        table: Any = sum(
            share * self._evictions.by_sharers(group, depth, max(apart, group.lanes[depth]), most)
            for apart, share in distances
        )
        if group.loops[depth] in self._reuse.tiled:  # the caches beyond L1 hold a tile's data
            in_tile = min(self._reuse.tile, float(np.max(self._length(group, depth))))
            table = np.vstack([table[:1], table[1:] / max(in_tile, 1)])
        return self._in_other_sets(group, depth, table, table.take(index))

    def _in_other_sets(self, group: Group, depth: int, table: Array, shares: Array) -> Array:
        """Lowers the shares of threads whose neighbours have the group's lines in other sets.

        The table spreads the lines of a cache's other threads over all its sets. But a stride that
        crowds the lines into a few sets may give each thread a few of its own. It keeps them only
        if all threads go at one pace, which they do not in a triangular nest.
        """
        sizes, lanes = self._shares.iterations, group.lanes[depth]
        is_blocked = self._shares.in_order and self._shares.chunks.max() <= 1
        if group.is_common or not is_blocked or (shares <= table[:, 1:2]).all():
            return shares
        paces = self._runs[group][1][self.active] / sizes[self.active]
        if not np.allclose(paces, paces[0]):
            return shares
        own, _ = self._reuse.working_set(group.loops[depth], depth, lanes)
        rest = max(1 - group.lines(depth, lanes) / max(own, 1), 0)
        starts, shares = np.cumsum(sizes) - sizes, shares.copy()
        for level, cache in enumerate(self._machine.caches.values()):
            if group.crowding(depth, lanes, cache) > 1:
                beside = (self._cache_of[level][:, None] == self._cache_of[level]) & self.active
                np.fill_diagonal(beside, False)
                threads, others = np.nonzero(beside)
                each = group.meetings(depth, lanes, cache, starts[others] - starts[threads])
                met = np.minimum(np.bincount(threads, each, len(sizes)), 1)
                sharers = 1 + (self.sharers[level] - 1) * rest
                apart = np.interp(sharers, np.arange(table.shape[1]), table[level])
                shares[level] = apart + met * (shares[level] - apart)
        return shares

    @cached_property
    def _place_in_tables(self) -> tuple[int, Any]:
        """The most sharers, and each thread's flat index in a table of [level, sharers]."""
        sharers = self.sharers.astype(int)
        most = int(sharers.max())
        return most, sharers + (most + 1) * np.arange(len(sharers))[:, None]

    def _resident_lines(self) -> Array:
        """The lines that one run of the region puts in each cache."""
        by_allocation: dict[Storage, Any] = {}
        for group in self._reuse.touched:
            whole = group.allocation.size / group.line + 1
            by_allocation[group.allocation] = np.minimum(
                by_allocation.get(group.allocation, 0) + self._in_cache[group], whole
            )
        return np.asarray(sum(by_allocation.values()))

    def _irregular_misses(self, group: Group, first: Array) -> Array:
        """An access hits if its line was used within the window that fills the cache."""
        reuse, accesses = group.reuse, self._runs[group][1]
        assert reuse
        others = sum(self.first_touches(g).sum() for g in self._reuse.touched if g is not group)
        filled = reuse.lines + reuse.windows * others / max(accesses.sum(), 1)
        common = self._is_one_table(group)
        spread = 1 + self._evictions.conflicts(group, 0, 1)
        room = self._capacity / spread / (self._ones if common else self.sharers)
        repeated = np.maximum(accesses * np.interp(room, filled, reuse.misses) - first, 0)
        crowding = np.maximum(first * (1 if common else self.sharers), filled[-1] * (first > 0))
        return np.asarray(
            repeated * np.maximum(self._miss_share(crowding * spread), room < filled[-1])
        )


class ExactCacheModel(CacheModel):
    """Set `uses` to how often each thread reaches each site."""

    uses: Mapping[int, Array]

    def finds_nothing(self) -> bool:
        return False

    def misses(self, group: Group, history: History, dirty: bool = False) -> Array:
        assert history.exact
        sites, threads = {stream.access.site for stream in group.streams}, len(self.active)
        rates = (
            (history.exact.by_site[site][int(dirty), :, :threads], self.uses[site])
            for site in sorted(sites)
        )
        total = np.asarray(sum(rate * uses for rate, uses in rates))
        if group.is_common and not dirty:  # whichever thread missed, all its neighbours waited
            own = self._runs[group][0]
            longest = [((cache == cache[:, None]) * own).max(axis=1) for cache in self._cache_of]
            waited = self._totals_by_cache(total) * own / np.maximum(longest, 1)
            return np.asarray(np.minimum(waited, np.maximum(self.every_pass(group), total)))
        return total
