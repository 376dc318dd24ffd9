"""Defines a proposed change, the attempts to make it, and the run that it is proposed for."""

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
    """A proposed change. Its attempts are simulated, and the best is recommended if it gains."""

    id: str
    position: Position
    attempts: Sequence[Attempt]
    # What it can do to the results. Whatever may change them is checked by execution.
    risk: Literal["none", "rounding", "order"] = "none"
    unsimulated: str | None = None  # the advice, if no attempt can be made
    gain: float | None = None  # if the run itself has simulated it
    has_spellings: bool = False  # the attempts are one change, so the first that runs is enough

    def repeats(self, other: "Fix") -> bool:
        """Whether both make the same change, as for two copies of an inlined loop."""
        own, others = ([(x.edit, x.settings) for x in fix.attempts] for fix in (self, other))
        return (
            self.id == other.id and own == others and bool(own or self.position == other.position)
        )


class HotLoop(NamedTuple):
    """A loop that takes a notable part of the time, with its plan and its survey."""

    plan: Plan
    loop: AnyLoop
    survey: SurveyedLoop


@dataclass(frozen=True)
class Subject:
    """The run that advice is wanted for, and all that was seen of it."""

    scenario: Scenario
    result: Result
    evidence: Evidence
    hot: Sequence[HotLoop]  # hottest first

    @property
    def is_c(self) -> bool:
        return isinstance(self.scenario.workload, CWorkload)

    @property
    def position(self) -> Position:
        """Where advice that concerns the whole run is shown."""
        if self.hot:
            return self.hot[0].loop.position
        busiest = max(self.result.loops, key=lambda loop: loop.self_time_s, default=None)
        if busiest is None or self.result.is_program:
            return self.scenario.workload.position
        return Position(busiest.file, busiest.line)
