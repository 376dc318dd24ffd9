"""Edits of a C program that are made in its text, or between its functions."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from simphi.diagnostics import Position
from simphi.ir import walk
from simphi.ir.program import Image
from simphi.runs.edit import Edit, NotApplicable

_DECLARED = (
    r"(\b(?:float|double|int|long|short|char)\b(?:[^;=(){{}}\[]|\[[^\]]*\])*?"
    r"\b{}\s*(?:\[[^\]]*\]\s*)+\[)([^\]]+)\]"
)


@dataclass(frozen=True)
class WithPragma(Edit):
    """Before the `for` of a line, which keeps its number."""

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
    def source(self, path: Path, text: str) -> str:
        text = re.sub(r"\bmalloc\s*\((?!\s*size_t)", "memalign(64, ", text)
        return re.sub(
            r"\bcalloc\s*\(((?:[^(),]|\([^()]*\))*),", r"memalign(64, (\1) * (size_t) ", text
        )


@dataclass(frozen=True)
class PaddedRows(Edit):
    """Wherever these arrays are declared with two dimensions or more."""

    elements: dict[str, int]

    def source(self, path: Path, text: str) -> str:
        for name, elements in self.elements.items():
            text = re.sub(_DECLARED.format(re.escape(name)), rf"\1(\2) + {elements}]", text)
        return text

    def changes(self, path: Path) -> bool:
        text = path.read_text(encoding="utf-8", errors="replace")
        return self.source(path, text) != text


@dataclass(frozen=True)
class Inlined(Edit):
    """What a line calls is defined where the compiler can see it."""

    position: Position

    def image(self, image: Image) -> Image:
        functions = dict(image.functions)
        for caller in image.functions.values():
            for call in (
                call for call in walk.calls(caller.body) if call.position == self.position
            ):
                if isinstance(call.callee, str) and call.callee in functions:
                    functions[call.callee] = replace(
                        functions[call.callee], never_inlined=False, unit=caller.unit
                    )
        return replace(image, functions=functions)
