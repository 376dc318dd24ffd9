"""Describes a team to the timer: its threads' cores, its schedule and the memory that it uses."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from math import log2
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from simphi.ir.outline import AnyLoop
from simphi.machine.schedule import Schedule
from simphi.machine.schema import Machine
from simphi.timing.memory.modes import MemorySystem

StreamingStores = Literal["auto", "always", "never"]
FirstTouch = Literal["auto", "parallel", "serial"]
SMALL_PAGE, LARGE_PAGE = 2**12, 2**21
_runs = lru_cache(64)(Schedule.runs)


@dataclass(frozen=True)
class Team:
    """The threads that run a region together, with the settings that bear on their time."""

    machine: Machine
    memory: MemorySystem
    cores: tuple[int, ...]  # of each thread
    schedule: Schedule
    streaming_stores: StreamingStores
    exact_caches: bool = False
    page_size: int = LARGE_PAGE
    first_touch: FirstTouch = "auto"

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.machine, self.cores))

    @cached_property
    def core_of(self) -> NDArray[np.int64]:
        return np.array(self.cores)

    @cached_property
    def caches(self) -> tuple[float, ...]:
        """How many caches of each level it uses."""
        sizes = (cache.shared_by for cache in self.machine.caches.values())
        return tuple(int(np.count_nonzero(np.bincount(self.core_of // size))) for size in sizes)

    def members(self, numbers: Iterable[int]) -> "Team":
        """A team of some of its threads, where they sit in this one."""
        return replace(self, cores=tuple(self.cores[k % len(self.cores)] for k in numbers))

    @cached_property
    def barrier(self) -> float:
        """Seconds for a barrier, which is a tree. A parallel loop has one at each end."""
        openmp, threads = self.machine.openmp, len(self.cores)
        if threads == 1:
            return openmp.barrier_alone
        crowd = int(np.bincount(self.core_of).max())
        tree = openmp.barrier_base + openmp.barrier_per_doubling * log2(threads)
        return tree * (1 + openmp.barrier_smt * (crowd - 1))

    def schedule_of(self, loop: AnyLoop) -> Schedule:
        own = loop.directives.schedule
        is_settled = own and own != "runtime" and not loop.directives.chunk
        return Schedule.parse(own, loop.position) if own and is_settled else self.schedule

    def cut(self, loop: AnyLoop, iterations: int) -> list[tuple[int, int]]:
        return _runs(self.schedule_of(loop), iterations, len(self.cores))
