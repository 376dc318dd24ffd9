"""Counts how full each set of a cache is with the lines that some iterations of a loop touch.

The lines of every affine group are listed at a few places in the nest, with the arrays laid out one
after another, and are counted by set. This shows the conflicts that a total would hide.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import prod

import numpy as np
from numpy.typing import NDArray

from simphi.machine.schema import Machine
from simphi.timing.cache.group import Group
from simphi.trace.counts import Array
from simphi.trace.storage import PAGE

_PLACES = 8  # in the nest, at which the sets are counted
_MOST_POINTS = 1 << 16  # addresses of one group at one place
_SPREADING = (5**0.5 - 1) / 2, 2**0.5 - 1, 3**0.5 - 1  # whose multiples fall into no period


@dataclass(frozen=True)
class Fullness:
    """How full the sets of one cache are that hold the lines of a group and its equivalents."""

    lines: Array  # in a set
    shares: Array  # of the group's lines that are in such a set


def set_fullness(
    groups: Sequence[Group], depth: int, iterations: float, machine: Machine
) -> dict[Group, list[Fullness]] | None:
    """The fullness that one thread's affine groups cause. None if their lines are too many."""
    axes = {group: _axes(group, depth, iterations) for group in groups}
    if any(len(g.offsets) * prod(map(len, own)) > _MOST_POINTS for g, own in axes.items()):
        return None
    allocations = list(dict.fromkeys(group.allocation for group in groups))
    pages = (-(-(a.offset + a.size) // PAGE) * PAGE for a in allocations)
    starts = dict(zip(allocations, accumulate(pages, initial=0), strict=False))
    lines = {g: _lines(g, starts[g.allocation], axes[g], depth, iterations) for g in groups}
    everything = [np.unique(np.concatenate(place)) for place in zip(*lines.values(), strict=True)]
    found: dict[Group, list[Fullness]] = defaultdict(list)
    for cache in machine.caches.values():
        sets = max(cache.size // machine.line_size // cache.ways, 1)
        counts = [np.bincount(place % sets, minlength=sets) for place in everything]
        around: dict[Group, list[NDArray[np.int64]]] = defaultdict(list)
        for group, places in lines.items():
            around[group.equivalent] += (
                n[own % sets] for n, own in zip(counts, places, strict=True)
            )
        for equivalent, pooled in around.items():
            values, numbers = np.unique(np.concatenate(pooled), return_counts=True)
            found[equivalent].append(Fullness(values.astype(float), numbers / numbers.sum()))
    return {group: found[group.equivalent] for group in groups}


def _axes(group: Group, depth: int, iterations: float) -> list[range]:
    """Enough of each loop's iterations to meet all of its lines, but perhaps the last."""
    pairs = zip(group.strides, group.box(depth, iterations), strict=True)
    return [
        range(0, max(round(n), 1), max(group.line // abs(stride), 1)) if stride else range(1)
        for stride, n in pairs
    ]


def _lines(
    group: Group, start: int, axes: list[range], depth: int, iterations: float
) -> list[NDArray[np.int64]]:
    points = start + np.array(group.offsets)
    for stride, axis in zip(group.strides, axes, strict=True):
        points = np.add.outer(points, stride * np.unique([*axis, axis.stop - 1])).ravel()
    moves = np.zeros(_PLACES, np.int64)
    for outer in range(depth + 1):
        room = max(group.trips[outer] - iterations * (outer == depth), 0)
        chosen = np.arange(1, _PLACES + 1) * _SPREADING[outer % len(_SPREADING)] % 1 * room
        moves += group.strides[outer] * chosen.astype(np.int64)
    return [np.unique((points + move) // group.line) for move in moves]
