"""The generated code of a function that one thread can run for its whole team.

Each piece between barriers stands in a loop over the threads. Around a pass of it, the variables
that differ between threads are fetched from, and put back in, that thread's slots. The same code
serves a thread that runs by itself: the loop then has one pass, and no slots.
"""

from collections.abc import Callable, Iterable, Set
from functools import partial
from itertools import accumulate, groupby
from typing import Any

from simphi.execute.codegen.arithmetic import llvm_type
from simphi.execute.codegen.instructions import I32, I64, i64
from simphi.execute.program.function import FunctionCode
from simphi.execute.program.lockstep import Lockstep, slot_words
from simphi.execute.program.protocol import Word
from simphi.ir import flow, walk
from simphi.ir.nodes import Block, Var, While
from simphi.ir.program import THREAD
from simphi.trace.counts import Tally


class LockstepCode(FunctionCode):
    lockstep: Lockstep
    _in_piece = False

    def _members(self) -> Any:
        return self.builder.maximum(self.builder.get(Word.LOCKSTEP), i64(1))

    def copies(self) -> Any:
        return i64(1) if self._in_piece else self._members()

    def amounts(self) -> dict[Tally, Any]:
        return super().amounts() if self._in_piece else {Tally.SCALAR: self._members()}

    def may_skip_steps(self, loop: While) -> bool:
        return not (flow.carried(loop) & self.lockstep.varying)

    def body(self) -> None:
        builder, live = self.builder, self.plan.live
        kept = set().union(*(live.before[x] for x in self.lockstep.roles)) & self.lockstep.varying
        variables = sorted(kept - {THREAD}, key=repr)
        *starts, words = accumulate(map(slot_words, variables), initial=0)
        self._places, self._bytes_each = dict(zip(variables, starts, strict=True)), i64(8 * words)
        size = builder.mul(builder.get(Word.LOCKSTEP), self._bytes_each)
        self._slots = builder.bump(builder.state, Word.SLOTS, size)
        self._for_each(self.push_locals, set(), self._places.keys(), set())
        self.begin_segment(self.plan.outline.segments[0])
        self.block(self.plan.kernel.body)
        builder.put(Word.SLOTS, self._slots)

    def block(self, block: Block) -> None:
        if self._in_piece:
            super().block(block)
            return
        for role, group in groupby(block, self.lockstep.roles.__getitem__):
            statements = tuple(group)
            if role == "control":
                super().block(statements)
            elif role == "each":
                self._piece(statements, partial(super().block, statements))
            else:
                for statement in statements:
                    (self._shared if role == "shared" else self._solo)((statement,))

    def _shared(self, loop: Block) -> None:
        self.builder.put(Word.PLANNED, 0)
        self._piece(loop, partial(super().block, loop))

    def _solo(self, branch: Block) -> None:
        """Its work is that of one thread, and is not spread over the team."""
        builder, (statement,) = self.builder, branch
        if statement in self.plan.outline.openers:
            self.begin_segment(self.plan.outline.segment[statement])
        team = {word: builder.get(word) for word in (Word.TALLIES, Word.FOLLOWER)}
        with builder.if_then(builder.is_set(builder.get(Word.LOCKSTEP))):
            builder.put(Word.TALLIES, builder.get(Word.OWN_TALLIES))
            builder.put(Word.FOLLOWER, builder.get(Word.OWN_FOLLOWER))
        self._piece(branch, partial(self.statement, statement))
        for word, value in team.items():
            builder.put(word, value)

    def _piece(self, block: Block, emit: Callable[[], None]) -> None:
        before, after = self.plan.live.before[block[0]], self.plan.live.after[block[-1]]
        assigned = walk.assigned(block)
        used = assigned.union(*map(walk.reads, walk.statements(block)))
        alike = (assigned & before) - self.lockstep.varying
        self._for_each(emit, used & before, assigned & after, alike)

    def _for_each(
        self, emit: Callable[[], None], fetched: Set[Var], stored: Set[Var], alike: Set[Var]
    ) -> None:
        """Each thread starts from the same values of the variables that are `alike`."""
        builder, emitter = self.builder, self.emitter
        starts = {x: emitter.traced(x) for x in sorted(alike, key=repr)}
        is_team = builder.is_set(builder.get(Word.LOCKSTEP))
        with builder.count(i64(0), self._members()) as thread:
            own = builder.add(self._slots, builder.mul(thread, self._bytes_each))
            with builder.if_then(is_team):
                self._become(thread)
                for variable, (value, taint) in starts.items():
                    emitter.assign(variable, value)
                    emitter.set_taint(variable, lambda: taint)  # noqa: B023
                for variable, place in self._kept(fetched):
                    emitter.assign(variable, builder.read(own, place + 1, llvm_type(variable.type)))
                    is_unknown = builder.is_set(builder.read(own, place))
                    emitter.set_taint(variable, lambda: is_unknown)  # noqa: B023
            self._in_piece = True
            emit()
            self._in_piece = False
            with builder.if_then(is_team):
                for variable, place in self._kept(stored):
                    value, taint = emitter.traced(variable)
                    builder.write(own, place, builder.zext(taint, I64))
                    builder.write(own, place + 1, value)
        with builder.if_then(is_team):
            self._become(i64(0))

    def _kept(self, variables: Iterable[Var]) -> list[tuple[Var, int]]:
        return [(x, place) for x, place in self._places.items() if x in variables]

    def _become(self, thread: Any) -> None:
        builder, quota = self.builder, self.builder.get(Word.QUOTA_EACH)
        words = {Word.THREAD: thread, Word.MEMBER: thread, Word.QUOTA: quota}
        for word, value in (words | {Word.TAIL: builder.lshr(quota, i64(1))}).items():
            builder.put(word, value)
        self.emitter.assign(THREAD, builder.trunc(thread, I32))
