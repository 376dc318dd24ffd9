"""Gives each use of a reused temporary a variable of its own, so that statements can move."""

from dataclasses import replace

from simphi.ir import walk
from simphi.ir.nodes import Assign, Block, Expr, Loop, Statement, Var
from simphi.ir.rewrite import Rewriter


def privatized(block: Block) -> Block:
    inner = (walk.map_blocks(statement, privatized) for statement in block)
    return tuple(
        replace(s, body=_separated(s.body)) if isinstance(s, Loop) and not walk.loops(s.body) else s
        for s in inner
    )


def _separated(body: Block) -> Block:
    result: list[Statement] = []
    unfinished: dict[Var, int] = {}  # where each temporary's current use begins
    for statement in body:
        begins = isinstance(statement, Assign) and statement.target not in walk.reads(statement)
        if isinstance(statement, Assign) and begins and statement.target in unfinished:
            first = unfinished[statement.target]
            result[first:] = _Renamed(statement.target, first).block(tuple(result[first:]))
        if walk.escapes((statement,)):
            unfinished.clear()
        if isinstance(statement, Assign) and begins:
            unfinished[statement.target] = len(result)
        result.append(statement)
    return tuple(result)


class _Renamed(Rewriter):
    def __init__(self, old: Var, number: int) -> None:
        self._old, self._new = old, Var(old.type, f"{old.name}#use{number}")

    def variable(self, variable: Var) -> Expr:
        return self.target(variable)

    def target(self, variable: Var) -> Var:
        return self._new if variable == self._old else variable
