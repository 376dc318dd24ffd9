"""The variables of one inlined call, and how they come to agree where paths meet.

A name stands for constants and parameters directly. Anything else that it is given goes into its
own IR variables, one for each type, which no other name of the same call refers to.
"""

from __future__ import annotations

import ast
import builtins
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from simphi.diagnostics import InputError, Position, suggest
from simphi.frontend.python import temporaries
from simphi.frontend.python.emitter import IrBuilder, as_complex
from simphi.frontend.python.liveness import LiveNames
from simphi.frontend.python.outside import Outside
from simphi.frontend.python.promotion import convert, unify
from simphi.frontend.python.source import Source, assigned_names
from simphi.frontend.python.values import (
    REFUSED,
    AlreadyRefused,
    ArrayPart,
    Complex,
    Number,
    OutsideSubset,
    Static,
    Value,
    describe,
    map_scalars,
    scalars,
)
from simphi.ir import walk
from simphi.ir.nodes import Const, Expr, Statement, Var
from simphi.ir.types import Type, remade

Names = dict[str, Value]
RESULT = "return"  # the name of the return value; being a keyword, it is no variable's


@dataclass(frozen=True)
class Edge:
    """One way into a meeting point: what names stand for, and the block that ends there."""

    names: Names
    block: list[Statement]


@dataclass
class JumpTarget:
    """A scope that `break`, `continue` or `return` leaves."""

    label: int
    edges: list[Edge] = field(default_factory=list)


@dataclass(frozen=True)
class OpenLoop:
    """A loop whose body is being lowered, and where its `break` and `continue` lead."""

    breaks: JumpTarget
    continues: JumpTarget
    parallel: bool


@dataclass(frozen=True, eq=False)
class Closure:
    """A function that is defined inside another, and reads that one's variables."""

    source: Source
    parent: CallFrame


class CallFrame:
    """One inlined call of a function: what each of its names stands for at the current line."""

    def __init__(
        self,
        out: IrBuilder,
        outside: Outside,
        source: Source,
        caller: CallFrame | None = None,
        parent: CallFrame | None = None,
    ) -> None:
        self.out, self.outside, self.source, self.parent = out, outside, source, parent
        self.active: tuple[Source, ...] = (*caller.active, source) if caller else (source,)
        self.body = source.body
        self.live = LiveNames(self.body)
        self.locals = assigned_names(*self.body) | set(source.parameters)
        self.names: Names = {}
        self.loops: list[OpenLoop] = []
        self.reduced: set[str] = set()  # the arrays that the open parallel loop reduces into
        self.returns = JumpTarget(out.unique())
        self.borrowed: set[Expr] = set()  # the caller's variables, which stay put during the call
        self._suffix = f".{self.returns.label}" if caller else ""

    @contextmanager
    def at(self, node: ast.expr | ast.stmt) -> Iterator[None]:
        """Lowers at a node's line. A refusal leaves the position where it arose."""
        outer = self.out.position
        if not self.source.is_library:
            self.out.position = Position(self.source.file, node.lineno)
        yield
        self.out.position = outer

    @contextmanager
    def recovering(self) -> Iterator[None]:
        """Records a refusal and goes on, so that all of them are reported together."""
        position = self.out.position
        try:
            yield
        except OutsideSubset as error:
            self.out.report("unsupported", "error", str(error))
        except InputError as error:
            self.out.diagnostics += error.diagnostics
        except AlreadyRefused:
            pass
        self.out.position = position

    def look_up(self, name: str) -> Value:
        """What a name stands for: a local, a variable of an enclosing function, or a global."""
        if name in self.names:
            if self.names[name] is REFUSED:
                raise AlreadyRefused
            return self.names[name]
        if name in self.locals:
            raise OutsideSubset(f"'{name}' is used before it has a value. Assign it first.")
        if self.parent:
            return self.parent.look_up(name)
        if name not in self.source.outer:
            own = {n for n in self.source.outer if not n.startswith("_") and n not in dir(builtins)}
            raise OutsideSubset(f"'{name}' is not defined. {suggest(name, self.locals | own)}")
        return self.outside.value_of(self.source.outer[name], name)

    def is_steady(self, value: Expr) -> bool:
        """Whether the value stays the same throughout this call."""
        if isinstance(value, Var):
            return value in self.borrowed or self.outside.is_parameter(value)
        return isinstance(value, Const)

    def snapshot(self, value: Value) -> Value:
        """A form of the value that no later statement changes."""
        value = temporaries.stored(self.out, value)
        return map_scalars(value, lambda x, _: x if self.is_steady(x) else self.out.temporary(x))

    def variable(self, path: str, type: Type) -> Var:
        """This call's IR variable for a name, or a part of one, when it has this type."""
        if path.startswith("#"):
            return Var(type, path)
        return Var(type, f"{path}#{type.name.lower()}{self._suffix}")

    def bind(self, name: str, value: Value) -> None:
        """Makes a name stand for a value, and emits the assignments that this takes."""
        if name in self.source.declared:
            value = convert(self.out, value, self.source.declared[name])
        moves: list[tuple[Var, Expr]] = []

        def place(part: Expr, path: str) -> Expr:
            if self.is_steady(part):
                return part
            overwritten = {target for target, source in moves if target != source}
            if overwritten and overwritten & walk.reads(part):
                part = self.out.temporary(part)
            moves.append((self.variable(path, part.type), part))
            return moves[-1][0]

        self.names[name] = map_scalars(temporaries.settled(self.out, value), place, name)
        for target, source in moves:
            self.out.assign(target, source)

    def jump(self, target: JumpTarget, names: Names) -> None:
        """Emits an exit to the target, and notes what the names stand for on that way in."""
        target.edges.append(Edge(dict(names), self.out.exit(target.label)))

    def join(self, edges: Sequence[Edge], live: Collection[str]) -> Names:
        """What names stand for after the edges meet."""
        merged = self.merge([edge.names for edge in edges], live)
        for edge in edges:
            self.conform(edge, merged)
        return merged

    def merge(self, ways: Sequence[Names], live: Collection[str]) -> Names:
        """A form for each live name that can hold what it stands for on any of the ways."""
        merged: Names = {}
        for name in dict.fromkeys(name for way in ways for name in way):
            values = [way[name] for way in ways if name in way]
            if len(values) == len(ways) > 1 and all(value is values[0] for value in values):
                merged[name] = values[0]
            elif name in live:
                merged[name] = REFUSED
                if usable := [value for value in values if value is not REFUSED]:
                    with self.recovering():
                        merged[name] = self.common(name, usable, len(values) < len(ways))
        return merged

    def common(self, path: str, values: Sequence[Value], varies: bool) -> Value:
        """A form that can hold any of the values. If `varies`, numbers go into variables."""
        if any(isinstance(value, Complex) for value in values):
            values = [as_complex(x) if isinstance(x, Expr) else x for x in values]
        first = values[0]
        for other in values:
            if not _same_kind(first, other):
                raise OutsideSubset(_disagreement(path, first, other))
        if isinstance(first, tuple):
            columns = zip(*(value for value in values if isinstance(value, tuple)), strict=True)
            items = (self.common(f"{path}[{n}]", c, varies) for n, c in enumerate(columns))
            return remade(first, items)
        if isinstance(first, ArrayPart):
            names = (value.allocations for value in values if isinstance(value, ArrayPart))
            first, varies = replace(first, allocations=frozenset().union(*names)), False
        ways = [scalars(value, path) for value in values]

        def hold(part: Expr, where: str) -> Expr:
            parts = [way[where] for way in ways]
            # repr tells 0.0 from -0.0
            if not varies and isinstance(part, Const | Var) and len(set(map(repr, parts))) == 1:
                return part
            return self.variable(where, unify(*(other.type for other in parts)))

        return map_scalars(first, hold, path)

    def conform(self, edge: Edge, merged: Names) -> None:
        """Ends an edge by moving its values to where `merged` expects them."""
        with self.out.nested(edge.block):
            for name, value in edge.names.items():
                if name in merged and merged[name] is not value and value is not REFUSED:
                    sources = scalars(_in_form_of(merged[name], value))
                    for path, target in scalars(merged[name]).items():
                        if isinstance(target, Var) and path in sources:
                            self.out.assign(target, self.out.cast(sources[path], target.type))


def _in_form_of(form: Value, value: Value) -> Value:
    """A real number becomes complex where the other paths have a complex one."""
    if isinstance(form, tuple) and isinstance(value, tuple):
        return tuple(map(_in_form_of, form, value))
    return as_complex(value) if isinstance(form, Complex) and isinstance(value, Expr) else value


def _same_kind(a: Value, b: Value) -> bool:
    if isinstance(a, tuple):
        return isinstance(b, tuple) and len(a) == len(b)
    if isinstance(a, ArrayPart):
        return isinstance(b, ArrayPart) and (a.element, len(a.shape), len(a.fixed)) == (
            b.element,
            len(b.shape),
            len(b.fixed),
        )
    if isinstance(a, Static):
        return isinstance(b, Static) and a.value is b.value
    return isinstance(b, Number)


def _disagreement(path: str, a: Value, b: Value) -> str:
    kinds = f"{describe(a)} on one path and {describe(b)} on another"
    if path.partition("[")[0] == RESULT:
        return f"This function returns {kinds}. End every path by returning the same kind of value."
    subject = "This expression" if path.startswith("#") else f"'{path}'"
    return f"{subject} is {kinds}. Make it the same kind of value on both."
