"""The generated routines that notice a read of stack or heap memory that nothing has set.

An allocation that begins unset has a shadow, with a byte for each of its own. Every access to it is
shown to `track`, until all of it is set. That is slow, so large allocations have no shadow, and a
run has a budget. Beyond either, a read is noticed only while nothing at all has been stored.
"""

from typing import Any

from llvmlite import ir

from simphi.execute.codegen.instructions import BIT, I64, i64
from simphi.execute.program.builder import Code
from simphi.execute.program.protocol import (
    NO_TRACKING,
    SHADOW_BYTES,
    Event,
    Flag,
    PointerUse,
    RowPool,
    TableColumn,
    Word,
)

_BYTE = ir.IntType(8)
_CLEARED_A_TURN = 32  # bytes whose clearing costs as much as one tracked access


def message(name: str) -> str:
    fix = ", or list it as firstprivate" * name.startswith("the private ")
    return (
        f"{name.replace('the private', 'The private')} is read before anything has set it. A real "
        "machine gives whatever was there, "
        f"and simphi mostly gives 0. Set it first{fix}."
    )


def track(b: Code, pointer: Any, use: Any) -> None:
    """Whether later accesses to the allocation need to come here too."""
    row = b.row_of(pointer)
    flags, to_shadow = b.read(row, TableColumn.FLAGS), b.read(row, TableColumn.TO_SHADOW)
    b.give_up_if(b.not_(b.is_set(flags, Flag.UNSET)))
    budget, stores = b.bump(b.get(Word.POOL), RowPool.TRACKED, -1), b.is_set(use, PointerUse.STORE)
    size = b.sub(b.read(row, TableColumn.HIGH), b.read(row, TableColumn.LOW))
    is_untouched = b.test(b.read(row, TableColumn.UNSET), "==", size)
    is_wrong = b.holding(b.and_(b.not_(stores), is_untouched))
    with b.if_then(b.and_(b.is_set(to_shadow), b.test(budget, ">", 0))):
        with b.if_else(stores) as (storing, loading):
            with storing, b.count(i64(0), b.size_of(use)) as k:
                byte = b.inttoptr(b.add(b.add(pointer, to_shadow), k), _BYTE.as_pointer())
                b.bump(row, TableColumn.UNSET, b.sub(b.zext(b.load(byte, _BYTE), I64), i64(1)))
                b.store(_BYTE(1), byte)
            with loading:
                byte = b.inttoptr(b.add(pointer, to_shadow), _BYTE.as_pointer())
                b.store(b.icmp_unsigned("==", b.load(byte, _BYTE), _BYTE(0)), is_wrong)
        with b.if_then(
            b.and_(b.not_(b.load(is_wrong)), b.test(b.read(row, TableColumn.UNSET), ">", 0))
        ):
            b.ret(i64(1))
    b.write(row, TableColumn.FLAGS, b.and_(flags, i64(~int(Flag.UNSET))))
    with b.if_then(b.and_(b.load(is_wrong), b.test(budget, ">", NO_TRACKING))):
        b.hook(Event.UNSET, use, pointer)
    b.ret(i64(0))


def track_lanes(b: Code, pointers: Any, mask: Any, use: Any) -> None:
    """`pointers` is the address of a vector of them, and `mask` has a bit for each."""
    goes_on, left = b.holding(b.test(mask, "==", 0)), b.holding(mask)
    with b.repeat() as end:
        b.leave_unless(b.is_set(bits := b.load(left)), end)
        found = b.routine("track", b.read(pointers, b.cttz(bits, BIT(0))), use)
        b.store(b.or_(b.load(goes_on), b.is_set(found)), goes_on)
        b.store(b.and_(bits, b.sub(bits, i64(1))), left)
    b.ret(b.zext(b.load(goes_on), I64))


def leave_unset(b: Code, pointer: Any) -> None:
    """Marks the memory of a local that has just been made as not yet set."""
    row, pool = b.row_of(pointer), b.get(Word.POOL)
    size = b.sub(b.read(row, TableColumn.HIGH), pointer)
    start = b.sub(b.add(pointer, b.read(row, TableColumn.TO_REAL)), b.get(Word.STACK_REAL))
    b.write(row, TableColumn.FLAGS, Flag.UNSET)
    b.write(row, TableColumn.UNSET, size)
    b.write(row, TableColumn.TO_SHADOW, 0)
    fits = b.test(b.add(start, size), "<=", SHADOW_BYTES)
    with b.if_then(b.and_(fits, b.test(b.read(pool, RowPool.TRACKED), ">", 0))):
        shadow = b.add(b.get(Word.STACK_SHADOW), start)
        b.bump(pool, RowPool.TRACKED, b.sdiv(size, i64(-_CLEARED_A_TURN)))
        b.write(row, TableColumn.TO_SHADOW, b.sub(shadow, pointer))
        with b.count(i64(0), size) as k:
            b.store(_BYTE(0), b.inttoptr(b.add(shadow, k), _BYTE.as_pointer()))
    b.ret(i64(1))
