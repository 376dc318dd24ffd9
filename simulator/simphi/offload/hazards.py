"""Finds accesses to the same bytes that the program does not put in order.

Each allocation has a log of its accesses. A new one races with an old one if the old one's step is
not in its vector clock (see `order`), their bytes overlap, and either changes them. So a missing
wait is found even when the timing happened to be kind. An old access is dropped once a later one
covers it.
"""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from simphi.diagnostics import Diagnostic
from simphi.execute.memory.allocation import Allocation
from simphi.execute.memory.byteset import ByteSet
from simphi.ir.program import LIBRARY_FILE
from simphi.offload.order import OrderedStep, Stamp
from simphi.offload.timeline import Moment


@dataclass(frozen=True, eq=False)
class _Access:
    stamp: Stamp
    bytes: ByteSet
    span: range
    verb: str  # reads, writes, frees, or "copies back" what the card has left as it was
    moment: Moment

    @property
    def changes(self) -> bool:
        return self.verb in ("writes", "frees")


class _Log:
    """The accesses to one allocation that no later one stands in for."""

    def __init__(self) -> None:
        self._accesses: list[_Access] = []  # by rising start
        self._longest = 0

    def overlapping(self, span: range) -> list[_Access]:
        first, stop = map(self._place, (span.start - self._longest, span.stop))
        return [access for access in self._accesses[first:stop] if access.span.stop > span.start]

    def remove(self, access: _Access) -> None:
        del self._accesses[self._accesses.index(access, self._place(access.span.start))]

    def add(self, access: _Access) -> None:
        self._longest = max(self._longest, len(access.span))
        self._accesses.insert(self._place(access.span.start + 1), access)

    def _place(self, start: int) -> int:
        return bisect_left(self._accesses, start, key=lambda access: access.span.start)


class Hazards:
    """The logs of all allocations. An access must be given after all those that precede it."""

    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._logs: WeakKeyDictionary[Allocation, _Log] = WeakKeyDictionary()

    def access(
        self, step: OrderedStep, allocation: Allocation, touched: ByteSet, verb: str, name: str
    ) -> list[tuple[Diagnostic, Moment]]:
        """Logs an access, and returns an error for each earlier one that it races with.

        Each error comes with the moment of the access that should have waited.
        """
        if not touched:
            return []
        if allocation not in self._logs:
            self._logs[allocation] = _Log()
        log, found = self._logs[allocation], []
        new = _Access(step.stamp, touched, touched.span, verb, step.moment or Moment(self._now()))
        for old in log.overlapping(new.span):
            racing = old.stamp not in step.clock
            conflict = racing and (new.changes or old.changes) and bool(old.bytes & touched)
            if conflict:
                found.append(_hazard(old, new, name))
            if (conflict or not racing) and new.changes >= old.changes and not old.bytes - touched:
                log.remove(old)
        log.add(new)
        return found


def _hazard(a: _Access, b: _Access, name: str) -> tuple[Diagnostic, Moment]:
    earlier, later = sorted((a, b), key=lambda access: access.stamp.issued)
    ids = {
        "reads": "read-before-wait",
        "writes": "overwritten-in-flight",
        "copies back": "overwritten-in-flight",
        "frees": "freed-in-flight",
    }
    if later.stamp.position.file == LIBRARY_FILE:  # whose lines no user sees
        message = (
            f"Here {earlier.stamp.what} {earlier.verb} {name}, and may not have finished when a "
            f"routine of the library {later.verb} it. Wait for this line before calling that."
        )
        return Diagnostic(ids[later.verb], "error", earlier.stamp.position, message), later.moment
    line = earlier.stamp.position.line
    message = (
        f"Here {later.stamp.what} {later.verb} {name}, but {earlier.stamp.what} at line {line}, "
        f"which {earlier.verb} it, may not have finished. Wait for line {line} first."
    )
    return Diagnostic(ids[later.verb], "error", later.stamp.position, message), later.moment
