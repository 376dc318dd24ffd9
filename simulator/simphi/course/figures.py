"""Defines the figures of a result that an exercise can set a target on."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from simphi import units
from simphi.offload.timeline import covered
from simphi.result.record import Result


@dataclass(frozen=True)
class Figure:
    """A number that is taken from a result, with its label and the way to print it."""

    label: str
    of: Callable[[Result], float | None]
    shown: Callable[[float], str] = "{:.4g}".format
    dimension: units.Dimension | None = None  # if a target may be written with a unit
    margin: float = 0.1  # the share of a limit by which right work should clear it


def _ratio(part: float | None, whole: float | None) -> float | None:
    return part / whole if part is not None and whole else None


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def _hidden_share(result: Result) -> float | None:
    if (split := result.offload.split) is None:
        return None
    return _ratio(split.hidden_transfer_s, split.hidden_transfer_s + split.transfer_s)


def _overlap(result: Result) -> float:
    timeline = result.offload.timeline
    host = [span for span in timeline if span.lane.startswith("host") and span.kind == "compute"]
    card = [span for span in timeline if not span.lane.startswith("host")]
    both = covered(host) + covered(card) - covered(host + card)
    return max(round(both, 12), 0.0)  # without the subtraction's rounding error


def _peak(result: Result) -> float | None:
    return result.roofs.flops["FMA"] / 1e9 if result.roofs else None


def _card_share(result: Result) -> float | None:
    on_cards = sum(x.self_flops or 0 for x in result.loops if not x.on_host)
    return _ratio(on_cards if result.offload.cards else 0, result.flops)


def _vector_share(result: Result) -> float | None:
    in_lanes, outer_depth = 0.0, math.inf  # of the vector loop that the next loop may be inside
    for loop in result.loops:
        if loop.depth <= outer_depth:
            outer_depth = loop.depth if loop.vector_length > 1 else math.inf
            in_lanes += loop.time_s * (loop.vector_length > 1)
    return _ratio(in_lanes, sum(x.self_time_s for x in result.loops))


def _mask_utilization(result: Result) -> float | None:
    loops = [x for x in result.loops if x.vector_length > 1]
    weighted = sum(x.mask_utilization * x.self_time_s for x in loops)
    return _ratio(weighted, sum(x.self_time_s for x in loops))


def _size(label: str, of: Callable[[Result], float | None]) -> Figure:
    return Figure(label, of, units.format_bytes, units.SIZE, margin=0)


def _share(label: str, of: Callable[[Result], float | None]) -> Figure:
    return Figure(label, of, _percent, margin=0.02)


FIGURES = {
    "warm_call_s": Figure("Time", lambda r: r.warm_call_s, units.format_time, units.TIME),
    "overlap_s": Figure(
        "Time in which the host computes during an offload", _overlap, units.format_time, units.TIME
    ),
    "flops": Figure("Flops", lambda r: r.flops, margin=0),
    "bytes": _size("Operands", lambda r: r.bytes),
    "flops_per_byte": Figure("Flops for each byte", lambda r: _ratio(r.flops, r.bytes), margin=0),
    "gflop_per_s": Figure("GFLOP/s", lambda r: units.giga_rate(r.flops, r.warm_call_s)),
    "gb_per_s": Figure("GB/s of operands", lambda r: units.giga_rate(r.bytes, r.warm_call_s)),
    "peak_gflop_per_s": Figure("Peak GFLOP/s", _peak),
    "to_card_bytes": _size("Data sent to the card", lambda r: r.offload.to_card_bytes),
    "to_host_bytes": _size("Data sent to the host", lambda r: r.offload.to_host_bytes),
    "hidden_share": _share("Share of transfer time that is hidden", _hidden_share),
    "card_share": _share("Share of flops on the card", _card_share),
    "vector_share": _share("Share of loop time in SIMD lanes", _vector_share),
    "mask_utilization": _share("Share of lanes in use", _mask_utilization),
}
