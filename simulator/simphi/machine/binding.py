"""Gives each thread its place, for each binding type, as Intel's OpenMP runtime of 2018 does.

A place is the set of hardware threads on which a thread may run. The timing model needs one core
for each thread, so `settle` then picks one from each place.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, cycle, islice, repeat

from simphi.machine.affinity import Affinity
from simphi.machine.topology import Place, Topology


def in_turn(places: Sequence[Place], threads: int, offset: int = 0) -> list[Place]:
    """Thread i takes place i + offset, wrapping round."""
    first = offset % len(places)
    return list(islice(cycle(places), first, first + threads))


def compact_or_scatter(
    topology: Topology, affinity: Affinity, granularity: str, threads: int
) -> list[Place]:
    """Scatter is compact with the levels' order of importance reversed."""
    return in_turn(_in_order(topology, affinity, granularity), threads, affinity.offset)


@lru_cache(16)
def _in_order(topology: Topology, affinity: Affinity, granularity: str) -> list[Place]:
    permute = affinity.permute
    if affinity.type == "scatter":
        permute = max(len(topology.levels) - 1 - permute, 0)
    unit = topology.units[granularity]
    places = [unit[number] for number in topology.ordered(permute)]
    return places if affinity.duplicates else list(dict.fromkeys(places))


def balanced(topology: Topology, granularity: str, threads: int) -> list[Place]:
    """Consecutive threads share a core, and the first cores take the surplus."""
    cores, unit = topology.places("core"), topology.units[granularity]
    each, surplus = divmod(threads, len(cores))
    return [
        unit[core[turn % len(core)]]
        for index, core in enumerate(cores)
        for turn in range(each + (index < surplus))
    ]


def proc_bind(places: Sequence[Place], policy: str, threads: int) -> list[Place]:
    """The places that a policy of OMP_PROC_BIND gives, with thread 0 on the first."""
    if policy in ("master", "primary"):
        return [places[0]] * threads
    if threads > len(places):
        sizes = _split(threads, len(places))
        return [place for place, size in zip(places, sizes, strict=True) for _ in range(size)]
    if policy == "close":
        return list(places[:threads])
    return [places[first] for first in accumulate(_split(len(places), threads)[:-1], initial=0)]


def _split(total: int, groups: int) -> list[int]:
    """Near-equal sizes, with the larger groups at even intervals from the first."""
    size, surplus = divmod(total, groups)
    sizes = [size] * groups
    for larger in range(surplus):
        sizes[larger * (groups // surplus)] += 1
    return sizes


def spans_cores(places: Sequence[Place], threads_per_core: int) -> bool:
    """Whether some thread is free to move from one core to another."""
    return not all(map(_is_on_one_core, set(places), repeat(threads_per_core)))


@lru_cache(1024)
def _is_on_one_core(place: Place, threads_per_core: int) -> bool:
    return min(place) // threads_per_core == max(place) // threads_per_core


def settle(places: Sequence[Place], threads_per_core: int) -> tuple[int, ...]:
    """The core of each thread. One that may move takes the emptiest core that it is allowed."""
    if not spans_cores(places, threads_per_core):
        return tuple([place[0] // threads_per_core for place in places])
    choices = {p: list(dict.fromkeys(n // threads_per_core for n in p)) for p in set(places)}
    load = [0] * (1 + max(map(max, choices.values())))
    cores = []
    for place in places:
        core = min(choices[place], key=load.__getitem__)
        load[core] += 1
        cores.append(core)
    return tuple(cores)
