"""A log of accesses, and which bytes it shows to have been read and written.

Only so many accesses are logged one by one. After that, a record says that its site may go on to
use its allocation unseen. So all that a log shows has happened, but it may not show all.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from simphi.diagnostics import Position
from simphi.execute.memory.allocation import OFFSET_BITS
from simphi.execute.memory.byteset import NOTHING, ByteSet, Use
from simphi.execute.program import protocol
from simphi.execute.program.catalog import Catalog, Site, Words
from simphi.execute.program.heap import Block, Heap, lazy_zeros
from simphi.execute.program.protocol import (
    MEMBER_SHIFT,
    MOST_SITES,
    POLLING,
    RECORD_WORDS,
    SITE_SHIFT,
    WINDOW_BIT,
)
from simphi.ir.constructs import Mark
from simphi.ir.nodes import Store

MOST_RECORDS = 1 << 19


@dataclass(frozen=True)
class Usage:
    """How one allocation has been used, by one source line or by all."""

    block: Block
    position: Position
    use: Use  # `read` has only bytes that surely were not written before
    also_read: ByteSet
    writes_unseen: bool
    reads_unseen: bool
    first: int = 0  # the place in the log of the first of these accesses


class Records:
    def __init__(self, words: Words, catalog: Catalog, heap: Heap, is_cut: bool) -> None:
        self._catalog, self._heap, self.is_cut = catalog, heap, is_cut
        self.pointers, self._fields, owners, self.overwritten = words.reshape(-1, RECORD_WORDS).T
        self.sites = self._fields >> SITE_SHIFT & MOST_SITES - 1  # 0 for a mark
        self.members = (self._fields & ~WINDOW_BIT) >> MEMBER_SHIFT
        self.locks, self.serials = owners >> 32, owners & 2**32 - 1
        self.stores = (self._fields & protocol.PointerUse.STORE != 0) & (self.sites > 0)
        self.happened = self._fields & protocol.PointerUse.PROBE == 0
        if not self.happened.all():
            sure = np.array([True, *(not site.is_conditional for site in catalog.sites)])
            self.happened |= sure[self.sites]
        self.happened &= self.sites > 0
        if catalog.polling_sites:
            self.locks |= POLLING * np.isin(self.sites, catalog.polling_sites)
        self.has_tasks = bool((self._fields[self.sites == 0] & 255 == Mark.TASK).any())

    def marks(self) -> Iterator[tuple[int, Mark, int]]:
        """Each one's place, kind and key."""
        own = np.flatnonzero(self.sites == 0)
        kinds = map(Mark, (self._fields[own] & 255).tolist())
        return zip(own.tolist(), kinds, self.pointers[own].tolist(), strict=True)

    def sampled_sites(self) -> list[Site]:
        """The sites that have made further accesses which the log does not show."""
        return list(map(self._site, np.unique(self.sites[self._fields & WINDOW_BIT != 0])))

    def __len__(self) -> int:
        return len(self.pointers)

    def usages(self, wanted: dict[int, Block], by_line: bool) -> Iterator[Usage]:
        """How the allocations in these rows were used. Each one's reads come before its writes."""
        rows = (self.pointers >> OFFSET_BITS) * (self.sites > 0)
        for row in np.unique(rows).tolist():
            if row in wanted:
                yield from self._usages(wanted[row], np.flatnonzero(rows == row), by_line)

    def _usages(self, block: Block, own: Words, by_line: bool) -> Iterator[Usage]:
        windows, stores = self._fields[own] & WINDOW_BIT != 0, self.stores[own]
        unseen_from = own[windows & stores][:1]
        writes_unseen, reads_unseen = bool(len(unseen_from)), bool((windows & ~stores).any())
        earliest, own = own[0], own[self.happened[own]]
        own = own[np.argsort(self.pointers[own], kind="stable")]
        pointers, stores = self.pointers[own], self.stores[own]
        is_first, is_last = np.diff(pointers, prepend=0) != 0, np.diff(pointers, append=0) != 0
        is_sure = is_first & ~stores & (own < unseen_from[0] if writes_unseen else True)
        is_unused = is_last & stores & (not (reads_unseen or self.is_cut))

        def part(chosen: np.ndarray) -> ByteSet:
            starts = pointers[chosen] - block.pointer
            sizes = protocol.size_of(self._fields[own[chosen]])
            return ByteSet.of_runs(starts, starts + sizes) if len(starts) else NOTHING

        sites = self.sites[own]
        groups = np.unique(sites).tolist() if by_line else [0]
        for site in sorted(
            groups, key=lambda site: bool(site) and isinstance(self._site(site).access, Store)
        ):
            mine = sites == site if site else True
            use = Use(part(is_sure & mine), part(stores & mine), part(is_unused & mine))
            blamed = site or next(iter(sites[is_sure]), self.sites[earliest])
            position = self._site(blamed).access.position
            also_read = part(~is_sure & ~stores & mine)
            first = int(own[mine].min() if site else earliest)
            yield Usage(block, position, use, also_read, writes_unseen, reads_unseen, first)

    def _site(self, number: int) -> Site:
        return self._catalog.site(number)


class Log:
    def __init__(self, catalog: Catalog, heap: Heap) -> None:
        self._catalog, self._heap = catalog, heap
        self.words = lazy_zeros(8 * (RECORD_WORDS * MOST_RECORDS + len(protocol.LogHeader))).view(
            np.int64
        )
        self.address = int(self.words.ctypes.data)

    @property
    def length(self) -> int:
        return int(self.words[protocol.LogHeader.LENGTH])

    def open(self, room: int, everything: bool) -> None:
        self.words[: protocol.LogHeader.RECORDS] = 0, room, everything

    def mark(self, member: int, kind: Mark, key: int) -> None:
        length, room, is_wanted = self.words[: protocol.LogHeader.RECORDS].tolist()
        if is_wanted and length < room:
            start = protocol.LogHeader.RECORDS + RECORD_WORDS * length
            self.words[start : start + 3] = key, member << MEMBER_SHIFT | kind, 0
            self.words[protocol.LogHeader.LENGTH] += 1

    def take(self) -> Records | None:
        length, room = self.words[: protocol.LogHeader.ALL].tolist()
        if not length:
            return None
        self.words[protocol.LogHeader.LENGTH] = 0
        words = self.words[
            protocol.LogHeader.RECORDS : protocol.LogHeader.RECORDS + RECORD_WORDS * length
        ].copy()
        return Records(words, self._catalog, self._heap, length >= room)
