"""What a call's counts add up to, and the faults that they prove."""

from collections.abc import Iterator

from simphi.cost.issue import Column
from simphi.cost.plan import Plan
from simphi.diagnostics import Diagnostic
from simphi.execute import budget
from simphi.trace.counts import Array, Counts, Tally, runs


def total(plan: Plan, tallies: Array, column: Column) -> int:
    """Flops or bytes. They are those of the scalar code, so that SIMD does not change them."""
    return round(float(runs(tallies) @ plan.scalar_code.table[:, column]))


def operations(plan: Plan, counts: Counts) -> float:
    """The work of running the call, in the unit of the budgets."""
    starts = sum(region.repeats for region in counts.regions)
    return budget.REGION_OPERATIONS * starts + loop_operations(plan, counts.total)


def loop_operations(plan: Plan, tallies: Array) -> float:
    times, passes, work = runs(tallies), tallies[:, Tally.PASSES], 0.0
    for loop, body in plan.outline.body.items():
        lanes = max((plan.vectors[x].lanes for x in body.loops if x in plan.vectors), default=1)
        in_lanes = passes[body.number] * budget.operations(loop.body, lanes)
        work += max(times[body.number] * budget.operations(loop.body), in_lanes)
    return work


def proved_races(plan: Plan, counts: Counts) -> Iterator[Diagnostic]:
    times = runs(counts.total)
    for region in counts.regions:
        if region.loop in plan.parallels:
            for race in plan.parallels[region.loop].conflicts.proved:
                ran = times[plan.outline.segment[race.writer].number]
                if ran and region.profile.trips > race.distance:
                    yield race.diagnostic
