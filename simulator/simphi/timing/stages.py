"""What the timer makes of a trace before it lets any time pass: stages, one after another."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from simphi.cost.plan import Plan
from simphi.diagnostics import Diagnostic
from simphi.timing.core.work import Effect, Owner, Work
from simphi.timing.team import Team
from simphi.trace.counts import Array


class Tallied(NamedTuple):
    """[segment, tally] of some of a function's segments, as all the threads ran them."""

    plan: Plan
    segments: slice
    tallies: Array


@dataclass(frozen=True)
class Step:
    """Runs that are alike, or some serial work, which the device times as one."""

    work: Work
    repeats: float = 1
    overhead: float = 0  # seconds afterwards, for barriers and atomic updates
    least: float = 0  # seconds, because critical sections take turns
    if_contended: Diagnostic | None = None  # for when that bounds its time


@dataclass(frozen=True)
class Pause:
    """Time that needs neither caches nor memory, and so is known without the device."""

    cause: str
    seconds: Mapping[Owner, float]
    ends: Array | None = None  # of each thread on `cores`, if they are at work
    cores: Any = None
    effects: Mapping[Effect, float] = field(default_factory=dict)
    left_scalar: frozenset[Owner] = frozenset()
    note: Diagnostic | None = None  # on its cause


@dataclass(frozen=True)
class Stage:
    """Each thread goes through the steps in turn. When all have, the pauses follow."""

    team: Team  # the whole of it, even if only some members work
    steps: Sequence[Step] = ()
    pauses: Sequence[Pause] = ()
    tallied: Sequence[Tallied] = ()
    is_of_tasks: bool = False


# A stage is worked out only when it is asked for. What the caches held for it is already settled.
PlannedStage = Callable[[], Stage]
