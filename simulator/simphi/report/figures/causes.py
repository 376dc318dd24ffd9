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
    SMALL,
    add_legend,
    add_title,
    fitted,
    new_figure,
    time_unit,
)
from simphi.report.summary import loop_name
from simphi.result.record import Result
from simphi.units import format_time

_CAUSES = {
    "instructions": ("instructions", BLUE, ""),
    "caches": ("lines between caches", SKY, "//"),
    "waiting": ("waiting for results or lines", PURPLE, ".."),
    "memory": ("memory", ORANGE, ""),
    "imbalance": ("waiting for other threads", GREEN, "xx"),
    "overhead": ("forks, joins and page faults", GREY, ""),
}
_MOST_LOOPS = 12


def causes_figure(result: Result, width: float) -> Figure | None:
    timed = sorted((x for x in result.loops if x.self_time_s), key=lambda x: -x.self_time_s)
    if not (loops := timed[:_MOST_LOOPS]):
        return None
    scale, unit = time_unit(loops[0].self_time_s)
    names = [fitted(loop_name(loop), 0.38 * width, SMALL) for loop in loops]
    lines = max(name.count("\n") + 1 for name in names)
    figure = new_figure(width, 1.2 + (0.2 + 0.15 * lines) * len(loops))
    axes = figure.subplots()
    rows, left, keys = range(len(loops)), np.zeros(len(loops)), []
    for cause, (label, colour, hatch) in _CAUSES.items():
        times = scale * np.array([loop.causes.get(cause, 0) for loop in loops])
        style = {"color": colour, "hatch": hatch, "edgecolor": "white"}
        bars = axes.barh(rows, times, 0.7, left, linewidth=0, **style)  # type: ignore[arg-type]
        keys += [(bars, label)] * bool(times.any())
        left = left + times
    axes.bar_label(bars, [format_time(x.self_time_s) for x in loops], padding=3, fontsize=SMALL)
    axes.set_yticks(rows, names, fontsize=SMALL)
    axes.set(xlim=(0, (1 + 1.5 / width) * left.max() or 1), ylim=(len(loops) - 0.4, -0.6))
    axes.set_xlabel(f"Time without inner loops ({unit})")
    note = f"The {len(loops)} longest of {len(timed):,} loops" * (len(timed) > len(loops))
    add_title(figure, "Each loop's time, by cause", note)
    if keys:
        add_legend(figure, keys)
    return figure
