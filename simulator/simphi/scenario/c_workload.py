"""A C program as a scenario's workload."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from simphi.diagnostics import Position, refusal


@dataclass(frozen=True, eq=False)
class CWorkload:
    name: str
    files: tuple[Path, ...]
    folder: Path  # whose files it may use
    defaults: dict[str, Any] = field(default_factory=dict)
    is_program = True

    @property
    def position(self) -> Position:
        return Position(str(self.files[0]), 1)

    def typed_params(
        self, params: Mapping[str, Any], position: Callable[[str], Position]
    ) -> dict[str, Any]:
        """Each is a macro. Whether the program has it shows when it is compiled."""
        for name, value in params.items():
            is_one_line = isinstance(value, int | float | str) and str(value).isprintable()
            if not (re.fullmatch(r"[A-Za-z_]\w*", name) and is_one_line):
                message = f"'{name}' must be a macro's name, with a number or a line of text."
                raise refusal("bad-param", position(name), message)
        return dict(params)


def macro_text(value: int | float | str) -> str:
    return str(int(value)) if isinstance(value, bool) else str(value)
