"""Follows which side has the newer values of each array, for the stepper.

A card's writes are reported to it. The host's are not, so it keeps the values of each transfer, and
finds a card's copy stale if the host no longer has them.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import or_

import numpy as np

from simphi.execute.memory.allocation import Allocation, checksum
from simphi.execute.memory.byteset import NOTHING, Bytes, ByteSet
from simphi.offload.steps import CardBuffer, HostArray
from simphi.offload.table import Buffer, Placed


@dataclass
class _BufferState:
    """What is known of one buffer. Its sets of bytes count from the buffer's start."""

    buffer: Buffer
    card: int
    newer: ByteSet = NOTHING
    is_exact: bool = True
    # The bytes that were exchanged with each host array, which has them so many bytes further on.
    copies: dict[tuple[Allocation, int], ByteSet] = field(default_factory=dict)
    comparable: ByteSet = NOTHING  # those of which `exchanged` has the values

    @cached_property
    def exchanged(self) -> Bytes:
        return np.zeros(self.buffer.memory.size, np.uint8)

    @property
    def is_stale(self) -> bool:
        for (host, shift), copied in self.copies.items():
            part = (copied & self.comparable) - self.newer
            if part and host.is_alive and not host.is_blank:
                now = part.shifted(shift).read(host.data)
                if not np.array_equal(now, part.read(self.exchanged)):
                    return True
        return False


@dataclass
class _Lost:
    """Bytes of a host array whose newer values went with a buffer."""

    bytes: ByteSet
    checksum: int  # of the host's old values. Once they change, nothing is missing
    is_exact: bool


class Holdings:
    """The arrays and buffers of one run."""

    def __init__(self) -> None:
        self._names: dict[Allocation, str] = {}
        self._held: dict[Buffer, _BufferState] = {}
        self._lost: dict[Allocation, _Lost] = {}

    def listed(self, card: int, placed: Placed) -> None:
        """A directive has named an array."""
        for section in (placed.item.on_card, placed.item.on_host):
            self._names[section.allocation] = section.name
        self._of(card, placed.buffer)

    def transferred(self, card: int, placed: Placed) -> None:
        """Both sides now have the same values of these bytes, whichever way they went."""
        held, host = self._of(card, placed.buffer), placed.item.on_host.allocation
        on_card, on_host = placed.card_bytes, placed.host_bytes
        held.newer -= on_card
        held.is_exact |= not held.newer
        held.comparable -= on_card
        held.copies = {key: rest for key, x in held.copies.items() if (rest := x - on_card)}
        shift = int(on_host.span.start - on_card.span.start)
        held.copies[host, shift] = held.copies.get((host, shift), NOTHING) | on_card
        if not host.is_blank and np.array_equal(on_card.edges + shift, on_host.edges):
            on_card.write(held.exchanged, on_host.read(host.data))
            held.comparable |= on_card

    def written(self, card: int, buffer: Buffer, part: ByteSet, is_exact: bool) -> None:
        """A kernel has written these bytes or, if that is not exact, perhaps some of them.

        A global that no directive has named is followed only once it is sure to be written.
        """
        if buffer in self._held or (part and is_exact):
            held = self._of(card, buffer)
            held.is_exact &= is_exact or not part - held.newer
            held.newer |= part

    def keep(self, exists: Callable[[int, Buffer], bool]) -> None:
        """Forgets the buffers and the arrays that are gone, and notes the results that are lost."""
        self._lost = {
            host: lost
            for host, lost in self._lost.items()
            if host.is_alive and checksum(host, lost.bytes) == lost.checksum
        }
        for held in [x for x in self._held.values() if not exists(x.card, x.buffer)]:
            del self._held[held.buffer]
            host = held.buffer.host.allocation
            if held.newer and host.is_alive and host in self._names:
                part = held.newer.shifted(held.buffer.span.start)
                self._lost[host] = _Lost(part, checksum(host, part), held.is_exact)
        self._names = {host: name for host, name in self._names.items() if host.is_alive}

    def returned(self, placed: Placed) -> None:
        """The host has received values, which take the place of any that were lost."""
        host = placed.item.on_host.allocation
        if (lost := self._lost.pop(host, None)) and (rest := lost.bytes - placed.host_bytes):
            self._lost[host] = _Lost(rest, checksum(host, rest), lost.is_exact)

    def arrays(self) -> Iterator[HostArray]:
        by_host: dict[Allocation, list[_BufferState]] = {host: [] for host in self._names}
        for buffer, held in self._held.items():
            by_host.setdefault(buffer.host.allocation, []).append(held)
        for host, own in by_host.items():
            newer = reduce(or_, (x.newer.shifted(x.buffer.span.start) for x in own), NOTHING)
            lost = self._lost.get(host, _Lost(NOTHING, 0, True))
            yield HostArray(
                self._names.get(host, host.name),
                host.size,
                newer.size,
                (lost.bytes - newer).size,
                lost.is_exact and all(x.is_exact for x in own),
                tuple(map(self._described, own)),
            )

    def _described(self, held: _BufferState) -> CardBuffer:
        sources = (self._names.get(host, host.name) for host, _ in held.copies)
        return CardBuffer(
            held.card,
            held.buffer.memory.size,
            held.buffer.defined.size,
            held.newer.size,
            held.is_exact,
            held.is_stale,
            tuple(dict.fromkeys(sources)),
        )

    def _of(self, card: int, buffer: Buffer) -> _BufferState:
        if buffer not in self._held:
            self._held[buffer] = _BufferState(buffer, card)
        return self._held[buffer]
