"""Translates calls under `_Cilk_spawn` and `_Cilk_offload`."""

from dataclasses import replace

from simphi.frontend.c import calls
from simphi.frontend.c.markers import CilkMarker
from simphi.frontend.c.tree import Node
from simphi.frontend.c.unit import EFFECT, VALUE, Unit, kind_of
from simphi.frontend.directives.constructs import card
from simphi.frontend.lowering import functions, places
from simphi.frontend.lowering.problems import SourceError
from simphi.frontend.lowering.values import Place, Value, integer
from simphi.ir.constructs import MARK, Mark, Task
from simphi.ir.nodes import Call, Expr


def spawns(node: Node) -> bool:
    marker = node.bare.inner[0].marker[0] if kind_of(node.bare) == "CilkMarker" else None
    return isinstance(marker, CilkMarker) and marker.spawns


def _evaluated(cx: Unit, node: Node) -> tuple[calls.Invocation, Expr | None]:
    """The call's operands and, if it is offloaded, the card."""
    (marker, items), call = node.inner[0].marker, node.inner[1].bare
    while call.kind == "CXXBindTemporaryExpr":
        call = call.inner[0].bare
    if call.kind not in calls.CALLS:
        raise SourceError("_Cilk_spawn and _Cilk_offload need a call of a function.", "syntax")
    assert isinstance(marker, CilkMarker)
    number = card(cx, next(iter(items), None)) if marker.offloads else None
    found = calls.evaluated(cx, call)
    return replace(found, values=[places.pinned(cx, value) for value in found.values]), number


@VALUE.of("CilkMarker")
def _offloaded_call(cx: Unit, node: Node) -> Value:
    if spawns(node):
        raise SourceError("_Cilk_spawn must be a statement, or the right side of an assignment.")
    call, number = _evaluated(cx, node)
    return calls.perform(cx, call, card=number)


@EFFECT.of("CilkMarker")
def _effect(cx: Unit, node: Node) -> None:
    spawn(cx, node, None) if spawns(node) else _offloaded_call(cx, node)


def spawn(cx: Unit, node: Node, target: Place | None) -> None:
    """The parent evaluates the arguments and the target's address."""
    call, number = _evaluated(cx, node)
    address = target and places.address_of(cx, target).expr

    def lower() -> None:
        cx.service(MARK, integer(Mark.TASK))
        result = calls.perform(cx, call, card=number)
        if target and address:
            places.store(cx, Place(target.type, address, target.text), result)

    operands = [x.expr for x in (call.pointer, call.this, *call.values) if x]
    symbol, arguments = functions.outline(
        cx, "task", lower, operands + [x for x in (number, address) if x]
    )
    cx.emit(Call(Task(symbol, cilk=True), tuple(arguments), None, cx.position))
    cx.frame.spawns = True
