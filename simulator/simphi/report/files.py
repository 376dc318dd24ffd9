"""What `--out` holds."""

import json
from collections.abc import Mapping

from matplotlib.figure import Figure

from simphi.report.drawing import picture
from simphi.report.page import run_page
from simphi.report.trace import trace
from simphi.study.result import Result


def run_files(result: Result) -> dict[str, bytes]:
    """All but result.json."""
    files, svgs = _pictures(result.figures())
    return files | {
        "trace.json": json.dumps(trace(result), separators=(",", ":")).encode(),
        "report.html": run_page(result, svgs).encode(errors="backslashreplace"),
    }


def _pictures(figures: Mapping[str, Figure]) -> tuple[dict[str, bytes], dict[str, bytes]]:
    """The files, and the SVG of each figure."""
    files = {f"{k}.{kind}": picture(x, kind) for k, x in figures.items() for kind in ("svg", "png")}
    return files, {name: files[f"{name}.svg"] for name in figures}
