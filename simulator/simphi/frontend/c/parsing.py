"""Has clang parse a file's tokens, and deals with what it complains of.

What can be mended is parsed again. An error that comes from what simphi lacks, such as a
`std::list`, only marks its function as refused. The rest are the program's own errors.
"""

import json
import re
from collections.abc import Sequence, Set
from functools import lru_cache

from simphi import effort
from simphi.diagnostics import Position, suggest
from simphi.frontend.c import clang, prototypes
from simphi.frontend.c.complaints import Complaint, read_complaints
from simphi.frontend.c.markers import Markers
from simphi.frontend.c.mending import UNDECLARED, Mender
from simphi.frontend.c.preprocessor import Preprocessed
from simphi.frontend.c.tokens import Token
from simphi.frontend.c.tree import Node, Text, Tree
from simphi.frontend.lowering.problems import Problems, SourceError, Unsupported
from simphi.ir.program import LIBRARY_FILE
from simphi.libc import cpp_header_of, why_refused

_MOST_BYTES = 2**30  # of a tree
_MOST_ROUNDS = 6
_OPTIONS = (
    "-undef",
    "-ast-dump=json",
    "-fdiagnostics-print-source-range-info",
    "-fbracket-depth",
    "500",
)
# clang's tree is whole in spite of these, and gcc or Intel's compiler accepted such code.
_TOLERATED = re.compile(
    r"initializer element is not a compile-time constant|'main' must return"
    r"|template specialization requires 'template<>'"
)
_LACKING = re.compile(
    r"no (?:member|type|template) named '(\w+)' in (?:namespace )?'(std\b[\w:]*)"
    r"|(?:undeclared identifier|no template named|unknown type name) '(\w+)'"
)
_UNKNOWN = re.compile(r"undeclared|unknown type|incomplete|never completed|no \w+ named")


class NeedsHeaders(Exception):
    """The file uses names that a real C++ library brings in through its other headers."""


@lru_cache(4)
def _dump(text: str, is_cpp: bool) -> clang.Answer:
    return clang.run([*_OPTIONS, "-"], is_cpp, _MOST_BYTES, text)


def parse(source: Preprocessed, start: Position, is_cpp: bool, problems: Problems) -> Tree:
    markers = Markers(is_cpp, problems)
    tokens = markers.rewritten(source.tokens)
    mender, is_complete = Mender(prototypes.called_names(tokens)), False
    for _ in range(_MOST_ROUNDS):
        declared = prototypes.declarations(mender.names, is_cpp, source.headers)
        text = Text([*declared, *mender.mended(tokens)])
        try:
            answer = _dump(text.text, is_cpp)
        except clang.TooLarge:
            message = "This file is too large for clang, or is nested too deeply."
            raise problems.stop("source-limit", start, message) from None
        effort.spend(effort.TREE_CHARACTER, len(answer.output))
        errors = [x for x in read_complaints(answer.complaints) if x.is_error]
        errors = [x for x in errors if not _TOLERATED.search(x.text)]
        tree = Tree(
            json.loads(answer.output or '{"kind": "TranslationUnitDecl"}'), text, markers, is_cpp
        )
        if "utility" in source.headers and (needed := _needed_headers(errors) - source.headers):
            raise NeedsHeaders(needed)
        if any([mender.mends(error, tree) for error in errors]):  # noqa: C419
            continue
        if is_complete or not (is_complete := mender.completes(tree)):
            break
    _report(errors, tree, start, source.lacking, problems)
    return tree


def _needed_headers(errors: Sequence[Complaint]) -> set[str]:
    found = (_LACKING.search(error.text) for error in errors)
    return {header for x in found if x and (header := cpp_header_of(x[1] or x[3]))}


def _report(
    errors: list[Complaint], tree: Tree, start: Position, lacking: Set[str], problems: Problems
) -> None:
    blamed: list[tuple[Complaint, Position, list[Node], str | None]] = []
    for error in errors:
        tokens = [tree.token_at(x) for x in (error, *error.notes)]
        token = next((x for x in tokens if x.position.file != LIBRARY_FILE), None)
        functions = [x for x in tree.functions_around(token) if x.body] if token else []
        reason = _lacking(error, token, tree)
        if lacking and not reason and _UNKNOWN.search(error.text):
            names = " or ".join(f"<{name}>" for name in sorted(lacking))
            reason = f"{error.error.message} simphi has no {names}, which may declare that."
        if reason and token:
            tree.refused |= {
                x: (reason, token.position) for x in functions if x not in tree.refused
            }
        position = token.position if token else blamed[-1][1] if blamed else start
        blamed.append((error, position, functions, reason))
    for error, position, functions, reason in blamed:
        if not any(function in tree.refused for function in functions):
            problems.add(Unsupported(reason) if reason else _with_hint(error, tree), position)


def _with_hint(complaint: Complaint, tree: Tree) -> SourceError:
    error, unknown = complaint.error, UNDECLARED.search(complaint.text)
    notes = (tree.token_at(note) for note in complaint.notes if "candidate" in note.text)
    if "no matching" in complaint.text and {x.position.file for x in notes} == {LIBRARY_FILE}:
        return SourceError(f"{error.message} If that is standard, simphi's library lacks it.")
    if not unknown or "Did you mean" in error.message:
        return error
    hint = suggest(unknown[1], {x.name for x in tree.declarations.values() if not x.is_library})
    return SourceError(f"{error.message} {hint}", error.id) if hint.startswith("Did") else error


def _lacking(error: Complaint, token: Token | None, tree: Tree) -> str | None:
    """Why valid code may draw this error: its line names what simphi does not have."""
    line = (x.text for x in tree.text.tokens if token and x.position is token.position)
    named = re.findall(r"\w+", "".join(re.findall(r"'[^']*'", error.text)))
    for name in (*named, *(x for x in line if not x.isalpha() or not x.islower())):
        if name.isidentifier() and (reason := why_refused(name)):
            return reason
    if (found := _LACKING.search(error.text)) and tree.is_cpp:
        if found[1]:
            return f"{found[2]}::{found[1]} is not in simphi's C++ library."
        return why_refused(f"std::{found[3]}")
    return None
