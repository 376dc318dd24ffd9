"""The generated routines that check a draft's accesses, as the full code does in place.

A window has the words that `locate` last left for its site: `WINDOW_WORDS`, in a row.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from simphi.execute.codegen.instructions import BIT, i64
from simphi.execute.program.builder import Code
from simphi.execute.program.protocol import WINDOW_WORDS

_LOW, _SPAN, _TO_REAL, _UNSET = range(len(WINDOW_WORDS))


def _is_outside(b: Code, window: Any, pointer: Any) -> Any:
    return b.icmp_unsigned(">=", b.sub(pointer, b.read(window, _LOW)), b.read(window, _SPAN))


def _remember(b: Code, window: Any) -> None:
    for k, word in enumerate(WINDOW_WORDS):
        b.write(window, k, b.get(word))


@contextmanager
def _each_lane(b: Code, mask: Any) -> Iterator[Any]:
    left = b.holding(mask)
    with b.repeat() as end:
        b.leave_unless(b.is_set(bits := b.load(left)), end)
        b.store(b.and_(bits, b.sub(bits, i64(1))), left)
        yield b.cttz(bits, BIT(0))


def reach(b: Code, window: Any, use: Any, trace: Any, tracks: Any, pointer: Any) -> None:
    """The real address, or 0."""
    with b.if_then(_is_outside(b, window, pointer), likely=False):
        b.give_up_if(b.test(b.routine("locate", pointer, use, trace), "==", 0))
        _remember(b, window)
    with b.if_then(b.and_(b.is_set(tracks), b.is_set(b.read(window, _UNSET))), likely=False):
        b.write(window, _UNSET, b.routine("track", pointer, use))
    b.ret(b.add(pointer, b.read(window, _TO_REAL)))


def reach_lanes(
    b: Code, window: Any, use: Any, trace: Any, tracks: Any, pointers: Any, real: Any, mask: Any
) -> None:
    """It fills the active lanes of `real`. Those may lie in several allocations."""
    is_missed = b.holding(BIT(0))
    with _each_lane(b, mask) as lane:
        pointer = b.read(pointers, lane)
        b.store(b.or_(b.load(is_missed), _is_outside(b, window, pointer)), is_missed)
        b.write(real, lane, b.add(pointer, b.read(window, _TO_REAL)))
    with b.if_then(b.load(is_missed), likely=False):
        with _each_lane(b, mask) as lane:
            found = b.routine("locate", b.read(pointers, lane), use, trace)
            b.give_up_if(b.test(found, "==", 0))
            b.write(real, lane, found)
        _remember(b, window)
        b.write(window, _UNSET, 1)
    with b.if_then(b.and_(b.is_set(tracks), b.is_set(b.read(window, _UNSET))), likely=False):
        b.write(window, _UNSET, b.routine("track_lanes", pointers, mask, use))
    b.ret(i64(1))
