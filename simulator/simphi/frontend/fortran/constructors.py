"""Translates the constructors of arrays and of structures.

`[(f(i), i = 1, n)]` stays a function of its index if `f` is pure. Any other array is filled into a
temporary one, unless all its elements are constants.
"""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial

from simphi.frontend.fortran import (
    arrays,
    assignments,
    constants,
    lifetimes,
    reach,
    scalars,
    syntax,
)
from simphi.frontend.fortran.designators import trips
from simphi.frontend.fortran.forms import (
    MOST_ELEMENTS,
    components,
    elements_of,
    folded,
    form_of,
    type_of,
)
from simphi.frontend.fortran.problems import invalid
from simphi.frontend.fortran.scopes import Entity, Scope
from simphi.frontend.fortran.syntax import Constructor, ImpliedDo, Node, Range
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import (
    CHARACTER,
    NULL,
    ONE,
    ZERO,
    Array,
    Axis,
    Data,
    Indices,
    Operand,
    Scalar,
    known,
    made,
)
from simphi.frontend.lowering.values import integer
from simphi.ir.nodes import Expr, Var
from simphi.ir.types import Type


def counter_of(cx: Unit, range: Range) -> Entity:
    entity = cx.names.find(range.counter.name)
    if (
        not isinstance(entity, Entity)
        or form_of(cx, entity).type.category != "integer"
        or entity.rank
    ):
        raise invalid(f"The counter '{range.counter}' must be an integer variable.")
    return entity


def axis_of(cx: Unit, range: Range) -> Axis:
    given = (range.start, range.stop, range.step)
    start, stop, step = (cx.settled(scalars.index_of(cx, x)) if x else ONE for x in given)
    return Axis(start, step, trips(cx, start, stop, step))


@contextmanager
def counting(cx: Unit, range: Range, axis: Axis, number: Expr) -> Iterator[None]:
    """Inside, the counter stands for its value in an iteration."""
    entity, value = (
        counter_of(cx, range),
        cx.op("add", axis.start, cx.op("mul", number, axis.step or ONE)),
    )
    type = form_of(cx, entity).type
    with cx.within(cx.names, {entity: made(type, cx.cast(value, type.ir))}):
        yield


def unrolled(
    cx: Unit, items: Sequence[Node], most: int = MOST_ELEMENTS
) -> Generator[Node | None, None, None]:
    """Each item, while the counters around it have their values.

    None stands for a nest of loops whose bounds are not fixed, or that has more than `most` trips.
    """
    for item in cx.uncounted(items):
        if not isinstance(item, ImpliedDo):
            yield item
            continue
        with cx.inside(cx.scratch()):
            axis = axis_of(cx, item.range)
        if (count := known(axis.extent)) is None or known(axis.start) is None or count > most:
            yield None
            continue
        for number in cx.uncounted(range(count)):
            with counting(cx, item.range, axis, integer(number)):
                yield from unrolled(cx, item.items, most // count)


def _constants(cx: Unit, items: Sequence[Node]) -> list[Scalar] | None:
    found: list[Scalar] = []
    with closing(unrolled(cx, items)) as pending:
        for item in pending:
            if item is None:
                return None
            value = folded(cx, item)
            own = elements_of(cx, value) if isinstance(value, Array) else [value]
            if own is None or not all(x.is_constant for x in own) or len(found) > MOST_ELEMENTS:
                return None
            found += own
    return found


def _sample(cx: Unit, item: Node) -> Operand:
    """For the type and rank of an item, or of the first one in its loop."""
    if isinstance(item, ImpliedDo):
        with counting(cx, item.range, Axis(cx.variable(Type.I64)), ZERO):
            return _sample(cx, item.items[0])
    return folded(cx, item)


def array(cx: Unit, node: Constructor) -> Array:
    sample = _sample(cx, node.items[0]) if node.items else None
    if not (type := type_of(cx, node.type) if node.type else sample.type if sample else None):
        raise invalid("An empty array needs its type, as in [integer ::].")
    type = cx.default_integer if type.category == "boz" else type
    length: Expr = ONE
    if type == CHARACTER and node.type:
        length = scalars.index_of(cx, node.type.length) if node.type.length else ONE
    elif type == CHARACTER and sample:
        length = sample.length if known(sample.length) else cx.evaluated(node.items[0]).length
    match node.items:
        case [ImpliedDo((item,), range)] if sample and not (sample.rank or node.type):
            if not isinstance(item, ImpliedDo) and reach.is_pure(cx, item):
                return _by_index(cx, item, range)
    if (size := known(length)) is not None and (found := _constants(cx, node.items)) is not None:
        if type == CHARACTER and not node.type:  # ifort fills them to the longest
            size = max((len(x.text or b"") for x in found), default=0)
        elements = [constants.fitted(cx, x, type, size) for x in found]
        return constants.constant_array(cx, type, [len(found)], elements, size)
    return _filled(cx, node.items, type, length)


def _by_index(cx: Unit, item: Node, range: Range) -> Array:
    axis, names, bound = axis_of(cx, range), cx.names, cx.bound

    def at(indices: Indices) -> Scalar:
        with cx.within(names, bound), counting(cx, range, axis, indices[0]):
            return cx.scalar(item)

    return replace(arrays.computed(cx, [axis.extent], at), uses=reach.of_expression(cx, item))


def _each_item(cx: Unit, items: Sequence[Node], action: Callable[[Node], None]) -> None:
    def iteration(loop: ImpliedDo, axis: Axis, indices: Indices) -> None:
        with counting(cx, loop.range, axis, indices[0]):
            _each_item(cx, loop.items, action)

    for item in items:
        if isinstance(item, ImpliedDo):
            axis = axis_of(cx, item.range)
            arrays.each(cx, [axis.extent], partial(iteration, item, axis))
        else:
            action(item)


def _count(cx: Unit, items: Sequence[Node], values: Mapping[Node, Operand]) -> Expr:
    """The number of elements in a constructor's items.

    Only loops whose size differs from trip to trip are run to find it.
    """
    total: Expr = ZERO
    for item in items:
        if isinstance(item, ImpliedDo):
            axis = axis_of(cx, item.range)
            with (
                cx.inside(cx.scratch()),
                counting(cx, item.range, Axis(cx.variable(Type.I64)), ZERO),
            ):
                each = _count(cx, item.items, {})
            if known(each) is not None:
                own = cx.op("mul", axis.extent, each)
            else:
                own = _summed(cx, item, axis)
        else:
            value = values.get(item) or (_sample(cx, item).rank and cx.evaluated(item))
            own = arrays.size(cx, value.extents) if isinstance(value, Array) else ONE
        total = cx.op("add", total, own)
    return total


def _summed(cx: Unit, loop: ImpliedDo, axis: Axis) -> Expr:
    total = cx.assign(cx.variable(Type.I64), ZERO)

    def add(indices: Indices) -> None:
        with counting(cx, loop.range, axis, indices[0]):
            cx.assign(total, cx.op("add", total, _count(cx, loop.items, {})))

    arrays.each(cx, [axis.extent], add)
    return total


def _filled(cx: Unit, items: Sequence[Node], type: Data, length: Expr) -> Array:
    values: dict[Node, Operand] = {
        x: arrays.invariant(cx, cx.evaluated(x)) for x in items if not isinstance(x, ImpliedDo)
    }
    found = lifetimes.owned(cx, arrays.temporary(cx, type, [_count(cx, items, values)], length))
    done: Expr = ZERO

    def put(value: Operand, start: Expr) -> Expr:
        extents = value.extents if isinstance(value, Array) else ()

        def one(indices: Indices) -> None:
            place = cx.op("add", start, arrays.position_in(cx, extents, indices))
            assignments.store(cx, found.at([place]), arrays.element_of(value, indices))

        arrays.each(cx, extents, one, arrays.INDEPENDENT)
        return cx.op("add", start, arrays.size(cx, extents))

    def put_next(cursor: Var, node: Node) -> None:
        cx.assign(cursor, put(cx.evaluated(node), cursor))

    for item in items:
        if item in values:
            done = cx.pinned(put(values[item], done))
            continue
        done = cursor = cx.assign(cx.variable(Type.I64), done)
        _each_item(cx, [item], partial(put_next, cursor))
    return found


def structure(cx: Unit, definition: Scope, arguments: Sequence[Node]) -> Scalar:
    type, fields = Data("type", definition=definition), dict[str, Operand]()
    known_parts = components(cx, type)
    for place, node in enumerate(arguments):
        name = (
            node.name
            if isinstance(node, syntax.Keyword)
            else [*known_parts, ""][min(place, len(known_parts))]
        )
        if name not in known_parts or name in fields:
            raise invalid(f"{type} has the components {', '.join(known_parts)}.")
        given = node.value if isinstance(node, syntax.Keyword) else node
        fields[name] = _field(cx, known_parts[name].entity, given)
    for name, (entity, _, _) in known_parts.items():
        if name not in fields and not (entity.initializer or entity.has("allocatable")):
            raise invalid(f"The component '{name}' of {type} needs a value.")
        if name not in fields:
            fields[name] = Scalar(NULL) if entity.is_dynamic else constants.named(cx, entity)
    return Scalar(type, fields=fields)


def _field(cx: Unit, entity: Entity, node: Node) -> Operand:
    """The value for a component, in a form that assigning the structure does not change."""
    value, form = (
        cx.designated(node) if entity.is_dynamic else cx.evaluated(node),
        form_of(cx, entity),
    )
    if entity.has("pointer") or value.type == NULL or (entity.is_dynamic and value.storage):
        return value
    if isinstance(value, Scalar):
        if value.is_constant:
            return constants.fitted(cx, value, form.type, form.length or known(value.length) or 0)
        if value.type.has_parts:
            return scalars.held(cx, scalars.converted(cx, value, form.type))
        return assignments.copied(cx, value) if value.uses else value
    if not value.fill and (elements := elements_of(cx, value)) is not None:
        extents = [known(x) or 0 for x in value.extents]
        return constants.constant_array(cx, value.type, extents, elements, known(value.length) or 0)
    return assignments.copied(cx, value)
