"""Estimates how often a core has to look up an address because its TLB has not kept the page.

The TLB is treated as a cache whose lines are pages. For an affine group, the model finds the
outermost loop of which one iteration's pages fit, and each page then misses once in each run of
that loop. For an irregular group, it measures the reuse of pages in the recorded addresses.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from math import prod

import numpy as np

from simphi.ir.outline import AnyLoop
from simphi.machine.schema import Core, Machine
from simphi.timing.cache.group import Group
from simphi.timing.team import SMALL_PAGE
from simphi.trace.counts import Stream
from simphi.trace.reuse import measure_reuse
from simphi.trace.storage import Storage


def page_misses(
    groups: list[Group], machine: Machine, page: int, on_core: int
) -> dict[Group, float]:
    """Each group's misses in one iteration of its innermost loop, with `on_core` threads a core."""
    if not (tlb := machine.tlb):
        return {}
    entries = tlb.small_pages if page == SMALL_PAGE else tlb.large_pages
    if pages_of(groups, page) <= entries:
        return {}
    paged = {
        group: replace(
            group,
            streams=[_by_pages(s, page, machine.core) for s in group.streams],
            line=page,
            _lines={},
        )
        for group in groups
    }

    def fits(loop: AnyLoop, depth: int) -> bool:
        used: Counter[Storage] = Counter()
        for group in (group for group in paged.values() if loop in group.loops):
            used.update(
                {group.allocation: group.lines(depth, 1) * (1 if group.is_common else on_core)}
            )
        return sum(min(pages, _pages({a}, page)) for a, pages in used.items()) <= entries

    def misses(group: Group) -> float:
        if group.reuse:
            return float(np.interp(entries, group.reuse.lines, group.reuse.misses))
        for depth, loop in enumerate(group.loops):
            if fits(loop, depth):
                return group.lines(depth, group.trips[depth]) / prod(group.trips[depth:])
        return group.lines(depth, 1) * min(abs(group.strides[-1]) / machine.line_size, 1)

    return {group: misses(equivalent) for group, equivalent in paged.items()}


def pages_of(groups: Iterable[Group], page: int) -> float:
    return _pages({group.allocation for group in groups}, page)


def uncached_tables(pages: float, machine: Machine) -> float:
    """The share of the page tables that does not fit in the last cache."""
    if not machine.tlb:
        return 0
    tables = machine.tlb.entry_bytes * pages
    return max(1 - [*machine.caches.values()][-1].size / max(tables, 1), 0)


def _pages(allocations: set[Storage], page: int) -> float:
    """Small allocations share a large page."""
    return sum(a.size + SMALL_PAGE for a in allocations) / page


def _by_pages(stream: Stream, page: int, core: Core) -> Stream:
    if stream.trace is None:
        return stream
    reuse = measure_reuse(stream.trace // page, core.recent_accesses, core.prefetch_history)
    if (vector := stream.access.address.vector) and vector.indices:
        reuse = reuse.in_groups(vector.lanes)
    return replace(stream, reuse=reuse)
