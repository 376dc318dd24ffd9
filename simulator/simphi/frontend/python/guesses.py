"""Keeps the front end's guesses about arrays, for facts that only a run can tell.

It guesses which lengths are 1 and so broadcast, that the two sides of an assignment do not overlap
harmfully, and that an array to be reshaped is contiguous. The code checks each guess. If a run
stops at one, the kernel is lowered again, with slower code for that line which needs none.
"""

from dataclasses import dataclass, field
from zlib import crc32

from simphi.diagnostics import Position
from simphi.ir.folding import fold
from simphi.ir.nodes import Const, Expr, Op, Var
from simphi.ir.types import Type

# The ids of the errors at which a run stops.
BROADCAST, OVERLAP, CONTIGUOUS = GUESSES = (
    "section-mismatch",
    "overlapping-slices",
    "not-contiguous",
)


@dataclass
class Guesses:
    """Lengths are guessed by computing with made-up numbers for whatever is not known."""

    units: set[Var] = field(default_factory=set)  # the arguments' extents that are 1
    wrong: frozenset[tuple[str, Position]] = frozenset()
    _examples: dict[Var, Const] = field(default_factory=dict)

    def may(self, kind: str, position: Position) -> bool:
        return (kind, position) not in self.wrong

    def follow(self, target: Var, value: Expr) -> None:
        self._examples.pop(target, None)
        if target.type is Type.I64 and (example := self._example(value)):
            self._examples[target] = example

    def is_unit(self, extent: Expr) -> bool:
        return self._example(extent) == Const(Type.I64, 1)

    def _example(self, expr: Expr) -> Const | None:
        if isinstance(expr, Const):
            return expr
        if isinstance(expr, Var) and expr.type is Type.I64:
            made_up = 100 + crc32(expr.name.encode()) % 10**5 + 10**6 * (".shape[" in expr.name)
            return self._examples.get(expr) or Const(Type.I64, 1 if expr in self.units else made_up)
        if not isinstance(expr, Op):
            return None
        operands = [found for part in expr.operands if (found := self._example(part))]
        if len(operands) < len(expr.operands):
            return None
        if expr.operator == "select":
            return operands[1 if operands[0].value else 2]
        return fold(expr.operator, expr.type, operands)
