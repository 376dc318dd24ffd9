"""Counts a call of a kernel.

The frame runs as generated code, and asks this file what to do at the start of each region. A
regular region is not run: its counts follow from its bounds. Any other runs or, over budget, a
sample of its iterations does. The first thousand different runs of a region are kept apart. After
that, one now and then stands for those that follow it, and only their first addresses are their
own.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from simphi.diagnostics import refusal
from simphi.execute import budget
from simphi.execute.codegen.protocol import StateWord
from simphi.execute.count.control_slice import Steering
from simphi.execute.count.first_pointers import first_pointers
from simphi.execute.count.from_bounds import RegularCounter
from simphi.execute.count.streams import region_streams
from simphi.execute.kernel.call import Batch, KernelCall
from simphi.execute.kernel.compiled_code import KernelCode
from simphi.execute.memory.allocation import OFFSET_BITS, Arguments
from simphi.execute.summary import loop_operations
from simphi.ir import walk
from simphi.ir.nodes import Loop, Var
from simphi.ir.outline import AnyLoop, is_parallel
from simphi.trace.counts import Array, Profile, RegionCounts, Source, Stream, Tally
from simphi.trace.kernel_call import Counts, Runs, run_of
from simphi.trace.records import Place, RegionRun
from simphi.trace.repeats import folded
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
    number: int  # among all that are kept
    repeats: int = 1

    def add(self, total: Array) -> None:
        self.total, self.repeats = self.total + total, self.repeats + 1


class Counter(KernelCall):
    def __init__(self, program: KernelCode, steering: Steering, arguments: Arguments) -> None:
        super().__init__(program, arguments)
        self._steering = steering
        self._regular = RegularCounter(self.plan, steering.places)
        self._kept: list[_Kept] = []
        self._order: list[tuple[_Kept, dict[Var, Any] | None]] = []  # a stand-in's with its entry
        self._by_entry: dict[tuple[AnyLoop, bytes], _Kept] = {}
        self._latest: dict[AnyLoop, _Kept] = {}
        self._runs: dict[AnyLoop, tuple[int, int]] = {}  # how many, and which was last kept
        self._source: Source = "bounds"
        self._frame_row = np.zeros((len(self.plan.outline.segments), len(Tally)), np.int64)
        self._traces = np.zeros((len(steering.traced), TRACE_LENGTH + 1), np.int64)
        self.state[StateWord.FRAME_ROW] = self._frame_row.ctypes.data
        self.state[StateWord.TRACES] = self._traces.ctypes.data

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
        runs, frame = self._in_order(regions), self._frame_row.astype(float)
        self._count_mappings(total)
        return Counts(self.plan, tuple(regions), runs, frame, total, self._source, tuple(self.made))

    def _count_mappings(self, total: Array) -> None:
        """A block that is too large for malloc to keep gets new pages at each allocation."""
        kernel, most = self.plan.kernel, self.plan.machine.library_calls.keeps_blocks_to
        lines = {x.position for x in walk.effects(kernel.body) if x.operator == "allocate"}
        for block, made in (
            (block, made) for block, made in self.made.items() if block.size > most
        ):
            uses = (x for x in walk.statements(kernel.body) if made.pointer in walk.reads(x))
            segments = [self.plan.outline.segment[x].number for x in uses if x.position in lines]
            times = total[segments, Tally.SCALAR].max(initial=1)
            block.mappings = max(times / sum(x.name == made.name for x in kernel.made), 1)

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
            self._order.append((same, None))
            return
        keep = self._is_kept(region, facts.regular)
        if facts.regular and not keep and self.operations > budget.SAMPLE_OPERATIONS:
            self._note("sampled")
            self._latest[region].add(self._latest[region].profile.total)
            self._order.append((self._latest[region], entry))
            return
        profile = self._from_bounds(region, entry) if facts.regular else None
        if profile is None:
            profile = yield from self._execute(region, trips, detailed=keep)
        if keep:
            kept = _Kept(
                region,
                entry,
                profile,
                self._streams(region, entry, profile),
                profile.total,
                len(self._kept),
            )
            self._kept.append(kept)
            self._order.append((kept, None))
            self._by_entry[key] = self._latest[region] = kept
        else:
            (same or self._latest[region]).add(profile.total)
            self._order.append((same, None) if same else (self._latest[region], entry))

    def _in_order(self, regions: list[RegionCounts]) -> Runs:
        """The runs, with each stretch that repeats folded up."""
        turns: dict[int, list[int]] = defaultdict(list)
        for turn, (kept, _) in enumerate(self._order):
            turns[kept.number].append(turn)
        keys: list[Hashable] = [kept.number for kept, _ in self._order]
        starts: dict[int, tuple[dict[int, Any], int]] = {}  # a stand-in's pointers, and its column
        for number, own in turns.items():
            kept = self._kept[number]
            if not any(self._order[turn][1] for turn in own):
                continue
            entries = [self._order[turn][1] or kept.entry for turn in own]
            values = {v: np.array([entry[v] for entry in entries]) for v in kept.entry}
            pointers = first_pointers(self._steering.places, kept.loop, values, len(own))
            steps = np.diff(np.reshape([*pointers.values()], (-1, len(own))), prepend=0).T
            for column, turn in enumerate(own):
                keys[turn], starts[turn] = (number, steps[column].tobytes()), (pointers, column)

        def run_at(turn: int) -> RegionRun:
            kept, entry = self._order[turn]
            places = self._places(kept, *starts[turn]) if entry else None
            return run_of(self.plan, regions[kept.number], places)

        return folded(keys, run_at)

    def _places(self, kept: _Kept, pointers: dict[int, Any], column: int) -> dict[int, Place]:
        """Where a run went for which the kept one, in column 0 of the pointers, stands."""
        places = {}
        for stream in kept.streams:
            if not stream.reuse and (site := stream.access.site) in pointers:
                was, now = (int(pointers[site][k]) for k in (0, column))
                shift = now % 2**OFFSET_BITS - was % 2**OFFSET_BITS
                storage = self.allocation_at(now)
                places[site] = Place(storage, shift - storage.offset + stream.allocation.offset)
        return places

    def _from_bounds(self, region: AnyLoop, entry: dict[Var, Any]) -> Profile | None:
        """None if the bounds give only an estimate, and the budget lets the region be run."""
        assert isinstance(region, Loop)
        self.operations += budget.BOUNDS_OPERATIONS
        profile, exact = self._regular.profile(region, entry)
        for pointer, size in self._regular.sizes.items():
            if pointer:
                self.grow(pointer, size)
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
        for first, count in self._bucket_order(len(widths), may_sample and not facts.regular):
            if not done[first]:
                yield Batch(first * size, size, count, rows[first].ctypes.data)
                done[first : first + count] = True
        if isinstance(region, Loop) and walk.escapes((region,)):
            widths = rows[:, 0, Tally.LANES] + rows[:, 0, Tally.SCALAR]
        if done.all():
            return Profile.of(widths, rows)
        self._note("sampled")
        return Profile.of(widths, interpolated(rows, widths, done))

    def _bucket_order(self, buckets: int, may_sample: bool) -> Iterator[tuple[int, int]]:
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
