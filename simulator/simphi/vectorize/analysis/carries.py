"""Finds the scalars that pass from one iteration to the next in a way that lanes can follow.

That is so if each iteration's contribution can be computed without the scalar itself. A probe then
computes the contributions in all lanes at once, and a short scan over them gives each lane the
value that it would have found.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum

from simphi.ir import flow, walk
from simphi.ir.build import FALSE, TRUE, op
from simphi.ir.nodes import Assign, Block, Const, Expr, If, Loop, Op, Scope, Var
from simphi.ir.registers import fixed_offset
from simphi.ir.types import Type
from simphi.vectorize.analysis.accesses import Form
from simphi.vectorize.analysis.dependences import same_array
from simphi.vectorize.analysis.lookahead_slices import Probe, probe
from simphi.vectorize.analysis.scalars import split_update, update_operator
from simphi.vectorize.analysis.spellings import unwidened


class Role(StrEnum):
    """What a carried scalar does, which decides how the lanes' contributions combine."""

    WRAP_AROUND = "wrap-around scalar"  # holds what an earlier iteration computed without it
    COUNTER = "induction"  # moves by steps that are not data, perhaps under a condition
    EXTREME = "minimum or maximum"  # whose position, or other data, are kept beside it


@dataclass(frozen=True)
class Carry:
    """How lanes follow one scalar. Each lane's probe gives a `term`, and `following` applies it."""

    role: Role
    probe: Probe  # which starts from zero
    following: Expr  # of the variable and `term(variable)`

    @property
    def variable(self) -> Var:
        return self.probe.result


def term(variable: Var) -> Var:
    """The variable that stands for one lane's contribution in `Carry.following`."""
    return Var(variable.type, "#term")


def find_carries(loop: Loop, variables: list[Var]) -> list[Carry]:
    """The carries of those variables that have one. Each needs only those before it."""
    waiting = [carry for variable in variables if (carry := _carry(loop, variable))]
    unknown, found = flow.carried(loop), []
    while ready := [c for c in waiting if not c.probe.inputs & unknown - {c.variable}]:
        found += ready
        unknown -= {carry.variable for carry in ready}
        waiting = [carry for carry in waiting if carry.variable in unknown]
    return found


def _carry(loop: Loop, variable: Var) -> Carry | None:
    added = op("add", variable, term(variable))
    if (step := dict(loop.directives.linear).get(str(variable))) is not None:
        update = Assign(variable, Const(variable.type, step), loop.position)
        return Carry(Role.COUNTER, Probe((update,), variable), added)
    whole = probe(loop.body, variable)
    if variable not in whole.inputs:
        return Carry(Role.WRAP_AROUND, whole, term(variable))
    if _counts(loop, whole):
        return Carry(Role.COUNTER, whole, added)
    return _extreme(loop, variable)


def _updates(block: Block, variable: Var) -> list[Assign]:
    return [s for s in walk.statements(block) if isinstance(s, Assign) and s.target == variable]


def _counts(loop: Loop, whole: Probe) -> bool:
    """Whether the probe only adds amounts that come from no array, and that lanes can sum."""
    variable, updates = whole.result, _updates(whole.block, whole.result)
    if update_operator(whole.block, updates) != "add":
        return False
    terms = [part for update in updates for part in split_update(update)[1].values()]
    amounts = (x for x in terms if variable.type.is_float or not _is_truth(x))
    sources = flow.influences(whole.block, set().union(*map(flow.inputs, amounts)))
    if any(isinstance(source, str) for source in sources):
        return False
    if not variable.type.is_float:
        return True
    is_plain = all(part.type is variable.type for part in terms) and len(terms) == 1
    return is_plain and not sources & walk.assigned((loop,))  # so that it rounds as it would have


def _is_truth(expr: Expr) -> bool:
    while isinstance(expr, Op) and expr.operator == "cast" and expr.type is not Type.BOOL:
        expr = expr.operands[0]
    return expr.type is Type.BOOL


def _extreme(loop: Loop, variable: Var) -> Carry | None:
    """The carry of `best` in `if x > best: best = x; where = i`, if nothing else reads either."""
    statements = list(walk.statements(loop.body))
    match [s for s in statements if variable in walk.reads(s)], _updates(loop.body, variable):
        case [If(condition, arm, ()) as branch], [update] if update in arm:
            pass
        case _:
            return None
    negated = isinstance(condition, Op) and condition.operator == "not"
    test = walk.operands(condition)[0] if negated else condition
    if not (isinstance(test, Op) and test.operator in ("lt", "le", "gt", "ge")):
        return None
    is_read = any(walk.reads(s) & walk.assigned(arm) for s in statements if s is not branch)
    if is_read or walk.written(arm) or walk.escapes(arm):
        return None
    if {*map(unwidened, test.operands)} != {variable, unwidened(update.value)}:
        return None
    candidate = probe(loop.body, variable, lambda s: (update,) if s is branch else None)
    compared = (variable if unwidened(x) == variable else term(variable) for x in test.operands)
    wins: Expr = op(test.operator, *compared)
    wins = op("not", wins) if negated else wins
    return Carry(Role.EXTREME, candidate, op("select", wins, term(variable), variable))


@dataclass(frozen=True)
class CounterSlot:
    """An access at a counter that its own block moves on, so that no two iterations share it."""

    counter: Var
    follows_step: bool
    is_dense: bool  # the counter has no other step, and moves it by one element


def find_slots(loop: Loop, carries: list[Carry]) -> dict[int, CounterSlot]:
    """The accesses such as `a[k]` in `a[k] = x; k += 1`, by their site."""
    slots: dict[int, CounterSlot] = {}
    for counter in (c.variable for c in carries if c.role is Role.COUNTER):
        updates = _updates(loop.body, counter)
        if counter.type.is_float or any(_step(update) < 1 for update in updates):
            continue
        for block in _blocks(loop.body):
            moves = [k for k, statement in enumerate(block) if statement in updates]
            for k, statement in enumerate(block if moves and not walk.escapes(block) else ()):
                for access in walk.own_accesses(statement):
                    if (stride := _stride_at(access, counter, loop)) is not None:
                        step = stride * _step(updates[0]) * (len(updates) == 1)
                        slots[access.site] = CounterSlot(
                            counter, k > moves[0], step == walk.element_size(access)
                        )
    return slots


def _blocks(block: Block) -> Iterator[Block]:
    yield block
    for statement in walk.statements(block):
        yield from walk.blocks(statement) if isinstance(statement, If | Scope) else ()


def _step(update: Assign) -> int:
    match unwidened(update.value):
        case Op(_, "add", (first, Const(_, step))) if unwidened(first) == update.target:
            return int(step)
    return 0


def _stride_at(access: walk.Access, counter: Var, loop: Loop) -> int | None:
    """Its bytes for a step of the counter, if nothing else moves it; 0 if only the run knows."""
    if access.address.base == counter and fixed_offset(access.address) is not None:
        return 1
    if [unwidened(s.index) for s in access.address.subscripts[-1:]] != [counter]:
        return None
    *rows, last = access.address.subscripts
    fixed = (
        access.address.base,
        last.stride,
        *(x for row in rows for x in (row.index, row.stride)),
    )
    if any(walk.reads(x) & walk.assigned((loop,)) or walk.may_fault(x) for x in fixed):
        return None
    return int(last.stride.value) if isinstance(last.stride, Const) else 0


def slots_differ(a: Form, b: Form, slots: Mapping[int, CounterSlot]) -> Expr:
    """A test that two accesses never meet in different iterations."""
    first, second = slots.get(a.access.site), slots.get(b.access.site)
    if not (first and second and same_array(a, b) and a.access.address == b.access.address):
        return FALSE
    if first.follows_step != second.follows_step:
        return FALSE
    lowest = (
        Const(first.counter.type, -first.follows_step) if first.counter.type.is_signed else None
    )
    return op("ge", first.counter, lowest) if a.wraps and lowest else TRUE
