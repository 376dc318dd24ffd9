"""A result with round figures, for testing what is done with results."""

from dataclasses import replace
from itertools import product

from simphi.diagnostics import Diagnostic, Position
from simphi.result.record import Check, LoopReport, Result, ThreadPlacement
from simphi.sweeps.points import Point, Sweep, compared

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


def sample_sweep(seconds, **keys):
    """A grid whose times are `seconds` of each point's values. None refuses the point."""
    refusal = Diagnostic("too-many", "error", Position("s.yaml", 2), "Lower `threads`.")
    points = []
    for values in product(*keys.values()):
        settings, time = dict(zip(keys, values, strict=True)), seconds(*values)
        result = time and sample_result(warm_call_s=time)
        points.append(Point(settings, result, () if time else (refusal,)))
    return Sweep.of(compared(points, list(keys)))
