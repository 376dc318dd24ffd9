"""Runs OpenMP's target constructs as offloads. The rules of `map` are in `table`."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from simphi.diagnostics import Position, ProgramError
from simphi.ir.constructs import Direction
from simphi.offload.clauses import Item
from simphi.offload.operation import Body, Operation, Request
from simphi.offload.runtime import Runtime
from simphi.offload.threads import HostThread


@dataclass(frozen=True)
class Construct:
    """`target`, or without a body `target update`, `enter data` or `exit data`."""

    position: Position
    items: Sequence[Item] = ()
    body: Body | None = None
    device: int | None = None  # None: OMP_DEFAULT_DEVICE
    condition: bool = True
    nowait: bool = False
    reads: Sequence[Hashable] = ()  # depend(in)
    writes: Sequence[Hashable] = ()  # depend(out) and depend(inout)


def entering(maps: Iterable[Item]) -> list[Item]:
    """The items that the maps of a `target data` construct stand for at its start."""
    return [_half(item, "in") for item in maps]


def leaving(maps: Iterable[Item]) -> list[Item]:
    """The items that the maps of a `target data` construct stand for at its end."""
    return [_half(item, "out") for item in maps]


def _half(item: Item, way: Direction) -> Item:
    direction: Direction = way if item.direction in (way, "inout") else "nocopy"
    return replace(item, direction=direction, alloc_if=way == "in", free_if=way == "out")


class _Tasks:
    """A host thread's `nowait` constructs, and the order that their `depend` clauses give."""

    def __init__(self) -> None:
        self.running: list[Operation] = []
        self._writer: dict[Hashable, Operation] = {}
        self._readers: dict[Hashable, list[Operation]] = defaultdict(list)

    def before(self, construct: Construct) -> list[Operation]:
        keys = (*construct.reads, *construct.writes)
        writers = [self._writer[key] for key in keys if key in self._writer]
        return writers + [reader for key in construct.writes for reader in self._readers[key]]

    def add(self, operation: Operation, construct: Construct) -> None:
        self.running.append(operation)
        for key in construct.reads:
            self._readers[key].append(operation)
        for key in construct.writes:
            self._writer[key], self._readers[key] = operation, []


class OpenMP:
    """Runs target constructs, and keeps track of each host thread's `nowait` tasks."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._tasks: dict[HostThread, _Tasks] = defaultdict(_Tasks)

    def run(self, construct: Construct) -> Any:
        """Runs a construct, on the host if there is no card.

        It returns the body's value, or None if the body is left running on a card.
        """
        runtime, position, device = self._runtime, construct.position, construct.device
        device = runtime.environment.default_device if device is None else device
        if device < 0:
            message = f"There is no device {device}. Count from 0."
            raise ProgramError("bad-card-number", position, message)
        tasks, runtime.journal.speaks_openmp = self._tasks[runtime.threads.current], True
        after = tasks.before(construct)
        if not (construct.nowait and construct.condition and runtime.cards):
            for operation in after:
                runtime.join(operation, position)
        result = runtime.offload(
            Request(
                position,
                construct.items,
                construct.body,
                device,
                construct.condition,
                optional=True,
                nowait=construct.nowait,
                after=after,
            )
        )
        if not isinstance(result, Operation):
            return result
        tasks.add(result, construct)
        return None

    def taskwait(self, position: Position) -> list[Any]:
        """Waits for this thread's `nowait` constructs, and returns their bodies' values."""
        tasks = self._tasks.pop(self._runtime.threads.current, _Tasks())
        values = [(op.request.body, self._runtime.join(op, position)) for op in tasks.running]
        if values:
            self._runtime.step("wait", position)
        return [value for body, value in values if body]
