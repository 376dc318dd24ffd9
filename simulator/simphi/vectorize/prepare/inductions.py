"""Computes from a loop's index the integers that each iteration moves by the same step.

The body is run once on polynomials, starting from a variable's unknown value. If every path ends
with that value plus a fixed amount, the variable is set from the index at the top of the body, and
no longer passes from one iteration to the next.
"""

from dataclasses import replace

from simphi.ir import flow, walk
from simphi.ir.build import DERIVED, op
from simphi.ir.folding import simplified
from simphi.ir.nodes import Assign, Block, Const, Expr, If, Loop, Op, Statement, Var
from simphi.ir.types import Type
from simphi.vectorize.analysis.polynomial import Polynomial

_Values = dict[Var, Polynomial | None]  # in terms of one variable's value as the iteration starts
_MOST_TERMS = 8


def with_inductions(block: Block) -> Block:
    """The block with such variables computed from the index, in each serial loop."""
    result: list[Statement] = []
    for statement in block:
        statement = walk.map_blocks(statement, with_inductions)
        is_serial = isinstance(statement, Loop) and not statement.directives.parallel
        if isinstance(statement, Loop) and is_serial and not walk.calls(statement.body):
            result += _from_index(statement)
        else:
            result.append(statement)
    return tuple(result)


def _from_index(loop: Loop) -> Block:
    steps = {v: step for v in sorted(flow.carried(loop), key=repr) if (step := _step(loop, v))}
    if not steps:
        return (loop,)
    at, suffix = loop.position, loop.index.name
    firsts = {v: Var(Type.I64, f"{v.name}#first{suffix}") for v in steps}
    number: Expr = simplified(op("sub", loop.index, loop.start))
    if loop.step != Const(Type.I64, 1):
        number = Var(Type.I64, f"#number{suffix}")
        index = Assign(loop.index, op("add", loop.start, op("mul", loop.step, number)), at)
        zero, one = Const(Type.I64, 0), Const(Type.I64, 1)
        loop = replace(loop, index=number, start=zero, step=one, body=(index, *loop.body))

    def after(iterations: Expr) -> Block:
        values = {
            v: op("add", firsts[v], simplified(op("mul", iterations, s))) for v, s in steps.items()
        }
        return tuple(Assign(v, _cast(value, v.type), at) for v, value in values.items())

    before = (Assign(first, _cast(v, Type.I64), at) for v, first in firsts.items())
    return (*before, replace(loop, body=after(number) + loop.body), *after(loop.trips))


def _cast(value: Expr, type: Type) -> Expr:
    return simplified(Op(type, "cast", (value,), DERIVED))


def _step(loop: Loop, variable: Var) -> Expr | None:
    """What each iteration adds to a variable, if that is fixed.

    It is None too for what is only a reduction, and where a clause says otherwise.
    """
    others = (s for s in walk.statements(loop.body) if walk.target(s) != variable)
    if not _is_exact(variable, variable) or not any(variable in walk.reads(s) for s in others):
        return None
    start = Polynomial.of(variable)
    values: _Values = dict.fromkeys(walk.assigned((loop,))) | {variable: start}
    end = _run(loop.body, values, variable)[variable]
    if end is None or variable in walk.reads(step := (end - start).expression()):
        return None
    claimed = dict(loop.directives.linear).get(str(variable))
    if str(variable) in loop.directives.private or claimed not in (None, (end - start).constant):
        return None
    return step


def _is_exact(expr: Expr, variable: Var) -> bool:
    """Whether wrapping around in its type loses nothing that the variable could hold."""
    is_number = expr.type.is_integer and expr.type is not Type.POINTER
    return is_number and expr.type.size >= max(variable.type.size, 4)


def _run(block: Block, values: _Values, variable: Var) -> _Values:
    values = dict(values)
    for statement in block:
        if isinstance(statement, Assign):
            values[statement.target] = _value(statement.value, values, variable)
        elif isinstance(statement, If):
            then, otherwise = (_run(arm, values, variable) for arm in walk.blocks(statement))
            values = {v: value if value == otherwise[v] else None for v, value in then.items()}
        else:
            values |= dict.fromkeys(walk.assigned((statement,)))
    return values


def _value(expr: Expr, values: _Values, variable: Var) -> Polynomial | None:
    if isinstance(expr, Var) and expr in values:
        return values[expr] if _is_exact(expr, variable) else None
    if not expr.type.is_integer or expr.type is Type.POINTER:
        return None
    if not (walk.reads(expr) & values.keys() or walk.may_fault(expr)):
        return Polynomial.of(_cast(expr, Type.I64))
    if not (isinstance(expr, Op) and _is_exact(expr, variable)):
        return None
    if expr.operator not in ("add", "sub", "mul", "cast"):
        return None
    first, *others = (_value(part, values, variable) for part in expr.operands)
    if first is None or not others:
        return first
    if (last := others[0]) is None:
        return None
    result = {"add": first + last, "sub": first - last, "mul": first * last}[expr.operator]
    return result if len(result.terms) <= _MOST_TERMS else None
