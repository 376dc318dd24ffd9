"""Simulated time catches up with a thread when something depends on it: a timer, or an offload.

A reference run times nothing. It wakes each thread when the real run woke it.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from simphi.diagnostics import Position
from simphi.execute.program.protocol import Word
from simphi.execute.program.thread import Work
from simphi.offload.threads import Process
from simphi.offload.timeline import Span
from simphi.runtime.native.ledger import stacked
from simphi.runtime.native.program_thread import ProgramThread


def settle(thread: ProgramThread, position: Position) -> None:
    """Lets the time of the thread's work so far pass."""
    run = thread.run
    thread.count_operations()
    if thread.team:
        thread.team.pause(thread, position)
        return
    thread.checks.flush()
    thread.state[Word.QUOTA] = thread.checks.quota
    work = thread.native.take_work(run.catalog.tallies)
    thread.waits += 1
    process = replayed([thread]) if run.is_reference else _alone(thread, work)
    run.runtime.block(process, "its own work", position)
    if not run.is_reference:
        run.wakings.add(thread.wait, run.runtime.env.now, thread.lead)


def join_children(thread: ProgramThread, position: Position) -> None:
    """Waits for its tasks that offload, and for its `nowait` target constructs."""
    if thread.state[Word.CHILDREN]:
        settle(thread, position)
        for child in thread.children:
            thread.run.runtime.threads.join(child, position)
        thread.run.openmp.taskwait(position)
        thread.children, thread.state[Word.CHILDREN] = [], 0
        thread.run.memory.update_watched()


def reading(thread: ProgramThread, position: Position) -> float:
    """What a timer shows to the thread."""
    settle(thread, position)
    run = thread.run
    run.wakings.is_open = run.checkpoints.is_open
    time = run.wakings.of(thread.wait)[0] if run.is_reference else run.runtime.env.now
    return float(time - thread.lead)


def replayed(threads: Sequence[ProgramThread]) -> Process:
    env, time = threads[0].run.runtime.env, 0.0
    for thread in threads:
        time, thread.lead = thread.run.wakings.of(thread.wait)
    yield env.timeout(max(time - env.now, 0))


def width(done: Sequence[Work], threads: int) -> float:
    """How many threads some tasks can keep busy."""
    if not any(work.tasks for work in done):
        return threads
    return min(max(sum(w.operations for w in done) / max(1, *(w.span for w in done)), 1), threads)


def _alone(thread: ProgramThread, work: Work) -> Process:
    image, ledger = thread.image, thread.image.ledger
    threads = image.default_threads if work.tasks else 1
    yield from image.processor.start_threads(
        thread.lane, thread.owner, max([threads, *work.spread])
    )
    start = image.processor.env.now
    own = [run for run in work.runs if run.schedule is None] if work.tasks or thread.core else []
    in_order = [run for run in work.runs if run.schedule] if own else work.runs
    yield from ledger.in_order(in_order, image.team)
    for size, tallies in work.spread.items():
        yield from ledger.loose(
            np.repeat(stacked([tallies]) / size, size, axis=0), image.team(size)
        )
    if work.barriers:
        yield from ledger.overhead(sum(image.team(size).barrier for size in work.barriers))
    work.runs = own
    if work.tasks:
        yield from ledger.pooled([work], image.team(threads), width([work], threads))
    elif thread.core:
        team = image.team(image.default_threads)
        yield from ledger.side_by_side([work], team, [thread.core % len(team.cores)])
    else:
        yield from ledger.loose(stacked([work.loose]), image.team(1))
    record(thread, start)


def record(thread: ProgramThread, start: float) -> None:
    """Puts its work since then on the timeline."""
    spans, now = thread.run.runtime.journal.spans, thread.run.runtime.env.now
    last = spans[-1] if spans else None
    if (
        last
        and (last.lane, last.kind) == (thread.lane, "compute")
        and last.start_s <= start <= last.end_s
    ):
        spans[-1] = Span(last.lane, last.kind, last.label, last.start_s, now)
    elif now > start:
        spans.append(Span(thread.lane, "compute", thread.run.outside.argv[0], start, now))
