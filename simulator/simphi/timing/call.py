"""The time of one call: its regions one after another, with the frame's code between them."""

from collections import Counter
from collections.abc import Callable, Generator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np
import simpy

from simphi.cost.plan import Plan
from simphi.ir.outline import AnyLoop, is_parallel
from simphi.timing.cache.history import MissRates, Runs, histories
from simphi.timing.core.device import Device, Outcome
from simphi.timing.core.work import CAUSES, Effect, Work
from simphi.timing.region import RegionModel
from simphi.timing.streaming import streaming_sites
from simphi.timing.team import Team
from simphi.trace.counts import Array, Counts, Tally

# The exact cache model, for a team and the stores that stream: of a cold call and of a warm one.
Simulate = Callable[[Team, frozenset[int]], tuple[MissRates, MissRates]]
PARTS = (*CAUSES, "imbalance", "overhead")
_TEAMS_KEPT = 512  # for a sweep that comes back to a team, or to its size
_OF_MEMORY = Effect.NODES, Effect.CACHE_MODE  # the others are hidden where a memory is the bound


@dataclass
class Account:
    """Where the time of one or more calls went."""

    causes: Counter[str] = field(default_factory=Counter)  # seconds, by bound
    loops: Counter[AnyLoop] = field(default_factory=Counter)  # seconds, without inner loops
    traffic: Counter[str] = field(default_factory=Counter)  # bytes
    from_memory: Counter[AnyLoop] = field(default_factory=Counter)  # bytes, without inner loops
    effects: Counter[Effect] = field(default_factory=Counter)  # seconds, roughly
    parts: dict[AnyLoop, Array] = field(default_factory=dict)  # seconds, for each of PARTS
    cores: Array = field(default_factory=lambda: np.zeros(0))  # seconds in which each has work
    tallies: dict[Plan, Array] = field(default_factory=dict)  # [segment, tally], as threads ran it
    is_brief: bool = False  # it has nothing for single loops and cores

    @property
    def bound(self) -> str:
        return max(self.causes, key=self.causes.__getitem__, default="overhead")

    def split(self, work: Work, outcome: Outcome, overhead: float, dispatch: float) -> None:
        """Imbalance is the time that the mean thread waits for the last."""
        even = min(float(outcome.ends.mean()) / outcome.seconds, 1) if outcome.seconds else 1
        seconds = outcome.shares * (outcome.seconds - dispatch)
        extra = np.zeros((2, len(work.loops)))
        extra[:, 0] = 0, overhead + dispatch
        extra[0] = (1 - even) * seconds.sum(axis=0)
        for loop, parts in zip(work.loops, np.vstack([even * seconds, extra]).T, strict=True):
            self.parts[loop] = self.parts.get(loop, 0) + parts
        self.add_busy(work.cores, outcome.ends)

    def add_busy(self, cores: Any, ends: Array) -> None:
        longest = np.zeros(cores.max() + 1)
        np.maximum.at(longest, cores, ends)
        self.cores = np.pad(self.cores, (0, max(len(longest) - len(self.cores), 0)))
        self.cores[: len(longest)] += longest

    def add_tallies(self, plan: Plan, segments: slice, tallies: Array) -> None:
        if plan not in self.tallies:
            self.tallies[plan] = np.zeros((len(plan.outline.segments), len(Tally)))
        self.tallies[plan][segments] += tallies


@dataclass(frozen=True)
class Step:
    """Identical runs of a region, which are timed as one."""

    work: Work
    repeats: int
    tallies: Array


def timed(
    device: Device, work: Work, repeats: float, account: Account, overhead: float, least: float = 0
) -> Generator[simpy.Event, Any, Outcome]:
    """Runs work, which takes at least `least` seconds, and then waits for `overhead` more."""
    outcome: Outcome = yield device.run(work, repeats)
    overhead += max(repeats * work.least + least - outcome.seconds, 0)
    yield device.env.timeout(overhead)
    dispatch = min(repeats * float(work.dispatch.max()), outcome.seconds)
    account.causes.update({outcome.bound: outcome.seconds - dispatch})
    account.causes.update({"overhead": overhead + dispatch})
    for effect, cycles in work.effects.items():
        if (effect in _OF_MEMORY) == (outcome.bound in work.team.machine.memories):
            seconds = repeats * float(cycles.sum() if effect in _OF_MEMORY else cycles.max())
            account.effects.update(
                {effect: min(seconds / work.team.machine.clock, outcome.seconds)}
            )
    account.traffic.update({name: repeats * n for name, n in work.traffic.items()})
    if account.is_brief:
        return outcome
    account.loops.update(
        dict(zip(work.loops, outcome.seconds * outcome.shares.sum(axis=0), strict=True))
    )
    account.split(work, outcome, overhead, dispatch)
    account.loops.update({work.loops[0]: overhead})
    moved = repeats * sum(work.traffic.get(name, 0) for name in work.team.machine.memories)
    lines = work.queued.sum(axis=0)
    account.from_memory.update(
        dict(zip(work.loops, moved * lines / (lines.sum() or 1), strict=True))
    )
    return outcome


class CallModel:
    """A counted call, ready to be timed on any team of its machine."""

    def __init__(self, plan: Plan, counts: Counts, simulate: Simulate | None = None) -> None:
        self._simulate = simulate and cache(simulate)
        self.plan, self.counts = plan, counts
        self.cold_and_warm = lru_cache(_TEAMS_KEPT)(self._cold_and_warm)
        kept = max(_TEAMS_KEPT // max(len(counts.regions), 1), 2)
        self.regions = [RegionModel(plan, region, kept) for region in counts.regions]

    def steps(self, team: Team, cold: bool, part: range | None = None) -> list[Step]:
        """`cold`: no cache holds the data yet. `part`: only these iterations of the one region."""
        parts = [part or range(region.counts.profile.trips) for region in self.regions]
        pairs = list(zip(self.regions, parts, strict=True))
        call = []
        for region, iterations in pairs:
            reuse = region.reuse(streaming_sites(region, team, len(iterations)))
            call.append(Runs(region.counts, reuse, reuse.footprints(len(iterations))))
        steps, exact = [], None
        if self._simulate and team.exact_caches:
            stores = (s for runs in call for group in runs.reuse.streamed for s in group.streams)
            exact = self._simulate(team, frozenset(s.access.site for s in stores))[not cold]
        pasts = histories(call, cold, team.machine.line_size)
        for (region, iterations), runs, past in zip(pairs, call, pasts, strict=True):
            for repeats, estimated in past:
                history = replace(estimated, exact=exact)
                shares = region.shares(team, iterations, runs.reuse, history)
                work = region.work(team, shares, runs.reuse, history)
                steps.append(Step(work, repeats, shares.tallies.sum(axis=0)))
        return steps

    def run(
        self, device: Device, steps: list[Step], account: Account
    ) -> Generator[simpy.Event, Any, None]:
        """A SimPy process for the steps."""
        for step in steps:
            work, region = step.work, step.work.loops[0]
            barriers = step.repeats * 2 * work.team.barrier * is_parallel(region)
            yield from timed(device, work, step.repeats, account, barriers)
            account.add_tallies(
                self.plan, self.plan.outline.regions[region], step.repeats * step.tallies
            )

    def alone(self, team: Team, cold: bool) -> tuple[float, Account]:
        """The seconds of the whole call on a processor that does nothing else."""
        return self._alone(team, self.steps(team, cold), Account())

    def _cold_and_warm(self, team: Team, brief: bool) -> tuple[tuple[float, Account], ...]:
        steps = self.steps(team, cold=False)
        warm = self._alone(team, steps, Account(is_brief=brief))
        if all(step.work.is_cold for step in steps):
            return warm, warm
        return self._alone(team, self.steps(team, cold=True), Account(is_brief=brief)), warm

    def _alone(self, team: Team, steps: list[Step], account: Account) -> tuple[float, Account]:
        env = simpy.Environment(self.frame_seconds(account))
        env.run(env.process(self.run(Device(env, team.machine), steps, account)))
        return float(env.now), account

    @cached_property
    def _frame(self) -> Array:
        machine = self.plan.machine
        cycles = self.plan.vector_code.cycles * machine.core.issue_gap
        return np.asarray(self.counts.frame[:, Tally.SCALAR] * cycles / machine.clock)

    def frame_seconds(self, account: Account) -> float:
        """Charges the code outside the regions, which one thread runs with its data at hand."""
        plan, machine, seconds = self.plan, self.plan.machine, self._frame
        for segment in plan.outline.segments:
            if segment.loops and segment.region is None:
                account.loops.update({segment.loops[-1]: float(seconds[segment.number])})
        account.traffic.update(dict.fromkeys([*list(machine.caches)[1:], *machine.memories], 0))
        account.causes.update({"issue": float(seconds.sum())})
        account.add_tallies(plan, slice(None), self.counts.frame)
        return float(seconds.sum())
