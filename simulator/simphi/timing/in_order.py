"""Plans the records of a trace that follow one another, each by one thread or by a whole team.

Every run asks residency what the caches hold for it. Runs of one model that get the same answer
become one step, so a loop around them costs the device no more than one pass. A repeat is entered
twice, and the second time stands for all the later ones.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from simphi.diagnostics import Diagnostic
from simphi.ir.outline import AnyLoop
from simphi.timing.cache.misses import History, MissRates
from simphi.timing.cache.pieces import load, piece_of, place_of, serial_pieces, touch
from simphi.timing.cache.residency import Pasts, Piece, Residency, Touch, merged
from simphi.timing.cache.reuse import RegionReuse
from simphi.timing.region import RegionModel
from simphi.timing.segment_costs import busiest_lock, contention
from simphi.timing.serial import SerialTotals, owner_of
from simphi.timing.stages import PlannedStage, Stage, Step, Tallied
from simphi.timing.state import TeamFor, TimerState, after, alike, weighted
from simphi.timing.streaming import streaming_sites
from simphi.timing.team import Team
from simphi.trace.counts import Array, Tally
from simphi.trace.records import MovingRepeat, RegionRun, Repeat
from simphi.trace.serial import Count, SerialWork, Touches

Sequential = RegionRun | SerialWork | Repeat | MovingRepeat


@dataclass(frozen=True)
class _Placed:
    """A run with its model, its team, and the groups that its choice of streaming stores gives."""

    run: RegionRun
    model: RegionModel
    team: Team
    reuse: RegionReuse

    @cached_property
    def touches(self) -> dict[int, Touch]:
        shares = [touch((), is_common, self.team.caches).shares for is_common in (False, True)]
        pieces = self.model.pieces(self.run, self.reuse)
        return {group.site: Touch([piece], shares[group.is_common]) for group, piece in pieces}

    @property
    def part(self) -> range:
        return self.run.part or range(self.run.counts.profile.trips)

    def goes_on(self, before: Piece, piece: Piece, runs: int = 1) -> bool:
        """Whether so many runs lead from one piece to the other, with no gap for a prefetcher."""
        machine, step = self.team.machine, abs(piece.start - before.start) / runs
        reach = before.stop - before.start + machine.core.prefetch_skip * machine.line_size
        return len(self.team.cores) == 1 and 0 < step <= reach


@dataclass
class _LikeRuns:
    """Runs that have one model, one team and one history."""

    placed: _Placed
    history: History
    times: float = 0
    tallies: Array | None = None  # of them all, if they were counted one by one
    barriers: float = 0


class InOrder:
    """Call `plan` once."""

    def __init__(self, state: TimerState, team_for: TeamFor) -> None:
        self._state, self._team_for = state, team_for
        self._like_runs: dict[Hashable, _LikeRuns] = {}
        self._serial: SerialTotals | None = None
        self._blocks: dict[AnyLoop, float] = {}
        self._exact: dict[Hashable, MissRates | None] = {}

    def plan(self, records: Sequence[Sequential]) -> list[PlannedStage]:
        by_loop: dict[AnyLoop, list[RegionRun]] = defaultdict(list)
        for run in (record for record in records if isinstance(record, RegionRun)):
            by_loop[run.counts.loop].append(run)
        self._blocks = {loop: blocks(self._state, runs) for loop, runs in by_loop.items()}
        self._add(records, 1)
        stages: list[PlannedStage] = [partial(self._stage, x) for x in self._like_runs.values()]
        if self._serial:
            stages.insert(0, partial(self._serial.stage, self._team_for(1)))
        return stages

    def _add(self, records: Iterable[Sequential], times: float) -> None:
        for record in records:
            if isinstance(record, RegionRun):
                placed = self._place(record, self._blocks.get(record.counts.loop, 1))
                enter_pages(self._state, record, record, placed.reuse, placed.team)
                pasts = self._state.residency.use(placed.touches, placed.team.caches)
                self._enter(placed, pasts, times, self._continued(placed))
            elif isinstance(record, SerialWork):
                self._add_serial(record)
            elif isinstance(record, Repeat):
                self._add(record.records, times)
                self._add(record.records, times * (record.times - 1))
            else:
                self._add_moving(record, times)

    def _place(self, run: RegionRun, blocks: float) -> _Placed:
        state = self._state
        model = state.region(run.plan, run.counts)
        team = state.scheduled(self._team_for(run.threads), run.schedule)
        iterations = len(run.part) if run.part else run.counts.profile.trips
        if (key := (model, id(team), iterations, blocks)) not in state.placed:
            state.note_run(model, team)
            state.placed[key] = model.reuse(streaming_sites(model, team, iterations, blocks))
        return _Placed(run, model, team, state.placed[key])

    def _continued(self, placed: _Placed) -> frozenset[int]:
        """The sites at which one thread goes on where the loop's last run stopped."""
        if len(placed.team.cores) > 1:
            return frozenset()
        last, loop = self._state.last_pieces, placed.run.counts.loop
        pieces = {(loop, site): own.pieces[0] for site, own in placed.touches.items()}
        sites = (
            key[1] for key, x in pieces.items() if key in last and placed.goes_on(last[key], x)
        )
        continued = frozenset(sites)
        last |= pieces
        return continued

    def _enter(
        self, placed: _Placed, pasts: Mapping[int, Pasts], times: float, continued: frozenset[int]
    ) -> None:
        run, state = placed.run, self._state
        for group in placed.reuse.streamed:
            state.residency.remove(piece_of(run, group))
        history = history_of(state, run, placed.reuse, pasts, len(placed.team.cores))
        history = replace(history, continued=continued) if continued else history
        if placed.team.exact_caches:
            history = replace(history, exact=self._simulated(placed, pasts))
        key = placed.reuse, id(placed.team), history.key, alike(placed.model, placed.part)
        like = self._like_runs.setdefault(key, _LikeRuns(placed, history))
        like.times, like.barriers = like.times + times, like.barriers + times * run.barriers
        if run.tallies is not None:
            like.tallies = times * run.tallies + (0 if like.tallies is None else like.tallies)

    def _simulated(self, placed: _Placed, pasts: Mapping[int, Pasts]) -> MissRates | None:
        """The exact model starts from empty caches, or from those that the same work has left."""
        run, machine = placed.run, placed.team.machine
        if run.exact not in self._exact:
            room = list(machine.caches.values())[-1].size / machine.line_size
            kept = (
                sum(p.share for p in own if p.held_from < len(p.others) and p.others[-1] < room)
                for own in pasts.values()
            )
            is_warm = min(kept, default=1) >= 0.5
            self._exact[run.exact] = run.exact and run.exact(self._team_for, placed.team, is_warm)
        if not self._exact[run.exact]:
            note_inexact(self._state, run.counts.loop)
        return self._exact[run.exact]

    def _add_moving(self, repeat: MovingRepeat, times: float) -> None:
        """Some lines of each run are new to the stretch. The others are from the time before."""
        state, scratch = self._state, Residency(self._state.machine)
        line, levels = state.machine.line_size, scratch.levels
        pairs = list(zip(repeat.first, repeat.last, strict=True))
        runs = [self._place(a, blocks(state, (a, b), repeat.times)) for a, b in pairs]
        first, later = ([scratch.use(x.touches, x.team.caches) for x in runs] for _ in range(2))
        for placed, last, at_first, afterwards in zip(runs, repeat.last, first, later, strict=True):
            enter_pages(state, placed.run, last, placed.reuse, placed.team, repeat.times)
            own, ends = placed.touches, replace(placed, run=last).touches
            whole = {
                site: x._replace(pieces=[_swept(x.pieces[0], ends[site].pieces[0], repeat.times)])
                for site, x in own.items()
            }
            more = np.subtract(load(whole.values(), line, levels), load(own.values(), line, levels))
            pasts = {}
            for site, before in state.residency.use(whole, placed.team.caches).items():
                new = whole[site].pieces[0].size / (repeat.times * own[site].pieces[0].size)
                new = min(new, 1) * sum(p.share for p in at_first[site] if p.held_from == levels)
                parts = (new, after(before, tuple(more))), (1 - new, afterwards[site])
                pasts[site] = weighted(parts)
            continued = frozenset(
                site
                for site, x in own.items()
                if placed.goes_on(x.pieces[0], ends[site].pieces[0], repeat.times - 1)
            )
            self._enter(placed, pasts, times * repeat.times, continued)

    def _add_serial(self, work: SerialWork) -> None:
        state = self._state
        self._serial = self._serial or SerialTotals(state, work.code, 1)
        self._serial.add(0, work, self._team_for(1))
        if work.touches:
            caches, line = self._team_for(1).caches, state.machine.line_size
            pieces = serial_pieces([work.touches], line)
            enter_serial_pages(state, [work], pieces, self._team_for(1))
            touches = {site: touch(own, False, caches) for site, own in pieces.items()}
            own = load(touches.values(), line, len(caches))
            found = state.residency.use(touches, caches)
            lines = {site: sum(piece.size for piece in x) for site, x in pieces.items()}
            self._serial.misses.found({s: after(x, own) for s, x in found.items()}, lines, own)
            enter_writes(state, self._serial, [work.touches], 1)

    def _stage(self, like: _LikeRuns) -> Stage:
        placed, model = like.placed, like.placed.model
        work, counted = self._state.work(
            model, placed.team, placed.reuse, like.history, placed.part
        )
        repeats, tallies = like.times, like.times * counted
        if like.tallies is not None:
            repeats, tallies = float(model.size_of(like.tallies)) / model.size, like.tallies.copy()
            tallies[:, Tally.PASSES] = repeats * counted[:, Tally.PASSES]
        step = region_step(model, Step(work, repeats, like.barriers * placed.team.barrier), tallies)
        return Stage(placed.team, [step], (), [Tallied(model.plan, model.segments, tallies)])


def _swept(first: Piece, last: Piece, times: int) -> Piece:
    """All that a piece covers on its way in so many steps."""
    hull = first.hull(last)
    if first == last and first.pattern:
        return first
    return Piece.holding(hull, times * first.size, (first.pattern, hull.stop))


def blocks(state: TimerState, runs: Sequence[RegionRun], times: int | None = None) -> float:
    """How many times the data that the first run stores all of them store together.

    Given `times`, the runs are the first and the last of so many.
    """
    if len(runs) < 2:
        return 1
    stored = [
        [piece_of(run, group) for group in state.region(run.plan, run.counts).reuse().dirty]
        for run in runs
    ]
    pieces = map(partial(_swept, times=times), *stored) if times else (p for x in stored for p in x)
    whole, first = (sum(piece.size for piece in merged(x, None)) for x in (pieces, stored[0]))
    return max(round(whole / first), 1) if first else 1


def history_of(
    state: TimerState, run: RegionRun, reuse: RegionReuse, pasts: Mapping[int, Pasts], threads: int
) -> History:
    """Enters the run's writes."""
    used = {group.site: place_of(run, group).storage for group in reuse.touched + reuse.streamed}
    written = (group.site for group in reuse.dirty + reuse.streamed)
    return History(pasts, *state.writers.enter(run.counts.loop, used, written, threads))


def enter_pages(
    state: TimerState,
    first: RegionRun,
    last: RegionRun,
    reuse: RegionReuse,
    team: Team,
    times: int = 1,
) -> None:
    """Charges the page faults of so many runs, which move from the first's data to the last's."""
    for group in reuse.touched + reuse.streamed:
        if (storage := place_of(first, group).storage).is_demand_paged:
            piece = piece_of(first, group)
            piece = _swept(piece, piece_of(last, group), times) if times > 1 else piece
            state.first_touches.enter(group.loops[-1], storage, [piece], team)


def enter_serial_pages(
    state: TimerState, works: Sequence[SerialWork], pieces: Mapping[int, list[Piece]], team: Team
) -> None:
    storages = {s: x for work in works if work.touches for s, x in work.touches.storages.items()}
    for site in pieces.keys() & storages.keys():
        state.first_touches.enter(owner_of(works[0].code, site), storages[site], pieces[site], team)


def enter_writes(
    state: TimerState, totals: SerialTotals, records: Iterable[Touches], threads: int
) -> None:
    """Tells the writers of those of serial work, and gives its sites their homes."""
    for touches in records:
        dirty = touches.sites[touches.counts[:, Count.DIRTIED].any(axis=1)].tolist()
        written = [site for site in dirty if site in touches.storages]
        totals.misses.homes |= state.writers.enter(None, touches.storages, written, threads)[1]


def region_step(model: RegionModel, step: Step, tallies: Array) -> Step:
    """The step, with what its critical sections and atomic updates cost."""
    locks = model.costs.locks[:, model.segments]
    if not locks.any():
        return step
    least, extra = contention(np.tensordot(locks, tallies), step.work.team)
    extra *= model.atomic_crowding(len(step.work.team.cores)) if extra else 1
    note = busiest_lock({model.costs.plan: tallies}, model.segments.start) if least else None
    return replace(step, least=least, overhead=step.overhead + extra, if_contended=note)


def note_inexact(state: TimerState, loop: AnyLoop) -> None:
    message = (
        "The fast cache model times this loop nest. The exact one would have to run it again to "
        "learn its addresses, and cannot: the nest is too long, its addresses depend on data "
        "that have changed since, or each thread runs a copy of it."
    )
    state.diagnostics[loop] = Diagnostic("fast-caches", "warning", loop.position, message)
