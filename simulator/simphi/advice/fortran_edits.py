"""Edits a Fortran program for advice: it adds a directive, aligns arrays or pads columns.

A form feed parts a new line from the old one, so that no line's number changes.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from simphi.diagnostics import Position
from simphi.frontend.fortran.suffixes import is_fortran
from simphi.runs.edit import Edit

_ALLOCATABLE = re.compile(r"(?im)^[^!\n]*\ballocatable\b[^!\n]*::([^!\n]*)$")
_SHAPING = r"(?im)^[ \t]*(?:real|double|integer|complex|dimension|common|allocate)\b.*$"
_GOES_ON = re.compile(r"&\s*(![^\f]*)?$")
_CLAUSE = r"\w+\([^()]*\)"


@dataclass(frozen=True)
class WithDirective(Edit):
    """Puts an OpenMP directive before a line, with a line for each name that its clauses list."""

    position: Position
    directive: str
    ending: str = ""  # the directive to put after its statement

    def source(self, path: Path, text: str) -> str:
        if str(path) != self.position.file:
            return text
        pieces = re.sub(rf"(?={_CLAUSE})\b|(?<=,)", "\f", self.directive).split("\f")
        lines, first = text.split("\n"), self.position.line - 1
        lines[first] = "\f".join(
            [f"!${pieces[0]}", *(f"!$omp& {x}" for x in pieces[1:]), lines[first]]
        )
        last = next((k for k in range(first, len(lines)) if not _GOES_ON.search(lines[k])), first)
        lines[last] += f"\f!${self.ending}" * bool(self.ending)
        return "\n".join(lines)


class AlignedArrays(Edit):
    """Aligns each allocatable array to 64 bytes."""

    def source(self, path: Path, text: str) -> str:
        def aligned(declaration: re.Match[str]) -> str:
            names = re.findall(r"\w+", re.sub(r"\(.*?\)", "", declaration[1]))
            return "".join(f"!dir$ attributes align:64 :: {x}\f" for x in names) + declaration[0]

        return _ALLOCATABLE.sub(aligned, text) if is_fortran(path) else text


@dataclass(frozen=True)
class PaddedColumns(Edit):
    """Lengthens the first dimension of these arrays, wherever one gets several."""

    elements: dict[str, int]

    def source(self, path: Path, text: str) -> str:
        def padded(line: re.Match[str]) -> str:
            own = line[0]
            for name, elements in self.elements.items():
                own = re.sub(rf"(?i)\b({name}\s*\([^(),]*\w)\s*,", rf"\1+{elements},", own)
            return own

        return re.sub(_SHAPING, padded, text) if is_fortran(path) else text

    def changes(self, path: Path, text: str) -> bool:
        return self.source(path, text) != text
