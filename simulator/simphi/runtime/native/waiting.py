"""The ways in which a thread waits for another: for a lock, a flag, or its turn in a loop."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from simphi.diagnostics import Position, refusal
from simphi.execute.program.protocol import MOST_LOCKS, LockColumn, Word
from simphi.ir.constructs import Mark
from simphi.ir.nodes import Call
from simphi.languages import unsupported_id
from simphi.runtime.native import clock
from simphi.runtime.native.program_thread import ProgramThread
from simphi.runtime.native.turns import TIMED_TURN, OrderedLoop

_TURN_OPERATIONS = 2000  # for the budget


def give_way(thread: ProgramThread, position: Position) -> None:
    """Lets every thread go first that is behind this one."""
    run, turns, native = thread.run, thread.turns, thread.native
    _begin(thread, position)
    run.sleepers.moves += 1
    if turns and not turns.paused:
        run.sleepers.turns += 1
        run.sleepers.wake(native, turns)
        turns.enqueue(native, turn := run.runtime.env.event())
        run.runtime.threads.block(turn, "its turn", position)
    else:
        run.sleepers.turns += TIMED_TURN
        clock.settle(thread, position)
        thread.state[Word.TURN_ENDS] = native.began + run.sleepers.slack


def _begin(thread: ProgramThread, position: Position) -> None:
    """With SIMD off the threads would take other turns, so no reference can follow from here."""
    thread.run.charge(_TURN_OPERATIONS, position)
    thread.run.checkpoints.close()
    thread.native.work.takes_turns = True


def until(thread: ProgramThread, is_over: Callable[[], bool], reason: str, at: Position) -> None:
    run, turns = thread.run, thread.turns
    _begin(thread, at)
    if turns:
        run.sleepers.wake(thread.native, turns)
    else:
        thread.is_polling = True
        clock.settle(thread, at)
        thread.is_polling = False
    if thread.state[Word.TASK_DEPTH]:
        reason += ", in a task that simphi cannot set aside as a real runtime might"
    run.sleepers.sleep(thread.native, turns, is_over, reason, at)


def for_lock(thread: ProgramThread, call: Call, lock: int) -> None:
    row, at = thread.image.locks[lock % MOST_LOCKS], thread.blamed(call.position)
    number, taken = divmod(int(row[LockColumn.TAKER]), 2**32)
    if row[LockColumn.OWNER] == thread.state[Word.OWNER] and thread.state[Word.TASK_DEPTH]:
        message = (
            "simphi runs a task where it is created, so it cannot wait for a lock that its "
            "parent holds."
        )
        raise refusal(unsupported_id(at.file), at, message)
    place = thread.run.catalog.calls[taken].position
    row[LockColumn.WAITERS] += 1
    reason = f"the lock that thread {number} took at line {place.line}"
    until(thread, lambda: not row[LockColumn.OWNER], reason, at)
    row[LockColumn.WAITERS] -= 1


def for_change(thread: ProgramThread, passes: int, pointers: Sequence[int], at: Position) -> None:
    """Waits for memory to change, at the end of a pass of a loop that only waits.

    One pass may read a flag that the next one tests.
    """
    if passes % 2:
        return
    heap, sleepers = thread.run.heap, thread.run.sleepers
    places = ((block, x - block.pointer) for x in pointers if (block := heap.at(x)))
    watched = [block.data[start : start + 8].data for block, start in places]

    def state() -> object:
        return list(map(bytes, watched)) if pointers else sleepers.moves

    before = state()
    until(thread, lambda: state() != before, "another thread to change what this loop reads", at)


def next_iteration(thread: ProgramThread, iteration: int) -> None:
    """Notes that a thread begins an iteration of an ordered loop. -1 stands for the loop's end."""
    if thread.team and thread.state[Word.SHARING]:
        _finish_iteration(thread)
        loop = thread.team.ordered.setdefault(thread.shared_loops, OrderedLoop())
        thread.iteration = (loop, iteration) if iteration >= 0 else None


def _finish_iteration(thread: ProgramThread) -> None:
    if thread.iteration:
        loop, number = thread.iteration
        thread.iteration = None
        loop.finish(number)
        thread.run.sleepers.wake(thread.native, thread.turns)


def enter_ordered(thread: ProgramThread, position: Position) -> None:
    if thread.iteration and thread.state[Word.SHARING]:
        loop, number = thread.iteration
        until(thread, lambda: loop.next == number, f"iteration {number - 1} of its loop", position)
        thread.native.idle_until(loop.free_at)
        thread.mark(Mark.ACQUIRE, id(loop))


def leave_ordered(thread: ProgramThread) -> None:
    if thread.iteration and thread.state[Word.SHARING]:
        thread.iteration[0].free_at = thread.native.clock
        thread.mark(Mark.RELEASE, id(thread.iteration[0]))
        _finish_iteration(thread)


def source(thread: ProgramThread, key: int) -> None:
    if thread.iteration and thread.state[Word.SHARING]:
        thread.iteration[0].posted[key] = thread.native.clock
        thread.mark(Mark.RELEASE, hash((id(thread.iteration[0]), key)))
        thread.run.sleepers.wake(thread.native, thread.turns)


def sink(thread: ProgramThread, number: int, key: int, position: Position) -> None:
    """What is not among a loop's iterations is never posted, and holds nothing up."""
    if thread.iteration and thread.state[Word.SHARING] and 0 <= number < thread.iteration[1]:
        loop, reason = thread.iteration[0], f"iteration {number} of its loop"
        until(thread, lambda: key in loop.posted or loop.has_finished(number), reason, position)
        thread.native.idle_until(loop.posted.get(key, 0))
        thread.mark(Mark.ACQUIRE, hash((id(loop), key)))


def depend(thread: ProgramThread, address: int, writes: bool, position: Position) -> None:
    """Before a task: it cannot start until the earlier ones that it depends on have ended."""
    if thread.state[Word.CHILDREN]:
        message = "This task waits for all that offload, which may be more than `depend` asks."
        thread.run.runtime.journal.say("note", "setting-ignored", position, message)
        clock.join_children(thread, position)
    state, kinds = thread.state, (True, False) if writes else (True,)
    ends = (thread.task_ends.get((state[Word.TASK_DEPTH], address, x), 0) for x in kinds)
    state[Word.TASK_START] = max(state[Word.TASK_START], *ends)
    thread.mark(Mark.WRITES if writes else Mark.READS, address)


def depended(thread: ProgramThread, address: int, writes: bool) -> None:
    key = thread.state[Word.TASK_DEPTH], address, bool(writes)
    thread.task_ends[key] = max(thread.task_ends.get(key, 0), thread.state[Word.TASK_END])
