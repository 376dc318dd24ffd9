"""What Python host programs and C programs have in common: from their runtime to their result.

In a sweep, a program's run is taped. A later point that differs only in what the program cannot
notice plays that tape on its own machine, and gets the result that a run would have given.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from simphi.diagnostics import Diagnostic, InputError, refusal
from simphi.offload.runtime import Runtime
from simphi.offload.tape import OrderChanged, Tape, play
from simphi.offload.teams import Teams
from simphi.result.builder import Amounts, Side, Timed, Times, timed_result
from simphi.result.record import Check, OffloadReport, Result
from simphi.result.time_split import split_time, start_up_in_the_way, unprofitable
from simphi.result.unmeasured import has_unmeasured
from simphi.runs.retiming import can_replay, what_it_can_notice
from simphi.scenario.scenario import Scenario
from simphi.trace.calls import CallsMade

_RUNS_KEPT = 16


@dataclass(frozen=True)
class Finished:
    """What a program that ran to its end has found, other than times."""

    amounts: Amounts
    check: Check
    calls: CallsMade = field(default_factory=CallsMade)
    value: Any = None
    host_only: float | None = None  # seconds, had the host run its kernels


@dataclass(frozen=True)
class Ran:
    """A program's run."""

    runtime: Runtime
    finished: Finished | None  # None: it stopped at a fault
    diagnostics: tuple[Diagnostic, ...] = ()  # other than the journal's
    is_native: bool = False  # it has no offloads, and runs on the device itself


class ProgramTimer:
    """Gives a program's result from a run of it, or from the tape of an earlier run."""

    def __init__(self, brief: bool) -> None:
        self._brief = brief
        self._taped: dict[object, Ran] = {}

    def result(
        self, scenario: Scenario, teams: Teams, blank: Result, run: Callable[[bool], Ran]
    ) -> Result:
        """`run` runs the program, on a tape if its argument says so."""
        key = what_it_can_notice(scenario, teams) if scenario.swept else None
        if (ran := self._taped.get(key)) and (again := self._replayed(ran, teams)):
            return self._result(scenario, blank, ran, again)
        ran = run(key is not None)
        if key is not None and ran.finished:
            self._taped = dict([*self._taped.items()][1 - _RUNS_KEPT :]) | {key: ran}
        return self._result(scenario, blank, ran, ran.runtime)

    def _replayed(self, ran: Ran, teams: Teams) -> Runtime | None:
        tape = ran.runtime.env
        assert isinstance(tape, Tape) and ran.finished
        runtime = Runtime(teams, ran.runtime.models, ran.is_native)
        if not can_replay(ran.runtime, runtime):
            return None
        runtime.journal.be_brief(self._brief and not has_unmeasured(ran.finished.calls))
        try:
            play(tape.entries, runtime.env, runtime.processors)
        except (OrderChanged, InputError):
            return None
        return runtime

    def _result(self, scenario: Scenario, blank: Result, ran: Ran, timed: Runtime) -> Result:
        """`timed` is the runtime that has the times: the run's own, or one that played its tape."""
        journal, finished = ran.runtime.journal, ran.finished
        report = _offload_report(ran.runtime, timed, finished.host_only if finished else None)
        known = replace(
            blank,
            diagnostics=(
                *blank.diagnostics,
                *ran.diagnostics,
                *journal.diagnostics.values(),
                *(x for processor in timed.processors for x in processor.diagnostics()),
            ),
            offload=OffloadReport() if ran.is_native else report,
            stdout=journal.output.getvalue(),
            stderr=journal.errors.getvalue(),
            is_program=True,
        )
        if not finished:
            return known
        assert report.split
        total, spans, position = timed.journal.length, report.timeline, scenario.workload.position
        host = Side(timed.journal.host_work, timed.host_teams)
        has_host = timed.host_teams is not timed.teams
        card_teams = timed.cards[0].teams if timed.cards else timed.teams
        return timed_result(
            replace(known, check=finished.check, value=finished.value),
            Timed(
                Times(total, total, total, max(total - report.split.startup_s, 0)),
                finished.amounts,
                Side(timed.journal.card_work, card_teams) if has_host else host,
                host if has_host else None,
                known.offload,
                finished.calls,
                (
                    *start_up_in_the_way(spans, position),
                    *unprofitable(spans, report.host_only_s, position),
                ),
            ),
            bool(scenario.settings.compiler),
        )


def refuse_kernel_settings(scenario: Scenario) -> None:
    settings = scenario.settings
    misplaced = {
        "offload": (settings.offload, "says for itself what to offload"),
        "repeat": (settings.repeat > 1, "runs once: put the loop in main()"),
        "check": (isinstance(settings.check, dict), "is checked at the size that it runs at"),
    }
    for key, (given, reason) in misplaced.items():
        if given:
            message = f"A program {reason}. Remove `{key}`."
            raise refusal("not-for-programs", scenario.position(key), message)


def _offload_report(ran: Runtime, timed: Runtime, host_only: float | None) -> OffloadReport:
    cards, journal = sum(card.is_used for card in ran.cards), timed.journal
    return OffloadReport(
        to_card_bytes=ran.journal.moved["to"],
        to_host_bytes=ran.journal.moved["from"],
        cards=cards,
        host_only_s=host_only if cards and host_only else None,
        split=split_time(journal.spans, journal.length),
        timeline=tuple(journal.spans),
        hazards=tuple(ran.journal.hazards),
    )
