"""Serves the calls that a C program's generated code cannot make by itself.

Those are the library functions that are written in Python, and the constructs that need a runtime:
parallel regions, barriers, offloads, and tasks that offload.
"""

from __future__ import annotations

from functools import partial

from simphi.execute import budget
from simphi.execute.program import unknown
from simphi.execute.program.catalog import Words
from simphi.execute.program.protocol import Word
from simphi.ir.constructs import (
    BARRIER,
    POLL,
    TASKWAIT,
    Mark,
    Offload,
    Parallel,
    SharedOffload,
    Task,
)
from simphi.ir.nodes import Call
from simphi.ir.types import Type
from simphi.libc import FUNCTIONS
from simphi.runtime.native import clock, forks, implicit, offloads, waiting
from simphi.runtime.native.access_log_checks import AccessChecks
from simphi.runtime.native.caller import LibraryCaller
from simphi.runtime.native.program_thread import ProgramThread
from simphi.runtime.native.services import SERVICES


def serve(thread: ProgramThread, call: Call) -> None:
    callee, native, position = call.callee, thread.native, call.position
    if callee == BARRIER:
        forks.barrier(thread, position)
    elif callee == TASKWAIT:
        clock.join_children(thread, position)
    elif callee == POLL:
        passes, *pointers = native.raw_arguments(0, len(call.arguments))[0].tolist()
        waiting.for_change(thread, passes, pointers, position)
    elif isinstance(callee, str):
        _library(thread, call, callee)
    elif isinstance(callee, Task):
        _spawn(thread, call, callee, *native.raw_arguments(0, len(call.arguments)))
    elif isinstance(callee, Offload):
        offloads.perform(
            thread, call, callee, native.raw_arguments(0, len(call.arguments))[0].tolist()
        )
    else:
        (number,) = native.arguments([Type.I64])
        if number is None:
            raise unknown.depends("This construct", position, thread.run.region_runs.cause)
        rest = native.raw_arguments(1, len(call.arguments))
        if isinstance(callee, Parallel):
            threads = thread.image.team_size(int(number), thread.controls, position)
            forks.fork(thread, callee, threads, *rest, position)
        elif isinstance(callee, SharedOffload):
            implicit.perform(thread, callee.body, int(number), *rest, position)


def _library(thread: ProgramThread, call: Call, name: str) -> None:
    function, position = FUNCTIONS[own := name.rpartition("#")[2]], thread.blamed(call.position)
    name = name.partition("#")[0]
    thread.run.charge(budget.HOOK_OPERATIONS, position)
    values = thread.native.arguments([argument.type for argument in call.arguments])
    fixed = len(function.parameters) - ("..." in function.parameters)
    if None in values:
        thread.run.memory.need_values()
    if None in values[:fixed]:
        raise unknown.depends(f"This call of {name}()", position, thread.run.region_runs.cause)
    caller = LibraryCaller(thread, position, name)
    caller.spend(calls=1)
    result = (function.run or SERVICES[own])(caller, *values)
    if call.result:
        thread.native.set_result(call.result.type, result)


def _spawn(parent: ProgramThread, call: Call, task: Task, words: Words, unknown_bits: int) -> None:
    """A task that offloads is a host thread, so that the parent can work meanwhile."""
    if parent.image.number:
        parent.call(task.body, words, unknown_bits)
        parent.mark(Mark.TASK_END, 0)
        return
    run, threads, controls = parent.run, parent.run.runtime.threads, parent.controls
    run.charge(budget.OFFLOAD_OPERATIONS, call.position)

    def child(core: int) -> None:
        name, checks = threads.current.name, AccessChecks(run.logs, parent.image)
        thread = ProgramThread(parent.run, checks, name, name)
        thread.core, thread.controls = core, controls
        thread.call(task.body, words, unknown_bits)
        clock.join_children(thread, call.position)
        clock.settle(thread, call.position)
        checks.close()
        thread.retire()

    clock.settle(parent, call.position)
    parent.children.append(threads.spawn(partial(child, threads.living)))
    parent.state[Word.CHILDREN] = 1
    threads.block(run.runtime.env.timeout(0), "its task to start", call.position)
    if not task.is_deferred:
        threads.join(parent.children.pop(), call.position)
