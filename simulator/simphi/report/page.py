"""Pages that need no network, and the view of a result in a notebook."""

from base64 import b64encode
from collections.abc import Mapping
from typing import Any, NamedTuple

from simphi.advice.survey.records import Recommendation, SurveyedResult
from simphi.report import sweep_table
from simphi.report.drawing import picture
from simphi.report.figures import figures
from simphi.report.sources import Sources
from simphi.report.templating import html_templates
from simphi.report.text import without_colours
from simphi.report.winner import reasons
from simphi.result.record import LoopReport, Result
from simphi.sweeps.points import Sweep

_MOST_OUTPUT = 100_000  # characters
_IN_NOTEBOOK = "timeline", "roofline"


class Picture(NamedTuple):
    """A figure as SVG, and perhaps once more as it is drawn for a phone."""

    wide: bytes
    narrow: bytes = b""


def run_page(result: Result, pictures: Mapping[str, Picture]) -> str:
    surveyed = result.survey if isinstance(result, SurveyedResult) else ()
    return render(
        "run.html",
        pictures,
        result=result,
        sources=Sources.of(result),
        surveys={(x.file, x.line, x.depth, x.on_host): x for x in surveyed if x.calls},
        advice=_advice(result),
        advice_on=_advice_by_loop(result),
        streams=_streams(result),
        most=_MOST_OUTPUT,
    )


def sweep_page(sweep: Sweep, pictures: Mapping[str, Picture]) -> str:
    return render(
        "sweep.html",
        pictures,
        heading=sweep_table.heading(sweep),
        fault=sweep_table.fault_text(sweep),
        note=sweep_table.speedup_note(sweep),
        reasons=list(reasons(sweep)),
        tables=sweep_table.tables(sweep),
        problems=sweep_table.problems(sweep),
    )


def notebook_view(result: Result) -> str:
    shown = _IN_NOTEBOOK if result.offload.timeline else _IN_NOTEBOOK[1:]
    pictures = {k: Picture(picture(x, "svg")) for k, x in figures(result).items() if k in shown}
    values = {"result": result, "advice": _advice(result), "streams": _streams(result)}
    return render("notebook.html", pictures, **values)


def render(template: str, pictures: Mapping[str, Picture], **values: Any) -> str:
    uris = {name: [_uri(svg) for svg in own if svg] for name, own in pictures.items()}
    return html_templates("simphi.report").get_template(template).render(pictures=uris, **values)


def _uri(svg: bytes) -> str:
    return f"data:image/svg+xml;base64,{b64encode(svg).decode()}"


def _streams(result: Result) -> dict[str, str]:
    """What the program printed, by title."""
    streams = {"Output": result.stdout, "Standard error": result.stderr}
    return {title: without_colours(text) for title, text in streams.items() if text}


def _advice(result: Result) -> tuple[Recommendation, ...] | None:
    return result.recommendations if isinstance(result, SurveyedResult) else None


def _advice_by_loop(result: Result) -> dict[int, list[int]]:
    """Each recommendation belongs to the last loop that starts on its line or before it."""

    def is_before(loop: LoopReport, advice: Recommendation) -> bool:
        return loop.file == advice.file and loop.line <= advice.line

    found: dict[int, list[int]] = {}
    for number, advice in enumerate(_advice(result) or ()):
        before = [(x.line, k) for k, x in enumerate(result.loops) if is_before(x, advice)]
        if before:
            found.setdefault(max(before)[1], []).append(number)
    return found
