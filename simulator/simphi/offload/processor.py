"""The host or a card, as a place where kernels take time."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import simpy

from simphi.execute.byteset import NOTHING, ByteSet
from simphi.execute.memory import Allocation
from simphi.ir.outline import is_parallel
from simphi.machine.schema import Machine
from simphi.offload.journal import Journal
from simphi.offload.threads import Process
from simphi.offload.timeline import Kind, Span
from simphi.timing.call import Account, CallModel, Step
from simphi.timing.device import Device
from simphi.timing.team import Team


@dataclass(frozen=True)
class Job:
    """A call, or a part of its one loop, as a team would run it."""

    label: str
    model: CallModel
    team: Team
    steps: list[Step]
    whole: bool = True  # the code around the regions runs too


class Processor:
    def __init__(
        self, env: simpy.Environment, machine: Machine, journal: Journal, thread_start: float
    ) -> None:
        self.env, self.machine, self.journal = env, machine, journal
        self.device = Device(env, machine)
        self._thread_start = thread_start
        self._threads: dict[str, int] = {}  # started so far, by owner
        self._cached: WeakKeyDictionary[Allocation, ByteSet] = WeakKeyDictionary()

    def delay(self, lane: str, kind: Kind, label: str, seconds: float) -> Process:
        if seconds:
            start = self.env.now
            yield self.env.timeout(seconds)
            self.journal.spans.append(Span(lane, kind, label, start, self.env.now))

    def compute(self, lane: str, owner: str, job: Job, account: Account) -> Process:
        """Each `owner`, the host thread that asks for the job, starts a team of its own once."""
        if any(is_parallel(step.work.loops[0]) for step in job.steps):
            new = max(len(job.team.cores) - self._threads.get(owner, 1), 0)
            self._threads[owner] = self._threads.get(owner, 1) + new
            yield from self.delay(lane, "startup", f"start {new} threads", new * self._thread_start)
        start = self.env.now
        if job.whole:
            yield self.env.timeout(job.model.frame_seconds(account))
        yield from job.model.run(self.device, job.steps, account)
        self.journal.spans.append(Span(lane, "compute", job.label, start, self.env.now))

    def finds_cold(self, data: list[tuple[Allocation, ByteSet]]) -> bool:
        """Whether most of a kernel's data is other than what the last kernel here left cached."""
        held = sum((part & self._cached.get(memory, NOTHING)).size for memory, part in data)
        self._cached.clear()
        for memory, part in data:
            self._cached[memory] = part | self._cached.get(memory, NOTHING)
        return 2 * held < sum(part.size for _, part in data)

    def invalidate(self, memory: Allocation, part: ByteSet) -> None:
        """A transfer has put new values in memory."""
        if memory in self._cached:
            self._cached[memory] -= part
