"""Translates the intrinsic procedures, and the routines of OpenMP and of Intel's libraries."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from simphi.frontend.fortran import arrays, assignments, optionals, scalars
from simphi.frontend.fortran.arguments import Actual, matched
from simphi.frontend.fortran.choices import chosen
from simphi.frontend.fortran.intrinsics import (  # noqa: F401 (they register)
    bits,
    inquiries,
    numbers,
    reductions,
    reshaping,
    services,
    text,
)
from simphi.frontend.fortran.intrinsics.table import (
    FUNCTIONS,
    SUBROUTINES,
    IntrinsicProcedure,
    single,
)
from simphi.frontend.fortran.problems import unsupported
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import (
    INDEX,
    LOGICAL,
    ONE,
    ZERO,
    Array,
    Indices,
    Operand,
    Scalar,
    known,
    literal,
    made,
)
from simphi.frontend.lowering.values import integer
from simphi.ir.failures import Failure
from simphi.ir.nodes import Expr

__all__ = ["FUNCTIONS", "SUBROUTINES", "apply", "services"]


def apply(
    cx: Unit, name: str, intrinsic: IntrinsicProcedure, actuals: Sequence[Actual]
) -> Operand | None:
    dummies = intrinsic.dummies
    if dummies[-1:] == ["..."]:
        dummies = [f"a{k + 1}" for k in range(max(len(actuals), 2))]
    names, optional = [x.rstrip("?") for x in dummies], [x.endswith("?") for x in dummies]
    if name == "present" and len(actuals) == 1 and not isinstance(actuals[0].value, Scalar | Array):
        return made(LOGICAL, cx.is_set(actuals[0].value))  # of a procedure
    if "dim" in names and "mask" in names[1:]:
        place = names.index("dim")
        actuals = [_as_mask(x) if k == place else x for k, x in enumerate(actuals)]
    operands = [x and x.operand for x in matched(name, names, optional, actuals)]
    if intrinsic.sort in ("elemental", "transformational"):
        operands = [
            x and assignments.with_values(cx, _or_default(cx, dummy, x, operands[0]))
            for dummy, x in zip(names, operands, strict=True)
        ]
    if intrinsic.sort == "transformational":  # whose elements may be computed much later
        operands = [x and (x if x.is_variable else arrays.invariant(cx, x)) for x in operands]
    if intrinsic.sort == "elemental":
        return arrays.elementwise(cx, partial(intrinsic.handler, cx), *operands)
    if intrinsic.sort == "transformational" and "dim" in names:
        dim = operands[place := names.index("dim")]
        if dim and known(number := scalars.index(cx, single(dim, "dim"))) is None:
            rank = (operands[0].rank if operands[0] else 0) + (name == "spread")
            before, after = operands[:place], operands[place + 1 :]
            return _for_any_dimension(
                cx, number, rank, lambda x: intrinsic.handler(cx, *before, x, *after)
            )
    found: Operand | None = intrinsic.handler(cx, *operands)
    return found


def _or_default(cx: Unit, dummy: str, operand: Operand, first: Operand | None) -> Operand:
    """Supplies a default for an optional dummy that is passed on.

    A further operand of `max` becomes the first.
    """
    if not (first and optionals.may_be_absent(operand)) or operand is first:
        return operand
    if dummy == "vector":
        raise unsupported("An optional dummy as the `vector` of pack")
    defaults = {"mask": True, "back": False, "dim": 1, "boundary": 0, "size": 8 * first.type.kind}
    if dummy in defaults and operand.type.has_parts:
        like = operand if dummy == "boundary" else first
        return optionals.or_else(cx, operand, literal(operand.type, defaults[dummy]), like)
    if re.fullmatch(r"a\d+", dummy) and operand.type == first.type:
        return optionals.or_else(cx, operand, first, first)
    return operand


def _as_mask(actual: Actual) -> Actual:
    """A mask may stand in the place of `dim`, as in `sum(a, a > 0)`."""
    is_mask = not actual.keyword and actual.operand.type.category == "logical"
    return actual._replace(keyword="mask") if is_mask else actual


def _for_any_dimension(
    cx: Unit, dim: Expr, rank: int, result: Callable[[Scalar], Operand | None]
) -> Operand | None:
    """Where only the run knows `dim`, there is code for each."""
    axis, found = cx.pinned(cx.op("sub", dim, ONE)), []
    cx.require(
        cx.all_of([cx.op("ge", axis, ZERO), cx.op("lt", axis, integer(rank))]), Failure.CONFORMANCE
    )
    for number in range(max(rank, 1)):
        with cx.only_if(cx.op("eq", axis, integer(number))):
            found.append(result(literal(INDEX, number + 1)))
    if len(found) == 1:
        return found[0]
    versions = [x for x in found if isinstance(x, Array)]

    def at(indices: Indices, number: int = 0) -> Scalar:
        own = partial(versions[number].at, indices)
        if number + 1 == rank:
            return own()
        return chosen(cx, cx.op("eq", axis, integer(number)), own, partial(at, indices, number + 1))

    extents = zip(*(x.extents for x in versions), strict=True)
    return arrays.computed(cx, [inquiries.picked(cx, x, axis) for x in extents], at, *versions)
