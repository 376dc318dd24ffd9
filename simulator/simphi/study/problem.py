"""A kernel with its arguments at one size, and all that a sweep need work out only once for it."""

from collections.abc import Hashable
from functools import partial
from typing import Any

from simphi.diagnostics import refusal
from simphi.execute import budget
from simphi.execute.binding import bind
from simphi.execute.compiler import Compiled, Compiler
from simphi.execute.memory import Argument, allocations
from simphi.execute.summary import runs
from simphi.machine.schema import Machine
from simphi.study.workload import Workload
from simphi.timing.caches import MissRates
from simphi.timing.call import CallModel
from simphi.timing.exact import exact_rates
from simphi.timing.team import Team
from simphi.vectorize.plan import Simd


class Problem:
    def __init__(self, workload: Workload, params: dict[str, Any], compiler: Compiler) -> None:
        self.workload, self.params, self._compiler = workload, params, compiler
        self._values = workload.arguments(params)
        self._compiled: dict[tuple[Machine, Simd], Compiled] = {}
        self._models: dict[Compiled, CallModel] = {}
        self.checks: dict[Hashable, Any] = {}

    def compiled(self, machine: Machine, simd: Simd) -> Compiled:
        if (machine, simd) not in self._compiled:
            function, arguments = self.workload.function, bind(self._values, self.workload.position)
            self._compiled[machine, simd] = self._compiler.compile(
                function, arguments, machine, simd
            )
        return self._compiled[machine, simd]

    def arguments(self, compiled: Compiled) -> dict[str, Argument]:
        """A fresh copy, whose memory is allocated only if it is used."""
        return compiled.with_constants(bind(self._values, self.workload.position))

    def size(self, compiled: Compiled) -> int:
        return sum(allocation.size for allocation in allocations(self.arguments(compiled)))

    def placed(self, compiled: Compiled, memory: str) -> int:
        """The bytes of the arrays that ask for this memory."""
        return sum(a.size for a in allocations(self.arguments(compiled)) if a.memory == memory)

    def model(self, compiled: Compiled) -> CallModel:
        if compiled not in self._models:
            counts = compiled.count(self.arguments(compiled))
            exact = partial(self._simulate_caches, compiled)
            self._models[compiled] = CallModel(compiled.plan, counts, exact)
        return self._models[compiled]

    def _simulate_caches(
        self, compiled: Compiled, team: Team, streamed: frozenset[int]
    ) -> tuple[MissRates, MissRates]:
        plan, times = compiled.plan, runs(self.model(compiled).counts.total)
        accesses = sum(times[segment.number] for segment in plan.outline.site.values())
        if accesses > budget.EXACT_ACCESSES:
            message = (
                f"A call makes {accesses:,.0f} accesses, and the exact cache model takes at most "
                f"{budget.EXACT_ACCESSES:,}. Make the problem smaller, or remove `cache_model`."
            )
            raise refusal("too-much-work", plan.kernel.position, message)
        return exact_rates(compiled, partial(self.arguments, compiled), team, streamed)
