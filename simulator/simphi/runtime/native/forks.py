"""Starts a parallel region, in the cheapest way that gives what its threads would do.

If its threads never wait for each other but at barriers, and share all their work through `omp
for`, the thread that forks it runs each piece once for each member. Otherwise each gets a thread.
"""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from simphi import effort
from simphi.diagnostics import Position
from simphi.execute import budget
from simphi.execute.program.catalog import Words
from simphi.execute.program.lockstep import Lockstep
from simphi.execute.program.protocol import NEVER, Word
from simphi.execute.program.support import address_of
from simphi.ir.constructs import Parallel
from simphi.runtime.native.program_thread import ProgramThread, TeamAlone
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
    effort.spend(effort.FORK)
    run.charge(_FORK_OPERATIONS, position)
    is_outermost, around = not (parent.team or parent.state[Word.TASK_DEPTH]), checks.racing
    may_race = threads > 1 or parallel.kind == "league"
    if is_outermost and (may_race or around):
        checks.race(position if may_race else None)
        checks.spans_teams = parallel.kind == "teams"
    may_run_alone = is_outermost and parallel.kind != "league"
    may_run_alone &= not binary.reach.has_thread_locals(body)
    lockstep = binary.lockstep(body) if may_run_alone else None
    if lockstep and lockstep.stack_bytes < parent.image.stack_bytes(in_team=True):
        with _alone(parent, body, threads, position) as team:
            _in_lockstep(parent, team, lockstep, body, words, unknown)
        nests = team.nests
    elif may_run_alone and binary.is_one_loop(body):
        with _alone(parent, body, threads, position) as team:
            parent.native.give(words, unknown)
            parent.enter(_EachThread(address_of("each_thread")), binary.unit(body).address)
        nests = team.nests
    else:
        nests = RunningTeam(parent, threads, position, parallel, is_outermost).run(words, unknown)
    if is_outermost and (checks.racing or around):
        checks.race(around)
        checks.spans_teams = False
    if not parent.team:
        parent.state[Word.QUOTA] = checks.quota
        run.checkpoints.after_team(position, binary.unit(body), nests)
    parent.native.work.barriers += [
        Barrier(binary.unit(body).plan, threads)
    ] * parallel.ends_in_barrier


@contextmanager
def _alone(parent: ProgramThread, body: str, threads: int, at: Position) -> Iterator[TeamAlone]:
    """Its time can pass later, with that of what the parent does next."""
    native = parent.native
    team = parent.alone = TeamAlone(parent.image.binary.unit(body).plan, threads, at, native.stack)
    words = {
        Word.THREADS: threads,
        Word.IN_TEAM: 1,
        Word.SHARING: 1,
        Word.THREAD: 0,
        Word.MEMBER: 0,
    }
    words |= {Word.TALLIES: native.team_tallies.ctypes.data, Word.PLANNED: 0, Word.FOLLOWER: 0}
    words |= {Word.TURN_ENDS: NEVER, Word.TAIL: 0, Word.QUOTA_EACH: parent.checks.quota // threads}
    before = native.put(words)
    parent.state[Word.OWN_TALLIES], parent.state[Word.OWN_FOLLOWER] = (
        before[Word.TALLIES],
        before[Word.FOLLOWER],
    )
    yield team
    team.barriers += 1
    parent.close_team_work()
    parent.alone = None
    native.put(before)


def _in_lockstep(
    parent: ProgramThread,
    team: TeamAlone,
    lockstep: Lockstep,
    body: str,
    words: Words,
    unknown: int,
) -> None:
    """The locals of all the members lie on one borrowed stack."""
    run, controls = parent.run, parent.controls
    needed = team.size * lockstep.stack_bytes + parent.image.stack_bytes(in_team=True)
    lender = run.pool.take(1 << needed.bit_length())
    team.stack, slots = lender.stack, np.empty(team.size * lockstep.kept, np.int64)
    own = {Word.LOCKSTEP: team.size, Word.SLOTS: slots.ctypes.data, Word.STACK: 0}
    before = parent.native.put(team.stack.words | own)
    parent.controls = controls.inside(0, 0, team.size)
    parent.call(body, words, unknown)
    parent.controls = controls
    parent.native.put(before)
    run.pool.put_back(lender)


def barrier(thread: ProgramThread, position: Position) -> None:
    if thread.team:
        thread.team.barrier(thread, position)
        return
    assert thread.alone
    thread.run.charge(budget.HOOK_OPERATIONS, position)
    thread.alone.barriers += 1
    thread.close_loop()
    if thread.checks.racing:
        thread.checks.race(thread.alone.position)
    thread.state[Word.QUOTA_EACH] = thread.checks.quota // thread.alone.size
