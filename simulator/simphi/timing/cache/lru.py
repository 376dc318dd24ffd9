"""Simulates set-associative caches access by access, for the exact cache model.

Each set keeps its lines in the order of their last use, and loses the oldest. A store fetches its
line, a dirty line is written back to the next level when it leaves, and a streaming store takes its
line out. numba compiles the loop for one geometry, as a chain of a function for each level.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simphi import effort
from simphi.machine.schema import Cache
from simphi.timing.cache.ways import inlined, ways_of

Words = NDArray[np.int64]
# An access is its line, above its site's number, above its kind. A held line is likewise its
# number above the site that made it dirty, or 0.
SITE_BITS, KIND_BITS = 16, 2
LOAD, STORE, STREAM = range(3)
MISSES, WRITE_BACKS = range(2)
_SITES = (1 << SITE_BITS) - 1
_TURN = 64  # accesses of a thread, about those of one vector iteration
_EMPTY = -1 << SITE_BITS
_ALIGNMENT = 64  # bytes, so that a set lies in as few of this computer's own lines as it can
# With this signature numba compiles a level once, and not again for each constant argument.
_USE = "void(int64[::1], int64[:, :, ::1], int64, int64, int64, int64)"


class _Level(NamedTuple):
    """One level of cache. Its sets lie in a row, each with its lines in order of last use."""

    number: int
    start: int
    sets: int
    ways: int
    shared_by: int


class Hierarchy:
    """The caches of some cores, the nearest level first. They are not kept coherent."""

    def __init__(self, caches: Sequence[Cache], line_size: int, cores: int) -> None:
        levels, start = [], 0
        for number, each in enumerate(caches):
            sets = max(each.size // line_size // each.ways, 1)
            levels.append(_Level(number, start, sets, each.ways, each.shared_by))
            start += -(-cores // each.shared_by) * sets * each.ways
        words = np.full(start + _ALIGNMENT, _EMPTY)
        self._held = words[-words.ctypes.data % _ALIGNMENT // words.itemsize :]
        self._feed = _feeder(tuple(levels))

    def feed(self, accesses: Words, lengths: Words, cores: Words, counts: Words) -> None:
        """Row k has the accesses of a thread on `cores[k]`. They take turns.

        `counts[k, MISSES or WRITE_BACKS, level, site]` is added to. Sites count from 1.
        """
        effort.spend(effort.EXACT_ACCESS, int(lengths.sum()))
        self._feed(self._held, accesses, lengths, cores, counts)


@cache
def _feeder(levels: tuple[_Level, ...]) -> Any:
    """Compiled for one geometry, so that the sizes of its sets are constants."""
    use = inlined(lambda held, counts, core, line, reader, writer: None)  # memory has all
    remove = inlined(lambda held, core, line: None)
    for level in reversed(levels):
        use, remove = _user(level, use), _remover(level, remove)

    def feed(held: Words, accesses: Words, lengths: Words, cores: Words, counts: Words) -> None:
        for first in range(0, accesses.shape[1], _TURN):
            for k in range(len(cores)):
                core, own = cores[k], counts[k]
                for access in accesses[k, first : min(first + _TURN, lengths[k])]:
                    line, site = access >> SITE_BITS + KIND_BITS, access >> KIND_BITS & _SITES
                    kind = access % (1 << KIND_BITS)
                    if kind == LOAD:
                        use(held, own, core, line, site, 0)
                    elif kind == STORE:
                        use(held, own, core, line, site, site)
                    else:
                        remove(held, core, line)

    return inlined(feed)


def _first_way(level: _Level) -> Any:
    _, start, sets, ways, shared_by = level

    def first_way(core: int, line: int) -> Any:
        return np.uint64(start + (core // shared_by * sets + line % sets) * ways)

    return inlined(first_way)


def _user(level: _Level, use_next: Any) -> Any:
    """Only the nearest level branches on a hit. Further out, hits are hard for a CPU to predict."""
    first_way, number, last = _first_way(level), level.number, np.uint64(level.ways - 1)
    find, push, promote = ways_of(level.ways, SITE_BITS)

    def use(held: Words, counts: Words, core: int, line: int, reader: int, writer: int) -> None:
        """With no `reader`, it is a write-back, which fetches nothing."""
        first = first_way(core, line)
        if number == 0 and not writer and held[first] >> SITE_BITS == line:  # most reads
            return
        way = find(held, first, line)
        is_miss = way > last
        if number == 0 and not is_miss:
            is_dirty = held[first + way] & _SITES
            if writer and not is_dirty:
                push(held, first, way, line << SITE_BITS | writer)
            else:
                promote(held, first, way)
            return
        leaving = held[first + min(way, last)]
        push(held, first, min(way, last), line << SITE_BITS | writer)
        if reader:
            counts[MISSES, number, reader] += is_miss
            if is_miss:
                use_next(held, counts, core, line, reader, 0)
        dirtier = leaving & _SITES
        if dirtier:
            counts[WRITE_BACKS, number, dirtier] += is_miss
            if is_miss:
                use_next(held, counts, core, leaving >> SITE_BITS, 0, dirtier)
            else:
                held[first] = leaving

    return inlined(_USE)(use)


def _remover(level: _Level, remove_next: Any) -> Any:
    first_way, ways = _first_way(level), level.ways

    def remove(held: Words, core: int, line: int) -> None:
        first, kept = np.int64(first_way(core, line)), 0
        for way in range(ways):
            word, held[first + way] = held[first + way], _EMPTY
            if word >> SITE_BITS != line:
                held[first + kept], kept = word, kept + 1
        remove_next(held, core, line)

    return inlined(remove)
