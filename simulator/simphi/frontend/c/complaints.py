"""Reads clang's errors, and words them as simphi's."""

import re
from dataclasses import dataclass, field

from simphi.frontend.c.clang import DEEPEST_TEMPLATE
from simphi.frontend.c.tokens import decoded
from simphi.frontend.lowering.problems import SourceError

_LINE = re.compile(
    r"^(?P<file>.*?):(?P<line>\d+):(?P<column>\d+):(?:\{(?P<range>[\d:-]+)\}\S*)? "
    r"(?P<kind>(?:fatal )?error|warning|note): (?P<text>.*?)(?: \[(?P<category>[-\w ,#+=]*)\])?$",
    re.MULTILINE,
)
_WORDINGS = {
    r"use of undeclared identifier ('.*?')": r"\1 is not declared",
    r"; did you mean": ". Did you mean",
    r"recursive template instantiation exceeded.*": (
        f"Templates are nested beyond the limit of {DEEPEST_TEMPLATE}"
    ),
}
_LIMITS = re.compile(r"exceeded maximum|too deep|too many errors|is too large")


@dataclass
class Complaint:
    """An error, a warning or one of their notes. Lines and columns count from 1."""

    file: str
    line: int
    column: int
    text: str
    is_error: bool
    category: str
    span: tuple[int, ...]  # line and column of its operand's start and end, if it names one
    notes: list["Complaint"] = field(default_factory=list)

    @property
    def error(self) -> SourceError:
        text = decoded(self.text)[:300]
        for pattern, wording in _WORDINGS.items():
            text = re.sub(pattern, wording, text)
        text = re.sub(r"<stdin>:\d+:\d+", "this file", text)
        is_syntax = "Parse" in self.category or text.startswith("expected")
        id = "source-limit" if _LIMITS.search(self.text) else "syntax" if is_syntax else "invalid-c"
        return SourceError(text[:1].upper() + text[1:] + "." * (text[-1:] not in ".?"), id)


def read_complaints(text: str) -> list[Complaint]:
    found: list[Complaint] = []
    for match in _LINE.finditer(text):
        place = decoded(match["file"]), int(match["line"]), int(match["column"])
        span = tuple(map(int, re.findall(r"\d+", match["range"] or "")))
        one = Complaint(
            *place, match["text"], "error" in match["kind"], match["category"] or "", span
        )
        (found[-1].notes if match["kind"] == "note" and found else found).append(one)
    return found
