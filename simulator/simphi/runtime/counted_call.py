"""Counts one call of a Python kernel, so that it can be timed on any team of its machine."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import NamedTuple

import simpy

from simphi.diagnostics import Diagnostic
from simphi.execute.kernel.compiler import Compiled
from simphi.execute.memory.allocation import Arguments
from simphi.runtime.exact_caches import exact_call
from simphi.timing.account import Account
from simphi.timing.cache.misses import MissRates
from simphi.timing.caveats import hidden_costs
from simphi.timing.models import Models
from simphi.timing.stages import Stage
from simphi.timing.state import TeamFor
from simphi.timing.streaming import streaming_sites
from simphi.timing.team import Team
from simphi.timing.timer import ProcessorTimer
from simphi.trace.records import Place, Record, runs_in

_TEAMS_KEPT = 512  # for a sweep that comes back to the size of a team


class CountedCall:
    """It holds a call's counts, and gives its trace and its time on an idle processor."""

    def __init__(self, compiled: Compiled, arguments: Callable[[], Arguments]) -> None:
        """`arguments` gives a fresh copy of them."""
        self.plan, self.counts = compiled.plan, compiled.count(arguments())
        self.models = Models(max(_TEAMS_KEPT // max(len(self.counts.regions), 1), 2))
        self._simulated = cache(partial(exact_call, compiled, self.counts, arguments))

    def trace(
        self,
        is_exact: bool,
        arrays: Mapping[str, Place] | None = None,
        threads: int | None = None,
        part: range | None = None,
    ) -> list[Record]:
        """`is_exact`: for the exact cache model. The rest is as for `Counts.trace`."""
        exact = partial(self._exact, threads, part) if is_exact else None
        return self.counts.trace(arrays, threads, part, exact)

    def _exact(
        self, threads: int | None, part: range | None, team_for: TeamFor, _: Team, is_warm: bool
    ) -> MissRates:
        """The whole call goes through the caches, whichever of its regions asks."""
        streamed: set[int] = set()
        for run in runs_in(self.counts.trace(threads=threads)):
            model, trips = self.models.region(self.plan, run.counts), run.counts.profile.trips
            streamed |= streaming_sites(model, team_for(run.threads), len(part) if part else trips)
        return self._simulated(team_for(threads), frozenset(streamed))[is_warm]

    def alone(self, team: Team, is_brief: bool = False, with_cold: bool = True) -> "Calls":
        """Times a call that finds the caches empty, and the warm call after it."""
        timer, teams = (
            ProcessorTimer(simpy.Environment(), team.machine, self.models),
            {None: team, 1: team.members([0])},
        )
        trace = self.trace(team.exact_caches)
        first, second = (timer.plan(trace, teams.__getitem__) for _ in range(2))

        def timed(stages: list[Stage], account: Account) -> float:
            began = timer.env.now
            timer.env.run(timer.env.process(timer.run(stages, account)))
            return float(timer.env.now - began)

        stages, account = [stage() for stage in second], Account(is_brief=is_brief)
        cold = warm = timed(stages, account)
        of_cold = account
        is_cold = all(step.work.is_cold for stage in stages for step in stage.steps)
        if with_cold and (self.counts.made or not is_cold):
            cold = timed([stage() for stage in first], of_cold := Account(is_brief=True))
        return Calls(cold, warm, of_cold.traffic, account, tuple(hidden_costs(timer.state)))


class Calls(NamedTuple):
    """The seconds of a cold call and of a warm one, and where the warm one's went."""

    cold: float
    warm: float
    cold_traffic: Mapping[str, float]
    account: Account
    diagnostics: tuple[Diagnostic, ...]
