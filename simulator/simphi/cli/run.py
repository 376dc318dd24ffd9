"""`simphi run` and `simphi advise`: from their options to the printed report and the files."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from simphi.advice.survey.records import SurveyedResult
from simphi.cli.folder import OutputFolder
from simphi.cli.output import check_output_path, counter, json_text, prints_to_stderr, show
from simphi.diagnostics import InputError, Position, refusal
from simphi.documents import parse_value
from simphi.report.csv_table import csv_text
from simphi.report.summary import summary
from simphi.report.sweep_table import sweep_summary
from simphi.report.writing import replace_file
from simphi.result.record import Result
from simphi.runs.simulator import Simulator
from simphi.scenario.draft import read_scenario
from simphi.scenario.scenario import Scenario
from simphi.sweeps.points import Point, Sweep, compared
from simphi.sweeps.study import Study
from simphi.toolchain.settings import in_shell, unused_variables


@dataclass(frozen=True)
class RunOptions:
    as_json: bool
    csv: Path | None
    out: Path | None
    with_advice: bool
    resume: bool
    jobs: int
    scheduler: str | None


def run_command(study: Study, options: RunOptions) -> bool:
    """Runs, writes and prints. It returns False if the simulated program is at fault."""
    if options.resume and not (options.csv and study.keys):
        raise refusal("bad-option", Position("--resume"), "It continues a sweep's --csv FILE.")
    folder = OutputFolder(options.out) if options.out else None
    return (_run_sweep if study.keys else _run_one)(study, options, folder)


def _run_one(study: Study, options: RunOptions, folder: OutputFolder | None) -> bool:
    if options.csv:
        check_output_path(options.csv)
    with prints_to_stderr():
        scenario = study.single()
        result = Simulator().run(scenario)
    result = replace(result, diagnostics=(*result.diagnostics, *unused_variables(scenario)))
    if options.csv:
        replace_file(options.csv, csv_text([Point({}, result)]).encode(errors="backslashreplace"))
    show(json_text(result.to_dict()) if options.as_json else summary(result))
    if folder:
        _write(folder, result, _advised(scenario) if options.with_advice else result)
    return result.ok


def _run_sweep(study: Study, options: RunOptions, folder: OutputFolder | None) -> bool:
    from simphi.cli.sweep_file import SweepFile
    from simphi.sweeps.workers import Route

    route, count = Route(options.jobs, options.scheduler), study.grid.count()
    with prints_to_stderr():
        study.check()
    file = SweepFile(options.csv, study) if options.csv else None
    old = file.finished() if file and options.resume else []
    points: list[Point] = []
    new = route.points(study, len(old))
    with prints_to_stderr(), counter("Sweeping") as progress, closing(new):
        stream = compared(chain(old, new), study.keys)
        try:
            for point in file.written(stream, len(old)) if file else stream:
                points.append(point)
                progress(len(points), count)
        except (KeyboardInterrupt, InputError) as stop:
            if isinstance(stop, InputError) and not points:
                raise
            where = f"--resume continues {options.csv}" if file else "--csv FILE keeps rows"
            print(f"\nStopped after {len(points):,} of {count:,} points. {where}.")
            if not file and any(point.result for point in points):
                print(sweep_summary(Sweep(tuple(points))))
            raise
    sweep = Sweep.of(points)
    show(json_text(sweep.to_dict()) if options.as_json else sweep_summary(sweep))
    if folder:
        from simphi.report.files import sweep_files

        folder.write({"result.json": json_text(sweep.to_dict()).encode(), **sweep_files(sweep)})
    return sweep.ok


def advise_command(
    scenario: str,
    settings: list[str],
    as_json: bool,
    as_report: bool,
    shows_lanes: bool,
    out: Path | None,
) -> bool:
    """Surveys and prints. It returns False if the simulated program is at fault."""
    if as_report and (as_json or shows_lanes):
        raise refusal(
            "bad-option", Position("--report"), "It goes with neither --json nor --lanes."
        )
    with prints_to_stderr():
        single = study_of(scenario, settings, []).single()
    folder = OutputFolder(out) if out else None
    from simphi.report.remarks import vectorization_report
    from simphi.report.survey import survey_text

    advice = _advised(single, tries=bool(out) or not as_report)
    if as_json:
        show(json_text(advice.to_dict()))
    else:
        show(vectorization_report(advice) if as_report else survey_text(advice, shows_lanes))
    if folder:
        _write(folder, advice, advice)
    return advice.ok


def _advised(scenario: Scenario, tries: bool = True) -> SurveyedResult:
    from simphi.advice.advise import advise

    with prints_to_stderr(), counter("Trying changes") as progress:
        return advise(scenario, progress, tries)


def _write(folder: OutputFolder, result: Result, shown: Result) -> None:
    from simphi.report.files import run_files

    folder.write({"result.json": json_text(result.to_dict()).encode(), **run_files(shown)})


def study_of(scenario: str, settings: list[str], sweeps: list[str]) -> Study:
    """The scenario with the command line's `--set` and `--sweep` options applied."""
    return with_options(Study(in_shell(read_scenario(scenario))), settings, sweeps)


def with_options(study: Study, settings: list[str], sweeps: list[str]) -> Study:
    fixed = set()
    for key, value, position in _assignments("--set", settings):
        study.set(key, parse_value(value, position), position)
        fixed.add(key)
    swept = set()
    for key, values, position in _assignments("--sweep", sweeps):
        if key in fixed or key in swept:
            message = f"'{key}' is given twice on the command line. Keep one."
            raise refusal("repeated-key", position, message)
        study.grid.sweep(key, values, position)
        swept.add(key)
    return study


def _assignments(option: str, texts: list[str]) -> Iterator[tuple[str, str, Position]]:
    for text in texts:
        key, _, value = (part.strip() for part in text.partition("="))
        if not key or not value:
            message = f"Write KEY=VALUE, as in {option} threads=68, not {text!r}."
            raise refusal("bad-option", Position(option), message)
        yield key, value, Position(f"{option} {key}")
