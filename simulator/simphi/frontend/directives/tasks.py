"""Translates OpenMP's tasks: `task`, `taskloop`, `taskgroup`, and their dependences."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from simphi.frontend.directives import shared_loops, sharing
from simphi.frontend.directives.directive import Directive
from simphi.frontend.directives.hints import loop_under, positive, with_simd
from simphi.frontend.directives.language import Language
from simphi.frontend.lowering import functions
from simphi.frontend.lowering.problems import bad_pragma
from simphi.frontend.lowering.types import VOID
from simphi.frontend.lowering.values import Symbol, integer
from simphi.ir.constructs import FINAL, MARK, TASKWAIT, Mark, Task
from simphi.ir.nodes import Call, Directives, Expr, If, Var
from simphi.ir.program import THREADS
from simphi.ir.types import Type

_TASKS_A_THREAD = 10  # of a taskloop, in Intel's runtime


def wait(cx: Language, kind: Mark = Mark.TASKWAIT) -> None:
    cx.service(TASKWAIT, integer(kind))


@contextmanager
def group(cx: Language, is_wanted: bool = True) -> Iterator[None]:
    if is_wanted:
        cx.service(MARK, integer(Mark.GROUP))
    with cx.closed():
        yield
    if is_wanted:
        wait(cx, Mark.GROUP_END)


def task(cx: Language, node: Directive) -> None:
    """`taskwait depend` is an empty one that is not deferred."""
    dependences = [
        (_address(cx, item), integer(_writes(clause.word)))
        for clause in node.all("depend")
        for item in clause.items
    ]
    for dependence in dependences:
        cx.routine("__depend", VOID, *dependence)
    _spawn(cx, node, lambda _: cx.emit(*(cx.block(node.statement) if node.statement else ())), [])
    for dependence in dependences:
        cx.routine("__depended", VOID, *dependence)


def _writes(kind: str) -> bool:
    if kind not in ("in", "out", "inout", "mutexinoutset"):
        raise bad_pragma("A task's dependence starts with in, out or inout, and a colon.")
    return kind != "in"


def _address(cx: Language, item: object) -> Expr:
    return cx.pinned(cx.cast(cx.start_of(item), Type.I64))


def taskloop(cx: Language, node: Directive, hints: Directives) -> None:
    loop, hints = loop_under(cx, node.statement, hints)
    hints = with_simd(cx, node, hints) if "simd" in node.words else hints
    with group(cx, not node.get("nogroup")):
        with cx.scope():
            whole = shared_loops.iterations(
                cx, loop, positive(cx, node, "collapse") or 1, frozenset()
            )
        tasks = cx.op("mul", cx.cast(THREADS, Type.I64), integer(_TASKS_A_THREAD))
        for item in node.items("num_tasks"):
            tasks = cx.whole_number(item, "num_tasks")
        for item in node.items("grainsize"):
            grain = cx.op("max", cx.whole_number(item, "grainsize"), integer(1))
            tasks = shared_loops.quotient(cx, whole.trips, grain)

        def spawn(part: shared_loops.Part) -> None:
            def lower(ran_last: Var | None) -> None:
                own = shared_loops.with_own_counters(cx, whole, sharing.private_counters(cx, node))
                shared_loops.emit(cx, own, hints, part, ran_last)

            _spawn(cx, node, lower, [*whole.values, *part], {x.counter.key for x in whole.ranges})

        shared_loops.each_part(
            cx, whole.trips, shared_loops.even_size(cx, whole.trips, tasks), spawn
        )


def _spawn(
    cx: Language,
    node: Directive,
    statement: Callable[[Var | None], None],
    given: list[Expr],
    counters: set[object] | None = None,
) -> None:
    """What is a thread's own outside the task is `firstprivate` in it, unless a clause says not."""
    named = cx.names_in_clauses(
        node, "shared", "private", "firstprivate", "lastprivate", "reduction", "linear"
    )
    used = () if node.get("default") else cx.variables_in(node.statement)
    copied = [
        s for s in used if s.name not in named and s.key not in (counters or ()) and _is_own(cx, s)
    ]
    is_final = [cx.pinned(cx.condition(item)) for item in node.items("final")]
    is_deferred = [cx.pinned(cx.condition(item)) for item in node.items("if")]

    def lower() -> None:
        for symbol in copied:
            sharing.first_private(cx, symbol)
        with sharing.privatized(cx, node) as ran_last:
            cx.service(MARK, integer(Mark.TASK))
            for condition in is_final:
                cx.emit(If(condition, (Call(FINAL, (), None, cx.position),), (), cx.position))
            statement(ran_last)
        sharing.check_default(cx, node)

    by_value = {*copied, *sharing.listed(cx, node, "firstprivate")}
    body, arguments = functions.outline(
        cx, "task", lower, [*given, *is_final], by_value.__contains__
    )
    deferred, at_once = (
        (Call(Task(body, is_deferred=x), tuple(arguments), None, cx.position),)
        for x in (True, False)
    )
    if "taskwait" in node.words:
        cx.emit(*at_once)
    else:
        cx.emit(
            *([If(is_deferred[0], deferred, at_once, cx.position)] if is_deferred else deferred)
        )


def _is_own(cx: Language, symbol: Symbol) -> bool:
    frame = cx.frame
    while frame is not symbol.frame and frame.kind != "parallel" and frame.parent:
        frame = frame.parent
    return frame is symbol.frame
