"""The table of intrinsic procedures, which the other modules here fill.

A signature lists the dummies, with `?` after an optional one, and `...` if more may follow. The
handler takes the translation, and then one operand or None for each.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from simphi.frontend.fortran import scalars
from simphi.frontend.fortran.forms import of_kind
from simphi.frontend.fortran.problems import invalid
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import Array, Data, Operand, Scalar, known, made
from simphi.ir.nodes import Expr

Handler = TypeVar("Handler", bound=Callable[..., Any])
Kind = TypeVar("Kind", bound=Operand)


class IntrinsicProcedure(NamedTuple):
    dummies: list[str]
    handler: Callable[..., Any]  # which gives an operand, or None for a subroutine
    sort: str  # elemental, inquiry, transformational or subroutine


FUNCTIONS: dict[str, IntrinsicProcedure] = {}
SUBROUTINES: dict[str, IntrinsicProcedure] = {}


def intrinsic(
    names: str, signature: str, sort: str = "transformational"
) -> Callable[[Handler], Handler]:
    """A decorator that registers a handler. An inquiry's arguments need not have values."""

    def register(handler: Handler) -> Handler:
        table = SUBROUTINES if sort == "subroutine" else FUNCTIONS
        table.update(
            dict.fromkeys(names.split(), IntrinsicProcedure(signature.split(), handler, sort))
        )
        return handler

    return register


def elemental(names: str, signature: str) -> Callable[[Handler], Handler]:
    return intrinsic(names, signature, "elemental")


def single(operand: Operand, what: str = "This argument") -> Scalar:
    if isinstance(operand, Array):
        raise invalid(f"{what} must be a single value, not an array.")
    return operand


def whole(operand: Operand, *ranks: int) -> Array:
    if not isinstance(operand, Array) or (ranks and operand.rank not in ranks):
        rank = f" of rank {' or '.join(map(str, ranks))}" * bool(ranks)
        raise invalid(f"An array{rank} is wanted as this argument.")
    return operand


def fixed(cx: Unit, operand: Operand, what: str) -> int:
    if (found := known(scalars.index(cx, single(operand, what)))) is None:
        raise invalid(f"{what} must be a constant here.")
    return found


def typed(cx: Unit, category: str, kind: Operand | None, usual: int | None = None) -> Data:
    """The type of a result that has an optional `kind`."""
    usual = usual or (cx.dialect.real if category in ("real", "complex") else cx.dialect.integer)
    return of_kind(category, fixed(cx, kind, "A kind") if kind else usual)


def count(cx: Unit, value: Expr, kind: Operand | None = None) -> Scalar:
    type = typed(cx, "integer", kind)
    return made(type, cx.cast(value, type.ir))


def axis_number(cx: Unit, dim: Operand, rank: int) -> int:
    """The axis that a `dim` argument names, counted from 0."""
    if not 1 <= (number := fixed(cx, dim, "dim")) <= rank:
        raise invalid(f"dim must be from 1 to {rank}, not {number}.")
    return number - 1


def variable(operand: Kind) -> Kind:
    if not operand.is_variable:
        raise invalid("This argument is set by the call, so it must be a variable.")
    return operand
