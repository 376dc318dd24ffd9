"""The footprint model's traffic against a simulation of every access in an LRU cache."""

import importlib
from collections import OrderedDict

import numpy as np
import pytest

import simphi

LINE, WAYS, SIZE = 64, 16, 16 * 1024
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
    result = simphi.run({"workload": workload, "params": {"n": n}}, **settings)
    assert result.traffic["MCDRAM"] == pytest.approx(simulated_traffic(workload, n), rel=0.15)
