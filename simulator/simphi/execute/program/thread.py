"""Holds one simulated thread as generated code sees it, and the records of its untimed work."""

import ctypes
import struct
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np

from simphi.execute.codegen.protocol import FUEL_REFILL
from simphi.execute.program.catalog import Words
from simphi.execute.program.heap import Heap, lazy_zeros
from simphi.execute.program.open_runs import OpenRun, SharedLoop
from simphi.execute.program.protocol import MOST_TALLIES, NEVER, SHADOW_BYTES, STATE_WORDS, Word
from simphi.ir.types import Type
from simphi.trace.records import Barrier, RegionRun
from simphi.trace.serial import LibraryUse, SerialWork
from simphi.trace.storage import PAGE

Owner = TypeVar("Owner")
Value = int | float | None
_FIRST_STACK = 2**16  # bytes
_FORMATS = {type: struct.Struct(type.dtype.char) for type in Type if not type.is_vector}


@dataclass
class Done:
    """What a thread has done since its time was last worked out."""

    records: list[RegionRun | SerialWork] = field(default_factory=list)
    outside_tasks: set[object] = field(default_factory=set)  # those that no task ran beside
    spread: dict[int, Words] = field(default_factory=dict)  # tallies of whole teams, by their size
    barriers: list[Barrier] = field(default_factory=list)  # of the teams that it has run by itself
    times: int = 1  # that all this has been done
    tasks: int = 0
    operations: int = 0  # of the records that tasks may have run beside
    span: int = 0  # those of them on the longest path through the tasks
    is_pooled: bool = False  # it came from a loop whose chunks go to whichever thread is free
    takes_turns: bool = False  # it has given way to others, or waited for them
    total: int = 0  # all its operations
    path: int = 0  # those on the longest path through its tasks and its waits
    held: tuple[int, int] = 0, 0  # the longest that one of its locks was held, and by which call


class Stack:
    """Most threads need little of theirs. So all of it is mapped only when that is outgrown."""

    def __init__(self, size: int, address: int) -> None:
        self.size, self._address = size, address
        self._memories = [
            lazy_zeros(2 * min(size, _FIRST_STACK) + PAGE)
        ]  # locals stay where they are

    def grow(self) -> None:
        self._memories.append(lazy_zeros(SHADOW_BYTES + self.size + PAGE))

    @property
    def words(self) -> dict[Word, int]:
        room = self.size if len(self._memories) > 1 else min(self.size, _FIRST_STACK)
        shadow = int(self._memories[-1].ctypes.data)
        return {
            Word.STACK_SHADOW: shadow,
            Word.STACK_REAL: shadow + min(room, SHADOW_BYTES),
            Word.STACK_FLAT: self._address,
            Word.STACK_END: self.size,
            Word.STACK_ROOM: room,
        }


def new_tallies() -> Words:
    return lazy_zeros(8 * MOST_TALLIES).view(np.int64)


class Thread:
    """A thread has its words of state, its stack and its tallies."""

    def __init__(self, stack: Stack) -> None:
        self.words = np.zeros(STATE_WORDS, np.int64)
        self.state, self.address = self.words.data, int(self.words.ctypes.data)
        self._bytes = self.state.cast("B")
        self.stack = stack
        self.work = Done()
        self.samples: list[RegionRun] = []  # some short runs of its present serial work
        self.library: dict[str, LibraryUse] = {}  # in its present serial work
        self.open_run: OpenRun | None = None
        self.shared: SharedLoop | None = None
        self._settled = 0, 0
        self.began, self._earlier = 0, 0  # its span and its operations, when its work was taken
        self.name = ""  # for messages
        self.counted = 0  # operations that the program's budget has been told of

    @cached_property
    def own_tallies(self) -> Words:
        return new_tallies()

    @cached_property
    def team_tallies(self) -> Words:
        """The tallies of a team that this thread runs by itself."""
        return new_tallies()

    @cached_property
    def member_tallies(self) -> Words:
        """The tallies for the members of the teams that this thread starts."""
        return new_tallies()

    def put(self, words: dict[Word, int]) -> dict[Word, int]:
        """Sets words of the thread's state, and returns their old values."""
        old = {word: self.state[word] for word in words}
        for word, value in words.items():
            self.state[word] = value
        return old

    def reset(self, words: dict[Word, int], tallies: Words | None) -> None:
        """The members of a team share `tallies`, which each empties before it stops."""
        self.tallies = self.own_tallies if tallies is None else tallies
        self.words[: Word.ARGUMENTS] = 0
        self._settled, self.counted, self.shared = (0, 0), 0, None
        self.began = self._earlier = 0
        own = {
            Word.TURN_ENDS: NEVER,
            Word.FUEL: FUEL_REFILL,
            Word.SPENT: FUEL_REFILL,
            Word.THREADS: 1,
            Word.TALLIES: self.tallies.ctypes.data,
        }
        self.put(own | self.stack.words | words)

    @property
    def operations(self) -> int:
        return int(self.state[Word.SPENT] - self.state[Word.FUEL])

    @property
    def clock(self) -> int:
        """The operations on the longest path to here, since its work was last taken."""
        return int(self.operations - self.state[Word.SAVED] - self.began)

    def idle_until(self, clock: int) -> None:
        self.state[Word.SAVED] -= max(clock - self.clock, 0)

    def take_up(self, shared: SharedLoop) -> None:
        """Makes it the loop from which this thread takes its chunks."""
        self.shared = shared
        self.words[Word.EDGES : Word.ROW_SHIFT + 1] = shared.words

    def refuel(self) -> None:
        self.state[Word.SPENT] += FUEL_REFILL - self.state[Word.FUEL]
        self.state[Word.FUEL] = FUEL_REFILL

    def arguments(self, types: Sequence[Type]) -> list[Value]:
        unknown, start = self.state[Word.UNKNOWN], 8 * Word.ARGUMENTS
        return [
            None if unknown >> k & 1 else _FORMATS[type].unpack_from(self._bytes, start + 8 * k)[0]
            for k, type in enumerate(types)
        ]

    def raw_arguments(self, first: int, count: int) -> tuple[Words, int]:
        """Their words and which are unknown, to pass them on."""
        words = self.words[Word.ARGUMENTS + first : Word.ARGUMENTS + count].copy()
        return words, self.state[Word.UNKNOWN] >> first

    def give(self, words: Sequence[int] | Words, unknown: int = 0) -> None:
        self.words[Word.ARGUMENTS : Word.ARGUMENTS + len(words)] = words
        self.state[Word.UNKNOWN] = unknown

    def set_result(self, type: Type, value: Value) -> None:
        self.state[Word.RESULT_UNKNOWN] = 0
        if type is Type.F32:
            value = ctypes.c_float(value or 0).value
        if type.is_float:
            _FORMATS[type].pack_into(self._bytes, 8 * Word.RESULT, value)
        else:
            self.state[Word.RESULT] = ctypes.c_int64(int(value or 0)).value

    def take_tallies(self, count: int) -> tuple[Words, dict[str, LibraryUse]]:
        """Takes the first `count` tallies of its serial work, and its library calls."""
        tallies, self.tallies[:count] = self.tallies[:count].copy(), 0
        library, self.library = self.library, {}
        return tallies, library

    def add_run(self, run: RegionRun, operations: int) -> None:
        """Adds the record of a run, of so many operations, that has just ended."""
        self.work.records.append(run)
        state, began = self.state, self.operations - operations
        if not state[Word.TASK_DEPTH] and state[Word.LONGEST] <= began - state[Word.SAVED]:
            self.work.outside_tasks.add(run)
            self._settled = self._settled[0] + operations, self._settled[1] + operations

    def take_work(self) -> Done:
        """Call it once its serial work has been ended in a record."""
        work, self.work, state = self.work, Done(), self.state
        operations = self.operations
        span = max(operations - state[Word.SAVED], state[Word.LONGEST])
        work.operations, work.span = operations - self._settled[0], span - self._settled[1]
        work.total, work.path = operations - self._earlier, span - self.began
        work.held, state[Word.HELD] = (state[Word.HELD], state[Word.HELD_AT]), 0
        self.began, self._earlier = operations - state[Word.SAVED], operations
        work.tasks, state[Word.TASKS], self._settled = state[Word.TASKS], 0, (operations, span)
        return work


class ThreadPool(Generic[Owner]):
    """Threads for reuse, and who owns each one that is running."""

    def __init__(self, heap: Heap) -> None:
        self._heap = heap
        self.hook = 0  # the address of the function that generated code calls
        self.owners: dict[int, Owner] = {}  # by the address of a thread's state
        self.hired = 0
        self._idle: dict[int, list[Thread]] = defaultdict(list)  # by the size of their stacks

    def take(self, stack_bytes: int) -> Thread:
        idle = self._idle[stack_bytes]
        return idle.pop() if idle else Thread(Stack(stack_bytes, self._heap.reserve(stack_bytes)))

    def put_back(self, thread: Thread) -> None:
        self._idle[thread.stack.size].append(thread)

    def hire(
        self, owner: Owner, stack_bytes: int, words: dict[Word, int], tallies: Words | None
    ) -> Thread:
        """A thread whose state starts with these words."""
        thread = self.take(stack_bytes)
        thread.reset(words | {Word.HOOK: self.hook}, tallies)
        self.owners[thread.address] = owner
        self.hired += 1
        return thread

    def dismiss(self, thread: Thread) -> None:
        del self.owners[thread.address]
        self.put_back(thread)
