"""Writes rows as CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

from simphi.report.text import printable, setting_text
from simphi.sweeps.points import Point, Sweep
from simphi.sweeps.rows import columns, row
from simphi.units import parse_number

_FORMULA_STARTS = ("=", "+", "-", "@")


def csv_text(points: Sequence[Point]) -> str:
    keys = Sweep(tuple(points)).keys
    return "".join(map(csv_line, [columns(keys), *(row(x, keys).values() for x in points)]))


def csv_line(values: Iterable[Any]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(map(_cell, values))
    return text.getvalue()


def _cell(value: Any) -> str:
    """A value as text. A leading apostrophe keeps a spreadsheet from running it as a formula."""
    if value is None or type(value) in (int, float):
        return "" if value is None else repr(value)
    text = printable(setting_text(value))
    is_formula = text.lstrip().startswith(_FORMULA_STARTS) and parse_number(text) is None
    return f"'{text}" if is_formula else text
