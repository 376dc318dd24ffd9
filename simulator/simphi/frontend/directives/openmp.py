"""Translates OpenMP's constructs.

A combined one, such as `parallel for`, is translated as its first word around the rest.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from simphi.diagnostics import suggest
from simphi.frontend.directives import offloads, shared_loops, sharing
from simphi.frontend.directives.directive import Directive, Node
from simphi.frontend.directives.hints import loop_under, positive, with_simd
from simphi.frontend.directives.language import Language
from simphi.frontend.lowering import functions, places
from simphi.frontend.lowering.problems import bad_pragma
from simphi.frontend.lowering.types import (
    INT,
)
from simphi.frontend.lowering.values import Symbol, integer, number
from simphi.ir.build import FALSE, TRUE
from simphi.ir.constructs import BARRIER, TASKWAIT, Parallel, Task
from simphi.ir.nodes import Call, Const, Directives, Expr, If, Scope, Var
from simphi.ir.program import THREAD, THREADS
from simphi.ir.types import Type

_SCHEDULES = ("static", "dynamic", "guided", "runtime", "auto")


def construct(cx: Language, node: Directive, words: tuple[str, ...], hints: Directives) -> None:
    def rest() -> None:
        construct(cx, node, words[1:], hints)

    match words[0] if words else "":
        case "" | "teams" | "distribute" if len(words) <= 1:  # there is one team
            cx.statement(node.statement, hints)
        case "teams" | "distribute":
            rest()
        case "target":
            offloads.target(cx, node, rest)
        case "parallel":
            _parallel(cx, node, rest, has_own_data=len(words) == 1)
        case "for":
            _for(cx, node, hints)
        case "simd":
            cx.statement(node.statement, with_simd(cx, node, hints))
        case "sections":
            _sections(cx, node)
        case "single" | "master":
            _single(cx, node)
        case "critical" | "ordered" | "atomic":
            _exclusive(cx, node)
        case "task":
            _task(cx, node)
        case "taskgroup":
            cx.statement(node.statement, hints)
            _service(cx, TASKWAIT)
        case "barrier" | "taskwait":
            _service(cx, BARRIER if words[0] == "barrier" else TASKWAIT)
        case "section":
            raise bad_pragma("A section must stand directly in a `sections` block.")


def _service(cx: Language, name: str) -> None:
    cx.emit(Call(name, (), None, cx.position))


def _end(cx: Language, node: Directive) -> None:
    if not node.get("nowait") or "target" in node.words:
        _service(cx, BARRIER)


def fork(cx: Language, body: Callable[[], None], threads: Expr, is_combined: bool = True) -> None:
    ends_in_barrier = False

    def lower() -> None:
        nonlocal ends_in_barrier
        body()
        block = cx.frame.block
        if block and isinstance(block[-1], Call) and block[-1].callee == BARRIER:
            block.pop()  # the team's own follows
            ends_in_barrier = not is_combined

    symbol, arguments = functions.outline(cx, "parallel", lower)
    cx.emit(Call(Parallel(symbol, ends_in_barrier), (threads, *arguments), None, cx.position))


def _parallel(cx: Language, node: Directive, rest: Callable[[], None], has_own_data: bool) -> None:
    threads: Expr = integer(0)
    for item in node.items("num_threads"):
        threads = cx.op("max", cx.whole_number(item, "num_threads"), integer(1))
    for clause in node.all("if"):
        if clause.word == "parallel" or not (clause.word or "target" in node.words):
            threads = cx.op("select", cx.condition(clause.items[0]), threads, integer(1))
    if node.get("proc_bind"):
        cx.warn("setting-ignored", "proc_bind has no effect here. Set the scenario's `affinity`.")

    def with_own_data() -> None:
        with sharing.privatized(cx, node):
            rest()

    fork(
        cx,
        with_own_data if has_own_data else rest,
        cx.pinned(threads),
        is_combined=not has_own_data,
    )


def _flag(cx: Language, node: Directive) -> Var | None:
    """For whether this thread ran the last iteration or section, if a clause needs that."""
    return cx.assign(cx.variable(Type.BOOL), FALSE) if node.get("lastprivate") else None


def _for(cx: Language, node: Directive, hints: Directives) -> None:
    loop, hints = loop_under(cx, node.statement, _scheduled(cx, node, hints))
    if "simd" in node.words:
        hints = with_simd(cx, node, hints)
    linear = [
        (
            cx.symbol(item),
            places.pinned(cx, cx.value(item)),
            clause.step_of(item),
        )
        for clause in node.all("linear")
        for item in clause.items
    ]
    ran_last, depth = _flag(cx, node), positive(cx, node, "collapse") or 1
    with sharing.privatized(cx, node, ran_last):
        own = [cx.symbol(item) for item in node.items("private", "lastprivate")]
        stepped = tuple(
            (
                sharing.own_copy(cx, symbol),
                first,
                cx.value(step) if step else number(INT, 1),
            )
            for symbol, first, step in linear
        )
        shared_loops.shared_loop(cx, loop, hints, depth, frozenset(own), ran_last, stepped)
    _end(cx, node)


def _scheduled(cx: Language, node: Directive, hints: Directives) -> Directives:
    """An ordered loop gets one chunk for each thread, and threads run in their order."""
    hints, clause = replace(hints, parallel=True), node.get("schedule")
    if clause and clause.word not in _SCHEDULES:
        hint = suggest(clause.word, _SCHEDULES)
        raise bad_pragma(f"'{clause.word}' is no schedule. {hint}")
    if node.get("ordered") or (clause and clause.word == "auto"):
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
    return cx.op("eq", cx.op("rem", Const(Type.I32, number), THREADS), THREAD)


def _sections(cx: Language, node: Directive) -> None:
    """Section k goes to thread k, modulo the team's size."""
    if (statements := cx.statements_in(node.statement)) is None:
        raise bad_pragma("A block in braces must follow `sections`.")
    sections: list[list[Node]] = []
    for item in statements:
        opens = isinstance(item, Directive) and item.words == ("omp", "section")
        sections += [[]] if opens or not sections else []
        sections[-1] += filter(None, [item.statement if opens else item])
    ran_last = _flag(cx, node)
    with sharing.privatized(cx, node, ran_last):
        for place, items in enumerate(sections):
            with cx.nested() as body, cx.scope(), cx.closed():
                cx.sequence(items)
                if ran_last and items is sections[-1]:
                    cx.assign(ran_last, TRUE)
            cx.emit(If(_is_mine(cx, place), tuple(body), (), cx.position))
    _end(cx, node)


def _single(cx: Language, node: Directive) -> None:
    """Thread 0 takes it, but those with `nowait` go to the threads in turn."""
    number = cx.frame.singles if node.get("nowait") else 0
    cx.frame.singles += bool(node.get("nowait"))
    with cx.nested() as body, cx.closed(), sharing.privatized(cx, node):
        cx.emit(*cx.block(node.statement))
    test = _is_mine(cx, number) if number else cx.op("eq", THREAD, Const(Type.I32, 0))
    cx.emit(If(test, tuple(body), (), cx.position))
    if "single" in node.words:
        _end(cx, node)


def _exclusive(cx: Language, node: Directive) -> None:
    with cx.closed():
        body = cx.block(node.statement)
    is_element = "atomic" in node.words and cx.updates_element(node.statement)
    kind: Literal["atomic", "critical"] = "atomic" if is_element else "critical"
    cx.emit(Scope(next(cx.numbers), body, cx.position, kind, is_lock_free="atomic" in node.words))


def _task(cx: Language, node: Directive) -> None:
    """What is a thread's own outside the task is `firstprivate` in it, unless a clause says not."""
    listed = {cx.symbol(i) for i in node.items("shared", "private", "firstprivate")}
    all_shared = any(clause.word == "shared" for clause in node.all("default"))
    used = cx.variables_in(node.statement)
    copied = [s for s in used if not all_shared and s not in listed and _is_own(cx, s)]

    def lower() -> None:
        for symbol in copied:
            sharing.first_private(cx, symbol)
        with sharing.privatized(cx, node):
            cx.emit(*cx.block(node.statement))

    body, arguments = functions.outline(cx, "task", lower)
    if node.get("depend"):
        message = "This task waits for all earlier ones, which is more than `depend` asks."
        cx.problems.say("note", "setting-ignored", cx.position, message)
        _service(cx, TASKWAIT)
    cx.emit(Call(Task(body), tuple(arguments), None, cx.position))


def _is_own(cx: Language, symbol: Symbol) -> bool:
    frame = cx.frame
    while frame is not symbol.frame and frame.kind != "parallel" and frame.parent:
        frame = frame.parent
    return frame is symbol.frame
