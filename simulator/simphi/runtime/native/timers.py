"""Adds seeded noise to what a program's timers show, so that repeated readings have a spread.

Each stretch of time between two readings is shown longer or shorter by a factor of its own. The
shown time never goes back, and is the same for all threads. The result's own times have no noise.
"""

import random
from bisect import bisect_left
from math import exp, log1p, sqrt

TRIFLE = 1e-4  # without `noise`; it only ever adds, so that a sleep is never shown too short


class Timers:
    def __init__(self, noise: float | None) -> None:
        self._noise, self._random = noise, random.Random(0)
        self._true, self._shown = [0.0], [0.0]

    def _factor(self) -> float:
        draw = self._random.gauss()
        if self._noise is None:
            return 1 + TRIFLE * abs(draw)
        variance = log1p(self._noise**2)  # of a log-normal factor with a mean of 1
        return exp(sqrt(variance) * draw - variance / 2)

    def shown(self, time: float) -> float:
        true, shown = self._true, self._shown
        if time > true[-1]:
            shown.append(shown[-1] + (time - true[-1]) * self._factor())
            true.append(time)
        after = bisect_left(true, time)
        if not after or true[after] == time:
            return shown[after]
        share = (time - true[after - 1]) / (true[after] - true[after - 1])
        return shown[after - 1] + share * (shown[after] - shown[after - 1])
