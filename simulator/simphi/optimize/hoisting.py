"""Takes loads out of loop nests, so that bounds and addresses follow from variables.

There are two passes. `scalars_in_variables` runs before loops are counted, on objects that are
always safe to read, such as globals. `hoisted` runs afterwards, on what is reached through other
pointers. It loads only if the loop has an iteration, since the pointer may otherwise be null.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from simphi.ir import flow, walk
from simphi.ir.build import DERIVED, FALSE, TRUE, op
from simphi.ir.nodes import (
    Address,
    Assign,
    Block,
    Expr,
    If,
    Load,
    Loop,
    Scope,
    Statement,
    Store,
    Var,
    While,
)
from simphi.ir.registers import access_type, fixed_offset
from simphi.ir.rewrite import Rewriter
from simphi.ir.types import Type
from simphi.optimize.waits import synchronises

_Cell = tuple[Address, Type]


class _InVariables(Rewriter):
    def __init__(self, cells: dict[_Cell, Var], dirty: dict[Var, Var] | None = None) -> None:
        self._cells, self._dirty = cells, dirty or {}

    def load(self, load: Load) -> Expr:
        return self._cells.get((load.address, load.type)) or super().load(load)

    def statement(self, statement: Statement) -> Block:
        if isinstance(statement, Store) and (cell := self._cells.get(_cell(statement))):
            update = Assign(cell, self.expr(statement.value), statement.position)
            flag = self._dirty.get(cell)
            return (update, Assign(flag, TRUE, statement.position)) if flag else (update,)
        return super().statement(statement)


def _cell(access: walk.Access) -> _Cell:
    return access.address, access_type(access)


def _is_nest(statement: Statement) -> bool:
    match statement:
        case Loop() | While() | Scope(body=(While(),)):
            return not (walk.calls((statement,)) or _may_wait((statement,)))
    return False


def _may_wait(nest: Block) -> bool:
    """Whether it has to see what other threads store meanwhile."""
    loops = (x for x in walk.loops(nest) if isinstance(x, While) and not x.is_counting)
    flushes = any(isinstance(x, Scope) and x.kind == "flush" for x in walk.statements(nest))
    return flushes or any(synchronises(loop.body) for loop in loops)


def _guarded(block: Block) -> set[_Cell]:
    scopes = (x for x in walk.statements(block) if isinstance(x, Scope))
    bodies = (x.body for x in scopes if x.kind in walk.SYNCHRONISING)
    return {_cell(access) for body in bodies for access in walk.accesses(body)}


def _unconditional(block: Block) -> Iterator[walk.Access]:
    """The accesses that are under no `If`."""
    for statement in block:
        yield from walk.own_accesses(statement)
        if not isinstance(statement, If):
            for inner in walk.blocks(statement):
                yield from _unconditional(inner)


def scalars_in_variables(block: Block, always_there: set[Var], numbers: Iterator[int]) -> Block:
    """Keeps scalars in variables throughout each nest, and stores the changed ones after it.

    It takes those at fixed places in the objects that the pointers `always_there` lead to.
    """
    result: list[Statement] = []
    for statement in block:
        if _is_nest(statement):
            result += _with_scalars(statement, always_there, numbers)
        else:
            result.append(
                walk.map_blocks(statement, lambda b: scalars_in_variables(b, always_there, numbers))
            )
    return tuple(result)


def _with_scalars(nest: Statement, always_there: set[Var], numbers: Iterator[int]) -> Block:
    uses: dict[_Cell, list[walk.Access]] = defaultdict(list)
    for access in walk.accesses((nest,)):
        uses[_cell(access)].append(access)
    stored = {cell for cell, found in uses.items() if any(isinstance(a, Store) for a in found)}
    may_delay = not (walk.escapes((nest,)) or walk.is_watched((nest,)))
    sure = {_cell(access) for access in _unconditional((nest,))}
    cells: dict[_Cell, Var] = {}
    guarded = _guarded((nest,))
    for cell, found in uses.items():
        address, type = cell
        if address.base not in always_there or fixed_offset(address) is None or cell in guarded:
            continue
        rivals = uses if cell in stored else stored
        is_wanted = not type.is_float
        if cell in stored:
            is_wanted = may_delay and cell in sure and any(isinstance(a, Load) for a in found)
        if is_wanted and not any(_may_overlap(cell, other) for other in rivals if other != cell):
            cells[cell] = Var(type, f"{address.text}#{next(numbers)}")
    if not cells:
        return (nest,)
    needed = flow.Liveness(_InVariables(cells).block((nest,))).at_start
    dirty = {v: Var(Type.BOOL, f"#{next(numbers)}") for v in cells.values() if v not in needed}
    before: list[Statement] = [Assign(flag, FALSE, nest.position) for flag in dirty.values()]
    after: list[Statement] = []
    for cell, variable in cells.items():
        stores = [access for access in uses[cell] if isinstance(access, Store)]
        at = (stores or uses[cell])[0].position
        if variable in needed:
            before.append(Assign(variable, Load(cell[1], cell[0], next(numbers), at), at))
        if stores:
            back = replace(stores[0], value=variable, is_delayed=True)
            after.append(If(dirty[variable], (back,), (), DERIVED) if variable in dirty else back)
    return (*before, *_InVariables(cells, dirty).block((nest,)), *after)


def _may_overlap(a: _Cell, b: _Cell) -> bool:
    first, second = fixed_offset(a[0]), fixed_offset(b[0])
    if a[0].base == b[0].base and first is not None and second is not None:
        return first < second + b[1].size and second < first + a[1].size
    return bool(a[0].allocations & b[0].allocations)


def hoisted(block: Block, numbers: Iterator[int]) -> Block:
    """Loads before each nest the pointers and integers, as `grid->width`, that it leaves alone."""
    result: list[Statement] = []
    for statement in block:
        if isinstance(statement, Loop) and _is_nest(statement):
            result.append(_with_invariants(statement, numbers))
        elif isinstance(statement, While) and _is_nest(statement):
            result.append(statement)
        else:
            result.append(walk.map_blocks(statement, lambda inner: hoisted(inner, numbers)))
    return tuple(result)


def _with_invariants(loop: Loop, numbers: Iterator[int]) -> Statement:
    before: list[Statement] = []
    while not walk.escapes(loop.body) and (loads := _invariants(loop)):
        cells = {
            cell: Var(load.type, f"{load.address.text}#{next(numbers)}")
            for cell, load in loads.items()
        }
        before += [Assign(cells[cell], load, load.position) for cell, load in loads.items()]
        loop = replace(loop, body=_InVariables(cells).block(loop.body))
    return If(op("gt", loop.trips, 0), (*before, loop), (), loop.position) if before else loop


def _invariants(loop: Loop) -> dict[_Cell, Load]:
    """The loads that the loop cannot change, at a fixed offset from a pointer set before it."""
    changed, stored = walk.assigned((loop,)), walk.written(loop.body)
    guarded = _guarded(loop.body)
    return {
        _cell(load): load
        for load in _unconditional(loop.body)
        if isinstance(load, Load) and not load.type.is_float and _cell(load) not in guarded
        if fixed_offset(load.address) is not None and isinstance(load.address.base, Var)
        if load.address.base not in changed and not load.address.allocations & stored
    }
