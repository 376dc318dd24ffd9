"""A logarithmic axis: where a value lies on it, and which values get a label."""

from math import log10
from typing import NamedTuple

from simphi.report.ticks import log_ticks


class LogScale(NamedTuple):
    low: float
    high: float

    def at(self, value: float) -> float:
        """Where a value lies on the axis, from 0 to 1. A value beyond an end is at that end."""
        inside = min(max(value, self.low), self.high)
        return log10(inside / self.low) / log10(self.high / self.low)

    def ticks(self, most: int = 6) -> list[float]:
        return log_ticks(self.low, self.high, most)
