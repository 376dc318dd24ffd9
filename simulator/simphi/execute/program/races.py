"""Finds the races in a log: two uses of one address, one a store, with no order or lock in common.

Each access is paired with the few stores around it that can show a race. A lock only excludes, as
its threads might have taken it in any order. But a guarded load that sees another thread's guarded
store, as of a flag, is ordered after it, unless it only updates a sum.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from simphi.diagnostics import Diagnostic, Position
from simphi.execute.program.catalog import Catalog, Site, Words
from simphi.execute.program.heap import Heap
from simphi.execute.program.log import Records
from simphi.execute.program.ordering import Ordering, Step
from simphi.execute.program.protocol import EVERYWHERE, POLLING, THREAD_LOCAL
from simphi.ir import walk
from simphi.ir.constructs import Mark
from simphi.ir.nodes import Store
from simphi.ir.program import LIBRARY_FILE
from simphi.libc import mkl_sources
from simphi.machine.placement import MAX_THREADS

_MOST_COMPARED = 200  # stores of a site, to see whether they agree
_MOST_PAIRS = 200_000  # of spans and sites that are looked at


class Search:
    def __init__(self, records: Records, catalog: Catalog, heap: Heap, spans_teams: bool) -> None:
        if spans_teams:
            records.locks &= EVERYWHERE
        self._spans_teams = spans_teams
        self._records, self._catalog, self._heap = records, catalog, heap
        chosen = np.flatnonzero(records.happened & (records.serials != THREAD_LOCAL))
        order = np.lexsort((records.serials[chosen], records.pointers[chosen]))
        self._sorted = own = chosen[order]  # by address, and then in their order
        is_first = np.diff(records.pointers[own], prepend=0) != 0
        self._address = np.cumsum(is_first | (np.diff(records.serials[own], prepend=0) != 0))
        self._pointers, self.is_whole = records.pointers[own], True

    def _nearest(self, is_wanted: Words, step: int) -> tuple[Words, Words]:
        """Each record beside the nearest wanted one at its address, before it or after it."""
        own, address, wanted = self._sorted[::step], self._address[::step], is_wanted[self._sorted]
        latest = np.maximum.accumulate(np.where(wanted[::step], np.arange(len(own)), 0))[:-1]
        found = wanted[::step][latest] & (address[latest] == address[1:])
        return own[1:][found], own[latest][found]

    def _pairs(self) -> tuple[Words, Words]:
        """An access and a store that have no lock in common."""
        records = self._records
        stores, locks = records.stores, records.locks
        kinds = [stores]
        if locks.any():  # a thread's own guarded stores may hide another's
            is_new = np.zeros_like(stores)
            written = self._sorted[stores[self._sorted]]
            changes = np.diff(records.members[written] << 32 | locks[written]) != 0
            is_new[written[1:][changes]] = is_new[written[:-1][changes]] = True
            kinds += [stores & (locks == 0), is_new]
        found = [self._nearest(kind, step) for kind in kinds for step in (1, -1)]
        a, b = (np.concatenate(side) for side in zip(*found, strict=True))
        is_open = (locks[a] & locks[b] == 0) & ((locks[a] | locks[b]) & POLLING == 0)
        if not records.has_tasks:
            is_open &= records.members[a] != records.members[b]
        else:  # what a task indexes by its thread's number, no other task uses meanwhile
            is_own = np.array([False, *(site.is_per_thread for site in self._catalog.sites)])
            is_open &= ~(is_own[records.sites[a]] & is_own[records.sites[b]])
        return a[is_open], b[is_open]

    def _handovers(self) -> Iterator[Step]:
        """A critical section hands over at its end."""
        records, locks = self._records, self._records.locks
        if not locks.any():
            return
        loads, stores = self._nearest(records.stores, 1)
        is_update = np.array([site.is_update for site in self._catalog.sites])
        is_seen = (locks[loads] & locks[stores] != 0) | (locks[loads] & POLLING != 0)
        is_seen &= ~records.stores[loads] & ~is_update[records.sites[loads] - 1]
        is_seen &= records.has_tasks or records.members[loads] != records.members[stores]
        ends = np.flatnonzero(np.diff(records.members << 32 | locks, append=-1))
        seen = set()
        for load, store in zip(loads[is_seen].tolist(), stores[is_seen].tolist(), strict=True):
            if (key := (store, int(records.members[load]))) not in seen or records.has_tasks:
                seen.add(key)
                end = min(int(ends[ends.searchsorted(store)]) if locks[store] else store, load - 1)
                yield from ((end + 1, Mark.STORED, -1 - store), (load, Mark.ACQUIRE, -1 - store))

    def races(self, where: Position) -> Iterator[Diagnostic]:
        records = self._records
        a, b = self._pairs() if len(self._sorted) > 1 else (self._sorted[:0],) * 2
        if not len(a):
            return
        handovers = sorted(self._handovers(), key=lambda step: step[1] is Mark.ACQUIRE)
        ordering = Ordering(records.members, [*handovers, *records.marks()])
        spans = np.array([ordering.spans(a), ordering.spans(b)])
        is_open = (spans[0] != spans[1]) & (np.maximum(a, b) < ordering.end)
        a, b, spans = a[is_open], b[is_open], spans[:, is_open]
        kinds = (spans[0] << 48 | spans[1] << 32) ^ (records.sites[a] << 12) ^ records.sites[b]
        firsts = np.sort(np.unique(kinds, return_index=True)[1])
        self.is_whole = ordering.end == len(records) and len(firsts) <= _MOST_PAIRS
        found: dict[tuple[int, int], list[tuple[int, int]]] = defaultdict(list)
        for k in firsts[:_MOST_PAIRS].tolist():
            if not ordering.are_ordered(int(spans[0, k]), int(spans[1, k])):
                found[records.sites[b[k]], records.sites[a[k]]].append((b[k], a[k]))
        diagnostics = [self._judged(pairs, where) for pairs in found.values()]
        harmful = {x.position for x in diagnostics if x.severity == "error"}
        yield from (x for x in diagnostics if x.severity == "error" or x.position not in harmful)

    def _judged(self, pairs: list[tuple[int, int]], where: Position) -> Diagnostic:
        site = self._records.sites[pairs[0][0]]
        stores = np.flatnonzero(self._records.sites == site)
        samples = stores[:: len(stores) // _MOST_COMPARED + 1].tolist()
        uses = (self._site(k).access for k in pairs[0])
        only_stores = all(isinstance(x, Store) and not x.is_delayed for x in uses)
        if not only_stores or not all(map(self._is_agreed, [pairs[0][0], pairs[-1][0], *samples])):
            return self._diagnostic(*pairs[0], where)
        access = self._site(pairs[0][0]).access
        message = (
            f"Several threads store one same value to {access.address.text}, with nothing to put "
            "them in order. That does no harm on real machines, but is a race in OpenMP."
        )
        return Diagnostic("same-value-race", "warning", access.position, message)

    def _is_agreed(self, store: int) -> bool:
        """Whether all who use its address first store there what it holds in the end."""
        records, pointer = self._records, int(self._records.pointers[store])
        first, stop = self._pointers.searchsorted([pointer, pointer + 1])
        own = self._sorted[first:stop]
        own = own[records.serials[own] == records.serials[store]]
        members, firsts = np.unique(records.members[own], return_index=True)
        if len(members) < 2:
            return not records.has_tasks
        block, size = self._heap.at(pointer), min(walk.element_size(self._site(store).access), 8)
        if not (block and block.is_alive and records.stores[own[firsts]].all()):
            return False
        last = int.from_bytes(block.data[pointer - block.pointer :][:size].tobytes(), "little")
        later = own[records.stores[own] & (records.members[own] != records.members[own[0]])]
        return bool((records.overwritten[later].view(np.uint64) == last).all())

    def _site(self, record: int) -> Site:
        return self._catalog.site(self._records.sites[record])

    def _diagnostic(self, store: int, other: int, where: Position) -> Diagnostic:
        records, access, use = self._records, self._site(store).access, self._site(other).access
        writer, user = (int(records.members[k]) for k in (store, other))
        first, second = f"Thread {writer % MAX_THREADS}", f"thread {user % MAX_THREADS}"
        block = self._heap.at(int(records.pointers[store]))
        if writer == user:
            first, second = "A task", "another task, or its parent,"
            fix = "Wait with taskwait or _Cilk_sync, or give the tasks depend clauses."
        elif self._spans_teams and block is not None and block.size <= 8:
            fix = "Use a reduction or atomic: a lock or critical section holds only within a team."
        elif records.locks[store] and records.locks[other]:
            fix = "Each is guarded, but not by the same lock, critical name or atomic."
        elif block is not None and block.size <= 8:
            fix = "Make it private, use a reduction, or guard it with atomic or critical."
        else:
            fix = "Give each thread elements of its own, put a barrier between, or use atomic."
        if (function := self._site(store).unit.function).position.file == LIBRARY_FILE and (
            function.name in mkl_sources()
        ):
            message = (
                f"{first} and {second} use the same data or stream, with nothing to put them in "
                f"order, and {function.name} changes it. Give each thread its own."
            )
            return Diagnostic("data-race", "error", where, message)
        verb = "writes" if isinstance(use, Store) else "reads"
        message = (
            f"{first} writes {access.address.text}, and {second} {verb} it at line "
            f"{use.position.line} with nothing to put them in order, in the parallel code from "
            f"line {where.line}. {fix}"
        )
        return Diagnostic("data-race", "error", access.position, message)
