"""The intrinsic procedures on the bits of integers."""

from functools import partial

from simphi.frontend.fortran import arrays, scalars
from simphi.frontend.fortran.intrinsics.table import count, elemental, intrinsic, variable
from simphi.frontend.fortran.operators import common
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import LOGICAL, ONE, ZERO, Data, Operand, Scalar, made
from simphi.frontend.lowering.values import integer
from simphi.ir.constants import constant
from simphi.ir.nodes import Expr
from simphi.ir.types import Type

_ALL = constant(Type.U64, -1)


def _bits(cx: Unit, i: Scalar) -> Expr:
    """An integer widened to 64 bits, with zeros above its own bits."""
    value = scalars.of_category(cx, i, "integer", "boz")
    return cx.pinned(cx.cast(cx.cast(value, Type.of_bytes(i.type.kind)), Type.U64))


def _back(cx: Unit, bits: Expr, type: Data) -> Scalar:
    return made(own := common(type), cx.cast(bits, own.ir))


def _shifted(cx: Unit, operator: str, bits: Expr, places: Expr) -> Expr:
    """Shifts bits. A shift by their whole width or more gives 0."""
    type = bits.type
    moved = cx.op(operator, bits, cx.cast(cx.op("and", places, integer(8 * type.size - 1)), type))
    return cx.op("select", cx.op("lt", places, integer(8 * type.size)), moved, constant(type, 0))


def _mask(cx: Unit, length: Expr) -> Expr:
    return cx.op("not", _shifted(cx, "shl", _ALL, length))


def _bitwise(operator: str, cx: Unit, i: Scalar, j: Scalar) -> Scalar:
    if i.type.category == "logical":
        return made(i.type, cx.op(operator, scalars.truth(cx, i), scalars.truth(cx, j)))
    type = common(*(made(x.type, scalars.index(cx, x)).type for x in (i, j)))
    return made(type, cx.op(operator, *(cx.cast(scalars.parts(cx, x)[0], type.ir) for x in (i, j))))


for _names, _operator in {"iand and": "and", "ior or": "or", "ieor xor": "xor"}.items():
    elemental(_names, "i j")(partial(_bitwise, _operator))
elemental("not", "i")(
    lambda cx, i: made(i.type, cx.op("not", scalars.of_category(cx, i, "integer")))
)


def _own_width(cx: Unit, i: Scalar) -> Expr:
    return cx.pinned(
        cx.cast(scalars.of_category(cx, i, "integer", "boz"), Type.of_bytes(i.type.kind))
    )


@elemental("ishft", "i shift")
def _shift(cx: Unit, i: Scalar, shift: Scalar) -> Scalar:
    bits, places = _own_width(cx, i), cx.pinned(scalars.index(cx, shift))
    ways = _shifted(cx, "shl", bits, places), _shifted(cx, "shr", bits, cx.op("neg", places))
    return _back(cx, cx.op("select", cx.op("ge", places, ZERO), *ways), i.type)


def _one_way(operator: str, cx: Unit, i: Scalar, shift: Scalar) -> Scalar:
    return _back(
        cx, _shifted(cx, operator, _own_width(cx, i), cx.pinned(scalars.index(cx, shift))), i.type
    )


elemental("shiftl lshift", "i shift")(partial(_one_way, "shl"))
elemental("shiftr", "i shift")(partial(_one_way, "shr"))


@elemental("shifta rshift", "i shift")
def _arithmetic_shift(cx: Unit, i: Scalar, shift: Scalar) -> Scalar:
    places = cx.op("min", scalars.index(cx, shift), integer(8 * i.type.kind - 1))
    return made(
        i.type, cx.op("shr", scalars.of_category(cx, i, "integer"), cx.cast(places, i.type.ir))
    )


@elemental("ishftc", "i shift size?")
def _rotate(cx: Unit, i: Scalar, shift: Scalar, size: Scalar | None) -> Scalar:
    op, bits = cx.op, _bits(cx, i)
    width = cx.pinned(scalars.index(cx, size)) if size else integer(8 * i.type.kind)
    left, mask = cx.pinned(op("mod", scalars.index(cx, shift), width)), cx.pinned(_mask(cx, width))
    low = op("and", bits, mask)
    turned = op(
        "or", _shifted(cx, "shl", low, left), _shifted(cx, "shr", low, op("sub", width, left))
    )
    return _back(cx, op("or", op("and", turned, mask), op("xor", bits, low)), i.type)


@elemental("ibits", "i pos len")
def _field(cx: Unit, i: Scalar, pos: Scalar, length: Scalar) -> Scalar:
    place, width = (cx.pinned(scalars.index(cx, x)) for x in (pos, length))
    return _back(
        cx, cx.op("and", _shifted(cx, "shr", _bits(cx, i), place), _mask(cx, width)), i.type
    )


def _bit(cx: Unit, i: Scalar, pos: Scalar) -> tuple[Expr, Expr]:
    """The integer, and one of its kind with only that bit."""
    value = scalars.of_category(cx, i, "integer", "boz")
    return value, cx.op(
        "shl", cx.cast(ONE, value.type), cx.cast(scalars.index(cx, pos), value.type)
    )


@elemental("btest", "i pos")
def _test(cx: Unit, i: Scalar, pos: Scalar) -> Scalar:
    return made(LOGICAL, cx.op("ne", cx.op("and", *_bit(cx, i, pos)), constant(i.type.ir, 0)))


elemental("ibset", "i pos")(lambda cx, i, pos: _back(cx, cx.op("or", *_bit(cx, i, pos)), i.type))


@elemental("ibclr", "i pos")
def _clear(cx: Unit, i: Scalar, pos: Scalar) -> Scalar:
    value, bit = _bit(cx, i, pos)
    return _back(cx, cx.op("and", value, cx.op("not", bit)), i.type)


elemental("popcnt", "i")(lambda cx, i: count(cx, cx.op("popcount", _bits(cx, i))))


@elemental("poppar", "i")
def _parity(cx: Unit, i: Scalar) -> Scalar:
    return count(cx, cx.op("and", cx.op("popcount", _bits(cx, i)), constant(Type.U64, 1)))


def _zeros(operator: str, cx: Unit, i: Scalar) -> Scalar:
    bits, width = _bits(cx, i), 8 * i.type.kind
    found = cx.op(
        "sub", cx.cast(cx.op(operator, bits), Type.I64), integer((64 - width) * (operator == "clz"))
    )
    return count(
        cx, cx.op("select", cx.op("eq", bits, constant(Type.U64, 0)), integer(width), found)
    )


elemental("leadz", "i")(partial(_zeros, "clz"))
elemental("trailz", "i")(partial(_zeros, "ctz"))


@intrinsic("mvbits", "from frompos len to topos", "subroutine")
def _move(cx: Unit, *operands: Operand) -> None:
    def move(
        source: Scalar, start: Scalar, length: Scalar, target: Scalar, place: Scalar
    ) -> Scalar:
        op, at = cx.op, cx.pinned(scalars.index(cx, place))
        field = _shifted(cx, "shl", _bits(cx, _field(cx, source, start, length)), at)
        kept = op("not", _shifted(cx, "shl", _mask(cx, cx.pinned(scalars.index(cx, length))), at))
        return _back(cx, op("or", op("and", _bits(cx, target), kept), field), target.type)

    cx.assign_value(variable(operands[3]), arrays.elementwise(cx, move, *operands))
