"""Rewrites the usual spellings of reductions and of counters as `s = s op term`.

A maximum may be written with `if`, with `?:` or through a temporary. After this pass the analysis
of scalars has only one form to recognise.
"""

from collections import Counter
from dataclasses import replace

from simphi.diagnostics import Position
from simphi.ir import flow, walk
from simphi.ir.build import FALSE, TRUE, op
from simphi.ir.nodes import Assign, Block, Expr, If, Op, Statement, Store, Var
from simphi.ir.rewrite import Renamed


def expose_reductions(block: Block, uses: Counter[Var]) -> Block:
    """The block with conditional updates rewritten as extremes, or as logical reductions.

    `uses` tells how often the kernel reads each variable.
    """
    result: list[Statement] = []
    for statement in block:
        if result and (joined := _joined(result[-1], statement, uses)):
            result[-1] = joined
        else:
            result.append(statement)
    inside = (walk.map_blocks(s, lambda inner: expose_reductions(inner, uses)) for s in result)
    return tuple(map(_expose, inside))


def expose_counters(block: Block, uses: Counter[Var]) -> Block:
    """Rewrites C's `a[j++] = x` and `a[++j] = x` so that `j` itself is the index, not a copy."""
    result = [walk.map_blocks(s, lambda inner: expose_counters(inner, uses)) for s in block]
    for k in reversed(range(len(result) - 2)):
        match result[k : k + 3]:
            case [Assign(old, Var() as j), Assign() as step, Assign() | Store() as user] if (
                step.target == j
                and uses[old] == 1
                and _may_take(user, old, j)
                and not walk.reads(step) & flow.outputs(user)
                and not walk.own_accesses(step)
            ):
                result[k : k + 3] = Renamed(old, j).heading(user), step
            case [Assign(new, value, at), Assign(j, copy), Assign() | Store() as user] if (
                copy == new
                and uses[new] == 2
                and j in walk.reads(value)
                and _may_take(user, new, j)
            ):
                result[k : k + 3] = Assign(j, value, at), Renamed(new, j).heading(user)
    return tuple(result)


def _may_take(user: Statement, copy: Var, counter: Var) -> bool:
    """Whether the counter can stand in for its unnamed copy."""
    used = walk.reads(user)
    return (
        not str(copy)
        and copy in used
        and counter not in used
        and walk.target(user) not in (copy, counter)
    )


def _joined(branch: Statement, copy: Statement, uses: Counter[Var]) -> If | None:
    """`if c: t = x else: t = s` and then `s = t`, as `if c: s = x`."""
    match branch, copy:
        case If(_, (*_, Assign() as a), (*_, Assign() as b)), Assign(target, Var() as choice) if (
            a.target == b.target == choice and uses[choice] == 1
        ):
            assert isinstance(branch, If)
            then, otherwise = (
                (*arm[:-1], *_unless_known(replace(last, target=target), branch, holds))
                for arm, last, holds in ((branch.then, a, True), (branch.otherwise, b, False))
            )
            return replace(branch, then=then, otherwise=otherwise)
    return None


def _unless_known(update: Assign, branch: If, holds: bool) -> Block:
    """The assignment at the end of an arm, unless its target has that value there already."""
    is_tested = branch.condition == update.target and update.target not in walk.assigned((branch,))
    known = is_tested and update.value == (TRUE if holds else FALSE)
    return () if known or update.value == update.target else (update,)


def _expose(statement: Statement) -> Statement:
    match statement:
        case Assign(target, Op(_, "select", (condition, a, b)), position) if target in (a, b):
            then, otherwise = (
                () if x == target else (Assign(target, x, position),) for x in (a, b)
            )
            return _expose(If(condition, then, otherwise, position))
        case If(condition, (), (_, *_) as otherwise, position):
            return _expose(If(op("not", condition), otherwise, (), position))
        case If(condition, (*before, Assign(target, value, line)), (), position):
            if target in walk.reads(value) | walk.assigned(tuple(before)):
                return statement
            if not before and (extreme := _extreme(condition, target, value, line)):
                return Assign(target, extreme, line)
            if condition in (target, op("not", target)):
                both = Op(
                    target.type, "and" if condition == target else "or", (target, value), line
                )
                update = Assign(target, both, line)
                guarded = before or walk.may_fault(value)
                return If(condition, (*before, update), (), position) if guarded else update
    return statement


def _extreme(test: Expr, target: Var, value: Expr, position: Position) -> Op | None:
    """`value if test else target` as a minimum or a maximum, with the same result for a NaN.

    With <= and >=, an equal value replaces the old one; only a zero's sign could tell.
    """
    negated = isinstance(test, Op) and test.operator == "not"
    test = walk.operands(test)[0] if negated else test
    if not (isinstance(test, Op) and test.operator in ("lt", "gt", "le", "ge")):
        return None
    left, right = map(unwidened, test.operands)
    if {left, right} != {target, unwidened(value)}:
        return None
    kept, winner = (value, target) if negated else (target, value)
    larger = (test.operator in ("gt", "ge")) == (left == unwidened(winner))
    return Op(target.type, "max" if larger else "min", (kept, winner), position)


def unwidened(expr: Expr) -> Expr:
    """The expression without a cast that loses nothing."""
    if isinstance(expr, Op) and expr.operator == "cast":
        inner = expr.operands[0]
        if inner.type.dtype.kind == expr.type.dtype.kind and inner.type.size < expr.type.size:
            return inner
    return expr
