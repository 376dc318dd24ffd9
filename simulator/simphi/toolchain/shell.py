"""`simphi shell`: the user's own shell, with a folder of simphi's commands first on its PATH."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from simphi.diagnostics import Position, refusal
from simphi.machine.compilers import built_for, parse_command, spellings
from simphi.machine.loading import load_machine
from simphi.machine.macros import target_macros
from simphi.machine.schema import Machine
from simphi.scenario.built_program import python_command
from simphi.scenario.draft import DEFAULT_MACHINE, read_scenario
from simphi.scenario.scenario import validated
from simphi.toolchain import COMMANDS
from simphi.toolchain.computer import FOLDER_VARIABLE, Computer, Macros
from simphi.toolchain.settings import with_settings

USUAL_CARD = "knc-7120p"  # for -mmic on a computer that has none
_OPTIONS = {"sse": "-xSSE2", "avx": "-xAVX", "avx2": "-xCORE-AVX2", "native": "-xHost"}


def open_shell(machine_name: str | None, settings: list[str], command: str | None) -> int:
    """Runs the user's shell with simphi's commands, and returns its exit status."""
    if sys.platform == "win32":
        raise refusal("bad-option", Position("shell"), "It needs Linux, macOS or WSL.")
    machine_name = machine_name or DEFAULT_MACHINE
    machine = load_machine(machine_name, Position("--machine"), Path())
    validated(
        with_settings(read_scenario({"workload": "", "machine": machine_name}), settings).document
    )
    with TemporaryDirectory(prefix="simphi-") as folder:
        _described(machine_name, machine, settings).write(Path(folder))
        scripts = {name: f"{python_command()} {name}" for name in COMMANDS} | {"xiar": "ar"}
        for name, start in scripts.items():
            (script := Path(folder, name)).write_bytes(
                os.fsencode(f'#!/bin/sh\nexec {start} "$@"\n')
            )
            script.chmod(0o755)
        path = os.pathsep.join([folder, os.environ.get("PATH", os.defpath), _own_scripts()])
        variables = {**os.environ, FOLDER_VARIABLE: folder, "PATH": path}
        if command is None:
            print(f"This shell has {machine.name}, with icc, icpc and ifort. Leave it with `exit`.")
        words = [_users_shell(), *([] if command is None else ["-c", command])]
        previous = signal.signal(signal.SIGINT, lambda *_: None)  # which is for its commands
        try:
            status = subprocess.run(words, env=variables, check=False).returncode
        finally:
            signal.signal(signal.SIGINT, previous)
    return status if status >= 0 else 128 - status


def _users_shell() -> str:
    return shell if os.access(shell := os.environ.get("SHELL", ""), os.X_OK) else "/bin/sh"


def _own_scripts() -> str:
    """The folder that has `simphi` itself."""
    return os.path.dirname(sys.executable)


def _macros(machine: Machine, option: str) -> Macros:
    command = parse_command(f"icc {option}", Position("icc"))
    return target_macros(built_for(machine, command), command.profile)


def _described(name: str, machine: Machine, settings: list[str]) -> Computer:
    name = os.path.abspath(name) if os.path.isfile(name) else name
    card = machine if machine.link else load_machine(USUAL_CARD, Position("-mmic"), Path())
    macros = {target: _macros(machine.host or machine, x) for target, x in _OPTIONS.items()}
    known = spellings("icc")
    return Computer(
        name,
        machine.instruction_set,
        name if machine.link else USUAL_CARD,
        card.instruction_set,
        settings,
        macros | {"-mmic": _macros(card, "-mmic")},
        known.targets,
        known.with_argument,
        known.options,
    )
