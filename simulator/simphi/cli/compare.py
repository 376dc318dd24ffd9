"""`simphi compare`: runs or reads two results, and prints them side by side."""

import os
from pathlib import Path

from simphi.cli.output import json_text, prints_to_stderr, show
from simphi.cli.run import study_of
from simphi.diagnostics import Position, refusal
from simphi.report.comparison import comparison_text
from simphi.result.comparison import Comparison
from simphi.result.record import Result
from simphi.result.stored import read_result
from simphi.runs.simulator import Simulator


def compare_command(a: str, b: str, settings: list[str], of_b: list[str], as_json: bool) -> bool:
    """Compares the two and prints. It returns False if either program is at fault."""
    with prints_to_stderr():
        comparison = Comparison(_result(a, settings), _result(b, settings + of_b))
    name_b = " ".join([b, *of_b])
    show(json_text(comparison.to_dict()) if as_json else comparison_text(comparison, a, name_b))
    return comparison.a.ok and comparison.b.ok


def _result(spec: str, settings: list[str]) -> Result:
    """The result stored in a JSON file or a folder of `--out`, or else a scenario's."""
    path = Path(spec) / "result.json"
    if not (os.path.isfile(path) or spec.lower().endswith(".json")):
        return Simulator().run(study_of(spec, settings, []).single())
    if settings:
        raise refusal("bad-option", Position(spec), "A stored result cannot be given settings.")
    return read_result(path if os.path.isfile(path) else Path(spec))
