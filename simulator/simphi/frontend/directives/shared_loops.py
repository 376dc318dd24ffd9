"""Translates loops whose iterations a team shares. Their trips must be known before they start."""

from dataclasses import dataclass
from functools import reduce

from simphi.frontend.directives import sharing
from simphi.frontend.directives.directive import Node
from simphi.frontend.directives.language import Language, LoopHeading
from simphi.frontend.lowering import operators, places
from simphi.frontend.lowering.problems import SourceError
from simphi.frontend.lowering.types import (
    LONG,
    Number,
    Pointer,
    Scalar,
    is_integer,
)
from simphi.frontend.lowering.values import Place, Symbol, Value, integer
from simphi.ir.nodes import Const, Directives, Expr, Loop, Op, Var
from simphi.ir.types import Type

FORM = (
    "A parallel loop must have the form `for (i = a; i < b; i += c)`, with an integer or pointer."
)


@dataclass(frozen=True)
class _Range:
    counter: Place
    start: Const | Var
    step: Const | Var
    trips: Const | Var


def _settled(cx: Language, value: Expr) -> Const | Var:
    return value if isinstance(value, Const) else cx.assign(cx.variable(value.type), value)


def _range(cx: Language, loop: LoopHeading, private: frozenset[Symbol]) -> _Range:
    """It makes the counter the thread's own, unless a clause has."""
    if loop.first is None:
        counter = places.of_symbol(cx, loop.counter())
    else:
        first, symbol = places.pinned(cx, cx.value(loop.first)), loop.counter()
        counter = (
            places.of_symbol(cx, symbol) if symbol in private else sharing.own_copy(cx, symbol)
        )
        places.store(cx, counter, first)
    if not (isinstance(counter.type, Pointer) or is_integer(counter.type)):
        raise SourceError(FORM)
    start = cx.cast(places.load(cx, counter).expr, Type.I64)
    step = cx.whole_number(loop.step, "A parallel loop's step") if loop.step else integer(1)
    step = cx.op("neg", step) if loop.is_down else step
    if isinstance(counter.type, Pointer):
        step = cx.op("mul", step, places.size_of(cx, counter.type.to))
    stop = _stop(cx, cx.value(loop.limit), loop.relation)
    start, step = _settled(cx, start), _settled(cx, step)
    return _Range(counter, start, step, _settled(cx, cx.op("trips", start, stop, step)))


def _stop(cx: Language, limit: Value, relation: str) -> Expr:
    if not isinstance(limit.type, Scalar):
        raise SourceError(FORM)
    bound = limit.expr
    if isinstance(limit.type, Number) and limit.type.ir.is_float:
        bound = cx.op("ceil" if relation in ("<", ">=") else "floor", bound)
    return cx.op("add", cx.cast(bound, Type.I64), integer({"<=": 1, ">=": -1}.get(relation, 0)))


def shared_loop(
    cx: Language,
    node: Node,
    directives: Directives,
    depth: int = 1,
    private: frozenset[Symbol] = frozenset(),
    ran_last: Var | None = None,
    linear: tuple[tuple[Place, Value, Value], ...] = (),
) -> None:
    """`depth` loops become one. `linear` has variables, with their first values and their steps."""
    loops = cx.loop_nest(node, depth)
    cx.position = loops[0].position
    with cx.scope():
        ranges = [_range(cx, loop, private) for loop in loops]
        index, only = cx.variable(Type.I64), ranges[0]
        start, step, trips = only.start, only.step, only.trips
        is_plain = depth == 1 and not (linear or ran_last)
        if not is_plain:
            product = reduce(lambda a, b: cx.op("mul", a, b), [r.trips for r in ranges[1:]], trips)  # type: ignore[arg-type, return-value]
            start, step, trips = integer(0), integer(1), _settled(cx, product)
        with cx.nested() as body, cx.closed():
            if is_plain:
                _set(cx, only.counter, index)
            else:
                _set_counters(cx, ranges, index)
            for target, first, each in linear:
                travelled = operators.binary(cx, "*", Value(LONG, index), each)
                places.store(cx, target, operators.binary(cx, "+", first, travelled))
            with cx.leavable("continue"):
                cx.emit(*cx.block(loops[-1].body))
            if ran_last:
                cx.assign(ran_last, cx.op("eq", index, cx.op("sub", trips, integer(1))))
        cx.emit(
            Loop(index, start, step, trips, tuple(body), directives, cx.frame.name, cx.position)
        )
        for each_range in ranges:
            travel = cx.op("mul", each_range.step, each_range.trips)
            _set(cx, each_range.counter, cx.op("add", each_range.start, travel))


def _set(cx: Language, counter: Place, value: Expr) -> None:
    assert isinstance(counter.type, Scalar)
    places.store(cx, counter, Value(counter.type, cx.cast(value, counter.type.ir)))


def _set_counters(cx: Language, ranges: list[_Range], index: Expr) -> None:
    """By division, as compilers do it."""
    for each in reversed(ranges):
        own = index
        if each is not ranges[0]:
            quotient = cx.pinned(Op(Type.I64, "quot", (index, each.trips), cx.position))
            own, index = cx.op("sub", index, cx.op("mul", quotient, each.trips)), quotient
        _set(cx, each.counter, cx.op("add", each.start, cx.op("mul", each.step, own)))
