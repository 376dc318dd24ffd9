"""Statements that stop the program. Each is an index into nothing, whose value names the cause."""

from enum import IntEnum, auto

from simphi.diagnostics import Position
from simphi.ir.nodes import Const, Op
from simphi.ir.types import Type


class Failure(IntEnum):
    ASSERTION = -(2**62)
    UNPACKING = auto()
    ASSUMPTION = auto()
    ALIGNMENT = auto()
    SECTIONS = auto()
    OVERLAP = auto()

    def expression(self, position: Position) -> Op:
        return Op(Type.I64, "index", (Const(Type.I64, int(self)), Const(Type.I64, 0)), position)
