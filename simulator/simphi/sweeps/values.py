"""The values of a sweep's key: lists, and inclusive ranges such as 1..272, 4..272:4, 1..1024*2."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import islice
from typing import Any

import numpy as np

from simphi.diagnostics import Position, refusal
from simphi.documents import parse_value

MAX_POINTS = 100_000

_NUMBER = r"\s*([-+]?\d+(?:_\d+)*(?:\.\d+)?(?:[eE][-+]?\d{1,2})?)\s*"
_RANGE = re.compile(rf"{_NUMBER}\.\.{_NUMBER}(?:([:*]){_NUMBER})?")
_MEANT_AS_RANGE = re.compile(r"\s*[-+]?\d[\d_.eE+]*\s*\.\.[^/\\]*")
_KEYS_WITH_COMMAS = ("schedule", "affinity", "env.OMP_SCHEDULE", "env.KMP_AFFINITY")
_EMPTY_ITEM = re.compile(r"(^|,)\s*,")
_GROUPED_DIGITS = re.compile(r"\d,0\d")


def sweep_values(key: str, written: Any, position: Position) -> list[Any]:
    """The values in a list, or in text that lists them with commas; ranges are expanded."""
    if isinstance(written, str):
        items = _split(written, position)
    elif isinstance(written, np.ndarray):
        items = written.ravel().tolist()
    else:
        items = written if isinstance(written, list | tuple | range) else [written]
    if key in _KEYS_WITH_COMMAS:
        items = _rejoined(islice(items, MAX_POINTS + 1))
    expanded = (value for item in items for value in _expand(item, position))
    values = list(islice(expanded, MAX_POINTS + 1))
    if len(values) > MAX_POINTS:
        message = f"A sweep may have at most {MAX_POINTS:,} points. Use a step, as in 4..272:4."
        raise refusal("sweep-too-large", position, message)
    if written is None or not values:
        message = "There are no values to sweep. Give a list, as 1,2,4, or a range, as 1..272."
        raise refusal("sweep-values", position, message)
    return list({repr(value): value for value in values}.values())


def is_several(key: str, value: Any) -> bool:
    """Whether a caller means values to sweep. The one value of `argv` is a list itself."""
    if key == "argv":
        return isinstance(value, list | tuple) and any(isinstance(x, list) for x in value)
    is_range = isinstance(value, str) and bool(_RANGE.fullmatch(value))
    return is_range or isinstance(value, list | tuple | range | np.ndarray)


def _split(text: str, position: Position) -> Any:
    if _GROUPED_DIGITS.search(text):
        message = f"Commas separate the values in '{text}'. Write numbers as 1000000 or 0.05."
        raise refusal("sweep-values", position, message)
    if _EMPTY_ITEM.search(text):
        raise refusal("sweep-values", position, f"'{text}' has an empty value. Remove a comma.")
    items = parse_value(f"[{text}]", position)
    bracketed = len(items) == 1 and isinstance(items[0], list)
    return items[0] if bracketed else items


def _rejoined(items: Iterable[Any]) -> list[Any]:
    """A number alone is no schedule or affinity: it ends the value before it, as in dynamic,4."""
    joined: list[Any] = []
    for item in items:
        joined.append(f"{joined.pop()},{item}" if joined and type(item) is int else item)
    return joined


def _expand(item: Any, position: Position) -> Iterator[Any]:
    if not isinstance(item, str) or not _MEANT_AS_RANGE.fullmatch(item):
        yield item
        return
    match = _RANGE.fullmatch(item)
    if not match:
        message = f"'{item}' is not a range. Write 1..272, 4..272:4 or 1..1024*2."
        raise refusal("sweep-values", position, message)
    value, last, step = Decimal(match[1]), Decimal(match[2]), Decimal(match[4] or 1)
    multiplies = match[3] == "*"
    if value > last:
        message = f"The range '{item}' is empty: put its smaller end first."
        raise refusal("sweep-values", position, message)
    if (value <= 0 or step <= 1) if multiplies else step <= 0:
        need = "a start above 0 and a factor above 1" if multiplies else "a step above 0"
        raise refusal("sweep-values", position, f"The range '{item}' needs {need}.")
    whole = value == int(value) and step == int(step)
    while value <= last:
        yield int(value) if whole else float(value)
        value = value * step if multiplies else value + step
