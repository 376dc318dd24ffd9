"""The state of a translation: names in scope, and the function that is being built."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import TYPE_CHECKING, Any

from simphi.diagnostics import Position
from simphi.frontend.c.problems import CError
from simphi.frontend.c.syntax import Node, where
from simphi.frontend.c.types import CType, Struct
from simphi.ir.folding import simplified
from simphi.ir.nodes import Assign, Const, Exit, Expr, Op, Statement, Var
from simphi.ir.operators import COMPARISONS
from simphi.ir.program import Local
from simphi.ir.types import Type

if TYPE_CHECKING:
    from simphi.frontend.c.linker import Linker


@dataclass(eq=False)
class Symbol:
    """What a name stands for. Every variable starts out in memory, at `pointer`."""

    name: str
    type: CType
    position: Position
    pointer: Var
    frame: Frame | None = None  # of a local variable
    link: str | None = None  # of a global or a function: its symbol in the program
    constant: Const | None = None
    is_type: bool = False
    is_const: bool = False
    is_broken: bool = False  # its declaration was refused
    restricted: bool = False
    escapes: bool = False  # its address is taken
    attributes: dict[str, int] = field(default_factory=dict)
    simd_steps: dict[int, int] = field(default_factory=dict)  # by the parameter's place


@dataclass(frozen=True)
class Value:
    """An expression of a struct's type is a pointer to it."""

    type: CType
    expr: Expr


@dataclass(frozen=True)
class Place:
    type: CType
    pointer: Expr
    text: str
    in_union: bool = False
    symbol: Symbol | None = None  # if it is a whole variable


@dataclass(eq=False)
class Jump:
    """The end of a statement that `break`, `continue`, `return` or `goto` may lead to."""

    label: int
    origins: list[tuple[Position, tuple[int, ...]]] = field(default_factory=list)  # with its blocks


@dataclass(eq=False)
class Frame:
    """A function under construction: one of the source's, or a statement that is outlined."""

    symbol: str
    name: str
    kind: str = "function"  # or parallel, task, offload, scratch
    parent: Frame | None = None
    block: list[Statement] = field(default_factory=list)
    locals: list[Local] = field(default_factory=list)
    addresses: dict[Var, str] = field(default_factory=dict)
    captured: dict[Symbol, None] = field(default_factory=dict)
    jumps: dict[str, Jump] = field(default_factory=dict)  # break, continue, return, and labels
    blocks: list[int] = field(default_factory=list)  # the open compound statements
    result: Place | None = None
    spawns: bool = False
    singles: int = 0  # `single nowait` constructs so far


@dataclass
class Names:
    ordinary: dict[str, Symbol] = field(default_factory=dict)
    tags: dict[str, Struct] = field(default_factory=dict)


class Context:
    """Of one source file."""

    def __init__(self, linker: Linker, file: str, is_cpp: bool) -> None:
        self.linker, self.problems, self.file, self.is_cpp = linker, linker.problems, file, is_cpp
        self.scopes = [Names()]
        self.frame = Frame("", "", "scratch")
        self.position = Position(file)
        self.variant: tuple[list[str], Position] | None = None  # a `declare simd` and its words
        self.pushed: list[str] = []  # attributes that pragmas give to all that follows
        self.known: dict[Node, Value] = {}  # parts of array notation that have been evaluated
        self.axes: list[Expr] = []  # the element of a section that is being worked on
        self.nest: Any = None  # the loops of that statement
        self.numbers = count(linker.first_number())

    # Names

    def lookup(self, name: str) -> Symbol | None:
        return next((s.ordinary[name] for s in reversed(self.scopes) if name in s.ordinary), None)

    def new_symbol(self, name: str, type: CType) -> Symbol:
        return Symbol(name, type, self.position, self.variable(Type.POINTER, f"&{name}"))

    def declare(self, symbol: Symbol) -> Symbol:
        self.scopes[-1].ordinary[symbol.name] = symbol
        return symbol

    @contextmanager
    def scope(self) -> Iterator[None]:
        self.scopes.append(Names())
        try:
            yield
        finally:
            self.scopes.pop()

    @contextmanager
    def inside(self, frame: Frame) -> Iterator[Frame]:
        outer, self.frame = self.frame, frame
        try:
            yield frame
        finally:
            self.frame = outer

    # Errors

    @contextmanager
    def at(self, node: Node) -> Iterator[None]:
        """What is refused inside is reported, and the translation goes on behind it."""
        outer, self.position = self.position, where(node) or self.position
        try:
            yield
        except CError as error:
            self.problems.add(error, self.position)
        finally:
            self.position = outer

    def warn(self, id: str, message: str) -> None:
        self.problems.say("warning", id, self.position, message)

    # Code

    def emit(self, *statements: Statement) -> None:
        self.frame.block += statements

    @contextmanager
    def nested(self) -> Iterator[list[Statement]]:
        """Gathers what is emitted inside."""
        frame = self.frame
        outer, frame.block = frame.block, []
        try:
            yield frame.block
        finally:
            frame.block = outer

    def variable(self, type: Type, name: str = "") -> Var:
        return Var(type, f"{name}#{next(self.numbers)}")

    def assign(self, variable: Var, value: Expr) -> Var:
        self.linker.origins.flow(variable, value)
        self.emit(Assign(variable, value, self.position))
        return variable

    def pinned(self, value: Expr) -> Expr:
        """A form of the value that later statements do not change."""
        if isinstance(value, Const | Var) or self.frame.kind == "scratch":
            return value
        return self.assign(self.variable(value.type), value)

    def op(self, operator: str, *operands: Expr) -> Expr:
        type = Type.BOOL if operator in COMPARISONS else operands[operator == "select"].type
        return simplified(Op(type, operator, operands, self.position))

    def cast(self, value: Expr, type: Type) -> Expr:
        return simplified(Op(type, "cast", (value,), self.position))

    def jump(self, name: str) -> None:
        self.frame.jumps[name].origins.append((self.position, tuple(self.frame.blocks)))
        self.emit(Exit(self.frame.jumps[name].label, self.position))


def integer(value: int) -> Const:
    return Const(Type.I64, value)
