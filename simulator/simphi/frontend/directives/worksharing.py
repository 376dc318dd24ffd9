"""Translates the constructs that share work in a team: `for`, `sections`, `single` and `master`."""

from dataclasses import replace
from itertools import chain, count, takewhile

from simphi.diagnostics import suggest
from simphi.frontend.directives import ordered, shared_loops, sharing
from simphi.frontend.directives.directive import Directive, Node
from simphi.frontend.directives.hints import loop_under, positive, with_simd
from simphi.frontend.directives.language import Language
from simphi.frontend.directives.shared_loops import Iterations, Part
from simphi.frontend.lowering import operators, places
from simphi.frontend.lowering.problems import bad_pragma
from simphi.frontend.lowering.types import BYTES, INT, LONG
from simphi.frontend.lowering.values import Value, integer, number
from simphi.ir import walk
from simphi.ir.build import TRUE
from simphi.ir.constructs import BARRIER
from simphi.ir.nodes import Call, Const, Directives, Expr, If, Loop, Var
from simphi.ir.program import THREAD, THREADS
from simphi.ir.types import Type
from simphi.languages import worded

_SCHEDULES = ("static", "dynamic", "guided", "runtime", "auto")


def barrier(cx: Language) -> None:
    cx.service(BARRIER)
    cx.frame.singles = 0


def end(cx: Language, node: Directive) -> None:
    if not node.get("nowait") or "target" in node.words:
        barrier(cx)
        cx.frame.implied_barrier = None if node.get("copyprivate") else cx.frame.block[-1]


def loop(
    cx: Language, node: Directive, hints: Directives, given: tuple[Iterations, Part] | None = None
) -> None:
    """Under `distribute`, it is `given` the part of its iterations that this team has."""
    statement, hints = loop_under(cx, node.statement, _scheduled(cx, node, hints))
    if "simd" in node.words:
        hints = with_simd(cx, node, hints)
    depth = positive(cx, node, "collapse") or 1
    with sharing.privatized(cx, node, is_team=True) as ran_last, cx.scope():
        linear = [
            (cx.place(item), places.pinned(cx, cx.value(item)), clause.step_of(item))
            for clause in node.all("linear")
            for item in clause.items
        ]
        private = sharing.private_counters(cx, node)
        whole = (
            shared_loops.with_own_counters(cx, given[0], private)
            if given
            else shared_loops.iterations(cx, statement, depth, private)
        )

        def begin(index: Var) -> None:
            for target, first, step in linear:
                each = cx.value(step) if step else number(INT, 1)
                travelled = operators.binary(cx, "*", Value(LONG, index), each)
                if all(target.symbol is not x.counter for x in whole.ranges):
                    places.store(cx, target, operators.binary(cx, "+", first, travelled))
            if node.get("ordered"):
                ordered.next_iteration(cx, index)

        is_plain = not (linear or node.get("ordered"))
        with ordered.loop(cx, node, statement, whole):
            shared_loops.emit(
                cx, whole, hints, given and given[1], ran_last, None if is_plain else begin
            )
    end(cx, node)


def _scheduled(cx: Language, node: Directive, hints: Directives) -> Directives:
    hints, clause = replace(hints, parallel=True), node.get("schedule")
    if clause and clause.word not in _SCHEDULES:
        hint = suggest(clause.word, _SCHEDULES)
        raise bad_pragma(f"'{clause.word}' is no schedule. {hint}")
    if clause and clause.word == "auto":
        return replace(hints, schedule="static")
    if clause is None or not clause.items or clause.word == "runtime":
        return replace(hints, schedule=clause.word if clause else None)
    size = cx.whole_number(clause.items[0], "A chunk size")
    if not isinstance(size, Const):
        return replace(hints, schedule=clause.word, chunk=cx.assign(cx.variable(Type.I64), size))
    if size.value < 1:
        raise bad_pragma(f"A chunk size must be at least 1, not {size.value}.")
    return replace(hints, schedule=f"{clause.word},{size.value}")


def _is_mine(cx: Language, number: int) -> Expr:
    """A negative number counts from the team's end."""
    if not number:
        return cx.op("eq", THREAD, Const(Type.I32, 0))
    own: Expr = (
        THREAD if number > 0 else cx.op("sub", cx.op("sub", THREADS, THREAD), Const(Type.I32, 1))
    )
    return cx.op("eq", cx.op("rem", Const(Type.I32, max(number, ~number)), THREADS), own)


def sections(cx: Language, node: Directive) -> None:
    """Section k goes to thread k, modulo the team's size."""
    if (statements := cx.statements_in(node.statement)) is None:
        block = worded(node.position.file, "A block in braces", "A block")
        raise bad_pragma(f"{block} must follow `sections`.")
    parts: list[list[Node]] = []
    for item in statements:
        opens = isinstance(item, Directive) and item.words == ("omp", "section")
        parts += [[]] if opens or not parts else []
        parts[-1] += filter(None, [item.statement if opens else item])
    with sharing.privatized(cx, node, is_team=True) as ran_last:
        for place, items in enumerate(parts):
            with cx.nested() as body, cx.scope(), cx.closed():
                cx.sequence(items)
                if ran_last and items is parts[-1]:
                    cx.assign(ran_last, TRUE)
            cx.emit(If(_is_mine(cx, place), tuple(body), (), cx.position))
    end(cx, node)


def master(cx: Language, node: Directive) -> None:
    with cx.closed():
        cx.emit(If(is_master(cx), cx.block(node.statement), (), cx.position))


def is_master(cx: Language) -> Expr:
    return _is_mine(cx, 0)


def single(cx: Language, node: Directive) -> None:
    """Thread 0 takes it. But if that may have other work, the last threads take turns."""
    is_busy = _threads_differ(cx)
    cx.frame.singles += is_busy
    is_mine = _is_mine(cx, -cx.frame.singles * is_busy)
    copies = {x: sharing.with_bounds(cx, x) for x in sharing.listed(cx, node, "copyprivate")}
    if copies and node.get("nowait"):
        raise bad_pragma("copyprivate needs the barrier that nowait takes away.")
    with cx.nested() as body, cx.closed():
        with sharing.privatized(cx, node):
            cx.emit(*cx.block(node.statement))
        for k, own in enumerate(chain(*copies.values())):
            cx.routine("__broadcast", BYTES, integer(k), places.address_of(cx, own).expr)
    cx.emit(If(is_mine, tuple(body), (), cx.position))
    if copies:
        barrier(cx)
        with cx.nested() as others:
            slots, none = map(integer, count()), Const(Type.POINTER, 0)
            for symbol, parts in copies.items():
                sources = [cx.routine("__broadcast", BYTES, next(slots), none) for _ in parts]
                sharing.take(cx, symbol, sources)
        cx.emit(If(is_mine, (), tuple(others), cx.position))
    end(cx, node)


def _threads_differ(cx: Language) -> bool:
    """Whether the threads may differ in what they have done since the last barrier."""
    since = takewhile(
        lambda x: not (isinstance(x, Call) and x.callee == BARRIER), cx.frame.block[::-1]
    )
    return any(
        THREAD in walk.reads(x) or (isinstance(x, Loop) and x.directives.parallel)
        for x in walk.statements(tuple(since))
    )
