"""Conditions that stop the program."""

from simphi.frontend.python.emitter import Emitter
from simphi.ir.failures import Failure
from simphi.ir.nodes import Expr, If


def require(out: Emitter, condition: Expr, failure: Failure) -> None:
    with out.nested() as block:
        out.temporary(failure.expression(out.position))
    out.block.append(If(out.op("not", condition), tuple(block), (), out.position))
