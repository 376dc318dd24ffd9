"""Generates the code by which a loop of time steps reports its progress to the hook.

It does so after 2, 4, 8... steps if it may be too long to run, and after each one if the hook asks.
The hook may answer with a number of steps to leave out.
"""

from typing import Any

from simphi.execute.codegen.instructions import BIT, i64
from simphi.execute.program.protocol import Answer, Event, Word
from simphi.execute.program.regions import RegionCode
from simphi.ir import flow, walk
from simphi.ir.build import op
from simphi.ir.nodes import Assign, Op, While
from simphi.ir.program import MOST_ARGUMENTS
from simphi.ir.types import Type
from simphi.optimize.counted import LoopCounter, counter_of

_FEWEST_STEPS = 16  # that are left


class TimeLoopCode(RegionCode):
    def may_skip_steps(self, loop: While) -> bool:
        return True

    def has_teams(self, loop: While) -> bool:
        raise NotImplementedError

    def while_loop(self, loop: While) -> None:
        builder = self.builder
        counter = None if self.emitter.region or not self.has_teams(loop) else counter_of(loop)
        if not counter:
            super().while_loop(loop)
            return
        subject, steps = self.subject(loop), builder.holding(i64(0))
        is_watched, was_watched = builder.holding(BIT(0)), builder.holding(BIT(0))

        def leave() -> None:
            with builder.if_then(builder.load(was_watched), likely=False):
                self.request(Event.STEP, subject, -1)

        with self.before_exits(loop, leave), builder.repeat():
            done = builder.load(steps)
            builder.store(builder.add(done, i64(1)), steps)
            is_power = builder.not_(builder.is_set(builder.and_(done, builder.sub(done, i64(1)))))
            is_due = builder.and_(is_power, builder.test(done, ">", 1))
            with builder.if_then(builder.or_(is_due, builder.load(is_watched)), likely=False):
                left = self._left(counter)
                with builder.if_then(builder.test(left, ">", _FEWEST_STEPS)):
                    answer = builder.test(self._step(loop, counter, done, left), "==", Answer.OTHER)
                    builder.store(answer, is_watched)
                    builder.store(builder.or_(answer, builder.load(was_watched)), was_watched)
            self.iteration(loop)

    def _left(self, counter: LoopCounter) -> Any:
        wide = (
            Op(Type.I64, "cast", (x,), counter.position) for x in (counter.variable, counter.bound)
        )
        return self.emitter.traced(op("trips", *wide, counter.step))[0]

    def _step(self, loop: While, counter: LoopCounter, done: Any, left: Any) -> Any:
        """The hook gets the steps that are left, or their negative if none may be left out, and
        then the other variables that pass from step to step."""
        builder, emitter, variable = self.builder, self.emitter, counter.variable
        carried = sorted(flow.carried(loop) - {variable}, key=repr)
        readers = [x for x in walk.statements(loop.body[1:]) if variable in walk.reads(x)]
        only_counts = all(isinstance(x, Assign) and x.target == variable for x in readers)
        may_skip = only_counts and len(carried) < MOST_ARGUMENTS and self.may_skip_steps(loop)
        may_skip &= not any(own.type.is_vector for own in carried)
        builder.put(Word.LIMIT, left if may_skip else builder.neg(left))
        for k in range(MOST_ARGUMENTS * may_skip):
            builder.put(Word.ARGUMENTS + k, 0)
        for k, own in enumerate(carried * may_skip):
            with builder.if_then(builder.not_(emitter.taint_of(own))):
                builder.put(Word.ARGUMENTS + k, emitter.traced(own)[0])
        answer = self.request(Event.STEP, self.subject(loop), done)
        value, moved = (
            emitter.traced(variable)[0],
            builder.mul(builder.get(Word.RESULT), i64(counter.step)),
        )
        moved = moved if variable.type.size == 8 else builder.trunc(moved, value.type)
        emitter.assign(variable, builder.add(value, moved))
        return answer
