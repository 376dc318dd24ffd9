"""Makes the files that `--out` writes: figures, the report page, and a trace or a CSV table."""

import json
from collections.abc import Callable
from functools import partial

from matplotlib.figure import Figure

from simphi.report.csv_table import csv_text
from simphi.report.drawing import NARROW, WIDE, picture
from simphi.report.figures import figures
from simphi.report.figures.sweeps import sweep_figures
from simphi.report.page import Picture, run_page, sweep_page
from simphi.report.trace import trace
from simphi.result.record import Result
from simphi.sweeps.points import Sweep


def run_files(result: Result) -> dict[str, bytes]:
    """The content of each of a run's files by name, except for result.json."""
    files, svgs = _pictures(partial(figures, result))
    return files | {
        "trace.json": json.dumps(trace(result), separators=(",", ":")).encode(),
        "report.html": run_page(result, svgs).encode(errors="backslashreplace"),
    }


def sweep_files(sweep: Sweep) -> dict[str, bytes]:
    """The content of each of a sweep's files by name, except for result.json."""
    files, svgs = _pictures(partial(sweep_figures, sweep))
    texts = {"sweep.csv": csv_text(sweep.points), "report.html": sweep_page(sweep, svgs)}
    return files | {name: text.encode(errors="backslashreplace") for name, text in texts.items()}


def _pictures(
    draw: Callable[[float], dict[str, Figure]],
) -> tuple[dict[str, bytes], dict[str, Picture]]:
    """The files, and the page's picture of each figure. `draw` makes the figures at a width."""
    wide, narrow = draw(WIDE), draw(NARROW)
    files = {f"{k}.{kind}": picture(x, kind) for k, x in wide.items() for kind in ("png", "svg")}
    return files, {k: Picture(files[f"{k}.svg"], picture(x, "svg")) for k, x in narrow.items()}
