"""Where simulated time went: by cause, by loop and function, by level of memory and by core."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from simphi.cost.plan import Plan
from simphi.machine.schedule import Schedule
from simphi.timing.core.device import StageOutcome
from simphi.timing.core.work import CAUSES, Effect, Owner, Work
from simphi.timing.stages import Pause, Step, Tallied
from simphi.trace.counts import Array, Tally

PARTS = (*CAUSES, "imbalance", "overhead")
_OF_MEMORY = Effect.NODES, Effect.CACHE_MODE  # the others are hidden where a memory is the bound


Key = TypeVar("Key")


class Totals(dict[Key, float]):
    """Sums by key, which start at 0."""

    def __missing__(self, key: Key) -> float:
        return 0.0

    def add(self, amounts: Mapping[Key, float], times: float = 1) -> None:
        for key, amount in amounts.items():
            self[key] += times * amount

    def total(self) -> float:
        return sum(self.values())


@dataclass
class Account:
    """The time of one or more calls, or of a program, on the host or on the cards."""

    causes: Totals[str] = field(default_factory=Totals)  # seconds, by bound
    seconds: Totals[Owner] = field(default_factory=Totals)  # without inner loops and callees
    traffic: Totals[str] = field(default_factory=Totals)  # bytes
    from_memory: Totals[Owner] = field(default_factory=Totals)  # bytes, without inner loops
    effects: Totals[Effect] = field(default_factory=Totals)  # seconds, roughly
    parts: dict[Owner, Array] = field(default_factory=dict)  # seconds, for each of PARTS
    cores: Array = field(default_factory=lambda: np.zeros(0))  # seconds in which each has work
    tallies: dict[Plan, Array] = field(default_factory=dict)  # [segment, tally], as threads ran it
    teams: Totals[tuple[int, Schedule]] = field(default_factory=Totals)  # seconds, by threads
    left_scalar: set[Owner] = field(default_factory=set)  # since their lanes would have lost
    mode: str | None = None  # of the memory, in the latest stage
    is_brief: bool = False  # it has nothing for single loops and cores

    @property
    def bound(self) -> str:
        return max(self.causes, key=self.causes.__getitem__, default="overhead")

    def add_steps(
        self, steps: Sequence[Step], outcomes: Sequence[StageOutcome], seconds: float
    ) -> None:
        """Enters steps that took `seconds` together. Where they overlapped, each gets its part."""
        if self.is_brief and len(steps) == 1:
            return self._add_step(steps[0], outcomes[0], seconds, 1)
        ends = np.sum([outcome.ends for outcome in outcomes], axis=0)
        even = min(float(ends.mean()) / seconds, 1) if seconds else 1
        longest = [float(outcome.ends.max()) for outcome in outcomes]
        for step, outcome, own in zip(steps, outcomes, longest, strict=True):
            self._add_step(step, outcome, seconds * own / (sum(longest) or 1), even)
        if not self.is_brief:
            self._add_busy(steps[0].work.cores, ends)

    def _add_step(self, step: Step, outcome: StageOutcome, seconds: float, even: float) -> None:
        """The mean thread works for the share `even` of the time, and then waits for the last."""
        work, repeats, machine = step.work, step.repeats, step.work.team.machine
        dispatch = min(repeats * float(work.dispatch.max()), seconds)
        self.causes[outcome.bound] += seconds - dispatch
        self.causes["overhead"] += dispatch
        is_in_memory = outcome.bound in machine.memories
        for effect, cycles in work.effects.items():
            if (effect in _OF_MEMORY) == is_in_memory and np.count_nonzero(cycles):
                added = repeats * float(cycles.sum() if effect in _OF_MEMORY else cycles.max())
                self.effects[effect] += min(added / machine.clock, seconds)
        self.traffic.add(work.traffic, repeats)
        if self.is_brief:
            return
        self.left_scalar |= work.left_scalar
        by_cause = outcome.shares * (seconds - dispatch)
        others = np.zeros((2, len(work.owners)))
        others[0], others[1, 0] = (1 - even) * by_cause.sum(axis=0), dispatch
        for owner, parts in zip(work.owners, np.vstack([even * by_cause, others]).T, strict=True):
            self._add_parts(owner, parts)
        self._add_memory_bytes(work, repeats)

    def _add_memory_bytes(self, work: Work, repeats: float) -> None:
        moved = repeats * sum(work.traffic.get(name, 0) for name in work.team.machine.memories)
        lines = work.queued.sum(axis=0)
        self.from_memory.add(
            dict(zip(work.owners, moved * lines / (lines.sum() or 1), strict=True))
        )

    def add_pause(self, pause: Pause) -> None:
        self.causes[pause.cause] += sum(pause.seconds.values())
        self.effects.add(pause.effects)
        if self.is_brief:
            return
        self.left_scalar |= pause.left_scalar
        part = np.eye(len(PARTS))[-1 if pause.cause == "overhead" else 0]
        for owner, seconds in pause.seconds.items():
            self._add_parts(owner, seconds * part)
        if pause.ends is not None:
            self._add_busy(pause.cores, pause.ends)

    def _add_parts(self, owner: Owner, parts: Array) -> None:
        self.parts[owner] = self.parts.get(owner, 0) + parts
        self.seconds[owner] += float(parts.sum())

    def _add_busy(self, cores: Any, ends: Array) -> None:
        longest = np.zeros(max(cores.max() + 1, len(self.cores)))
        np.maximum.at(longest, cores, ends)
        longest[: len(self.cores)] += self.cores
        self.cores = longest

    def add_tallies(self, tallied: Tallied) -> None:
        plan, segments, tallies = tallied
        if plan not in self.tallies:
            self.tallies[plan] = np.zeros((len(plan.outline.segments), len(Tally)))
        self.tallies[plan][segments] += tallies
