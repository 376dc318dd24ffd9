"""The functions that rearrange an array's elements. Most only map indices, and copy nothing."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from simphi.frontend.fortran import arrays, assignments, lifetimes, scalars, strings
from simphi.frontend.fortran.choices import chosen
from simphi.frontend.fortran.constants import encoded
from simphi.frontend.fortran.forms import element_type
from simphi.frontend.fortran.intrinsics.inquiries import byte_count, location
from simphi.frontend.fortran.intrinsics.reductions import counted
from simphi.frontend.fortran.intrinsics.table import axis_number, intrinsic, single, whole
from simphi.frontend.fortran.problems import invalid
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import (
    CHARACTER,
    ONE,
    ZERO,
    Array,
    Indices,
    Operand,
    Scalar,
    known,
    literal,
    string,
)
from simphi.frontend.lowering.types import BYTES
from simphi.frontend.lowering.values import Place, integer
from simphi.ir.build import TRUE
from simphi.ir.failures import Failure
from simphi.ir.nodes import Expr
from simphi.ir.types import Type


@intrinsic("transpose", "matrix")
def _transpose(cx: Unit, given: Operand) -> Array:
    matrix = whole(given, 2)
    return arrays.computed(cx, matrix.extents[::-1], lambda at: matrix.at(at[::-1]), matrix)


@intrinsic("spread", "source dim ncopies")
def _spread(cx: Unit, source: Operand, dim: Operand, copies: Operand) -> Array:
    source, axis = arrays.invariant(cx, source), axis_number(cx, dim, source.rank + 1)
    extents = list(source.extents if isinstance(source, Array) else ())
    extents.insert(axis, cx.op("max", cx.settled(scalars.index(cx, single(copies))), ZERO))
    return arrays.computed(
        cx, extents, lambda at: arrays.element_of(source, [*at[:axis], *at[axis + 1 :]]), source
    )


def _integers(cx: Unit, operand: Operand, what: str) -> list[Expr]:
    array = whole(operand, 1)
    if (length := known(array.extents[0])) is None or not 0 < length <= 15:
        raise invalid(f"{what} must have a constant size, of 1 to 15.")
    return [cx.settled(scalars.index(cx, array.at([integer(k)]))) for k in range(length)]


def _by_position(cx: Unit, array: Array) -> Callable[[Expr], Scalar]:
    """Its elements by their number, with no division if they lie side by side."""
    if array.rank > 1 and arrays.is_packed(cx, array) == TRUE:
        arrays.check_ends(cx, array)
        first = Place(
            element_type(cx, array.type, known(array.length)), arrays.start(cx, array), "the source"
        )
        array = arrays.in_memory(cx, arrays.blank(array.type, [ONE], array.length), first)
    return lambda position: array.at(arrays.indices_of(cx, array.extents, position))


@intrinsic("reshape", "source shape pad? order?")
def _reshape(
    cx: Unit, given: Operand, shape: Operand, pad: Operand | None, order: Operand | None
) -> Array:
    source, extents = whole(given), _integers(cx, shape, "A shape")
    axes = (
        [(known(x) or 0) - 1 for x in _integers(cx, order, "order")]
        if order
        else range(len(extents))
    )
    if sorted(axes) != [*range(len(extents))]:
        raise invalid("order must be a constant that lists each dimension once.")
    size, element = cx.pinned(arrays.size(cx, source.extents)), _by_position(cx, source)
    fits = [cx.op("ge", x, ZERO) for x in extents] + [
        cx.op("le", arrays.size(cx, extents), size)
    ] * (not pad)
    cx.require(cx.all_of(fits), Failure.CONFORMANCE)

    def at(indices: Indices) -> Scalar:
        position = arrays.position_in(cx, [extents[k] for k in axes], [indices[k] for k in axes])
        if not pad:
            return element(position)
        padding = whole(pad)
        rest = cx.op("mod", cx.op("sub", position, size), arrays.size(cx, padding.extents))
        return chosen(
            cx,
            cx.op("lt", position, size),
            lambda: element(position),
            lambda: padding.at(arrays.indices_of(cx, padding.extents, rest)),
        )

    return arrays.computed(cx, extents, at, source, pad)


def _shifted(
    cx: Unit, array: Array, shift: Operand, dim: Operand | None, boundary: Operand | None
) -> Array:
    """`eoshift` of an array, or `cshift` if there is no boundary."""
    axis = axis_number(cx, dim, array.rank) if dim else 0
    extent, shift = cx.settled(array.extents[axis]), arrays.invariant(cx, shift)
    for other in (x for x in (shift, boundary) if isinstance(x, Array)):
        arrays.agree(cx, [x for k, x in enumerate(array.extents) if k != axis], other.extents)

    def distance(others: Indices) -> Expr:
        found = scalars.index(cx, arrays.element_of(shift, others))
        return cx.pinned(found if boundary else cx.op("mod", found, cx.op("max", extent, ONE)))

    same = None if shift.rank else distance([])

    def at(indices: Indices) -> Scalar:
        others = [*indices[:axis], *indices[axis + 1 :]]
        index = cx.op("add", indices[axis], same or distance(others))

        def element(own: Expr) -> Scalar:
            return array.at([*indices[:axis], own, *indices[axis + 1 :]])

        def beyond() -> Scalar:
            return (
                arrays.element_of(boundary, others)
                if boundary
                else element(cx.op("sub", index, extent))
            )

        tests = [cx.op("ge", index, ZERO)] * bool(boundary) + [cx.op("lt", index, extent)]
        return chosen(cx, cx.all_of(tests), lambda: element(index), beyond)

    return arrays.computed(cx, array.extents, at, array, shift, boundary)


intrinsic("cshift", "array shift dim?")(
    lambda cx, array, shift, dim: _shifted(cx, whole(array), shift, dim, None)
)


@intrinsic("eoshift", "array shift boundary? dim?")
def _end_off(
    cx: Unit, array: Operand, shift: Operand, boundary: Operand | None, dim: Operand | None
) -> Array:
    if array.type == CHARACTER and not (boundary and boundary.rank):
        strings.store(
            cx, own := strings.temporary(cx, array.length), single(boundary or string(b" "))
        )
        boundary = own
    if not (boundary or array.type.has_parts):
        raise invalid(f"eoshift needs a boundary for {array.type}.")
    boundary = arrays.invariant(cx, boundary or literal(array.type, 0))
    return _shifted(cx, whole(array), shift, dim, boundary)


def _under_mask(cx: Unit, mask: Array, action: Callable[[Indices, Expr], None]) -> Expr:
    """Acts on each true element, with the number of those before it. It returns their count."""
    done = cx.assign(cx.variable(Type.I64), ZERO)

    def one(indices: Indices) -> None:
        with cx.only_if(scalars.truth(cx, mask.at(indices))), cx.full_expression():
            action(indices, done)
            cx.assign(done, cx.op("add", done, ONE))

    arrays.each(cx, mask.extents, one)
    return done


@intrinsic("pack", "array mask vector?")
def _pack(cx: Unit, given: Operand, chooses: Operand, vector: Operand | None) -> Array:
    array = whole(given)
    mask = whole(arrays.elementwise(cx, lambda _, own: own, array, chooses))
    size = whole(vector, 1).extents[0] if vector else scalars.index(cx, single(counted(cx, mask)))
    found = lifetimes.owned(cx, arrays.temporary(cx, array.type, [size], array.length))
    if vector:
        assignments.assign_elements(cx, found, vector)
    _under_mask(cx, mask, lambda at, k: assignments.store(cx, found.at([k]), array.at(at)))
    return found


@intrinsic("unpack", "vector mask field")
def _unpack(cx: Unit, given: Operand, chooses: Operand, field: Operand) -> Array:
    vector, mask = whole(given, 1), whole(chooses)
    found = lifetimes.owned(cx, arrays.temporary(cx, vector.type, mask.extents, vector.length))
    assignments.assign_elements(cx, found, field)
    _under_mask(cx, mask, lambda at, k: assignments.store(cx, found.at(at), vector.at([k])))
    return found


@intrinsic("transfer", "source mold size?", "inquiry")
def _transfer(cx: Unit, source: Operand, mold: Operand, size: Operand | None) -> Operand:
    source = assignments.with_values(cx, source)
    given, each = byte_count(cx, source), arrays.element_bytes(cx, mold.type, mold.length)
    if isinstance(source, Scalar) and source.is_constant and not (size or mold.rank):
        data, is_number = encoded(cx, source), mold.type.category in ("integer", "real")
        if is_number and len(data) >= mold.type.kind:
            return literal(
                mold.type, np.frombuffer(data[: mold.type.kind], mold.type.ir.dtype)[0].item()
            )
    count = (
        scalars.index(cx, single(size))
        if size
        else cx.op("trips", ZERO, given, each)
        if mold.rank
        else ONE
    )
    found = arrays.temporary(cx, mold.type, [count], mold.length)
    own = (
        assignments.packed(cx, source)
        if isinstance(source, Array)
        else assignments.in_memory(cx, source)
    )
    cx.routine(
        "memcpy",
        BYTES,
        arrays.start(cx, found),
        location(cx, own),
        cx.op("min", given, byte_count(cx, found)),
    )
    return found if size or mold.rank else replace(found.first(), is_variable=False)
