"""Walks through a loop nest, visiting many chosen iterations at once without running it.

Each variable holds a NumPy array with an item for each visited point, or None if its value is
unknown. Entering a loop replaces each point by the iterations chosen for it. A point's weight says
how many real iterations it stands for, and is zero in the arm of a branch that it does not take.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simphi import effort
from simphi.execute.count.evaluate import Values, evaluate
from simphi.ir import flow, walk
from simphi.ir.nodes import Assign, Block, If, Loop, Statement, Var
from simphi.ir.outline import AnyLoop
from simphi.trace.counts import Tally

GOLDEN = (5**0.5 - 1) / 2  # its multiples spread evenly over [0, 1) and fall into no period


@dataclass
class Points:
    """The visited iterations of a nest. A value is an array over them, or a scalar for all."""

    values: dict[Var, Any]
    weights: NDArray[np.float64]  # [tally, point]: how many runs a point stands for
    bucket: NDArray[np.int64]  # which point of the outermost loop it descends from

    def __len__(self) -> int:
        return len(self.bucket)

    def each(self, value: Any) -> NDArray[Any]:
        """The value as an array with an item for each point."""
        return np.broadcast_to(value, len(self))


@dataclass(frozen=True)
class Choice:
    """The iterations of a loop to visit."""

    parent: NDArray[np.int64]  # the point outside the loop that each belongs to
    iteration: NDArray[np.int64]
    weight: NDArray[Any]  # how many iterations it stands for


@lru_cache(maxsize=4096)
def accesses_of(statement: Statement) -> tuple[walk.Access, ...]:
    """`walk.own_accesses`, for walks that come to the same statements again and again."""
    return tuple(walk.own_accesses(statement))


def spread(counts: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For `counts[p]` children of each parent p: each child's parent, and its rank there."""
    parent = np.repeat(np.arange(len(counts)), counts)
    return parent, np.arange(len(parent)) - (np.cumsum(counts) - counts)[parent]


class NestWalk:
    """The walk. A subclass picks iterations in `choose`, and looks at them in the hooks."""

    def __init__(self, steering: set[flow.Place], serial: Collection[Statement] = ()) -> None:
        """`serial` are the statements of vector loops that run lane by lane."""
        self._steering, self._serial = steering, serial

    def choose(self, loop: AnyLoop, points: Points, trips: NDArray[np.int64] | None) -> Choice:
        """The iterations to visit from each point. `trips` is None if it depends on data."""
        raise NotImplementedError

    def entered(self, loop: AnyLoop, outside: Points, choice: Choice, inside: Points) -> None:
        """Called before a loop's body."""

    def visit(self, statement: Statement, points: Points) -> None:
        """Called before each statement."""

    def start(self, region: AnyLoop, values: Values) -> None:
        """Walks a region whose variables start with these values."""
        weights = np.zeros((len(Tally), 1))
        weights[Tally.SCALAR] = 1
        with np.errstate(all="ignore"):
            self._loop(region, Points(dict(values), weights, np.zeros(1, np.int64)))

    def _block(self, block: Block, points: Points) -> None:
        for statement in block:
            self.visit(statement, points)
            weights = points.weights
            if statement in self._serial:
                points.weights = np.zeros_like(weights)
                points.weights[Tally.SCALAR] = weights[Tally.LANES] + weights[Tally.SCALAR]
            if isinstance(statement, Assign) and statement.target in self._steering:
                points.values[statement.target] = evaluate(statement.value, points.values)
            elif isinstance(statement, If):
                self._branch(statement, points)
            elif walk.blocks(statement):
                if isinstance(statement, AnyLoop):
                    self._loop(statement, points)
                else:
                    self._block(walk.blocks(statement)[0], points)
                points.values.update(dict.fromkeys(walk.assigned((statement,))))
            points.weights = weights

    def _branch(self, branch: If, points: Points) -> None:
        condition = evaluate(branch.condition, points.values)
        ends = []
        for block, wanted in zip(walk.blocks(branch), (True, False), strict=True):
            arm = replace(points, values=dict(points.values), weights=points.weights.copy())
            if condition is not None:  # vector code passes through both arms, under a mask
                arm.weights[[Tally.LANES, Tally.SCALAR]] *= condition == wanted
            self._block(block, arm)
            ends.append(arm.values)
        for variable in walk.assigned((branch,)):
            options = [values.get(variable) for values in ends]
            known = condition is not None and all(option is not None for option in options)
            points.values[variable] = np.where(condition, *options) if known else None

    def _loop(self, loop: AnyLoop, points: Points) -> None:
        trips = evaluate(loop.trips, points.values) if isinstance(loop, Loop) else None
        choice = self.choose(loop, points, None if trips is None else points.each(trips))
        parent = choice.parent
        effort.spend(effort.WALKED_LOOP)
        effort.spend(effort.WALKED_POINT, len(parent) * len(loop.body))
        values = {v: x[parent] if np.ndim(x) else x for v, x in points.values.items()}
        if isinstance(loop, Loop):
            start, step = evaluate(loop.start, values), evaluate(loop.step, values)
            known = start is not None and step is not None
            values[loop.index] = start + step * choice.iteration if known else None
        inside = Points(values, points.weights[:, parent] * choice.weight, points.bucket[parent])
        self.entered(loop, points, choice, inside)
        self._block(loop.body, inside)
