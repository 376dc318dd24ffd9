"""The head of the results: the time, its range, the bound, and whatever is wrong."""

from simphi.diagnostics import Diagnostic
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
    result, before = run and run.outcome.result, pinned and pinned.outcome.result
    facts = dict(answer(result)) if result else {}
    if run and not run.outcome.is_checked:
        facts["Check"] = "under way" if run.is_checking else "not made"
    change = (
        verdict(Comparison(before, result), "The pinned run", "This run")
        if before and result
        else ()
    )
    return render(
        "answer",
        result=result,
        facts=facts,
        state=state_of(runner),
        is_stale=is_stale(runner),
        change=" ".join(change)
        if pinned is not run
        else "This run is pinned. Now change something.",
    )


def problems_of(run: Run) -> list[Diagnostic]:
    """Why it was refused or stopped, and the errors of its program."""
    result, check = run.outcome.result, run.stages.get("check")
    errors = (x for x in result.diagnostics if x.severity == "error") if result else ()
    return [*run.outcome.problems, *(check.problems if check else ()), *errors]


def problems_view(run: Run | None) -> str:
    found = problems_of(run) if run else []
    return render("problems", problems=found[:_MOST_PROBLEMS], more=len(found[_MOST_PROBLEMS:]))
