"""The arrays that a run leaves in reference cycles are freed before a later run."""

import gc
import weakref

import numpy as np
import pytest

from simphi.runs import garbage


@pytest.fixture
def collector(monkeypatch):
    """One that has seen the process before it grew, and is alone in collecting."""
    monkeypatch.setattr(garbage, "_INTERVAL", 0)
    gc.collect()
    gc.disable()
    collector = garbage.Collector()
    collector.before_run()
    yield collector
    gc.enable()


@pytest.mark.parametrize(
    ("mebibytes", "is_old", "is_freed"), [(320, False, True), (320, True, True), (8, False, False)]
)
def test_much_is_freed_whatever_its_age_and_little_is_left(collector, mebibytes, is_old, is_freed):
    cycle = [np.ones(mebibytes * 2**20, np.uint8)]
    cycle.append(cycle)
    array = weakref.ref(cycle[0])
    if is_old:
        gc.collect()
    del cycle
    collector.before_run()
    assert (array() is None) == is_freed
