"""Edits a C program for advice: it adds a pragma, aligns blocks, pads rows or inlines a call."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from simphi.diagnostics import Position
from simphi.ir import walk
from simphi.ir.program import Function, Image
from simphi.runs.edit import Edit, NotApplicable

_DECLARED = (
    r"(\b(?:float|double|int|long|short|char)\b(?:[^;=(){{}}\[]|\[[^\]]*\])*?"
    r"\b{}\s*(?:\[[^\]]*\]\s*)+\[)([^\]]+)\]"
)


@dataclass(frozen=True)
class WithPragma(Edit):
    """Puts a pragma before the `for` of a line, as `_Pragma`, so that no line's number changes."""

    position: Position
    pragma: str

    def source(self, path: Path, text: str) -> str:
        if str(path) != self.position.file:
            return text
        lines, number = text.split("\n"), self.position.line - 1
        lines[number], found = re.subn(
            r"\bfor\b", f'_Pragma("{self.pragma}") for', lines[number], count=1
        )
        if not found:
            raise NotApplicable
        return "\n".join(lines)


class AlignedBlocks(Edit):
    """Replaces each `malloc` and `calloc` by an allocation that is aligned to 64 bytes."""

    def source(self, path: Path, text: str) -> str:
        text = re.sub(r"\bmalloc\s*\((?!\s*size_t)", "memalign(64, ", text)
        return re.sub(
            r"\bcalloc\s*\(((?:[^(),]|\([^()]*\))*),", r"memalign(64, (\1) * (size_t) ", text
        )


@dataclass(frozen=True)
class PaddedRows(Edit):
    """Lengthens the rows of these arrays, wherever one is declared with several dimensions."""

    elements: dict[str, int]

    def source(self, path: Path, text: str) -> str:
        for name, elements in self.elements.items():
            text = re.sub(_DECLARED.format(re.escape(name)), rf"\1(\2) + {elements}]", text)
        return text

    def changes(self, path: Path, text: str) -> bool:
        return self.source(path, text) != text


@dataclass(frozen=True)
class Inlined(Edit):
    """Lets the compiler inline some functions, as if they were defined in their callers' files."""

    units: dict[str, str]  # by symbol: the file to which each moves

    @classmethod
    def at(cls, position: Position, functions: Iterable[Function]) -> "Inlined":
        """For the functions that a line calls."""
        calls = ((call, caller) for caller in functions for call in walk.calls(caller.body))
        return cls(
            {
                call.callee: caller.unit
                for call, caller in calls
                if call.position == position and isinstance(call.callee, str)
            }
        )

    def image(self, image: Image) -> Image:
        functions = dict(image.functions)
        for symbol in self.units.keys() & functions.keys():
            unit = self.units[symbol]
            functions[symbol] = replace(functions[symbol], never_inlined=False, unit=unit)
        return replace(image, functions=functions)
