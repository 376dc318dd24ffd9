"""Calls a kernel for its values, with its parallel loops cut as the threads would cut them."""

from collections.abc import Callable, Iterable, Iterator
from math import gcd

import numpy as np

from simphi.diagnostics import Diagnostic
from simphi.execute import budget
from simphi.execute.codegen.protocol import STAMPS, Entry, Guard, GuardKind, StateWord
from simphi.execute.kernel.call import Batch, KernelCall
from simphi.execute.kernel.compiled_code import KernelCode
from simphi.execute.kernel.tracking_code import ElementMark
from simphi.execute.memory.allocation import (
    Allocation,
    Argument,
    Arguments,
    View,
    allocations,
    views,
)
from simphi.execute.memory.byteset import Bytes, ByteSet, Use
from simphi.ir import walk
from simphi.ir.outline import AnyLoop
from simphi.ir.types import leaves
from simphi.vectorize.analysis.races import ARRAY_FIX, SCALAR_FIX, data_race

# For a loop and a number of iterations: (chunk size, how many such chunks), in iteration order.
Cut = Callable[[AnyLoop, int], list[tuple[int, int]]]


class ValueCall(KernelCall):
    """A call in which the threads' chunks run one after another, in the order of the iterations.

    Set `share` to run only some iterations of the kernel's one parallel loop.
    """

    limit = budget.RUN_OPERATIONS

    def __init__(self, program: KernelCode, arguments: Arguments, cut: Cut) -> None:
        super().__init__(program, arguments)
        self.cut = cut
        self.share: range | None = None
        self._stamps = 1
        self._shadows: dict[Allocation, object] = {}
        self._marks: dict[Allocation, tuple[Bytes, int]] = {}  # with the bytes that each stands for
        watched = {site for p in self.plan.parallels.values() for site in p.conflicts.watched}
        accesses = walk.accesses(self.plan.kernel.body)
        self._used = {name for x in accesses for name in x.address.allocations}
        self._watched = {
            name for x in accesses if x.site in watched for name in x.address.allocations
        }
        for allocation in allocations(arguments):
            own = (view for _, view in views(arguments) if view.allocation is allocation)
            self._watch(allocation, _granule(own))

    def grow(self, pointer: int, size: int) -> Allocation:
        block = super().grow(pointer, size)
        self._watch(block, self.made[block].granule)
        return block

    def _watch(self, allocation: Allocation, size: int) -> None:
        """Gives it the stamps and the marks that the code needs, for elements of this size."""
        row, elements = self.row(allocation), allocation.size // size + 1
        row[[Entry.START, Entry.SHIFT]] = self.start_of(allocation), size.bit_length() - 1
        if allocation.name in self._watched:
            stamps = self._shadows[allocation] = np.zeros((elements, STAMPS), np.int64)
            row[Entry.SHADOW] = stamps.ctypes.data
        if allocation.name in self._used and self.program.tracks:
            self._marks[allocation] = np.zeros(elements, np.uint8), size
            row[Entry.MARKS] = self._marks[allocation][0].ctypes.data

    def uses(self) -> dict[Allocation, Use]:
        """What a program that tracks its accesses has read and written."""
        uses = {}
        for allocation, (marks, size) in self._marks.items():
            read, written, unused = (ByteSet.where(marks & int(mark), size) for mark in ElementMark)
            uses[allocation] = Use(read, written, unused)
        return uses

    def batches(self, region: AnyLoop, trips: int) -> Iterator[Batch]:
        self.state[StateWord.STAMP] = self._stamps
        if self.share is None:  # shares are parts of one run of the loop
            self._stamps += trips
        share = range(trips) if self.share is None else self.share
        first = share.start
        for size, count in self.cut(region, len(share)) if share else ():
            if size and count:
                yield Batch(first, size, count)
                first += size * count

    @property
    def result(self) -> Argument | None:
        result = self.plan.kernel.result
        return None if result is None else self.read(result)

    def diagnostics(self) -> list[Diagnostic]:
        """What the guards found that did not stop the run."""
        found: dict[tuple[GuardKind, object], Diagnostic] = {}
        for number in np.flatnonzero(self.findings[:, 0]):
            guard, (_, other, mine) = self.program.guards[number], self.findings[number]
            found.setdefault((guard.hazard, guard.position), _finding(guard, other, mine))
        return list(found.values())


def _granule(among: Iterable[View]) -> int:
    """The largest size, up to 8 bytes, that divides every offset and size in these views."""
    sizes = [8]
    for view in among:
        sizes += [view.start, *view.strides, view.element.size]
        sizes += [
            n for start, kind in leaves(view.element.dtype) for n in (start, kind.base.itemsize)
        ]
    return gcd(*sizes)


def _finding(guard: Guard, other: int, mine: int) -> Diagnostic:
    if guard.loop:
        both = f"Iterations {other} and {mine} (counted from 0)"
        if guard.hazard is GuardKind.SCALAR_RACE:
            conflict = f"{both} share '{guard.text}': one sets it, and the other only reads it"
            return data_race(guard.loop, guard.position, conflict, SCALAR_FIX)
        conflict = f"{both} use the same element, here as {guard.text}, and one of them writes it"
        return data_race(guard.loop, guard.position, conflict, ARRAY_FIX)
    if guard.hazard is GuardKind.FALSE_PROMISE:
        return Diagnostic("false-promise", "warning", guard.position, guard.text)
    if guard.hazard is GuardKind.ROUNDING:
        message = (
            f"The reduction into '{guard.text}' differs from the one done in the source's order by "
            "more than rounding explains. A partial result may have overflowed."
        )
        return Diagnostic("rounding", "error", guard.position, message)
    message = "A floating-point number is divided by zero, which gives inf or NaN."
    return Diagnostic("division-by-zero", "warning", guard.position, message)
