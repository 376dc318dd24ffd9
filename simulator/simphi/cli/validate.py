"""`simphi validate` and `simphi calibrate`, which compare the model with real machines."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import yaml

from simphi.calibrate.system import this_system
from simphi.cli.output import (
    check_output_path,
    check_writable,
    counter,
    json_text,
    prints_to_stderr,
    show,
)
from simphi.diagnostics import Position, refusal, suggest
from simphi.documents import Document
from simphi.machine.loading import load_machine
from simphi.machine.schema import Machine
from simphi.report.writing import replace_file
from simphi.result.plain import plain

if TYPE_CHECKING:
    from simphi.validate.cases import Case
    from simphi.validate.computer import ComputerValidation

_FORMATS = (".svg", ".png")


def calibrate_command(out: Path, force: bool) -> None:
    if os.path.lexists(out) and not force:
        raise refusal("file-exists", Position(str(out)), "It exists. Add --force to overwrite it.")
    from simphi.report.computer import calibration_text

    show(calibration_text(_calibrated(out), str(out)))


def _calibrated(out: Path | None) -> Machine:
    """Measures this computer. The file `out`, if given, is written once the machine is complete."""
    if out:
        check_writable(out)
    from simphi.calibrate.calibration import calibrate

    with counter("Calibrating", always=True) as progress:
        text = calibrate(this_system(), progress)
    position = Position(str(out or "this computer"))
    machine = load_machine(Document.of(yaml.safe_load(text), position), position, Path())
    if out:
        replace_file(out, text.encode())
    return machine


def _format_of(plot: Path | None) -> str:
    if plot and plot.suffix.lower() not in _FORMATS:
        raise refusal("bad-option", Position("--plot"), "End the file's name in .svg or .png.")
    if plot:
        check_output_path(plot)
    return plot.suffix[1:].lower() if plot else ""


def published_command(as_json: bool, plot: Path | None, only: str | None) -> None:
    format = _format_of(plot)
    from simphi.report.validation import validation_figure, validation_text
    from simphi.validate.programs import program_rows, validate_programs
    from simphi.validate.published import published_rows, validate

    rows = [row for row in published_rows() if row["group"].startswith(only or "")]
    of_programs = [row for row in program_rows() if row["program"].startswith(only or "")]
    if not rows + of_programs:
        names = [x["group"] for x in published_rows()] + [x["program"] for x in program_rows()]
        message = f"No program or group begins with '{only}'. {suggest(only or '', set(names))}"
        raise refusal("bad-option", Position("--only"), message)
    with counter("Predicting programs") as progress:
        programs = validate_programs(of_programs, progress)
    with counter("Predicting benchmarks") as progress:
        validation = validate(rows, progress)
    if plot:
        replace_file(plot, validation_figure(validation, format, programs))
    data = validation.to_dict() | ({"programs": programs.to_dict()} if programs.points else {})
    show(json_text(data) if as_json else validation_text(validation, programs))


def computer_command(
    scenario: str | None,
    file: Path | None,
    as_json: bool,
    with_samples: bool,
    plot: Path | None,
    only: str | None,
) -> bool:
    """Validates on this computer. It returns False if real values differ from the simulated."""
    format = _format_of(plot)
    from simphi.calibrate.calibration import clock_now
    from simphi.report.computer import clock_text, computer_figure, computer_text
    from simphi.validate.cases import own_case
    from simphi.validate.computer import ClockCheck

    system = this_system()
    with prints_to_stderr():
        own = own_case(scenario, len(system.processors)) if scenario else None
        is_there = file and file.exists()
        machine = (
            load_machine(str(file), Position("--machine"), Path())
            if is_there
            else _calibrated(file)
        )
        validations = _measured(machine, own, only, system.processors)
        clock = ClockCheck(machine.clock, clock_now(system))
    if plot:
        replace_file(plot, computer_figure(validations, format))
    first, *others = validations
    data = first.to_dict(with_samples) | {x.compiler: x.to_dict(with_samples) for x in others}
    data["clock"] = plain(clock) | {"has_moved": clock.has_moved}
    texts = [*(computer_text(x, with_samples) for x in validations), clock_text(clock)]
    show(json_text(data) if as_json else "\n".join(texts))
    return all(validation.ok for validation in validations)


def _measured(
    machine: Machine, own: "Case | None", only: str | None, processors: Sequence[int]
) -> list["ComputerValidation"]:
    """Against numba and then against gcc, as far as there are cases for each."""
    from simphi.calibrate.gcc import has_gcc
    from simphi.validate.against_gcc import against_gcc
    from simphi.validate.against_numba import against_numba
    from simphi.validate.cases import bundled_c_cases, bundled_cases

    threads = min(len(processors), machine.cores * machine.threads_per_core)
    if own:
        cases = [own._replace(threads=min(own.threads, threads))]
    else:
        cases = [*bundled_cases(machine, threads), *bundled_c_cases(threads)]
        if only in ("numba", "gcc"):
            cases = [case for case in cases if case.is_c == (only == "gcc")]
        elif not (cases := [case for case in cases if case.name.startswith(only or "")]):
            message = f"No bundled kernel begins with '{only}'. numba and gcc are allowed too."
            raise refusal("bad-option", Position("--only"), message)
    kernels, programs = ([case for case in cases if case.is_c == is_c] for is_c in (False, True))
    if kernels and programs and not has_gcc():
        print("There is no gcc on the PATH, so the C programs are left out.", file=sys.stderr)
        programs = []
    validations = []
    for against, some in ((against_numba, kernels), (against_gcc, programs)):
        if some:
            with counter("Measuring", always=True) as progress:
                validations.append(against(machine, some, processors, progress))
    return validations
