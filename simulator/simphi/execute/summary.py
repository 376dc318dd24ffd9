"""Adds up a kernel call's counts into flops, bytes and work, and finds the races they prove."""

from collections.abc import Iterator

from simphi.cost.issue import Column
from simphi.cost.plan import Plan
from simphi.diagnostics import Diagnostic
from simphi.execute import budget
from simphi.trace.counts import Array, Tally, runs
from simphi.trace.kernel_call import Counts


def total(plan: Plan, tallies: Array, column: Column) -> int:
    """The flops or bytes of the tallies, counted as scalar code so that SIMD changes neither."""
    return round(float(runs(tallies) @ plan.scalar_code.table[:, column]))


def operations(plan: Plan, counts: Counts) -> float:
    """The work of running the call, in the unit of the budgets."""
    starts = sum(region.repeats for region in counts.regions)
    return budget.REGION_OPERATIONS * starts + loop_operations(plan, counts.total)


def loop_operations(plan: Plan, tallies: Array) -> float:
    """The work of running the loops as often as the tallies say, in the unit of the budgets."""
    times, passes, work = runs(tallies), tallies[:, Tally.PASSES], 0.0
    for loop, body in plan.outline.body.items():
        lanes = max((plan.vectors[x].lanes for x in body.loops if x in plan.vectors), default=1)
        in_lanes = passes[body.number] * budget.operations(loop.body, lanes)
        is_product = lanes > 1 and any(
            x.directives.library for x in body.loops
        )  # never in one lane
        work += max(times[body.number] * budget.operations(loop.body) * (not is_product), in_lanes)
    return work


def proved_races(plan: Plan, counts: Counts) -> Iterator[Diagnostic]:
    """The races that analysis proved, if their statement ran and their loop was long enough."""
    times = runs(counts.total)
    for region in counts.regions:
        if region.loop in plan.parallels:
            for race in plan.parallels[region.loop].conflicts.proved:
                ran = times[plan.outline.segment[race.writer].number]
                if ran and region.profile.trips > race.distance:
                    yield race.diagnostic
