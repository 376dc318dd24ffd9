"""What the program printed, with every diagnostic and the rest of the run's summary."""

from simphi.lab.runs import Run
from simphi.lab.views.rendering import render
from simphi.report.text import without_colours

MOST_CHARACTERS = 100_000


def output_view(run: Run) -> str:
    outcome, result = run.outcome, run.outcome.result
    streams = {
        "Output": result.stdout if result else "",
        "Standard error": result.stderr if result else "",
        "Printed outside the simulation": outcome.printed,
    }
    return render(
        "output",
        result=result,
        is_checked=outcome.is_checked,
        streams={title: without_colours(text) for title, text in streams.items() if text},
        most=MOST_CHARACTERS,
        diagnostics=run.diagnostics,
    )
