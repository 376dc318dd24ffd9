"""Performs an offload construct of a C program.

The issuing thread's time catches up, the clauses are read, and the runtime gets a request. On the
card, the statement runs as a thread of its own, with the addresses of the card's copies of its
variables. If the runtime leaves the statement to the host, the issuing thread calls it itself.
"""

from __future__ import annotations

import struct
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from simphi.diagnostics import Position, ProgramError
from simphi.execute import budget
from simphi.execute.memory.byteset import ByteSet
from simphi.execute.program.catalog import Words
from simphi.execute.program.heap import Block
from simphi.execute.program.protocol import Word
from simphi.ir.constructs import Argument, Captured, Offload
from simphi.ir.nodes import Call
from simphi.offload.clauses import Section
from simphi.offload.openmp import Construct
from simphi.offload.operation import Operation, Request, Status
from simphi.offload.order import OrderedStep
from simphi.offload.threads import Process
from simphi.runtime.native import clock
from simphi.runtime.native.access_log_checks import AccessChecks
from simphi.runtime.native.caller import LibraryCaller
from simphi.runtime.native.card_image import CardImage
from simphi.runtime.native.items import Clauses
from simphi.runtime.native.program_thread import ProgramThread

ON_HOST = object()  # what a body gives if the runtime leaves it to the host
_RESULTS = ("OFFLOAD_SUCCESS", "OFFLOAD_DISABLED", "OFFLOAD_UNAVAILABLE", "OFFLOAD_OUT_OF_MEMORY")


@dataclass(frozen=True, repr=False)
class Tag:
    value: int
    text: str = field(compare=False)

    def __repr__(self) -> str:
        return self.text


class HostOrCard:
    """What every body of a C program has in common."""

    def __init__(self, issuer: ProgramThread, name: str) -> None:
        self.issuer, self.name, self.by_value = issuer, name, 0
        self._thread = issuer.run.runtime.threads.current
        self._caller = issuer.state[Word.CALLER]  # the call to blame, if the library offloads

    def find_buffers(self, operation: Operation) -> None:
        pass

    def on_host(self, lane: str, step: OrderedStep) -> Process:
        yield from ()
        return ON_HOST

    def as_card_thread(
        self, image: CardImage, step: OrderedStep, action: Callable[[ProgramThread], None]
    ) -> Process:
        run = self.issuer.run

        def card_thread() -> None:
            checks = AccessChecks(run.logs, image, step)
            thread = ProgramThread(self.issuer.run, checks, image.card.lane, self._thread.name)
            thread.state[Word.CALLER] = self._caller
            action(thread)
            checks.close()
            thread.retire()
            run.memory.update_watched()

        yield from run.runtime.threads.on_behalf_of(self._thread, card_thread)


class _StatementBody(HostOrCard):
    def __init__(self, issuer: ProgramThread, offload: Offload, clauses: Clauses | None) -> None:
        functions = issuer.image.binary.image.functions
        super().__init__(issuer, functions[offload.body].name if offload.body else "variables")
        self._offload, self._clauses = offload, clauses
        self._addresses: dict[str, int] = {}
        self._pointers: dict[Block, int] = {}  # the card's pointer variables, and their values
        # The card's variables, the host's values, and the arrays of those that are bounds
        self._inputs: list[tuple[Block, Block, Captured | None]] = []

    def find_buffers(self, operation: Operation) -> None:
        clauses = self._clauses
        assert clauses
        image = clauses.image
        clauses.placed = operation.placed
        for captured in self._offload.captured:
            mapped, pointer = clauses.mapped.get(captured), clauses.raw.get(captured)
            if mapped:
                buffer = clauses.buffer_of(mapped.section)
                pointer = image.pointer_to(buffer, mapped.origin) if buffer else pointer
            if captured.kind == "pointer" or not mapped:
                pointer = self._own_copy(captured, pointer)
            self._addresses[f"&{captured.name}"] = pointer or 0
        for transfer, own in clauses.by_value:
            if transfer.direction in ("in", "inout"):
                value = own.block.twin("", len(own.span), 0)
                value.receive(ByteSet.of(range(len(own.span))), own.block, own.bytes)
                memory = _memory(image, own.block, own.span, clauses.position)
                self._inputs.append((memory, value, transfer.describes))
                self.by_value += len(own.span)
        operation.by_value += self.by_value

    def _own_copy(self, captured: Captured, value: int | None) -> int:
        assert self._clauses
        own, image = self._clauses.variable(captured), self._clauses.image
        if captured.kind == "array":  # it is only the host's side of `into`
            buffer = image.card.table.overlapping(own.block, own.span)
            return image.pointer_to(buffer, own.span.start) if buffer else 0
        memory = _memory(image, own.block, own.span, self._clauses.position)
        if captured.kind == "pointer":
            self._pointers |= {} if value is None else {memory: value}
        return memory.pointer

    def _kept_arrays(self, clauses: Clauses) -> set[Captured]:
        """The descriptors that the host does not set, and that still lead to the card's data.

        They keep the card's bounds. One whose buffer has been freed becomes unallocated.
        """
        kept = set()
        for array in (x for x in self._offload.captured if x.is_descriptor):
            own = clauses.variable(array)
            memory = _memory(clauses.image, own.block, own.span, clauses.position)
            block = clauses.heap.at(int(memory.data.view(np.int64)[0]))
            if not (block and block.is_alive):
                set_pointer(clauses.image, memory, 0)
            elif memory not in self._pointers:
                kept.add(array)
        return kept

    def on_card(self, operation: Operation, step: OrderedStep) -> Process:
        clauses, symbol = self._clauses, self._offload.body
        assert clauses
        image, contents = clauses.image, operation.contents
        kept = self._kept_arrays(clauses)
        for memory, value, array in self._inputs:
            if array in kept:
                continue
            whole = ByteSet.of(range(memory.size))
            memory.receive(whole, value, whole)
            image.buffers[memory.number].defined = whole
        for memory, pointer in self._pointers.items():
            set_pointer(image, memory, pointer)

        attached = _attach(clauses, self._pointers)

        def action(thread: ProgramThread) -> None:
            assert symbol
            listed = (x.piece.variable for x in self._offload.transfers if x.listed)
            thread.checks.listed = {clauses.variable(x).block for x in listed}
            function = image.binary.image.functions.get(symbol)
            if function is None:
                message = (
                    "This offload is hidden when the file is compiled for the card, so the card "
                    "has no code for it. Take it out of #ifndef __MIC__."
                )
                raise ProgramError("no-entry-point", clauses.position, message)
            thread.call(symbol, [self._addresses.get(str(p), 0) for p in function.parameters])
            clock.settle(thread, clauses.position)

        if symbol:
            yield from self.as_card_thread(image, step, action)
        for place, pointer in attached:
            place[0] = pointer
        for transfer, own in sorted(clauses.by_value, key=lambda pair: -len(pair[1].span)):
            before = own.block.data[own.span.start : own.span.stop].tobytes()
            if transfer.direction in ("out", "inout"):
                memory = _memory(image, own.block, own.span, clauses.position)
                own.block.receive(own.bytes, memory, ByteSet.of(range(memory.size)))
                contents.access(step, own.block, own.bytes, "writes", own.block.name)
                operation.returned += memory.size
            if transfer.direction in ("out", "inout") or not transfer.listed:
                contents.forget(own.block, own.bytes)
            if (
                transfer.is_legacy
                and before != own.block.data[own.span.start : own.span.stop].tobytes()
            ):
                contents.came_back_unlisted(own.block, own.bytes, clauses.position)
        for own in (clauses.variable(c) for c in self._offload.captured if c.kind == "pointer"):
            contents.forget(own.block, own.bytes)  # each side's pointer keeps its own value


def _attach(clauses: Clauses, pointers: dict[Block, int]) -> list[tuple[Words, int]]:
    """Puts the card's pointers into its copies of the structs and arrays that hold them.

    It returns the places that are to come back, with the host's pointers, which never change.
    """
    image, restored = clauses.image, []
    slots = [
        (slot, image.pointer_to(buffer, row.origin))
        for slot, row in clauses.rows
        if (buffer := clauses.buffer_of(row.section))
    ]
    for own in (clauses.variable(x) for x in clauses.offload.captured if x.kind == "pointer"):
        memory = _memory(image, own.block, own.span, clauses.position)
        if own.block.size > len(own.span) and (memory in pointers or memory.data.any()):
            slots.append((own, int(memory.data.view(np.int64)[0])))
    for slot, pointer in slots:
        holders = [
            (image.copy_of(whole.block, whole.span, clauses.position), transfer.direction)
            for transfer, whole in clauses.by_value
            if whole.block is slot.block and slot.span.start in whole.span
        ]
        if buffer := clauses.buffer_of(section := Section.of("", slot.block, slot.span)):
            ways = (x.direction for x in clauses.items if x.on_card.meets(section))
            holders.append((buffer, next(ways, "inout")))
        for buffer, direction in holders:
            start = slot.span.start - buffer.span.start
            place = buffer.memory.data[start : start + len(slot.span)].view(np.int64)
            place[0] = pointer
            buffer.defined |= ByteSet.of(range(start, start + len(slot.span)))
            restored += [(place, slot.value)] * (direction in ("out", "inout"))
    return restored


def _memory(image: CardImage, block: Block, span: range, position: Position) -> Block:
    memory = image.copy_of(block, span, position).memory
    assert isinstance(memory, Block)
    return memory


def set_pointer(image: CardImage, variable: Block, pointer: int) -> None:
    variable.data[:] = np.array([pointer]).view(np.uint8)
    image.buffers[variable.number].defined = ByteSet.of(range(variable.size))


def perform(thread: ProgramThread, call: Call, offload: Offload, values: list[int]) -> None:
    run, position = thread.run, call.position
    run.charge(budget.OFFLOAD_OPERATIONS, position)
    result: object = ON_HOST
    if not thread.image.number:  # on a card, an offload is just its statement
        clock.settle(thread, position)
        result = _issue(thread, offload, values, position)
        run.memory.update_watched()
    if result is ON_HOST and offload.body:
        addresses = {f"&{captured.name}": values[captured.address] for captured in offload.captured}
        parameters = thread.image.binary.image.functions[offload.body].parameters
        thread.call(offload.body, [addresses.get(str(parameter), 0) for parameter in parameters])


def _issue(
    thread: ProgramThread, offload: Offload, values: list[int], position: Position
) -> object:
    def value(argument: Argument | None) -> int | None:
        return None if argument is None else values[argument]

    run, runtime = thread.run, thread.run.runtime
    condition, target = value(offload.condition) != 0, value(offload.target)
    if offload.openmp and target is None:
        target = thread.controls.device
        target = runtime.environment.default_device if target is None else target
    if offload.depend_in or offload.depend_out:
        clock.join_tasks(thread, position)
    clauses = None
    if condition and runtime.cards:
        image = run.image_of(runtime.card(target, position))
        image.sweep()
        clauses = Clauses(offload, values, run.heap, image, position)
        clauses.read()
    items, status = clauses.items if clauses else [], None if offload.status is None else Status()
    body = (
        _StatementBody(thread, offload, clauses)
        if offload.body or (clauses and clauses.by_value)
        else None
    )
    if offload.openmp:
        reads, writes = (
            [values[k] for k in keys] for keys in (offload.depend_in, offload.depend_out)
        )
        construct = Construct(
            position, items, body, target, condition, offload.nowait, reads, writes
        )
        result = run.openmp.run(construct)
        thread.state[Word.CHILDREN] |= offload.nowait
    else:
        tags = [Tag(values[argument], text) for argument, text in offload.wait]
        signal = offload.signal and Tag(values[offload.signal[0]], offload.signal[1])
        runtime.journal.speaks_openmp = False
        request = Request(
            position, items, body, target, condition, offload.optional, status, signal, tags
        )
        result = (
            _wait(thread, request)
            if not (offload.captured or offload.body or signal)
            else runtime.offload(request)
        )
    if clauses:
        _after(
            thread,
            clauses,
            has_body=body is not None,
            is_asynchronous=bool(offload.signal or offload.nowait),
        )
    if status and offload.status is not None:
        fields = (
            _RESULTS.index(status.result),
            status.device_number,
            status.data_sent,
            status.data_received,
        )
        LibraryCaller(thread, position).write(values[offload.status], struct.pack("<iiQQ", *fields))
    return result


def _wait(thread: ProgramThread, request: Request) -> object:
    """`offload_wait`, or a transfer of nothing, which starts the card."""
    runtime = thread.run.runtime
    if not (request.wait and request.condition and runtime.cards):
        return runtime.offload(request)
    runtime.wait(request.wait, request.target, request.position)
    if request.status:
        request.status.result = _RESULTS[0]
        request.status.device_number = runtime.card(request.target, request.position).number
    return None


def _after(thread: ProgramThread, clauses: Clauses, has_body: bool, is_asynchronous: bool) -> None:
    image, table = clauses.image, clauses.image.card.table
    for section in clauses.new_locals:
        if buffer := table.overlapping(section.allocation, section.span):
            buffer.lasting = True
            image.pointer_to(buffer, 0)
    for captured, mapped in () if has_body else clauses.mapped.items():
        buffer = table.overlapping(mapped.section.allocation, mapped.section.span)
        if buffer and captured.kind == "pointer":
            own = clauses.variable(captured)
            set_pointer(
                image,
                _memory(image, own.block, own.span, clauses.position),
                image.pointer_to(buffer, mapped.origin),
            )
    if not has_body:
        _attach(clauses, {})
    if is_asynchronous:
        thread.run.memory.awaited.update(
            own.block for t, own in clauses.by_value if t.direction in ("out", "inout")
        )
