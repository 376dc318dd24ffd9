"""Draws the chip: which threads sit on which core, and how busy each core was."""

from collections import defaultdict
from math import ceil, sqrt

from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from simphi.report.drawing import GREY, WIDE, add_title, new_figure
from simphi.report.text import counted
from simphi.result.record import Result

_TILE_GAP = 0.15  # in cores' widths
_MOST_LABELLED = 150  # cores


def chip_figure(result: Result, width: float) -> Figure | None:
    placement = result.placement
    if not placement.cores:
        return None
    threads = defaultdict(list)
    for thread, core in enumerate(placement.cores):
        threads[core].append(str(thread))
    cores, per_tile = placement.machine_cores, placement.cores_per_tile
    columns = per_tile * ceil(1.15 * sqrt(cores * width / WIDE) / per_tile)
    rows, colours = ceil(cores / columns), colormaps["cividis"]
    figure = new_figure(width, 1.2 + 0.78 * width * rows / columns)
    axes = figure.subplots()
    for core in range(cores):
        row, column = divmod(core, columns)
        x, y = column + _TILE_GAP * (column // per_tile), row * (1 + _TILE_GAP)
        busy = placement.busy[core] if placement.busy and core in threads else None
        face = colours(busy) if busy is not None else "#dddddd" if core in threads else "white"
        axes.add_patch(Rectangle((x, y), 1, 1, facecolor=face, edgecolor=GREY, linewidth=0.6))
        if cores <= _MOST_LABELLED:
            ink = "white" if busy is not None and busy < 0.55 else "black"
            own = threads.get(core, ["idle"])
            text = "\n".join(" ".join(own[k : k + 2]) for k in range(0, len(own), 2))
            size = min(10 * width / columns, 11)
            axes.text(x + 0.06, y + 0.06, f"core {core}", va="top", fontsize=0.8 * size, color=ink)
            axes.text(x + 0.5, y + 0.62, text, ha="center", va="center", fontsize=size, color=ink)
    axes.autoscale(tight=True)
    axes.margins(0.005)
    axes.invert_yaxis()
    axes.set_axis_off()
    team = f"{counted(len(placement.cores), 'thread')}, {placement.affinity}"
    tiles = "Cores that touch share a tile" * (per_tile > 1)
    add_title(figure, f"The threads on each core of {result.machine}: {team}", tiles)
    if placement.busy:
        scale = ScalarMappable(Normalize(0, 100), colours)
        side = "right" if width >= WIDE else "bottom"
        label = "Busy (% of the computing)"
        figure.colorbar(scale, ax=axes, label=label, shrink=0.8, location=side, pad=0.02)
    return figure
