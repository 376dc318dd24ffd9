"""Emits the run-time checks that stop a kernel, such as those of `assert`."""

from simphi.frontend.python.emitter import IrBuilder
from simphi.frontend.python.values import TRUE
from simphi.ir.failures import Failure
from simphi.ir.nodes import Expr, If


def require(out: IrBuilder, condition: Expr, failure: Failure) -> None:
    """Emits code that stops with `failure` unless the condition holds."""
    if condition == TRUE:
        return
    with out.nested() as block:
        out.temporary(failure.expression(out.position))
    out.block.append(If(out.op("not", condition), tuple(block), (), out.position))
