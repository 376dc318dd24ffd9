"""The generated code of a whole function: its frame, its calls and its OpenMP constructs.

A task runs at once, where it is created. The code keeps the length of the longest chain of work
through the tasks, from which the timer learns how many threads they could keep busy. The team's
thread numbers go to the tasks in turn.
"""

from collections.abc import Callable, Sequence
from functools import partial
from math import inf, prod
from typing import Any

import numpy as np
from llvmlite import ir

from simphi.execute import budget
from simphi.execute.codegen.arithmetic import llvm_type
from simphi.execute.codegen.instructions import BIT, I64, i64
from simphi.execute.codegen.protocol import Guard, GuardKind
from simphi.execute.memory.allocation import origin
from simphi.execute.program import unset_reads
from simphi.execute.program.builder import Code, function_type
from simphi.execute.program.catalog import CallCounts, Catalog, CompiledFunction
from simphi.execute.program.intrinsics import IntrinsicEmitter
from simphi.execute.program.protocol import CALL_BYTES, FUNCTION_ROW, Event, Word
from simphi.execute.program.reach import CallReach
from simphi.execute.program.support import address_of
from simphi.execute.program.synchronising import SynchronisingCode
from simphi.ir import walk
from simphi.ir.build import DERIVED
from simphi.ir.constructs import (
    BARRIER,
    FINAL,
    LOCK,
    MARK,
    NEW_LOCK,
    POLL,
    STACK,
    TASKWAIT,
    UNLOCK,
    Mark,
    Parallel,
    Task,
)
from simphi.ir.nodes import Assign, Call, Const, Expr, If, Loop, Scope, Statement, Var, While
from simphi.ir.program import GIVEN, LIBRARY_FILE, UNSET_READ, Image, Local

NATIVE_SERVICES = (STACK, NEW_LOCK, MARK, FINAL)  # they never ask the hook
_OF_A_TASK = Word.CONTROLS, Word.MAY_FORK, Word.FINAL
_ARRAY_ALIGN = 64


def compile_unit(
    unit: CompiledFunction, catalog: Catalog, code_for: Callable[[IntrinsicEmitter], "FunctionCode"]
) -> None:
    module = ir.Module("function")
    emitter = IntrinsicEmitter(
        Code(ir.Function(module, function_type(1), unit.entry)), catalog, unit
    )
    code_for(emitter).function()
    text, is_hot = str(module), not catalog.is_draft and _may_be_hot(unit)
    if is_hot and _runs_briefly(unit):
        unit.postponed = text
    catalog.load(unit, text, optimizes=is_hot and not unit.postponed)


def _runs_briefly(unit: CompiledFunction) -> bool:
    """Whether it is a function of the C++ library that searches or walks, such as a map's."""
    function, loops = unit.function, unit.plan.outline.body
    is_template = function.position.file == LIBRARY_FILE != function.unit
    return is_template and bool(loops) and not any(isinstance(loop, Loop) for loop in loops)


def _may_be_hot(unit: CompiledFunction) -> bool:
    """If not, optimizing it would take longer than running it."""
    symbol, outline = unit.function.symbol, unit.plan.outline
    callees = [call.callee for call in walk.calls(unit.function.body)]
    if symbol in callees or symbol != "main":
        return bool(outline.body) or not callees or symbol in callees
    nests = (
        prod(map(_most_trips, body.loops)) * budget.operations(loop.body)
        for loop, body in outline.body.items()
    )
    return sum(nests) > budget.SHORT_OPERATIONS


def _most_trips(loop: Loop | While) -> float:
    return (
        max(loop.trips.value, 1)
        if isinstance(loop, Loop) and isinstance(loop.trips, Const)
        else inf
    )


class FunctionCode(SynchronisingCode):
    def __init__(
        self,
        unit: CompiledFunction,
        catalog: Catalog,
        emitter: IntrinsicEmitter,
        in_turn: bool,
        image: Image,
        reach: CallReach,
    ) -> None:
        super().__init__(unit, catalog, emitter, in_turn)
        self._image, self._reach = image, reach

    def function(self) -> None:
        builder, emitter, function = self.builder, self.emitter, self.unit.function
        unknown, body = builder.get(Word.UNKNOWN), self.plan.kernel.body
        for k, parameter in enumerate(function.parameters):
            self._receive(parameter, Word.ARGUMENTS + k, partial(builder.is_set, unknown, 1 << k))
        for variable in GIVEN:
            self._receive(variable, Word[variable.name[1:].upper()], lambda: BIT(0))
        for pointer, symbol in function.addresses.items():
            emitter.assign(
                pointer, builder.read(builder.get(Word.SYMBOLS), self.catalog.symbols[symbol])
            )
        stack, locals = builder.get(Word.STACK), builder.get(Word.LOCALS)
        if calls := walk.calls(body):
            self._enter_call(stack)
        self.body()
        if function.result:
            value, taint = emitter.traced(function.result)
            builder.put(Word.RESULT, value)
            builder.put(Word.RESULT_UNKNOWN, builder.zext(taint, I64))
        if function.locals or any(call.callee == STACK for call in calls):
            builder.invoke(address_of("pop"), locals)
        builder.put(Word.STACK, stack)
        builder.put(Word.FUEL, builder.load(self._fuel))
        builder.ret(i64(1))

    def body(self) -> None:
        self.push_locals()
        self.begin_segment(self.plan.outline.segments[0])
        self.block(self.plan.kernel.body)

    def push_locals(self) -> None:
        for local in self.unit.function.locals:
            self.emitter.assign(local.pointer, self._push(local, i64(local.size)))

    def copies(self) -> Any:
        """The number of threads for which the code at this point runs."""
        return i64(1)

    def has_teams(self, loop: While) -> bool:
        return any(map(self._reach.has_teams, walk.calls(loop.body)))

    def _receive(self, variable: Var, word: int, taint: Callable[[], Any]) -> None:
        self.emitter.assign(variable, self.builder.get(word, llvm_type(variable.type)))
        self.emitter.set_taint(variable, taint)

    def _enter_call(self, stack: Any) -> None:
        """Recursion takes stack and fuel."""
        builder, position = self.builder, self.unit.function.position
        builder.put(Word.STACK, top := builder.add(stack, i64(CALL_BYTES)))
        is_full = builder.test(top, ">", builder.get(Word.STACK_END))
        here = builder.ptrtoint(builder.local(I64), I64)
        is_full = builder.or_(
            is_full, builder.icmp_unsigned("<", here, builder.get(Word.REAL_LIMIT))
        )
        self.emitter.check(is_full, Guard(GuardKind.STACK, position, self.unit.function.name))
        cost = budget.operations(self.plan.kernel.body) + budget.CALL_OPERATIONS
        builder.store(fuel := builder.sub(builder.load(self._fuel), i64(cost)), self._fuel)
        subject = -len(self.catalog.units)  # the unit that is being compiled is the last
        self.if_out_of_fuel(builder.test(fuel, "<", 0), lambda: self.request(Event.FUEL, subject))

    def _push(self, local: Local, size: Any) -> Any:
        self.catalog.locals.append(local)
        pointer = self.builder.invoke(
            address_of("push"), size, local.align, len(self.catalog.locals)
        )
        self.emitter.go_on_if(pointer)
        if local.is_unset:
            self.builder.invoke(address_of("leave_unset"), pointer)
        return pointer

    def statement(self, statement: Statement) -> None:
        builder, emitter = self.builder, self.emitter
        emitter.forget_taint()
        if isinstance(statement, Assign) and statement.target.name.startswith(UNSET_READ):
            name = statement.target.name.removeprefix(UNSET_READ).partition("#")[0]
            guard = Guard(GuardKind.UNSET_READ, statement.position, unset_reads.message(name))
            emitter.warn(emitter.value(statement.value), guard)
        elif isinstance(statement, Scope) and statement.kind in (*walk.SYNCHRONISING, "combine"):
            self.guarded(statement)
        elif emitter.region:
            super().statement(statement)
        elif isinstance(statement, Assign):
            value, taint = emitter.traced(statement.value)
            emitter.assign(statement.target, value)
            emitter.set_taint(statement.target, lambda: taint)
        elif isinstance(statement, If) and statement.position == DERIVED:
            self.branch(statement, builder.or_(*emitter.traced(statement.condition)))  # in doubt
        elif isinstance(statement, If):
            guard = Guard(GuardKind.UNKNOWN, statement.position, "This branch")
            self.branch(statement, emitter.known(statement.condition, guard))
        elif isinstance(statement, Loop | While):
            self.nest(statement)
        elif isinstance(statement, Call):
            self._call(statement)
        else:
            super().statement(statement)

    def _call(self, call: Call) -> None:
        builder, callee = self.builder, call.callee
        if callee in (LOCK, UNLOCK, NEW_LOCK, POLL, MARK):
            self.synchronise(call)
        elif callee == FINAL:
            builder.put(Word.FINAL, 1)
        elif callee == STACK:
            self._variable_array(call)
            return
        elif callee == BARRIER:
            self.mark(Mark.GROUP_END)
            with builder.if_then(builder.is_set(builder.get(Word.SHARING))):
                self.ask_for(call)
        elif callee == TASKWAIT:
            self._taskwait(call)
        elif isinstance(callee, Parallel):
            self._parallel(call, callee)
        elif isinstance(callee, Task) and not self._reach.offloads(callee.body):
            self._task(call, callee)
        elif isinstance(callee, Var):
            pointer = self.emitter.known(
                callee, Guard(GuardKind.UNKNOWN, call.position, "This call")
            )
            number = builder.sub(pointer, i64(origin(FUNCTION_ROW)))
            is_wild = builder.icmp_unsigned(">=", number, i64(len(self.catalog.symbols)))
            self.emitter.check(is_wild, Guard(GuardKind.NO_FUNCTION, call.position))
            self._enter(call, number, call.arguments, notes_caller=True)
        elif isinstance(callee, str) and callee in self._image.functions:
            is_library = self._image.functions[callee].position.file == LIBRARY_FILE
            self._enter(call, i64(self.catalog.symbols[callee]), call.arguments, is_library)
        else:
            self.ask_for(call)
        if call.result:
            self._receive(
                call.result, Word.RESULT, lambda: builder.is_set(builder.get(Word.RESULT_UNKNOWN))
            )

    def _enter(
        self, call: Call, number: Any, arguments: Sequence[Expr], notes_caller: bool = False
    ) -> None:
        builder = self.builder
        self.pass_arguments(call, arguments)
        if notes_caller and call.position.file != LIBRARY_FILE:
            builder.put(Word.CALLER, self.number_of(call))
        with builder.if_then(
            builder.test(builder.read(builder.get(Word.CODE), number), "==", 0), False
        ):
            self.request(Event.COMPILE, self.number_of(call), number)
        before = self.spent()
        self.with_fuel(lambda: builder.invoke(builder.read(builder.get(Word.CODE), number)))
        is_direct = not isinstance(call.callee, Var)
        words = np.zeros((1 if is_direct else len(self.catalog.symbols), 2), np.int64)
        self.catalog.call_counts.append(CallCounts(self.plan, call, words))
        row = builder.add(
            i64(words.ctypes.data), i64(0) if is_direct else builder.mul(number, i64(16))
        )
        builder.bump(row, 0, self.copies())
        builder.bump(row, 1, builder.sub(self.spent(), before))

    def _variable_array(self, call: Call) -> None:
        """The locals from this one's last on have gone out of scope."""
        assert call.result
        builder, guard = (
            self.builder,
            Guard(GuardKind.UNKNOWN, call.position, "This array's length"),
        )
        size, mark = self.emitter.known(call.arguments[0], guard), builder.local(I64)
        with builder.if_then(builder.test(builder.load(mark), "==", 0)):
            builder.store(builder.add(builder.get(Word.LOCALS), i64(1)), mark)
        builder.invoke(address_of("pop"), builder.sub(builder.load(mark), i64(1)))
        local = Local(
            call.result, str(call.result).removeprefix("&"), 0, _ARRAY_ALIGN, call.position, True
        )
        self.emitter.assign(call.result, self._push(local, size))

    def _parallel(self, call: Call, parallel: Parallel) -> None:
        """Inside another team it has one thread, unless nesting is on."""
        builder = self.builder
        with builder.if_else(builder.is_set(builder.get(Word.MAY_FORK))) as (forked, nested):
            with forked:
                self.ask_for(call)
            with nested:
                alone = {Word.THREAD: 0, Word.THREADS: 1, Word.SHARING: 0}
                saved = {word: builder.get(word) for word in (*alone, *_OF_A_TASK, Word.ALONE)}
                for word, value in alone.items():
                    builder.put(word, value)
                builder.bump(builder.state, Word.ALONE, 1)
                self.mark(Mark.GROUP)
                self._enter(call, i64(self.catalog.symbols[parallel.body]), call.arguments[1:])
                self.mark(Mark.GROUP_END)
                for word, value in saved.items():
                    builder.put(word, value)

    def _task(self, call: Call, task: Task) -> None:
        builder = self.builder
        is_included = builder.is_set(builder.get(Word.FINAL))
        deferred = builder.select(is_included, i64(0), builder.get(Word.IN_TEAM))
        deferred = i64(1) if task.cilk else deferred if task.is_deferred else i64(0)
        saved = {word: builder.get(word) for word in (*_OF_A_TASK, Word.THREAD)}
        made = builder.add(builder.bump(builder.state, Word.TASKS, deferred), saved[Word.THREAD])
        taker = builder.urem(made, builder.get(Word.THREADS))
        builder.put(
            Word.THREAD, builder.select(builder.is_set(deferred), taker, saved[Word.THREAD])
        )
        start, longest = self.span(), builder.get(Word.LONGEST)
        early = builder.minimum(builder.sub(start, builder.get(Word.TASK_START)), i64(0))
        builder.bump(builder.state, Word.SAVED, early)
        builder.put(Word.TASK_START, 0)
        builder.put(Word.LONGEST, 0)
        builder.bump(builder.state, Word.TASK_DEPTH, 1)
        self._enter(call, i64(self.catalog.symbols[task.body]), call.arguments)
        builder.bump(builder.state, Word.TASK_DEPTH, -1)
        self.mark(Mark.TASK_END)
        builder.put(Word.TASK_END, end := self.span())
        builder.put(
            Word.LONGEST, builder.maximum(builder.maximum(end, builder.get(Word.LONGEST)), longest)
        )
        builder.bump(builder.state, Word.SAVED, builder.sub(end, start))
        for word, value in saved.items():
            builder.put(word, value)
        if not task.cilk:
            with builder.if_then(builder.not_(builder.is_set(deferred))):
                self._join(Mark.JOIN)

    def _join(self, kind: Mark) -> None:
        builder = self.builder
        end = builder.get(Word.TASK_END if kind is Mark.JOIN else Word.LONGEST)
        builder.bump(
            builder.state, Word.SAVED, builder.minimum(builder.sub(self.span(), end), i64(0))
        )
        self.mark(kind)

    def _taskwait(self, call: Call) -> None:
        builder, (kind,) = self.builder, call.arguments
        assert isinstance(kind, Const)
        self._join(Mark(int(kind.value)))
        with builder.if_then(builder.is_set(builder.get(Word.CHILDREN))):
            self.ask_for(call)
