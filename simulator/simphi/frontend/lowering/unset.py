"""Lets a run notice the read of a variable that was never set, if it lives in a register.

One walk keeps the variables that may be unset. Only a variable that is read in that state gets a
flag, and a check at the read. No flag changes inside a loop around which its variable lives, so the
loop is vectorized and timed as without it. A read there is checked only if no assignment of that
loop can come before it. An update such as `sum += x` is no such one: it needs a value itself.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from simphi.frontend.lowering.values import Symbol
from simphi.ir import walk
from simphi.ir.build import FALSE, TRUE
from simphi.ir.nodes import (
    Assign,
    Block,
    Call,
    Exit,
    If,
    Load,
    Loop,
    Scope,
    Statement,
    Store,
    Var,
    While,
)
from simphi.ir.program import UNSET_READ
from simphi.ir.registers import fixed_offset
from simphi.ir.types import Type

_Cell = tuple[Var, int | None]  # an object's pointer, and an offset


class _Read(NamedTuple):
    text: str
    is_in_loop: bool  # in one that assigns the variable


def with_unset_checks(
    body: Block,
    markers: Mapping[Statement, Symbol],
    plain: Mapping[Var, Sequence[walk.Access]],
    numbers: Iterator[int],
) -> Block:
    """`markers` stand where objects begin unset, and are removed. `plain` ones become variables."""
    if not markers:
        return body
    search = _Search(markers, plain)
    search.block(body, set(), {})
    private = {symbol.pointer for symbol in markers.values() if symbol.original}
    # For each cell: whether it is unset, and whether it was when the loop around began.
    flags = {
        cell: [Var(Type.BOOL, f"#{next(numbers)}") for _ in range(2)] for _, cell in search.reads
    }

    def instrumented(block: Block) -> Block:
        result: list[Statement] = []
        for statement in block:
            at = statement.position
            for cell, (flag, earlier) in flags.items():
                if read := search.reads.get((statement, cell)):
                    name = "the private " * (cell[0] in private) + read.text
                    check = Var(Type.BOOL, f"{UNSET_READ}{name}#{next(numbers)}")
                    result.append(Assign(check, earlier if read.is_in_loop else flag, at))
                if statement in markers and markers[statement].pointer == cell[0]:
                    result.append(Assign(flag, TRUE, at))
                if (statement, cell) in search.sets:
                    result += [Assign(earlier, flag, at)] * bool(walk.blocks(statement))
                    result.append(Assign(flag, FALSE, at))
            if statement not in markers:
                result.append(walk.map_blocks(statement, instrumented))
        return tuple(result)

    return instrumented(body)


def _cell(access: walk.Access) -> _Cell | None:
    base = access.address.base
    return (base, fixed_offset(access.address)) if isinstance(base, Var) else None


def _set_by(statement: Statement) -> _Cell | None:
    return _cell(statement) if isinstance(statement, Store) and statement.is_setting else None


def _is_update(statement: Statement) -> bool:
    return _set_by(statement) in map(_cell, walk.own_accesses(statement)[:-1])


class _Search:
    """Finds the reads that need a check, and the statements at which a flag is cleared."""

    def __init__(
        self, markers: Mapping[Statement, Symbol], plain: Mapping[Var, Sequence[walk.Access]]
    ) -> None:
        self._markers, self._plain = markers, plain
        self._exits: dict[int, set[_Cell]] = {}
        self.reads: dict[tuple[Statement, _Cell], _Read] = {}
        self.sets: set[tuple[Statement, _Cell]] = set()

    def block(
        self, block: Block, unset: set[_Cell], in_loop: Mapping[_Cell, set[Statement]]
    ) -> set[_Cell]:
        """What may be unset afterwards. `in_loop` has the assignments in the loop around."""
        for place, statement in enumerate(block):
            for load in walk.own_accesses(statement) if unset else ():
                cell = _cell(load)
                if isinstance(load, Load) and load.is_checked and cell in unset:
                    pending = in_loop.get(cell)
                    if not pending or pending.issubset(walk.statements(block[place:])):
                        self.reads[statement, cell] = _Read(load.address.text, cell in in_loop)
            unset = self._after(statement, unset, in_loop)
        return unset

    def _after(
        self, statement: Statement, unset: set[_Cell], in_loop: Mapping[_Cell, set[Statement]]
    ) -> set[_Cell]:
        match statement:
            case Scope() if statement in self._markers:
                uses = self._plain.get(self._markers[statement].pointer, ())
                return unset | {cell for use in uses if (cell := _cell(use))}
            case Scope(_, (While(),)) | Loop() | While():  # the scope and its loop stay together
                return self._loop(statement, unset, in_loop)
            case Scope(label, body):
                return self.block(body, unset, in_loop) | self._exits.pop(label, set())
            case If(_, then, otherwise):
                return self.block(then, unset, in_loop) | self.block(otherwise, unset, in_loop)
            case Exit(label):
                self._exits[label] = self._exits.get(label, set()) | unset
                return set()
            case Call(callee="exit" | "abort"):
                return set()
        if (cell := _set_by(statement)) in unset:
            self.sets |= set() if cell in in_loop else {(statement, cell)}
            return unset - {cell}
        return unset

    def _loop(
        self, loop: Loop | While | Scope, unset: set[_Cell], in_loop: Mapping[_Cell, set[Statement]]
    ) -> set[_Cell]:
        """What the loop may set counts as set after it."""
        own: dict[_Cell, set[Statement]] = {}
        for statement in walk.statements(loop.body) if unset else ():
            if (cell := _set_by(statement)) in unset:
                own.setdefault(cell, set()).update([statement] * (not _is_update(statement)))
        before = {label: set(cells) for label, cells in self._exits.items()}
        inner = loop.body[0] if isinstance(loop, Scope) else loop
        assert isinstance(inner, Loop | While)
        self.block(inner.body, unset, own | dict(in_loop))
        for label, cells in self._exits.items():
            self._exits[label] = (cells - own.keys()) | before.get(label, set())
        self.sets |= {(loop, cell) for cell in own if cell not in in_loop}
        if isinstance(loop, Scope):
            return self._exits.pop(loop.label, set())
        return unset - own.keys() if isinstance(loop, Loop) else set()
