"""Statements that stop the program. Each is an index into nothing, whose value names the cause."""

from enum import IntEnum

from simphi.frontend.python.emitter import Emitter
from simphi.frontend.python.values import integer
from simphi.ir import walk
from simphi.ir.nodes import Assign, Block, Expr, If, Op, Statement
from simphi.ir.types import Type


class Failure(IntEnum):
    ASSERTION = -(2**62)
    UNPACKING = ASSERTION + 1


def require(out: Emitter, condition: Expr, failure: Failure) -> None:
    with out.nested() as block:
        out.temporary(Op(Type.I64, "index", _operands(failure), out.position))
    out.block.append(If(out.op("not", condition), tuple(block), (), out.position))


def assertions(block: Block) -> list[Statement]:
    """The statements that run when an assertion fails."""
    assignments = (s for s in walk.statements(block) if isinstance(s, Assign))
    return [s for s in assignments if walk.operands(s.value) == _operands(Failure.ASSERTION)]


def _operands(failure: Failure) -> tuple[Expr, ...]:
    return integer(int(failure)), integer(0)
