"""The routines that all of a program's generated code calls. They are compiled once.

The chief one is `locate`, which turns a simulated pointer into a real address. It checks the access
against its allocation, logs it for the search for races, and hands it to the follower. It also
leaves a window of pointers that the same site may then use without asking.
"""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import Any

from llvmlite import ir

from simphi.execute.codegen.instructions import BIT, I8, I64, i64
from simphi.execute.codegen.native import machine_code
from simphi.execute.memory.allocation import OFFSET_BITS, origin
from simphi.execute.program import locks, reuse_distance, unset_reads, windows
from simphi.execute.program.builder import Code, function_type
from simphi.execute.program.protocol import (
    ANY_SIDE,
    MEMBER_SHIFT,
    RECORD_WORDS,
    ROWS,
    SITE_SHIFT,
    VARIABLE_BYTES,
    WINDOW_BIT,
    Answer,
    Event,
    Flag,
    LogHeader,
    PointerUse,
    RowPool,
    TableColumn,
    Word,
)
from simphi.execute.program.reuse_distance import Head, is_followed
from simphi.trace.reuse import TRACE_LENGTH

_PAGE_MASK = 4095


def _locate(b: Code, pointer: Any, use: Any, trace: Any) -> None:
    """The real address, or 0. It checks, logs and traces the access."""
    row = b.row_of(pointer)
    size, is_probe = b.size_of(use), b.is_set(use, PointerUse.PROBE)
    low, last, side = (
        b.read(row, TableColumn.LOW),
        b.sub(b.read(row, TableColumn.HIGH), size),
        b.read(row, TableColumn.SIDE),
    )
    foreign = b.and_(b.test(side, "!=", b.get(Word.SIDE)), b.test(side, "!=", ANY_SIDE))
    with b.if_then(
        b.or_(b.or_(b.test(pointer, "<", low), b.test(pointer, ">", last)), foreign), False
    ):
        b.give_up_if(is_probe)
        b.give_up_if(b.test(b.hook(Event.WILD, use, pointer), "==", Answer.STOP))
        b.ret(b.routine("locate", pointer, use, trace))  # its allocation has been widened
    stores, flags = b.is_set(use, PointerUse.STORE), b.read(row, TableColumn.FLAGS)
    forbidden = b.and_(stores, b.is_set(flags, Flag.READ_ONLY))
    special = b.or_(
        b.is_set(flags, Flag.UNBACKED | Flag.UNKNOWN), b.is_set(use, PointerUse.UNKNOWN)
    )
    b.put(Word.TAINT, 0)
    b.put(Word.UNSET, b.and_(flags, i64(Flag.UNSET)))
    with b.if_then(b.or_(special, forbidden), likely=False):
        b.give_up_if(b.and_(forbidden, is_probe))
        answer = b.hook(Event.TOUCH, use, pointer)
        b.give_up_if(b.test(answer, "==", Answer.STOP))
        b.put(Word.TAINT, b.zext(b.test(answer, "==", Answer.OTHER), I64))
    with b.if_then(stores):
        b.write(row, TableColumn.WRITER, b.lshr(use, i64(SITE_SHIFT)))
    one_by_one = b.holding(BIT(0))
    with b.if_then(b.is_set(trace)), b.if_then(b.test(b.read(trace, 0), "<", TRACE_LENGTH)):
        b.give_up_if(is_probe)
        b.write(trace, b.add(b.bump(trace, 0, 1), i64(1)), pointer)
        b.store(BIT(1), one_by_one)
    _log(b, pointer, use, row, one_by_one)
    low, last = _follow(b, pointer, use, row, low, last)
    b.put(Word.LOW, low)
    b.put(Word.SPAN, b.select(b.load(one_by_one), i64(0), b.add(b.sub(last, low), i64(1))))
    b.put(Word.TO_REAL, to_real := b.read(row, TableColumn.TO_REAL))
    b.ret(b.add(pointer, to_real))


def _follow(b: Code, pointer: Any, use: Any, row: Any, low: Any, last: Any) -> tuple[Any, Any]:
    """Follows an access, and returns the ends of its window.

    While a site is noted, the window is a single line.
    """
    ends, is_once = (b.holding(low), b.holding(last)), b.is_set(use, PointerUse.ONCE)
    has_room = b.test(b.get(Word.NOTED), "<", b.get(Word.NOTE_ROOM))
    is_noted = b.and_(has_room, b.not_(b.is_set(use, PointerUse.SWEPT)))
    is_wanted = b.and_(b.is_set(b.get(Word.FOLLOWER)), b.or_(is_once, is_noted))
    with b.if_then(is_wanted), b.if_then(is_followed(b, use, row)):
        flat = b.add(pointer, b.read(row, TableColumn.TO_FLAT))
        with b.if_else(is_once) as (in_frame, in_region):
            with in_frame:
                b.routine("touch", use, pointer, flat)
            with in_region:
                b.routine("note", use, pointer, 0, 1, 1)
                within = b.sub(b.shl(i64(1), b.read(b.get(Word.FOLLOWER), Head.LINE_BITS)), i64(1))
                line = b.sub(pointer, b.and_(flat, within))
                b.store(b.maximum(low, line), ends[0])
                b.store(b.minimum(last, b.add(line, within)), ends[1])
    return b.load(ends[0]), b.load(ends[1])


def _log(b: Code, pointer: Any, use: Any, row: Any, one_by_one: Any) -> None:
    log, flags = b.get(Word.LOG), b.read(row, TableColumn.FLAGS)
    is_wanted = b.or_(b.is_set(flags, Flag.WATCHED), b.is_set(b.read(log, LogHeader.ALL)))
    has_room = b.test(b.read(log, LogHeader.LENGTH), "<", b.read(log, LogHeader.ROOM))
    with b.if_then(b.and_(is_wanted, has_room)):
        is_once, in_quota = b.is_set(use, PointerUse.ONCE), b.test(b.get(Word.QUOTA), ">", 0)
        b.give_up_if(b.and_(in_quota, b.is_set(use, PointerUse.PROBE)))
        b.bump(b.state, Word.QUOTA, b.sext(b.not_(is_once), I64))
        b.store(b.or_(in_quota, b.load(one_by_one)), one_by_one)
        fields = b.or_(use, b.shl(b.get(Word.MEMBER), i64(MEMBER_SHIFT)))
        fields = b.or_(fields, b.select(b.or_(in_quota, is_once), i64(0), i64(WINDOW_BIT)))
        owners = b.or_(b.shl(b.get(Word.LOCKED), i64(32)), b.read(row, TableColumn.SERIAL))
        place = b.add(log, b.mul(b.bump(log, LogHeader.LENGTH, 1), i64(8 * RECORD_WORDS)))
        old, to_real = b.holding(i64(0)), b.read(row, TableColumn.TO_REAL)
        is_there = b.and_(b.is_set(use, PointerUse.STORE), b.is_set(to_real))
        with b.if_then(is_there), b.count(i64(0), b.minimum(b.size_of(use), i64(8))) as k:
            byte = b.zext(b.load_from(b.add(b.add(pointer, to_real), k), I8, None), I64)
            b.store(b.or_(b.load(old), b.shl(byte, b.shl(k, i64(3)))), old)
        for column, word in enumerate((pointer, fields, owners, b.load(old))):
            b.write(place, LogHeader.RECORDS + column, word)


def _push(b: Code, size: Any, align: Any, local: Any) -> None:
    """The pointer to a new local, or 0."""
    mark, pool = b.get(Word.STACK), b.get(Word.POOL)
    start = b.and_(b.add(mark, b.sub(align, i64(1))), b.neg(align))
    free, fresh = b.read(pool, RowPool.FREE), b.read(pool, RowPool.FRESH)
    number = b.select(b.is_set(free), free, fresh)
    too_large = b.or_(b.test(size, "<", 0), b.test(size, ">", b.sub(b.get(Word.STACK_END), start)))
    with b.if_then(b.or_(too_large, b.test(number, ">=", ROWS)), likely=False):
        b.hook(Event.STACK, local, size)
        b.ret(i64(0))
    with b.if_then(b.test(b.add(start, size), ">", b.get(Word.STACK_ROOM)), likely=False):
        b.give_up_if(b.test(b.hook(Event.GROW), "==", 0))
    row = b.row(number)
    b.write(pool, RowPool.FREE, b.select(b.is_set(free), b.read(row, TableColumn.BELOW), i64(0)))
    b.write(pool, RowPool.FRESH, b.select(b.is_set(free), fresh, b.add(fresh, i64(1))))
    low = b.add(
        b.add(b.shl(number, i64(OFFSET_BITS)), i64(origin(0))), b.and_(start, i64(_PAGE_MASK))
    )
    columns = {
        TableColumn.LOW: low,
        TableColumn.HIGH: b.add(low, size),
        TableColumn.TO_REAL: b.sub(b.add(b.get(Word.STACK_REAL), start), low),
        TableColumn.TO_FLAT: b.select(
            b.test(size, ">", VARIABLE_BYTES),
            b.sub(b.add(b.get(Word.STACK_FLAT), start), low),
            i64(0),
        ),
        TableColumn.SIDE: b.get(Word.SIDE),
        TableColumn.FLAGS: 0,
        TableColumn.WRITER: 0,
        TableColumn.LOCAL: local,
        TableColumn.SERIAL: b.and_(b.bump(pool, RowPool.SERIAL, 1), i64(2**31 - 1)),
        TableColumn.BELOW: b.get(Word.TOP),
        TableColumn.MARK: mark,
    }
    for column, value in columns.items():
        b.write(row, column, value)
    b.put(Word.TOP, number)
    b.put(Word.STACK, b.add(start, size))
    b.bump(b.state, Word.LOCALS, 1)
    b.ret(low)


def _pop(b: Code, kept: Any) -> None:
    """Ends all locals but the oldest `kept`."""
    with b.repeat() as end:
        b.leave_unless(b.test(b.get(Word.LOCALS), ">", kept), end)
        number, pool = b.get(Word.TOP), b.get(Word.POOL)
        row = b.row(number)
        b.put(Word.TOP, b.read(row, TableColumn.BELOW))
        b.put(Word.STACK, b.read(row, TableColumn.MARK))
        b.write(row, TableColumn.HIGH, 0)
        b.write(row, TableColumn.BELOW, b.read(pool, RowPool.FREE))
        b.write(pool, RowPool.FREE, number)
        b.bump(b.state, Word.LOCALS, -1)
    b.ret(i64(1))


def _next_chunk(b: Code) -> None:
    """Whether this thread has another. Chunk j goes to thread j modulo the team's size."""
    chunk = b.bump(b.state, Word.CHUNK, b.get(Word.THREADS))
    b.give_up_if(b.test(chunk, ">=", b.get(Word.CHUNKS)))
    for word, number in ((Word.FIRST, chunk), (Word.STOP, b.add(chunk, i64(1)))):
        listed = b.minimum(number, b.get(Word.LISTED))
        edge = b.add(
            b.read(b.get(Word.EDGES), listed), b.mul(b.sub(number, listed), b.get(Word.SIZE))
        )
        b.put(word, b.minimum(edge, b.get(Word.TRIPS)))
    offset = b.mul(b.lshr(chunk, b.get(Word.ROW_SHIFT)), b.get(Word.ROW_BYTES))
    b.put(Word.ROW, b.add(b.get(Word.ROWS), offset))
    b.ret(i64(1))


def _each_thread(b: Code, body: Any) -> None:
    """Calls a function for each thread of the team, one after another."""
    with b.count(i64(0), b.get(Word.THREADS)) as thread:
        b.put(Word.THREAD, thread)
        b.put(Word.MEMBER, thread)
        b.put(Word.QUOTA, b.get(Word.QUOTA_EACH))
        b.put(Word.TAIL, b.lshr(b.get(Word.QUOTA_EACH), i64(1)))
        b.give_up_if(b.test(b.invoke(body), "==", 0))
    b.ret(i64(1))


def _keep_tallies(b: Code, source: Any, offset: Any, length: Any) -> None:
    """Makes a short run of a region part of the thread's serial work."""
    with b.if_then(b.is_set(b.get(Word.NOTED))):
        b.routine("commit")
    with b.count(i64(0), length) as k:
        b.bump(b.get(Word.TALLIES), b.add(offset, k), b.read(source, k))
        b.write(source, k, 0)
    b.ret(i64(1))


def _real_stack(b: Code) -> None:
    b.ret(b.ptrtoint(b.local(I64), I64))


_ROUTINES: list[Callable[..., None]] = [
    reuse_distance.touch,
    reuse_distance.note,
    reuse_distance.commit,
    _locate,
    unset_reads.track,
    unset_reads.track_lanes,
    unset_reads.leave_unset,
    windows.reach,
    windows.reach_lanes,
    locks.mark,
    locks.acquire,
    locks.release,
    _push,
    _pop,
    _next_chunk,
    _each_thread,
    _keep_tallies,
    _real_stack,
]


def _compiled() -> Any:
    module = ir.Module("support")
    for routine in _ROUTINES:
        type = function_type(routine.__code__.co_argcount)
        function = ir.Function(module, type, routine.__name__.lstrip("_"))
        function.attributes.add("noinline")  # which would slow every run's start
        routine(Code(function), *function.args[1:])
    return machine_code(str(module))


@cache
def begin_compiling() -> Future[Any]:
    """LLVM works beside Python, which meanwhile reads the program."""
    return ThreadPoolExecutor(1).submit(_compiled)


def address_of(routine: str) -> int:
    return int(begin_compiling().result().get_function_address(routine))
