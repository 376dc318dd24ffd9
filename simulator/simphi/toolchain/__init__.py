"""The commands of `simphi shell`, and the start of each program that they build.

Each is a process of its own, and imports only what it needs.
"""

import signal
import sys
from importlib import import_module

from simphi.diagnostics import InputError

# For each command, its module and its function. That takes the name and the arguments.
COMMANDS = {
    **dict.fromkeys(["icc", "icpc", "ifort", "mpiicc", "mpiicpc"], "driver.compiler"),
    **dict.fromkeys(["mpirun", "mpiexec"], "launchers.mpirun"),
    "micnativeloadex": "launchers.micnativeloadex",
    "numactl": "launchers.numactl",
    "micinfo": "descriptions.micinfo",
    "perf": "perf.perf",
}
_RUN = "running.run"  # which a built program starts with


class CommandFailure(Exception):
    """A command's plain message, and its exit status."""

    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status


def main() -> None:
    name, *arguments = sys.argv[1:]
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    module, _, function = COMMANDS.get(name, _RUN).partition(".")
    try:
        status = getattr(import_module(f"{__name__}.{module}"), function)(name, arguments)
    except (CommandFailure, InputError) as error:
        print(error, file=sys.stderr)
        status = getattr(error, "status", 2)
    except OSError as error:
        who = arguments[0] if name not in COMMANDS else name
        print(
            ": ".join(filter(None, [who, str(error.filename or ""), error.strerror])),
            file=sys.stderr,
        )
        status = 1
    sys.exit(status)
