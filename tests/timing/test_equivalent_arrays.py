"""Timing like arrays once gives what timing each of them does."""

from itertools import chain

import numpy as np
import pytest
from numba import prange

import simphi
from simphi.timing.cache import reuse


def swap(a, b, c, d):
    for i in prange(len(a)):
        first, second = a[i], b[i]
        b[i] = first + c[i]
        a[i] = second + d[i]


def all_pairs(a, b, c, d):
    for i in prange(100):
        for j in range(len(a)):
            a[i] += b[j] * c[j] + d[j] * b[i] * c[i]


def one_is_written_first(a, b, c, d):
    for i in prange(len(a)):
        b[i] = 1.0
    for i in prange(1, len(a) - 20):
        a[i] = b[i - 1] + b[i + 20] + c[i - 1] + c[i + 20] + d[i]


@pytest.mark.parametrize("kernel", [swap, all_pairs, one_is_written_first])
def test_equivalent_arrays_change_no_figure(kernel, monkeypatch):
    def figures(find_equivalent):
        def find(plan, *lists):
            find_equivalent(plan, *lists)
            equivalents.extend(
                group for groups in lists for group in groups if group.equivalent is not group
            )

        equivalents = []
        monkeypatch.setattr(reuse, "find_equivalent", find)
        sweep = simphi.simulate(kernel, *arrays, check=False, sweep={"threads": [1, 7, 244]})
        results = [point.result for point in sweep.points]
        return equivalents, [(x.first_call_s, x.warm_call_s, *x.traffic.values()) for x in results]

    def find_none(plan, *lists):
        for group in chain(*lists):
            group.equivalent = group

    arrays = [simphi.array(50_000) for _ in range(4)]
    (equivalents, once), (_, each) = figures(reuse.find_equivalent), figures(find_none)
    assert equivalents
    np.testing.assert_allclose(once, each, rtol=1e-6)
