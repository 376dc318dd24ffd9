"""Translates loops whose iterations are handed out. Their trips must be known before they start.

A team's loop is left to the runtime to share. That of `distribute` or `taskloop` is cut into parts
here, and each part is a loop of its own.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from simphi.frontend.directives import sharing
from simphi.frontend.directives.directive import Node
from simphi.frontend.directives.language import THROUGH, Language, LoopHeading
from simphi.frontend.lowering import places
from simphi.frontend.lowering.problems import SourceError
from simphi.frontend.lowering.types import Number, Pointer, Scalar, is_integer
from simphi.frontend.lowering.values import Place, Symbol, Value, integer
from simphi.ir.nodes import Const, Directives, Expr, Loop, Op, Var
from simphi.ir.types import Type
from simphi.languages import worded

FORM = (
    "A parallel loop must have the form `for (i = a; i < b; i += c)`, with an integer or pointer."
)
_FORTRAN_FORM = "A parallel loop must have an integer counter."

Settled = Const | Var
Part = tuple[Settled, Settled]  # the number of its first iteration, and its trips


@dataclass(frozen=True)
class IterationRange:
    counter: Symbol
    start: Settled
    step: Settled
    trips: Settled


@dataclass(frozen=True)
class Iterations:
    """The iterations of one loop, or of several that are collapsed."""

    loops: Sequence[LoopHeading]
    ranges: Sequence[IterationRange]
    trips: Settled

    @property
    def values(self) -> list[Expr]:
        """What a function needs that runs some of them."""
        return [self.trips, *(x for r in self.ranges for x in (r.start, r.step, r.trips))]


def settled(cx: Language, value: Expr) -> Settled:
    return value if isinstance(value, Const) else cx.assign(cx.variable(value.type), value)


def quotient(cx: Language, a: Expr, b: Expr) -> Settled:
    return settled(cx, Op(Type.I64, "quot", (a, b), cx.position))


def iterations(cx: Language, node: Node, depth: int, private: frozenset[Symbol]) -> Iterations:
    """It makes the counters the thread's own in the current scope, unless they are `private`."""
    loops = cx.loop_nest(node, depth)
    cx.position = loops[0].position
    ranges = [_range(cx, loop, private) for loop in loops]
    trips = ranges[0].trips
    for inner in ranges[1:]:
        trips = settled(cx, cx.op("mul", trips, inner.trips))
    return Iterations(loops, ranges, trips)


def _range(cx: Language, loop: LoopHeading, private: frozenset[Symbol]) -> IterationRange:
    if loop.first is None:
        counter = places.of_symbol(cx, loop.counter())
    else:
        first, symbol = places.pinned(cx, cx.value(loop.first)), loop.counter()
        counter = (
            places.of_symbol(cx, symbol) if symbol in private else sharing.own_copy(cx, symbol)
        )
        places.store(cx, counter, first)
    if not (counter.symbol and (isinstance(counter.type, Pointer) or is_integer(counter.type))):
        raise SourceError(worded(cx.position.file, FORM, _FORTRAN_FORM))
    start = cx.cast(places.load(cx, counter).expr, Type.I64)
    step = cx.whole_number(loop.step, "A parallel loop's step") if loop.step else integer(1)
    step = cx.op("neg", step) if loop.is_down else step
    if isinstance(counter.type, Pointer):
        step = cx.op("mul", step, places.size_of(cx, counter.type.to))
    stop = _stop(cx, cx.value(loop.limit), loop.relation)
    start, step = settled(cx, start), settled(cx, step)
    if loop.relation == THROUGH:
        stop = cx.op("add", stop, cx.op("max", cx.op("min", step, integer(1)), integer(-1)))
    return IterationRange(
        counter.symbol, start, step, settled(cx, cx.op("trips", start, stop, step))
    )


def _stop(cx: Language, limit: Value, relation: str) -> Expr:
    if not isinstance(limit.type, Scalar):
        raise SourceError(worded(cx.position.file, FORM, _FORTRAN_FORM))
    bound = limit.expr
    if isinstance(limit.type, Number) and limit.type.ir.is_float:
        bound = cx.op("ceil" if relation in ("<", ">=") else "floor", bound)
    return cx.op("add", cx.cast(bound, Type.I64), integer({"<=": 1, ">=": -1}.get(relation, 0)))


def with_own_counters(cx: Language, whole: Iterations, private: frozenset[Symbol]) -> Iterations:
    """For a task, or a team, that runs a part of them."""

    def own(counter: Symbol) -> Symbol:
        if cx.lookup(counter.key) not in private:
            sharing.own_copy(cx, counter)
        return cx.lookup(counter.key) or counter

    return replace(whole, ranges=[replace(x, counter=own(x.counter)) for x in whole.ranges])


def emit(
    cx: Language,
    whole: Iterations,
    directives: Directives,
    part: Part | None = None,
    ran_last: Var | None = None,
    begin: Callable[[Var], None] | None = None,
) -> None:
    """`begin` starts each iteration, and is given its number."""
    ranges, index, (first, trips) = (
        whole.ranges,
        cx.variable(Type.I64),
        part or (integer(0), whole.trips),
    )
    is_plain = len(ranges) == 1 and not (begin or ran_last)
    start: Settled = first
    step: Settled = integer(1)
    if is_plain:
        step = ranges[0].step
        start = (
            settled(cx, cx.op("add", ranges[0].start, cx.op("mul", step, first)))
            if part
            else ranges[0].start
        )
    with cx.nested() as body, cx.closed():
        if is_plain:
            _set(cx, ranges[0].counter, index)
        else:
            _set_counters(cx, ranges, index)
        if begin:
            begin(index)
        with cx.leavable("continue"):
            cx.emit(*cx.block(whole.loops[-1].body))
        if ran_last:
            cx.assign(ran_last, cx.op("eq", index, cx.op("sub", whole.trips, integer(1))))
    cx.emit(Loop(index, start, step, trips, tuple(body), directives, cx.frame.name, cx.position))
    for each in ranges:
        _set(cx, each.counter, cx.op("add", each.start, cx.op("mul", each.step, each.trips)))


def shared_loop(cx: Language, node: Node, directives: Directives) -> None:
    with cx.scope():
        emit(cx, iterations(cx, node, 1, frozenset()), directives)


def each_part(
    cx: Language,
    trips: Expr,
    size: Expr,
    action: Callable[[Part], None],
    turn: tuple[Expr, Expr] = (integer(0), integer(1)),
) -> None:
    """Cuts so many trips into parts of a size, and acts on the k-th of each n: its `turn`."""
    size, index = settled(cx, cx.op("max", size, integer(1))), cx.variable(Type.I64)
    start, step = (settled(cx, cx.op("mul", size, x)) for x in turn)
    parts = settled(cx, cx.op("trips", start, trips, step))
    with cx.nested() as body:
        action((index, settled(cx, cx.op("min", size, cx.op("sub", trips, index)))))
    hints = Directives(simd=False)
    cx.emit(Loop(index, start, step, parts, tuple(body), hints, cx.frame.name, cx.position))


def even_size(cx: Language, trips: Expr, parts: Expr) -> Expr:
    return cx.op("trips", integer(0), trips, cx.op("max", parts, integer(1)))


def _set(cx: Language, counter: Symbol, value: Expr) -> None:
    assert isinstance(counter.type, Scalar)
    place: Place = places.of_symbol(cx, counter)
    places.store(cx, place, Value(counter.type, cx.cast(value, counter.type.ir)))


def _set_counters(cx: Language, ranges: Sequence[IterationRange], index: Expr) -> None:
    """Works out each collapsed loop's counter from `index` by division, as compilers do."""
    for each in reversed(ranges):
        own = index
        if each is not ranges[0]:
            outer = quotient(cx, index, each.trips)
            own, index = cx.op("sub", index, cx.op("mul", outer, each.trips)), outer
        _set(cx, each.counter, cx.op("add", each.start, cx.op("mul", each.step, own)))
