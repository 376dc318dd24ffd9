"""Times a tuned matrix product by a curve, and not by the loops that stand for it.

The product reaches a share of the peak flops that grows with the size of its matrices, up to the
machine's `library.efficiency`. It has half of that at `library.half_size`.
"""

from dataclasses import replace

import numpy as np

from simphi.ir import walk
from simphi.ir.nodes import Store
from simphi.ir.outline import AnyLoop
from simphi.machine.schema import Machine
from simphi.timing.core.work import Work
from simphi.trace.counts import RegionCounts


def is_tuned(loop: AnyLoop, machine: Machine) -> bool:
    return loop.directives.library == "product" and machine.library is not None


def tuned(plain: Work, counts: RegionCounts, flops: float, all_flops: float) -> Work:
    """`flops` of a product's `all_flops`, shared evenly. Each matrix goes through memory once."""
    machine, threads = plain.team.machine, len(plain.cores)
    assert machine.library
    stored = {
        s.allocation: walk.element_size(s.access)
        for s in counts.streams
        if isinstance(s.access, Store)
    }
    size = max(all_flops / 2, 1) ** (1 / 3)
    share = machine.library.efficiency * size / (size + machine.library.half_size)
    execution = np.zeros_like(plain.execution)
    execution[:, -1] = flops / threads / (share * machine.peak(max(stored.values(), default=8)))
    matrix = (
        flops / (all_flops or 1) * size**2 * max(stored.values(), default=8) / machine.line_size
    )
    read, written = (np.full(threads, n * matrix / threads) for n in (3, 1))
    lines = plain.memory.lines(read.sum(), written.sum(), 0)
    traffic = {
        name: float(sum(lines.get(name, ()))) * machine.line_size for name in machine.memories
    }
    idle = (
        "transfers",
        "stalls",
        "chain",
        "fills",
        "stream",
        "awaited",
        "demand",
        "borrowed",
        "limit",
    )
    return replace(
        plain,
        **{name: np.zeros_like(getattr(plain, name)) for name in idle},
        execution=execution,
        idle=(machine.core.issue_gap - 1) * execution,
        queued=(execution > 0) * read[:, None] * plain.memory.latency,
        effects={},
        busy=plain.memory.busy(read, written, 0),
        traffic=dict.fromkeys(plain.traffic, 4 * matrix * machine.line_size) | traffic,
    )
