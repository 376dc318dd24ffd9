"""A run in Chrome's trace format, which Perfetto and chrome://tracing open."""

from collections.abc import Iterator
from typing import Any

from simphi.offload.timeline import Span
from simphi.report.spans import by_lane, spans_of
from simphi.result.record import Result


def trace(result: Result) -> dict[str, Any]:
    """The JSON data of the trace, with a thread for each lane of the timeline."""
    events = [_name("process_name", 1, f"{result.workload} on {result.machine}")]
    for lane, (name, spans) in enumerate(_lanes(result), start=1):
        events.append(_name("thread_name", lane, name))
        events += (_span(span, lane) for span in spans)
    for hazard in result.offload.hazards:
        name, time = f"{hazard.id}, line {hazard.line}", _microseconds(hazard.time_s)
        events.append(
            {"name": name, "cat": "hazard", "ph": "i", "s": "g", "ts": time, "pid": 1, "tid": 1}
        )
    return {"traceEvents": events, "displayTimeUnit": "ms"}


def _lanes(result: Result) -> Iterator[tuple[str, list[Span]]]:
    """Spans that overlap, as transfers that share a link do, go to further lanes."""
    for name, spans in by_lane(spans_of(result)).items():
        rows: list[list[Span]] = []
        for span in spans:
            start = _microseconds(span.start_s)
            row = next((row for row in rows if _microseconds(row[-1].end_s) <= start), None)
            if row is None:
                rows.append(row := [])
            row.append(span)
        for number, row in enumerate(rows, start=1):
            yield name if number == 1 else f"{name} ({number})", row


def _microseconds(seconds: float) -> float:
    """A time rounded to 1/1024 us, so that a start and a duration add up to the end exactly."""
    return round(seconds * 1e6 * 1024) / 1024


def _name(kind: str, lane: int, name: str) -> dict[str, Any]:
    return {"name": kind, "ph": "M", "pid": 1, "tid": lane, "args": {"name": name}}


def _span(span: Span, lane: int) -> dict[str, Any]:
    start, end = _microseconds(span.start_s), _microseconds(span.end_s)
    timing = {"ph": "X", "ts": start, "dur": end - start, "pid": 1, "tid": lane}
    return {"name": span.label, "cat": span.kind, **timing}
