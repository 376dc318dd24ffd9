"""Finds where each variable is, and presents it as an operand.

A variable has a symbol for its data, or for the pointer to them. If only the run knows its bounds,
a second symbol holds those. Directives then treat both as they treat variables of C.
"""

from dataclasses import replace

from simphi.frontend.fortran import arrays
from simphi.frontend.fortran.forms import (
    bounds_type,
    components,
    element_type,
    form_of,
    variable_type,
)
from simphi.frontend.fortran.problems import invalid
from simphi.frontend.fortran.scopes import Entity, Scope
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import (
    ONE,
    Array,
    Axis,
    Operand,
    Scalar,
    VariablePart,
    VariableStorage,
)
from simphi.frontend.lowering import places
from simphi.frontend.lowering.types import LONG, DataType, Member, fixed_size
from simphi.frontend.lowering.values import (
    BOUNDS,
    LINKED,
    ON_CARDS,
    THREAD_LOCAL,
    Place,
    Symbol,
    Value,
    integer,
)
from simphi.ir.nodes import Expr, Load

LOWER, EXTENT, STRIDE = range(3)
STATIC = "static"  # the attribute of a variable that lives as long as the program
BOUNDS_OF = "the bounds of "  # begins the name of their symbol
_SHARED_ATTRIBUTES = {ON_CARDS, THREAD_LOCAL, LINKED}


def path_of(scope: Scope) -> str:
    """A name for it that is unique in the program."""
    name = f"block {scope.position.line}" if scope.kind == "block" else scope.name
    return f"{name}@{path_of(scope.host)}" if scope.host else name


def link_of(cx: Unit, entity: Entity) -> str:
    if overlay := cx.program.overlays.get(entity):
        return overlay.link
    return entity.binding or f"{entity.name}#{path_of(entity.scope)}"


def is_restricted(entity: Entity) -> bool:
    """Whether the standard forbids any other name to reach its data."""
    return not entity.has("pointer", "target", "volatile")


def described(cx: Unit, symbol: Symbol, entity: Entity) -> Symbol:
    cx.program.entities[symbol.key] = entity
    symbol.restricted = form_of(cx, entity).is_indirect and is_restricted(entity)
    return symbol


def bounds_name(entity: Entity) -> str:
    return BOUNDS_OF + entity.name


def _global(cx: Unit, entity: Entity, link: str, name: str, type: DataType) -> Symbol:
    symbol = cx.image.symbol(link, name, type, entity.position)
    symbol.attributes |= entity.attributes & _SHARED_ATTRIBUTES
    cx.program.globals[symbol] = None
    return cx.lookup(symbol.key) or symbol


def data_symbol(cx: Unit, entity: Entity) -> Symbol:
    """A private copy may hide it."""
    if symbol := cx.lookup(entity):
        return symbol
    type = variable_type(cx, form_of(cx, entity))
    if entity.has(STATIC):
        return described(cx, _global(cx, entity, link_of(cx, entity), entity.name, type), entity)
    if cx.frame.kind != "scratch":
        raise invalid(f"'{entity.name}' cannot be used here.")
    return cx.new_symbol(entity.name, type)


def bounds_symbol(cx: Unit, entity: Entity) -> Symbol | None:
    if not (form := form_of(cx, entity)).has_bounds:
        return None
    name, type = bounds_name(entity), bounds_type(form)
    if not (symbol := cx.lookup((entity, BOUNDS))) and entity.has(STATIC):
        symbol = _global(cx, entity, f"{link_of(cx, entity)} bounds", name, type)
    symbol = symbol or cx.new_symbol(name, type)
    symbol.attributes.add(BOUNDS)
    return symbol


def place_of(cx: Unit, bounds: Symbol | None) -> Place | None:
    return places.of_symbol(cx, bounds) if bounds else None


def storage_of(cx: Unit, entity: Entity) -> VariableStorage:
    data, bounds = places.of_symbol(cx, data_symbol(cx, entity)), bounds_symbol(cx, entity)
    if (overlay := cx.program.overlays.get(entity)) and overlay.is_shared:
        member = Member(variable_type(cx, form_of(cx, entity)), overlay.offset)
        data = replace(places.part(cx, data, member, entity.name), in_union=True)
    return VariableStorage(entity, data, place_of(cx, bounds))


def component(cx: Unit, whole: Scalar, name: str, text: str) -> VariableStorage:
    if not (found := components(cx, whole.type).get(name)):
        raise invalid(f"A value of {whole.type} has no component '{name}'.")
    assert whole.place
    bounds = places.part(cx, whole.place, found.bounds, BOUNDS_OF + text) if found.bounds else None
    return VariableStorage(found.entity, places.part(cx, whole.place, found.data, text), bounds)


# Bounds


def word(cx: Unit, bounds: Place | None, axis: int, which: int = 0) -> Place:
    """A string's length follows the last axis."""
    assert bounds
    return places.part(cx, bounds, Member(LONG, 8 * (3 * axis + which)))


def read_word(cx: Unit, bounds: Place | None, axis: int, which: int = 0) -> Expr:
    return places.load(cx, word(cx, bounds, axis, which), is_copied=True).expr


def describe(cx: Unit, bounds: Place | None, operand: Operand) -> None:
    """Writes an operand's bounds and length, which may have been read from the same place."""
    if not bounds:
        return
    words = []
    if isinstance(operand, Array):
        assert operand.strides
        words = [
            x
            for own in zip(operand.firsts, operand.extents, operand.strides, strict=True)
            for x in own
        ]
    words = [cx.pinned(x) for x in (*words, operand.length)]
    for number, value in enumerate(words[: (fixed_size(bounds.type) or 0) // 8]):
        places.store(cx, word(cx, bounds, 0, number), Value(LONG, value))


def pointer_in(cx: Unit, storage: VariableStorage) -> Expr:
    """The pointer to a variable's data."""
    if not form_of(cx, storage.entity).is_indirect:
        return storage.data.pointer
    found = places.load(cx, storage.data, is_copied=True).expr
    if isinstance(found, Load) and not storage.data.symbol and is_restricted(storage.entity):
        cx.image.origins.restricted[found.site] = (
            f"{storage.entity.scope.name}%{storage.entity.name}"
        )
    return found


def _has_unit_stride(cx: Unit, entity: Entity) -> bool:
    if entity.has("pointer"):
        return (form_of(cx, entity).type, entity.rank) not in cx.program.strided_pointers
    return entity.scope not in cx.strided


def operand_of(cx: Unit, storage: VariableStorage, use: VariablePart | None = None) -> Operand:
    """`use` leads to the variable, or to the component."""
    entity, form = storage.entity, form_of(cx, storage.entity)

    def figure(fixed: int | None, axis: int, which: int = 0) -> Expr:
        return read_word(cx, storage.bounds, axis, which) if fixed is None else integer(fixed)

    use = use or VariablePart(entity)
    use = replace(use, followed=len(use.path)) if entity.has("pointer") else use
    type, length = element_type(cx, form.type, form.length), figure(form.length, entity.rank)
    first = replace(storage.data, type=type)
    if form.is_indirect:
        first = Place(type, pointer_in(cx, storage), storage.data.text)
    if not entity.rank:
        return Scalar(form.type, (), first, length, None, None, storage, (use,), True)
    lowers = tuple(figure(x, axis, LOWER) for axis, x in enumerate(form.lowers))
    extents = tuple(figure(x, axis, EXTENT) for axis, x in enumerate(form.extents))
    strides = None
    if (entity.has("pointer") or entity.is_assumed_shape) and not entity.has("contiguous"):
        strides = tuple(figure(None, axis, STRIDE) for axis in range(entity.rank))
        if _has_unit_stride(cx, entity):
            strides = arrays.element_bytes(cx, form.type, length), *strides[1:]
    axes = (Axis(lower, ONE, extent) for lower, extent in zip(lowers, extents, strict=True))
    like = replace(
        arrays.blank(form.type, extents, length),
        lowers=lowers,
        strides=strides,
        storage=storage,
        uses=(replace(use, path=(*use.path, *axes)),),
        is_variable=True,
    )
    return arrays.in_memory(cx, like, first)


def variable(cx: Unit, entity: Entity) -> Operand:
    return operand_of(cx, storage_of(cx, entity))


def parts_of(cx: Unit, whole: Scalar) -> list[Operand]:
    """The components of a structure in memory."""
    cx.step()
    assert whole.place
    names, text = components(cx, whole.type), whole.place.text
    return [operand_of(cx, component(cx, whole, name, f"{text}%{name}")) for name in names]
