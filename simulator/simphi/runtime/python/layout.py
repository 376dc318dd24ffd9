"""Lays out a kernel's arguments in copies of the memory where it runs.

The kernel works on the copies, so that its results can arrive at the simulated time at which it
ends.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from simphi.execute.memory.allocation import Allocation, Argument, Arguments, View, views
from simphi.execute.memory.byteset import Bytes, ByteSet
from simphi.trace.storage import PAGE

# For an argument, the memory that holds it where the kernel runs, and the distance from an offset
# in the host's allocation to the same byte there.
Homes = Mapping[View, tuple[Allocation, int]]


@dataclass(frozen=True)
class Area:
    """The span of one memory that a call's arguments cover. It may reach beyond that memory."""

    name: str
    memory: Allocation
    span: range

    @property
    def present(self) -> range:
        """The bytes that the memory really has, counted from the start of the span."""
        start, stop = max(self.span.start, 0), min(self.span.stop, self.memory.size)
        return range(start - self.span.start, max(stop, start) - self.span.start)

    def copy(self) -> Allocation:
        def initialize(data: Bytes) -> None:
            own = ByteSet.of(self.present)
            own.write(data, own.shifted(self.span.start).read(self.memory.data))

        offset = (self.memory.offset + self.span.start) % PAGE
        return Allocation(self.name, len(self.span), offset, initialize, memory=self.memory.memory)


class ArgumentLayout:
    """One call's arguments, laid out afresh whenever they are needed."""

    def __init__(self, arguments: Arguments, homes: Homes) -> None:
        self._arguments, self._homes = arguments, homes
        self.areas: dict[Allocation, Area] = {}
        for name, view in views(arguments):
            memory, shift = homes[view]
            span = range(view.span.start + shift, view.span.stop + shift)
            if area := self.areas.get(memory):
                name, span = (
                    area.name,
                    range(min(span.start, area.span.start), max(span.stop, area.span.stop)),
                )
            self.areas[memory] = Area(name, memory, span)

    def fresh(self) -> tuple[dict[str, Argument], dict[Allocation, Area]]:
        """The arguments in new copies of their areas, and the area that each copy stands for."""
        copies = {memory: area.copy() for memory, area in self.areas.items()}

        def moved(argument: Argument) -> Argument:
            if isinstance(argument, tuple):
                return tuple(map(moved, argument))
            if not isinstance(argument, View):
                return argument
            memory, shift = self._homes[argument]
            start = argument.start + shift - self.areas[memory].span.start
            return replace(argument, allocation=copies[memory], start=start)

        arguments = {name: moved(argument) for name, argument in self._arguments.items()}
        return arguments, {copy: self.areas[memory] for memory, copy in copies.items()}
