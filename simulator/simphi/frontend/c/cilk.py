"""Translates Cilk Plus: `_Cilk_spawn`, `_Cilk_for` and `_Cilk_offload`."""

from dataclasses import replace

from simphi.frontend.c import (
    calls,
    directives,
    expressions,
    functions,
    openmp,
    places,
    shared_loops,
)
from simphi.frontend.c.context import Context, Place, Value, integer
from simphi.frontend.c.problems import CError
from simphi.frontend.c.syntax import Cilk, Directive, Node
from simphi.frontend.c.types import Signature
from simphi.ir.constructs import SharedOffload, Task
from simphi.ir.nodes import Call, Directives, Expr, Var


def _card(cx: Context, node: Node) -> Expr:
    cx.linker.needs_host = True
    return integer(-1) if node is None else cx.pinned(expressions.whole_number(cx, node, "A card"))


def _arguments(cx: Context, node: Cilk) -> list[Value]:
    symbol = calls.defined(cx, node.call.name.name)
    signature = symbol.type if symbol and isinstance(symbol.type, Signature) else None
    values = calls.arguments(cx, node.call.args.exprs if node.call.args else [], signature)
    return [places.pinned(cx, value) for value in values]


def _call(cx: Context, node: Cilk, card: Expr | None, values: list[Value]) -> Value:
    name = node.call.name.name
    if (symbol := calls.defined(cx, name)) is None:
        if card is not None:
            raise CError(f"_Cilk_offload needs a function of the program's own, not {name}().")
        return calls.named(cx, name, values)
    assert symbol.link and isinstance(symbol.type, Signature)
    if card is None:
        return calls.emit(cx, symbol.link, name, symbol.type, values)
    return calls.emit(cx, SharedOffload(symbol.link), name, symbol.type, values, [card])


def offloaded_call(cx: Context, node: Cilk) -> Value:
    return _call(cx, node, _card(cx, node.card), _arguments(cx, node))


def spawn(cx: Context, node: Cilk, target: Place | None) -> None:
    """The parent evaluates the arguments and the target's address."""
    card, values = _card(cx, node.card) if node.offloads else None, _arguments(cx, node)
    address = target and expressions.address_of(cx, target).expr

    def lower() -> None:
        result = _call(cx, node, card, values)
        if target and address:
            places.store(cx, Place(target.type, address, target.text), result)

    given = [value.expr for value in values] + [x for x in (card, address) if isinstance(x, Var)]
    symbol, arguments = functions.outline(cx, "task", lower, given)
    cx.emit(Call(Task(symbol, cilk=True), tuple(arguments), None, cx.position))
    cx.frame.spawns = True


def loop(cx: Context, node: Node, hints: Directives) -> None:
    """Work stealing halves what is left, much as a guided schedule does."""
    hints = replace(hints, parallel=True, schedule="guided")
    openmp.fork(cx, lambda: shared_loops.shared_loop(cx, node, hints), integer(0))


def offloaded_loop(cx: Context, node: Directive, hints: Directives) -> None:
    card = _card(cx, next(iter(node.items("target")), None))
    symbol, arguments = functions.outline(
        cx, "shared", lambda: directives.governed(cx, node.statement, hints)
    )
    cx.emit(Call(SharedOffload(symbol), (card, *arguments), None, cx.position))
