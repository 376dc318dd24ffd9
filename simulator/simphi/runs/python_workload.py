"""A Python workload's way through the layers: compile, count, place, time and check."""

from dataclasses import replace
from typing import Any

from simphi.cost.issue import Column
from simphi.diagnostics import ProgramError
from simphi.execute import summary
from simphi.execute.kernel.compiler import Compiler
from simphi.execute.kernel.surveyor import Surveyor
from simphi.offload.teams import Teams
from simphi.result.record import Check, Result
from simphi.runs.checking import Checked, check_values, over_budget
from simphi.runs.edit import Edit
from simphi.runs.evidence import Evidence
from simphi.runs.host_program import run_program
from simphi.runs.native_kernel import NativeRun
from simphi.runs.offloaded_kernel import OffloadedRun
from simphi.runs.problem import Problem
from simphi.runs.setup import blank_result, teams_of
from simphi.scenario.scenario import Scenario
from simphi.scenario.workload import Workload
from simphi.timing.caveats import caveats

_PROBLEMS_KEPT = 64
_BYTES_KEPT = 2**30  # of their arrays


class PythonSimulator:
    """Keeps what it has compiled, counted and checked, for the next point of a sweep."""

    def __init__(self, evidence: Evidence | None, edit: Edit | None, brief: bool) -> None:
        self._brief = brief
        self._evidence, self._edit = evidence, edit or Edit()
        self._compiler = Compiler(self._edit.kernel)
        self._problems: dict[tuple[Any, str], Problem] = {}

    def run(self, scenario: Scenario, workload: Workload) -> Result:
        teams = teams_of(scenario, bool(scenario.settings.offload or workload.is_program))
        blank = blank_result(scenario, teams)
        if workload.is_program:
            result = run_program(
                scenario, workload, teams, self._compiler, blank, self._evidence, self._edit
            )
        else:
            try:
                result = self._run_kernel(scenario, teams, blank)
            except ProgramError as error:
                result = replace(blank, diagnostics=(error.diagnostic,))
        return replace(result, diagnostics=blank.diagnostics + result.diagnostics)

    def _run_kernel(self, scenario: Scenario, teams: Teams, blank: Result) -> Result:
        settings = scenario.settings
        problem = self._problem(scenario, settings.params)
        compiled = problem.compiled(scenario.machine, settings.simd)
        run = _runner(problem, scenario, teams, self._brief)
        model, calls = problem.model(compiled), run.time(settings.repeat)
        checked = self._check(scenario, problem, run)
        if self._evidence:
            self._evidence.accounts.append(calls.account)
            self._evidence.arguments = problem.arguments(compiled)
            Surveyor(self._evidence.recordings).record(
                compiled, problem.arguments(compiled), run.cut
            )
        plan, counts = compiled.plan, model.counts
        return replace(
            calls.applied_to(blank, scenario.machine),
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

    def _check(self, scenario: Scenario, timed: Problem, run: NativeRun | OffloadedRun) -> Checked:
        """Threads change no value but by rounding, so a sweep over them checks the default team."""
        settings = scenario.settings
        if settings.check is False:
            return Checked(Check("skipped", "The scenario says `check: false`."))
        smaller = settings.check if isinstance(settings.check, dict) else {}
        problem = self._problem(scenario, settings.params | smaller)
        compiled = problem.compiled(scenario.machine, settings.simd)
        if skipped := over_budget(problem, compiled):
            return skipped
        team = _unswept_team(scenario)
        key = compiled, settings.offload, repr(team)
        checked: Checked | None = problem.checks.get(key)
        if checked is None:
            if problem is not timed or scenario.swept:
                usual = replace(scenario, settings=settings.model_copy(update=team))
                run = _runner(problem, usual, teams_of(usual, bool(settings.offload)))
            checked = check_values(problem, compiled, run.execute)
            problem.checks[key] = replace(checked, arrays={})
        return checked if problem is timed else replace(checked, value=None, arrays={})

    def _problem(self, scenario: Scenario, params: dict[str, Any]) -> Problem:
        assert isinstance(scenario.workload, Workload)
        key = scenario.workload, repr(sorted(params.items()))
        problem = self._problems.pop(key, None) or Problem(
            scenario.workload, params, self._compiler, self._edit
        )
        self._problems[key] = problem
        while len(kept := self._problems) > 2 and (
            len(kept) > _PROBLEMS_KEPT or sum(x.held_bytes for x in kept.values()) > _BYTES_KEPT
        ):
            del kept[next(iter(kept))]
        return problem


def _unswept_team(scenario: Scenario) -> dict[str, Any]:
    """The settings that decide which thread runs what, with defaults for those that are swept."""
    settings, swept = scenario.settings, scenario.swept
    env = {name: text for name, text in settings.env.items() if f"env.{name}" not in swept}
    keys = "threads", "affinity", "schedule"
    return {key: None if key in swept else getattr(settings, key) for key in keys} | {"env": env}


def _runner(
    problem: Problem, scenario: Scenario, teams: Teams, brief: bool = False
) -> NativeRun | OffloadedRun:
    compiled = problem.compiled(scenario.machine, scenario.settings.simd)
    if scenario.settings.offload:
        return OffloadedRun(problem, compiled, teams, scenario)
    return NativeRun(problem, compiled, teams, brief)
