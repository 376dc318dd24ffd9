"""Works out each thread's work from the counts of a region.

The schedule gives each thread its share of the tallies. Those times the segments' costs are its
instructions, and the model of misses gives its lines. `assembly` puts the two together.
"""

from collections import Counter
from dataclasses import replace
from functools import cache, cached_property, lru_cache, partial
from typing import Any

import numpy as np

from simphi import effort
from simphi.cost.issue import Column, idle_cycles, issue_cycles
from simphi.cost.moves import VectorMove
from simphi.diagnostics import Diagnostic
from simphi.ir import walk
from simphi.ir.nodes import Loop, Scope
from simphi.ir.outline import is_parallel
from simphi.ir.program import THREAD
from simphi.machine.schema import Machine
from simphi.timing.assembly import Cycles, assembled
from simphi.timing.cache.equivalent_arrays import for_each
from simphi.timing.cache.evictions import Evictions
from simphi.timing.cache.false_sharing import by_thread, contenders, contested_cycles
from simphi.timing.cache.group import Group
from simphi.timing.cache.lines import Fetch, LineTraffic
from simphi.timing.cache.misses import CacheModel, ExactCacheModel, History
from simphi.timing.cache.pages import pages_of, uncached_tables
from simphi.timing.cache.pieces import piece_of
from simphi.timing.cache.prefetch import foresight
from simphi.timing.cache.residency import Piece
from simphi.timing.cache.reuse import RegionReuse
from simphi.timing.cache.supply import Home
from simphi.timing.cache.touches import GroupUses
from simphi.timing.core.as_compiled import AsCompiled, ThreadTallies
from simphi.timing.core.device import neighbours, steady_seconds
from simphi.timing.core.library import is_tuned, tuned
from simphi.timing.core.work import Work
from simphi.timing.segment_costs import SegmentCosts
from simphi.timing.shares import Chunks, Shares
from simphi.timing.team import Team
from simphi.trace.counts import Array, RegionCounts, Tally
from simphi.trace.counts import runs as runs_of
from simphi.trace.records import RegionRun
from simphi.vectorize.analysis.thread_strides import distance_between

_ENDLESS = 1e9  # iterations of a stream that began in an earlier run


class RegionModel:
    """The model of a region: all about its timing that does not depend on the team."""

    def __init__(self, costs: SegmentCosts, counts: RegionCounts, kept: int) -> None:
        """What follows from the number of threads alone is `kept` for so many teams."""
        self.plan, self.costs, self.counts = (plan := costs.plan), costs, counts
        self._in_turn = lru_cache(kept)(self._in_turn_anew)
        self._instructions = lru_cache(2 * kept)(self._instructions_anew)
        self._group_uses = lru_cache(kept)(self._group_uses_anew)
        self._evictions = cache(partial(Evictions, plan.machine))
        self._foresight = lru_cache(64)(partial(foresight, plan))
        self._caches = lru_cache(2)(self._caches_anew)  # for a cold run and a warm one
        self._on_cores = lru_cache(1)(self._on_cores_anew)
        self._thread_distances = cache(self._thread_distances_anew)
        self.pieces = lru_cache(4)(_pieces)
        self.set_conflicts: list[Diagnostic] | None = None  # once somebody has looked for them
        self.streams: dict[object, frozenset[int]] = {}  # the stores chosen to, by what decides it
        self.loops = tuple(walk.loops((counts.loop,)))
        span = self.segments = plan.outline.regions[counts.loop]
        self._first = span.start
        self._reuse: dict[object, RegionReuse] = {}
        segments = plan.outline.segments[span]
        self._in_loop = np.array([[s.loops[-1] is x for x in self.loops] for s in segments], float)
        self.table = costs.table[span].copy()
        self._chains = costs.chains[span, :, None] * self._in_loop[:, None]
        self._compiled = AsCompiled(plan, span, costs.chains[span])
        self._add_address_costs()

    def size_of(self, tallies: Array) -> Any:
        """Roughly the cycles of [..., segment, tally], by which runs are compared."""
        return (tallies * self.costs.alone[self.segments]).sum(axis=(-2, -1))

    @cached_property
    def size(self) -> float:
        return float(self.size_of(self.counts.profile.total)) or 1.0

    def _add_address_costs(self) -> None:
        """A vector across two lines takes a second move, and a gather may pay for each line."""
        streams = {stream.access.site: stream for stream in self.counts.streams}
        core, line = self.plan.machine.core, self.plan.machine.line_size
        for move in self.plan.vector_code.moves:
            if (stream := streams.get(move.site)) is None:
                continue
            if not 0 <= move.segment - self._first < len(self.table):
                continue
            own = stream.access.address.vector
            row = self.table[move.segment - self._first, Tally.SCALAR if own else Tally.PASSES]
            if move.contiguous or move.is_permuted:
                is_off = stream.offset % line >= abs(stream.strides[-1])
                misaligned = stream.misaligned if move.contiguous else is_off
                _add_crossings(row, move, misaligned, self.plan.machine)
                continue
            if stream.reuse:
                lines = float(stream.reuse.lines_in(1 if own else move.lanes))
            else:
                around = self.plan.outline.site[move.site].loops[-len(stream.strides) :]
                depth = next(k for k, loop in enumerate(around) if loop in self.plan.vectors)
                lines = min(move.lanes, 1 + (move.lanes - 1) * abs(stream.strides[depth]) / line)
            cost = core.scatter_line_cost if move.is_store else core.gather_line_cost
            row[[Column.SLOW, Column.UNBROKEN]] += max(lines - move.registers, 0) * cost

    def reuse(
        self, streamed: frozenset[int] = frozenset(), common: frozenset[int] | None = None
    ) -> RegionReuse:
        if (streamed, common) not in self._reuse:
            self._reuse[streamed, common] = RegionReuse(self.plan, self.counts, streamed, common)
        return self._reuse[streamed, common]

    def shares(self, team: Team, part: range, reuse: RegionReuse, history: History) -> Shares:
        loop, threads = self.counts.loop, len(team.cores)
        if not is_parallel(loop):
            return self._in_turn(part, ((len(part), 1),), 1)
        runs = team.cut(loop, len(part))
        if team.schedule_of(loop).is_static or sum(count for _, count in runs) <= threads:
            return self._in_turn(part, tuple(runs), threads)
        chunks = Chunks(self.plan, self.counts, part, runs)
        even = self.work(team, chunks.in_proportion(np.ones(threads)), reuse, history)
        cycles = np.maximum(
            issue_cycles(self.table, team.machine.core)[0], self._chains.sum(axis=2)
        )
        return chunks.on_demand(1 / steady_seconds(even), cycles)

    def _in_turn_anew(self, part: range, runs: tuple[tuple[int, int], ...], threads: int) -> Shares:
        return Chunks(self.plan, self.counts, part, list(runs)).in_turn(threads)

    def _instructions_anew(
        self, shares: Shares, crowd: int
    ) -> tuple[ThreadTallies, tuple[Array, ...]]:
        """A team's instructions, and the fields of `Cycles` that do not depend on its placement."""
        core, in_loop = self.plan.machine.core, self._in_loop
        chunks = np.maximum(shares.chunks, shares.iterations / self.counts.profile.trips)
        ran = self._compiled.ran(self.table, shares.tallies, chunks, crowd)
        execution, limit = issue_cycles(counts := in_loop.T @ ran.counts, core)
        guesses = self._compiled.stalls.for_branches(ran.tallies) @ in_loop
        idle = idle_cycles(counts, execution, core)
        return ran, (execution, limit, idle, guesses, ran.chains @ in_loop)

    def _group_uses_anew(self, shares: Shares, reuse: RegionReuse) -> GroupUses:
        groups = reuse.touched + reuse.dirty + reuse.streamed
        return GroupUses(shares, for_each(groups, lambda group: self._runs(group, shares)))

    def _caches_anew(
        self, team: Team, shares: Shares, reuse: RegionReuse, exact: bool
    ) -> CacheModel:
        cores, uses = team.core_of[: len(shares.iterations)], self._group_uses(shares, reuse)
        kind = ExactCacheModel if exact else CacheModel
        model = kind(team.machine, reuse, self._evictions(reuse), cores, uses)
        if isinstance(model, ExactCacheModel):
            model.uses = self._uses(shares)
        return model

    def _on_cores_anew(self, team: Team, shares: Shares) -> tuple[Array, Cycles, ThreadTallies]:
        """How many threads share each thread's core, and what its instructions then take."""
        cores = team.core_of[: len(shares.iterations)]
        on_core, _ = neighbours(team.machine, cores, shares.iterations > 0)
        ran, cycles = self._instructions(shares, int(on_core.max()))
        results = self._compiled.stalls.for_results(ran.tallies, on_core) + ran.drains
        return on_core, Cycles._make((*cycles, results @ self._in_loop)), ran

    def work(self, team: Team, shares: Shares, reuse: RegionReuse, history: History) -> Work:
        effort.spend(effort.REGION_WORK)
        machine, caches = team.machine, self._caches(team, shares, reuse, bool(history.exact))
        on_core, cycles, ran = self._on_cores(team, shares)
        lines = self._lines(team, caches, shares, reuse, history, int(on_core.max()))
        is_dynamic = len(on_core) > 1 and not team.schedule_of(self.counts.loop).is_static
        handover = is_dynamic * machine.openmp.handovers * machine.openmp.core_to_core
        work = assembled(
            team,
            self.loops,
            cycles,
            lines,
            on_core,
            partial(self._false_sharing, team, shares, reuse, history),
            handover * shares.chunks,
            caches.finds_nothing(),
        )
        if not is_tuned(self.counts.loop, machine):
            return replace(work, left_scalar=ran.left_scalar) if ran.left_scalar else work
        each = self.plan.scalar_code.table[
            self.plan.outline.regions[self.counts.loop], Column.FLOPS
        ]
        flops = (
            float(runs_of(x) @ each)
            for x in (shares.tallies.sum(axis=0), self.counts.profile.total)
        )
        return tuned(work, self.counts, next(flops), next(flops))

    def _lines(
        self,
        team: Team,
        model: CacheModel,
        shares: Shares,
        reuse: RegionReuse,
        history: History,
        on_core: int,
    ) -> LineTraffic:
        machine, runs = team.machine, self._group_uses(shares, reuse).runs
        lines = LineTraffic(team, model.sharers, model.threads, len(self.loops))
        sharers = float(model.sharers[1].max())

        def place(group: Group) -> tuple[int, Home]:
            return self.loops.index(group.loops[-1]), history.homes[group.site]

        for group, copies in history.distinct(reuse.touched):
            lost, handed = model.misses(group, history), model.handed_over(group, history)
            if all(stream.access.address.manner == "no-read" for stream in group.streams):
                lost = np.vstack((lost[:-1], lost[-1] * machine.core.no_read_weight))
            misses = lost if handed is None else lost + handed
            if not misses.any():
                continue
            is_chased, streams = self._is_chased(group), copies
            in_a_row = _ENDLESS if group.site in history.continued else shares.chunk_length
            seen = self._foresight(group, in_a_row, sharers, is_chased)
            if group.rows > 1:
                again = misses[-1] / np.maximum(model.first_touches(group), 1)
                streams = copies * np.minimum(np.maximum(again, 1), group.rows)
            if group.reuse:
                late = misses[0] * seen.from_l2
            else:  # in bursts
                late = np.minimum(model.every_pass(group), misses[0] * (group.line / group.size))
            handed = None if handed is None else copies * handed
            lines.fetch(
                Fetch(
                    *place(group),
                    copies * lost,
                    seen,
                    copies * late,
                    streams,
                    handed,
                    group.is_common,
                    is_chased,
                )
            )
        for group, copies in history.distinct(reuse.dirty):
            lines.write_back(*place(group), copies * model.misses(group, history, dirty=True))
        for group in reuse.streamed:
            lines.stream_out(*place(group), model.every_pass(group))
        if rates := reuse.page_misses(team.page_size, on_core):
            uncached = uncached_tables(pages_of(runs, team.page_size), machine)
            for group, rate in rates.items():
                lines.walk_pages(
                    *place(group), rate * runs[group][1], uncached, self._is_chased(group)
                )
        return lines

    def _is_chased(self, group: Group) -> bool:
        chased = self.plan.scalar_code.chains[group.loops[-1]].loads
        return any(stream.access.site in chased for stream in group.streams)

    def _false_sharing(
        self, team: Team, shares: Shares, reuse: RegionReuse, history: History, alone: Array
    ) -> Array:
        """[thread, loop]: the cycles of the loops that suffer from it, and 0 for the others."""
        cycles = np.zeros_like(alone)
        by_strides = self.contenders(reuse, team)
        for group in reuse.dirty:
            if (cores := history.contested.get(group.site) or by_strides[group]) > 1:
                loop, stores = self.loops.index(group.loops[-1]), self._runs(group, shares)[1]
                slowed = contested_cycles(team.machine, cores, stores, alone[:, loop])
                cycles[:, loop] = np.maximum(cycles[:, loop], slowed)
        return cycles

    def contenders(self, reuse: RegionReuse, team: Team) -> dict[Group, int]:
        """For each group of stores, the cores that write to each of its lines at a time."""
        return {
            group: max(cores, by_thread(*self._thread_distances(group), group, team))
            for group, cores in for_each(reuse.dirty, partial(contenders, team=team)).items()
        }

    def _thread_distances_anew(self, group: Group) -> tuple[int, int]:
        """The bytes between the stores of neighbouring threads, and of neighbouring iterations."""
        loop, address = self.counts.loop, group.streams[0].access.address
        if not (isinstance(loop, Loop) and is_parallel(loop)) or group.strides[0]:
            return 0, 0
        apart = partial(distance_between, self.plan.kernel.body, address, known=self.counts.entry)
        return apart(THREAD), apart(loop.index) if group.reuse and len(group.loops) > 1 else 0

    def atomic_crowding(self, threads: int) -> float:
        """How many handovers of its line an atomic update waits for, on average."""
        scopes = (s for s in walk.statements(self.counts.loop.body) if isinstance(s, Scope))
        sites = {a.site for s in scopes if s.kind == "atomic" for a in walk.accesses(s.body)}
        waits = [1.0]
        for stream in (s for s in self.counts.streams if s.access.site in sites):
            if reuse := stream.reuse:  # it queues behind others, and the hottest line is serial
                waits += 1 + (threads - 1) * reuse.collisions, threads * reuse.hottest
            elif not any(stream.strides):
                waits.append(threads)
        return max(waits)

    def _uses(self, shares: Shares) -> dict[int, Array]:
        times, outline = runs_of(shares.tallies), self.plan.outline
        mentions = Counter(access.site for access in walk.accesses(self.counts.loop.body))
        return {
            site: n * times[:, outline.site[site].number - self._first]
            for site, n in mentions.items()
        }

    def _runs(self, group: Group, shares: Shares) -> tuple[Array, Array]:
        outline = self.plan.outline
        runs = shares.tallies[:, :, Tally.LANES] + shares.tallies[:, :, Tally.SCALAR]
        iterations = runs[:, outline.body[group.loops[-1]].number - self._first]
        segments = list({outline.site[s.access.site].number - self._first for s in group.streams})
        return iterations, np.minimum(runs[:, segments].sum(axis=1), iterations)


def _add_crossings(row: Array, move: VectorMove, misaligned: float, machine: Machine) -> None:
    """For a move of which this share is not aligned, and may so lie across two lines."""
    core, column = machine.core, Column.STORES if move.is_store else Column.LOADS
    crossing = misaligned * move.registers * min(move.bytes / machine.line_size, 1)
    cost = core.crossing_store_cost if move.is_store else core.crossing_load_cost
    if core.splits_unaligned:
        row[column] += misaligned * move.registers * (not move.is_split)
    elif cost is None:
        row[column] += crossing
    else:
        row[Column.CROSSING] += crossing * (
            cost - (core.store_cost if move.is_store else core.load_cost)
        )


def _pieces(run: RegionRun, reuse: RegionReuse) -> list[tuple[Group, Piece]]:
    return [(group, piece_of(run, group)) for group in reuse.touched]
