"""Frees the arrays of finished runs.

A run leaves them in reference cycles, and Python's collector counts objects, not bytes.
"""

import gc
from math import inf
from time import monotonic

_SLACK = 256 * 2**20  # bytes by which memory may grow between collections
_INTERVAL = 0.1  # seconds between looks at it, which quick runs would feel


class Collector:
    def __init__(self) -> None:
        self._looked_at, self._kept = monotonic(), inf

    def before_run(self) -> None:
        if monotonic() < self._looked_at + _INTERVAL:
            return
        if (size := _resident_bytes()) > self._kept + _SLACK:
            gc.collect()
            self._kept = _resident_bytes()
        else:
            self._kept = min(self._kept, size)
        self._looked_at = monotonic()


def _resident_bytes() -> int:
    import psutil

    return psutil.Process().memory_info().rss
