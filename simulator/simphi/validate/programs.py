"""Sets the times of ordinary programs, measured by their authors, beside the predictions for them.

Each row of programs.csv names a C program, its machine, its compiler and its settings. The program
prints its own figure, as the measured one did. Errors are summed up by program first, so that one
with many rows counts no more than one with few.
"""

import csv
import json
import re
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import groupby
from multiprocessing import get_context
from statistics import mean, median
from typing import Any

from simphi.result.plain import plain
from simphi.result.record import Uncertainty
from simphi.runs.garbage import collect_seldom
from simphi.runs.simulator import Simulator
from simphi.scenario.draft import VALIDATION_FOLDER, read_scenario
from simphi.scenario.scenario import Scenario, ScenarioBuilder

Row = dict[str, str]  # of programs.csv
_RATES = {"GB/s", "GFLOP/s", "MFLOP/s", "MLUPS"}
_WORKERS = 2  # each may hold a gigabyte or two


@dataclass(frozen=True)
class ProgramPoint:
    """One measurement. `ratio` is the predicted time over the measured one."""

    program: str
    machine: str
    compiler: str
    settings: dict[str, Any]
    unit: str
    measured: float
    predicted: float
    ratio: float
    uncertainty: Uncertainty
    source: str

    @property
    def is_inside(self) -> bool:
        return self.uncertainty.low <= 1 / self.ratio <= self.uncertainty.high


@dataclass(frozen=True)
class ProgramValidation:
    """The points of some programs."""

    points: list[ProgramPoint]

    @property
    def by_program(self) -> dict[str, list[ProgramPoint]]:
        names = dict.fromkeys(point.program for point in self.points)
        return {name: [x for x in self.points if x.program == name] for name in names}

    @property
    def median_error(self) -> float:
        return median(map(error_of, self.by_program.values()))

    @property
    def far(self) -> list[str]:
        """The programs that are off by more than a factor of two."""
        return [
            name
            for name, own in self.by_program.items()
            if median(max(x.ratio, 1 / x.ratio) for x in own) > 2
        ]

    @property
    def inside(self) -> float:
        """The share of a program's points that lie in their range, on average."""
        return mean(mean(x.is_inside for x in own) for own in self.by_program.values())

    @property
    def width(self) -> float:
        return median(x.uncertainty.high / x.uncertainty.low for x in self.points)

    def to_dict(self) -> dict[str, Any]:
        return {
            "median_error": self.median_error,
            "beyond_a_factor_of_2": self.far,
            "inside_their_range": self.inside,
            "median_width": self.width,
            "points": plain(self.points),
        }


def error_of(points: Iterable[ProgramPoint]) -> float:
    return median(abs(point.ratio - 1) for point in points)


def program_rows() -> list[Row]:
    """The rows of programs.csv, without those whose conditions are too unsure to score."""
    with (VALIDATION_FOLDER / "programs.csv").open(encoding="utf-8", newline="") as file:
        return [row for row in csv.DictReader(file) if row["confidence"] != "low"]


def predict(
    rows: Sequence[Row], adjusted: Callable[[Scenario], Scenario] = lambda scenario: scenario
) -> list[ProgramPoint]:
    """The rows of one program, which is compiled again only if its params change."""
    builder, simulator, points = ScenarioBuilder(), Simulator(), []
    printed: dict[str, Any] = {}
    for row in rows:
        settings = json.loads(row["settings"])
        workload = str(VALIDATION_FOLDER / "programs" / f"{row['program']}.c")
        keys = {"workload": workload, "machine": row["machine"], "check": False}
        keys |= {"compiler": row["compiler"] or None} | settings
        if repr(keys) not in printed:  # several rows may be of one run
            printed[repr(keys)] = simulator.run(adjusted(builder.build(read_scenario(keys))))
        result = printed[repr(keys)]
        found = re.search(rf"result {row['metric']} (\S+)", result.stdout)
        assert found and result.uncertainty, result.diagnostics
        measured, predicted = float(row["measured"]), float(found[1])
        ratio = measured / predicted if row["unit"] in _RATES else predicted / measured
        points.append(
            ProgramPoint(
                row["program"], row["machine"], row["compiler"], settings, row["unit"],
                measured, predicted, ratio, result.uncertainty, row["source"],
            )
        )  # fmt: skip
    return points


def validate_programs(
    rows: Sequence[Row],
    progress: Callable[[int, int], None] = lambda done, count: None,
    predicting: Callable[[Sequence[Row]], list[ProgramPoint]] = predict,
) -> ProgramValidation:
    """Predicts the programs in two processes."""
    programs = [list(own) for _, own in groupby(rows, lambda row: row["program"])]
    points: list[ProgramPoint] = []
    with ProcessPoolExecutor(_WORKERS, get_context("spawn"), collect_seldom) as pool:
        for own in pool.map(predicting, programs):
            progress(len(points), len(rows))
            points += own
    return ProgramValidation(points)
