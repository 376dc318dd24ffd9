"""Collects the IR statements of one kernel, and builds its expressions with constants folded."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from simphi.diagnostics import Diagnostic, Position, Severity
from simphi.frontend.python.guesses import Guesses
from simphi.frontend.python.values import (
    FALSE,
    TRUE,
    Complex,
    Number,
    Value,
    integer,
    map_scalars,
    number,
    scalar,
)
from simphi.ir import walk
from simphi.ir.constants import constant
from simphi.ir.folding import fold
from simphi.ir.nodes import Assign, Const, Exit, Expr, Load, Made, Op, Statement, Var
from simphi.ir.operators import COMPARISONS
from simphi.ir.types import Element, Type

Inline = Callable[[object, Sequence[Value], dict[str, Value]], Value]


def as_complex(value: Number) -> Complex:
    return value if isinstance(value, Complex) else Complex(value, constant(value.type, 0))


@dataclass
class IrBuilder:
    """The block that is being filled, and the state that all inlined calls share."""

    position: Position  # of the source that is being lowered
    block: list[Statement] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    guesses: Guesses = field(default_factory=Guesses)
    made: list[Made] = field(default_factory=list)
    fusable: set[Var] = field(default_factory=set)  # the indices of the loops that numba may fuse
    # Variables whose assignment marks a call that numba takes to read these allocations.
    call_marks: dict[Var, frozenset[str]] = field(default_factory=dict)
    # Of the function that is being lowered:
    function: str = ""  # its name, or that of the user's function that has called the library
    is_library: bool = False
    has_threads: bool = False  # it is under parallel=True
    inline: Inline = field(init=False)  # lowers a call of a Python function from it
    size: int = 0  # source statements so far, a helper's once for each call
    in_loop: bool = False
    in_parallel: bool = False
    # What must run just before each exit. It is known only once all ways to its target are.
    before_exit: dict[Exit, list[Statement]] = field(default_factory=dict)
    # Loop variables of another type than int64, and the int64 indices that they now equal.
    indices: dict[Expr, Var] = field(default_factory=dict)
    _numbers: Iterator[int] = field(default_factory=lambda: itertools.count(1))

    def unique(self) -> int:
        """A number for a temporary, a label, a call or an access."""
        return next(self._numbers)

    def report(self, id: str, severity: Severity, message: str) -> None:
        if not (self.is_library and severity == "note"):
            self.diagnostics.append(Diagnostic(id, severity, self.position, message))

    @contextmanager
    def nested(self, block: list[Statement] | None = None) -> Iterator[list[Statement]]:
        """Sends statements to another block, a new one by default."""
        outer, self.block = self.block, [] if block is None else block
        try:
            yield self.block
        finally:
            self.block = outer

    def assign(self, target: Var, value: Expr) -> None:
        if value != target:
            self.block.append(Assign(target, value, self.position))
            self.guesses.follow(target, value)

    def accumulator(self, name: str, start: Number) -> Number:
        """A new variable, or a pair of them, for `update`."""
        label = self.unique()
        own = map_scalars(start, lambda part, path: Var(part.type, f"{name}{path}#{label}"))
        self.update(found := scalar(own), start)
        return found

    def update(self, accumulator: Number, value: Number) -> None:
        if isinstance(accumulator, Complex) and isinstance(value, Complex):
            is_mixed = accumulator.real in walk.reads(value.imag)
            imag = self.temporary(value.imag) if is_mixed else value.imag
            self.update(accumulator.real, value.real)
            self.update(accumulator.imag, imag)
        else:
            assert isinstance(accumulator, Var)
            self.assign(accumulator, number(value))

    def effect(self, name: str, type: Type, *operands: Expr) -> Var:
        """Calls numba's runtime here."""
        return self.temporary(Op(type, name, operands, self.position))

    def call(self, routine: Callable[..., object], *arguments: Value) -> Value:
        return self.inline(routine, arguments, {})

    def product(self, factors: Iterable[Expr]) -> Expr:
        total: Expr = integer(1)
        for factor in factors:
            total = self.op("mul", total, factor)
        return total

    def exit(self, label: int) -> list[Statement]:
        """Leaves a scope. Statements that are later added to the returned list run first."""
        statement = Exit(label, self.position)
        self.block.append(statement)
        return self.before_exit.setdefault(statement, [])

    def temporary(self, value: Expr) -> Var:
        """A new variable that is assigned the value here."""
        variable = Var(value.type, f"#{self.unique()}")
        self.assign(variable, value)
        return variable

    def once(self, value: Expr) -> Const | Var:
        """A form of the value that can be used many times without computing it again."""
        return value if isinstance(value, Const | Var) else self.temporary(value)

    def loaded(self, value: Value) -> Value:
        """A form of the value that later stores do not change."""

        def load(part: Expr, path: str) -> Expr:
            reads_memory = any(isinstance(inner, Load) for inner in walk.expressions(part))
            return self.temporary(part) if reads_memory else part

        return map_scalars(value, load)

    def cast(self, value: Expr, type: Type) -> Expr:
        if type is Type.I64 and isinstance(value, Var) and value in self.indices:
            return self.indices[value]
        return value if value.type is type else self._build(type, "cast", (value,))

    def convert(self, value: Value, element: Element) -> Number:
        """`cast`, for real and complex numbers alike."""
        if isinstance(element, Type):
            return self.cast(number(value), element)
        assert element.part
        found = as_complex(scalar(value))
        return Complex(self.cast(found.real, element.part), self.cast(found.imag, element.part))

    def op(self, name: str, *operands: Expr) -> Expr:
        """An operation whose operands already have the types that it needs."""
        match name, *operands:
            case "select", Const(_, chosen), a, b:
                return operands[1 if chosen else 2]
            case "add" | "sub", _, b if b == integer(0):
                return operands[0]
            case "mul", _, b if b == integer(1):
                return operands[0]
            case "add" | "mul", a, _ if a == integer(0 if name == "add" else 1):
                return operands[1]
            case "not", Op(operator="not", operands=(inner,)):
                return inner
        if name == "select":
            return self._select(*operands)
        return self._build(Type.BOOL if name in COMPARISONS else operands[0].type, name, operands)

    def _select(self, condition: Expr, a: Expr, b: Expr) -> Expr:
        if (a, b) == (TRUE, FALSE):
            return condition
        if b == FALSE:
            return self.op("and", condition, a)
        if a == TRUE:
            return self.op("or", condition, b)
        return Op(a.type, "select", (condition, a, b), self.position)

    def _build(self, type: Type, name: str, operands: tuple[Expr, ...]) -> Expr:
        constants = [operand for operand in operands if isinstance(operand, Const)]
        folded = fold(name, type, constants) if len(constants) == len(operands) else None
        return folded or Op(type, name, operands, self.position)
