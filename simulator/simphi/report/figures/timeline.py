"""Draws the timeline: what the host, each direction of the link and each card did, and when."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from simphi.offload.timeline import Span, covered
from simphi.report.drawing import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    RED,
    literal,
    new_figure,
    time_unit,
)
from simphi.report.spans import DEVICE, by_lane, spans_of, stalls, without_startup
from simphi.report.summary import subject
from simphi.result.record import Result
from simphi.units import format_time

_STALL = "card stalled by the link"
_STYLES: dict[str, dict[str, Any]] = {
    "compute": {"facecolor": BLUE, "edgecolor": "white"},
    "transfer": {"facecolor": ORANGE, "edgecolor": "white"},
    "allocation": {"facecolor": GREEN, "edgecolor": "white", "hatch": ".."},
    "launch": {"facecolor": PURPLE, "edgecolor": "white"},
    _STALL: {"facecolor": "#eeeeee", "edgecolor": GREY, "hatch": "////"},
}
_HAZARDS = "hazards"
_COLUMNS = 400  # a lane with more spans shows how busy it is in each of these
_MOST_HAZARDS = 6
_HEIGHT = 0.7


def timeline_figure(result: Result) -> Figure | None:
    spans = spans_of(result)
    marks = [
        Span(_HAZARDS, "launch", f"{hazard.id}, line {hazard.line}", hazard.time_s, hazard.time_s)
        for hazard in result.offload.hazards[:_MOST_HAZARDS]
    ]
    lanes = by_lane(without_startup([*spans, *marks]))
    length = max((span.end_s for own in lanes.values() for span in own), default=0.0)
    hazards = lanes.pop(_HAZARDS, [])
    if not (length and lanes):
        return None
    scale, unit = time_unit(length)
    figure = new_figure(8, 1.7 + 0.45 * len(lanes) + 0.2 * len(hazards))
    axes = figure.subplots()
    shown = set()
    for row, (lane, own) in enumerate(lanes.items()):
        kinds = {kind: [(s.start_s, s.end_s) for s in own if s.kind == kind] for kind in _STYLES}
        kinds[_STALL] = list(stalls(lane, lanes))
        shown |= {kind for kind, times in kinds.items() if times}
        _draw_lane(
            axes, row, {k: scale * np.array(x) for k, x in kinds.items() if x}, scale * length
        )
    for span in lanes.get(DEVICE, ()):
        if span.end_s - span.start_s > length / 4:
            middle = scale * (span.start_s + span.end_s) / 2
            axes.text(middle, 0, literal(span.label), color="white", ha="center", va="center")
    axes.set_yticks(
        range(len(lanes)), [f"{lane} ({covered(own) / length:.0%})" for lane, own in lanes.items()]
    )
    axes.set(xlim=(0, scale * length), ylim=(len(lanes) - 0.5, -0.5), ylabel="Lane (busy)")
    startup = covered(span for span in spans if span.kind == "startup")
    axes.set_xlabel(
        f"Time ({unit})" + f", without {format_time(startup)} of start-up" * bool(startup)
    )
    title = "Loops end to end" if DEVICE in lanes else "Timeline"
    axes.set_title(
        literal(f"{title}, {subject(result)}: {result.workload} on {result.machine}"), wrap=True
    )
    keys = [
        Patch(label=kind, linewidth=0, **style) for kind, style in _STYLES.items() if kind in shown
    ]
    figure.legend(
        handles=[*keys, *_draw_hazards(axes, hazards, scale)],
        loc="outside lower center",
        ncols=3 if hazards else 5,
        frameon=False,
        fontsize=9,
    )
    return figure


def _draw_lane(axes: Axes, row: int, kinds: dict[str, Any], length: float) -> None:
    """Draws one row. `kinds` has an array of starts and ends for each kind of span."""
    is_crowded = sum(map(len, kinds.values())) > _COLUMNS
    edges = np.linspace(0, length, _COLUMNS + 1)
    floor = np.zeros(_COLUMNS)
    for kind, times in kinds.items():
        if is_crowded:
            top = np.minimum(floor + _shares(times, edges), 1)
            low, high = (row + _HEIGHT * (0.5 - x) for x in (floor, top))
            axes.stairs(high, edges, baseline=low, fill=True, linewidth=0, **_STYLES[kind])
            floor = top
        else:
            bars = [(start, end - start) for start, end in times]
            borders = [0.6 * (kind != _STALL and width > length / 150) for _, width in bars]
            axes.broken_barh(bars, (row - _HEIGHT / 2, _HEIGHT), linewidth=borders, **_STYLES[kind])


def _shares(times: Any, edges: Any) -> Any:
    """How much of each column the spans cover."""

    def time_since(moments: Any) -> Any:
        moments = np.sort(moments)
        passed = np.searchsorted(moments, edges)
        return passed * edges - np.append(0, np.cumsum(moments))[passed]

    return np.diff(time_since(times[:, 0]) - time_since(times[:, 1])) / np.diff(edges)


def _draw_hazards(axes: Axes, hazards: Sequence[Span], scale: float) -> list[Line2D]:
    return [
        axes.axvline(
            scale * hazard.start_s,
            color=RED,
            linestyle="--",
            marker=marker,
            clip_on=False,
            label=f"hazard: {hazard.label}",
        )
        for hazard, marker in zip(hazards, "XvsDo^", strict=False)
    ]
