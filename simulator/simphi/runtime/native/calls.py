"""The calls that generated code hands to the hook."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from simphi.execute import budget
from simphi.execute.program import unknown
from simphi.execute.program.catalog import Words
from simphi.execute.program.protocol import Word
from simphi.ir.constructs import BARRIER, TASKWAIT, Offload, Parallel, SharedOffload, Task
from simphi.ir.nodes import Call
from simphi.ir.types import Type
from simphi.libc import FUNCTIONS
from simphi.runtime.native import implicit, offloads, running_team
from simphi.runtime.native.access_log_checks import Watch
from simphi.runtime.native.caller import LibraryCaller
from simphi.runtime.native.services import SERVICES

if TYPE_CHECKING:
    from simphi.runtime.native.program_thread import Strand


def serve(strand: Strand, call: Call) -> None:
    callee, thread, position = call.callee, strand.thread, call.position
    if callee == BARRIER:
        assert strand.crew
        strand.crew.barrier(strand, position)
    elif callee == TASKWAIT:
        strand.run.join_children(strand, position)
    elif isinstance(callee, str):
        _library(strand, call, callee)
    elif isinstance(callee, Task):
        _spawn(strand, call, callee, *thread.raw_arguments(0, len(call.arguments)))
    elif isinstance(callee, Offload):
        offloads.perform(
            strand, call, callee, thread.raw_arguments(0, len(call.arguments))[0].tolist()
        )
    else:
        (number,) = thread.arguments([Type.I64])
        if number is None:
            raise unknown.depends("This construct", position, strand.run.visits.cause)
        rest = thread.raw_arguments(1, len(call.arguments))
        if isinstance(callee, Parallel):
            threads = strand.side.team_size(int(number), position)
            running_team.fork(strand, callee.body, threads, *rest, position)
            thread.work.barriers += [threads] * callee.ends_in_barrier
        elif isinstance(callee, SharedOffload):
            implicit.perform(strand, callee.body, int(number), *rest, position)


def _library(strand: Strand, call: Call, name: str) -> None:
    function, position = FUNCTIONS[name], strand.blamed(call.position)
    strand.run.charge(budget.HOOK_OPERATIONS, position)
    values = strand.thread.arguments([argument.type for argument in call.arguments])
    fixed = len(function.parameters) - ("..." in function.parameters)
    if None in values[:fixed]:
        raise unknown.depends(f"This call of {name}()", position, strand.run.visits.cause)
    result = (function.run or SERVICES[name])(LibraryCaller(strand, position), *values)
    if call.result:
        strand.thread.set_result(call.result.type, result)


def _spawn(parent: Strand, call: Call, task: Task, words: Words, unknown_bits: int) -> None:
    """A task that offloads is a host thread, so that the parent can work meanwhile."""
    if parent.side.number:
        parent.call(task.body, words, unknown_bits)
        return
    run, threads = parent.run, parent.run.runtime.threads
    run.charge(budget.OFFLOAD_OPERATIONS, call.position)

    def child(core: int) -> None:
        name, watch = threads.current.name, Watch(run, parent.side)
        strand = type(parent)(parent.side, watch, name, name)
        strand.core = core
        strand.call(task.body, words, unknown_bits)
        run.join_children(strand, call.position)
        strand.settle(call.position)
        watch.close()
        strand.retire()

    parent.settle(call.position)
    parent.children.append(threads.spawn(partial(child, threads.living)))
    parent.state[Word.CHILDREN] = 1
    threads.block(run.runtime.env.timeout(0), "its task to start", call.position)
