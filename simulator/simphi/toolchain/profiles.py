"""Writes what a program built with -profile-functions or -profile-loops leaves when it ends.

The times are in cycles of the simulated processor, and the columns are separated by tabs.
"""

import time
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from simphi.machine.schema import Machine
from simphi.result.record import Result
from simphi.scenario.built_program import BuiltProgram

_TIMES = ["time(abs)", "time(%)", "self(abs)", "self(%)"]


def write_dumps(program: BuiltProgram, result: Result, machine: Machine) -> None:
    def times(whole: float, own: float) -> list[str]:
        total = sum(x.self_time_s for x in result.functions) or 1
        return [
            y for x in (whole, own) for y in (f"{x * machine.clock:.0f}", f"{100 * x / total:.2f}")
        ]

    if any(file.has("-profile-(functions|loops.*)") for file in program.files):
        rows = (
            [*times(x.time_s, x.self_time_s), str(x.calls), x.name, f"{x.file}:{x.line}"]
            for x in result.functions
        )
        _write("funcs", [[*_TIMES, "call_count", "function", "file:line"], *rows])
    if any(file.has("-profile-loops(=.*)?") for file in program.files):
        loops = sorted(result.loops, key=lambda x: -x.self_time_s)
        rows = ([*times(x.time_s, x.self_time_s), x.function, f"{x.file}:{x.line}"] for x in loops)
        _write("loops", [[*_TIMES, "function", "loop_file:line"], *rows])


def _write(kind: str, rows: Iterable[list[str]]) -> None:
    """Its name has the time, or a later one if that is taken."""
    paths = (Path(f"loop_prof_{kind}_{stamp}.dump") for stamp in count(int(time.time())))
    path = next(path for path in paths if not path.exists())
    path.write_text("".join("\t".join(row) + "\n" for row in rows), "utf-8", "surrogateescape")
