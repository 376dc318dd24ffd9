"""Accesses to the same bytes that the program does not put in order, however they were timed."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from simphi.diagnostics import Diagnostic
from simphi.execute.byteset import ByteSet
from simphi.execute.memory import Allocation
from simphi.offload.order import Stamp, Step


@dataclass(frozen=True)
class _Access:
    stamp: Stamp
    bytes: ByteSet
    verb: str  # reads, writes or frees

    @property
    def changes(self) -> bool:
        return self.verb != "reads"


class _Log:
    """The accesses to one allocation that no later one stands in for."""

    def __init__(self) -> None:
        self.accesses: dict[int, _Access] = {}  # by column of the spans
        self._spans = np.zeros((2, 0), np.int64)
        self._free: list[int] = []

    def overlapping(self, span: range) -> list[int]:
        starts, stops = self._spans
        return list(np.flatnonzero((starts < span.stop) & (stops > span.start)))

    def remove(self, column: int) -> None:
        del self.accesses[column]
        self._spans[:, column] = 0
        self._free.append(column)

    def add(self, access: _Access) -> None:
        if not self._free:
            size = self._spans.shape[1]
            self._spans = np.pad(self._spans, ((0, 0), (0, size + 4)))
            self._free = list(range(size, 2 * size + 4))
        column, span = self._free.pop(), access.bytes.span
        self.accesses[column] = access
        self._spans[:, column] = span.start, span.stop


class Hazards:
    """Each access is given when it happens, so whatever precedes it has been given already."""

    def __init__(self) -> None:
        self._logs: WeakKeyDictionary[Allocation, _Log] = WeakKeyDictionary()

    def access(
        self, step: Step, allocation: Allocation, touched: ByteSet, verb: str, name: str
    ) -> list[Diagnostic]:
        if not touched:
            return []
        if allocation not in self._logs:
            self._logs[allocation] = _Log()
        log, new, found = self._logs[allocation], _Access(step.stamp, touched, verb), []
        for column in log.overlapping(touched.span):
            old = log.accesses[column]
            racing = old.stamp not in step.clock
            conflict = racing and (new.changes or old.changes) and bool(old.bytes & touched)
            if conflict:
                found.append(_hazard(old, new, name))
            if (conflict or not racing) and new.changes >= old.changes and not old.bytes - touched:
                log.remove(column)
        log.add(new)
        return found


def _hazard(a: _Access, b: _Access, name: str) -> Diagnostic:
    earlier, later = sorted((a, b), key=lambda access: access.stamp.issued)
    ids = {
        "reads": "read-before-wait",
        "writes": "overwritten-in-flight",
        "frees": "freed-in-flight",
    }
    line = earlier.stamp.position.line
    message = (
        f"Here {later.stamp.what} {later.verb} {name}, but {earlier.stamp.what} at line {line}, "
        f"which {earlier.verb} it, may not have finished. Wait for line {line} first."
    )
    return Diagnostic(ids[later.verb], "error", later.stamp.position, message)
