"""Translates the definition of a function, a method, a constructor, a destructor or a lambda."""

from functools import partial
from itertools import takewhile
from typing import Any

from simphi.frontend.c import calls, declarations, lambdas, objects, statements, virtuals
from simphi.frontend.c.builtins import VARIABLE_ARGUMENTS
from simphi.frontend.c.gotos import Gotos
from simphi.frontend.c.markers import VECTOR, LengthMarker
from simphi.frontend.c.names import definition
from simphi.frontend.c.tree import Node
from simphi.frontend.c.type_table import (
    parts_of,
    qualified_name,
    record_of,
    shape_of,
    struct_of,
    type_of,
)
from simphi.frontend.c.unit import THIS, Unit
from simphi.frontend.c.variables import attributes_of, field_place
from simphi.frontend.directives import tasks, variants
from simphi.frontend.lowering import functions, places
from simphi.frontend.lowering.problems import SourceError, Unsupported
from simphi.frontend.lowering.types import CHAR, VOID, DataType, Opaque, Pointer, Signature
from simphi.frontend.lowering.values import ON_CARDS, SHARED, Frame, Place
from simphi.ir.nodes import Var


def shown_name(node: Node) -> str:
    """A helper of the C++ library goes by the name of its class or namespace."""
    parts = qualified_name(node).split("::")
    is_helper = node.is_library and node.tree.is_cpp
    return "::".join(takewhile(lambda x: not (is_helper and x.startswith("_")), parts)) or "std"


def define(cx: Unit, node: Node, link: str) -> None:
    code = _code_of(node)
    nodes = list(code.descendants())
    found = (x.marker for x in nodes if x.kind == "CallExpr")
    cx.lengths = {marker: items[0] for marker, items in found if isinstance(marker, LengthMarker)}
    cx.gotos, cx.known = Gotos(code.body or code), {}
    with cx.inside(Frame(link, shown_name(code))) as frame, cx.at(node.position):
        try:
            parameters, result = _body(cx, node, code)
        except Unsupported as error:
            parameters, result, frame.block = [], None, []
            with cx.at(cx.tree.refused.get(code, ("", node.position))[1]):
                cx.refuse_here(error)
        functions.finish(cx, parameters, result, **_traits(cx, node))


def _code_of(node: Node) -> Node:
    """A lambda that is taken for a pointer gets a static function, with the code of its call."""
    if node.name != "__invoke":
        return node
    return next(
        x
        for x in node.tree.members[node.context]
        if x.name == "operator()" and x.body and x.kind == node.kind
    )


def _result_type(node: Node) -> DataType:
    """In C++, clang has converted each returned expression to it."""
    own = (x for x in node.descendants() if x.kind == "ReturnStmt" and x.owner is node and x.inner)
    signature = type_of(node)
    stated = signature.result if isinstance(signature, Signature) else VOID
    if (node.tree.is_cpp or isinstance(stated, Opaque)) and (first := next(own, None)):
        given = first.inner[0]
        return Pointer(type_of(given)) if given.is_object else type_of(given)
    return VOID if isinstance(stated, Opaque) else stated


def _body(cx: Unit, node: Node, code: Node) -> tuple[list[Var], Var | None]:
    if code in cx.tree.refused:
        raise Unsupported(cx.tree.refused[code][0])
    with cx.scope():
        record, this = definition(node.context), None
        if calls.is_method(node):
            this = places.of_symbol(cx, declarations.in_place(cx, THIS, struct_of(record), THIS))
        hidden, result = functions.start(cx, _result_type(code))
        parameters = [declarations.parameter(cx, x) for x in code.parts("ParmVarDecl")]
        if code.get("variadic"):
            parameters.append(declarations.in_place(cx, "...", CHAR, VARIABLE_ARGUMENTS).pointer)
        with cx.leavable("return") as end, cx.scope():
            end.is_used = True
            if this:
                _begin_method(cx, node, this, record)
            if body := code.body:
                nodes = body.inner if body.kind == "CompoundStmt" else [body]
                statements.block_items(cx, body, statements.items_of(nodes))
        if cx.frame.spawns:
            tasks.wait(cx)
    first = [this.pointer] if this and isinstance(this.pointer, Var) else []
    return [*first, *hidden, *parameters], result


def _begin_method(cx: Unit, node: Node, this: Place, record: Node) -> None:
    if record.parent.kind == "LambdaExpr" and node.name == "operator()":
        del cx.scopes[-2][THIS]
        lambdas.bind_captures(cx, record.parent, this)
    elif node.kind == "CXXDestructorDecl":
        virtuals.set_tables(cx, this, record)
        cx.frame.cleanups.append(partial(objects.end_parts, cx, this, record))
    elif node.kind == "CXXConstructorDecl":
        _initialize_parts(cx, node, this, record)


def _initialize_parts(cx: Unit, constructor: Node, this: Place, record: Node) -> None:
    """clang lists them in their order, the bases first."""
    initializers = constructor.parts("CXXCtorInitializer")
    for given in (x for x in initializers if "anyInit" not in x.data):
        own = record_of(type_of(given, "baseInit")) if "baseInit" in given.data else None
        base = next((x for x in parts_of(record).bases if record_of(x.type) is own), None)
        with cx.full_expression():
            cx.into(given.inner[0], places.part(cx, this, base) if base else this)
    virtuals.set_tables(cx, this, record)
    for given in (x for x in initializers if "anyInit" in x.data):
        field = cx.tree.declarations[given.data["anyInit"]["id"]]
        with cx.full_expression():
            cx.into(given.inner[0], field_place(cx, this, field, field.name))


def _traits(cx: Unit, node: Node) -> dict[str, Any]:
    attributes, steps = attributes_of(node), {}
    parameters = {x.name: x for x in node.parts("ParmVarDecl")}
    for version in node.versions:
        own = {x.name: type_of(x) for x in version.parts("ParmVarDecl")}
        names = dict(zip(own, parameters, strict=False))
        for mark in (x for x in version.own_marks if x.name == VECTOR):
            try:
                found = variants.steps(mark.words, node.name, own)
            except SourceError as error:
                cx.problems.add(error, mark.position)
                continue
            for name, step in found.items():
                steps["&" * shape_of(parameters[names[name]]).is_reference + names[name]] = step
    is_made = node.is_library or node.get("isImplicit") or node.context.parent.kind == "LambdaExpr"
    return {
        "never_inlined": node.has_attribute("NoInlineAttr"),
        "simd_enabled": VECTOR in attributes,
        "simd_steps": steps,
        "on_cards": bool(is_made or {ON_CARDS, SHARED} & attributes),
    }
