"""Translates the intrinsic procedures, and the routines of OpenMP and of Intel's libraries."""

from collections.abc import Sequence
from functools import partial

from simphi.frontend.fortran import arrays, assignments
from simphi.frontend.fortran.arguments import Actual, matched
from simphi.frontend.fortran.intrinsics import (  # noqa: F401 (they register)
    bits,
    inquiries,
    numbers,
    reductions,
    reshaping,
    services,
    text,
)
from simphi.frontend.fortran.intrinsics.table import FUNCTIONS, SUBROUTINES, Intrinsic
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import Operand

__all__ = ["FUNCTIONS", "SUBROUTINES", "apply", "services"]


def apply(cx: Unit, name: str, intrinsic: Intrinsic, actuals: Sequence[Actual]) -> Operand | None:
    dummies = intrinsic.dummies
    if dummies[-1:] == ["..."]:
        dummies = [f"a{k + 1}" for k in range(max(len(actuals), 2))]
    names, optional = [x.rstrip("?") for x in dummies], [x.endswith("?") for x in dummies]
    if "mask" in names[2:] and actuals[1:] and not actuals[1].keyword and names[1] == "dim":
        if actuals[1].operand.type.category == "logical":  # as in sum(a, a > 0)
            actuals = [actuals[0], actuals[1]._replace(keyword="mask"), *actuals[2:]]
    operands = [x and x.operand for x in matched(name, names, optional, actuals)]
    if intrinsic.sort in ("elemental", "transformational"):
        operands = [x and assignments.with_values(cx, x) for x in operands]
    if intrinsic.sort == "elemental":
        return arrays.elementwise(cx, partial(intrinsic.handler, cx), *operands)
    return intrinsic.handler(cx, *operands)
