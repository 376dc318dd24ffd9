"""Sets published measurements of real Xeon Phis beside the predictions for their scenarios.

Each row of a CSV table names a scenario, its settings and what was measured. A plain roofline's
estimate is worked out too, as the baseline that the model has to beat.
"""

import csv
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np

from simphi.diagnostics import Position
from simphi.documents import parse_value
from simphi.machine.schema import Machine
from simphi.result.plain import FORMAT_VERSION, plain
from simphi.result.record import Result
from simphi.runs.simulator import Simulator
from simphi.scenario.draft import VALIDATION_FOLDER, read_scenario
from simphi.scenario.scenario import ScenarioBuilder

Row = dict[str, str]  # of published.csv
_SECONDS: dict[str, Callable[[Result], float | None]] = {
    "warm": lambda result: result.warm_call_s,
    "first": lambda result: result.first_call_s,
    "last": lambda result: result.last_call_s,
    "printed": lambda result: float(result.stdout),
}
_TIMES = {"s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
_RATES = {"GFLOP/s": 1e9, "GB/s": 1e9, "MB/s": 1e6, "MiB/s": 2**20, "Mpairs/s": 1e6}


@dataclass(frozen=True)
class PublishedPoint:
    """One published measurement, with the model's and the roofline's figures in the same unit."""

    id: str
    group: str
    unit: str
    measured: float
    predicted: float
    error: float  # predicted over measured, less 1
    roofline: float
    roofline_error: float
    scenario: str
    settings: str
    source: str


@dataclass(frozen=True)
class Errors:
    """Statistics of the absolute relative errors of some points."""

    points: int
    median_error: float
    percentile_90: float
    roofline_median_error: float

    @classmethod
    def of(cls, points: list[PublishedPoint]) -> "Errors":
        errors, roofline = np.abs([(x.error, x.roofline_error) for x in points]).T
        return cls(
            len(points), *map(float, (*np.percentile(errors, [50, 90]), np.median(roofline)))
        )


@dataclass(frozen=True)
class Validation:
    """The points of one table, whose errors are summed up by group."""

    points: list[PublishedPoint]

    @property
    def groups(self) -> dict[str, Errors]:
        names = dict.fromkeys(point.group for point in self.points)
        return {name: Errors.of([x for x in self.points if x.group == name]) for name in names}

    def to_dict(self) -> dict[str, Any]:
        overall = plain(Errors.of(self.points)) if self.points else {}
        return {"version": FORMAT_VERSION, **overall, "groups": plain(self.groups), **plain(self)}


def published_rows(table: str = "published") -> list[Row]:
    with (VALIDATION_FOLDER / f"{table}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def validate(
    rows: list[Row],
    progress: Callable[[int, int], None] = lambda done, count: None,
    adjusted: Callable[[Machine], Machine] = lambda machine: machine,
) -> Validation:
    """Predicts each row. `adjusted` may change each machine before it is used."""
    points: list[PublishedPoint] = []
    for name, own in groupby(rows, lambda row: row["scenario"]):
        for point in _curve(name, own, adjusted):
            progress(len(points), len(rows))
            points.append(point)
    return Validation(points)


def _curve(
    name: str, rows: Iterator[Row], adjusted: Callable[[Machine], Machine]
) -> Iterator[PublishedPoint]:
    builder, simulator, written = (
        ScenarioBuilder(),
        Simulator(),
        read_scenario(VALIDATION_FOLDER / f"{name}.yaml"),
    )
    for row in rows:
        draft, position = written, Position(row["id"])
        for key, value in (setting.split("=") for setting in row["settings"].split()):
            draft = draft.with_setting(key, parse_value(value, position), position)
        scenario = builder.build(draft)
        scenario = replace(scenario, machine=adjusted(scenario.machine))
        result = simulator.run(scenario)
        seconds = _SECONDS[row["timed"]](result)
        assert seconds and result.ok, result.diagnostics
        measured, predicted = float(row["measured"]), _in_unit(row, seconds)
        roofline = _in_unit(row, _roofline_seconds(row, scenario.machine, result))
        yield PublishedPoint(
            row["id"], row["group"], row["unit"], measured, predicted, predicted / measured - 1,
            roofline, roofline / measured - 1, row["scenario"], row["settings"], row["source"],
        )  # fmt: skip


def _in_unit(row: Row, seconds: float) -> float:
    """A call's time in the row's unit, with calls, flops or bytes counted as its authors did."""
    if (unit := row["unit"]) in _TIMES:
        return float(row["calls"]) * seconds / _TIMES[unit]
    amount = int(row["bytes"]) or int(row["link_bytes"]) if "B/s" in unit else int(row["flops"])
    return amount / seconds / _RATES[unit]


def _roofline_seconds(row: Row, machine: Machine, result: Result) -> float:
    """A roofline's time, from the peak of the cores in use and the memory and link bandwidths."""
    peak = len(set(result.placement.cores)) * machine.clock * machine.peak(int(row["element_size"]))
    fastest = max(machine.memories.values(), key=lambda memory: memory.read_bandwidth)
    bandwidth = machine.memories.get(result.memory.upper(), fastest).read_bandwidth
    transfer = int(row["link_bytes"]) / machine.link.bandwidth_to_card if machine.link else 0
    return max(int(row["flops"]) / peak, int(row["bytes"]) / bandwidth) + transfer
