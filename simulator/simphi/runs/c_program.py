"""A program in C, C++ or Fortran, from its scenario to its result.

It is compiled, and run on a stack that is large enough for its recursion. Then it runs again with
SIMD off, as far as is needed to compare what its vectorized loops have left in memory.
"""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import partial
from threading import Event

from simphi import effort
from simphi.cost.issue import Column
from simphi.diagnostics import Diagnostic, Position, ProgramError, refusal
from simphi.execute import summary
from simphi.execute.codegen.protocol import GuardKind
from simphi.execute.program.binary import Build
from simphi.execute.program.catalog import Outgrown
from simphi.execute.program.protocol import Entry
from simphi.execute.program.support import address_of
from simphi.ir import walk
from simphi.ir.constructs import Parallel
from simphi.ir.program import LIBRARY_FILE, Program
from simphi.libc.files import Files, input_bytes
from simphi.offload.runtime import Runtime
from simphi.offload.teams import Teams
from simphi.result.builder import Amounts, blank_result
from simphi.result.record import Check, Result
from simphi.runs import compiling
from simphi.runs.edit import Edit
from simphi.runs.evidence import Evidence
from simphi.runs.large_stack import STACK_BYTES, with_large_stack
from simphi.runs.programs import Finished, ProgramTimer, Ran, refuse_kernel_settings
from simphi.runs.setup import teams_of
from simphi.runtime.native.checkpoints import Compared
from simphi.runtime.native.program_memory import ValuesNeeded
from simphi.runtime.native.requests import run_main
from simphi.runtime.native.run import ProgramRun, Surroundings
from simphi.runtime.native.terminal import Terminal
from simphi.scenario.c_workload import CWorkload
from simphi.scenario.scenario import Scenario
from simphi.timing.models import Models
from simphi.trace.calls import CallsMade
from simphi.trace.counts import runs

_STACK_RESERVE = 32 * 2**20  # for Python's own frames above generated code
_BUILDS_KEPT = 8
_GUARD_IDS = {
    GuardKind.FALSE_PROMISE: "false-promise",
    GuardKind.SIGNED_OVERFLOW: "signed-overflow",
    GuardKind.UNSET_READ: "unset-read",
}
_NOT_INDEPENDENT = "The reference is the same program with SIMD off, so it is not independent."


class CSimulator:
    """Keeps what it has compiled, for the next point of a sweep."""

    def __init__(
        self, evidence: Evidence | None, edit: Edit | None, brief: bool, terminal: Terminal | None
    ) -> None:
        self._terminal = terminal
        self._timer = ProgramTimer(brief)
        self._evidence, self._edit = evidence, edit or Edit()
        self._programs: dict[Hashable, Program] = {}
        self._builds: dict[Hashable, Build] = {}
        self.is_draft = evidence is None  # which an abandoned run would leave its traces in
        self._is_thrifty, self._is_patient = True, False

    def run(self, scenario: Scenario, workload: CWorkload) -> Result:
        try:
            return with_large_stack(partial(effort.carried_over(self._result), scenario, workload))
        except RecursionError:
            message = "Statements or expressions are nested too deeply."
            raise refusal("source-limit", workload.position, message) from None
        except MemoryError:
            message = "This computer has too little memory for the program's data. Use less."
            raise refusal("out-of-memory", workload.position, message) from None

    def _program(self, scenario: Scenario, workload: CWorkload) -> Program:
        if (key := compiling.key_of(scenario, workload)) not in self._programs:
            built = compiling.compiled(scenario, workload, self._edit.source)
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
        is_taped: bool = False,
    ) -> ProgramRun:
        channels = self._terminal.restarted() if self._terminal else None
        runtime = Runtime(
            teams, Models(shows_first_touch=True), not program.card, is_taped, channels
        )
        simd = scenario.settings.simd
        runtime.revise = self._edit.requests(runtime)
        host, card = (
            compiling.target(scenario, x) for x in (runtime.host.machine, scenario.machine)
        )
        machines = host, card if runtime.cards else None
        if (key := (program, *machines, simd, real is None)) not in self._builds:
            self._builds = dict(list(self._builds.items())[-_BUILDS_KEPT:])
            build = self._builds[key] = Build(
                program,
                *machines,
                simd,
                real.build if real else None,
                self._edit.kernel,
                self.is_draft,
            )
            if self._evidence and self._evidence.is_surveyed and not real:
                for binary in filter(None, (build.host, build.card)):
                    binary.recordings = self._evidence.recordings
        return ProgramRun(
            self._builds[key], runtime, outside, scenario.settings.check is True, real
        )

    def _result(self, scenario: Scenario, workload: CWorkload, interrupted: Event) -> Result:
        refuse_kernel_settings(scenario)
        program = self._program(scenario, workload)
        teams = teams_of(scenario, offloads=bool(program.card))
        run = partial(self._run, scenario, workload, teams, interrupted)
        try:
            result = self._timer.result(scenario, teams, blank_result(scenario, teams), run)
        except Outgrown:
            self.is_draft, self._builds, result = False, {}, None
        except ValuesNeeded:
            self._is_thrifty, self._is_patient, result = False, True, None
            if self._evidence:  # the builds record into it
                self._evidence.clear()
                self._builds = {}
        if result is None:
            return self._result(scenario, workload, interrupted)
        own = tuple(d for d in result.diagnostics if d.position.file != LIBRARY_FILE)
        return replace(result, diagnostics=own)

    def _run(
        self,
        scenario: Scenario,
        workload: CWorkload,
        teams: Teams,
        interrupted: Event,
        is_taped: bool,
    ) -> Ran:
        program, finished = self._program(scenario, workload), None
        outside = Surroundings(
            [workload.name, *scenario.settings.argv],
            workload.folder,
            Entry(address_of("real_stack"))(0) - STACK_BYTES + _STACK_RESERVE,
            interrupted,
            scenario.settings.loop_budget,
            _standard_input(scenario, workload),
            scenario.settings.noise,
            self._is_thrifty,
            scenario.settings.stack_size,
            self._terminal,
            self._is_patient,
        )
        run = self._start(program, scenario, teams, outside, None, is_taped)
        journal, main = run.runtime.journal, program.host.functions["main"].position
        if self._evidence and self._evidence.is_surveyed and run.runtime.cards:
            self._evidence.stepper = run.runtime.record_steps()
        run.heap.digests = self._evidence.digests if self._evidence else None
        try:
            status = run_main(run)
        except ProgramError as error:
            journal.report(error.diagnostic)
        else:
            if self._terminal:
                self._terminal.status, self._terminal.account = status, journal.host_work
            if status:
                journal.say(
                    "error", "exit-status", main, f"The program exits with status {status}."
                )
            functions = {
                **(program.card.functions if program.card else {}),
                **program.host.functions,
            }
            calls = CallsMade(functions, run.catalog.counted_calls(), run.catalog.active_lanes())
            if self._evidence:
                self._evidence.accounts += journal.card_work, journal.host_work
                self._evidence.clauses = run.runtime.contents.clauses.uses
                self._evidence.calls = calls
                for block in run.heap.blocks.values():
                    run.heap.digest(block)
            amounts = _amounts(run, calls)
            finished = Finished(amounts, self._check(program, scenario, teams, outside, run), calls)
        if type(self._edit) is Edit and (self._evidence is None or self._evidence.is_surveyed):
            _save_files(run, workload)
        remarks = (
            *program.diagnostics,
            *_remarks(run, main, scenario),
            *_on_openmp(scenario, program),
            *_on_mkl(scenario),
        )
        return Ran(run.runtime, finished, remarks, is_native=not program.card)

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
        if real.checkpoints.was_closed and not real.checkpoints.kept:
            return Check("skipped", "With SIMD off, the threads would wait in another order.")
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
            real.runtime.journal.report_afterwards(*_lane_races(real, position))
            detail = f"After line {position.line}, {difference}. {_NOT_INDEPENDENT}"
            return Check("mismatch", detail, params, found.elements)
        detail = (
            f"The first runs of {len(found.compared)} of {len(vectorized)} vectorized nests leave "
            f"the same data. {_NOT_INDEPENDENT}"
        )
        return Check("match", detail, params, found.elements, 0.0)


def _on_mkl(scenario: Scenario) -> Iterator[Diagnostic]:
    value = scenario.settings.env.get("MKL_MIC_ENABLE", "0").strip()
    if value != "0" and not compiling.offloads_mkl(scenario):
        message = "MKL_MIC_ENABLE has no effect unless it is 1, with a card, and without -mmic."
        position = scenario.position("env.MKL_MIC_ENABLE")
        yield Diagnostic("setting-ignored", "warning", position, message)


def _standard_input(scenario: Scenario, workload: CWorkload) -> bytes | None:
    if (name := scenario.settings.stdin) is None:
        return None
    try:
        return input_bytes(workload.folder, name)
    except ValueError as error:
        raise refusal("bad-file", scenario.position("stdin"), str(error)) from None


def _amounts(run: ProgramRun, calls: CallsMade) -> Amounts:
    journal = run.runtime.journal
    counted = [*journal.card_work.tallies.items(), *journal.host_work.tallies.items()]
    flops = sum(round(float(runs(tallies) @ calls.flops(plan))) for plan, tallies in counted)
    operands = sum(summary.total(plan, tallies, Column.BYTES) for plan, tallies in counted)
    return Amounts(flops, operands, run.region_runs.source)


def _remarks(run: ProgramRun, main: Position, scenario: Scenario) -> Iterator[Diagnostic]:
    for image in (run.host, *run.cards.values()):
        for unit in image.binary.units.values():
            yield from unit.plan.diagnostics
    if run.follower.has_sampled:
        message = (
            "The program makes too many scattered accesses to follow them all, so the cache misses "
            "of its calls and short loops come from a sample."
        )
        yield Diagnostic("sampled-accesses", "note", main, message)
    for guard, found in run.build.catalog.findings.items():
        may_wrap = guard.hazard is GuardKind.SIGNED_OVERFLOW and "-fwrapv" in scenario.command.given
        if found.any() and not may_wrap:
            yield Diagnostic(_GUARD_IDS[guard.hazard], "warning", guard.position, guard.text)
    shared = {x.loop.position for x in run.catalog.nests if x.loop.directives.parallel}
    unsearched = run.logs.partly_searched or shared & run.region_runs.skipped.keys()
    unsearched = {position for position in unsearched if position.file != LIBRARY_FILE}
    if partly := sorted(unsearched, key=lambda x: (x.file, x.line)):
        lines = ", ".join(str(position.line) for position in partly[:12])
        message = (
            f"The parallel code at line {lines} is too long to search wholly for races. Only its "
            "first runs were searched, and in them the start and the end of each thread's share."
        )
        yield Diagnostic("partly-searched", "note", partly[0], message)
    for position, steps in run.region_runs.repeated.items():
        message = (
            f"This loop's steps repeat, so {steps:,} of them are timed as copies of the others."
        )
        yield Diagnostic("repeated-steps", "note", position, message)
    for position in run.region_runs.skipped:
        message = "This loop is too long to run, so it is only timed. Its results print as ?."
        yield Diagnostic("unknown-values", "note", position, message)


def _lane_races(run: ProgramRun, nest: Position) -> Iterator[Diagnostic]:
    """A directive has forced lanes over a dependence, and that has changed a nest's results."""
    for own in (x for x in run.catalog.nests if x.loop.position == nest):
        places = {loop.directives.position for loop in walk.loops((own.loop,))}
        for found in own.plan.diagnostics:
            if found.id == "forced-dependence" and found.position in places:
                message = "The lanes of this loop race: one uses what another writes."
                yield Diagnostic("data-race", "error", found.position, message)


def _on_openmp(scenario: Scenario, program: Program) -> Iterator[Diagnostic]:
    calls = (call for f in program.host.functions.values() for call in walk.calls(f.body))
    if (
        scenario.command.lacks_openmp
        and not scenario.commands
        and any(isinstance(x.callee, Parallel) for x in calls)
    ):
        message = (
            "The command line has no -fopenmp or -qopenmp, without which a real compiler ignores "
            "OpenMP's directives. simphi heeds them."
        )
        yield Diagnostic("openmp-assumed", "note", scenario.position("compiler"), message)


def _save_files(run: ProgramRun, workload: CWorkload) -> None:
    try:
        run.state(Files).save()
    except OSError as error:
        raise refusal(
            "bad-file", workload.position, f"Cannot write {error.filename}: {error.strerror}."
        ) from None
