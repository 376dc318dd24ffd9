"""The report on each source loop."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from simphi.diagnostics import Position
from simphi.execute.codegen.protocol import Tally
from simphi.execute.counts import Array
from simphi.ir.outline import AnyLoop, is_parallel
from simphi.study.result import LoopReport
from simphi.timing.call import Account
from simphi.vectorize.instructions import Column
from simphi.vectorize.plan import Plan


def loop_reports(account: Account) -> tuple[LoopReport, ...]:
    """A loop that was inlined or compiled several times is reported once, by its slowest copy."""
    copies: dict[tuple[str, Position], list[LoopReport]] = defaultdict(list)
    for plan, tallies in account.tallies.items():
        for loop in plan.outline.body:
            copies[loop.function, loop.position].append(_report(plan, loop, tallies, account))
    reports = []
    for same in copies.values():
        slowest = max(same, key=lambda report: report.time_s)
        reports.append(replace(slowest, time_s=sum(report.time_s for report in same)))
    return tuple(reports)


def _report(plan: Plan, loop: AnyLoop, tallies: Array, account: Account) -> LoopReport:
    outline, vector, reason = plan.outline, plan.vectors.get(loop), plan.reasons[loop]
    _, in_lanes, as_scalar = tallies[outline.body[loop].number]
    if vector and as_scalar > in_lanes:
        cause = "".join(map(str, vector.tested[:1])) or "its range goes beyond an array"
        reason = f"a run-time test chose its scalar version: {cause}"
        vector = None
    inside = [inner for inner, body in outline.body.items() if loop in body.loops]
    return LoopReport(
        function=loop.function,
        file=loop.position.file,
        line=loop.position.line,
        depth=len(outline.segment[loop].loops),
        parallel=is_parallel(loop),
        vectorized=vector is not None,
        vector_length=vector.lanes if vector else 1,
        reason=reason,
        mask_utilization=_mask_utilization(plan, loop, tallies),
        time_s=float(sum(account.loops[inner] for inner in inside)),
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
