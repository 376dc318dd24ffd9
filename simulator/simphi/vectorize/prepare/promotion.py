"""Keeps in a variable an element that every iteration updates, as in `y[i] += x[j]`.

The element is loaded before the loop and stored after it, so the update can be a reduction. That
needs every other access to be known, or promised by a directive, not to touch it.
"""

from dataclasses import replace
from itertools import tee

from simphi.ir import walk
from simphi.ir.build import TRUE, op
from simphi.ir.failures import Failure
from simphi.ir.nodes import (
    Address,
    Assign,
    Block,
    Const,
    Expr,
    If,
    Load,
    Loop,
    Statement,
    Store,
    Var,
)
from simphi.ir.types import Type
from simphi.vectorize.analysis.accesses import Form, Stride, access_forms
from simphi.vectorize.analysis.dependences import may_conflict, never_meet, same_array


def promote(block: Block) -> Block:
    """The block with such elements in variables, in each innermost loop."""
    result = []
    for statement in block:
        statement = walk.map_blocks(statement, promote)
        if isinstance(statement, Loop) and not walk.loops(statement.body):
            statement = _promote_in(statement)
        result.append(statement)
    return tuple(result)


def _promote_in(loop: Loop) -> Statement:
    if loop.directives.parallel or walk.escapes(loop.body) or walk.is_watched(loop.body):
        return loop
    if walk.has_vectors(loop.body):  # which may overlap in part
        return loop
    forms = access_forms(loop)
    changed = walk.assigned((loop,))
    before: list[Statement] = []
    after: list[Statement] = []
    body = loop.body
    done: set[Address] = set()
    for form in forms:
        store = form.access
        if (
            not isinstance(store, Store)
            or store.address in done
            or form.stride is not Stride.INVARIANT
        ):
            continue
        same = [other for other in forms if other.access.address == store.address]
        first = same[0].access
        others = (o for o in forms if may_conflict(form, o) and o not in same)
        tried, rivals = tee(o for o in others if not _distinct(loop, form, o))
        if (
            any(isinstance(other.access, Load) for other in same)
            and not same[0].conditional
            and not any(walk.reads(part) & changed for part in walk.address_parts(store.address))
            and all(loop.directives.trusts and o.stride is not Stride.INVARIANT for o in tried)
        ):
            variable = Var(store.value.type, f"{store.address.text}#{store.site}")
            before += [check for rival in rivals for check in _promise_kept(loop, form, rival)]
            before += [Assign(variable, first, first.position)] if isinstance(first, Load) else []
            after.append(replace(store, value=variable))
            body = _in_variable(body, store.address, variable)
            done.add(store.address)
    if not done:
        return loop
    promoted = (*before, replace(loop, body=body), *after)
    return If(op("gt", loop.trips, 0), promoted, (), loop.position)


def _promise_kept(loop: Loop, element: Form, rival: Form) -> Block:
    """Stops the run if a directive has hidden that a row of elements holds this one."""
    if rival.stride is not Stride.UNIT or rival.conditional or not rival.known_at_entry:
        return ()
    assert element.address and rival.address
    here, at = element.address.first.expression(), loop.directives.position or loop.position
    inside = op(
        "and",
        op("ge", here, rival.address.first.expression()),
        op("lt", here, rival.address.at(loop.trips)),
    )
    return (
        If(
            inside,
            (Assign(Var(Type.I64, "#broken"), Failure.ASSUMPTION.expression(at), at),),
            (),
            at,
        ),
    )


def _distinct(loop: Loop, a: Form, b: Form) -> bool:
    """Whether their indices tell the two apart, as in `f[i, 0]` and `f[i, 1]`."""
    if never_meet(loop, b, a, range(1)) == TRUE:  # `a` stays put, so one iteration tells for all
        return True
    pairs = zip(a.access.address.subscripts, b.access.address.subscripts, strict=False)
    return same_array(a, b) and any(
        isinstance(x.index, Const)
        and isinstance(y.index, Const)
        and x.index != y.index
        and (min(x.index.value, y.index.value) >= 0 or not a.wraps)
        for x, y in pairs
    )


def _in_variable(block: Block, address: Address, variable: Var) -> Block:
    def change(part: Expr) -> Expr | None:
        return variable if isinstance(part, Load) and part.address == address else None

    result: list[Statement] = []
    for statement in block:
        statement = walk.map_blocks(statement, lambda inner: _in_variable(inner, address, variable))
        if isinstance(statement, Assign | Store):
            statement = replace(statement, value=walk.substitute(statement.value, change))
        if isinstance(statement, If):
            statement = replace(statement, condition=walk.substitute(statement.condition, change))
        if isinstance(statement, Store) and statement.address == address:
            statement = Assign(variable, statement.value, statement.position)
        elif isinstance(statement, Store):
            moved = walk.substitute_address(statement.address, change)
            statement = replace(statement, address=moved)
        result.append(statement)
    return tuple(result)
