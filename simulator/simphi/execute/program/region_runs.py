"""The runs of regions, as the hook hears of them: which go on, and what they have counted."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from simphi.diagnostics import Position, ProgramError
from simphi.execute import budget
from simphi.execute.codegen.protocol import Tally
from simphi.execute.kernel.summary import runs
from simphi.execute.memory.allocation import Allocation
from simphi.execute.program import unknown
from simphi.execute.program.catalog import Catalog, Nest, Site, Words
from simphi.execute.program.heap import Block, Heap
from simphi.execute.program.protocol import Record, Word, bit
from simphi.execute.program.representatives import Entry, Models, whole
from simphi.execute.program.thread import Run, Thread
from simphi.ir import walk
from simphi.ir.nodes import Load, Loop, Store, Var, While
from simphi.machine.schedule import Schedule
from simphi.trace.counts import Profile, Source, interpolated, spread_evenly

_MOST_ROWS = 4096  # of tallies, for a shared or a sampled loop
_FEWEST_SAMPLES = 16
_REPORTS_A_DOUBLING = 2000  # of the length from which a region's runs are reported


class SharedLoop:
    """One run of a loop by a team. The hook asks for the same chunks on behalf of each thread."""

    def __init__(self, nest: Nest, schedule: Schedule, threads: int) -> None:
        self.nest, self.schedule, self.threads = nest, schedule, threads
        self.entry, self.trips = (
            nest.values(nest.entry, Record.VALUES),
            int(nest.record[Record.TRIPS]),
        )
        cut = schedule.runs(self.trips, threads)
        self._chunks = sum(count for _, count in cut)
        listed = (
            cut
            if self._chunks <= _MOST_ROWS
            else cut[: max(range(len(cut)), key=lambda k: cut[k][1])]
        )
        self._size = cut[min(len(listed), len(cut) - 1)][0]
        self._edges = np.cumsum([0, *(size for size, count in listed for _ in range(count))])
        self._shift = ((self._chunks - 1) // _MOST_ROWS).bit_length()
        self._rows = np.zeros((((self._chunks - 1) >> self._shift) + 1, *nest.shape), np.int64)
        self.instead: Profile | None = None  # if it is not run
        self.is_judged = False
        self.spent = 0
        self.spoilt: set[int] = set()
        self.meets_unknown = False

    def hand_to(self, thread: Thread) -> None:
        thread.shared = self
        thread.words[Word.EDGES : Word.ROW_SHIFT + 1] = (
            self._edges.ctypes.data, len(self._edges) - 1, self._size,
            0 if self.instead else self._chunks, self.trips,
            self._rows.ctypes.data, self._rows[0].nbytes, self._shift,
        )  # fmt: skip

    def profile(self) -> Profile:
        firsts = np.arange(len(self._rows)) << self._shift
        listed = np.minimum(firsts, len(self._edges) - 1)
        edges = self._edges[listed] + (firsts - listed) * self._size
        return self.instead or Profile.of(np.diff(edges, append=self.trips), self._rows)


@dataclass
class Visit:
    """A thread's run of a region, from when the hook first hears of it."""

    nest: Nest
    entry: Entry
    shared: SharedLoop | None
    is_judged: bool = False
    instead: Profile | None = None  # the counts, if it is abandoned
    samples: Iterator[tuple[int, int, Words]] | None = None
    variables: list[Var] = field(default_factory=list)  # inputs that are unknown
    loads: set[int] = field(default_factory=set)  # and sites that may read such
    meets_unknown: bool = False
    corners: unknown.Corners | None = None


class Visits:
    def __init__(self, catalog: Catalog, heap: Heap, loop_budget: int) -> None:
        self._catalog, self._heap, self._loop_budget = catalog, heap, loop_budget
        self._models: dict[Nest, Models] = {}
        self._families: dict[Hashable, Allocation] = {}
        self._taints: dict[Hashable, unknown.Taint] = {}
        self.spent = 0  # operations of the whole program
        self.source: Source = "executed"
        self.skipped: dict[Position, None] = {}  # the loops that were only timed

    def models(self, nest: Nest) -> Models:
        if nest not in self._models:
            self._models[nest] = Models(nest, self._heap, self._families)
        return self._models[nest]

    @property
    def cause(self) -> Position | None:
        return next(iter(self.skipped), None)

    def _visit(self, thread: Thread, nest: Nest) -> Visit:
        if thread.visit is None:
            is_shared = nest.loop.directives.parallel and thread.state[Word.SHARING]
            shared = thread.shared if is_shared else None
            thread.visit = Visit(nest, nest.values(nest.entry, Record.VALUES), shared)
            nest.record[Record.REPORT] = 1
        return thread.visit

    # Unknown inputs

    def enter(self, thread: Thread, nest: Nest, unknown_bits: int) -> None:
        visit = self._visit(thread, nest)
        visit.variables = [v for k, v in enumerate(nest.inputs) if unknown_bits & bit(k)]
        self._taint(visit)
        if not visit.shared:
            self._judge(thread, visit)

    def touch(self, thread: Thread, site: Site, block: Block) -> None:
        """An access of a region reaches an allocation that is partly unknown."""
        assert site.region
        visit = self._visit(thread, site.region)
        visit.meets_unknown = True
        is_new = isinstance(site.access, Load) and site.access.site not in visit.loads
        if is_new and block.unknown & self._corners(visit).part(site.access, block):
            visit.loads.add(site.access.site)
            self._taint(visit)

    def _corners(self, visit: Visit) -> unknown.Corners:
        visit.corners = visit.corners or unknown.Corners(visit.nest, visit.entry)
        return visit.corners

    def _taint(self, visit: Visit) -> unknown.Taint:
        key = visit.nest, tuple(visit.variables), frozenset(visit.loads)
        if key not in self._taints:
            self._taints[key] = unknown.follow(*key)
        if steered := self._taints[key].steers:
            raise unknown.depends("A branch or an address here", steered.position, self.cause)
        return self._taints[key]

    # Long runs

    def share(self, thread: Thread, shared: SharedLoop) -> None:
        shared.hand_to(thread)
        if shared.nest.record[Record.EAGER] and not shared.is_judged:
            self._judge(thread, self._visit(thread, shared.nest))

    def goes_on(
        self, thread: Thread, nest: Nest, inner: Loop | While, is_too_large: bool = False
    ) -> bool:
        """Whether a run that has taken much fuel, or memory, is not abandoned."""
        visit = self._visit(thread, nest)
        length = thread.operations - int(nest.record[Record.BEGAN])
        if visit.samples is None and self._judge(thread, visit, is_too_large):
            return False
        length += visit.shared.spent if visit.shared else 0
        is_late = self.spent > budget.PROGRAM_OPERATIONS and length > budget.SAMPLE_OPERATIONS // 10
        if length < budget.RUN_OPERATIONS and not is_late:
            return True
        if visit.samples is None and nest.facts.may_sample and isinstance(nest.loop, Loop):
            visit.samples, self.source = self._samples(thread, visit), "sampled"
            self._abandon(thread, visit)
            return False
        limit = budget.RUN_OPERATIONS * (1 if visit.samples is None else 2)
        if length > limit or self.spent > 2 * budget.PROGRAM_OPERATIONS:
            raise too_long(inner if isinstance(inner, While) else nest.loop)
        return True

    def _judge(self, thread: Thread, visit: Visit, is_too_large: bool = False) -> bool:
        """Abandons a countable run that is over budget."""
        nest, judged = visit.nest, visit.shared or visit
        if not nest.facts.countable or (judged.is_judged and not is_too_large):
            return bool(visit.instead)
        judged.is_judged = True
        profile, is_exact = self.models(nest).from_bounds(visit.entry)
        cost = _operations(nest, profile)
        room = min(
            self._loop_budget,
            max(budget.PROGRAM_OPERATIONS - self.spent, budget.SHORT_OPERATIONS),
        )
        if cost <= room and not is_too_large:
            return False
        visit.instead, self.source = profile, self.source if is_exact else "sampled"
        self._corners(visit).check_bounds(self._heap, thread.state[Word.SIDE])
        thread.state[Word.SPENT] += int(min(cost, 2**50))  # for the span of tasks
        thread.counted += int(min(cost, 2**50))
        self._abandon(thread, visit)
        return True

    def _abandon(self, thread: Thread, visit: Visit) -> None:
        visit.nest.record[[Record.SAMPLING, Record.EAGER]] = 1
        self.skipped[visit.nest.loop.position] = None

    def _samples(self, thread: Thread, visit: Visit) -> Iterator[tuple[int, int, Words]]:
        nest, start = visit.nest, thread.operations
        trips, vector = int(nest.record[Record.TRIPS]), nest.plan.vectors.get(nest.loop)
        edges = np.linspace(0, trips, min(trips, _MOST_ROWS) + 1).astype(np.int64)
        widths, done = np.diff(edges), np.zeros(len(edges) - 1, bool)
        sizes = np.minimum(widths, 64 * vector.lanes if vector else 1)
        rows = np.zeros((len(widths), *nest.shape), np.int64)
        for number, bucket in enumerate(spread_evenly(len(widths))):
            if number >= _FEWEST_SAMPLES and thread.operations - start > budget.SAMPLE_OPERATIONS:
                break
            first = int(edges[bucket] + (widths[bucket] - sizes[bucket]) // 2)
            yield first, first + int(sizes[bucket]), rows[bucket]
            done[bucket] = True
        visit.instead = Profile.of(
            widths, interpolated(rows * (widths / sizes)[:, None, None], widths, done)
        )

    def sample(self, thread: Thread, nest: Nest) -> bool:
        """Whether there are more iterations to run."""
        visit = self._visit(thread, nest)
        if found := next(visit.samples or iter(()), None):
            thread.words[Word.FIRST : Word.ROW + 1] = found[0], found[1], found[2].ctypes.data
        return bool(found)

    # Ends

    def leave(self, thread: Thread, nest: Nest) -> Run | None:
        """None for a thread's part of a shared loop."""
        visit, record = self._visit(thread, nest), nest.record
        thread.visit = None
        taint = self._taint(visit) if visit.variables or visit.loads else None
        spoilt, outputs = set(taint.stores if taint else ()), taint.variables if taint else ()
        if visit.instead:
            spoilt = {a.site for a in walk.accesses(nest.loop.body) if isinstance(a, Store)}
        lost = (
            k for k, variable in enumerate(nest.outputs) if visit.instead or variable in outputs
        )
        record[[Record.REPORT, Record.SAMPLING, Record.SPOILT]] = 0, 0, sum({bit(k) for k in lost})
        if shared := visit.shared:
            shared.instead = shared.instead or visit.instead
            shared.spoilt |= spoilt
            shared.meets_unknown |= visit.meets_unknown
            shared.spent += thread.operations - int(record[Record.BEGAN])
            shared.hand_to(thread)
            return None
        tallies = record[nest.first_tally :].reshape(nest.shape).astype(float)
        record[nest.first_tally :], record[Record.CREDIT] = 0, max(record[Record.CREDIT] - 1, 0)
        trips = int(runs(tallies)[0]) if isinstance(nest.loop, Loop) else 1
        run = self._run(
            nest, visit.entry, visit.instead or whole(tallies, trips), spoilt, visit.meets_unknown
        )
        if self.models(nest).runs % _REPORTS_A_DOUBLING == 0:
            record[Record.THRESHOLD] *= 2
        return run

    def close(self, shared: SharedLoop) -> Run | None:
        """When all the team has been through it."""
        profile = shared.profile()
        if not (shared.nest.is_region and profile.total.any()):
            return None
        run = self._run(shared.nest, shared.entry, profile, shared.spoilt, shared.meets_unknown)
        return replace(run, threads=shared.threads, schedule=shared.schedule)

    def _run(
        self, nest: Nest, entry: Entry, profile: Profile, spoilt: set[int], meets_unknown: bool
    ) -> Run:
        if spoilt or meets_unknown:
            unknown.update(
                nest, unknown.Corners(nest, entry), profile.total, spoilt, self._heap, self._catalog
            )
        return self.models(nest).run(entry, profile)


def _operations(nest: Nest, profile: Profile) -> float:
    plan, total = nest.plan, 0.0
    for loop in walk.loops((nest.loop,)):
        body = plan.outline.body[loop]
        lanes = max((plan.vectors[x].lanes for x in body.loops if x in plan.vectors), default=1)
        tallies = profile.total[body.number - nest.segments.start]
        total += (tallies[Tally.PASSES] + tallies[Tally.SCALAR]) * budget.program_operations(
            loop.body, lanes
        )
    return float(total)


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
