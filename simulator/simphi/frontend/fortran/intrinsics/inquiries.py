"""The functions that ask about a type, a shape or an association, and need no values."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from simphi.frontend.fortran import arrays, lifetimes, scalars, storage
from simphi.frontend.fortran.arguments import is_present
from simphi.frontend.fortran.constants import constant_array
from simphi.frontend.fortran.designators import OPEN_END
from simphi.frontend.fortran.intrinsics.table import (
    axis_number,
    count,
    intrinsic,
    single,
    typed,
    whole,
)
from simphi.frontend.fortran.problems import invalid
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import (
    INDEX,
    LOGICAL,
    NULL,
    ONE,
    ZERO,
    Array,
    Data,
    Operand,
    Scalar,
    VariableStorage,
    known,
    literal,
    made,
)
from simphi.frontend.lowering.values import integer
from simphi.ir import walk
from simphi.ir.failures import Failure
from simphi.ir.nodes import Expr
from simphi.ir.types import Type

inquiry = partial(intrinsic, sort="inquiry")

_RANGES = {"integer": {1: 2, 2: 4, 4: 9, 8: 18}, "real": {4: 37, 8: 307, 16: 4931}}
_PRECISIONS = {4: 6, 8: 15, 16: 33}


def picked(cx: Unit, values: Sequence[Expr], index: Expr) -> Expr:
    found = values[-1]
    for number in reversed(range(len(values) - 1)):
        found = cx.op("select", cx.op("eq", index, integer(number)), values[number], found)
    return found


def vector(cx: Unit, values: Sequence[Expr], kind: Operand | None = None) -> Array:
    """A few integers as an array."""
    type, values = typed(cx, "integer", kind), [cx.pinned(x) for x in values]
    if all(known(x) is not None for x in values):
        return constant_array(cx, type, [len(values)], [count(cx, x, kind) for x in values])
    return Array(
        type, (integer(len(values)),), lambda at: count(cx, picked(cx, values, at[0]), kind)
    )


def _by_dimension(
    cx: Unit, values: Sequence[Expr], dim: Operand | None, kind: Operand | None
) -> Operand:
    if dim and known(number := scalars.index(cx, single(dim))) is None:
        number = cx.pinned(cx.op("sub", number, ONE))
        cx.require(
            cx.op("lt", cx.cast(number, Type.U64), cx.cast(integer(len(values)), Type.U64)),
            Failure.CONFORMANCE,
        )
        return count(cx, picked(cx, values, number), kind)
    wanted = [values[axis_number(cx, dim, len(values))]] if dim else values
    if any(
        OPEN_END in walk.expressions(x) or (known(x) or 0) >= OPEN_END.value // 2 for x in wanted
    ):
        raise invalid("The last upper bound of an assumed-size array is not known.")
    return count(cx, wanted[0], kind) if dim else vector(cx, values, kind)


@inquiry("size", "array dim? kind?")
def _size(cx: Unit, array: Operand, dim: Operand | None, kind: Operand | None) -> Operand:
    if dim:
        return _by_dimension(cx, whole(array).extents, dim, kind)
    return _by_dimension(cx, [arrays.size(cx, whole(array).extents)], literal(INDEX, 1), kind)


@inquiry("shape", "source kind?")
def _shape(cx: Unit, source: Operand, kind: Operand | None) -> Operand:
    return _by_dimension(cx, source.extents if isinstance(source, Array) else (), None, kind)


def _bound(
    is_upper: bool, cx: Unit, given: Operand, dim: Operand | None, kind: Operand | None
) -> Operand:
    """An empty dimension runs from 1 to 0."""
    array, found = whole(given), []
    for lower, extent in zip(array.firsts, array.extents, strict=True):
        first = lower if lower == ONE else cx.op("select", cx.op("gt", extent, ZERO), lower, ONE)
        found.append(cx.op("add", extent, cx.op("sub", first, ONE)) if is_upper else first)
    return _by_dimension(cx, found, dim, kind)


inquiry("lbound", "array dim? kind?")(partial(_bound, False))
inquiry("ubound", "array dim? kind?")(partial(_bound, True))
inquiry("rank", "a")(lambda cx, a: count(cx, integer(a.rank)))
inquiry("is_contiguous", "array")(lambda cx, a: made(LOGICAL, arrays.is_packed(cx, whole(a))))
inquiry("null", "mold?")(lambda cx, mold: Scalar(NULL))


def _with(attribute: str, operand: Operand) -> VariableStorage:
    if not (operand.storage and operand.storage.entity.has(attribute)):
        raise invalid(f"This argument must have the attribute `{attribute}`.")
    return operand.storage


inquiry("allocated", "array")(
    lambda cx, a: made(LOGICAL, lifetimes.is_allocated(cx, _with("allocatable", a)))
)


@inquiry("present", "a")
def _present(cx: Unit, a: Operand) -> Scalar:
    _with("optional", a)
    return made(LOGICAL, is_present(cx, a))


@inquiry("associated", "pointer target?")
def _associated(cx: Unit, pointer: Operand, target: Operand | None) -> Scalar:
    own = _with("pointer", pointer)
    tests = [lifetimes.is_allocated(cx, own)]
    if target:
        tests.append(cx.op("eq", storage.pointer_in(cx, own), location(cx, target)))
    if isinstance(pointer, Array) and isinstance(target, Array):
        pairs = zip(
            (*pointer.extents, *(pointer.strides or ())),
            (*target.extents, *(target.strides or ())),
            strict=False,
        )
        tests += (cx.op("eq", *pair) for pair in pairs)
        tests.append(cx.op("gt", arrays.size(cx, pointer.extents), ZERO))
    return made(LOGICAL, cx.all_of(tests))


def location(cx: Unit, operand: Operand) -> Expr:
    if isinstance(operand, Array) and operand.strides:
        return arrays.start(cx, operand)
    if isinstance(operand, Scalar) and operand.place:
        return scalars.address(cx, operand.place)
    raise invalid("This argument must be a variable.")


def byte_count(cx: Unit, operand: Operand) -> Expr:
    extents = operand.extents if isinstance(operand, Array) else ()
    return arrays.size(cx, [*extents, arrays.element_bytes(cx, operand.type, operand.length)])


inquiry("loc", "x")(lambda cx, x: made(INDEX, cx.cast(location(cx, x), Type.I64)))
inquiry("sizeof c_sizeof", "x")(lambda cx, x: made(INDEX, byte_count(cx, x)))


@inquiry("storage_size", "a kind?")
def _storage_size(cx: Unit, a: Operand, kind: Operand | None) -> Scalar:
    return count(cx, cx.op("mul", arrays.element_bytes(cx, a.type, a.length), integer(8)), kind)


# The models of numbers


def _model(type: Data) -> dict[str, float]:
    own = {"kind": type.kind}
    if type.category == "integer":
        bits, range = 8 * type.kind, _RANGES["integer"][type.kind]
        return {
            **own,
            "huge": type.ir.values[-1],
            "digits": bits - 1,
            "bit_size": bits,
            "radix": 2,
            "range": range,
        }
    if type.category not in ("real", "complex"):
        return {**own}
    real = np.finfo(type.ir.dtype)
    return {
        **{"huge": float(real.max), "tiny": float(real.tiny), "epsilon": float(real.eps), **own},
        **{"digits": real.nmant + 1, "maxexponent": real.maxexp, "minexponent": real.minexp + 1},
        **{"radix": 2, "precision": _PRECISIONS[type.kind], "range": _RANGES["real"][type.kind]},
    }


def _of_model(name: str, cx: Unit, x: Operand) -> Scalar:
    if name not in (model := _model(x.type)):
        raise invalid(f"{name} does not apply to {x.type}.")
    is_alike = name in ("huge", "tiny", "epsilon", "bit_size")
    return literal(x.type.part if is_alike else cx.default_integer, model[name])


for _name in _model(Data("real", 4)) | _model(INDEX):
    inquiry(_name, "i" if _name == "bit_size" else "x")(partial(_of_model, _name))


def _least_kind(cx: Unit, table: dict[int, int], wanted: Operand | None, none: int) -> Expr:
    figure = scalars.index(cx, single(wanted)) if wanted else ZERO
    found: Expr = integer(none)
    for kind, most in reversed(table.items()):
        found = cx.op("select", cx.op("le", figure, integer(most)), integer(kind), found)
    return found


inquiry("selected_int_kind", "r")(
    lambda cx, r: count(cx, _least_kind(cx, _RANGES["integer"], r, -1))
)


@inquiry("selected_real_kind", "p? r?")
def _selected_real_kind(cx: Unit, p: Operand | None, r: Operand | None) -> Scalar:
    a, b = _least_kind(cx, _PRECISIONS, p, -1), _least_kind(cx, _RANGES["real"], r, -2)
    lacks = cx.op("add", cx.op("min", a, ZERO), cx.op("min", b, ZERO))
    return count(cx, cx.op("select", cx.op("lt", lacks, ZERO), lacks, cx.op("max", a, b)))
