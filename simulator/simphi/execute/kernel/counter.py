"""Counts a call: the frame runs, and each region is computed from its bounds, run, or sampled."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from simphi.diagnostics import refusal
from simphi.execute import budget
from simphi.execute.codegen.protocol import Slot
from simphi.execute.count.control_slice import Steering
from simphi.execute.count.from_bounds import RegularCounter
from simphi.execute.count.streams import region_streams
from simphi.execute.kernel.call import Batch, Call
from simphi.execute.kernel.compiled_code import Program
from simphi.execute.memory.allocation import Arguments
from simphi.execute.summary import loop_operations
from simphi.ir import walk
from simphi.ir.nodes import Loop, Var
from simphi.ir.outline import AnyLoop, is_parallel
from simphi.trace.counts import Array, Counts, Profile, RegionCounts, Source, Stream, Tally
from simphi.trace.reuse import TRACE_LENGTH
from simphi.trace.sampling import interpolated, spread_evenly
from simphi.units import format_bytes

_MOST_BUCKETS = 1 << 14
_FEWEST_SAMPLES = 32  # buckets of a sampled region

# So many different runs of a region are kept apart. After that, one is kept whenever their number
# has grown by the factor, and stands for those that follow it.
_KEPT_REGULAR, _GROWTH_REGULAR = 1024, 1.01
_KEPT_EXECUTED, _GROWTH_EXECUTED = 16, 1.2


@dataclass
class _Kept:
    loop: AnyLoop
    entry: dict[Var, Any]
    profile: Profile
    streams: tuple[Stream, ...]
    total: Array  # over all the runs that it stands for
    repeats: int = 1

    def add(self, total: Array) -> None:
        self.total, self.repeats = self.total + total, self.repeats + 1


class Counter(Call):
    def __init__(self, program: Program, steering: Steering, arguments: Arguments) -> None:
        super().__init__(program, arguments)
        self._steering = steering
        self._regular = RegularCounter(self.plan, steering.places)
        self._kept: list[_Kept] = []
        self._by_entry: dict[tuple[AnyLoop, bytes], _Kept] = {}
        self._latest: dict[AnyLoop, _Kept] = {}
        self._runs: dict[AnyLoop, tuple[int, int]] = {}  # how many, and which was last kept
        self._source: Source = "bounds"
        self._frame_row = np.zeros((len(self.plan.outline.segments), len(Tally)), np.int64)
        self._traces = np.zeros((len(steering.traced), TRACE_LENGTH + 1), np.int64)
        self.state[Slot.FRAME_ROW] = self._frame_row.ctypes.data
        self.state[Slot.TRACES] = self._traces.ctypes.data

    def count(self) -> Counts:
        needed = [a for a in self.allocations if a.name in self._steering.places]
        if (size := sum(allocation.size for allocation in needed)) > budget.STEERING_BYTES:
            message = (
                f"What this kernel does depends on the values of {needed[0].name}, and "
                f"{format_bytes(size)} of them is more than the "
                f"{format_bytes(budget.STEERING_BYTES)} that may be allocated. Make it smaller."
            )
            raise refusal("too-much-data", self.plan.kernel.position, message)
        self._source = "executed" if needed else "bounds"
        self.run(needed={allocation.name for allocation in needed})
        total = self._frame_row.astype(float)
        regions = []
        for kept in self._kept:
            total[self.plan.outline.regions[kept.loop]] += kept.total
            profile = kept.profile
            if kept.repeats > 1:
                profile = profile.scaled_to(kept.total / kept.repeats)
            regions.append(RegionCounts(kept.loop, profile, kept.streams, kept.repeats, kept.entry))
        return Counts(tuple(regions), self._frame_row.astype(float), total, self._source)

    def batches(self, region: AnyLoop, trips: int) -> Iterator[Batch]:
        if not trips:
            return
        facts = self._steering.regions[region]
        entry = {variable: self[variable] for variable in facts.entry}
        key = region, b"".join(value.tobytes() for value in entry.values())
        same = self._by_entry.get(key)
        over_budget = facts.may_sample and self.operations > budget.SAMPLE_OPERATIONS
        if same and (facts.regular or facts.repeats or over_budget):
            self._note("bounds" if facts.regular or facts.repeats else "sampled")
            same.add(same.profile.total)
            return
        keep = self._is_kept(region, facts.regular)
        if facts.regular and not keep and self.operations > budget.SAMPLE_OPERATIONS:
            self._note("sampled")
            self._latest[region].add(self._latest[region].profile.total)
            return
        profile = self._from_bounds(region, entry) if facts.regular else None
        if profile is None:
            profile = yield from self._execute(region, trips, detailed=keep)
        if keep:
            kept = _Kept(
                region, entry, profile, self._streams(region, entry, profile), profile.total
            )
            self._kept.append(kept)
            self._by_entry[key] = self._latest[region] = kept
        else:
            (same or self._latest[region]).add(profile.total)

    def _from_bounds(self, region: AnyLoop, entry: dict[Var, Any]) -> Profile | None:
        """None if the bounds give only an estimate, and the budget lets the region be run."""
        assert isinstance(region, Loop)
        self.operations += budget.BOUNDS_OPERATIONS
        profile, exact = self._regular.profile(region, entry)
        if exact:
            return profile
        tallies = np.zeros(self._frame_row.shape)
        tallies[self.plan.outline.regions[region]] = profile.total
        if self.operations + loop_operations(self.plan, tallies) < budget.SAMPLE_OPERATIONS:
            return None
        self.operations += budget.SAMPLE_OPERATIONS // 10  # what so many samples take
        self._note("sampled")
        return profile

    def _note(self, source: Source) -> None:
        self._source = max(self._source, source, key=("bounds", "executed", "sampled").index)

    def _is_kept(self, region: AnyLoop, regular: bool) -> bool:
        number, last_kept = self._runs.get(region, (0, 0))
        limit, growth = (
            (_KEPT_REGULAR, _GROWTH_REGULAR) if regular else (_KEPT_EXECUTED, _GROWTH_EXECUTED)
        )
        affordable = not regular or self.operations < budget.SAMPLE_OPERATIONS
        keep = (number < limit and affordable) or number >= growth * last_kept
        self._runs[region] = number + 1, number if keep else last_kept
        return keep

    def _execute(self, region: AnyLoop, trips: int, detailed: bool) -> Any:
        """Yields the batches of a region that has to run, and returns its profile."""
        self._note("executed")
        self._traces[:, 0] = 0 if detailed else TRACE_LENGTH
        facts = self._steering.regions[region]
        may_sample = facts.may_sample
        lanes = self.plan.vectors[region].lanes if region in self.plan.vectors else 1
        wanted = _MOST_BUCKETS if may_sample or (detailed and is_parallel(region)) else 1
        size = -(-trips // (wanted * lanes)) * lanes
        widths = np.diff(np.append(np.arange(0, trips, size), trips))
        segments = self.plan.outline.regions[region]
        rows = np.zeros((len(widths), segments.stop - segments.start, len(Tally)), np.int64)
        done = np.zeros(len(widths), bool)
        for first, count in self._order(len(widths), may_sample and not facts.regular):
            if not done[first]:
                yield Batch(first * size, size, count, rows[first].ctypes.data)
                done[first : first + count] = True
        if isinstance(region, Loop) and walk.escapes((region,)):
            widths = rows[:, 0, Tally.LANES] + rows[:, 0, Tally.SCALAR]
        if done.all():
            return Profile.of(widths, rows)
        self._note("sampled")
        return Profile.of(widths, interpolated(rows, widths, done))

    def _order(self, buckets: int, may_sample: bool) -> Iterator[tuple[int, int]]:
        """Runs of buckets: the first ones together, for the traces, and then ever finer samples."""
        if not may_sample:
            yield 0, buckets
            return
        start = self.operations
        allowance = max(budget.SAMPLE_OPERATIONS - start, budget.SAMPLE_OPERATIONS // 100)
        first = 0
        while first < buckets and self.operations - start < allowance / 4:
            count = min(max(first // 2, 1), buckets - first)
            yield first, count
            first += count
        for sample, bucket in enumerate(spread_evenly(buckets) if first < buckets else ()):
            if sample >= _FEWEST_SAMPLES and self.operations - start > allowance:
                return
            yield bucket, 1

    def _streams(self, region: AnyLoop, entry: dict[Var, Any], profile: Profile) -> Any:
        traces = {
            site: trace[1 : 1 + trace[0]]
            for site, trace in zip(self._steering.traced, self._traces, strict=True)
        }
        places = self._steering.places
        return region_streams(self.plan, places, region, entry, profile, traces, self.allocation_at)
