"""Turns each `_mm_prefetch` into a directive of its loop, which names the accesses that it serves.

A prefetch serves the accesses of the same array in its loop, unless it asks for the very element
that one of them is about to use. Its address is never evaluated, so it may point anywhere.
"""

from dataclasses import replace
from math import inf

from simphi.ir import walk
from simphi.ir.nodes import Assign, Block, Const, Expr, Load, Loop, Op, Statement, Var, While
from simphi.ir.program import PREFETCH
from simphi.ir.types import Type


def with_prefetch_directives(block: Block) -> Block:
    result: list[Statement] = []
    for statement in (s for s in block if not _is_prefetch(s)):
        if isinstance(statement, Loop | While) and (served := _served(statement)):
            directives = replace(statement.directives, prefetched_sites=served)
            statement = replace(statement, directives=directives)
        result.append(walk.map_blocks(statement, with_prefetch_directives))
    return tuple(result)


def _is_prefetch(statement: Statement) -> bool:
    return isinstance(statement, Assign) and statement.target.name.startswith(PREFETCH)


def _served(loop: Loop | While) -> tuple[tuple[int, float], ...]:
    """Each site, with the iterations by which its prefetch is ahead, as far as constants show."""
    nested = {s for inner in walk.loops(loop.body) for s in walk.statements(inner.body)}
    own = [s for s in walk.statements(loop.body) if isinstance(s, Assign) and s not in nested]
    values = {s.target: s.value for s in own if s.target not in walk.reads(s)}

    def resolved(expr: Expr, depth: int = 4) -> Expr:
        def value_of(part: Expr) -> Expr | None:
            is_known = depth and isinstance(part, Var) and part in values
            return resolved(values[part], depth - 1) if is_known and isinstance(part, Var) else None

        return walk.substitute(expr, value_of)

    served = {}
    for pointer in (resolved(s.value) for s in own if _is_prefetch(s)):
        for access in walk.accesses(loop.body):
            parts = [resolved(part) for part in walk.address_parts(access.address)]
            if _array(parts[0]) == _array(pointer) and (ahead := _distance(pointer, parts)):
                served[access.site] = ahead
    return tuple(served.items())


def _array(pointer: Expr) -> Expr:
    while isinstance(pointer, Op) and pointer.operands[0].type is Type.POINTER:
        pointer = pointer.operands[0]
    return (
        _array(pointer.address.base) if isinstance(pointer, Load) and _is_row(pointer) else pointer
    )


def _is_row(load: Load) -> bool:
    return any(not isinstance(s.index, Const) for s in load.address.subscripts)


def _distance(pointer: Expr, address: list[Expr]) -> float:
    def terms(expressions: list[Expr]) -> set[Expr]:
        parts = [part for expr in expressions for part in walk.expressions(expr)]
        sums = (x for x in parts if isinstance(x, Op) and x.operator in ("add", "sub"))
        added = {x for total in sums for x in total.operands if isinstance(x, Const)}
        return added | {part for part in parts if isinstance(part, Var)}

    further = terms([pointer]) - terms(address)
    return max((abs(x.value) if isinstance(x, Const) else inf for x in further), default=0)
