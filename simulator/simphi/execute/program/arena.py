"""Gives the blocks of `malloc` their addresses, as the GNU C library does.

Small blocks follow one another, each behind a header, and one takes the place of the last freed
that is as large. Each thread has a stretch of its own for them. A large block gets new pages, and
gives them back when it is freed. That raises the size from which blocks count as large.
"""

from collections import defaultdict
from collections.abc import Callable

from simphi.machine.schema import Machine
from simphi.trace.storage import PAGE

_GRAIN, _HEADER, _SMALLEST = 16, 8, 32  # bytes
_STRETCH = 2**26  # bytes that a thread takes at a time


class Arena:
    """The heap of the host, or of one card. `reserve` gives so many new bytes at a page's start."""

    def __init__(self, reserve: Callable[[int], int], machine: Machine) -> None:
        self._reserve, self._offset = reserve, machine.malloc_offset
        self._large_from = machine.library_calls.maps_pages_from
        self._largest_kept = machine.library_calls.keeps_blocks_to
        self._unused: dict[int, range] = {}  # of each thread's stretch
        self._owners: dict[int, int] = {}  # of the small blocks, by address
        self._freed: dict[tuple[int, int], list[int]] = defaultdict(list)

    def allocate(self, size: int, align: int, thread: int) -> int:
        if size >= self._large_from:
            first = self._offset + -self._offset % align if align < PAGE else 0
            return self._reserve(size + PAGE) + first
        freed, align = self._freed[thread, _with_header(size)], min(align, PAGE)
        is_fit = freed and not freed[-1] % align
        address = freed.pop() if is_fit else self._next(_with_header(size), align, thread)
        self._owners[address] = thread
        return address

    def _next(self, size: int, align: int, thread: int) -> int:
        if len(unused := self._unused.get(thread, range(0))) < size + align:
            start = self._reserve(length := max(_STRETCH, size + 2 * PAGE))
            unused = range(start + self._offset, start + length)
        address = unused.start + -unused.start % align
        self._unused[thread] = range(address + size, unused.stop)
        return address

    def release(self, address: int, size: int) -> None:
        if address in self._owners:
            self._freed[self._owners.pop(address), _with_header(size)].append(address)
        elif size <= self._largest_kept:
            self._large_from = max(self._large_from, size + 1)


def usable_size(size: int) -> int:
    """Of a small block: what was asked for, and the padding before the next header."""
    return _with_header(size) - _HEADER


def _with_header(size: int) -> int:
    return max(-(-(size + _HEADER) // _GRAIN) * _GRAIN, _SMALLEST)
