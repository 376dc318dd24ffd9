"""Lowers the expressions that evaluate one of two arms: `and`, `or` and `x if c else y`.

Two cheap arms that cannot fault become a select, as a compiler would make them. Any others become a
branch that assigns a variable.
"""

import ast
from collections.abc import Callable

from simphi.frontend.python import temporaries
from simphi.frontend.python.frame import CallFrame, Edge
from simphi.frontend.python.promotion import promote, unify
from simphi.frontend.python.values import Value
from simphi.ir import walk
from simphi.ir.nodes import Const, Expr, If, Op
from simphi.ir.operators import LIBRARY_FUNCTIONS

Arm = Callable[[], Value]

_COSTLY = LIBRARY_FUNCTIONS | {"sqrt", "div", "floordiv", "mod", "fmod", "powi"}
_MOST_SPECULATED_OPERATIONS = 4


def choose(frame: CallFrame, test: ast.expr, condition: Expr, then: Arm, otherwise: Arm) -> Value:
    """The value of one arm. Both are evaluated only if that is cheap and cannot be observed."""
    out = frame.out
    if isinstance(condition, Const) and is_pruned(frame, test):
        return then() if condition.value else otherwise()
    name, edges = f"#{out.unique()}", []
    for arm in (then, otherwise):
        with out.nested() as block:
            edges.append(Edge({name: temporaries.settled(out, arm())}, block))
    a, b = (edge.names[name] for edge in edges)
    if isinstance(a, Expr) and isinstance(b, Expr):
        type = unify(a.type, b.type)
        a, b = promote(out, (a, b), (type, type))
        harmless = isinstance(condition, Const) or (_is_cheap(a) and _is_cheap(b))
        if harmless and not any(edge.block for edge in edges):
            return out.op("select", condition, a, b)
    result = frame.common(name, [a, b], varies=False)
    for edge in edges:
        frame.conform(edge, {name: result})
    out.block.append(If(condition, tuple(edges[0].block), tuple(edges[1].block), out.position))
    return result


def _is_cheap(value: Expr) -> bool:
    operators = [part.operator for part in walk.expressions(value) if isinstance(part, Op)]
    is_short = sum(name != "cast" for name in operators) <= _MOST_SPECULATED_OPERATIONS
    return is_short and _COSTLY.isdisjoint(operators) and not walk.may_fault(value)


def is_pruned(frame: CallFrame, test: ast.expr) -> bool:
    """Whether numba drops the dead arm of this constant test before it infers types.

    A dead arm that it keeps must be valid, and has a say in the types that follow.
    """
    if frame.source.is_library:
        return True
    match test:
        case ast.Constant() | ast.Attribute() | ast.Call(ast.Name("len")):
            return True
        case ast.Name(name):
            return name not in frame.source.parameters
        case ast.UnaryOp(_, operand):
            return is_pruned(frame, operand)
        case ast.BoolOp(_, values):
            return any(is_pruned(frame, value) for value in values)
        case ast.Compare(left, [_], [right]):
            with_none = any(isinstance(x, ast.Constant) and x.value is None for x in (left, right))
            return with_none or (is_pruned(frame, left) and is_pruned(frame, right))
    return False
