"""Writes an edit of C, C++ or Fortran as text: a directive, a clause, or an interchange.

Patterns find the lines, so only code that is laid out in the usual way can be rewritten.
"""

import re
from collections import defaultdict
from itertools import accumulate
from pathlib import Path

from simphi.advice.c_edits import WithPragma
from simphi.advice.clause_edits import Redirected
from simphi.advice.fortran_edits import WithDirective
from simphi.advice.nests import Directed, Interchanged
from simphi.languages import is_fortran
from simphi.runs.edit import Edit, NotApplicable

_HINTS = {"ivdep": "ivdep", "simd": "omp simd", "prefetch": "prefetch"}
_MAPS = {"in": "to", "out": "from", "inout": "tofrom"}
_NESTED = r"(?:[^()\n]|\((?:[^()\n]|\([^()\n]*\))*\))*"  # with two levels of parentheses
_BOTH_WAYS = re.compile(rf"\b(?:inout\s*\(|(map)\s*\(\s*tofrom\s*:)({_NESTED})\)", re.I)
_SHARING = re.compile(r"\s*(#\s*pragma\s+omp|[!c*]\$omp)\b.*?\b(for|do)\b", re.I)
_FOR = re.compile(rf"(\s*)(for\s*\({_NESTED}\))(\s*\{{?\s*(?://.*)?)")
_DO = re.compile(r"(\s*)(do\s+[a-z]\w*\s*=[^!;&]*?)(\s*(?:!.*)?)", re.I)
_NOT_C_CODE = re.compile(r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", re.S)


def rewritten(edit: Edit, path: Path, text: str) -> str:
    """It raises `NotApplicable` if the edit or the code is of another shape."""
    lines = text.split("\n")
    if isinstance(edit, WithDirective) and edit.ending:
        return edit.source(path, text).replace("\f", "\n")
    if isinstance(edit, WithDirective):
        _put_before(lines, edit.position.line - 1, edit.directive, path)
    elif isinstance(edit, WithPragma):
        _put_before(lines, edit.position.line - 1, edit.pragma, path)
    elif isinstance(edit, Redirected):
        _redirect(lines, edit)
    elif isinstance(edit, Directed) and not edit.at.level:
        _direct(lines, edit, path)
    elif isinstance(edit, Interchanged) and not edit.at.level:
        _interchange(lines, edit.at.position.line - 1, is_fortran(path))
    else:
        raise NotApplicable
    return "\n".join(lines)


def _put_before(lines: list[str], row: int, directive: str, path: Path) -> None:
    if not re.match(r"\s*(for|(\w+\s*:\s*)?do)\b", lines[row], re.I):
        raise NotApplicable
    sentinel = "!$" if directive.startswith("omp") else "!dir$ "
    lines.insert(row, f"{sentinel if is_fortran(path) else '#pragma '}{directive}")


def _direct(lines: list[str], edit: Directed, path: Path) -> None:
    """A loop that threads share has its directive in the line above, which is then changed."""
    row, schedule = edit.at.position.line - 1, edit.directives.get("schedule")
    sharing = _SHARING.match(above := lines[row - 1])
    if schedule and sharing:
        rest = re.sub(rf"(?i)\s*schedule\s*\({_NESTED}\)", "", above)
        comment = r"\s!(?!\$).*" if is_fortran(path) else r"/[/*].*"
        lines[row - 1] = re.sub(rf"(?=\s*({comment})?$)", f" schedule({schedule})", rest, count=1)
    elif sharing and "simd" in edit.directives:
        lines[row - 1] = f"{sharing[0]} simd{above[sharing.end() :]}"
    elif hint := _HINTS.get(next(iter(edit.directives))):
        _put_before(lines, row, hint, path)
    else:
        raise NotApplicable


def _redirect(lines: list[str], edit: Redirected) -> None:
    """Splits each `inout` or `map(tofrom:)` of the directive by the ways that its arrays need."""
    moved = set()

    def split(clause: re.Match[str]) -> str:
        listed, *modifiers = _outermost(clause[2], ":")
        by_way = defaultdict(list)
        for item in map(str.strip, _outermost(listed, ",")):
            moved.add(name := re.split(r"\W", item)[0])
            by_way[edit.directions.get(name, "inout")].append(item)
        lists = {way: " :".join([", ".join(own), *modifiers]) for way, own in by_way.items()}
        return " ".join(
            f"map({_MAPS[way]}: {own})" if clause[1] else f"{way}({own})"
            for way, own in lists.items()
        )

    for row in range(edit.position.line - 1, len(lines)):
        lines[row] = _BOTH_WAYS.sub(split, lines[row])
        if not lines[row].rstrip().endswith(("\\", "&")):
            break
    if not moved.issuperset(edit.directions):
        raise NotApplicable


def _outermost(text: str, separator: str) -> list[str]:
    """The text, split at the separators that are in no brackets."""
    depths = accumulate((char in "([") - (char in ")]") for char in text)
    pairs = zip(text, depths, strict=True)
    return "".join("\0" if x == separator and not depth else x for x, depth in pairs).split("\0")


def _interchange(lines: list[str], row: int, in_fortran: bool) -> None:
    """Swaps two headings in a row, if nothing follows the inner loop inside the outer one."""
    pattern, body = _DO if in_fortran else _FOR, lines[row + 2 :]
    outer, inner = (pattern.fullmatch(line) for line in [*lines, ""][row : row + 2])
    if not (outer and inner):
        raise NotApplicable
    if not (_end_together_in_fortran(body) if in_fortran else _end_together(outer, inner, body)):
        raise NotApplicable
    lines[row : row + 2] = outer[1] + inner[2] + outer[3], inner[1] + outer[2] + inner[3]


def _end_together(outer: re.Match[str], inner: re.Match[str], body: list[str]) -> bool:
    if not outer[3].lstrip().startswith("{"):
        return True
    code, depth = _NOT_C_CODE.sub("", "\n".join([inner[3], *body])), 0
    for index, char in enumerate(code):
        depth += (char in "{(") - (char in "})")
        if char in "};" and not depth:
            return code[index + 1 :].lstrip().startswith("}")
    return False


def _end_together_in_fortran(body: list[str]) -> bool:
    statements = (x for line in body if (x := line.partition("!")[0].strip().lower()))
    depth = 1
    for statement in statements:
        if re.match(r"(\w+\s*:\s*)?do\s*\d", statement) or ";" in statement:
            return False
        depth += bool(re.match(r"(\w+\s*:\s*)?do\b", statement))
        depth -= bool(re.match(r"end\s*do\b", statement))
        if not depth:
            return bool(re.match(r"end\s*do\b", next(statements, "")))
    return False
