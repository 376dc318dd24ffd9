"""Reads, converts and stores single numbers and truth values."""

import struct
from dataclasses import replace

from simphi.frontend.fortran.problems import invalid
from simphi.frontend.fortran.syntax import Node
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import Data, Scalar, made
from simphi.frontend.lowering import places
from simphi.frontend.lowering.types import CHAR, Member
from simphi.frontend.lowering.values import Place, Value
from simphi.ir.constants import constant
from simphi.ir.nodes import Const, Expr
from simphi.ir.types import Type


def places_of(cx: Unit, scalar: Scalar) -> list[Place]:
    """Where a scalar's parts lie: two for a complex number, and otherwise one."""
    assert scalar.place
    if scalar.type.category != "complex":
        return [scalar.place]
    members = (Member(scalar.type.number, k * scalar.type.kind) for k in range(2))
    return [places.part(cx, scalar.place, member) for member in members]


def parts(cx: Unit, scalar: Scalar, is_copied: bool = False) -> tuple[Expr, ...]:
    """What `is_copied` need not have been set."""
    if not scalar.type.has_parts:
        raise invalid(f"A number is wanted here, not a value of {scalar.type}.")
    if scalar.parts:
        return scalar.parts
    loaded = [places.load(cx, place, is_copied).expr for place in places_of(cx, scalar)]
    if scalar.type.category == "logical":
        return (cx.op("ne", loaded[0], Const(loaded[0].type, 0)),)
    return tuple(loaded)


def held(cx: Unit, scalar: Scalar, is_copied: bool = False) -> Scalar:
    """A number in a form that may be used again, and that later statements do not change."""
    if not scalar.type.has_parts:
        return scalar
    return Scalar(scalar.type, tuple(map(cx.pinned, parts(cx, scalar, is_copied))))


def of_category(cx: Unit, scalar: Scalar, *categories: str) -> Expr:
    if scalar.type.category not in categories:
        raise invalid(f"A value of the type {categories[0]} is wanted here, not of {scalar.type}.")
    return parts(cx, scalar)[0]


def truth(cx: Unit, scalar: Scalar) -> Expr:
    return of_category(cx, scalar, "logical")


def index(cx: Unit, scalar: Scalar) -> Expr:
    return cx.cast(of_category(cx, scalar, "integer", "boz"), Type.I64)


def index_of(cx: Unit, node: Node) -> Expr:
    return index(cx, cx.scalar(node))


def converted(cx: Unit, scalar: Scalar, type: Data) -> Scalar:
    """Converts a scalar as an assignment does.

    Like ifort and gfortran, it mixes integers and logicals.
    """
    own = scalar.type
    if own == type:
        return scalar
    kinds = {own.category, type.category}
    if not ((own.is_numeric and type.is_numeric) or kinds <= {"logical", "integer"}):
        raise invalid(f"A value of {own} cannot be converted to {type}.")
    real, *imaginary = parts(cx, scalar)
    if type.category == "logical":
        return made(type, cx.op("ne", real, Const(real.type, 0)) if "integer" in kinds else real)
    if own.category == "boz" and type.category != "integer" and isinstance(real, Const):
        bits = int(real.value).to_bytes(8, "little", signed=True)
        real = constant(type.ir, *struct.unpack_from("<f" if type.kind == 4 else "<d", bits))
    found = [cx.cast(part, type.ir) for part in (real, *imaginary, constant(type.ir, 0))]
    return made(type, *found[: 1 + (type.category == "complex")])


def store(cx: Unit, target: Scalar, value: Scalar) -> None:
    found = parts(cx, converted(cx, value, target.type))
    found = tuple(map(cx.pinned, found)) if len(found) > 1 else found
    for place, part in zip(places_of(cx, target), found, strict=True):
        places.store(cx, place, Value(target.type.number, cx.cast(part, target.type.ir)))


def check_subscripts(cx: Unit, place: Place, may_follow_end: bool = False) -> None:
    """Checks the subscripts of an element that is not loaded here.

    If it lies outside its array, a load says so.
    """
    inside = [
        cx.op(
            "le" if may_follow_end else "lt",
            cx.cast(x.operands[0], Type.U64),
            cx.cast(bound.extent, Type.U64),
        )
        for x, bound in place.bounds
    ]
    with cx.only_if(cx.op("not", cx.all_of(inside))):
        cx.pinned(places.load(cx, replace(place, type=CHAR), is_copied=True).expr)


def address(cx: Unit, place: Place) -> Expr:
    """The address of a place, after its subscripts have been checked."""
    check_subscripts(cx, place)
    return places.address_of(cx, place).expr
