"""Draws a sweep as curves or bars, and as a heat map.

The swept keys decide which: a grid with a numeric key gets curves along it, and any other sweep
gets bars. Keys for which a figure has no room are held at their values in the best point.
"""

from collections.abc import Sequence

import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from simphi.report.drawing import (
    BLUE,
    GREY,
    SMALL,
    WIDE,
    add_title,
    fitted,
    label_logarithmic,
    literal,
    new_figure,
    padded,
    time_unit,
)
from simphi.report.figures.curves import curves_figure, text_at, texts_of
from simphi.report.text import counted
from simphi.report.text import figure as digits
from simphi.report.winner import named
from simphi.sweeps.points import Point, Sweep

_MOST_CURVES = 8
_MOST_PANELS = 6
_MOST_BARS = 24
_MOST_ROWS = 16  # of a heat map, that have a label
_CELL = 0.45  # inches, from which a column of a heat map has a label and its cells have numbers


def sweep_figures(sweep: Sweep, width: float = WIDE) -> dict[str, Figure]:
    points = [point for point in sweep.points if point.seconds]
    values = {key: texts_of(points, key) for key in sweep.keys}
    keys = sorted((k for k in values if len(values[k]) > 1), key=lambda key: -len(values[key]))
    if not keys:
        return {}
    missing = len(sweep.points) - len(points)
    note = f"Without {counted(missing, 'wrong or impossible point')}" * bool(missing)
    best = min(points, key=lambda point: point.seconds or 0)
    numeric = [k for k in keys if all(type(p.settings.get(k)) in (int, float) for p in points)]
    is_grid = len(points) > np.prod([float(len(values[key])) for key in keys]) / 2
    if not (numeric and is_grid):
        figures = {"scaling": _bars(points, width)}
        title = f"The {_MOST_BARS} fastest of {len(points):,} points"
        titles = {"scaling": title if len(points) > _MOST_BARS else "The points, fastest first"}
    else:
        x = "threads" if "threads" in numeric else numeric[0]
        others = sorted((k for k in keys if k != x), key=lambda key: key != "workload")[::-1]
        curves = next((k for k in others if len(values[k]) <= _MOST_CURVES), "")
        panels = next((k for k in others if k != curves and len(values[k]) <= _MOST_PANELS), "")
        shown, held = _through(points, best, keys, (x, curves, panels))
        figures = {"scaling": curves_figure(shown, x, curves, panels, width)}
        titles = {"scaling": f"Time against {x}{held}"}
    if len(keys) > 1 and is_grid:
        shown, held = _through(points, best, keys, keys[:2])
        figures["heat-map"] = _heat_map(shown, {k: values[k] for k in keys[:2]}, width)
        titles["heat-map"] = f"Warm call{held}. The star is the best"
    for name, figure in figures.items():
        add_title(figure, titles[name], note)
    return figures


def _through(
    points: list[Point], best: Point, keys: list[str], free: Sequence[str]
) -> tuple[list[Point], str]:
    """The points that differ from the best in the `free` keys alone, and a note on the others."""
    held = {key: text_at(best, key) for key in keys if key not in free}
    note = "".join(f", at {key}={text}" for key, text in held.items())
    return [p for p in points if all(text_at(p, k) == text for k, text in held.items())], note


def _bars(points: list[Point], width: float) -> Figure:
    shown = sorted(points, key=lambda point: point.seconds or 0)[:_MOST_BARS]
    scale, unit = time_unit(shown[-1].seconds or 0)
    names = [fitted(named(point), 0.45 * width, SMALL) for point in shown]
    lines = max(name.count("\n") + 1 for name in names)
    figure = new_figure(width, 1.4 + (0.15 + 0.15 * lines) * len(shown))
    axes, rows = figure.subplots(), range(len(shown))
    times = [scale * (point.seconds or 0) for point in shown]
    bars = axes.barh(rows, times, color=[BLUE if x == times[0] else GREY for x in times])
    axes.bar_label(bars, list(map(digits, times)), padding=3, fontsize=SMALL)
    axes.set_yticks(rows, names, fontsize=SMALL)
    axes.set(xlim=(0, (1 + 1.2 / width) * times[-1]), ylim=(len(rows) - 0.4, -0.6))
    axes.set_xlabel(f"Warm call ({unit})")
    return figure


def _heat_map(points: list[Point], values: dict[str, list[str]], width: float) -> Figure:
    (x, columns), (y, rows) = values.items()
    column_of, row_of = ({text: k for k, text in enumerate(texts)} for texts in (columns, rows))
    times = np.full((len(rows), len(columns)), np.nan)
    for point in points:
        times[row_of[text_at(point, y)], column_of[text_at(point, x)]] = point.seconds
    scale, unit = time_unit(10 * np.nanmin(times))
    times *= scale
    figure = new_figure(width, 2.8 + 0.3 * min(len(rows), _MOST_ROWS))
    axes, shades = figure.subplots(), LogNorm(*padded(np.nanmin(times), np.nanmax(times), 0))
    image = axes.imshow(times, "cividis_r", shades, aspect="auto", interpolation="none")
    most_columns = int(0.7 * width / _CELL)
    has_numbers = len(columns) <= most_columns and len(rows) <= _MOST_ROWS
    row, column = np.unravel_index(np.nanargmin(times), times.shape)
    star = {"color": "white", "markeredgecolor": "black", "markersize": 11, "clip_on": False}
    axes.plot(column - 0.38 * has_numbers, row - 0.2 * has_numbers, "*", **star)  # type: ignore[arg-type]
    for (row, column), time in np.ndenumerate(times) if has_numbers else ():
        ink = "white" if shades(time) > 0.45 else "black"
        text = "-" if np.isnan(time) else digits(time)
        axes.text(column, row, text, color=ink, ha="center", va="center", fontsize=SMALL)
    across, up = _labelled(len(columns), most_columns), _labelled(len(rows), _MOST_ROWS)
    room = 0.6 * width / len(across)
    is_upright = room < min(0.07 * max(map(len, columns)), 1)
    texts = [fitted(columns[k], 1.5 if is_upright else max(room, 1), SMALL) for k in across]
    axes.set_xticks(across, texts, fontsize=SMALL, rotation=90 * is_upright)
    axes.set_yticks(up, [fitted(rows[k], width / 4, SMALL) for k in up], fontsize=SMALL)
    axes.set(xlabel=literal(x), ylabel=literal(y))
    label_logarithmic(figure.colorbar(image, label=f"Warm call ({unit})").ax.yaxis)
    return figure


def _labelled(count: int, most: int) -> range:
    """Evenly spaced rows or columns, with the last."""
    return range(count - 1, -1, -count // most)[::-1]
