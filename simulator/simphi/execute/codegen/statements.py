"""Emits control flow: as branches in scalar code, and as masks in lanes.

In lanes both arms of a branch run, each under the mask of the lanes that take it. An exit switches
its lanes off until the end of their scope, and an inner loop runs until its last lane is done.
Every iteration spends fuel, and calls the hook when that runs out, so that Python can stop an
endless loop or heed Ctrl-C.
"""

from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager
from dataclasses import replace
from functools import reduce
from itertools import groupby
from typing import Any

from llvmlite import ir

from simphi.cost.plan import Plan
from simphi.execute.budget import operations
from simphi.execute.codegen import twister
from simphi.execute.codegen.emitter import Emitter, VectorState
from simphi.execute.codegen.instructions import BIT, I64, i64
from simphi.execute.codegen.protocol import FUEL_REFILL, Entry, HookEvent, StateWord
from simphi.execute.codegen.recorder import Recorder
from simphi.execute.codegen.vector import VectorCode
from simphi.ir import flow, walk
from simphi.ir.nodes import Assign, Block, Exit, If, Loop, Op, Scope, Statement, Store, While
from simphi.ir.operators import DRAWS
from simphi.ir.outline import AnyLoop, Segment
from simphi.trace.counts import Tally
from simphi.vectorize.analysis.ordering import StatementOrder

Run = Callable[[Any, Any], None]  # emits a loop's iterations from a first one up to a stop


class Statements:
    """Emits a plan as it stands. Subclasses add what values, or counts, need beyond that."""

    def __init__(self, plan: Plan, emitter: Emitter, hook: Any) -> None:
        self.plan, self.emitter, self.builder = plan, emitter, emitter.builder
        self.loops = list(plan.outline.body)  # by number
        self.iteration_of: dict[Loop, Any] = {}  # the current one, in each scalar loop
        self.vector_code = VectorCode
        self.recorder: Recorder | None = None
        self._hook = hook
        self._fuel = self.builder.holding(self.builder.read(emitter.state, StateWord.FUEL))
        self._exits: dict[int, Any] = {}  # the block after a scope, or the lanes that have left it

    def begin_segment(self, segment: Segment) -> None:
        """Called where each segment starts."""

    def iteration_begins(self, loop: Loop, iteration: Any, stop: Any) -> None:
        """Called where each iteration of a scalar loop starts."""

    def amounts(self) -> dict[Tally, Any]:
        """What the segment that starts here adds to its tallies."""
        builder, lanes = self.builder, self.emitter.lanes
        if not lanes:
            return {Tally.SCALAR: i64(1)}
        active = builder.population(self.emitter.mask)
        return {
            Tally.PASSES: builder.select(lanes.wide, i64(1), i64(0)),
            Tally.LANES: builder.select(lanes.wide, active, i64(0)),
            Tally.SCALAR: builder.select(lanes.wide, i64(0), active),
        }

    def ask(self, event: HookEvent, loop: AnyLoop | None, value: Any = 0) -> None:
        """Calls the hook, and returns from the kernel unless it says to go on."""
        builder, state = self.builder, self.emitter.state
        request = {
            StateWord.EVENT: event,
            StateWord.SUBJECT: self.loops.index(loop) if loop else 0,
            StateWord.VALUE: value,
            StateWord.FUEL: builder.load(self._fuel),
            StateWord.GO: 0,
        }
        for slot, content in request.items():
            builder.write(state, slot, content)
        builder.call(self._hook, [])
        with builder.if_then(
            builder.icmp_signed("==", builder.read(state, StateWord.GO), i64(0)), False
        ):
            builder.ret_void()
        builder.store(builder.read(state, StateWord.FUEL), self._fuel)

    def block(self, block: Block) -> None:
        """Emits statements in order, announcing each segment that starts among them."""
        for statement in block:
            if statement in self.plan.outline.openers:
                self.begin_segment(self.plan.outline.segment[statement])
            if self.recorder:
                self.recorder.statement(statement)
            if (lanes := self.emitter.lanes) and statement in lanes.serial:
                self._lane_by_lane(lanes, (statement,))
            elif self.recorder and isinstance(statement, Loop | While):
                with self.before_exits(statement, leave := self.recorder.enter(statement)):
                    self.statement(statement)
                leave()
            else:
                self.statement(statement)

    @contextmanager
    def before_exits(self, loop: AnyLoop, action: Callable[[], None]) -> Iterator[None]:
        """Emits an action on each jump out of the loop. In lanes there are none."""
        ways = () if self.emitter.lanes else walk.escapes((loop,))
        targets = {way.label: self._exits[way.label] for way in ways}
        resume = self.builder.block
        for label, target in targets.items():
            self._exits[label] = self.builder.append_basic_block("leaving")
            self.builder.position_at_end(self._exits[label])
            action()
            self.builder.branch(target)
        self.builder.position_at_end(resume)
        yield
        self._exits |= targets

    def needs(self, places: Set[flow.Place]) -> bool:
        """Whether this code computes the values of one of these."""
        return True

    def plain(self, block: Block) -> None:
        """Emits code that is no part of the simulated program."""
        Statements(self.plan, self.emitter, self._hook).block(block)

    def statement(self, statement: Statement) -> None:
        """Emits one statement. Subclasses override it to skip or to watch some."""
        emitter = self.emitter
        match statement:
            case Assign() if effect := walk.effect(statement):
                emitter.assign(statement.target, self._effect(effect))
            case Assign():
                emitter.assign(statement.target, emitter.value(statement.value))
            case Store():
                emitter.store(statement)
            case If() if emitter.lanes:
                self._masked_if(statement)
            case If():
                self.branch(statement, emitter.value(statement.condition))
            case Scope():
                (self._masked_scope if emitter.lanes else self._scope)(statement)
            case Exit():
                self._exit(statement)
            case Loop() if emitter.lanes:
                self._masked_loop(statement)
            case Loop():
                self.loop(statement)
            case While():
                self.while_loop(statement)

    def _effect(self, call: Op) -> Any:
        builder, emitter = self.builder, self.emitter
        first, *others = map(emitter.value, call.operands)
        if call.operator in DRAWS:
            generators = builder.read(emitter.state, StateWord.GENERATORS)
            return twister.apply(builder, call.operator, generators, first, *others)
        room = builder.sub(emitter.entry(first, Entry.HIGH), first)
        with builder.if_then(builder.icmp_unsigned(">", others[0], room), likely=False):
            builder.write(emitter.state, StateWord.LIMIT, first)
            self.ask(HookEvent.GROW, None, others[0])
        return first

    def cost(self, loop: AnyLoop, lanes: int) -> int:
        """The fuel that one pass through the loop's body spends."""
        return operations(loop.body, lanes)

    def if_out_of_fuel(self, is_out: Any, refuel: Callable[[], object]) -> None:
        with self.builder.if_then(is_out, likely=False):
            refuel()

    def refuel(self, loop: AnyLoop) -> None:
        self.ask(HookEvent.FUEL, loop)

    def iteration(self, loop: AnyLoop) -> None:
        """One run of a loop's body, and the fuel for it."""
        builder, lanes = self.builder, self.emitter.lanes
        cost = self.cost(loop, lanes.count if lanes else 1)
        fuel = builder.sub(builder.load(self._fuel), i64(min(cost, FUEL_REFILL)))
        builder.store(fuel, self._fuel)
        self.if_out_of_fuel(builder.icmp_signed("<", fuel, i64(0)), lambda: self.refuel(loop))
        self.begin_segment(self.plan.outline.body[loop])
        if self.recorder:
            self.recorder.iteration(loop)
        if lanes and lanes.order:
            self._in_order(lanes, lanes.order)
        else:
            self.block(loop.body)

    def loop(self, loop: Loop) -> None:
        self.runner(loop)(i64(0), self.emitter.value(loop.trips))

    def runner(self, loop: Loop, peels: bool = True, one_lane: bool = False) -> Run:
        """A function that emits a range of the loop's iterations, in lanes if the plan says so."""
        if loop in self.plan.vectors:
            vector = self.plan.vectors[loop]
            code = self.vector_code(self, loop, vector, one_lane)
            return lambda first, stop: code.run(first, stop, peels)

        def run(first: Any, stop: Any) -> None:
            stop = self.recorder.stop(loop, first, stop) if self.recorder else stop
            with self.builder.count(first, stop) as iteration:
                self.iteration_of[loop] = iteration
                self.iteration_begins(loop, iteration, stop)
                self._set_index(loop, iteration)
                self.iteration(loop)

        return run

    def in_chunks(self, loop: AnyLoop, trips: Any, run: Callable[[Any, Any, Any], None]) -> None:
        """Runs the chunks that the hook hands out. `run` also gets a chunk's place in its batch."""
        builder, state = self.builder, self.emitter.state
        self.ask(HookEvent.ENTER, loop, trips)
        with builder.repeat() as end:
            self.ask(HookEvent.NEXT, loop)
            first, size, count = (
                builder.read(state, s) for s in (StateWord.FIRST, StateWord.SIZE, StateWord.COUNT)
            )
            builder.leave_unless(builder.icmp_signed(">", count, i64(0)), end)
            with builder.count(i64(0), count) as chunk:
                start = builder.add(first, builder.mul(chunk, size))
                run(start, builder.minimum(builder.add(start, size), trips), chunk)

    def _set_index(self, loop: Loop, iteration: Any) -> None:
        builder, emitter = self.builder, self.emitter
        start, step, iteration = builder.alike(
            *map(emitter.value, (loop.start, loop.step)), iteration
        )
        emitter.assign(loop.index, builder.add(start, builder.mul(step, iteration)))

    def while_loop(self, loop: While) -> None:
        builder, state = self.builder, self.emitter.state
        begun = builder.read(state, StateWord.BEGUN)
        builder.write(begun, self.loops.index(loop), builder.read(state, StateWord.SPENT))
        with builder.repeat() as end:
            if self.emitter.lanes:
                builder.leave_unless(builder.any(self.emitter.mask), end)
            self.iteration(loop)

    def branch(self, branch: If, condition: Any) -> None:
        with self.builder.if_else(condition) as arms:
            for arm, block in zip(arms, walk.blocks(branch), strict=True):
                with arm:
                    self.block(block)

    def _scope(self, scope: Scope) -> None:
        after = self._exits[scope.label] = self.builder.append_basic_block("after")
        self.block(scope.body)
        self.builder.branch(after)
        self.builder.position_at_end(after)

    def _exit(self, exit: Exit) -> None:
        builder, target, mask = self.builder, self._exits[exit.label], self.emitter.mask
        if mask is None:
            builder.branch(target)
            builder.position_at_end(builder.append_basic_block("unreachable"))
        else:
            builder.store(builder.or_(builder.load(target), mask), target)
            self._set_mask(ir.Constant(mask.type, None))

    def _set_mask(self, mask: Any) -> None:
        assert self.emitter.lanes
        self.builder.store(mask, self.emitter.lanes.mask)

    def _masked_if(self, branch: If) -> None:
        builder, emitter = self.builder, self.emitter
        before, condition = builder.alike(emitter.mask, emitter.value(branch.condition))
        self._set_mask(builder.and_(before, condition))
        self.block(branch.then)
        after_then = emitter.mask
        self._set_mask(builder.and_(before, builder.not_(condition)))
        self.block(branch.otherwise)
        self._set_mask(builder.or_(after_then, emitter.mask) if walk.escapes((branch,)) else before)

    def _masked_scope(self, scope: Scope) -> None:
        builder, before = self.builder, self.emitter.mask
        assert before is not None
        left = self._exits[scope.label] = builder.holding(ir.Constant(before.type, None))
        self.block(scope.body)
        self._set_mask(builder.or_(builder.load(left), self.emitter.mask))

    def _in_order(self, lanes: VectorState, order: StatementOrder) -> None:
        """Emits a vector loop's body in the order that the plan chose, each step under its mask."""
        builder, emitter = self.builder, self.emitter
        whole, conditions = emitter.mask, dict[If, Any]()
        for is_serial, steps in groupby(order.steps, lambda step: step.statement in order.serial):
            if is_serial:
                self._set_mask(whole)
                self._lane_by_lane(lanes, tuple(step.statement for step in steps))
                continue
            for step in steps:
                arms = (
                    conditions[x] if holds else builder.not_(conditions[x])
                    for x, holds in step.guards
                )
                self._set_mask(reduce(builder.and_, arms, whole))
                if step.load and self.needs(step.load.address.allocations):
                    lanes.loaded[step.load.site] = emitter.value(step.load)
                elif step.is_test and isinstance(branch := step.statement, If):
                    if branch in self.plan.outline.openers:
                        self.begin_segment(self.plan.outline.segment[branch])
                    conditions[branch] = builder.splat(emitter.value(branch.condition), lanes.count)
                self.block(step.block)
        lanes.loaded.clear()

    def _lane_by_lane(self, lanes: VectorState, block: Block) -> None:
        """Emits a block for one active lane at a time, and counts it as scalar code."""
        builder, emitter, mask = self.builder, self.emitter, self.emitter.mask
        passed = [
            (lanes.variables[v], x)
            for v, x in lanes.running.items()
            if v in lanes.passed & walk.assigned(block)
        ]
        with builder.each_lane(mask) as lane:
            only = builder.icmp_signed(
                "==", *builder.alike(builder.lane_numbers(lanes.count), lane)
            )
            emitter.lanes = replace(
                lanes, mask=builder.holding(only), wide=BIT(0), serial=frozenset(), order=None,
                blended=frozenset(lanes.variables),
            )  # fmt: skip
            for home, running in passed:
                builder.store(
                    builder.insert_element(builder.load(home), builder.load(running), lane), home
                )
            for statement in block:
                self.statement(statement)
            for home, running in passed:
                builder.store(builder.lane(builder.load(home), lane), running)
        emitter.lanes = lanes

    @contextmanager
    def catching_exits(self, loop: Loop, lanes: int) -> Iterator[list[Any]]:
        """Within it, an exit from the loop only marks its lanes; afterwards the jump is taken.

        It yields a mask variable for each way out.
        """
        builder, none = self.builder, ir.Constant(ir.VectorType(BIT, lanes), None)
        targets = {way.label: self._exits[way.label] for way in walk.escapes(loop.body)}
        taken = {label: builder.holding(none) for label in targets}
        self._exits |= taken
        yield list(taken.values())
        self._exits |= targets
        for label, target in targets.items():
            builder.leave_unless(builder.not_(builder.any(builder.load(taken[label]))), target)

    def _masked_loop(self, loop: Loop) -> None:
        """An inner loop that each lane runs for its own number of trips."""
        builder, emitter = self.builder, self.emitter
        before, trips = builder.alike(emitter.mask, emitter.value(loop.trips))
        finished = builder.holding(ir.Constant(before.type, None))
        counter = builder.holding(ir.Constant(I64, 0))
        with builder.repeat() as end:
            iteration, mask = builder.load(counter), emitter.mask
            more = builder.icmp_signed("<", *builder.alike(iteration, trips))
            done = builder.and_(mask, builder.not_(more))
            builder.store(builder.or_(builder.load(finished), done), finished)
            self._set_mask(builder.and_(mask, more))
            builder.leave_unless(builder.any(emitter.mask), end)
            self._set_index(loop, iteration)
            self.iteration(loop)
            builder.store(builder.add(iteration, i64(1)), counter)
        self._set_mask(builder.load(finished))
