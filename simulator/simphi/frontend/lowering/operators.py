"""Applies C's operators, with its promotions, to values that have been translated already."""

from dataclasses import replace

from simphi.frontend.lowering import places
from simphi.frontend.lowering.context import Context
from simphi.frontend.lowering.conversions import converted, index, mismatch, of_truth, truth
from simphi.frontend.lowering.types import (
    LONG,
    Number,
    Pointer,
    Scalar,
    common,
    is_integer,
    promoted,
)
from simphi.frontend.lowering.values import Value
from simphi.ir import walk
from simphi.ir.nodes import Block, Const, Expr, Load, Op, Var
from simphi.ir.operators import DIVISIONS
from simphi.ir.rewrite import Rewriter
from simphi.ir.types import Type
from simphi.languages import worded

_ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "/": "div"}
_INTEGER = {"/": "quot", "%": "rem", "&": "and", "|": "or", "^": "xor", "<<": "shl", ">>": "shr"}
_FORTRAN_NAMES = {"&": "iand", "|": "ior", "^": "ieor"}  # in a reduction clause
_COMPARISONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}


def unary(cx: Context, operator: str, value: Value) -> Value:
    if operator == "!":
        return of_truth(cx, cx.op("not", truth(cx, value)))
    if operator == "+" and isinstance(value.type, Pointer):
        return value
    if not isinstance(value.type, Number) or (operator == "~" and value.type.ir.is_float):
        raise mismatch(f"'{operator}' does not apply to the type {value.type}.", value.type)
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
            is_checked = cx.checks and type.ir.is_signed and operator in ("+", "-", "*")
            name = names.get(operator, operator)
            return Value(type, cx.op(name, *operands, is_checked=is_checked))
    elif all(isinstance(type, Pointer) or is_integer(type) for type in (a, b)) and (
        result := _on_pointers(cx, operator, left, right)
    ):
        return result
    quoted = f"'{operator}'"
    name = worded(cx.position.file, quoted, _FORTRAN_NAMES.get(operator, quoted))
    raise mismatch(f"{name} does not apply to the types {a} and {b}.", a, b)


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


def is_harmless(cx: Context, expr: Expr) -> bool:
    """Whether it may be evaluated where the program would not."""
    for part in walk.expressions(expr):
        if isinstance(part, Load):
            base = part.address.base
            symbol = cx.image.origins.variables.get(base) if isinstance(base, Var) else None
            if not (symbol and symbol.frame is cx.frame and isinstance(symbol.type, Scalar)):
                return False
        elif isinstance(part, Op) and part.operator in DIVISIONS and not part.type.is_float:
            divisor = part.operands[-1]
            if not (isinstance(divisor, Const) and divisor.value):
                return False
    return True


class _Unchecked(Rewriter):
    def operation(self, op: Op) -> Expr:
        return replace(op, is_checked=False)

    def load(self, load: Load) -> Expr:
        return Load(load.type, self.address(load.address), load.site, load.position)


def unchecked(expr: Expr) -> Expr:
    """For what is evaluated where the program would not, and so must draw no warning."""
    return _Unchecked().expr(expr)


def unchecked_block(block: Block) -> Block:
    """For a loop's step, whose check would outlive the counter that the optimizer replaces."""
    return _Unchecked().block(block)
