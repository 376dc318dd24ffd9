"""Swaps two loops so that the inner one steps through consecutive elements, as `icc -O3` does.

The outer loop's iterations must be independent, so no value changes. Statements before and after
the inner loop get loops of their own. If only the run can tell that the arrays are apart, the nest
is kept in both orders, and a test chooses.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from simphi.ir import flow, walk
from simphi.ir.build import FALSE, TRUE, all_of
from simphi.ir.nodes import (
    Assign,
    Block,
    Exit,
    Expr,
    If,
    Kernel,
    Load,
    Loop,
    Scope,
    Statement,
    Store,
    Var,
)
from simphi.ir.rewrite import Rewriter
from simphi.vectorize.analysis.accesses import access_forms
from simphi.vectorize.analysis.nests import carried_dependences, inner_loop, is_better_inside

_FIRST_NUMBER = 10**15  # of the copies' sites and variables, above all others


def interchanged(kernel: Kernel) -> Kernel:
    live, numbers = flow.Liveness.of(kernel), count(_FIRST_NUMBER)

    def visit(block: Block) -> Block:
        result: list[Statement] = []
        for statement in block:
            swapped = isinstance(statement, Loop) and _swapped(statement, live, numbers)
            result += swapped or (walk.map_blocks(statement, visit),)
        return tuple(result)

    return replace(kernel, body=visit(kernel.body))


def _swapped(outer: Loop, live: flow.Liveness, numbers: Iterator[int]) -> Block | None:
    inner, body = inner_loop(outer), _without_scopes(outer.body)
    is_free = not (outer.directives.parallel or outer.directives.trusts or walk.effects(body))
    if not (inner and is_free and inner in body and is_better_inside(outer, inner)):
        return None
    if walk.has_vectors(body):
        return None
    if flow.carried(outer) or flow.carried(inner) or walk.assigned(body) & live.after[outer]:
        return None
    test = all_of(x.absent_if for x in carried_dependences(outer, inner, access_forms(outer)))
    before, after = body[: body.index(inner)], body[body.index(inner) + 1 :]
    assignments = tuple(s for s in before if isinstance(s, Assign))
    ranges = flow.influences(assignments, walk.reads(inner))
    hoisted = tuple(s for s in assignments if s.target in ranges)
    again = tuple(s for s in assignments if s.target not in ranges)
    stores = tuple(s for s in before if not isinstance(s, Assign))
    is_repeatable = not (
        any(walk.may_fault(s.value) for s in hoisted)
        or any(flow.inputs(s) & walk.written(body) for s in again)
        or len({s.target for s in assignments}) < len(assignments)
        or walk.assigned(stores)
        or walk.assigned(inner.body) & (walk.assigned(assignments) | live.after[inner])
    )
    if test == FALSE or walk.reads(test) & walk.assigned(body) or not is_repeatable:
        return None

    def over_outer(statements: Block, **changes: object) -> Statement:
        loop = replace(outer, body=again + statements, **changes)  # type: ignore[arg-type]
        return _LoopCopy(outer.index, numbers).block((loop,))[0]

    said = replace(outer.directives, interchanged_with=inner.position.line)
    nest = (
        *map(replace, hoisted),  # each statement has one place, and the old nest may stay
        *[over_outer(stores)] * bool(stores),
        _LoopCopy(inner.index, numbers).block(
            (replace(inner, body=(over_outer(inner.body, directives=said),)),)
        )[0],
        *[over_outer(after)] * bool(after),
    )
    return nest if test == TRUE else (If(test, nest, (outer,), outer.position),)


def _without_scopes(block: Block) -> Block:
    """The block with the scopes that no statement exits from replaced by their bodies."""
    return tuple(
        inner
        for s in block
        for inner in (
            _without_scopes(s.body)
            if isinstance(s, Scope) and not (s.kind or walk.escapes(s.body))
            else (s,)
        )
    )


class _LoopCopy(Rewriter):
    """A loop with an index, sites and labels of its own."""

    def __init__(self, index: Var, numbers: Iterator[int]) -> None:
        self._old, self._new = index, Var(index.type, f"{index}#{next(numbers)}")
        self._numbers, self._labels = numbers, dict[int, int]()

    def variable(self, variable: Var) -> Var:
        return self._new if variable == self._old else variable

    target = variable

    def load(self, load: Load) -> Expr:
        return Load(
            load.type,
            self.address(load.address),
            next(self._numbers),
            load.position,
            load.is_checked,
        )

    def heading(self, statement: Statement) -> Statement:
        copy = super().heading(statement)
        if isinstance(copy, Scope):
            self._labels[copy.label] = next(self._numbers)
        if isinstance(copy, Scope | Exit):
            return replace(copy, label=self._labels[copy.label])
        return replace(copy, site=next(self._numbers)) if isinstance(copy, Store) else copy
