"""The generated code by which threads synchronise, and by which they make calls of the hook."""

from collections.abc import Sequence
from typing import Any

from simphi.execute.codegen.instructions import I64, i64
from simphi.execute.codegen.protocol import Guard, GuardKind
from simphi.execute.program.protocol import (
    FIRST_LOCK_BIT,
    LOCK_BITS,
    MOST_LOCKS,
    Event,
    RowPool,
    Word,
)
from simphi.execute.program.support import address_of
from simphi.execute.program.time_loop_code import TimeLoopCode
from simphi.ir.constructs import CRITICAL_LOCKS, LOCK, MARK, NEW_LOCK, UNLOCK, Offload
from simphi.ir.nodes import Call, Const, Expr, Scope
from simphi.ir.program import LIBRARY_FILE


class SynchronisingCode(TimeLoopCode):
    def number_of(self, call: Call) -> int:
        self.catalog.calls.append(call)
        return len(self.catalog.calls) - 1

    def pass_arguments(self, call: Call, arguments: Sequence[Expr]) -> None:
        builder, unknown = self.builder, i64(0)
        for k, argument in enumerate(arguments):
            if isinstance(call.callee, Offload):
                guard = Guard(GuardKind.UNKNOWN, call.position, "This offload")
                value = self.emitter.known(argument, guard)
            else:
                value, taint = self.emitter.traced(argument)
                unknown = builder.or_(unknown, builder.select(taint, i64(1 << k), i64(0)))
            builder.put(Word.ARGUMENTS + k, value)
        builder.put(Word.UNKNOWN, unknown)

    def ask_for(self, call: Call) -> None:
        self.pass_arguments(call, call.arguments)
        self.request(Event.CALL, self.number_of(call))

    def span(self) -> Any:
        """The operations on the longest path to here."""
        return self.builder.sub(self.spent(), self.builder.get(Word.SAVED))

    def mark(self, kind: Any) -> None:
        self.builder.invoke(address_of("mark"), kind, 0)

    def _give_way(self, call: Call) -> None:
        """The threads of a team share a region's record, so none can stop inside one."""
        builder = self.builder
        if not self.emitter.region:
            is_over = builder.test(self.span(), ">", builder.get(Word.TURN_ENDS))
            with builder.if_then(is_over, likely=False):
                self.request(Event.TURN, self.number_of(call))

    def guarded(self, scope: Scope) -> None:
        """A thread gives way before it looks at what others do, and after it has changed that."""
        builder, turn = self.builder, Call("", (), None, scope.position)
        takes_turns = scope.kind != "combine" and not scope.lock.endswith("()")
        if takes_turns:
            self._give_way(turn)
        if scope.body:
            outer = builder.get(Word.LOCKED)
            builder.put(Word.LOCKED, builder.or_(outer, i64(self._bits(scope))))
            super().statement(scope)
            builder.put(Word.LOCKED, outer)
            if takes_turns:
                self._give_way(turn)

    def _bits(self, scope: Scope) -> int:
        """The runtime's own work is taken to exclude all that is guarded."""
        if scope.kind == "combine":
            return (1 << LOCK_BITS) - 1
        if scope.kind == "atomic" or scope.is_lock_free:
            return 1
        if scope.lock.endswith("()"):
            return 2
        names = self.catalog.critical_names
        names += [scope.lock] * (scope.lock not in names)
        return 4 << names.index(scope.lock) % (FIRST_LOCK_BIT - 2)

    def synchronise(self, call: Call) -> None:
        builder, guard = self.builder, Guard(GuardKind.UNKNOWN, call.position, "This lock")
        if call.callee == NEW_LOCK:
            made = builder.bump(builder.get(Word.POOL), RowPool.LOCKS, 1)
            lock = builder.urem(made, i64(MOST_LOCKS - CRITICAL_LOCKS))
            builder.put(Word.RESULT, builder.add(lock, i64(CRITICAL_LOCKS)))
        elif call.callee == MARK:
            self.mark(self.emitter.value(call.arguments[0]))
        elif call.callee in (LOCK, UNLOCK):
            self._give_way(call)
            given = [self.emitter.known(argument, guard) for argument in call.arguments]
            routine = address_of("acquire" if call.callee == LOCK else "release")
            is_wrapped = call.position.file == LIBRARY_FILE  # as by pthread_mutex_lock()
            number = builder.get(Word.CALLER) if is_wrapped else self.number_of(call)
            answer = self.with_fuel(lambda: builder.invoke(routine, *given, number))
            builder.put(Word.RESULT, builder.sub(answer, I64(1)))
        elif isinstance(call.arguments[0], Const):
            self._give_way(call)
        else:
            self.ask_for(call)
        builder.put(Word.RESULT_UNKNOWN, 0)
