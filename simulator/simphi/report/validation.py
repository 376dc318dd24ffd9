"""Predictions beside published measurements, as a table and as a figure."""

from math import ceil
from statistics import median
from typing import Any

from simphi.report.drawing import BLUE, GREY, ORANGE, new_figure, picture
from simphi.report.text import document, labelled, table, wrapped
from simphi.validate.programs import ProgramValidation, error_of
from simphi.validate.published import Errors, Validation

_COLUMNS = 4  # of the figure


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
    """Each program's errors, and then predicted against measured figures by group and unit."""
    panels = list(dict.fromkeys((point.group, point.unit) for point in validation.points))
    heights = [4.5] * bool(programs.points) + [3 * ceil(len(panels) / _COLUMNS)] * bool(panels)
    figure = new_figure(3.2 * _COLUMNS, sum(heights))
    parts = figure.subfigures(len(heights), height_ratios=heights, squeeze=False).ravel()
    if programs.points:
        _draw_programs(programs, parts[0].add_subplot())
    if panels:
        _draw_benchmarks(validation, panels, parts[-1])
    return picture(figure, format)


def _draw_programs(programs: ProgramValidation, axes: Any) -> None:
    by_bias = sorted(programs.by_program.items(), key=lambda x: median(p.ratio for p in x[1]))
    axes.axhspan(0.85, 1.15, color=GREY, alpha=0.25, label="within 15%")
    for is_inside, colour, label in ((True, BLUE, "in its range"), (False, ORANGE, "outside it")):
        points = [
            (k, x.ratio)
            for k, (_, own) in enumerate(by_bias)
            for x in own
            if x.is_inside == is_inside
        ]
        axes.semilogy(
            [k for k, _ in points], [x for _, x in points], ".", color=colour, label=label
        )
    axes.set_xticks(range(len(by_bias)), [name for name, _ in by_bias], rotation=90)
    axes.set_yticks([0.25, 0.5, 1, 2, 4], ["1/4", "1/2", "1", "2", "4"])
    axes.minorticks_off()
    axes.set(title="Ordinary programs", ylabel="predicted / measured time")
    axes.legend(loc="upper left", ncols=3)


def _draw_benchmarks(validation: Validation, panels: list[tuple[str, str]], figure: Any) -> None:
    from matplotlib.ticker import NullFormatter

    rows = ceil(len(panels) / _COLUMNS)
    for number, (group, unit) in enumerate(panels, 1):
        points = [x for x in validation.points if (x.group, x.unit) == (group, unit)]
        measured, axes = [x.measured for x in points], figure.add_subplot(rows, _COLUMNS, number)
        ends = min(measured) / 4, max(measured) * 4
        axes.loglog(ends, ends, color="grey", linewidth=0.8, label="agreement")
        axes.loglog(measured, [x.roofline for x in points], "x", color=ORANGE, label="a roofline")
        axes.loglog(measured, [x.predicted for x in points], ".", color=BLUE, label="simphi")
        axes.set(
            title=group,
            xlabel=f"measured ({unit})",
            ylabel=f"predicted ({unit})",
            xlim=ends,
            ylim=ends,
        )
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_minor_formatter(NullFormatter())
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=3)
