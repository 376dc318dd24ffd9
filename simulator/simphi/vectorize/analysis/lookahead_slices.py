"""Cuts out the part of a loop's body that computes one value, so that it can run ahead.

Stores become assignments, and later loads of the same address read those, so the slice changes no
memory. Whatever the result does not need is then dropped, until nothing more can be.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from simphi.ir import flow, walk
from simphi.ir.nodes import (
    Address,
    Assign,
    Block,
    Exit,
    Expr,
    If,
    Load,
    Op,
    Scope,
    Statement,
    Store,
    Var,
)
from simphi.ir.rewrite import Rewriter
from simphi.ir.structure import without_tail_exits

Change = Callable[[Statement], Block | None]  # what stands in for a statement; None: itself


@dataclass(frozen=True)
class Probe:
    """Statements without stores, which assign `result` in the lanes that have one."""

    block: Block
    result: Var

    @property
    def inputs(self) -> flow.Live:
        """The variables that it reads as the iteration finds them."""
        return flow.Liveness(self.block).at_start

    @property
    def loads(self) -> list[walk.Access]:
        return walk.accesses(self.block)

    @property
    def may_fault_besides_loads(self) -> bool:
        parts = (part for s in walk.statements(self.block) for part in walk.expressions(s))
        return any(walk.may_fault(_alone(part)) for part in parts if isinstance(part, Op))


def _alone(op: Op) -> Op:
    """An operation with its compound operands blanked out, so that it holds no loads."""
    parts = (Var(x.type, "") if isinstance(x, Op | Load) else x for x in op.operands)
    return replace(op, operands=tuple(parts))


def probe(body: Block, result: Var, change: Change = lambda _: None) -> Probe:
    """The slice of `body` that `result` depends on, after `change` has replaced statements.

    It goes on past the loop's exits, unless `change` replaces them.
    """
    leaving = set(walk.escapes(body))

    def changed(statement: Statement) -> Block | None:
        block = change(statement)
        return () if block is None and statement in leaving else block

    block = _StoresInVariables().block(_changed(body, changed))
    size = -1
    while size != (size := sum(1 for _ in walk.statements(block))):
        block = without_tail_exits(_needed(block, flow.Liveness(block, [result])))
    return Probe(block, result)


def _changed(block: Block, change: Change) -> Block:
    result: list[Statement] = []
    for statement in block:
        new = change(statement)
        result += (
            [walk.map_blocks(statement, lambda b: _changed(b, change))] if new is None else new
        )
    return tuple(result)


def _needed(block: Block, live: flow.Liveness) -> Block:
    kept = (s for s in block if not isinstance(s, Assign) or s.target in live.after[s])
    inner = (walk.map_blocks(s, lambda b: _needed(b, live)) for s in kept)
    return tuple(s for s in inner if isinstance(s, Assign | Exit) or _has_effect(s))


def _has_effect(statement: Statement) -> bool:
    return bool(walk.assigned((statement,)) or walk.escapes((statement,)))


class _StoresInVariables(Rewriter):
    """Keeps stored values in variables, for the loads that come after them."""

    def __init__(self) -> None:
        self._stored: dict[Address, Var] = {}

    def load(self, load: Load) -> Expr:
        stored = self._stored.get(load.address)
        return stored if stored and stored.type is load.type else super().load(load)

    def store(self, store: Store) -> Statement:
        return Assign(
            Var(store.value.type, f"#stored{store.site}"), self.expr(store.value), store.position
        )

    def statement(self, statement: Statement) -> Block:
        new, before = self.heading(statement), self._stored

        def inner(block: Block) -> Block:
            self._stored = before
            return self.block(block)

        if isinstance(new, If | Scope):
            new = walk.map_blocks(new, inner)
        changed = walk.assigned((statement,)) | walk.written((statement,))
        self._stored = {
            a: v
            for a, v in before.items()
            if not (a.allocations | flow.address_inputs(a)) & changed
        }
        if (
            isinstance(statement, Store)
            and isinstance(new, Assign)
            and not flow.address_inputs(statement.address) & changed
        ):
            self._stored[statement.address] = new.target
        return (new,)
