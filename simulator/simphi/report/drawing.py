"""What all figures share: colours, markers, units of time, and saving with repeatable bytes."""

import io
import warnings
from typing import TYPE_CHECKING

from simphi.report.text import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
SKY, PURPLE, GREY = "#56B4E9", "#CC79A7", "#777777"
COLOURS = BLUE, ORANGE, GREEN, RED, PURPLE, SKY, "black", GREY
MARKERS = "osD^vPX*h"


def new_figure(width: float, height: float) -> "Figure":
    """An empty figure of this size in inches. It needs no display, and pyplot does not keep it."""
    from simphi.report.shown_figure import ShownFigure

    return ShownFigure(figsize=(width, height), layout="constrained")


def picture(figure: "Figure", format: str) -> bytes:
    """The figure as an `svg` or `png` file, with the same bytes each time."""
    from matplotlib import rc_context

    with rc_context({"svg.hashsalt": "simphi"}), warnings.catch_warnings(), io.BytesIO() as file:
        warnings.filterwarnings("ignore", "Glyph")  # a name in a script that the font lacks
        figure.savefig(file, format=format, dpi=120, metadata={"Date": None})
        return file.getvalue()


def literal(text: str) -> str:
    """A user's text, escaped so that matplotlib does not take it for a formula."""
    return printable(text).replace("$", r"\$")


def time_unit(seconds: float) -> tuple[float, str]:
    """The factor and the unit that suit an axis of this length."""
    units = (1.0, "s"), (1e3, "ms"), (1e6, "µs")
    return next(((scale, unit) for scale, unit in units if seconds * scale >= 1), (1e9, "ns"))
