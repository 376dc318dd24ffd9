"""Fuses neighbouring parallel loops, as numba does under parallel=True.

Two loops become one if they are sure to be equally long, what stands between them can go first, and
they use any array that one of them writes only at the same element in the same iteration. A value
that the first stores in a new array then reaches the second directly. If nothing else reads that
array, it is never made.

Equal values are found by numbering: two expressions have one number if they apply one operator to
the same numbers, or if a check of two lengths has come before.
"""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from itertools import count, product

from simphi.diagnostics import Diagnostic
from simphi.frontend.python.emitter import IrBuilder
from simphi.ir import flow, walk
from simphi.ir.nodes import (
    Address,
    Assign,
    Block,
    Const,
    Expr,
    If,
    Load,
    Loop,
    Op,
    Scope,
    Statement,
    Store,
    Var,
)
from simphi.ir.operators import DRAWS
from simphi.ir.rewrite import Rewriter


class _Numbering:
    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}  # of variables, constants and operations
        self._same: dict[int, int] = {}
        self._fresh = count()

    def copy(self) -> "_Numbering":
        other = _Numbering()
        other._numbers, other._same, other._fresh = (
            dict(self._numbers),
            dict(self._same),
            self._fresh,
        )
        return other

    def of(self, expr: Expr) -> int:
        match expr:
            case Op(_, "trips", (Const(_, 0), stop, Const(_, 1))):
                return self.of(stop)
            case Load():
                return next(self._fresh)
        key = (
            (expr.operator, expr.type, *map(self.of, expr.operands))
            if isinstance(expr, Op)
            else expr
        )
        return self.root(self._numbers.setdefault(key, next(self._fresh)))

    def root(self, number: int) -> int:
        while number in self._same:
            number = self._same[number]
        return number

    def forget(self, block: Block) -> None:
        self._numbers.update({variable: next(self._fresh) for variable in walk.assigned(block)})

    def follow(self, statement: Statement) -> None:
        match statement:
            case Assign(target, value) if not walk.effect(statement):
                self._numbers[target] = self.of(value)
            case If(
                Op(_, "not", (Op(_, "eq", (a, b)),)),
                (Assign(_, Op(_, "index", (Const(), Const(_, 0)))),),
                (),
            ):
                if (first := self.of(a)) != (second := self.of(b)):
                    self._same[second] = first
            case _:
                self.forget((statement,))


class _Renamed(Rewriter):
    def __init__(self, change: Callable[[Expr], Expr | None]) -> None:
        self._change = change

    def expr(self, expr: Expr) -> Expr:
        return self._change(expr) or super().expr(expr)


def _uses(block: Block) -> tuple[set[flow.Place], set[flow.Place]]:
    """What it reads and what it changes. The generators count as one place."""
    inside = list(walk.statements(block))
    draws = {"#generators" for x in walk.effects(block) if x.operator in DRAWS}
    return set().union(*map(flow.inputs, inside)), draws.union(*map(flow.outputs, inside))


def _may_swap(first: Block, second: Block, but_for_arrays: bool = False) -> bool:
    (read, changed), (later_read, later_changed) = _uses(first), _uses(second)
    clashes = changed & (later_read | later_changed) | read & later_changed
    if but_for_arrays:
        clashes = {x for x in clashes if isinstance(x, Var) or x == "#generators"}
    return not (clashes or walk.escapes(first) or walk.escapes(second))


def _places(block: Block, numbering: _Numbering) -> Iterator[tuple[walk.Access, tuple[int, ...]]]:
    """Each access, with the numbers of its base, and of each index and stride."""
    for statement in block:
        for access in walk.own_accesses(statement):
            parts = (part for x in access.address.subscripts for part in (x.index, x.stride))
            yield access, tuple(map(numbering.of, (access.address.base, *parts)))
        if isinstance(statement, Loop):
            numbering.forget((statement,))
        for inner in walk.blocks(statement):
            yield from _places(inner, numbering.copy())
        numbering.follow(statement)


class _Fuser:
    def __init__(self, out: IrBuilder) -> None:
        self._fusable, self._marks, self._unique = out.fusable, out.call_marks, out.unique
        self.notes: list[Diagnostic] = []
        self.passed: set[str] = set()  # the allocations whose values have gone on directly

    def block(self, block: Block, numbering: _Numbering) -> Block:
        done: list[Statement] = []
        opened: tuple[int, list[int]] | None = None  # the last loop's place, and its range
        for statement in block:
            if not (isinstance(statement, Loop) and statement.index in self._fusable):
                done.append(self._inside(statement, numbering))
                numbering.follow(statement)
                continue
            span = [numbering.of(x) for x in (statement.start, statement.step, statement.trips)]
            if opened and list(map(numbering.root, opened[1])) == span:
                first, *between = done[opened[0] :]
                assert isinstance(first, Loop)
                if both := self._joined(first, tuple(between), statement, numbering):
                    done[opened[0] :], statement = between, both
            opened = len(done), span
            done.append(self._inside(statement, numbering))
            numbering.forget((statement,))
        return tuple(done)

    def _inside(self, statement: Statement, numbering: _Numbering) -> Statement:
        if not any(getattr(x, "index", None) in self._fusable for x in walk.loops((statement,))):
            return statement
        inner = numbering.copy()
        inner.forget(tuple(walk.loops((statement,))))
        return walk.map_blocks(
            statement, lambda x: self._forwarded(self.block(x, inner.copy()), inner)
        )

    def _joined(
        self, first: Loop, between: Block, second: Loop, numbering: _Numbering
    ) -> Loop | None:
        if first.directives.parallel != second.directives.parallel or not _may_swap(
            (first,), between
        ):
            return None
        if any(self._marks.get(x, set()) & walk.written((first,)) for x in walk.assigned(between)):
            return None
        if not _may_swap((first,), (second,), but_for_arrays=True):
            return None
        renamed = _Renamed(lambda x: first.index if x == second.index else None).block(second.body)
        inner = numbering.copy()
        inner.forget((first, second))
        index, earlier = inner.of(first.index), list(_places(first.body, inner))
        for (a, at), (b, other) in product(earlier, list(_places(renamed, inner))):
            if Store in (type(a), type(b)) and a.address.allocations & b.address.allocations:
                own = at.index(index, 1) + 2 if index in at[1::2] else 0
                if not own or at[:own] != other[:own] or at[2::2] != other[2::2]:
                    return None
        if first.directives.parallel:
            message = f"As in numba, this loop is fused with that of line {first.position.line}."
            self.notes.append(Diagnostic("fused-loops", "note", second.position, message))
        directives = first.directives if second.directives.statement else second.directives
        return replace(first, body=first.body + renamed, directives=directives)

    def _forwarded(self, block: Block, numbering: _Numbering) -> Block:
        """Loads of what a statement of this block has just stored take its value."""
        done, numbering = list[Statement](), numbering.copy()
        known: dict[tuple[int, ...], tuple[Address, Var]] = {}

        def value_of(expr: Expr) -> Expr | None:
            if isinstance(expr, Load) and (found := known.get(_place(expr, numbering))):
                self.passed |= expr.address.allocations
                return found[1]
            return None

        for original in block:
            written = walk.written((original,))
            is_plain = isinstance(original, Assign | Store)
            if not is_plain:
                known = {k: x for k, x in known.items() if not x[0].allocations & written}
            is_simple = is_plain or not _changes_addresses(original)
            (statement,) = (
                _Renamed(value_of).statement(original) if known and is_simple else (original,)
            )
            if isinstance(statement, Store):
                known = {k: x for k, x in known.items() if not x[0].allocations & written}
                value = Var(statement.value.type, f"#{self._unique()}")
                done.append(Assign(value, statement.value, statement.position))
                known[_place(statement, numbering)] = statement.address, value
                statement = replace(statement, value=value)
            done.append(statement)
            numbering.follow(statement)
        return tuple(done)


def _place(access: walk.Access, numbering: _Numbering) -> tuple[int, ...]:
    parts = (part for x in access.address.subscripts for part in (x.index, x.stride))
    return walk.element_size(access), *map(numbering.of, (access.address.base, *parts))


def _changes_addresses(statement: Statement) -> bool:
    """Whether an address inside may stand for another element than it does before it."""
    used = (flow.address_inputs(x.address) for x in walk.accesses((statement,)))
    own = {x.index for x in walk.loops((statement,)) if isinstance(x, Loop)}
    return bool(set().union(*used) & walk.assigned((statement,)) - own)


def _flat(block: Block) -> Block:
    """The block without the scopes that no statement exits from."""
    flat: list[Statement] = []
    for statement in (walk.map_blocks(x, _flat) for x in block):
        is_needless = isinstance(statement, Scope) and not walk.escapes(statement.body)
        flat += walk.blocks(statement)[0] if is_needless else [statement]
    return tuple(flat)


def _without(block: Block, names: set[str], pointers: set[Var]) -> Block:
    """Without the stores to these allocations, and without allocating them."""

    def is_dead(statement: Statement) -> bool:
        if isinstance(statement, Store):
            return statement.address.allocations <= names
        return bool((effect := walk.effect(statement)) and effect.operands[0] in pointers)

    kept = (x for x in block if not is_dead(x))
    return tuple(walk.map_blocks(x, lambda inner: _without(inner, names, pointers)) for x in kept)


def fused(body: Block, out: IrBuilder, temporary: dict[str, Var]) -> tuple[Block, list[Diagnostic]]:
    """`temporary` has the blocks, by name, of the new arrays that the kernel does not return."""
    if not out.fusable:
        return body, []
    fuser = _Fuser(out)
    body = fuser.block(_flat(body), _Numbering())
    needed: set[str] = set()
    for access in walk.accesses(body):
        if isinstance(access, Load) or len(access.address.allocations) > 1:
            needed |= access.address.allocations
    dead = (fuser.passed & temporary.keys()) - needed
    blocks = {temporary[name] for name in dead}
    taken = {x.target for x in walk.statements(body) if isinstance(x, Assign) and x.value in blocks}
    return _without(body, dead, taken), list(dict.fromkeys(fuser.notes))
