"""Models shared virtual memory, which the host and the cards keep alike page by page.

The values stay in the host's memory. Each card has a replica that serves only to tell which of its
pages are stale. A call on the card pays for fetching the stale pages that it touches, and for
returning those that it writes.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from simphi.diagnostics import Position
from simphi.execute.memory.allocation import Allocation
from simphi.execute.memory.byteset import NOTHING, Bytes, ByteSet, Use
from simphi.offload.card import Card
from simphi.offload.link import Direction
from simphi.offload.operation import Body, Request
from simphi.offload.steps import CardBuffer, HostArray
from simphi.offload.threads import Process
from simphi.trace.storage import PAGE


@dataclass
class _Replica:
    """A card's copy of a shared allocation. A page that it has never touched is zeros."""

    data: Bytes
    mapped: ByteSet = NOTHING


def implicit_offload(position: Position, body: Body, target: int | None) -> Request:
    """`_Cilk_offload` falls back to the host. With a target, as `_Cilk_offload_to`, it does not."""
    return Request(position, (), body, target, optional=target is None)


class SharedMemory:
    """A card fetches the stale pages that a call touches, and returns those that it writes."""

    def __init__(self) -> None:
        self._replicas: dict[Allocation, dict[Card, _Replica]] = {}
        self._owners: list[object] = []

    def add(self, allocation: Allocation, owner: object) -> None:
        """`owner` is kept alive, as the cards' pages are, to the end of the program."""
        self._replicas.setdefault(allocation, {})
        self._owners.append(owner)

    def __contains__(self, allocation: Allocation) -> bool:
        return allocation in self._replicas

    def stale(self, card: Card, allocation: Allocation) -> ByteSet:
        """The pages that differ from the card's."""
        if card not in self._replicas[allocation]:
            self._replicas[allocation][card] = _Replica(np.zeros(allocation.size, np.uint8))
        differ = self._replicas[allocation][card].data != allocation.data
        return ByteSet.where(differ, 1).widened(PAGE)

    def arrays(self) -> Iterator[HostArray]:
        """The shared arrays that a card has touched.

        Written pages come back at once, to the host.
        """
        for allocation, replicas in self._replicas.items():
            if replicas and allocation.is_alive:
                copies = tuple(self._as_buffer(card, allocation) for card in replicas)
                yield HostArray(allocation.name, allocation.size, 0, 0, True, copies)

    def _as_buffer(self, card: Card, allocation: Allocation) -> CardBuffer:
        mapped = self._replicas[allocation][card].mapped
        size, stale = min(mapped.size, allocation.size), self.stale(card, allocation) & mapped
        return CardBuffer(card.number, size, size, is_stale=bool(stale), is_shared=True)

    def acquire(
        self,
        card: Card,
        uses: Mapping[Allocation, Use],
        stale: Mapping[Allocation, ByteSet],
        position: Position,
    ) -> Process:
        for allocation, use in uses.items():
            replica = self._replicas[allocation][card]
            touched = (use.read | use.written).widened(PAGE)
            if new := (touched - replica.mapped).size:
                card.table.take(new, allocation.name, position)
                seconds = card.allocation_seconds([(new, PAGE)])
                yield from card.delay(card.lane, "allocation", allocation.name, seconds)
            replica.mapped |= touched
            if span := stale[allocation].span:
                address = allocation.address
                yield from card.uncache(address + span.start, address + span.stop)
            yield from self._move(card, "to", allocation, stale[allocation] & touched)

    def release(self, card: Card, uses: Mapping[Allocation, Use]) -> Process:
        for allocation, use in uses.items():
            yield from self._move(card, "from", allocation, use.written.widened(PAGE))

    def _move(
        self, card: Card, direction: Direction, allocation: Allocation, pages: ByteSet
    ) -> Process:
        """The values themselves stay in the host's memory. The replica tells which pages differ."""
        if pages:
            inside = pages & ByteSet.of(range(allocation.size))
            inside.write(self._replicas[allocation][card].data, inside.read(allocation.data))
            count = pages.size // PAGE
            label = f"{allocation.name}: {count:,} pages"
            yield from card.move(direction, label, pages.size, count, card.costs.page_fault)
