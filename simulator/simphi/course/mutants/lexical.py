"""The mutants that C and Fortran share: those of directives, and a lost `+ 1` or `- 1`.

Both work on the text. `code` is the same text with blanks for its comments, strings and directives,
so that an offset in one is an offset in the other.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from simphi.course.mutants.mutant import Mutant, spliced

_OFFLOADS = re.compile(r"\b(offload|offload_wait|target)\b(?!\s*\()", re.I)
_CLAUSE = re.compile(r"\b(\w+)\s*\(|\b(simd|nowait)\b", re.I)
_NO_CLAUSES = ("target", "critical", "unroll", "loop_count")  # they name a directive or its card
_ORDERING = ("signal", "wait")
# Not an exponent's, and not that of a division that rounds up: its loss does no harm.
_PLUS_OR_MINUS_ONE = re.compile(r"(\w*[\w)\]])(?<!\d[eEdD])\s*[-+]\s*1(?![\w.]|\s*\)\s*/)")


def blanked(text: str, pattern: re.Pattern[str]) -> str:
    """The text with spaces for all that matches, but for its line ends."""
    return pattern.sub(lambda match: re.sub(r".", " ", match[0]), text)


def after_brackets(text: str, opening: int) -> int:
    """The offset after the bracket that closes the one at `opening`."""
    depth = 0
    for offset in range(opening, len(text)):
        depth += (text[offset] in "([{") - (text[offset] in ")]}")
        if not depth:
            return offset + 1
    return len(text)


def comma_parts(code: str, start: int, end: int) -> list[tuple[int, int]]:
    """Where the parts of a list start and end. Commas in brackets separate nothing."""
    parts, offset = [], start
    while offset < end:
        if code[offset] == ",":
            parts.append((start, offset))
            start = offset + 1
        offset = after_brackets(code, offset) if code[offset] in "([{" else offset + 1
    return [*parts, (start, end)]


def lost_ones(text: str, code: str) -> Iterator[Mutant]:
    for match in _PLUS_OR_MINUS_ONE.finditer(code):
        yield spliced(text, *match.span(), match[1])


def directive_mutants(text: str, directives: Sequence[re.Match[str]]) -> Iterator[Mutant]:
    """Drops each directive, each of its clauses, and all the signals with their waits.

    The matches are in `text`, and their group `words` is what follows `#pragma` or the like.
    """
    orderings = []
    for directive in directives:
        is_offload = bool(_OFFLOADS.search(directive["words"]))
        yield spliced(text, *directive.span(), may_be_right=not is_offload)
        clauses = list(_clauses(text, *directive.span("words")))
        for name, start, end in clauses:
            orders = name in _ORDERING or (is_offload and name == "nowait")
            yield spliced(text, start, end, may_be_right=not orders)
        if directive["words"].lower().startswith("offload_wait"):
            orderings.append(directive.span())
        else:
            orderings += [(start, end) for name, start, end in clauses if name in _ORDERING]
    if len(orderings) > 1:
        first = spliced(text, *orderings[0])
        for start, end in reversed(orderings):
            text = text[:start] + text[end:]
        yield replace(first, old="any signal or wait", text=text)


def _clauses(text: str, start: int, end: int) -> Iterator[tuple[str, int, int]]:
    """The name, the start and the end of each clause."""
    offset = start
    while match := _CLAUSE.search(text, offset, end):
        offset = after_brackets(text, match.end() - 1) if match[1] else match.end()
        name = (match[1] or match[2]).lower()
        names_the_directive = text[start : match.start()].lower().split() in ([], ["omp"])
        if not (names_the_directive or name in _NO_CLAUSES):
            yield name, match.start(), offset
