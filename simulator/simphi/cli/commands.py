"""The commands and their options. Each imports what it needs, so that --help is quick."""

import atexit
import gc
import io
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from simphi.cli.output import json_text, show
from simphi.diagnostics import InputError, Position, refusal
from simphi.runs.garbage import collect_seldom

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_Scenario = Annotated[
    str,
    typer.Argument(
        metavar="SCENARIO",
        help="A YAML file, a name from `simphi list`, FILE.py[:FUNCTION], a C file or a.out.",
    ),
]
_Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a key, as in params.n=1e6."),
]
_Json = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")]
_Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Also write the figures, trace and report page.")
]


class SchemaKind(StrEnum):
    scenario = "scenario"
    machine = "machine"
    exercise = "exercise"


def main(arguments: list[str] | None = None) -> None:
    """Run a command and exit with its status."""
    collect_seldom()
    atexit.register(gc.freeze)  # spares the last collection, which takes a tenth of a second
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="simphi")
    except InputError as error:
        from simphi.report.text import printable

        print(printable(str(error)), file=sys.stderr)
        sys.exit(2)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        show(f"simphi {version('simphi')}\n")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Run your own loops on a simulated Xeon Phi. Start with: simphi run double-buffering"""


@app.command()
def run(
    scenario: _Scenario,
    settings: _Settings = None,
    sweeps: Annotated[
        list[str] | None,
        typer.Option(
            "--sweep",
            metavar="KEY=VALUES",
            help="Try each of a list or range: 1,2,4 or 1..272 or 4..272:4 or '1..1024*2'.",
        ),
    ] = None,
    as_json: _Json = False,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a row for each run.")
    ] = None,
    out: _Out = None,
    advice: Annotated[bool, typer.Option(help="With --out: try changes for the page.")] = True,
    resume: Annotated[bool, typer.Option("--resume", help="Continue the sweep in --csv.")] = False,
    jobs: Annotated[int, typer.Option(metavar="N", help="Processes that share a sweep.")] = 1,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run a sweep on this Dask cluster.")
    ] = None,
) -> None:
    """Simulate a scenario, or a sweep of it.

    Exits with 0 if it ran, 1 if the simulated program is at fault, 2 if the input is refused.
    """
    from simphi.cli.run import RunOptions, run_command, study_of

    options = RunOptions(as_json, csv, out, advice, resume, jobs, scheduler)
    if not run_command(study_of(scenario, settings or [], sweeps or []), options):
        raise typer.Exit(1)


@app.command()
def advise(
    scenario: _Scenario,
    settings: _Settings = None,
    as_json: _Json = False,
    report: Annotated[
        bool, typer.Option("--report", help="Print it as a compiler's report.")
    ] = False,
    lanes: Annotated[bool, typer.Option("--lanes", help="Show each loop's first vectors.")] = False,
    out: _Out = None,
) -> None:
    """Survey each loop, try changes, and list those that gain.

    Exits as `run` does.
    """
    from simphi.cli.run import advise_command

    if not advise_command(scenario, settings or [], as_json, report, lanes, out):
        raise typer.Exit(1)


@app.command()
def compare(
    a: Annotated[str, typer.Argument(help="A scenario, a result's JSON, or a folder of --out.")],
    b: Annotated[str, typer.Argument(help="Another.")],
    settings: _Settings = None,
    of_b: Annotated[
        list[str] | None, typer.Option("--set-b", metavar="KEY=VALUE", help="For B alone.")
    ] = None,
    as_json: _Json = False,
) -> None:
    """Set two runs side by side, and say what changed."""
    from simphi.cli.compare import compare_command

    if not compare_command(a, b, settings or [], of_b or [], as_json):
        raise typer.Exit(1)


@app.command()
def calibrate(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The machine file to write.")],
    force: Annotated[bool, typer.Option("--force", help="Overwrite it if it exists.")] = False,
) -> None:
    """Describe this computer as a machine file. It takes about a minute."""
    from simphi.cli.validate import calibrate_command

    calibrate_command(out, force)


@app.command()
def validate(
    scenario: Annotated[
        str | None,
        typer.Argument(metavar="[SCENARIO]", help="Your own, in place of the bundled workloads."),
    ] = None,
    machine: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="This computer. It is calibrated if there is no such file."
        ),
    ] = None,
    published: Annotated[
        bool, typer.Option("--published", help="Against real Xeon Phis instead.")
    ] = False,
    as_json: _Json = False,
    samples: Annotated[
        bool, typer.Option("--samples", help="Show the timings' distribution.")
    ] = False,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also draw it, as SVG or PNG.")
    ] = None,
    only: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The bundled cases that begin so, or numba, or gcc."),
    ] = None,
) -> None:
    """Compare predictions with numba's and gcc's timings on this computer. It takes some minutes.

    Exits with 1 if the real values differ from the simulated ones.
    """
    from simphi.cli.validate import computer_command, published_command

    if published and (scenario or machine or samples):
        message = "It goes with no scenario, --machine or --samples."
        raise refusal("bad-option", Position("--published"), message)
    if only and scenario:
        raise refusal("bad-option", Position("--only"), "It goes with no scenario.")
    if published:
        published_command(as_json, plot, only)
    elif not computer_command(scenario, machine, as_json, samples, plot, only):
        raise typer.Exit(1)


@app.command()
def shell(
    machine: Annotated[
        str | None, typer.Option(metavar="NAME", help="A bundled name, or a file.")
    ] = None,
    command: Annotated[
        str | None, typer.Option("-c", metavar="COMMAND", help="Run this in it, and leave.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="For every run, as in memory=cache."),
    ] = None,
) -> None:
    """Open a shell with icc, icpc and the other tools of a computer with a Xeon Phi."""
    from simphi.toolchain.shell import open_shell

    raise typer.Exit(open_shell(machine, settings or [], command))


@app.command()
def lab(
    scenario: Annotated[
        str | None,
        typer.Argument(metavar="[SCENARIO]", help="As for `run`, or an exercise or its folder."),
    ] = None,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 is any free one.")
    ] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Open a page on which you edit a loop, move a slider, and watch the chip."""
    from simphi.cli.lab import lab_command

    lab_command(scenario, port, browser)


@app.command("list")
def list_bundled() -> None:
    """Show the bundled scenarios, workloads and machines."""
    from simphi.report.listing import listing

    show(listing())


@app.command()
def schema(kind: SchemaKind) -> None:
    """Print the JSON Schema of a kind of YAML file, for an editor."""
    from simphi.course.json_schema import exercise_json_schema
    from simphi.machine.json_schema import machine_json_schema
    from simphi.scenario.json_schema import scenario_json_schema

    describe = {
        SchemaKind.scenario: scenario_json_schema,
        SchemaKind.machine: machine_json_schema,
        SchemaKind.exercise: exercise_json_schema,
    }[kind]
    show(json_text(describe()))


exercises = typer.Typer(no_args_is_help=True, help="Do, check, grade and verify exercises.")
app.add_typer(exercises, name="exercise")
_Exercise = Annotated[
    str, typer.Argument(metavar="NAME", help="A bundled name or number, or an exercise's folder.")
]
_TimeLimit = Annotated[float, typer.Option(metavar="SECONDS", help="CPU time for a submission.")]
_MemoryLimit = Annotated[str, typer.Option(metavar="SIZE", help="Memory for a submission.")]
_SECONDS, _MEMORY = 120, "4 GiB"


@exercises.command("list")
def list_exercises(as_json: _Json = False) -> None:
    """Show the bundled exercises."""
    from simphi.cli.exercise import list_command

    list_command(as_json)


@exercises.command()
def start(
    name: _Exercise,
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="Default: NAME.")] = None,
) -> None:
    """Copy an exercise's handout and starter. Nothing is overwritten."""
    from simphi.cli.exercise import start_command

    start_command(name, folder)


@exercises.command()
def check(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Your work.")] = Path(),
    as_json: _Json = False,
    exercise: Annotated[
        str | None, typer.Option(metavar="NAME", help="In place of the one that DIR names.")
    ] = None,
    gradescope: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write Gradescope's results.json.")
    ] = None,
    time_limit: _TimeLimit = _SECONDS,
    memory_limit: _MemoryLimit = _MEMORY,
) -> None:
    """Grade one piece of work. Exits with 1 until it passes."""
    from simphi.cli.exercise import check_command, limits

    if not check_command(folder, exercise, as_json, gradescope, limits(time_limit, memory_limit)):
        raise typer.Exit(1)


@exercises.command()
def grade(
    name: _Exercise,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Holds a folder for each student.")],
    csv: Annotated[Path, typer.Option(metavar="FILE", help="Gets a row for each.")],
    time_limit: _TimeLimit = _SECONDS,
    memory_limit: _MemoryLimit = _MEMORY,
) -> None:
    """Grade a class. Python submissions are code that runs on this computer."""
    from simphi.cli.exercise import grade_command, limits

    grade_command(name, folder, csv, limits(time_limit, memory_limit))


@exercises.command()
def verify(
    name: _Exercise,
    as_json: _Json = False,
    time_limit: _TimeLimit = _SECONDS,
    memory_limit: _MemoryLimit = _MEMORY,
) -> None:
    """Test that right work passes an exercise, and wrong work fails. Exits with 1 if not."""
    from simphi.cli.exercise import limits, verify_command

    if not verify_command(name, as_json, limits(time_limit, memory_limit)):
        raise typer.Exit(1)
