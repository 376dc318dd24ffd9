"""Translates `a ? b : c`: as a select if both arms are safe to evaluate, and else as a branch."""

from collections.abc import Callable

from simphi.frontend.c import complex_numbers
from simphi.frontend.c.tree import Node
from simphi.frontend.c.type_table import type_of
from simphi.frontend.c.unit import EFFECT, INTO, PLACE, VALUE, Unit
from simphi.frontend.lowering import conversions, operators, places
from simphi.frontend.lowering.types import VOID, DataType, Pointer, Scalar
from simphi.frontend.lowering.values import NOTHING, Place, Value
from simphi.ir import walk
from simphi.ir.nodes import Const, Expr, If, Load, Statement

_KINDS = ("ConditionalOperator", "BinaryConditionalOperator")


def _test(cx: Unit, node: Node) -> Expr:
    """GNU's `a ?: b` evaluates `a` once."""
    if node.kind == "BinaryConditionalOperator":
        shared = next(x for x in node.inner[1].descendants() if x.kind == "OpaqueValueExpr")
        cx.known[shared.get("id")] = places.pinned(cx, cx.value(node.inner[0]))
    return complex_numbers.truth(cx, cx.value(node.inner[-3]))


def _branches(cx: Unit, node: Node, lower: Callable[[Node], None]) -> None:
    test, blocks = _test(cx, node), []
    for arm in node.inner[-2:]:
        with cx.nested() as block, cx.conditionally():
            lower(arm)
        blocks.append(tuple(block))
    if isinstance(test, Const):
        cx.emit(*blocks[not test.value])
    else:
        cx.emit(If(test, blocks[0], blocks[1], cx.position))


@EFFECT.of(*_KINDS)
def _effect(cx: Unit, node: Node) -> None:
    _branches(cx, node, cx.effect)


@INTO.of(*_KINDS)
def _into(cx: Unit, node: Node, target: Place) -> None:
    _branches(
        cx, node, lambda arm: cx.effect(arm) if type_of(arm) == VOID else cx.into(arm, target)
    )


@PLACE.of(*_KINDS)
def _place(cx: Unit, node: Node) -> Place:
    pointer = _chosen(cx, node, Pointer(type_of(node)), cx.typed_value)
    assert isinstance(pointer.type, Pointer)
    return Place(pointer.type.to, pointer.expr, node.text)


@VALUE.of(*_KINDS)
def _value(cx: Unit, node: Node) -> Value:
    if (type := type_of(node)) == VOID:
        _effect(cx, node)
        return NOTHING
    return _chosen(cx, node, type, cx.value)


def _chosen(cx: Unit, node: Node, type: DataType, lower: Callable[[Node], Value]) -> Value:
    test, blocks, arms = _test(cx, node), list[list[Statement]](), list[Value]()
    for arm in node.inner[-2:]:
        with cx.nested() as block, cx.conditionally():
            found = lower(arm)
            if isinstance(type, Scalar) and found.type == VOID:  # it throws
                found = Value(type, Const(type.ir, 0))
            elif isinstance(type, Scalar) and not isinstance(type, Pointer):
                found = conversions.converted(cx, found, type)
        blocks.append(block)
        arms.append(found)
    type = next((x.type for x in arms if not isinstance(x.expr, Const)), arms[0].type)
    results = [arm.expr for arm in arms]
    if isinstance(test, Const):
        cx.emit(*blocks[not test.value])
        return arms[not test.value]
    # Loads that the test has made already cannot fail in an arm: that is how MAX(a[i], m) reads.
    tested = {part.address.text for part in walk.expressions(test) if isinstance(part, Load)}
    if not any(blocks) and all(operators.is_harmless(cx, x) or _text(x) in tested for x in results):
        return Value(type, cx.op("select", test, *map(operators.unchecked, results)))
    chosen = cx.variable(results[0].type)
    for block, result in zip(blocks, results, strict=True):
        with cx.nested() as last:
            cx.assign(chosen, result)
        block += last
    cx.emit(If(test, tuple(blocks[0]), tuple(blocks[1]), cx.position))
    return Value(type, chosen)


def _text(expr: Expr) -> str | None:
    return expr.address.text if isinstance(expr, Load) and len(expr.address.text) < 80 else None
