"""Turns a sweep's points into rows of a table, with units in the names of the columns."""

from collections.abc import Sequence
from typing import Any

from simphi.machine.schema import CACHE_NAMES, MEMORY_NAMES
from simphi.result.plain import plain
from simphi.result.record import Result
from simphi.sweeps.points import Point
from simphi.units import giga_rate

_LEVELS = (*CACHE_NAMES[1:], *MEMORY_NAMES)
_OWN = ("time_s", "first_call_s", "last_call_s", "warm_call_s", "flops", "bytes")
_FIGURES = (
    *("workload", "machine", "threads", "cores_used", "memory", *_OWN),
    *("speedup", "efficiency", "gflop_per_s", "gb_per_s", "bound", "check"),
    *(f"traffic_{level}_bytes" for level in _LEVELS),
    *("to_card_bytes", "to_host_bytes", "error"),
)


def columns(keys: Sequence[str]) -> list[str]:
    """The names of a row's columns: the swept keys, and then the figures."""
    return list(dict.fromkeys((*keys, *_FIGURES)))


def row(point: Point, keys: Sequence[str]) -> dict[str, Any]:
    """A point's value in each column. A swept key holds its value as it was given."""
    figures = _figures(point.result) if point.result else {}
    own = {"speedup": point.speedup, "efficiency": point.efficiency, "error": point.error}
    return {**dict.fromkeys(columns(keys)), **figures, **plain(point.settings), **own}


def _figures(result: Result) -> dict[str, Any]:
    return {
        "workload": result.workload,
        "machine": result.machine,
        "threads": len(result.placement.cores),
        "cores_used": len(set(result.placement.cores)),
        "memory": result.memory,
        **{name: getattr(result, name) for name in _OWN},
        "gflop_per_s": giga_rate(result.flops, result.warm_call_s),
        "gb_per_s": giga_rate(result.bytes, result.warm_call_s),
        "bound": result.bound,
        "check": result.check.status,
        **{f"traffic_{level}_bytes": result.traffic.get(level) for level in _LEVELS},
        "to_card_bytes": result.offload.to_card_bytes,
        "to_host_bytes": result.offload.to_host_bytes,
    }
