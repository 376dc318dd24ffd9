"""Applies C's conversions and operators to values that have been translated already."""

from simphi.frontend.c import places
from simphi.frontend.c.context import Context, Value
from simphi.frontend.c.problems import CError
from simphi.frontend.c.types import (
    INT,
    LONG,
    CType,
    Number,
    Pointer,
    Scalar,
    Void,
    common,
    is_integer,
    promoted,
)
from simphi.ir.nodes import Const, Expr, Op
from simphi.ir.types import Type

_ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "/": "div"}
_INTEGER = {"/": "quot", "%": "rem", "&": "and", "|": "or", "^": "xor", "<<": "shl", ">>": "shr"}
_COMPARISONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}


def converted(cx: Context, value: Value, type: CType) -> Value:
    source = value.type
    if isinstance(type, Void) or (source is type and not isinstance(type, Scalar)):
        return Value(type, value.expr)
    if not (isinstance(source, Scalar) and isinstance(type, Scalar)) or (
        Type.POINTER in (source.ir, type.ir) and (source.ir.is_float or type.ir.is_float)
    ):
        raise CError(f"A value of the type {source} cannot be converted to {type}.")
    if isinstance(source, Pointer) and isinstance(type, Pointer):
        # Subscripts of different element types must not be compared with each other.
        reshaped = source != type and isinstance(value.expr, Op)
        return Value(type, cx.pinned(value.expr) if reshaped else value.expr)
    if type.ir is Type.BOOL:
        return Value(type, truth(cx, value))
    return Value(type, cx.cast(value.expr, type.ir))


def truth(cx: Context, value: Value) -> Expr:
    if not isinstance(value.type, Scalar):
        raise CError(f"A value of the type {value.type} is neither true nor false.")
    match value.expr:
        case Op(_, "cast", (inner,)) if inner.type is Type.BOOL:
            return inner
        case expr if expr.type is not Type.BOOL:
            return cx.op("ne", expr, Const(expr.type, 0))
    return value.expr


def of_truth(cx: Context, condition: Expr) -> Value:
    return Value(INT, cx.cast(condition, Type.I32))


def index(cx: Context, value: Value, what: str = "An index") -> Expr:
    if not is_integer(value.type):
        raise CError(f"{what} must be an integer, not of the type {value.type}.")
    return cx.cast(value.expr, Type.I64)


def unary(cx: Context, operator: str, value: Value) -> Value:
    if operator == "!":
        return of_truth(cx, cx.op("not", truth(cx, value)))
    if not isinstance(value.type, Number) or (operator == "~" and value.type.ir.is_float):
        raise CError(f"'{operator}' does not apply to the type {value.type}.")
    value = converted(cx, value, promoted(value.type))
    if operator == "+":
        return value
    return Value(value.type, cx.op("neg" if operator == "-" else "not", value.expr))


def binary(cx: Context, operator: str, left: Value, right: Value) -> Value:
    """Any but && and ||. "min" and "max" are among them."""
    a, b = left.type, right.type
    if isinstance(a, Number) and isinstance(b, Number):
        type = promoted(a) if operator in ("<<", ">>") else common(a, b)
        operands = converted(cx, left, type).expr, converted(cx, right, type).expr
        if operator in _COMPARISONS:
            return of_truth(cx, cx.op(_COMPARISONS[operator], *operands))
        names = _ARITHMETIC | (_INTEGER if is_integer(a) and is_integer(b) else {})
        if operator in names or operator in ("min", "max"):
            return Value(type, cx.op(names.get(operator, operator), *operands))
    elif all(isinstance(type, Pointer) or is_integer(type) for type in (a, b)) and (
        result := _on_pointers(cx, operator, left, right)
    ):
        return result
    raise CError(f"'{operator}' does not apply to the types {a} and {b}.")


def _on_pointers(cx: Context, operator: str, left: Value, right: Value) -> Value | None:
    if operator in _COMPARISONS:
        operands = (cx.cast(side.expr, Type.POINTER) for side in (left, right))
        return of_truth(cx, cx.op(_COMPARISONS[operator], *operands))
    if operator == "+" and is_integer(left.type):
        left, right = right, left
    if not isinstance(left.type, Pointer) or operator not in "+-":
        return None
    size = places.size_of(cx, left.type.to)
    if is_integer(right.type):
        steps = index(cx, right) if operator == "+" else cx.op("neg", index(cx, right))
        return Value(left.type, places.moved(cx, left.expr, steps, size))
    distance = cx.op("sub", cx.cast(left.expr, Type.I64), cx.cast(right.expr, Type.I64))
    return Value(LONG, cx.op("quot", distance, size)) if operator == "-" else None
