"""A logarithmic axis: where a value lies on it, and which values get a label."""

from math import ceil, floor, log10
from typing import NamedTuple

_MOST_TICKS = 6


class LogScale(NamedTuple):
    low: float
    high: float

    def at(self, value: float) -> float:
        """From 0 to 1. A value beyond an end is at that end."""
        inside = min(max(value, self.low), self.high)
        return log10(inside / self.low) / log10(self.high / self.low)

    def ticks(self) -> list[float]:
        decades = range(floor(log10(self.low)), ceil(log10(self.high)) + 1)
        for steps in ((1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8), (1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1,)):
            values = (step * 10.0**decade for decade in decades for step in steps)
            found = [x for x in values if self.low <= x <= self.high]
            if len(found) <= _MOST_TICKS:
                break
        return found[:: ceil(len(found) / _MOST_TICKS) or 1]
