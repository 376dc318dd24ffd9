"""Puts an intrinsic that loads, stores or prefetches into the table.

A load's stage gets what was loaded, and then the arguments. A store's stage gets the arguments, and
gives what to store. The stage that gives a mask for memory gets the arguments too, but may use only
masks, constants and the pointer.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from simphi.intrinsics.families import FamilyMember, IntrinsicTable, steps_of
from simphi.intrinsics.records import (
    Compute,
    Intrinsic,
    IntrinsicAccess,
    IntrinsicOperator,
    Lanes,
    Operand,
)
from simphi.ir.nodes import VectorAccess
from simphi.ir.types import Type

Shape = Callable[..., VectorAccess]  # from the constant arguments

_MEMORY_MASK = Operand("mask", "", Type.I64, Type.BOOL, 64)
_BYTES = Operand("vector", "", Type.V512, Type.U8, 0)  # as many as the access moves


def add_access(
    table: IntrinsicTable,
    member: FamilyMember,
    name: str,
    signature: str,
    shape: VectorAccess | Shape,
    compute: Compute | None = None,
    mask: Compute | None = None,
    steps: str = "",
    *,
    is_prefetch: bool = False,
    indices: int | None = None,
    scale: int | None = None,
    offset: int = 0,
) -> None:
    """One that returns nothing is a store. The last three parameters are `IntrinsicAccess`'s."""
    result, parameters = member.signature(signature)
    kind: Literal["load", "store", "prefetch"] = (
        "prefetch" if is_prefetch else "store" if result.kind == "void" else "load"
    )
    if kind == "store":
        parameters = tuple(
            x._replace(spelling=x.spelling.removeprefix("const ")) for x in parameters
        )
    pointer = [parameter.kind for parameter in parameters].index("pointer")
    shape_of = shape if callable(shape) else lambda *_: shape
    access = IntrinsicAccess(kind, pointer, shape_of, indices, scale, offset)

    stage = partial(
        IntrinsicOperator, element=member.element, lanes=member.lanes, name=name.split("_")[-2]
    )
    taken, given = ((_BYTES, *parameters), result) if kind == "load" else (parameters, _BYTES)
    in_registers = compute and stage(taken, given, compute, steps_of(steps))
    place = _place_of_mask(parameters, access)
    memory_mask = mask and stage(parameters, _MEMORY_MASK, mask, (), mask=place)
    extensions = member.extensions - {"knc"} if "maskz" in name else member.extensions
    table.add(Intrinsic(name, result, parameters, extensions, in_registers, access, memory_mask))


def _place_of_mask(parameters: tuple[Operand, ...], access: IntrinsicAccess) -> int | None:
    """Before AVX-512, a mask is the signs of the vector after the pointer or the indices."""
    kinds = [parameter.kind for parameter in parameters]
    if "mask" in kinds:
        return kinds.index("mask")
    is_wide = any(parameter.type is Type.V512 for parameter in parameters)
    return None if is_wide else (access.indices or access.pointer) + 1


def whole_vector(member: FamilyMember, is_aligned: bool = False, **more: Any) -> VectorAccess:
    return VectorAccess(member.element, member.lanes, member.bits // 8 if is_aligned else 1, **more)


def mask_among(*arguments: Any) -> Lanes:
    return next(x for x in arguments if getattr(x, "element", None) is Type.BOOL)


def as_loaded(found: Lanes, *_: Any) -> Lanes:
    return found


def merged(found: Lanes, source: Lanes, k: Lanes, *_: Any) -> Lanes:
    return k.where(found.view(source.element), source)


def repeated(member: FamilyMember, found: Lanes, *_: Any) -> Lanes:
    """What was loaded, again and again until the vector is full."""
    own = found.view(member.element)
    return own.pick([k % own.count for k in range(member.lanes)])
