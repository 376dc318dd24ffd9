"""Builds the expressions that analyses derive, from operators' names and bare numbers."""

from collections.abc import Iterable
from functools import reduce

from simphi.diagnostics import Position
from simphi.ir.nodes import Const, Expr, Op
from simphi.ir.operators import COMPARISONS
from simphi.ir.types import Type

DERIVED = Position("<derived>")
TRUE = Const(Type.BOOL, True)
FALSE = Const(Type.BOOL, False)


def op(operator: str, *operands: Expr | int) -> Op:
    """An operator applied to operands; a bare number is an int64."""
    parts = tuple(Const(Type.I64, x) if isinstance(x, int) else x for x in operands)
    if operator in COMPARISONS or operator == "apart":
        return Op(Type.BOOL, operator, parts, DERIVED)
    return Op(parts[1 if operator == "select" else 0].type, operator, parts, DERIVED)


def all_of(conditions: Iterable[Expr]) -> Expr:
    """The conjunction of the conditions, without constants or repeats."""
    parts = list(dict.fromkeys(c for c in conditions if c != TRUE))
    if FALSE in parts:
        return FALSE
    return reduce(lambda a, b: op("and", a, b), parts) if parts else TRUE


def any_of(conditions: Iterable[Expr]) -> Expr:
    """The disjunction of the conditions, without constants or repeats."""
    parts = list(dict.fromkeys(c for c in conditions if c != FALSE))
    if TRUE in parts:
        return TRUE
    return reduce(lambda a, b: op("or", a, b), parts) if parts else FALSE
