"""Draws rooflines: each loop's rate against its flops a byte, under the machine's limits.

The cache-aware roofline counts the bytes of operands, and the classic one the traffic with memory.
"""

from itertools import cycle
from math import atan, degrees, inf

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from simphi.report.dots import Frame, dots, flats, frame, slopes
from simphi.report.drawing import (
    COLOURS,
    GREY,
    MARKERS,
    WIDE,
    add_legend,
    add_title,
    label_logarithmic,
    literal,
    new_figure,
)
from simphi.result.record import Result, Roofs

_ABOVE = 1.2  # of a label, over its roof
_AT_THE_EDGE = {0: ": no flops, so at the edge", inf: ": no bytes, so at the edge"}


def roofline_figure(result: Result, width: float, classic: bool) -> Figure | None:
    if not (result.roofs and (found := dots(result, classic))):
        return None
    roofs, limits = result.roofs, frame(result, result.roofs)
    figure = new_figure(width, 3.4 + 0.2 * width)
    axes = figure.subplots()
    axes.set(xscale="log", yscale="log", xlim=limits[:2], ylim=limits[2:])
    _draw_roofs(axes, roofs, slopes(roofs, classic), limits, width >= WIDE)
    keys = []
    for dot, covering, colour, marker in zip(
        found, limits.covering(found), cycle(COLOURS), cycle(MARKERS)
    ):
        note = _AT_THE_EDGE.get(dot.intensity, "")
        (drawn,) = axes.plot(
            *limits.place(dot),
            marker,
            color=colour,
            markerfacecolor="none" if note or covering else colour,
            markeredgewidth=1.6,
            markersize=7 + 5.5 * covering**0.8,
            clip_on=False,
            zorder=4,
        )
        keys.append((drawn, dot.label + note))
    kind = "Classic" if classic else "Cache-aware"
    add_title(figure, f"{kind} roofline: {result.workload} on {result.machine}")
    axes.set_xlabel(f"Intensity (flops a byte of {'memory traffic' if classic else 'operands'})")
    axes.set_ylabel(f"Rate (GFLOP/s, float{8 * roofs.element_size})")
    label_logarithmic(axes.xaxis, 10 if width >= WIDE else 6)
    label_logarithmic(axes.yaxis, 9)
    axes.grid(alpha=0.2)
    add_legend(figure, keys)
    return figure


def _draw_roofs(
    axes: Axes, roofs: Roofs, rates: dict[str, float], limits: Frame, is_wide: bool
) -> None:
    peak, steepest = max(roofs.flops.values()) / 1e9, max(rates.values())
    left, right, size = limits.left, limits.right, 8 if is_wide else 7
    for name, rate in flats(roofs).items():
        style = "-" if rate == peak else "--"
        axes.plot([rate / steepest, right], [rate, rate], style, color=GREY, linewidth=1.2)
        text = f"{name} {rate:,.4g}" + " GFLOP/s" * is_wide
        axes.text(right / 1.3, rate * 1.1, text, ha="right", fontsize=size)
    for order, (name, rate) in enumerate(rates.items()):
        style = ":" if name == "PCIe" else "-"
        axes.plot([left, peak / rate], [left * rate, peak], style, color=GREY, linewidth=1.2)
        x = left * (1.4 if order % 2 == 0 else 4)
        axes.text(
            x,
            _ABOVE * x * rate,
            literal(f"{name} {rate:,.0f} GB/s" if rate >= 100 else f"{name} {rate:.3g} GB/s"),
            rotation=degrees(atan(_ABOVE * rate)),
            transform_rotates_text=True,
            rotation_mode="anchor",
            fontsize=size,
        )
