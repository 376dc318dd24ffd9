"""Mutates C and C++, by patterns in the text. What a macro hides is left as it is."""

import re
from collections.abc import Iterator
from dataclasses import replace

from simphi.course.mutants.lexical import (
    after_brackets,
    blanked,
    comma_parts,
    directive_mutants,
    lost_ones,
)
from simphi.course.mutants.mutant import Mutant, spliced

_COMMENT_OR_STRING = re.compile(r"""//.*|/\*[\s\S]*?\*/|"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'""")
_PREPROCESSOR_LINE = re.compile(r"^[ \t]*#(.*\\\n)*.*", re.M)
_PRAGMA = re.compile(r"#\s*pragma\s+(?!once|offload_attribute)(?P<words>(.*\\\n)*.*\S)")
_FOR = re.compile(
    r"""\bfor \s* \( (?: [^;=(){}]*? (?P<start> \w+ \s* = [^;,]+) [^;]* | \s* ) ;
    \s* (?P<test> [^;]*? (?: [<>] | != ) [^;]+) ;
    (?= [^;)]*? (?P<counts_down> -- | -= ) | )
    (?= [^;)]*? [-+]= \s* (?P<step> \w+) \s* \) | )""",
    re.VERBOSE,
)
_BOUNDARY = re.compile(r"\b(?:for|if|while|switch)\s*\(|\b(?:else|do)\b|[;{}(]")
_ASSIGNMENT_OR_CALL = re.compile(r"[*(+-]*\w+\s*([\[(.]|->|[-+*/%&|^]?=|\+\+|--)|(\+\+|--)\w")
# Statements whose loss changes no result, and those that are no assignment or call.
_KEPT = re.compile(r"(return|delete|\w*free|\w*destroy\w*|f?printf|puts|assert)\b")


def c_mutants(text: str) -> Iterator[Mutant]:
    uncommented = blanked(text, _COMMENT_OR_STRING)
    code = blanked(uncommented, _PREPROCESSOR_LINE)
    for loop in _FOR.finditer(code):
        onwards, back = "-+" if loop["counts_down"] else "+-"
        step = loop["step"] or 1
        if loop["start"]:
            yield spliced(text, *loop.span("start"), f"{loop['start']} {onwards} {step}")
        yield spliced(text, *loop.span("test"), f"{loop['test']} {back} {step}")
    yield from lost_ones(text, code)
    for start, end in _statements(code):
        if _ASSIGNMENT_OR_CALL.match(code, start) and not _KEPT.match(code, start):
            for first, last in comma_parts(code, start, end):
                with_comma = (first - 1, last) if first > start else (first, min(last + 1, end))
                yield replace(spliced(text, *with_comma), old=text[first:last])
    yield from directive_mutants(text, list(_PRAGMA.finditer(uncommented)))


def _statements(code: str) -> Iterator[tuple[int, int]]:
    """Where each simple statement in a block starts, and where its semicolon is."""
    start = offset = depth = 0
    while match := _BOUNDARY.search(code, offset):
        found, offset = match[0], match.end()
        if found == "(" or (found == "{" and depth and "=" in code[start:offset]):
            offset = after_brackets(code, offset - 1)  # within the statement
            continue
        if found == ";" and depth:
            yield match.start() - len(code[start : match.start()].lstrip()), match.start()
        depth += (found == "{") - (found == "}")
        start = offset = after_brackets(code, offset - 1) if found.endswith("(") else offset
