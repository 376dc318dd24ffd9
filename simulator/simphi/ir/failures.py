"""The ways in which a program stops itself, such as a failed assertion.

The IR has no statement for that. A failure is a checked index into a length of 0, whose value names
the cause, so every pass and engine that deals with bounds deals with failures too.
"""

from enum import IntEnum, auto

from simphi.diagnostics import Position
from simphi.ir.build import op
from simphi.ir.nodes import Const, Expr, Op
from simphi.ir.types import Type


class Failure(IntEnum):
    """Why a program stops. The values are far from any index that a program would compute."""

    ASSERTION = -(2**62)
    UNPACKING = auto()
    ASSUMPTION = auto()
    ALIGNMENT = auto()
    SECTIONS = auto()
    OVERLAP = auto()
    WRAP_AROUND = auto()
    SCATTERED = auto()
    SHAPE = auto()
    RAISED = auto()
    DOMAIN = auto()
    CONFORMANCE = auto()
    UNALLOCATED = auto()
    ALLOCATED = auto()
    SUBSTRING = auto()
    NO_ROOM = auto()

    def expression(self, position: Position) -> Op:
        """An expression that stops the program whenever it is evaluated."""
        return Op(Type.I64, "index", (Const(Type.I64, int(self)), Const(Type.I64, 0)), position)

    def zero_unless(self, fails: Expr, position: Position) -> Op:
        """An int64 that is 0, but stops the program if `fails` holds."""
        operands = op("select", fails, int(self), 0), op("select", fails, 0, 1)
        return Op(Type.I64, "index", operands, position)
