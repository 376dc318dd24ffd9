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
