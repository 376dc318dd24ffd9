"""The counts that perf shows, worked out from a simulated run.

They are of the processor that the program started on, so they leave its offloads out.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from simphi.cost.issue import Column, issued
from simphi.cost.plan import Plan
from simphi.diagnostics import Position
from simphi.ir import walk
from simphi.ir.nodes import Load, Op
from simphi.machine.schema import Machine
from simphi.timing.account import Account
from simphi.timing.segment_costs import SegmentCosts
from simphi.trace.counts import Array


def counters(account: Account, machine: Machine, start_up: float) -> dict[str, float]:
    """The counts of a run, by perf's names.

    `task-clock` is in seconds, of all the threads together. `start_up` is the time in which threads
    and cards were started, which no account has.
    """
    counts = np.zeros(len(Column))
    for plan, tallies in account.tallies.items():
        counts += np.einsum("st,stc->c", tallies, SegmentCosts(plan).table)
    in_teams = sum(threads * seconds for (threads, _), seconds in account.teams.items())
    busy = start_up + in_teams + max(account.causes.total() - account.teams.total(), 0)
    lines = {name: size / machine.line_size for name, size in account.traffic.items()}
    _, second, *_ = caches = list(machine.caches)
    from_memory = sum(count for name, count in lines.items() if name in machine.memories)
    return {
        "task-clock": busy,
        "cycles": busy * machine.clock,
        "instructions": float(issued(counts) + _in_slow_operations(account)),
        "L1-dcache-loads": counts[Column.LOADS],
        "L1-dcache-stores": counts[Column.STORES],
        "L1-dcache-load-misses": lines.get(second, 0),
        "cache-references": lines.get(caches[-1], 0),
        "cache-misses": from_memory,
    }


def _in_slow_operations(account: Account) -> float:
    """A division is one instruction, and a routine such as exp as many as fill its time."""
    total = 0.0
    for plan, tallies in account.tallies.items():
        code = plan.vector_code
        for node, row in code.rows.items():
            passes, _, scalar = tallies[node.segment.number]
            total += (passes + scalar) * (code.slots(node) - issued(row))
    return total


def seconds_by_line(account: Account) -> Counter[Position]:
    """Each loop's time, and the rest of each function's, goes to its lines by their operations."""
    found: Counter[Position] = Counter()
    for plan, tallies in account.tallies.items():
        costs = SegmentCosts(plan)
        weights: dict[object, Counter[Position]] = {}
        for number, position, weight in _weights(plan, (tallies * costs.alone).sum(axis=1)):
            weights.setdefault(costs.owners[number], Counter()).update({position: weight})
        for owner, own in weights.items():
            each = account.seconds.get(owner, 0) / (own.total() or 1)  # type: ignore[call-overload]
            found.update({position: each * weight for position, weight in own.items()})
    return found


def _weights(plan: Plan, cycles: Array) -> Iterator[tuple[int, Position, float]]:
    """Each segment's cycles, shared among its statements and their operations."""
    positions: dict[int, list[Position]] = {}
    for statement, segment in plan.outline.segment.items():
        parts = (x for x in walk.expressions(statement) if isinstance(x, Op | Load))
        own = [x.position for x in (statement, *parts) if x.position.line]
        positions.setdefault(segment.number, []).extend(own)
    for number, listed in positions.items():
        yield from ((number, position, cycles[number] / len(listed)) for position in listed)
