"""The exact cache simulator against pycachesim (`pip install pycachesim`), on the same traces.

Both have a KNL core's L1 and L2, and the best processor time of each counts. Exits with 1 if a
ratio is below its target, if the misses differ, or if ten times the trace takes more memory.
"""

import resource
import sys
import time
from pathlib import Path

import numpy as np
from cachesim import Cache, CacheSimulator, MainMemory

from simphi.diagnostics import Position
from simphi.machine.loading import load_machine
from simphi.timing.cache import lru

TARGET, TURNS, LENGTH, LINE = 5, 5, 1 << 21, 64
CACHES = list(load_machine("knl-7250", Position(""), Path()).caches.values())
STEPS = np.arange(LENGTH)
TRACES = {
    "stream": 8 * STEPS,
    "three rows": 8 * (STEPS // 3) + 8 * 3000 * (STEPS % 3),
    "arrays in one set": 8 * (STEPS // 3) + (STEPS % 3 << 24),
    "columns": 8 * (STEPS // 500) + 8 * 1030 * (STEPS % 500),
    "random in 4 MiB": 8 * np.random.default_rng(0).integers(1 << 19, size=LENGTH),
}


def ours(addresses, repeats=1):
    caches, counts = lru.Hierarchy(CACHES, LINE, 1), np.zeros((1, 2, 2, 2), np.int64)
    accesses = (addresses // LINE << lru.SITE_BITS | 1) << lru.KIND_BITS | lru.LOAD
    start = time.process_time()
    for _ in range(repeats):
        caches.feed(accesses[None], np.array([LENGTH]), np.array([0]), counts)
    return time.process_time() - start, counts[0, lru.MISSES, :, 1].tolist()


def theirs(addresses):
    first, second = ((c.size // LINE // c.ways, c.ways, LINE, "LRU") for c in CACHES)
    memory, l2 = MainMemory(), Cache("L2", *second)
    memory.load_to(l2)
    memory.store_from(l2)
    l1 = Cache("L1", *first, store_to=l2, load_from=l2)
    simulator, listed = CacheSimulator(l1, memory), addresses.tolist()
    start = time.process_time()
    simulator.load(listed, length=8)
    return time.process_time() - start, [cache.stats()["MISS_count"] for cache in (l1, l2)]


def peak_memory_after(repeats):
    ours(TRACES["random in 4 MiB"], repeats)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def main():
    short, long = peak_memory_after(2), peak_memory_after(20)
    missed = long > 1.05 * short
    print(f"Ten times the trace takes {long / short:.2f} times the memory.")
    print(f"{'trace':<18} {'pycachesim M/s':>14} {'simphi M/s':>10} {'ratio':>6}")
    for name, addresses in TRACES.items():
        turns = zip(*((theirs(addresses), ours(addresses)) for _ in range(TURNS)), strict=True)
        (slow, expected), (quick, misses) = map(min, turns)
        missed |= slow / quick < TARGET or misses != expected
        rates = f"{LENGTH / slow / 1e6:>14.1f} {LENGTH / quick / 1e6:>10.1f}"
        print(f"{name:<18} {rates} {slow / quick:>6.1f}", "" if misses == expected else "DIFFER")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
