"""Both cache models against a plain simulation of every access, and against each other."""

import importlib
import os
from collections import OrderedDict
from pathlib import Path

import numpy as np
import pytest
from numba import prange
from simphi.workloads.transpose import transpose

import simphi
from seeds import FUZZ_SEED, seeds
from simphi.diagnostics import Position
from simphi.machine.loading import load_machine
from simphi.timing.cache import lru
from timing.random_nests import random_nest

LINE, WAYS, SIZE = 64, 16, 16 * 1024
BOTH = {"cache_model": ["fast", "exact"]}
MACHINE = {
    "extends": "knl-7250",
    "caches": {"L1": {"size": "2 KiB"}, "L2": {"size": f"{SIZE} B", "ways": WAYS}},
}


class Cache:
    """Counts the lines fetched and written back."""

    def __init__(self):
        self.sets = [OrderedDict() for _ in range(SIZE // LINE // WAYS)]
        self.lines = 0

    def access(self, address, writes):
        line = address // LINE
        held = self.sets[line % len(self.sets)]
        was_dirty = held.pop(line, None)
        self.lines += (was_dirty is None) + (writes and not was_dirty)
        held[line] = writes or bool(was_dirty)
        if len(held) > WAYS:
            held.popitem(last=False)


class Traced:
    def __init__(self, shape, start, cache):
        self.shape, self._start, self._cache = shape, start, cache
        self._strides = np.empty(shape).strides

    def __len__(self):
        return self.shape[0]

    def _access(self, index, writes):
        index = index if isinstance(index, tuple) else (index,)
        self._cache.access(self._start + sum(map(int.__mul__, index, self._strides)), writes)
        return 1.0

    def __getitem__(self, index):
        return self._access(index, False)

    def __setitem__(self, index, _):
        self._access(index, True)


def simulated_traffic(workload, n):
    module, cache = importlib.import_module(f"simphi.workloads.{workload}"), Cache()
    arguments = module.inputs(n)
    for k, (name, value) in enumerate(arguments.items()):
        if hasattr(value, "shape"):
            arguments[name] = Traced(value.shape, k << 30, cache)
    getattr(module, workload)(**arguments)
    return cache.lines * LINE


@pytest.mark.parametrize(
    ("workload", "n"),
    [
        ("triad", 10_001),
        ("matvec", 150),  # the vector stays
        ("stencil2d", 150),  # three rows stay
        ("stencil3d", 15),  # three planes stay
        ("stencil3d", 37),  # only rows do
        ("transpose", 101),  # a column's lines stay
        ("transpose", 128),  # they crowd into one set
        ("transpose_blocked", 201),
        ("matmul", 61),
    ],
)
def test_the_traffic_is_close(workload, n):
    settings = {"threads": 1, "streaming_stores": "never", "check": False, "machine": MACHINE}
    sweep = simphi.run({"workload": workload, "params": {"n": n}}, sweep=BOTH, **settings)
    fast, exact = (point.result.traffic["MCDRAM"] for point in sweep.points)
    expected = simulated_traffic(workload, n)
    assert (fast, exact) == (pytest.approx(expected, rel=0.1), pytest.approx(expected, rel=0.03))


def test_the_simulator_misses_exactly_when_a_plain_lru_cache_does():
    l2 = load_machine("knl-7250", Position(""), Path()).caches["L2"]
    caches = lru.Hierarchy([l2.model_copy(update={"size": SIZE, "ways": WAYS})], LINE, 1)
    lines, oracle = np.random.default_rng(0).geometric(0.003, 20_000), Cache()
    for line in lines.tolist():
        oracle.access(line * LINE, False)
    accesses = (lines << lru.SITE_BITS | 1) << lru.KIND_BITS | lru.LOAD
    counts = np.zeros((1, 2, 1, 2), np.int64)
    caches.feed(accesses[None], np.array([len(lines)]), np.array([0]), counts)
    assert counts.sum() == counts[0, lru.MISSES, 0, 1] == oracle.lines


@pytest.mark.random
def test_random_nests(tmp_path):
    def agrees(seed):
        print("seed", seed)  # a failure's output ends with its seed
        kernel, arrays = random_nest(seed, tmp_path)
        settings = {
            "machine": "knl-7250",
            "threads": 1,
            "streaming_stores": "never",
            "check": False,
        }
        fast, exact = simphi.simulate(kernel, *arrays, sweep=BOTH, **settings).points
        return fast.result.first_call_traffic == pytest.approx(
            exact.result.first_call_traffic, rel=0.1
        )

    apart = [seed for seed in seeds(60) if not agrees(seed)]
    # The fast model is to be close on 95% of nests. Chance alone gives fresh seeds up to 8 misses.
    assert len(apart) <= (8 if os.environ.get(FUZZ_SEED) else 3), apart


def test_threads_that_share_a_cache_fight_over_it(kernel):
    """Each keeps rereading 12 KiB of its own. Two fit a core's 32 KiB, and four do not."""
    body = "for i in prange(len(a)):\n for _ in range(50):\n  for j in range(1536): a[i, j] += 1"

    def traffic(threads):
        values = simphi.array((threads, 1536)), 0, 0, 0, 0
        sweep = kernel(body, values, threads=threads, affinity="compact", check=False, sweep=BOTH)
        return [
            point.result.first_call_traffic["L2"] / (threads * 12 * 1024) for point in sweep.points
        ]

    assert traffic(2) == pytest.approx([1, 1], abs=0.1)
    assert traffic(4) == pytest.approx([100, 100], rel=0.05)  # in and out, 50 times


def test_the_exact_model_has_a_limit():
    with pytest.raises(simphi.InputError, match="exact cache model takes at most"):
        simphi.run("triad", params={"n": 1e9}, cache_model="exact")


@pytest.mark.parametrize("other", ["a[j]", "a[n - 1 - i]"])
def test_an_array_that_is_read_in_two_ways_comes_from_memory_once(kernel, other):
    body = f"s = 0.0\nfor i in range(n):\n for j in range(n): s += a[i] * {other} * j\nreturn s"
    result = kernel(body, (np.ones(1024), 0, 0, 1024, 0), threads=1, check=False)
    assert result.first_call_traffic["MCDRAM"] == pytest.approx(1024 * 8, rel=0.02)


def test_threads_that_read_the_same_rows_wait_for_each_line_once():
    settings = {"machine": "knl-7250", "threads": 4, "affinity": "compact", "check": False}
    rows, n = np.ones((4, 8)), 1 << 21  # each iteration is too long to interleave with the others

    def weighted(rows, table):
        for i in prange(len(rows)):
            total = 0.0
            for j in range(len(table)):
                total += table[j] * rows[i, 0]
            rows[i, 1] = total

    for point in simphi.simulate(weighted, rows, np.ones(n), sweep=BOTH, **settings).points:
        assert point.result.traffic["MCDRAM"] == pytest.approx(8 * n, rel=0.01)


@pytest.mark.parametrize("threads", [2, 6])
def test_threads_of_a_tile_may_crowd_their_lines_into_different_sets(threads):
    """A column's 2,000 lines use an eighth of the L2's sets, and nearly fill those."""

    def missed(cache_model):
        a = np.zeros((2000, 4032))[:, :648]
        settings = {"machine": "knl-7250", "threads": threads, "check": False}
        result = simphi.simulate(
            transpose, np.zeros((648, 2000)), a, cache_model=cache_model, **settings
        )
        return result.first_call_traffic["MCDRAM"]

    assert missed("fast") == pytest.approx(missed("exact"), rel=0.15)
