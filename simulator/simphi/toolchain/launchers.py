"""The commands that start a program in another way: micnativeloadex, numactl and mpirun."""

import os
import shlex
import sys
from argparse import REMAINDER, ArgumentParser
from typing import NoReturn

from simphi.toolchain import CommandFailure, computer
from simphi.toolchain.running import load, run_program

_NOT_FOUND = 127
_LAUNCH_OPTIONS = {  # of mpirun, with the words that each takes
    **dict.fromkeys(["-n", "-np", "-ppn", "-perhost", "-host", "-hosts", "-wdir"], 1),
    **dict.fromkeys(["-env", "-genv"], 2),
    **dict.fromkeys(["-l", "-genvall", "-envall"], 0),
}


def execute(name: str, command: list[str], variables: dict[str, str]) -> NoReturn:
    if not command:
        raise CommandFailure(f"{name}: no command to run")
    try:
        os.execvpe(command[0], command, {**os.environ, **variables})
    except OSError as error:
        raise CommandFailure(f"{name}: {command[0]}: {error.strerror}", _NOT_FOUND) from None


def micnativeloadex(name: str, arguments: list[str]) -> int:
    """The program sees only the variables of -e, as on a real card."""
    parser = ArgumentParser(name, description="Run a program that was built with -mmic.")
    parser.add_argument("program")
    parser.add_argument("-a", metavar='"ARGUMENTS"', default="", help="the program's")
    parser.add_argument(
        "-e", metavar='"NAME=VALUE ..."', action="append", default=[], help="its variables"
    )
    parser.add_argument("-d", metavar="CARD", type=int, default=0, help="the number of the card")
    parser.add_argument("-t", "-p", "-v", nargs="?", help="without effect")
    words = iter(arguments)
    given = parser.parse_args([f"{x}={next(words, '')}" if x in ("-a", "-e") else x for x in words])
    here = computer.required(name)
    from simphi.toolchain.descriptions import machine_of

    if not 0 <= given.d < (cards := machine_of(here).cards):
        raise CommandFailure(f"{name}: there is no card {given.d}: this computer has {cards}")
    if not os.path.isfile(given.program):
        raise CommandFailure(f"{name}: {given.program}: No such file or directory")
    if not load(given.program).is_for_card:
        raise CommandFailure(
            f"{name}: {given.program} is no program for the card. Build it with -mmic"
        )
    try:
        pairs = [x.partition("=") for listed in given.e for x in shlex.split(listed)]
        command = [given.program, *shlex.split(given.a)]
    except ValueError as error:
        raise CommandFailure(f"{name}: {error}") from None
    lost = {x for x in os.environ if x.startswith(("OMP_", "KMP_"))} - {x for x, _, _ in pairs}
    if lost:
        message = f"the card does not see the shell's {', '.join(sorted(lost))}. Pass them with -e"
        print(f"simphi: warning: {message}.", file=sys.stderr)
    return run_program(command, {computer.OWN_PREFIX + x: value for x, _, value in pairs}).status


def numactl(name: str, arguments: list[str]) -> int:
    parser = ArgumentParser(name, description="Show the memory nodes, or run a command on one.")
    parser.add_argument("-H", "--hardware", action="store_true", help="show the nodes")
    policy = parser.add_mutually_exclusive_group()
    policy.add_argument("-m", "--membind", metavar="NODES", help="use only these")
    policy.add_argument("-p", "--preferred", metavar="NODE", help="use it while it has room")
    policy.add_argument("-l", "--localalloc", action="store_true", help="as without numactl")
    parser.add_argument("command", nargs=REMAINDER)
    given = parser.parse_args(arguments)
    from simphi.toolchain.descriptions import Nodes

    nodes = Nodes.of(computer.required(name))
    if given.hardware:
        print(nodes.description(), end="")
        return 0
    listed = given.membind or given.preferred
    memory = nodes.memory_of(listed) if listed else ""
    memory = "preferred" if given.preferred and memory == "mcdram" else memory
    execute(name, given.command[given.command[:1] == ["--"] :], {computer.MEMORY_VARIABLE: memory})


def mpirun(name: str, arguments: list[str]) -> int:
    variables, rest = dict[str, str](), list(arguments)
    while rest and (option := rest[0].replace("--", "-", 1)).startswith("-"):
        if option not in _LAUNCH_OPTIONS or len(rest) <= _LAUNCH_OPTIONS[option]:
            raise CommandFailure(f"{name}: cannot use {rest[0]}. Write: {name} -n 1 ./a.out")
        values, rest = rest[1 : 1 + _LAUNCH_OPTIONS[option]], rest[1 + _LAUNCH_OPTIONS[option] :]
        if option in ("-n", "-np") and values != ["1"]:
            raise CommandFailure(
                f"{name}: simphi runs MPI with one rank, not {values[0]}. Use -n 1"
            )
        if option == "-wdir":
            os.chdir(values[0])
        variables |= {computer.OWN_PREFIX + values[0]: values[1]} if option.endswith("env") else {}
    if ":" in rest:
        raise CommandFailure(f"{name}: simphi runs MPI with one rank, and so only one program")
    execute(name, rest, variables)
