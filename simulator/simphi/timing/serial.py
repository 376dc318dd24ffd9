"""Turns a thread's serial work into the steps that the device times.

Its instructions cost what they do in a region, and its lines go through the same `LineTraffic`. A
loop or a function that moves many lines gets a step of its own, so that its waiting for memory is
not hidden behind the arithmetic of other code.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from math import inf

import numpy as np

from simphi import effort
from simphi.cost.dependent_loads import chased_sites, suspected_sites
from simphi.cost.issue import Column, idle_cycles, issue_cycles
from simphi.cost.plan import Plan
from simphi.ir.nodes import Store
from simphi.ir.outline import AnyLoop
from simphi.timing.assembly import Cycles, assembled
from simphi.timing.cache.lines import Fetch, LineTraffic
from simphi.timing.cache.pages import uncached_tables
from simphi.timing.cache.prefetch import Foresight, Software, foreseen, in_software, width_in
from simphi.timing.cache.serial_misses import SerialMisses, SiteLines
from simphi.timing.core.device import neighbours
from simphi.timing.core.work import Effect, Owner, Work
from simphi.timing.segment_costs import Lock, busiest_lock, contention
from simphi.timing.stages import Pause, Stage, Step, Tallied
from simphi.timing.state import TimerState
from simphi.timing.streaming import is_asked, obstacle_to, would_choose
from simphi.timing.team import Team
from simphi.trace.counts import Array, Tally, runs
from simphi.trace.serial import Access, FunctionTable, LibraryUse, SerialWork

_MOST_STEPS = 6
_FEWEST_LINES = 256  # that miss L1, for a step of their own
_PAUSES_KEPT = 1024


class SerialTotals:
    """The serial work of some threads, added up."""

    def __init__(self, state: TimerState, code: FunctionTable, threads: int) -> None:
        self._state, self._code = state, code
        self._tallies = np.zeros((threads, code.starts[-1]))
        self._library: dict[str, Array] = defaultdict(
            lambda: np.zeros((threads, len(LibraryUse._fields)))
        )
        self.misses = SerialMisses(threads)

    def add(self, thread: int, work: SerialWork, team: Team) -> None:
        self._tallies[thread, : len(work.tallies)] += work.tallies
        for name, use in work.library.items():
            self._library[name][thread] += use
        for plan, counts in work.samples:
            model = self._state.region(plan, counts)
            self._state.note_run(model, team)
        if work.touches:
            self.misses.add(thread, work.touches)

    def spread(self, parts: Array, members: int, tasks: int) -> None:
        """Gives each of a team's threads its part of all that so many members have done."""
        self._tallies = np.outer(parts, self._tallies.sum(axis=0))
        for name, uses in self._library.items():
            self._library[name] = np.outer(parts, uses.sum(axis=0))
        self.misses.spread(parts, members, tasks)

    def stage(self, team: Team, needs_device: bool = False) -> Stage:
        """Work that touches no memory is a pause, unless it runs beside work that does."""
        if not (self._library or self._tallies.any()):
            return Stage(team)
        effort.spend(effort.SERIAL_WORK)
        if self.misses or needs_device:
            functions = dict(self._functions())
            return Stage(team, self._steps(team, functions), (), _tallied(functions))
        library = tuple((name, uses.tobytes()) for name, uses in self._library.items())
        key = self._code, team.machine, team.cores, self._tallies.tobytes(), library
        pauses = self._state.models.pauses
        if key not in pauses:
            if len(pauses) > _PAUSES_KEPT:
                pauses.clear()
            functions = dict(self._functions())
            pauses[key] = _pauses(self._steps(team, functions)[0]), _tallied(functions)
        return Stage(team, (), *pauses[key])

    def _functions(self) -> Iterator[tuple[Plan, Array]]:
        """The functions that ran, each with its tallies as [thread, segment, tally]."""
        starts, ran = self._code.starts, np.flatnonzero(self._tallies.any(axis=0))
        for k in dict.fromkeys(np.searchsorted(starts, ran, "right").tolist()):
            own = self._tallies[:, starts[k - 1] : starts[k]]
            yield self._code.plans[k - 1], own.reshape(len(own), -1, len(Tally))

    def _steps(self, team: Team, functions: dict[Plan, Array]) -> list[Step]:
        active = self._tallies.any(axis=1)
        for uses in self._library.values():
            active |= uses.any(axis=1)
        on_core, _ = neighbours(team.machine, team.core_of, active)
        owners, cycles, left_scalar = self._instructions(team, functions, on_core)
        caches = (team.core_of // cache.shared_by for cache in team.machine.caches.values())
        sharers = np.maximum([np.bincount(cache, active)[cache] for cache in caches], 1)
        sites = list(self.misses.sites(team, sharers, on_core)) if self.misses else []
        parts, steps = self._parts(owners, sites), []
        streamed = {
            site
            for chosen in parts
            for site in self._streamed(
                team, [x for x in sites if self._owner(x) in chosen], functions
            )
        }
        if streamed and (cached := sum(x.touched for x in sites if x.site not in streamed)):
            share = cached / sum(x.touched for x in sites)
            sites = list(self.misses.sites(team, sharers, on_core, share))
        for chosen in parts:
            lines = LineTraffic(team, sharers, int(active.sum()), len(chosen))
            own = [site for site in sites if self._owner(site) in chosen]
            suspected = self._add_lines(lines, team, chosen, own, streamed)
            columns = [owners.index(owner) for owner in chosen]
            of_chosen = Cycles(*(part[:, columns] for part in cycles))
            work = assembled(team, tuple(chosen), of_chosen, lines, on_core)
            in_library = work.execution @ [isinstance(owner, str) for owner in chosen]
            effects = {Effect.DEPENDENT_MISSES: suspected, Effect.LIBRARY_CALLS: in_library}
            steps.append(
                Step(replace(work, effects=work.effects | effects, left_scalar=left_scalar))
            )
        locks = np.zeros((len(Lock), len(self._tallies)))
        for plan, tallies in functions.items():
            locks += np.tensordot(self._state.models.costs(plan).locks, tallies, ((1, 2), (1, 2)))
        locks[Lock.ALLOCATIONS] *= np.count_nonzero(locks[Lock.ALLOCATIONS]) > 1
        least, overhead = contention(locks.sum(axis=1), team)
        note = busiest_lock({x: own.sum(axis=0) for x, own in functions.items()}) if least else None
        return [replace(steps[0], least=least, overhead=overhead, if_contended=note), *steps[1:]]

    def _instructions(
        self, team: Team, functions: dict[Plan, Array], on_core: Array
    ) -> tuple[list[Owner], Cycles, frozenset[AnyLoop]]:
        owners: list[Owner] = []
        tables, others, left_scalar = [], [], frozenset[AnyLoop]()
        for plan, tallies in functions.items():
            costs = self._state.models.costs(plan)
            own = list(
                dict.fromkeys(costs.owners[k] for k in np.flatnonzero(tallies.any(axis=(0, 2))))
            )
            within = np.array([[owner is x for x in own] for owner in costs.owners], float)
            code, once = costs.as_compiled, np.ones(len(tallies))
            ran = code.ran(self._state.table(plan), tallies, once, int(on_core.max()))
            tables.append(within.T @ ran.counts)
            left_scalar |= ran.left_scalar
            results = code.stalls.for_results(ran.tallies, on_core) + ran.drains
            by_segment = code.stalls.for_branches(ran.tallies), ran.chains, results
            others.append(np.array(by_segment) @ within)
            owners += own
        for name, uses in self._library.items():
            owners.append(name)
            tables.append(_library_instructions(team, uses)[:, None])
            others.append(np.zeros((3, len(uses), 1)))
        counts, core = np.concatenate(tables, axis=1), team.machine.core
        execution, limit = issue_cycles(counts, core)
        idle = idle_cycles(counts, execution, core)
        return owners, Cycles(execution, limit, idle, *np.concatenate(others, axis=2)), left_scalar

    def _owner(self, lines: SiteLines) -> Owner:
        return owner_of(self._code, lines.site)

    def _parts(self, owners: list[Owner], sites: list[SiteLines]) -> list[list[Owner]]:
        """The owners of each step."""
        moved: Counter[Owner] = Counter()
        for site in sites:
            moved.update({self._owner(site): float(site.fetched[0].sum())})
        heaviest = moved.most_common(_MOST_STEPS - 1)
        heavy = [owner for owner, lines in heaviest if lines >= _FEWEST_LINES and owner in owners]
        rest = [owner for owner in owners if owner not in heavy]
        return [[owner] for owner in heavy] + [rest] * bool(rest)

    def _add_lines(
        self,
        lines: LineTraffic,
        team: Team,
        owners: list[Owner],
        sites: Sequence[SiteLines],
        streamed: set[int],
    ) -> Array:
        """Adds the sites' traffic, and returns the cycles of misses that may wait in turn."""
        suspected = np.zeros(len(team.cores))
        for site in sites:
            column, access = owners.index(self._owner(site)), self._code.sites[site.site]
            if site.site in streamed:
                lines.stream_out(column, site.home, site.dirtied)
                continue
            is_chased, is_suspected = _dependence(access)
            seen, before = _foresight(team, access, site, is_chased), lines.chased.sum(axis=1)
            late = site.fetched[0] * seen.from_l2
            lines.fetch(
                Fetch(
                    column, site.home, site.fetched, seen, late, 1, None, site.is_common, is_chased
                )
            )
            lines.write_back(column, site.home, site.written_back)
            if site.page_walks.any():
                uncached = uncached_tables(self.misses.pages(team), team.machine)
                lines.walk_pages(column, site.home, site.page_walks, uncached, is_chased)
            suspected += is_suspected * (lines.chased.sum(axis=1) - before)
        return suspected

    def _streamed(
        self, team: Team, sites: Sequence[SiteLines], functions: dict[Plan, Array]
    ) -> set[int]:
        """The sites whose stores stream, by the rule of `streaming`."""
        asked, optional = set(), []
        for site in sites if team.streaming_stores != "never" else ():
            access = self._code.sites[site.site]
            if isinstance(access, str) or not isinstance(store := access.access, Store):
                continue
            outline = access.plan.outline
            if not (loops := outline.site[store.site].loops) or access.plan not in functions:
                continue
            times = runs(functions[access.plan].sum(axis=0))
            entries = times[outline.segment[loops[-1]].number]
            row = times[outline.body[loops[-1]].number] / max(entries, 1)
            if obstacle_to(access.plan, store, row):
                continue
            if is_asked(access.plan, loops, team):
                asked.add(site.site)
            elif site.only_writes and would_choose(access.plan, store, row):
                optional.append(site)
        with_optional = asked | {site.site for site in optional}
        return min(asked, with_optional, key=lambda chosen: _memory_seconds(team, sites, chosen))


def owner_of(code: FunctionTable, site: int) -> Owner:
    """The loop, the function or the library routine that a site is in."""
    if isinstance(found := code.sites[site], str):
        return found
    loops = found.plan.outline.site[found.access.site].loops
    return loops[-1] if loops else found.plan


def _tallied(functions: dict[Plan, Array]) -> list[Tallied]:
    return [Tallied(plan, slice(None), own.sum(axis=0)) for plan, own in functions.items()]


def _memory_seconds(team: Team, sites: Sequence[SiteLines], streamed: set[int]) -> float:
    cached = [site for site in sites if site.site not in streamed]
    read = sum(site.overflow * site.touched for site in cached)
    written = sum(site.overflow * site.dirtied.sum() for site in cached)
    bypassing = sum(site.dirtied.sum() for site in sites if site.site in streamed)
    return float(team.memory.busy(read, written, bypassing))


@lru_cache(256)
def _dependent_sites(plan: Plan) -> tuple[set[int], set[int]]:
    return chased_sites(plan), suspected_sites(plan)


def _dependence(access: Access | str) -> tuple[bool, bool]:
    """Whether the site's misses wait in turn, and whether that is only suspected."""
    if isinstance(access, str):
        return False, False
    is_sure, is_suspected = (access.access.site in sites for sites in _dependent_sites(access.plan))
    return is_sure or is_suspected, is_suspected and not is_sure


def _foresight(team: Team, access: Access | str, site: SiteLines, is_chased: bool) -> Foresight:
    """The compiler prefetches the streams of loops, and a library routine its own."""
    core, is_stream = team.machine.core, site.unforeseen < 0.5
    if isinstance(access, str):
        software = Software(core.compiler_prefetches and is_stream, False, inf)
        return foreseen(core, site.unforeseen, site.unforeseen, software, 1, is_stream)
    plan, loops = access.plan, access.plan.outline.site[access.access.site].loops
    software = in_software(plan, access.access, is_stream, is_chased)
    unforeseen = site.unforeseen * (not software.is_asked)
    return foreseen(core, unforeseen, unforeseen, software, width_in(plan, loops), is_stream)


def _library_instructions(team: Team, uses: Array) -> Array:
    """[thread, Column]"""
    costs, (calls, characters, copied) = team.machine.library_calls, uses.T
    table = np.zeros((len(uses), len(Column)))
    table[:, Column.SCALAR] = calls * costs.instructions
    table[:, Column.SCALAR] += characters * costs.instructions_per_character
    table[:, Column.LOADS] = table[:, Column.STORES] = (
        copied / costs.copied_bytes_per_instruction / 2
    )
    return table


def _pauses(step: Step) -> list[Pause]:
    """For work without any lines, which shares nothing but its cores."""
    work: Work = step.work
    machine = work.team.machine
    on_core, _ = neighbours(machine, work.cores, work.execution.any(axis=1))
    seconds = work.core_cycles(on_core) / machine.clock
    ends = seconds.sum(axis=1)
    by_owner = dict(zip(work.owners, seconds[ends.argmax()].tolist(), strict=True))
    effects = {effect: float(x.max()) / machine.clock for effect, x in work.effects.items()}
    busiest = max(by_owner, key=by_owner.__getitem__)
    waiting = max(step.least - float(ends.max()), 0) + step.overhead
    note = step.if_contended if step.least > ends.max() else None
    return [
        Pause("issue", by_owner, ends, work.cores, effects, work.left_scalar),
        *[Pause("overhead", {busiest: waiting}, note=note)] * bool(waiting),
    ]
