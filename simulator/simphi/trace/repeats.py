"""Finds the stretches of a trace that repeat, so that each is timed once.

At each item, the next few occurrences of that item are tried as the start of a second period. The
period that covers the most items wins, and the search goes on inside it and after it.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

from simphi.trace.records import MovingRepeat, RegionRun, Repeat

_PERIODS_TRIED = 4
_FEWEST_TIMES = 3  # the timer looks at the first two anyway


class Stretch(NamedTuple):
    """`times` periods of `length` items, from item `start` on."""

    start: int
    length: int
    times: int


def stretches(keys: Sequence[Hashable]) -> Iterator[Stretch]:
    """They cover all the keys, in order. A key that starts no repetition is a stretch by itself."""
    following, latest = [len(keys)] * len(keys), dict[Hashable, int]()
    for k in reversed(range(len(keys))):
        following[k], latest[keys[k]] = latest.get(keys[k], len(keys)), k
    start = 0
    while start < len(keys):
        best, second = Stretch(start, 1, 1), start
        for _ in range(_PERIODS_TRIED):
            if (second := following[second]) == len(keys):
                break
            length = second - start
            times = _times(keys, start, length)
            if times >= _FEWEST_TIMES and length * times > best.length * best.times:
                best = Stretch(start, length, times)
        yield best
        start += best.length * best.times


def _times(keys: Sequence[Hashable], start: int, length: int) -> int:
    end = start + length
    while end < len(keys) and keys[end] == keys[end - length]:
        end += 1
    return (end - start) // length


def folded(
    keys: Sequence[Hashable], run_at: Callable[[int], RegionRun], offset: int = 0
) -> list[RegionRun | Repeat | MovingRepeat]:
    """The records for some runs, of which only those that are needed are made.

    Equal keys are runs with the same counts, each as far in memory from the run before it.
    """
    records: list[RegionRun | Repeat | MovingRepeat] = []
    for start, length, times in stretches(keys):
        if times == 1:
            records.append(run_at(offset + start))
            continue
        first, second, last = (
            [run_at(offset + start + period * length + k) for k in range(length)]
            for period in (0, 1, times - 1)
        )
        if all(a.places == b.places for a, b in zip(first, second, strict=True)):
            period = folded(keys[start : start + length], run_at, offset + start)
            records.append(Repeat(period, times))
        else:
            records.append(MovingRepeat(first, last, times))
    return records
