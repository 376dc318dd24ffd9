"""A window on the timeline, with a lane for the host, each direction of each link and each card.

Start-up is cut out, as in the report. A lane with too many spans in the window is drawn in columns.
"""

from collections import Counter, defaultdict
from typing import NamedTuple

from simphi.diagnostics import Position
from simphi.lab.runs import Run
from simphi.lab.views.places import of_hazard, placed_spans
from simphi.lab.views.rendering import notice, render
from simphi.offload.timeline import Span, covered
from simphi.report.drawing import time_unit
from simphi.report.spans import DEVICE, ERRORS, by_lane, marks_of, without_startup
from simphi.result.record import Result
from simphi.units import format_time

COLUMNS = 300
_NARROWEST = 1e-6  # of the whole
_TICKS = 5


class Window(NamedTuple):
    """The part that is shown, in shares of the whole."""

    start: float = 0.0
    width: float = 1.0

    def zoomed(self, factor: float, at: float = 0.5) -> "Window":
        """The moment at that share of the window stays where it is."""
        width = min(max(self.width / factor, _NARROWEST), 1.0)
        return Window(self.start + at * (self.width - width), width).moved(0)

    def moved(self, widths: float) -> "Window":
        return Window(min(max(self.start + widths * self.width, 0), 1 - self.width), self.width)


class _Bar(NamedTuple):
    kind: str
    x: float
    width: float
    label: str
    title: str
    place: Position | None
    busy: float = 1.0


def timeline_view(run: Run, result: Result, window: Window) -> str:
    placed = placed_spans(run, result)
    placed += zip(
        marks_of(result), (of_hazard(x, result) for x in result.offload.hazards), strict=True
    )
    # `without_startup` keeps the other spans, in the order of their starts.
    kept = sorted((x for x in placed if x[0].kind != "startup"), key=lambda x: x[0].start_s)
    moved = without_startup([span for span, _ in placed])
    places = {span: place for span, (_, place) in zip(moved, kept, strict=True)}
    lanes = by_lane(moved)
    hazards = lanes.pop(ERRORS, [])
    if not (lanes and (length := max(span.end_s for span in moved))):
        return notice("This run has nothing that takes time.")
    start, width = window.start * length, window.width * length

    def bar(span: Span) -> _Bar:
        left, right = (min(max((x - start) / width, 0), 1) for x in (span.start_s, span.end_s))
        title = f"{span.kind}: {span.label}, {format_time(span.end_s - span.start_s)}"
        label = span.kind if span.kind == "allocation" else span.label
        return _Bar(span.kind, left, right - left, label, title, places[span])

    def visible(spans: list[Span]) -> list[_Bar]:
        return [bar(x) for x in spans if x.end_s >= start and x.start_s <= start + width]

    bars = {lane: visible(own) for lane, own in lanes.items()}
    scale, unit = time_unit(start + width)
    digits = 2 + len(str(int(1 / window.width)))
    shares = (k / (_TICKS - 1) for k in range(_TICKS))
    return render(
        "timeline",
        result=result,
        lanes={k: _columns(x) if len(x) > COLUMNS else x for k, x in bars.items()},
        busy={lane: covered(own) / length for lane, own in lanes.items()},
        is_crowded=any(len(own) > COLUMNS for own in bars.values()),
        is_native=DEVICE in lanes,
        kinds=sorted({span.kind for own in lanes.values() for span in own}),
        marks=[(x, places[x], (x.start_s - start) / width) for x in hazards],
        ticks={x: f"{scale * (start + x * width):.{digits}g} {unit}" for x in shares},
    )


def _columns(bars: list[_Bar]) -> list[_Bar]:
    """Each has the kind and the line that take most of it, and is as high as it is busy."""
    shares: dict[int, Counter[tuple[str, Position | None]]] = defaultdict(Counter)
    for bar in bars:
        left, right = bar.x * COLUMNS, (bar.x + bar.width) * COLUMNS
        for column in range(int(left), min(int(right) + 1, COLUMNS)):
            inside = min(right, column + 1) - max(left, column)
            shares[column][bar.kind, bar.place] += inside  # type: ignore[assignment]
    columns = []
    for column, own in shares.items():
        (kind, place), busy = own.most_common(1)[0][0], min(own.total(), 1)
        columns.append(
            _Bar(kind, column / COLUMNS, 1 / COLUMNS, "", f"{busy:.0%} busy", place, busy)
        )
    return columns
