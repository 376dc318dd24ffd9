"""Finds how far apart the threads of a parallel loop store, where data pick the element.

In `count[bin[i]][thread]` no stride describes the address, but neighbouring threads are still a
fixed distance apart. The address is worked out for threads 0 and 1, with all else the same.
"""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from simphi.ir import flow, walk
from simphi.ir.build import op
from simphi.ir.constants import constant
from simphi.ir.folding import simplified
from simphi.ir.nodes import Address, Assign, Block, Const, Expr, Op, Var


def distance_between(body: Block, address: Address, who: Var, known: Mapping[Var, Any]) -> int:
    """The bytes by which the address moves if `who` is 1 more. Loads count as 0."""
    statements = list(walk.statements(body))
    times = Counter(map(walk.target, statements))
    values = {
        s.target: s.value for s in statements if isinstance(s, Assign) and times[s.target] == 1
    }

    def value_of(expr: Expr, number: int, found: dict[Var, Expr]) -> Expr:
        if isinstance(expr, Op):
            parts = tuple(value_of(part, number, found) for part in expr.operands)
            return simplified(Op(expr.type, expr.operator, parts, expr.position))
        if not isinstance(expr, Var):
            return expr if isinstance(expr, Const) else constant(expr.type, 0)
        if expr not in found:
            found[expr] = constant(expr.type, number if expr == who else known.get(expr, 0))
            if expr in values and who in flow.influences(body, [expr]):
                found[expr] = value_of(values[expr], number, found)
        return found[expr]

    total: Expr = address.base
    for subscript in address.subscripts:
        total = op("add", total, op("mul", subscript.index, subscript.stride))
    first, second = (value_of(total, number, {}) for number in (0, 1))
    if isinstance(first, Const) and isinstance(second, Const):
        return int(second.value - first.value)
    return 0
