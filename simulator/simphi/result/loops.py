"""The report on each source loop."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np

from simphi.cost.issue import Column
from simphi.cost.plan import Plan
from simphi.ir import walk
from simphi.ir.constructs import Parallel, Task
from simphi.ir.nodes import Block
from simphi.ir.outline import AnyLoop, is_parallel
from simphi.machine.schema import Machine
from simphi.result.record import LoopReport
from simphi.timing.call import PARTS, Account
from simphi.trace.counts import Array, Tally, runs


class Copy(NamedTuple):
    """A source loop as it was inlined or compiled once."""

    plan: Plan
    loop: AnyLoop
    tallies: Array  # of the whole plan
    seconds: float  # with its inner loops and the loops of what it calls


def source_loops(account: Account) -> dict[Hashable, list[Copy]]:
    """The copies of each, the slowest first. A nest that is written on one line has several."""
    copies: dict[Hashable, list[Copy]] = defaultdict(list)
    in_callees = _Callees(account).seconds
    for plan, tallies in account.tallies.items():
        for loop, body in plan.outline.body.items():
            own = sum(account.loops[inner] for inner in walk.loops((loop,)))
            level = sum(outer.position == loop.position for outer in body.loops)
            seconds = float(own + in_callees(plan, loop.body))
            copies[loop.function, loop.position, level].append(Copy(plan, loop, tallies, seconds))
    return {key: sorted(same, key=lambda copy: -copy.seconds) for key, same in copies.items()}


class _Callees:
    """Shares a function's time among its callers by their numbers of calls."""

    def __init__(self, account: Account) -> None:
        self._account = account
        self._plans = {plan.kernel.name: plan for plan in account.tallies}
        self._totals: dict[str, float] = {}
        self._calls: Counter[str] = Counter()
        for plan in account.tallies:
            for callee, times in self._made(plan, plan.kernel.body):
                self._calls[callee] += times

    def _made(self, plan: Plan, block: Block) -> Iterator[tuple[str, int]]:
        times = runs(self._account.tallies[plan])
        for call in walk.calls(block):
            callee = call.callee.body if isinstance(call.callee, Parallel | Task) else call.callee
            if isinstance(callee, str) and callee in self._plans and callee != plan.kernel.name:
                yield callee, round(times[plan.outline.segment[call].number])

    def _total(self, symbol: str) -> float:
        if symbol not in self._totals:
            plan, self._totals[symbol] = self._plans[symbol], 0  # which a recursive call finds
            own = sum(self._account.loops[loop] for loop in plan.outline.body)
            self._totals[symbol] = own + self.seconds(plan, plan.kernel.body)
        return self._totals[symbol]

    def seconds(self, plan: Plan, block: Block) -> float:
        return sum(self._total(f) * n / self._calls[f] for f, n in self._made(plan, block) if n)


def loop_reports(account: Account, machine: Machine) -> tuple[LoopReport, ...]:
    return tuple(loop_report(copies, account, machine) for copies in source_loops(account).values())


def ran_in_lanes(copy: Copy) -> bool:
    _, in_lanes, as_scalar = copy.tallies[copy.plan.outline.body[copy.loop].number]
    return copy.loop in copy.plan.vectors and bool(in_lanes >= as_scalar)


def segments_inside(copy: Copy) -> list[int]:
    return [segment.number for segment in copy.plan.outline.segments if copy.loop in segment.loops]


def _amount(copy: Copy, column: Column) -> float:
    inside = segments_inside(copy)
    return float(runs(copy.tallies)[inside] @ copy.plan.scalar_code.table[inside, column])


def loop_report(copies: list[Copy], account: Account, machine: Machine) -> LoopReport:
    """Amounts are those of all the copies. In the rest, the slowest speaks for all."""
    plan, loop, tallies, _ = copies[0]
    vector, reason = plan.vectors.get(loop), plan.reasons[loop]
    if vector and not ran_in_lanes(copies[0]):
        cause = "".join(map(str, vector.tested[:1])) or "its range goes beyond an array"
        vector, reason = None, f"a run-time test chose its scalar version: {cause}"
    own = float(sum(account.loops[copy.loop] for copy in copies))
    nothing = np.zeros(len(PARTS))
    parts = np.sum([account.parts.get(copy.loop, nothing) for copy in copies], axis=0)
    parts[0] += max(own - parts.sum(), 0)  # of code outside the regions
    return LoopReport(
        function=loop.function,
        file=loop.position.file,
        line=loop.position.line,
        depth=len(plan.outline.segment[loop].loops),
        parallel=is_parallel(loop),
        vectorized=vector is not None,
        vector_length=vector.lanes if vector else 1,
        reason=reason,
        mask_utilization=_mask_utilization(plan, loop, tallies),
        time_s=sum(copy.seconds for copy in copies),
        self_time_s=own,
        flops=round(sum(_amount(copy, Column.FLOPS) for copy in copies)),
        bytes=round(sum(_amount(copy, Column.BYTES) for copy in copies)),
        memory_bytes=round(
            sum(account.from_memory[x] for copy in copies for x in walk.loops((copy.loop,)))
        ),
        causes=dict(zip(PARTS, parts.tolist(), strict=True)),
        on_host=plan.machine.name != machine.name,
    )


def _mask_utilization(plan: Plan, loop: AnyLoop, tallies: Array) -> float:
    """Active lanes over available ones, in its flops or, if it has none, in its instructions."""
    vector = next(
        (plan.vectors[x] for x in plan.outline.body[loop].loops if x in plan.vectors), None
    )
    own = [segment.number for segment in plan.outline.segments if loop in segment.loops]
    table, tallies = plan.scalar_code.table[own], tallies[own]
    for weights in (table[:, Column.FLOPS], table[:, : Column.SLOW + 1].sum(axis=1)):
        if vector and (available := vector.lanes * weights @ tallies[:, Tally.PASSES]):
            return float(np.round(min(weights @ tallies[:, Tally.LANES] / available, 1), 12))
    return 1.0
