"""`simphi validate`."""

from pathlib import Path

from simphi.cli.output import check_output_path, counter, json_text, replace_file, show
from simphi.diagnostics import Position, refusal
from simphi.report.validation import validation_figure, validation_text
from simphi.study.published import published_rows, validate

_FORMATS = (".svg", ".png")


def validate_command(as_json: bool, plot: Path | None) -> None:
    if plot and plot.suffix.lower() not in _FORMATS:
        raise refusal("bad-option", Position("--plot"), "End the file's name in .svg or .png.")
    if plot:
        check_output_path(plot)
    with counter() as progress:
        validation = validate(published_rows(), progress)
    if plot:
        replace_file(plot, validation_figure(validation, plot.suffix[1:].lower()))
    show(json_text(validation.to_dict()) if as_json else validation_text(validation))
