"""Compiles a scenario's C program: its files on the disk, or those that a built program holds."""

from collections.abc import Callable, Hashable
from pathlib import Path

from simphi import effort
from simphi.execute.program.binary import CompileTarget
from simphi.frontend.c.sources import Options
from simphi.frontend.program import KeptFile, Linkage, Targets, compile_program
from simphi.ir import walk
from simphi.ir.program import Program
from simphi.languages import is_fortran
from simphi.machine.compilers import CommandLine
from simphi.machine.macros import target_macros
from simphi.machine.schema import Machine
from simphi.offload.environment import Environment
from simphi.scenario.c_workload import CWorkload, macro_text
from simphi.scenario.scenario import Scenario


def key_of(scenario: Scenario, workload: CWorkload) -> Hashable:
    """Two scenarios with the same key compile to the same program."""
    commands = scenario.command, *scenario.commands.values()
    return (
        workload,
        scenario.command.macros,
        scenario.command.folders,
        scenario.command.given * any(map(is_fortran, workload.files)),
        _linkage(scenario, workload),
        repr([_targets(scenario, command) for command in commands]),
        repr(scenario.settings.params),
    )


def compiled(
    scenario: Scenario,
    workload: CWorkload,
    edit: Callable[[Path, str], str] = lambda path, text: text,
    is_part: bool = False,
) -> Program:
    macros = {
        name: (macro_text(value), scenario.position(f"params.{name}"))
        for name, value in scenario.settings.params.items()
    }
    command, commands = scenario.command, scenario.commands
    folders = [workload.folder / name for name in command.folders]
    options = Options(command.macros, folders, words=command.given)
    kept = {
        Path(x.path): KeptFile(
            x.texts, x.reading(command.macros), _targets(scenario, commands[x.path])
        )
        for x in (workload.built.files if workload.built else ())
    }
    linkage = _linkage(scenario, workload)._replace(is_part=is_part)
    targets = _targets(scenario, command)
    effort.spend(effort.SOURCE_FILE, len(workload.files))
    program = compile_program(
        workload.files, macros, workload.folder, targets, options, linkage, edit, kept
    )
    for function in program.host.functions.values():
        effort.spend(effort.STATEMENT, sum(1 for _ in walk.statements(function.body)))
    return program


def target(scenario: Scenario, machine: Machine) -> CompileTarget:
    """What to compile for: the scenario's machine, or its host, with each file's command line."""
    by_file = ((path, scenario.built(machine, own)) for path, own in scenario.commands.items())
    return CompileTarget(machine, scenario.built(machine), tuple(by_file))


def offloads_mkl(scenario: Scenario) -> bool:
    """Whether MKL_MIC_ENABLE makes the program one for the host."""
    environment = Environment(scenario.settings.env, scenario.position)
    is_for_host = scenario.machine.link and "-mmic" not in scenario.command.given
    return bool(is_for_host and environment.enables_automatic_offload)


def _targets(scenario: Scenario, command: CommandLine) -> Targets:
    machine = scenario.machine
    native = target_macros(scenario.built(machine, command), command.profile)
    host = machine.host and target_macros(scenario.built(machine.host, command), command.profile)
    return Targets(native, host or native, native)


def _linkage(scenario: Scenario, workload: CWorkload) -> Linkage:
    linkage = Linkage(None, scenario.command.scalars_return, offloads_mkl(scenario))
    if workload.built and workload.built.is_for_card:
        return linkage._replace(runs_on="device", offloads_mkl=False)
    if workload.built and scenario.machine.link and not workload.built.needs_avx512:
        return linkage._replace(runs_on="host")
    return linkage
