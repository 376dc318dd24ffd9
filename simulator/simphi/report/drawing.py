"""What all figures share: colours, titles, legends, axes, and saving with repeatable bytes."""

import io
import textwrap
import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from simphi.report.text import printable
from simphi.report.ticks import log_ticks, tick_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
SKY, PURPLE, GREY = "#56B4E9", "#CC79A7", "#777777"
COLOURS = BLUE, ORANGE, GREEN, RED, PURPLE, SKY, "black", GREY
MARKERS = "osD^vph<>"
WIDE, NARROW = 8.0, 4.0  # inches: the widths of a figure for a desk and for a phone
SMALL = 9  # points, of notes and legends
_LETTER = 0.65 / 72  # inches that a letter is wide, for each point of its size
_LEAST_RANGE = 1.2  # of a scale, so that a negligible difference does not fill it
_KEY = 7  # letters that a legend's sample and gaps take


def new_figure(width: float, height: float) -> "Figure":
    """An empty figure of this size in inches. It needs no display, and pyplot does not keep it."""
    from simphi.report.shown_figure import ShownFigure

    return ShownFigure(figsize=(width, height), layout="constrained")


def add_title(figure: "Figure", title: str, note: str = "") -> None:
    """The note says what else a reader must know, and goes on lines of its own."""
    size = 12 if figure.get_figwidth() >= WIDE else 10
    lines = (fitted(text, figure.get_figwidth(), size) for text in (title, note) if text)
    figure.suptitle("\n".join(lines), fontsize=size)


def add_legend(figure: "Figure", entries: Sequence[tuple[Any, str]]) -> None:
    """Puts each artist with its text under the figure, which grows to make room."""
    from matplotlib.lines import Line2D

    width = figure.get_figwidth()
    texts = [fitted(text, width - _KEY * SMALL * _LETTER, SMALL) for _, text in entries]
    longest = max(len(line) for text in texts for line in text.split("\n"))
    columns = max(min(int(width / ((longest + _KEY) * SMALL * _LETTER)), len(texts)), 1)
    legend = figure.legend(
        [artist for artist, _ in entries],
        ["?"] * len(entries),  # matplotlib would drop an entry whose text begins with _
        loc="outside lower center",
        ncols=columns,
        frameon=False,
        fontsize=SMALL,
        labelspacing=0.9,
        handlelength=2.5,
    )
    for shown, text in zip(legend.get_texts(), texts, strict=True):
        shown.set_text(text)
    for sample in (x for x in legend.legend_handles if isinstance(x, Line2D)):
        sample.set(markersize=min(sample.get_markersize(), 10), lw=min(sample.get_linewidth(), 3))
    lines = sum(text.count("\n") + 1 for text in texts)
    figure.set_figheight(figure.get_figheight() + 0.24 * -(-lines // columns))


def padded(low: float, high: float, share: float) -> tuple[float, float]:
    """The ends of a logarithmic scale for these values, with that share of it more at each."""
    factor = max((high / low) ** share, (_LEAST_RANGE * low / high) ** 0.5)
    return low / factor, high * factor


def label_logarithmic(axis: Any, most: int = 7, text: Callable[[float], str] = tick_text) -> None:
    """Gives an axis, whose limits are settled, several plain labels within them."""
    low, high = sorted(axis.get_view_interval())
    ticks = log_ticks(low, high, most)
    axis.set_ticks(ticks, list(map(text, ticks)))
    axis.set_ticks([], minor=True)


def picture(figure: "Figure", format: str) -> bytes:
    """The figure as an `svg` or `png` file, with the same bytes each time."""
    from matplotlib import rc_context

    with rc_context({"svg.hashsalt": "simphi"}), warnings.catch_warnings(), io.BytesIO() as file:
        warnings.filterwarnings("ignore", "Glyph")  # a name in a script that the font lacks
        figure.savefig(file, format=format, dpi=120, metadata={"Date": None})
        figure.set_layout_engine(None)  # a further format can use this layout
        return file.getvalue()


def fitted(text: str, inches: float, size: float) -> str:
    """A user's text as `literal` gives it, in lines of that width for a font of that size."""
    return literal("\n".join(textwrap.wrap(printable(text), int(inches / (size * _LETTER)))))


def literal(text: str) -> str:
    """A user's text, escaped so that matplotlib does not take it for a formula."""
    return printable(text).replace("$", r"\$")


def time_unit(seconds: float) -> tuple[float, str]:
    """The factor and the unit that suit an axis of this length."""
    units = (1.0, "s"), (1e3, "ms"), (1e6, "µs")
    return next(((scale, unit) for scale, unit in units if seconds * scale >= 1), (1e9, "ns"))
