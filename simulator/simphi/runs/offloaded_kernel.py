"""A kernel under an `offload:` block."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from simphi.diagnostics import InputError
from simphi.execute.codegen.protocol import Stage
from simphi.execute.kernel.check import Outputs
from simphi.execute.kernel.compiled_code import Program
from simphi.execute.kernel.compiler import Compiled
from simphi.execute.kernel.value_call import ValueCall
from simphi.execute.memory.allocation import Allocation, Arguments, Window, allocations
from simphi.ir.outline import AnyLoop
from simphi.offload.block.chunks import Execute, Pipeline
from simphi.offload.block.division import Division, divide, shared_array_notes
from simphi.offload.block.slices import infer_traffic
from simphi.offload.processor import Job, partly_cold
from simphi.offload.runtime import Runtime
from simphi.offload.teams import Teams
from simphi.offload.timeline import Span
from simphi.result.calls import Calls
from simphi.result.record import OffloadReport
from simphi.result.time_split import offload_bound, split_time, start_up_in_the_way, unprofitable
from simphi.runs.problem import Problem
from simphi.scenario.scenario import Scenario
from simphi.timing.call import Account, Step
from simphi.timing.team import Team


@dataclass(frozen=True)
class _Phase:
    """A stretch of the run, with its times counted from its own start."""

    seconds: float = 0
    spans: tuple[Span, ...] = ()
    sent: int = 0
    returned: int = 0
    card_work: Account | None = None
    host_work: Account | None = None

    def __add__(self, later: "_Phase") -> "_Phase":
        return _Phase(
            self.seconds + later.seconds,
            self.spans + tuple(span.delayed(self.seconds) for span in later.spans),
            self.sent + later.sent,
            self.returned + later.returned,
            self.card_work or later.card_work,
            self.host_work or later.host_work,
        )


class OffloadedRun:
    def __init__(
        self, problem: Problem, compiled: Compiled, teams: Teams, scenario: Scenario
    ) -> None:
        assert scenario.settings.offload
        self._problem, self._compiled, self._teams = problem, compiled, teams
        self._scenario, self._settings = scenario, scenario.settings.offload
        self._position = scenario.position("offload")
        self._model = problem.model(compiled)
        self._steps: dict[object, list[Step]] = {}
        self._division = divide(self._model, self._settings, len(Runtime(teams).cards), scenario)
        runtime, arguments = Runtime(teams), problem.arguments(compiled)
        pipelines = self._pipelines(runtime, self._division, arguments, None)
        card = runtime.cards[0]
        self.team = card.teams.team(max((pipeline.memory for pipeline in pipelines), default=0))

    def cut(self, loop: AnyLoop, trips: int) -> list[tuple[int, int]]:
        """The threads' chunks of each of the cards' chunks."""
        parts = (self._division.part(chunk) for card in self._division.cards for chunk in card)
        return [
            run
            for part in parts
            for run in self.team.cut(loop, trips if part is None else len(part))
        ]

    def time(self, repeat: int) -> Calls:
        """Simulates the first call and a warm one. All later calls are like that one."""
        runtime, arguments = Runtime(self._teams), self._problem.arguments(self._compiled)
        for allocation in allocations(arguments):
            allocation.hollow = True
        opening, first, warm, closing = self._run(runtime, self._division, arguments, None, calls=2)
        first = opening + first + (closing if repeat == 1 else _Phase())
        last = first if repeat == 1 else warm + closing
        calls = [(first, 1), (warm, max(repeat - 2, 0)), (last, int(repeat > 1))]
        host_only, division, link = (
            self._host_only(runtime),
            self._division,
            self._teams.machine.link,
        )
        assert link and warm.card_work and last.card_work and last.host_work
        report = OffloadReport(
            to_card_bytes=sum(phase.sent * times for phase, times in calls),
            to_host_bytes=sum(phase.returned * times for phase, times in calls),
            chunks=sum(map(len, division.cards)),
            buffers=self._settings.buffers,
            resident=self._settings.resident,
            cards=len(division.cards),
            host_only_s=host_only,
            split=split_time(last.spans, last.seconds),
            timeline=last.spans,
        )
        traffic = infer_traffic(self._model.plan, self._model.counts, arguments, division.edges)
        notes = [
            *division.notes,
            *shared_array_notes(traffic, self._settings, self._position),
            *start_up_in_the_way(last.spans, self._position),
            *unprofitable(warm.spans, host_only, self._position),
            *(d for d in runtime.journal.diagnostics.values() if d.severity != "note"),
        ]
        return Calls(
            total=sum(phase.seconds * times for phase, times in calls),
            first=first.seconds,
            last=last.seconds,
            warm=warm.seconds,
            bound=offload_bound(warm.spans, warm.card_work, link.duplex),
            account=last.card_work if division.cards else last.host_work,
            offload=report,
            host_account=last.host_work,
            diagnostics=tuple(notes),
        )

    def execute(self, program: Program) -> Outputs:
        """One call, with the bytes really moving. An audit needs the chunks in their order."""
        arguments, division = self._problem.arguments(self._compiled), self._division
        if program is not self._compiled.values:
            division = division.on_one_card()
        call = ValueCall(program, arguments, self.team.cut)

        def compute(chunk: int, team: Team, windows: dict[Allocation, Window] | None) -> None:
            call.cut, call.share = team.cut, division.part(chunk)
            call.run(Stage.ALL if call.share is None else Stage.LOOP, windows)

        if division.edges is not None:
            call.run(Stage.BEFORE)
        self._run(Runtime(self._teams), division, arguments, compute, calls=1)
        if division.edges is not None:
            call.run(Stage.AFTER)
        return Outputs(arguments, call.result, call.diagnostics())

    def _pipelines(
        self, runtime: Runtime, division: Division, arguments: Arguments, compute: Execute | None
    ) -> list[Pipeline]:
        arrays = infer_traffic(self._model.plan, self._model.counts, arguments, division.edges)
        division.check_results_apart(arrays, self._position)
        if self._settings.resident:
            arrays = [replace(traffic, shared=True) for traffic in arrays]
        job_for, buffers = partial(self._job, division), self._settings.buffers
        return [
            Pipeline(runtime, card, chunks, arrays, buffers, job_for, compute, self._position)
            for card, chunks in zip(runtime.cards, division.cards, strict=False)
        ]

    def _run(
        self,
        runtime: Runtime,
        division: Division,
        arguments: Arguments,
        compute: Execute | None,
        calls: int,
    ) -> list[_Phase]:
        """The phases: what resident data need first, each call, and what they need last."""
        pipelines = self._pipelines(runtime, division, arguments, compute)
        resident, journal, phases = self._settings.resident, runtime.journal, []

        def phase(*actions: Callable[[Pipeline], None], cold: bool | None = None) -> None:
            """Each card is driven by a thread of its own, and the first by the main one if free."""
            start, spans, moved = runtime.env.now, len(journal.spans), journal.moved.copy()
            journal.card_work, journal.host_work = Account(), Account()
            tasks = [partial(_perform, pipeline, actions) for pipeline in pipelines]
            if cold is not None and division.host is not None:
                tasks.insert(0, partial(self._host_share, runtime, division, compute, cold))
            threads = [runtime.threads.spawn(task) for task in tasks[1:]]
            for task in tasks[:1]:
                task()
            for thread in threads:
                runtime.threads.join(thread, self._position)
            moved = journal.moved - moved
            own = tuple(span.delayed(-start) for span in journal.spans[spans:])
            work = (None, None) if cold is None else (journal.card_work, journal.host_work)
            phases.append(_Phase(runtime.env.now - start, own, moved["to"], moved["from"], *work))

        def main() -> None:
            phase(*[Pipeline.open] * resident)
            for call in range(calls):
                around = [] if resident else [Pipeline.open, Pipeline.close]
                phase(*around[:1], Pipeline.stream, *around[1:], cold=call == 0)
            phase(*[Pipeline.close] * resident)

        runtime.run(main, self._position)
        return phases

    def _job(self, division: Division, chunk: int, team: Team, cold: float) -> Job:
        steps = partly_cold(partial(self._chunk_steps, division.part(chunk), team), cold)
        return Job(f"chunk {chunk}", self._model, team, steps, whole=chunk == 0)

    def _chunk_steps(self, part: range | None, team: Team, cold: bool) -> list[Step]:
        key: object = part
        if part and len(self._model.counts.regions[0].profile.edges) == 2:  # iterations are alike
            key = len(part), part.start % team.machine.line_size
        if (key := (key, team, cold)) not in self._steps:
            self._steps[key] = self._model.steps(team, cold, part)
        return self._steps[key]

    def _host_share(
        self, runtime: Runtime, division: Division, compute: Execute | None, cold: bool
    ) -> None:
        assert division.host is not None
        compiled = self._problem.compiled(runtime.host.machine, self._scenario.settings.simd)
        model, team = (
            self._problem.model(compiled),
            runtime.host_teams.team(self._problem.size(compiled)),
        )
        if compute:
            compute(division.host, team, None)
        job = Job(
            "host's share",
            model,
            team,
            model.steps(team, cold, division.part(division.host)),
            False,
        )
        computing = runtime.host.compute("host", "host", job, runtime.journal.host_work)
        runtime.block(computing, "its own share", self._position)

    def _host_only(self, runtime: Runtime) -> float | None:
        compiled = self._problem.compiled(runtime.host.machine, self._scenario.settings.simd)
        try:
            team = runtime.host_teams.team(self._problem.size(compiled))
        except InputError:  # the data do not fit in the host's memory
            return None
        return self._problem.model(compiled).alone(team, cold=False)[0]


def _perform(pipeline: Pipeline, actions: tuple[Callable[[Pipeline], None], ...]) -> None:
    for action in actions:
        action(pipeline)
