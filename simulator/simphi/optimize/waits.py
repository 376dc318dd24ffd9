"""Lets a thread give way to others where it may be waiting for them.

A `while` loop that looks at a flag, by an atomic, a critical section, a flush or a volatile load,
gets a call at its end. If it does nothing else, that call names what it reads, and the thread
sleeps until that changes. A critical section that can be left for a call takes a real lock.
"""

from collections.abc import Iterator
from dataclasses import replace
from zlib import crc32

from simphi.ir import walk
from simphi.ir.build import op
from simphi.ir.constructs import CRITICAL_LOCKS, LOCK, POLL, UNLOCK
from simphi.ir.nodes import (
    Assign,
    Block,
    Call,
    Const,
    Expr,
    If,
    Load,
    Loop,
    Scope,
    Store,
    Var,
    While,
)
from simphi.ir.program import LIBRARY_FILE
from simphi.ir.types import Type

_MOST_WATCHED = 8  # loads


def with_waits(block: Block, numbers: Iterator[int]) -> Block:
    result: Block = ()
    for original in block:
        statement = walk.map_blocks(original, lambda inner: with_waits(inner, numbers))
        if (
            isinstance(statement, While)
            and not statement.is_counting
            and synchronises(statement.body)
        ):
            result += _polling(statement, Var(Type.I64, f"#{next(numbers)}"))
        elif isinstance(statement, Scope) and _needs_lock(statement):
            lock = Const(Type.I64, crc32(statement.lock.encode()) % CRITICAL_LOCKS)
            taken = Call(LOCK, (lock, Const(Type.I64, 0)), None, statement.position)
            result += taken, statement, Call(UNLOCK, (lock,), None, statement.position)
        else:
            result += (statement,)
    return result


def waits_for_plain_flag(loop: Loop | While) -> bool:
    last = loop.body[-1] if loop.body else None
    only_waits = (
        isinstance(last, Call) and last.callee == POLL and isinstance(last.arguments[0], Var)
    )
    return only_waits and any(
        getattr(x, "kind", None) == "flush" for x in walk.statements(loop.body)
    )


def _needs_lock(scope: Scope) -> bool:
    is_own = scope.kind == "critical" and scope.position.file != LIBRARY_FILE
    return is_own and not scope.is_lock_free and bool(walk.calls(scope.body))


def synchronises(body: Block) -> bool:
    """Whether a block does, outside its loops. The library's own critical sections do not count."""
    own = (x for x in body if not isinstance(x, Loop | While))
    return any(
        (isinstance(x, Scope) and x.kind in walk.SYNCHRONISING and not x.lock.endswith("()"))
        or (isinstance(x, Call) and x.callee == LOCK)
        or any(map(synchronises, walk.blocks(x)))
        for x in own
    )


def _polling(loop: While, count: Var) -> Block:
    """The call gets 0 from a loop that works, and else how often it has come round."""
    at, zero = loop.position, Const(Type.I64, 0)
    if not _only_waits(loop.body):
        return (replace(loop, body=(*loop.body, Call(POLL, (zero,), None, at))),)
    loads = walk.accesses(loop.body)
    branches = (x for x in walk.statements(loop.body) if isinstance(x, If))
    is_plain = not any(walk.accesses((*x.then, *x.otherwise)) for x in branches)
    watched = map(_pointer, loads) if is_plain and len(loads) <= _MOST_WATCHED else ()
    end = Assign(count, op("add", count, 1), at), Call(POLL, (count, *watched), None, at)
    return Assign(count, zero, at), replace(loop, body=loop.body + end)


def _only_waits(body: Block) -> bool:
    """Whether a second pass does as the first, unless another thread has stored."""
    statements, later = list(walk.statements(body)), walk.assigned(body)
    if any(isinstance(x, Store | Call | Loop | While) for x in statements):
        return False
    for statement in statements:
        if isinstance(statement, Assign):
            if walk.reads(statement) & later:
                return False
            later -= {statement.target}
    return True


def _pointer(load: Load | Store) -> Expr:
    pointer = load.address.base
    for subscript in load.address.subscripts:
        pointer = op("add", pointer, op("mul", subscript.index, subscript.stride))
    return pointer
