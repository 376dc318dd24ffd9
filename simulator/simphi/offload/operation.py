"""Carries out one offload, from the moment that the host has issued it.

A SimPy process sends the inputs, waits for its turn in the queue, runs the body on the card, brings
the outputs back and frees the buffers that are to go. These steps get their places in the
guaranteed order when the offload is issued, so hazards do not depend on how long each takes.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import or_
from typing import Any, Protocol

import simpy

from simphi import effort
from simphi.diagnostics import Position
from simphi.execute.memory.allocation import checksum
from simphi.execute.memory.byteset import ByteSet
from simphi.offload.card import Card
from simphi.offload.clauses import Item
from simphi.offload.contents import Contents
from simphi.offload.link import Direction
from simphi.offload.order import Clock, Order, OrderedStep
from simphi.offload.processor import Processor
from simphi.offload.table import Placed
from simphi.offload.tape import mark
from simphi.offload.threads import Process

_ADDRESS = 8  # bytes that tell the card which kept buffer to use


@dataclass
class Status:
    """What the `status` clause fills in."""

    result: str = "OFFLOAD_UNAVAILABLE"
    device_number: int = -1
    data_sent: int = 0
    data_received: int = 0


class Body(Protocol):
    """The offloaded statement. Both ways to run it are SimPy processes that return its value."""

    @property
    def name(self) -> str: ...

    @property
    def by_value(self) -> int:
        """The bytes of the scalars that it takes."""

    def find_buffers(self, operation: Operation) -> None:
        """The runtime calls this at issue, when the table is as the program expects it."""

    def on_card(self, operation: Operation, step: OrderedStep) -> Process: ...

    def on_host(self, lane: str, step: OrderedStep) -> Process: ...


@dataclass(frozen=True)
class Request:
    """An offload as a program asks for it, in whichever language."""

    position: Position
    items: Sequence[Item] = ()
    body: Body | None = None
    target: int | None = None  # None: any card
    condition: bool = True
    optional: bool = False
    status: Status | None = None
    signal: Hashable | None = None
    wait: Sequence[Hashable] = ()
    nowait: bool = False  # asynchronous without a tag
    after: Sequence[Operation] = ()  # like `wait`, but only the card waits


@dataclass(eq=False)
class Queue:
    """What one host thread sends to one card. Bodies run in order, and so does each way's DMA."""

    chain: int
    clock: Clock  # of the last body
    tail: simpy.Event | None = None  # that body's end
    implied: list[Operation] = field(default_factory=list)  # offloads that are over by then


class Operation:
    """An offload under way. Only its own steps, the queue and `after` put it in order."""

    def __init__(
        self,
        request: Request,
        placed: list[Placed],
        card: Card,
        queue: Queue,
        host: Processor,
        contents: Contents,
        issuer: str,
    ) -> None:
        self.request, self.placed, self.card, self.queue = request, placed, card, queue
        self.issuer = issuer  # the host thread's name
        self._host, self.contents, self._env = host, contents, card.env
        self.asynchronous = request.nowait or request.signal is not None
        self.sends = [p for p in placed if p.sends and p.host_bytes]
        self.receives = [p for p in placed if p.receives and p.host_bytes]
        self.needs_queue = request.body is not None or any(p.created or p.frees for p in placed)
        self.sent = sum(p.host_bytes.size for p in self.sends)
        self.received = sum(p.host_bytes.size for p in self.receives)
        self.by_value = request.body.by_value if request.body else 0
        self.by_value += _ADDRESS * self.needs_queue * sum(not p.created for p in placed)
        self.value: Any = None  # the body's
        self.returned = 0  # bytes of that
        self.card_seconds = 0.0
        self.clock = Clock()  # of its end
        self.done: simpy.Event = self._env.event()
        self.implied: list[Operation] = []  # earlier offloads that are sure to be over when it is

    def start(self, order: Order, host_clock: Clock, after: list[Operation]) -> None:
        position = self.request.position
        clock = reduce(or_, (earlier.clock for earlier in after), host_clock)
        sending = order.step(clock, "the transfer to the card", position)
        running, turn, ended = sending, None, None
        self.implied = list(after)
        if self.needs_queue:
            queue = self.queue
            running = order.step(sending.clock | queue.clock, "the kernel", position, queue.chain)
            turn, ended = queue.tail, self._env.event()
            queue.clock, queue.tail = running.clock, ended
            self.implied += queue.implied
            if not self.receives:  # the queue does not wait for outputs
                queue.implied = [self]
        receiving = running
        if self.receives:
            receiving = order.step(running.clock, "the transfer to the host", position)
        self.clock = receiving.clock
        checksums = [checksum(p.item.on_host.allocation, p.host_bytes) for p in self.sends]

        def process() -> Process:
            yield self._env.all_of([earlier.done for earlier in after])
            if self.asynchronous and (self.sends or self.receives):
                yield from self.card.signal_delay()
            for placed, issued_as in zip(self.sends, checksums, strict=True):
                yield from self._copy("to", placed)
                self.contents.sent(sending, self.card.number, placed, None if after else issued_as)
            if ended:
                yield turn or self._env.timeout(0)
                yield from self._run(running)
                ended.succeed()
            for placed in self.receives:
                agreed = self.contents.agree(self.card.number, placed)
                yield from self._copy("from", placed)
                self.contents.received(receiving, self.card.number, placed, agreed)
            yield from self._free(receiving)
            self.done.succeed()

        self._env.process(process())

    def _run(self, step: OrderedStep) -> Process:
        body, card, first = self.request.body, self.card, len(self.card.journal.spans)
        yield from card.delay(
            card.lane, "launch", body.name if body else "buffers", card.costs.launch
        )
        start = self._env.now
        mark(self._env)
        self.value = (yield from body.on_card(self, step)) if body else None
        self.card_seconds = self._env.now - start
        self._attribute(first)

    def _copy(self, direction: Direction, placed: Placed) -> Process:
        """The bytes move when the transfer ends, so what the source holds then is what arrives."""
        item = placed.item
        on_host = item.on_host.allocation, placed.host_bytes
        on_card = placed.buffer.memory, placed.card_bytes
        pieces = max(on_host[1].runs, on_card[1].runs)
        size = on_host[1].size
        yield from self.card.copy(self.queue.chain, direction, item.on_host.name, size, pieces)
        self._attribute(-1)
        source, target = (on_host, on_card) if direction == "to" else (on_card, on_host)
        address, span = target[0].address, target[1].span
        receiver = self.card if direction == "to" else self._host
        yield from receiver.uncache(address + span.start, address + span.stop)
        effort.spend(effort.BYTE, 0 if target[0].hollow else size)
        target[0].receive(target[1], *source)
        if source[0].hollow and not target[0].hollow:
            message = f"{source[0].name} is only timed, so what is copied from it is NaN or -1."
            self.card.journal.say("warning", "unknown-values", self.request.position, message)

    def _free(self, step: OrderedStep) -> Process:
        freed = 0
        for placed in self.placed:
            if placed.frees:
                memory = placed.buffer.memory
                name = f"{memory.name} on card {self.card.number}"
                freeing = OrderedStep(replace(step.stamp, what="the offload"), step.clock)
                self.contents.access(freeing, memory, ByteSet.of(range(memory.size)), "frees", name)
                self.card.table.used -= placed.buffer.footprint
                yield from self.card.uncache(memory.address, memory.address + memory.size)
                memory.release()
                freed += placed.buffer.footprint
        if seconds := freed * self.card.costs.release:
            yield from self.card.delay(self.card.lane, "allocation", "free buffers", seconds)
            self._attribute(-1)
        self.placed = self.sends = self.receives = []  # lets the memory go

    def _attribute(self, first: int) -> None:
        self.card.journal.attribute(first, self.card.lane, self.request.position)
