"""Builds the `Result` of every kind of run: a kernel, an `offload:` block, a host program or C.

`blank_result` has what is known before anything runs, and is all that a run which stops at a fault
gets. `timed_result` adds what follows from the timer's accounts.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from simphi.diagnostics import Diagnostic
from simphi.ir.program import LIBRARY_FILE
from simphi.ir.types import Type
from simphi.libc import source_of
from simphi.machine.schedule import Schedule
from simphi.machine.schema import Machine
from simphi.offload.teams import Teams
from simphi.result import assumptions
from simphi.result.call_graph import CallGraph
from simphi.result.functions import function_reports
from simphi.result.loops import loop_reports
from simphi.result.record import (
    Assumption,
    Check,
    LoopReport,
    OffloadReport,
    Result,
    ThreadPlacement,
)
from simphi.result.roofs import roofs
from simphi.result.time_split import offload_bound
from simphi.result.uncertainty import kinds_of, measured_ranges, uncertainty
from simphi.result.unmeasured import with_unmeasured
from simphi.scenario.scenario import Scenario
from simphi.timing.account import Account
from simphi.trace.calls import CallsMade
from simphi.trace.counts import Source


class Times(NamedTuple):
    """Seconds: of all calls, of the first, of the last, and of a warm one."""

    total: float
    first: float
    last: float
    warm: float


class Amounts(NamedTuple):
    """The work of one call, and where its counts came from."""

    flops: int
    bytes: int
    source: Source


class Side(NamedTuple):
    """The work of the device or of its host, and the teams that it had."""

    account: Account
    teams: Teams


@dataclass(frozen=True)
class Timed:
    """What a run hands over. The accounts and the timeline are a warm call's, or a program's."""

    times: Times
    amounts: Amounts
    device: Side  # the scenario's machine
    host: Side | None = None  # if the device is a card
    offload: OffloadReport = field(default_factory=OffloadReport)
    calls: CallsMade | None = None  # of a program
    diagnostics: tuple[Diagnostic, ...] = ()
    first_traffic: Mapping[str, float] | None = None  # of a kernel's first call

    @property
    def sides(self) -> list[Side]:
        return [self.device, self.host] if self.host else [self.device]

    @property
    def shown(self) -> Side:
        """The device, unless the host has done all the work."""
        is_idle = not self.device.account.tallies
        return self.host if self.host and self.host.account.tallies and is_idle else self.device


def blank_result(scenario: Scenario, teams: Teams) -> Result:
    teams = teams.on_card(0) if teams.offload else teams
    return Result(
        workload=scenario.workload.name,
        machine=scenario.machine.name,
        memory=teams.team(0).memory.mode,
        repeat=scenario.settings.repeat,
        time_s=None,
        first_call_s=None,
        last_call_s=None,
        warm_call_s=None,
        flops=None,
        bytes=None,
        bound=None,
        counts=None,
        placement=_placement(teams, None, teams.default_schedule()),
        check=Check("skipped", "The program stopped at a fault."),
        diagnostics=teams.placement().diagnostics,
    )


def timed_result(blank: Result, timed: Timed, knows_compiler: bool) -> Result:
    """A brief account gives a result without loops, functions and roofs, as a sweep wants."""
    machine, (account, teams) = timed.device.teams.machine, timed.shown
    kinds = kinds_of(((x.account, x.teams.machine) for x in timed.sides), timed.offload.split)
    result = replace(
        blank,
        time_s=float(timed.times.total),
        first_call_s=float(timed.times.first),
        last_call_s=float(timed.times.last),
        warm_call_s=float(timed.times.warm),
        flops=timed.amounts.flops,
        bytes=timed.amounts.bytes,
        counts=timed.amounts.source,
        memory=timed.device.account.mode or blank.memory,
        bound=_bound(timed),
        placement=_team_that_ran(account, teams) or blank.placement,
        traffic=_in_bytes(account.traffic),
        first_call_traffic=_in_bytes(timed.first_traffic or account.traffic),
        offload=timed.offload,
        assumptions=tuple(dict.fromkeys(_assumptions(timed, machine))),
        uncertainty=uncertainty(kinds, knows_compiler, measured_ranges()),
        diagnostics=(*blank.diagnostics, *timed.diagnostics),
    )
    if account.is_brief:
        return result
    cores = (result if teams.machine is machine else blank).placement.cores
    graph = timed.calls and CallGraph([side.account for side in timed.sides], timed.calls)
    functions = function_reports(graph, timed.calls) if graph and timed.calls else ()
    kinds, notes = with_unmeasured(kinds, functions)
    return replace(
        result,
        loops=_loops(timed, machine),
        functions=functions,
        uncertainty=uncertainty(kinds, knows_compiler, measured_ranges()),
        diagnostics=(*result.diagnostics, *notes),
        placement=replace(result.placement, busy=_busy(account, teams.machine)),
        roofs=roofs(machine, cores, _element_size(account), bool(timed.offload.cards)),
    )


def _in_bytes(traffic: Mapping[str, float]) -> dict[str, int]:
    return {name: round(size) for name, size in traffic.items()}


def _bound(timed: Timed) -> str:
    account, link = timed.device.account, timed.device.teams.machine.link
    if timed.host and link:
        return offload_bound(timed.offload.timeline, account, link.duplex)
    return account.bound


def _team_that_ran(account: Account, teams: Teams) -> ThreadPlacement | None:
    if not (ran := account.teams):
        return None
    threads, schedule = max(ran, key=lambda team: (team[0] > 1, ran[team]))
    is_default = threads == len(teams.placement().cores)
    return _placement(teams, None if is_default else threads, schedule)


def _placement(teams: Teams, threads: int | None, schedule: Schedule) -> ThreadPlacement:
    placement, machine = teams.placement(threads), teams.machine
    return ThreadPlacement(
        placement.cores, placement.affinity, str(schedule), machine.cores, machine.cores_per_tile
    )


def _loops(timed: Timed, machine: Machine) -> tuple[LoopReport, ...]:
    """A loop that ran on both sides has a report for each."""
    made = timed.calls or CallsMade()
    loops = [x for side in timed.sides for x in loop_reports(side.account, made, machine)]
    ran = {(loop.file, loop.line) for loop in loops if loop.time_s}
    idle = {(loop.file, loop.line, loop.depth): loop for loop in reversed(loops) if not loop.time_s}
    on_one_side = len({loop.on_host for loop in loops}) < 2

    def is_worth_showing(loop: LoopReport) -> bool:
        """The library's loops are, if they were inlined at a line of the user's and took time.

        Those that only seed its random numbers are not.
        """
        if loop.file == LIBRARY_FILE or source_of(loop.function) == source_of("rand"):
            return False
        if loop.time_s or (
            made.functions and (source_of(loop.function) or loop.function.startswith("std"))
        ):
            return bool(loop.time_s)
        has_twin = (loop.file, loop.line) in ran or idle[loop.file, loop.line, loop.depth] != loop
        return on_one_side or not has_twin

    shown = list(filter(is_worth_showing, loops))
    return tuple(sorted(shown, key=lambda x: (x.file, x.line)) if made.functions else shown)


def _assumptions(timed: Timed, machine: Machine) -> Iterator[Assumption]:
    split = timed.offload.split
    seconds = timed.times.warm if split else timed.device.account.causes.total()
    yield from assumptions.of_offload(split, machine, seconds)
    for account, teams in timed.sides:
        prefix = "" if teams.machine is machine else "host."
        yield from assumptions.of_work(account, teams.machine, seconds, prefix)


def _busy(account: Account, machine: Machine) -> tuple[float, ...]:
    shares = np.minimum(account.cores / (account.causes.total() or 1), 1).round(4)
    return (*shares.tolist(), *[0.0] * (machine.cores - len(shares)))


def _element_size(account: Account) -> int:
    """4 if any floating-point work is in float32, whose roofs are the higher."""
    kinds = (
        node.element
        for plan in account.tallies
        for node, kind in plan.scalar_code.kinds.items()
        if node.depth and kind in ("arithmetic", "fma")
    )
    return 4 if Type.F32 in kinds else 8
