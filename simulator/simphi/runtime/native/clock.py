"""Simulated time catches up with a thread when something depends on it: a timer, or an offload.

A reference run times nothing. It wakes each thread when the real run woke it.
"""

from __future__ import annotations

from collections.abc import Sequence

from simphi.diagnostics import Position
from simphi.execute.program.protocol import Word
from simphi.offload.tape import notice
from simphi.offload.threads import Process
from simphi.runtime.native import traces
from simphi.runtime.native.process_image import Sized
from simphi.runtime.native.program_thread import ProgramThread
from simphi.timing.account import Totals
from simphi.timing.core.work import Owner
from simphi.trace.records import Record


def settle(thread: ProgramThread, position: Position) -> None:
    """Lets the time of the thread's work so far pass."""
    run = thread.run
    thread.count_operations()
    if thread.team:
        thread.team.pause(thread, position)
        run.sleepers.wake(thread.native, None)
        return
    thread.checks.flush()
    thread.state[Word.QUOTA] = thread.checks.quota
    done, image = thread.take_work(), thread.image
    thread.note_progress()
    laps: Totals[Owner] = Totals()
    run.follower.wake()
    if run.is_reference:
        process = replayed([thread])
    else:
        sizes = thread.controls.threads, image.default_threads(thread.controls)
        trace = traces.of_one_thread(done, run.catalog.code, thread.core, *sizes)
        process = computing(thread, trace, laps=laps)
    run.runtime.block(process, "its own work", position)
    thread.checks.progress.timed(laps, run.runtime.env.now)
    if not run.is_reference:
        run.wakings.add(thread.wait, run.runtime.env.now, thread.lead)
    run.sleepers.moves += not thread.is_polling
    run.sleepers.wake(thread.native, None)


def computing(
    thread: ProgramThread,
    trace: Sequence[Record],
    team: Sized | None = None,
    laps: Totals[Owner] | None = None,
) -> Process:
    """The process that times a trace on the thread's processor, and in its lane.

    Teams that run inside others sit side by side, where the threads of one larger team would.
    """
    image, label, seats = thread.image, thread.run.outside.argv[0], None
    if team and team in image.inner_teams and len(image.inner_teams) > 1:
        sizes = [inner.size for inner in image.inner_teams]
        seats = sum(sizes[: image.inner_teams.index(team)]), sum(sizes)
    return image.processor.compute(
        thread.lane,
        thread.owner,
        label,
        trace,
        image.data_size,
        goes_on=True,
        seats=seats,
        laps=laps,
    )


def join_children(thread: ProgramThread, position: Position) -> None:
    """Waits for its tasks that offload, and for its `nowait` target constructs."""
    if thread.state[Word.CHILDREN]:
        settle(thread, position)
        join_tasks(thread, position)
        thread.run.openmp.taskwait(position)
        thread.state[Word.CHILDREN] = 0
        thread.run.memory.update_watched()


def join_tasks(thread: ProgramThread, position: Position) -> None:
    while thread.children:
        thread.run.runtime.threads.join(thread.children.pop(0), position)


def reading(thread: ProgramThread, position: Position) -> float:
    """What a timer shows to the thread."""
    settle(thread, position)
    run = thread.run
    notice(run.runtime.env)
    run.wakings.is_open = run.checkpoints.is_open
    time = run.wakings.of(thread.wait)[0] if run.is_reference else run.runtime.env.now
    return float(time - thread.lead)


def replayed(threads: Sequence[ProgramThread]) -> Process:
    env, time = threads[0].run.runtime.env, 0.0
    for thread in threads:
        time, thread.lead = thread.run.wakings.of(thread.wait)
    yield env.timeout(max(time - env.now, 0))
