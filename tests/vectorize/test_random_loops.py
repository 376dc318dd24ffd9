"""Random loops: the vectorizer's own choice changes nothing, and races are found exactly."""

from collections import defaultdict

import numpy as np
import pytest

import simphi
from execute.harness import Run
from seeds import seeds
from simphi.execute import summary
from simphi.execute.memory.binding import plain
from vectorize.random_loops import ParallelWriter, TangledWriter, Writer, random_kernel

pytestmark = pytest.mark.random


@pytest.mark.parametrize("seed", seeds(24))
def test_they_match_numba(seed, tmp_path):
    kernel, arguments = random_kernel(Writer(seed), tmp_path)
    result = simphi.simulate(kernel, *arguments, simd=512)
    assert result.check.status == "match", result.check.detail


@pytest.mark.parametrize("writer", [Writer, TangledWriter])
@pytest.mark.parametrize("seed", seeds(24, 817_967_109))
def test_lanes_change_no_value_and_bounds_give_the_executed_counts(seed, writer, tmp_path):
    kernel, arguments = random_kernel(writer(seed), tmp_path)
    vector, scalar = (Run(kernel, *arguments, simd=simd) for simd in (512, "off"))
    in_lanes, in_order = vector.execute(), scalar.execute()
    for name, argument in in_order.arguments.items():
        np.testing.assert_array_equal(plain(in_lanes.arguments[name]), plain(argument))
    assert in_lanes.result == pytest.approx(in_order.result, rel=1e-12)
    counted, executed = (summary.runs(c.total) for c in (vector.counts(), vector.executed_counts()))
    np.testing.assert_allclose(counted, executed)


class Recorder:
    """Runs a kernel as plain Python, and notes which parallel iterations use each address."""

    def __init__(self, kernel, arguments):
        self.has_race = False
        kernel.__globals__["prange"] = self._prange
        kernel(*(Recorded(x, self) if isinstance(x, np.ndarray) else x for x in arguments))

    def _prange(self, *bounds):
        self.users, self.written = defaultdict(set), set()
        for self.iteration in range(*bounds):
            yield self.iteration
        self.has_race |= any(len(self.users[address]) > 1 for address in self.written)


class Recorded:
    def __init__(self, array, recorder):
        self._array, self._recorder = array, recorder

    def _use(self, index):
        offset = np.dot(np.mod(index, self._array.shape), self._array.strides)
        address = self._array.ctypes.data + offset
        self._recorder.users[address].add(self._recorder.iteration)
        return address

    def __getitem__(self, index):
        self._use(index)
        return self._array[index].item()

    def __setitem__(self, index, value):
        self._recorder.written.add(self._use(index))
        self._array[index] = value


@pytest.mark.parametrize("seed", seeds(36, 625_683_668))
def test_a_race_is_reported_exactly_if_two_iterations_conflict(seed, tmp_path):
    kernel, arguments = random_kernel(ParallelWriter(seed), tmp_path)
    run = Run(kernel, *arguments)
    proved, observed = list(summary.proved_races(run.plan, run.counts())), run.execute().diagnostics
    has_race = Recorder(kernel, arguments).has_race
    assert bool(observed) == has_race, observed
    assert has_race or not proved
