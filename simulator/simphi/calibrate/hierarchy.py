"""The microbenchmarks of caches and memory, and the model's figures that reproduce them.

Data sized for each level are read, updated, written and chased through. The timing model's
equations are then solved backwards for the costs, overlaps and bandwidths that give those times.
"""

from collections.abc import Hashable
from functools import cache, partial
from typing import Any

import numpy as np

from simphi.calibrate.core import CoreTrials
from simphi.calibrate.microbenchmarks import CHASED, STRIDED, chasing, moving, striding, vector_of
from simphi.calibrate.stopwatch import Trial, ones
from simphi.calibrate.system import System
from simphi.timing.team import LARGE_PAGE

QUEUEING = 0.09  # as DDR4's loaded-latency curves give it
_LINE = 64  # the bytes that the figures below are for
_STREAMS, _CHAINS = 3, 16
_LAPS = 4  # of a chase, until a cache has taken in its lines
_PAGES = [STRIDED * n for n in (32, 48, 64, 80, 96, 128, 192)]  # the last is beyond any TLB
_WORK = {"cache": 6, "memory": 24}  # additions for each line
_HALF_MISSED = 1.11  # the middle of the miss ramp


def beyond_caches(system_memory: int, last_cache: int) -> int:
    """A size of data, in bytes, that is large enough to come from memory."""
    return min(max(4 * last_cache, 2**27), system_memory // 8, 2**30)


def _tlb(walks: list[float], in_flight: float) -> dict[str, float]:
    """The TLB's reach and the cost of a miss, from a load's extra cycles among so many pages.

    The reach is the number of pages at which half of the loads miss.
    """
    rising = np.maximum.accumulate(np.maximum(walks, 0))
    reach = np.interp((rising[0] + rising[-1]) / 2, rising, _PAGES)
    return {"small_pages": round(float(reach)), "miss": round(float(rising[-1]) * in_flight, 1)}


class HierarchyTrials:
    """The trials of the caches and the memory, and the `figures` that follow once they have run."""

    def __init__(self, system: System, vector_bits: int) -> None:
        self._system, self._cores = system, len(system.cores)
        self._probe = cache(
            partial(moving, vector_of("double", vector_bits // 64), vector_bits // 8)
        )
        caches = system.caches
        last = [*caches.values()][-1]
        large = beyond_caches(system.memory, last.size * self._cores // last.shared_by)
        self._data = ones(large)
        self.trials: dict[Hashable, Trial] = {}
        self._sizes = {"L1": caches["L1"].size // 2, "L2": caches["L2"].size // 3}
        if "L3" in caches:
            self._sizes["L3"] = min(3 * caches["L2"].size, large // 2)
        self._sizes["memory"] = large
        for level, size in self._sizes.items():
            self._add((level, "read"), size, True, False)
            streams = _STREAMS if level == "memory" else 1
            self._add((level, "update"), size, True, True, streams)
            self._add((level, "write"), size, False, True, streams)
            self.trials[level, "chase"] = self._chase(size, 1)
        self._far = [*self._sizes][-2]
        self._add("cache work", self._sizes[self._far], True, False, work=_WORK["cache"])
        self._add("memory work", large, True, False, work=_WORK["memory"])
        self._add("one stream", large, True, False, streams=1)
        self.trials["chains"] = self._chase(large, _CHAINS)
        for name, stride in (("lines", 3 * _LINE), ("pages", 65 * _LINE)):
            probe = striding(stride)
            for pages in _PAGES:
                self.trials[name, pages] = Trial(probe, [self._data], pages * stride, pages)
        self._add("all read", large // self._cores, True, False, threads=self._cores)
        self._add("all update", large // self._cores, True, True, threads=self._cores)
        self._steps: list[int] = []
        if "L3" in caches:
            each = min(2 * caches["L2"].size, large // self._cores)
            self._add("all L3", each, True, False, threads=self._cores)
            self._steps = np.geomspace(self._sizes["L3"], large / 2, 9).astype(int).tolist()
            for size in self._steps:
                self._add(size, size, True, False)

    def _add(
        self,
        key: Hashable,
        size: int,
        loads: bool,
        stores: bool,
        streams: int = _STREAMS,
        work: int = 0,
        threads: int = 1,
    ) -> None:
        part = size // streams // 1024 * 1024
        data = [self._data[k * (size // 4096 * 512) :] for k in range(threads)]
        part -= 1024 * (part > 2**16) * 5  # which keeps the last thread inside the data
        self.trials[key] = Trial(
            self._probe(loads, stores, streams, work), data, part, streams * part / _LINE
        )

    def _chase(self, size: int, chains: int) -> Trial:
        """One random cycle through the lines, but for the first few, which hold the chains."""
        words = ones(size + 2 * LARGE_PAGE, "int64")[LARGE_PAGE // 8 :]  # which gets large pages
        order = _LINE * (4 + np.random.default_rng(0).permutation(size // _LINE - 4))
        words[order // 8] = np.roll(order, -1)
        words[1 : chains + 1] = order[:: len(order) // chains][:chains]
        laps = _LAPS * len(order) // CHASED if size < self._sizes["memory"] else 1
        return Trial(chasing(chains), [words], _LINE, chains * CHASED, passes=laps)

    def figures(self, core: CoreTrials) -> dict[str, Any]:
        """What is measured of a machine file's core, caches and memory."""
        line = (self._system.line_size or _LINE) / _LINE
        took = {key: trial.seconds * core.clock for key, trial in self.trials.items()}
        took |= self._typical_of_l3(took)
        read, latency = took["memory", "read"], took["memory", "chase"]
        written = (took["memory", "update"] + took["memory", "write"]) / 2

        near, loading, storing = took[self._far, "read"], took["L1", "read"], took["L1", "update"]
        adding = {name: work * core.cycles("vector") for name, work in _WORK.items()}
        hidden = near + adding["cache"] - took["cache work"]
        in_cache = round(float(np.clip(hidden / min(near, adding["cache"]), 0, 1)), 2)
        busy = adding["memory"] + (1 - in_cache) * near
        shares = np.linspace(0, 1, 101)  # of the core's time, that adds to the memory's
        idle = np.maximum(read - shares * near, read / 2)
        with_work = np.maximum(busy, idle) + shares * np.minimum(busy, idle)
        share = float(shares[np.abs(with_work - took["memory work"]).argmin()])
        in_memory, exposed = round(1 - share, 2), min(share * near, read / 2)
        bandwidth, stretch = self._bandwidth(read, took["all read"])
        updated, _ = self._bandwidth(took["memory", "update"], took["all update"])
        writing = 1 / max(1 / updated - 1 / bandwidth, 0.5 / bandwidth)
        caches, so_far = {}, np.zeros(2)
        for name, facts in self._system.caches.items():
            stored = (took[name, "update"] + took[name, "write"]) / 2
            moves = np.array([took[name, "read"], stored]) - (1 - in_cache) * np.array(
                [loading, storing]
            )
            own = np.maximum(moves - so_far, 0) * (name != "L1")
            own[1] = max(own)
            so_far += own
            caches[name] = {
                "latency": f"{max(took[name, 'chase'], 1):.1f} cycles",
                "read_cost": round(float(own[0] * line), 2),
                "write_cost": round(float((own[1] - own[0]) * line), 2),
            }
            if name == "L3":
                caches[name] |= self._shared_cache(took, facts.shared_by, float(own[0]))
        gigabytes = _LINE * core.clock / 1e9

        def in_flight(cycles: float) -> float:
            return round(max(stretch * latency / max(cycles - exposed, 0.1) / line, 1), 2)

        misses = round(max(latency / took["chains"], 1), 1)
        return {
            "core": {
                "lines_in_flight": in_flight(read),
                "prefetch_depth": in_flight(took["one stream"]),
                "writeback_weight": round(max(written - read, 0) / (read - exposed), 2),
                "demand_misses": misses,
                "demand_misses_per_core": misses,
                "cache_overlap": in_cache,
                "memory_overlap": in_memory,
            },
            "tlb": _tlb([took["pages", n] - took["lines", n] for n in _PAGES], misses),
            "caches": caches,
            "memory": {
                "latency": f"{latency / core.clock * 1e9:.1f} ns",
                "read_bandwidth": f"{bandwidth * gigabytes:.1f} GB/s",
                "write_bandwidth": f"{writing * gigabytes:.1f} GB/s",
            },
        }

    def _typical_of_l3(self, took: dict[Hashable, float]) -> dict[Hashable, float]:
        """L2 keeps a part of data that are only a few times its size, which flatters L3."""
        if not self._steps:
            return {}
        near, far = took["L3", "read"], took["memory", "read"]
        held = [took[size] for size in self._steps if took[size] < near + (far - near) / 4]
        slower = float(np.median(held or [near])) / near
        return {("L3", kind): slower * took["L3", kind] for kind in ("read", "update", "write")}

    def _bandwidth(self, alone: float, together: float) -> tuple[float, float]:
        """The memory's limit in lines a cycle, and how much one core's queue stretches latency.

        The limit is the one at which queueing slows all the cores together as much as was measured.
        """
        rate = self._cores / together
        candidates = rate * np.geomspace(1.01, 4, 200)
        one, every = (
            1 + QUEUEING * x / np.maximum(candidates - x, 1e-9) for x in (1 / alone, rate)
        )
        best = np.abs(every / one - together / alone).argmin() if self._cores > 1 else -1
        return float(candidates[best]), float(min(one[best], 2))

    def _shared_cache(self, took: dict[Hashable, float], cores: int, cost: float) -> dict[str, Any]:
        """How much of L3 this process gets, and whether its cores wait for each other there."""
        near, far = took["L3", "read"], took["memory", "read"]
        figures: dict[str, Any] = {}
        if far > 1.25 * near:
            missed = np.maximum.accumulate(
                [(took[size] - near) / (far - near) for size in self._steps]
            )
            size = float(np.exp(np.interp(0.5, missed, np.log(self._steps)))) / _HALF_MISSED
            figures["size"] = int(max(size, self._sizes["L3"] * 4 / 3))
        if cores > 1 and 1.25 * near < took["all L3"] < took["all read"] / 1.25:
            figures["ports"] = round(max(cores * cost / took["all L3"], 1), 2)
        return figures
