"""Works out what declarations fix: types, lengths, bounds, constants, and layouts in memory."""

from collections.abc import Callable, Hashable
from functools import cache
from itertools import product
from math import prod
from typing import NamedTuple, TypeVar

from simphi.frontend.fortran.problems import invalid, unsupported
from simphi.frontend.fortran.scopes import PROCEDURES, Entity, Scope
from simphi.frontend.fortran.syntax import COLON, STAR, Node, TypeSpec
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import (
    CHARACTER,
    Array,
    Data,
    DeclaredForm,
    Operand,
    Scalar,
    known,
)
from simphi.frontend.lowering import types
from simphi.frontend.lowering.problems import SourceError
from simphi.frontend.lowering.types import CHAR, LONG, DataType, Layout, Member, Pointer, Struct
from simphi.frontend.lowering.values import integer

Result = TypeVar("Result")

MOST_ELEMENTS = 65_535  # of a constant array
_KINDS = {"integer": (1, 2, 4, 8), "logical": (1, 2, 4, 8), "real": (4, 8), "complex": (4, 8)}
_PENDING = object()


def once(cx: Unit, key: Hashable, name: str, work: Callable[[], Result]) -> Result:
    """It keeps the result of the work, which must not need itself."""
    done = cx.program.worked_out
    if done.get(key) is _PENDING:
        raise invalid(f"The declaration of '{name}' depends on itself.")
    if key not in done:
        done[key] = _PENDING
        try:
            done[key] = work()
        except SourceError:
            del done[key]
            raise
    found: Result = done[key]
    return found


# Constants


def folded(cx: Unit, node: Node) -> Operand:
    """Evaluates an expression and keeps none of its code.

    The result is a constant if the source fixes its value.
    """
    with cx.inside(cx.scratch()), cx.full_expression():
        return cx.evaluated(node)


def fixed_integer(cx: Unit, node: Node) -> int | None:
    found = folded(cx, node)
    if not (isinstance(found, Scalar) and found.type.category in ("integer", "boz")):
        raise invalid(f"{node} must be a single integer.")
    return known(found.parts[0]) if found.parts else None


def constant_integer(cx: Unit, node: Node) -> int:
    if (found := fixed_integer(cx, node)) is None:
        raise invalid(f"{node} must be a constant.")
    return found


def elements_of(cx: Unit, array: Array) -> list[Scalar] | None:
    """The elements of an array in their order, or None unless all are constants."""
    if array.elements is not None:
        return list(array.elements)
    extents = [x for x in map(known, array.extents) if x is not None]
    if len(extents) < array.rank or prod(extents) > MOST_ELEMENTS:
        return None
    found = []
    with cx.inside(cx.scratch()):
        for indices in cx.uncounted(product(*map(range, reversed(extents)))):
            found.append(array.at([integer(k) for k in reversed(indices)]))
            if not found[-1].is_constant:
                return None
    return found


# Types


def of_kind(category: str, kind: int) -> Data:
    if kind == 16 or (kind == 10 and category != "integer"):
        raise unsupported(f"The type {category}({kind})")
    if kind not in _KINDS[category]:
        raise invalid(f"There is no {category} of the kind {kind}.")
    return Data(category, kind)


def type_of(cx: Unit, spec: TypeSpec) -> Data:
    if spec.category == "character":
        return CHARACTER
    if spec.category == "type":
        if not (isinstance(found := cx.names.find(spec.name), Scope) and found.kind == "type"):
            raise invalid(f"There is no type '{spec.name}' here.")
        return Data("type", definition=found)
    if spec.kind:
        return of_kind(spec.category, constant_integer(cx, spec.kind))
    usual = cx.dialect.real if spec.category in ("real", "complex") else cx.dialect.integer
    return Data(spec.category, 8 if spec.name == "double" else usual)


def spec_of(entity: Entity) -> TypeSpec:
    if spec := entity.spec or entity.scope.implicit_type(entity.name):
        return spec
    raise invalid(f"'{entity.name}' is not declared, and `implicit none` holds here.")


def form_of(cx: Unit, entity: Entity) -> DeclaredForm:
    def work() -> DeclaredForm:
        with cx.within(entity.scope):
            return _form(cx, entity)

    return once(cx, ("form", entity), entity.name, work)


def _form(cx: Unit, entity: Entity) -> DeclaredForm:
    spec = spec_of(entity)
    type, length = type_of(cx, spec), None
    if spec.length not in (STAR, COLON):
        length = fixed_integer(cx, spec.length) if spec.length else 1
    lowers: list[int | None] = []
    extents: list[int | None] = []
    for start, stop in ((x.start, x.stop) for x in entity.dimensions):
        if entity.is_dynamic and stop:
            raise invalid(f"'{entity.name}' gets its bounds later, so declare it with colons.")
        lower = None if entity.is_dynamic else fixed_integer(cx, start) if start else 1
        upper = fixed_integer(cx, stop) if stop and stop != STAR else None
        lowers.append(lower)
        extents.append(None if lower is None or upper is None else max(upper - lower + 1, 0))
    is_passed = entity.is_dummy or entity.is_result
    if entity.is_dummy and extents and entity.dimensions[-1].stop == STAR:
        extents[-1] = types.LARGEST_OBJECT
    is_open = None in (length, *extents) and not (entity.is_dynamic or entity.has("parameter"))
    is_automatic = entity.scope.unit.kind in PROCEDURES or entity.scope.kind == "block"
    is_assumed = entity.is_assumed_shape or STAR in (
        spec.length,
        *(x.stop for x in entity.dimensions),
    )
    if (
        is_open
        and not is_passed
        and (is_assumed or not is_automatic or entity.has("common", "save"))
    ):
        raise invalid(f"The size of '{entity.name}' must be a constant here, or else allocatable.")
    is_long = bool(extents) or type == CHARACTER
    is_indirect = entity.is_dynamic or is_open or (is_passed and is_long)
    return DeclaredForm(type, length and max(length, 0), tuple(lowers), tuple(extents), is_indirect)


# Layouts


class Component(NamedTuple):
    entity: Entity
    data: Member
    bounds: Member | None


def element_type(cx: Unit, type: Data, length: int | None = 1) -> DataType:
    """A string whose length only the run knows has that of its first character."""
    if type.definition:
        return once(cx, ("struct", type), "", lambda: _struct(cx, type))
    if type == CHARACTER:
        return CHAR if length is None else types.Array(CHAR, length)
    return types.complex_of(type.number) if type.category == "complex" else type.number


def variable_type(cx: Unit, form: DeclaredForm) -> DataType:
    element = element_type(cx, form.type, form.length)
    if form.is_indirect:
        return Pointer(element)
    return types.Array(element, prod(x or 0 for x in form.extents)) if form.extents else element


def bounds_type(form: DeclaredForm) -> Struct:
    return _words(3 * len(form.extents) + (form.type == CHARACTER))


@cache
def _words(count: int) -> Struct:
    layout = Layout(tuple(Member(LONG, 8 * k) for k in range(count)), 8 * count, 8, 8 * count)
    return Struct("bounds", False, lambda: layout, "bounds")


def components(cx: Unit, type: Data) -> dict[str, Component]:
    """There are none unless it is a derived type."""
    return _layout(cx, type)[0] if type.definition else {}


def _struct(cx: Unit, type: Data) -> Struct:
    return Struct(str(type), False, lambda: _layout(cx, type)[1], type.definition)


def _layout(cx: Unit, type: Data) -> tuple[dict[str, Component], Layout]:
    return once(cx, ("layout", type), str(type), lambda: _laid_out(cx, type))


def _laid_out(cx: Unit, type: Data) -> tuple[dict[str, Component], Layout]:
    members: list[Member] = []
    size, align = 0, 1

    def placed(own: DataType) -> Member:
        nonlocal size, align
        boundary = types.alignment(own)
        members.append(member := Member(own, -(-size // boundary) * boundary))
        size, align = member.offset + (types.fixed_size(own) or 0), max(align, boundary)
        return member

    assert type.definition
    found = {}
    for name, entity in type.definition.entities.items():
        form = form_of(cx, entity)
        if form.type.definition and not entity.has("pointer"):
            components(cx, form.type)  # which refuses a type that holds itself
        data = placed(variable_type(cx, form))
        found[name] = Component(
            entity, data, placed(bounds_type(form)) if form.has_bounds else None
        )
    size = -(-size // align) * align
    return found, Layout(tuple(members), size, align, size)


def has_component(cx: Unit, type: Data, test: Callable[[Entity], object]) -> bool:
    """Whether a component passes the test, at any depth but not behind a pointer."""
    own = [x.entity for x in components(cx, type).values()]
    inner = {form_of(cx, x).type for x in own if not x.is_dynamic}
    return any(map(test, own)) or any(has_component(cx, x, test) for x in inner)


def owns_memory(cx: Unit, type: Data) -> bool:
    return has_component(cx, type, lambda entity: entity.has("allocatable"))
