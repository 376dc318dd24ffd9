"""Translates numbers, characters, strings, and questions about types such as `sizeof`."""

import re

import numpy as np

from simphi.frontend.c.names import template_arguments
from simphi.frontend.c.tree import FUNCTIONS, Node
from simphi.frontend.c.type_table import shape_of, table_of, type_of
from simphi.frontend.c.unit import INTO, PLACE, VALUE, Unit, unsupported_node
from simphi.frontend.lowering import conversions, places
from simphi.frontend.lowering.types import (
    BOOL,
    BYTES,
    INT,
    SIZE,
    VOID,
    Array,
    DataType,
    Number,
    Opaque,
    Pointer,
    Scalar,
    alignment,
    fixed_size,
)
from simphi.frontend.lowering.values import NOTHING, Place, Value, number
from simphi.ir.nodes import Const
from simphi.ir.types import Type

_ESCAPE = re.compile(r'\\(x[0-9A-F]+|[0-7]{3}|u\w{4}|U\w{8}|.)|""|(.)', re.DOTALL)
_CONTROLS = dict(zip("abfnrtv", b"\a\b\f\n\r\t\v", strict=True))


@VALUE.of("IntegerLiteral", "CharacterLiteral", "CXXBoolLiteralExpr", "FloatingLiteral")
def _number(cx: Unit, node: Node) -> Value:
    type = type_of(node)
    if not isinstance(type, Number):
        raise conversions.mismatch("", type)
    return number(type, float(node.get("value")) if type.ir.is_float else int(node.get("value")))


@VALUE.of("CXXNullPtrLiteralExpr", "GNUNullExpr")
def _null(cx: Unit, node: Node) -> Value:
    return Value(BYTES, Const(Type.POINTER, 0))


def characters(node: Node) -> bytes:
    """Of a string literal, without a final 0. clang has spelt it anew, with its own escapes."""
    type, text, codes = type_of(node), node.get("value"), []
    for escape, plain in _ESCAPE.findall(text[text.index('"') + 1 : -1]):
        if len(escape) > 1:
            codes.append(int(escape, 8) if escape.isdigit() else int(escape[1:], 16))
        elif escape or plain:
            codes.append(_CONTROLS.get(escape) or ord(escape or plain))
    assert isinstance(type, Array) and isinstance(type.of, Number)
    return np.array(codes, np.int64).astype(type.of.ir.dtype).tobytes()


@PLACE.of("StringLiteral")
def _string(cx: Unit, node: Node) -> Place:
    type = type_of(node)
    assert isinstance(type, Array) and isinstance(type.of, Number)
    data = characters(node) + bytes(type.of.ir.size - 1)
    return Place(type, cx.string(data), cx.image.string(data, cx.position).name)


def zero(cx: Unit, target: Place) -> None:
    if isinstance(target.type, Scalar):
        places.store(cx, target, Value(target.type, Const(target.type.ir, 0)))
    elif (pieces := places.few_scalars(target.type)) is not None:
        for piece in pieces:
            zero(cx, places.part(cx, target, piece))
    else:
        start, size = Value(BYTES, target.pointer), places.data_size(cx, target.type)
        cx.library("memset", [start, number(INT, 0), size], BYTES)


@INTO.of("ImplicitValueInitExpr", "CXXScalarValueInitExpr")
def _zero(cx: Unit, node: Node, target: Place) -> None:
    zero(cx, target)


@VALUE.of("CXXScalarValueInitExpr", "ImplicitValueInitExpr")
def _zero_value(cx: Unit, node: Node) -> Value:
    type = type_of(node)
    if isinstance(type, Scalar):
        return Value(type, Const(type.ir, 0))
    return places.load(cx, cx.materialized(node)) if type != VOID else NOTHING


def exact_type(cx: Unit, node: Node) -> DataType:
    """The type of an expression.

    What clang states may lack lengths, or use another scope's names.
    """
    stated = type_of(node)
    if isinstance(stated, Number | Pointer | Opaque) or not node.is_object:
        return stated
    with cx.inside(cx.scratch()):
        return cx.place(node).type


@VALUE.of("UnaryExprOrTypeTraitExpr")
def _size(cx: Unit, node: Node) -> Value:
    if "argType" in node.data:
        is_reference = shape_of(node, "argType").is_reference
        type = cx.type_of(node, "argType")
        type = type.to if is_reference and isinstance(type, Pointer) else type
    else:
        type = exact_type(cx, node.inner[0])
    if node.name == "sizeof":
        return Value(SIZE, cx.cast(places.size_of(cx, type), Type.U64))
    named = node.inner[0].bare.referenced if node.inner and "argType" not in node.data else None
    fixed_size(type)
    return number(
        SIZE, max(alignment(type), table_of(cx.tree).demanded_alignment(named) if named else 1)
    )


@VALUE.of("SizeOfPackExpr")
def _pack_size(cx: Unit, node: Node) -> Value:
    for scope in (
        x for x in node.ancestors() if x.kind in FUNCTIONS or x.parts("TemplateArgument")
    ):
        if own := [x for x in scope.parts("ParmVarDecl") if x.name == node.name]:
            return number(SIZE, len(own))
        if len(packs := [x for x in scope.parts("TemplateArgument") if x.get("isPack")]) == 1:
            return number(SIZE, len(list(template_arguments(packs[0]))))
    raise unsupported_node(node)


@VALUE.of("TypeTraitExpr")
def _same_types(cx: Unit, node: Node) -> Value:
    trait, shapes = node.tokens[0].text, list(map(table_of(cx.tree).names.of_tree, node.inner))
    if trait == "__builtin_types_compatible_p":
        return number(INT, shapes[0].bare == shapes[1].bare)
    if trait == "__is_same":
        return number(BOOL, shapes[0] == shapes[1])
    raise unsupported_node(node)
