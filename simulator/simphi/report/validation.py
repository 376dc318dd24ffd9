"""Predictions beside published measurements, as a table and as a figure."""

from math import ceil

from simphi.report.drawing import BLUE, ORANGE, new_figure, picture
from simphi.report.text import document, table, wrapped
from simphi.validate.published import Errors, Validation

_COLUMNS = 4  # of the figure


def validation_text(validation: Validation) -> str:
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
    caveat = (
        "The machine files were fitted to most of these points, so expect larger errors on other "
        "loops. --json lists each point with its scenario and its source."
    )
    title = "Errors of the predictions against published measurements"
    return document([[title], table([header, *rows], "<>>>>"), wrapped(caveat)])


def validation_figure(validation: Validation, format: str) -> bytes:
    """Predicted against measured figures, with a panel for each group and unit."""
    from matplotlib.ticker import NullFormatter

    panels = list(dict.fromkeys((point.group, point.unit) for point in validation.points))
    rows = ceil(len(panels) / _COLUMNS)
    figure = new_figure(3.2 * _COLUMNS, 3 * rows)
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
    return picture(figure, format)
