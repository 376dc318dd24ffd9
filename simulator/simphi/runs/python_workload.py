"""Takes a Python workload from its scenario to its result.

A kernel is compiled, counted, timed and then checked against numba, either on the device itself or
under an `offload:` block. A host program goes to `host_program`.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from simphi.diagnostics import Diagnostic, ProgramError, refusal
from simphi.execute import summary
from simphi.execute.kernel.compiler import Compiled, Compiler
from simphi.execute.kernel.surveyor import Surveyor
from simphi.offload.teams import Teams
from simphi.result.builder import blank_result, timed_result
from simphi.result.record import Check, Result
from simphi.runs.checking import Checked, check_values, over_budget
from simphi.runs.edit import Edit
from simphi.runs.evidence import Evidence
from simphi.runs.host_program import run_program
from simphi.runs.native_kernel import NativeRun
from simphi.runs.offloaded_kernel import OffloadedRun
from simphi.runs.problem import Problem
from simphi.runs.programs import ProgramTimer, refuse_kernel_settings
from simphi.runs.setup import teams_of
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
        self._programs = ProgramTimer(brief)
        self._problems: dict[tuple[Any, str], Problem] = {}

    def run(self, scenario: Scenario, workload: Workload) -> Result:
        while self._compiler.learns((result := self._run(scenario, workload)).diagnostics):
            self._programs, self._problems = ProgramTimer(self._brief), {}
            if self._evidence:
                self._evidence.clear()
        return replace(
            result, diagnostics=(*result.diagnostics, *_ignored_keys(scenario, workload))
        )

    def _run(self, scenario: Scenario, workload: Workload) -> Result:
        for key in (x for x in ("stdin", "noise") if getattr(scenario.settings, x)):
            message = f"Only a program in C, C++ or Fortran has `{key}`. Remove it."
            raise refusal("only-for-c", scenario.position(key), message)
        teams = teams_of(scenario, bool(scenario.settings.offload or workload.is_program))
        blank = blank_result(scenario, teams)
        if workload.is_program:
            refuse_kernel_settings(scenario)
            run = partial(
                run_program, scenario, workload, teams, self._compiler, self._evidence, self._edit
            )
            return self._programs.result(scenario, teams, blank, run)
        try:
            return self._run_kernel(scenario, teams, blank)
        except ProgramError as error:
            return replace(blank, diagnostics=(*blank.diagnostics, error.diagnostic))

    def _run_kernel(self, scenario: Scenario, teams: Teams, blank: Result) -> Result:
        settings = scenario.settings
        problem = self._problem(scenario, settings.params)
        compiled = _compiled(problem, scenario, teams)
        run = _runner(problem, scenario, teams, self._brief)
        plan, counts = compiled.plan, problem.counted(compiled).counts
        notes = tuple(caveats(counts, run.team))
        timed, checked = run.time(settings.repeat), self._check(scenario, problem, run)
        if self._evidence:
            self._evidence.accounts += (side.account for side in timed.sides)
            self._evidence.arguments = problem.arguments(compiled)
            Surveyor(self._evidence.recordings).record(
                compiled, problem.arguments(compiled), run.cut
            )
        diagnostics = (
            *blank.diagnostics,
            *summary.proved_races(plan, counts),
            *checked.diagnostics,
            *compiled.diagnostics,
            *notes,
        )
        known = replace(
            blank,
            check=checked.check,
            diagnostics=diagnostics,
            value=checked.value,
            arrays=checked.arrays,
        )
        return timed_result(known, timed, bool(settings.compiler))

    def _check(self, scenario: Scenario, timed: Problem, run: NativeRun | OffloadedRun) -> Checked:
        """Threads change no value but by rounding, so a sweep over them checks the default team."""
        settings = scenario.settings
        if settings.check is False:
            return Checked(Check("skipped", "The scenario says `check: false`."))
        smaller = settings.check if isinstance(settings.check, dict) else {}
        problem = self._problem(scenario, settings.params | smaller)
        team, usual, teams = _unswept_team(scenario), scenario, run.teams
        if scenario.swept and timed.asks_for_threads:
            usual = replace(scenario, settings=settings.model_copy(update=team))
            teams = teams_of(usual, bool(settings.offload))
        compiled = _compiled(problem, usual, teams)
        if skipped := over_budget(problem, compiled):
            return skipped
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


def _compiled(problem: Problem, scenario: Scenario, teams: Teams) -> Compiled:
    return problem.compiled(scenario.built(scenario.machine), scenario.settings.simd, teams)


def _runner(
    problem: Problem, scenario: Scenario, teams: Teams, brief: bool = False
) -> NativeRun | OffloadedRun:
    compiled = _compiled(problem, scenario, teams)
    if scenario.settings.offload:
        return OffloadedRun(problem, compiled, teams, scenario)
    return NativeRun(problem, compiled, teams, brief)


def _ignored_keys(scenario: Scenario, workload: Workload) -> Iterator[Diagnostic]:
    """A warning for each key that only other kinds of workload heed."""
    for key in ("stack_size", "loop_budget", *["argv"] * (not workload.is_program)):
        if scenario.document.data.get(key):
            takers = "programs" if key == "argv" else "programs in C, C++ and Fortran"
            message = f"`{key}` has no effect here, since only {takers} have it. Remove it."
            yield Diagnostic("setting-ignored", "warning", scenario.position(key), message)
