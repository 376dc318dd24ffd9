"""Decides whether each run of a region may go on, and gathers what it has counted.

A run that is over budget is abandoned. It is then counted from its bounds or from samples of its
iterations, and what it would have written becomes unknown.
"""

from collections.abc import Hashable, Iterator
from dataclasses import replace

import numpy as np

from simphi.diagnostics import Position, ProgramError
from simphi.execute import budget
from simphi.execute.codegen.protocol import FUEL_REFILL
from simphi.execute.memory.allocation import Allocation
from simphi.execute.program import unknown
from simphi.execute.program.catalog import Catalog, Nest, Site, Words
from simphi.execute.program.heap import Block, Heap
from simphi.execute.program.open_runs import MOST_ROWS, OpenRun, SharedLoop
from simphi.execute.program.protocol import NO_TRACKING, RegionWord, RowPool, Word, bit
from simphi.execute.program.representatives import Entry, Representatives, whole
from simphi.execute.program.thread import Thread
from simphi.ir.nodes import Load, Loop, Store, While
from simphi.trace.counts import Profile, Source, Tally, runs
from simphi.trace.records import RegionRun
from simphi.trace.sampling import interpolated, spread_evenly

_FEWEST_SAMPLES = 16
_REPORTS_A_DOUBLING = 2000  # of the length from which a region's runs are reported


class RegionRuns:
    def __init__(self, catalog: Catalog, heap: Heap, loop_budget: int, is_patient: bool) -> None:
        self._catalog, self._heap, self._loop_budget = catalog, heap, loop_budget
        self._budget = budget.PROGRAM_OPERATIONS * (budget.PATIENCE if is_patient else 1)
        self._models: dict[Nest, Representatives] = {}
        self._families: dict[Hashable, Allocation] = {}
        self._taints: dict[Hashable, unknown.Taint] = {}
        self.spent = 0  # operations of the whole program
        self.source: Source = "executed"
        self.skipped: dict[Position, None] = {}  # the loops that were only timed
        self.left_out = 0  # their operations
        self.runs_on_unknown = 0  # serial ones
        self.time_only: dict[
            Hashable, float
        ] = {}  # in long time loops: the most that a run may take
        self.repeated: dict[Position, int] = {}  # such loops, with the steps that were left out

    def models(self, nest: Nest) -> Representatives:
        if nest not in self._models:
            self._models[nest] = Representatives(nest, self._heap, self._families)
        return self._models[nest]

    @property
    def cause(self) -> Position | None:
        return next(iter(self.skipped), None)

    @property
    def has_room_to_gain(self) -> bool:
        """Whether a patient run would compute all that this one has left out."""
        patient = budget.PATIENCE * budget.PROGRAM_OPERATIONS
        return self._budget < self.spent + self.left_out < patient

    @property
    def room(self) -> float:
        """The most operations that a run may take now."""
        left = max(self._budget - self.spent, budget.SHORT_OPERATIONS)
        return min(self._loop_budget, left, *self.time_only.values())

    def _open_run(self, thread: Thread, nest: Nest) -> OpenRun:
        if thread.open_run is None:
            is_shared = nest.loop.directives.parallel and thread.state[Word.SHARING]
            shared = thread.shared if is_shared else None
            thread.open_run = OpenRun(nest, nest.values(nest.entry, RegionWord.VALUES), shared)
            nest.record[RegionWord.REPORT] = 1
        return thread.open_run

    # Unknown inputs

    def enter(self, thread: Thread, nest: Nest, unknown_bits: int) -> None:
        open_run = self._open_run(thread, nest)
        open_run.variables = [v for k, v in enumerate(nest.inputs) if unknown_bits & bit(k)]
        self._taint(open_run)
        if not open_run.shared:
            self._judge(thread, open_run)

    def touch(self, thread: Thread, site: Site, block: Block) -> None:
        """An access of a region reaches an allocation that is partly unknown."""
        assert site.region
        open_run = self._open_run(thread, site.region)
        open_run.meets_unknown = True
        is_new = isinstance(site.access, Load) and site.access.site not in open_run.loads
        if is_new and block.unknown & self._corners(open_run).part(site.access, block):
            open_run.loads.add(site.access.site)
            self._taint(open_run)

    def _corners(self, open_run: OpenRun) -> unknown.Corners:
        open_run.corners = open_run.corners or unknown.Corners(open_run.nest, open_run.entry)
        return open_run.corners

    def _taint(self, open_run: OpenRun) -> unknown.Taint:
        key = open_run.nest, tuple(open_run.variables), frozenset(open_run.loads)
        if key not in self._taints:
            self._taints[key] = unknown.follow(*key)
        if steered := self._taints[key].steers:
            raise unknown.depends("A branch or an address here", steered.position, self.cause)
        return self._taints[key]

    # Long runs

    def share(self, thread: Thread, shared: SharedLoop, is_short_of_memory: bool) -> None:
        thread.take_up(shared)
        is_eager = shared.nest.record[RegionWord.EAGER] or (
            self.time_only and shared.nest.is_region
        )
        if (is_eager or shared.is_supplied) and not shared.is_judged:
            is_too_large = is_short_of_memory and shared.trips > FUEL_REFILL
            self._judge(thread, self._open_run(thread, shared.nest), is_too_large)

    def goes_on(
        self, thread: Thread, nest: Nest, inner: Loop | While, is_too_large: bool = False
    ) -> bool:
        """Whether a run that has taken much fuel, or memory, is not abandoned."""
        open_run = self._open_run(thread, nest)
        length = thread.operations - int(nest.record[RegionWord.BEGAN])
        if open_run.samples is None and self._judge(thread, open_run, is_too_large):
            return False
        length += open_run.shared.spent if open_run.shared else 0
        is_late = self.spent > self._budget and length > budget.SAMPLE_OPERATIONS // 10
        if length < budget.RUN_OPERATIONS and not is_late:
            return True
        if open_run.samples is None and nest.facts.may_sample and isinstance(nest.loop, Loop):
            open_run.samples, self.source = self._samples(thread, open_run), "sampled"
            self._abandon(thread, open_run)
            return False
        limit = budget.RUN_OPERATIONS * (1 if open_run.samples is None else 2)
        if length > limit or self.spent > self._budget + budget.PROGRAM_OPERATIONS:
            raise too_long(inner if isinstance(inner, While) else nest.loop)
        return True

    def _judge(self, thread: Thread, open_run: OpenRun, is_too_large: bool = False) -> bool:
        """Abandons a countable run that is over budget."""
        nest, judged = open_run.nest, open_run.shared or open_run
        if not nest.facts.countable or (judged.is_judged and not is_too_large):
            return bool(open_run.instead)
        judged.is_judged = True
        profile, is_exact = self.models(nest).from_bounds(open_run.entry)
        cost = _operations(nest, profile)
        is_too_large &= cost > budget.SHORT_OPERATIONS  # leaving out a short run saves no memory
        if cost <= self.room and not (is_too_large or open_run.is_supplied):
            return False
        open_run.instead, self.source = profile, self.source if is_exact else "sampled"
        self._corners(open_run).check_bounds(self._heap, thread.state[Word.SIDE])
        thread.state[Word.SPENT] += int(min(cost, 2**50))  # for the span of tasks
        thread.counted += int(min(cost, 2**50))
        self.left_out += int(cost)
        self._abandon(thread, open_run)
        return True

    def _abandon(self, thread: Thread, open_run: OpenRun) -> None:
        self._heap.catalog.need_full_code()
        self._heap.pool[RowPool.TRACKED] = NO_TRACKING
        open_run.nest.record[[RegionWord.SAMPLING, RegionWord.EAGER]] = 1
        if not open_run.is_supplied:
            position = self._catalog.blamed(open_run.nest.loop.position, thread.state[Word.CALLER])
            self.skipped[position] = None

    def _samples(self, thread: Thread, open_run: OpenRun) -> Iterator[tuple[int, int, Words]]:
        nest, start = open_run.nest, thread.operations
        trips, vector = int(nest.record[RegionWord.TRIPS]), nest.plan.vectors.get(nest.loop)
        edges = np.linspace(0, trips, min(trips, MOST_ROWS) + 1).astype(np.int64)
        widths, done = np.diff(edges), np.zeros(len(edges) - 1, bool)
        sizes = np.minimum(widths, 64 * vector.lanes if vector else 1)
        rows = np.zeros((len(widths), *nest.shape), np.int64)
        for number, bucket in enumerate(spread_evenly(len(widths))):
            if number >= _FEWEST_SAMPLES and thread.operations - start > budget.SAMPLE_OPERATIONS:
                break
            first = int(edges[bucket] + (widths[bucket] - sizes[bucket]) // 2)
            yield first, first + int(sizes[bucket]), rows[bucket]
            done[bucket] = True
        open_run.instead = Profile.of(
            widths, interpolated(rows * (widths / sizes)[:, None, None], widths, done)
        )

    def sample(self, thread: Thread, nest: Nest) -> bool:
        """Whether there are more iterations to run."""
        open_run = self._open_run(thread, nest)
        if found := next(open_run.samples or iter(()), None):
            thread.words[Word.FIRST : Word.ROW + 1] = found[0], found[1], found[2].ctypes.data
        return bool(found)

    # Ends

    def leave(self, thread: Thread, nest: Nest) -> RegionRun | None:
        """Ends a run of a region, and gives its record.

        A thread's part of a shared loop gives None. The tallies stay in the nest's record.
        """
        open_run, record = self._open_run(thread, nest), nest.record
        thread.open_run = None
        taint = self._taint(open_run) if open_run.variables or open_run.loads else None
        spoilt, outputs = set(taint.stores if taint else ()), taint.variables if taint else ()
        if open_run.instead and not open_run.is_supplied:
            spoilt = {a.site for a in nest.accesses if isinstance(a, Store)}
        lost = (
            k for k, variable in enumerate(nest.outputs) if open_run.instead or variable in outputs
        )
        record[[RegionWord.REPORT, RegionWord.SAMPLING, RegionWord.SPOILT]] = (
            0,
            0,
            sum({bit(k) for k in lost}),
        )
        if shared := open_run.shared:
            shared.instead = shared.instead or open_run.instead
            shared.spoilt |= spoilt
            shared.meets_unknown |= open_run.meets_unknown
            shared.spent += thread.operations - int(record[RegionWord.BEGAN])
            thread.take_up(shared)
            return None
        self.runs_on_unknown += open_run.meets_unknown
        tallies = record[nest.first_tally :].reshape(nest.shape).astype(float)
        record[RegionWord.CREDIT] = max(record[RegionWord.CREDIT] - 1, 0)
        trips = int(runs(tallies)[0]) if isinstance(nest.loop, Loop) else 1
        profile = open_run.instead or whole(tallies, trips)
        corners = self._corners(open_run) if spoilt or open_run.meets_unknown else None
        run = self._run(nest, open_run.entry, profile, spoilt, corners)
        if self.models(nest).runs % _REPORTS_A_DOUBLING == 0:
            record[RegionWord.THRESHOLD] = min(2 * int(record[RegionWord.THRESHOLD]), 2**60)
        return run

    def close(self, shared: SharedLoop) -> RegionRun | None:
        """When all the team has been through it."""
        profile = shared.profile()
        if not (shared.nest.is_region and profile.total.any()):
            return None
        has_unknown = shared.spoilt or shared.meets_unknown
        corners = unknown.Corners(shared.nest, shared.entry) if has_unknown else None
        run = self._run(shared.nest, shared.entry, profile, shared.spoilt, corners)
        return replace(run, threads=shared.threads, schedule=shared.schedule)

    def _run(
        self,
        nest: Nest,
        entry: Entry,
        profile: Profile,
        spoilt: set[int],
        corners: unknown.Corners | None,
    ) -> RegionRun:
        """Makes the record of a run, which has `corners` if it has met or made unknown values."""
        if corners:
            unknown.update(nest, corners, profile.total, spoilt, self._heap, self._catalog)
        return self.models(nest).run(entry, profile)


def _operations(nest: Nest, profile: Profile) -> float:
    passes = profile.total[:, Tally.PASSES] + profile.total[:, Tally.SCALAR]
    return float(sum(passes[row] * cost for row, cost in nest.costs.items()))


def too_long(loop: Loop | While) -> ProgramError:
    if isinstance(loop, While):
        message = (
            "This loop has not ended within the budget of operations, so it may be endless. "
            "Check its condition, or make the problem smaller."
        )
        return ProgramError("endless-loop", loop.position, message)
    message = (
        "This loop has to be run, and is beyond the budget of operations. Make the problem smaller."
    )
    return ProgramError("too-much-work", loop.position, message)
