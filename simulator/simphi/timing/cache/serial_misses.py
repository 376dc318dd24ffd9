"""The lines that serial work misses in each cache, from its reuse distances.

A touch misses if its distance, times the threads that fill the same cache, is more than the cache
holds. A first touch has the distance that residency finds for it. Sets are not told apart.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from math import inf
from typing import NamedTuple

import numpy as np

from simphi.timing.cache.misses import miss_share, uneven_load
from simphi.timing.cache.residency import Levels, Past, Pasts, mixed
from simphi.timing.cache.supply import Home
from simphi.timing.team import SMALL_PAGE, Team
from simphi.trace.counts import Array
from simphi.trace.serial import BUCKETS, FIRST_TOUCH, PAGE_LINES, Count, Page, Touches


class SiteLines(NamedTuple):
    """What one site moves. Arrays are [cache level, thread], or [thread]."""

    site: int
    home: Home
    is_common: bool
    fetched: Array
    written_back: Array
    unforeseen: float  # the share of the fetched lines that follow no stream
    page_walks: Array
    touched: float  # lines of all threads, whether they miss or not
    dirtied: Array
    only_writes: bool  # it dirties the very lines that it fetches
    overflow: float  # the share of its lines that the work's own data push out of the last cache


class SerialMisses:
    """Adds up the touches of some threads, and what residency has said of their first ones."""

    def __init__(self, threads: int) -> None:
        self._counts: dict[int, Array] = defaultdict(
            lambda: np.zeros((threads, len(Count), BUCKETS))
        )
        self._distances = np.zeros(BUCKETS)
        self._pages: list[np.ndarray] = []
        self._pasts: dict[int, list[Past]] = defaultdict(list)
        self._load = 0.0  # lines in a last cache, from the largest record
        self._scale = 1.0, inf  # a factor on the part of each distance beyond some lines
        self.homes: dict[int, Home] = {}
        self.common: set[int] = set()

    def __bool__(self) -> bool:
        return bool(self._counts)

    def add(self, thread: int, touches: Touches) -> None:
        for site, counts in zip(touches.sites.tolist(), touches.counts, strict=True):
            self._counts[site][thread] += counts
        self._distances += touches.distances
        self._pages.append(touches.pages[:, Page.LOWEST] // PAGE_LINES)

    def found(self, pasts: Mapping[int, Pasts], lines: Mapping[int, float], load: Levels) -> None:
        """So many first touches of each site had these pasts, in work that brings this load."""
        for site, own in pasts.items():
            self._pasts[site] += (past._replace(share=lines[site] * past.share) for past in own)
        self._load = max(self._load, load[-1])

    def spread(self, parts: Array, members: int, tasks: int) -> None:
        """Shares the work out anew. Of what lay between two tasks, a thread now sees its part."""
        for site, counts in self._counts.items():
            self._counts[site] = np.multiply.outer(parts, counts.sum(axis=0))
        touches = sum(counts[:, Count.FETCHED].sum() for counts in self._counts.values())
        self._scale = members * float(parts.max()), touches / tasks if tasks else 0

    def sites(
        self, team: Team, sharers: Array, on_core: Array, cached: float = 1
    ) -> Iterator[SiteLines]:
        """Only the share `cached` of the lines takes room, if streaming stores write the rest."""
        machine = team.machine
        capacity = np.array([[x.size / machine.line_size] for x in machine.caches.values()])
        capacity /= cached
        fetched = {s: counts[:, Count.FETCHED].sum(axis=0) for s, counts in self._counts.items()}
        everything = np.sum(list(fetched.values()), axis=0)
        distances, (factor, near) = self._distances / np.maximum(everything, 1e-9), self._scale
        distances = np.minimum(distances, near) + factor * np.maximum(distances - near, 0)
        common = sum(fetched[site].sum() for site in self.common) / max(everything.sum(), 1)
        crowding = (common + (1 - common) * sharers) / capacity
        lost = np.minimum.accumulate(miss_share(machine, crowding[..., None] * distances))
        own = lost[-1].max(axis=0)
        own[FIRST_TOUCH] = miss_share(machine, self._load / capacity[-1, 0])
        every_past = [past for pasts in self._pasts.values() for past in pasts]
        usual = mixed(every_past or [Past(1, (inf,) * len(capacity), len(capacity))])
        home = max(self.homes.values(), key=list(self.homes.values()).count, default=Home(None))
        walks = self._walks(team, distances, on_core)
        active = np.any([counts.any(axis=(1, 2)) for counts in self._counts.values()], axis=0)
        filling = uneven_load(sharers, active) / capacity
        for site, counts in self._counts.items():
            pasts = mixed(self._pasts[site]) if self._pasts[site] else usual
            read, dirty = _first_misses(team, pasts, filling)
            lost[..., FIRST_TOUCH] = dirty
            written_back = (lost * counts[:, Count.DIRTIED]).sum(axis=2)
            lost[..., FIRST_TOUCH] = read
            misses, unforeseen = (
                (lost * counts[:, kind]).sum(axis=2) for kind in (Count.FETCHED, Count.UNFORESEEN)
            )
            totals, level = counts.sum(axis=(0, 2)), -1 if misses[-1].sum() >= 1 else 0
            followed = counts[:, Count.FETCHED] - counts[:, Count.UNFORESEEN]
            in_stream = followed * (machine.line_size / team.page_size) * (walks > 0)
            yield SiteLines(
                site,
                self.homes.get(site, home),
                site in self.common,
                misses,
                written_back,
                float(unforeseen[level].sum() / (misses[level].sum() or 1)),
                (counts[:, Count.UNFORESEEN] * walks + in_stream).sum(axis=1),
                float(totals[Count.FETCHED]),
                counts[:, Count.DIRTIED].sum(axis=1),
                bool(0 < 0.9 * totals[Count.DIRTIED] <= totals[Count.FETCHED]),
                float(own @ fetched[site] / max(totals[Count.FETCHED], 1)),
            )

    def pages(self, team: Team) -> float:
        """The number of pages, of the team's page size, that the work touches."""
        in_page = team.page_size // (PAGE_LINES * team.machine.line_size)
        return len(np.unique(np.concatenate(self._pages) // max(in_page, 1)))

    def _walks(self, team: Team, distances: Array, on_core: Array) -> Array:
        """[thread, bucket]: the chance that a touch which follows no stream misses the TLB."""
        if not (tlb := team.machine.tlb):
            return np.zeros((len(on_core), BUCKETS))
        entries = tlb.small_pages if team.page_size == SMALL_PAGE else tlb.large_pages
        between = np.multiply.outer(on_core, distances)
        between[:, FIRST_TOUCH] = inf
        pages = np.minimum(between, self.pages(team))
        return np.asarray(np.maximum(1 - entries / np.maximum(pages, 1), 0))


def _first_misses(team: Team, pasts: Pasts, filling: Array) -> tuple[Array, Array]:
    """[level, thread]: the shares of first touches that miss, and that are written back if dirty.

    `filling` is the share of each thread's cache that is filled for each line in the mean cache.
    """
    shares, levels = np.array([past.share for past in pasts]), np.arange(len(filling))
    lost = miss_share(team.machine, np.array([past.others for past in pasts])[..., None] * filling)
    absent = (levels < np.array([[past.held_from] for past in pasts]))[..., None]
    both = np.maximum(lost, absent), lost
    read, dirty = (np.minimum.accumulate(np.tensordot(shares, x, 1)) for x in both)
    return read, dirty
