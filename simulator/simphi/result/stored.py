"""Reads a result back from the JSON that a run has written."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from simphi.diagnostics import Diagnostic, Position, refusal
from simphi.result.plain import FORMAT_VERSION
from simphi.result.record import Result


def read_result(path: Path) -> Result:
    position = Position(str(path))
    try:
        data = json.loads(path.read_bytes())
        if data["version"] > FORMAT_VERSION:
            raise refusal("bad-result", position, "A later simphi wrote this. Update simphi.")
        if "points" in data:
            raise refusal("bad-result", position, "This holds many runs. Give the result of one.")
        return restored(data)
    except OSError as error:
        raise refusal("unreadable-file", position, f"Cannot read it: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        position = Position(str(path), getattr(error, "lineno", 0))
        message = "This is not a result as `simphi run --json` or `--out` writes it."
        raise refusal("bad-result", position, message) from None


def restored(data: dict[str, Any]) -> Result:
    """The inverse of `Result.to_dict`."""
    return _adapter().validate_python(data | {"diagnostics": diagnostics_in(data["diagnostics"])})


def diagnostics_in(data: list[dict[str, Any]]) -> tuple[Diagnostic, ...]:
    return tuple(
        Diagnostic(x["id"], x["severity"], Position(x["file"], x["line"]), x["message"])
        for x in data
    )


@cache
def _adapter() -> TypeAdapter[Result]:
    return TypeAdapter(Result)
