"""Decides which stores bypass the caches.

A streaming intrinsic always does. Any other store that is asked to does so if it can. Under
`streaming_stores: auto`, the stores to arrays that a loop only writes stream if that keeps the
memory less busy.
"""

from collections.abc import Iterator, Sequence
from functools import partial

from simphi.cost.plan import Plan
from simphi.ir import walk
from simphi.ir.nodes import Const, Loop, Store
from simphi.ir.outline import AnyLoop, is_parallel
from simphi.libc import source_of
from simphi.timing.cache.group import Group
from simphi.timing.cache.misses import miss_share
from simphi.timing.region import RegionModel
from simphi.timing.team import Team

_IN_SEQUENCE = 0.9  # of an irregular store's lines, from which it counts as a sweep


def streaming_sites(
    region: RegionModel, team: Team, iterations: int, blocks: float = 1
) -> frozenset[int]:
    """For a run that is one of so many blocks, each with data of its own, of a longer sweep."""
    asked = {store.site for _, store in _stores(region) if store.address.manner == "stream"}
    if team.streaming_stores == "never":
        return frozenset(asked)
    optional, sweeps = set(), []
    for group, store in _stores(region):
        row = _row_length(group, team, iterations)
        if obstacle_to(region.plan, store, row):
            continue
        if is_asked(region.plan, group.loops, team):
            asked.add(store.site)
        elif (
            not store.address.vector
            and _only_writes(region, group)
            and would_choose(region.plan, store, row)
        ):
            optional.add(store.site)
            sweeps.append(_sweep(group, iterations))
    choices = frozenset(asked), frozenset(asked | optional)
    if not optional:
        return choices[0]
    if (key := (choices, team.memory, team.caches[-1], min(sweeps), blocks)) not in region.streams:
        cost = partial(_memory_seconds, region, team, min(sweeps), blocks)
        region.streams[key] = min(choices, key=cost)
    return region.streams[key]


def _sweep(group: Group, iterations: int) -> int:
    """The iterations of the region's loop in which the group goes through its data once."""
    if not (group.strides[0] or group.reuse):
        return 1
    return iterations if isinstance(group.loops[0], Loop) else round(group.trips[0])


def _only_writes(region: RegionModel, group: Group) -> bool:
    """Whether a group is only written, in a nest that moves on with every loop.

    A serial loop around that nest may repeat it.
    """
    is_repeated = not (group.reuse or group.strides[0] or is_parallel(group.loops[0]))
    moves_on = (
        group.reuse.streamed > _IN_SEQUENCE if group.reuse else all(group.strides[is_repeated:])
    )
    if not (loops := group.loops[is_repeated:]) or not moves_on:
        return False
    return not any(
        stream.allocation is group.allocation
        and not isinstance(stream.access, Store)
        and loops[0] in region.plan.outline.site[stream.access.site].loops
        for stream in region.counts.streams
    )


def refused_stores(region: RegionModel, team: Team) -> Iterator[tuple[Store, str]]:
    """The stores that were asked to stream and cannot, each with the reason."""
    for group, store in _stores(region):
        obstacle = obstacle_to(
            region.plan, store, _row_length(group, team, region.counts.profile.trips)
        )
        if obstacle and is_asked(region.plan, group.loops, team):
            yield store, obstacle


def _stores(region: RegionModel) -> Iterator[tuple[Group, Store]]:
    for group in region.reuse().dirty:
        yield from ((group, s.access) for s in group.streams if isinstance(s.access, Store))


def is_asked(plan: Plan, loops: Sequence[AnyLoop], team: Team) -> bool:
    """Whether the scenario, or a directive of one of the loops around a store, says to stream."""
    directed = any(isinstance(loop, Loop) and loop.directives.nontemporal for loop in loops)
    directed |= plan.machine.compiler.streaming_stores == "always"
    return team.streaming_stores == "always" or (directed and team.streaming_stores == "auto")


def obstacle_to(plan: Plan, store: Store, row: float) -> str | None:
    """Only whole lines, written by unmasked vectors, can stream. `row` iterations run in a row."""
    segment = plan.outline.site[store.site]
    if store.address.vector and store.address.vector.alignment < store.value.type.size:
        return "its intrinsic is not an aligned one"
    if not (store.address.vector or any(loop in plan.vectors for loop in segment.loops)):
        return "it is not in a vectorized loop"
    if not any(move.site == store.site and move.contiguous for move in plan.vector_code.moves):
        return "its lanes are not consecutive in memory"
    if segment.conditional or store.address.mask:
        return "it is under a condition"
    if row * walk.element_size(store) < plan.machine.line_size:
        return "a thread writes less than a cache line at a time"
    return None


def would_choose(plan: Plan, store: Store, row: float) -> bool:
    """Whether the compiler may stream a run of so many iterations unasked. It must align it."""
    compiler, loop = plan.machine.compiler, plan.outline.site[store.site].loops[-1]
    is_known = (isinstance(loop, Loop) and isinstance(loop.trips, Const)) or source_of(
        loop.function
    )
    vector = next(move for move in plan.vector_code.moves if move.site == store.site)
    may = compiler.streaming_stores == "auto" or (compiler.streaming_stores == "known" and is_known)
    return bool(may) and row >= compiler.peel_from * vector.lanes


def _row_length(group: Group, team: Team, iterations: int) -> float:
    """The iterations of the innermost loop that one thread runs in a row."""
    if len(group.loops) > 1:
        return group.trips[-1]
    if not is_parallel(group.loops[0]):
        return iterations
    return iterations / max(sum(count for _, count in team.cut(group.loops[0], iterations)), 1)


def _memory_seconds(
    region: RegionModel, team: Team, iterations: int, blocks: float, streamed: frozenset[int]
) -> float:
    """A rough cost to the memory of one of many runs: what overflows the last caches."""
    machine, reuse = team.machine, region.reuse(streamed)
    room = team.caches[-1] * list(machine.caches.values())[-1].size / machine.line_size
    cached = sum(reuse.footprints(iterations).values())
    missed = float(miss_share(machine, blocks * cached / room))
    dirty, bypassing = (
        sum(group.lines(0, iterations) for group in groups)
        for groups in (reuse.dirty, reuse.streamed)
    )
    return float(team.memory.busy(missed * cached, missed * dirty, bypassing))
