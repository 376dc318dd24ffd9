"""Translates OpenMP's data-sharing clauses: a thread's own copies, and how they go back."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from simphi.frontend.directives.directive import Directive
from simphi.frontend.directives.language import Language
from simphi.frontend.directives.reductions import ReductionItem
from simphi.frontend.lowering import places
from simphi.frontend.lowering.problems import SourceError, bad_pragma
from simphi.frontend.lowering.types import Signature
from simphi.frontend.lowering.values import THREAD_LOCAL, Place, Symbol
from simphi.ir.build import FALSE
from simphi.ir.constructs import BARRIER
from simphi.ir.nodes import Expr, If, Scope, Var
from simphi.ir.types import Type


def _hidden(cx: Language, symbol: Symbol) -> Symbol:
    """Hides a variable behind a new one."""
    if isinstance(symbol.type, Signature):
        raise SourceError(f"'{symbol.name}' is a function, and cannot be private.")
    copy = cx.declare(places.new_variable(cx, symbol.name, symbol.type, symbol.key))
    copy.restricted, copy.original = symbol.restricted, symbol
    return copy


def own_copy(cx: Language, symbol: Symbol) -> Place:
    """A private variable, which has no value yet."""
    place = places.of_symbol(cx, copy := _hidden(cx, symbol))
    if not cx.begin_life(place, None):
        places.leave_unset(cx, copy)
    return place


def first_private(cx: Language, symbol: Symbol) -> Symbol:
    original, copy = places.of_symbol(cx, symbol), _hidden(cx, symbol)
    own = places.of_symbol(cx, copy)
    if not cx.begin_life(own, original):
        places.copy(cx, own, original)
    return copy


def listed(cx: Language, node: Directive, *clauses: str) -> dict[Symbol, None]:
    return dict.fromkeys(cx.symbol(item) for item in node.items(*clauses))


def with_bounds(cx: Language, symbol: Symbol) -> list[Place]:
    """Where a variable is, and then where any bounds of it are."""
    return [places.of_symbol(cx, x) for x in (symbol, cx.bounds_of(symbol)) if x]


def take(cx: Language, symbol: Symbol, pointers: Iterable[Expr]) -> None:
    """Assigns another thread's copy, given the addresses of what `with_bounds` finds there."""
    own = with_bounds(cx, symbol)
    source, *bounds = (Place(x.type, at, x.text) for x, at in zip(own, pointers, strict=True))
    cx.take_from_thread(own[0], source, bounds[0] if bounds else None)


def private_counters(cx: Language, node: Directive) -> frozenset[Symbol]:
    """Under `privatized`: the copies that a loop may use as its counters."""
    return frozenset(listed(cx, node, "private", "lastprivate", "linear"))


@contextmanager
def runtime_work(cx: Language) -> Iterator[None]:
    with cx.nested() as block:
        yield
    if block:
        cx.emit(Scope(next(cx.numbers), tuple(block), cx.position, "combine"))


@contextmanager
def privatized(cx: Language, node: Directive, is_team: bool = False) -> Iterator[Var | None]:
    """It gives a flag to set if this thread's values are the last, if a clause needs that."""
    listed(cx, node, "shared")
    first, last = (
        listed(cx, node, "firstprivate", "linear"),
        listed(cx, node, "lastprivate", "linear"),
    )
    others = [s for s in listed(cx, node, "private", "lastprivate") if s not in first]
    reductions = [ReductionItem(cx, c, item) for c in node.all("reduction") for item in c.items]
    ran_last = cx.assign(cx.variable(Type.BOOL), FALSE) if last else None
    with cx.scope():
        for symbol in others:
            own_copy(cx, symbol)
        for symbol in first:
            first_private(cx, symbol)
        for reduction in reductions:
            reduction.begin(own_copy(cx, reduction.symbol))
        if is_team and first.keys() & last.keys():  # all read the original before one replaces it
            cx.service(BARRIER)
        copies = {symbol: cx.lookup(symbol.key) or symbol for symbol in last}
        yield ran_last
        with runtime_work(cx):
            for reduction in reductions:
                reduction.end()
            with cx.nested() as back:
                for symbol, own in copies.items():
                    cx.assign_object(places.of_symbol(cx, symbol), places.of_symbol(cx, own))
            if ran_last:
                cx.emit(If(ran_last, tuple(back), (), cx.position))


def check_default(cx: Language, node: Directive) -> None:
    """Call it at the end of a construct's outlined statement."""
    if not any(clause.word == "none" for clause in node.all("default")):
        return
    named = cx.names_in_clauses(node)
    in_memory = map(cx.image.origins.variables.get, cx.frame.addresses)
    for symbol in (*cx.frame.captured, *filter(None, in_memory)):
        is_inside = (
            symbol.position.file == node.position.file and symbol.position.line > node.position.line
        )
        is_given = symbol.is_const or {THREAD_LOCAL, "library"} & symbol.attributes or is_inside
        is_variable = symbol.name.isidentifier() and not isinstance(symbol.type, Signature)
        if is_variable and not is_given and symbol.name not in (*named, "this"):
            message = f"Under default(none), list '{symbol.name}' as shared or as private."
            cx.problems.add(bad_pragma(message), node.position)
