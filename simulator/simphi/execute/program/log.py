"""A log of accesses, and what it shows: races, and which bytes were read and written.

Only so many accesses are logged one by one. After that, a record says that its site may go on to
use its allocation unseen. So all that a log shows has happened, but it may not show all.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from simphi.diagnostics import Diagnostic, Position
from simphi.execute.memory.allocation import OFFSET_BITS
from simphi.execute.memory.byteset import NOTHING, ByteSet, Use
from simphi.execute.program import protocol
from simphi.execute.program.catalog import Catalog, Site, Words
from simphi.execute.program.heap import Block, Heap, lazy_zeros
from simphi.execute.program.protocol import (
    LOCKED_BIT,
    MEMBER_SHIFT,
    MOST_SITES,
    SITE_SHIFT,
    WINDOW_BIT,
)
from simphi.ir.nodes import Store

MOST_RECORDS = 1 << 19
_MOST_SUSPECTS = 64  # addresses that are looked at for races


@dataclass(frozen=True)
class Usage:
    """How one allocation has been used, by one source line or by all."""

    block: Block
    position: Position
    use: Use  # `read` has only bytes that surely were not written before
    also_read: ByteSet
    writes_unseen: bool
    reads_unseen: bool


class Records:
    def __init__(self, words: Words, catalog: Catalog, heap: Heap, is_cut: bool) -> None:
        self._catalog, self._heap, self.is_cut = catalog, heap, is_cut
        self._pointers, self._fields = words[0::2], words[1::2]
        self._sites = self._fields >> SITE_SHIFT & (1 << MEMBER_SHIFT - SITE_SHIFT) - 1
        self._stores = self._fields & protocol.PointerUse.STORE != 0
        self._happened = self._fields & protocol.PointerUse.PROBE == 0
        if not self._happened.all():
            sure = np.array([not site.is_conditional for site in catalog.sites])
            self._happened |= sure[self._sites - 1]

    def __len__(self) -> int:
        return len(self._pointers)

    def usages(self, wanted: dict[int, Block], by_line: bool) -> Iterator[Usage]:
        """How the allocations in these rows were used. Each one's reads come before its writes."""
        rows = self._pointers >> OFFSET_BITS
        for row in np.unique(rows).tolist():
            if row in wanted:
                yield from self._usages(wanted[row], np.flatnonzero(rows == row), by_line)

    def _usages(self, block: Block, own: Words, by_line: bool) -> Iterator[Usage]:
        windows, stores = self._fields[own] & WINDOW_BIT != 0, self._stores[own]
        unseen_from = own[windows & stores][:1]
        writes_unseen, reads_unseen = bool(len(unseen_from)), bool((windows & ~stores).any())
        earliest, own = own[0], own[self._happened[own]]
        own = own[np.argsort(self._pointers[own], kind="stable")]
        pointers, stores = self._pointers[own], self._stores[own]
        is_first, is_last = np.diff(pointers, prepend=0) != 0, np.diff(pointers, append=0) != 0
        is_sure = is_first & ~stores & (own < unseen_from[0] if writes_unseen else True)
        is_unused = is_last & stores & (not (reads_unseen or self.is_cut))

        def part(chosen: np.ndarray) -> ByteSet:
            starts, sizes = pointers[chosen] - block.pointer, self._fields[own[chosen]] >> 4 & 15
            return ByteSet.of_runs(starts, starts + sizes) if len(starts) else NOTHING

        sites = self._sites[own]
        groups = np.unique(sites).tolist() if by_line else [0]
        for site in sorted(
            groups, key=lambda site: bool(site) and isinstance(self._site(site).access, Store)
        ):
            mine = sites == site if site else True
            use = Use(part(is_sure & mine), part(stores & mine), part(is_unused & mine))
            blamed = site or next(iter(sites[is_sure]), self._sites[earliest])
            position = self._site(blamed).access.position
            yield Usage(
                block, position, use, part(~is_sure & ~stores & mine), writes_unseen, reads_unseen
            )

    def _site(self, number: int) -> Site:
        return self._catalog.site(number)

    def races(self, since: int, where: Position) -> Iterator[Diagnostic]:
        """Locals from the serial number `since` on are the threads' own."""
        rows = self._heap.table[self._pointers >> OFFSET_BITS]
        is_own = (rows[:, protocol.TableColumn.LOCAL] != 0) & (
            rows[:, protocol.TableColumn.SERIAL] >= since
        )
        chosen = np.flatnonzero(self._happened & ~is_own)
        chosen = chosen[np.argsort(self._pointers[chosen], kind="stable")]
        if not len(chosen):
            return
        starts = np.flatnonzero(np.diff(self._pointers[chosen], prepend=0))
        fields = self._fields[chosen]
        members = fields >> MEMBER_SHIFT & 0xFFFF
        writer = np.maximum.reduceat(self._sites[chosen] * self._stores[chosen], starts)
        is_shared = np.minimum.reduceat(members, starts) != np.maximum.reduceat(members, starts)
        is_open = np.minimum.reduceat(fields & LOCKED_BIT, starts) == 0
        suspects = np.flatnonzero(is_shared & is_open & (writer > 0))
        stops = np.append(starts[1:], len(chosen))
        for k in suspects[np.unique(writer[suspects], return_index=True)[1]][:_MOST_SUSPECTS]:
            kinds = np.unique(fields[starts[k] : stops[k]] & ~(WINDOW_BIT | (1 << SITE_SHIFT) - 1))
            pointer = int(self._pointers[chosen[starts[k]]])
            yield from self._race(kinds[:2048].tolist(), pointer, where)

    def _race(self, kinds: list[int], pointer: int, where: Position) -> Iterator[Diagnostic]:
        uses = [
            (
                self._site(kind >> SITE_SHIFT & MOST_SITES - 1),
                kind >> MEMBER_SHIFT & 0xFFFF,
                kind & LOCKED_BIT,
            )
            for kind in kinds
        ]
        writes = [use for use in uses if isinstance(use[0].access, Store)]
        if all(site.is_benign and site is writes[0][0] for site, _, _ in writes):
            agreeing = {member for _, member, _ in writes}  # each stores the same value
            uses = [use for use in uses if use[1] not in agreeing]
        for (site, writer, guarded), (other, user, also_guarded) in product(writes, uses):
            if writer != user and not (guarded and also_guarded):
                yield self._diagnostic(site, writer, other, user, pointer, where)
                return

    def _diagnostic(
        self, site: Site, writer: int, other: Site, user: int, pointer: int, where: Position
    ) -> Diagnostic:
        block, access = self._heap.at(pointer), site.access
        is_scalar = block is not None and block.size <= 8
        fix = (
            "Make it private, use a reduction, or guard it with atomic or critical."
            if is_scalar
            else "Give each thread elements of its own, put a barrier between, or use atomic."
        )
        verb = "writes" if isinstance(other.access, Store) else "reads"
        message = (
            f"Thread {writer} writes {access.address.text}, and thread {user} {verb} it at line "
            f"{other.access.position.line} with nothing to put them in order, in the parallel "
            f"region of line {where.line}. {fix}"
        )
        return Diagnostic("data-race", "error", access.position, message)


class Log:
    def __init__(self, catalog: Catalog, heap: Heap) -> None:
        self._catalog, self._heap = catalog, heap
        self.words = lazy_zeros(8 * (2 * MOST_RECORDS + len(protocol.LogHeader))).view(np.int64)
        self.address = int(self.words.ctypes.data)

    def open(self, room: int, everything: bool) -> None:
        self.words[: protocol.LogHeader.RECORDS] = 0, room, everything

    def take(self) -> Records | None:
        length, room = self.words[: protocol.LogHeader.ALL].tolist()
        if not length:
            return None
        self.words[protocol.LogHeader.LENGTH] = 0
        words = self.words[
            protocol.LogHeader.RECORDS : protocol.LogHeader.RECORDS + 2 * length
        ].copy()
        return Records(words, self._catalog, self._heap, length >= room)
