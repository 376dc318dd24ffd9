"""Sets up, allocates, releases and points at objects, with the components that they own."""

from collections.abc import Sequence
from dataclasses import replace

from simphi.frontend.fortran import arrays, constants, scalars, storage
from simphi.frontend.fortran.forms import element_type, form_of, has_component, owns_memory
from simphi.frontend.fortran.problems import invalid
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import (
    NULL,
    ONE,
    ZERO,
    Array,
    Kind,
    Operand,
    Scalar,
    VariableStorage,
)
from simphi.frontend.lowering import places
from simphi.frontend.lowering.types import BYTES, LONG, VOID, fixed_size
from simphi.frontend.lowering.values import Value, integer
from simphi.ir.nodes import Const, Expr
from simphi.ir.types import Type

NOWHERE = Const(Type.POINTER, 0)


def is_allocated(cx: Unit, own: VariableStorage) -> Expr:
    return cx.is_set(storage.pointer_in(cx, own))


def set_pointer(cx: Unit, own: VariableStorage, pointer: Expr) -> None:
    places.store(cx, own.data, Value(own.data.type, pointer))


def nullify(cx: Unit, own: VariableStorage) -> None:
    """Its extents become 0, so that any subscript is out of bounds."""
    set_pointer(cx, own, NOWHERE)
    for number in range((fixed_size(own.bounds.type) or 0) // 8 if own.bounds else 0):
        places.store(cx, storage.word(cx, own.bounds, 0, number), Value(LONG, ZERO))


def set_up(cx: Unit, whole: Operand, with_defaults: bool = True) -> None:
    """Gives new structures their default values, and nothing in their pointers."""

    def one(structure: Scalar) -> None:
        for part in storage.parts_of(cx, structure):
            assert part.storage
            if (entity := part.storage.entity).is_dynamic:
                nullify(cx, part.storage)
            elif entity.initializer and with_defaults:
                set_up(cx, part, with_defaults=False)
                cx.assign_value(part, constants.named(cx, entity))
            else:
                set_up(cx, part, with_defaults)

    if has_component(cx, whole.type, lambda x: x.is_dynamic or (x.initializer and with_defaults)):
        arrays.for_elements(cx, whole, one)


def release_parts(cx: Unit, whole: Operand) -> None:
    """Deallocates the allocatable components of structures."""

    def one(structure: Scalar) -> None:
        for part in storage.parts_of(cx, structure):
            assert part.storage
            if part.storage.entity.has("allocatable"):
                deallocate(cx, part.storage)
            elif not part.storage.entity.has("pointer"):
                release_parts(cx, part)

    if owns_memory(cx, whole.type):
        arrays.for_elements(cx, whole, one)


def deallocate(cx: Unit, own: VariableStorage) -> None:
    """Frees an object and what it owns. It does nothing if the object is not allocated."""
    with cx.only_if(is_allocated(cx, own)):
        release_parts(cx, storage.operand_of(cx, own))
        cx.routine("free", VOID, storage.pointer_in(cx, own))
        nullify(cx, own)


def allocate(
    cx: Unit,
    own: VariableStorage,
    lowers: Sequence[Expr],
    extents: Sequence[Expr],
    length: Expr = ONE,
) -> None:
    """If there is no room, its pointer is null. `length` counts only if it is deferred."""
    entity, form = own.entity, form_of(cx, own.entity)
    length = cx.pinned(length) if form.length is None else integer(form.length)
    like = arrays.blank(form.type, [cx.pinned(x) for x in extents], length)
    each = arrays.element_bytes(cx, form.type, length)
    like = replace(
        like,
        lowers=tuple(map(cx.pinned, lowers)),
        strides=arrays.packed_strides(cx, each, like.extents),
    )
    bytes, align = arrays.size(cx, [*like.extents, each]), entity.align or cx.dialect.align
    if entity.has("fastmem"):
        pointer = cx.routine("__fortran_fast_memalign", BYTES, integer(align or 64), bytes)
    elif align:
        pointer = cx.routine("_mm_malloc", BYTES, bytes, integer(align))
    else:
        pointer = cx.routine("malloc", BYTES, bytes)
    set_pointer(cx, own, pointer)
    storage.describe(cx, own.bounds, like if extents else Scalar(form.type, length=length))
    with cx.only_if(cx.is_set(pointer)):
        set_up(cx, storage.operand_of(cx, own))


def allocate_like(cx: Unit, own: VariableStorage, model: Operand) -> None:
    shape = (model.firsts, model.extents) if isinstance(model, Array) else ((), ())
    allocate(cx, own, *shape, model.length)


class StridedPointer(Exception):
    """A pointer skips elements, so the program has to be translated again."""


def point(cx: Unit, own: VariableStorage, target: Operand) -> None:
    """A pointer assignment."""
    entity, form = own.entity, form_of(cx, own.entity)
    if target.type == NULL:
        nullify(cx, own)
        return
    if (target.type, target.rank) != (form.type, entity.rank):
        raise invalid(
            f"'{entity.name}' cannot point at a value of {target.type} and rank {target.rank}."
        )
    if isinstance(target, Scalar) and target.place:
        pointer = scalars.address(cx, target.place)
    elif isinstance(target, Array) and target.strides:
        arrays.check_ends(cx, target)
        pointer, key = arrays.start(cx, target), (form.type, entity.rank)
        has_gaps = target.strides[0] != arrays.element_bytes(cx, target.type, target.length)
        if has_gaps and key not in cx.program.strided_pointers and cx.frame.kind != "scratch":
            cx.program.strided_pointers.add(key)
            raise StridedPointer
    else:
        raise invalid(f"'{entity.name}' can point only at a variable, or at a section of one.")
    storage.describe(cx, own.bounds, target)
    set_pointer(cx, own, pointer)


def new_scalar(cx: Unit, like: Operand) -> Scalar:
    """A temporary that is no string. What it comes to own is released with the statement."""
    found = Scalar(like.type, place=places.temporary(cx, element_type(cx, like.type)))
    return owned(cx, found)


def owned(cx: Unit, temporary: Kind) -> Kind:
    set_up(cx, temporary, with_defaults=False)
    cx.frame.temporaries.append(lambda: release_parts(cx, temporary))
    return temporary
