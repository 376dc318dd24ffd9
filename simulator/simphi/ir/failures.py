"""Statements that stop the program. Each is an index into nothing, whose value names the cause."""

from enum import IntEnum, auto

from simphi.diagnostics import Position
from simphi.ir import walk
from simphi.ir.nodes import Assign, Block, Const, Op, Statement
from simphi.ir.types import Type


class Failure(IntEnum):
    ASSERTION = -(2**62)
    UNPACKING = auto()
    ASSUMPTION = auto()
    ALIGNMENT = auto()
    SECTIONS = auto()

    def expression(self, position: Position) -> Op:
        return Op(Type.I64, "index", (Const(Type.I64, int(self)), Const(Type.I64, 0)), position)


def assertions(block: Block) -> list[Statement]:
    """The statements that run when an assertion fails."""
    assignments = (s for s in walk.statements(block) if isinstance(s, Assign))
    return [s for s in assignments if s.value == Failure.ASSERTION.expression(s.position)]
