"""Sets of the bytes of an allocation, kept as runs, so that a dense array costs two numbers.

A set is the sorted array of the offsets at which its runs start and stop. A byte is in the set if
an odd number of these edges lie at or below it, which makes union, intersection and difference a
merge of two sorted arrays.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class ByteSet:
    """An immutable set of byte offsets, with the operators `|`, `&` and `-`."""

    edges: NDArray[np.int64]  # rising: where each run starts and where it stops

    @classmethod
    def of(cls, span: range) -> ByteSet:
        return cls(np.array([span.start, span.stop] if span else [], np.int64))

    @classmethod
    def where(cls, flags: NDArray[Any], size: int) -> ByteSet:
        """The `size`-byte elements whose flags are set."""
        return cls(np.flatnonzero(np.diff(flags != 0, prepend=False, append=False)) * size)

    @classmethod
    def of_runs(cls, starts: NDArray[np.int64], stops: NDArray[np.int64]) -> ByteSet:
        """The union of runs that start in rising order, and may touch or overlap."""
        stops = np.maximum.accumulate(stops)
        gap = np.flatnonzero(starts[1:] > stops[:-1])
        inner = np.column_stack((stops[gap], starts[gap + 1])).ravel()
        return cls(np.concatenate((starts[:1], inner, stops[-1:])))

    @classmethod
    def strided(
        cls, start: int, size: int, strides: Sequence[int], shape: Sequence[int]
    ) -> ByteSet:
        """The `size`-byte elements of an array whose lowest byte is `start`."""
        if 0 in shape:
            return NOTHING
        run, starts = size, np.array([start])
        for stride, length in sorted(zip(map(abs, strides), shape, strict=True)):
            if len(starts) == 1 and stride <= run:
                run += stride * (length - 1)
            else:
                starts = np.add.outer(stride * np.arange(length), starts).ravel()
        starts.sort()
        return cls.of_runs(starts, starts + run)

    def __bool__(self) -> bool:
        return bool(len(self.edges))

    @property
    def size(self) -> int:
        if len(self.edges) <= 2:
            return len(self.span)
        return int((self.edges[1::2] - self.edges[::2]).sum())

    @property
    def runs(self) -> int:
        return len(self.edges) // 2

    @property
    def span(self) -> range:
        """The range from its lowest byte to its highest, gaps included."""
        edges = self.edges
        return range(edges.item(0), edges.item(-1)) if len(edges) else range(0)

    def __or__(self, other: ByteSet) -> ByteSet:
        if not other or self._is_run_over(other):
            return self
        return self._combine(other, np.logical_or) if self else other

    def __and__(self, other: ByteSet) -> ByteSet:
        return self._combine(other, np.logical_and) if self and other else NOTHING

    def __sub__(self, other: ByteSet) -> ByteSet:
        if not (self and other):
            return self
        return NOTHING if other._is_run_over(self) else self._combine(other, np.greater)

    def _is_run_over(self, other: ByteSet) -> bool:
        """Whether this is one run that holds all of a set that is not empty, as is common."""
        own, edges = self.edges, other.edges
        return len(own) == 2 and own.item(0) <= edges.item(0) and edges.item(-1) <= own.item(1)

    def _combine(self, other: ByteSet, keep: Callable[[Any, Any], Any]) -> ByteSet:
        points = np.sort(np.concatenate((self.edges, other.edges)), kind="stable")
        inside = keep(
            *(edges.searchsorted(points, "right") & 1 for edges in (self.edges, other.edges))
        )
        changes = inside.copy()
        changes[1:] ^= inside[:-1]
        return ByteSet(points[changes])

    def shifted(self, distance: int) -> ByteSet:
        return ByteSet(self.edges + distance)

    def first(self, size: int) -> ByteSet:
        """The lowest `size` bytes of the set."""
        if size >= self.size:
            return self
        totals = np.cumsum(self.edges[1::2] - self.edges[::2])
        run = int(totals.searchsorted(size))
        return self & ByteSet.of(range(self.edges[2 * run + 1] - (totals[run] - size)))

    def widened(self, unit: int) -> ByteSet:
        """The set with every run rounded outwards to multiples of `unit`."""
        return ByteSet.of_runs(self.edges[::2] // unit * unit, -(-self.edges[1::2] // unit) * unit)

    def read(self, data: Bytes) -> Bytes:
        """These bytes of `data`, packed together."""
        span = self.span
        return np.asarray(data[span.start : span.stop][self._selection()])

    def write(self, data: Bytes, values: Bytes | int) -> None:
        """Sets these bytes of `data` to packed values, or all to one value."""
        span = self.span
        data[span.start : span.stop][self._selection()] = values

    def _selection(self) -> Any:
        if self.runs <= 1:
            return slice(None)
        return np.repeat(np.arange(len(self.edges) - 1) % 2 == 0, np.diff(self.edges))


NOTHING = ByteSet.of(range(0))


@dataclass(frozen=True)
class Use:
    """What a kernel did with the bytes of an allocation."""

    read: ByteSet = NOTHING  # before it wrote them, if it did
    written: ByteSet = NOTHING
    unused: ByteSet = NOTHING  # written, and not read afterwards
    exact: bool = True  # false if the sets are only bounds

    def shifted(self, distance: int) -> Use:
        parts = (self.read, self.written, self.unused)
        read, written, unused = (part.shifted(distance) for part in parts)
        return Use(read, written, unused, self.exact)
