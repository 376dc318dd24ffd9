"""Makes arrays of memory and of functions of their indices, and emits the loops over them."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial, reduce

from simphi.frontend.directives.language import NO_HINTS
from simphi.frontend.directives.shared_loops import settled
from simphi.frontend.fortran import scalars
from simphi.frontend.fortran.forms import element_type
from simphi.frontend.fortran.problems import invalid
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import (
    CHARACTER,
    ONE,
    ZERO,
    Array,
    Data,
    Indices,
    Operand,
    Scalar,
    known,
    scattered,
)
from simphi.frontend.lowering import places, types
from simphi.frontend.lowering.types import BYTES, VOID, DataType
from simphi.frontend.lowering.values import Cleanup, Place, integer
from simphi.ir.build import TRUE
from simphi.ir.constructs import STACK
from simphi.ir.failures import Failure
from simphi.ir.nodes import Assign, Bound, Call, Const, Directives, Expr, If, Loop, Op
from simphi.ir.types import Type

INDEPENDENT = Directives(sections=True)
_MOST_ON_STACK = 2**16  # bytes of a temporary or an automatic array


def size(cx: Unit, extents: Sequence[Expr]) -> Expr:
    return reduce(partial(cx.op, "mul"), [ONE, *extents])


def element_bytes(cx: Unit, type: Data, length: Expr) -> Expr:
    return length if type == CHARACTER else places.size_of(cx, element_type(cx, type))


def packed_strides(cx: Unit, each: Expr, extents: Sequence[Expr]) -> tuple[Expr, ...]:
    strides = [each]
    for extent in extents[:-1]:
        strides.append(cx.op("mul", extent, strides[-1]))
    return tuple(strides)


def is_packed(cx: Unit, array: Array) -> Expr:
    """Whether its elements lie side by side, in their order."""
    if array.strides is None:
        return Const(Type.BOOL, False)
    wanted = packed_strides(cx, element_bytes(cx, array.type, array.length), array.extents)
    return cx.all_of(
        TRUE if own == other or extent == ONE else cx.op("eq", own, other)
        for own, other, extent in zip(array.strides, wanted, array.extents, strict=True)
    )


def _strides(cx: Unit, array: Array) -> tuple[Expr, ...]:
    each = element_bytes(cx, array.type, array.length)
    return array.strides or packed_strides(cx, each, array.extents)


def element(
    cx: Unit, like: Array, first: Place, indices: Indices, checked: Collection[int] = ()
) -> Scalar:
    """An element of an array that starts at a place.

    The run checks the indices of the `checked` axes.
    """
    cx.step()
    pointer, bounds, strides = first.pointer, first.bounds, _strides(cx, like)
    for axis in reversed(range(like.rank)):
        index, extent = indices[axis], like.extents[axis]
        if axis in checked and isinstance(index, Const) and isinstance(extent, Const):
            index = cx.assign(cx.variable(Type.I64), index)  # so that the array stays in memory
        offset = Op(Type.I64, "mul", (index, strides[axis]), cx.position)
        pointer = Op(Type.POINTER, "add", (pointer, offset), cx.position)
        if axis in checked:
            bound = Bound(0, like.firsts[axis], extent, (axis + 1) * (like.rank > 1))
            bounds = (*bounds, (offset, bound))
    place = replace(first, pointer=pointer, symbol=None, bounds=bounds)
    return Scalar(like.type, (), place, like.length, uses=like.uses, is_variable=True)


def in_memory(cx: Unit, like: Array, first: Place) -> Array:
    """An array `like` this one that starts at a place. It is packed unless that has strides."""
    at = partial(element, cx, like, first)
    return replace(like, at=at, checked_at=at, strides=_strides(cx, like))


def blank(type: Data, extents: Sequence[Expr], length: Expr = ONE) -> Array:
    """One with no elements yet."""

    def at(indices: Indices) -> Scalar:
        raise AssertionError("the array has not been computed")

    return Array(type, tuple(extents), at, length)


def start(cx: Unit, array: Array) -> Expr:
    """The address of its first element, which need not exist."""
    place = array.first().place
    assert place
    return cx.pinned(place.pointer)


def check_ends(cx: Unit, array: Array) -> None:
    """Checks the first and last subscripts of a section whose elements are used elsewhere."""
    if array.storage or not array.is_variable:
        return
    with cx.only_if(cx.all_of(cx.op("gt", x, ZERO) for x in array.extents)):
        for end in (array.first(), array.at([cx.op("sub", x, ONE) for x in array.extents])):
            assert end.place
            scalars.check_subscripts(cx, end.place)


def room(cx: Unit, element: DataType, bytes: Expr, name: str, ends: list[Cleanup]) -> Expr:
    """Memory that lasts until these cleanups: on the stack if it is small, or else on the heap."""
    if isinstance(bytes, Const) and bytes.value <= _MOST_ON_STACK:
        count = int(bytes.value) // (types.fixed_size(element) or 1)
        return places.temporary(cx, types.Array(element, max(count, 1)), name).pointer
    bytes, pointer = cx.pinned(bytes), cx.variable(Type.POINTER, f"&{name}")
    is_large = cx.op("gt", bytes, integer(_MOST_ON_STACK))
    with cx.nested() as on_heap:
        cx.emit(Assign(pointer, cx.routine("malloc", BYTES, bytes), cx.position))
    on_stack = Call(STACK, (cx.op("max", bytes, ONE),), pointer, cx.position)
    cx.emit(If(is_large, tuple(on_heap), (on_stack,), cx.position))
    cx.image.origins.fresh.add(pointer)

    def release() -> None:
        with cx.only_if(is_large):
            cx.routine("free", VOID, pointer)

    ends.append(release)
    return pointer


def temporary(cx: Unit, type: Data, extents: Sequence[Expr], length: Expr = ONE) -> Array:
    """Makes a temporary array, which lasts to the end of the statement."""
    like = blank(type, [cx.pinned(x) for x in extents], cx.pinned(length))
    own = element_type(cx, type, known(length))
    bytes = size(cx, [*like.extents, element_bytes(cx, type, like.length)])
    pointer = room(cx, own, bytes, "a temporary array", cx.frame.temporaries)
    return in_memory(cx, like, Place(own, pointer, "a temporary array"))


def each(
    cx: Unit,
    extents: Sequence[Expr],
    action: Callable[[Indices], None],
    hints: Directives = NO_HINTS,
    backwards: Collection[int] = (),
) -> None:
    """The first dimension is the innermost loop, and has the `hints`. Threads share the last."""
    trips = [settled(cx, extent) for extent in extents]

    def nest(indices: list[Expr]) -> None:
        if (axis := len(trips) - len(indices) - 1) < 0:
            with cx.full_expression():
                action(indices)
            return
        index = cx.variable(Type.I64)
        first = settled(cx, cx.op("sub", trips[axis], ONE)) if axis in backwards else ZERO
        with cx.nested() as body:
            nest([index, *indices])
        own = replace(NO_HINTS if axis else hints, parallel=hints.parallel and not indices)
        step = integer(-1) if axis in backwards else ONE
        cx.emit(Loop(index, first, step, trips[axis], tuple(body), own, cx.frame.name, cx.position))

    nest([])


def for_elements(cx: Unit, operand: Operand, action: Callable[[Scalar], None]) -> None:
    if isinstance(operand, Scalar):
        action(operand)
    else:
        each(cx, operand.extents, lambda indices: action(operand.at(indices)))


def agree(cx: Unit, extents: Sequence[Expr], others: Sequence[Expr]) -> tuple[Expr, ...]:
    """Checks that two shapes are the same, and gives the better known."""
    if len(extents) != len(others):
        raise invalid(f"An array of rank {len(extents)} does not fit one of rank {len(others)}.")
    pairs = list(zip(extents, others, strict=True))
    for a, b in pairs:
        if isinstance(a, Const) and isinstance(b, Const) and a != b:
            raise invalid(f"An extent of {a.value:,} does not fit one of {b.value:,}.")
    cx.require(cx.all_of(cx.op("eq", a, b) for a, b in pairs if a != b), Failure.CONFORMANCE)
    return tuple(b if isinstance(b, Const) else a for a, b in pairs)


def invariant(cx: Unit, operand: Operand) -> Operand:
    """A scalar among arrays is evaluated once, before their loops."""
    if isinstance(operand, Array) or operand.type.has_parts:
        return operand if isinstance(operand, Array) else scalars.held(cx, operand)
    return replace(operand, uses=scattered(operand))


def element_of(operand: Operand, indices: Indices) -> Scalar:
    return operand.at(indices) if isinstance(operand, Array) else operand


def computed(
    cx: Unit, extents: Sequence[Expr], at: Callable[[Indices], Scalar], *operands: Operand | None
) -> Array:
    """One whose elements come from those of the operands, in any order."""
    with cx.inside(cx.scratch()), cx.full_expression():
        sample = at([cx.variable(Type.I64) for _ in extents])
    length = sample.length
    if not isinstance(length, Const):
        lengths = (x.length for x in operands if x and x.length == length)
        length = next(lengths, None) or at([ZERO] * len(extents)).length
    return Array(sample.type, tuple(extents), at, length, uses=scattered(*operands))


def elementwise(cx: Unit, function: Callable[..., Scalar], *operands: Operand | None) -> Operand:
    """Applies a function of scalars. An operand is None if it is absent."""
    if not (shapes := [x.extents for x in operands if isinstance(x, Array)]):
        return function(*operands)
    given = [x and invariant(cx, x) for x in operands]
    extents = reduce(lambda a, b: agree(cx, a, b), shapes)

    def at(indices: Indices) -> Scalar:
        return function(*(x and element_of(x, indices) for x in given))

    uses = tuple(use for x in given if x for use in x.uses)
    return replace(computed(cx, extents, at, *given), uses=uses)


def position_in(cx: Unit, extents: Sequence[Expr], indices: Indices) -> Expr:
    """The number of an element, in the order of the array."""
    found: Expr = ZERO
    for extent, index in zip(reversed(extents), reversed(indices), strict=True):
        found = index if found == ZERO else cx.op("add", cx.op("mul", found, extent), index)
    return found


def indices_of(cx: Unit, extents: Sequence[Expr], position: Expr) -> list[Expr]:
    indices = []
    for extent in extents[:-1]:
        position = cx.pinned(position)
        indices.append(cx.op("rem", position, extent))
        position = cx.op("quot", position, extent)
    return [*indices, position]
