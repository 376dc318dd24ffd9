"""Joins the lines of a file, in free or fixed form, into statements and directives.

A statement comes out in lower case and without comments. Each of its strings is replaced by its
number in quotes, so that no later pattern can match inside one.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from simphi.diagnostics import Position
from simphi.frontend.lowering.problems import Problems

_SENTINEL = r"(\$omp|(?:dir|dec|gcc)[$&])"
_FREE_DIRECTIVE = re.compile(rf"(?i)\s*!{_SENTINEL}(.*)")
_FIXED_DIRECTIVE = re.compile(rf"(?i)(?:[c*]|\s*!){_SENTINEL}(.*)")
_PIECE = re.compile(r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|;|[^'";]+|['"]""")
_CODE = re.compile(r"""(?:[^'"!]|'[^']*'|"[^"]*")*""")
_HEAD = re.compile(r"\s*(?:(\d{1,5})(?!\d)\s*)?(?:([a-z]\w*)\s*:(?!:)\s*)?")
_FORMAT = re.compile(r"(?i)\s*(\d{1,5})\s*format\s*(\(.*\))\s*(?:!.*)?")
_BASES = {"b": 2, "o": 8, "z": 16}
_MOST_LENGTH = 100_000  # characters of one statement


class SourceForm(NamedTuple):
    is_fixed: bool
    width: int  # of a line in fixed form
    has_openmp: bool  # so that a line that begins with `!$` is code


@dataclass
class Line:
    """One statement or directive."""

    text: str
    position: Position
    strings: list[str] = field(default_factory=list)
    label: int | None = None
    name: str = ""  # of the construct that it begins
    sentinel: str = ""  # of a directive: omp or dir
    format: str | None = None  # as it was written, if it is a `format` statement


class _Physical(NamedTuple):
    text: str
    sentinel: str
    continues: bool  # by a mark at its start


def statements(
    source: Iterable[tuple[str, Position]], form: SourceForm, problems: Problems
) -> Iterator[Line]:
    pending: Line | None = None
    is_open = False  # the last line ended in `&`
    for text, position in source:
        line = _fixed(text, form) if form.is_fixed else _free(text, form, is_open)
        if line is None:
            continue
        is_same_kind = pending and pending.sentinel == line.sentinel
        if pending and is_same_kind and (is_open or line.continues):
            pending.text += line.text
        elif is_open or line.continues:
            message = "This line does not go on with the statement or directive before it."
            raise problems.stop("syntax", position, message)
        else:
            yield from _finished(pending, problems) if pending else ()
            pending = Line(line.text, position, sentinel=line.sentinel)
        if len(pending.text) > _MOST_LENGTH:
            message = f"A statement may have {_MOST_LENGTH:,} characters."
            raise problems.stop("source-limit", pending.position, message)
        pending.text = _without_comment(pending.text)
        if is_open := pending.text.rstrip().endswith("&") and not form.is_fixed:
            pending.text = pending.text.rstrip()[:-1]
    if pending and is_open:
        raise problems.stop("syntax", pending.position, "The file ends after a line with `&`.")
    yield from _finished(pending, problems) if pending else ()


def _without_comment(text: str) -> str:
    code = _CODE.match(text)
    assert code
    return code[0] if text.startswith("!", code.end()) else text


def _sentinel(written: str) -> str:
    return "omp" if written.lower() == "$omp" else "dir"


def _free(text: str, form: SourceForm, is_continued: bool) -> _Physical | None:
    sentinel, continues = "", False
    if found := _FREE_DIRECTIVE.match(text):
        sentinel, text = _sentinel(found[1]), found[2]
        continues = found[1].endswith("&") or text.startswith("&")
    elif form.has_openmp:
        text = re.sub(r"^\s*!\$(?=[\s&])", "", text)
    if text.lstrip()[:1] in ("", "!"):
        return None
    if (is_continued or continues) and text.lstrip().startswith("&"):
        text = text.lstrip()[1:]
    return _Physical(" " * (continues and not is_continued) + text, sentinel, continues)


def _fixed(text: str, form: SourceForm) -> _Physical | None:
    """A tab leads to column 7, or to column 6 if a digit follows it."""
    if found := _FIXED_DIRECTIVE.match(text):
        mark, rest = found[2][:1], found[2][1 : form.width - 5]
        continues = found[1].endswith("&") or mark not in " \t0"
        return _Physical(f" {rest}", _sentinel(found[1]), continues)
    if form.has_openmp:
        text = re.sub(r"(?i)^[c*!]\$(?=[ \d]{3}|\s)", "  ", text)
    if tabbed := re.match(r"([ \d]{0,5})\t([1-9]?)", text):
        text = f"{tabbed[1]:5}{tabbed[2]:1}{text[tabbed.end() :]}"
    text = text[: form.width].ljust(form.width)
    is_remark = text.lstrip().startswith("!") and text.index("!") != 5
    if text[0] in "cC*dD" or is_remark or text.isspace():
        return None
    continues = text[5] not in " 0"
    start = "" if continues else f"{text[:5].replace(' ', '')} "
    code = text[6:]
    has_quotes = "'" in code or '"' in code or continues
    return _Physical(start + (code if has_quotes else code.rstrip()), "", continues)


def _finished(line: Line, problems: Problems) -> Iterator[Line]:
    if found := _FORMAT.fullmatch(line.text):
        yield Line("continue", line.position, label=int(found[1]), format=found[2])
        return
    texts, strings = [""], list[str]()
    for piece in _PIECE.findall(line.text):
        if piece == ";":
            texts.append("")
        elif piece in "'\"":
            problems.say("error", "syntax", line.position, f"This {piece} is never closed.")
            return
        elif piece[0] not in "'\"":
            texts[-1] += re.sub(r"\s+", " ", piece.lower())
        elif texts[-1].rstrip().endswith("'") and not line.sentinel:
            problems.say("error", "syntax", line.position, "Two strings need `//` or a comma.")
            return
        elif number := _bits(texts[-1], piece[1:-1]):
            texts[-1] = texts[-1][:-1] + number
        else:
            texts[-1] += f"'{len(strings)}'"
            strings.append(piece[1:-1].replace(piece[0] * 2, piece[0]))
    for text in filter(None, map(str.strip, texts)):
        if not text.isascii():
            stray = next(x for x in text if not x.isascii())
            message = f"{stray!a} is no character of Fortran. Was it pasted from a slide?"
            problems.say("error", "syntax", line.position, message)
        elif line.sentinel:
            yield Line(text, line.position, strings, sentinel=line.sentinel)
        elif head := _HEAD.match(text):
            label = int(head[1]) if head[1] else None
            yield Line(text[head.end() :], line.position, strings, label, head[2] or "")


def _bits(before: str, digits: str) -> str | None:
    """A constant such as z'ff', as an integer of the kind `boz`."""
    if not re.search(r"(?<!\w)[boz]$", before[-2:]):
        return None
    try:
        return f"{int(digits, _BASES[before[-1]])}_boz"
    except ValueError:
        return None
