"""Arranges what threads have done into the records that the timer takes.

The simulator runs tasks, and the chunks of a dynamic loop with calls, in an order of its own. Such
work goes to the timer as a pool, with the number of threads that it could keep busy.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from simphi.execute.program.thread import Done
from simphi.trace.records import Barrier, MovingRepeat, Pool, Record, RegionRun, Repeat, SideBySide
from simphi.trace.repeats import folded
from simphi.trace.serial import FunctionTable, SerialWork


def of_one_thread(
    done: Done, code: FunctionTable, core: int, threads: int | None, most: int
) -> list[Record]:
    """The trace of a thread that is in no team.

    Its tasks go to the default team, of `most` threads. `threads` is that number if the program has
    set it. A host thread other than the first sits on the `core` of one of that team's.
    """
    trace: list[Record] = []
    tasks = done.tasks

    def kind(record: RegionRun | SerialWork) -> str:
        if isinstance(record, RegionRun) and record.schedule:
            return "in order"
        if done.tasks and record not in done.outside_tasks:
            return "pooled"
        return "aside" if core else "in order"

    for name, group in groupby(done.records, kind):
        if name == "pooled":
            trace.append(Pool([list(group)], threads, _width([done], most), tasks))
            tasks = 0
        elif name == "aside":
            trace.append(SideBySide([list(group)], (core,), threads))
        else:
            trace += _with_repeats(list(group))
    for size, tallies in done.spread.items():
        trace.append(Pool([[SerialWork(code, tallies)]], size, size))
    trace += done.barriers
    return trace if done.times == 1 else _repeated(trace, done.times)


def _repeated(trace: list[Record], times: int) -> list[Record]:
    """The serial work between the runs is taken together, and to find its data in the caches."""

    def scaled(work: RegionRun | SerialWork) -> SerialWork:
        assert isinstance(work, SerialWork)
        return SerialWork(work.code, work.tallies * times, samples=work.samples)

    runs = [x for x in trace if isinstance(x, RegionRun | Repeat | MovingRepeat)]
    return [
        *[Repeat(runs, times)] * bool(runs),
        *(scaled(x) for x in trace if isinstance(x, SerialWork)),
        *(
            replace(x, members=[list(map(scaled, x.members[0]))])
            for x in trace
            if isinstance(x, Pool)
        ),
        *(replace(x, times=times) for x in trace if isinstance(x, Barrier)),
    ]


def _with_repeats(records: list[RegionRun | SerialWork]) -> Iterator[Record]:
    for is_serial, group in groupby(records, lambda record: isinstance(record, SerialWork)):
        own = list(group)
        runs = [record for record in own if isinstance(record, RegionRun)]
        yield from own if is_serial else folded(list(map(_identity, runs)), runs.__getitem__)


def _identity(run: RegionRun) -> object:
    """Equal for runs that do the same to the same data."""
    places = tuple((site, x.storage.address, x.shift) for site, x in run.places.items())
    tallies = np.asarray(run.tallies).tobytes()
    return run.counts, tallies, places, run.inputs, run.threads, run.schedule, run.barriers


def of_members(
    done: Sequence[Done], numbers: tuple[int, ...], threads: int, is_pooled: bool
) -> list[Record]:
    """The trace of the members of a team that have these numbers."""
    if not is_pooled:
        return [SideBySide([work.records for work in done], numbers, threads)]
    own = [
        [x for x in work.records if x in work.outside_tasks and not work.is_pooled] for work in done
    ]
    pooled = [
        [x for x in work.records if x not in kept]
        for work, kept in zip(done, map(set, own), strict=True)
    ]
    pool = Pool(pooled, threads, _width(done, threads), sum(work.tasks for work in done))
    return [SideBySide(own, numbers, threads), pool] if any(own) else [pool]


def _width(done: Sequence[Done], threads: int) -> float:
    """How many threads some tasks can keep busy: all their work over their longest chain."""
    if any(work.takes_turns for work in done):
        longest = max(1, *(max(work.path, work.held[0]) for work in done))
        return min(max(sum(work.total for work in done) / longest, 1), threads)
    if not any(work.tasks for work in done):
        return threads
    return min(max(sum(w.operations for w in done) / max(1, *(w.span for w in done)), 1), threads)
