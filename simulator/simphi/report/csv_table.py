"""Runs as tidy CSV: a row for each, with units in the names of the columns."""

import csv
import io
from collections.abc import Sequence
from typing import Any

from simphi.report.text import giga_rate, printable, setting_text
from simphi.study.result import Result
from simphi.study.sweep import Point
from simphi.units import parse_number

_FORMULA_STARTS = ("=", "+", "-", "@")


def csv_text(points: Sequence[Point]) -> str:
    """The swept keys come first, holding the values as they were given."""
    results = [point.result for point in points if point.result]
    levels = list(dict.fromkeys(level for result in results for level in result.traffic))
    columns = {**points[0].settings, **_figures(results[0], levels), "error": None}
    text = io.StringIO()
    writer = csv.DictWriter(text, list(columns), lineterminator="\n")
    writer.writerow({column: _cell(column) for column in columns})
    for point in points:
        figures = _figures(point.result, levels) if point.result else {}
        row = {**figures, **point.settings, "error": point.error}
        writer.writerow({column: _cell(value) for column, value in row.items()})
    return text.getvalue()


def _figures(result: Result, levels: list[str]) -> dict[str, Any]:
    return {
        "workload": result.workload,
        "machine": result.machine,
        "threads": len(result.placement.cores),
        "cores_used": len(set(result.placement.cores)),
        "memory": result.memory,
        "time_s": result.time_s,
        "first_call_s": result.first_call_s,
        "last_call_s": result.last_call_s,
        "warm_call_s": result.warm_call_s,
        "flops": result.flops,
        "bytes": result.bytes,
        "gflop_per_s": giga_rate(result.flops, result.warm_call_s),
        "gb_per_s": giga_rate(result.bytes, result.warm_call_s),
        "bound": result.bound,
        "check": result.check.status,
        **{f"traffic_{level}_bytes": result.traffic.get(level) for level in levels},
        "to_card_bytes": result.offload.to_card_bytes,
        "to_host_bytes": result.offload.to_host_bytes,
    }


def _cell(value: Any) -> str:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    text = "" if value is None else printable(setting_text(value))
    is_formula = text.lstrip().startswith(_FORMULA_STARTS) and parse_number(text) is None
    return f"'{text}" if is_formula else text
