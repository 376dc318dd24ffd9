"""Translates the OpenMP constructs that start or exclude threads, and hands on the others.

A combined one, such as `parallel for`, is translated as its first word around the rest. Its
data-sharing clauses apply once, to its innermost part that threads share.
"""

from collections.abc import Callable
from itertools import chain
from typing import Literal

from simphi.frontend.directives import offloads, ordered, shared_loops, sharing, tasks, worksharing
from simphi.frontend.directives.directive import Directive
from simphi.frontend.directives.hints import loop_under, positive, with_simd
from simphi.frontend.directives.language import Language
from simphi.frontend.lowering import functions, places
from simphi.frontend.lowering.problems import bad_pragma
from simphi.frontend.lowering.types import INT, VOID
from simphi.frontend.lowering.values import THREAD_LOCAL, integer
from simphi.ir.constructs import BARRIER, Parallel, TeamKind
from simphi.ir.nodes import Call, Directives, Expr, If, Scope
from simphi.ir.program import LIBRARY_FILE, TEAM, TEAMS
from simphi.ir.types import Type

_QUESTIONS = {
    f"omp_get_{x}" for x in ("team_num", "num_teams", "thread_num", "num_threads", "thread_limit")
}


def construct(cx: Language, node: Directive, words: tuple[str, ...], hints: Directives) -> None:
    def rest() -> None:
        construct(cx, node, words[1:], hints)

    match words[0] if words else "":
        case "":
            cx.statement(node.statement, hints)
        case "target":
            offloads.target(cx, node, rest)
        case "teams":
            _teams(cx, node, rest)
        case "distribute":
            _distribute(cx, node, hints)
        case "parallel":
            _parallel(cx, node, rest, has_own_data=len(words) == 1)
        case "for":
            worksharing.loop(cx, node, hints)
        case "simd":
            _simd(cx, node, hints)
        case "sections":
            worksharing.sections(cx, node)
        case "single":
            worksharing.single(cx, node)
        case "master":
            worksharing.master(cx, node)
        case "critical" | "atomic":
            _exclusive(cx, node)
        case "ordered":
            (ordered.dependences if node.get("depend") else ordered.block)(cx, node)
        case "task":
            tasks.task(cx, node)
        case "taskloop":
            tasks.taskloop(cx, node, hints)
        case "taskgroup":
            with tasks.group(cx):
                cx.statement(node.statement, hints)
        case "taskwait":
            tasks.task(cx, node) if node.get("depend") else tasks.wait(cx)
        case "barrier":
            worksharing.barrier(cx)
        case "flush" | "taskyield":
            cx.flush()
        case "cancel":
            cx.routine("__cancel", VOID)
        case "section":
            raise bad_pragma("A section must stand directly in a `sections` block.")


def fork(
    cx: Language,
    body: Callable[[], None],
    threads: Expr,
    is_combined: bool = True,
    given: list[Expr] | None = None,
    kind: TeamKind = "team",
) -> None:
    ends_in_barrier = False

    def lower() -> None:
        nonlocal ends_in_barrier
        cx.frame.is_league = kind == "league"
        body()
        block = cx.frame.block
        if block and block[-1] is cx.frame.implied_barrier:
            block.pop()  # the team's own follows
            ends_in_barrier = not is_combined

    symbol, arguments = functions.outline(cx, "parallel", lower, given)
    parallel = Parallel(symbol, ends_in_barrier, kind)
    cx.emit(Call(parallel, (threads, *arguments), None, cx.position))


def _count(cx: Language, node: Directive, clause: str) -> Expr | None:
    items = node.items(clause)
    return cx.pinned(cx.op("max", cx.whole_number(items[0], clause), integer(1))) if items else None


def _parallel(
    cx: Language,
    node: Directive,
    rest: Callable[[], None],
    has_own_data: bool,
    given: list[Expr] | None = None,
) -> None:
    threads = _count(cx, node, "num_threads") or integer(0)
    if _is_flat(cx, node) and (
        each := _count(cx, node, "thread_limit") or _count(cx, node, "num_threads")
    ):
        each = cx.op("min", each, _count(cx, node, "num_threads") or each)
        threads = cx.op("mul", each, _count(cx, node, "num_teams") or integer(1))
    if "teams" in node.words and threads != integer(0):
        threads = _at_most_all(cx, threads)
    for clause in node.all("if"):
        if clause.word in ("parallel", ""):
            threads = cx.op("select", cx.condition(clause.items[0]), threads, integer(1))
    if node.get("proc_bind"):
        cx.warn("setting-ignored", "proc_bind has no effect here. Set the scenario's `affinity`.")
    originals = {
        symbol: [
            cx.assign(cx.variable(Type.POINTER), places.address_of(cx, place).expr)
            for place in sharing.with_bounds(cx, symbol)
        ]
        for symbol in sharing.listed(cx, node, "copyin")
    }

    def body() -> None:
        for symbol, pointers in originals.items():
            if THREAD_LOCAL not in symbol.attributes:
                raise bad_pragma(
                    f"copyin needs a threadprivate variable, and '{symbol.name}' is none."
                )
            with cx.nested() as copy:
                sharing.take(cx, symbol, pointers)
            is_other = cx.op("ne", places.of_symbol(cx, symbol).pointer, pointers[0])
            cx.emit(If(is_other, tuple(copy), (), cx.position))
        if originals:
            cx.service(BARRIER)
        if has_own_data:
            with sharing.privatized(cx, node):
                rest()
        else:
            rest()
        sharing.check_default(cx, node)

    may_be_several = _is_flat(cx, node) and _count(cx, node, "num_teams") != integer(1)
    given = [*(given or ()), *chain(*originals.values())]
    fork(
        cx, body, cx.pinned(threads), not has_own_data, given, "teams" if may_be_several else "team"
    )


def _at_most_all(cx: Language, count: Expr) -> Expr:
    return cx.pinned(cx.op("min", count, cx.cast(cx.routine("omp_get_num_procs", INT), Type.I64)))


def _is_flat(cx: Language, node: Directive) -> bool:
    """Whether one team of all their threads can stand for the teams, since it never asks."""
    is_whole = "teams" in node.words and "parallel" in node.words
    return is_whole and not _QUESTIONS & cx.names_in(node.statement)


def _teams(cx: Language, node: Directive, rest: Callable[[], None]) -> None:
    """Without `num_teams` there is one team, as in Intel's runtime."""

    def body() -> None:
        if "distribute" in node.words:
            rest()
        else:
            with sharing.privatized(cx, node):
                rest()

    if _is_flat(cx, node):
        rest()
        return
    if limit := _count(cx, node, "thread_limit"):
        limit = cx.routine("__limit_threads", INT, limit)
    if teams := _count(cx, node, "num_teams"):
        fork(cx, body, _at_most_all(cx, teams), kind="league")
    else:
        body()
    if limit:
        cx.routine("__limit_threads", INT, limit)


def _distribute(cx: Language, node: Directive, hints: Directives) -> None:
    """Outside a league it is a plain loop. That of an orphan may be in one."""
    is_nested, is_shared = "parallel" in node.words, cx.frame.is_league or not cx.frame.parent
    if is_nested and not is_shared:
        _parallel(cx, node, lambda: worksharing.loop(cx, node, hints), has_own_data=False)
        return
    loop, own = loop_under(cx, node.statement, hints)
    own = with_simd(cx, node, own) if "simd" in node.words and not is_nested else own
    depth = positive(cx, node, "collapse") or 1

    def each_part(
        whole: shared_loops.Iterations, action: Callable[[shared_loops.Part], None]
    ) -> None:
        team, teams = (cx.cast(x, Type.I64) for x in (TEAM, TEAMS))
        size = _count(cx, node, "dist_schedule") or shared_loops.even_size(cx, whole.trips, teams)
        shared_loops.each_part(cx, whole.trips, size, action, (team, teams))

    def in_team(part: shared_loops.Part) -> None:
        def rest() -> None:
            worksharing.loop(cx, node, hints, (whole, part))

        _parallel(cx, node, rest, False, [*whole.values, *part])

    if is_nested:
        with cx.scope():
            whole = shared_loops.iterations(cx, loop, depth, frozenset())
        each_part(whole, in_team)
        return
    with sharing.privatized(cx, node) as ran_last, cx.scope():
        whole = shared_loops.iterations(cx, loop, depth, sharing.private_counters(cx, node))
        if is_shared:
            each_part(whole, lambda part: shared_loops.emit(cx, whole, own, part, ran_last))
        else:
            shared_loops.emit(cx, whole, own, None, ran_last)


def _simd(cx: Language, node: Directive, hints: Directives) -> None:
    """The serial loop leaves in its other variables what their clauses ask for."""
    hints = with_simd(cx, node, hints)
    with cx.scope():
        for symbol in sharing.listed(cx, node, "private"):
            sharing.own_copy(cx, symbol)
        for symbol in sharing.listed(cx, node, "firstprivate"):
            sharing.first_private(cx, symbol)
        cx.statement(node.statement, hints)


def _exclusive(cx: Language, node: Directive) -> None:
    with cx.closed():
        body = cx.block(node.statement)
    is_element = "atomic" in node.words and cx.updates_element(node.statement)
    kind: Literal["atomic", "critical"] = "atomic" if is_element else "critical"
    name = (
        f"{cx.frame.name}()"
        if cx.file == LIBRARY_FILE
        else "".join(x.word for x in node.all("name"))
    )
    cx.emit(
        Scope(
            next(cx.numbers),
            body,
            cx.position,
            kind,
            is_lock_free="atomic" in node.words,
            lock=name,
        )
    )
