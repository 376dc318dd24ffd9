"""The host program that an `offload:` block stands for.

Each chunk has three stages: its inputs go to the card, it computes, and its outputs come back. They
are issued without waiting, each to follow the stage that last used its buffer. With one buffer that
is the stage before, and with two the stages of neighbouring chunks overlap.
"""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from simphi.diagnostics import Position
from simphi.execute.memory.allocation import Allocation, Window
from simphi.execute.memory.byteset import NOTHING, ByteSet, Use
from simphi.ir.constructs import Direction
from simphi.offload.block.slices import Spans, Traffic
from simphi.offload.card import Card
from simphi.offload.clauses import Item, Section
from simphi.offload.operation import Operation, Request
from simphi.offload.order import OrderedStep
from simphi.offload.runtime import Runtime
from simphi.offload.table import Buffer
from simphi.offload.threads import Process
from simphi.timing.team import Team
from simphi.trace.records import Place, Record

# From a chunk's number, and where the card has each array by name, to the chunk's trace.
TraceFor = Callable[[int, Mapping[str, Place]], list[Record]]
# Computes a chunk's values: on the windows that a card holds or, without any, on the host.
Execute = Callable[[int, Team, dict[Allocation, Window] | None], None]


def _span(spans: Spans, chunk: int) -> range:
    return range(*spans[chunk].tolist())


def _bytes(spans: Spans | None, chunk: int) -> ByteSet:
    return NOTHING if spans is None else ByteSet.of(_span(spans, chunk))


@dataclass(frozen=True)
class _Home:
    """Where a chunk finds an array on the card: in the buffer of `key`, moved by `shift` bytes."""

    traffic: Traffic
    key: Section
    shift: int


@dataclass
class _Chunk:
    """The body of one chunk's offload."""

    name: str
    number: int
    homes: list[_Home]
    pipeline: "Pipeline"
    by_value: int = 0
    _buffers: list[Buffer] = field(default_factory=list)

    def find_buffers(self, operation: Operation) -> None:
        for home in self.homes:
            buffer = operation.card.table.overlapping(home.key.allocation, home.key.span)
            assert buffer
            self._buffers.append(buffer)

    def on_card(self, operation: Operation, step: OrderedStep) -> Process:
        card, windows, places = operation.card, {}, {}
        for home, buffer in zip(self.homes, self._buffers, strict=True):
            traffic, shift = home.traffic, home.shift - buffer.span.start
            held = _span(traffic.held, self.number)
            use = Use(
                _bytes(traffic.sent, self.number),
                _bytes(traffic.returned, self.number),
                exact=False,
            )
            operation.contents.card_used(
                step, card.number, buffer, use.shifted(shift), home.key.name
            )
            places[traffic.allocation.name] = Place(buffer.memory.plain, shift)
            if self.pipeline.execute:
                memory = buffer.memory.data[held.start + shift : held.stop + shift]
                windows[traffic.allocation] = Window(held.start, memory)
        if self.pipeline.execute:
            self.pipeline.execute(self.number, card.team(card.table.used), windows)
        trace = self.pipeline.trace_for(self.number, places)
        yield from card.compute(card.lane, operation.issuer, self.name, trace, card.table.used)

    def on_host(self, lane: str, step: OrderedStep) -> Process:
        raise AssertionError("a chunk's offload is mandatory")


class Pipeline:
    """Streams some chunks through one card. Call its methods from a host thread."""

    def __init__(
        self,
        runtime: Runtime,
        card: Card,
        chunks: range,
        arrays: list[Traffic],
        buffers: int,
        trace_for: TraceFor,
        execute: Execute | None,
        position: Position,
    ) -> None:
        self._runtime, self._card, self._chunks, self._position = runtime, card, chunks, position
        self.trace_for, self.execute = trace_for, execute
        self._buffers = min(buffers, len(chunks))
        self._overlaps = buffers > 1
        self._shared = [traffic for traffic in arrays if traffic.shared]
        self._slots = {
            traffic.allocation: (traffic, self._make_slots(traffic))
            for traffic in arrays
            if not traffic.shared
        }

    @property
    def memory(self) -> int:
        """The bytes that it needs on the card."""
        slots = sum(slot.size for _, slots in self._slots.values() for slot in slots)
        return slots + sum(len(_span(t.whole(self._chunks).held, 0)) for t in self._shared)

    def _make_slots(self, traffic: Traffic) -> list[Allocation]:
        """Host arrays that only name the card's buffers, with room to align each slice."""
        allocation, line = traffic.allocation, self._card.machine.line_size
        size = int(np.diff(traffic.held[self._chunks]).max()) + line
        return [
            Allocation(allocation.name, size, hollow=allocation.hollow)
            for _ in range(self._buffers)
        ]

    def open(self) -> None:
        """Allocates every buffer, and sends the arrays that all chunks share."""
        self._offload(self._lasting_items("in", alloc_if=True, free_if=False))

    def close(self) -> None:
        self._offload(self._lasting_items("out", alloc_if=False, free_if=True))

    def _lasting_items(self, direction: Direction, alloc_if: bool, free_if: bool) -> list[Item]:
        items = []
        for traffic in (shared.whole(self._chunks) for shared in self._shared):
            moved, held = (
                traffic.sent if direction == "in" else traffic.returned,
                _span(traffic.held, 0),
            )
            section = Section.of(
                traffic.allocation.name,
                traffic.allocation,
                held if moved is None else _span(moved, 0),
            )
            items.append(
                Item(
                    section, "nocopy" if moved is None else direction, alloc_if, free_if, alloc=held
                )
            )
        for _, slots in self._slots.values():
            sections = (Section.of(slot.name, slot, range(slot.size)) for slot in slots)
            items += [Item(section, "nocopy", alloc_if, free_if) for section in sections]
        return items

    def stream(self) -> None:
        """Issues each chunk's three stages, each to follow the stage that last used its buffer."""
        updates_in_place = any(
            t.sent is not None and t.returned is not None for t, _ in self._slots.values()
        )
        recent: deque[tuple[Operation, Operation]] = deque()  # the kernel and the output of chunks
        for chunk in self._chunks:
            homes = self._homes(chunk)
            before = recent[-self._buffers] if len(recent) >= self._buffers else ()
            free = before if updates_in_place or not self._overlaps else before[:1]
            sending = self._offload(self._slices(homes, chunk, "in"), after=free)
            body = _Chunk(f"chunk {chunk}", chunk, homes, self)
            computing = self._offload([], body, after=(sending, *before))
            recent.append(
                (computing, self._offload(self._slices(homes, chunk, "out"), after=(computing,)))
            )
            if len(recent) > self._buffers + 1:
                self._runtime.join(recent.popleft()[1], self._position)
        for _, receiving in recent:
            self._runtime.join(receiving, self._position)

    def _homes(self, chunk: int) -> list[_Home]:
        homes = [
            _Home(t, Section.of(t.allocation.name, t.allocation, _span(t.held, chunk)), 0)
            for t in self._shared
        ]
        for traffic, slots in self._slots.values():
            slot, start = slots[chunk % self._buffers], int(traffic.held[chunk, 0])
            shift = (traffic.allocation.offset + start) % self._card.machine.line_size - start
            homes.append(_Home(traffic, Section.of(slot.name, slot, range(slot.size)), shift))
        return homes

    def _slices(self, homes: list[_Home], chunk: int, direction: Direction) -> list[Item]:
        items = []
        for home in homes:
            spans = home.traffic.sent if direction == "in" else home.traffic.returned
            if spans is not None and not home.traffic.shared:
                span, name = _span(spans, chunk), home.key.name
                own = Section.of(name, home.traffic.allocation, span)
                in_slot = range(span.start + home.shift, span.stop + home.shift)
                slot = Section.of(name, home.key.allocation, in_slot)
                data, into = (own, slot) if direction == "in" else (slot, own)
                items.append(Item(data, direction, False, False, into=into))
        return items

    def _offload(
        self,
        items: list[Item],
        body: _Chunk | None = None,
        after: tuple[Operation, ...] | None = None,
    ) -> Operation:
        request = Request(
            self._position,
            items,
            body,
            self._card.number,
            nowait=after is not None,
            after=after or (),
        )
        operation: Operation = self._runtime.offload(request)
        return operation
