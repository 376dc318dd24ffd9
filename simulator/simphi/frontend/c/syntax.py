"""The nodes that pycparser lacks, and walks over syntax trees."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from pycparser import c_ast, c_generator

from simphi.diagnostics import Position

Node = Any


class Attribute(str):
    """The name of an `__attribute__` or a `__declspec`, which stands among the qualifiers."""

    tokens: Sequence[Any] = ()  # its arguments, with their parentheses


@dataclass(eq=False)
class Section(c_ast.Node):
    """The subscript `start:length:stride` of array notation. Any part may be missing."""

    start: Node
    length: Node
    stride: Node
    coord: Any

    def __iter__(self) -> Iterator[Node]:
        return (part for part in (self.start, self.length, self.stride) if part is not None)


@dataclass(eq=False)
class Clause:
    """`name(word: items : modifiers)`. Modifiers are an expression, or clauses of their own."""

    name: str
    word: str = ""
    items: list[Node] = field(default_factory=list)
    step: Node = None  # the last one
    steps: dict[Node, Node] = field(default_factory=dict)  # of the items before each
    modifiers: dict[str, "Clause"] = field(default_factory=dict)


@dataclass(eq=False)
class Directive(c_ast.Node):
    """A pragma or a Cilk keyword, with the statement that it governs if there is one."""

    words: tuple[str, ...]
    clauses: list[Clause]
    statement: Node
    coord: Any

    def __iter__(self) -> Iterator[Node]:
        yield from (item for clause in self.clauses for item in clause.items)
        yield from [self.statement] if self.statement is not None else []

    def __str__(self) -> str:
        return " ".join(self.words)

    def all(self, *names: str) -> list[Clause]:
        return [clause for clause in self.clauses if clause.name in names]

    def get(self, name: str) -> Clause | None:
        return next(iter(self.all(name)), None)

    def items(self, *names: str) -> list[Node]:
        return [item for clause in self.all(*names) for item in clause.items]


@dataclass(eq=False)
class Cilk(c_ast.Node):
    """A call under `_Cilk_spawn`, `_Cilk_offload`, or both."""

    call: Node
    spawns: bool
    offloads: bool
    card: Node
    coord: Any

    def __iter__(self) -> Iterator[Node]:
        yield self.call


def descendants(node: Node) -> Iterator[Node]:
    """The node and all below it, but not the names of members."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += [node.name] if isinstance(node, c_ast.StructRef) else list(node)[::-1]


def where(node: Node) -> Position | None:
    return Position(node.coord.file, node.coord.line) if node.coord else None


class _Writer(c_generator.CGenerator):
    def visit_Section(self, node: Section) -> str:
        return ":".join(map(self.visit, node)) or ":"

    def visit_Cilk(self, node: Cilk) -> str:
        return str(self.visit(node.call))

    def visit_Compound(self, node: Node) -> str:
        return "{...}"

    def visit_Typename(self, node: Node) -> str:
        return "..."


def text_of(node: Node) -> str:
    if isinstance(node, c_ast.ID):
        return str(node.name)
    return str(_Writer(reduce_parentheses=True).visit(node))[:80]
