"""Checks a C program's vectorized loops against a second run that has SIMD off.

After the first few runs of each such loop, the real run keeps the loop's scalar results and a
checksum of each allocation that it wrote, with a copy of the small ones. The reference run compares
its own at the same points, and stops at the first difference or after the last checkpoint.
"""

import zlib
from collections import Counter
from collections.abc import Collection, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from simphi.diagnostics import Position
from simphi.execute import budget
from simphi.execute.memory.allocation import origin
from simphi.execute.program.catalog import Catalog, CompiledFunction, Nest
from simphi.execute.program.heap import Block, Heap, describe
from simphi.execute.program.protocol import RegionWord, TableColumn
from simphi.execute.program.region_runs import RegionRuns
from simphi.ir import walk
from simphi.ir.nodes import Store
from simphi.ir.program import Kind

_RUNS_ALIKE, _RUNS_IN_ALL = 2, 6  # that are kept of one loop: with equal trips, and with any
_MOST_OPERATIONS = budget.CHECK_OPERATIONS // 8  # in lanes
_COPIED_UP_TO = 2**20  # bytes of an allocation; of a larger one only a checksum is kept
_MOST_BLOCKS = 4096
_MOST_PROVEN = 24  # nests, after which only those are kept that rest on the user's word


class Compared(Exception):
    """The reference run has seen all that it needs."""


@dataclass(frozen=True)
class _Memory:
    row: int
    element: np.dtype[Any]
    checksum: int
    data: bytes


@dataclass(frozen=True)
class _Checkpoint:
    memories: list[_Memory]
    scalars: dict[str, bytes]


def _is_vouched_for(nest: Nest) -> bool:
    directives = (loop.directives for loop in walk.loops((nest.loop,)))
    names = (x for access in walk.accesses(nest.loop.body) for x in access.address.allocations)
    is_restricted = any(name.startswith(Kind.RESTRICTED) for name in names)
    return is_restricted or any(x.simd or x.ivdep or x.sections for x in directives)


class Checkpoints:
    """It records a run's checkpoints or, given those of the real run, compares with them."""

    def __init__(
        self,
        catalog: Catalog,
        heap: Heap,
        region_runs: RegionRuns,
        real: "Checkpoints | None",
        wanted: bool,
    ) -> None:
        self._catalog, self._heap, self._region_runs, self._real = catalog, heap, region_runs, real
        self._wanted, self.was_closed = wanted, False
        self.kept: dict[Hashable, _Checkpoint] = {}
        self._counts: Counter[Hashable] = Counter()
        self._bytes = 0
        self.vectorized: set[Position] = set()  # the loops and regions that ran in lanes
        self.compared: set[Position] = set()
        self.elements = 0
        self.mismatch: tuple[Position, str] | None = None

    @property
    def is_open(self) -> bool:
        in_budget = (
            self._region_runs.spent < _MOST_OPERATIONS
            and self._bytes < budget.CHECK_BYTES
            and self._heap.backed < budget.THRIFTY_BYTES
        )
        return self._wanted and in_budget and not self._region_runs.skipped

    def close(self) -> None:
        """The reference could not follow the run from here on."""
        self._wanted, self.was_closed = False, True
        if self._real:
            raise Compared

    def after_region(self, nest: Nest) -> None:
        values = nest.values(nest.outputs, nest.first_output)
        scalars = {f"{k} {v}": value.tobytes() for k, (v, value) in enumerate(values.items())}
        self._reached(nest.loop.position, int(nest.record[RegionWord.TRIPS]), {nest}, None, scalars)

    def after_team(
        self, position: Position, body: CompiledFunction, nests: Collection[Nest]
    ) -> None:
        self._reached(position, None, nests, body, {})

    def _reached(
        self,
        position: Position,
        trips: int | None,
        nests: Collection[Nest],
        body: CompiledFunction | None,
        scalars: dict[str, bytes],
    ) -> None:
        self._counts[position, trips] += 1
        key = position, trips, self._counts[position, trips]
        if self._real:
            self._compare(key, position, scalars)
        elif any(nest.has_lanes for nest in nests):
            self.vectorized.add(position)
            if (
                self._counts[position, trips] <= _RUNS_ALIKE
                and self._counts[position] < _RUNS_IN_ALL
                and self.is_open
                and (len(self.vectorized) <= _MOST_PROVEN or any(map(_is_vouched_for, nests)))
            ):
                self._counts[position] += 1
                sites = [
                    k
                    for k, s in enumerate(self._catalog.sites, 1)
                    if s.region in nests or s.unit is body
                ]
                blocks = self._heap.written_by(sites)[:_MOST_BLOCKS]
                self.kept[key] = _Checkpoint(
                    [self._memory(b) for b in blocks if not b.is_blank], scalars
                )

    def _memory(self, block: Block) -> _Memory:
        store = self._catalog.site(self._heap.table[block.number, TableColumn.WRITER]).access
        assert isinstance(store, Store)
        self._bytes += block.size
        data = block.data.tobytes() if block.size <= _COPIED_UP_TO else b""
        return _Memory(block.number, store.value.type.dtype, zlib.crc32(block.data.data), data)

    def _compare(self, key: Hashable, position: Position, scalars: dict[str, bytes]) -> None:
        assert self._real
        if (real := self._real.kept.pop(key, None)) is None:
            return
        self.compared.add(position)
        self.elements += len(scalars) + sum(map(self._length, real.memories))
        found = [self._difference(memory) for memory in real.memories]
        found += [
            f"'{name.partition(' ')[2]}' differs"
            for name, value in real.scalars.items()
            if scalars.get(name) != value
        ]
        if difference := next(filter(None, found), None):
            self.mismatch = position, difference
        if self.mismatch or not self._real.kept:
            raise Compared

    def _length(self, memory: _Memory) -> int:
        block = self._heap.at(origin(memory.row))
        return block.size // memory.element.itemsize if block else 0

    def _difference(self, memory: _Memory) -> str | None:
        block = self._heap.at(origin(memory.row))
        if block is None or not block.is_alive or zlib.crc32(block.data.data) == memory.checksum:
            return None
        if len(memory.data) != block.size or block.size < memory.element.itemsize:
            return f"{describe(block)} differs"
        in_lanes, serial = (
            np.frombuffer(d, memory.element, self._length(memory))
            for d in (memory.data, block.data.tobytes())
        )
        wrong = in_lanes.view(f"u{in_lanes.itemsize}") != serial.view(f"u{in_lanes.itemsize}")
        k = int(wrong.argmax())
        return (
            f"element {k} of {describe(block)} is {in_lanes[k]}, not {serial[k]}; "
            f"{wrong.sum():,} of its {len(wrong):,} values differ"
        )
