"""Has clang parse a file's tokens, and deals with what it complains of.

Some complaints are about old habits that the compilers of the time accepted. The tokens are then
mended and parsed again. An error that comes from what simphi lacks, such as an intrinsic, only
marks its function as refused. The rest are the program's own errors.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from functools import lru_cache

from simphi.diagnostics import Position, suggest
from simphi.frontend.c import clang, prototypes
from simphi.frontend.c.complaints import Complaint, read_complaints
from simphi.frontend.c.markers import LengthMarker, Markers
from simphi.frontend.c.preprocessor import Preprocessed
from simphi.frontend.c.tokens import Token, group_end, made
from simphi.frontend.c.tree import FUNCTIONS, Node, Text, Tree
from simphi.frontend.c.type_table import shape_of
from simphi.frontend.lowering.problems import Problems, SourceError, Unsupported
from simphi.ir.program import LIBRARY_FILE
from simphi.libc import cpp_header_of, prototype, why_refused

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
_CLASH = re.compile(
    r"conflict|redefinition|redeclar|follows non-static|differ|ambiguous|exception spec"
)
_UNDECLARED = re.compile(r"(?:use of undeclared identifier|no member named) '(\w+)'")
_UNKNOWN_NAME = re.compile(r"(?:undeclared identifier|unknown type name) '(\w+)'")
_HIDDEN = re.compile(r"must use '\w+' tag to refer to type '(\w+)'")
_FROM_VOID = re.compile(
    r"(?:cannot initialize .*? of type|assigning to) '([^']*\*)'"
    r".* (?:of type|from(?: incompatible type)?) 'void \*'"
)
_LACKING = re.compile(
    r"no (?:member|type|template) named '(\w+)' in (?:namespace )?'(std\b[\w:]*)"
    r"|(?:undeclared identifier|no template named|unknown type name) '(\w+)'"
)
_UNKNOWN = re.compile(r"undeclared|unknown type|incomplete|never completed|no \w+ named")
_WITH_LENGTHS = {"VarDecl": "type", "ParmVarDecl": "type", "TypedefDecl": "type"}
_WITH_LENGTHS |= {"CStyleCastExpr": "type", "UnaryExprOrTypeTraitExpr": "argType"}
_VARIABLE_LENGTH = re.compile(r"\[(?!\d*\])")


class NeedsHeaders(Exception):
    """For names of the C++ library that a real one brings in through its other headers."""


@lru_cache(4)
def _dump(text: str, is_cpp: bool) -> clang.Answer:
    return clang.run([*_OPTIONS, "-"], is_cpp, _MOST_BYTES, text)


def parse(source: Preprocessed, start: Position, is_cpp: bool, problems: Problems) -> Tree:
    markers = Markers(is_cpp, problems)
    tokens = markers.rewritten(source.tokens)
    mender, has_lengths = _Mender(prototypes.called_names(tokens)), False
    for _ in range(_MOST_ROUNDS):
        declared = prototypes.declarations(mender.names, is_cpp, source.headers)
        text = Text([*declared, *mender.mended(tokens)])
        try:
            answer = _dump(text.text, is_cpp)
        except clang.TooLarge:
            message = "This file is too large for clang, or is nested too deeply."
            raise problems.stop("source-limit", start, message) from None
        errors = [x for x in read_complaints(answer.complaints) if x.is_error]
        errors = [x for x in errors if not _TOLERATED.search(x.text)]
        tree = Tree(
            json.loads(answer.output or '{"kind": "TranslationUnitDecl"}'), text, markers, is_cpp
        )
        if "utility" in source.headers and (needed := _needed_headers(errors) - source.headers):
            raise NeedsHeaders(needed)
        if any([mender.mends(error, tree) for error in errors]):  # noqa: C419
            continue
        if has_lengths or not (has_lengths := mender.adds_lengths(tree)):
            break
    _report(errors, tree, start, source.lacking, problems)
    return tree


def _needed_headers(errors: Sequence[Complaint]) -> set[str]:
    found = (_LACKING.search(error.text) for error in errors)
    return {header for x in found if x and (header := cpp_header_of(x[1] or x[3]))}


def _token(complaint: Complaint, text: Text) -> Token:
    return text.tokens[text.index(text.offset(complaint.line, complaint.column))]


class _Mender:
    """Keeps the library's functions to declare, and the tokens to insert."""

    def __init__(self, names: set[str]) -> None:
        self.names, self._dropped = names, set[str]()
        self._stand_ins: dict[str, list[Token]] = {}
        self._before: dict[Token, list[Token]] = defaultdict(list)
        self._after: dict[Token, list[Token]] = defaultdict(list)

    def mended(self, tokens: Sequence[Token]) -> Iterator[Token]:
        yield from (token for own in self._stand_ins.values() for token in own)
        for token in tokens:
            yield from (*self._before.get(token, ()), token, *self._after.get(token, ()))

    def _wrap(self, tokens: Sequence[Token], opening: list[Token]) -> None:
        self._before[tokens[0]] += opening
        self._after[tokens[-1]][:0] = made(")", tokens[-1].position)

    def mends(self, error: Complaint, tree: Tree) -> bool:
        """Whether another round may be rid of the error."""
        text, noted = tree.text, [_token(note, tree.text) for note in error.notes]
        clashing = (
            {prototypes.declared_by(x) for x in noted} if _CLASH.search(error.text) else set()
        )
        if own := self.names & (clashing | set(_HIDDEN.findall(error.text))):
            self.names, self._dropped = self.names - own, self._dropped | own  # they are its own
            return True
        for name in set(_UNDECLARED.findall(error.text)) - self.names - self._dropped:
            if prototype(name):
                self.names.add(name)
                return True
        for name in set(_UNKNOWN_NAME.findall(error.text)) - self._stand_ins.keys():
            if why_refused(name) and name not in self.names:
                self._stand_ins[name] = prototypes.stand_in(name)
                return True
        if (cast := _FROM_VOID.search(error.text)) and len(error.span) == 4:
            first, last = text.offset(*error.span[:2]), text.offset(*error.span[2:]) - 1
            operand = text.tokens[text.index(first) : text.index(last) + 1]
            self._wrap(operand, made(f"({cast[1]})(", operand[0].position))
            return True
        if (word := _missing_word(error, tree)) and (
            name := _token(error, text)
        ) not in self._before:
            self._before[name] = made(word, name.position)
            return True
        is_implicit = any(note.text.startswith("previous implicit") for note in error.notes)
        return is_implicit and self._declare_earlier(_token(error, text), noted[0], tree)

    def _declare_earlier(self, name: Token, call: Token, tree: Tree) -> bool:
        """For a function that is called before it is declared, and does not return an int."""
        late, user = (_function_at(token, tree) for token in (name, call))
        if not (late and user) or user.tokens[0] in self._before:
            return False
        tokens, start = tree.text.tokens, late.span.start
        end = group_end(tokens, late.index + 1)
        is_old_style = tokens[end].text not in ("{", ";")
        head = " ".join(
            token.text for token in tokens[start : late.index + 1 if is_old_style else end]
        )
        self._before[user.tokens[0]] += made(f"{head}{'()' * is_old_style};", name.position)
        return True

    def adds_lengths(self, tree: Tree) -> bool:
        """Repeats the length of each variable-length array as an expression, beside its owner."""
        before = len(tree.markers.table)
        for node in (x for x in tree.root.descendants() if x.kind in _WITH_LENGTHS):
            type = str(node.get(key := _WITH_LENGTHS[node.kind]))
            if node.owner.kind in FUNCTIONS and _VARIABLE_LENGTH.search(type) and _is_spelt(node):
                for layer in shape_of(node, key).layers():
                    if layer.kind == "[]" and isinstance(layer.detail, str):
                        self._add_length(node, layer.detail)
        return len(tree.markers.table) > before

    def _add_length(self, node: Node, text: str) -> None:
        tree, at = node.tree, node.position
        marker = LengthMarker(tree.token(node), text)
        body = node.parent.body if node.kind == "ParmVarDecl" else None
        is_in_block = node.parent.kind == "DeclStmt" and node.parent.parent.kind != "ForStmt"
        if marker in tree.markers.table or not (body or is_in_block or "Expr" in node.kind):
            return
        call = tree.markers.call(marker, [made(text, at)], at)
        if "Expr" in node.kind:
            self._wrap(node.tokens, made("(", at) + call + made(",", at))
        else:
            self._after[body.tokens[0] if body else node.parent.tokens[-1]] += call + made(";", at)


def _missing_word(error: Complaint, tree: Tree) -> str | None:
    """Real iterators are classes of `std`, so that `sort(v.begin(), v.end())` finds std::sort."""
    if error.text.startswith("a type specifier is required"):
        return "int"
    unknown = re.match(r"use of undeclared identifier '(\w+)'", error.text)
    header = cpp_header_of(unknown[1]) if unknown and tree.is_cpp else None
    after = tree.text.tokens[tree.text.index(tree.text.offset(error.line, error.column)) + 1 :][:40]
    is_call = after and after[0].text == "(" and {"begin", "rbegin"} & {x.text for x in after}
    return "std::" if header in ("algorithm", "numeric", "utility") and is_call else None


def _is_spelt(node: Node) -> bool:
    """Whether the lengths in its type are written there, and not in a typedef."""
    return any(token.text == "[" for token in node.tokens)


def _function_at(token: Token, tree: Tree) -> Node | None:
    return next(iter(_functions_around(token, tree)), None)


def _functions_around(token: Token, tree: Tree) -> list[Node]:
    """A template's has several instances."""
    index = tree.text.tokens.index(token)
    functions = (x for x in tree.declarations.values() if x.kind in FUNCTIONS)
    return [x for x in functions if not x.get("isImplicit") and index in x.span]


def _report(
    errors: list[Complaint], tree: Tree, start: Position, lacking: Set[str], problems: Problems
) -> None:
    blamed: list[tuple[Complaint, Position, list[Node], str | None]] = []
    for error in errors:
        tokens = [_token(x, tree.text) for x in (error, *error.notes)]
        token = next((x for x in tokens if x.position.file != LIBRARY_FILE), None)
        functions = [x for x in _functions_around(token, tree) if x.body] if token else []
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
    error, unknown = complaint.error, _UNDECLARED.search(complaint.text)
    notes = (_token(note, tree.text) for note in complaint.notes if "candidate" in note.text)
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
