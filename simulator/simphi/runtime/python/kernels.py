"""The kernels that a host program calls: compiled, counted, run and checked.

A call runs at once, on a copy of its arrays. What it writes is kept aside until its simulated time
is up, so a host that does not wait finds the old values.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from simphi.cost.issue import Column
from simphi.diagnostics import InputError, Position, refusal
from simphi.execute import budget, summary
from simphi.execute.count.address_bounds import Reach
from simphi.execute.kernel.check import Outputs, ValueComparison, compare_with_numba
from simphi.execute.kernel.compiled_code import KernelCode
from simphi.execute.kernel.compiler import Compiled, Function
from simphi.execute.kernel.surveyor import Surveyor
from simphi.execute.kernel.value_call import ValueCall
from simphi.execute.memory.allocation import (
    UNKNOWN_BYTE,
    Allocation,
    Arguments,
    Window,
    allocations,
    views,
)
from simphi.execute.memory.binding import parameter_values, plain
from simphi.execute.memory.byteset import NOTHING, Bytes, ByteSet, Use
from simphi.ir import walk
from simphi.ir.types import Type, remade
from simphi.machine.schema import Machine
from simphi.offload.journal import Journal
from simphi.offload.teams import Teams
from simphi.runtime.counted_call import CountedCall
from simphi.runtime.python.layout import Area, ArgumentLayout, Homes
from simphi.timing.caveats import caveats
from simphi.timing.team import Team
from simphi.trace.counts import Source
from simphi.trace.records import Place, Record

_CHECK_FLOOR = budget.CHECK_OPERATIONS // 100  # what checking one call is charged at least

Compile = Callable[[Function, Arguments, Machine], Compiled]


@dataclass(frozen=True)
class Effects:
    """What a call has computed, kept aside until its time is up."""

    value: Any
    uses: dict[Allocation, Use]  # of each memory
    results: dict[Allocation, Bytes | int]  # the bytes that it wrote there

    def commit(self) -> None:
        for memory, values in self.results.items():
            self.uses[memory].written.write(memory.data, values)


@dataclass
class KernelTotals:
    flops: int = 0
    bytes: int = 0
    source: Source = "bounds"
    host_only: float | None = 0.0  # seconds, had the host run every call
    asks_for_memory: bool = False  # an array names one
    calls: int = 0
    comparisons: list[ValueComparison] = field(default_factory=list)


class Kernels:
    def __init__(self, compile: Compile, checks: bool, host: Teams, journal: Journal) -> None:
        self._compile, self._host, self._journal = compile, host, journal
        self._check_budget = budget.CHECK_OPERATIONS if checks else 0
        self._models: dict[object, CountedCall] = {}
        self._judged: set[CountedCall] = set()
        self._host_seconds: dict[object, float] = {}
        self.totals = KernelTotals()
        self.surveyor: Surveyor | None = None

    def launch(
        self,
        function: Any,
        arguments: Arguments,
        homes: Homes,
        team: Team,
        threads: int | None,
        position: Position,
    ) -> tuple[Effects, list[Record]]:
        """The effects and the trace of a call by that team, whose size may be `threads`."""
        call = ArgumentLayout(arguments, homes)
        compiled, model = self._count(function, call, team, position)
        plan, totals = compiled.plan, self.totals
        if self.surveyor:
            self.surveyor.record(compiled, compiled.with_constants(call.fresh()[0]), team.cut)
        totals.calls += 1
        totals.asks_for_memory |= any(memory.memory for memory in call.areas)
        totals.flops += summary.total(plan, model.counts.total, Column.FLOPS)
        totals.bytes += summary.total(plan, model.counts.total, Column.BYTES)
        totals.source = max(
            totals.source, model.counts.source, key=("bounds", "executed", "sampled").index
        )
        self._add_host_time(function, call, position)

        if model not in self._judged:
            self._judged.add(model)
            self._journal.report(
                *summary.proved_races(plan, model.counts), *caveats(model.counts, team)
            )
            self._journal.report(*compiled.diagnostics)
        arrays = {x.name: Place(x.memory.plain, x.span.start) for x in call.areas.values()}
        trace = model.trace(team.exact_caches, arrays, threads)
        work = summary.operations(plan, model.counts)
        is_new = walk.returned(plan.kernel.result) & {x.name for x in plan.kernel.made}
        if is_new and team.machine != self._host.machine:
            message = (
                f"{plan.kernel.name} returns a new array, whose way back from the card is not "
                "timed. Pass an array for it to fill, and list that under `out`."
            )
            self._journal.say("warning", "untimed-result", position, message)
        is_large = sum(block.size for block in model.counts.made) > budget.CHECK_BYTES
        if work > budget.CHECK_OPERATIONS or is_large or any(x.hollow for x in call.areas):
            return self._only_timed(compiled, call, position), trace
        return self._computed(compiled, call, team, work), trace

    def _count(
        self, function: Any, call: ArgumentLayout, team: Team, position: Position
    ) -> tuple[Compiled, CountedCall]:
        arguments, areas = call.fresh()
        compiled = self._compile(function, arguments, team.machine)
        compiled = compiled.for_threads(lambda: len(team.cores))
        arguments, steering = compiled.with_constants(arguments), compiled.steering.places
        steered = [area for area in areas.values() if area.name in steering]
        if hollow := [area.name for area in steered if area.memory.hollow]:
            message = f"The work depends on the values of {hollow[0]}. Make it a NumPy array."
            raise refusal("too-much-data", position, message)
        values = parameter_values(compiled.plan.kernel, arguments)
        line = team.machine.line_size
        scalars = tuple(
            x for v, x in values.items() if v in steering and v.type is not Type.POINTER
        )
        layout = tuple(
            (v.allocation.size, v.start, v.allocation.offset % line, v.allocation.memory)
            for _, v in views(arguments)
        )
        model = None if steered else self._models.get((compiled, scalars, layout))
        if model is None:
            model = CountedCall(compiled, lambda: compiled.with_constants(call.fresh()[0]))
            self._models[compiled, scalars, layout] = model
        return compiled, model

    def _add_host_time(self, function: Any, call: ArgumentLayout, position: Position) -> None:
        try:
            team = self._host.team(sum(len(area.span) for area in call.areas.values()))
        except InputError:  # the data do not fit in the host's memory
            self.totals.host_only = None
        if self.totals.host_only is not None:
            _, model = self._count(function, call, team, position)
            if model not in self._host_seconds:
                self._host_seconds[model] = model.alone(team, is_brief=True, with_cold=False).warm
            self.totals.host_only += self._host_seconds[model]

    def _computed(
        self, compiled: Compiled, call: ArgumentLayout, team: Team, work: float
    ) -> Effects:
        def run(program: KernelCode) -> tuple[ValueCall, Outputs, dict[Allocation, Area]]:
            arguments, areas = call.fresh()
            arguments = compiled.with_constants(arguments, seed=self.totals.calls)
            values = ValueCall(program, arguments, team.cut)
            present = {
                copy: areas[copy].present if copy in areas else range(copy.size)
                for copy in allocations(arguments)
            }
            values.run(
                windows={
                    copy: Window(p.start, copy.data[p.start : p.stop])
                    for copy, p in present.items()
                }
            )
            return values, Outputs(arguments, values.result, values.diagnostics()), areas

        values, found, areas = run(compiled.tracking)
        self._journal.report(*found.diagnostics)
        if self._check_budget >= (charge := max(work, _CHECK_FLOOR)):
            self._check_budget -= int(charge)
            fresh = compiled.with_constants(call.fresh()[0], seed=self.totals.calls)
            comparison = compare_with_numba(compiled, found, fresh, lambda program: run(program)[1])
            self.totals.comparisons.append(comparison)
            self._journal.report(*comparison.diagnostics)
        own = {copy: use for copy, use in values.uses().items() if copy in areas}
        uses = {
            areas[copy].memory: use.shifted(areas[copy].span.start) for copy, use in own.items()
        }
        results: dict[Allocation, Bytes | int] = {
            areas[copy].memory: use.written.read(copy.data) for copy, use in own.items()
        }
        value = None if found.result is None else _python(plain(found.result))
        return Effects(value, uses, results)

    def _only_timed(self, compiled: Compiled, call: ArgumentLayout, position: Position) -> Effects:
        """What the kernel may have written becomes unknown, and so does what it returns."""
        arguments, areas = call.fresh()
        kernel = compiled.plan.kernel
        reach = Reach(kernel, compiled.with_constants(arguments)).of_block(kernel.body)
        uses = {}
        for copy, area in areas.items():
            sides = (side.get(copy, (0, 0)) for side in (reach.read, reach.written))
            read, written = (
                ByteSet.of(range(*map(int, ends))) & ByteSet.of(area.present) for ends in sides
            )
            uses[area.memory] = Use(read, written, NOTHING, exact=False).shifted(area.span.start)
        spoilt = [memory for memory, use in uses.items() if use.written and not memory.hollow]
        if spoilt or kernel.result is not None:
            message = (
                f"{kernel.name} is too large to run, so it is only timed, and what it computes is "
                "NaN or -1. Make the problem smaller to see real values."
            )
            self._journal.say("warning", "unknown-values", position, message)
        return Effects(_unknown(kernel.result), uses, dict.fromkeys(spoilt, UNKNOWN_BYTE))


def _python(value: Any) -> Any:
    if isinstance(value, tuple):
        return remade(value, map(_python, value))
    return value.item() if isinstance(value, np.generic) else value


def _unknown(result: object) -> Any:
    if isinstance(result, tuple):
        return tuple(map(_unknown, result))
    return None if result is None else float("nan")
