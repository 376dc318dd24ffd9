"""Mutates Fortran, by patterns in the text, with one statement to a line."""

import re
from collections.abc import Iterator
from dataclasses import replace

from simphi.course.mutants.lexical import blanked, comma_parts, directive_mutants, lost_ones
from simphi.course.mutants.mutant import Mutant, spliced

_FLAGS = re.I | re.M
_CONTINUED = r"(.*&[ \t]*\n)*.*\S"  # the rest of a statement
_COMMENT_OR_STRING = re.compile(r"""!.*|^[c*][ \t$].*|"[^"\n]*"|'[^'\n]*'""", _FLAGS)
_DIRECTIVE = re.compile(
    rf"(?:!|^[c*])(?:\$(?=omp)|dir\$\s*)(?!(omp\s*)?end|attributes)(?P<words>{_CONTINUED})", _FLAGS
)
_EMPTY_CONTINUATION = re.compile(r"&\s*!(\$omp|dir\$)[ \t&]*$", _FLAGS)  # its clause is dropped
_DO = re.compile(r"^[ \t\d]*(\w+\s*:\s*)?do\s+(\d+[\s,]+)?(?P<bounds>\w+\s*=.*\S)", _FLAGS)
_ASSIGNMENT_OR_CALL = re.compile(
    rf"^[ \t]*(?P<statement>(call\s|(?!if\b|where\b)[\w%]+(\([^=\n]*\))?\s*=){_CONTINUED})", _FLAGS
)


def fortran_mutants(text: str) -> Iterator[Mutant]:
    code = blanked(text, _COMMENT_OR_STRING)
    for loop in _DO.finditer(code):
        first, last, *steps = comma_parts(code, *loop.span("bounds"))
        step = f"({text[slice(*steps[0])].strip()})" if steps else "1"
        for end, shift in ((first[1], f" + {step}"), (last[1], f" - {step}")):
            yield spliced(text, first[0], end, text[first[0] : end] + shift)
    yield from lost_ones(text, code)
    for match in _ASSIGNMENT_OR_CALL.finditer(code):
        yield spliced(text, *match.span("statement"))
    directives = list(_DIRECTIVE.finditer(text))
    for mutant in directive_mutants(text, directives):
        yield _with_its_end_mended(replace(mutant, text=_EMPTY_CONTINUATION.sub("", mutant.text)))


def _with_its_end_mended(mutant: Mutant) -> Mutant:
    """A directive that is dropped takes its `end` directive with it, so that the rest compiles."""
    if not (directive := _DIRECTIVE.fullmatch(mutant.old)):
        return mutant
    words = re.split(r"\w+\s*\(|&", directive["words"])[0].split()  # up to its first clause
    name = r"[ \t]*".join(map(re.escape, words[1:]))
    *before, after = mutant.text.split("\n", mutant.line - 1)
    end = rf"(!|^[c*])(\$omp|dir\$)[ \t]*end[ \t]*{name}([ \t]+nowait)?[ \t]*$"
    after = re.sub(end, "", after, count=1, flags=_FLAGS)
    return replace(mutant, text="\n".join([*before, after]))
