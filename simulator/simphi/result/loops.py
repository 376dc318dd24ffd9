"""The report on each source loop.

A loop may have been compiled several times, as an inlined function's is. Its copies on one side of
the link make one report.
"""

from collections import defaultdict
from collections.abc import Hashable
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from simphi.cost.issue import Column
from simphi.cost.listing import listing
from simphi.cost.plan import Plan
from simphi.intrinsics import MASK_OF, stage_of
from simphi.ir import walk
from simphi.ir.nodes import Load, Op, Store
from simphi.ir.operators import is_intrinsic
from simphi.ir.outline import AnyLoop, is_parallel
from simphi.machine.schema import Machine
from simphi.result.call_graph import Callee, CallGraph, Spot
from simphi.result.record import LoopReport
from simphi.timing.account import PARTS, Account
from simphi.timing.core.work import Owner
from simphi.trace.calls import CallsMade
from simphi.trace.counts import Array, Tally, runs


class Copy(NamedTuple):
    """A source loop as it was inlined or compiled once."""

    plan: Plan
    loop: AnyLoop
    tallies: Array  # of the whole plan
    seconds: float  # these two with its inner loops, and with what it calls
    amounts: Array  # its flops, its bytes of operands, and its bytes to and from memory


def source_loops(account: Account, made: CallsMade) -> dict[Hashable, list[Copy]]:
    """The copies of each, the slowest first. A nest that is written on one line has several."""
    copies: dict[Hashable, list[Copy]] = defaultdict(list)
    graph, amounts_of = CallGraph([account], made), cache(partial(_amounts, account, made))
    for plan, tallies in account.tallies.items():
        for loop, body in plan.outline.body.items():
            level = sum(outer.position == loop.position for outer in body.loops)
            is_inside = partial(_is_in, loop)
            called = graph.called_from(is_inside)
            seconds, own = graph.seconds_with(is_inside, called), amounts_of(plan, loop)
            # A loop that calls its own function has counted its part of that already.
            amounts = own + sum(k * (amounts_of(x) - own * (x is plan)) for x, k in called.items())
            copy = Copy(plan, loop, tallies, seconds, amounts)
            copies[loop.function, loop.position, level].append(copy)
    return {key: sorted(same, key=lambda copy: -copy.seconds) for key, same in copies.items()}


def _is_in(loop: AnyLoop, spot: Spot) -> bool:
    return loop in spot.loops


def loop_reports(account: Account, made: CallsMade, machine: Machine) -> list[LoopReport]:
    copies = source_loops(account, made).values()
    return [loop_report(same, account, made, machine) for same in copies]


def ran_in_lanes(copy: Copy) -> bool:
    _, in_lanes, as_scalar = copy.tallies[copy.plan.outline.body[copy.loop].number]
    return copy.loop in copy.plan.vectors and bool(in_lanes >= as_scalar)


def segments_inside(copy: Copy) -> list[int]:
    return [segment.number for segment in copy.plan.outline.segments if copy.loop in segment.loops]


def _amounts(account: Account, made: CallsMade, code: Callee, loop: AnyLoop | None = None) -> Array:
    """`Copy.amounts` of a function or of one of its loops, without what that calls."""
    if isinstance(code, str):
        return np.array([0, 0, account.from_memory[code]])
    times = runs(account.tallies[code]) * [
        not loop or loop in x.loops for x in code.outline.segments
    ]
    owners: list[Owner] = [*walk.loops((loop,))] if loop else [code, *code.outline.body]
    moved = sum(account.from_memory[owner] for owner in owners)
    return np.array(
        [times @ made.flops(code), times @ code.scalar_code.table[:, Column.BYTES], moved]
    )


def _self_flops(copy: Copy, made: CallsMade) -> float:
    is_own = [segment.loops[-1:] == (copy.loop,) for segment in copy.plan.outline.segments]
    return float(runs(copy.tallies) * is_own @ made.flops(copy.plan))


def loop_report(
    copies: list[Copy], account: Account, made: CallsMade, machine: Machine
) -> LoopReport:
    """Amounts are those of all the copies. In the rest, the slowest speaks for all."""
    plan, loop, tallies, *_ = copies[0]
    vector, reason = plan.vectors.get(loop), plan.reasons[loop]
    if vector and not ran_in_lanes(copies[0]):
        cause = "".join(map(str, vector.tested[:1])) or "its range goes beyond an array"
        vector, reason = None, f"a run-time test chose its scalar version: {cause}"
    elif vector and loop in account.left_scalar:
        vector, reason = None, "a run-time test chose its scalar version: its lanes would not pay"
    code = plan.scalar_code if loop in plan.vectors and not vector else plan.vector_code
    lanes = vector or plan.written.get(loop)
    own = float(sum(account.seconds[copy.loop] for copy in copies))
    nothing = np.zeros(len(PARTS))
    parts = np.sum([account.parts.get(copy.loop, nothing) for copy in copies], axis=0)
    flops, operands, moved = map(round, np.sum([copy.amounts for copy in copies], axis=0))
    return LoopReport(
        function=loop.function,
        file=loop.position.file,
        line=loop.position.line,
        depth=len(plan.outline.segment[loop].loops),
        parallel=is_parallel(loop),
        vectorized=lanes is not None,
        vector_length=lanes.lanes if lanes else 1,
        reason=reason,
        mask_utilization=_of_intrinsics(copies[0], made)
        if loop in plan.written
        else _mask_utilization(plan, loop, tallies),
        time_s=sum(copy.seconds for copy in copies),
        self_time_s=own,
        flops=flops,
        self_flops=round(sum(_self_flops(copy, made) for copy in copies)),
        bytes=operands,
        memory_bytes=moved,
        causes=dict(zip(PARTS, parts.tolist(), strict=True)),
        on_host=plan.machine.name != machine.name,
        instructions=tuple(listing(code, loop, plan.machine.core)),
    )


def _of_intrinsics(copy: Copy, made: CallsMade) -> float:
    """The share of active lanes, in the flops or, if it has none, in the instructions."""
    times, rows = runs(copy.tallies), []
    for statement in walk.statements(copy.loop.body):
        weight = times[copy.plan.outline.segment[statement].number]
        for part in (*walk.expressions(statement), statement):
            if isinstance(part, Op) and is_intrinsic(part.operator):
                stage = stage_of(part.operator)
                active = made.masks.get((copy.plan, part.operator, part.position), 1)
                is_counted = bool(stage.steps) or part.operator.endswith(MASK_OF)
                rows.append((weight * stage.flops, weight * is_counted, active))
            elif isinstance(part, Load | Store) and part.address.vector and not part.address.mask:
                rows.append((0, weight, 1))
    flops, instructions, active = np.reshape(rows, (-1, 3)).T
    weights = flops if flops.any() else instructions
    return float(np.round(weights @ active / weights.sum(), 12)) if weights.any() else 1.0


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
