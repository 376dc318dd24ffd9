"""Draws the timeline: what the host, each direction of the link and each card did, and when.

Each error has a row of its own above the lanes, so that its mark covers no other mark and no span.
"""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from simphi.offload.timeline import Span, covered
from simphi.report.drawing import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    RED,
    SMALL,
    WIDE,
    add_legend,
    add_title,
    fitted,
    literal,
    new_figure,
    time_unit,
)
from simphi.report.spans import (
    DEVICE,
    ERRORS,
    by_lane,
    marks_of,
    spans_of,
    stalls,
    without_startup,
)
from simphi.report.summary import subject
from simphi.report.text import share_text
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
_COLUMNS = 400  # a lane with more spans shows how busy it is in each of these
_THINNEST = 0.02  # inches, to which a shorter span is widened
_MOST_WIDENING = 0.025  # of the axis, for all the short spans of one kind in a lane
_LOWEST = 0.04  # of a lane's height, for a column that has anything
_MOST_MARKS = 8
_HEIGHT, _TEXT_LINE = 0.7, 0.35  # in rows
_BESIDE_AXES = 1.5  # inches


def timeline_figure(result: Result, width: float) -> Figure | None:
    spans = spans_of(result)
    lanes = by_lane(without_startup([*spans, *marks_of(result)]))
    length = max((span.end_s for own in lanes.values() for span in own), default=0.0)
    errors = lanes.pop(ERRORS, [])
    if not (length and lanes):
        return None
    (scale, unit), inches = time_unit(length), width - _BESIDE_AXES
    marks = [(scale * x.start_s, _mark_text(x, length, inches)) for x in errors[:_MOST_MARKS]]
    step = _TEXT_LINE * (1.5 + max((text.count("\n") for _, text in marks), default=0))
    figure = new_figure(width, 1.4 + 0.45 * (len(lanes) + step * len(marks)))
    axes = figure.subplots()
    shown: set[str] = set()
    has_columns, thinnest = False, scale * length * _THINNEST / inches
    for row, (lane, own) in enumerate(lanes.items()):
        found = {kind: [(s.start_s, s.end_s) for s in own if s.kind == kind] for kind in _STYLES}
        found[_STALL] = list(stalls(lane, lanes))
        kinds = {kind: scale * np.array(times) for kind, times in found.items() if times}
        shown |= kinds.keys()
        if len(own) > _COLUMNS:
            _draw_columns(axes, row, kinds, scale * length)
            has_columns = True
        else:
            _draw_bars(axes, row, kinds, thinnest, scale * length)
    for span in lanes.get(DEVICE, ()):
        if (span.end_s - span.start_s) / length * inches > 0.09 * len(span.label):
            middle = scale * (span.start_s + span.end_s) / 2
            axes.text(middle, 0, literal(span.label), color="white", ha="center", va="center")
    busy = [f"{lane} ({share_text(covered(own) / length)})" for lane, own in lanes.items()]
    axes.set_yticks(range(len(lanes)), busy, fontsize=10 if width >= WIDE else 8)
    axes.set(
        xlim=(-2 * thinnest, scale * length + 2 * thinnest),
        ylim=(len(lanes) - 0.5, -0.5 - step * len(marks)),
        ylabel="Lane (busy)",
    )
    _draw_marks(axes, marks, step)
    axes.spines[["top", "right"]].set_visible(False)
    startup = covered(span for span in spans if span.kind == "startup")
    without = f", without {format_time(startup)} of start-up" * bool(startup)
    axes.set_xlabel(f"Time ({unit}){without}", fontsize=10 if width >= WIDE else 8)
    notes = [
        f"The first {len(marks)} of {len(errors):,} errors are marked."
        * (len(errors) > len(marks)),
        "A lane of many spans is as high as it is busy." * has_columns,
    ]
    title = f"{'Loops end to end' if DEVICE in lanes else 'Timeline'}, {subject(result)}"
    add_title(figure, f"{title}: {result.workload} on {result.machine}", " ".join(notes).strip())
    add_legend(figure, [(Patch(linewidth=0, **x), k) for k, x in _STYLES.items() if k in shown])
    return figure


def _draw_bars(axes: Axes, row: int, kinds: dict[str, Any], thinnest: float, length: float) -> None:
    """Draws one row. `kinds` has an array of starts and ends for each kind of span.

    Spans too short to see lie over their neighbours. They are widened, the less the more there are.
    """
    bottom = row - _HEIGHT / 2
    for kind, times in kinds.items():
        starts, widths = times[:, 0], np.diff(times)[:, 0]
        is_thin = (widths < thinnest) & (kind != _STALL)
        bars = list(zip(starts[~is_thin], widths[~is_thin], strict=True))
        axes.broken_barh(bars, (bottom, _HEIGHT), linewidth=0, snap=False, **_STYLES[kind])
        least = min(thinnest, _MOST_WIDENING * length / max(is_thin.sum(), 1))
        drawn = np.maximum(widths, least)
        thin = list(zip((starts - (drawn - widths) / 2)[is_thin], drawn[is_thin], strict=True))
        colour = _STYLES[kind]["facecolor"]
        axes.broken_barh(thin, (bottom, _HEIGHT), linewidth=0, snap=False, color=colour, zorder=2)
        touches = np.abs(starts[1:] - times[:-1, 1]) < 1e-6 * length
        joints = starts[1:][touches & (widths[:-1] > 3 * thinnest)]
        axes.vlines(joints, bottom, bottom + _HEIGHT, "white", linewidth=0.5, zorder=2.5)


def _draw_columns(axes: Axes, row: int, kinds: dict[str, Any], length: float) -> None:
    edges, floor = np.linspace(0, length, _COLUMNS + 1), np.zeros(_COLUMNS)
    for kind, times in kinds.items():
        shares = _shares(times, edges)
        top = np.minimum(floor + np.maximum(shares, _LOWEST * (shares > 1e-6)), 1)
        low, high = (row + _HEIGHT * (0.5 - x) for x in (floor, top))
        axes.stairs(high, edges, baseline=low, fill=True, linewidth=0, **_STYLES[kind])
        floor = top


def _shares(times: Any, edges: Any) -> Any:
    """How much of each column the spans cover."""

    def time_since(moments: Any) -> Any:
        moments = np.sort(moments)
        passed = np.searchsorted(moments, edges)
        return passed * edges - np.append(0, np.cumsum(moments))[passed]

    return np.diff(time_since(times[:, 0]) - time_since(times[:, 1])) / np.diff(edges)


def _mark_text(mark: Span, length: float, inches: float) -> str:
    """It is to fit on the side of the mark that has more room."""
    room = max(mark.start_s, length - mark.start_s) / length * inches
    time = format_time(mark.start_s).replace(" ", "\N{NO-BREAK SPACE}")
    return fitted(f"{mark.label}, at {time}", room, SMALL)


def _draw_marks(axes: Axes, marks: list[tuple[float, str]], step: float) -> None:
    """Each has its place and its text. A faint line leads down from it, behind the spans."""
    bottom, top = axes.get_ylim()
    for order, (x, text) in enumerate(marks):
        y, side = top + step * (order + 0.5), 1 if x < np.mean(axes.get_xlim()) else -1
        axes.plot([x, x], [y, bottom], ":", color=GREY, linewidth=0.7, zorder=0)
        axes.plot(x, y, "v", color=RED, clip_on=False)
        axes.annotate(
            text,
            (x, y),
            (7 * side, 0),
            textcoords="offset points",
            ha="left" if side > 0 else "right",
            va="center",
            fontsize=SMALL,
            color=RED,
            bbox={"facecolor": "white", "linewidth": 0, "pad": 0},
        )
