"""Plans what the threads of a team did each by itself, between two barriers.

The work is sorted into kinds: the runs of one loop that are of about one size, and all serial work.
Each kind becomes a step in which every thread has its own amount. What a kind finds in the caches
has two parts. Its reuse within the stretch comes from following one thread's records through empty
caches. For the rest, residency is asked about all that the whole team touches.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from math import log2

import numpy as np

from simphi.timing.cache import false_sharing
from simphi.timing.cache.misses import History
from simphi.timing.cache.pieces import load, piece_of, serial_pieces, touch
from simphi.timing.cache.residency import Levels, Pasts, Piece, Residency, Touch, merged
from simphi.timing.in_order import (
    blocks,
    enter_pages,
    enter_serial_pages,
    enter_writes,
    history_of,
    note_inexact,
    region_step,
)
from simphi.timing.serial import SerialTotals
from simphi.timing.shares import Shares
from simphi.timing.stages import PlannedStage, Stage, Step, Tallied
from simphi.timing.state import TimerState, after, resolved, weighted
from simphi.timing.streaming import streaming_sites
from simphi.timing.team import Team
from simphi.trace.counts import Array
from simphi.trace.records import RegionRun
from simphi.trace.serial import SerialWork

Own = RegionRun | SerialWork
Pieces = dict[int, list[Piece]]  # by site
_MINOR = 1 / 8  # of the most that any thread touches, below which one is no owner of the data


class _Kind:
    """Some records of the members, and what they touch."""

    def __init__(self, state: TimerState, team: Team) -> None:
        self.state, self.team = state, team
        self.records: dict[int, list[Own]] = defaultdict(list)  # by member
        self.common: frozenset[int] = frozenset()  # the sites at which all use the same lines
        self.caches: Levels = team.caches  # among which its data are spread
        self.inside: dict[int, list[tuple[float, Pasts]]] = defaultdict(list)

    def pieces(self, record: Own) -> Pieces:
        raise NotImplementedError

    def footprint(self, is_pooled: bool) -> Pieces:
        """All that it touches. This also settles `common` and `caches`."""
        raise NotImplementedError

    def enter(self, before: Mapping[int, Pasts], whole: Mapping[int, Touch]) -> None:
        """Given what residency has found for the whole footprint."""
        raise NotImplementedError

    def touches(self, pieces: Pieces, threads: float = 1) -> dict[int, Touch]:
        return {s: touch(x, s in self.common, self.caches, threads) for s, x in pieces.items()}

    def load(self, touches: Mapping[int, Touch]) -> Levels:
        return load(touches.values(), self.team.machine.line_size, len(self.caches))

    def found(self, record: Own, touches: Mapping[int, Touch], pasts: Mapping[int, Pasts]) -> None:
        """Notes what one record found of the earlier ones of its thread."""
        for site, own in pasts.items():
            self.inside[site].append((sum(piece.size for piece in touches[site].pieces), own))

    def pasts(self, before: Mapping[int, Pasts], more: Levels) -> dict[int, Pasts]:
        inside = {site: weighted(parts) for site, parts in self.inside.items()}
        return resolved(inside, {s: after(x, more) for s, x in before.items()}, len(self.caches))

    def settle_owners(self, amounts: Mapping[int, float], is_pooled: bool) -> None:
        """If one member does nearly all of it, the data are in that member's caches alone."""
        most = max(amounts.values(), default=0)
        if not is_pooled and sum(amount > _MINOR * most for amount in amounts.values()) == 1:
            self.caches = (1,) * len(self.caches)


def _is_common(sizes: Sequence[float], together: Sequence[Piece]) -> bool:
    """Whether those who touch so much each touch much the same."""
    return len(sizes) > 1 and sum(sizes) > max(len(sizes) / 2, 1.5) * _size(together)


def _size(pieces: Sequence[Piece]) -> float:
    return sum(piece.size for piece in pieces)


class _Runs(_Kind):
    """The run with the model that most of the work has stands for all in its use of the caches."""

    def footprint(self, is_pooled: bool) -> Pieces:
        state = self.state
        own = {
            k: [x for x in records if isinstance(x, RegionRun)]
            for k, records in self.records.items()
        }
        runs = [run for records in own.values() for run in records]
        sizes: Counter[object] = Counter()
        for run in runs:
            sizes.update({run.counts: state.region(run.plan, run.counts).size})
        self._run = first = max(runs, key=lambda run: sizes[run.counts])
        self._model = model = state.region(first.plan, first.counts)
        self._tallies = {k: np.sum([_tallies(run) for run in x], axis=0) for k, x in own.items()}
        state.note_run(model, self.team)
        self.settle_owners({k: model.size_of(x) for k, x in self._tallies.items()}, is_pooled)
        team = self.team if max(self.caches) > 1 else state.members(self.team, (0,))
        count = blocks(state, [first, *runs])
        self._streamed = streaming_sites(model, team, first.counts.profile.trips, count)
        users = [[run] for run in runs] if is_pooled else list(own.values())
        by_site: dict[int, list[list[Piece]]] = defaultdict(list)
        for records in users:
            pieces: Pieces = defaultdict(list)
            for run in records:
                for site, found in self.pieces(run).items():
                    pieces[site] += found
            for site, found in pieces.items():
                by_site[site].append(merged(found, site) if len(found) > 1 else found)
        whole = {site: merged((p for x in each for p in x), site) for site, each in by_site.items()}
        self.common = frozenset(
            site
            for site, each in by_site.items()
            if _is_common(list(map(_size, each)), whole[site])
        )
        self._firsts = {k: records[0] for k, records in own.items()}
        for run in runs:
            reuse = state.region(run.plan, run.counts).reuse(self._streamed)
            enter_pages(state, run, run, reuse, team)
            for group in reuse.streamed:
                state.residency.remove(piece_of(run, group))
        return whole

    def pieces(self, record: Own) -> Pieces:
        assert isinstance(record, RegionRun)
        groups = self.state.region(record.plan, record.counts).reuse(self._streamed).touched
        return {group.site: [piece_of(record, group)] for group in groups}

    def enter(self, before: Mapping[int, Pasts], whole: Mapping[int, Touch]) -> None:
        threads = len(self.team.cores) if max(self.caches) > 1 else 1
        at_once = self.load(self.touches(self.pieces(self._run), threads))
        pasts = self.pasts(before, tuple(np.subtract(self.load(whole), at_once)))
        self._reuse = self._model.reuse(self._streamed, self.common)
        self._history: History = history_of(self.state, self._run, self._reuse, pasts, threads)
        if self.team.exact_caches and self._reuse.touched:
            note_inexact(self.state, self._run.counts.loop)

    def step(self, parts: Array | None) -> tuple[Step, Tallied]:
        model, team, trips = self._model, self.team, self._run.counts.profile.trips
        total = np.sum(list(self._tallies.values()), axis=0)
        if parts is None:
            tallies = np.array([self._tallies.get(k, 0 * total) for k in range(len(team.cores))])
            history = replace(self._history, contested=self._contested())
        else:
            tallies, history = np.multiply.outer(parts, total), self._history
        amounts = model.size_of(tallies) / model.size
        repeats = float(amounts.max()) or 1.0
        shares = Shares(tallies / repeats, amounts / repeats * trips, 0 * amounts, trips)
        work, _ = self.state.work(model, team, self._reuse, history, shares)
        step = region_step(model, Step(work, repeats), total)
        return step, Tallied(model.plan, model.segments, total)

    def _contested(self) -> dict[int, int]:
        """The cores that keep storing to one line, for each group that has such lines."""
        found = {}
        for group in (g for g in self._reuse.dirty if g.lines(0, g.trips[0]) <= 2):
            store, places = group.streams[0].access.site, []
            for member, run in self._firsts.items():
                for stream in (s for s in run.counts.streams if s.access.site == store):
                    storage, shift = run.places.get(store) or (stream.allocation, 0)
                    places.append((storage, stream.offset + shift, self.team.cores[member]))
            if places and (cores := false_sharing.contenders_among(places, group.line)) > 1:
                found[group.site] = cores
                self.state.diagnostics[store, group.loops] = false_sharing.warning(group)
        return found


def _tallies(run: RegionRun) -> Array:
    return run.counts.profile.total if run.tallies is None else run.tallies


class _AllSerialWork(_Kind):
    """The kind of work that holds all the serial work of a stretch."""

    totals: SerialTotals

    def footprint(self, is_pooled: bool) -> Pieces:
        work = [(k, x) for k, own in self.records.items() for x in own if isinstance(x, SerialWork)]
        self.totals = SerialTotals(
            self.state,
            work[0][1].code,
            max(self.records) + 1 if is_pooled else len(self.team.cores),
        )
        self._touches = [record.touches for _, record in work if record.touches]
        lines: dict[int, Counter[int]] = defaultdict(Counter)  # by site and member
        for member, record in work:
            self.totals.add(member, record, self.team)
            for site, count in record.touches.first_touches().items() if record.touches else ():
                lines[site][member] += count
        if not self._touches:
            return {}
        line = self.team.machine.line_size
        whole = serial_pieces(self._touches, line)
        self.settle_owners(sum(lines.values(), Counter()), is_pooled)
        team = self.team if max(self.caches) > 1 else self.state.members(self.team, (0,))
        enter_serial_pages(self.state, [record for _, record in work], whole, team)
        self.common = frozenset(
            site
            for site, x in whole.items()
            if _is_common([n * line for n in lines[site].values()], x)
        )
        return whole

    def pieces(self, record: Own) -> Pieces:
        assert isinstance(record, SerialWork)
        line = self.team.machine.line_size
        return serial_pieces([record.touches], line) if record.touches else {}

    def found(self, record: Own, touches: Mapping[int, Touch], pasts: Mapping[int, Pasts]) -> None:
        own = self.load(touches)
        super().found(record, touches, {site: after(x, own) for site, x in pasts.items()})

    def enter(self, before: Mapping[int, Pasts], whole: Mapping[int, Touch]) -> None:
        own, misses = self.load(whole), self.totals.misses
        misses.found(self.pasts(before, own), {s: _size(x.pieces) for s, x in whole.items()}, own)
        misses.common = set(self.common)
        threads = len(self.team.cores) if max(self.caches) > 1 else 1
        enter_writes(self.state, self.totals, self._touches, threads)


def together(
    state: TimerState,
    whole_team: Team,
    numbers: tuple[int, ...],
    members: Sequence[Sequence[Own]],
    parts: Array | None = None,
    tasks: int = 0,
) -> PlannedStage:
    """Plans the work of the threads of these numbers.

    Given `parts`, those share out what the members did.
    """
    team, kinds = state.members(whole_team, numbers), dict[Hashable, _Kind]()
    serial, kind_of = _AllSerialWork(state, team), dict[Own, _Kind]()
    for member, records in enumerate(members):
        for record in records:
            key = _likeness(state, record)
            if key not in kinds:
                kinds[key] = _Runs(state, team) if key else serial
            kinds[key].records[member].append(record)
            kind_of[record] = kinds[key]
    footprints = {kind: kind.footprint(parts is not None) for kind in kinds.values()}
    workers = sum(map(bool, members))
    _follow_members(state, members, kind_of, workers)
    for kind, pieces in footprints.items():
        whole = kind.touches(pieces)
        kind.enter(state.residency.use(whole, kind.caches) if whole else {}, whole)

    def stage() -> Stage:
        runs = [kind.step(parts) for kind in kinds.values() if isinstance(kind, _Runs)]
        rest = Stage(team)
        if serial.records:
            if parts is not None:
                serial.totals.spread(parts, workers, tasks)
            rest = serial.totals.stage(team, needs_device=bool(runs))
        steps, tallied = [step for step, _ in runs], [tallied for _, tallied in runs]
        return Stage(whole_team, [*steps, *rest.steps], rest.pauses, [*tallied, *rest.tallied])

    return stage


def _likeness(state: TimerState, record: Own) -> Hashable:
    if isinstance(record, SerialWork):
        return None
    return record.counts.loop, round(log2(state.region(record.plan, record.counts).size) / 2)


def _follow_members(
    state: TimerState, members: Sequence[Sequence[Own]], kind_of: Mapping[Own, _Kind], workers: int
) -> None:
    """Finds each kind's reuse within the stretch, from the busiest member that has that kind."""
    known: set[_Kind] = set()
    for records in sorted(members, key=len, reverse=True):
        new = {kind_of[record] for record in records} - known
        known |= new
        scratch = Residency(state.machine)
        for record in records if new and len(records) > 1 else ():
            kind = kind_of[record]
            touches = kind.touches(kind.pieces(record), workers if max(kind.caches) > 1 else 1)
            pasts = scratch.use(touches, kind.caches)
            if kind in new:
                kind.found(record, touches, pasts)
