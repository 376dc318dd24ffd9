"""Chooses the runs of a region that are described in full, and stand in for the other runs.

Working out a run's address patterns takes milliseconds, so only the first few are described, and
then those of a new size. Any other run is the nearest of those, moved to where it really went.
"""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from simphi.execute.count.first_pointers import first_pointers
from simphi.execute.count.from_bounds import RegularCounter
from simphi.execute.count.streams import region_streams
from simphi.execute.memory.allocation import OFFSET_BITS, Allocation
from simphi.execute.program.catalog import Nest
from simphi.execute.program.heap import Block, Heap
from simphi.ir.nodes import Loop, Var
from simphi.ir.types import Type
from simphi.trace.counts import Array, Profile, RegionCounts, Stream, runs
from simphi.trace.records import Place, RegionRun
from simphi.trace.storage import Storage

Entry = dict[Var, Any]

_ALWAYS_KEPT = {True: 24, False: 3}  # different runs, if the region is countable or if it is not
_NEAR = {True: 0.05, False: 0.25}  # after those, a run of a size this near needs no model
_MOST_KEPT = 400
_MOST_REMEMBERED = 4096  # first pointers
_TRACED_RUNS = 64


@dataclass(frozen=True)
class _Model:
    counts: RegionCounts
    size: float
    places: dict[Var, Allocation | None]  # of the pointers that it started from

    @cached_property
    def inputs(self) -> bytes:
        return _as_bytes(self.counts.entry)


class Representatives:
    def __init__(self, nest: Nest, heap: Heap, families: dict[Hashable, Allocation]) -> None:
        self._nest, self._heap, self._families = nest, heap, families
        self._counter = RegularCounter(nest.plan, nest.steering.places)
        self._line = nest.plan.machine.line_size
        self._kept: list[_Model] = []
        self._by_shape: dict[Hashable, _Model] = {}
        self._bounds: dict[Hashable, tuple[Profile, bool]] = {}
        self._firsts: dict[bytes, dict[int, int]] = {}
        self._measured: set[Hashable] = set()
        self.runs = 0

    def _shape(self, entry: Entry) -> Hashable:
        """Equal for runs that differ only in which allocations they use, and where in those."""
        firsts: dict[int, tuple[int, int]] = {}
        shape: list[Hashable] = []
        for variable, value in entry.items():
            if variable.type is Type.POINTER:
                pointer = int(value)
                role, first = firsts.setdefault(pointer >> OFFSET_BITS, (len(firsts), pointer))
                shape.append((role, pointer - first, pointer % self._line))
            else:
                shape.append(value.tobytes())
        return tuple(shape)

    def from_bounds(self, entry: Entry) -> tuple[Profile, bool]:
        """The profile of a countable region from its bounds, and whether it is exact."""
        assert isinstance(self._nest.loop, Loop)
        if (shape := self._shape(entry)) not in self._bounds:
            self._bounds = {} if len(self._bounds) > _MOST_KEPT else self._bounds
            self._bounds[shape] = self._counter.profile(self._nest.loop, entry)
        return self._bounds[shape]

    def run(self, entry: Entry, profile: Profile) -> RegionRun:
        nest, shape, total = self._nest, self._shape(entry), profile.total
        model, size, is_countable = (
            self._by_shape.get(shape),
            float(runs(total).sum()),
            nest.facts.countable,
        )
        if model and is_countable and model.size == size:
            total = model.counts.profile.total
        else:
            model = min(self._kept, key=lambda kept: abs(np.log(kept.size / size)), default=None)
            is_far = model is None or abs(model.size / size - 1) > _NEAR[is_countable]
            if model is None or len(self._kept) < (
                _MOST_KEPT if is_far else _ALWAYS_KEPT[is_countable]
            ):
                model = self._by_shape[shape] = self._describe(entry, profile, size)
                self._kept.append(model)
                total = model.counts.profile.total
        self.runs += 1
        if self.runs < _TRACED_RUNS:
            nest.trace_anew()
        inputs = _as_bytes(entry)
        is_described = entry is model.counts.entry and self.runs <= _TRACED_RUNS
        places = self._places(model, entry, inputs)
        return RegionRun(
            nest.plan, model.counts, places, total, is_described=is_described, inputs=inputs
        )

    def _describe(self, entry: Entry, profile: Profile, size: float) -> _Model:
        nest = self._nest
        if nest.facts.countable:  # unless its threads differ, as the bounds cannot tell
            bounded, is_exact = self.from_bounds(entry)
            profile = (
                bounded
                if is_exact and np.allclose(runs(bounded.total), runs(profile.total), 1e-9)
                else profile
            )
        traces = {site: trace[1 : 1 + trace[0]].copy() for site, trace in nest.traces.items()}
        found = region_streams(
            nest.plan, nest.steering.places, nest.loop, entry, profile, traces, self._allocation
        )
        streams = tuple(self._gathered(stream, traces.get(stream.access.site)) for stream in found)
        places = {
            v: self._heap.at(int(value)) for v, value in entry.items() if v.type is Type.POINTER
        }
        return _Model(RegionCounts(nest.loop, profile, streams, 1, entry), size, dict(places))

    def _allocation(self, pointer: int) -> Allocation:
        return self._heap.at(pointer) or self._families.setdefault(None, Allocation("nothing", 0))

    def _gathered(self, stream: Stream, trace: Any) -> Stream:
        """Many allocations that one access goes through, such as a matrix's rows, count as one."""
        if trace is None or trace.min() >> OFFSET_BITS == trace.max() >> OFFSET_BITS:
            return stream
        first = self._heap.at(int(trace[0]))
        family = self._families.setdefault(
            first and (first.position, first.side), Allocation("rows", 0)
        )
        numbers = np.unique(trace >> OFFSET_BITS)[:4096]
        if (key := (family, numbers.tobytes(), self._heap.changes)) not in self._measured:
            self._measured.add(key)
            self._measure(family, first, numbers.tolist())
        return replace(stream, allocation=family, offset=0)

    def _measure(self, family: Allocation, first: Block | None, rows: list[int]) -> None:
        seen = set(self._heap.siblings(first) if first else ())
        others = set(rows).difference(block.number for block in seen)
        seen.update(filter(None, (self._heap.at(row << OFFSET_BITS) for row in others)))
        family.size = max(family.size, sum(max(block.size, self._line) for block in seen))
        family.is_demand_paged = bool(first and first.is_demand_paged)
        family.address = min((block.address for block in seen), default=family.address)

    def _places(self, model: _Model, entry: Entry, inputs: bytes) -> dict[int, Place]:
        """Where the sites of a run went, of those that did not go where the model's did."""
        if entry is model.counts.entry:
            return {}
        firsts = self._first_pointers(entry, inputs)
        of_model = self._first_pointers(model.counts.entry, model.inputs)
        pointers = ((old, self._heap.at(int(entry[v]))) for v, old in model.places.items())
        others: dict[Storage | None, Storage | None] = dict(pointers)
        places = {}
        for stream in model.counts.streams:
            site, was = stream.access.site, stream.allocation
            storage, shift = others.get(was) or was, 0
            if site in firsts and not stream.reuse:
                storage = self._heap.at(firsts[site]) or was
                shift = firsts[site] % 2**OFFSET_BITS - of_model[site] % 2**OFFSET_BITS
                shift += was.offset - storage.offset
            if shift or storage.address != was.address:
                places[site] = Place(storage.plain, shift)
        return places

    def _first_pointers(self, entry: Entry, inputs: bytes) -> dict[int, int]:
        if inputs not in self._firsts:
            self._firsts = {} if len(self._firsts) > _MOST_REMEMBERED else self._firsts
            found = first_pointers(self._nest.steering.places, self._nest.loop, entry)
            self._firsts[inputs] = {site: int(pointers[0]) for site, pointers in found.items()}
        return self._firsts[inputs]


def _as_bytes(entry: Entry) -> bytes:
    return b"".join(value.tobytes() for value in entry.values())


def whole(tallies: Array, trips: int) -> Profile:
    """The profile of a run whose iterations are not counted separately."""
    return Profile.of(np.array([max(trips, 1)]), tallies[None])
