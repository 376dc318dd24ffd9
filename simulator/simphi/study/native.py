"""A kernel that runs on the device itself, with no host and no link."""

from collections.abc import Generator
from typing import Any

import simpy

from simphi.ir.outline import is_parallel
from simphi.study.calls import Calls
from simphi.timing.call import Account, CallModel
from simphi.timing.device import Device
from simphi.timing.team import Team


def time_native(model: CallModel, team: Team, repeat: int) -> Calls:
    """The first call starts the threads and finds the caches cold. All later ones are alike."""
    (cold, cold_account), (warm, warm_account) = (
        _call(model, team, cold) for cold in (True, False)
    )
    forks = any(is_parallel(region.loop) for region in model.counts.regions)
    first = cold + forks * (len(team.cores) - 1) * team.machine.openmp.thread_start
    return Calls(
        total=first + (repeat - 1) * warm,
        first=first,
        last=warm if repeat > 1 else first,
        warm=warm,
        bound=warm_account.bound,
        account=warm_account if repeat > 1 else cold_account,
    )


def _call(model: CallModel, team: Team, cold: bool) -> tuple[float, Account]:
    env, account = simpy.Environment(), Account()

    def process() -> Generator[simpy.Event, Any, None]:
        yield env.timeout(model.frame_seconds(account))
        yield from model.run(Device(env, team.machine), model.steps(team, cold), account)

    env.run(env.process(process()))
    return float(env.now), account
