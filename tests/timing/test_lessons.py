"""What courses on the Xeon Phi teach has to emerge from the model."""

import numpy as np
import pytest
from numba import prange

import simphi
from simphi import array


def run(workload, machine="knl-7250", params=None, **settings):
    return simphi.run(workload, machine=machine, params=params, check=False, **settings)


def times(workload, key, values, **settings):
    sweep = run(workload, sweep={key: values}, **settings)
    return [point.result.warm_call_s for point in sweep.points]


def test_balanced_beats_scatter_where_neighbours_share_data():
    settings = {
        "machine": "knc-7120p",
        "params": {"n": 246},
        "threads": 122,
        "schedule": "static,1",
    }
    balanced, scatter = times("stencil3d", "affinity", ["balanced", "scatter"], **settings)
    assert balanced < 0.85 * scatter


def test_compact_loses_when_it_leaves_cores_idle():
    compact, scatter = times("nbody", "affinity", ["compact", "scatter"], threads=68)
    assert compact > 3 * scatter


def sweeps(x):
    for t in prange(len(x)):
        for _ in range(50):
            for i in range(x.shape[1]):
                x[t, i] += 1


def test_more_threads_a_core_can_overflow_the_cache():
    """A row of 320 KiB for each thread: two fit a tile's 1 MiB, and eight do not."""
    settings = {"machine": "knl-7250", "check": False, "sweep": {"threads": [68, 272]}}
    few, many = (p.result for p in simphi.simulate(sweeps, array((272, 40960)), **settings).points)
    assert many.warm_call_s > 2 * few.warm_call_s
    assert many.traffic["MCDRAM"] > 20 * few.traffic["MCDRAM"]


def norms(out, x, y, z):
    for i in prange(len(out)):
        for j in range(len(x)):
            out[i] += x[j] * x[j] + y[j] * y[j] + z[j] * z[j]


@pytest.mark.parametrize("machine", ["knl-7250", "knc-7120p"])
def test_a_structure_of_arrays_beats_an_array_of_structures(machine):
    structures, arrays = array((2048, 4), np.float32).T, array((4, 2048), np.float32)
    slow, fast = (
        simphi.simulate(
            norms, array(10**4, np.float32), p[0], p[1], p[2], machine=machine, check=False
        )
        for p in (structures, arrays)
    )
    assert slow.warm_call_s > 2 * fast.warm_call_s


def test_blocking_and_padding_help_transposition():
    naive, blocked = (
        [run(workload, params={"n": n}, threads=1) for n in (4096, 4128)]
        for workload in ("transpose", "transpose_blocked")
    )
    assert blocked[0].warm_call_s < naive[0].warm_call_s / 2
    assert naive[0].traffic["MCDRAM"] > 2 * naive[1].traffic["MCDRAM"]
    assert blocked[0].traffic["L2"] > 2 * blocked[1].traffic["L2"]
    for crowded, padded in (naive, blocked):
        assert crowded.warm_call_s > padded.warm_call_s
        assert [d.id for d in crowded.diagnostics] == ["set-conflicts"] and not padded.diagnostics
