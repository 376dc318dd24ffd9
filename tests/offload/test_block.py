"""The `offload:` block: what it infers, what it moves, and how its stages overlap."""

import numpy as np
import pytest
from numba import prange

import simphi
from host_programs import seconds, spans

TWO_CARDS = {"extends": "knl-pcie", "cards": 2}
N = 1003


def offloaded(workload, n, machine=TWO_CARDS, settings=None, **block):
    scenario = {"workload": workload, "machine": machine, "params": {"n": n}, "offload": block}
    return simphi.run(scenario | (settings or {}))


def moved(result):
    return result.offload.to_card_bytes, result.offload.to_host_bytes


@pytest.mark.parametrize(
    "block",
    [
        {},
        {"chunks": 7, "buffers": 2},
        {"chunks": 5, "buffers": 3, "cards": 2, "host_share": 0.3},
        {"chunks": 3, "resident": True},
    ],
    ids=str,
)
@pytest.mark.parametrize("workload", ["triad", "dot", "stencil2d", "matvec", "spmv"])
def test_the_values_survive_the_journey(workload, block):
    result = offloaded(workload, 61, **block)
    assert result.ok and result.check.status == "match", result.check.detail


@pytest.mark.parametrize("n", [1001, 5003])
def test_a_sum_that_cards_and_host_share_is_no_mismatch(n):
    assert offloaded("dot", n, chunks=5, buffers=3, cards=2, host_share=0.3).check.status == "match"


def test_inputs_go_out_and_outputs_come_back():
    assert moved(offloaded("triad", N, chunks=7)) == (2 * 8 * N, 8 * N)


def test_a_reduction_returns_no_array():
    assert moved(offloaded("dot", N, chunks=7)) == (2 * 8 * N, 0)


def test_an_array_that_every_chunk_reads_goes_once_to_each_card():
    assert moved(offloaded("matvec", 100, chunks=10)) == (8 * (100 * 100 + 100), 800)
    assert moved(offloaded("matvec", 100, chunks=10, cards=2)) == (8 * (100 * 100 + 200), 800)


def smooth(new, old):
    for i in prange(1, len(old) - 1):
        new[i] = old[i - 1] + old[i + 1]


def test_each_chunk_gets_its_halo():
    result = simphi.simulate(smooth, np.zeros(N), np.arange(N * 1.0), offload={"chunks": 7})
    assert moved(result) == (8 * (N - 2 + 2 * 7), 8 * (N - 2))
    np.testing.assert_array_equal(result.arrays["new"][1:-1], 2 * np.arange(1, N - 1))


def clip(a, b):
    for i in prange(len(a)):
        if b[i] > 0:
            a[i] = b[i]


def test_an_output_that_is_written_only_in_part_is_sent_too():
    result = simphi.simulate(clip, np.full(N, 7.0), np.arange(N) % 2.0, offload={"chunks": 4})
    assert result.check.status == "match"
    assert moved(result) == (2 * 8 * N, 8 * N)


def test_the_hosts_share_does_not_travel():
    result = offloaded("triad", 1000, host_share=0.25)
    assert moved(result) == (2 * 8 * 750, 8 * 750)
    assert spans(result, "compute", "host")


@pytest.mark.parametrize(("resident", "times"), [(False, 5), (True, 1)])
def test_resident_data_travel_once(resident, times):
    result = offloaded("triad", N, settings={"repeat": 5}, resident=resident)
    assert moved(result) == (times * 2 * 8 * N, times * 8 * N)


def streamed(machine, buffers, steps):
    settings = {"params": {"n": 2e8, "steps": steps}, "check": False, "repeat": 2}
    return offloaded("logistic", 0, machine, settings, chunks=200, buffers=buffers)


def stages(result):
    """The time of each stage, and of all that follows the allocation."""
    kernels = seconds(result, "compute") + seconds(result, "launch")
    ways = [seconds(result, "transfer", f"{way} card 0") for way in ("to", "from")]
    return [*ways, kernels], result.last_call_s - seconds(result, "allocation")


@pytest.mark.parametrize("steps", [5, 1000])
def test_one_buffer_takes_the_sum_of_the_stages_and_two_the_slowest(steps):
    each, whole = stages(streamed("knl-pcie", 1, steps))
    assert whole == pytest.approx(sum(each), rel=0.02)
    each, whole = stages(streamed("knl-pcie", 2, steps))
    assert max(each) < whole < 1.04 * max(each) < sum(each)
    assert (max(each) == each[2]) == (steps == 1000)


def test_on_a_half_duplex_link_the_two_ways_are_one_stage():
    (to, back, _), whole = stages(streamed("knc-7120p", 2, 1))
    assert to + back < whole < 1.04 * (to + back)


def test_chunks_let_data_larger_than_the_card_through():
    assert offloaded("triad", 1e9, "knc-3120a", {"check": False}, chunks=16, buffers=2).ok
    with pytest.raises(simphi.InputError, match="24 GB"):
        offloaded("triad", 1e9, "knc-3120a", {"check": False})


def running_sum(a):
    for i in range(1, len(a)):
        a[i] += a[i - 1]


def by_columns(b):
    for j in prange(b.shape[1]):
        for i in range(b.shape[0]):
            b[i, j] += 1


def test_what_cannot_be_cut_up_is_refused():
    with pytest.raises(simphi.InputError, match="no parallel loop"):
        simphi.simulate(running_sum, np.ones(10), offload={"chunks": 2})
    with pytest.raises(simphi.InputError, match="separate slices of 'b'"):
        simphi.simulate(by_columns, np.ones((9, 9)), machine=TWO_CARDS, offload={"cards": 2})
    with pytest.raises(simphi.InputError, match="1 usable card, not 2"):
        offloaded("triad", 50, "knl-pcie", cards=2)
