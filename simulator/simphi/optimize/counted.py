"""Turns each `While` that counts into a `Loop`, whose trips are known at its start.

The C front end writes every serial loop as a `While` that opens with its test. Such a loop counts
if the test compares a fixed bound with a variable to which each iteration adds the same step. The
counter, and the variables that step along with it, are then computed from the `Loop`'s index.

A signed counter is taken never to overflow, as C allows. An unsigned one wraps around, so its trips
are worked out modulo its range. Counters of less than 32 bits wrap so often that their loops stay
as they are.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from simphi.diagnostics import Position
from simphi.ir import walk
from simphi.ir.build import op
from simphi.ir.constants import constant
from simphi.ir.failures import Failure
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
_LARGEST_STEP = 2**31  # of a counter that can wrap around


def counted(block: Block, numbers: Iterator[int]) -> Block:
    """The block with a `Loop` for each `While` that counts. `numbers` makes new names unique."""
    result: list[Statement] = []
    for statement in block:
        statement = walk.map_blocks(statement, lambda inner: counted(inner, numbers))
        match statement:
            case Scope(label, (While() as loop,)) if not walk.calls(loop.body):
                statement = replace(statement, body=_as_counted(loop, label, numbers) or (loop,))
        result.append(statement)
    return tuple(result)


class LoopCounter(NamedTuple):
    variable: Var
    step: int
    bound: Expr
    position: Position


def counter_of(loop: While) -> LoopCounter | None:
    """Of a loop with calls, which stays a `While`, if nothing but its counter's test ends it."""
    match loop.body:
        case (If(Op(_, "not", (Op(_, relation, (a, b)),)), (Exit(),), ()), *rest):
            body, counter = tuple(rest), _converted_once(a)
            step = _steps(body).get(counter) if isinstance(counter, Var) else None
            is_fixed = relation in _MIRRORED and b.type.is_integer and _is_invariant(b, body, True)
            if isinstance(counter, Var) and isinstance(step, Const) and step.value and is_fixed:
                found = LoopCounter(counter, int(step.value), b, loop.position)
                return None if walk.escapes(body) else found
    return None


def _cast(value: Expr, type: Type, like: Statement) -> Expr:
    return simplified(Op(type, "cast", (value,), like.position))


def _op(operator: str, *operands: Expr | int) -> Expr:
    return simplified(op(operator, *operands))


def _uncast(expr: Expr, size: int = 4) -> Expr:
    """The expression without its conversions between integers of at least `size` bytes."""
    while (
        isinstance(expr, Op)
        and expr.operator == "cast"
        and all(x.type.is_integer and x.type.size >= size for x in (expr, *expr.operands))
    ):
        expr = expr.operands[0]
    return expr


def _converted_once(expr: Expr) -> Expr:
    """What a test compares, without the conversion to the type in which it does."""
    match expr:
        case Op(type, "cast", (inner,)) if type.is_integer and type.size >= inner.type.size:
            return inner
    return expr


def _is_wide(expr: Expr) -> bool:
    return expr.type.is_integer and expr.type.size >= 4


def _is_invariant(expr: Expr, body: Block, trusts: bool = False) -> bool:
    """Whether the body cannot change a value. If a directive `trusts`, stores are ignored."""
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
                steps[variable] = _op("add", steps[variable], step) if variable in steps else step
    return {variable: step for variable, step in steps.items() if variable not in others}


def _step(update: Assign) -> Expr | None:
    """What the assignment adds to its target, if that is all it does."""
    target, size = update.target, update.target.type.size

    def signed(amount: Expr) -> Expr:
        """Adding 0xFFFFFFFF to 32 bits is a step of -1."""
        return _cast(_cast(amount, Type.I32, update) if size == 4 else amount, Type.I64, update)

    match _uncast(update.value, size) if _is_wide(target) else None:
        case Op(type) if not type.is_integer:
            return None
        case Op(_, "add" | "sub" as operator, (a, b)) if _uncast(a, size) == target:
            return signed(b) if operator == "add" else _op("neg", signed(b))
        case Op(_, "add", (a, b)) if _uncast(b, size) == target and a.type is not Type.POINTER:
            return signed(a)
    return None


def _as_counted(loop: While, label: int, numbers: Iterator[int]) -> Block | None:
    """The statements that replace a `While` in the scope `label`, or None if it does not count."""
    match loop.body:
        case (If(Op(_, "not", (Op(_, relation, (a, b)) as test,)), (Exit() as leave,), ()), *rest):
            body = tuple(rest)
        case _:
            return None
    if leave.label != label or relation not in _MIRRORED or not _is_wide(a):
        return None
    steps = _steps(body)
    if _converted_once(a) not in steps:
        a, b, relation = b, a, _MIRRORED[relation]
    counter, trusts = _converted_once(a), loop.directives.trusts
    if not (isinstance(counter, Var) and counter in steps and _is_invariant(b, body, trusts)):
        return None
    step, at = steps[counter], loop.position
    wraps = not (a.type.is_signed and counter.type.is_signed)
    written = Op(Type.BOOL, relation, (a, b), test.position)
    if not (_can_count_around(written, counter, step, body) if wraps else _nears(written, step)):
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
    if wraps:
        trips = settled(_wrapping_trips(entered, counter, step, loop))
    else:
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
    """Whether more than its own updates read a variable. If not, it is left to be a reduction."""
    others = (s for s in walk.statements(body) if walk.target(s) != variable)
    return any(variable in walk.reads(statement) for statement in others)


def _after(variable: Var, first: Expr, step: Expr, steps: Expr, loop: While) -> Expr:
    """A variable's value after so many `steps` from `first`."""
    travel = _op("mul", steps, step)
    if variable.type is Type.POINTER:
        return op("add", first, travel)
    return _cast(_op("add", _cast(first, Type.I64, loop), travel), variable.type, loop)


def _nears(test: Op, step: Expr) -> bool:
    """Whether a signed counter may move towards its bound, and cannot jump over a `!=`."""
    relation, compared = test.operator, test.operands[0]
    size = step.value if isinstance(step, Const) else None
    if relation == "ne":
        return bool(size) if compared.type is Type.POINTER else size in (1, -1)
    return size is None or (size > 0 if relation in ("lt", "le") else size < 0)


def _trips(entered: Op, start: Expr, step: Expr, loop: While) -> Expr:
    """The trips of a signed counter. `entered` is the loop's test."""
    relation, stop = entered.operator, _cast(entered.operands[1], Type.I64, loop)
    if relation in ("le", "ge"):
        stop = _op("add", stop, 1 if relation == "le" else -1)
    if not isinstance(step, Const):  # one that leads away from the bound is a fault, as 0 is
        towards = op("max" if relation in ("lt", "le") else "min", step, 0)
        step = op("select", entered, towards, 1)
    trips: Expr = Op(Type.I64, "trips", (start, stop, step), loop.position)
    if relation == "ne":
        trips = op("select", op("gt", trips, 0), trips, _FAR)
    is_exact = relation != "ne" and isinstance(step, Const)
    return trips if is_exact else op("select", entered, trips, 0)


def _can_count_around(test: Op, counter: Var, step: Expr, body: Block) -> bool:
    """Whether `_wrapping_trips` serves. The other loops run test by test, which is always right."""
    relation, bound = test.operator, test.operands[1]
    size = int(step.value) if isinstance(step, Const) else None
    if relation == "ne":
        return size in (1, -1)
    if relation in ("gt", "ge"):
        return size == -1 and (relation == "gt" or (isinstance(bound, Const) and bound.value > 0))
    if size is not None and not 0 < size <= _LARGEST_STEP:
        return False
    if _keeps_its_residue(step):
        return True
    if size and isinstance(bound, Const):
        return _is_sure_to_end(test, counter, step)
    return not walk.escapes(body)  # which might leave before a wrap that is refused


def _keeps_its_residue(step: Expr) -> bool:
    """Whether the counter takes the same values after each wrap, so that it never ends later."""
    return isinstance(step, Const) and int(step.value).bit_count() == 1


def _wrapping_trips(entered: Op, counter: Var, step: Expr, loop: While) -> Expr:
    """The trips of a counter that is unsigned, or is compared as unsigned.

    They are the steps until it first leaves the values that pass the test. If it has then wrapped
    around into them again, the loop is endless or, where that cannot be told, it is a fault.
    """
    relation, (value, bound) = entered.operator, entered.operands
    own = _wraps_as(counter, value)

    def distance(low: Expr, high: Expr) -> Expr:
        """Modulo the counter's range for `!=`. It is cut off at `_FAR`."""
        gap = _op("sub", high, low)
        if value.type.size == 4 or (own.size == 4 and relation == "ne"):
            return _cast(_cast(gap, Type.U32, loop), Type.I64, loop)
        return _cast(_op("min", _cast(gap, Type.U64, loop), Const(Type.U64, _FAR)), Type.I64, loop)

    is_down = isinstance(step, Const) and step.value < 0
    length = distance(bound, value) if is_down else distance(value, bound)
    length, pace = _op("add", length, int(relation in ("le", "ge"))), step
    if not isinstance(step, Const):  # a negative one ends the loop by wrapping past the lowest
        to_lowest = _op("add", distance(constant(value.type, own.values.start), value), 1)
        length = op("select", op("lt", step, 0), to_lowest, length)
        pace = op("select", entered, op("abs", step), 1)
    is_unit = isinstance(step, Const) and abs(step.value) == 1
    trips = (
        length
        if is_unit
        else Op(Type.I64, "trips", (Const(Type.I64, 0), length, pace), loop.position)
    )
    if not _is_sure_to_end(entered, counter, step):
        last = _cast(_after(counter, counter, step, trips, loop), value.type, loop)
        goes_on = op("and", entered, op(relation, last, bound))
        if _keeps_its_residue(step):
            trips = op("select", goes_on, _FAR, trips)
        else:
            trips = op("add", trips, Failure.WRAP_AROUND.zero_unless(goes_on, loop.position))
    return op("select", entered, trips, 0)


def _wraps_as(counter: Var, compared: Expr) -> Type:
    """The type at the ends of whose range the compared value wraps around."""
    is_narrower = counter.type.size < compared.type.size and not counter.type.is_signed
    return counter.type if is_narrower else compared.type


def _is_sure_to_end(test: Op, counter: Var, step: Expr) -> bool:
    """Whether the counter is sure to fail the test before it has passed the end of its range."""
    if not isinstance(step, Const):
        return False
    value, bound = test.operands
    own = _wraps_as(counter, value)
    overshoot = int(step.value) - (test.operator not in ("le", "ge")) * (
        1 if step.value > 0 else -1
    )
    if isinstance(bound, Const):
        return int(bound.value) + overshoot in own.values
    return not overshoot and own is value.type
