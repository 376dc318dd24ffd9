"""Translates calls: of the program's functions, of the library's, of methods and through pointers.

A method takes its object first. A function that returns a struct then takes the place for it. The
variable arguments of a function that is written in C are laid out in a row of 8-byte slots, and it
takes a pointer to those last.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from simphi.diagnostics import Position, suggest
from simphi.frontend.c import intrinsics, virtuals
from simphi.frontend.c.builtins import builtin
from simphi.frontend.c.definitions import linker_name
from simphi.frontend.c.linked import Linked
from simphi.frontend.c.tree import FUNCTIONS, METHODS, Node
from simphi.frontend.c.type_table import (
    is_trivial,
    qualified_name,
    record_of,
    shape_of,
    struct_of,
    type_of,
)
from simphi.frontend.c.unit import INTO, PLACE, VALUE, Unit, kind_of
from simphi.frontend.lowering import conversions, functions, places
from simphi.frontend.lowering.problems import SourceError, Unsupported
from simphi.frontend.lowering.types import (
    BYTES,
    DOUBLE,
    FLOAT,
    LONG,
    Array,
    DataType,
    Member,
    Number,
    Opaque,
    Pointer,
    Scalar,
    Signature,
    Struct,
    fixed_size,
    promoted,
)
from simphi.frontend.lowering.values import NOTHING, Frame, Place, Value, number
from simphi.intrinsics import is_intrinsic_name
from simphi.ir.constructs import Construct, SharedOffload
from simphi.ir.nodes import Call, Expr, Var
from simphi.ir.program import LIBRARY_FILE, MOST_ARGUMENTS
from simphi.ir.types import Type
from simphi.libc import FUNCTIONS as IN_PYTHON
from simphi.libc import double_version, library_names, why_refused

CALLS = ("CallExpr", "CXXMemberCallExpr", "CXXOperatorCallExpr", "UserDefinedLiteral")
_ALLOCATORS = ("malloc", "alloc", "memalign")  # the names of those that return a new object end so
_SLOT = 8


@dataclass
class Invocation:
    """A call whose operands have been evaluated."""

    node: Node
    declaration: Node | None  # None: it is through a pointer, or C has declared it by itself
    name: str
    pointer: Value | None
    this: Value | None
    values: list[Value]


def is_method(node: Node) -> bool:
    is_static = node.versions[0].get("storageClass") == "static"
    is_allocator = node.name.startswith(("operator new", "operator delete"))
    return node.kind in METHODS and not (is_static or is_allocator)


def arguments(cx: Unit, nodes: Sequence[Node]) -> list[Value]:
    """They are evaluated from the last to the first, as compilers for this processor did."""
    values: list[Value] = []
    for node in reversed(nodes):
        with cx.nested() as effects:
            found = _argument(cx, node)
        values = [found, *(places.pinned(cx, later) if effects else later for later in values)]
        cx.emit(*effects)
    return values


def _argument(cx: Unit, node: Node) -> Value:
    """The callee copies a plain struct for itself."""
    record = record_of(type_of(node)) if node.kind == "CXXConstructExpr" else None
    is_copy = record and len(node.inner) == 1 and record_of(type_of(node.inner[0])) is record
    if record and is_copy and is_plain(record) and node.inner[0].is_object:
        return places.load(cx, cx.place(node.inner[0]))
    return cx.typed_value(node)


def is_plain(record: Node) -> bool:
    return all(is_trivial(record, special) for special in ("copyCtor", "moveCtor", "dtor"))


def evaluated(cx: Unit, node: Node) -> Invocation:
    callee, *given = node.inner
    named = callee.bare
    declaration, pointer, this = named.referenced, None, None
    is_function = (named.get("referencedDecl") or {}).get("kind") in FUNCTIONS
    if kind_of(named) == "MemberPointer":
        owner, member = named.inner
        return Invocation(
            node, None, "", cx.value(member), cx.typed_value(owner), arguments(cx, given)
        )
    if declaration and declaration.kind in FUNCTIONS and named.kind == "MemberExpr":
        this = places.pinned(cx, _object(cx, named.inner[0], named.get("isArrow")))
        this = this if is_method(declaration) else None
    elif declaration and is_method(declaration):
        this, given = places.pinned(cx, _object(cx, given[0], False)), given[1:]
    elif not is_function:
        declaration, pointer = None, places.pinned(cx, cx.value(callee))
    if this and declaration and virtuals.is_dispatched(declaration, named, node):
        pointer = virtuals.method_of(cx, this, declaration)
    if node.kind == "CXXOperatorCallExpr" and named.text in ("operator<<", "operator>>"):
        values = [places.pinned(cx, _argument(cx, part)) for part in given]
    else:
        values = arguments(cx, given)
    name = linker_name(declaration) if declaration else named.text
    return Invocation(node, declaration, name, pointer, this, values)


def _object(cx: Unit, node: Node, is_pointer: bool) -> Value:
    return cx.value(node) if is_pointer else places.address_of(cx, cx.place(node))


def _result_type(call: Invocation) -> DataType:
    """A pointer's is read where the function is declared, since it is in that scope's names."""
    stated = type_of(call.node)
    if call.node.is_object and not isinstance(stated, Pointer | Array):
        return Pointer(stated)
    stated = Pointer(stated) if call.node.is_object else stated
    own = call.pointer.type.to if call.pointer and isinstance(call.pointer.type, Pointer) else None
    own = type_of(call.declaration) if call.declaration else own
    found = own.result if isinstance(own, Signature) else own
    is_known = isinstance(found, Pointer) and not isinstance(found.to, Opaque)
    return found if found and is_known and isinstance(stated, Pointer) else stated


def perform(
    cx: Unit,
    call: Invocation,
    target: Place | None = None,
    card: Expr | None = None,
) -> Value:
    """A struct goes to the `target`. With a `card`, it is a call under _Cilk_offload."""
    declaration, result, this = call.declaration, _result_type(call), call.this
    if call.pointer:
        signature = call.pointer.type.to if isinstance(call.pointer.type, Pointer) else None
        callee = cx.assign(cx.variable(Type.POINTER), call.pointer.expr)
        values = _with_slots(cx, call.values, type_of(declaration) if declaration else signature)
        return emit(cx, callee, values, result, this, target)
    if declaration and this and _is_trivial_assignment(declaration):
        whole = struct_of(declaration.context)
        places.copy(cx, *(Place(whole, x.expr, call.node.text) for x in (this, call.values[0])))
        return this
    if (
        declaration
        and declaration.kind == "CXXDestructorDecl"
        and is_trivial(declaration.context, "dtor")
    ):
        return NOTHING
    definitions = cx.linking.definitions
    defined = (
        definitions.find(declaration) if declaration else definitions.by_name(call.name, cx.tree)
    )
    if (foreign := cx.linking.foreign_functions.get(call.name)) and not (card or this):
        count = foreign.parameters - isinstance(result, Struct)  # C may leave out strings' lengths
        values = [*call.values, *[number(LONG, 0)] * count][:count]
        return emit(cx, foreign.link, values, result, None, target)
    if defined and not (card and defined.is_library):
        values, result = for_definition(cx, defined, call.values, result)
        link = cx.linking.want(defined)
        if card:
            return emit(cx, SharedOffload(link), values, result, this, target, [card])
        return emit(cx, link, values, result, this, target)
    if card:
        raise SourceError(
            f"_Cilk_offload needs a function of the program's own, not {call.name}()."
        )
    name = _library_name(declaration) if declaration else call.name
    shown = qualified_name(declaration) if declaration and cx.tree.is_cpp else name
    if is_intrinsic_name(name):
        found = intrinsics.call(cx, name, call.values, result, call.node.inner[1:])
    else:
        found = library(cx, name, [*filter(None, [this]), *call.values], result, shown)
    if target:
        places.store(cx, target, found)
    return found


def _library_name(declaration: Node) -> str:
    """A math function's overloads go by its own name."""
    name = linker_name(declaration)
    return declaration.name if declaration.is_library and name.startswith("_Z") else name


def _is_trivial_assignment(method: Node) -> bool:
    if method.name != "operator=" or not any(x.get("explicitlyDefaulted") for x in method.versions):
        return False
    is_move = shape_of(method.parts("ParmVarDecl")[0]).kind == "&&"
    return is_trivial(method.context, "moveAssign" if is_move else "copyAssign")


def for_definition(
    cx: Linked, defined: Node, values: Sequence[Value], result: DataType
) -> tuple[list[Value], DataType]:
    """A call in C may have seen no prototype, or another one than the definition has."""
    signature, parameters = type_of(defined), defined.parts("ParmVarDecl")
    if not defined.tree.is_cpp:
        if len(values) < len(parameters):
            raise SourceError(
                f"{defined.name}() takes {len(parameters)} arguments, not {len(values)}."
            )
        types = [type_of(parameter) for parameter in parameters]
        fixed = [
            conversions.converted(cx, value, type) if isinstance(type, Scalar) else value
            for value, type in zip(values, types, strict=False)
        ]
        values = [*fixed, *values[len(fixed) :]] if defined.get("variadic") else fixed
        own = signature.result if isinstance(signature, Signature) else result
        result = result if type(own) is type(result) and not isinstance(own, Number) else own
    if defined.get("variadic"):
        return [*values[: len(parameters)], _slots(cx, values[len(parameters) :])], result
    return list(values), result


def _with_slots(cx: Unit, values: list[Value], signature: DataType | None) -> list[Value]:
    if isinstance(signature, Signature) and signature.variadic:
        fixed = len(signature.parameters)
        return [*values[:fixed], _slots(cx, values[fixed:])]
    return values


def _slots(cx: Linked, values: Sequence[Value]) -> Value:
    counts = [-(-(fixed_size(value.type) or 0) // _SLOT) for value in values]
    row = places.temporary(cx, Array(LONG, sum(counts)), "the variable arguments")
    row = Place(row.type, row.pointer, row.text, in_union=True)
    for k, value in enumerate(values):
        is_whole = isinstance(value.type, Number) and not value.type.ir.is_float
        member = Member(LONG if is_whole else value.type, _SLOT * sum(counts[:k]))
        places.store(cx, places.part(cx, row, member), value)
    return Value(BYTES, row.pointer)


def emit(
    cx: Linked,
    callee: str | Var | Construct,
    values: Sequence[Value],
    result: DataType,
    this: Value | None = None,
    target: Place | None = None,
    before: Sequence[Expr] = (),
) -> Value:
    """`before` has a construct's own arguments."""
    if len(values) >= MOST_ARGUMENTS - 2:
        raise SourceError(f"A call must have fewer than {MOST_ARGUMENTS - 2} arguments.")
    first, given = [*before, *([this.expr] if this else [])], [value.expr for value in values]
    fixed_size(result)
    if isinstance(result, Struct):
        pointer = places.address_of(cx, target or places.temporary(cx, result)).expr
        cx.emit(Call(callee, (*first, pointer, *given), None, cx.position))
        return Value(result, pointer)
    variable = cx.variable(result.ir) if isinstance(result, Scalar) else None
    cx.emit(Call(callee, (*first, *given), variable, cx.position))
    return Value(result, variable) if variable else NOTHING


def library(
    cx: Linked, name: str, values: Sequence[Value], result: DataType, shown: str = ""
) -> Value:
    """A built-in, a function of the library that is written in C, or one in Python."""
    is_builtin, name = name.startswith("__builtin_"), name.removeprefix("__builtin_")
    if found := builtin(cx, name, values, result):
        return found
    name = double_version(name, is_single=result == FLOAT) or name
    if defined := cx.linking.definitions.in_library(name):
        given, own = for_definition(cx, defined, values, result)
        found = emit(cx, cx.linking.want(defined), given, own)
    elif name in IN_PYTHON:
        found = _in_python(cx, name, values, result)
    elif cx.image.is_part:
        return emit(cx, shown or name, values, result)
    else:
        raise _undefined(cx, shown or name, is_builtin)
    return conversions.converted(cx, found, result) if isinstance(result, Number) else found


def _in_python(cx: Linked, name: str, values: Sequence[Value], result: DataType) -> Value:
    listed = IN_PYTHON[name].parameters
    fixed = [type for type in listed if type != "..."]
    if len(values) < len(fixed) or (len(values) > len(fixed) and "..." not in listed):
        raise SourceError(f"{name}() takes {len(fixed)} arguments, not {len(values)}.")
    given = []
    for value, spelt in zip_longest(values, fixed):
        if not isinstance(value.type, Scalar):
            raise conversions.mismatch(
                f"{name}() takes no value of the type {value.type}.", value.type
            )
        if isinstance(value.type, Number):
            is_real = spelt in ("double", "float") if spelt else value.type.ir.is_float
            whole = LONG if value.type.ir.is_float else promoted(value.type)
            value = conversions.converted(cx, value, DOUBLE if is_real else whole)
        given.append(value)
    cx.image.needs_host |= name.startswith(("_Offload", "omp_get_num_devices", "omp_target_"))
    cx.image.needs_host |= name.endswith("_target")
    found = emit(cx, IN_PYTHON[name].symbol, given, result)
    if name.endswith(_ALLOCATORS) and name != "realloc" and isinstance(found.expr, Var):
        cx.image.origins.fresh.add(found.expr)
    return found


def _undefined(cx: Linked, name: str, is_builtin: bool) -> Unsupported:
    if reason := why_refused(name) or (f"{name} is not supported." if is_builtin else None):
        return Unsupported(reason)
    cx.image.undefined.setdefault(name, cx.position)
    hint = suggest(name, {*library_names(), *(x.name for x in cx.linking.wanted)} - {name})
    message = (
        f"No source file defines {name}(), and it is not in the library. "
        f"{hint if hint.startswith('Did') else 'List all the files under `workload`.'}"
    )
    return Unsupported(message, "undefined-function")


@VALUE.of(*CALLS)
def _value(cx: Unit, node: Node) -> Value:
    if node.inner[0].bare.kind == "CXXPseudoDestructorExpr":
        return NOTHING
    return places.load(cx, _place(cx, node)) if node.is_object else perform(cx, evaluated(cx, node))


@PLACE.of(*CALLS)
def _place(cx: Unit, node: Node) -> Place:
    found = perform(cx, evaluated(cx, node))
    assert isinstance(found.type, Pointer)
    return Place(found.type.to, found.expr, node.text)


@INTO.of(*CALLS)
def _into(cx: Unit, node: Node, target: Place) -> None:
    perform(cx, evaluated(cx, node), target)


@PLACE.of("function")
def _function(cx: Unit, node: Node) -> Place:
    """The place of a function whose address is taken.

    One without a body gets a body that calls it.
    """
    declaration, definitions = node.referenced, cx.linking.definitions
    type = type_of(declaration or node)
    name = _library_name(declaration) if declaration else node.text
    if declaration and virtuals.is_virtual(declaration):
        raise Unsupported("A pointer to a virtual function is not supported.")
    if (
        defined := definitions.find(declaration)
        if declaration
        else definitions.by_name(name, cx.tree)
    ):
        link = cx.linking.want(defined)
    else:
        assert isinstance(type, Signature)
        link = f"{name}#pointer{[str(x) for x in type.parameters]}"
        if link not in cx.image.functions:
            _forwarder(cx, link, name, type)
    symbol = cx.image.symbol(link, name, Signature(type), cx.position)
    return Place(type, places.of_symbol(cx, symbol).pointer, name)


def _forwarder(cx: Unit, link: str, name: str, signature: Signature) -> None:
    """printf and its kin go on to vprintf and its kin."""
    with (
        cx.inside(
            Frame(link, IN_PYTHON[name].symbol.partition("#")[0] if name in IN_PYTHON else name)
        ) as frame,
        cx.at(Position(LIBRARY_FILE)),
    ):
        hidden, result = functions.start(cx, signature.result)
        types = [*signature.parameters, *[BYTES] * signature.variadic]
        parameters = [cx.variable(x.ir if isinstance(x, Scalar) else Type.POINTER) for x in types]
        values = list(map(Value, types, parameters))
        found = library(cx, "v" * signature.variadic + name, values, signature.result)
        if frame.result:
            places.store(cx, frame.result, found)
        functions.finish(cx, hidden + parameters, result)
