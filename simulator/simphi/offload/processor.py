"""The host or a card, as a place where kernels take time."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import simpy

from simphi.execute.memory.allocation import Allocation
from simphi.execute.memory.byteset import NOTHING, ByteSet
from simphi.ir.outline import is_parallel
from simphi.machine.schema import Machine
from simphi.offload.journal import Journal
from simphi.offload.threads import Process
from simphi.offload.timeline import Kind, Span
from simphi.timing.cache.recency import Piece, Recency
from simphi.timing.call import Account, CallModel, Step
from simphi.timing.core.device import Device
from simphi.timing.team import Team

_COLD_LEVELS = 16  # to which the share of a kernel's data that is cold is rounded


@dataclass(frozen=True)
class Job:
    """A call, or a part of its one loop, as a team would run it."""

    label: str
    model: CallModel
    team: Team
    steps: list[Step]
    whole: bool = True  # the code around the regions runs too


def partly_cold(steps: Callable[[bool], list[Step]], cold: float) -> list[Step]:
    """The share `cold` of a call at the pace of one with cold caches, and the rest as warm."""
    return [
        replace(step, repeats=share * step.repeats)  # type: ignore[arg-type]
        for is_cold, share in ((True, cold), (False, 1 - cold))
        if share
        for step in steps(is_cold)
    ]


class Processor:
    def __init__(
        self, env: simpy.Environment, machine: Machine, journal: Journal, thread_start: float
    ) -> None:
        self.env, self.machine, self.journal = env, machine, journal
        self.device = Device(env, machine)
        self.recency = Recency(machine)  # for C programs, which are timed loop by loop
        self._thread_start = thread_start
        self._threads: dict[str, int] = {}  # started so far, by owner
        self._cached: WeakKeyDictionary[Allocation, ByteSet] = WeakKeyDictionary()
        self._brought_in = 0  # bytes, since the caches were last taken to be full
        last = [*machine.caches.values()][-1]
        self._cache_size = last.size * machine.cores / last.shared_by

    def delay(self, lane: str, kind: Kind, label: str, seconds: float) -> Process:
        if seconds:
            start = self.env.now
            yield self.env.timeout(seconds)
            self.journal.spans.append(Span(lane, kind, label, start, self.env.now))

    def start_threads(self, lane: str, owner: str, threads: int) -> Process:
        """Each `owner`, the host thread that asks for work, starts a team of its own once."""
        new = max(threads - self._threads.get(owner, 1), 0)
        self._threads[owner] = self._threads.get(owner, 1) + new
        yield from self.delay(lane, "startup", f"start {new} threads", new * self._thread_start)

    def compute(self, lane: str, owner: str, job: Job, account: Account) -> Process:
        if any(is_parallel(step.work.loops[0]) for step in job.steps):
            yield from self.start_threads(lane, owner, len(job.team.cores))
        loading = sum(self.device.loading(step.work) for step in job.steps)
        yield from self.delay(lane, "startup", "load the library", loading)
        start = self.env.now
        if job.whole:
            yield self.env.timeout(job.model.frame_seconds(account))
        yield from job.model.run(self.device, job.steps, account)
        self.journal.spans.append(Span(lane, "compute", job.label, start, self.env.now))

    def cold_share(self, data: list[tuple[Allocation, ByteSet]]) -> float:
        """The part of a kernel's data that earlier kernels here have not left in the caches.

        Whether data that a kernel has just used fit there is for the timing model to say.
        """
        new = sum((part - self._cached.get(memory, NOTHING)).size for memory, part in data)
        self._brought_in += new
        size = sum(part.size for _, part in data)
        if self._brought_in > self._cache_size:
            self._cached.clear()
            self._brought_in = size
        for memory, part in data:
            self._cached[memory] = part | self._cached.get(memory, NOTHING)
        return round(_COLD_LEVELS * new / max(size, 1)) / _COLD_LEVELS

    def invalidate(self, memory: Allocation, part: ByteSet) -> None:
        """A transfer has put new values in memory."""
        self.recency.invalidate(Piece(memory, part.shifted(memory.offset).span, 0))
        if memory in self._cached:
            self._cached[memory] -= part
