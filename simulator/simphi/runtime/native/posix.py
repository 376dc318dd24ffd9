"""POSIX threads. While there are any, they and the thread that made the first are timed together.

Mutexes are OpenMP's locks. A barrier waits in simulated time, and a condition as a lock does.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any

from simphi.diagnostics import Position, ProgramError
from simphi.execute.memory.allocation import origin
from simphi.execute.program.protocol import FUNCTION_ROW, MOST_LOCKS, NEVER, RowPool, Word
from simphi.ir.constructs import CRITICAL_LOCKS, Mark
from simphi.libc.caller import Exited
from simphi.machine.placement import MAX_THREADS
from simphi.runtime.native import clock, waiting
from simphi.runtime.native.caller import LibraryCaller as Caller
from simphi.runtime.native.members import Members
from simphi.runtime.native.program_thread import ProgramThread
from simphi.trace.records import Barrier

_NO_SUCH_THREAD, _TOO_MANY = 3, 11  # ESRCH and EAGAIN


class _ThreadExit(Exception):
    """Ends a thread, as `pthread_exit` does. The argument is the thread's result."""


class _Process:
    """What outlasts the threads."""

    def __init__(self) -> None:
        self.results: dict[int, int | None] = {}  # of the threads that no one has joined
        self.arrivals: Counter[int] = Counter()  # at each barrier, so far
        self.sleeping: dict[int, list[int]] = defaultdict(list)  # threads, by their condition


class PosixThreads(Members):
    def __init__(self, parent: ProgramThread, position: Position) -> None:
        reach, functions = parent.image.binary.reach, parent.image.binary.image.functions
        offloads = not parent.image.number and any(map(reach.offloads, functions))
        super().__init__(parent, 1, offloads, any(map(reach.waits, functions)))
        clock.settle(parent, position)
        self._around, self.living = parent.checks.racing, {0}
        parent.checks.race(position)
        parent.team, parent.turns = self, None if offloads else self._turns
        self._go_on(parent)

    def create(self, creator: ProgramThread, symbol: str, argument: int, at: Position) -> int:
        number, name = next(k for k in count() if k not in self.living), next(self._run.numbers)
        self.living.add(number)
        self.size, results = max(self.size, number + 1), self._run.state(_Process).results
        results[name] = None
        creator.mark(Mark.RELEASE, -name << 32)

        def member(thread: ProgramThread) -> None:
            thread.state[Word.OWNER], thread.state[Word.MEMBER] = (
                name,
                number + MAX_THREADS * (name % 2**17),
            )
            thread.state[Word.SYMBOLS] = self._image.symbols_of((self, name)).ctypes.data
            thread.mark(Mark.ACQUIRE, -name << 32)
            try:
                thread.call(symbol, [argument])
                result = thread.state[Word.RESULT]
            except _ThreadExit as exit:
                (result,) = exit.args
            thread.mark(Mark.RELEASE, -name << 32)
            clock.settle(thread, at)
            results[name] = result
            self.living.remove(number)
            self._run.sleepers.wake(thread.native, None)

        self._start(number, member)
        return name

    def wait_until(
        self, thread: ProgramThread, is_over: Callable[[], bool], reason: str, at: Position
    ) -> None:
        """Makes a thread, whose simulated time has caught up, wait until `is_over` holds."""
        self._run.sleepers.wake(thread.native, None)
        if not is_over():
            self._run.sleepers.sleep(thread.native, thread.turns, is_over, reason, at)
        if self._offloads:
            self._run.runtime.threads.learn(self._clocks)
        thread.lead = 0.0
        self._go_on(thread)

    def end_if_alone(self, thread: ProgramThread, position: Position) -> None:
        if thread is self.parent and self.living == {0}:
            thread.team, thread.turns, thread.state[Word.TURN_ENDS] = None, None, NEVER
            thread.checks.race(self._around)


def _threads(caller: Caller) -> PosixThreads | None:
    return caller.thread.team if isinstance(caller.thread.team, PosixThreads) else None


def _create(caller: Caller, target: int, attributes: int, function: int, argument: int) -> int:
    thread, at, symbols = caller.thread, caller.position, list(caller.run.catalog.symbols)
    number = function - origin(FUNCTION_ROW)
    if not (0 <= number < len(symbols) and symbols[number] in caller.image.binary.image.functions):
        raise ProgramError("bad-pointer", at, "pthread_create() needs a function to start.")
    if thread.state[Word.IN_TEAM] or (thread.team and not _threads(caller)):
        raise caller.unsupported("pthread_create() is not supported inside an OpenMP team.")
    threads = _threads(caller) or PosixThreads(thread, at)
    if len(threads.living) == MAX_THREADS:
        return _TOO_MANY
    caller.write(
        target, threads.create(thread, symbols[number], argument, at).to_bytes(8, "little")
    )
    return 0


def _join(caller: Caller, name: int, target: int) -> int:
    thread, results, at = caller.thread, caller.state(_Process).results, caller.position
    if name not in results:
        return _NO_SUCH_THREAD
    if threads := _threads(caller):
        if results[name] is None or threads.living == {0}:
            clock.settle(thread, at)
        threads.wait_until(
            thread, lambda: results[name] is not None, "the thread that it joins", at
        )
        thread.mark(Mark.ACQUIRE, -name << 32)
        threads.end_if_alone(thread, at)
    caller.write(target, (results.pop(name) or 0).to_bytes(8, "little", signed=True) * bool(target))
    return 0


def _exit(caller: Caller, result: int) -> None:
    thread, threads = caller.thread, _threads(caller)
    if threads and thread is not threads.parent:
        raise _ThreadExit(result)
    if threads:
        clock.settle(thread, caller.position)
        threads.wait_until(
            thread, lambda: threads.living == {0}, "all threads to end", caller.position
        )
        threads.end_if_alone(thread, caller.position)
    raise Exited(0)


def _barrier(caller: Caller, barrier: int, size: int) -> int:
    """-1 for the last thread to come."""
    thread, arrivals, at = caller.thread, caller.state(_Process).arrivals, caller.position
    clock.settle(thread, at)
    turn, place = divmod(arrivals[barrier], size)
    thread.mark(Mark.RELEASE, key := hash((barrier, turn)))
    if place == size - 1 and not caller.run.is_reference:
        waited = clock.computing(thread, [Barrier(thread.image.binary.unit("main").plan, size)])
        caller.run.runtime.block(waited, "its barrier", at)
    arrivals[barrier] += 1

    def is_open() -> bool:
        return arrivals[barrier] >= (turn + 1) * size

    wait = threads.wait_until if (threads := _threads(caller)) else waiting.until
    wait(thread, is_open, f"a barrier of {size} threads", at)
    thread.mark(Mark.ACQUIRE, key)
    return -(place == size - 1)


def _number_lock(caller: Caller, mutex: int) -> int:
    """Its write is not in the log, and so races with nothing."""
    pool = caller.run.heap.pool
    lock = CRITICAL_LOCKS + int(pool[RowPool.LOCKS]) % (MOST_LOCKS - CRITICAL_LOCKS)
    pool[RowPool.LOCKS] += 1
    caller.write(mutex, lock.to_bytes(8, "little"))
    return lock


def _listen(caller: Caller, condition: int) -> None:
    caller.state(_Process).sleeping[condition].append(caller.thread.state[Word.OWNER])


def _await(caller: Caller, condition: int) -> None:
    thread, sleeping = caller.thread, caller.state(_Process).sleeping[condition]
    name = thread.state[Word.OWNER]
    waiting.until(
        thread, lambda: name not in sleeping, "a signal of its condition", caller.position
    )
    thread.mark(Mark.ACQUIRE, condition)


def _signal(most: int, caller: Caller, condition: int) -> int:
    del caller.state(_Process).sleeping[condition][:most]
    caller.thread.mark(Mark.RELEASE, condition)
    caller.run.sleepers.wake(caller.thread.native, caller.thread.turns)
    return 0


SERVICES: dict[str, Callable[..., Any]] = {
    "pthread_create": _create,
    "pthread_join": _join,
    "pthread_exit": _exit,
    "pthread_self": lambda caller: caller.thread.state[Word.OWNER],
    "pthread_cond_signal": partial(_signal, 1),
    "pthread_cond_broadcast": partial(_signal, MAX_THREADS),
    "__barrier_wait": _barrier,
    "__number_lock": _number_lock,
    "__listen": _listen,
    "__await": _await,
}
