"""`simphi validate` and `simphi calibrate`, which compare the model with real machines."""

import os
from pathlib import Path

import yaml

from simphi.calibrate.system import this_system
from simphi.cli.output import (
    check_output_path,
    check_writable,
    counter,
    json_text,
    prints_to_stderr,
    replace_file,
    show,
)
from simphi.diagnostics import Position, refusal
from simphi.documents import Document
from simphi.machine.loading import load_machine
from simphi.machine.schema import Machine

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


def published_command(as_json: bool, plot: Path | None) -> None:
    format = _format_of(plot)
    from simphi.report.validation import validation_figure, validation_text
    from simphi.validate.published import published_rows, validate

    with counter("Predicting") as progress:
        validation = validate(published_rows(), progress)
    if plot:
        replace_file(plot, validation_figure(validation, format))
    show(json_text(validation.to_dict()) if as_json else validation_text(validation))


def computer_command(
    scenario: str | None, file: Path | None, as_json: bool, with_samples: bool, plot: Path | None
) -> bool:
    """Validates on this computer. It returns False if numba's values differ from the simulated."""
    format = _format_of(plot)
    from simphi.report.computer import computer_figure, computer_text
    from simphi.validate.cases import bundled_cases
    from simphi.validate.computer import own_case, validate

    processors = this_system().processors
    with prints_to_stderr():
        own = own_case(scenario, len(processors)) if scenario else None
        is_there = file and file.exists()
        machine = (
            load_machine(str(file), Position("--machine"), Path())
            if is_there
            else _calibrated(file)
        )
        threads = min(len(processors), machine.cores * machine.threads_per_core)
        cases = (
            [own._replace(threads=min(own.threads, threads))]
            if own
            else [*bundled_cases(machine, threads)]
        )
        with counter("Measuring", always=True) as progress:
            validation = validate(machine, cases, processors, progress)
    if plot:
        replace_file(plot, computer_figure(validation, format))
    show(
        json_text(validation.to_dict(with_samples))
        if as_json
        else computer_text(validation, with_samples)
    )
    return validation.ok
