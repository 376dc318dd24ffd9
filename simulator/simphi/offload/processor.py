"""The host or a card, as a place where traces take time.

Every step that lets simulated time pass on a processor is a method here or in `Card`, and is
marked `@taped`. A sweep can therefore record those steps, and play them on another machine.
"""

from collections.abc import Iterator, Sequence
from functools import cache, partial

import simpy

from simphi.diagnostics import Diagnostic
from simphi.machine.placement import MAX_THREADS
from simphi.machine.schema import Machine
from simphi.offload.journal import Journal
from simphi.offload.tape import taped
from simphi.offload.teams import Teams
from simphi.offload.timeline import Kind, Span
from simphi.timing.account import Account, Totals
from simphi.timing.caveats import hidden_costs
from simphi.timing.core.library import is_tuned
from simphi.timing.core.work import Owner
from simphi.timing.memory.modes import capacity
from simphi.timing.models import Models
from simphi.timing.stages import Pause, PlannedStage, Stage
from simphi.timing.team import Team
from simphi.timing.timer import Process, ProcessorTimer
from simphi.trace.records import Barrier, Pool, Record, SideBySide, runs_in

_CONTENDED = 0.25  # of the time, from which waiting for a lock is worth a note
_SIZE_STEP = 2**26  # to which the amount of data is rounded, to choose a memory for it


class Processor:
    """Its timer, its teams of threads, and its rows of the timeline."""

    def __init__(
        self,
        env: simpy.Environment,
        teams: Teams,
        journal: Journal,
        models: Models,
        number: int = 0,
    ) -> None:
        """`number` is 0 for the host, and 1 + n for card n."""
        self.env, self.teams, self.journal, self.side = env, teams, journal, number
        self.machine: Machine = teams.machine
        self.timer = ProcessorTimer(env, self.machine, models)
        self.capacity = capacity(self.machine, teams.memory, teams.environment.position("memory"))
        self.most_data = 0  # the bytes that a program has wanted to have here at once
        self.thread_start, self.library_load = self.machine.openmp.thread_start, 0.0
        self._threads: dict[str, int] = {}  # started so far, by owner
        self._sizes: dict[int | None, None] = {}  # of the teams so far
        self._teams = cache(self._team)

    @property
    def account(self) -> Account:
        return self.journal.card_work if self.side else self.journal.host_work

    @property
    def surplus_seconds(self) -> float:
        """CPU time beyond the wall time. A team's threads spin while they wait for each other."""
        return sum((threads - 1) * seconds for (threads, _), seconds in self.account.teams.items())

    def team(self, data_size: int, threads: int | None = None) -> Team:
        """The team of so many threads, or the default one, while so much data are allocated."""
        size = min(-(-data_size // _SIZE_STEP) * _SIZE_STEP, max(self.capacity, data_size))
        return self._teams(int(size), threads)

    def _seated(self, data_size: int, seats: tuple[int, int], threads: int | None) -> Team:
        first, whole = seats[0], self.team(data_size, min(seats[1], MAX_THREADS))
        numbers = (k % len(whole.cores) for k in range(first, first + (threads or 1)))
        return self.timer.state.members(whole, tuple(numbers))

    def _team(self, size: int, threads: int | None) -> Team:
        return self.teams.team(size, threads)

    def diagnostics(self) -> Iterator[Diagnostic]:
        """What users should know of the teams that ran here, and of their work."""
        for threads in self._sizes:
            yield from self.teams.placement(threads).diagnostics if threads != 1 else ()
        waits, total = self.timer.state.contended, sum(self.account.teams.values())
        yield from (note for note, seconds in waits.items() if seconds > _CONTENDED * total)
        yield from hidden_costs(self.timer.state)

    @taped
    def delay(self, lane: str, kind: Kind, label: str, seconds: float) -> Process:
        """Time that depends on nothing, with its span."""
        if seconds:
            start = self.env.now
            yield self.env.timeout(seconds)
            self.journal.spans.append(Span(lane, kind, label, start, self.env.now))

    @taped
    def sleep(self, routine: str, seconds: float) -> Process:
        """A program's thread does nothing, in the library routine of that name."""
        stage = Stage(self.team(0, 1), (), [Pause("overhead", {routine: seconds})])
        yield from self.timer.run([stage], self.account)

    @taped
    def compute(
        self,
        lane: str,
        owner: str,
        label: str,
        trace: Sequence[Record],
        data_size: int,
        goes_on: bool = False,
        seats: tuple[int, int] | None = None,
        laps: Totals[Owner] | None = None,
    ) -> Process:
        """Lets a trace's time pass, and returns by how long each thread led the slowest.

        Each `owner`, the host thread that asks for work, starts a team of its own once. If the work
        `goes_on` from the lane's last span, it lengthens that. `seats` has the first that a nested
        team takes, and how many all such teams do. `laps` gets the seconds of each region.
        """
        team_for = (
            partial(self._seated, data_size, seats) if seats else partial(self.team, data_size)
        )
        self._sizes |= (sizes := dict.fromkeys(_team_sizes(trace)))
        threads = max((len(team_for(size).cores) for size in sizes), default=1)
        if (new := (started := seats[1] if seats else threads) - self._threads.get(owner, 1)) > 0:
            seconds = new * self.thread_start + self.machine.openmp.runtime_start * (
                not self._threads
            )
            self._threads[owner] = started
            yield from self.delay(lane, "startup", f"start {new} threads", seconds)
        if self.library_load and any(is_tuned(x.counts.loop, self.machine) for x in runs_in(trace)):
            seconds, self.library_load = self.library_load, 0
            yield from self.delay(lane, "startup", "load the library", seconds)
        start, stages = self.env.now, self.timer.plan(trace, team_for)
        leads = yield from self.timer.run(self._lapped(stages, laps), self.account)
        self._add_span(Span(lane, "compute", label, start, self.env.now), goes_on)
        return leads

    def _lapped(self, stages: list[PlannedStage], laps: Totals[Owner] | None) -> Iterator[Stage]:
        """The timer asks for a stage when the one before has ended."""
        for planned in stages:
            began, stage = self.env.now, planned()
            yield stage
            if laps is not None:
                laps[stage.steps[0].work.owners[0] if stage.steps else ""] += self.env.now - began

    def _add_span(self, span: Span, goes_on: bool) -> None:
        spans = self.journal.spans
        last = spans[-1] if spans and goes_on else None
        if last and (last.lane, last.kind) == (span.lane, span.kind) and span.start_s <= last.end_s:
            start = min(last.start_s, span.start_s)
            spans[-1] = Span(last.lane, last.kind, last.label, start, span.end_s)
        elif span.end_s > span.start_s or not goes_on:
            spans.append(span)

    @taped
    def end(self) -> Process:
        """The program has ended, perhaps a while after its last span."""
        self.journal.end_s = self.env.now
        yield from ()

    @taped
    def uncache(self, start: int, stop: int) -> Process:
        """A transfer has overwritten these addresses, or their buffer is gone. It takes no time."""
        self.timer.uncache(start, stop)
        yield from ()


def _team_sizes(trace: Sequence[Record]) -> Iterator[int | None]:
    yield from (x.threads for x in trace if isinstance(x, SideBySide | Pool | Barrier))
    yield from (run.threads for run in runs_in(trace))
