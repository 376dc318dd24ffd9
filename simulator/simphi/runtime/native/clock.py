"""Simulated time catches up with a thread when something depends on it: a timer, or an offload.

A reference run times nothing. It wakes each thread when the real run woke it.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from simphi.diagnostics import Position
from simphi.execute.program.protocol import Word
from simphi.execute.program.thread import Work
from simphi.offload.threads import Process
from simphi.offload.timeline import Span
from simphi.runtime.native.ledger import stacked

if TYPE_CHECKING:
    from simphi.runtime.native.program_thread import Strand


class Wakings:
    """When each thread went on after each of its waits, and its lead then."""

    def __init__(self) -> None:
        self._times: dict[tuple[int, int], tuple[float, float]] = {}
        self.is_open = True  # later ones are still needed

    def add(self, strand: Strand, time: float) -> None:
        if self.is_open:
            self._times[strand.serial, strand.waits] = time, strand.lead

    def of(self, strand: Strand) -> tuple[float, float]:
        return self._times.get((strand.serial, strand.waits), (0.0, 0.0))


def settle(strand: Strand, position: Position) -> None:
    """For a thread that is in no team."""
    run = strand.run
    strand.watch.flush()
    strand.state[Word.QUOTA] = strand.watch.quota
    work = strand.thread.take_work(run.catalog.tallies)
    strand.waits += 1
    process = replayed([strand]) if run.is_reference else _alone(strand, work)
    run.runtime.block(process, "its own work", position)
    if not run.is_reference:
        run.wakings.add(strand, run.runtime.env.now)


def replayed(strands: Sequence[Strand]) -> Process:
    env, time = strands[0].run.runtime.env, 0.0
    for strand in strands:
        time, strand.lead = strand.run.wakings.of(strand)
    yield env.timeout(max(time - env.now, 0))


def width(done: Sequence[Work], threads: int) -> float:
    """How many threads some tasks can keep busy."""
    if not any(work.tasks for work in done):
        return threads
    return min(max(sum(w.operations for w in done) / max(1, *(w.span for w in done)), 1), threads)


def _alone(strand: Strand, work: Work) -> Process:
    side, ledger = strand.side, strand.side.ledger
    threads = side.default_threads if work.tasks else 1
    yield from side.processor.start_threads(strand.lane, strand.owner, max([threads, *work.spread]))
    start = side.processor.env.now
    own = [run for run in work.runs if run.schedule is None] if work.tasks or strand.core else []
    in_order = [run for run in work.runs if run.schedule] if own else work.runs
    yield from ledger.in_order(in_order, side.team)
    for size, tallies in work.spread.items():
        yield from ledger.loose(np.repeat(stacked([tallies]) / size, size, axis=0), side.team(size))
    if work.barriers:
        yield from ledger.overhead(sum(side.team(size).barrier for size in work.barriers))
    work.runs = own
    if work.tasks:
        yield from ledger.pooled([work], side.team(threads), width([work], threads))
    elif strand.core:
        team = side.team(side.default_threads)
        yield from ledger.side_by_side([work], team, [strand.core % len(team.cores)])
    else:
        yield from ledger.loose(stacked([work.loose]), side.team(1))
    record(strand, start)


def record(strand: Strand, start: float) -> None:
    """Puts its work since then on the timeline."""
    spans, now = strand.run.runtime.journal.spans, strand.run.runtime.env.now
    last = spans[-1] if spans else None
    if (
        last
        and (last.lane, last.kind) == (strand.lane, "compute")
        and last.start_s <= start <= last.end_s
    ):
        spans[-1] = Span(last.lane, last.kind, last.label, last.start_s, now)
    elif now > start:
        spans.append(Span(strand.lane, "compute", strand.run.name, start, now))
