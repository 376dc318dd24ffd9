"""An offload construct, from its arguments to the runtime, and its statement on a card."""

from __future__ import annotations

import struct
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from simphi.diagnostics import Position, ProgramError
from simphi.execute import budget
from simphi.execute.memory.byteset import ByteSet
from simphi.execute.program.heap import Block
from simphi.execute.program.protocol import Word
from simphi.ir.constructs import Argument, Captured, Offload
from simphi.ir.nodes import Call
from simphi.offload.clauses import Request, Status
from simphi.offload.openmp import Construct
from simphi.offload.operation import Operation
from simphi.offload.order import Step
from simphi.offload.threads import Process
from simphi.runtime.native.access_log_checks import Watch
from simphi.runtime.native.caller import LibraryCaller
from simphi.runtime.native.card_image import CardSide
from simphi.runtime.native.items import Clauses

if TYPE_CHECKING:
    from simphi.runtime.native.program_thread import Strand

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

    def __init__(self, issuer: Strand, name: str) -> None:
        self.issuer, self.name, self.by_value = issuer, name, 0
        self._thread = issuer.run.runtime.threads.current

    def find_buffers(self, operation: Operation) -> None:
        pass

    def on_host(self, lane: str, step: Step) -> Process:
        yield from ()
        return ON_HOST

    def as_card_thread(
        self, side: CardSide, step: Step, action: Callable[[Strand], None]
    ) -> Process:
        run = self.issuer.run

        def thread() -> None:
            watch = Watch(run, side, step)
            strand = type(self.issuer)(side, watch, side.card.lane, self._thread.name)
            action(strand)
            watch.close()
            strand.retire()
            run.update_watched()

        yield from run.runtime.threads.on_behalf_of(self._thread, thread)


class _Body(HostOrCard):
    def __init__(self, issuer: Strand, offload: Offload, clauses: Clauses | None) -> None:
        functions = issuer.side.binary.image.functions
        super().__init__(issuer, functions[offload.body].name if offload.body else "variables")
        self._offload, self._clauses = offload, clauses
        self._addresses: dict[str, int] = {}
        self._pointers: dict[Block, int] = {}  # the card's pointer variables, and their values
        self._inputs: list[tuple[Block, Block]] = []  # the card's variables, and the host's values

    def find_buffers(self, operation: Operation) -> None:
        clauses = self._clauses
        assert clauses
        side = clauses.side
        placed = [(p.item.on_card, p.buffer) for p in operation.placed]
        for captured in self._offload.captured:
            mapped, pointer = clauses.mapped.get(captured), clauses.raw.get(captured)
            if mapped:
                listed = (buffer for section, buffer in placed if section.meets(mapped.section))
                buffer = next(listed, None) or side.card.table.overlapping(
                    mapped.section.allocation, mapped.section.span
                )
                pointer = side.pointer_to(buffer, mapped.origin) if buffer else pointer
            if captured.kind == "pointer" or not mapped:
                pointer = self._own_copy(captured, pointer)
            self._addresses[f"&{captured.name}"] = pointer or 0
        for transfer, own in clauses.by_value:
            if transfer.direction in ("in", "inout"):
                value, whole = (
                    own.block.twin("", len(own.span), 0),
                    ByteSet.of(range(len(own.span))),
                )
                value.receive(whole, own.block, own.bytes)
                self._inputs.append((_memory(side, own.block, own.span, clauses.position), value))
                self.by_value += len(own.span)
        operation.by_value += self.by_value

    def _own_copy(self, captured: Captured, value: int | None) -> int:
        assert self._clauses
        own, side = self._clauses.variable(captured), self._clauses.side
        if captured.kind == "array":  # it is only the host's side of `into`
            buffer = side.card.table.overlapping(own.block, own.span)
            return side.pointer_to(buffer, own.span.start) if buffer else 0
        memory = _memory(side, own.block, own.span, self._clauses.position)
        if captured.kind == "pointer":
            self._pointers |= {} if value is None else {memory: value}
        return memory.pointer

    def on_card(self, operation: Operation, step: Step) -> Process:
        clauses, symbol = self._clauses, self._offload.body
        assert clauses
        side, contents = clauses.side, operation.contents
        for memory, value in self._inputs:
            whole = ByteSet.of(range(memory.size))
            memory.receive(whole, value, whole)
            side.buffers[memory.number].defined = whole
        for memory, pointer in self._pointers.items():
            set_pointer(side, memory, pointer)

        def action(strand: Strand) -> None:
            assert symbol
            function = side.binary.image.functions.get(symbol)
            if function is None:
                message = (
                    "The card's pass does not see this offload. Take it out of #ifndef __MIC__."
                )
                raise ProgramError("no-entry-point", clauses.position, message)
            strand.call(symbol, [self._addresses.get(str(p), 0) for p in function.parameters])
            strand.settle(clauses.position)

        if symbol:
            yield from self.as_card_thread(side, step, action)
        for transfer, own in clauses.by_value:
            if transfer.direction in ("out", "inout"):
                memory = _memory(side, own.block, own.span, clauses.position)
                own.block.receive(own.bytes, memory, ByteSet.of(range(memory.size)))
                contents.access(step, own.block, own.bytes, "writes", own.block.name)
                operation.returned += memory.size
            if transfer.direction in ("out", "inout") or not transfer.listed:
                contents.forget(own.block, own.bytes)
        for own in (clauses.variable(c) for c in self._offload.captured if c.kind == "pointer"):
            contents.forget(own.block, own.bytes)  # each side's pointer keeps its own value


def _memory(side: CardSide, block: Block, span: range, position: Position) -> Block:
    memory = side.copy_of(block, span, position).memory
    assert isinstance(memory, Block)
    return memory


def set_pointer(side: CardSide, variable: Block, pointer: int) -> None:
    variable.data[:] = np.array([pointer]).view(np.uint8)
    side.buffers[variable.number].defined = ByteSet.of(range(variable.size))


def perform(strand: Strand, call: Call, offload: Offload, values: list[int]) -> None:
    run, position = strand.run, call.position
    run.charge(budget.OFFLOAD_OPERATIONS, position)
    result: object = ON_HOST
    if not strand.side.number:  # on a card, an offload is just its statement
        strand.settle(position)
        result = _issue(strand, offload, values, position)
        run.update_watched()
    if result is ON_HOST and offload.body:
        addresses = {f"&{captured.name}": values[captured.address] for captured in offload.captured}
        parameters = strand.side.binary.image.functions[offload.body].parameters
        strand.call(offload.body, [addresses.get(str(parameter), 0) for parameter in parameters])


def _issue(strand: Strand, offload: Offload, values: list[int], position: Position) -> object:
    def value(argument: Argument | None) -> int | None:
        return None if argument is None else values[argument]

    run, runtime = strand.run, strand.run.runtime
    condition, target = value(offload.condition) != 0, value(offload.target)
    if offload.openmp and target is None:
        target = (
            runtime.environment.default_device if run.default_device is None else run.default_device
        )
    clauses = None
    if condition and runtime.cards:
        side = run.side_of(runtime.card(target, position))
        side.sweep()
        clauses = Clauses(offload, values, run.heap, side, position)
        clauses.read()
    items, status = clauses.items if clauses else [], None if offload.status is None else Status()
    body = (
        _Body(strand, offload, clauses) if offload.body or (clauses and clauses.by_value) else None
    )
    if offload.openmp:
        reads, writes = (
            [values[k] for k in keys] for keys in (offload.depend_in, offload.depend_out)
        )
        construct = Construct(
            position, items, body, target, condition, offload.nowait, reads, writes
        )
        result = run.openmp.run(construct)
        strand.state[Word.CHILDREN] |= offload.nowait
    else:
        tags = [Tag(values[argument], text) for argument, text in offload.wait]
        signal = offload.signal and Tag(values[offload.signal[0]], offload.signal[1])
        request = Request(
            position, items, body, target, condition, offload.optional, status, signal, tags
        )
        result = (
            _wait(strand, request)
            if not (offload.captured or offload.body or signal)
            else runtime.offload(request)
        )
    if clauses:
        _after(
            strand,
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
        LibraryCaller(strand, position).write(values[offload.status], struct.pack("<iiQQ", *fields))
    return result


def _wait(strand: Strand, request: Request) -> object:
    """`offload_wait`, or a transfer of nothing, which starts the card."""
    runtime = strand.run.runtime
    if not (request.wait and request.condition and runtime.cards):
        return runtime.offload(request)
    runtime.wait(request.wait, request.target, request.position)
    if request.status:
        request.status.result = _RESULTS[0]
        request.status.device_number = runtime.card(request.target, request.position).number
    return None


def _after(strand: Strand, clauses: Clauses, has_body: bool, is_asynchronous: bool) -> None:
    side, table = clauses.side, clauses.side.card.table
    for section in clauses.new_locals:
        if buffer := table.overlapping(section.allocation, section.span):
            buffer.lasting = True
            side.pointer_to(buffer, 0)
    for captured, mapped in () if has_body else clauses.mapped.items():
        buffer = table.overlapping(mapped.section.allocation, mapped.section.span)
        if buffer and captured.kind == "pointer":
            own = clauses.variable(captured)
            set_pointer(
                side,
                _memory(side, own.block, own.span, clauses.position),
                side.pointer_to(buffer, mapped.origin),
            )
    if is_asynchronous:
        strand.run.awaited.update(
            own.block for t, own in clauses.by_value if t.direction in ("out", "inout")
        )
