"""A C program, from its scenario to its result."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from threading import Event

from simphi.cost.issue import Column
from simphi.diagnostics import Diagnostic, ProgramError, refusal
from simphi.execute import summary
from simphi.execute.program.binary import Build
from simphi.execute.program.protocol import Entry
from simphi.execute.program.support import address_of
from simphi.frontend.c.program import compile_program
from simphi.ir.program import LIBRARY_FILE, Program
from simphi.libc import source_of
from simphi.libc.files import Files
from simphi.offload.runtime import Runtime
from simphi.offload.teams import Teams
from simphi.result.record import Check, LoopReport, OffloadReport, Result
from simphi.runs.edit import Edit
from simphi.runs.evidence import Evidence
from simphi.runs.large_stack import STACK_BYTES, with_large_stack
from simphi.runs.programs import finished, offload_report, refuse_kernel_settings
from simphi.runs.setup import blank_result, teams_of
from simphi.runtime.native.checkpoints import Compared
from simphi.runtime.native.requests import run_main
from simphi.runtime.native.run import ProgramRun, Surroundings
from simphi.scenario.c_workload import CWorkload, macro_text
from simphi.scenario.scenario import Scenario
from simphi.timing.caveats import hidden_costs

_STACK_RESERVE = 32 * 2**20  # for Python's own frames above generated code
_BUILDS_KEPT = 8
_NOT_INDEPENDENT = "The reference is the same program with SIMD off, so it is not independent."


class CSimulator:
    """Keeps what it has compiled, for the next point of a sweep."""

    def __init__(self, evidence: Evidence | None, edit: Edit | None) -> None:
        self._evidence, self._edit = evidence, edit or Edit()
        self._programs: dict[Hashable, Program] = {}
        self._builds: dict[Hashable, Build] = {}

    def run(self, scenario: Scenario, workload: CWorkload) -> Result:
        refuse_kernel_settings(scenario)
        try:
            return with_large_stack(lambda interrupted: self._run(scenario, workload, interrupted))
        except RecursionError:
            message = "Statements or expressions are nested too deeply."
            raise refusal("source-limit", workload.position, message) from None
        except MemoryError:
            message = "This computer has too little memory for the program's data. Use less."
            raise refusal("out-of-memory", workload.position, message) from None

    def _program(self, scenario: Scenario, workload: CWorkload) -> Program:
        macros = {
            name: (macro_text(value), scenario.position(f"params.{name}"))
            for name, value in scenario.settings.params.items()
        }
        if (key := (workload, *macros.items())) not in self._programs:
            built = compile_program(workload.files, macros, workload.folder, self._edit.source)
            host, card = self._edit.image(built.host), built.card and self._edit.image(built.card)
            self._programs = {
                key: replace(built, host=host, card=host if built.card is built.host else card)
            }
        return self._programs[key]

    def _start(
        self,
        program: Program,
        scenario: Scenario,
        teams: Teams,
        outside: Surroundings,
        real: ProgramRun | None,
    ) -> ProgramRun:
        runtime, simd = Runtime(teams, is_native=not program.card), scenario.settings.simd
        runtime.revise = self._edit.requests(runtime)
        machines = runtime.host.machine, scenario.machine if runtime.cards else None
        if (key := (program, *machines, simd, real is None)) not in self._builds:
            self._builds = dict(list(self._builds.items())[-_BUILDS_KEPT:])
            build = self._builds[key] = Build(
                program, *machines, simd, bool(real), self._edit.kernel
            )
            if self._evidence and self._evidence.is_surveyed and not real:
                for binary in filter(None, (build.host, build.card)):
                    binary.recordings = self._evidence.recordings
        return ProgramRun(
            self._builds[key], runtime, outside, scenario.settings.check is True, real
        )

    def _run(self, scenario: Scenario, workload: CWorkload, interrupted: Event) -> Result:
        program = self._program(scenario, workload)
        teams = teams_of(scenario, offloads=bool(program.card))
        result = blank_result(scenario, teams)
        limit = Entry(address_of("real_stack"))(0) - STACK_BYTES + _STACK_RESERVE
        outside = Surroundings(
            [workload.name, *scenario.settings.argv],
            workload.folder,
            limit,
            interrupted,
            scenario.settings.loop_budget,
        )
        run = self._start(program, scenario, teams, outside, None)
        journal = run.runtime.journal
        run.heap.digests = self._evidence.digests if self._evidence else None
        try:
            status, end_s = run_main(run)
        except ProgramError as error:
            journal.report(error.diagnostic)
            result = replace(result, offload=offload_report(run.runtime, None))
        else:
            if status:
                position = program.host.functions["main"].position
                journal.say(
                    "error", "exit-status", position, f"The program exits with status {status}."
                )
            result = _finished(scenario, run, result, end_s)
            if self._evidence:
                self._evidence.accounts += journal.card_work, journal.host_work
                self._evidence.clauses = run.runtime.contents.clauses.uses
                for block in run.heap.blocks.values():
                    run.heap.digest(block)
            result = replace(result, check=self._check(program, scenario, teams, outside, run))
        if type(self._edit) is Edit and (self._evidence is None or self._evidence.is_surveyed):
            _save_files(run, workload)
        diagnostics = (
            *result.diagnostics,
            *program.diagnostics,
            *journal.diagnostics.values(),
            *_remarks(run),
        )
        return replace(
            result,
            offload=result.offload if program.card else OffloadReport(),
            diagnostics=tuple(d for d in diagnostics if d.position.file != LIBRARY_FILE),
            stdout=journal.output.getvalue(),
            is_program=True,
        )

    def _check(
        self,
        program: Program,
        scenario: Scenario,
        teams: Teams,
        outside: Surroundings,
        real: ProgramRun,
    ) -> Check:
        vectorized = real.checkpoints.vectorized
        if not scenario.settings.check:
            return Check("skipped", "The scenario says `check: false`.")
        if not vectorized:
            return Check("skipped", "No loop ran in SIMD lanes, so there is nothing to compare.")
        if not real.checkpoints.kept:
            return Check(
                "skipped", "The program is too long to run twice. Make it smaller to check it."
            )
        reference = self._start(program, scenario, teams, outside, real)
        found, params = reference.checkpoints, scenario.settings.params
        try:
            run_main(reference)
        except Compared:
            pass
        except ProgramError as error:
            return Check("mismatch", f"With SIMD off it stops: {error} {_NOT_INDEPENDENT}", params)
        if found.mismatch:
            position, difference = found.mismatch
            detail = f"After line {position.line}, {difference}. {_NOT_INDEPENDENT}"
            return Check("mismatch", detail, params, found.elements)
        detail = (
            f"The first runs of {len(found.compared)} of {len(vectorized)} vectorized nests leave "
            f"the same data. {_NOT_INDEPENDENT}"
        )
        return Check("match", detail, params, found.elements, 0.0)


def _finished(scenario: Scenario, run: ProgramRun, blank: Result, end_s: float) -> Result:
    journal, images = run.runtime.journal, [run.host, *run.cards.values()]
    for image in images:
        image.ledger.close(image.binary.units.values())
    counted = [
        item for work in (journal.card_work, journal.host_work) for item in work.tallies.items()
    ]
    flops, operands = (
        sum(summary.total(plan, tallies, column) for plan, tallies in counted)
        for column in (Column.FLOPS, Column.BYTES)
    )
    result = finished(scenario, run.runtime, blank, None, end_s)
    is_native = not run.build.card
    return replace(
        result,
        memory=images[-1].team(1).memory.mode if run.cards or is_native else blank.memory,
        flops=flops,
        bytes=operands,
        counts=run.region_runs.source,
        bound=journal.host_work.bound if is_native else result.bound,
        loops=tuple(
            sorted(filter(_is_worth_showing, result.loops), key=lambda x: (x.file, x.line))
        ),
    )


def _is_worth_showing(loop: LoopReport) -> bool:
    """The library's loops are, if they were inlined at a line of the user's and took time."""
    return loop.file != LIBRARY_FILE and bool(loop.time_s or not source_of(loop.function))


def _remarks(run: ProgramRun) -> Iterator[Diagnostic]:
    for image in (run.host, *run.cards.values()):
        for unit in image.binary.units.values():
            yield from unit.plan.diagnostics
        firsts = {
            model.counts.loop: (model, team) for model, team in image.ledger.first_teams.items()
        }
        yield from image.ledger.diagnostics.values()
        for model, team in firsts.values():
            yield from hidden_costs(model, team)
    for guard, broken in run.build.catalog.promises.items():
        if broken.any():
            yield Diagnostic("false-promise", "warning", guard.position, guard.text)
    for position in run.region_runs.skipped:
        message = "This loop is too long to run, so it is only timed. Its results print as ?."
        yield Diagnostic("unknown-values", "note", position, message)


def _save_files(run: ProgramRun, workload: CWorkload) -> None:
    try:
        run.state(Files).save()
    except OSError as error:
        raise refusal(
            "bad-file", workload.position, f"Cannot write {error.filename}: {error.strerror}."
        ) from None
