"""The records of a trace, which are all that execution tells the timer.

A kernel, a chunk of an offload, a host program's call and a thread of a C program each hand the
timer a list of these. They say what was done, by how many threads and at which addresses. They do
not say where those threads sit, which memory serves them or how fast the clock is, so one trace can
be timed under many settings.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from simphi.cost.plan import Plan
from simphi.machine.schedule import Schedule
from simphi.trace.counts import Array, RegionCounts
from simphi.trace.serial import SerialWork
from simphi.trace.storage import Storage


class Place(NamedTuple):
    """Where an access went: to `storage`, and `shift` bytes further than its counts say."""

    storage: Storage
    shift: int = 0


@dataclass(frozen=True, eq=False)
class RegionRun:
    """One run of a region. `counts` describe it, or a like run that stands for it."""

    plan: Plan
    counts: RegionCounts
    places: Mapping[int, Place] = field(default_factory=dict)  # by site, if not as in `counts`
    tallies: Array | None = None  # [segment, tally] of this run, if not those of `counts`
    part: range | None = None  # the iterations that ran, if not all did
    threads: int | None = 1  # None: the default team
    schedule: Schedule | None = None  # None: the loop's own, or else the scenario's
    barriers: int = 0  # of its team, at its start and its end
    is_described: bool = True  # false if `counts` are those of a like run
    inputs: Hashable = None  # equal for runs whose irregular accesses pick the same lines
    # For `cache_model: exact`. Given the teams, the run's own and whether the caches hold the
    # data, it gives the misses that a simulation of the caches finds, or None if it cannot.
    exact: Callable[[Any, Any, bool], Any] | None = None


@dataclass(frozen=True, eq=False)
class Repeat:
    """The same records, several times over."""

    records: Sequence[RegionRun | Repeat | MovingRepeat]
    times: int


@dataclass(frozen=True, eq=False)
class MovingRepeat:
    """The same runs several times over, each time a fixed step further on in memory."""

    first: Sequence[RegionRun]
    last: Sequence[RegionRun]
    times: int


@dataclass(frozen=True, eq=False)
class SideBySide:
    """What some members of a team did at the same time, each by itself."""

    members: Sequence[Sequence[RegionRun | SerialWork]]
    numbers: tuple[int, ...]  # of those members in the team
    threads: int | None  # of the whole team


@dataclass(frozen=True, eq=False)
class Pool:
    """Work that goes to whichever thread of a team is free, as tasks do."""

    members: Sequence[Sequence[RegionRun | SerialWork]]  # as the simulator happened to run it
    threads: int | None
    width: float  # how many of the threads it can keep busy
    tasks: int = 0


@dataclass(frozen=True, eq=False)
class Barrier:
    """A team waits for all its members, in the function that `plan` is for."""

    plan: Plan
    threads: int
    times: int = 1


Record = RegionRun | SerialWork | Repeat | MovingRepeat | SideBySide | Pool | Barrier


def runs_in(records: Iterable[Record]) -> Iterator[RegionRun]:
    """Every run that the records mention, once."""
    for record in records:
        if isinstance(record, RegionRun):
            yield record
        elif isinstance(record, Repeat | MovingRepeat):
            yield from runs_in(record.records if isinstance(record, Repeat) else record.first)
        elif isinstance(record, SideBySide | Pool):
            yield from runs_in(own for member in record.members for own in member)
