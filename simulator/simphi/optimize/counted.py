"""Finds the `While` loops that count, and the variables that step along with their counters."""

from collections.abc import Iterator
from dataclasses import replace

from simphi.ir import walk
from simphi.ir.build import op
from simphi.ir.folding import simplified
from simphi.ir.nodes import (
    Assign,
    Block,
    Const,
    Exit,
    Expr,
    If,
    Load,
    Loop,
    Op,
    Scope,
    Statement,
    Var,
    While,
)
from simphi.ir.types import Type

_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le", "ne": "ne"}
_FAR = 2**62  # stands for a bound that is never reached


def counted(block: Block, numbers: Iterator[int]) -> Block:
    result: list[Statement] = []
    for statement in block:
        statement = walk.map_blocks(statement, lambda inner: counted(inner, numbers))
        match statement:
            case Scope(label, (While() as loop,)) if not walk.calls(loop.body):
                statement = replace(statement, body=_as_counted(loop, label, numbers) or (loop,))
        result.append(statement)
    return tuple(result)


def _cast(value: Expr, type: Type, like: Statement) -> Expr:
    return simplified(Op(type, "cast", (value,), like.position))


def _uncast(expr: Expr) -> Expr:
    while (
        isinstance(expr, Op)
        and expr.operator == "cast"
        and _is_wide(expr)
        and _is_wide(expr.operands[0])
    ):
        expr = expr.operands[0]
    return expr


def _is_wide(expr: Expr) -> bool:
    return expr.type.is_integer and expr.type.size >= 4


def _is_invariant(expr: Expr, body: Block, trusts: bool = False) -> bool:
    stored = frozenset() if trusts else walk.written(body)
    loads = (part for part in walk.expressions(expr) if isinstance(part, Load))
    return not (
        walk.reads(expr) & walk.assigned(body) or any(x.address.allocations & stored for x in loads)
    )


def _steps(body: Block) -> dict[Var, Expr]:
    """The variables to which each iteration adds the same, with that as an int64."""
    steps: dict[Var, Expr] = {}
    others = walk.assigned(tuple(s for s in body if not isinstance(s, Assign)))
    for statement in body:
        if isinstance(statement, Assign):
            variable, step = statement.target, _step(statement)
            if step is None or walk.may_fault(step) or not _is_invariant(step, body):
                others.add(variable)
            else:
                steps[variable] = (
                    simplified(op("add", steps[variable], step)) if variable in steps else step
                )
    return {variable: step for variable, step in steps.items() if variable not in others}


def _step(update: Assign) -> Expr | None:
    match _uncast(update.value) if _is_wide(update.target) else None:
        case Op(_, "add" | "sub" as operator, (a, b)) if _uncast(a) == update.target:
            step = _cast(b, Type.I64, update)
            return step if operator == "add" else simplified(op("neg", step))
        case Op(_, "add", (a, b)) if _uncast(b) == update.target and a.type is not Type.POINTER:
            return _cast(a, Type.I64, update)
    return None


def _as_counted(loop: While, label: int, numbers: Iterator[int]) -> Block | None:
    match loop.body:
        case (If(Op(_, "not", (Op(_, relation, (a, b)) as test,)), (Exit() as leave,), ()), *rest):
            body = tuple(rest)
        case _:
            return None
    if leave.label != label or relation not in _MIRRORED or not _is_wide(a):
        return None
    steps = _steps(body)
    if _uncast(a) not in steps:
        a, b, relation = b, a, _MIRRORED[relation]
    counter, trusts = _uncast(a), loop.directives.trusts
    if not (isinstance(counter, Var) and counter in steps and _is_invariant(b, body, trusts)):
        return None
    step, at = steps[counter], loop.position
    if not _ends(relation, a.type, b, step) or a.type.size < counter.type.size:
        return None
    before: list[Statement] = []

    def settled(value: Expr) -> Const | Var:
        if isinstance(value, Const):
            return value
        before.append(Assign(variable := Var(value.type, f"#{next(numbers)}"), value, at))
        return variable

    bound = settled(b)
    entered = Op(Type.BOOL, relation, (a, bound), test.position)
    start, step = settled(_cast(counter, Type.I64, loop)), settled(step)
    trips = settled(_trips(entered, start, step, loop))
    index, zero, one = (
        Var(Type.I64, f"{counter}#{next(numbers)}"),
        Const(Type.I64, 0),
        Const(Type.I64, 1),
    )
    claimed = {*loop.directives.private, *dict(loop.directives.linear)}  # the vectorizer's to judge
    stepped = {
        v: s
        for v, s in steps.items()
        if v == counter or (_is_used(v, body) and str(v) not in claimed)
    }
    if len(stepped) == 1 and counter.type is not Type.POINTER:
        first, each, firsts = start, step, {counter: start}
        opening: Block = (Assign(counter, _cast(index, counter.type, loop), at),)
    else:
        first, each, firsts = zero, one, {v: settled(v) for v in stepped}
        opening = tuple(
            Assign(v, _after(v, firsts[v], s, index, loop), at) for v, s in stepped.items()
        )
    closing = (Assign(v, _after(v, firsts[v], s, trips, loop), at) for v, s in stepped.items())
    result = Loop(index, first, each, trips, opening + body, loop.directives, loop.function, at)
    return (*before, result, *closing)


def _is_used(variable: Var, body: Block) -> bool:
    """By more than its own updates, which would be a reduction."""
    others = (s for s in walk.statements(body) if walk.target(s) != variable)
    return any(variable in walk.reads(statement) for statement in others)


def _after(variable: Var, first: Expr, step: Expr, steps: Expr, loop: While) -> Expr:
    travel = simplified(op("mul", steps, step))
    if variable.type is Type.POINTER:
        return op("add", first, travel)
    return _cast(simplified(op("add", _cast(first, Type.I64, loop), travel)), variable.type, loop)


def _ends(relation: str, compared: Type, bound: Expr, step: Expr) -> bool:
    """Whether the counter cannot wrap around, or jump over its bound."""
    size = step.value if isinstance(step, Const) else None
    if relation == "ne":
        lands_on_it = compared.is_signed or size == 1 or bound == Const(compared, 0)
        return bool(size) if compared is Type.POINTER else size in (1, -1) and lands_on_it
    if relation in ("lt", "le"):
        return size is None or size > 0
    above_zero = relation == "gt" or (isinstance(bound, Const) and bound.value > 0)
    return (size is None or size < 0) if compared.is_signed else size == -1 and above_zero


def _trips(entered: Op, start: Expr, step: Expr, loop: While) -> Expr:
    relation, bound = entered.operator, entered.operands[1]
    if bound.type is Type.U64:
        bound = simplified(op("min", bound, Const(Type.U64, _FAR)))
    stop = _cast(bound, Type.I64, loop)
    if relation in ("le", "ge"):
        stop = simplified(op("add", stop, 1 if relation == "le" else -1))
    if not isinstance(step, Const):  # one that leads away from the bound is a fault, as 0 is
        towards = op("max" if relation in ("lt", "le") else "min", step, 0)
        step = op("select", entered, towards, 1)
    trips: Expr = Op(Type.I64, "trips", (start, stop, step), loop.position)
    if relation == "ne":
        trips = op("select", op("gt", trips, 0), trips, _FAR)
    is_exact = relation != "ne" and bound.type.is_signed and isinstance(step, Const)
    return trips if is_exact else op("select", entered, trips, 0)
