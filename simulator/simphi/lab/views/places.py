"""Finds the line of source behind a span of the timeline, a hazard or the team of threads."""

from collections.abc import Iterable

from simphi.diagnostics import Position
from simphi.lab.runs import Run
from simphi.offload.timeline import Hazard, Span
from simphi.report.spans import spans_of
from simphi.result.record import LoopReport, Result


def origins(run: Run) -> dict[int, Position]:
    """The directives behind a program's spans, by index, once its survey has come."""
    survey, result = run.surveyed("survey"), run.outcome.result
    if survey and result and survey.stepping and survey.offload.timeline == result.offload.timeline:
        return {x.span: Position(x.file, x.line) for x in survey.stepping.origins}
    return {}


def placed_spans(run: Run, result: Result) -> list[tuple[Span, Position | None]]:
    """A span without a directive belongs to the function or the loop that it names."""
    named = {f"{x.function}, line {x.line}": _of(x) for x in result.loops}
    named |= {x.function: _of(x) for x in sorted(result.loops, key=lambda x: x.time_s)}
    named |= {x.name: Position(x.file, x.line) for x in result.functions if x.line}
    known, kernel = origins(run), None if result.is_program else hottest(result.loops)
    return [
        (
            span,
            known.get(k) or (named.get(span.label) if span.kind == "compute" else None) or kernel,
        )
        for k, span in enumerate(spans_of(result))
    ]


def of_hazard(hazard: Hazard, result: Result) -> Position | None:
    same = (x for x in result.diagnostics if (x.id, x.position.line) == (hazard.id, hazard.line))
    return next((x.position for x in same), None)


def hottest(loops: Iterable[LoopReport]) -> Position | None:
    loop = max(loops, key=lambda x: x.time_s, default=None)
    return _of(loop) if loop else None


def _of(loop: LoopReport) -> Position:
    return Position(loop.file, loop.line)
