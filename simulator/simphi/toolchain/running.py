"""Runs a built program as a command: with the real streams, and with the shell's variables.

It prints what the program does, and then simphi's warnings and errors. Its status is the program's
own or, after a fault, that of the signal which would have ended it.
"""

import io
import os
import signal
import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from simphi.diagnostics import Diagnostic
from simphi.scenario.built_program import BuiltProgram, is_built_program, read_built_program
from simphi.toolchain import CommandFailure, computer

if TYPE_CHECKING:
    from simphi.machine.schema import Machine
    from simphi.result.record import Result
    from simphi.timing.account import Account

_SIGNALS = {
    **dict.fromkeys(["assertion-failed", "aborted", "exception"], signal.SIGABRT),
    "division-by-zero": signal.SIGFPE,
}
_CANNOT_EXECUTE = 126
# These notes explain what the program has printed.
_AS_WARNINGS = ("unknown-values", "assumed-success")
_SAID_ALREADY = ("exit-status", "pragma-ignored", "unknown-pragma", "preprocessor")


class FinishedCommand(NamedTuple):
    status: int
    result: "Result"
    machine: "Machine"  # that it started on
    account: "Account | None"  # of that machine; None after a fault


def run(_: str, arguments: list[str]) -> int:
    return run_program(arguments, os.environ).status


def load(path: str) -> BuiltProgram:
    """For the shell's machine, or outside a shell for its own."""
    if not is_built_program(path):
        raise CommandFailure(f"{path}: simphi's icc did not build this", _CANNOT_EXECUTE)
    program, here = read_built_program(path), computer.current()
    if here is None:
        return program
    if program.is_for_card and (here.card, here.instruction_set) != (
        here.machine,
        program.instruction_set,
    ):
        message = (
            f"it was built with -mmic for {program.machine}, and this computer has {here.machine}"
        )
        raise CommandFailure(f"{path}: cannot execute binary file: {message}", _CANNOT_EXECUTE)
    return replace(program, machine=here.machine, instruction_set=here.instruction_set)


def run_program(command: list[str], variables: Mapping[str, str]) -> FinishedCommand:
    path, *argv = command
    program, here = load(path), computer.current()
    seen = computer.simulated_variables(variables)
    hidden = variables.keys() - seen.keys()
    for name in computer.simulated_variables(os.environ):  # this computer's own libraries read them
        os.environ.pop(name, None)
    from simphi.machine.macros import extensions
    from simphi.runs.simulator import Simulator
    from simphi.runtime.native.terminal import Channel, Terminal
    from simphi.toolchain import profiles
    from simphi.toolchain.scenarios import scenario_of
    from simphi.toolchain.settings import stack_limit

    keys: dict[str, Any] = {"argv": argv, "check": False, "stack_size": stack_limit()}
    keys |= {"env": seen} if seen else {}
    memory = os.environ.get(computer.MEMORY_VARIABLE)
    keys |= {"memory": memory} if memory in ("ddr", "mcdram") else {}
    scenario = scenario_of(path, program, keys, here.settings if here else [])
    if memory == "preferred":
        scenario = replace(scenario, settings=scenario.settings.model_copy(update={"memory": None}))
    machine = scenario.machine
    if program.needs_avx512 and not program.is_for_card and "avx512f" not in extensions(machine):
        message = f"it was built for AVX-512, which {(machine.host or machine).name} does not have"
        raise CommandFailure(f"{path}: cannot execute binary file: {message}", _CANNOT_EXECUTE)
    output, errors = (Channel(x.buffer if x else io.BytesIO()) for x in (sys.stdout, sys.stderr))
    terminal = Terminal(sys.stdin.buffer if sys.stdin else None, output, errors, hidden)
    result = Simulator(terminal=terminal).run(scenario)
    for found in filter(None, map(_shown, result.diagnostics)):
        print(f"simphi: {found}", file=sys.stderr)
    is_on_host = machine.host and not (program.is_for_card or program.needs_avx512)
    started_on = machine.host if machine.host and is_on_host else machine
    ran = FinishedCommand(_status(terminal.status, result), result, started_on, terminal.account)
    if ran.account:
        profiles.write_dumps(program, result, started_on)
    return ran


def _shown(found: Diagnostic) -> Diagnostic | None:
    if found.id in _AS_WARNINGS:
        return replace(found, severity="warning")
    return None if found.severity == "note" or found.id in _SAID_ALREADY else found


def _status(own: int | None, result: "Result") -> int:
    if own is not None:
        return own
    signals = (_SIGNALS[x.id] for x in result.diagnostics if x.id in _SIGNALS)
    return 128 + next(signals, signal.SIGSEGV)
