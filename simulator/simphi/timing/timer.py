"""The timer of one processor, which turns every trace into simulated time.

It works in two passes. Planning goes through the records in their order, and settles what each
finds in the caches. Running then hands the stages to the device, where they share the cores and the
memory with whatever else goes on, and enters their time in an account.
"""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from math import ceil
from typing import Any

import numpy as np
import simpy

from simphi.machine.schema import Machine
from simphi.timing.account import Account
from simphi.timing.cache.residency import Piece
from simphi.timing.core.device import Device
from simphi.timing.core.work import Effect
from simphi.timing.in_order import InOrder, Sequential
from simphi.timing.models import Models
from simphi.timing.stages import Pause, PlannedStage, Stage
from simphi.timing.state import TeamFor, TimerState
from simphi.timing.together import together
from simphi.trace.records import Barrier, Pool, Record, RegionRun, SideBySide
from simphi.trace.serial import SerialWork

Process = Generator[simpy.Event, Any, Any]


class ProcessorTimer:
    """For the host, for one card, or for a machine that runs the workload by itself."""

    def __init__(self, env: simpy.Environment, machine: Machine, models: Models) -> None:
        self.env, self.device = env, Device(env, machine)
        self.state = TimerState(machine, models)
        self._no_traffic = dict.fromkeys([*list(machine.caches)[1:], *machine.memories], 0)

    def uncache(self, start: int, stop: int) -> None:
        """Takes the lines at these addresses out of every cache."""
        self.state.residency.remove(Piece(start, stop))

    def plan(self, trace: Iterable[Record], team_for: TeamFor) -> list[PlannedStage]:
        """The caches are afterwards as the trace leaves them, whether it is run or not."""
        stages: list[PlannedStage] = []
        barriers: dict[tuple[object, int], list[Barrier]] = {}
        others: list[Record] = []
        for record in trace:
            if isinstance(record, Barrier):
                barriers.setdefault((record.plan, record.threads), []).append(record)
            else:
                others.append(record)
        for is_sequential, group in groupby(others, lambda x: isinstance(x, Sequential)):
            records: list[Any] = list(group)
            if is_sequential:
                stages += InOrder(self.state, team_for).plan(records)
            else:
                stages += (stage for record in records for stage in self._of_team(record, team_for))
        if faults := self.state.first_touches.take():
            pause = Pause("overhead", faults, effects={Effect.PAGE_FAULTS: sum(faults.values())})
            stages.insert(0, partial(Stage, team_for(1), (), [pause]))
        return stages + [partial(_barriers, alike, team_for) for alike in barriers.values()]

    def _of_team(self, record: SideBySide | Pool, team_for: TeamFor) -> list[PlannedStage]:
        team = team_for(record.threads)
        if isinstance(record, SideBySide):
            return [together(self.state, team, record.numbers, record.members)]
        numbers = np.arange(ceil(record.width))
        parts = np.minimum(record.width - numbers, 1) / record.width
        stages = [
            together(self.state, team, tuple(numbers.tolist()), record.members, parts, record.tasks)
        ]
        if record.tasks:
            seconds = record.tasks * team.machine.openmp.core_to_core / record.width
            handing_out = Pause("overhead", {_busiest_function(record): seconds})
            stages.append(partial(Stage, team, (), [handing_out]))
        return [partial(_of_tasks, stage) for stage in stages] if record.tasks else stages

    def run(self, stages: Iterable[Stage], account: Account) -> Process:
        """A SimPy process. It returns by how long each thread of the last stage led the slowest."""
        leads: Any = 0.0
        account.traffic.add(self._no_traffic)
        for stage in stages:
            began, pauses = self.env.now, list(stage.pauses)
            if steps := stage.steps:
                outcomes = yield self.device.run([(step.work, step.repeats) for step in steps])
                ends = sum(outcome.ends for outcome in outcomes)
                seconds = outcomes[0].seconds if len(steps) == 1 else self.env.now - began
                account.add_steps(steps, outcomes, seconds)
                least = sum(step.repeats * step.work.least + step.least for step in steps)
                waiting = sum(step.overhead for step in steps) + max(least - seconds, 0)
                waits_most = max(steps, key=lambda step: step.overhead + step.least)
                note = waits_most.if_contended if waits_most.least > seconds else None
                pauses.append(Pause("overhead", {waits_most.work.owners[0]: waiting}, note=note))
                leads = seconds - ends
            for pause in pauses:
                account.add_pause(pause)
                if pause.note:
                    self.state.contended[pause.note] += sum(pause.seconds.values())
                leads = leads if pause.ends is None else pause.ends.max() - pause.ends
            yield self.env.timeout(sum(sum(pause.seconds.values()) for pause in pauses))
            for tallied in stage.tallied:
                account.add_tallies(tallied)
            team = stage.team
            account.teams[len(team.cores), team.schedule] += self.env.now - began
            account.effects[Effect.TASKS] += stage.is_of_tasks * (self.env.now - began)
            account.mode = team.memory.mode
        return leads


def _barriers(alike: Sequence[Barrier], team_for: TeamFor) -> Stage:
    team = team_for(alike[0].threads)
    return Stage(
        team, (), [Pause("overhead", {alike[0].plan: sum(x.times for x in alike) * team.barrier})]
    )


def _of_tasks(planned: PlannedStage) -> Stage:
    return replace(planned(), is_of_tasks=True)


def _busiest_function(pool: Pool) -> Any:
    """The one that is charged for handing out the pool's tasks."""
    record = max(
        (record for records in pool.members for record in records),
        key=lambda record: (isinstance(record, SerialWork), np.asarray(record.tallies).sum()),
    )
    if isinstance(record, RegionRun):
        return record.plan
    busiest = int(np.searchsorted(record.code.starts, record.tallies.argmax(), "right"))
    return record.code.plans[busiest - 1]
