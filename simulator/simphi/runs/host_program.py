"""Runs a Python host program on the offload runtime, and sums up the checks of its kernels."""

from pathlib import Path

from simphi.diagnostics import ProgramError
from simphi.execute.kernel.compiler import Compiled, Compiler, Function
from simphi.execute.kernel.surveyor import Surveyor
from simphi.execute.memory.allocation import Arguments
from simphi.machine.schema import Machine
from simphi.offload.runtime import Runtime
from simphi.offload.tape import notice
from simphi.offload.teams import Teams
from simphi.result.builder import Amounts
from simphi.result.record import Check
from simphi.runs.edit import Edit
from simphi.runs.evidence import Evidence
from simphi.runs.programs import Finished, Ran
from simphi.runtime.python.host import Host
from simphi.runtime.python.kernels import Kernels, KernelTotals
from simphi.runtime.python.session import Session
from simphi.scenario.scenario import Scenario
from simphi.scenario.user_code import beside
from simphi.scenario.workload import Workload, python_function


def run_program(
    scenario: Scenario,
    workload: Workload,
    teams: Teams,
    compiler: Compiler,
    evidence: Evidence | None,
    edit: Edit,
    is_taped: bool,
) -> Ran:
    """A program that stops at a fault has no figures, but keeps its output and its timeline."""
    settings, runtime = scenario.settings, Runtime(teams, is_taped=is_taped)
    runtime.revise = edit.requests(runtime)
    journal, params = runtime.journal, workload.arguments(settings.params)

    def compile(function: Function, arguments: Arguments, machine: Machine) -> Compiled:
        return compiler.compile(function, arguments, scenario.built(machine), settings.simd)

    kernels = Kernels(compile, settings.check is True, runtime.host_teams, journal)
    if evidence:
        kernels.surveyor = Surveyor(evidence.recordings)
        evidence.accounts += journal.card_work, journal.host_work
        evidence.clauses = runtime.contents.clauses.uses
        evidence.stepper = runtime.record_steps() if runtime.cards else None
    session = Session(runtime, kernels, python_function(workload.function))
    try:
        with beside(Path(workload.position.file)):
            value = session.run(Host(session, settings.argv, settings.env), **params)
    except ProgramError as error:
        journal.report(error.diagnostic)
        return Ran(runtime, None)
    totals = kernels.totals
    if totals.asks_for_memory:
        notice(runtime.env)
    amounts, check = Amounts(totals.flops, totals.bytes, totals.source), _check(totals, scenario)
    return Ran(runtime, Finished(amounts, check, value=value, host_only=totals.host_only))


def _check(totals: KernelTotals, scenario: Scenario) -> Check:
    """Each call of a kernel is compared with numba's, on the bytes that it was given."""
    comparisons = totals.comparisons
    if not comparisons:
        if not scenario.settings.check:
            return Check("skipped", "The scenario says `check: false`.")
        return Check("skipped", "The program ran no kernel that is small enough to check.")
    params = scenario.workload.defaults | scenario.settings.params
    elements = sum(comparison.elements for comparison in comparisons)
    error = max(comparison.max_error or 0 for comparison in comparisons)
    if wrong := [comparison for comparison in comparisons if not comparison.matches]:
        return Check("mismatch", wrong[0].detail, params, elements, error)
    detail = f"{len(comparisons):,} of {totals.calls:,} kernel calls were compared with numba."
    return Check("match", detail, params, elements, error)
