"""The time of what a program's threads have done on one processor."""

from collections import defaultdict
from collections.abc import Callable, Generator, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import simpy

from simphi.diagnostics import Diagnostic
from simphi.execute.program.catalog import Catalog, Nest, Unit
from simphi.execute.program.heap import Heap
from simphi.execute.program.thread import Run
from simphi.execute.program.thread import Work as Done
from simphi.machine.schedule import Schedule
from simphi.runtime.native.weights import ALONE, ATOMICS, EXCLUSIVE, ISSUE, TURNS, Weights
from simphi.runtime.native.writes import Writes
from simphi.timing.cache import false_sharing
from simphi.timing.cache.history import History, MissRates
from simphi.timing.cache.recency import Piece, Recency, pieces
from simphi.timing.cache.reuse import RegionReuse
from simphi.timing.call import Account, timed
from simphi.timing.core.device import Device
from simphi.timing.core.work import Work
from simphi.timing.region import RegionModel
from simphi.timing.shares import Shares
from simphi.timing.streaming import streaming_sites
from simphi.timing.team import Team
from simphi.trace.counts import Array, RegionCounts, Tally
from simphi.trace.storage import Storage

if TYPE_CHECKING:
    from simphi.runtime.native.exact_replay import Replays

Process = Generator[simpy.Event, Any, Any]
TeamOf = Callable[[int, Schedule | None], Team]  # gives the same object for the same arguments


@dataclass(frozen=True, eq=False)
class _Placed:
    """A model on a team."""

    model: RegionModel
    team: Team
    reuse: RegionReuse
    cached: list[Piece]
    streamed: list[Piece]


@dataclass
class _Step:
    """Like runs."""

    nest: Nest
    placed: _Placed
    history: History
    tallies: Array
    barriers: int = 0


class Ledger:
    def __init__(
        self,
        catalog: Catalog,
        weights: Weights,
        device: Device,
        recency: Recency,
        account: Account,
        heap: Heap,
    ) -> None:
        self._catalog, self._weights, self._device = catalog, weights, device
        self._recency, self._account = recency, account
        self.models: dict[RegionCounts, RegionModel] = {}
        self.first_teams: dict[RegionModel, Team] = {}
        self._placed: dict[Hashable, _Placed] = {}
        self._works: dict[Hashable, tuple[Work, Array]] = {}
        self._some_cores = cache(lambda team, cores: replace(team, cores=cores))
        self._writes, self._heap = Writes(), heap
        self._exact: dict[_Placed, tuple[MissRates, MissRates] | None] = {}
        self.diagnostics: dict[Hashable, Diagnostic] = {}
        self._loose = np.zeros((2, 0))  # tallies, and the seconds that they took

    def _region_weights(self, nest: Nest) -> Array:
        start = nest.unit.offset + len(Tally) * nest.segments.start
        return self._weights.of(slice(start, start + len(Tally) * nest.shape[0]))

    def _place(self, run: Run, team: Team) -> _Placed:
        if (key := (run.model, id(team))) not in self._placed:
            if run.model not in self.models:
                self.models[run.model] = RegionModel(run.nest.plan, run.model)
            model, trips = self.models[run.model], run.model.profile.trips
            self.first_teams.setdefault(model, team)
            reuse = model.reuse(streaming_sites(model, team, trips))
            self._placed[key] = _Placed(model, team, reuse, *pieces(reuse, trips, len(team.cores)))
        return self._placed[key]

    def _history(self, run: Run, placed: _Placed, copies: int = 1) -> History:
        def moved(piece: Piece) -> Piece:
            piece = replace(piece, lines=copies * piece.lines) if copies > 1 else piece
            return (
                piece.moved(*run.moved[piece.allocation])
                if piece.allocation in run.moved
                else piece
            )

        history = self._recency.use({piece.allocation: moved(piece) for piece in placed.cached})
        for piece in placed.streamed:
            self._recency.invalidate(moved(piece))
        return self._writes.enter(run, placed.reuse, len(placed.team.cores), history)

    @cached_property
    def _replays(self) -> "Replays":
        from simphi.runtime.native.exact_replay import Replays  # which needs numba

        return Replays(self._heap)

    def _exactly(self, run: Run, placed: _Placed, history: History) -> History:
        """The nest finds the caches either as it has left them itself, or empty."""
        if placed not in self._exact:
            stores = (s.access.site for group in placed.reuse.streamed for s in group.streams)
            self._exact[placed] = self._replays.rates(run, placed.team, frozenset(stores))
        if not (rates := self._exact[placed]):
            self._note_inexact(run.nest)
            return history
        machine = placed.team.machine
        last = [*machine.caches.values()][-1]
        room = last.size / machine.line_size * len(set(placed.team.core_of // last.shared_by))
        cold = (history.cold.get(piece.allocation, 0) for piece in placed.cached)
        return replace(history, exact=rates[history.beyond < room and max(cold, default=0) < 0.5])

    def _note_inexact(self, nest: Nest) -> None:
        message = (
            "This nest cannot be run again for its addresses, so the fast cache model times it: it "
            "is too long, its data steer it and have changed, or each thread runs it by itself."
        )
        self.diagnostics[nest] = Diagnostic("fast-caches", "warning", nest.loop.position, message)

    def _work(
        self, placed: _Placed, history: History, shares: Shares | None = None
    ) -> tuple[Work, Array]:
        """With the tallies that it is for. Without `shares`, the team's schedule gives them."""
        key = placed, _key(history), shares and shares.tallies.tobytes()
        if key not in self._works:
            model, team, part = placed.model, placed.team, range(placed.model.counts.profile.trips)
            shares = shares or model.shares(team, part, placed.reuse, history)
            self._works[key] = (
                model.work(team, shares, placed.reuse, history),
                shares.tallies.sum(axis=0),
            )
        return self._works[key]

    def in_order(self, runs: Sequence[Run], team_of: TeamOf) -> Process:
        """Runs that follow one another, each by one thread or by a whole team."""
        steps: dict[Hashable, _Step] = {}
        for run in runs:
            placed = self._place(run, team_of(run.threads, run.schedule))
            history = self._history(run, placed)
            history = self._exactly(run, placed, history) if placed.team.exact_caches else history
            step = steps.setdefault(
                (placed, _key(history)), _Step(run.nest, placed, history, 0 * run.tallies)
            )
            step.tallies += run.tallies
            step.barriers += run.barriers
        lags = 0.0
        for step in steps.values():
            work, counted = self._work(step.placed, step.history)
            weights = self._region_weights(step.nest)
            modelled = weights[ALONE] @ step.placed.model.counts.profile.total.ravel()
            repeats = float(weights[ALONE] @ step.tallies.ravel() / modelled) if modelled else 1.0
            step.tallies[:, Tally.PASSES] = repeats * counted[:, Tally.PASSES]
            lags = yield from self._time(step, work, repeats, weights)
        return lags

    def _time(self, step: _Step, work: Work, repeats: float, weights: Array) -> Process:
        """It returns how long before the last each thread had finished."""
        least, extra = _contention(weights @ step.tallies.ravel(), work.team)
        extra *= step.placed.model.atomic_crowding(len(work.team.cores)) if extra else 1
        overhead = extra + step.barriers * work.team.barrier + self._device.loading(work)
        outcome = yield from timed(self._device, work, repeats, self._account, overhead, least)
        self._account.add_tallies(step.nest.plan, step.nest.segments, step.tallies)
        return outcome.seconds - outcome.ends

    def loose(self, tallies: Array, team: Team) -> Process:
        """`tallies[thread]` of the work outside reported runs. It returns each thread's lead."""
        weights, machine = self._weights.of(slice(0, tallies.shape[1])), team.machine
        amounts = tallies @ weights.T
        on_core = np.bincount(team.core_of, amounts[:, ISSUE])[team.core_of]
        ends = np.maximum(
            amounts[:, ALONE], np.minimum(on_core, amounts[:, ISSUE] * machine.threads_per_core)
        )
        ends, slowest = ends / machine.clock, tallies[ends.argmax()] * weights[ALONE]
        least, extra = _contention(amounts.sum(axis=0), team)
        seconds = max(float(ends.max()), least) + extra
        self._loose = np.pad(
            self._loose, ((0, 0), (0, max(len(slowest) - self._loose.shape[1], 0)))
        )
        self._loose[:, : len(slowest)] += (
            tallies.sum(axis=0),
            seconds * slowest / (slowest.sum() or 1),
        )
        self._account.causes.update({"issue": float(ends.max()), "overhead": seconds - ends.max()})
        self._account.add_busy(team.core_of[: len(ends)], ends)
        yield self._device.env.timeout(seconds)
        return ends.max() - ends

    def overhead(self, seconds: float) -> Process:
        self._account.causes.update({"overhead": seconds})
        yield self._device.env.timeout(seconds)

    def side_by_side(self, done: Sequence[Done], team: Team, threads: Sequence[int]) -> Process:
        """What some threads of a team did by themselves. It returns each one's lead."""
        team = self._some_cores(team, tuple(team.cores[thread] for thread in threads))
        by_nest: dict[Nest, list[list[Run]]] = defaultdict(lambda: [[] for _ in done])
        for thread, work in enumerate(done):
            for run in work.runs:
                by_nest[run.nest][thread].append(run)
        leads = np.zeros(len(done))
        for nest, runs in by_nest.items():
            leads += yield from self._each_its_own(nest, runs, team)
        leads += yield from self.loose(stacked([work.loose for work in done]), team)
        return leads

    def _each_its_own(self, nest: Nest, runs: list[list[Run]], team: Team) -> Process:
        """The largest of the runs stands for all in how it goes through memory."""
        weights, none = self._region_weights(nest), np.zeros(nest.shape)
        totals = np.array([sum((run.tallies for run in own), none) for own in runs])
        distinct = {run.model: run for own in runs for run in own}.values()
        run = max(distinct, key=lambda run: weights[ALONE] @ run.model.profile.total.ravel())
        size = weights[ALONE] @ run.model.profile.total.ravel() or 1
        parts = totals.reshape(len(runs), -1) @ weights[ALONE] / size
        repeats, trips = float(parts.max()) or 1.0, run.model.profile.trips
        shares = Shares(totals / repeats, parts / repeats * trips, np.zeros(len(runs)), trips)
        placed = self._place(run, team)
        history = self._history(run, placed, copies=int(np.count_nonzero(parts)))
        if team.exact_caches and placed.cached:
            self._note_inexact(nest)
        history = replace(history, contested=self._contested(runs, placed))
        step = _Step(nest, placed, history, totals.sum(axis=0))
        return (
            yield from self._time(step, self._work(placed, history, shares)[0], repeats, weights)
        )

    def _contested(self, runs: list[list[Run]], placed: _Placed) -> dict[Storage, int]:
        """The cores that keep storing to one line, for each allocation that has such lines."""
        found = {}
        for group in (g for g in placed.reuse.dirty if g.lines(0, g.trips[0]) <= 2):
            site, places = group.streams[0].access.site, []
            for own, core in zip(runs, placed.team.cores, strict=True):
                stores = ((r, s) for r in own[:1] for s in r.model.streams if s.access.site == site)
                for first, store in stores:
                    allocation, distance = first.moved.get(store.allocation, (store.allocation, 0))
                    places.append((allocation, store.offset + distance, core))
            if places and (cores := false_sharing.contenders_among(places, group.line)) > 1:
                found[group.allocation], self.diagnostics[group] = (
                    cores,
                    false_sharing.warning(group),
                )
        return found

    def pooled(self, done: Sequence[Done], team: Team, width: float) -> Process:
        """Work that `width` threads of a team share evenly, as they do tasks."""
        threads = int(np.ceil(width))
        team = self._some_cores(team, team.cores[:threads])
        parts = np.minimum(width - np.arange(threads), 1) / width
        by_nest: dict[Nest, list[Run]] = defaultdict(list)
        for run in (run for work in done for run in work.runs):
            by_nest[run.nest].append(run)
        for nest, runs in by_nest.items():
            total, largest = (
                sum(run.tallies for run in runs),
                max(runs, key=lambda r: r.tallies.sum()),
            )
            yield from self._each_its_own(
                nest, [[replace(largest, tallies=p * total)] for p in parts], team
            )
        yield from self.loose(
            np.outer(parts, stacked([work.loose for work in done]).sum(axis=0)), team
        )
        tasks = sum(work.tasks for work in done)
        yield from self.overhead(tasks * team.machine.openmp.core_to_core / width)

    def close(self, units: Iterable[Unit]) -> None:
        """Enters the loose work of these functions in the account."""
        loose = np.pad(self._loose, ((0, 0), (0, self._catalog.tallies - self._loose.shape[1])))
        for unit in units:
            tallies, seconds = loose[:, unit.tallies].reshape(2, -1, len(Tally))
            if tallies.any():
                self._account.add_tallies(unit.plan, slice(None), tallies)
            for segment in unit.plan.outline.segments:
                if segment.loops:
                    self._account.loops.update(
                        {segment.loops[-1]: float(seconds[segment.number].sum())}
                    )


def stacked(rows: Sequence[Any]) -> Array:
    """Later rows may be longer, since functions are compiled as they are called."""
    table = np.zeros((len(rows), max(map(len, rows))))
    for target, row in zip(table, rows, strict=True):
        target[: len(row)] = row
    return table


def _key(history: History) -> Hashable:
    mappings = history.moved, history.cold, history.homes, history.contested
    return (
        history.between,
        history.beyond,
        history.rewritten,
        history.exact,
        *(tuple(m.items()) for m in mappings),
    )


def _contention(amounts: Array, team: Team) -> tuple[float, float]:
    """The least time that critical sections allow, and what atomic updates add to each thread."""
    if len(team.cores) == 1:
        return 0.0, 0.0
    machine = team.machine
    handover = machine.openmp.handovers * machine.openmp.core_to_core
    least = amounts[TURNS] * handover + amounts[EXCLUSIVE] / machine.clock
    return float(least), float(amounts[ATOMICS] * handover / len(team.cores))
