"""Reads one source file into clang's tree, as its command line asks.

That is all that `icc -c` needs, so nothing here may import NumPy or LLVM, which would triple its
time.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from simphi.diagnostics import Position
from simphi.frontend.c.parsing import NeedsHeaders, parse
from simphi.frontend.c.preprocessor import Macros, preprocess, preprocessed_text
from simphi.frontend.c.sources import Options, Sources
from simphi.frontend.c.tokens import END_PRAGMA, PRAGMA, Token
from simphi.frontend.c.tree import Tree
from simphi.frontend.lowering.problems import Problems
from simphi.ir.program import LIBRARY_FILE
from simphi.languages import language_of

_EVERYWHERE: Macros = {
    **{"__DATE__": '"Jan  1 1970"', "__TIME__": '"00:00:00"', "__TIMESTAMP__": '"1970"'},
    **dict.fromkeys(["__clang__", "__clang_major__", "__llvm__", "linux", "unix"]),
}
_SIMD = re.compile(r"omp (declare )?simd\b")


def all_macros(target: Macros, given: Macros, options: Options) -> Macros:
    lacks = {"__WITHOUT_OPENMP": not options.openmp, "__WITHOUT_OFFLOAD": not options.offload}
    own = {name: "1" for name, holds in lacks.items() if holds} | dict(options.macros)
    return {**_EVERYWHERE, **target, **own, **given}


def _language(path: Path, macros: Macros, options: Options) -> tuple[bool, Macros]:
    is_cpp = options.is_cpp or language_of(path) == "C++"
    return is_cpp, {"__cplusplus": "201402L", **macros} if is_cpp else macros


def read_file(
    path: Path, target: Macros, given: Macros, sources: Sources, problems: Problems
) -> Tree:
    """`given` overrides the macros of the `target` and of the command line."""
    return parsed(path, all_macros(target, given, sources.options), sources, problems)


def expanded_text(path: Path, target: Macros, sources: Sources, problems: Problems) -> str:
    """What the preprocessor makes of the file."""
    is_cpp, macros = _language(path, all_macros(target, {}, sources.options), sources.options)
    return preprocessed_text(path, is_cpp, macros, sources, problems)


def parsed(path: Path, macros: Macros, sources: Sources, problems: Problems) -> Tree:
    is_cpp, macros = _language(path, macros, sources.options)
    errors, added = problems.errors, set[str]()
    while True:
        source = preprocess(path, is_cpp, macros, sources, problems, sorted(added))
        if problems.errors > errors:
            raise problems.refusal()
        if not (sources.options.openmp and sources.options.offload):
            source.tokens = list(_heeded(source.tokens, sources.options, problems))
        try:
            return parse(source, Position(str(path), 1), is_cpp, problems)
        except NeedsHeaders as needed:
            added, errors = added | needed.args[0], problems.errors


def _heeded(tokens: Sequence[Token], options: Options, problems: Problems) -> Iterator[Token]:
    """The tokens without the pragmas that the command line has not turned on."""
    pragma: list[Token] = []
    for token in tokens:
        if not pragma and token.text != PRAGMA:
            yield token
            continue
        pragma.append(token)
        if token.text == END_PRAGMA:
            reason = why_ignored(" ".join(x.text for x in pragma[1:4]), options)
            if not reason or token.position.file == LIBRARY_FILE:
                yield from pragma
            else:
                problems.say("warning", "pragma-ignored", pragma[0].position, reason)
            pragma = []


def why_ignored(start: str, options: Options) -> str | None:
    is_simd = options.openmp_simd and _SIMD.match(start)
    if start.startswith("omp ") and not (options.openmp or is_simd):
        return "This OpenMP directive is ignored without -qopenmp."
    if re.match(r"offload(_transfer|_wait)? ", start) and not options.offload:
        return "This offload directive is ignored under -mmic or -qno-offload."
    return None
