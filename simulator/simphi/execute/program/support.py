"""The routines that all generated code calls. They are compiled once."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import Any

from llvmlite import ir

from simphi.execute.codegen.builder import BIT, I64, Builder, i64
from simphi.execute.codegen.native import machine_code
from simphi.execute.memory.allocation import OFFSET_BITS, origin
from simphi.execute.program.protocol import (
    ANY_SIDE,
    LOCKED_BIT,
    MEMBER_SHIFT,
    ROWS,
    SITE_SHIFT,
    WINDOW_BIT,
    Answer,
    Column,
    Event,
    Flag,
    Log,
    Pool,
    Use,
    Word,
)
from simphi.trace.reuse import TRACE_LENGTH

_PAGE_MASK = 4095


def function_type(parameters: int) -> Any:
    return ir.FunctionType(I64, [I64] * parameters)


class Code(Builder):
    """With the idioms of a function whose first parameter is a thread's state."""

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self.state = function.args[0]

    def get(self, word: int, type: Any = I64) -> Any:
        return self.read(self.state, word, type)

    def put(self, word: int, value: Any) -> None:
        self.write(self.state, word, value)

    def bump(self, array: Any, index: Any, amount: Any) -> Any:
        """It returns the old value."""
        old = self.read(array, index)
        self.write(array, index, self.add(old, _word(amount)))
        return old

    def test(self, a: Any, relation: str, b: Any) -> Any:
        return self.icmp_signed(relation, a, _word(b))

    def is_set(self, value: Any, bits: int = -1) -> Any:
        return self.test(self.and_(value, i64(bits)), "!=", 0)

    def invoke(self, address: Any, *arguments: Any) -> Any:
        """Calls machine code, with the state before the arguments."""
        pointer = self.inttoptr(_word(address), function_type(1 + len(arguments)).as_pointer())
        return self.call(pointer, [self.state, *map(_word, arguments)])

    def hook(self, event: Event, subject: Any = 0, value: Any = 0) -> Any:
        return self.invoke(self.get(Word.HOOK), event, subject, value)

    def row(self, number: Any) -> Any:
        return self.add(self.get(Word.TABLE), self.mul(number, i64(8 * len(Column))))

    def give_up_if(self, condition: Any) -> None:
        with self.if_then(condition, likely=False):
            self.ret(i64(0))


def _word(value: Any) -> Any:
    return i64(value) if isinstance(value, int) else value


def _locate(b: Code, pointer: Any, use: Any, trace: Any) -> None:
    """The real address, or 0. It checks, logs and traces the access."""
    row = b.row(b.and_(b.lshr(pointer, i64(OFFSET_BITS)), i64(ROWS - 1)))
    size, is_probe = b.and_(b.lshr(use, i64(4)), i64(15)), b.is_set(use, Use.PROBE)
    low, last, side = (
        b.read(row, Column.LOW),
        b.sub(b.read(row, Column.HIGH), size),
        b.read(row, Column.SIDE),
    )
    foreign = b.and_(b.test(side, "!=", b.get(Word.SIDE)), b.test(side, "!=", ANY_SIDE))
    with b.if_then(
        b.or_(b.or_(b.test(pointer, "<", low), b.test(pointer, ">", last)), foreign), False
    ):
        with b.if_then(b.not_(is_probe)):
            b.hook(Event.WILD, use, pointer)
        b.ret(i64(0))
    stores, flags = b.is_set(use, Use.STORE), b.read(row, Column.FLAGS)
    forbidden = b.and_(stores, b.is_set(flags, Flag.READ_ONLY))
    special = b.or_(b.is_set(flags, Flag.UNBACKED | Flag.UNKNOWN), b.is_set(use, Use.UNKNOWN))
    b.put(Word.TAINT, 0)
    with b.if_then(b.or_(special, forbidden), likely=False):
        b.give_up_if(b.and_(forbidden, is_probe))
        answer = b.hook(Event.TOUCH, use, pointer)
        b.give_up_if(b.test(answer, "==", Answer.STOP))
        b.put(Word.TAINT, b.zext(b.test(answer, "==", Answer.OTHER), I64))
    with b.if_then(stores):
        b.write(row, Column.WRITER, b.lshr(use, i64(SITE_SHIFT)))
    one_by_one = b.holding(BIT(0))
    with b.if_then(b.is_set(trace)), b.if_then(b.test(b.read(trace, 0), "<", TRACE_LENGTH)):
        b.give_up_if(is_probe)
        b.write(trace, b.add(b.bump(trace, 0, 1), i64(1)), pointer)
        b.store(BIT(1), one_by_one)
    _log(b, pointer, use, flags, one_by_one)
    b.put(Word.LOW, low)
    b.put(Word.SPAN, b.select(b.load(one_by_one), i64(0), b.add(b.sub(last, low), i64(1))))
    b.put(Word.TO_REAL, to_real := b.read(row, Column.TO_REAL))
    b.ret(b.add(pointer, to_real))


def _log(b: Code, pointer: Any, use: Any, flags: Any, one_by_one: Any) -> None:
    log = b.get(Word.LOG)
    is_wanted = b.or_(b.is_set(flags, Flag.WATCHED), b.is_set(b.read(log, Log.ALL)))
    has_room = b.test(b.read(log, Log.LENGTH), "<", b.read(log, Log.ROOM))
    with b.if_then(b.and_(is_wanted, has_room)):
        is_once, in_quota = b.is_set(use, Use.ONCE), b.test(b.get(Word.QUOTA), ">", 0)
        b.give_up_if(b.and_(in_quota, b.is_set(use, Use.PROBE)))
        b.bump(b.state, Word.QUOTA, b.sext(b.not_(is_once), I64))
        b.store(b.or_(in_quota, b.load(one_by_one)), one_by_one)
        fields = b.or_(use, b.shl(b.get(Word.MEMBER), i64(MEMBER_SHIFT)))
        fields = b.or_(fields, b.select(b.is_set(b.get(Word.LOCKED)), i64(LOCKED_BIT), i64(0)))
        fields = b.or_(fields, b.select(b.or_(in_quota, is_once), i64(0), i64(WINDOW_BIT)))
        place = b.add(b.shl(b.bump(log, Log.LENGTH, 1), i64(1)), i64(Log.RECORDS))
        b.write(log, place, pointer)
        b.write(log, b.add(place, i64(1)), fields)


def _push(b: Code, size: Any, align: Any, local: Any) -> None:
    """The pointer to a new local, or 0."""
    mark, pool = b.get(Word.STACK), b.get(Word.POOL)
    start = b.and_(b.add(mark, b.sub(align, i64(1))), b.neg(align))
    free, fresh = b.read(pool, Pool.FREE), b.read(pool, Pool.FRESH)
    number = b.select(b.is_set(free), free, fresh)
    too_large = b.or_(b.test(size, "<", 0), b.test(size, ">", b.sub(b.get(Word.STACK_END), start)))
    with b.if_then(b.or_(too_large, b.test(number, ">=", ROWS)), likely=False):
        b.hook(Event.STACK, local, size)
        b.ret(i64(0))
    row = b.row(number)
    b.write(pool, Pool.FREE, b.select(b.is_set(free), b.read(row, Column.BELOW), i64(0)))
    b.write(pool, Pool.FRESH, b.select(b.is_set(free), fresh, b.add(fresh, i64(1))))
    low = b.add(
        b.add(b.shl(number, i64(OFFSET_BITS)), i64(origin(0))), b.and_(start, i64(_PAGE_MASK))
    )
    columns = {
        Column.LOW: low,
        Column.HIGH: b.add(low, size),
        Column.TO_REAL: b.sub(b.add(b.get(Word.STACK_REAL), start), low),
        Column.SIDE: b.get(Word.SIDE),
        Column.FLAGS: 0,
        Column.WRITER: 0,
        Column.LOCAL: local,
        Column.SERIAL: b.bump(pool, Pool.SERIAL, 1),
        Column.BELOW: b.get(Word.TOP),
        Column.MARK: mark,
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
        b.put(Word.TOP, b.read(row, Column.BELOW))
        b.put(Word.STACK, b.read(row, Column.MARK))
        b.write(row, Column.HIGH, 0)
        b.write(row, Column.BELOW, b.read(pool, Pool.FREE))
        b.write(pool, Pool.FREE, number)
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
        b.give_up_if(b.test(b.invoke(body), "==", 0))
    b.ret(i64(1))


def _keep_tallies(b: Code, source: Any, offset: Any, length: Any) -> None:
    """Moves a region's tallies to those of the thread."""
    with b.count(i64(0), length) as k:
        b.bump(b.get(Word.TALLIES), b.add(offset, k), b.read(source, k))
        b.write(source, k, 0)
    b.ret(i64(1))


def _real_stack(b: Code) -> None:
    b.ret(b.ptrtoint(b.local(I64), I64))


_ROUTINES: list[Callable[..., None]] = [_locate, _push, _pop, _next_chunk, _each_thread]
_ROUTINES += [_keep_tallies, _real_stack]


def _compiled() -> Any:
    module = ir.Module("support")
    for routine in _ROUTINES:
        type = function_type(routine.__code__.co_argcount)
        function = ir.Function(module, type, routine.__name__.lstrip("_"))
        routine(Code(function), *function.args[1:])
    return machine_code(str(module))


@cache
def begin_compiling() -> Future[Any]:
    """LLVM works beside Python, which meanwhile reads the program."""
    return ThreadPoolExecutor(1).submit(_compiled)


def address_of(routine: str) -> int:
    return int(begin_compiling().result().get_function_address(routine))
