"""`perf stat`, `record`, `report` and `annotate` for built programs, from the model's counts.

Nothing is sampled, so the shares are exact. `record` keeps them as JSON in `perf.data`.
"""

import json
import linecache
import os
import shutil
import sys
from argparse import REMAINDER, ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simphi.scenario.built_program import is_built_program
from simphi.toolchain import CommandFailure, computer
from simphi.toolchain.launchers import execute
from simphi.toolchain.running import FinishedCommand, run_program

if TYPE_CHECKING:
    from simphi.result.record import FunctionReport, Result

_USUAL = (
    "task-clock,context-switches,cpu-migrations,page-faults,"
    "cycles,instructions,branches,branch-misses"
)
_DETAILED = "L1-dcache-loads,L1-dcache-load-misses,cache-references,cache-misses"
_ALSO = {"cpu-cycles": "cycles", "cpu-clock": "task-clock"}
_FORMAT = "simphi perf 1"
_CONTEXT = 2  # lines around a function's first and last that took time


def _parser() -> ArgumentParser:
    parser = ArgumentParser("perf", description="Profile a program that simphi's icc has built.")
    commands = parser.add_subparsers(dest="action", required=True)
    stat, record, report, annotate = map(
        commands.add_parser, ("stat", "record", "report", "annotate")
    )
    commands.add_parser("list")
    for running in (stat, record):
        running.add_argument("-e", "--event", action="append", default=[])
        running.add_argument("-o", "--output")
    stat.add_argument("-d", "--detailed", action="count")
    stat.add_argument("-x", "--field-separator", dest="separator")
    stat.add_argument("-r", "--repeat", help="without effect, as every run is the same")
    record.add_argument("-g", "-q", action="store_true", help="without effect")
    record.add_argument("-F", "-c", "--call-graph", help="without effect")
    for running in (stat, record):
        running.add_argument("command", nargs=REMAINDER)
    for reading in (report, annotate):
        reading.add_argument("-i", "--input", default="perf.data")
        reading.add_argument(
            "--stdio", "-l", "-n", "--no-children", action="store_true", help="without effect"
        )
    report.add_argument("--children", action="store_true", help="add the callees' share")
    annotate.add_argument("-s", "--symbol", dest="named")
    annotate.add_argument("symbol", nargs="?")
    return parser


def perf(name: str, arguments: list[str]) -> int:
    given = _parser().parse_args(arguments)
    if given.action == "list":
        print(*f"task-clock,cycles,instructions,L1-dcache-stores,{_DETAILED}".split(","), sep="\n")
        return 0
    if given.action in ("report", "annotate"):
        show = _report if given.action == "report" else _annotated
        print(*show(_recorded(given.input), given), sep="\n")
        return 0
    command = given.command[given.command[:1] == ["--"] :]
    if not command:
        raise CommandFailure(f"perf {given.action}: no command to run")
    if not is_built_program(path := shutil.which(command[0]) or command[0]):
        _leave_to_real_perf(arguments, path)
    events = ",".join(given.event).split(",") if given.event else []
    if given.action == "record" and (
        other := {_event(x) for x in events} - {"cycles", "task-clock"}
    ):
        raise CommandFailure(
            f"perf record: the {other.pop()} event is not supported. simphi records cycles"
        )
    ran = run_program([path, *command[1:]], os.environ)
    if ran.account:
        (_stat if given.action == "stat" else _record)(ran, command, events, given)
    return ran.status


def _leave_to_real_perf(arguments: list[str], path: str) -> None:
    own = os.environ.get(computer.FOLDER_VARIABLE)
    others = os.pathsep.join(x for x in os.get_exec_path() if x != own)
    is_launcher = own and os.path.dirname(path) == own
    if is_launcher or not (real := shutil.which("perf", path=others)):
        raise CommandFailure(
            f"perf: {path} is no program that simphi's icc has built. Put perf just before one"
        )
    execute("perf", [real, *arguments], {})


def _event(name: str) -> str:
    return _ALSO.get(plain := name.partition(":")[0], plain)


def _stat(ran: FinishedCommand, command: list[str], events: list[str], given: Namespace) -> None:
    from simphi.toolchain.counters import counters

    assert ran.account and ran.result.time_s is not None
    elapsed = ran.result.time_s
    counts = counters(ran.account, ran.machine, elapsed - (ran.result.warm_call_s or 0))
    events = (events or _USUAL.split(",")) + _DETAILED.split(",") * bool(given.detailed)
    rows = [_row(event, counts, elapsed) for event in dict.fromkeys(events)]
    if given.separator:
        lines = [given.separator.join((row[0].replace(",", ""), *row[1:3])) for row in rows]
    else:
        lines = ["", f" Performance counter stats for '{' '.join(command)}', simulated:", ""]
        lines += [
            f"{count:>18} {unit:<4} {event:<25} {more}".rstrip()
            for count, unit, event, more in rows
        ]
        lines += ["", f"{elapsed:>18.9f} seconds time elapsed", ""]
    text = "".join(f"{line}\n" for line in lines)
    Path(given.output).write_text(text, "utf-8") if given.output else sys.stderr.write(text)


def _row(event: str, counts: dict[str, float], elapsed: float) -> tuple[str, str, str, str]:
    """The count, its unit, the event and a remark."""
    if (count := counts.get(name := _event(event))) is None:
        return "<not supported>", "", event, ""
    if name == "task-clock":
        return (
            f"{1e3 * count:,.2f}",
            "msec",
            event,
            f"# {count / (elapsed or 1):8.3f} CPUs utilized",
        )
    whole, scale, words = {
        "cycles": ("task-clock", 1e-9, "GHz"),
        "instructions": ("cycles", 1, "insn per cycle"),
        "cache-misses": ("cache-references", 100, "% of all cache refs"),
    }.get(name, ("", 0, ""))
    remark = f"# {scale * count / counts[whole]:8.3f} {words}" if counts.get(whole) else ""
    return f"{count:,.0f}", "", event, remark


def _record(ran: FinishedCommand, command: list[str], _: list[str], given: Namespace) -> None:
    from simphi.report.survey import instruction_rows
    from simphi.report.text import table
    from simphi.toolchain.counters import seconds_by_line

    assert ran.account
    lines: dict[FunctionReport, dict[int, float]] = {x: {} for x in ran.result.functions}
    for position, seconds in seconds_by_line(ran.account).items():
        if function := _around(ran.result, position.file, position.line):
            lines[function][position.line] = seconds
    functions = []
    for function, own in lines.items():
        loops = (
            x for x in ran.result.loops if (x.function, x.file) == (function.name, function.file)
        )
        hottest = max(loops, key=lambda x: x.self_time_s, default=None)
        span = range(function.line, max(own, default=0) + _CONTEXT) if function.line else ()
        text = {k: linecache.getline(function.file, k).rstrip() for k in span}
        functions.append(
            {
                **vars(function),
                "lines": [[k, own.get(k, 0), line] for k, line in text.items()],
                "loop": hottest and [hottest.line, table(instruction_rows(hottest), "<<>>>>")],
            }
        )
    data = {"format": _FORMAT, "command": os.path.basename(command[0]), "functions": functions}
    path = Path(given.output or "perf.data")
    if path.is_file():
        path.replace(f"{path}.old")
    path.write_text(json.dumps(data), encoding="utf-8")
    print(f"[ perf record: wrote the simulated profile to {path} ]", file=sys.stderr)


def _around(result: "Result", file: str, line: int) -> "FunctionReport | None":
    before = (x for x in result.functions if x.file == file and 0 < x.line <= line)
    return max(before, key=lambda x: x.line, default=None)


def _recorded(path: str) -> dict[str, Any]:
    if not os.path.isfile(path):
        raise CommandFailure(f"perf: there is no {path}. Run `perf record ./a.out` first")
    try:
        data: dict[str, Any] = json.loads(Path(path).read_bytes())
        if data["format"] == _FORMAT:
            return data
    except (ValueError, TypeError, KeyError):
        pass
    raise CommandFailure(
        f"perf: simphi's perf did not write {path}. Run `perf record ./a.out` again"
    )


def _report(data: dict[str, Any], given: Namespace) -> Iterator[str]:
    total, command = sum(x["self_time_s"] for x in data["functions"]) or 1, data["command"]
    width = max(len(command), len("Shared Object"))
    yield "# Shares of the simulated time, as event 'cycles'"
    yield "#"
    names = f"{'Command':<{width}}  {'Shared Object':<{width}}  Symbol"
    yield f"# {'Children  ' * given.children}Overhead  {names}"
    for function in data["functions"]:
        keys = ["time_s"] * given.children + ["self_time_s"]
        shares = "".join(f"{function[key] / total:>10.2%}" for key in keys)
        home = command if function["line"] else "[library]"
        yield f"{shares}  {command:<{width}}  {home:<{width}}  [.] {function['name']}"


def _annotated(data: dict[str, Any], given: Namespace) -> Iterator[str]:
    """Of the function that is named, or else of the program's own that took the most time."""
    own = [x for x in data["functions"] if x["lines"]]
    name = given.symbol or given.named
    if not (function := next((x for x in own if name in (None, x["name"])), None)):
        names = ", ".join(x["name"] for x in own)
        raise CommandFailure(
            f"perf annotate: no source for {name or 'any function'}. Choose from: {names}"
        )
    total = sum(seconds for _, seconds, _ in function["lines"]) or 1
    yield f" Percent | Source of {function['name']}, in {function['file']}"
    for number, seconds, text in function["lines"]:
        yield f"{f'{100 * seconds / total:.2f}' * bool(seconds):>8} | {number:>5}  {text}".rstrip()
    if function["loop"]:
        yield f"\nIts hottest loop, at line {function['loop'][0]}, with costs in cycles"
        yield from (f"  {row}" for row in function["loop"][1])
