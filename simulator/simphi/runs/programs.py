"""What the results of Python host programs and of C programs have in common."""

from dataclasses import replace

from simphi.diagnostics import refusal
from simphi.offload.runtime import Runtime
from simphi.result.calls import Calls
from simphi.result.loops import loop_reports
from simphi.result.record import OffloadReport, Result
from simphi.result.time_split import offload_bound, split_time, start_up_in_the_way, unprofitable
from simphi.scenario.scenario import Scenario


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


def finished(
    scenario: Scenario, runtime: Runtime, blank: Result, host_only: float | None, end_s: float = 0
) -> Result:
    """Its times and loops. `end_s` is when it ended, if that may be after its last span."""
    journal, link = runtime.journal, scenario.machine.link
    report = offload_report(runtime, host_only, end_s)
    total = max([end_s, *(span.end_s for span in journal.spans)])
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
        host_account=journal.host_work,
    )
    result, position = calls.applied_to(blank, scenario.machine), scenario.workload.position
    seen = {(loop.file, loop.line) for loop in result.loops}
    host_loops = [
        x for x in loop_reports(journal.host_work, scenario.machine) if (x.file, x.line) not in seen
    ]
    notes = (
        *start_up_in_the_way(journal.spans, position),
        *unprofitable(journal.spans, report.host_only_s, position),
    )
    return replace(
        result, loops=(*result.loops, *host_loops), diagnostics=(*blank.diagnostics, *notes)
    )


def offload_report(runtime: Runtime, host_only: float | None, end_s: float = 0) -> OffloadReport:
    journal = runtime.journal
    cards = sum(card.is_used for card in runtime.cards)
    end = max([end_s, *(span.end_s for span in journal.spans)])
    return OffloadReport(
        to_card_bytes=journal.moved["to"],
        to_host_bytes=journal.moved["from"],
        cards=cards,
        host_only_s=host_only if cards and host_only else None,
        split=split_time(journal.spans, end),
        timeline=tuple(journal.spans),
        hazards=tuple(journal.hazards),
    )
