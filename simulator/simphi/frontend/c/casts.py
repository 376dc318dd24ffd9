"""Translates conversions, which clang has made explicit and named by their kind."""

from dataclasses import replace

from simphi.frontend.c import complex_numbers, intrinsics
from simphi.frontend.c.tree import Node
from simphi.frontend.c.type_table import parts_of, qualified_name, record_of, shape_of, type_of
from simphi.frontend.c.unit import EFFECT, INTO, PLACE, VALUE, Unit
from simphi.frontend.lowering import conversions, places
from simphi.frontend.lowering.problems import Unsupported
from simphi.frontend.lowering.types import (
    BYTES,
    DataType,
    Member,
    Pointer,
    Scalar,
    Vector,
    is_complex,
)
from simphi.frontend.lowering.values import NOTHING, Place, Value, integer
from simphi.ir.nodes import Const, Expr
from simphi.ir.types import Type

CASTS = (
    *("ImplicitCastExpr", "CStyleCastExpr", "CXXFunctionalCastExpr", "CXXStaticCastExpr"),
    *("CXXReinterpretCastExpr", "CXXConstCastExpr", "CXXDynamicCastExpr"),
)
_UNCHANGED = ("LValueToRValue", "NoOp", "ConstructorConversion", "UserDefinedConversion")
_DECAYS = ("ArrayToPointerDecay", "FunctionToPointerDecay", "BuiltinFnToFnPtr")
_AMONG_CLASSES = ("DerivedToBase", "UncheckedDerivedToBase", "BaseToDerived", "Dynamic")


def _written(cx: Unit, node: Node) -> DataType:
    return type_of(node) if node.kind == "ImplicitCastExpr" else cx.type_of(node)


@VALUE.of(*CASTS)
def _value(cx: Unit, node: Node) -> Value:
    kind, operand = node.get("castKind"), node.inner[-1]
    if node.is_object and kind not in _UNCHANGED:
        return places.load(cx, _place(cx, node))
    if kind in _DECAYS:
        return places.load(cx, cx.place(operand))
    if kind == "ToVoid":
        cx.effect(operand)
        return NOTHING
    if kind == "ToUnion":
        return places.load(cx, cx.materialized(node))
    if kind == "LValueToRValue" and _is_shared_volatile(cx, operand):
        cx.flush()
    found = cx.value(operand)
    if kind in _UNCHANGED and (
        node.kind == "ImplicitCastExpr" or not isinstance(found.type, Scalar)
    ):
        return found
    type = _written(cx, node)
    if kind == "VectorSplat" and not isinstance(type, Vector):  # a shift does that itself
        return found
    if kind in _AMONG_CLASSES:
        assert isinstance(found.type, Pointer) and isinstance(type, Pointer)
        may_be_null = operand.bare.kind != "CXXThisExpr" and kind != "UncheckedDerivedToBase"
        moved = _as_class(cx, node, Place(found.type.to, found.expr, ""), type.to, may_be_null)
        return Value(Pointer(moved.type), moved.pointer)
    if isinstance(type, Vector) or isinstance(found.type, Vector):
        return intrinsics.converted(cx, found, type)
    if is_complex(type) or is_complex(found.type):
        return complex_numbers.converted(cx, found, type)
    return conversions.converted(cx, found, type)


def _is_shared_volatile(cx: Unit, node: Node) -> bool:
    if "volatile" not in str(node.get("type")) or not shape_of(node).has("volatile"):
        return False
    symbol = cx.lookup(node.bare.referenced) if node.bare.kind == "DeclRefExpr" else None
    return not (symbol and symbol.frame is cx.frame and not symbol.escapes)


@PLACE.of(*CASTS)
def _place(cx: Unit, node: Node) -> Place:
    kind, found = node.get("castKind"), cx.place(node.inner[-1])
    if kind in _AMONG_CLASSES:
        return _as_class(cx, node, found, type_of(node), may_be_null=False)
    if kind == "LValueBitCast":
        return Place(_written(cx, node), places.address_of(cx, found).expr, found.text, True)
    return found


@INTO.of(*CASTS)
def _into(cx: Unit, node: Node, target: Place) -> None:
    kind, operand = node.get("castKind"), node.inner[-1]
    if kind == "ToUnion":
        cx.into(operand, places.part(cx, target, Member(type_of(operand), 0)))
    elif kind in _UNCHANGED and not operand.is_object:
        cx.into(operand, target)
    else:
        places.store(cx, target, _value(cx, node))


@EFFECT.of(*CASTS)
def _effect(cx: Unit, node: Node) -> None:
    cx.effect(node.inner[-1]) if node.get("castKind") in ("ToVoid", "NoOp") else cx.discard(node)


def _as_class(cx: Unit, node: Node, source: Place, type: DataType, may_be_null: bool) -> Place:
    """The object that is a base of the `source`, or of which that is a base."""
    kind = node.get("castKind")
    if kind == "Dynamic":
        wanted = record_of(type)
        name = Value(BYTES, cx.string(class_name(wanted))) if wanted else None
        found = cx.library("__dynamic_cast", [Value(BYTES, source.pointer), name or _NULL], BYTES)
        return Place(type, found.expr, source.text)
    derived = type if kind == "BaseToDerived" else source.type
    base, offset = _base(derived if record_of(derived) else type_of(node.inner[-1]), node)
    type, offset = (type, -offset) if kind == "BaseToDerived" else (base, offset)
    if not offset:
        return replace(source, type=type)
    start = cx.pinned(source.pointer)
    moved: Expr = places.moved(cx, start, integer(offset), integer(1))
    if may_be_null:
        moved = cx.pinned(cx.op("select", cx.op("eq", start, _NULL.expr), _NULL.expr, moved))
    return Place(type, moved, source.text)


_NULL = Value(BYTES, Const(Type.POINTER, 0))


def class_name(record: Node) -> bytes:
    """What tells a class from the others, in every file."""
    arguments = (x.get("type") or x.get("value") for x in record.parts("TemplateArgument"))
    spelt = [x["qualType"] if isinstance(x, dict) else x for x in arguments]
    return f"{qualified_name(record)}{spelt}".encode()


def _base(derived: DataType, node: Node) -> tuple[DataType, int]:
    """clang names the bases on the way. If two have one name, the type of the cast tells."""
    ends = {
        record_of(x.to if isinstance(x, Pointer) else x)
        for x in map(type_of, (node, node.inner[-1]))
    }
    ways = [(derived, 0)]
    for step in node.get("path"):
        ways = [
            (base.type, offset + base.offset)
            for type, offset in ways
            if (record := record_of(type))
            for base in parts_of(record).bases
            if (own := record_of(base.type)) and own.name == step["name"]
        ]
    ways = ways if len(ways) == 1 else [way for way in ways if record_of(way[0]) in ends]
    if len(ways) != 1:
        raise Unsupported(f"The conversion of '{node.text}' to its base class is not supported.")
    return ways[0]
