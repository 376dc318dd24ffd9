"""Takes parts of operands: elements, sections, components and substrings."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from simphi.frontend.fortran import arrays, scalars, storage, strings
from simphi.frontend.fortran.problems import invalid
from simphi.frontend.fortran.syntax import Member, Node, Reference, Triplet, root_of, walk
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import (
    ONE,
    ZERO,
    Array,
    Axis,
    Indices,
    Operand,
    Scalar,
    VariableStorage,
    known,
    scattered,
)
from simphi.frontend.lowering import places
from simphi.frontend.lowering.types import LARGEST_OBJECT
from simphi.frontend.lowering.values import BOUNDS, integer
from simphi.ir.nodes import Expr
from simphi.ir.types import Type

OPEN_END = integer(LARGEST_OBJECT)  # the last extent of an assumed-size array


def trips(cx: Unit, start: Expr, stop: Expr, step: Expr) -> Expr:
    """The number of trips of a loop, or elements of a section, that includes its `stop`."""
    if step == ONE:
        count = stop if start == ONE else cx.op("add", cx.op("sub", stop, start), ONE)
        return cx.op("max", count, ZERO)
    beyond = cx.op("select", cx.op("lt", step, ZERO), integer(-1), ONE)
    return cx.op("trips", start, cx.op("add", stop, beyond), step)


def axis_of(cx: Unit, array: Array, axis: int, node: Triplet) -> Axis:
    lower, extent = array.firsts[axis], array.extents[axis]
    start, stop, step = (
        cx.settled(scalars.index_of(cx, x)) if x else None
        for x in (node.start, node.stop, node.step)
    )
    if not stop and extent == OPEN_END:
        raise invalid("The last upper bound of an assumed-size array is not known. Write it.")
    if not (start or stop or step):
        return Axis(lower, ONE, extent)
    stop = stop or cx.op("add", extent, cx.op("sub", lower, ONE))
    return Axis(start or lower, step or ONE, trips(cx, start or lower, stop, step or ONE))


def _subscript(cx: Unit, array: Array, axis: int, node: Node) -> Axis | Array:
    if isinstance(node, Triplet):
        return axis_of(cx, array, axis, node)
    if isinstance(found := cx.evaluated(node), Scalar):
        is_real = found.type.category == "real"  # as old programs have it
        return Axis(
            cx.cast(scalars.parts(cx, found)[0], Type.I64) if is_real else scalars.index(cx, found)
        )
    if found.rank > 1:
        raise invalid(f"The subscript {node} must have one dimension at most.")
    if {x.entity for x in found.uses} & {x.entity for x in array.uses[:1]}:  # as in `p(p) = q`
        cx.assign_value(copy := arrays.temporary(cx, found.type, found.extents), found)
        return copy
    return found


def subscripts(cx: Unit, array: Array, node: Reference) -> list[Axis | Array]:
    if len(node.arguments) != array.rank:
        count = len(node.arguments)
        raise invalid(
            f"{node.base} has the rank {array.rank}, so it cannot take {count} subscripts."
        )
    return [_subscript(cx, array, axis, x) for axis, x in enumerate(node.arguments)]


def offset(cx: Unit, index: Expr, lower: Expr) -> Expr:
    return ZERO if index == lower else cx.op("sub", index, lower)


def _is_inside(subscript: Axis | Array, lower: Expr, extent: Expr) -> bool:
    """Whether the source shows that it needs no check."""
    if not isinstance(subscript, Axis) or subscript == Axis(lower, ONE, extent):
        return isinstance(subscript, Axis)
    figures = subscript.start, subscript.step or ZERO, subscript.extent, lower, extent
    if len(numbers := [x for x in map(known, figures) if x is not None]) < len(figures):
        return False
    start, step, count, first, length = numbers
    return all(x in range(first, first + length) for x in (start, start + step * (count - 1)))


def subscripted(cx: Unit, array: Array, node: Reference) -> Operand:
    given, text = subscripts(cx, array, node), str(node)
    free = [x for x in given if isinstance(x, Array) or x.step]
    # A store to one component may change a subscript such as that of `a(a(1)%next)`.
    is_indirect = any(isinstance(x, Reference | Member) for x in walk(node.arguments))
    if free or (is_indirect and array.type.definition):
        given = [
            x._replace(start=cx.settled(x.start)) if isinstance(x, Axis) and not x.step else x
            for x in given
        ]
    vectors = [x for x in given if isinstance(x, Array)]
    steps = tuple(x if isinstance(x, Axis) else None for x in given)
    uses = tuple(replace(x, path=x.path[: -array.rank] + steps) for x in array.uses[:1])
    uses += scattered(*vectors)

    doubtful = [
        k for k, x in enumerate(given) if not _is_inside(x, array.firsts[k], array.extents[k])
    ]

    def at(indices: Indices) -> Scalar:
        pending, own = list(indices), []
        for subscript, lower in zip(given, array.firsts, strict=True):
            if isinstance(subscript, Array):
                own.append(offset(cx, scalars.index(cx, subscript.at([pending.pop(0)])), lower))
                continue
            moved = cx.op("mul", pending.pop(0), subscript.step) if subscript.step else ZERO
            own.append(cx.op("add", offset(cx, subscript.start, lower), moved))
        found = array.checked_at(own, doubtful) if array.checked_at else array.at(own)
        return replace(found, place=found.place and replace(found.place, text=text), uses=uses)

    if not free:
        return at([])
    strides = None
    if array.strides and not vectors:
        pairs = zip(given, array.strides, strict=True)
        strides = tuple(cx.op("mul", x.step, y) for x, y in pairs if isinstance(x, Axis) and x.step)
    extents = tuple(x.extents[0] if isinstance(x, Array) else x.extent for x in free)
    return Array(
        array.type, extents, at, array.length, None, strides, None, uses, array.is_variable
    )


def anchored(cx: Unit, variable: Scalar) -> Scalar:
    """It stays the same memory, whatever becomes of its subscripts and of the pointers to it."""
    assert variable.place
    pointer = cx.pinned(scalars.address(cx, variable.place))
    place = replace(variable.place, pointer=pointer, symbol=None, bounds=())
    return replace(variable, place=place, length=cx.pinned(variable.length), storage=None)


def anchored_array(cx: Unit, variable: Array) -> Array:
    """Fixes where an array with strides lies, so that later assignments cannot move it."""
    first = variable.first().place
    assert first and variable.strides
    like = replace(
        variable,
        extents=tuple(map(cx.pinned, variable.extents)),
        lowers=variable.lowers and tuple(map(cx.pinned, variable.lowers)),
        strides=tuple(map(cx.pinned, variable.strides)),
        length=cx.pinned(variable.length),
        storage=None,
    )
    first = replace(first, pointer=cx.pinned(first.pointer), symbol=None, bounds=())
    return arrays.in_memory(cx, like, first)


def for_each(cx: Unit, whole: Operand, select: Callable[[Scalar], Operand]) -> Operand:
    """A part of a scalar, or the same part of each element of an array."""
    if isinstance(whole, Scalar):
        return select(whole)

    def at(indices: Indices) -> Scalar:
        if isinstance(found := select(whole.at(indices)), Array):
            raise invalid("Only one part of a name may be an array. Give the others subscripts.")
        return replace(found, storage=None)

    found = arrays.computed(cx, whole.extents, at, whole)
    with cx.inside(cx.scratch()):
        uses = found.at([cx.variable(Type.I64) for _ in whole.extents]).uses
    return replace(found, strides=whole.strides, uses=uses, is_variable=whole.is_variable)


def listed_key(node: Member) -> tuple[str, Node, str]:
    """Under which an offload's clause has made a variable of a component."""
    return "listed", root_of(node), str(node)


def member(cx: Unit, whole: Scalar, node: Member) -> Operand:
    if whole.fields is not None and node.name in whole.fields:
        return whole.fields[node.name]
    if whole.type.category == "complex" and node.name in ("re", "im") and whole.place:
        return replace(
            whole,
            type=whole.type.part,
            place=scalars.places_of(cx, whole)[node.name == "im"],
            storage=None,
        )
    if not whole.place:
        raise invalid(f"A value of {whole.type} has no component '{node.name}'.")
    own = storage.component(cx, whole, node.name, str(node))
    use = whole.uses[0] if whole.uses else None
    found = storage.operand_of(cx, own, use and replace(use, path=(*use.path, node.name)))
    return replace(found, uses=found.uses + whole.uses[1:], is_variable=whole.is_variable)


def listed_member(cx: Unit, node: Member) -> Operand | None:
    """Inside an offload whose clauses name it."""
    frame = cx.frame
    while frame.parent and frame.kind != "offload":
        frame = frame.parent
    if frame.kind != "offload" or not (symbol := cx.lookup(key := listed_key(node))):
        return None
    bounds = cx.lookup((key, BOUNDS))
    data = places.of_symbol(cx, symbol)
    own = VariableStorage(cx.program.entities[key], data, storage.place_of(cx, bounds))
    return storage.operand_of(cx, own)


def substring(cx: Unit, text: Scalar, arguments: Sequence[Node], base: Node) -> Scalar:
    match arguments:
        case [Triplet(start, stop, None)]:
            return strings.substring(
                cx, text, *(scalars.index_of(cx, x) if x else None for x in (start, stop))
            )
    raise invalid(f"{base} is no array and no function.")
