"""A Python host program, from its scenario to its result."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from simphi.diagnostics import ProgramError, refusal
from simphi.execute.compiler import Compiler
from simphi.offload.python.host import Host
from simphi.offload.python.kernels import Kernels, Totals
from simphi.offload.python.session import Session
from simphi.offload.runtime import Runtime
from simphi.offload.teams import Teams
from simphi.study.calls import Calls
from simphi.study.loops import loop_reports
from simphi.study.offload_report import offload_bound, split_time, start_up_in_the_way, unprofitable
from simphi.study.result import Check, OffloadReport, Result
from simphi.study.scenario import Scenario
from simphi.study.user_code import beside
from simphi.study.workload import python_function


def run_program(scenario: Scenario, teams: Teams, compiler: Compiler, blank: Result) -> Result:
    """A program that stops at a fault has no figures, but keeps its output and its timeline."""
    settings, workload = scenario.settings, scenario.workload
    _refuse_kernel_settings(scenario)
    runtime = Runtime(teams)
    journal, params = runtime.journal, workload.arguments(settings.params)
    kernels = Kernels(compiler, settings.simd, settings.check is True, runtime.host_teams, journal)
    session = Session(runtime, kernels, python_function(workload.function))
    try:
        with beside(Path(workload.position.file)):
            value = session.run(Host(session, settings.argv, settings.env), **params)
    except ProgramError as error:
        journal.report(error.diagnostic)
        result = replace(blank, offload=_offload_report(runtime, None))
    else:
        result = _finished(scenario, runtime, kernels.totals, blank, value)
    diagnostics = (*journal.diagnostics.values(), *result.diagnostics)
    return replace(
        result, diagnostics=diagnostics, stdout=journal.output.getvalue(), is_program=True
    )


def _refuse_kernel_settings(scenario: Scenario) -> None:
    settings = scenario.settings
    misplaced = {
        "offload": (settings.offload, "says for itself what to offload"),
        "repeat": (settings.repeat > 1, "runs once: put the loop in main()"),
        "check": (isinstance(settings.check, dict), "is checked at the size that it runs at"),
    }
    for key, (given, reason) in misplaced.items():
        if given:
            message = f"A host program {reason}. Remove `{key}`."
            raise refusal("not-for-programs", scenario.position(key), message)


def _finished(
    scenario: Scenario, runtime: Runtime, totals: Totals, blank: Result, value: Any
) -> Result:
    journal, link = runtime.journal, scenario.machine.link
    report = _offload_report(runtime, totals.host_only)
    total = max((span.end_s for span in journal.spans), default=0.0)
    on_cards = bool(journal.card_work.tallies)
    assert report.split
    calls = Calls(
        total=total,
        first=total,
        last=total,
        warm=max(total - report.split.startup_s, 0),
        bound=offload_bound(journal.spans, journal.card_work, bool(link and link.duplex)),
        account=journal.card_work if on_cards else journal.host_work,
        offload=report,
    )
    result = calls.applied_to(blank)
    seen = {(loop.file, loop.line) for loop in result.loops}
    host_loops = [x for x in loop_reports(journal.host_work) if (x.file, x.line) not in seen]
    position = scenario.workload.position
    return replace(
        result,
        memory=totals.memory or blank.memory,
        flops=totals.flops,
        bytes=totals.bytes,
        counts=totals.source,
        check=_check(totals, scenario),
        loops=(*result.loops, *host_loops),
        diagnostics=(
            *start_up_in_the_way(journal.spans, position),
            *unprofitable(journal.spans, report.host_only_s, position),
        ),
        value=value,
    )


def _offload_report(runtime: Runtime, host_only: float | None) -> OffloadReport:
    journal = runtime.journal
    cards = sum(bool(card.queues) for card in runtime.cards)
    end = max((span.end_s for span in journal.spans), default=0.0)
    return OffloadReport(
        to_card_bytes=journal.moved["to"],
        to_host_bytes=journal.moved["from"],
        cards=cards,
        host_only_s=host_only if cards and host_only else None,
        split=split_time(journal.spans, end),
        timeline=tuple(journal.spans),
    )


def _check(totals: Totals, scenario: Scenario) -> Check:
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
