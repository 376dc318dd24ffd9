"""Predictions beside real timings on this computer, as a table and as a figure."""

from collections.abc import Iterator, Sequence
from math import log10
from typing import TYPE_CHECKING, Any

import numpy as np

from simphi.machine.schema import Machine
from simphi.report.drawing import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    fitted,
    label_logarithmic,
    new_figure,
    picture,
)
from simphi.report.text import counted, document, labelled, table, wrapped
from simphi.units import format_bytes, format_time
from simphi.validate.computer import NOISY, ClockCheck, ComputerValidation, MeasuredPoint

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_BAR, _HALF = 17, 8  # columns of the errors' plot, which spans a factor of two each way


def calibration_text(machine: Machine, file: str) -> str:
    """A summary of the machine that `simphi calibrate` has written to `file`."""
    memory = machine.memories["DDR"]
    threads = counted(machine.threads_per_core, "thread")
    caches = (f"{name} {format_bytes(cache.size)}" for name, cache in machine.caches.items())
    facts = [
        (
            "Cores",
            f"{machine.cores} at {machine.clock / 1e9:.2f} GHz, each with {threads}",
        ),
        ("Vectors", f"{machine.vector_bits} bits, as numba uses them"),
        ("Caches", ", ".join(caches)),
        ("Memory", f"{format_bytes(memory.size)}, with a latency of {format_time(memory.latency)}"),
    ]
    assumed = [key for key, known in machine.provenance.items() if known.kind == "assumed"]
    if hidden := [key for key in assumed if "does not tell" in machine.provenance[key].source]:
        facts.append(("Hidden", f"{', '.join(hidden)}: usual values are assumed"))
    ending = f"Wrote {file}. It marks {len(assumed)} figures that were not measured as `assumed`."
    return document([wrapped(machine.description), labelled(facts), wrapped(ending)])


def computer_text(validation: ComputerValidation, with_samples: bool) -> str:
    """A row for each point, with a small plot of its error, and then the overall figures."""
    header = ["Point", "measured", "predicted", "error", "spread", "1/2     1       2"]
    rows: list[list[str]] = []
    heading = ""
    for point in validation.points:
        case, variant = point.id.rsplit(", ", 2)[0], ", ".join(point.id.rsplit(", ", 2)[1:])
        rows += [[case, *[""] * 5]] * (case != heading) + [[f"  {variant}", *_cells(point)]]
        heading = case
    lines = table([header, *rows], "<>>>><")
    rankings = validation.rankings
    wrong = [point.id for point in validation.points if point.check == "mismatch"]
    noisy = sum(point.noisy for point in validation.points)
    unchecked = sum(point.check == "skipped" for point in validation.points)
    values = f"DIFFER from the simulated ones at {'; '.join(wrong)}" if wrong else "as simulated"
    why = "are too large to check" if validation.compiler == "numba" else "print times, or vary"
    facts = [
        (
            "Error",
            f"{validation.median_error:.1%} in the median of {len(validation.points)} points",
        ),
        (
            "Ranking",
            f"right for {sum(rankings)} of {len(rankings)} pairs that clearly differ",
        ),
        (
            "Noisy",
            f"{noisy} points, marked ?, spread by over {NOISY:.0%}",
        ),
        ("Values", values + f"; {unchecked} points {why}" * bool(unchecked)),
    ]
    samples = [["Distribution", "least", "25%", "median", "75%", "most"], *_quartiles(validation)]
    return document(
        [
            wrapped(f"{validation.compiler} on {validation.machine}"),
            lines,
            table(samples, "<>>>>>") * with_samples,
            labelled(facts),
        ]
    )


def clock_text(clock: ClockCheck) -> str:
    now, then = (f"{hertz / 1e9:.2f} GHz" for hertz in (clock.measured, clock.calibrated))
    if not clock.has_moved:
        return document([wrapped(f"The clock is {now}, about as the machine has it ({then}).")])
    text = (
        f"The clock has moved: it is {now} now, and the machine has {then}. That alone puts times "
        f"that the core bounds {clock.measured / clock.calibrated - 1:+.0%} off. Calibrate again."
    )
    return document([wrapped(text)])


def _cells(point: MeasuredPoint) -> list[str]:
    place = _HALF + round(np.clip(_HALF * log10(1 + point.error) / log10(2), -_HALF, _HALF))
    bar = "".join("*" if k == place else "|" if k == _HALF else " " for k in range(_BAR))
    spread = f"{'? ' * point.noisy}{point.spread:.0%}"
    return [
        format_time(point.measured),
        format_time(point.predicted),
        f"{point.error:+.0%}",
        spread,
        bar,
    ]


def _quartiles(validation: ComputerValidation) -> Iterator[list[str]]:
    for point in validation.points:
        quartiles = np.percentile(np.concatenate(point.samples), [0, 25, 50, 75, 100])
        yield [point.id, *map(format_time, quartiles)]


def computer_figure(validations: Sequence[ComputerValidation], format: str) -> bytes:
    return picture(computer_plot(validations), format)


def computer_plot(validations: Sequence[ComputerValidation]) -> "Figure":
    """Predicted against measured times, with a panel for each compiler, all on one scale."""
    figure = new_figure(6.4 * len(validations), 6)
    times = [t for own in validations for x in own.points for t in (x.measured, x.predicted)]
    ends = np.array([min(times) / 2, max(times) * 2])
    for number, validation in enumerate(validations, 1):
        _draw(validation, figure.add_subplot(1, len(validations), number), ends)
    return figure


def _draw(validation: ComputerValidation, axes: Any, ends: Any) -> None:
    axes.fill_between(ends, 0.85 * ends, 1.15 * ends, color=GREY, alpha=0.25, label="within 15%")
    kinds = {
        "scalar": (ORANGE, "s", lambda x: x.threads == 1 and not x.vector_bits),
        "vector": (BLUE, "o", lambda x: x.threads == 1 and x.vector_bits),
        "all threads": (GREEN, "^", lambda x: x.threads > 1),
    }
    for name, (colour, marker, belongs) in kinds.items():
        for noisy in (False, True):
            if own := [x for x in validation.points if belongs(x) and x.noisy == noisy]:
                axes.loglog(
                    [x.measured for x in own], [x.predicted for x in own], marker, color=colour,
                    fillstyle="none" if noisy else "full", label=name + ", noisy" * noisy,
                )  # fmt: skip
    error = f"median error {validation.median_error:.1%} against {validation.compiler}"
    title = f"{fitted(validation.machine, 5.5, 12)}\n{error}"
    axes.set(title=title, xlabel="measured", ylabel="predicted", xlim=ends, ylim=ends)
    for axis in (axes.xaxis, axes.yaxis):
        label_logarithmic(axis, 9, format_time)
    axes.legend()
