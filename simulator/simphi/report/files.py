"""Makes the files that `--out` writes: figures, the report page, and a trace or a CSV table."""

import json
from collections.abc import Mapping

from matplotlib.figure import Figure

from simphi.report.csv_table import csv_text
from simphi.report.drawing import picture
from simphi.report.figures import figures
from simphi.report.figures.sweeps import sweep_figures
from simphi.report.page import run_page, sweep_page
from simphi.report.trace import trace
from simphi.result.record import Result
from simphi.sweeps.points import Sweep


def run_files(result: Result) -> dict[str, bytes]:
    """The content of each of a run's files by name, except for result.json."""
    files, svgs = _pictures(figures(result))
    return files | {
        "trace.json": json.dumps(trace(result), separators=(",", ":")).encode(),
        "report.html": run_page(result, svgs).encode(errors="backslashreplace"),
    }


def sweep_files(sweep: Sweep) -> dict[str, bytes]:
    """The content of each of a sweep's files by name, except for result.json."""
    files, svgs = _pictures(sweep_figures(sweep))
    texts = {"sweep.csv": csv_text(sweep.points), "report.html": sweep_page(sweep, svgs)}
    return files | {name: text.encode(errors="backslashreplace") for name, text in texts.items()}


def _pictures(figures: Mapping[str, Figure]) -> tuple[dict[str, bytes], dict[str, bytes]]:
    """The files, and the SVG of each figure."""
    files = {f"{k}.{kind}": picture(x, kind) for k, x in figures.items() for kind in ("svg", "png")}
    return files, {name: files[f"{name}.svg"] for name in figures}
