"""Holds the state of one Fortran file's translation, and what all the files share."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from simphi.diagnostics import Position
from simphi.frontend.c import calls
from simphi.frontend.c.linked import Linked, Linking
from simphi.frontend.directives.hints import require
from simphi.frontend.fortran.parsing.reading import Dialect, FortranFile
from simphi.frontend.fortran.problems import invalid
from simphi.frontend.fortran.scopes import Entity, Scope
from simphi.frontend.fortran.syntax import Assignment, Name, Node, Reference, TypeSpec
from simphi.frontend.fortran.values import Array, Data, Operand, Scalar
from simphi.frontend.lowering.problems import SourceError
from simphi.frontend.lowering.types import DataType
from simphi.frontend.lowering.values import Symbol, Value
from simphi.ir import walk
from simphi.ir.build import TRUE
from simphi.ir.failures import Failure
from simphi.ir.nodes import Const, Expr, If, Load, Var
from simphi.ir.types import Type

Item = TypeVar("Item")

_MOST_STEPS = 20_000  # of one statement's translation, which some nests make exponential


class Version(NamedTuple):
    """A procedure is compiled again if a call gives it an array with gaps in its columns."""

    procedure: Scope
    is_strided: bool


class Overlay(NamedTuple):
    """Where a variable of `common` or `equivalence` lies: alone, or in a block that is shared."""

    link: str
    offset: int
    is_shared: bool


@dataclass
class FortranProgram:
    """What all the Fortran files of one pass have in common."""

    linking: Linking
    files: Mapping[str, FortranFile]
    params: Mapping[str, Node]  # values for named constants, in place of their own
    strided_pointers: set[tuple[Data, int]]  # the types and ranks of those that may skip elements
    words_of_c: set[str]  # the names in the program's C files
    globals: dict[Symbol, None] = field(default_factory=dict)  # those that are used
    externals: dict[str, Scope] = field(default_factory=dict)
    wanted: list[Version] = field(default_factory=list)
    worked_out: dict[Hashable, Any] = field(default_factory=dict)  # forms, layouts and constants
    overlays: dict[Entity, Overlay] = field(default_factory=dict)
    entities: dict[Hashable, Entity] = field(default_factory=dict)  # by their symbols' keys

    def wrapper(self, intrinsic: Entity) -> Scope:
        """A function that calls an intrinsic one of a real, so that this can be passed."""
        name, at = intrinsic.name, intrinsic.position
        if (key := f"intrinsic {name}") not in self.externals:
            own = Scope("function", key, at, None, intrinsic.scope.file, dummies=["x"], result="y")
            for entity in (own.entity("x", at), own.entity("y", at)):
                entity.spec = TypeSpec("real", name="double" * name.startswith("d"))
            own.body = [Assignment(Name("y"), Reference(Name(name), (Name("x"),)), position=at)]
            self.externals[key] = own
        return self.externals[key]


class Unit(Linked):
    def __init__(self, program: FortranProgram, file: str, names: Scope) -> None:
        super().__init__(program.linking, file)
        self.program, self.names = program, names
        self.bound: Mapping[Entity, Operand] = {}  # names that stand for values, such as counters
        self.strided: set[Scope] = set()  # the procedures whose strided version this is
        self.hosted: dict[Entity, list[Symbol]] = {}  # what internal procedures may reach
        self.sought: dict[int, Var] = {}  # for a label inside a loop of jumps: the way to it
        self._steps, self._stepping_at = 0, self.position
        self._settled: dict[tuple[int, Expr], tuple[object, Expr]] = {}

    def library(self, name: str, values: Sequence[Value], result: DataType) -> Value:
        return calls.library(self, name, values, result)

    @property
    def dialect(self) -> Dialect:
        own = self.program.files.get(self.names.file)
        return own.dialect if own else Dialect()

    @property
    def default_integer(self) -> Data:
        return Data("integer", self.dialect.integer)

    @contextmanager
    def within(self, names: Scope, bound: Mapping[Entity, Operand] | None = None) -> Iterator[None]:
        """Names are those of a scope, and some of them may stand for values."""
        outer = self.names, self.bound
        self.names, self.bound = names, {**self.bound, **(bound or {})}
        try:
            yield
        finally:
            self.names, self.bound = outer

    def step(self) -> None:
        """Counts a piece of the work on one statement."""
        self._steps = self._steps + 1 if self._stepping_at == self.position else 0
        self._stepping_at = self.position
        if self._steps > _MOST_STEPS:
            message = "This statement is nested too deeply. Split it into several."
            raise SourceError(message, "source-limit")

    def uncounted(self, numbers: Iterable[Item]) -> Iterator[Item]:
        """For the elements of a constant, of which only the first counts as work."""
        steps = None
        for number in numbers:
            yield number
            self._steps = steps = self._steps if steps is None else steps

    # Expressions

    @abstractmethod
    def designated(self, node: Node) -> Operand:
        """An expression that may be an array that is not allocated, or not yet computed."""

    @abstractmethod
    def evaluated(self, node: Node) -> Operand:
        """One whose values are wanted."""

    @abstractmethod
    def assign_value(self, target: Operand, value: Operand) -> None:
        """An intrinsic assignment."""

    def scalar(self, node: Node) -> Scalar:
        if isinstance(found := self.evaluated(node), Array):
            raise invalid(f"{node} is an array, but a single value is wanted here.")
        return found

    def settled(self, expr: Expr) -> Expr:
        """The expression with variables in place of its loads.

        Equal loads of one statement get the same variable.
        """

        def variable(part: Expr) -> Expr | None:
            if not isinstance(part, Load):
                return None
            if (key := (id(self.frame.block), part)) not in self._settled:
                self._settled[key] = self.frame.block, self.pinned(part)  # which keeps the id taken
            return self._settled[key][1]

        return walk.substitute(expr, variable)

    @contextmanager
    def full_expression(self) -> Iterator[None]:
        """The temporaries that are made inside end their lives at the end."""
        temporaries, outer = self.frame.temporaries, self._settled
        kept, self._settled = len(temporaries), {}
        try:
            yield
            self.clean_up(temporaries[kept:])
        finally:
            del temporaries[kept:]
            self._settled = outer

    # Code

    @contextmanager
    def only_if(self, condition: Expr) -> Iterator[None]:
        """What is emitted inside runs under a condition."""
        with self.nested() as body:
            yield
        if isinstance(condition, Const):
            self.emit(*(body if condition.value else ()))
        elif body:
            self.emit(If(condition, tuple(body), (), self.position))

    def require(self, condition: Expr, failure: Failure) -> None:
        if condition != TRUE:
            require(self, condition, failure)

    def is_set(self, pointer: Expr) -> Expr:
        return self.op("ne", pointer, Const(Type.POINTER, 0))

    def all_of(self, conditions: Iterator[Expr] | Sequence[Expr]) -> Expr:
        found: Expr = TRUE
        for condition in (x for x in conditions if x != TRUE):
            if isinstance(condition, Const):
                return condition
            found = condition if found == TRUE else self.op("and", found, condition)
        return found

    def note(self, id: str, message: str, position: Position | None = None) -> None:
        if self.frame.kind != "scratch":
            self.problems.say("note", id, position or self.position, message)
