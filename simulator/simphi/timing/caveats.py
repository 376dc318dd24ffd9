"""Finds what a user should know of a prediction, and says it as diagnostics.

Some of it shows in the counts: a sample, an array that cannot have the memory it asks for, or a
false promise of alignment. The rest are costs that the source does not show: conflicts in a cache's
sets, false sharing, and stores that cannot stream.
"""

from collections.abc import Iterator

from simphi.cost.plan import Plan
from simphi.diagnostics import Diagnostic, refusal
from simphi.ir import walk
from simphi.languages import worded
from simphi.machine.schema import Machine
from simphi.timing.cache import false_sharing
from simphi.timing.cache.group import Group
from simphi.timing.core.library import is_tuned
from simphi.timing.region import RegionModel
from simphi.timing.state import TimerState
from simphi.timing.streaming import refused_stores
from simphi.timing.team import Team
from simphi.trace.counts import RegionCounts
from simphi.trace.kernel_call import Counts
from simphi.units import format_bytes

_COMES_BACK = 1.5  # two iterations that touch less than this times the lines of one share them


def caveats(counts: Counts, team: Team) -> Iterator[Diagnostic]:
    """The caveats that the counts of a kernel's call show, before it is timed."""
    if counts.source == "sampled":
        message = "The work is too large to count in full, so the figures come from a sample of it."
        yield Diagnostic("sampled-counts", "note", counts.plan.kernel.position, message)
    yield from _misplaced(counts, team)
    for region in {region.loop: region for region in reversed(counts.regions)}.values():
        yield from _broken_promises(counts.plan, region)
        yield from _few_rows(region, team)


def _few_rows(region: RegionCounts, team: Team) -> Iterator[Diagnostic]:
    hints, rows, threads = region.loop.directives, region.profile.trips, len(team.cores)
    is_nest = hints.parallel and hints.statement == "shareable" and walk.loops(region.loop.body)
    if is_nest and 2 * rows <= threads:
        message = (
            f"simphi shares only the first dimension of this statement, so {rows} of {threads} "
            "threads work. numba would cut the others too. Apply it to .ravel() to see that."
        )
        yield Diagnostic("few-rows", "warning", region.loop.position, message)


def _misplaced(counts: Counts, team: Team) -> Iterator[Diagnostic]:
    """Arrays that ask for a memory which the machine, in its mode, cannot give them."""
    first = {s.allocation: s for region in counts.regions for s in region.streams}
    for wanted in sorted({allocation.memory for allocation in first if allocation.memory}):
        own = [allocation for allocation in first if allocation.memory == wanted]
        size, room = sum(a.size for a in own), team.memory.room_in(wanted)
        position = first[own[-1]].access.position
        if 0 < room < size:
            message = (
                f"{format_bytes(size)} of arrays ask for {wanted}, which has room for "
                f"{format_bytes(room)}. Remove `memory` from some of them."
            )
            raise refusal("out-of-memory", position, message)
        if not room and wanted != team.memory.mode:
            message = (
                f"{own[-1].name} asks for {wanted}, which {team.machine.name} does not offer in "
                f"its {team.memory.mode} mode. It lies with the other arrays."
            )
            yield Diagnostic("no-mcdram", "warning", position, message)


def hidden_costs(state: TimerState) -> Iterator[Diagnostic]:
    """The hidden costs of all that a timer has timed. Each loop is judged by its first run."""
    yield from state.diagnostics.values()
    for region, team in state.first_runs.values():
        yield from _of_region(region, team)


def _of_region(region: RegionModel, team: Team) -> Iterator[Diagnostic]:
    if is_tuned(region.counts.loop, team.machine):
        return
    if region.set_conflicts is None:
        touched = region.reuse().touched
        region.set_conflicts = [x for g in touched for x in _set_conflicts(g, region.plan.machine)]
    yield from region.set_conflicts
    contenders = region.contenders(region.reuse(), team)
    yield from (false_sharing.warning(group) for group, cores in contenders.items() if cores > 1)
    for store, reason in refused_stores(region, team):
        message = f"The store to {store.address.text} cannot be a streaming store: {reason}."
        yield Diagnostic("not-streamed", "note", store.position, message)


def _set_conflicts(group: Group, machine: Machine) -> Iterator[Diagnostic]:
    """Lines that a loop comes back to, and that a cache would keep if they used all its sets."""
    ramp = machine.miss_ramp
    for depth, trips in enumerate(group.trips):
        lines = group.lines(depth, 1)
        if trips < 2 or group.lines(depth, 2) > _COMES_BACK * lines:
            continue
        for name, cache in reversed(machine.caches.items()):
            fullness = lines * group.line / cache.size
            if fullness < ramp.start and fullness * group.crowding(depth, 1, cache) > ramp.end:
                access = group.streams[0].access
                rows = worded(access.position.file, "rows", "columns")
                message = (
                    f"The {rows} of {access.address.text} are a multiple of a large power of two "
                    f"apart, so its lines crowd into a few sets of the {name} and evict each "
                    f"other. Pad the {rows} by a cache line."
                )
                yield Diagnostic("set-conflicts", "warning", access.position, message)
                return


def _broken_promises(plan: Plan, region: RegionCounts) -> Iterator[Diagnostic]:
    contiguous = {move.site for move in plan.vector_code.moves if move.contiguous}
    for stream in region.streams:
        loops = plan.outline.site[stream.access.site].loops
        promised = any(x in plan.vectors and plan.vectors[x].promised_aligned for x in loops)
        if promised and stream.misaligned and not stream.reuse and stream.access.site in contiguous:
            message = (
                f"The loop says aligned=True, but {stream.access.address.text} is not aligned to a "
                "vector. Real hardware would fault. Align the data, or remove the directive."
            )
            yield Diagnostic("misaligned", "error", stream.access.position, message)
