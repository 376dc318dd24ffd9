"""Predictions against published measurements, and against arithmetic done on paper."""

import numpy as np
import pytest
from numba import prange

import simphi
from simphi import array, loop


def run(workload, n, machine="knl-7250", **settings):
    scenario = {"workload": workload, "machine": machine, "params": {"n": n}, "check": False}
    return simphi.run(scenario | settings)


def bandwidth(result):
    return result.bytes / result.warm_call_s / 1e9


# Intel's micperf STREAM triad on a Xeon Phi 7250, in MCDRAM with streaming stores.
@pytest.mark.parametrize(("threads", "measured"), [(1, 15.3), (2, 19.8), (68, 463)])
def test_triad_is_within_a_tenth_of_the_measurement(threads, measured):
    result = run("triad", 64e6, threads=threads, affinity="scatter", streaming_stores="always")
    assert bandwidth(result) == pytest.approx(measured, rel=0.1)


@pytest.mark.parametrize(("stores", "lines"), [("always", 3), ("auto", 3), ("never", 4)])
def test_an_ordinary_store_reads_its_line_first(stores, lines):
    result = run("triad", 64e6, threads=68, streaming_stores=stores)
    assert result.traffic["MCDRAM"] == pytest.approx(lines * 8 * 64e6, rel=0.001)
    assert (result.bound, result.traffic["DDR"]) == ("MCDRAM", 0)


def test_the_default_memory_is_the_fastest_that_holds_the_data():
    assert run("triad", 5e8).memory == "mcdram"
    large = run("triad", 2e9)
    assert (large.memory, large.bound) == ("ddr", "DDR")
    assert 70 < bandwidth(large) < 115.2  # six channels of DDR4-2400


def test_data_that_fit_in_the_caches_stay_there_between_calls():
    second = run("triad", 1e5, threads=68, repeat=2)
    assert second.first_call_traffic["MCDRAM"] >= 24e5 and second.traffic["MCDRAM"] == 0
    assert second.last_call_s < second.first_call_s
    assert second.time_s == pytest.approx(second.first_call_s + second.last_call_s)


def fused(out, x):
    for i in loop(len(out), parallel=True, simd=True):
        p, q, r, s = x[i], x[i] + 1, x[i] + 2, x[i] + 3
        for _ in range(100_000):
            p, q, r, s = p * p + q, q * q + r, r * r + s, s * s + p
            p, q, r, s = p * p + q, q * q + r, r * r + s, s * s + p
        out[i] = p + q + r + s


def flop_rate(machine, threads):
    settings = {"machine": machine, "threads": threads, "affinity": "compact", "check": False}
    result = simphi.simulate(fused, array(9600), array(9600), **settings)
    return result.flops / result.warm_call_s / 1e9, result.bound


def test_a_lone_knc_thread_issues_every_second_cycle():
    peak = 16 * 1.238  # of a core: 8 lanes of fused multiply-add
    (one, bound), (two, _), (four, _) = (flop_rate("knc-7120p", n) for n in (1, 2, 4))
    assert one == pytest.approx(peak / 2, rel=0.02) and bound == "issue"
    assert two == pytest.approx(peak, rel=0.02) == four


def test_threads_hide_the_latency_of_a_chain():
    def cycles_per_step(threads):
        settings = {"threads": threads, "affinity": "compact", "params": {"n": 64, "steps": 10**6}}
        result = run("logistic", 0, **settings)
        return result.warm_call_s * 1.4e9 / (8 * 10**6), result.bound

    assert cycles_per_step(1) == (pytest.approx(12, rel=0.01), "latency")  # two operations of 6
    assert cycles_per_step(4)[0] == pytest.approx(3, rel=0.01)


def triangle(out, x):
    for i in prange(len(out)):
        for j in range(i):
            out[i] += np.sqrt(x[j % 64] + i)


def test_a_triangle_is_unbalanced_under_a_static_schedule_only():
    def time(schedule, threads):
        settings = {"threads": threads, "schedule": schedule, "check": False}
        return simphi.simulate(triangle, array(20_000), array(64), **settings).warm_call_s

    even = time("static", 1) / 10
    assert time("static", 10) == pytest.approx(1.9 * even, rel=0.03)  # the last tenth has 19%
    for schedule in ("static,1", "dynamic,16", "guided"):
        assert time(schedule, 10) == pytest.approx(even, rel=0.05)


def test_a_tiny_loop_costs_its_fork_and_join():
    result = run("triad", 64 * 8, threads=64, affinity="scatter")
    assert result.bound == "overhead"
    assert result.warm_call_s == pytest.approx(2 * 6 * 0.64e-6, rel=0.1)  # two trees of 6 levels


@pytest.mark.parametrize("workload", ["triad", "stencil2d", "nbody"])
def test_better_hardware_is_never_slower(workload):
    def time(**changes):
        return run(workload, 4000, {"extends": "knl-7250", **changes}, threads=68).warm_call_s

    base = time()
    assert time(clock="2.8 GHz") < base
    assert time(caches={"L2": {"size": "8 MiB"}}) <= base
    # Threads that end almost together leave as one, which blurs the fourth digit.
    assert time(memories={"MCDRAM": {"read_bandwidth": "900 GB/s"}}) <= 1.001 * base


def test_the_same_scenario_gives_the_same_result():
    first, second = (run("spmv", 5000, schedule="dynamic,7").to_dict() for _ in range(2))
    assert first == second
