"""The generated routines that take and release a lock, and that put a mark in the log.

A lock is a row of a table. Only a thread that finds it taken, or that leaves others waiting, calls
the hook. A row adds up for how long it is held, which no number of threads can shorten.
"""

from typing import Any

from simphi.execute.codegen.instructions import i64
from simphi.execute.program.builder import Code
from simphi.execute.program.protocol import (
    FIRST_LOCK_BIT,
    LOCK_BITS,
    MEMBER_SHIFT,
    MOST_LOCKS,
    RECORD_WORDS,
    Event,
    LockColumn,
    LogHeader,
    Word,
)
from simphi.ir.constructs import MAY_FAIL, MAY_NEST, Mark
from simphi.machine.placement import MAX_THREADS


def mark(b: Code, kind: Any, key: Any) -> None:
    """Puts a mark in the log, if the log is being kept to search for races."""
    log = b.get(Word.LOG)
    has_room = b.test(b.read(log, LogHeader.LENGTH), "<", b.read(log, LogHeader.ROOM))
    with b.if_then(b.and_(has_room, b.is_set(b.read(log, LogHeader.ALL)))):
        length = b.bump(log, LogHeader.LENGTH, 1)
        place = b.add(log, b.mul(length, i64(8 * RECORD_WORDS)))
        fields = b.or_(kind, b.shl(b.get(Word.MEMBER), i64(MEMBER_SHIFT)))
        for k, word in enumerate((key, fields, 0)):
            b.write(place, LogHeader.RECORDS + k, word)
    b.ret(i64(1))


def _row(b: Code, lock: Any) -> Any:
    number = b.and_(lock, i64(MOST_LOCKS - 1))
    return b.add(b.get(Word.LOCKS), b.mul(number, i64(8 * len(LockColumn))))


def _bit(b: Code, lock: Any) -> Any:
    return b.shl(i64(1 << FIRST_LOCK_BIT), b.urem(lock, i64(LOCK_BITS - FIRST_LOCK_BIT)))


def _clock(b: Code) -> Any:
    return b.sub(b.sub(b.get(Word.SPENT), b.get(Word.FUEL)), b.get(Word.SAVED))


def acquire(b: Code, lock: Any, manner: Any, call: Any) -> None:
    """One more than how often the thread now holds it, or 0 if the run has to stop."""
    row, me = _row(b, lock), b.get(Word.OWNER)
    owner = b.read(row, LockColumn.OWNER)
    with b.if_then(b.and_(b.test(owner, "==", me), b.is_set(manner, MAY_NEST))):
        b.ret(b.add(b.bump(row, LockColumn.DEPTH, 1), i64(2)))
    with b.if_then(b.is_set(owner), likely=False):
        with b.if_then(b.is_set(manner, MAY_FAIL)):
            b.ret(i64(1))
        b.give_up_if(b.test(b.hook(Event.WAIT, call, lock), "==", 0))
    phase = b.get(Word.PHASE)
    with b.if_then(b.test(b.read(row, LockColumn.PHASE), "!=", phase)):
        b.write(row, LockColumn.HELD, 0)
    with b.if_then(b.test(b.read(row, LockColumn.SIGNALLED), "==", phase)):
        b.routine("mark", Mark.ACQUIRE, row)
    thread = b.and_(b.get(Word.MEMBER), i64(MAX_THREADS - 1))
    columns = {
        LockColumn.OWNER: me,
        LockColumn.DEPTH: 1,
        LockColumn.PHASE: phase,
        LockColumn.SINCE: _clock(b),
        LockColumn.TAKER: b.or_(b.shl(thread, i64(32)), call),
        LockColumn.OUTER_BITS: b.get(Word.LOCKED),
        LockColumn.OWN_BIT: b.and_(_bit(b, lock), b.not_(b.get(Word.LOCKED))),
    }
    for column, value in columns.items():
        b.write(row, column, value)
    b.put(Word.LOCKED, b.or_(b.get(Word.LOCKED), _bit(b, lock)))
    b.ret(i64(2))


def release(b: Code, lock: Any, call: Any) -> None:
    """It signals to the lock's next owner if it does more than to exclude.

    That is so if it was taken before the last barrier, is waited for, or goes hand over hand.
    """
    row, phase = _row(b, lock), b.get(Word.PHASE)
    with b.if_then(b.test(b.bump(row, LockColumn.DEPTH, -1), ">", 1)):
        b.ret(i64(1))
    b.put(Word.LOCKED, b.and_(b.get(Word.LOCKED), b.not_(b.read(row, LockColumn.OWN_BIT))))
    is_old = b.test(b.read(row, LockColumn.PHASE), "!=", phase)
    length = b.select(is_old, i64(0), b.sub(_clock(b), b.read(row, LockColumn.SINCE)))
    held = b.add(b.bump(row, LockColumn.HELD, length), length)
    with b.if_then(b.and_(b.not_(is_old), b.test(held, ">", b.get(Word.HELD)))):
        b.put(Word.HELD, held)
        b.put(Word.HELD_AT, b.and_(b.read(row, LockColumn.TAKER), i64(2**32 - 1)))
    b.write(row, LockColumn.OWNER, 0)
    is_awaited = b.is_set(b.read(row, LockColumn.WAITERS))
    later = b.and_(b.get(Word.LOCKED), b.not_(b.read(row, LockColumn.OUTER_BITS)))
    with b.if_then(b.or_(b.or_(is_old, is_awaited), b.is_set(later)), likely=False):
        b.write(row, LockColumn.SIGNALLED, phase)
        b.routine("mark", Mark.RELEASE, row)
    with b.if_then(is_awaited, likely=False):
        b.ret(b.hook(Event.TURN, call))
    b.ret(i64(1))
