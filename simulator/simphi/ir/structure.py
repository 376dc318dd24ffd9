"""Removes the scopes and exits that the control flow does not need.

Front ends write every `continue` and `return` as an `Exit`. One at the end of its scope does
nothing. One under an `if` comes to the end when the rest of the block moves into the other arm.
What remains is plain branching, which lanes can run under masks.
"""

from dataclasses import replace

from simphi.ir import walk
from simphi.ir.nodes import Block, Exit, Expr, If, Op, Scope, Statement


def without_tail_exits(block: Block, tails: frozenset[int] = frozenset()) -> Block:
    """The block without those. `tails` are the labels of the scopes that end where it ends."""
    result: list[Statement] = []
    for n, statement in enumerate(block, 1):
        is_last = n == len(block)
        # `if c: continue` and an early return become an if with the rest in its other arm.
        if isinstance(statement, If) and not is_last:
            if _leaves(statement.then, tails):
                statement, is_last = (
                    replace(statement, otherwise=statement.otherwise + block[n:]),
                    True,
                )
            elif _leaves(statement.otherwise, tails):
                statement, is_last = replace(statement, then=statement.then + block[n:]), True
        result += _simplified(statement, tails if is_last else frozenset())
        if is_last:
            break
    return tuple(result)


def _simplified(statement: Statement, tails: frozenset[int]) -> Block:
    match statement:
        case Exit(label):
            return () if label in tails else (statement,)
        case Scope(label, body):
            body = without_tail_exits(body, tails | {label})
            is_used = any(way.label == label for way in walk.escapes(body))
            return (replace(statement, body=body),) if is_used or statement.kind else body
        case If(condition, then, otherwise, position):
            then, otherwise = (without_tail_exits(arm, tails) for arm in (then, otherwise))
            if otherwise and not then:
                return (If(_negated(statement), otherwise, (), position),)
            return (If(condition, then, otherwise, position),)
    return (walk.map_blocks(statement, without_tail_exits),)


def _leaves(block: Block, tails: frozenset[int]) -> bool:
    """Whether every way through the block ends in an exit from one of `tails`."""
    last = block[-1] if block else None
    if isinstance(last, If):
        return _leaves(last.then, tails) and _leaves(last.otherwise, tails)
    return isinstance(last, Exit) and last.label in tails


def _negated(statement: If) -> Expr:
    condition = statement.condition
    if isinstance(condition, Op) and condition.operator == "not":
        return condition.operands[0]
    return Op(condition.type, "not", (condition,), statement.position)
