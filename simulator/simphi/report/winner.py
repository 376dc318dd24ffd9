"""Why the best point of a sweep wins: what goes wrong when one key at a time is changed."""

from collections.abc import Iterator

from simphi.machine.schema import MEMORY_NAMES
from simphi.report.text import counted, figure, setting_text
from simphi.result.record import Result
from simphi.sweeps.points import Point, Sweep
from simphi.units import format_time

_SAME = 1.02  # times as long
_MORE = 1.15  # times as much, from which an amount counts as a cause
_WASTES = {
    "allocation": "allocating",
    "transfer": "in transfers that nothing hides",
    "launch": "launching",
}


def named(point: Point) -> str:
    return ", ".join(f"{key}={setting_text(value)}" for key, value in point.settings.items())


def reasons(sweep: Sweep) -> Iterator[str]:
    """For each key, the slowest of the points that differ from the best in nothing else."""
    ranked = sweep.ranked
    if len(ranked) < 2 or not (best := ranked[0]).result or not best.seconds:
        return
    cores = best.result.placement.cores
    team = f"{counted(len(cores), 'thread')} on {counted(len(set(cores)), 'core')}"
    yield f"It has {team}, and is bound by {best.result.bound}."
    keys = sweep.keys
    rivals = {
        differing[0]: point
        for point in ranked
        for differing in [[k for k in keys if point.settings.get(k) != best.settings.get(k)]]
        if len(differing) == 1
    }
    for key, rival in (rivals or {"": ranked[1]}).items():
        assert rival.result and rival.seconds
        name = f"{key}={setting_text(rival.settings.get(key))}" if key else named(rival)
        if (ratio := rival.seconds / best.seconds) < _SAME:
            yield f"{f'Any other {key}' if key else name} is within {_SAME - 1:.0%} of it."
        else:
            causes = ", and ".join(_differences(rival.result, best.result))
            yield f"With {name} it takes {figure(ratio)} times as long{causes and ': '}{causes}."


def _differences(slow: Result, fast: Result) -> Iterator[str]:
    if slow.flops and fast.flops and slow.flops > _MORE * fast.flops:
        yield f"it does {figure(slow.flops / fast.flops)} times the flops"
        return
    own, best = slow.placement.cores, fast.placement.cores
    if _MORE * len(set(own)) < len(set(best)):
        yield f"it uses {counted(len(set(own)), 'core')}"
    elif len(own) != len(best):
        yield f"it has {len(own) / len(set(own)):.3g} threads a core"
    if slow.memory != fast.memory:
        yield f"its memory is {slow.memory}"
    moved, least = (sum(x.traffic.get(name, 0) for name in MEMORY_NAMES) for x in (slow, fast))
    if least and moved > _MORE * least and slow.bound in MEMORY_NAMES:
        yield f"it has {figure(moved / least)} times the memory traffic"
    if slow.offload.split and fast.offload.split:
        more = {
            doing: getattr(slow.offload.split, f"{part}_s")
            - getattr(fast.offload.split, f"{part}_s")
            for part, doing in _WASTES.items()
        }
        if more[doing := max(more, key=more.__getitem__)] > 0:
            yield f"it spends {format_time(more[doing])} more {doing}"
    if slow.bound != fast.bound:
        yield f"it is bound by {slow.bound}"
