"""What each thread asks of its core, its caches and the memory, and how long that takes.

Each resource gives a time, and the longest is the thread's. The times depend on how many threads
share a core or a tile at the moment, so `Device` asks again whenever that changes.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cached_property, partial, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simphi.cost.issue import CORE_LIMITS
from simphi.cost.plan import Plan
from simphi.ir.outline import AnyLoop
from simphi.timing.memory.modes import MemorySystem
from simphi.timing.team import Team
from simphi.trace.counts import Array

# What time is charged to: a loop, a function's code outside its loops, or a library routine.
Owner = AnyLoop | Plan | str
CAUSES = "instructions", "caches", "waiting", "memory"
_SATURATED = 1.5  # a memory whose queue stretches its latency this much is the bound itself


class Effect(IntEnum):
    """The mechanisms that few measurements test, or none."""

    BRANCHES = auto()
    FALSE_SHARING = auto()
    HANDOVERS = auto()
    PAGES = auto()
    LATE_LINES = auto()
    NODES = auto()
    CACHE_MODE = auto()
    DEPENDENT_MISSES = auto()
    LIBRARY_CALLS = auto()
    TASKS = auto()
    PAGE_FAULTS = auto()


@dataclass(frozen=True, eq=False)
class Work:
    """Arrays are [thread, loop] or [thread], and hold cycles unless noted."""

    team: Team
    memory: MemorySystem  # the busiest, if arrays lie in several
    cores: NDArray[np.int64]
    owners: tuple[Owner, ...]  # of the columns that are called loops below
    execution: Array  # of instructions
    limit: NDArray[np.int64]  # what bounds those, in CORE_LIMITS
    idle: Array  # between them, if the thread has a core to itself
    transfers: Array  # [level, thread, loop]: between each cache and the one nearer the core
    stalls: Array  # waiting for results, after branches, and for lines that come late
    chain: Array
    fills: Array  # [level, thread]: on each cache's port towards memory
    stream: Array  # seconds that the busiest prefetched stream takes from an idle memory
    queued: Array  # [thread, loop]: the latencies of all the core's requests, writes weighted
    awaited: Array  # those of the lines that no prefetcher asked for
    demand: Array  # seconds that a thread waits for those
    borrowed: Array  # the latencies of lines that another tile has already fetched from memory
    busy: Array  # seconds of the memory
    dispatch: Array  # seconds spent fetching chunks
    least: float  # seconds: the chunks' counter passes from core to core
    traffic: dict[str, float]  # bytes
    effects: dict[Effect, Array]  # what each adds to a thread, if nothing hides it
    is_cold: bool  # it finds no line from an earlier run
    left_scalar: frozenset[AnyLoop] = frozenset()  # vector loops whose lanes would have lost

    @cached_property
    def _cycles(self) -> tuple[Array, Array]:
        """[thread, loop]: those for which a thread keeps its core busy, and all if it is alone."""
        core, moving = self.team.machine.core, self.transfers.sum(axis=0)
        busy = self.execution + moving - core.cache_overlap * np.minimum(self.execution, moving)
        return busy, np.maximum(busy + self.idle + self.stalls, 1e-9)

    @cached_property
    def _none(self) -> Array:
        return np.zeros(len(self.cores))

    @cached_property
    def _seconds(self) -> tuple[Array, Array, Array, Array]:
        """The seconds of a thread alone: transfers and fills by level, requests, and prefetches."""
        machine, core = self.team.machine, self.team.machine.core
        queued = self.queued.sum(axis=1) / core.lines_in_flight
        prefetched = np.maximum(self.stream, queued - self.awaited / core.lines_in_flight)
        transfers = self.transfers.sum(axis=2) / machine.clock
        return transfers, self.fills / machine.clock, queued, prefetched

    def core_cycles(self, on_core: Any) -> Array:
        """[thread, loop]: threads take turns on a core, which hides their waiting."""
        core, threads = self.team.machine.core, on_core[:, None]
        busy, alone = self._cycles
        cycles = np.maximum(threads * busy, alone)
        if core.window == 1:  # it idles whenever all its threads wait at once
            at_random = threads * busy / np.maximum(1 - (1 - busy / alone) ** threads, 1e-9)
            out_of_step = np.minimum(self.stalls / (core.out_of_step * alone), 1)
            cycles += out_of_step * np.maximum(at_random - cycles, 0)
        return np.asarray(np.maximum(cycles, self.chain))

    def terms(self, on_core: Any, on_tile: Any) -> dict[str, Array]:
        """The seconds that each resource alone would take. Queueing stretches the last two."""
        machine = self.team.machine
        transfers, fills, queued, prefetched = self._seconds
        terms = {"core": self.core_cycles(on_core).sum(axis=1) / machine.clock, "fill": self._none}
        for level, (name, cache) in enumerate(machine.caches.items()):
            users = on_tile if 1 < cache.shared_by <= machine.cores_per_tile else on_core
            terms[name] = users * transfers[level] if level else self._none
            if cache.ports:
                caches = self.cores // cache.shared_by
                together = np.bincount(caches, transfers[level])[caches]
                terms[name] = np.maximum(terms[name], together / cache.ports)
            if cache.fill_cost:
                terms["fill"] = np.maximum(terms["fill"], users * fills[level])
        terms["memory"] = np.maximum(np.maximum(on_core * queued, prefetched), self.busy)
        terms["demand"] = prefetched + self.demand
        return terms

    def pace(self, terms: dict[str, Array]) -> tuple[Array, Array]:
        """The seconds that the core side takes, and those that an idle memory would."""
        *fixed, memory, demand = terms.values()
        near, far = reduce(np.maximum, fixed), np.maximum(memory, demand)
        if (overlap := self.team.machine.core.memory_overlap) == 1:
            return near, far
        exposed = (1 - overlap) * np.minimum(near, far)
        return near + exposed, far + exposed

    def explain(
        self, thread: int, all_terms: dict[str, Array], on_core: Any, stretch: float
    ) -> tuple[str, Callable[[], Array]]:
        """What bounds a thread, and on request the shares of its time for `CAUSES` and loops."""
        terms = {name: float(x[thread]) for name, x in all_terms.items()}
        terms["memory"] *= stretch
        terms["demand"] *= stretch
        worst = max(terms, key=terms.__getitem__)
        queued = self.queued[thread]
        if worst == "demand" and self.demand[thread] * stretch < terms["demand"] / 2:
            worst = "memory"
        borrowed = worst in ("memory", "fill") and self.borrowed[thread] > queued.sum() / 2
        if worst == "core":
            cycles = self.core_cycles(on_core)[thread]
            worst = self._core_limit(thread, int(cycles.argmax()), cycles.max(), on_core[thread])
        elif (worst == "demand" or borrowed) and stretch < _SATURATED:
            worst = "latency"
        elif worst in ("demand", "memory", "fill"):
            worst = self.memory.name
        return worst, partial(self._split, thread, on_core, terms)

    def _split(self, thread: int, on_core: Any, terms: dict[str, float]) -> Array:
        cycles, queued = self.core_cycles(on_core)[thread], self.queued[thread]
        in_memory = max(terms["memory"], terms["demand"], terms["fill"])
        weights = np.maximum(
            cycles / self.team.machine.clock, in_memory * queued / (queued.sum() or 1)
        )
        shares = weights / (weights.sum() or 1)
        return np.asarray(shares * self._parts(thread, on_core, shares * max(terms.values())))

    def _parts(self, thread: int, on_core: Any, seconds: Array) -> Array:
        """[cause, loop]: the share of a thread's `seconds` in each loop that each cause adds."""
        machine = self.team.machine
        turns = on_core[thread]
        executing = turns * self.execution[thread]
        moving = executing + turns * self.transfers[:, thread].sum(axis=0)
        cycles = np.array([executing, moving, self.core_cycles(on_core)[thread]]) / machine.clock
        cycles = np.minimum(
            np.minimum.accumulate(cycles[::-1])[::-1] / np.maximum(seconds, 1e-30), 1
        )
        return np.diff(cycles, axis=0, prepend=0, append=1)

    def _core_limit(self, thread: int, loop: int, cycles: float, on_core: int) -> str:
        machine = self.team.machine
        execution, transfers = self.execution[thread, loop], self.transfers[:, thread, loop]
        if self.chain[thread, loop] >= cycles or self.stalls[thread, loop] > cycles / 2:
            return "latency"
        if on_core * transfers.sum() > cycles / 2:
            return list(machine.caches)[int(transfers.argmax())]
        if execution and on_core < machine.core.issue_gap:
            return "issue"
        return CORE_LIMITS[self.limit[thread, loop]]
