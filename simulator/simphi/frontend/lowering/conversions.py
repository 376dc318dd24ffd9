"""Converts numbers and pointers to other types, to truth values and to indices."""

from simphi.frontend.lowering.context import Context
from simphi.frontend.lowering.problems import SourceError
from simphi.frontend.lowering.types import (
    INT,
    DataType,
    Opaque,
    Pointer,
    Scalar,
    Vector,
    Void,
    is_integer,
)
from simphi.frontend.lowering.values import Value
from simphi.ir.nodes import Const, Expr, Op
from simphi.ir.types import Type


def mismatch(message: str, *types: DataType) -> SourceError:
    """An error about operands' types. It is simphi's shortcoming if one of them is opaque."""
    opaque = next((type for type in types if isinstance(type, Opaque)), None)
    return opaque.refusal if opaque else SourceError(message)


def converted(cx: Context, value: Value, type: DataType) -> Value:
    source = value.type
    if isinstance(type, Void) or (source is type and not isinstance(type, Scalar)):
        return Value(type, value.expr)
    if not (isinstance(source, Scalar) and isinstance(type, Scalar)) or (
        Type.POINTER in (source.ir, type.ir) and (source.ir.is_float or type.ir.is_float)
    ):
        raise mismatch(f"A value of the type {source} cannot be converted to {type}.", source, type)
    if isinstance(source, Pointer) and isinstance(type, Pointer):
        # Subscripts of different element types must not be compared with each other.
        is_untyped = isinstance(type.to, Void | Vector)
        reshaped = source != type and isinstance(value.expr, Op) and not is_untyped
        return Value(type, cx.pinned(value.expr) if reshaped else value.expr)
    if type.ir is Type.BOOL:
        return Value(type, truth(cx, value))
    if isinstance(value.expr, Op) and value.expr.operator == "cast":
        (inner,) = value.expr.operands
        if inner.type is Type.BOOL:
            return Value(type, cx.cast(inner, type.ir))
    return Value(type, cx.cast(value.expr, type.ir))


def truth(cx: Context, value: Value) -> Expr:
    if not isinstance(value.type, Scalar):
        raise mismatch(f"A value of the type {value.type} is neither true nor false.", value.type)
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
        raise mismatch(f"{what} must be an integer, not of the type {value.type}.", value.type)
    return cx.cast(value.expr, Type.I64)
