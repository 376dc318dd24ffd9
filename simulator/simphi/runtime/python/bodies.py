"""Runs a Python kernel as the body of an offload, on card buffers or on shared memory.

The kernel runs at once and gives its trace. What it has written is committed only when the trace's
time has passed on the card, or on the host if the offload falls back.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from simphi.diagnostics import Position, ProgramError
from simphi.execute.memory.allocation import Allocation, Arguments, View, views
from simphi.execute.memory.byteset import Use
from simphi.offload.clauses import Section
from simphi.offload.operation import Operation
from simphi.offload.order import OrderedStep
from simphi.offload.processor import Processor
from simphi.offload.runtime import Runtime
from simphi.offload.table import Buffer
from simphi.offload.tape import mark
from simphi.offload.threads import Process
from simphi.runtime.python.kernels import Effects, Kernels
from simphi.runtime.python.layout import Homes
from simphi.trace.records import Record


@dataclass
class KernelBody:
    """A call of a kernel, whose arrays are found in the card's buffers."""

    function: Any
    arguments: Arguments  # views of host memory
    sections: dict[View, Section]
    threads: int | None
    position: Position
    kernels: Kernels
    runtime: Runtime
    _buffers: dict[View, Buffer] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return str(self.function.__name__)

    @property
    def by_value(self) -> int:
        return _scalar_bytes(tuple(self.arguments.values()))

    def find_buffers(self, operation: Operation) -> None:
        for view, section in self.sections.items():
            listed = (p.buffer for p in operation.placed if p.item.on_card.meets(section))
            table = operation.card.table
            if buffer := next(listed, None) or table.overlapping(view.allocation, view.span):
                self._buffers[view] = buffer
            elif view.span:
                message = (
                    f"{section.name} has no buffer on card {operation.card.number}, so the kernel "
                    "would follow a wild pointer. Allocate it first with alloc_if true, and keep "
                    "it with free_if false."
                )
                raise ProgramError("not-on-card", self.position, message)

    def on_card(self, operation: Operation, step: OrderedStep) -> Process:
        card = operation.card
        homes = self._on_host() | {v: (b.memory, -b.span.start) for v, b in self._buffers.items()}
        effects, trace = self._launch(homes, card, card.table.used)
        for buffer in dict.fromkeys(self._buffers.values()):
            use = effects.uses.get(buffer.memory, Use())
            operation.contents.card_used(step, card.number, buffer, use, buffer.memory.name)
        yield from card.compute(card.lane, operation.issuer, self.name, trace, card.table.used)
        mark(self.runtime.env)
        effects.commit()
        operation.returned = 8 * np.size(effects.value) * (effects.value is not None)
        return effects.value

    def on_host(self, lane: str, step: OrderedStep) -> Process:
        runtime, size = self.runtime, sum(len(view.span) for view in self.sections)
        effects, trace = self._launch(self._on_host(), runtime.host, size)
        self._record_host_use(step, effects)
        yield from runtime.host.compute(lane, lane, self.name, trace, size)
        mark(self.runtime.env)
        effects.commit()
        return effects.value

    def _on_host(self) -> dict[View, tuple[Allocation, int]]:
        return {view: (view.allocation, 0) for _, view in views(self.arguments)}

    def _launch(self, homes: Homes, on: Processor, data_size: int) -> tuple[Effects, list[Record]]:
        mark(on.env)
        team = on.team(data_size, self.threads)
        return self.kernels.launch(
            self.function, self.arguments, homes, team, self.threads, self.position
        )

    def _record_host_use(self, step: OrderedStep, effects: Effects) -> None:
        for section in self.sections.values():
            if (
                section.read_only
                and effects.uses.get(section.allocation, Use()).written & section.bytes
            ):
                message = f"{self.name} writes to {section.name}, which is read-only."
                raise ProgramError("read-only", self.position, message)
        for memory, use in effects.uses.items():
            self.runtime.host_used(step, memory, use)


class SharedBody(KernelBody):
    """A call of a kernel on shared arrays, whose pages follow it to the card and back."""

    def find_buffers(self, operation: Operation) -> None:
        for section in self.sections.values():
            if section.allocation not in self.runtime.shared:
                message = (
                    f"{section.name} is ordinary host memory, which the card cannot reach. "
                    "Allocate it with host.shared(), or copy it with host.offload()."
                )
                raise ProgramError("not-shared", self.position, message)

    def on_card(self, operation: Operation, step: OrderedStep) -> Process:
        card = operation.card
        effects, trace = self._launch(self._on_host(), card, card.table.used)
        self._record_host_use(step, effects)
        stale = {memory: self.runtime.shared.stale(card, memory) for memory in effects.uses}
        yield from self.runtime.shared.acquire(card, effects.uses, stale, self.position)
        yield from card.compute(card.lane, operation.issuer, self.name, trace, card.table.used)
        mark(self.runtime.env)
        effects.commit()
        yield from self.runtime.shared.release(card, effects.uses)
        return effects.value


def _scalar_bytes(argument: object) -> int:
    if isinstance(argument, tuple):
        return sum(map(_scalar_bytes, argument))
    return argument.nbytes if isinstance(argument, np.generic) else 0
