"""Estimates which of a group's lines are prefetched, and which a thread has to wait for.

A prefetcher follows a limited number of contiguous streams, and does not expect the start of each.
The compiler's own prefetches take any stride and bring lines on into L1, but do not reach into a
call. The source's prefetches also serve indexed accesses. Nothing can fetch early from an address
that the load before has yet to give.
"""

import re
from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from simphi.cost.plan import Plan
from simphi.ir import walk
from simphi.ir.outline import AnyLoop
from simphi.machine.schema import Core
from simphi.timing.cache.group import Group
from simphi.vectorize.analysis.accesses import Stride


class Foresight(NamedTuple):
    """The shares of lines that a thread has to wait for, by where they come from."""

    from_memory: float
    from_cache: float  # beyond L2
    from_l2: float
    depth: float  # lines in flight for each stream


class Software(NamedTuple):
    """What prefetch instructions do for one access."""

    is_prefetched: bool
    is_asked: bool  # by the source
    distance: float  # in iterations


def in_software(plan: Plan, access: walk.Access, is_stream: bool, is_chased: bool) -> Software:
    """The innermost loop that says anything about the access decides."""
    loops = plan.outline.site[access.site].loops
    for asked in (loop.directives for loop in reversed(loops) if not is_chased):
        if distance := dict(asked.prefetched_sites).get(access.site):
            return Software(True, True, distance)
        names = dict(asked.prefetched_names)
        named = (
            names[word] for word in re.findall(r"\w+", access.address.text)[:1] if word in names
        )
        if (is_on := next(named, asked.prefetch)) is not None:
            return Software(is_on, is_on, inf)
    is_seen = bool(loops) and access.site not in plan.sites_beyond_calls
    return Software(
        plan.machine.compiler_prefetches and is_stream and is_seen and not is_chased, False, inf
    )


def foresight(plan: Plan, group: Group, chunk: float, sharers: float, chased: bool) -> Foresight:
    """A thread runs `chunk` iterations in a row, and `sharers` threads use one prefetcher.

    A `chased` address comes from the load before.
    """
    core, is_stream = plan.machine.core, not group.reuse or has_stride(plan, group)
    software = in_software(plan, group.streams[0].access, is_stream, chased)
    followed, first = (group.unforeseen(n, chunk) for n in (core.prefetch_streams / sharers, 1))
    is_strided = group.step > core.prefetch_skip * group.line
    if software.is_prefetched and (software.is_asked or is_strided):
        trips = group.trips[-1] if len(group.loops) > 1 else chunk  # all but the first are foreseen
        followed, first = (min(share, 1 / max(trips, 1)) for share in (followed, first))
        is_stream = True
    if is_strided and not software.is_asked:
        software = software._replace(distance=plan.machine.compiler.strided_prefetch_distance)
    most = core.prefetch_streams / sharers
    most = max(most, plan.machine.compiler.prefetched_streams * software.is_prefetched)
    beyond = max(1 - most / max(plan.vector_code.overheads[group.loops[-1]].streams, 1), 0)
    seen = foreseen(core, followed, first, software, width_in(plan, group.loops), is_stream)
    return Foresight._make((*(share + beyond * (1 - share) for share in seen[:3]), seen.depth))


def has_stride(plan: Plan, group: Group) -> bool:
    """Whether the innermost loop steps through memory, wherever the loops around it start it."""
    form = plan.forms.get(group.loops[-1], {}).get(group.streams[0].access.site)
    return bool(form and form.stride in (Stride.UNIT, Stride.REVERSED, Stride.CONSTANT))


def width_in(plan: Plan, loops: Sequence[AnyLoop]) -> float:
    """The share of the machine's vector that the code in these loops uses. 0 if it is scalar."""
    bits = (8 * x.lanes * x.widest for loop in loops if (x := plan.vectors.get(loop)))
    written = (plan.written[loop].bits for loop in loops[-1:] if loop in plan.written)
    return min(max((*bits, *written), default=0) / plan.machine.vector_bits, 1)


def foreseen(
    core: Core, followed: float, first: float, software: Software, width: float, is_stream: bool
) -> Foresight:
    """The foresight, given the shares of lines that L2's and L1's prefetchers do not expect.

    Code of less `width` asks for its lines more slowly, and the hardware then runs less far ahead.
    """
    into_l1 = software.is_prefetched or core.l1_prefetches == "all"
    into_l1 |= core.l1_prefetches == "vectors" and width > 0
    depth = (core.hardware_prefetch_depth or core.prefetch_depth) * max(width, core.narrow_depth)
    return Foresight(
        from_memory=min(followed * (core.prefetch_start if is_stream else 1), 1),
        from_cache=followed,
        from_l2=first if into_l1 else 1,
        depth=min(core.prefetch_depth, software.distance) if software.is_prefetched else depth,
    )
