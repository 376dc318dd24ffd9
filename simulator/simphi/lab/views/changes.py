"""The views of changes: those that advice proposes, and those made since a run was pinned."""

from difflib import unified_diff
from typing import NamedTuple

from simphi.advice.survey.records import Recommendation, SurveyedResult
from simphi.lab.files import File
from simphi.lab.runs import Run
from simphi.lab.views.rendering import render
from simphi.report.comparison import tables, verdict
from simphi.report.survey import gain_text
from simphi.result.comparison import Comparison

_SAME_GAIN = 0.01
_MOST_LINES = 60  # of a difference


class Offer(NamedTuple):
    """Whether a recommendation has a button, and what else is to be said of that."""

    can_apply: bool
    remark: str = ""


def offer(run: Run, index: int, advice: Recommendation) -> Offer:
    """A new text is offered once it has run rightly, and has gained."""
    if advice.settings:
        return Offer(True)
    if not (advice.sources and advice.sources.keys() <= run.job.files.keys()):
        return Offer(False, "This one is for you to write.")
    if index not in run.written_gains:
        return Offer(False, "Trying the edit as text\N{HORIZONTAL ELLIPSIS}")
    gain = run.written_gains[index]
    if not (gain and advice.gain and gain > 1 + _SAME_GAIN):
        return Offer(False, "simphi's text for this does not hold, so it is for you to write.")
    is_same = abs(gain / advice.gain - 1) < _SAME_GAIN
    return Offer(True, "" if is_same else f"As it is written here, it is {gain_text(gain)}.")


def advice_view(run: Run, advice: SurveyedResult) -> str:
    rows = []
    for index, found in enumerate(advice.recommendations):
        own, texts = offer(run, index, found), _texts(run)
        rows.append(
            (found, own, _differences(texts, texts | found.sources) if own.can_apply else [])
        )
    return render("advice", advice=advice, rows=rows, run=id(run))


def comparison_view(pinned: Run, run: Run) -> str:
    assert pinned.outcome.result and run.outcome.result
    comparison = Comparison(pinned.outcome.result, run.outcome.result)
    before, after = _texts(pinned), _texts(run)
    del before[pinned.job.scenario]  # whose changes are in the table of settings
    return render(
        "comparison",
        verdict=" ".join(verdict(comparison, "The pinned run", "This run")),
        tables=tables(comparison),
        lines=_differences(before, after),
    )


def _texts(run: Run) -> dict[str, str]:
    return {name: File.of(content).text for name, content in run.job.files.items()}


def _differences(before: dict[str, str], after: dict[str, str]) -> list[str]:
    """The lines that go and come, in the files that both have."""
    lines: list[str] = []
    for name in (name for name in before if name in after):
        own = list(unified_diff(before[name].split("\n"), after[name].split("\n"), n=0))[2:]
        lines += [name] * bool(own) + [x for x in own if not x.startswith("@@")]
    rest = lines[_MOST_LINES:]
    return lines[:_MOST_LINES] + [f"and {len(rest):,} more lines"] * bool(rest)
