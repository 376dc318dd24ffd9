"""Estimates which of a group's lines are prefetched, and which a thread has to wait for.

A prefetcher follows a limited number of contiguous streams, and does not expect the start of each.
The compiler's own prefetches bring lines on into L1, and a directive extends them to any stride.
Nothing can fetch early from an address that the load before has yet to give.
"""

from typing import NamedTuple

from simphi.cost.plan import Plan
from simphi.machine.schema import Core
from simphi.timing.cache.group import Group
from simphi.vectorize.analysis.accesses import Stride


class Foresight(NamedTuple):
    """The shares of lines that a thread has to wait for, by where they come from."""

    from_memory: float
    from_cache: float  # beyond L2
    from_l2: float
    depth: float  # lines in flight for each stream


def foresight(plan: Plan, group: Group, chunk: float, sharers: float, chased: bool) -> Foresight:
    """A thread runs `chunk` iterations in a row, and `sharers` threads use one prefetcher.

    A `chased` address comes from the load before.
    """
    core, is_stream = plan.machine.core, not group.reuse or has_stride(plan, group)
    directives = (loop.directives.prefetch for loop in reversed(group.loops))
    asked = next((directive for directive in directives if directive is not None), None)
    in_software = (core.compiler_prefetches and is_stream) if asked is None else asked
    in_software &= not chased
    in_lanes = any(loop in plan.vectors for loop in group.loops)
    followed, first = (group.unforeseen(n, chunk) for n in (core.prefetch_streams / sharers, 1))
    if asked and in_software:  # whatever the stride, from the second iteration on
        trips = group.trips[-1] if len(group.loops) > 1 else chunk
        followed, first = (min(share, 1 / max(trips, 1)) for share in (followed, first))
    is_stream |= bool(asked and in_software)
    return foreseen(core, followed, first, in_software, in_lanes, is_stream)


def has_stride(plan: Plan, group: Group) -> bool:
    """Whether the innermost loop steps through memory, wherever the loops around it start it."""
    form = plan.forms.get(group.loops[-1], {}).get(group.streams[0].access.site)
    return bool(form and form.stride in (Stride.UNIT, Stride.REVERSED, Stride.CONSTANT))


def foreseen(
    core: Core, followed: float, first: float, in_software: bool, in_lanes: bool, is_stream: bool
) -> Foresight:
    """The foresight, given the shares of lines that L2's and L1's prefetchers do not expect."""
    into_l1 = in_software or core.l1_prefetches == "all"
    into_l1 |= core.l1_prefetches == "vectors" and in_lanes
    depth = core.prefetch_depth if in_software else core.hardware_prefetch_depth
    return Foresight(
        from_memory=min(followed * (core.prefetch_start if is_stream else 1), 1),
        from_cache=followed,
        from_l2=first if into_l1 else 1,
        depth=depth or core.prefetch_depth,
    )
