"""What each of a program's tallies costs, if its data are in the nearest cache."""

import numpy as np

from simphi.execute import budget
from simphi.execute.program.catalog import Catalog, Unit
from simphi.ir import walk
from simphi.ir.constructs import LOCK
from simphi.ir.nodes import Call, Scope
from simphi.trace.counts import Array, Tally

ISSUE, ALONE, TURNS, ATOMICS, EXCLUSIVE = range(5)


class Weights:
    """The rows are these:

    ISSUE and ALONE: cycles of a core that is kept busy, and of a thread that has one to itself;
    TURNS and ATOMICS: entries to critical sections, and updates of single elements;
    EXCLUSIVE: cycles inside critical sections.
    """

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._parts: list[Array] = []
        self._all = np.zeros((5, 0))

    def of(self, tallies: slice) -> Array:
        """[row, tally]"""
        if tallies.stop > self._all.shape[1]:
            self._parts += map(_weights, self._catalog.units[len(self._parts) :])
            self._all = np.concatenate(self._parts, axis=1)
        return self._all[:, tallies]


def _weights(unit: Unit) -> Array:
    plan, outline, core = unit.plan, unit.plan.outline, unit.plan.machine.core
    weights = np.zeros((5, len(outline.segments), len(Tally)))
    in_lanes = np.array([any(loop in plan.vectors for loop in s.loops) for s in outline.segments])
    scalar, vector = (code.cycles for code in (plan.scalar_code, plan.vector_code))
    weights[ISSUE, :, Tally.SCALAR] = np.where(in_lanes, scalar, vector)
    weights[ISSUE, :, Tally.PASSES] = vector
    for loop, body in outline.body.items():
        weights[ALONE, body.number, Tally.SCALAR] = plan.scalar_code.chains[loop].cycles
        weights[ALONE, body.number, Tally.PASSES] = plan.vector_code.chains[loop].cycles
    weights[ALONE] = np.maximum(weights[ALONE], core.issue_gap * weights[ISSUE])
    for statement in walk.statements(plan.kernel.body):
        segment = outline.segment[statement]
        own = weights[:, segment.number, Tally.SCALAR]
        own[TURNS] += isinstance(statement, Call) and statement.callee == LOCK
        if isinstance(statement, Scope) and statement.kind in ("atomic", "critical"):
            own[ATOMICS if statement.kind == "atomic" else TURNS] += 1
        if isinstance(statement, Scope) and statement.kind == "critical":
            own[EXCLUSIVE] += min(budget.operations(statement.body) * core.issue_gap, own[ALONE])
            inner = list(
                {outline.segment[s].number for s in walk.statements(statement.body)}
                - {segment.number}
            )
            weights[EXCLUSIVE, inner] = weights[ALONE, inner]
    return weights.reshape(5, -1)
