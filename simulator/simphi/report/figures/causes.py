"""Draws each loop's own time as a bar that is split by cause."""

import numpy as np
from matplotlib.figure import Figure

from simphi.report.drawing import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    SKY,
    literal,
    new_figure,
    time_unit,
)
from simphi.result.record import Result

_CAUSES = {
    "instructions": ("instructions", BLUE, ""),
    "caches": ("lines between caches", SKY, "//"),
    "waiting": ("waiting for results or lines", PURPLE, ".."),
    "memory": ("memory", ORANGE, ""),
    "imbalance": ("waiting for other threads", GREEN, "xx"),
    "overhead": ("fork, join and dispatch", GREY, ""),
}
_MOST_LOOPS = 12


def causes_figure(result: Result) -> Figure | None:
    loops = sorted((x for x in result.loops if x.self_time_s), key=lambda x: -x.self_time_s)
    if not (loops := loops[:_MOST_LOOPS]):
        return None
    scale, unit = time_unit(loops[0].self_time_s)
    figure = new_figure(8, 1.9 + 0.35 * len(loops))
    axes = figure.subplots()
    rows, left = range(len(loops)), np.zeros(len(loops))
    for cause, (label, colour, hatch) in _CAUSES.items():
        times = scale * np.array([loop.causes.get(cause, 0) for loop in loops])
        style = {"color": colour, "hatch": hatch, "edgecolor": "white"}
        axes.barh(rows, times, 0.7, left, label=label, linewidth=0, **style)  # type: ignore[arg-type]
        left = left + times
    names = (f"{x.function}, line {x.line}{' (host)' * x.on_host}" for x in loops)
    axes.set_yticks(rows, list(map(literal, names)))
    axes.set(xlim=(0, 1.03 * left.max() or 1), ylim=(len(loops) - 0.4, -0.6))
    axes.set_xlabel(f"Time without inner loops ({unit})")
    axes.set_title("Each loop's time, by cause")
    figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    return figure
