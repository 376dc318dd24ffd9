"""Each bundled scenario teaches what its first line says."""

import simphi
from simphi.report.timeline import timeline


def warm_calls(name):
    sweep = simphi.run(name, check=False)
    assert len(sweep.ranked) == len(sweep.points)
    return {tuple(p.settings.values()): p.result.warm_call_s for p in sweep.points}


def test_compact_leaves_cores_idle_until_the_chip_is_full():
    time = warm_calls("affinity")
    assert time[68, "compact"] > 2 * time[68, "scatter"]
    assert time[272, "compact"] < 1.1 * time[272, "scatter"]


def test_mcdram_pays_once_enough_threads_ask_for_data():
    time = warm_calls("memory-modes")
    assert time[68, "mcdram"] < time[68, "cache"] < time[68, "ddr"] / 3
    assert time[8, "ddr"] < 2 * time[8, "mcdram"]


def test_each_doubling_of_the_lanes_gains():
    time = warm_calls("simd")
    assert time["off",] > 1.5 * time[128,] > 1.5**2 * time[256,] > 1.5**3 * time[512,]


def test_double_buffering_shows_transfers_during_computing():
    result = simphi.run("double-buffering")
    assert result.check.status == "match"
    lanes = [line.split("|") for line in timeline(result.offload.timeline) if "|" in line]
    bars = {label.strip(): bar for label, bar, _ in lanes}
    columns = list(zip(bars["to card 0"], bars["card 0"], strict=True))
    assert columns.count(("=", "#")) >= 10


def test_a_second_buffer_pays_and_the_best_chunk_count_is_in_between():
    time = warm_calls("double-buffering-sweep")
    chunks, buffers = min(time, key=time.get)
    assert buffers == 2
    assert min(time)[0] < chunks < max(time)[0]


def faster(name, changes, **common):
    """How many times faster the scenario is as it stands. Both ways give the same answer."""
    result = simphi.run(name, **common)
    changed = simphi.run(name, **common, **changes, check=False)
    assert result.check.status == "match"
    assert [d for d in result.diagnostics + changed.diagnostics if d.severity != "note"] == []
    assert result.value == changed.value
    return changed.warm_call_s / result.warm_call_s


def test_a_synchronous_offload_hides_nothing():
    result = simphi.run("offload-synchronous", params={"steps": 100})
    assert result.ok and "[MIC Time]" in result.stdout
    assert result.offload.split.hidden_transfer_s == 0


def test_persistent_data_pay():
    assert faster("offload-persistent", {"params.keep": False}, params={"n": 300}) > 3


def test_hiding_both_directions_gains_more_than_hiding_the_input():
    input_alone, both = (
        faster(name, {"params.overlap": False}, params={"blocks": 30})
        for name in ("offload-prefetch", "offload-pipeline")
    )
    assert 1.1 < input_alone < both


def test_host_and_card_together_beat_either_alone():
    for share in (0, 1):
        assert faster("offload-host-and-card", {"params.host_share": share}) > 1.1


def test_a_second_card_pays():
    two, one = (
        simphi.run("offload-halo-exchange", check=False, **{"machine.cards": n}) for n in (2, 1)
    )
    assert one.offload.split.compute_s > 1.8 * two.offload.split.compute_s
    assert one.warm_call_s > 1.15 * two.warm_call_s  # allocating takes as long for two as for one


def test_shared_memory_suits_sparse_updates_only():
    time = warm_calls("offload-shared-memory")
    assert time[100_000, True] < time[100_000, False] / 5
    assert time[1, True] > 2 * time[1, False]
