"""The head of the results: the time, its range, the bound, and whatever is wrong."""

from simphi.lab.runner import Runner
from simphi.lab.runs import Run
from simphi.lab.views.rendering import render
from simphi.report.comparison import verdict
from simphi.report.summary import answer
from simphi.result.comparison import Comparison

_MOST_PROBLEMS = 3


def state_of(runner: Runner) -> str:
    """running, refused, checking or ready."""
    if not (run := runner.current):
        return "running"
    return "checking" if run.is_checking else "ready" if run.outcome.result else "refused"


def is_stale(runner: Runner) -> bool:
    """Whether the figures are of another text than the editor's."""
    return runner.timed is not None and runner.timed is not runner.current


def answer_view(runner: Runner, pinned: Run | None) -> str:
    run = runner.timed
    result = run.outcome.result if run else None
    facts = dict(answer(result)) if result else {}
    if run and not run.outcome.is_checked:
        facts["Check"] = "under way" if run.is_checking else "not made"
    return render(
        "answer",
        result=result,
        facts=facts,
        errors=[x for x in result.diagnostics if x.severity == "error"] if result else [],
        most=_MOST_PROBLEMS,
        state=state_of(runner),
        requests=runner.requests,
        is_stale=is_stale(runner),
        change=_change(pinned, run) if pinned and run else "",
    )


def _change(pinned: Run, run: Run) -> str:
    before, after = pinned.outcome.result, run.outcome.result
    if pinned is run or not (before and after):
        return "This run is pinned. Now change something."
    return " ".join(verdict(Comparison(before, after), "The pinned run", "This run"))


def problems_view(run: Run | None) -> str:
    found = run.problems if run else ()
    return render("problems", problems=found[:_MOST_PROBLEMS], more=len(found[_MOST_PROBLEMS:]))
