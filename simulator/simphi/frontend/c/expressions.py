"""Translates operators and assignments. Their side effects become statements."""

from simphi.frontend.c import cilk, complex_numbers, intrinsics
from simphi.frontend.c.names import definition
from simphi.frontend.c.tree import METHODS, Node
from simphi.frontend.c.type_table import parts_of, type_of
from simphi.frontend.c.unit import EFFECT, INTO, PLACE, VALUE, Unit, kind_of
from simphi.frontend.c.variables import pointee
from simphi.frontend.lowering import conversions, operators, places
from simphi.frontend.lowering.types import (
    INT,
    LONG,
    Number,
    Opaque,
    Pointer,
    Scalar,
    Vector,
    fixed_size,
    is_complex,
)
from simphi.frontend.lowering.values import NOTHING, Place, Value, integer, number
from simphi.ir.nodes import Const, Expr, If
from simphi.ir.program import Global
from simphi.ir.types import Type

_DEEPEST = 24  # operators of one chain, after which its value so far gets a variable

# Nodes that stand for one of their parts.
_WRAPPERS = (
    *("ParenExpr", "ConstantExpr", "CXXDefaultArgExpr", "CXXDefaultInitExpr", "PredefinedExpr"),
    *("SubstNonTypeTemplateParmExpr", "CXXBindTemporaryExpr", "GenericSelectionExpr", "ChooseExpr"),
)


def _wrapped(cx: Unit, node: Node) -> Node:
    if node.kind == "GenericSelectionExpr":
        return next(x for x in node.inner if x.get("selected")).inner[-1]
    if node.kind == "ChooseExpr":
        return node.inner[1 if cx.constant(node.inner[0], "A choice") else 2]
    return node.inner[-1]


PLACE.of(*_WRAPPERS)(lambda cx, node: cx.place(_wrapped(cx, node)))
INTO.of(*_WRAPPERS)(lambda cx, node, target: cx.into(_wrapped(cx, node), target))
EFFECT.of(*_WRAPPERS)(lambda cx, node: cx.effect(_wrapped(cx, node)))


@VALUE.of(*_WRAPPERS)
def _wrapper(cx: Unit, node: Node) -> Value:
    """clang has evaluated a constant that the language demands."""
    text = node.get("value") if node.kind == "ConstantExpr" else None
    text = {"true": "1", "false": "0"}.get(text or "", text)
    if text and text.lstrip("-").isdigit() and isinstance(type := type_of(node), Number):
        return number(type, int(text))
    return cx.value(_wrapped(cx, node))


# Whole expressions, and their temporaries


@VALUE.of("ExprWithCleanups")
def _full_value(cx: Unit, node: Node) -> Value:
    with cx.full_expression():
        pending, found = len(cx.frame.temporaries), cx.value(node.inner[0])
        return places.pinned(cx, found) if len(cx.frame.temporaries) > pending else found


@PLACE.of("ExprWithCleanups")
def _full_place(cx: Unit, node: Node) -> Place:
    with cx.full_expression():
        found = cx.place(node.inner[0])
        return Place(found.type, cx.pinned(found.pointer), found.text, symbol=found.symbol)


@INTO.of("ExprWithCleanups")
def _full_into(cx: Unit, node: Node, target: Place) -> None:
    with cx.full_expression():
        cx.into(node.inner[0], target)


@EFFECT.of("ExprWithCleanups")
def _full_effect(cx: Unit, node: Node) -> None:
    with cx.full_expression():
        cx.effect(node.inner[0])


@PLACE.of("MaterializeTemporaryExpr")
def _temporary(cx: Unit, node: Node) -> Place:
    if node.get("storageDuration") == "static":  # a static reference keeps it for good
        link, type = cx.image.new_link("a temporary#"), type_of(node)
        cx.image.globals[link] = Global(link, "a temporary", fixed_size(type) or 0, cx.position)
        target = places.of_symbol(cx, cx.image.symbol(link, "a temporary", type, cx.position))
        cx.into(node.inner[0], target)
        return target
    return cx.materialized(node.inner[0], lasts="extendingDecl" in node.data)


@VALUE.of("OpaqueValueExpr")
def _evaluated(cx: Unit, node: Node) -> Value:
    return cx.known.get(node.get("id")) or cx.value(node.inner[0])


PLACE.of("OpaqueValueExpr")(lambda cx, node: cx.place(node.inner[0]))


# The comma


def _after_left(cx: Unit, node: Node) -> Node:
    cx.effect(node.inner[0])
    return node.inner[1]


VALUE.of("Comma")(lambda cx, node: cx.value(_after_left(cx, node)))
PLACE.of("Comma")(lambda cx, node: cx.place(_after_left(cx, node)))
INTO.of("Comma")(lambda cx, node, target: cx.into(_after_left(cx, node), target))
EFFECT.of("Comma")(lambda cx, node: cx.effect(_after_left(cx, node)))
VALUE.of("LengthMarker")(lambda cx, node: NOTHING)


# Operators


def binary(cx: Unit, operator: str, left: Value, right: Value) -> Value:
    if isinstance(left.type, Vector) or isinstance(right.type, Vector):
        return intrinsics.binary(cx, operator, left, right)
    if is_complex(left.type) or is_complex(right.type):
        return complex_numbers.binary(cx, operator, left, right)
    return operators.binary(cx, operator, left, right)


@VALUE.of("BinaryOperator")
def _chain(cx: Unit, node: Node) -> Value:
    """`a + b + c + ...` leans to the left, and may be very long."""
    links = []
    while kind_of(node) == "BinaryOperator" and node not in cx.known:
        links.append(node)
        node = node.inner[0]
    result = cx.value(node)
    for length, link in enumerate(reversed(links), 1):
        if link.get("opcode") in ("&&", "||"):
            result = _logical(cx, link, complex_numbers.truth(cx, result))
        else:
            result = binary(cx, link.get("opcode"), result, cx.value(link.inner[1]))
        result = result if length % _DEEPEST else places.pinned(cx, result)
    return result


def _logical(cx: Unit, node: Node, left: Expr) -> Value:
    is_and = node.get("opcode") == "&&"
    with cx.nested() as effects, cx.conditionally():
        right = cx.condition(node.inner[1])
    if isinstance(left, Const):
        cx.emit(*effects * (bool(left.value) == is_and))
        return conversions.of_truth(cx, right if bool(left.value) == is_and else left)
    if not effects and operators.is_harmless(cx, right):
        both = left, operators.unchecked(right)
        return conversions.of_truth(cx, cx.op("and" if is_and else "or", *both))
    result = cx.assign(cx.variable(Type.BOOL), left)
    with cx.nested() as last:
        cx.assign(result, right)
    cx.emit(If(result if is_and else cx.op("not", result), (*effects, *last), (), cx.position))
    return conversions.of_truth(cx, result)


@PLACE.of("ArraySubscriptExpr")
def _element(cx: Unit, node: Node) -> Place:
    both = [cx.value(part) for part in node.inner]
    if isinstance(whole := both[0].type, Vector):
        return intrinsics.lane(cx, Place(whole, both[0].expr, node.text), both[1], node.text)
    if isinstance(type := both[0].type, Pointer) and isinstance(type.to, Opaque):
        both[0] = Value(Pointer(type_of(node)), both[0].expr)
    return pointee(operators.binary(cx, "+", *both), node)


@PLACE.of("MemberPointer")
def _pointed_member(cx: Unit, node: Node) -> Place:
    owner, offset = node.inner
    start = cx.value(owner).expr if node.get("opcode") == "->*" else cx.place(owner).pointer
    pointer = places.moved(cx, start, cx.whole_number(offset, "A member"), integer(1))
    return Place(type_of(node), pointer, node.text)


def _address(cx: Unit, operand: Node) -> Value:
    """That of a class's field is its offset."""
    named = operand.referenced if operand.kind == "DeclRefExpr" else None
    if named and named.kind == "FieldDecl":
        return number(LONG, parts_of(definition(named.parent)).fields[named].offset)
    is_method = named and named.kind in METHODS
    return places.address_of(cx, PLACE["function"](cx, operand) if is_method else cx.place(operand))


@VALUE.of("UnaryOperator")
def _unary(cx: Unit, node: Node) -> Value:
    operator, (operand,) = node.get("opcode"), node.inner
    if operator == "&":
        return _address(cx, operand)
    if operator in ("*", "__real", "__imag"):
        return places.load(cx, _unary_place(cx, node))
    if operator in ("++", "--") and node.get("isPostfix"):
        target = cx.place(operand)
        old = places.pinned(cx, places.load(cx, target))
        _step(cx, node, target, is_used=False)
        return old
    if operator in ("++", "--"):
        return _step(cx, node, cx.place(operand), is_used=True)
    found = cx.value(operand)
    if operator == "__extension__":
        return found
    if isinstance(found.type, Vector):
        return intrinsics.unary(cx, operator, found)
    apply = complex_numbers.unary if is_complex(found.type) else operators.unary
    return apply(cx, operator, found)


@PLACE.of("UnaryOperator")
def _unary_place(cx: Unit, node: Node) -> Place:
    operator, (operand,) = node.get("opcode"), node.inner
    if operator == "*":
        return pointee(cx.value(operand), node)
    found = cx.place(operand)
    if operator in ("++", "--"):
        _step(cx, node, found, is_used=False)
    elif operator in ("__real", "__imag"):
        return complex_numbers.part(cx, found, operator == "__imag")
    return found


@EFFECT.of("UnaryOperator")
def _unary_effect(cx: Unit, node: Node) -> None:
    if node.get("opcode") in ("++", "--"):
        _step(cx, node, cx.place(node.inner[0]), is_used=False)
    elif node.get("opcode") == "__extension__":
        cx.effect(node.inner[0])
    else:
        cx.discard(node)


# Assignments


def _step(cx: Unit, node: Node, target: Place, is_used: bool) -> Value:
    changed = binary(cx, node.get("opcode")[0], places.load(cx, target), number(INT, 1))
    return _stored(cx, target, changed, is_used)


def _stored(cx: Unit, target: Place, given: Value, is_used: bool) -> Value:
    if is_complex(target.type) or is_complex(given.type):
        given = complex_numbers.converted(cx, given, target.type)
    if is_used and isinstance(target.type, Scalar):
        given = places.pinned(cx, conversions.converted(cx, given, target.type))
    places.store(cx, target, given)
    return places.load(cx, target) if is_used and target.bits else given


def _assign(cx: Unit, node: Node, is_used: bool) -> tuple[Place, Value]:
    left, right = node.inner
    given, operator = cx.value(right), node.get("opcode")[:-1]
    with cx.nested() as effects:
        target = cx.place(left)
    given = places.pinned(cx, given) if effects and isinstance(given.type, Scalar) else given
    cx.emit(*effects)
    if operator:
        given = binary(cx, operator, places.load(cx, target), given)
    return target, _stored(cx, target, given, is_used)


_ASSIGNMENTS = ("Assignment", "CompoundAssignOperator")
VALUE.of(*_ASSIGNMENTS)(lambda cx, node: _assign(cx, node, is_used=True)[1])
PLACE.of(*_ASSIGNMENTS)(lambda cx, node: _assign(cx, node, is_used=False)[0])


@EFFECT.of(*_ASSIGNMENTS)
def _assignment(cx: Unit, node: Node) -> None:
    left, right = node.inner
    if node.get("opcode") == "=" and cilk.spawns(right):
        cilk.spawn(cx, right.bare, cx.place(left))
    else:
        _assign(cx, node, is_used=False)
