"""The runs of a region that are described in full, and which of them stands for another."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simphi.execute.count.from_bounds import RegularCounter
from simphi.execute.count.streams import region_streams
from simphi.execute.memory.allocation import OFFSET_BITS, Allocation
from simphi.execute.program.catalog import Nest
from simphi.execute.program.heap import Heap
from simphi.execute.program.thread import Run
from simphi.ir.nodes import Loop, Var
from simphi.ir.types import Type
from simphi.trace.counts import Array, Profile, RegionCounts, Stream, runs
from simphi.trace.storage import Storage

Entry = dict[Var, Any]

_ALWAYS_KEPT = {True: 24, False: 3}  # different runs, if the region is countable or if it is not
_NEAR = {True: 0.05, False: 0.25}  # after those, a run of a size this near needs no model
_MOST_KEPT = 400
_TRACED_RUNS = 64


@dataclass(frozen=True)
class _Model:
    counts: RegionCounts
    size: float
    places: dict[Var, Allocation | None]


class Representatives:
    def __init__(self, nest: Nest, heap: Heap, families: dict[Hashable, Allocation]) -> None:
        self._nest, self._heap, self._families = nest, heap, families
        self._counter = RegularCounter(nest.plan, nest.steering.places)
        self._line = nest.plan.machine.line_size
        self._kept: list[_Model] = []
        self._by_shape: dict[Hashable, _Model] = {}
        self._bounds: dict[Hashable, tuple[Profile, bool]] = {}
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
        """Of a countable region, and whether that is exact."""
        assert isinstance(self._nest.loop, Loop)
        if (shape := self._shape(entry)) not in self._bounds:
            self._bounds = {} if len(self._bounds) > _MOST_KEPT else self._bounds
            self._bounds[shape] = self._counter.profile(self._nest.loop, entry)
        return self._bounds[shape]

    def run(self, entry: Entry, profile: Profile) -> Run:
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
        return Run(nest, model.counts, total, self._moved(model, entry))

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
        numbers = np.unique(trace >> OFFSET_BITS)[:4096].tolist()
        seen = {b for n in numbers if (b := self._heap.at(n << OFFSET_BITS))}
        seen.update(self._heap.siblings(first) if first else ())
        family.size = max(family.size, sum(max(block.size, self._line) for block in seen))
        return replace(stream, allocation=family)

    def _moved(self, model: _Model, entry: Entry) -> dict[Storage, tuple[Storage, int]]:
        moved: dict[Storage, tuple[Storage, int]] = {}
        for variable, old in model.places.items():
            pointer, was = int(entry[variable]), int(model.counts.entry[variable])
            if old and (new := self._heap.at(pointer)) and (new is not old or pointer != was):
                moved[old] = new, pointer % 2**OFFSET_BITS - was % 2**OFFSET_BITS
        return moved


def whole(tallies: Array, trips: int) -> Profile:
    """Of a run whose iterations are not told apart."""
    return Profile.of(np.array([max(trips, 1)]), tallies[None])
