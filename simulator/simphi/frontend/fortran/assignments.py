"""Translates intrinsic assignments: of numbers, strings, structures and arrays."""

from dataclasses import replace

from simphi.frontend.directives.language import NO_HINTS
from simphi.frontend.fortran import arrays, lifetimes, overlap, scalars, storage, strings
from simphi.frontend.fortran.designators import OPEN_END, anchored
from simphi.frontend.fortran.forms import components, form_of, owns_memory
from simphi.frontend.fortran.problems import invalid
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import (
    CHARACTER,
    NULL,
    Array,
    Indices,
    Operand,
    Scalar,
    VariableStorage,
)
from simphi.frontend.lowering import places
from simphi.ir.build import TRUE
from simphi.ir.failures import Failure
from simphi.ir.nodes import Directives


def assign(cx: Unit, target: Operand, value: Operand, hints: Directives = NO_HINTS) -> None:
    """An allocatable target gets the value's shape first. `hints` are for an array's loops."""
    if isinstance(value, Array) and value.rank != target.rank:
        raise invalid(f"An array of rank {value.rank} cannot be assigned to rank {target.rank}.")
    if (own := target.storage) and own.entity.has("allocatable") and value.rank == target.rank:
        value = _reallocated(cx, own, target, value)
    elif own and own.entity.is_dynamic and target.rank:
        cx.require(lifetimes.is_allocated(cx, own), Failure.UNALLOCATED)
    if isinstance(target, Array):
        assign_elements(cx, target, value, hints=hints)
    else:
        assert isinstance(value, Scalar)
        store(cx, target, value)


def _reallocated(cx: Unit, own: VariableStorage, target: Operand, value: Operand) -> Operand:
    """Reallocates an assignment's target if it must, and returns the value.

    The value is copied first if it may lie in what is released.
    """
    pairs = []
    if isinstance(target, Array) and isinstance(value, Array):
        pairs = list(zip(target.extents, value.extents, strict=True))
    pairs += [(target.length, value.length)] * (form_of(cx, own.entity).length is None)
    is_itself = any(use == target.uses[0] for use in value.uses)
    if is_itself and target.type != CHARACTER:
        return value
    if overlap.meets(cx, target.uses[0], value.uses):
        value = copied(cx, value)
        return _reallocated(cx, own, target, value)
    fits = cx.all_of([lifetimes.is_allocated(cx, own), *(cx.op("eq", a, b) for a, b in pairs)])
    with cx.only_if(cx.op("not", fits)):
        lifetimes.deallocate(cx, own)
        lifetimes.allocate_like(cx, own, value)
    return value


def store(cx: Unit, target: Scalar, value: Scalar) -> None:
    if target.type == CHARACTER:
        strings.store(cx, target, value)
    elif target.type.has_parts:
        scalars.store(cx, target, value)
    elif value.type != target.type:
        raise invalid(f"A value of {value.type} cannot be assigned to {target.type}.")
    elif value.fields is not None and _reads(cx, value, target):
        _copy_structure(cx, target, copied_scalar(cx, value))
    elif value.fields is not None:
        fields = [value.fields[name] for name in components(cx, target.type)]
        for part, field in zip(storage.parts_of(cx, target), fields, strict=True):
            _assign_component(cx, part, field)
    else:
        _copy_structure(cx, target, value)


def _reads(cx: Unit, structure: Scalar, target: Scalar) -> bool:
    """Whether a pointer or an allocatable of a constructor may lie in the target."""
    if not (target.uses and structure.fields):
        return False
    own, fields = target.uses[0], structure.fields.values()
    read = [use for x in fields for use in x.uses]
    is_nested = any(isinstance(x, Scalar) and _reads(cx, x, target) for x in fields)
    return is_nested or any(x.entity is own.entity for x in read) or overlap.meets(cx, own, read)


def _copy_structure(cx: Unit, target: Scalar, value: Scalar) -> None:
    assert target.place and value.place
    if not owns_memory(cx, target.type):
        for place in () if places.few_scalars(target.place.type) else (target.place, value.place):
            scalars.check_subscripts(cx, place)
        places.copy(cx, target.place, value.place)
        return
    target, value = anchored(cx, target), anchored(cx, value)  # as in `node = node%next`
    assert target.place and value.place
    with cx.only_if(cx.op("ne", target.place.pointer, value.place.pointer)):
        for part, own in zip(*(storage.parts_of(cx, x) for x in (target, value)), strict=True):
            _assign_component(cx, part, replace(own, uses=()))


def _assign_component(cx: Unit, part: Operand, value: Operand) -> None:
    own = part.storage
    assert own
    if own.entity.has("pointer"):
        lifetimes.point(cx, own, value)
        return
    if not own.entity.has("allocatable"):
        assign(cx, part, value)
        return
    lifetimes.deallocate(cx, own)
    if value.type != NULL:
        is_there = lifetimes.is_allocated(cx, value.storage) if value.storage else TRUE
        with cx.only_if(is_there), cx.full_expression():
            assign(cx, part, value)


def assign_elements(
    cx: Unit,
    target: Array,
    value: Operand,
    mask: Array | None = None,
    hints: Directives = NO_HINTS,
) -> None:
    """Under a `mask` that the assignment does not change."""
    extents = target.extents
    for other in (x for x in (value, mask) if isinstance(x, Array)):
        extents = arrays.agree(cx, extents, other.extents)
    if isinstance(value, Array) and value.fill:
        is_same = (value.type, value.length) == (target.type, target.length)
        is_free = not (mask or (target.uses and overlap.meets(cx, target.uses[0], value.uses)))
        if is_same and is_free and arrays.is_packed(cx, target) == TRUE:
            arrays.check_ends(cx, target)
            value.fill(target)
            return
        value = ready(cx, value)
    value = arrays.invariant(cx, value)
    backwards = overlap.backward_axes(cx, target.uses[0], value.uses) if target.uses else set()
    if backwards is None or (
        hints.parallel and overlap.meets(cx, target.uses[0], value.uses, False)
    ):
        if value.rank:
            message = "The right side may overlap the left, so it goes through a temporary array."
            cx.note("array-temporary", message)
        value, backwards = copied(cx, value, mask), set()

    def one(indices: Indices) -> None:
        with (
            cx.only_if(scalars.truth(cx, mask.at(indices)) if mask else TRUE),
            cx.full_expression(),
        ):
            store(cx, target.at(indices), arrays.element_of(value, indices))

    arrays.each(cx, extents, one, replace(hints, sections=True), backwards)


def ready(cx: Unit, operand: Array) -> Array:
    """An array that is computed whole gets a temporary one."""
    if not operand.fill:
        return operand
    found = arrays.temporary(cx, operand.type, operand.extents, operand.length)
    operand.fill(found := lifetimes.owned(cx, found))
    return found


def copied(cx: Unit, value: Operand, mask: Array | None = None) -> Operand:
    """A copy of the value, in a temporary of its own."""
    if isinstance(value, Array):
        return copied_array(cx, value, mask)
    return copied_scalar(cx, value)


def copied_array(cx: Unit, value: Array, mask: Array | None = None) -> Array:
    found = lifetimes.owned(cx, arrays.temporary(cx, value.type, value.extents, value.length))
    assign_elements(cx, replace(found, extents=value.extents), value, mask)
    return found


def copied_scalar(cx: Unit, value: Scalar) -> Scalar:
    is_text = value.type == CHARACTER
    found = strings.temporary(cx, value.length) if is_text else lifetimes.new_scalar(cx, value)
    store(cx, found, scalars.held(cx, value, is_copied=True))
    return found


def in_memory(cx: Unit, value: Scalar) -> Scalar:
    if value.type == CHARACTER:
        return replace(value, place=strings.place_of(cx, value), text=None)
    return value if value.place else copied_scalar(cx, value)


def packed(cx: Unit, value: Array) -> Array:
    """The array with its elements side by side, for reading. It is copied if they may not be."""
    return value if arrays.is_packed(cx, value) == TRUE else copied_array(cx, value)


def with_values(cx: Unit, operand: Operand) -> Operand:
    """Checks that an operand whose elements are about to be read has some, and returns it."""
    if isinstance(operand, Scalar):
        return operand
    if operand.storage and operand.storage.entity.is_dynamic:
        cx.require(lifetimes.is_allocated(cx, operand.storage), Failure.UNALLOCATED)
    if OPEN_END in operand.extents:
        raise invalid("The size of an assumed-size array is not known. Write a section of it.")
    return ready(cx, operand)
