"""Which stores bypass the caches."""

from collections.abc import Iterator

from simphi.ir.nodes import Loop, Store
from simphi.ir.outline import is_parallel
from simphi.timing.cache.group import Group
from simphi.timing.region import RegionModel
from simphi.timing.team import Team


def streaming_sites(region: RegionModel, team: Team, iterations: int) -> frozenset[int]:
    """The stores that were asked to stream and can or, under `auto`, those for which it pays."""
    if team.streaming_stores == "never":
        return frozenset()
    read = {s.allocation for s in region.counts.streams if not isinstance(s.access, Store)}
    asked, optional = set(), set()
    for group, store in _stores(region):
        if _obstacle(region, group, store, team, iterations):
            continue
        if _is_asked(group, team):
            asked.add(store.site)
        elif all(group.strides) and group.allocation not in read:
            vector = next(m for m in region.plan.vector_code.moves if m.site == store.site)
            peeled_from = team.machine.compiler.peel_from * vector.lanes
            if _row_length(group, team, iterations) >= peeled_from:
                optional.add(store.site)
    choices = frozenset(asked), frozenset(asked | optional)
    if not optional:
        return choices[0]
    return min(choices, key=lambda sites: _memory_seconds(region, team, iterations, sites))


def refused_stores(region: RegionModel, team: Team) -> Iterator[tuple[Store, str]]:
    """The stores that were asked to stream and cannot, each with the reason."""
    for group, store in _stores(region):
        obstacle = _obstacle(region, group, store, team, region.counts.profile.trips)
        if obstacle and _is_asked(group, team):
            yield store, obstacle


def _stores(region: RegionModel) -> Iterator[tuple[Group, Store]]:
    for group in region.reuse().dirty:
        yield from ((group, s.access) for s in group.streams if isinstance(s.access, Store))


def _is_asked(group: Group, team: Team) -> bool:
    directed = any(isinstance(loop, Loop) and loop.directives.nontemporal for loop in group.loops)
    return team.streaming_stores == "always" or (directed and team.streaming_stores == "auto")


def _obstacle(
    region: RegionModel, group: Group, store: Store, team: Team, iterations: int
) -> str | None:
    """Only whole lines, written by unmasked vectors, can bypass the caches."""
    plan = region.plan
    if not any(loop in plan.vectors for loop in group.loops):
        return "it is not in a vectorized loop"
    if not any(move.site == store.site and move.contiguous for move in plan.vector_code.moves):
        return "its lanes are not consecutive in memory"
    if plan.outline.site[store.site].conditional:
        return "it is under a condition"
    if _row_length(group, team, iterations) * group.size < group.line:
        return "a thread writes less than a cache line at a time"
    return None


def _row_length(group: Group, team: Team, iterations: int) -> float:
    """The iterations of the innermost loop that one thread runs in a row."""
    if len(group.loops) > 1:
        return group.trips[-1]
    if not is_parallel(group.loops[0]):
        return iterations
    return iterations / max(sum(count for _, count in team.cut(group.loops[0], iterations)), 1)


def _memory_seconds(
    region: RegionModel, team: Team, iterations: int, streamed: frozenset[int]
) -> float:
    """A rough cost to the memory of one of many runs: what overflows the last caches."""
    machine, reuse = team.machine, region.reuse(streamed)
    last, ramp = list(machine.caches.values())[-1], machine.miss_ramp
    room = (
        (team.last_caches if is_parallel(region.counts.loop) else 1) * last.size / machine.line_size
    )
    cached = sum(reuse.footprints(iterations).values())
    missed = min(max((cached / room - ramp.start) / (ramp.end - ramp.start), 0), 1)
    dirty, bypassing = (
        sum(group.lines(0, iterations) for group in groups)
        for groups in (reuse.dirty, reuse.streamed)
    )
    return float(team.memory.busy(missed * cached, missed * dirty, bypassing))
