"""Starts a program's `main`, and answers each request that its generated code makes.

The code calls one hook. An exception cannot pass through generated code, so the hook keeps it with
the thread and tells the code to stop; the thread raises it once the code has returned.
"""

from __future__ import annotations

import ctypes
from functools import partial

import numpy as np

from simphi import effort
from simphi.diagnostics import Position, ProgramError
from simphi.execute import budget
from simphi.execute.codegen.protocol import GuardKind
from simphi.execute.faults import fault
from simphi.execute.memory.byteset import ByteSet
from simphi.execute.program import unknown, unset_reads
from simphi.execute.program.catalog import Nest
from simphi.execute.program.heap import describe
from simphi.execute.program.open_runs import SharedLoop
from simphi.execute.program.protocol import (
    SITE_SHIFT,
    Answer,
    Event,
    Hook,
    PointerUse,
    RegionWord,
    Word,
    size_of,
)
from simphi.execute.program.proved_races import proved_races
from simphi.ir.nodes import Call, Store
from simphi.languages import worded
from simphi.libc.caller import Exited
from simphi.offload.tape import notice
from simphi.runtime.native import calls, clock, time_loops, waiting
from simphi.runtime.native.access_log_checks import AccessChecks
from simphi.runtime.native.program_memory import ValuesNeeded
from simphi.runtime.native.program_thread import ProgramThread
from simphi.runtime.native.run import ProgramRun
from simphi.trace.records import RegionRun
from simphi.units import format_bytes

_STORE = int(PointerUse.STORE)  # an IntFlag's own `&` is slow


def run_main(run: ProgramRun) -> int:
    """Runs the program, and returns its exit status."""
    position, hook = run.host.binary.image.functions["main"].position, Hook(partial(_hook, run))
    run.pool.hook = ctypes.cast(hook, ctypes.c_void_p).value or 0
    try:
        return int(run.runtime.run(partial(_main, run, position), position))
    except Exited as exit:  # in another thread than the first
        notice(run.runtime.env)
        run.runtime.journal.end_s = run.runtime.env.now
        return exit.status
    except ProgramError as error:
        if error.diagnostic.id == "unknown-value":
            run.memory.need_values()
            if run.outside.is_thrifty and run.region_runs.has_room_to_gain:
                raise ValuesNeeded from None
        for checks in run.logs.open:
            checks.search()
        raise
    finally:
        run.pool.owners.clear()


def _main(run: ProgramRun, position: Position) -> int:
    host = run.host
    thread = ProgramThread(run, AccessChecks(run.logs, host), "host", "host")
    texts = [
        host.constant(x.encode(errors="surrogateescape") + b"\0", position)
        for x in run.outside.argv
    ]
    vector = host.constant(np.array([*texts, 0]).tobytes(), position)
    if host.binary.reach.spawns:
        thread.checks.race(position)
    has_result = host.binary.image.functions["main"].result
    try:
        thread.call("main", [len(texts), vector, vector + 8 * len(texts)])
        is_known = has_result and not thread.state[Word.RESULT_UNKNOWN]
        if has_result and not is_known:
            run.memory.need_values()
        status = thread.state[Word.RESULT] % 256 if is_known else 0
    except Exited as exit:
        status = exit.status % 256
    clock.settle(thread, position)
    run.runtime.block(run.runtime.host.end(), "its end", position)
    if thread.team:  # its POSIX threads end with it
        thread.checks.flush()
        raise Exited(int(status))
    return int(status)


def _hook(run: ProgramRun, address: int, event: int, subject: int, value: int) -> int:
    thread: ProgramThread = run.pool.owners[address]
    try:
        if run.outside.interrupted.is_set():
            raise KeyboardInterrupt
        effort.spend(effort.HOOK)
        return _answer(thread, event, subject, value)
    except ProgramError as error:
        found = error.diagnostic
        thread.error = ProgramError(found.id, thread.blamed(found.position), found.message)
    except BaseException as error:
        thread.error = error
    thread.state[Word.HOOK] = 0
    return Answer.STOP


def _answer(thread: ProgramThread, event: int, subject: int, value: int) -> int:
    run, native = thread.run, thread.native
    match event:
        case Event.TOUCH:
            return _touch(thread, subject, value)
        case Event.CALL:
            calls.serve(thread, run.catalog.calls[subject])
        case Event.FUEL:
            return _refuel(thread, subject, value)
        case Event.LEAVE:
            return _leave(thread, run.catalog.nests[subject], is_long=bool(value))
        case Event.SHARE:
            _share(thread, run.catalog.nests[subject])
        case Event.ENTER:
            run.charge(budget.HOOK_OPERATIONS, run.catalog.nests[subject].loop.position)
            run.region_runs.enter(native, run.catalog.nests[subject], value)
        case Event.SAMPLE:
            return (
                Answer.GO
                if run.region_runs.sample(native, run.catalog.nests[subject])
                else Answer.OTHER
            )
        case Event.WILD:
            access = run.catalog.site(subject >> SITE_SHIFT).access
            thread.reach(value, size_of(subject), access.address.text, access.position)
        case Event.UNSET:
            _unset_read(thread, subject, value)
        case Event.OUTGROWN:
            run.catalog.need_full_code()
        case Event.TURN:
            waiting.give_way(thread, thread.blamed(run.catalog.calls[subject].position))
        case Event.WAIT:
            waiting.for_lock(thread, run.catalog.calls[subject], value)
        case Event.COMPILE:
            _compile(thread, run.catalog.calls[subject], value)
        case Event.STEP:
            is_watched = time_loops.step(thread, run.catalog.nests[subject], value)
            return Answer.OTHER if is_watched else Answer.GO
        case Event.GROW:
            (stack := thread.alone.stack if thread.alone else native.stack).grow()
            native.put(stack.words)
        case Event.STACK:
            local = run.catalog.local(subject)
            cause = f"'{local.name}' needs {format_bytes(value % 2**64)}"
            fix = worded(
                local.position.file, "Put the array on the heap", "Make the array allocatable"
            )
            raise _overflow(thread, local.position, cause, f"{fix}, or end any recursion")
        case Event.FAULT:
            raise _fault(thread, subject, value)
    return Answer.GO


def _fault(thread: ProgramThread, number: int, value: int) -> Exception:
    guard = thread.run.catalog.guards[number]
    if guard.hazard is GuardKind.UNKNOWN:
        return unknown.depends(guard.text, guard.position, thread.run.region_runs.cause)
    if guard.hazard is GuardKind.STACK:
        cause = f"The calls of {guard.text}() go too deep"
        fix = worded(
            guard.position.file, "put large arrays on the heap", "make large arrays allocatable"
        )
        return _overflow(thread, guard.position, cause, f"End the recursion, or {fix}")
    return fault(guard, value, thread.state[Word.LIMIT], on_card=bool(thread.image.number))


def _overflow(thread: ProgramThread, position: Position, cause: str, fix: str) -> ProgramError:
    in_team = bool(thread.team or thread.state[Word.LOCKSTEP])
    setting = "OMP_STACKSIZE" if in_team else "MIC_STACKSIZE" * bool(thread.image.number)
    size = format_bytes(thread.image.stack_bytes(in_team))
    message = f"{cause}, and the stack of {size} overflows. {fix}."
    message += f" {setting} sets the stack's size." * bool(setting)
    return ProgramError("stack-overflow", position, message)


def _compile(thread: ProgramThread, call: Call, number: int) -> None:
    symbol = list(thread.run.catalog.symbols)[number]
    if symbol not in thread.image.binary.image.functions:
        raise ProgramError("bad-pointer", call.position, "This call leads to no function here.")
    thread.image.binary.unit(symbol)


def _refuel(thread: ProgramThread, subject: int, inner: int) -> int:
    run, operations = thread.run, thread.count_operations()
    thread.native.refuel()
    run.follower.refuelled(thread.native)
    nest = run.catalog.nests[subject] if subject >= 0 else None
    thread.image.binary.heat(unit := nest.unit if nest else run.catalog.units[-1 - subject])
    if not (thread.alone or (nest and nest.is_region)):
        thread.note_progress()
    if nest is None:
        run.charge(operations, unit.function.position)
    elif not nest.is_region:
        run.charge(operations, nest.loop.position)
    elif not run.region_runs.goes_on(
        thread.native, nest, list(nest.plan.outline.body)[inner], run.memory.is_short_of_memory
    ):
        return Answer.OTHER
    return Answer.GO


def _touch(thread: ProgramThread, use: int, pointer: int) -> int:
    """The bounds have been checked. A long run on unknown data asks this a million times."""
    run, site, stores = thread.run, thread.run.catalog.site(use >> SITE_SHIFT), use & _STORE
    block, position = run.heap.at(pointer), site.access.position
    assert block
    if stores and block.is_read_only:
        message = f"{site.access.address.text} writes to {describe(block)}, which is constant."
        raise ProgramError("read-only", position, message)
    if block.is_blank:
        run.memory.back(block, site.region, position)
    if site.region:
        if block.unknown:
            run.region_runs.touch(thread.native, site, block)
        return Answer.GO
    run.charge(budget.HOOK_OPERATIONS, position)
    part = ByteSet.of(range(pointer - block.pointer, pointer - block.pointer + size_of(use)))
    if stores:
        block.unknown = block.unknown | part if use & PointerUse.UNKNOWN else block.unknown - part
    return Answer.OTHER if block.unknown & part else Answer.GO


def _unset_read(thread: ProgramThread, use: int, pointer: int) -> None:
    access, block = thread.run.catalog.site(use >> SITE_SHIFT).access, thread.run.heap.at(pointer)
    assert block
    name = access.address.text
    name = name if name == block.name else f"{name}, in {describe(block)},"
    message = unset_reads.message(name)
    thread.run.runtime.journal.say("warning", "unset-read", thread.blamed(access.position), message)


def _leave(thread: ProgramThread, nest: Nest, is_long: bool) -> int:
    """A run becomes a record. A short one in a team joins the serial work, as later ones will."""
    run, native, record = thread.run, thread.native, nest.record
    is_early, is_special = record[RegionWord.CREDIT] > 0, record[RegionWord.REPORT]
    run.charge(budget.HOOK_OPERATIONS, nest.loop.position)
    thread.count_operations()
    if not (done := run.region_runs.leave(native, nest)):
        return Answer.GO
    if run.region_runs.runs_on_unknown > budget.THRIFTY_RUNS:
        run.memory.need_values()
    if thread.team:
        thread.team.nests.add(nest)
        if not (is_long or is_special or _keeps_storing(done)):
            native.samples.append(done)
            return Answer.OTHER
    elif is_early:
        run.checkpoints.after_region(nest)
    record[nest.first_tally :] = 0
    run.follower.before_run(native)
    thread.add_run(thread.traced(done, nest), native.operations - int(record[RegionWord.BEGAN]))
    return Answer.GO


def _keeps_storing(run: RegionRun) -> bool:
    """To one place, whose line other threads may be storing to as well."""
    stores = (s for s in run.counts.streams if isinstance(s.access, Store))
    return any(not (store.reuse or any(store.strides)) for store in stores)


def _share(thread: ProgramThread, nest: Nest) -> None:
    if thread.team:
        shared = thread.team.shared_loop(thread, nest)
    else:
        assert thread.alone
        thread.close_loop()
        shared = thread.alone.loop = SharedLoop(nest, thread.schedule(nest), thread.alone.size)
        thread.alone.began, thread.state[Word.PLANNED] = thread.native.operations, 1
    forker = thread.team.parent if thread.team else thread
    shared.is_supplied |= forker.has_supplied
    forker.has_supplied = False
    if shared.threads > 1 and not thread.state[Word.THREAD]:
        races = proved_races(nest, shared.trips, thread.image.binary)
        thread.run.runtime.journal.report(*races, moment=thread.checks.moment())
    thread.run.region_runs.share(thread.native, shared, thread.run.memory.is_short_of_memory)
