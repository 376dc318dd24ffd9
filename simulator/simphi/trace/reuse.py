"""Addresses that follow no formula, described by how soon they come back to a cache line.

The gap between two uses of a line is counted in accesses. The distinct lines in a window of
accesses follow from the distribution of those gaps, and a cache misses when a gap is longer than
the window that fills it.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

TRACE_LENGTH = 1 << 18  # addresses kept of an access that depends on data


@dataclass(frozen=True)
class Reuse:
    """How a sequence of addresses returns to its cache lines."""

    windows: NDArray[np.float64]  # lengths, in accesses
    lines: NDArray[np.float64]  # the distinct lines in a window of each length
    misses: NDArray[np.float64]  # the share of accesses whose line is not in the window before them
    streamed: float  # the share of new lines that are next to a recent one
    collisions: float  # the chance that two accesses have the same line
    hottest: float  # the share of the accesses that go to the busiest line
    spacing: int = 1  # all the lines are a multiple of so many apart

    def lines_in(self, window: Any) -> Any:
        beyond = np.maximum(window - self.windows[-1], 0) * self.misses[-1]
        return np.interp(window, self.windows, self.lines) + beyond

    def in_groups(self, lanes: float) -> "Reuse":
        """With so many addresses counted as one access, as those of one gather are."""
        return replace(self, windows=self.windows / lanes, misses=self.misses * lanes)


def measure_reuse(lines: NDArray[np.int64], recent: int, history: int) -> Reuse:
    """Measures reuse from the gaps between two uses of a line.

    A cut trace is judged by its warm second half. A line is new unless the last `recent` accesses
    used it. A prefetcher looks for its neighbour among the last `history` new lines.
    """
    order = np.argsort(lines, kind="stable")
    gaps = np.full(len(lines), np.inf)
    gaps[order[1:]] = np.where(np.diff(lines[order]) == 0, np.diff(order), np.inf)
    new = lines[gaps > recent]
    followed = np.zeros(len(new), bool)
    for back in range(1, history + 1):
        followed[back:] |= np.abs(new[back:] - new[:-back]) == 1
    gaps = np.sort(gaps[len(gaps) // 2 :] if len(gaps) >= TRACE_LENGTH else gaps)
    windows = np.unique(np.append(np.geomspace(1, len(gaps), 48).round(), 0))
    within = np.searchsorted(gaps, windows, "right")
    sums = np.concatenate(([0], np.cumsum(gaps)))
    misses = 1 - within / len(gaps)
    distinct = sums[within] / len(gaps) + windows * misses
    shares = np.unique(lines, return_counts=True)[1] / len(lines)
    chances = float(followed.mean()), float(shares @ shares), float(shares.max())
    return Reuse(windows, distinct, misses, *chances, int(np.gcd.reduce(lines - lines[0])) or 1)
