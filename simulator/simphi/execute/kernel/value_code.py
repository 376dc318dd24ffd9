"""Emits the code that computes a kernel's values as its threads and lanes would.

A parallel loop runs chunk by chunk. Each chunk starts its reductions afresh and is then combined
with the total, so sums round as partial sums do. Accesses that analysis could not prove free of
races are watched (see `race_stamps`).
"""

from typing import Any

from simphi.cost.plan import Plan
from simphi.execute.codegen.emitter import Emitter
from simphi.execute.codegen.statements import Statements
from simphi.execute.codegen.vector import combine
from simphi.execute.kernel.race_stamps import RaceStamps
from simphi.ir import walk
from simphi.ir.nodes import Assign, Loop, Statement


class ValueCode(Statements):
    """Emits a plan in full, with its parallel loops cut into chunks."""

    def __init__(self, plan: Plan, emitter: Emitter, hook: Any) -> None:
        super().__init__(plan, emitter, hook)
        self._watch: RaceStamps | None = None  # inside a parallel loop
        emitter.observe = self.observe

    def loop(self, loop: Loop) -> None:
        if loop not in self.plan.parallels:
            super().loop(loop)
            return
        emitter, parallel = self.emitter, self.plan.parallels[loop]
        watch = self._watch = RaceStamps(emitter, loop, parallel.conflicts)
        reductions, run = parallel.scalars.reductions, self.runner(loop)

        def run_chunk(first: Any, stop: Any, _: Any) -> None:
            watch.begin_chunk()
            totals = [emitter.value(reduction.variable) for reduction in reductions]
            for reduction in reductions:
                emitter.assign(reduction.variable, emitter.value(reduction.start))
            run(first, stop)
            for reduction, total in zip(reductions, totals, strict=True):
                partial = emitter.value(reduction.variable)
                emitter.assign(reduction.variable, combine(emitter, reduction, total, partial))

        self.in_chunks(loop, emitter.value(loop.trips), run_chunk)
        self._watch = None

    def statement(self, statement: Statement) -> None:
        watch = self._watch
        if watch is None or watch.loop in self.plan.vectors:  # each lane has scalars of its own
            super().statement(statement)
            return
        watched, iteration = watch.conflicts.watched_scalars, self.iteration_of[watch.loop]
        for variable in sorted(watched & walk.reads(statement), key=repr):
            watch.scalar(variable, statement, iteration, writes=False)
        super().statement(statement)
        if isinstance(statement, Assign) and statement.target in watched:
            watch.scalar(statement.target, statement, iteration, writes=True)

    def observe(self, access: walk.Access, pointers: Any) -> None:
        """Called with the pointers of each access, to stamp those that may race."""
        if (watch := self._watch) and access.site in watch.conflicts.watched:
            lanes = self.emitter.lanes if watch.loop in self.plan.vectors else None
            iterations = lanes.iterations if lanes else self.iteration_of[watch.loop]
            watch.element(access, pointers, iterations)
