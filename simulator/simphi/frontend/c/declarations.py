"""Translates the declarations of variables in a block, and a function's parameters."""

from functools import partial

from simphi.frontend.c import calls, cilk, objects, statics
from simphi.frontend.c.definitions import is_local_variable
from simphi.frontend.c.tree import Node
from simphi.frontend.c.type_table import has_destructor, record_of, shape_of, table_of
from simphi.frontend.c.unit import STATEMENT, Unit, unsupported_node
from simphi.frontend.lowering import places
from simphi.frontend.lowering.problems import Unsupported
from simphi.frontend.lowering.types import VOID, DataType, Pointer, Scalar, fixed_size
from simphi.frontend.lowering.values import Place, Symbol, Value
from simphi.ir.nodes import Const, Var
from simphi.ir.types import Type

_DEDUCING = ("auto", "__auto_type", "decltype", "typeof", "__typeof__", "__typeof")


@STATEMENT.of("DeclStmt")
def _declarations(cx: Unit, node: Node) -> None:
    for declared in node.parts("VarDecl", "DecompositionDecl", "TypedefDecl"):
        with cx.at(declared.position):
            cx.type_of(declared) if declared.kind == "TypedefDecl" else declare(cx, declared)


def declare(cx: Unit, node: Node) -> None:
    if node.kind != "VarDecl":
        raise Unsupported("Structured bindings are not supported.")
    given, shape = node.initializer, shape_of(node)
    if "long double" in node.data["type"]["qualType"]:
        note_long_double(cx)
    if not is_local_variable(node):
        if node.get("storageClass") == "static":
            statics.start_local(cx, node)
    elif given and shape.is_reference:
        places.reference(cx, node.name, cx.place(given), node)
    elif (
        given
        and shape.bare.kind == "*"
        and (shape.bare.of.bare.kind == "opaque" or _is_deduced(node))
    ):
        found = cx.value(given)
        is_null = isinstance(found.expr, Const) or not isinstance(found.type, Pointer)
        type = cx.type_of(node) if is_null else found.type
        places.store(cx, places.of_symbol(cx, _variable(cx, node, type)), found)
    else:
        _object(cx, node, given)


def note_long_double(cx: Unit) -> None:
    if cx.checks:
        cx.warn("long-double", "long double is computed and timed as double, in 8 bytes.")


def _is_deduced(node: Node) -> bool:
    """Such a pointer's type is printed in the names of another scope."""
    written = node.tree.text.tokens[node.span.start : node.index]
    return bool(node.get("isImplicit")) or any(x.text in _DEDUCING for x in written)


def _variable(cx: Unit, node: Node, type: DataType) -> Symbol:
    align = table_of(cx.tree).demanded_alignment(node)
    symbol = cx.declare(places.new_variable(cx, node.name, type, node, align))
    symbol.is_const, symbol.restricted = (shape_of(node).has(x) for x in ("const", "restrict"))
    symbol.restricted &= isinstance(type, Pointer)
    return symbol


def _object(cx: Unit, node: Node, given: Node | None) -> None:
    result = cx.frame.result
    if node.get("nrvo") and result and has_destructor(result.type):  # it is the result itself
        symbol = places.reference(cx, node.name, result, node)
    else:
        symbol = _variable(cx, node, cx.type_of(node))
    target = places.of_symbol(cx, symbol)
    if given is None or objects.does_nothing(given):
        places.leave_unset(cx, symbol)
    else:
        cilk.spawn(cx, given.bare, target) if cilk.spawns(given) else cx.into(given, target)
    if has_destructor(symbol.type) and not (node.get("nrvo") and result):
        cx.frame.cleanups.append(partial(objects.end_life, cx, target))
    for attribute in node.parts("CleanupAttr"):
        function = cx.linking.definitions.by_name(
            attribute.data["cleanup_function"]["name"], cx.tree
        )
        if not function:
            raise unsupported_node(attribute)
        cx.frame.cleanups.append(partial(_clean_up, cx, cx.linking.want(function), target))


def _clean_up(cx: Unit, link: str, target: Place) -> None:
    calls.emit(cx, link, [places.address_of(cx, target)], VOID)


def parameter(cx: Unit, node: Node) -> Var:
    """A reference, and an object that cannot be copied bit by bit, are used where they are."""
    record = record_of(type := cx.type_of(node))
    if shape_of(node).is_reference or (record and not calls.is_plain(record)):
        own = type.to if isinstance(type, Pointer) else type
        return in_place(cx, node.name, own, node).pointer
    fixed_size(type)
    incoming = cx.variable(type.ir if isinstance(type, Scalar) else Type.POINTER, node.name)
    cx.image.origins.parameters.add(incoming)
    places.store(cx, places.of_symbol(cx, _variable(cx, node, type)), Value(type, incoming))
    return incoming


def in_place(cx: Unit, name: str, type: DataType, key: object) -> Symbol:
    """Declares a parameter that is passed as the address of an object."""
    symbol = cx.declare(cx.new_symbol(name, type, key))
    symbol.frame, symbol.escapes = cx.frame, True
    cx.image.origins.parameters.add(symbol.pointer)
    return symbol
