"""Starts a parallel region, in the cheapest way that gives what its threads would do.

If its threads never wait for each other but at barriers, and share all their work through `omp for`,
the thread that forks it runs each piece once for each member. Otherwise each gets a thread.
"""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from simphi.diagnostics import Position
from simphi.execute import budget
from simphi.execute.program.catalog import Nest, Words
from simphi.execute.program.protocol import NEVER, Word
from simphi.execute.program.support import address_of
from simphi.ir.constructs import Parallel
from simphi.runtime.native.program_thread import ProgramThread
from simphi.runtime.native.running_team import RunningTeam
from simphi.trace.records import Barrier

_FORK_OPERATIONS = 5 * budget.HOOK_OPERATIONS
_EachThread = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 3)


def fork(
    parent: ProgramThread,
    parallel: Parallel,
    threads: int,
    words: Words,
    unknown: int,
    position: Position,
) -> None:
    """Only the outermost team starts the search for races anew at each barrier."""
    run, checks, body, binary = parent.run, parent.checks, parallel.body, parent.image.binary
    run.charge(_FORK_OPERATIONS, position)
    is_outermost, around = not (parent.team or parent.state[Word.TASK_DEPTH]), checks.racing
    if is_outermost and (threads > 1 or around):
        checks.race(position if threads > 1 else None)
    if is_outermost and not parallel.is_league and binary.is_one_loop(body):
        nests = _one_after_another(parent, body, threads, words, unknown)
    else:
        nests = RunningTeam(parent, threads, position, parallel, is_outermost).run(words, unknown)
    if is_outermost and (checks.racing or around):
        checks.race(around)
    if not parent.team:
        parent.state[Word.QUOTA] = checks.quota
        run.checkpoints.after_team(position, binary.unit(body), nests)
    parent.native.work.barriers += [
        Barrier(binary.unit(body).plan, threads)
    ] * parallel.ends_in_barrier


@contextmanager
def _as_team(parent: ProgramThread, threads: int) -> Iterator[None]:
    """What the members do outside their loops is spread evenly, and its time can pass later."""
    native, state = parent.native, parent.state
    team = {Word.THREADS: threads, Word.IN_TEAM: 1, Word.SHARING: 1, Word.THREAD: 0, Word.MEMBER: 0}
    team |= {Word.TALLIES: native.team_tallies.ctypes.data, Word.PLANNED: 0, Word.FOLLOWER: 0}
    team |= {Word.TURN_ENDS: NEVER, Word.TAIL: 0}
    before = {word: state[word] for word in team}
    for word, value in team.items():
        state[word] = value
    state[Word.QUOTA_EACH], parent.own_loop = parent.checks.quota // threads, None
    yield
    for word, value in before.items():
        state[word] = value
    work, tallies = native.work, native.team_tallies[: parent.run.catalog.tallies]
    earlier = work.spread.get(threads, tallies[:0])  # shorter, if functions were compiled since
    work.spread[threads] = tallies + np.pad(earlier, (0, len(tallies) - len(earlier)))
    tallies[:] = 0


def _one_after_another(
    parent: ProgramThread, body: str, threads: int, words: Words, unknown: int
) -> set[Nest]:
    native, run, unit = parent.native, parent.run, parent.image.binary.unit(body)
    began = native.operations
    with _as_team(parent, threads):
        native.give(words, unknown)
        parent.enter(_EachThread(address_of("each_thread")), unit.address)
    loop = parent.own_loop
    if not (loop and (done := run.region_runs.close(loop))):
        native.work.barriers += [Barrier(unit.plan, threads)] * 2
        return set()
    run.follower.before_run(native)
    native.add_run(parent.traced(replace(done, barriers=2), loop.nest), native.operations - began)
    return {loop.nest}
