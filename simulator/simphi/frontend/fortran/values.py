"""What an expression evaluates to: a scalar, or an array that gives its elements on demand."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

from simphi.frontend.fortran.scopes import Entity, Scope
from simphi.frontend.lowering.types import Number
from simphi.frontend.lowering.values import Place, integer
from simphi.ir.constants import constant
from simphi.ir.nodes import Const, Expr
from simphi.ir.types import Type

ZERO, ONE = integer(0), integer(1)


@dataclass(frozen=True)
class Data:
    """A type of Fortran. A `boz` constant and `null()` have categories of their own."""

    category: str  # integer, real, complex, logical, character or type
    kind: int = 1
    definition: Scope | None = None

    def __str__(self) -> str:
        if self.definition:
            return f"type({self.definition.name})"
        return f"{self.category}({self.kind})" if self.has_parts else self.category

    @property
    def has_parts(self) -> bool:
        """Whether its values are expressions of the IR, and need no memory."""
        return self.category not in ("character", "type", "null")

    @property
    def is_numeric(self) -> bool:
        return self.category in ("integer", "real", "complex", "boz")

    @property
    def ir(self) -> Type:
        """The IR's type of a number in memory, or of one part of a complex number."""
        return Type(f"{'float' if self.category in ('real', 'complex') else 'int'}{8 * self.kind}")

    @property
    def number(self) -> Number:
        return Number(str(self.part), self.ir)

    @property
    def part(self) -> Data:
        return Data("real", self.kind) if self.category == "complex" else self


INDEX, DOUBLE_PRECISION = Data("integer", 8), Data("real", 8)
LOGICAL, CHARACTER, NULL = Data("logical", 4), Data("character"), Data("null")


@dataclass(frozen=True)
class DeclaredForm:
    """What the source fixes of an entity. None is a figure that only the run knows."""

    type: Data
    length: int | None  # of its strings; 1 if it has none
    lowers: tuple[int | None, ...]
    extents: tuple[int | None, ...]
    is_indirect: bool  # its variable is a pointer to its data

    @property
    def has_bounds(self) -> bool:
        return None in (self.length, *self.lowers, *self.extents)


@dataclass(frozen=True)
class VariableStorage:
    """Where a variable or a component is."""

    entity: Entity
    data: Place  # the object, or the pointer to it
    bounds: Place | None  # for each dimension its lower bound, extent and stride; then a length


class Axis(NamedTuple):
    """One subscript of a designator, in the user's indices. A single element has no step."""

    start: Expr
    step: Expr | None = None
    extent: Expr = ONE


@dataclass(frozen=True)
class VariablePart:
    """The part of a variable that an operand reads or writes."""

    entity: Entity | None  # None: any variable that another procedure can reach
    path: tuple[str | Axis | None, ...] = ()  # components and subscripts; None: a vector subscript
    followed: int | None = None  # the steps of the path up to its last pointer, if it has one
    is_in_order: bool = True  # element k of the operand is element k of this part


@dataclass(frozen=True)
class Scalar:
    """One value. It has one of `parts`, `text` and `fields`, or else it is at its `place`."""

    type: Data
    parts: tuple[Expr, ...] = ()  # a number, a truth value, or a real and an imaginary part
    place: Place | None = None
    length: Expr = ONE
    text: bytes | None = None  # of a constant string
    fields: Mapping[str, Operand] | None = None  # of a structure that is not yet in memory
    storage: VariableStorage | None = None  # if it is a whole variable or component
    uses: tuple[VariablePart, ...] = ()  # a variable's own comes first
    is_variable: bool = False

    @property
    def rank(self) -> int:
        return 0

    @property
    def is_constant(self) -> bool:
        if self.fields is not None:
            return all(x.is_constant for x in self.fields.values())
        is_number = bool(self.parts) and all(isinstance(x, Const) for x in self.parts)
        return is_number or self.text is not None or self.type == NULL


Indices = Sequence[Expr]  # one for each dimension, in int64 and from 0


@dataclass(frozen=True)
class Array:
    type: Data
    extents: tuple[Expr, ...]
    at: Callable[[Indices], Scalar]  # it may emit code, so it is called inside the loops
    length: Expr = ONE
    lowers: tuple[Expr, ...] | None = None  # None: all are 1
    strides: tuple[Expr, ...] | None = None  # in bytes, if it lies in memory at even steps
    storage: VariableStorage | None = None
    uses: tuple[VariablePart, ...] = ()
    is_variable: bool = False
    elements: Sequence[Scalar] | None = None  # of a constant
    # In place of `at`, for one that is computed whole: it fills a contiguous array.
    fill: Callable[[Array], None] | None = None
    # Like `at`, but with the indices of some axes checked against its bounds.
    checked_at: Callable[[Indices, Collection[int]], Scalar] | None = None

    @property
    def rank(self) -> int:
        return len(self.extents)

    @property
    def is_constant(self) -> bool:
        return self.elements is not None

    @property
    def firsts(self) -> tuple[Expr, ...]:
        return self.lowers or (ONE,) * self.rank

    def first(self) -> Scalar:
        return self.at([ZERO] * self.rank)


Operand = Scalar | Array
Kind = TypeVar("Kind", Scalar, Array)


def made(type: Data, *parts: Expr) -> Scalar:
    return Scalar(type, parts)


def literal(type: Data, value: float) -> Scalar:
    first = constant(Type.BOOL if type.category == "logical" else type.ir, value)
    return Scalar(type, (first, constant(type.ir, 0)) if type.category == "complex" else (first,))


def string(text: bytes) -> Scalar:
    return Scalar(CHARACTER, length=integer(len(text)), text=text)


def scattered(*operands: Operand | None) -> tuple[VariablePart, ...]:
    """Their uses, for an operand that takes their elements in another order."""
    return tuple(replace(use, is_in_order=False) for x in operands if x for use in x.uses)


def known(expr: Expr) -> int | None:
    return int(expr.value) if isinstance(expr, Const) else None
