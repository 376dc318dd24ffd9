"""The clean-ups that any compiler makes before it vectorizes. None changes a value."""

from collections import Counter
from dataclasses import replace

from simphi.ir import flow, walk
from simphi.ir.build import op
from simphi.ir.nodes import (
    Address,
    Assign,
    Block,
    Const,
    Expr,
    If,
    Kernel,
    Load,
    Loop,
    Op,
    Statement,
    Store,
    Var,
)
from simphi.vectorize.accesses import Form, Stride, access_forms
from simphi.vectorize.dependences import may_conflict, same_array

_LARGEST_FORWARDED = 30  # nodes


def prepare(kernel: Kernel) -> Kernel:
    kernel = replace(kernel, body=_drop_dead(kernel.body, flow.Liveness.of(kernel)))
    uses = Counter(
        part
        for statement in walk.statements(kernel.body)
        for part in walk.expressions(statement)
        if isinstance(part, Var)
    )
    uses.update(2 * walk.variables(kernel.result))
    body = _forward(kernel.body, uses, flow.Liveness.of(kernel))
    return replace(kernel, body=_expose_reductions(_promote(body)))


def _drop_dead(block: Block, live: flow.Liveness) -> Block:
    def is_dead(s: Statement) -> bool:
        return isinstance(s, Assign) and not (s.target in live.after[s] or walk.may_fault(s.value))

    kept = (statement for statement in block if not is_dead(statement))
    return tuple(walk.map_blocks(s, lambda inner: _drop_dead(inner, live)) for s in kept)


def _forward(block: Block, uses: Counter[Var], live: flow.Liveness) -> Block:
    """Moves a value that is used once into the assignment that uses it.

    That shows `t = s + x; s = t` to be a reduction.
    """
    result: list[Statement] = []
    for original in block:
        statement = walk.map_blocks(original, lambda inner: _forward(inner, uses, live))
        if isinstance(statement, Assign):
            statement = _absorb(statement, result, uses, live.after[original])
        result.append(statement)
    return tuple(result)


def _absorb(user: Assign, before: list[Statement], uses: Counter[Var], live: flow.Live) -> Assign:
    """Takes out of `before` the definitions next to the user, and those that read its target."""
    changed: set[flow.Place] = set()
    for earlier in before[::-1]:
        if (
            isinstance(earlier, Assign)
            and uses[earlier.target] == 1
            and earlier.target in walk.reads(user) - live - changed
            and not flow.inputs(earlier) & changed
            and (user.target in walk.reads(earlier) or not changed)
            and sum(1 for _ in walk.expressions(earlier)) < _LARGEST_FORWARDED
        ):
            definition: dict[Expr, Expr] = {earlier.target: earlier.value}
            user = replace(user, value=walk.substitute(user.value, definition.get))
            before.remove(earlier)
        elif walk.escapes((earlier,)):
            break
        else:
            changed |= walk.assigned((earlier,)) | walk.written((earlier,))
    return user


def _expose_reductions(block: Block) -> Block:
    """Rewrites the other usual spellings of a reduction as `s = s op term`."""
    return tuple(_expose(walk.map_blocks(s, _expose_reductions)) for s in block)


def _expose(statement: Statement) -> Statement:
    match statement:
        case Assign(target, Op(_, "select", (condition, then, otherwise))) if target in (
            then,
            otherwise,
        ):
            branches = [
                () if value == target else (replace(statement, value=value),)
                for value in (then, otherwise)
            ]
            return _expose(If(condition, branches[0], branches[1], statement.position))
        case If(condition, (), (_, *_) as otherwise):
            return replace(statement, condition=op("not", condition), then=otherwise, otherwise=())
        case If(Op(_, "lt" | "gt" | "le" | "ge") as test, (Assign(target, value) as update,), ()):
            # With <= and >=, an equal value replaces the old one; only a zero's sign could tell.
            left, right = (_unwidened(operand) for operand in test.operands)
            if {left, right} == {target, _unwidened(value)} and target not in walk.reads(value):
                larger = (test.operator in ("gt", "ge")) == (right == target)
                extreme = op("max" if larger else "min", target, value)
                return replace(update, value=replace(extreme, position=update.position))
    return statement


def _unwidened(expr: Expr) -> Expr:
    """The expression without a cast that loses nothing."""
    if isinstance(expr, Op) and expr.operator == "cast":
        inner = expr.operands[0]
        if inner.type.dtype.kind == expr.type.dtype.kind and inner.type.size < expr.type.size:
            return inner
    return expr


def _promote(block: Block) -> Block:
    """Keeps in a variable an element that every iteration updates, as in `y[i] += x[j]`."""
    result = []
    for statement in block:
        statement = walk.map_blocks(statement, _promote)
        if isinstance(statement, Loop) and not walk.loops(statement.body):
            statement = _promote_in(statement)
        result.append(statement)
    return tuple(result)


def _promote_in(loop: Loop) -> Statement:
    if loop.directives.parallel or walk.escapes(loop.body):
        return loop
    forms = access_forms(loop)
    changed = walk.assigned((loop,))
    before: list[Statement] = []
    after: list[Statement] = []
    body = loop.body
    done: set[Address] = set()
    for form in forms:
        store = form.access
        if not isinstance(store, Store) or store.address in done:
            continue
        same = [other for other in forms if other.access.address == store.address]
        first = same[0].access
        if (
            isinstance(first, Load)
            and not same[0].conditional
            and form.stride is Stride.INVARIANT
            and not any(walk.reads(part) & changed for part in walk.address_parts(store.address))
            and all(o in same or _distinct(form, o) for o in forms if may_conflict(form, o))
        ):
            variable = Var(first.type, f"{store.address.text}#{store.site}")
            before.append(Assign(variable, first, first.position))
            after.append(replace(store, value=variable))
            body = _in_variable(body, store.address, variable)
            done.add(store.address)
    if not done:
        return loop
    promoted = (*before, replace(loop, body=body), *after)
    return If(op("gt", loop.trips, 0), promoted, (), loop.position)


def _distinct(a: Form, b: Form) -> bool:
    """Whether a literal index tells the two apart, as in `f[i, 0]` and `f[i, 1]`."""
    pairs = zip(a.access.address.subscripts, b.access.address.subscripts, strict=False)
    return same_array(a, b) and any(
        isinstance(x.index, Const)
        and isinstance(y.index, Const)
        and x.index != y.index
        and min(x.index.value, y.index.value) >= 0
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
