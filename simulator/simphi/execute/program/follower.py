"""Follows the addresses of a program's serial work, and hands them over one record at a time.

`reuse_distance` does the counting, in the arrays that this file owns. Threads take turns only
where their records end, so one follower serves them all.

Following costs this computer some nanoseconds a line, so a very long stretch is sampled. After a
burst of touches, the sites of that burst rest for a while. Each execution of a resting site is
taken to do what one did in the burst. A barrier or a timer ends the rest.
"""

import ctypes
from collections import Counter

import numpy as np

from simphi.execute import budget
from simphi.execute.program.catalog import Catalog, Words
from simphi.execute.program.heap import Heap, lazy_zeros
from simphi.execute.program.protocol import MOST_SITES, SITE_SHIFT, Word
from simphi.execute.program.reuse_distance import (
    EPOCH_BITS,
    MOST_EPOCHS,
    MOST_NOTES,
    MOST_PAGES,
    SLOT_WORDS,
    STAMP_BITS,
    Head,
    SiteAccesses,
    Slot,
)
from simphi.execute.program.support import address_of
from simphi.execute.program.thread import Thread
from simphi.trace.counts import Array, Tally
from simphi.trace.serial import BUCKETS, Count, Page, SerialWork, Touches
from simphi.trace.storage import Storage

_WORTH_A_RECORD = 16  # pages of new lines, from which their order among the long runs matters
_LONGEST_SWEEP = 1 << 20  # lines of a library routine's copy, between looks at the budget
_Commit = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)


def _words(*shape: int) -> Words:
    return lazy_zeros(8 * int(np.prod(shape))).view(np.int64).reshape(shape)


class Follower:
    """Ends a thread's serial work in records, which go to the list of what it has done."""

    def __init__(self, catalog: Catalog, heap: Heap, line_size: int) -> None:
        self._catalog, self._heap, self._line = catalog, heap, line_size
        self._arrays = {
            Head.STAMPS: _words(1 << STAMP_BITS),
            Head.TREE: _words(MOST_EPOCHS + 1),
            Head.SLOT_OF: _words(MOST_SITES),
            Head.SLOTS: _words(MOST_SITES, SLOT_WORDS),
            Head.RESTS: _words(MOST_SITES),
            Head.PAGE_OF: _words(MOST_PAGES),
            Head.PAGES: _words(MOST_PAGES, len(Page) + 1),
            Head.NOTES: _words(MOST_NOTES, len(SiteAccesses)),
        }
        self._words = np.zeros(Head.DISTANCES + BUCKETS, np.int64)
        self._head, self.address = self._words.data, int(self._words.ctypes.data)
        for word, array in self._arrays.items():
            self._head[word] = array.ctypes.data
        self._head[Head.LINE_BITS] = line_size.bit_length() - 1
        self._begin()
        self._awake_since = 0  # by the clock
        self._waking = self._resting = 0  # refills of fuel: since the last rest, and of this one
        self._seen: dict[int, tuple[Array, Storage | None]] = {}  # in this burst: counts, by site
        self._executions: Counter[int] = Counter()  # of those sites in it
        self._distances = np.zeros(BUCKETS)
        self._rates: dict[
            int, tuple[Array, Storage | None]
        ] = {}  # of each resting site, an execution
        self.has_sampled = False

    def _begin(self) -> None:
        floor = (self._head[Head.CLOCK] >> EPOCH_BITS) + 4  # no older stamp is recent
        self._head[Head.FLOOR], self._head[Head.CLOCK] = floor, floor << EPOCH_BITS

    def end_record(self, thread: Thread) -> None:
        """All that the thread has done since its last record becomes one."""
        tallies, library = thread.take_tallies(self._catalog.tallies)
        touches = self._touches() if self._head[Head.SLOTS_USED] else None
        if self._rates:
            touches = self._with_resting_sites(touches, tallies)
        elif touches and self._head[Head.CLOCK] > budget.FOLLOWED_LINES // 2:
            self._remember(touches, tallies)
        if touches or library or tallies.any():
            samples = [(run.plan, run.counts) for run in thread.samples]
            work = SerialWork(self._catalog.code, tallies, touches, library, samples)
            thread.work.records.append(work)
        thread.samples = []

    def before_run(self, thread: Thread) -> None:
        """A run is about to get its record. Little serial work can wait, and join later work."""
        if self._head[Head.PAGES_USED] >= _WORTH_A_RECORD:
            self.end_record(thread)

    def refuelled(self, thread: Thread) -> None:
        """The thread has done much work. That may begin a rest, or end one."""
        self._waking += not self._rates
        self._resting -= bool(self._rates)
        is_long = self._head[Head.CLOCK] - (self._head[Head.FLOOR] << EPOCH_BITS) > MOST_EPOCHS * 4
        if is_long or self._is_tired or (self._rates and self._resting <= 0):
            self.end_record(thread)
            self.wake() if self._rates else self.rest_if_tired()

    @property
    def _is_tired(self) -> bool:
        clock = self._head[Head.CLOCK]
        burst = budget.BURST_LINES // (8 if clock > 4 * budget.FOLLOWED_LINES else 1)
        return bool(
            not self._rates and clock > budget.FOLLOWED_LINES and clock - self._awake_since > burst
        )

    def rest_if_tired(self) -> None:
        """Call it only between records."""
        if self._is_tired:
            self._rates = {
                site: (counts / self._executions[site], storage)
                for site, (counts, storage) in self._seen.items()
                if self._executions[site]
            }
            self._arrays[Head.RESTS][list(self._rates)] = 1
            self._resting = budget.REST_FACTOR * max(self._waking, 1)
            self.has_sampled |= bool(self._rates)

    def wake(self) -> None:
        """Begins a new burst. Call it only between records."""
        if self._seen:
            self._arrays[Head.RESTS][list(self._rates)] = 0
            self._rates, self._seen, self._executions = {}, {}, Counter()
            self._distances = np.zeros(BUCKETS)
        self._awake_since, self._waking = self._head[Head.CLOCK], 0

    def sweep(self, thread: Thread, routine: str, pointer: int, size: int, stores: bool) -> None:
        """Touches the bytes that a library routine has read or written."""
        use = self._catalog.site_of_routine(routine, stores) << SITE_SHIFT | stores
        for start in range(0, size, step := _LONGEST_SWEEP * self._line):
            trips = min(step, size - start)
            self._arrays[Head.NOTES][0] = use, pointer + start, 1, trips, 1
            thread.state[Word.NOTED] = 1
            _Commit(address_of("commit"))(thread.address)
            if trips == step:
                self.refuelled(thread)

    def _touches(self) -> Touches:
        """Empties the arrays for the next record."""
        head, arrays = self._head, self._arrays
        slots, pages = arrays[Head.SLOTS][: head[Head.SLOTS_USED]], arrays[Head.PAGES]
        sites, pages = slots[:, Slot.SITE].copy(), pages[: head[Head.PAGES_USED]]
        blocks = map(self._heap.at, slots[:, Slot.POINTER].tolist())
        touches = Touches(
            sites,
            slots[:, Slot.COUNTS :].reshape(-1, len(Count), BUCKETS).astype(float),
            self._words[Head.DISTANCES :].astype(float),
            pages[:, : len(Page)].copy(),
            {
                site: block.plain
                for site, block in zip(sites.tolist(), blocks, strict=True)
                if block
            },
        )
        arrays[Head.TREE][: (head[Head.CLOCK] >> EPOCH_BITS) - head[Head.FLOOR] + 2] = 0
        slots[:] = pages[:] = self._words[Head.DISTANCES :] = 0
        head[Head.SLOTS_USED] = head[Head.PAGES_USED] = 0
        self._begin()
        return touches

    def _times(self, site: int, tallies: Words) -> int:
        """How often a site was executed; 0 for a library routine's, which never rests."""
        if (place := self._catalog.tallies_of_site(site)) is None:
            return 0
        return int(tallies[place + Tally.LANES] + tallies[place + Tally.SCALAR])

    def _remember(self, touches: Touches, tallies: Words) -> None:
        for site, counts in zip(touches.sites.tolist(), touches.counts, strict=True):
            before, storage = self._seen.get(site, (0, None))
            self._seen[site] = before + counts, touches.storages.get(site) or storage
            self._executions[site] += self._times(site, tallies)
        self._distances += touches.distances

    def _with_resting_sites(self, followed: Touches | None, tallies: Words) -> Touches:
        counts = np.array([rate * self._times(s, tallies) for s, (rate, _) in self._rates.items()])
        in_burst = sum(counts[Count.FETCHED] for counts, _ in self._seen.values())
        distances = self._distances / np.maximum(in_burst, 1) * counts[:, Count.FETCHED].sum(axis=0)
        storages = {site: storage for site, (_, storage) in self._rates.items() if storage}
        sites = np.array(list(self._rates))
        if not followed:
            return Touches(sites, counts, distances, np.zeros((0, len(Page)), np.int64), storages)
        return Touches(
            np.concatenate((sites, followed.sites)),
            np.concatenate((counts, followed.counts)),
            distances + followed.distances,
            followed.pages,
            {**storages, **followed.storages},
        )
