"""The exact cache model, which sends a kernel's real addresses through simulated caches.

The kernel is compiled to write down each address that it uses. The threads under one last-level
cache take turns at a few iterations each, and their addresses go to `lru.Hierarchy`. The call runs
twice, cold and then warm, and each time gives the miss rates of every site for every thread.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise

import numpy as np

from simphi.cost.plan import Plan
from simphi.diagnostics import refusal
from simphi.execute import budget
from simphi.execute.codegen.protocol import StateWord
from simphi.execute.count.control_slice import Steering
from simphi.execute.kernel.address_trace import Tap
from simphi.execute.kernel.call import Batch
from simphi.execute.kernel.compiled_code import KernelCode
from simphi.execute.kernel.compiler import Compiled
from simphi.execute.kernel.counter import Counter
from simphi.execute.memory.allocation import OFFSET_BITS, Arguments, origin
from simphi.ir import walk
from simphi.ir.nodes import Store
from simphi.ir.outline import AnyLoop, is_parallel
from simphi.timing.cache import lru
from simphi.timing.cache.misses import MissRates
from simphi.timing.team import Team
from simphi.trace.counts import Array, runs
from simphi.trace.kernel_call import Counts
from simphi.trace.storage import PAGE

_BUFFERED = 1 << 20  # accesses of each thread, which take turns with its neighbours'
_SLICE = 1 << 14  # about so many are made before the next thread runs
_SPARE = 64  # for the lanes of one more access

_ROOM = 2**34 + 37 * PAGE  # for a new array: more than any needs, and no multiple of a cache


def accesses_of(plan: Plan, tallies: Array, first: int = 0) -> float:
    """`tallies` begin with the segment of number `first`."""
    times = runs(tallies)
    numbers = (segment.number - first for segment in plan.outline.site.values())
    return float(sum(times[number] for number in numbers if 0 <= number < len(times)))


def exact_call(
    compiled: Compiled,
    counts: Counts,
    arguments: Callable[[], Arguments],
    team: Team,
    streamed: frozenset[int],
) -> tuple[MissRates, MissRates]:
    """The cold and warm miss rates of a kernel's whole call. One that is too long is refused."""
    if (accesses := accesses_of(compiled.plan, counts.total)) > budget.EXACT_ACCESSES:
        message = (
            f"A call makes {accesses:,.0f} accesses, and the exact cache model takes at most "
            f"{budget.EXACT_ACCESSES:,}. Make the problem smaller, or remove `cache_model`."
        )
        raise refusal("too-much-work", compiled.plan.kernel.position, message)
    return exact_rates(compiled.tapping, compiled.steering, arguments, team, streamed)


def exact_rates(
    tapping: KernelCode,
    steering: Steering,
    arguments: Callable[[], Arguments],
    team: Team,
    streamed: frozenset[int],
) -> tuple[MissRates, MissRates]:
    """The miss rates of a call that finds the caches empty, and of the call after it."""
    machine = team.machine
    caches = lru.Hierarchy(list(machine.caches.values()), machine.line_size, machine.cores)
    cold, warm = (
        _TappedCall(tapping, steering, arguments(), team, streamed, caches).rates()
        for _ in range(2)
    )
    for site, rates in cold.by_site.items():  # what it leaves dirty is its cost, if that must go
        rates[lru.WRITE_BACKS] = np.maximum(rates, warm.by_site[site])[lru.WRITE_BACKS]
    return cold, warm


class _TappedCall(Counter):
    limit = budget.COUNT_OPERATIONS + 10 * budget.EXACT_ACCESSES

    def __init__(
        self,
        tapping: KernelCode,
        steering: Steering,
        arguments: Arguments,
        team: Team,
        streamed: frozenset[int],
        caches: lru.Hierarchy,
    ) -> None:
        super().__init__(tapping, steering, arguments)
        self._team, self._caches, self._row = team, caches, np.zeros_like(self._frame_row)
        accesses = {access.site: access for access in walk.accesses(self.plan.kernel.body)}
        self._numbers = {site: number for number, site in enumerate(accesses, 1)}
        self._labels = np.zeros(max(accesses, default=0) + 1, np.int64)
        for site, access in accesses.items():
            kind = (
                lru.STREAM
                if site in streamed
                else lru.STORE
                if isinstance(access, Store)
                else lru.LOAD
            )
            self._labels[site] = self._numbers[site] << lru.KIND_BITS | kind
        sizes = (_ROOM if a in self.made else a.offset + a.size for a in self.allocations)
        pages = (-(-size // PAGE) * PAGE for size in sizes)
        starts = [0, *accumulate(pages, initial=0)]  # one after another, from allocation 1 on
        self._shifts = np.array([start - origin(number) for number, start in enumerate(starts)])
        shape = len(team.cores), 2, len(team.machine.caches), len(accesses) + 1
        self._counts, self._uses = np.zeros(shape, np.int64), np.zeros((shape[0], shape[-1]))
        self._pairs, self._tap = (
            np.zeros((_BUFFERED + _SPARE, 2), np.int64),
            np.zeros(len(Tap), np.int64),
        )
        self._tap[:] = self._pairs.ctypes.data, self._pairs[_BUFFERED:].ctypes.data
        self.state[StateWord.TRACES] = self._tap.ctypes.data
        self._thread, self._waiting = 0, dict[int, lru.Words]()

    def rates(self) -> MissRates:
        self.count()
        self.make_room()
        rates = self._counts / np.maximum(self._uses, 1)[:, None, None]
        return MissRates(
            {site: np.moveaxis(rates[..., k], 0, -1) for site, k in self._numbers.items()}
        )

    def batches(self, region: AnyLoop, trips: int) -> Iterator[Batch]:
        """The threads under one last cache run side by side, a few iterations at a time."""
        self.make_room()
        team, row = self._team, self._row.ctypes.data
        if not is_parallel(region):
            yield from [Batch(0, trips, 1, row)] * bool(trips)
            self.make_room()
            return
        edges = [
            0,
            *accumulate(size for size, count in team.cut(region, trips) for _ in range(count)),
        ]
        chunks = [range(*ends) for ends in pairwise(edges) if ends[1] > ends[0]]
        sharing: dict[int, dict[int, list[range]]] = defaultdict(dict)
        for thread, core in enumerate(team.cores):
            last = core // [*team.machine.caches.values()][-1].shared_by
            sharing[last][thread] = chunks[thread :: len(team.cores)][::-1]
        size = self.plan.vectors[region].lanes if region in self.plan.vectors else 1
        for threads in sharing.values():
            while any(threads.values()):
                most = 0
                for self._thread, left in threads.items():
                    if left:
                        now, later = left[-1][:size], left.pop()[size:]
                        left += [later] * bool(later)
                        yield Batch(now.start, len(now), 1, row)
                        most = max(most, self._take())
                self.make_room()
                size *= 2 if 2 * most < _SLICE and size < trips else 1
        self._thread = 0

    def _take(self) -> int:
        """Sets aside what the current thread has tapped."""
        length = int(self._tap[Tap.NEXT] - self._pairs.ctypes.data) // self._pairs.strides[0]
        if length:
            pointers, sites = self._pairs[:length].T
            lines = (
                pointers + self._shifts[pointers >> OFFSET_BITS]
            ) // self._team.machine.line_size
            labels = self._labels[sites]
            self._waiting[self._thread] = lines << lru.SITE_BITS + lru.KIND_BITS | labels
            self._uses[self._thread] += np.bincount(
                labels >> lru.KIND_BITS, None, self._uses.shape[1]
            )
            self._tap[Tap.NEXT] = self._pairs.ctypes.data
        return length

    def make_room(self) -> None:
        self._take()
        if threads := list(self._waiting):
            lengths = np.array([len(own) for own in self._waiting.values()])
            accesses, counts = (
                np.empty((len(threads), lengths.max()), np.int64),
                self._counts[threads],
            )
            for target, own in zip(accesses, self._waiting.values(), strict=True):
                target[: len(own)] = own
            self._caches.feed(accesses, lengths, self._team.core_of[threads], counts)
            self._counts[threads] = counts
            self._waiting.clear()
