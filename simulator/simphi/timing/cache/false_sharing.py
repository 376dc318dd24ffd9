"""Finds and times false sharing: cores that keep writing to their own parts of one cache line.

The number of cores that contend for a line follows from the store's stride and the size of the
schedule's chunks, or else from the addresses at which the threads write.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from simphi.diagnostics import Diagnostic
from simphi.ir.outline import is_parallel
from simphi.machine.schema import Machine
from simphi.timing.cache.group import Group
from simphi.timing.team import Team
from simphi.trace.counts import Array
from simphi.trace.storage import Storage


def contenders(group: Group, team: Team) -> int:
    """The cores that write to each of the group's lines at a time, in a parallel loop."""
    loop = group.loops[0]
    if not is_parallel(loop) or not group.strides[0] or group.lines(0, 1) > 2:
        return 1
    runs = team.cut(loop, round(group.trips[0]))
    chunks = sum(count for _, count in runs)
    if max(group.trips[1:], default=1) <= 1 and chunks <= len(team.cores):
        return 1
    neighbours = -(-group.line // (runs[0][0] * abs(group.strides[0])))
    return len(set(team.cores[: min(neighbours, chunks)]))


def by_thread(each_thread: int, each_iteration: int, group: Group, team: Team) -> int:
    """The cores that share a line, if threads or iterations store so many bytes apart.

    The stores are in rows that data may pick.
    """
    if not (each_thread or each_iteration):
        return 1
    runs = team.cut(group.loops[0], round(group.trips[0]))
    apart = abs(each_thread or each_iteration * runs[0][0])
    neighbours = min(-(-group.line // apart), sum(count for _, count in runs))
    return len(set(team.cores[:neighbours]))


def contenders_among(places: Sequence[tuple[Storage, int, int]], line: int) -> int:
    """The most cores that write to one line, given each thread's allocation, offset and core."""
    by_line: dict[tuple[Storage, int], dict[int, int]] = defaultdict(dict)
    for allocation, offset, core in places:
        by_line[allocation, offset // line][offset] = core
    return max(len(set(cores.values())) for cores in by_line.values())


def contested_cycles(machine: Machine, cores: int, stores: Array, alone: Array) -> Array:
    """The line goes round the cores, and is on its way for as long as each then keeps it."""
    handover = machine.openmp.core_to_core * machine.clock
    return np.asarray(np.minimum(2 * cores * alone, alone + stores * cores * handover))


def warning(group: Group) -> Diagnostic:
    store = group.streams[0].access
    message = (
        f"Different threads write neighbouring elements at {store.address.text}, so their cache "
        f"lines keep passing between cores. Give each thread {group.line} consecutive bytes."
    )
    return Diagnostic("false-sharing", "warning", store.position, message)
