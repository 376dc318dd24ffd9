"""Turns results into plain data that strict JSON can hold."""

import dataclasses
import math
from typing import Any

import numpy as np

from simphi.diagnostics import Diagnostic

FORMAT_VERSION = 1


def plain(value: Any) -> Any:
    """`value` as dicts, lists, text and finite numbers; fields left out of `repr` are left out."""
    if type(value) in (int, str, bool):
        return value
    if isinstance(value, Diagnostic):
        return {
            "id": value.id,
            "severity": value.severity,
            "file": value.position.file,
            "line": value.position.line,
            "message": value.message,
        }
    if dataclasses.is_dataclass(value):
        fields = dataclasses.fields(value)
        return {field.name: plain(getattr(value, field.name)) for field in fields if field.repr}
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, np.generic | np.ndarray):
        return plain(value.tolist())
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if value is None or isinstance(value, int | str):
        return value
    return getattr(value, "__name__", None) or str(value)
