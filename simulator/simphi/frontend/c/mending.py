"""Changes a file's tokens, so that clang accepts them and its tree has all that is needed.

The compilers of the time accepted some old habits that clang complains of. And clang's tree lacks
the lengths of variable-length arrays, and the types that C declares inside an expression.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from simphi.frontend.c import prototypes
from simphi.frontend.c.complaints import Complaint
from simphi.frontend.c.markers import LengthMarker
from simphi.frontend.c.tokens import Token, group_end, made
from simphi.frontend.c.tree import FUNCTIONS, Node, Tree
from simphi.frontend.c.type_table import shape_of
from simphi.libc import cpp_header_of, prototype, why_refused

_TAGS = ("struct", "union", "enum")
_CLASH = re.compile(
    r"conflict|redefinition|redeclar|follows non-static|differ|ambiguous|exception spec"
)
UNDECLARED = re.compile(r"(?:use of undeclared identifier|no member named) '(\w+)'")
_UNKNOWN_NAME = re.compile(r"(?:undeclared identifier|unknown type name) '(\w+)'")
_HIDDEN = re.compile(r"must use '\w+' tag to refer to type '(\w+)'")
_FROM_VOID = re.compile(
    r"(?:cannot initialize .*? of type|assigning to) '([^']*\*)'"
    r".* (?:of type|from(?: incompatible type)?) 'void \*'"
)
_WITH_LENGTHS = {"VarDecl": "type", "ParmVarDecl": "type", "TypedefDecl": "type"}
_WITH_LENGTHS |= {"CStyleCastExpr": "type", "UnaryExprOrTypeTraitExpr": "argType"}
_VARIABLE_LENGTH = re.compile(r"\[(?!\d*\])")


class Mender:
    """Keeps the library's functions to declare, and the tokens to insert."""

    def __init__(self, names: set[str]) -> None:
        self.names, self._dropped = names, set[str]()
        self._moved: set[Token] = set()
        self._stand_ins: dict[str, list[Token]] = {}
        self._before: dict[Token, list[Token]] = defaultdict(list)
        self._after: dict[Token, list[Token]] = defaultdict(list)

    def mended(self, tokens: Sequence[Token]) -> Iterator[Token]:
        yield from (token for own in self._stand_ins.values() for token in own)
        for token in tokens:
            own = () if token in self._moved else (token,)
            yield from (*self._before.get(token, ()), *own, *self._after.get(token, ()))

    def _wrap(self, tokens: Sequence[Token], opening: list[Token]) -> None:
        self._before[tokens[0]] += opening
        self._after[tokens[-1]][:0] = made(")", tokens[-1].position)

    def mends(self, error: Complaint, tree: Tree) -> bool:
        """Whether another round may be rid of the error."""
        text, noted = tree.text, [tree.token_at(note) for note in error.notes]
        clashing = (
            {prototypes.declared_by(x) for x in noted} if _CLASH.search(error.text) else set()
        )
        if own := self.names & (clashing | set(_HIDDEN.findall(error.text))):
            self.names, self._dropped = self.names - own, self._dropped | own  # they are its own
            return True
        for name in set(UNDECLARED.findall(error.text)) - self.names - self._dropped:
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
            name := tree.token_at(error)
        ) not in self._before:
            self._before[name] = made(word, name.position)
            return True
        is_implicit = any(note.text.startswith("previous implicit") for note in error.notes)
        return is_implicit and self._declare_earlier(tree.token_at(error), noted[0], tree)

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

    def completes(self, tree: Tree) -> bool:
        """Whether another round would give a tree that lacks less."""
        return self._moves_types(tree) | self._adds_lengths(tree)

    def _moves_types(self, tree: Tree) -> bool:
        """Moves each type that is declared in parentheses to before its statement."""
        tokens = tree.text.tokens
        for start in range(1, len(tokens) - 2) if not tree.is_cpp else ():
            if tokens[start].text not in _TAGS or tokens[start - 1].text not in ("(", "const"):
                continue
            brace = start + 1 + (tokens[start + 1].text != "{")
            if tokens[brace].text == "{" and (statement := _statement_at(start, tree)):
                at, inside = tokens[start].position, tokens[brace : group_end(tokens, brace)]
                tag = f"__type{start}" if brace == start + 1 else tokens[start + 1].text
                declared = made(f"{tokens[start].text} {tag}", at)
                self._before[statement.tokens[0]] += [
                    *declared,
                    *map(replace, inside),
                    *made(";", at),
                ]
                self._after[tokens[start]] += made(tag, at) * (brace == start + 1)
                self._moved.update(inside)
        return bool(self._moved)

    def _adds_lengths(self, tree: Tree) -> bool:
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


def _statement_at(index: int, tree: Tree) -> Node | None:
    """The innermost item of a block that has this token, unless it declares the type itself."""
    function = _function_at(tree.text.tokens[index], tree)
    items = (
        (x for x in function.descendants() if x.parent.kind == "CompoundStmt") if function else ()
    )
    found = next(reversed([x for x in items if index in x.span]), None)
    is_declared = found and any(
        x.span.start == index for x in found.parts("RecordDecl", "EnumDecl")
    )
    return None if is_declared else found


def _is_spelt(node: Node) -> bool:
    """Whether the lengths in its type are written there, and not in a typedef."""
    return any(token.text == "[" for token in node.tokens)


def _function_at(token: Token, tree: Tree) -> Node | None:
    return next(iter(tree.functions_around(token)), None)
