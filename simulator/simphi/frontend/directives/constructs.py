"""Hands each directive in a function to the module that translates it."""

from dataclasses import replace

from simphi.frontend.directives import hints, offloads, openmp, shared_loops, tables
from simphi.frontend.directives.directive import Directive, Node
from simphi.frontend.directives.language import Language
from simphi.frontend.lowering import functions
from simphi.frontend.lowering.problems import Unsupported, bad_pragma
from simphi.frontend.lowering.values import integer
from simphi.ir.constructs import SharedOffload
from simphi.ir.nodes import Call, Directives, Expr


def translate(cx: Language, node: Directive, given: Directives) -> None:
    """`given` has the hints that stand before it."""
    first = node.words[0]
    if node.refusal:
        raise Unsupported(node.refusal)
    if first in tables.HINTS:
        given = hints.with_hint(cx, node, given)
        if node.statement is None:
            cx.warn("directive-ignored", f"{node} has no effect, since no loop follows it.")
        else:
            cx.statement(node.statement, given)
    elif node.statement is None and not tables.stands_alone(node):
        raise bad_pragma(f"{node} needs a statement after it.")
    elif first == "omp":
        with cx.scope():  # for the names that clauses give to members
            openmp.construct(cx, node, node.words[1:], given)
    elif first == "_Cilk_for":  # work stealing halves what is left, much as a guided schedule does
        shared = replace(given, parallel=True, schedule="guided")
        openmp.fork(cx, lambda: shared_loops.shared_loop(cx, node.statement, shared), integer(0))
    elif first == "_Cilk_offload":
        number = card(cx, next(iter(node.items("target")), None))
        body, arguments = functions.outline(
            cx, "shared", lambda: cx.statement(node.statement, given)
        )
        cx.emit(Call(SharedOffload(body), (number, *arguments), None, cx.position))
    else:
        with cx.scope():
            offloads.pragma(cx, node)


def card(cx: Language, node: Node) -> Expr:
    """The one that `_Cilk_offload_to` names, or -1 for any."""
    cx.image.needs_host = True
    return integer(-1) if node is None else cx.pinned(cx.whole_number(node, "A card"))
