"""Draws a sweep as curves or bars, and as a heat map.

The swept keys decide which: a grid with a numeric key gets curves along it, and any other sweep
gets bars. Keys for which a figure has no room are held at their values in the best point.
"""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from simphi.report.drawing import BLUE, COLOURS, GREY, MARKERS, literal, new_figure, time_unit
from simphi.report.text import setting_text
from simphi.report.winner import named
from simphi.sweeps.points import Point, Sweep

_MOST_CURVES = 8
_MOST_PANELS = 6
_MOST_BARS = 24
_MOST_TICKS = 16
_LOGARITHMIC = 30  # times the smallest step, from which the largest calls for a logarithmic axis
_STYLES = "-", "--", ":", "-."


def sweep_figures(sweep: Sweep) -> dict[str, Figure]:
    points = [point for point in sweep.points if point.seconds]
    values = {key: _values(points, key) for key in sweep.keys}
    keys = sorted((k for k in values if len(values[k]) > 1), key=lambda key: -len(values[key]))
    if not keys:
        return {}
    best = min(points, key=lambda point: point.seconds or 0)
    numeric = [k for k in keys if all(type(p.settings.get(k)) in (int, float) for p in points)]
    is_grid = len(points) > np.prod([float(len(values[key])) for key in keys]) / 2
    if not (numeric and is_grid):
        figures = {"scaling": _bars(points)}
    else:
        x = "threads" if "threads" in numeric else numeric[0]
        others = sorted((k for k in keys if k != x), key=lambda key: key != "workload")[::-1]
        curves = next((k for k in others if len(values[k]) <= _MOST_CURVES), "")
        panels = next((k for k in others if k != curves and len(values[k]) <= _MOST_PANELS), "")
        shown, note = _through(points, best, keys, (x, curves, panels))
        figures = {"scaling": _curves(shown, x, curves, panels, note)}
    if len(keys) > 1 and is_grid:
        figures["heat-map"] = _heat_map(*_through(points, best, keys, keys[:2]), keys[0], keys[1])
    return figures


def _text(point: Point, key: str) -> str:
    return setting_text(point.settings.get(key, ""))


def _values(points: Sequence[Point], key: str) -> list[str]:
    return list(dict.fromkeys(_text(point, key) for point in points))


def _through(
    points: list[Point], best: Point, keys: list[str], free: Sequence[str]
) -> tuple[list[Point], str]:
    """The points that differ from the best in the `free` keys alone, and a note on the others."""
    held = {key: _text(best, key) for key in keys if key not in free}
    note = "".join(f", at {key}={text}" for key, text in held.items())
    return [p for p in points if all(_text(p, k) == text for k, text in held.items())], note


def _plain_log(axis: Any) -> None:
    low, high = axis.get_view_interval()
    steps = (1,) if high > 300 * low else (1, 2, 5) if high > 5 * low else range(1, 10)
    axis.set_major_locator(LogLocator(subs=steps))
    axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axis.set_minor_formatter(NullFormatter())


def _curves(points: list[Point], x: str, curves: str, panels: str, note: str) -> Figure:
    names, styles = _values(points, panels), _values(points, curves)
    scale, unit = time_unit(min(point.seconds or 0 for point in points) * 10)
    figure = new_figure(8, 1.2 + (3 if len(names) == 1 else 2.1) * len(names))
    grid = figure.subplots(len(names), 1 + (x == "threads"), squeeze=False)
    handles = {}
    for name, (times, *gains) in zip(names, grid, strict=True):
        for text, colour, marker, line in zip(
            styles, COLOURS, MARKERS, cycle(_STYLES), strict=False
        ):
            own = [p for p in points if (_text(p, panels), _text(p, curves)) == (name, text)]
            own.sort(key=lambda point: point.settings[x])
            xs = [point.settings[x] for point in own]
            style = {"color": colour, "marker": marker * (len(xs) <= 40), "linestyle": line}
            (handles[text],) = times.plot(xs, [scale * (p.seconds or 0) for p in own], **style)
            for axes in gains:
                axes.plot(xs, [point.speedup for point in own], **style)
        times.set(yscale="log", ylabel=f"Warm call ({unit})")
        _plain_log(times.yaxis)
        for axes in gains:
            axes.set(ylabel="Speed-up (times)", ylim=(0, None))
        for axes in (times, *gains):
            _along(axes, x, sorted({point.settings[x] for point in points}))
            axes.set_title(literal(f"{panels}={name}" * bool(panels)), fontsize=10)
    figure.suptitle(literal(f"Time against {x}{note}"), wrap=True)
    if curves:
        labels = [literal(f"{curves}={text}") for text in handles]
        figure.legend(handles.values(), labels, loc="outside lower center", ncols=3, frameon=False)
    return figure


def _along(axes: Axes, key: str, values: list[float]) -> None:
    steps = np.diff(values)
    if values[0] > 0 and len(steps) and steps.max() > _LOGARITHMIC * steps.min():
        axes.set_xscale("log")
        _plain_log(axes.xaxis)
    axes.set_xlabel(literal(key))
    axes.grid(alpha=0.25)


def _bars(points: list[Point]) -> Figure:
    shown = sorted(points, key=lambda point: point.seconds or 0)[:_MOST_BARS]
    scale, unit = time_unit(shown[-1].seconds or 0)
    figure = new_figure(8, 1.3 + 0.3 * len(shown))
    axes, rows = figure.subplots(), range(len(shown))
    times = [scale * (point.seconds or 0) for point in shown]
    axes.bar_label(axes.barh(rows, times, color=[BLUE] + [GREY] * len(rows[1:])), fmt=" %.3g")
    axes.set_yticks(rows, [literal(named(point)[:70]) for point in shown], fontsize=9)
    axes.set(xlabel=f"Warm call ({unit})", xlim=(0, 1.15 * times[-1]), ylim=(len(rows) - 0.4, -0.6))
    axes.set_title("The points, fastest first")
    return figure


def _heat_map(points: list[Point], note: str, x: str, y: str) -> Figure:
    columns, rows = ({text: k for k, text in enumerate(_values(points, key))} for key in (x, y))
    times = np.full((len(rows), len(columns)), np.nan)
    for point in points:
        times[rows[_text(point, y)], columns[_text(point, x)]] = point.seconds
    scale, unit = time_unit(10 * np.nanmin(times))
    figure = new_figure(8, 2.2 + 0.3 * min(len(rows), _MOST_TICKS))
    axes = figure.subplots()
    image = axes.imshow(scale * times, "cividis_r", LogNorm(), aspect="auto", interpolation="none")
    row, column = np.unravel_index(np.nanargmin(times), times.shape)
    axes.plot(
        column, row, "*", color="white", markeredgecolor="black", markersize=14, clip_on=False
    )
    for axis, texts in ((axes.xaxis, list(columns)), (axes.yaxis, list(rows))):
        ticks = range(len(texts) - 1, -1, -len(texts) // _MOST_TICKS)[::-1]
        axis.set_ticks(ticks, [literal(texts[k][:30]) for k in ticks], fontsize=9)
    axes.tick_params("x", labelrotation=45 * (max(map(len, columns)) > 4))
    axes.set(xlabel=literal(x), ylabel=literal(y))
    axes.set_title(literal(f"Warm call{note}. The star is the best"), wrap=True)
    _plain_log(figure.colorbar(image, label=f"Warm call ({unit})").ax.yaxis)
    return figure
