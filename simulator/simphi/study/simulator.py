"""A scenario's way through the layers: compile, count, place, time and check."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from simphi.diagnostics import Diagnostic, ProgramError, refusal
from simphi.execute import summary
from simphi.execute.compiler import Compiler
from simphi.offload.environment import Environment
from simphi.offload.teams import Teams
from simphi.study.checking import Checked, check_values, over_budget
from simphi.study.host_program import run_program
from simphi.study.native import NativeRun
from simphi.study.offloaded import OffloadedRun
from simphi.study.problem import Problem
from simphi.study.result import Check, Result, ThreadPlacement
from simphi.study.scenario import Scenario
from simphi.timing.caveats import caveats
from simphi.vectorize.instructions import Column

_PROBLEMS_KEPT = 8  # each may hold large arrays


class Simulator:
    """Keeps what it has compiled, counted and checked, for the next point of a sweep."""

    def __init__(self) -> None:
        self._compiler = Compiler()
        self._problems: dict[tuple[Any, str], Problem] = {}

    def run(self, scenario: Scenario) -> Result:
        teams = _teams(scenario)
        blank = _blank_result(scenario, teams)
        if scenario.workload.is_program:
            result = run_program(scenario, teams, self._compiler, blank)
        else:
            try:
                result = self._run_kernel(scenario, teams, blank)
            except ProgramError as error:
                result = replace(blank, diagnostics=(error.diagnostic,))
        return replace(result, diagnostics=_in_order(blank.diagnostics + result.diagnostics))

    def _run_kernel(self, scenario: Scenario, teams: Teams, blank: Result) -> Result:
        settings = scenario.settings
        problem = self._problem(scenario, settings.params)
        compiled = problem.compiled(scenario.machine, settings.simd)
        run = _runner(problem, scenario, teams)
        model, calls = problem.model(compiled), run.time(settings.repeat)
        checked = self._check(scenario, teams, problem, run)
        plan, counts = compiled.plan, model.counts
        return replace(
            calls.applied_to(blank),
            memory=run.team.memory.mode,
            flops=summary.total(plan, counts.total, Column.FLOPS),
            bytes=summary.total(plan, counts.total, Column.BYTES),
            counts=counts.source,
            check=checked.check,
            diagnostics=(
                *summary.proved_races(plan, counts),
                *checked.diagnostics,
                *compiled.lowered.diagnostics,
                *plan.diagnostics,
                *caveats(model, run.team),
                *calls.diagnostics,
            ),
            value=checked.value,
            arrays=checked.arrays,
        )

    def _check(
        self, scenario: Scenario, teams: Teams, timed: Problem, run: NativeRun | OffloadedRun
    ) -> Checked:
        """Threads change no value but by rounding, so a sweep over them checks its first point."""
        settings = scenario.settings
        if settings.check is False:
            return Checked(Check("skipped", "The scenario says `check: false`."))
        smaller = settings.check if isinstance(settings.check, dict) else {}
        problem = self._problem(scenario, settings.params | smaller)
        compiled = problem.compiled(scenario.machine, settings.simd)
        if skipped := over_budget(problem, compiled):
            return skipped
        key = compiled, settings.offload
        checked: Checked | None = problem.checks.get(key)
        if checked is None:
            run = run if problem is timed else _runner(problem, scenario, teams)
            checked = check_values(problem, compiled, run.execute)
            problem.checks[key] = replace(checked, arrays={})
        return checked if problem is timed else replace(checked, value=None, arrays={})

    def _problem(self, scenario: Scenario, params: dict[str, Any]) -> Problem:
        key = scenario.workload, repr(sorted(params.items()))
        problem = self._problems.pop(key, None) or Problem(
            scenario.workload, params, self._compiler
        )
        self._problems[key] = problem
        if len(self._problems) > _PROBLEMS_KEPT:
            del self._problems[next(iter(self._problems))]
        return problem


def _runner(problem: Problem, scenario: Scenario, teams: Teams) -> NativeRun | OffloadedRun:
    compiled = problem.compiled(scenario.machine, scenario.settings.simd)
    if scenario.settings.offload:
        return OffloadedRun(problem, compiled, teams, scenario)
    return NativeRun(problem, compiled, teams)


def _teams(scenario: Scenario) -> Teams:
    settings, machine = scenario.settings, scenario.machine
    if settings.offload and not machine.link:
        message = f"{machine.name} is no card. Remove `offload`, or use a machine such as knl-pcie."
        raise refusal("no-card", scenario.position("offload"), message)
    return Teams(
        machine,
        Environment(settings.env, scenario.position),
        offload=bool(machine.link and (settings.offload or scenario.workload.is_program)),
        threads=settings.threads,
        affinity=settings.affinity,
        schedule=settings.schedule,
        memory=settings.memory,
        streaming_stores=settings.streaming_stores,
    )


def _blank_result(scenario: Scenario, teams: Teams) -> Result:
    """All that is known before anything runs."""
    teams = teams.on_card(0) if teams.offload else teams
    placement, machine = teams.placement(), scenario.machine
    schedule = str(teams.default_schedule())
    return Result(
        workload=scenario.workload.name,
        machine=machine.name,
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
        placement=ThreadPlacement(placement.cores, placement.affinity, schedule, machine.cores),
        check=Check("skipped", "The program stopped at a fault."),
        diagnostics=placement.diagnostics,
    )


def _in_order(diagnostics: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
    """The gravest first, and of each id only the first at a line."""
    unique: dict[object, Diagnostic] = {}
    for diagnostic in diagnostics:
        unique.setdefault((diagnostic.id, diagnostic.severity, diagnostic.position), diagnostic)
    order = ("error", "warning", "note")
    return tuple(sorted(unique.values(), key=lambda d: (order.index(d.severity), d.position.line)))
