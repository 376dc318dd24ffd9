"""Finds what a name or member stands for: a local, a global, a constant, a field or a function."""

from collections.abc import Hashable
from dataclasses import replace

from simphi.frontend.c.definitions import is_local_variable, linker_name
from simphi.frontend.c.markers import Listing
from simphi.frontend.c.names import definition, enumerators
from simphi.frontend.c.tree import FUNCTIONS, RECORDS, TYPEDEFS, VARIABLES, Node
from simphi.frontend.c.type_table import (
    parts_of,
    qualified_name,
    record_of,
    shape_of,
    struct_of,
    type_of,
)
from simphi.frontend.c.unit import PLACE, VALUE, Unit, unsupported_node
from simphi.frontend.lowering import conversions, places
from simphi.frontend.lowering.problems import SourceError, Unsupported
from simphi.frontend.lowering.types import Array, DataType, Number, Opaque, Pointer, Struct
from simphi.frontend.lowering.values import ON_CARDS, THREAD_LOCAL, Place, Symbol, Value, number
from simphi.ir.nodes import Const
from simphi.libc import why_refused

CAPTURE = (
    "capture "  # begins the key of a lambda's own variable, which clang's tree does not declare
)


def attributes_of(node: Node) -> set[str]:
    """With those of its typedef and, for a method or a static member, of its class."""
    alias = node.tree.declarations.get((node.get("type") or {}).get("typeAliasDeclId", ""))
    owners = [x for x in (alias, node.context) if x and x.kind in (*TYPEDEFS, *RECORDS)]
    found = {mark.name for x in (node, *owners) for mark in x.marks}
    found |= {THREAD_LOCAL} if node.get("tls") else set()
    return found | {
        x.attribute for x in node.tree.markers.listed.get(node.name, ()) if _is_meant(node, x)
    }


def _is_meant(node: Node, listing: Listing) -> bool:
    """A list in a function names that function's static variables."""
    if node.owner.kind not in FUNCTIONS or not listing.is_in_code:
        return node.owner.kind not in FUNCTIONS or node.get("storageClass") == "extern"
    return node.position.line <= listing.position.line <= node.owner.tokens[-1].position.line


def global_symbol(cx: Unit, node: Node) -> Symbol:
    is_extern = node.get("storageClass") == "extern"
    if is_extern and (foreign := cx.linking.foreign_variables.get(linker_name(node))):
        return replace(foreign, type=type_of(node))
    if not (defined := cx.linking.definitions.find(node)):
        name = qualified_name(node)
        if reason := why_refused(name):
            raise Unsupported(reason)
        if cx.image.is_part:
            return cx.image.symbol(name, node.name, type_of(node), node.position)
        cx.image.undefined.setdefault(name, cx.position)
        raise Unsupported(f"No source file defines '{name}'.", "undefined-variable")
    is_new = (link := cx.linking.want(defined)) not in cx.image.symbols
    symbol = cx.image.symbol(link, defined.name, type_of(defined), defined.position)
    symbol.attributes |= attributes_of(node)
    if is_new:
        shape = shape_of(defined)
        if isinstance(symbol.type, Array) and symbol.type.length is None:
            symbol.type = replace(symbol.type, length=1)  # as C completes it
        symbol.is_const, symbol.restricted = shape.has("const"), shape.has("restrict")
        symbol.attributes |= {ON_CARDS, "library"} if defined.is_library else attributes_of(defined)
    return symbol


def symbol_of(cx: Unit, node: Node) -> Symbol:
    """The symbol that a variable's name, or its declaration, stands for."""
    declared = node if node.kind in VARIABLES else node.referenced
    if declared and declared.kind in VARIABLES and not is_local_variable(declared):
        symbol = global_symbol(cx, declared)
        return cx.lookup(symbol.key) or symbol
    name = node.text if node.kind == "DeclRefExpr" else node.name
    if found := cx.lookup(declared) if declared else cx.lookup(CAPTURE + name):
        return found
    raise Unsupported(f"'{name}' cannot be used here.")


def constant_of(cx: Unit, node: Node | None) -> Value | None:
    """An enumerator's value, or that of a const number that is set to a constant."""
    if node and node.kind == "EnumConstantDecl":
        type = type_of(node)
        assert isinstance(type, Number)
        return number(type, enumerators(node.parent)[node])
    if not node or node.kind not in VARIABLES or not shape_of(node).has("const"):
        return None
    if not isinstance(type := type_of(node), Number):
        return None
    if node not in cx.constants:
        cx.constants[node] = None
        for given in filter(None, (version.initializer for version in node.versions)):
            cx.constants[node] = folded(cx, given, type)
    found = cx.constants[node]
    return Value(type, found) if found else None


def folded(cx: Unit, node: Node, type: Number) -> Const | None:
    if any(x.kind in ("LambdaExpr", "StmtExpr") for x in node.descendants()):
        return None
    with cx.inside(cx.scratch()) as scratch:
        try:
            found = conversions.converted(cx, cx.value(node), type).expr
        except SourceError:
            return None
    return found if isinstance(found, Const) and not scratch.block else None


def through_reference(cx: Unit, pointer: Place) -> Place:
    """What a reference that is kept in memory refers to."""
    assert isinstance(pointer.type, Pointer)
    return Place(pointer.type.to, places.load(cx, pointer, is_copied=True).expr, pointer.text)


def _variable(cx: Unit, node: Node) -> Place:
    found = places.of_symbol(cx, symbol := symbol_of(cx, node))
    is_kept = symbol.link and node.referenced and shape_of(node.referenced).is_reference
    return through_reference(cx, found) if is_kept else found


@VALUE.of("DeclRefExpr", "MemberExpr")
def _value(cx: Unit, node: Node) -> Value:
    is_evaluated = (
        node.kind == "MemberExpr" and node.referenced and node.referenced.kind == "FieldDecl"
    )
    found = None if is_evaluated else constant_of(cx, node.referenced)
    return found or places.load(cx, PLACE[node.kind](cx, node))


@PLACE.of("DeclRefExpr")
def _name(cx: Unit, node: Node) -> Place:
    named = node.get("referencedDecl")
    if named["kind"] in FUNCTIONS:
        return PLACE["function"](cx, node)
    if named["kind"] not in (*VARIABLES, "ParmVarDecl"):
        raise unsupported_node(node)
    return _variable(cx, node)


def _check_class(pointed: DataType, stated: Node | None, node: Node) -> None:
    """A pointer's type is looked up by its name. Here clang says which class that was."""
    records = {x for x in (record_of(pointed), stated) if x and x.get("completeDefinition")}
    if len(records) > 1 and len({parts_of(x).layout.size for x in records}) > 1:
        raise _two_types(node)


def _two_types(node: Node) -> Unsupported:
    return Unsupported(f"Two types have the name of the one in {node.text}. Rename one.")


def pointee(pointer: Value, node: Node, record: Node | None = None) -> Place:
    """clang's own type of the result is exact, unless it is a pointer or an array."""
    if not isinstance(pointer.type, Pointer):
        raise conversions.mismatch(f"{node.text} needs a pointer.", pointer.type)
    type, stated = pointer.type.to, struct_of(record) if record else type_of(node)
    if record or ((own := record_of(stated)) and own.owner.kind not in FUNCTIONS):
        _check_class(type, record_of(stated), node)
    is_exact = isinstance(stated, Number) and stated != type
    if isinstance(stated, Number) and isinstance(type, Number) and stated.ir.size != type.ir.size:
        raise _two_types(node)
    return Place(stated if is_exact or isinstance(type, Opaque) else type, pointer.expr, node.text)


def field_place(cx: Unit, whole: Place, field: Node, text: str = "") -> Place:
    """The field itself, even if it is a reference. It may be in a union without a name."""
    record, outer = definition(field.parent), record_of(whole.type)
    if outer and outer is not record and outer in record.ancestors() and not record.name:
        holders = record.parent.parts("FieldDecl")
        if holder := next(
            (x for x in holders if not x.name and record_of(type_of(x)) is record), None
        ):
            whole = field_place(cx, whole, holder, text)
    in_union = whole.in_union or record.get("tagUsed") == "union"
    return places.part(cx, replace(whole, in_union=in_union), parts_of(record).fields[field], text)


def is_of_this(node: Node) -> bool:
    return node.kind == "MemberExpr" and node.inner[0].bare.kind == "CXXThisExpr"


def member_key(node: Node) -> Hashable:
    return node.text, *filter(None, (x.referenced for x in node.descendants()))


def _listed_member(cx: Unit, node: Node) -> Symbol | None:
    """Inside an offload whose clauses name it."""
    symbol, frame = cx.lookup(member_key(node)), cx.frame
    while frame.parent and frame.kind != "offload":
        frame = frame.parent
    return symbol if frame.kind == "offload" else None


@PLACE.of("MemberExpr")
def _member(cx: Unit, node: Node) -> Place:
    """A clause may have given a field of `this` a variable of its own."""
    field, owner = node.referenced, node.inner[0]
    if field is None:
        raise unsupported_node(node)
    if field.kind != "FieldDecl":
        cx.effect(owner)
        return PLACE["function"](cx, node) if field.kind in FUNCTIONS else _variable(cx, node)
    if is_of_this(node) and (own := cx.lookup(field)):
        return places.of_symbol(cx, own)
    if cx.has_listed_members and (own := _listed_member(cx, node)):
        return places.of_symbol(cx, own)
    if node.get("isArrow"):
        pointer = cx.value(owner)
        whole = pointee(pointer, node, definition(field.parent))
    else:
        whole = cx.place(owner)
    found = field_place(cx, replace(whole, type=Opaque("its class")), field, node.text)
    return through_reference(cx, found) if shape_of(field).is_reference else found


@VALUE.of("CXXThisExpr")
def _this(cx: Unit, node: Node) -> Value:
    this = places.of_symbol(cx, cx.this())
    assert isinstance(this.type, Struct)
    return Value(Pointer(this.type), this.pointer)
