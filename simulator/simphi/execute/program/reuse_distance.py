"""Generated routines that measure the reuse distance of each line that serial work touches.

The distance is the number of other lines touched since the line's last touch. A clock ticks for
each touch, and 16 ticks are an epoch. A table holds for every line the epoch of its last touch, so
the ticks since then are known. Some of those were of lines that have been touched again later, and
must not count twice. A Fenwick tree counts such lines by the epoch that they have left, and gives
their number for all epochs after any one in a few steps.

A line that was touched in this epoch or the one before is still in every cache, and its touch is
not counted. That makes most touches cheap.

An access outside the regions is touched at once. One inside a region is only noted, because the
region may turn out to be long and get a record of its own; a short one then commits its notes.
"""

from enum import IntEnum, auto
from typing import Any

from simphi.execute.codegen.instructions import BIT, I64, i64
from simphi.execute.program.builder import Code
from simphi.execute.program.protocol import SITE_SHIFT, PointerUse, TableColumn, Word
from simphi.trace.serial import BUCKETS, FIRST_TOUCH, PAGE_LINES, Count, Page

EPOCH_BITS = 4
MOST_EPOCHS = 1 << 23  # of one record
STAMP_BITS = 26  # the table has a stamp for so many bits of a line's number, and a tag for the rest
MOST_PAGES = 1 << 20
MOST_NOTES = 1 << 18
_RECENT_EPOCHS = 2
_IN_STEP = 256  # bytes that each access of a vector loop covers before the next has its turn

# A stamp is the epoch above the tag, above the bucket of the last touch, above a dirty bit.
_BUCKET_SHIFT, _TAG_SHIFT, _EPOCH_SHIFT = 1, 6, 20


class Head(IntEnum):
    """The words that `Word.FOLLOWER` points at."""

    LINE_BITS = 0
    CLOCK = auto()
    FLOOR = auto()  # the record's first epoch; older stamps are of earlier records
    SLOTS_USED = auto()
    PAGES_USED = auto()
    # The addresses of the arrays:
    STAMPS = auto()
    TREE = auto()
    SLOT_OF = auto()  # for each site; it is right only if that slot names the site
    SLOTS = auto()
    RESTS = auto()  # for each site: its accesses are not followed for now
    PAGE_OF = auto()  # as SLOT_OF
    PAGES = auto()
    NOTES = auto()
    DISTANCES = auto()  # the sum for each bucket follows


class Slot(IntEnum):
    """What is known of one site in the present record."""

    SITE = 0
    POINTER = auto()  # of its latest first touch
    LINE = auto()  # its latest
    COUNTS = auto()  # [Count, bucket] follow


class SiteAccesses(IntEnum):
    """Some accesses by one site of the running region."""

    USE = 0
    POINTER = auto()
    STRIDE = auto()
    TRIPS = auto()
    GROUP = auto()  # how many notes from this one on are of one loop, and so go in step


SLOT_WORDS = Slot.COUNTS + len(Count) * BUCKETS


def _cell(b: Code, array: Head, index: Any, words: int = 1) -> Any:
    """The address of a row of one of the follower's arrays."""
    return b.add(b.read(b.get(Word.FOLLOWER), array), b.mul(index, i64(8 * words)))


def _low(b: Code, value: Any, bits: int) -> Any:
    return b.and_(value, i64((1 << bits) - 1))


def _row_for(b: Code, key: Any, place: Any, rows: Head, used: Head, words: int, at: int) -> Any:
    """The row whose word `at` is the key, which is added if it is new. `place` remembers it."""
    head, number = b.get(Word.FOLLOWER), b.read(place, 0)
    is_stale = b.or_(
        b.test(number, ">=", b.read(head, used)),
        b.test(b.read(_cell(b, rows, number, words), at), "!=", key),
    )
    with b.if_then(is_stale, likely=False):
        b.write(place, 0, fresh := b.bump(head, used, 1))
        b.write(_cell(b, rows, fresh, words), at, key)
    return _cell(b, rows, b.read(place, 0), words)


def _stamp(b: Code, line: Any) -> tuple[Any, Any, Any]:
    """The address of a line's stamp, its tag, and its epoch, or 0 if the record lacks the line."""
    cell = _cell(b, Head.STAMPS, _low(b, line, STAMP_BITS))
    tag = _low(b, b.lshr(line, i64(STAMP_BITS)), _EPOCH_SHIFT - _TAG_SHIFT)
    stamp = b.read(cell, 0)
    epoch = b.lshr(stamp, i64(_EPOCH_SHIFT))
    is_known = b.and_(
        b.test(_low(b, b.lshr(stamp, i64(_TAG_SHIFT)), _EPOCH_SHIFT - _TAG_SHIFT), "==", tag),
        b.test(epoch, ">=", b.read(b.get(Word.FOLLOWER), Head.FLOOR)),
    )
    return cell, tag, b.select(is_known, epoch, i64(0))


def _count(b: Code, slot: Any, count: Count, bucket: Any, amount: Any) -> None:
    b.bump(slot, b.add(bucket, i64(Slot.COUNTS + count * BUCKETS)), amount)


def touch(b: Code, use: Any, pointer: Any, flat: Any) -> None:
    """Counts one access, whose address among all the program's data is `flat`."""
    head, site = b.get(Word.FOLLOWER), b.lshr(use, i64(SITE_SHIFT))
    line, stores = b.lshr(flat, b.read(head, Head.LINE_BITS)), b.and_(use, i64(PointerUse.STORE))
    now = b.lshr(b.read(head, Head.CLOCK), i64(EPOCH_BITS))
    cell, tag, epoch = _stamp(b, line)
    stamp = b.read(cell, 0)

    def is_recent(epoch: Any) -> Any:
        return b.test(b.sub(now, epoch), "<", _RECENT_EPOCHS)

    b.give_up_if(b.and_(is_recent(epoch), b.test(stores, "<=", b.and_(stamp, i64(1)))))
    place = _cell(b, Head.SLOT_OF, site)
    slot = _row_for(b, site, place, Head.SLOTS, Head.SLOTS_USED, SLOT_WORDS, Slot.SITE)
    with b.if_then(is_recent(epoch)):
        b.write(cell, 0, b.or_(stamp, i64(1)))
        bucket = _low(b, b.lshr(stamp, i64(_BUCKET_SHIFT)), _TAG_SHIFT - _BUCKET_SHIFT)
        _count(b, slot, Count.DIRTIED, bucket, 1)
        b.ret(i64(0))

    b.give_up_if(b.test(b.sub(now, b.read(head, Head.FLOOR)), ">=", MOST_EPOCHS - 1))
    found = b.holding(i64(FIRST_TOUCH))
    with b.if_else(b.is_set(epoch)) as (again, first):
        with again:
            distance = _distance(b, epoch, now)
            bucket = b.minimum(b.sub(i64(63), b.ctlz(distance, BIT(0))), i64(BUCKETS - 1))
            b.bump(head, b.add(bucket, i64(Head.DISTANCES)), distance)
            b.store(bucket, found)
        with first:
            b.write(slot, Slot.POINTER, pointer)
            _enter_page(b, site, line)
    bucket = b.load(found)
    follows = b.icmp_unsigned("<=", b.add(b.sub(line, b.read(slot, Slot.LINE)), i64(2)), i64(4))
    is_foreseen = b.holding(follows)
    with b.if_then(b.not_(follows)):  # one site may take turns between streams
        below, above = (_stamp(b, b.add(line, i64(side)))[2] for side in (-1, 1))
        b.store(b.or_(is_recent(below), is_recent(above)), is_foreseen)
    _count(b, slot, Count.FETCHED, bucket, 1)
    _count(b, slot, Count.UNFORESEEN, bucket, b.zext(b.not_(b.load(is_foreseen)), I64))
    _count(b, slot, Count.DIRTIED, bucket, stores)
    b.write(slot, Slot.LINE, line)
    b.bump(head, Head.CLOCK, 1)
    upper = b.or_(b.shl(now, i64(_EPOCH_SHIFT)), b.shl(tag, i64(_TAG_SHIFT)))
    b.write(cell, 0, b.or_(upper, b.or_(b.shl(bucket, i64(_BUCKET_SHIFT)), stores)))
    b.ret(i64(0))


def _distance(b: Code, epoch: Any, now: Any) -> Any:
    """Of a line that was last touched in that epoch, which it now leaves."""
    head = b.get(Word.FOLLOWER)
    tree, origin = b.read(head, Head.TREE), b.sub(b.read(head, Head.FLOOR), i64(1))
    ticks = b.sub(b.read(head, Head.CLOCK), b.shl(epoch, i64(EPOCH_BITS)))
    lines = b.holding(b.sub(ticks, i64(1 << EPOCH_BITS - 1)))
    node = b.holding(b.add(b.sub(epoch, origin), i64(1)))
    with b.repeat() as end:
        b.leave_unless(b.test(at := b.load(node), "<=", b.sub(now, origin)), end)
        b.store(b.sub(b.load(lines), b.read(tree, at)), lines)
        b.store(b.add(at, b.and_(at, b.neg(at))), node)
    b.store(b.sub(epoch, origin), node)
    with b.repeat() as end:
        b.leave_unless(b.is_set(at := b.load(node)), end)
        b.bump(tree, at, 1)
        b.store(b.and_(at, b.sub(at, i64(1))), node)
    return b.maximum(b.load(lines), i64(2))


def _enter_page(b: Code, site: Any, line: Any) -> None:
    """A page's row is that of `Page`, and then the page's number."""
    number, words = b.udiv(line, i64(PAGE_LINES)), len(Page) + 1
    with b.if_then(b.test(b.read(b.get(Word.FOLLOWER), Head.PAGES_USED), "<", MOST_PAGES)):
        place = _cell(b, Head.PAGE_OF, b.and_(number, i64(MOST_PAGES - 1)))
        page = _row_for(b, number, place, Head.PAGES, Head.PAGES_USED, words, len(Page))
        with b.if_then(b.test(b.bump(page, Page.LINES, 1), "==", 0)):
            b.write(page, Page.SITE, site)
            b.write(page, Page.LOWEST, line)
        b.write(page, Page.LOWEST, b.minimum(line, b.read(page, Page.LOWEST)))
        b.write(page, Page.HIGHEST, b.maximum(line, b.read(page, Page.HIGHEST)))


def is_followed(b: Code, use: Any, row: Any) -> Any:
    """Whether an access to the allocation in that row is. The thread must have a follower."""
    rests = b.read(_cell(b, Head.RESTS, b.lshr(use, i64(SITE_SHIFT))), 0)
    return b.and_(b.is_set(b.read(row, TableColumn.TO_FLAT)), b.test(rests, "==", 0))


def note(b: Code, use: Any, pointer: Any, stride: Any, trips: Any, group: Any) -> None:
    """Notes accesses of the running region. It returns whether there was room for that."""
    b.give_up_if(b.test(b.get(Word.NOTED), ">=", b.get(Word.NOTE_ROOM)))
    row = _cell(b, Head.NOTES, b.bump(b.state, Word.NOTED, 1), len(SiteAccesses))
    for column, value in zip(SiteAccesses, (use, pointer, stride, trips, group), strict=True):
        b.write(row, column, value)
    b.ret(i64(1))


def commit(b: Code) -> None:
    """Touches all that the region has noted. The accesses of one vector loop take turns."""
    first = b.holding(i64(0))
    with b.repeat() as end:
        b.leave_unless(b.test(start := b.load(first), "<", b.get(Word.NOTED)), end)
        leader = _cell(b, Head.NOTES, start, len(SiteAccesses))
        stop = b.minimum(b.add(start, b.read(leader, SiteAccesses.GROUP)), b.get(Word.NOTED))
        trips, stride = b.read(leader, SiteAccesses.TRIPS), b.read(leader, SiteAccesses.STRIDE)
        turn = b.maximum(b.udiv(i64(_IN_STEP), b.maximum(_size(b, stride), i64(1))), i64(16))
        done = b.holding(i64(0))
        with b.repeat() as finished:
            b.leave_unless(b.test(begin := b.load(done), "<", trips), finished)
            b.store(until := b.minimum(b.add(begin, turn), trips), done)
            with b.count(start, stop) as number:
                _sweep(b, _cell(b, Head.NOTES, number, len(SiteAccesses)), begin, until)
        b.store(stop, first)
    b.ret(i64(1))


def _size(b: Code, stride: Any) -> Any:
    return b.maximum(stride, b.neg(stride))


def _sweep(b: Code, noted: Any, first: Any, stop: Any) -> None:
    """Touches each line of these iterations of a note."""
    use, start, stride = (
        b.read(noted, column)
        for column in (SiteAccesses.USE, SiteAccesses.POINTER, SiteAccesses.STRIDE)
    )
    row, last = b.row_of(start), b.sub(stop, i64(1))
    line = b.shl(i64(1), b.read(b.get(Word.FOLLOWER), Head.LINE_BITS))
    step = b.maximum(b.udiv(line, b.maximum(_size(b, stride), i64(1))), i64(1))
    with b.if_then(is_followed(b, use, row)):
        iteration = b.holding(first)
        with b.repeat() as end:
            pointer = b.add(start, b.mul(at := b.load(iteration), stride))
            b.routine("touch", use, pointer, b.add(pointer, b.read(row, TableColumn.TO_FLAT)))
            b.leave_unless(b.test(at, "<", last), end)
            b.store(b.minimum(b.add(at, step), last), iteration)
