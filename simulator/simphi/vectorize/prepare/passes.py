"""Runs the clean-ups that any compiler makes before it vectorizes. None changes a value.

They bring the many ways to write a counter, a reduction or a temporary into the one form that the
analyses know.
"""

from collections import Counter
from dataclasses import replace

from simphi.ir import flow, walk
from simphi.ir.build import FALSE
from simphi.ir.nodes import (
    Assign,
    Block,
    Expr,
    Kernel,
    Scope,
    Statement,
    Var,
)
from simphi.ir.program import UNSET_READ
from simphi.vectorize.analysis.spellings import expose_counters, expose_reductions
from simphi.vectorize.prepare.inductions import with_inductions
from simphi.vectorize.prepare.interchange import interchanged
from simphi.vectorize.prepare.privatization import privatized
from simphi.vectorize.prepare.promotion import promote

_LARGEST_FORWARDED = 30  # nodes


def prepare(kernel: Kernel, interchanges: bool = False) -> Kernel:
    """The kernel after all the clean-ups."""
    kernel = replace(kernel, body=drop_dead(kernel.body, flow.Liveness.of(kernel)))
    if interchanges:
        return prepare(interchanged(kernel))
    uses = Counter(
        part
        for statement in walk.statements(kernel.body)
        for part in walk.expressions(statement)
        if isinstance(part, Var)
    )
    uses.update(2 * walk.variables(kernel.result))
    uses.update(assignment.target for assignment in walk.parameter_assignments(kernel.body))
    body = _forward(kernel.body, uses, flow.Liveness.of(kernel))
    body = promote(with_inductions(expose_counters(body, uses)))
    return replace(kernel, body=privatized(expose_reductions(body, uses)))


def drop_dead(block: Block, live: flow.Liveness) -> Block:
    """The block without the assignments that nothing reads, unless they could fault or warn."""

    def is_dead(s: Statement) -> bool:
        if isinstance(s, Assign) and s.target.name.startswith(UNSET_READ):
            return s.value == FALSE
        return isinstance(s, Assign) and not (s.target in live.after[s] or walk.may_fault(s.value))

    kept = (statement for statement in block if not is_dead(statement))
    return tuple(walk.map_blocks(s, lambda inner: drop_dead(inner, live)) for s in kept)


def _forward(block: Block, uses: Counter[Var], live: flow.Liveness) -> Block:
    """Moves a value that is used once into the assignment that uses it.

    That shows `t = s + x; s = t` to be a reduction.
    """
    result: list[Statement] = []
    for original in block:
        statement = original
        if not (isinstance(original, Scope) and original.kind == "simd"):  # it must stay whole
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
            and not walk.effect(earlier)
            and earlier.target in walk.reads(user) - live - changed
            and not flow.inputs(earlier) & changed
            and (user.target in walk.reads(earlier) or not changed)
            and sum(1 for _ in walk.expressions(earlier)) < _LARGEST_FORWARDED
        ):
            definition: dict[Expr, Expr] = {earlier.target: earlier.value}
            user = replace(user, value=walk.substitute(user.value, definition.get))
            before.remove(earlier)
        elif walk.escapes((earlier,)) or walk.calls((earlier,)) or walk.effects((earlier,)):
            break
        else:
            changed |= walk.assigned((earlier,)) | walk.written((earlier,))
    return user
