"""Edits a Fortran program for advice: it adds a directive, aligns arrays or pads columns.

A form feed parts a new line from the old one, so that no line's number changes.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from simphi.diagnostics import Position
from simphi.languages import is_fixed_form, is_fortran
from simphi.runs.edit import Edit

_ALLOCATABLE = re.compile(r"(?i)(?!c\s)[^!]*\ballocatable\b[^!]*::(.*)")
_SHAPING = r"(?im)^[ \t]*(?:real|double|integer|complex|dimension|common|allocate)\b.*$"
_GOES_ON = re.compile(r"&\s*(![^\f]*)?$")
_CONTINUES = re.compile(r" {5}[^\s0]|\t[1-9]")
_COMMENT = re.compile(r"\s*(!|$)")
_FIXED_COMMENT = re.compile(r"[cC*]|(?! {5}!)\s*(!|$)")
_CLAUSE = r"\w+\([^()]*\)"


def _last_line(lines: list[str], first: int, path: Path) -> int:
    """Of the statement that begins on the line `first`. Comments may lie among its lines."""
    is_fixed, last = is_fixed_form(path), first
    for number in range(first + 1, len(lines)):
        line = lines[number]
        if (_FIXED_COMMENT if is_fixed else _COMMENT).match(line):
            continue
        if not (_CONTINUES.match(line) if is_fixed else _GOES_ON.search(lines[last])):
            break
        last = number
    return last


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
        last = _last_line(lines, first, path)
        lines[first] = "\f".join(
            [f"!${pieces[0]}", *(f"!$omp& {x}" for x in pieces[1:]), lines[first]]
        )
        lines[last] += f"\f!${self.ending}" * bool(self.ending)
        return "\n".join(lines)


class AlignedArrays(Edit):
    """Aligns each allocatable array to 64 bytes."""

    def source(self, path: Path, text: str) -> str:
        lines = text.split("\n")
        for first, line in enumerate(lines if is_fortran(path) else ()):
            if found := _ALLOCATABLE.match(line):
                own = [found[1], *lines[first + 1 : _last_line(lines, first, path) + 1]]
                if is_fixed_form(path):
                    own[1:] = (x[6:] for x in own[1:] if not _FIXED_COMMENT.match(x))
                names = re.findall(r"\w+", re.sub(r"!.*|\(.*?\)", "", "\n".join(own)))
                lines[first] = "".join(f"!dir$ attributes align:64 :: {x}\f" for x in names) + line
        return "\n".join(lines)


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
