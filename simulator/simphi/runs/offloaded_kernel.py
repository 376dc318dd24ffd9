"""Runs and times a kernel whose scenario has an `offload:` block.

The block stands for a small host program, which runs on the offload runtime like any other. For the
time, it makes two calls on arrays without contents: the first, and a warm one. For the values, it
makes one call in which the bytes really move.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from simphi.diagnostics import InputError
from simphi.execute.codegen.protocol import KernelPart
from simphi.execute.kernel.check import Outputs
from simphi.execute.kernel.compiled_code import KernelCode
from simphi.execute.kernel.compiler import Compiled
from simphi.execute.kernel.value_call import ValueCall
from simphi.execute.memory.allocation import Allocation, Arguments, Window, allocations
from simphi.ir.outline import AnyLoop
from simphi.offload.block.chunks import Execute, Pipeline
from simphi.offload.block.division import Division, divide, shared_array_notes
from simphi.offload.block.slices import Traffic, infer_traffic
from simphi.offload.runtime import Runtime
from simphi.offload.teams import Teams
from simphi.offload.timeline import Span
from simphi.result.builder import Side, Timed, Times
from simphi.result.record import OffloadReport
from simphi.result.time_split import split_time, start_up_in_the_way, unprofitable
from simphi.runs.problem import Problem
from simphi.scenario.scenario import Scenario
from simphi.timing.account import Account
from simphi.timing.team import Team
from simphi.trace.records import Place, Record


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
    """A kernel's offloaded call, which can be timed, and executed for its values."""

    def __init__(
        self, problem: Problem, compiled: Compiled, teams: Teams, scenario: Scenario
    ) -> None:
        assert scenario.settings.offload
        self._problem, self._compiled, self.teams = problem, compiled, teams
        self._scenario, self._settings = scenario, scenario.settings.offload
        self._position = scenario.position("offload")
        self._counted = problem.counted(compiled)
        runtime, arguments = Runtime(teams), problem.arguments(compiled)
        self._division = divide(self._counted.counts, self._settings, len(runtime.cards), scenario)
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

    def time(self, repeat: int) -> Timed:
        """Simulates the first call and a warm one. All later calls are like that one."""
        runtime = Runtime(self.teams, self._counted.models)
        arguments, division = self._problem.arguments(self._compiled), self._division
        for allocation in allocations(arguments):
            allocation.hollow = True
        opening, first, warm, closing = self._run(runtime, division, arguments, None, calls=2)
        first = opening + first + (closing if repeat == 1 else _Phase())
        last = first if repeat == 1 else warm + closing
        calls = [(first, 1), (warm, max(repeat - 2, 0)), (last, int(repeat > 1))]
        host_only = self._host_only(runtime)
        report = OffloadReport(
            to_card_bytes=sum(phase.sent * times for phase, times in calls),
            to_host_bytes=sum(phase.returned * times for phase, times in calls),
            chunks=sum(map(len, division.cards)),
            buffers=self._settings.buffers,
            resident=self._settings.resident,
            cards=len(division.cards),
            host_only_s=host_only,
            split=split_time(warm.spans, warm.seconds),
            timeline=warm.spans,
            first_call_split=split_time(first.spans, first.seconds),
        )
        notes = (
            *division.notes,
            *shared_array_notes(self._traffic(arguments, division), self._settings, self._position),
            *start_up_in_the_way(last.spans, self._position),
            *unprofitable(warm.spans, host_only, self._position),
            *(d for d in runtime.journal.diagnostics.values() if d.severity != "note"),
            *(d for card in runtime.cards for d in card.diagnostics()),
        )
        total = sum(phase.seconds * times for phase, times in calls)
        assert first.card_work and warm.card_work and warm.host_work
        return Timed(
            Times(total, first.seconds, last.seconds, warm.seconds),
            self._problem.amounts(self._compiled),
            Side(warm.card_work, runtime.cards[0].teams),
            Side(warm.host_work, runtime.host_teams),
            report,
            diagnostics=notes,
            first_traffic=first.card_work.traffic,
        )

    def execute(self, program: KernelCode) -> Outputs:
        """One call, with the bytes really moving."""
        arguments, division = self._problem.arguments(self._compiled), self._division
        call = ValueCall(program, arguments, self.team.cut)

        def compute(chunk: int, team: Team, windows: dict[Allocation, Window] | None) -> None:
            call.cut, call.share = team.cut, division.part(chunk)
            call.run(KernelPart.ALL if call.share is None else KernelPart.LOOP, windows)

        if division.edges is not None:
            call.run(KernelPart.BEFORE)
        self._run(Runtime(self.teams), division, arguments, compute, calls=1)
        if division.edges is not None:
            call.run(KernelPart.AFTER)
        return Outputs(arguments, call.result, call.diagnostics())

    def _traffic(self, arguments: Arguments, division: Division) -> list[Traffic]:
        return infer_traffic(self._counted.plan, self._counted.counts, arguments, division.edges)

    def _pipelines(
        self, runtime: Runtime, division: Division, arguments: Arguments, compute: Execute | None
    ) -> list[Pipeline]:
        arrays = self._traffic(arguments, division)
        if compute:  # the call keeps the values of its new arrays itself
            arrays = [x for x in arrays if x.allocation in allocations(arguments)]
        division.check_results_apart(arrays, self._position)
        if self._settings.resident:
            arrays = [replace(traffic, shared=True) for traffic in arrays]
        trace_for, buffers = partial(self._trace, division, compute), self._settings.buffers
        return [
            Pipeline(runtime, card, chunks, arrays, buffers, trace_for, compute, self._position)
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
        on_host = {x.name: Place(x.plain) for x in allocations(arguments)}

        def phase(*actions: Callable[[Pipeline], None], is_call: bool = False) -> None:
            """Each card is driven by a thread of its own, and the first by the main one if free."""
            start, spans, moved = runtime.env.now, len(journal.spans), journal.moved.copy()
            journal.card_work, journal.host_work = Account(), Account()
            tasks = [partial(_perform, pipeline, actions) for pipeline in pipelines]
            if is_call and division.host is not None:
                share = partial(self._host_share, runtime, division, compute, on_host)
                tasks.insert(len(tasks) if compute else 0, share)
            in_turn = len(tasks) if compute else 1  # a reduction's audit needs the chunks in order
            threads = [runtime.threads.spawn(task) for task in tasks[in_turn:]]
            for task in tasks[:in_turn]:
                task()
            for thread in threads:
                runtime.threads.join(thread, self._position)
            moved = journal.moved - moved
            own = tuple(span.delayed(-start) for span in journal.spans[spans:])
            work = (journal.card_work, journal.host_work) if is_call else (None, None)
            phases.append(_Phase(runtime.env.now - start, own, moved["to"], moved["from"], *work))

        def main() -> None:
            phase(*[Pipeline.open] * resident)
            for _ in range(calls):
                around = [] if resident else [Pipeline.open, Pipeline.close]
                phase(*around[:1], Pipeline.stream, *around[1:], is_call=True)
            phase(*[Pipeline.close] * resident)

        runtime.run(main, self._position)
        return phases

    def _trace(
        self, division: Division, compute: Execute | None, chunk: int, arrays: Mapping[str, Place]
    ) -> list[Record]:
        """Nobody asks how long the call takes that computes the values."""
        part = division.part(chunk)
        return [] if compute else self._counted.trace(self.teams.exact_caches, arrays, None, part)

    def _host_share(
        self,
        runtime: Runtime,
        division: Division,
        compute: Execute | None,
        arrays: Mapping[str, Place],
    ) -> None:
        assert division.host is not None
        compiled = self._for_host(runtime)
        size = self._problem.size(compiled)
        if compute:
            compute(division.host, runtime.host.team(size), None)
            return
        counted = self._problem.counted(compiled)
        trace = counted.trace(False, arrays, None, division.part(division.host))
        computing = runtime.host.compute("host", "host", "host's share", trace, size)
        runtime.block(computing, "its own share", self._position)

    def _for_host(self, runtime: Runtime) -> Compiled:
        machine, simd = self._scenario.built(runtime.host.machine), self._scenario.settings.simd
        return self._problem.compiled(machine, simd, runtime.host_teams)

    def _host_only(self, runtime: Runtime) -> float | None:
        compiled = self._for_host(runtime)
        try:
            team = runtime.host_teams.team(self._problem.size(compiled))
        except InputError:  # the data do not fit in the host's memory
            return None
        return self._problem.counted(compiled).alone(team, is_brief=True, with_cold=False).warm


def _perform(pipeline: Pipeline, actions: tuple[Callable[[Pipeline], None], ...]) -> None:
    for action in actions:
        action(pipeline)
