"""Where a prediction leaves out something that the kernel is likely to meet."""

from collections.abc import Iterator
from math import gcd

from simphi.diagnostics import Diagnostic
from simphi.ir.nodes import Store
from simphi.ir.outline import is_parallel
from simphi.timing.call import CallModel
from simphi.timing.region import RegionModel
from simphi.timing.reuse import Group
from simphi.timing.team import Team


def caveats(model: CallModel, team: Team) -> Iterator[Diagnostic]:
    if model.counts.source == "sampled":
        message = "The work is too large to count in full, so the figures come from a sample of it."
        yield Diagnostic("sampled-counts", "note", model.plan.kernel.position, message)
    for region in {region.counts.loop: region for region in reversed(model.regions)}.values():
        for group in region.reuse().touched:
            yield from _set_conflicts(group, team)
            yield from _false_sharing(region, group, team)
        yield from _broken_promises(region)


def _set_conflicts(group: Group, team: Team) -> Iterator[Diagnostic]:
    """Lines that a loop comes back to, and that crowd into a few of the last cache's sets."""
    name, cache = list(team.machine.caches.items())[min(1, len(team.machine.caches) - 1)]
    way = int(cache.size // cache.ways)
    for depth, (stride, trips) in enumerate(zip(group.strides, group.trips, strict=True)):
        spacing = gcd(stride, way) if stride else 0
        comes_back = any(abs(outer) < group.line for outer in group.strides[:depth])
        if spacing >= 16 * group.line and comes_back and trips > cache.size / spacing:
            access = group.streams[0].access
            message = (
                f"{access.address.text} steps by {abs(stride)} bytes, so its lines crowd into a "
                f"few sets of the {name}. Such conflicts are not modelled, and the real loop would "
                "be slower. Pad the rows."
            )
            yield Diagnostic("set-conflicts", "warning", access.position, message)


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
