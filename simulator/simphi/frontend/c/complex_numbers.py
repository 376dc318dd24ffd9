"""Translates C's complex arithmetic. A complex number is a struct of two, kept in registers.

Products are the textbook's, with no rescue of infinities, and quotients are scaled as Smith's.
"""

from simphi.frontend.c.tree import Node
from simphi.frontend.c.unit import VALUE, Unit
from simphi.frontend.lowering import conversions, operators, places
from simphi.frontend.lowering.context import Context
from simphi.frontend.lowering.types import (
    BOOL,
    DataType,
    Number,
    Struct,
    common,
    complex_of,
    is_complex,
)
from simphi.frontend.lowering.values import Place, Value, number
from simphi.ir.constants import constant
from simphi.ir.nodes import Expr


def part_type(type: DataType) -> Number:
    found = type.layout.members[0].type if isinstance(type, Struct) else type
    if not isinstance(found, Number):
        raise conversions.mismatch(f"A complex number cannot be made of {found}.", found)
    return found


def part(cx: Context, whole: Place, is_imaginary: bool) -> Place:
    if isinstance(whole.type, Struct):
        return places.part(cx, whole, whole.type.layout.members[is_imaginary])
    if not is_imaginary:
        return whole
    places.store(cx, nothing := places.temporary(cx, whole.type), number(BOOL, 0))
    return nothing


def parts(cx: Context, value: Value, type: Number) -> tuple[Expr, Expr]:
    """The real and the imaginary one."""
    if not is_complex(value.type):
        return cx.pinned(conversions.converted(cx, value, type).expr), constant(type.ir, 0)
    whole = Place(value.type, value.expr, "a complex number")
    loaded = (places.load(cx, part(cx, whole, x)) for x in (False, True))
    real, imaginary = (cx.pinned(conversions.converted(cx, x, type).expr) for x in loaded)
    return real, imaginary


def made(cx: Context, real: Expr, imaginary: Expr, type: Number) -> Value:
    target = places.temporary(cx, complex_of(type))
    for is_imaginary, value in ((False, real), (True, imaginary)):
        places.store(cx, part(cx, target, is_imaginary), Value(type, value))
    return places.load(cx, target)


def truth(cx: Context, value: Value) -> Expr:
    if not is_complex(value.type):
        return conversions.truth(cx, value)
    return conversions.truth(cx, binary(cx, "!=", value, number(BOOL, 0)))


def converted(cx: Context, value: Value, type: DataType) -> Value:
    if value.type is type:
        return value
    if type == BOOL:
        return Value(type, truth(cx, value))
    own = part_type(type)
    real, imaginary = parts(cx, value, own)
    return made(cx, real, imaginary, own) if is_complex(type) else Value(type, real)


def unary(cx: Context, operator: str, value: Value) -> Value:
    """`~` gives the conjugate."""
    if operator == "!":
        return conversions.of_truth(cx, cx.op("not", truth(cx, value)))
    real, imaginary = parts(cx, value, type := part_type(value.type))
    real = cx.op("neg", real) if operator == "-" else real
    return made(cx, real, imaginary if operator == "+" else cx.op("neg", imaginary), type)


def binary(cx: Context, operator: str, left: Value, right: Value) -> Value:
    type, op = common(part_type(left.type), part_type(right.type)), cx.op
    (a, b), (c, d) = parts(cx, left, type), parts(cx, right, type)
    if operator in ("==", "!="):
        same = conversions.of_truth(cx, op("and", op("eq", a, c), op("eq", b, d)))
        return same if operator == "==" else operators.unary(cx, "!", same)
    name = {"+": "add", "-": "sub", "*": "mul", "/": "div"}[operator]
    if operator in "+-":
        return made(cx, op(name, a, c), op(name, b, d) if is_complex(right.type) else b, type)
    if not is_complex(right.type):
        return made(cx, op(name, a, c), op(name, b, c), type)
    if operator == "/":
        return made(cx, *quotient(cx, a, b, c, d), type)
    if not is_complex(left.type):
        return made(cx, op("mul", a, c), op("mul", a, d), type)
    real = op("sub", op("mul", a, c), op("mul", b, d))
    return made(cx, real, op("add", op("mul", a, d), op("mul", b, c)), type)


def quotient(cx: Context, a: Expr, b: Expr, c: Expr, d: Expr) -> tuple[Expr, Expr]:
    op = cx.op
    is_steep = cx.pinned(op("lt", op("abs", c), op("abs", d)))
    large, small, first, second = (
        cx.pinned(op("select", is_steep, x, y)) for x, y in ((d, c), (c, d), (b, a), (a, b))
    )
    ratio = cx.pinned(op("div", small, large))
    scale = cx.pinned(op("add", op("mul", small, ratio), large))
    rest = cx.pinned(op("div", op("sub", second, op("mul", first, ratio)), scale))
    real = op("div", op("add", op("mul", second, ratio), first), scale)
    return real, op("select", is_steep, op("neg", rest), rest)


@VALUE.of("ImaginaryLiteral")
def _imaginary(cx: Unit, node: Node) -> Value:
    size = cx.value(node.inner[0])
    type = part_type(size.type)
    return made(cx, constant(type.ir, 0), size.expr, type)
