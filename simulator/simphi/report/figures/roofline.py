"""Draws rooflines: each loop's rate against its flops a byte, under the machine's limits.

The cache-aware roofline counts the bytes of operands, and the classic one the traffic with memory.
"""

from itertools import cycle
from math import atan, degrees, inf

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from simphi.machine.schema import CACHE_NAMES
from simphi.report.dots import dots
from simphi.report.drawing import COLOURS, GREY, MARKERS, literal, new_figure
from simphi.result.record import Result, Roofs

_ABOVE = 1.2  # of a label, over its roof


def roofline_figure(result: Result, classic: bool) -> Figure | None:
    if not (result.roofs and (found := dots(result, classic))):
        return None
    roofs = result.roofs
    slopes = {
        name: rate / 1e9
        for name, rate in roofs.bandwidths.items()
        if not (classic and name in CACHE_NAMES)
    }
    peak = max(roofs.flops.values()) / 1e9
    xs = [dot.intensity for dot in found if 0 < dot.intensity < inf]
    left, right = min([0.04, *xs]) / 4, max([*xs, peak / min(slopes.values())]) * 8
    bottom = min([left * min(slopes.values()), *(dot.gflops / 3 for dot in found if dot.gflops)])
    figure = new_figure(7.5, 5.2 + 0.1 * len(found))
    axes = figure.subplots()
    axes.set(xscale="log", yscale="log", xlim=(left, right), ylim=(bottom, 3 * peak))
    _draw_roofs(axes, roofs, slopes, left, right)
    for order, (dot, colour, marker) in enumerate(zip(found, cycle(COLOURS), cycle(MARKERS))):
        note = {0: ": no flops", inf: ": no bytes, so infinite intensity"}.get(dot.intensity, "")
        axes.plot(
            min(max(dot.intensity, left), right),
            max(dot.gflops, bottom),
            marker,
            color=colour,
            markerfacecolor="white" if note else colour,
            markersize=max(11 - 2 * order, 7),  # those of one nest may coincide
            clip_on=False,
            label=literal(dot.label + note),
        )
    axes.set_title(
        f"{'Classic' if classic else 'Cache-aware'} roofline: "
        + literal(f"{result.workload} on {result.machine}"),
        wrap=True,
    )
    axes.set_xlabel(f"Intensity (flops a byte of {'memory traffic' if classic else 'operands'})")
    axes.set_ylabel(f"Rate (GFLOP/s, float{8 * roofs.element_size})")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.grid(alpha=0.2)
    figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize=9)
    return figure


def _draw_roofs(
    axes: Axes, roofs: Roofs, slopes: dict[str, float], left: float, right: float
) -> None:
    peak, steepest = max(roofs.flops.values()) / 1e9, max(slopes.values())
    for name, flops in roofs.flops.items():
        rate = flops / 1e9
        style = "-" if rate == peak else "--"
        axes.plot([rate / steepest, right], [rate, rate], style, color=GREY, linewidth=1.2)
        axes.text(right / 1.1, rate * 1.05, f"{name} {rate:,.4g} GFLOP/s", ha="right", fontsize=8)
    for order, (name, rate) in enumerate(slopes.items()):
        style = ":" if name == "PCIe" else "-"
        axes.plot([left, peak / rate], [left * rate, peak], style, color=GREY, linewidth=1.2)
        x = left * (1.15 if order % 2 == 0 else 3)
        axes.text(
            x,
            _ABOVE * x * rate,
            f"{name} {rate:,.0f} GB/s" if rate >= 100 else f"{name} {rate:.3g} GB/s",
            rotation=degrees(atan(_ABOVE * rate)),
            transform_rotates_text=True,
            rotation_mode="anchor",
            fontsize=8,
        )
