"""The expressions and executable statements of Fortran. All names are in lower case."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from simphi.diagnostics import Position
from simphi.frontend.directives.directive import Clause, Directive


@dataclass(frozen=True)
class Name:
    name: str

    def __str__(self) -> str:
        return self.name


STAR, COLON = Name("*"), Name(":")  # as a length, a bound, a unit or a format


@dataclass(frozen=True)
class Literal:
    category: str  # integer, real, logical, character or boz
    text: str
    kind: Node | None = None

    def __str__(self) -> str:
        return repr(self.text) if self.category == "character" else self.text


@dataclass(frozen=True)
class Reference:
    """An element, a section, a substring, a call or a structure, as its name turns out to be."""

    base: Node
    arguments: tuple[Node, ...]

    def __str__(self) -> str:
        return f"{self.base}({_listed(self.arguments)})"


@dataclass(frozen=True)
class Member:
    base: Node
    name: str

    def __str__(self) -> str:
        return f"{self.base}%{self.name}"


@dataclass(frozen=True)
class Triplet:
    start: Node | None = None
    stop: Node | None = None
    step: Node | None = None

    def __str__(self) -> str:
        return f"{self.start or ''}:{self.stop or ''}" + f":{self.step}" * bool(self.step)


@dataclass(frozen=True)
class Keyword:
    name: str
    value: Node

    def __str__(self) -> str:
        return f"{self.name}={self.value}"


@dataclass(frozen=True)
class Operation:
    operator: str  # "()" is a pair of parentheses, and "," makes a complex number
    operands: tuple[Node, ...]

    def __str__(self) -> str:
        if self.operator in ("()", ","):
            return f"({_listed(self.operands)})"
        first, *others = self.operands
        return f"{first} {self.operator} {others[0]}" if others else f"{self.operator}{first}"


@dataclass(frozen=True)
class TypeSpec:
    category: str  # integer, real, complex, logical, character or type
    kind: Node | None = None
    length: Node | None = None
    name: str = ""  # of a derived type, or "double"


@dataclass(frozen=True)
class Constructor:
    items: tuple[Node, ...]
    type: TypeSpec | None = None

    def __str__(self) -> str:
        return f"[{_listed(self.items)}]"


@dataclass(frozen=True)
class Range:
    """The control of a loop."""

    counter: Name
    start: Node
    stop: Node
    step: Node | None = None


@dataclass(frozen=True)
class ImpliedDo:
    items: tuple[Node, ...]
    range: Range

    def __str__(self) -> str:
        return f"({_listed(self.items)}, {self.range.counter} = ...)"


@dataclass(frozen=True)
class Evaluated:
    """Stands for an expression that must not be evaluated again."""

    text: str
    value: Any

    def __str__(self) -> str:
        return self.text


Node = (
    Name
    | Literal
    | Reference
    | Member
    | Triplet
    | Keyword
    | Operation
    | Constructor
    | ImpliedDo
    | Evaluated
)


def _listed(nodes: tuple[Node, ...]) -> str:
    return ", ".join(map(str, nodes))


@dataclass(eq=False)
class Statement:
    position: Position = field(default=Position(""), kw_only=True)


Item = Statement | Directive


@dataclass(eq=False)
class Block(Statement):
    """The statements of a directive's construct, or those of a `block` with its scope."""

    body: list[Item]
    scope: Any = None
    name: str = ""
    left_by: str = "exit"  # or cycle, if it is the body of a shared loop


@dataclass(eq=False)
class Assignment(Statement):
    target: Node
    value: Node


@dataclass(eq=False)
class PointerAssignment(Statement):
    target: Node
    value: Node
    bounds: tuple[Triplet, ...] = ()


@dataclass(eq=False)
class Call(Statement):
    name: str
    arguments: tuple[Node, ...]
    labels: tuple[int, ...] = ()  # of its alternate returns


@dataclass(eq=False)
class Associate(Statement):
    selectors: dict[str, Node]
    block: Block


@dataclass(eq=False)
class Branch(Statement):
    """An `if`. Each arm has its condition, which the last may lack."""

    arms: list[Arm]
    name: str = ""


@dataclass(eq=False)
class Arm(Statement):
    tests: tuple[Node, ...]  # a condition, a mask, or the values of a case
    body: list[Item]


@dataclass(eq=False)
class Where(Statement):
    arms: list[Arm]


@dataclass(eq=False)
class Select(Statement):
    value: Node
    arms: list[Arm]
    name: str = ""


@dataclass(eq=False)
class Do(Statement):
    range: Range | None
    condition: Node | None
    body: list[Item]
    name: str = ""


@dataclass(eq=False)
class Forall(Statement):
    ranges: tuple[Range, ...]
    mask: Node | None
    body: list[Item]
    is_concurrent: bool = False  # it is a `do concurrent`
    name: str = ""


@dataclass(eq=False)
class Label(Statement):
    number: int


@dataclass(eq=False)
class Goto(Statement):
    """With a `value` it is a computed one, or an arithmetic `if`."""

    labels: tuple[int, ...]
    value: Node | None = None
    is_arithmetic: bool = False


@dataclass(eq=False)
class Leave(Statement):
    word: str  # exit, cycle or return
    name: str = ""
    alternative: Node | None = None  # of an alternate return


@dataclass(eq=False)
class Stop(Statement):
    code: Node | None
    is_error: bool


@dataclass(eq=False)
class Allocation(Statement):
    word: str  # allocate, deallocate or nullify
    items: tuple[Node, ...]
    options: dict[str, Node]
    type: TypeSpec | None = None


@dataclass(eq=False)
class Transfer(Statement):
    """Any statement of input or output."""

    word: str
    specifiers: dict[str, Node]
    items: tuple[Node, ...]
    labels: dict[str, int]  # of err=, end= and eor=


def children(node: object) -> Sequence[object]:
    match node:
        case list() | tuple():
            return node
        case dict():
            return list(node.values())
        case Directive():
            return node.clauses, node.statement
        case Clause():
            return node.items, node.steps, node.modifiers
        case Block():
            return node.body
    is_node = isinstance(node, Statement | Node | Range | TypeSpec)
    return list(vars(node).values()) if is_node else ()


def walk(node: object) -> Iterator[Any]:
    """Every statement, directive and expression in it, outermost first."""
    pending = [node]
    while pending:
        yield (part := pending.pop())
        pending += children(part)[::-1]


def names_in(node: object) -> list[str]:
    """The names of the variables and procedures that a node uses, in their order."""
    return list(dict.fromkeys(x.name for x in walk(node) if isinstance(x, Name | Call)))


def root_of(node: Node) -> Node:
    """The name that a designator begins with."""
    while isinstance(node, Reference | Member):
        node = node.base
    return node


def integer_literal(value: int) -> Literal:
    return Literal("integer", str(value))
