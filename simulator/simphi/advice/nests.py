"""Edits of loop nests in the IR: directives, interchange and blocking.

Interchange and blocking first make the two loops a perfect nest. Their test of legality is rough,
since `trials` runs the edited code and compares its results.
"""

from dataclasses import dataclass, field, replace
from itertools import combinations_with_replacement, count
from typing import Any, NamedTuple

from simphi.cost.plan import Plan
from simphi.diagnostics import Position
from simphi.ir import flow, walk
from simphi.ir.build import op
from simphi.ir.nodes import (
    Assign,
    Block,
    Const,
    Directives,
    Expr,
    Kernel,
    Load,
    Loop,
    Op,
    Statement,
    Store,
    Var,
)
from simphi.ir.outline import AnyLoop
from simphi.ir.rewrite import Rewriter
from simphi.ir.types import Type
from simphi.runs.edit import Edit, NotApplicable
from simphi.vectorize.prepare.passes import drop_dead

_FIRST_SITE = 2 * 10**12  # above the front ends' and the optimizer's
_ZERO, _ONE = Const(Type.I64, 0), Const(Type.I64, 1)


class SourceLoop(NamedTuple):
    """Names a loop by its place in the source, which survives compiling the code again."""

    position: Position
    level: int  # among the loops of one line

    @classmethod
    def of(cls, plan: Plan, loop: AnyLoop) -> "SourceLoop":
        around = plan.outline.segment[loop].loops
        return cls(loop.position, sum(outer.position == loop.position for outer in around))


@dataclass(frozen=True)
class LoopEdit(Edit):
    """An edit that replaces the loop `at` by what its method `loop` makes of it."""

    at: SourceLoop

    def kernel(self, kernel: Kernel) -> Kernel:
        if not any(loop.position == self.at.position for loop in walk.loops(kernel.body)):
            return kernel
        return replace(
            kernel, body=self._block(drop_dead(kernel.body, flow.Liveness.of(kernel)), 0)
        )

    def _block(self, block: Block, level: int) -> Block:
        return tuple(new for statement in block for new in self._statement(statement, level))

    def _statement(self, statement: Statement, level: int) -> Block:
        is_there = isinstance(statement, Loop) and statement.position == self.at.position
        if isinstance(statement, Loop) and is_there and level == self.at.level:
            return self.loop(statement)
        return (walk.map_blocks(statement, lambda inner: self._block(inner, level + is_there)),)

    def loop(self, loop: Loop) -> Block:
        raise NotImplementedError


@dataclass(frozen=True)
class Directed(LoopEdit):
    """Sets directives of a loop."""

    directives: dict[str, Any] = field(default_factory=dict)

    def loop(self, loop: Loop) -> Block:
        return (replace(loop, directives=replace(loop.directives, **self.directives)),)


class Parallelized(Directed):
    """Sets directives that make a loop parallel, and makes the loops inside it serial."""

    def loop(self, loop: Loop) -> Block:
        return super().loop(replace(loop, body=_Serial().block(loop.body)))


class _Serial(Rewriter):
    def heading(self, statement: Statement) -> Statement:
        if not isinstance(statement, Loop):
            return statement
        return replace(
            statement, directives=replace(statement.directives, parallel=False, schedule=None)
        )


@dataclass(frozen=True)
class Interchanged(LoopEdit):
    """Swaps a loop and the one inside it. Directives stay at their depth."""

    def loop(self, loop: Loop) -> Block:
        before, outer, inner = _perfect(loop)
        swapped = replace(
            outer, body=inner.body, directives=inner.directives, position=inner.position
        )
        return (
            *before,
            replace(inner, body=(swapped,), directives=outer.directives, position=outer.position),
        )


@dataclass(frozen=True)
class Blocked(LoopEdit):
    """Runs a loop and the one inside it in square tiles."""

    tile: int

    def loop(self, loop: Loop) -> Block:
        before, outer, inner = _perfect(loop)
        (count_rows, rows, cut_rows, row), (count_columns, columns, cut_columns, column) = (
            self._strips(each) for each in (outer, inner)
        )
        plain = replace(outer.directives, parallel=False, schedule=None, chunk=None)
        within = replace(row, body=(column,), directives=plain)
        tiles = replace(
            columns, body=(*cut_columns, within), directives=Directives(), position=outer.position
        )
        return (*before, count_rows, count_columns, replace(rows, body=(*cut_rows, tiles)))

    def _strips(self, loop: Loop) -> tuple[Assign, Loop, Block, Loop]:
        """The number of strips, the loop over them, the bounds of one, and the loop within it."""
        strips, strip, start, trips = (
            Var(Type.I64, f"{loop.index.name}#{part}") for part in range(4)
        )
        done, at = op("mul", strip, self.tile), loop.position
        bounds = (
            Assign(start, op("add", loop.start, op("mul", loop.step, done)), at),
            Assign(trips, op("min", op("sub", loop.trips, done), self.tile), at),
        )
        return (
            Assign(strips, op("trips", 0, loop.trips, self.tile), at),
            replace(loop, index=strip, start=_ZERO, step=_ONE, trips=strips),
            bounds,
            replace(loop, start=start, trips=trips),
        )


def _perfect(outer: Loop) -> tuple[Block, Loop, Loop]:
    """Makes a perfect nest: what has to run first, the outer loop, and the inner with all else.

    It raises `NotApplicable` if it cannot, or if an array that the loops write is used at two
    different indices.
    """
    places = [k for k, statement in enumerate(outer.body) if walk.blocks(statement)]
    if len(places) != 1 or not isinstance(inner := outer.body[places[0]], Loop):
        raise NotApplicable
    first, last = outer.body[: places[0]], outer.body[places[0] + 1 :]
    varying: set[flow.Place] = {
        outer.index,
        *walk.assigned((inner, *last)),
        *walk.written(outer.body),
    }
    hoisted, sunk = list[Statement](), list[Statement]()
    for statement in first:
        stays = (
            not isinstance(statement, Assign)
            or (flow.inputs(statement) | {statement.target}) & varying
        )
        (sunk if stays else hoisted).append(statement)
        varying |= flow.outputs(statement) if stays else set()
    if (
        walk.reads(inner) & varying
        or walk.escapes((outer,))
        or walk.calls((outer,))
        or walk.effects((outer,))
    ):
        raise NotApplicable
    prologue, inner, sunk = _sum_in_memory(outer, inner, sunk, last)
    is_pure = all(
        isinstance(s, Assign) and not flow.inputs(s) & walk.written(inner.body) for s in sunk
    )
    if not is_pure or walk.assigned(tuple(sunk)) & walk.assigned(inner.body):
        raise NotApplicable
    inner = replace(inner, body=(*sunk, *inner.body))
    for a, b in combinations_with_replacement(walk.accesses(inner.body), 2):
        meet = a.address.allocations & b.address.allocations and Store in (type(a), type(b))
        if meet and a.address.base == b.address.base and a.address != b.address:
            raise NotApplicable
    return (*hoisted, *prologue), outer, inner


def _sum_in_memory(
    outer: Loop, inner: Loop, first: list[Statement], last: Block
) -> tuple[Block, Loop, list[Statement]]:
    """Turns `s = ...; for: s += ...; c[i] = s` into updates of `c[i]`, which is first set."""
    clearing = [s for s in first if isinstance(s, Store)]
    if not last:
        rest = [s for s in first if s not in clearing]
        return (
            (replace(outer, body=tuple(_Renumbered().block(tuple(first)))),) * bool(clearing),
            inner,
            rest,
        )
    if (
        clearing
        or len(last) != 1
        or not isinstance(store := last[0], Store)
        or not isinstance(total := store.value, Var)
    ):
        raise NotApplicable
    starts = [s for s in first if isinstance(s, Assign) and s.target == total]
    if len(starts) != 1 or flow.address_inputs(store.address) & walk.assigned((inner,)):
        raise NotApplicable
    rest = [s for s in first if s is not starts[0]]
    setting = _Renumbered().block((*rest, replace(store, value=starts[0].value)))
    updating = replace(inner, body=_InMemory(total, store).block(inner.body))
    return (replace(outer, body=setting),), updating, rest


class _Renumbered(Rewriter):
    """A copy with sites of its own."""

    def load(self, load: Load) -> Expr:
        return Load(load.type, self.address(load.address), _FIRST_SITE + load.site, load.position)

    def store(self, store: Store) -> Statement:
        return replace(
            store,
            value=self.expr(store.value),
            address=self.address(store.address),
            site=_FIRST_SITE + store.site,
        )


class _InMemory(Rewriter):
    def __init__(self, variable: Var, home: Store) -> None:
        self._variable, self._home, self._sites = (
            variable,
            home,
            count(2 * _FIRST_SITE + 64 * home.site),
        )

    def variable(self, variable: Var) -> Expr:
        if variable != self._variable:
            return variable
        return Load(variable.type, self._home.address, next(self._sites), self._home.position)

    def heading(self, statement: Statement) -> Statement:
        if isinstance(statement, Assign) and statement.target == self._variable:
            return Store(
                self._home.address,
                self.expr(statement.value),
                next(self._sites),
                statement.position,
            )
        return super().heading(statement)


@dataclass(frozen=True)
class Reused(Edit, Rewriter):
    """The arrays of one line are made once, and not at each run of it."""

    at: Position

    def operation(self, op: Op) -> Expr:
        is_there = op.operator == "allocate" and op.position == self.at
        return replace(op, operator="reuse") if is_there else op

    def kernel(self, kernel: Kernel) -> Kernel:
        return replace(kernel, body=self.block(kernel.body))
