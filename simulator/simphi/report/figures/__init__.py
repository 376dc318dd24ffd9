"""Draws a run's figures with matplotlib."""

from matplotlib.figure import Figure

from simphi.report.drawing import WIDE
from simphi.report.figures.causes import causes_figure
from simphi.report.figures.chip import chip_figure
from simphi.report.figures.roofline import roofline_figure
from simphi.report.figures.timeline import timeline_figure
from simphi.result.record import Result


def figures(result: Result, width: float = WIDE) -> dict[str, Figure]:
    """The run's figures by name, leaving out those that have nothing to show."""
    drawn = {
        "timeline": timeline_figure(result, width),
        "roofline": roofline_figure(result, width, classic=False),
        "roofline-classic": roofline_figure(result, width, classic=True),
        "causes": causes_figure(result, width),
        "chip": chip_figure(result, width),
    }
    return {name: figure for name, figure in drawn.items() if figure}
