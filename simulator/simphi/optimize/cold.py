"""Moves the calls on a loop's way out, such as an error's `exit(1)`, to after the loop.

A loop with a call can be neither counted nor vectorized. A branch that calls and then leaves runs
at most once, so it is replaced by an `Exit` to a new scope, after which its statements follow.
"""

from collections.abc import Iterator
from dataclasses import replace

from simphi.ir import walk
from simphi.ir.constructs import REFUSE
from simphi.ir.nodes import Block, Call, Exit, If, Scope, Statement, While

_NEVER_RETURN = ("exit", "_exit", "_Exit", "abort", REFUSE, "throw#__throw")


def without_last_calls(block: Block, numbers: Iterator[int]) -> Block:
    """The block with such calls moved, wherever that leaves a loop with no call at all."""
    result: list[Statement] = []
    for statement in block:
        statement = walk.map_blocks(statement, lambda inner: without_last_calls(inner, numbers))
        match statement:
            case Scope(_, (While() as loop,)) if walk.calls(loop.body):
                statement = _sunk(statement, loop, numbers)
        result.append(statement)
    return tuple(result)


def _sunk(scope: Scope, loop: While, numbers: Iterator[int]) -> Statement:
    end, at = next(numbers), scope.position
    own = {s.label for s in walk.statements(loop.body) if isinstance(s, Scope)}
    moved: dict[int, Block] = {}

    def cut(arm: Block) -> Block:
        if (
            walk.calls(arm)
            and _leaves(arm[-1])
            and own.isdisjoint(x.label for x in walk.escapes(arm))
        ):
            moved[label := next(numbers)] = arm
            return (Exit(label, arm[-1].position),)
        return inside(arm)

    def inside(block: Block) -> Block:
        return tuple(walk.map_blocks(s, cut if isinstance(s, If) else inside) for s in block)

    body = inside(loop.body)
    if walk.calls(body):
        return scope
    nest: Block = (replace(scope, body=(replace(loop, body=body),)), Exit(end, at))
    for label, arm in moved.items():
        nest = (Scope(label, nest, at), *_redirected(arm, scope.label, end), Exit(end, at))
    return Scope(end, nest, at)


def _leaves(statement: Statement) -> bool:
    is_last_call = isinstance(statement, Call) and statement.callee in _NEVER_RETURN
    return is_last_call or isinstance(statement, Exit)


def _redirected(block: Block, old: int, new: int) -> Block:
    inner = (walk.map_blocks(s, lambda b: _redirected(b, old, new)) for s in block)
    return tuple(
        replace(s, label=new) if isinstance(s, Exit) and s.label == old else s for s in inner
    )
