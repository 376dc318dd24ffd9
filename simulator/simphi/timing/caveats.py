"""What a user should know of a prediction: hidden costs, and what the model leaves out."""

from collections.abc import Iterator

from simphi.diagnostics import Diagnostic
from simphi.ir.nodes import Store
from simphi.ir.outline import is_parallel
from simphi.timing.call import CallModel
from simphi.timing.group import Group
from simphi.timing.library import is_tuned
from simphi.timing.region import RegionModel
from simphi.timing.streaming import refused_stores
from simphi.timing.team import Team

_COMES_BACK = 1.5  # two iterations that touch less than this times the lines of one share them


def caveats(model: CallModel, team: Team) -> Iterator[Diagnostic]:
    if model.counts.source == "sampled":
        message = "The work is too large to count in full, so the figures come from a sample of it."
        yield Diagnostic("sampled-counts", "note", model.plan.kernel.position, message)
    for region in {region.counts.loop: region for region in reversed(model.regions)}.values():
        yield from hidden_costs(region, team)
        yield from _broken_promises(region)


def hidden_costs(region: RegionModel, team: Team) -> Iterator[Diagnostic]:
    if is_tuned(region.counts.loop, team.machine):
        return
    for group in region.reuse().touched:
        yield from _set_conflicts(group, team)
        yield from _false_sharing(region, group, team)
    for store, reason in refused_stores(region, team):
        message = f"The store to {store.address.text} cannot be a streaming store: {reason}."
        yield Diagnostic("not-streamed", "note", store.position, message)


def _set_conflicts(group: Group, team: Team) -> Iterator[Diagnostic]:
    """Lines that a loop comes back to, and that a cache would keep if they used all its sets."""
    ramp = team.machine.miss_ramp
    for depth, trips in enumerate(group.trips):
        lines = group.lines(depth, 1)
        if trips < 2 or group.lines(depth, 2) > _COMES_BACK * lines:
            continue
        for name, cache in reversed(team.machine.caches.items()):
            fullness = lines * group.line / cache.size
            if fullness < ramp.start and fullness * group.crowding(depth, 1, cache) > ramp.end:
                access = group.streams[0].access
                message = (
                    f"The rows of {access.address.text} are a multiple of a large power of two "
                    f"apart, so its lines crowd into a few sets of the {name} and evict each "
                    "other. Pad the rows by a cache line."
                )
                yield Diagnostic("set-conflicts", "warning", access.position, message)
                return


def _false_sharing(region: RegionModel, group: Group, team: Team) -> Iterator[Diagnostic]:
    """Threads that keep writing to the same lines."""
    loop = region.counts.loop
    stores = [stream.access for stream in group.streams if isinstance(stream.access, Store)]
    if not stores or not is_parallel(loop) or len(set(team.cores)) == 1 or not group.strides[0]:
        return
    runs = team.cut(loop, region.counts.profile.trips)
    chunks = sum(count for _, count in runs)
    narrow = runs[0][0] * abs(group.strides[0]) < group.line
    often = max(group.trips[1:], default=1) > 1 or (
        len(region.loops) == 1 and chunks > len(team.cores)
    )
    if narrow and often and chunks > 1:
        message = (
            f"Different threads write neighbouring elements at {stores[0].address.text}. Passing "
            "their cache lines between cores is not modelled, and the real loop would be slower. "
            f"Give each thread at least {group.line} consecutive bytes."
        )
        yield Diagnostic("false-sharing", "warning", stores[0].position, message)


def _broken_promises(region: RegionModel) -> Iterator[Diagnostic]:
    plan = region.plan
    contiguous = {move.site for move in plan.vector_code.moves if move.contiguous}
    for stream in region.counts.streams:
        loops = plan.outline.site[stream.access.site].loops
        promised = any(x in plan.vectors and plan.vectors[x].promised_aligned for x in loops)
        if promised and stream.misaligned and not stream.reuse and stream.access.site in contiguous:
            message = (
                f"The loop says aligned=True, but {stream.access.address.text} is not aligned to a "
                "vector. Real hardware would fault. Align the data, or remove the directive."
            )
            yield Diagnostic("misaligned", "error", stream.access.position, message)
