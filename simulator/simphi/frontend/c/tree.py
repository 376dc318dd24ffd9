"""clang's syntax tree of one file, as nodes that know their parents, tokens and declarations.

The tree is read from clang's JSON. All that C and C++ leave unsaid is explicit in it: conversions,
default arguments, implicit members, and each instantiation of a template. Templates' own patterns
are left out.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from simphi.diagnostics import Position
from simphi.frontend.c.complaints import Complaint
from simphi.frontend.c.markers import MARKER, Marker, Markers
from simphi.frontend.c.tokens import IntelAttribute, Token, group_end, spelt
from simphi.ir.program import LIBRARY_FILE

RECORDS = {"RecordDecl", "CXXRecordDecl", "ClassTemplateSpecializationDecl"}
METHODS = {"CXXMethodDecl", "CXXConstructorDecl", "CXXDestructorDecl", "CXXConversionDecl"}
FUNCTIONS = {"FunctionDecl", *METHODS}
TYPEDEFS = {"TypedefDecl", "TypeAliasDecl"}
VARIABLES = {"VarDecl", "VarTemplateSpecializationDecl", "DecompositionDecl"}
_TRANSPARENT = {"ParenExpr", "ImplicitCastExpr", "ExprWithCleanups", "ConstantExpr"}
_SCOPES = {*RECORDS, *FUNCTIONS, "NamespaceDecl", "TranslationUnitDecl"}
_LONGEST_TEXT = 80


class Text:
    """Tokens as the text that clang parses, with a line for each line of a source."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens, self._offsets, self._lines = tokens, list[int](), [0]
        pieces, offset, position = [], 0, tokens[0].position
        for token in tokens:
            if is_new := token.position is not position:
                self._lines.append(offset + 1)
            pieces.append(("\n" if is_new else " ") + token.text)
            self._offsets.append(offset + 1)
            if "\n" in token.text:
                self._lines += (offset + 2 + k for k, x in enumerate(token.text) if x == "\n")
            offset, position = offset + 1 + len(token.text), token.position
        self.text = "".join(pieces) + "\n"

    def offset(self, line: int, column: int) -> int:
        return self._lines[min(line, len(self._lines)) - 1] + column - 1

    def index(self, offset: int) -> int:
        """Of the token at an offset, or the last one before it."""
        return max(bisect_right(self._offsets, offset) - 1, 0)


class Node:
    """A declaration, statement, expression or type. A part that is missing is a false node."""

    __slots__ = ("data", "inner", "kind", "owner", "parent", "tree")

    def __init__(self, data: dict[str, Any], parent: Node | None, tree: Tree) -> None:
        self.data, self.tree, self.kind = data, tree, str(data.get("kind", ""))
        self.parent: Node = self if parent is None else parent
        # The function, class or namespace around it.
        self.owner: Node = self.parent if self.parent.kind in _SCOPES else self.parent.owner
        self.inner: list[Node] = []

    def __bool__(self) -> bool:
        return bool(self.kind)

    def get(self, key: str) -> Any:
        return self.data.get(key)

    @property
    def name(self) -> str:
        return str(self.data.get("name", ""))

    def parts(self, *kinds: str) -> list[Node]:
        return [node for node in self.inner if node.kind in kinds]

    def descendants(self) -> Iterator[Node]:
        """The node and all below it."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += node.inner[::-1]

    def ancestors(self) -> Iterator[Node]:
        node = self
        while node.parent is not node:
            yield (node := node.parent)

    # Expressions

    @property
    def is_object(self) -> bool:
        """Whether it stands for an object in memory, and not for a value."""
        return self.data.get("valueCategory") in ("lvalue", "xvalue")

    @property
    def bare(self) -> Node:
        """This node without its parentheses and implicit conversions."""
        node = self
        while node.kind in _TRANSPARENT:
            node = node.inner[0]
        return node

    @property
    def referenced(self) -> Node | None:
        """The declaration that a name or a member refers to."""
        named = self.data.get("referencedDecl") or {"id": self.data.get("referencedMemberDecl")}
        return self.tree.declarations.get(named["id"])

    @property
    def marker(self) -> tuple[Marker | None, list[Node]]:
        """What a call of `__marker` stands for, and its expressions."""
        callee = self.inner[0].bare.data.get("referencedDecl") if self.kind == "CallExpr" else None
        if not callee or callee.get("name") != MARKER or self.tree.token(self).shown is None:
            return None, []
        _, number, *items = (node.bare for node in self.inner)
        marker = self.tree.markers.table[int(number.get("value"))]
        return marker, [item.inner[0].inner[0].bare for item in items]

    # Declarations

    @property
    def context(self) -> Node:
        """The function, class or namespace that it belongs to, wherever it is written."""
        return self.tree.declarations.get(self.data.get("parentDeclContextId", ""), self.owner)

    @property
    def versions(self) -> list[Node]:
        """All the declarations of the same thing, the first one first."""
        return self.tree.versions.get(self, [self])

    @property
    def body(self) -> Node | None:
        return next(iter(self.parts("CompoundStmt", "CXXTryStmt")), None)

    @property
    def initializer(self) -> Node | None:
        found = (node for node in self.inner if "valueCategory" in node.data)
        return next(found, None) if "init" in self.data else None

    def has_attribute(self, kind: str) -> bool:
        return any(version.parts(kind) for version in self.versions)

    # Its place in the source

    @property
    def span(self) -> range:
        """The numbers of its tokens."""
        ends, index = self.data.get("range", {}), self.tree.text.index
        if "offset" not in ends.get("begin", ()):
            return self.parent.span if self.parent is not self else range(1)
        return range(index(ends["begin"]["offset"]), index(ends["end"].get("offset", 0)) + 1)

    @property
    def tokens(self) -> Sequence[Token]:
        span = self.span
        return self.tree.text.tokens[span.start : span.stop]

    @property
    def index(self) -> int:
        """The number of the token of a declaration's name, or of anything else's start."""
        offset = self.data.get("loc", {}).get("offset")
        return self.span.start if offset is None else self.tree.text.index(offset)

    @property
    def position(self) -> Position:
        return self.tree.token(self).position

    @property
    def is_library(self) -> bool:
        return self.position.file == LIBRARY_FILE

    @property
    def text(self) -> str:
        if self.kind == "DeclRefExpr":
            return str(self.data["referencedDecl"].get("name", ""))
        span, tokens = self.span, self.tree.text.tokens
        return spelt(tokens[span.start : min(span.stop, span.start + 200)])[:_LONGEST_TEXT]

    @property
    def marks(self) -> list[IntelAttribute]:
        return [mark for version in self.versions for mark in version.own_marks]

    @property
    def own_marks(self) -> list[IntelAttribute]:
        """The attributes on the tokens of this one declaration, up to its value or its body."""
        if not self.tree.markers.has_marks:
            return []
        tokens, start, stop = self.tree.text.tokens, self.index, self.index
        while start and tokens[start - 1].text not in (";", "{", "}"):
            start -= 1
        found = [mark for x in tokens[min(start, self.span.start) : stop] for mark in x.marks]
        while stop < len(tokens):
            found += tokens[stop].marks
            stop = len(tokens) if tokens[stop].text in ";={," else group_end(tokens, stop)
        return found


class Tree:
    def __init__(self, data: dict[str, Any], text: Text, markers: Markers, is_cpp: bool) -> None:
        self.text, self.markers, self.is_cpp = text, markers, is_cpp
        self.declarations: dict[str, Node] = {}  # by clang's id, in their order
        self.versions: dict[Node, list[Node]] = {}
        self.members: dict[Node, list[Node]] = defaultdict(list)  # by their context
        self.spellings: dict[str, set[str]] = defaultdict(set)  # what written types have stood for
        self.refused: dict[Node, tuple[str, Position]] = {}  # functions, with why and where
        self.type_table: Any = None  # which `type_table` makes when it is first needed
        self.root = Node(data, None, self)
        pending = [self.root]
        while pending:
            node = pending.pop()
            self._enter(node)
            node.inner = [Node(part, node, self) for part in _parts(node)]
            pending += node.inner[::-1]

    def _enter(self, node: Node) -> None:
        data = node.data
        if "desugaredQualType" in (type := data.get("type", ())):
            self.spellings[type["qualType"]].add(type["desugaredQualType"])
        if node.kind.endswith("Decl") and "range" in data and data["id"] not in self.declarations:
            self.declarations[data["id"]] = node
            self.members[node.context].append(node)
            if earlier := self.declarations.get(data.get("previousDecl", "")):
                self.versions[node] = self.versions.setdefault(earlier, [earlier])
                self.versions[node].append(node)

    def token(self, node: Node) -> Token:
        return self.text.tokens[node.index]

    def token_at(self, complaint: Complaint) -> Token:
        return self.text.tokens[self.text.index(self.text.offset(complaint.line, complaint.column))]

    def functions_around(self, token: Token) -> list[Node]:
        """A template's has several instances."""
        index = self.text.tokens.index(token)
        functions = (x for x in self.declarations.values() if x.kind in FUNCTIONS)
        return [x for x in functions if not x.get("isImplicit") and index in x.span]


def _parts(node: Node) -> list[dict[str, Any]]:
    """The children of a node from which code can be made."""
    parts: list[dict[str, Any]] = node.data.get("array_filler") or node.data.get("inner") or []
    match node.kind:
        case "ClassTemplateDecl" | "VarTemplateDecl":
            return [part for part in parts if "Specialization" in part["kind"]]
        case "FunctionTemplateDecl":
            return [part for part in parts if "mangledName" in part]
        case "LambdaExpr":  # its body comes with its class
            return parts[:-1]
        case "ClassTemplatePartialSpecializationDecl" | "TypeAliasTemplateDecl":
            return []
        case "CXXCatchStmt" | "StaticAssertDecl":
            return []
    return [] if node.kind in FUNCTIONS and "mangledName" not in node.data else parts
