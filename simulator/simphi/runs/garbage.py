"""Decides when Python collects garbage: seldom by its count of objects, but soon after a big run.

A run leaves its arrays in reference cycles, and Python's collector counts objects, not bytes.
"""

import gc
from math import inf
from time import monotonic

_OBJECTS_BETWEEN_COLLECTIONS = 200_000  # importing and compiling make many, and free few
_SLACK = 256 * 2**20  # bytes by which memory may grow between collections
_RESERVED_SHARE = 16  # address space counts for one part in so many
_YOUNG = 1  # the oldest generation that is quick to collect, and mostly has the last run's cycles
_INTERVAL = 0.1  # seconds between looks at it, which quick runs would feel


def collect_seldom() -> None:
    """For the start of a process that is simphi's own, and not a user's script."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


class Collector:
    def __init__(self) -> None:
        self._looked_at, self._kept = monotonic(), inf

    def before_run(self) -> None:
        if monotonic() < self._looked_at + _INTERVAL:
            return
        if (size := _bytes_held()) > self._kept + _SLACK:
            gc.collect(_YOUNG)
            size = _bytes_held()
        if size > self._kept + _SLACK:
            gc.collect()
            self._kept = _bytes_held()
        else:
            self._kept = min(self._kept, size)
        self._looked_at = monotonic()


def _bytes_held() -> int:
    import psutil

    memory = psutil.Process().memory_info()
    return memory.rss + memory.vms // _RESERVED_SHARE
