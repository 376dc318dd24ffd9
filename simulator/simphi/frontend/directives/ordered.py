"""Translates `ordered`: a block that iterations run in their order, or dependences between them.

The runtime is told of each iteration's start. For a dependence, it gets one key for the values of
all the counters.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from simphi.frontend.directives import sharing
from simphi.frontend.directives.directive import Directive, Node
from simphi.frontend.directives.hints import positive
from simphi.frontend.directives.language import Language
from simphi.frontend.directives.shared_loops import Iterations, quotient
from simphi.frontend.lowering import conversions, places
from simphi.frontend.lowering.problems import Unsupported, bad_pragma
from simphi.frontend.lowering.types import VOID
from simphi.frontend.lowering.values import Doacross, integer
from simphi.ir.nodes import Expr

_RADIX = 1_000_003


def next_iteration(cx: Language, number: Expr) -> None:
    cx.routine("__next_iteration", VOID, number)


@contextmanager
def loop(cx: Language, node: Directive, statement: Node, whole: Iterations) -> Iterator[None]:
    if depth := positive(cx, node, "ordered"):
        if len(whole.ranges) > 1:
            raise Unsupported("ordered(n) is not supported together with collapse.")
        headings, outer = cx.loop_nest(statement, depth), whole.ranges[0]
        for inner in (x for x in headings[1:] if x.first is not None):
            sharing.own_copy(cx, inner.counter())
        cx.frame.doacross = Doacross(outer.start, outer.step, [x.name for x in headings])
    yield
    cx.frame.doacross = None
    if node.get("ordered"):
        next_iteration(cx, integer(-1))


def block(cx: Language, node: Directive) -> None:
    is_for_threads = node.get("threads") or not node.get("simd")
    if is_for_threads:
        cx.routine("__enter_ordered", VOID)
    cx.flush()
    with cx.closed():
        cx.emit(*cx.block(node.statement))
    if is_for_threads:
        cx.routine("__leave_ordered", VOID)


def dependences(cx: Language, node: Directive) -> None:
    if not (around := cx.frame.doacross):
        raise bad_pragma("`ordered depend` must stand in a loop with the clause ordered(n).")
    for clause in node.all("depend"):
        if clause.word == "source":
            counters = filter(None, map(cx.symbol_named, around.counters))
            values = (places.load(cx, places.of_symbol(cx, x)) for x in counters)
            cx.routine(
                "__source", VOID, _key(cx, [conversions.index(cx, x, "A counter") for x in values])
            )
        elif clause.word == "sink" and len(clause.items) == len(around.counters):
            wanted = [cx.pinned(cx.whole_number(item, "A sink")) for item in clause.items]
            number = quotient(cx, cx.op("sub", wanted[0], around.start), around.step)
            cx.routine("__sink", VOID, number, _key(cx, wanted))
        else:
            raise bad_pragma(
                f"Write depend(source), or depend(sink: ...) with {len(around.counters)} values."
            )


def _key(cx: Language, values: Sequence[Expr]) -> Expr:
    key = values[0]
    for value in values[1:]:
        key = cx.op("add", cx.op("mul", key, integer(_RADIX)), value)
    return key
