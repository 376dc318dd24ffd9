"""Draws a sweep's times as curves along one key and, along `threads`, its speed-ups too.

All panels of a kind have one scale, and all speed-ups have one baseline, so that the highest curve
is the fastest. A curve that later ones would cover is drawn wider, with larger markers.
"""

from collections.abc import Sequence
from itertools import cycle
from math import log
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from simphi.report.drawing import (
    COLOURS,
    MARKERS,
    SMALL,
    WIDE,
    add_legend,
    fitted,
    label_logarithmic,
    literal,
    new_figure,
    padded,
    time_unit,
)
from simphi.report.text import setting_text
from simphi.report.ticks import tick_text
from simphi.sweeps.points import Point, problem_keys
from simphi.units import format_time

_STYLES = "-", "--", ":", "-."
_MOST_MARKED = 40  # points of a curve
_NEAR = 0.015  # of an axis, within which one curve covers another
_LABEL = 0.45  # inches along an axis that a label needs


class _Baseline(NamedTuple):
    text: str
    seconds: dict[int, float]  # by the id of each point that it is for


def text_at(point: Point, key: str) -> str:
    return setting_text(point.settings.get(key, ""))


def texts_of(points: Sequence[Point], key: str) -> list[str]:
    """The key's values, in the order of the sweep."""
    return list(dict.fromkeys(text_at(point, key) for point in points))


def curves_figure(points: list[Point], x: str, curves: str, panels: str, width: float) -> Figure:
    """The key `curves` has a curve for each value, and `panels` a panel. Either may be empty."""
    names, styles = texts_of(points, panels), texts_of(points, curves)
    baseline = _baseline(points, [x, *filter(None, (curves, panels))]) if x == "threads" else None
    scale, unit = time_unit(min(point.seconds or 0 for point in points) * 10)
    times = {id(point): scale * (point.seconds or 0) for point in points}
    gains = {id(p): baseline.seconds[id(p)] / (p.seconds or 1) for p in points} if baseline else {}
    figure, grid = _grid(len(names), 1 + bool(gains), width)
    xs, inches = (
        sorted({p.settings[x] for p in points}),
        width / (1 + bool(gains and width >= WIDE)),
    )
    for row, name in zip(grid, names, strict=True):
        row[0].set(yscale="log", ylabel=f"Warm call ({unit})")
        row[0].set_ylim(padded(min(times.values()), max(times.values()), 0.08))
        label_logarithmic(row[0].yaxis)
        for axes in row[1:]:
            axes.set(ylabel="Speed-up (times)", ylim=(0, 1.1 * max(gains.values())))
        for axes in row:
            _along(axes, x, xs, inches - 1)
            title = fitted(f"{panels}={name}" * bool(panels), inches - 1, 10)
            axes.set_title(title, fontsize=10)
    groups = {(name, text): [] for name in names for text in styles}  # type: ignore[var-annotated]
    for point in sorted(points, key=lambda point: point.settings[x]):
        groups[text_at(point, panels), text_at(point, curves)].append(point)
    for row, name in zip(grid, names, strict=True):
        for axes, ys in zip(row, (times, gains), strict=False):
            _draw(axes, [{p.settings[x]: ys[id(p)] for p in groups[name, k]} for k in styles])
    keys = [
        (line, f"{curves}={text}")
        for line, text in zip(grid[0][0].lines, styles, strict=True)
        if curves
    ]
    if baseline:
        text = fitted(f"Every speed-up is over {baseline.text}.", inches - 1, SMALL)
        grid[0][1].set_title(f"{text}\n{grid[0][1].get_title()}".strip(), fontsize=SMALL)
    if keys:
        add_legend(figure, keys)
    return figure


def _grid(rows: int, kinds: int, width: float) -> tuple[Figure, Any]:
    """The axes by row and kind. On a phone, the kinds of a row are one above the other."""
    shape = (rows, kinds) if width >= WIDE else (rows * kinds, 1)
    figure = new_figure(width, 1 + (3 if shape[0] == 1 else 2.4) * shape[0])
    return figure, figure.subplots(*shape, squeeze=False).reshape(rows, kinds)


def _baseline(points: list[Point], keys: list[str]) -> _Baseline | None:
    """The first point with the fewest threads.

    A speed-up over another problem would mean nothing. So where the problem is swept too, each has
    its own point, with the same other settings. There is no baseline if no such settings exist.
    """
    of_problem = problem_keys(keys)
    problems = {id(p): tuple(text_at(p, key) for key in of_problem) for p in points}
    choices: dict[str, dict[tuple[str, ...], float]] = {}
    for point in sorted(points, key=lambda point: point.settings["threads"]):
        name = ", ".join(f"{key}={text_at(point, key)}" for key in keys if key not in of_problem)
        choices.setdefault(name, {})[problems[id(point)]] = point.seconds or 0
    for name, seconds in choices.items():
        if seconds.keys() == set(problems.values()):
            which = f"at the same {' and '.join(of_problem)}"
            text = f"{name} {which if of_problem else f'({format_time(seconds[()])})'}"
            return _Baseline(text, {point: seconds[own] for point, own in problems.items()})
    return None


def _draw(axes: Axes, curves: list[dict[float, float]]) -> None:
    """Each curve has its y for each x."""
    low, high = axes.get_ylim()
    is_logarithmic = axes.get_yscale() == "log"

    def meetings(a: dict[float, float], b: dict[float, float]) -> int:
        both = [(a[x], b[x]) for x in a.keys() & b.keys()]
        gaps = (log(p / q, high / low) if is_logarithmic else (p - q) / high for p, q in both)
        return sum(abs(gap) < _NEAR for gap in gaps)

    styles = zip(curves, COLOURS, MARKERS, cycle(_STYLES), strict=False)
    for order, (own, colour, marker, line) in enumerate(styles):
        met = [meetings(own, later) for later in curves[order + 1 :]]
        touching, covering = (sum(count >= least for count in met) for least in (1, 2))
        axes.plot(
            list(own),
            list(own.values()),
            color=colour,
            linestyle="-" if covering else line,
            linewidth=1.4 + 2.2 * covering**0.7,
            marker=marker * (len(own) <= _MOST_MARKED),
            markersize=5 + 4.5 * touching**0.7,
            markerfacecolor="none" if touching else colour,
            markeredgewidth=1.3,
        )


def _along(axes: Axes, key: str, values: list[float], inches: float) -> None:
    """The axis is logarithmic if that spreads the values more evenly. They are its labels."""
    places = np.array(values, float)
    if len(values) > 2 and values[0] > 0 and _unevenness(np.log(places)) < _unevenness(places):
        axes.set_xscale("log")
        axes.set_xlim(padded(values[0], values[-1], 0.07))
        label_logarithmic(axes.xaxis, 6)
        places = np.log(places)
    else:
        margin = 0.07 * (values[-1] - values[0]) or 1
        axes.set_xlim(values[0] - margin, values[-1] + margin)
    texts = [tick_text(x) if x > 0 else f"{x:g}" for x in values]
    room = inches * np.diff(places).min(initial=np.inf) / (np.ptp(places) or 1)
    if room > _LABEL * max(map(len, texts)) / 4:
        axes.set_xticks(values, texts)
    axes.set_xlabel(literal(key))
    axes.grid(alpha=0.25)


def _unevenness(places: Any) -> float:
    steps = np.diff(places)
    return float(steps.max() / steps.min())
