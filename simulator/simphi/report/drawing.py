"""What all figures share."""

import io
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
SKY, PURPLE, YELLOW, GREY = "#56B4E9", "#CC79A7", "#F0E442", "#777777"


def new_figure(width: float, height: float) -> "Figure":
    """In inches. It needs no display, and pyplot does not keep it."""
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), layout="constrained")


def picture(figure: "Figure", format: str) -> bytes:
    """As `svg` or `png`, with the same bytes each time."""
    from matplotlib import rc_context

    with rc_context({"svg.hashsalt": "simphi"}), io.BytesIO() as file:
        figure.savefig(file, format=format, dpi=120, metadata={"Date": None})
        return file.getvalue()


def literal(text: str) -> str:
    """A user's text, which matplotlib is not to take for a formula."""
    return text.replace("$", r"\$")
