"""A result with round figures, for testing what is done with results."""

from dataclasses import replace

from simphi.result.record import Check, LoopReport, Result, ThreadPlacement

_LOOP = LoopReport(
    function="f",
    file="k.py",
    line=9,
    depth=0,
    parallel=True,
    vectorized=True,
    vector_length=8,
    reason="unit stride",
    mask_utilization=0.75,
    time_s=0.002,
    self_time_s=0.002,
    flops=20_000_000,
    bytes=240_000_000,
    memory_bytes=320_000_000,
    causes={"memory": 0.002},
    on_host=False,
)
_SAMPLE = Result(
    workload="k.py:f",
    machine="knl-7250",
    memory="mcdram",
    repeat=1,
    time_s=0.502,
    first_call_s=0.502,
    last_call_s=0.502,
    warm_call_s=0.002,
    flops=20_000_000,
    bytes=240_000_000,
    bound="MCDRAM",
    counts="bounds",
    placement=ThreadPlacement((0, 0, 1, 1, 2), "balanced", "static", 68),
    check=Check("match", "equal to numba's", {"n": 101}, 101, 0.0),
    traffic={"L2": 320_000_000, "MCDRAM": 320_000_000},
    loops=(_LOOP,),
)


def sample_result(**changes):
    return replace(_SAMPLE, **changes)
