"""Deals with a loop around parallel code whose steps, all together, are beyond the budget.

From then on, the nests that take a step's time are only timed. Once some steps have left everything
as they found it, the rest would do the same. They are left out, and timed as copies of those.
"""

from __future__ import annotations

import zlib
from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np

from simphi.execute import budget
from simphi.execute.memory.byteset import ByteSet
from simphi.execute.program.catalog import Nest, Words
from simphi.execute.program.heap import Block
from simphi.execute.program.protocol import Word
from simphi.ir import walk
from simphi.ir.constructs import BARRIER, Parallel
from simphi.ir.nodes import Var
from simphi.ir.program import MOST_ARGUMENTS
from simphi.runtime.native import clock
from simphi.runtime.native.program_thread import ProgramThread

_PERIOD = 6  # steps, in which two or three buffers come back to their places
_MOST_PERIODS = 4  # that are watched
_MINOR = 16  # a nest of less than this part of a step is still run


@dataclass
class _Watch:
    step: int = 0
    spent: tuple[int, int] = 0, 0  # then: in all, and outside the nests
    warnings: int = 0  # readings in a row that were beyond the budget
    since: int | None = None  # the step from which it is only timed
    state: Hashable = None  # at the start of this period
    operations: int = 0  # of the thread, likewise
    waits: int = 0  # its work has been taken if there are more since
    calls: list[Words] = field(default_factory=list)


def step(thread: ProgramThread, nest: Nest, number: int) -> bool:
    """Whether the hook wants to hear of the next step. `number` is -1 at the loop's end."""
    run, state = thread.run, thread.state
    watches: dict[Hashable, _Watch] = run.state(_Watches)
    key, state[Word.RESULT] = (thread.native, nest), 0
    if number < 0:
        run.region_runs.time_only.pop(key, None)
    if number < 0 or thread.number:
        return False
    watch = watches[key] = watches[key] if number > 2 and key in watches else _Watch()
    if watch.since is None:
        _judge(thread, nest, watch, number)
    if watch.since is None:
        return False
    periods, within = divmod(number - watch.since, _PERIOD)
    may_skip = (
        state[Word.LIMIT] > 0
        and not (thread.team or thread.core or thread.state[Word.TASK_DEPTH])
        and _only_computes(thread, nest)
    )
    if may_skip and periods and not within:
        state[Word.RESULT] = _skipped(thread, nest, watch)
    return number == watch.since or (
        may_skip and periods < _MOST_PERIODS and not state[Word.RESULT]
    )


class _Watches(dict[Hashable, _Watch]):
    pass


def _judge(thread: ProgramThread, nest: Nest, watch: _Watch, number: int) -> None:
    run, left = thread.run, abs(thread.state[Word.LIMIT])
    thread.count_operations()
    spent = run.region_runs.spent + run.region_runs.left_out, run.frame_operations
    work, frame = ((a - b) / (number - watch.step) for a, b in zip(spent, watch.spent, strict=True))
    is_beyond = work * left > budget.PROGRAM_OPERATIONS or frame * left > budget.FRAME_OPERATIONS
    watch.warnings = (watch.warnings + 1) * (is_beyond and watch.step > 0)
    watch.step, watch.spent = number, spent
    if watch.warnings == 2:
        run.catalog.need_full_code()
        watch.since = number
        run.region_runs.time_only[thread.native, nest] = min(work / _MINOR, budget.SHORT_OPERATIONS)


def _only_computes(thread: ProgramThread, nest: Nest) -> bool:
    """A routine of the library may print, or read a clock or a file."""
    binary, own = thread.image.binary, walk.calls(nest.loop.body)
    symbols = {symbol for call in own for symbol in binary.reach.targets(call)}
    return all(
        isinstance(x.callee, Parallel | Var) or x.callee in (BARRIER, *binary.image.functions)
        for x in (*own, *(call for symbol in symbols for call in binary.reach.calls(symbol)))
    )


def _skipped(thread: ProgramThread, nest: Nest, watch: _Watch) -> int:
    """How many steps are left out, as decided at the end of a period."""
    run, native, position = thread.run, thread.native, nest.loop.position
    variables = native.words[Word.ARGUMENTS : Word.ARGUMENTS + MOST_ARGUMENTS].tobytes()
    thread.close_loop()
    written = run.heap.written_by(range(1, len(run.catalog.sites) + 1))
    state = variables, *map(_contents, written)
    repeats = (thread.state[Word.LIMIT] - 1) // _PERIOD * (state == watch.state)
    if repeats and thread.waits == watch.waits:
        native.work.times += repeats
        operations = min(repeats * (native.operations - watch.operations), 2**50)
        thread.state[Word.SPENT] += operations
        native.counted += operations
        for counts, before in zip(run.catalog.call_counts, watch.calls, strict=False):
            counts.words[:] += repeats * (counts.words - before)
        run.region_runs.repeated[position] = repeats * _PERIOD
    else:
        repeats = 0
    clock.settle(thread, position)
    watch.state, watch.operations, watch.waits = state, native.operations, thread.waits
    watch.calls = [counts.words.copy() for counts in run.catalog.call_counts]
    return int(repeats * _PERIOD)


def _contents(block: Block) -> Hashable:
    known = ByteSet.of(range(block.size)) - block.unknown
    data = b"" if block.is_blank else np.ascontiguousarray(known.read(block.data)).data
    return block.number, known.size, zlib.crc32(data)
