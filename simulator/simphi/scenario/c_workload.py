"""Describes a C program as a scenario's workload: its files, and its `params` as macros."""

import linecache
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from simphi.diagnostics import Position, refusal
from simphi.scenario.built_program import BuiltProgram


@dataclass(frozen=True, eq=False)
class CWorkload:
    """The source files of a C program. Its `params` are macros."""

    name: str
    files: tuple[Path, ...]
    folder: Path  # whose files it may use
    defaults: dict[str, Any] = field(default_factory=dict)
    built: BuiltProgram | None = None  # which has the files' texts and options, if icc linked it
    is_program = True

    def text_of(self, path: Path) -> str:
        if self.built:
            return next(x.texts[x.path] for x in self.built.files if Path(x.path) == path)
        return path.read_text(encoding="utf-8", errors="replace")

    @property
    def position(self) -> Position:
        return Position(str(self.files[0]), 1)

    def typed_params(
        self, params: Mapping[str, Any], position: Callable[[str], Position]
    ) -> dict[str, Any]:
        """Checks that each param can be a macro. Compiling shows whether the program has it."""
        for name, value in params.items():
            is_one_line = isinstance(value, int | float | str) and str(value).isprintable()
            if not (re.fullmatch(r"[A-Za-z_]\w*", name) and is_one_line):
                message = f"'{name}' must be a macro's name, with a number or a line of text."
                raise refusal("bad-param", position(name), message)
        return dict(params)


def built_workload(name: str, program: BuiltProgram, folder: Path) -> CWorkload:
    """Reports show its lines as they were built, whatever the disk has now."""
    for path, text in (each for file in program.files for each in file.texts.items()):
        linecache.cache[path] = len(text), None, text.split("\n"), ""
    return CWorkload(name, tuple(Path(x.path) for x in program.files), folder, built=program)


def macro_text(value: int | float | str) -> str:
    """A param's value as the body of a macro: true and false become 1 and 0."""
    return str(int(value)) if isinstance(value, bool) else str(value)
