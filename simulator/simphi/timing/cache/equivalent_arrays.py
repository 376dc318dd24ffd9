"""Finds the arrays that a region uses alike, so that their lines are worked out only once.

Two arrays, such as the x and y of some particles, are equivalent if they have the same size and
memory, and their groups have the same segments, strides and offsets from the start of a line.
"""

from collections import defaultdict
from collections.abc import Callable, Collection
from typing import TypeVar

from simphi.cost.plan import Plan
from simphi.timing.cache.group import Group
from simphi.trace.storage import Storage

T = TypeVar("T")


def find_equivalent(plan: Plan, *lists: list[Group]) -> None:
    """Sets each group's `equivalent`. Only the places of equivalents in a cache's sets differ."""
    by_array: dict[Storage, list[tuple[int, Group]]] = defaultdict(list)
    for role, groups in enumerate(lists):
        for group in groups:
            by_array[group.allocation].append((role, group))
    first: dict[object, list[tuple[int, Group]]] = {}
    for array, own in by_array.items():
        start = own[0][1].offsets[0] // plan.machine.line_size * plan.machine.line_size
        uses = array.size, array.memory, *((role, _use(plan, g, start)) for role, g in own)
        for (_, group), (_, equivalent) in zip(own, first.setdefault(uses, own), strict=True):
            group.equivalent = equivalent


def _use(plan: Plan, group: Group, start: int) -> object:
    if group.reuse:
        return group
    chased = plan.scalar_code.chains[group.loops[-1]].loads
    sites = (stream.access.site for stream in group.streams)
    return (
        frozenset((plan.outline.site[site].number, site in chased) for site in sites),
        tuple(offset - start for offset in group.offsets),
        group.strides,
        group.size,
        group.follows,
        group.is_common,
    )


def for_each(groups: Collection[Group], compute: Callable[[Group], T]) -> dict[Group, T]:
    """Equivalent groups share a value."""
    values = {group: compute(group) for group in groups if group.equivalent is group}
    return {group: values[group.equivalent] for group in groups}
