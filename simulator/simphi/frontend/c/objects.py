"""Translates C++ constructors, destructors, `new`, `delete` and `throw`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from simphi.frontend.c import calls, virtuals
from simphi.frontend.c.definitions import linker_name
from simphi.frontend.c.literals import zero
from simphi.frontend.c.names import definition
from simphi.frontend.c.tree import Node
from simphi.frontend.c.type_table import (
    has_destructor,
    is_trivial,
    parts_of,
    qualified_name,
    record_of,
    shape_of,
    struct_of,
    type_of,
)
from simphi.frontend.c.unit import INTO, VALUE, Unit
from simphi.frontend.lowering import conversions, places
from simphi.frontend.lowering.problems import Unsupported
from simphi.frontend.lowering.types import (
    BYTES,
    LONG,
    SIZE,
    VOID,
    Array,
    Member,
    Pointer,
    alignment,
    fixed_size,
)
from simphi.frontend.lowering.values import NOTHING, Place, Value, integer, number
from simphi.ir.nodes import Const, Expr, If
from simphi.ir.types import Type

CONSTRUCTIONS = ("CXXConstructExpr", "CXXTemporaryObjectExpr")
_COOKIE = 16  # bytes before an array from `new`, with its length, if its elements have a destructor


def constructors(record: Node) -> list[Node]:
    """With their definitions outside the class, and the instances of templates."""
    return [x for x in record.tree.members[record] if x.kind == "CXXConstructorDecl"]


def _constructor(record: Node, type: dict[str, str]) -> Node:
    found = [x for x in constructors(record) if x.data["type"]["qualType"] == type["qualType"]]
    if not found:
        raise Unsupported(f"This constructor of {qualified_name(record)} is not supported.")
    return max(found, key=lambda x: bool(x.get("isUsed")))


def _special(constructor: Node) -> str | None:
    """Which of the three it is, if the compiler has made it."""
    parameters = constructor.parts("ParmVarDecl")
    if not any(x.get("explicitlyDefaulted") for x in constructor.versions):
        return None
    if not parameters:
        return "defaultCtor"
    return "moveCtor" if shape_of(parameters[0]).kind == "&&" else "copyCtor"


def does_nothing(node: Node) -> bool:
    """Whether an initializer is a constructor that leaves its object unset."""
    record = record_of(type_of(node)) if node.kind in CONSTRUCTIONS else None
    is_default = record and not (node.inner or node.get("zeroing"))
    return bool(record and is_default and is_trivial(record, "defaultCtor"))


def _each(
    cx: Unit, target: Place, action: Callable[[Place], None], backwards: bool = False
) -> None:
    """Acts on an object, or on each element of an array."""
    if isinstance(target.type, Array):
        count = places.length_of(cx, target.type)
        elements(cx, Place(target.type.of, target.pointer, target.text), count, action, backwards)
    else:
        action(target)


def elements(
    cx: Unit, first: Place, count: Expr, action: Callable[[Place], None], backwards: bool = False
) -> None:
    def act(element: Place, index: Expr) -> None:
        if backwards:
            place = cx.op("sub", cx.op("sub", count, integer(1)), index)
            pointer = places.moved(cx, first.pointer, place, places.size_of(cx, first.type))
            element = Place(first.type, pointer, first.text)
        with cx.full_expression():
            _each(cx, element, action, backwards)

    places.each_element(cx, first, count, act)


def construct(cx: Unit, constructor: Node, target: Place, values: Sequence[Value]) -> None:
    special = _special(constructor)
    if not (special and is_trivial(definition(constructor.context), special)):
        _call_method(cx, constructor, target, values)
    elif values:
        places.copy(cx, target, Place(target.type, values[0].expr, target.text))


def _call_method(cx: Unit, method: Node, target: Place, values: Sequence[Value]) -> None:
    this = places.address_of(cx, target)
    if defined := cx.linking.definitions.find(method):
        calls.emit(cx, cx.linking.want(defined), values, VOID, this)
    else:
        calls.library(cx, linker_name(method), [this, *values], VOID, qualified_name(method))


@INTO.of(*CONSTRUCTIONS)
def _construction(cx: Unit, node: Node, target: Place) -> None:
    if not (record := record_of(type_of(node)) or record_of(target.type)):
        fixed_size(type_of(node))
        raise Unsupported(f"The class of '{node.text}' is not supported.")
    parts_of(record)
    constructor = _constructor(record, node.get("ctorType"))
    if node.get("zeroing"):
        zero(cx, target)

    def run(one: Place) -> None:
        is_copy = _special(constructor) and node.inner and node.inner[0].is_object
        if is_copy and calls.is_plain(record):  # whose source's address then goes nowhere
            places.copy(cx, one, replace(cx.place(node.inner[0]), type=one.type))
        else:
            construct(cx, constructor, one, calls.arguments(cx, node.inner))

    _each(cx, target, run)


@INTO.of("CXXInheritedCtorInitExpr")
def _inherited(cx: Unit, node: Node, target: Place) -> None:
    """It hands the parameters of the derived class's constructor on."""
    own, record, values = node.owner, record_of(target.type), []
    assert record
    for parameter in own.parts("ParmVarDecl"):
        symbol = cx.lookup(parameter)
        assert symbol
        place, is_reference = places.of_symbol(cx, symbol), shape_of(parameter).is_reference
        values.append(places.address_of(cx, place) if is_reference else places.load(cx, place))
    listed = own.data["type"]["qualType"].removesuffix("(false)").removesuffix(" noexcept")
    same = (x for x in constructors(record) if x.data["type"]["qualType"].startswith(listed))
    construct(cx, next(same), target, values)


def begin_life(cx: Unit, target: Place, source: Place | None) -> bool:
    """With the default or the copy constructor, for a private copy. False if neither is needed."""
    record = record_of(target.type)
    if not record or (calls.is_plain(record) and (source or is_trivial(record, "defaultCtor"))):
        return False
    for constructor in constructors(record):
        parameters = constructor.parts("ParmVarDecl")
        own = shape_of(parameters[0]) if parameters and source else None
        is_copy = own and own.kind == "&" and own.of.bare.detail is record
        rest = [x.initializer for x in parameters[bool(source) :]]
        is_there = cx.linking.definitions.find(constructor) or _special(constructor)
        if (
            is_there
            and bool(is_copy) == bool(source)
            and all(rest)
            and not (source and isinstance(target.type, Array))
        ):
            first = [places.address_of(cx, source)] if source else []
            values = first + calls.arguments(cx, list(filter(None, rest)))
            _each(cx, target, partial(construct, cx, constructor, values=values))
            cx.frame.cleanups.append(partial(end_life, cx, target))
            return True
    raise Unsupported(
        f"List {target.text} in firstprivate or in shared, so that it can be copied or is not."
    )


def assign(cx: Unit, target: Place, source: Place) -> None:
    record = record_of(target.type)
    if not record or is_trivial(record, "copyAssign"):
        places.copy(cx, target, source)
        return
    for method in (x for x in record.parts("CXXMethodDecl") if x.name == "operator="):
        own = shape_of(method.parts("ParmVarDecl")[0])
        if own.kind == "&" and own.of.bare.detail is record:
            _call_method(cx, method, target, [places.address_of(cx, source)])
            return
    raise Unsupported(f"{target.text} has no assignment from a reference to its own class.")


def end_life(cx: Unit, target: Place) -> None:
    if (record := record_of(target.type)) and has_destructor(target.type):
        for destructor in record.parts("CXXDestructorDecl"):
            _each(cx, target, partial(_call_method, cx, destructor, values=[]), backwards=True)


def end_parts(cx: Unit, this: Place, record: Node) -> None:
    """What a destructor does after its body."""
    parts = parts_of(record)
    fields = [] if struct_of(record).is_union else list(parts.fields.values())
    for member in reversed([*parts.bases, *fields]):
        end_life(cx, places.part(cx, this, member))


# new and delete


def _own_operator(cx: Unit, node: Node, key: str) -> Node | None:
    declared = cx.tree.declarations.get(node.data[key]["id"])
    return cx.linking.definitions.find(declared) if declared else None


@VALUE.of("CXXNewExpr")
def _new(cx: Unit, node: Node) -> Value:
    """Its parts are the length, the initializer and the placement's arguments, if it has them."""
    pointer, parts, operator = (
        type_of(node),
        list(node.inner),
        _own_operator(cx, node, "operatorNewDecl"),
    )
    assert isinstance(pointer, Pointer)
    count = cx.pinned(cx.whole_number(parts.pop(0), "A length")) if node.get("isArray") else None
    placed = len(operator.parts("ParmVarDecl")) - 1 if operator else 0
    initializer = parts.pop(0) if len(parts) > placed else None
    type = (
        type_of(initializer)
        if initializer and not count and record_of(type_of(initializer))
        else pointer.to
    )
    is_in_place = placed == 1 and isinstance(type_of(parts[0]), Pointer)
    cookie = _COOKIE * bool(count and has_destructor(type) and not is_in_place)
    size = cx.op(
        "add", cx.op("mul", count or integer(1), places.size_of(cx, type)), integer(cookie)
    )
    given = [Value(SIZE, cx.cast(size, Type.U64)), *calls.arguments(cx, parts)]
    if is_in_place and operator and operator.is_library:
        start = cx.pinned(given[1].expr)
    elif operator:
        start = calls.emit(cx, cx.linking.want(operator), given, BYTES).expr
    elif alignment(type) > _COOKIE:
        start = cx.library("_mm_malloc", [given[0], number(SIZE, alignment(type))], BYTES).expr
    else:
        start = cx.library("malloc", given, BYTES).expr
    if cookie and count:
        places.store(cx, Place(LONG, start, "the array's length"), Value(LONG, count))
        start = cx.pinned(places.moved(cx, start, integer(cookie), integer(1)))
    if initializer:
        _initialize_new(cx, initializer, Place(type, start, node.text), count)
    return Value(Pointer(type), start)


def _initialize_new(cx: Unit, node: Node, first: Place, count: Expr | None) -> None:
    if count is None:
        cx.into(node, first)
        return
    listed, filler = [], node
    if node.kind == "InitListExpr":
        has_filler = "array_filler" in node.data
        listed, filler = node.inner[has_filler:], node.inner[0] if has_filler else node
    size = fixed_size(first.type) or 0
    for k, item in enumerate(listed):
        cx.into(item, places.part(cx, first, Member(first.type, k * size)))
    rest = places.part(cx, first, Member(first.type, len(listed) * size))
    left = cx.op("sub", count, integer(len(listed)))
    if filler.kind in CONSTRUCTIONS or (filler is not node and filler.kind == "InitListExpr"):
        if not does_nothing(filler):
            places.each_element(cx, rest, left, lambda one, _: cx.into(filler, one))
    else:
        elements(cx, rest, left, partial(zero, cx))


@VALUE.of("CXXDeleteExpr")
def _delete(cx: Unit, node: Node) -> Value:
    pointer = places.pinned(cx, cx.value(node.inner[0]))
    assert isinstance(pointer.type, Pointer)
    first, operator = (
        Place(pointer.type.to, pointer.expr, node.inner[0].text),
        _own_operator(cx, node, "operatorDeleteDecl"),
    )
    with cx.nested() as body:
        start = _destroy(cx, first, node.get("isArray")) if has_destructor(first.type) else pointer
        if operator:
            size = Value(SIZE, cx.cast(places.size_of(cx, first.type), Type.U64))
            given = [start, size][: len(operator.parts("ParmVarDecl"))]
            calls.emit(cx, cx.linking.want(operator), given, VOID)
        else:
            cx.library("free", [start], VOID)
    is_guarded = operator or has_destructor(first.type)
    cx.emit(
        *(
            [If(conversions.truth(cx, pointer), tuple(body), (), cx.position)]
            if is_guarded
            else body
        )
    )
    return NOTHING


def _destroy(cx: Unit, first: Place, is_array: bool) -> Value:
    """Destroys an object or an array of them, and returns the start of their block."""
    this, record = Value(BYTES, first.pointer), record_of(first.type)
    assert record
    if is_array:
        start = cx.pinned(places.moved(cx, first.pointer, integer(-_COOKIE), integer(1)))
        count = cx.pinned(places.load(cx, Place(LONG, start, "the length from new[]")).expr)
        elements(cx, first, count, partial(end_life, cx), backwards=True)
        return Value(BYTES, start)
    destructor = record.parts("CXXDestructorDecl")[0]
    if not virtuals.is_virtual(destructor):
        end_life(cx, first)
        return this
    whole, function = virtuals.whole_object(cx, this), virtuals.method_of(cx, this, destructor)
    calls.emit(cx, cx.assign(cx.variable(Type.POINTER), function.expr), [], VOID, this)
    return whole


@VALUE.of("CXXThrowExpr")
def _throw(cx: Unit, node: Node) -> Value:
    """It ends the run. The message has the text of a string, or of a standard exception."""
    what = Value(BYTES, Const(Type.POINTER, 0))
    name = str(node.inner[0].data["type"]["qualType"]) if node.inner else "its exception again"
    for thrown in node.inner:
        found, record = cx.value(thrown), record_of(type_of(thrown))
        if record and (message := _message_of(Place(found.type, found.expr, ""), cx)):
            what = message
        elif name == "const char *":
            what = found
    cx.library("__throw", [Value(BYTES, cx.string(name.encode())), what], VOID)
    return NOTHING


def _message_of(thrown: Place, cx: Unit) -> Value | None:
    record = record_of(thrown.type)
    assert record
    parts = parts_of(record)
    for field, member in parts.fields.items():
        if field.name == "__message":
            return places.load(cx, places.part(cx, thrown, member))
    return next(
        filter(None, (_message_of(places.part(cx, thrown, x), cx) for x in parts.bases)), None
    )
