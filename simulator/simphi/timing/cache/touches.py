"""Counts the cache lines that each thread touches, which do not depend on its placement."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from simphi.ir.nodes import While
from simphi.timing.cache.equivalent_arrays import for_each
from simphi.timing.cache.group import Group
from simphi.timing.shares import Shares
from simphi.trace.counts import Array


class GroupUses:
    def __init__(self, shares: Shares, runs: Mapping[Group, tuple[Array, Array]]) -> None:
        """`runs` has, for each group, its innermost loop's iterations and those that reach it."""
        self.shares, self.runs = shares, runs
        self.touches = for_each(runs, self._touches_by_depth)
        self.reuses = for_each(runs, self._reuses_by_depth)

    def length(self, group: Group, depth: int) -> Any:
        """The iterations of a loop over which a thread can reuse the group's lines."""
        if depth or isinstance(group.loops[0], While):  # which no schedule cuts up
            return group.trips[depth]
        return (
            np.maximum(self.shares.iterations, 1)
            if group.is_common and not group.strides[0]
            else self.shares.chunk_length
        )

    def _reuses_by_depth(self, group: Group) -> dict[int, Array]:
        """How often each loop comes back to a line, if it does. Lanes use a line at once."""
        reuses = (
            np.maximum(inner / lanes - outer, 0)
            for lanes, (outer, inner) in zip(
                group.lanes, pairwise(self.touches[group]), strict=False
            )
        )
        return {depth: count for depth, count in enumerate(reuses) if count.any()}

    def _touches_by_depth(self, group: Group) -> list[Array]:
        """Item 0 is the distinct lines; item d + 1 sums them over the iterations at depth d."""
        iterations, reached = self.runs[group]
        if group.reuse:
            distinct = np.minimum(
                group.reuse.lines_in(reached), group.allocation.size / group.line + 1
            )
            return [distinct]
        innermost = len(group.loops) - 1
        per_line = (
            group.trips[-1] * group.lines(innermost, 1) / group.lines(innermost, group.trips[-1])
        )
        skipped = 1 - np.divide(
            reached, iterations, out=np.ones(len(reached)), where=iterations > 0
        )
        touches = [
            iterations * group.lines(innermost, 1) * (1 - np.maximum(skipped, 0) ** per_line)
        ]
        for depth in range(innermost, -1, -1):
            length = self.length(group, depth)
            if group.follows is not None and depth <= group.follows:
                kept = 0.0
            elif group.strides[depth] == 0:
                kept = 1 / length
            else:
                kept = group.lines(depth, length) / (length * group.lines(depth, 1))
            touches.insert(0, touches[0] * np.minimum(kept, 1))
        return touches
