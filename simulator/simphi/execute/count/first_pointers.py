"""Where each access of a region starts, for many runs of the region at once.

One set of counts may stand for many runs. The distance between their first pointers says how far
each has moved through memory.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simphi.execute.count.evaluate import evaluate_address
from simphi.execute.count.nest_walk import Choice, NestWalk, Points, accesses_of
from simphi.ir import flow
from simphi.ir.nodes import Statement, Var
from simphi.ir.outline import AnyLoop

Pointers = NDArray[np.int64]


def first_pointers(
    steering: set[flow.Place], region: AnyLoop, entries: Mapping[Var, Any], runs: int = 1
) -> dict[int, Pointers]:
    """For each site whose address does not depend on data: its pointer in each of the runs.

    `entries` has each steering variable's value in all the runs, or an array of one for each.
    """
    first = _FirstIterations(steering, runs)
    first.start(region, entries)
    return first.pointers


class _FirstIterations(NestWalk):
    """Visits iteration 0 of every loop, with a point for each run."""

    def __init__(self, steering: set[flow.Place], runs: int) -> None:
        super().__init__(steering)
        self._runs = runs
        self.pointers: dict[int, Pointers] = {}

    def _loop(self, loop: AnyLoop, points: Points) -> None:
        weights = np.ones((len(points.weights), self._runs))
        super()._loop(loop, Points(points.values, weights, np.arange(self._runs)))

    def choose(self, loop: AnyLoop, points: Points, trips: Pointers | None) -> Choice:
        return Choice(np.arange(self._runs), np.zeros(self._runs, np.int64), np.ones(self._runs))

    def visit(self, statement: Statement, points: Points) -> None:
        for access in accesses_of(statement):
            if (pointers := evaluate_address(access.address, points.values)) is not None:
                self.pointers[access.site] = points.each(pointers)
