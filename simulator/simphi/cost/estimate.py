"""The compiler's own estimate of a loop's cycles, by which it judges whether lanes would pay.

Like a real compiler, it knows the instructions and their latencies, but nothing of caches or data.
"""

import numpy as np
from numpy.typing import NDArray

from simphi.cost.instructions import Instructions
from simphi.cost.issue import issue_cycles
from simphi.ir.outline import AnyLoop, Outline
from simphi.machine.schema import Core


def cycles(
    outline: Outline, core: Core, code: Instructions, loop: AnyLoop, runs: NDArray[np.float64]
) -> float:
    """The cycles to issue a loop, or those of its dependence chains if they take longer.

    `runs` says how often each segment runs, including the one around the loop.
    """
    inside = [x for x, body in outline.body.items() if loop in body.loops]
    chains = sum(runs[outline.body[x].number] * code.chains[x].cycles for x in inside)
    setup = runs[outline.segment[loop].number] * code.overheads[loop].vector_entry
    return max(float(issue_cycles(runs @ code.table + setup, core)[0]), float(chains))


def typical_runs(
    outline: Outline, loop: AnyLoop, trips: int, branches_taken: float
) -> NDArray[np.float64]:
    """How often each segment runs for one entry of an innermost loop with so many trips."""
    runs = np.zeros(len(outline.segments))
    runs[outline.segment[loop].number] = 1
    for segment in outline.segments:
        if loop in segment.loops:
            runs[segment.number] = trips * (branches_taken if segment.conditional else 1)
    return runs
