"""Places a run's loops in the roofline, by their flops a byte and their rates."""

from math import inf
from typing import NamedTuple

from simphi.result.record import Result

_MOST_DOTS = 8
_LEAST_SHARE = 0.01  # of the longest loop's time


class Dot(NamedTuple):
    """A loop's place in the roofline."""

    label: str
    intensity: float  # flops a byte, from 0 to infinity
    gflops: float


def dots(result: Result, classic: bool) -> list[Dot]:
    """A dot for each long loop on the device, inner loops included, and one for a whole offload."""
    loops = sorted((x for x in result.loops if x.time_s and not x.on_host), key=lambda x: -x.time_s)
    found = [
        _dot(
            f"{x.function}, line {x.line}",
            x.flops,
            x.memory_bytes if classic else x.bytes,
            x.time_s,
        )
        for x in loops[:_MOST_DOTS]
        if x.time_s >= _LEAST_SHARE * loops[0].time_s
    ]
    offload = result.offload
    linked = (offload.to_card_bytes + offload.to_host_bytes) / result.repeat
    if linked and result.warm_call_s and not offload.resident:
        label = "the whole offload, by bytes over PCIe"
        found.append(_dot(label, result.flops or 0, linked, result.warm_call_s))
    return found


def _dot(label: str, flops: float, size: float, seconds: float) -> Dot:
    return Dot(label, flops and (flops / size if size else inf), flops / seconds / 1e9)
