"""Emits the start of a scope: it receives the dummies, and makes the local variables.

A variable whose bounds name another is made after that one.
"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace

from simphi.frontend.fortran import (
    arrays,
    assignments,
    calls,
    lifetimes,
    reach,
    scalars,
    storage,
    syntax,
)
from simphi.frontend.fortran.arguments import is_by_value, takes_bounds, takes_length
from simphi.frontend.fortran.forms import bounds_type, element_type, form_of, spec_of, variable_type
from simphi.frontend.fortran.problems import unsupported
from simphi.frontend.fortran.scopes import Entity, Scope
from simphi.frontend.fortran.storage import EXTENT, STATIC, STRIDE
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import ZERO, Array, Scalar, VariableStorage, made
from simphi.frontend.lowering import places
from simphi.frontend.lowering.types import BYTES, DataType
from simphi.frontend.lowering.values import BOUNDS, Place, Symbol, Value
from simphi.ir.build import TRUE
from simphi.ir.nodes import Const, Expr, Var
from simphi.ir.types import Type


@dataclass
class Incoming:
    """The parameters of one dummy."""

    values: list[Var]  # its address or its value, and the address of any bounds
    length: Var | None


def incoming(cx: Unit, dummy: Entity) -> Incoming:
    if dummy.is_variable and is_by_value(cx, dummy):
        type = form_of(cx, dummy).type
        return Incoming(
            [cx.variable(type.ir, dummy.name) for _ in range(1 + (type != type.part))], None
        )
    is_in_place = dummy.is_variable and (dummy.is_dynamic or not form_of(cx, dummy).is_indirect)
    values = [cx.variable(Type.POINTER, "&" * is_in_place + dummy.name)]
    if dummy.is_variable and takes_bounds(cx, dummy):
        values.append(cx.variable(Type.POINTER, f"&{storage.bounds_name(dummy)}"))
    cx.image.origins.parameters.update(values)
    return Incoming(values, cx.variable(Type.I64) if takes_length(cx, dummy) else None)


def declare_all(cx: Unit, scope: Scope, given: Mapping[Entity, Incoming] | None = None) -> None:
    given, done = given or {}, set[Entity]()
    used = {name for own in scope.inner() for name in reach.used_names(own)}

    def declare(entity: Entity) -> None:
        done.add(entity)
        for name in syntax.names_in([entity.spec, entity.dimensions]):
            if (other := scope.entities.get(name)) and other not in done:
                declare(other)
        with cx.at(entity.position), cx.full_expression():
            if entity in given:
                _receive(cx, entity, given[entity], entity.name in used)
            elif (
                entity.is_variable
                and not entity.has(STATIC)
                and (entity.name in used or entity.is_result)
            ):
                _make(cx, entity)
        own = (cx.scopes[-1].get(key) for key in (entity, (entity, BOUNDS)))
        cx.hosted[entity] = [symbol for symbol in own if symbol]

    for entity in scope.entities.values():
        if entity not in done:
            declare(entity)


def _new(cx: Unit, entity: Entity) -> VariableStorage:
    """Declares the symbols of a new variable, which have no values yet."""
    form = form_of(cx, entity)
    symbol = places.new_variable(
        cx, entity.name, variable_type(cx, form), entity, entity.align or 1
    )
    storage.described(cx, cx.declare(symbol), entity)
    if form.has_bounds:
        cx.declare(
            places.new_variable(
                cx, storage.bounds_name(entity), bounds_type(form), (entity, BOUNDS)
            )
        )
    return storage.storage_of(cx, entity)


def _shape(cx: Unit, own: VariableStorage, like: Array) -> None:
    each = arrays.element_bytes(cx, like.type, like.length)
    like = replace(like, strides=like.strides or arrays.packed_strides(cx, each, like.extents))
    storage.describe(cx, own.bounds, like if like.rank else Scalar(like.type, length=like.length))


def give_room(cx: Unit, own: VariableStorage, like: Array) -> None:
    """Gives memory to an automatic variable, until its scope ends."""
    form = form_of(cx, own.entity)
    bytes = arrays.size(cx, [*like.extents, arrays.element_bytes(cx, like.type, like.length)])
    element = element_type(cx, form.type, form.length)
    lifetimes.set_pointer(
        cx, own, arrays.room(cx, element, bytes, own.entity.name, cx.frame.cleanups)
    )
    _shape(cx, own, replace(like, strides=None))


def begin_life(cx: Unit, own: VariableStorage, is_released: bool = True) -> None:
    """Gives it its defaults, and has what it owns released at the end of its scope."""
    if own.entity.is_dynamic:
        lifetimes.nullify(cx, own)
    else:
        lifetimes.set_up(cx, storage.operand_of(cx, own))
    if is_released and own.entity.has("allocatable"):
        cx.frame.cleanups.append(lambda: lifetimes.deallocate(cx, own))
    elif is_released and not own.entity.is_dynamic:
        cx.frame.cleanups.append(lambda: lifetimes.release_parts(cx, storage.operand_of(cx, own)))


def _make(cx: Unit, entity: Entity) -> None:
    own, form = _new(cx, entity), form_of(cx, entity)
    if not form.is_indirect:
        assert own.data.symbol
        places.leave_unset(cx, own.data.symbol)
    elif not entity.is_dynamic:
        give_room(cx, own, calls.declared_shape(cx, entity))
    begin_life(cx, own, entity.scope.kind != "program")


def in_place(cx: Unit, name: str, type: DataType, key: Hashable, pointer: Var) -> Symbol:
    """For a parameter that is the address of a variable, which nothing else there reaches."""
    symbol = cx.declare(Symbol(name, type, cx.position, pointer, key, cx.frame, escapes=True))
    cx.image.origins.restricted[pointer] = pointer.name
    return symbol


def describe_in_place(cx: Unit, symbol: Symbol, entity: Entity) -> None:
    storage.described(cx, symbol, entity)
    if form_of(cx, entity).is_indirect:
        cx.image.origins.variables[symbol.pointer] = symbol
    elif not storage.is_restricted(entity):
        del cx.image.origins.restricted[symbol.pointer]


def _receive(cx: Unit, dummy: Entity, given: Incoming, is_used: bool) -> None:
    first, *others = given.values
    if not dummy.is_variable:
        symbol = cx.declare(places.new_variable(cx, dummy.name, BYTES, dummy))
        places.store(cx, places.of_symbol(cx, symbol), Value(BYTES, first))
        return
    form = form_of(cx, dummy)
    is_there = cx.is_set(first) if dummy.has("optional") else TRUE
    is_number = form.type.has_parts and not (form.is_indirect or dummy.has("optional"))
    if is_by_value(cx, dummy):
        logical = (
            (cx.op("ne", first, Const(first.type, 0)),) if form.type.category == "logical" else None
        )
        scalars.store(cx, _scalar(cx, _new(cx, dummy)), made(form.type, *logical or given.values))
    elif is_number and dummy.has("intent(in)") and not dummy.has("target", "volatile"):
        original = Scalar(form.type, place=Place(variable_type(cx, form), first, dummy.name))
        if is_used:
            scalars.store(
                cx, _scalar(cx, _new(cx, dummy)), scalars.held(cx, original, is_copied=True)
            )
    elif form.is_indirect and not dummy.is_dynamic:
        lifetimes.set_pointer(cx, own := _new(cx, dummy), first)
        _shape(cx, own, _received_shape(cx, dummy, given, is_there))
    else:
        describe_in_place(
            cx, in_place(cx, dummy.name, variable_type(cx, form), dummy, first), dummy
        )
        for bounds in others:
            in_place(cx, storage.bounds_name(dummy), bounds_type(form), (dummy, BOUNDS), bounds)
    if dummy.has("value") and not is_by_value(cx, dummy):
        _copy_for_itself(cx, dummy)
    if (dummy.has("intent(out)") and not dummy.has("pointer")) or (
        dummy.is_result and not dummy.is_dynamic
    ):
        with cx.only_if(is_there):
            _reset(cx, storage.storage_of(cx, dummy))


def _scalar(cx: Unit, own: VariableStorage) -> Scalar:
    found = storage.operand_of(cx, own)
    assert isinstance(found, Scalar)
    return found


def _copy_for_itself(cx: Unit, dummy: Entity) -> None:
    if dummy.has("optional") or form_of(cx, dummy).is_indirect:
        raise unsupported(f"`value` on '{dummy.name}', which is optional, an array or a string,")
    original = storage.variable(cx, dummy)
    begin_life(cx, own := _new(cx, dummy))
    assignments.assign(cx, storage.operand_of(cx, own), original)


def _reset(cx: Unit, own: VariableStorage) -> None:
    """What an `intent(out)` dummy held is lost."""
    if own.entity.has("allocatable"):
        lifetimes.deallocate(cx, own)
        return
    if own.entity.has("intent(out)"):
        lifetimes.release_parts(cx, storage.operand_of(cx, own))
    lifetimes.set_up(cx, storage.operand_of(cx, own))


def _received_shape(cx: Unit, dummy: Entity, given: Incoming, is_there: Expr) -> Array:
    like = calls.declared_shape(cx, dummy)
    if given.length and spec_of(dummy).length == syntax.STAR:
        like = replace(like, length=given.length)
    if not dummy.is_assumed_shape:
        return like
    bounds = Place(bounds_type(form_of(cx, dummy)), given.values[1], storage.bounds_name(dummy))
    extents, strides = (
        [cx.assign(cx.variable(Type.I64), ZERO) for _ in like.extents] for _ in range(2)
    )
    with cx.only_if(is_there):
        for axis, pair in enumerate(zip(extents, strides, strict=True)):
            for variable, which in zip(pair, (EXTENT, STRIDE), strict=True):
                cx.assign(variable, storage.read_word(cx, bounds, axis, which))
    return replace(like, extents=tuple(extents), strides=tuple(strides))
