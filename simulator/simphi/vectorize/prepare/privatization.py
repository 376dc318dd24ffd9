"""Gives each use of a reused temporary a variable of its own, so that statements can move.

In `t = a[i]; b[i] = t; t = c[i]; d[i] = t`, only the name ties the two halves together. The last
use keeps the name, since code after the loop may read it.
"""

from dataclasses import replace

from simphi.ir import walk
from simphi.ir.nodes import Assign, Block, Loop, Statement, Var
from simphi.ir.rewrite import Renamed


def privatized(block: Block) -> Block:
    """The block with the temporaries of its innermost loops renamed."""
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
            earlier = replace(statement.target, name=f"{statement.target.name}#use{first}")
            result[first:] = Renamed(statement.target, earlier).block(tuple(result[first:]))
        if walk.escapes((statement,)):
            unfinished.clear()
        if isinstance(statement, Assign) and begins:
            unfinished[statement.target] = len(result)
        result.append(statement)
    return tuple(result)
