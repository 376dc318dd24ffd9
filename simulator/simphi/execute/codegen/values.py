"""The code that computes a kernel's values: threads' partial results, and a watch for races."""

from typing import Any

from simphi.execute.codegen.builder import i64
from simphi.execute.codegen.emitter import Emitter
from simphi.execute.codegen.protocol import Entry, Guard, Hazard, Slot
from simphi.execute.codegen.statements import Statements
from simphi.execute.codegen.vector import combine
from simphi.ir import walk
from simphi.ir.nodes import Loop, Store
from simphi.vectorize.plan import Plan


class ValueCode(Statements):
    def __init__(self, plan: Plan, emitter: Emitter, hook: Any) -> None:
        super().__init__(plan, emitter, hook)
        self._parallel: Loop | None = None
        self._watching = self.builder.holding(i64(0))  # the first stamp, or 0 for no watch
        emitter.observe = self.observe

    def loop(self, loop: Loop) -> None:
        if loop not in self.plan.parallels:
            super().loop(loop)
            return
        builder, emitter, parallel = self.builder, self.emitter, self.plan.parallels[loop]
        reductions, run = parallel.scalars.reductions, self.runner(loop)

        def run_chunk(first: Any, stop: Any, _: Any) -> None:
            with emitter.outside_lanes():
                safe = emitter.value(parallel.conflicts.safe_if)
            stamp = builder.read(emitter.state, Slot.STAMP)
            builder.store(builder.select(safe, i64(0), stamp), self._watching)
            totals = [emitter.value(reduction.variable) for reduction in reductions]
            for reduction in reductions:
                emitter.assign(reduction.variable, emitter.value(reduction.start))
            run(first, stop)
            for reduction, total in zip(reductions, totals, strict=True):
                partial = emitter.value(reduction.variable)
                emitter.assign(reduction.variable, combine(emitter, reduction, total, partial))

        self._parallel = loop
        self.in_chunks(loop, emitter.value(loop.trips), run_chunk)
        self._parallel = None

    def element(self, pointer: Any) -> Any:
        """The number of the element that a pointer reaches, in its allocation."""
        offset = self.builder.sub(pointer, self.emitter.entry(pointer, Entry.START))
        return self.builder.lshr(offset, self.emitter.entry(pointer, Entry.SHIFT))

    def observe(self, access: walk.Access, pointers: Any) -> None:
        """Stamps an element with the iteration, and reports another iteration's stamp on it."""
        builder, emitter, loop = self.builder, self.emitter, self._parallel
        if loop is None or access.site not in self.plan.parallels[loop].conflicts.watched:
            return
        first, mask = builder.load(self._watching), emitter.mask
        lanes = emitter.lanes if loop in self.plan.vectors else None
        iterations = lanes.iterations if lanes else self.iteration_of[loop]
        with (
            builder.if_then(builder.icmp_signed("!=", first, i64(0))),
            builder.each_lane(mask) as lane,
            emitter.outside_lanes(),
        ):
            pointer = builder.lane(pointers, lane)
            mine = builder.add(first, builder.lane(iterations, lane))
            element = self.element(pointer)
            stamps = builder.add(
                emitter.entry(pointer, Entry.SHADOW), builder.mul(element, i64(16))
            )
            writer, reader = builder.read(stamps, 0), builder.read(stamps, 1)
            guard = Guard(Hazard.RACE, access.position, access.address.text, access.site)
            for other in (writer, reader) if isinstance(access, Store) else (writer,):
                recent = builder.icmp_signed(">=", other, first)
                clash = builder.and_(recent, builder.icmp_signed("!=", other, mine))
                found = builder.sub(other, first), builder.sub(mine, first)
                emitter.check(clash, guard, *found, stops=False)
            if isinstance(access, Store):
                builder.write(stamps, 0, mine)
            else:  # the first reader stays: it is the one that a later writer may differ from
                recent = builder.icmp_signed(">=", reader, first)
                builder.write(stamps, 1, builder.select(recent, reader, mine))
