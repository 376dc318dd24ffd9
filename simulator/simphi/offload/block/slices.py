"""Infers what the `offload:` block moves: each array's direction, and each chunk's slice.

A chunk holds the bytes that its iterations may read or write, by interval arithmetic, so a
stencil's halo comes by itself. What it may write is returned. What it holds is sent, unless the
kernel is sure to overwrite all of it before reading any.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from simphi.cost.plan import Plan
from simphi.execute.count.address_bounds import Interval, Reach, hull
from simphi.execute.memory.allocation import Allocation, Arguments, View, new_block, views
from simphi.ir import walk
from simphi.ir.nodes import Load, Loop, Store
from simphi.ir.types import Type
from simphi.trace.counts import RegionCounts, Stream, Tally
from simphi.trace.kernel_call import Counts

_SLICED = 0.8  # an array is cut up if no chunk needs more than this part of it

Spans = NDArray[np.int64]  # [chunk]: (first byte, the one after the last)


@dataclass(frozen=True)
class Traffic:
    """The bytes of one allocation that each chunk holds, is sent and returns. None: no bytes."""

    allocation: Allocation
    held: Spans  # what a chunk needs on the card
    sent: Spans | None
    returned: Spans | None
    shared: bool  # the chunks cannot each have a slice of their own

    def whole(self, chunks: range) -> "Traffic":
        """The traffic of these chunks merged into one."""

        def merged(spans: Spans) -> Spans:
            return np.array([[spans[chunks, 0].min(), spans[chunks, 1].max()]])

        returned = None if self.returned is None else merged(self.returned)
        sent = None if self.sent is None else merged(self.sent)
        return Traffic(self.allocation, merged(self.held), sent, returned, True)


def infer_traffic(
    plan: Plan, counts: Counts, arguments: Arguments, edges: NDArray[np.int64] | None
) -> list[Traffic]:
    """The traffic of each allocation that the kernel uses.

    `edges` cut the kernel's one loop into chunks. Without them the whole kernel is one chunk.
    """
    made = {}
    for block, counted in zip(plan.kernel.made, counts.made, strict=True):
        (new := new_block(block, counted.size)).hollow = True
        made[block.pointer.name] = View(new, 0, Type.U8, (new.size,), (1,))
    arguments, results = {**arguments, **made}, walk.returned(plan.kernel.result)
    reach = Reach(plan.kernel, arguments)
    if edges is None:
        reach.of_block(plan.kernel.body)
    else:
        region = counts.regions[0]
        assert isinstance(region.loop, Loop)
        reach.of_parts(region.loop, region.entry, edges)
    chunks, found = 1 if edges is None else len(edges) - 1, []
    for allocation in dict.fromkeys(view.allocation for _, view in views(arguments)):
        ends = [side[allocation] for side in (reach.read, reach.written) if allocation in side]
        if not ends:
            continue
        held = _spans(hull(ends[0], ends[-1]), chunks, allocation, arguments)
        everything = int(held[:, 1].max() - held[:, 0].min())
        sent: Spans | None = held
        returned = None
        if allocation in reach.written:
            returned = _spans(reach.written[allocation], chunks, allocation, arguments)
            overwritten = _overwritten(plan, counts, allocation, whole_call=edges is None)
            sent = None if overwritten == everything else held
        if any(view.allocation is allocation for view in made.values()):
            sent, returned = None, returned if allocation.name in results else None
        small = np.diff(held).max() <= _SLICED * everything
        sliced = small and (returned is None or apart(held, returned))
        if everything:
            found.append(Traffic(allocation, held, sent, returned, not sliced))
    return found


def _spans(interval: Interval, chunks: int, allocation: Allocation, arguments: Arguments) -> Spans:
    """Each chunk's bytes. A slice of a matrix that is over half a row is widened to whole rows."""
    low, high = (np.broadcast_to(end, chunks).astype(np.int64) for end in interval)
    of_it = {view for _, view in views(arguments) if view.allocation is allocation}
    view = of_it.pop()
    if not of_it and len(view.shape) > 1 and (row := max(map(abs, view.strides))):
        first, several = view.span.start, (high - low) * 2 > row
        low = np.where(several, first + (low - first) // row * row, low)
        high = np.where(
            several, np.minimum(first - (first - high) // row * row, view.span.stop), high
        )
    return np.column_stack((low, high))


def apart(held: Spans, returned: Spans) -> bool:
    """Whether no chunk holds a byte that another returns."""
    order = np.argsort(returned[:, 0], kind="stable")
    held, returned = held[order], returned[order]
    before, after = np.maximum.accumulate(returned[:-1, 1]), returned[1:, 0]
    return bool(np.all(before <= held[1:, 0]) and np.all(held[:-1, 1] <= after))


def _overwritten(plan: Plan, counts: Counts, allocation: Allocation, whole_call: bool) -> int:
    """The bytes that the first region to use the allocation is sure to write before any read."""
    outside = (a for a in walk.accesses(plan.kernel.body) if not plan.outline.site[a.site].region)
    if whole_call and any(
        isinstance(a, Load) and allocation.name in a.address.allocations for a in outside
    ):
        return 0
    for region in counts.regions:
        # The counts were made on another copy of the arguments.
        if streams := [s for s in region.streams if s.allocation.name == allocation.name]:
            return _stored_first(plan, region, streams)
    return 0


def _stored_first(plan: Plan, region: RegionCounts, streams: list[Stream]) -> int:
    outline, stored = plan.outline, {}
    first = outline.regions[region.loop].start
    runs = region.profile.total[:, [Tally.LANES, Tally.SCALAR]].sum(axis=1)
    for stream in streams:
        access, pattern = stream.access, (stream.offset, tuple(filter(None, stream.strides)))
        if pattern in stored:
            continue
        if isinstance(access, Load) or stream.reuse:
            return 0
        loop = outline.site[access.site].loops[-1]
        if walk.always_stores((region.loop,), access.address) and isinstance(access, Store):
            iterations = runs[outline.body[loop].number - first]
            repeated = 0 in stream.strides and iterations > 1
            stored[pattern] = 0 if repeated else round(iterations) * walk.element_size(access)
    return sum(stored.values())
