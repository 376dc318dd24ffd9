"""Emits the code that tells each lane of a vector what the lanes before it will do.

Some loops vectorize only if a lane knows what the lanes before it will do: what they leave in a
scalar, whether one exits, or whether two update the same element. A probe, the slice of the body
that decides this, runs ahead of the pass on copies of the variables.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import Any

from llvmlite import ir

from simphi.execute.codegen.arithmetic import constant, llvm_type
from simphi.execute.codegen.emitter import Emitter, VectorState
from simphi.execute.codegen.instructions import BIT, I64, i64
from simphi.execute.codegen.protocol import Guard, GuardKind
from simphi.ir import walk
from simphi.ir.nodes import Block, Var
from simphi.vectorize.analysis.carries import Carry, term
from simphi.vectorize.analysis.lookahead_slices import Probe
from simphi.vectorize.analysis.promises import Promise


class AcrossLanes:
    """Emits this code for the current pass. `plain` emits a block uncounted and unwatched."""

    def __init__(
        self, emitter: Emitter, lanes: VectorState, plain: Callable[[Block], None]
    ) -> None:
        self._emitter, self._builder, self._lanes, self._plain = (
            emitter,
            emitter.builder,
            lanes,
            plain,
        )
        self._numbers = emitter.builder.lane_numbers(lanes.count)
        self._before_carry: dict[Var, Any] = {}

    def _run(self, probe: Probe) -> tuple[Any, Any]:
        """Runs a probe, and returns its results and the mask of the lanes that have one."""
        builder, emitter, lanes = self._builder, self._emitter, self._lanes
        result = probe.result
        own = {
            v: builder.local(llvm_type(v.type, lanes.count))
            for v in sorted(walk.assigned(probe.block) | {result}, key=repr)
        }
        for variable in sorted(own.keys() & lanes.variables.keys() & probe.inputs, key=repr):
            builder.store(builder.load(lanes.variables[variable]), own[variable])
        zero = constant(llvm_type(result.type, lanes.count), -0.0 if result.type.is_float else 0)
        builder.store(zero, own[result])
        stamps = builder.holding(ir.Constant(ir.VectorType(I64, lanes.count), None))
        with emitter.outside_lanes():
            emitter.lanes = replace(
                lanes,
                mask=builder.holding(builder.load(lanes.mask)),
                variables=lanes.variables | own,
                last_set={result: stamps},
                blended=frozenset(own),
                touched={},
            )
            self._plain(probe.block)
        is_set = builder.icmp_signed("!=", *builder.alike(builder.load(stamps), i64(0)))
        return builder.load(own[result]), is_set

    def _following(self, comparison: str, lane: Any) -> Any:
        return self._builder.icmp_signed(comparison, *self._builder.alike(self._numbers, lane))

    def carry(self, carry: Carry) -> None:
        """Gives each lane the value that the lanes before it leave."""
        builder, emitter, variable = self._builder, self._emitter, carry.variable
        terms, is_set = self._run(carry.probe)
        home, running = self._lanes.variables[variable], self._lanes.running[variable]
        starts, value = builder.load(home), builder.load(running)
        self._before_carry[variable] = starts
        with emitter.outside_lanes():
            for lane in map(i64, range(self._lanes.count)):
                starts = builder.insert_element(starts, value, lane)
                emitter.bound |= {variable: value, term(variable): builder.lane(terms, lane)}
                value = builder.select(
                    builder.lane(is_set, lane), emitter.value(carry.following), value
                )
        del emitter.bound[variable]
        builder.store(value, running)
        builder.store(builder.select(emitter.mask, starts, builder.load(home)), home)

    def until_exit(self, probe: Probe) -> Any:
        """The active lanes up to the first that leaves the loop.

        The others get back what `carry` replaced, since one of them may hold a last value.
        """
        builder = self._builder
        first = builder.first_lane(self._run(probe)[1])
        mask = builder.and_(self._emitter.mask, self._following("<=", first))
        while self._before_carry:
            variable, before = self._before_carry.popitem()
            home = self._lanes.variables[variable]
            builder.store(builder.select(mask, builder.load(home), before), home)
        return mask

    def in_rounds(self, keys: tuple[Probe, ...], body: Callable[[Any], None]) -> None:
        """Runs `body` under one mask after another, so that no two lanes of a round share a key.

        A round ends before the first lane whose key an earlier lane of that round has.
        """
        builder, found = self._builder, [self._run(key) for key in keys]
        waiting = builder.holding(self._emitter.mask)
        with builder.repeat() as end:
            mask = builder.load(waiting)
            builder.leave_unless(builder.any(mask), end)
            used = [(pointers, builder.and_(is_set, mask)) for pointers, is_set in found]
            clash = builder.first_lane(reduce(builder.or_, (self._meeting(x, x) for x in used)))
            builder.store(builder.and_(mask, self._following(">=", clash)), waiting)
            body(builder.and_(mask, self._following("<", clash)))

    def _meeting(self, earlier: tuple[Any, Any], later: tuple[Any, Any]) -> Any:
        """The lanes of `later` that use the same pointer as a lower lane of `earlier`.

        Each of the two is a vector of pointers with its mask.
        """
        builder = self._builder
        met = builder.holding(ir.Constant(ir.VectorType(BIT, self._lanes.count), None))
        with builder.each_lane(earlier[1]) as lane:
            same = builder.icmp_signed(
                "==", *builder.alike(later[0], builder.lane(earlier[0], lane))
            )
            builder.store(
                builder.or_(builder.load(met), builder.and_(same, self._following(">", lane))), met
            )
        return builder.and_(builder.load(met), later[1])

    def watch(self, promises: tuple[Promise, ...]) -> None:
        """Reports the directives' promises of independence that this pass has broken."""
        touched = self._lanes.touched
        for promise in promises:
            source, sink = promise.dependence.source.access, promise.dependence.sink.access
            if not {source.site, sink.site} <= touched.keys():  # this code leaves one of them out
                continue
            broken = self._builder.any(self._meeting(touched[source.site], touched[sink.site]))
            with self._emitter.outside_lanes():
                guard = Guard(
                    GuardKind.FALSE_PROMISE, promise.position or sink.position, str(promise)
                )
                self._emitter.check(broken, guard, stops=False)
