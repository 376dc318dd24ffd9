"""Holds a kernel with its arguments at one size, and what a sweep need work out only once."""

from collections import Counter
from collections.abc import Hashable
from functools import partial
from typing import Any

import numpy as np

from simphi.cost.issue import Column
from simphi.cost.plan import Simd
from simphi.execute import summary
from simphi.execute.kernel.compiler import Compiled, Compiler
from simphi.execute.memory.allocation import Argument, allocations
from simphi.execute.memory.binding import bind
from simphi.frontend.signature import THREADS
from simphi.machine.schema import Machine
from simphi.offload.teams import Teams
from simphi.result.builder import Amounts
from simphi.runs.edit import Edit
from simphi.runtime.counted_call import CountedCall
from simphi.scenario.workload import Workload


class Problem:
    """A kernel at one size, compiled and counted once for each machine and SIMD setting."""

    def __init__(
        self, workload: Workload, params: dict[str, Any], compiler: Compiler, edit: Edit
    ) -> None:
        self._edit = edit
        self.workload, self.params, self._compiler = workload, params, compiler
        self._values = workload.arguments(params)
        self.held_bytes = sum(x.nbytes for x in self._values.values() if isinstance(x, np.ndarray))
        self._compiled: dict[tuple[Machine, Simd], Compiled] = {}
        self._counted: dict[Compiled, CountedCall] = {}
        self._amounts: dict[Compiled, Amounts] = {}
        self._by_memory: dict[Compiled, Counter[str | None]] = {}
        self.checks: dict[Hashable, Any] = {}

    def _bound(self) -> dict[str, Argument]:
        return self._edit.arguments(bind(self._values, self.workload.position))

    def compiled(self, machine: Machine, simd: Simd, teams: Teams) -> Compiled:
        if (machine, simd) not in self._compiled:
            function, arguments = self.workload.function, self._bound()
            self._compiled[machine, simd] = self._compiler.compile(
                function, arguments, machine, simd
            )
        return self._compiled[machine, simd].for_threads(lambda: len(teams.team(0).cores))

    @property
    def asks_for_threads(self) -> bool:
        return any(THREADS.name in x.lowered.constants for x in self._compiled.values())

    def arguments(self, compiled: Compiled) -> dict[str, Argument]:
        """A fresh copy, whose memory is allocated only if it is used."""
        return compiled.with_constants(self._bound())

    def size(self, compiled: Compiled) -> int:
        return self._sizes(compiled).total()

    def placed(self, compiled: Compiled, memory: str) -> int:
        """The bytes of the arrays that ask for this memory."""
        return self._sizes(compiled)[memory]

    def _sizes(self, compiled: Compiled) -> Counter[str | None]:
        if compiled not in self._by_memory:
            sizes = self._by_memory[compiled] = Counter()
            for allocation in allocations(self.arguments(compiled)):
                sizes[allocation.memory] += allocation.size
            if compiled.plan.kernel.made:
                sizes[None] += compiled.made_bytes(self.counted(compiled).counts)
        return self._by_memory[compiled]

    def counted(self, compiled: Compiled) -> CountedCall:
        if compiled not in self._counted:
            self._counted[compiled] = CountedCall(compiled, partial(self.arguments, compiled))
        return self._counted[compiled]

    def amounts(self, compiled: Compiled) -> Amounts:
        if compiled not in self._amounts:
            plan, counts = compiled.plan, self.counted(compiled).counts
            flops, size = (
                summary.total(plan, counts.total, x) for x in (Column.FLOPS, Column.BYTES)
            )
            self._amounts[compiled] = Amounts(flops, size, counts.source)
        return self._amounts[compiled]
