"""Predictions beside published measurements, as a table and as a figure."""

from math import ceil
from statistics import median
from typing import TYPE_CHECKING, Any

import numpy as np

from simphi.report.drawing import BLUE, GREY, ORANGE, label_logarithmic, new_figure, padded, picture
from simphi.report.text import document, labelled, table, wrapped
from simphi.validate.programs import ProgramValidation, error_of
from simphi.validate.published import Errors, Validation

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COLUMNS = 4  # of the figure
_ALWAYS_SHOWN = 2.5  # times too much or too little


def validation_text(validation: Validation, programs: ProgramValidation) -> str:
    ending = wrapped("--json lists each point with its settings and its source.")
    return document([*_programs(programs), *_benchmarks(validation), ending])


def _programs(programs: ProgramValidation) -> list[list[str]]:
    if not programs.points:
        return []
    rows = [
        [
            name,
            str(len(own)),
            f"{error_of(own):.0%}",
            f"{median(x.ratio for x in own) - 1:+.0%}",
            str(sum(x.is_inside for x in own)),
        ]
        for name, own in programs.by_program.items()
    ]
    header = ["Program", "points", "median error", "bias of the time", "in their range"]
    facts = [
        ("Error", f"{programs.median_error:.1%} in the median of {len(rows)} programs"),
        ("Far off", ", ".join(programs.far) or "none is beyond a factor of two"),
        ("Ranges", f"hold {programs.inside:.0%} of the points; high / low is {programs.width:.2f}"),
    ]
    caveat = "These programs showed which mechanisms to model, so expect larger errors on others."
    title = "Ordinary programs, timed on real Xeon Phis by their authors"
    return [[title], table([header, *rows], "<>>>>"), labelled(facts), wrapped(caveat)]


def _benchmarks(validation: Validation) -> list[list[str]]:
    if not validation.points:
        return []
    errors = validation.groups | {"All": Errors.of(validation.points)}
    rows = [
        [
            name,
            str(x.points),
            *(f"{e:.1%}" for e in (x.median_error, x.percentile_90, x.roofline_median_error)),
        ]
        for name, x in errors.items()
    ]
    header = ["Group", "points", "median", "90th percentile", "a roofline's median"]
    caveat = "The machine files were fitted to most of these points."
    return [["Published benchmarks"], table([header, *rows], "<>>>>"), wrapped(caveat)]


def validation_figure(validation: Validation, format: str, programs: ProgramValidation) -> bytes:
    return picture(validation_plot(validation, programs), format)


def validation_plot(validation: Validation, programs: ProgramValidation) -> "Figure":
    """Each program's errors, and then the benchmarks' by group and unit, all those on one scale."""
    panels = list(dict.fromkeys((point.group, point.unit) for point in validation.points))
    heights = [4.5] * bool(programs.points) + [0.6 + 3.1 * ceil(len(panels) / _COLUMNS)] * bool(
        panels
    )
    columns = _COLUMNS if programs.points else min(len(panels), _COLUMNS)
    figure = new_figure(3.2 * max(columns, 2), sum(heights))
    parts = figure.subfigures(len(heights), height_ratios=heights, squeeze=False).ravel()
    if programs.points:
        _draw_programs(programs, parts[0].add_subplot())
    if panels:
        _draw_benchmarks(validation, panels, parts[-1])
    return figure


def _ratio_axis(axes: Any, ratios: list[float]) -> None:
    axes.axhspan(0.85, 1.15, color=GREY, alpha=0.25, linewidth=0, label="within 15%")
    axes.set(yscale="log", ylim=padded(min(0.7, *ratios), max(1.4, *ratios), 0.06))
    label_logarithmic(axes.yaxis, 9)
    axes.grid(axis="y", alpha=0.25)


def _draw_programs(programs: ProgramValidation, axes: Any) -> None:
    by_bias = sorted(programs.by_program.items(), key=lambda x: median(p.ratio for p in x[1]))
    _ratio_axis(axes, [point.ratio for point in programs.points])
    for is_inside, colour, label in ((True, BLUE, "in its range"), (False, ORANGE, "outside it")):
        points = [
            (k, x.ratio)
            for k, (_, own) in enumerate(by_bias)
            for x in own
            if x.is_inside == is_inside
        ]
        axes.plot([k for k, _ in points], [x for _, x in points], ".", color=colour, label=label)
    axes.set_xticks(range(len(by_bias)), [name for name, _ in by_bias], rotation=90)
    axes.set(title="Ordinary programs", ylabel="predicted / measured time")
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, frameon=False)


def _draw_benchmarks(validation: Validation, panels: list[tuple[str, str]], figure: Any) -> None:
    """The scale is that of simphi's errors, which the roofline's would make look like nothing."""
    rows, columns = ceil(len(panels) / _COLUMNS), min(len(panels), _COLUMNS)
    ratios = [1 / _ALWAYS_SHOWN, _ALWAYS_SHOWN, *(1 + x.error for x in validation.points)]
    for number, (group, unit) in enumerate(panels, 1):
        points = [x for x in validation.points if (x.group, x.unit) == (group, unit)]
        measured, own, roofline = np.array(
            [(x.measured, 1 + x.error, 1 + x.roofline_error) for x in points]
        ).T
        _ratio_axis(axes := figure.add_subplot(rows, columns, number), ratios)
        shown = np.clip(roofline, *axes.get_ylim())
        style = {"color": ORANGE, "clip_on": False, "in_layout": False, "fillstyle": "none"}
        for chosen, marker, label in (
            (roofline == shown, "x", "a roofline"),
            (roofline > shown, "^", "a roofline, far above"),
            (roofline < shown, "v", "a roofline, far below"),
        ):
            axes.plot(measured[chosen], shown[chosen], marker, label=label, **style)
        axes.plot(measured, own, ".", color=BLUE, label="simphi")
        axes.set(title=group, xlabel=f"measured ({unit})", ylabel="predicted / measured")
        axes.set(xscale="log", xlim=padded(min(measured), max(measured), 0.1))
        label_logarithmic(axes.xaxis, 6)
        axes.tick_params("x", labelrotation=45)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3)
