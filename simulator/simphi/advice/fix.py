"""A change that may help, and the run for which it is proposed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from simphi.advice.survey.records import SurveyedLoop
from simphi.cost.plan import Plan
from simphi.diagnostics import Position
from simphi.ir.outline import AnyLoop
from simphi.result.record import Result
from simphi.runs.edit import Edit
from simphi.runs.evidence import Evidence
from simphi.scenario.c_workload import CWorkload
from simphi.scenario.scenario import Scenario

NOTABLE = 0.05  # of the time, from which something is worth a try


@dataclass(frozen=True)
class Attempt:
    """One way to make a change."""

    message: str
    edit: Edit | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)  # by dotted key


@dataclass(frozen=True)
class Fix:
    """The best of its attempts is recommended."""

    id: str
    position: Position
    attempts: Sequence[Attempt]
    # What it can do to the results. Whatever may change them is checked by execution.
    risk: Literal["none", "rounding", "order"] = "none"
    unsimulated: str | None = None  # the advice, if no attempt can be made
    gain: float | None = None  # if the run itself has simulated it


class HotLoop(NamedTuple):
    plan: Plan
    loop: AnyLoop
    survey: SurveyedLoop


@dataclass(frozen=True)
class Subject:
    scenario: Scenario
    result: Result
    evidence: Evidence
    hot: Sequence[HotLoop]  # hottest first

    @property
    def is_c(self) -> bool:
        return isinstance(self.scenario.workload, CWorkload)

    @property
    def position(self) -> Position:
        """For advice on the whole."""
        if self.hot:
            return self.hot[0].loop.position
        busiest = max(self.result.loops, key=lambda loop: loop.self_time_s, default=None)
        if busiest is None or self.result.is_program:
            return self.scenario.workload.position
        return Position(busiest.file, busiest.line)
