"""Counts the cycles in which a thread issues nothing though its data are at hand.

It waits for the results of earlier instructions, and after each branch that the core has guessed
wrong. Threads on one core divide its window of instructions, so each of them hides less latency.
"""

import numpy as np

from simphi.cost.instructions import Instructions
from simphi.cost.plan import Plan
from simphi.machine.schema import Core
from simphi.trace.counts import Array, Tally


def windows(core: Core, on_core: Array) -> Array:
    """The size of each thread's part of its core's window, which some cores can only halve."""
    parts = 2 ** np.ceil(np.log2(on_core)) if core.window_halves else on_core
    return np.asarray(np.maximum(core.window // parts, 1))


def in_flight(core: Core, on_core: Array, misses: Array, cycles: Array) -> Array:
    """[thread, loop]: how many of its misses a thread waits for together: those in its window."""
    instructions = np.maximum(cycles / core.issue_cost, 1)
    near = misses * windows(core, on_core)[:, None] / instructions
    most = np.minimum(core.demand_misses, core.demand_misses_per_core / on_core)[:, None]
    return np.asarray(np.minimum(np.maximum(near, 1), most))


class Stalls:
    """The stalls of a span of segments, as [thread, segment], from [thread, segment, tally]."""

    def __init__(self, plan: Plan, span: slice) -> None:
        self._plan, self._span = plan, span
        segments = plan.outline.segments[self._span]
        self._in_lanes = [any(loop in plan.vectors for loop in s.loops) for s in segments]
        self._stalls: dict[tuple[int, bool], Array | None] = {}

    def for_results(self, tallies: Array, on_core: Array) -> Array:
        own = windows(self._plan.machine.core, on_core)
        cycles = np.zeros(tallies.shape[:2])
        has_one_lane = bool(tallies[:, self._in_lanes, Tally.SCALAR].any())
        for window in set(own.tolist()):
            if (stalls := self._in_window(int(window), has_one_lane)) is not None:
                cycles += (tallies * stalls).sum(axis=2) * (own == window)[:, None]
        return cycles

    def _in_window(self, window: int, has_one_lane: bool) -> Array | None:
        """[segment, tally], if there are any."""
        if (key := (window, has_one_lane)) not in self._stalls:
            plan, stalls = self._plan, np.zeros((len(self._in_lanes), len(Tally)))
            stalls[:, Tally.PASSES] = vector = plan.vector_code.stalls(window)[self._span]
            scalar = plan.scalar_code.stalls(window)[self._span] if has_one_lane else 0
            stalls[:, Tally.SCALAR] = np.where(self._in_lanes, scalar, vector)
            self._stalls[key] = stalls if stalls.any() else None
        return self._stalls[key]

    def for_branches(self, tallies: Array) -> Array:
        """Data are taken to be in no order, so a core misses whenever the rarer arm runs."""
        plan, in_lanes = self._plan, np.array(self._in_lanes)
        one_lane = tallies[..., Tally.SCALAR] * in_lanes
        planned = tallies[..., Tally.SCALAR] + tallies[..., Tally.PASSES] - one_lane
        cycles = self._missed(plan.vector_code, planned)
        return cycles + self._missed(plan.scalar_code, one_lane) if one_lane.any() else cycles

    def _missed(self, code: Instructions, runs: Array) -> Array:
        span, cycles = self._span, np.zeros_like(runs)
        for segment, arm, cost in code.guessed_branches:
            if span.start <= segment.number < span.stop:
                reached, taken = (runs[:, s.number - span.start] for s in (segment, arm))
                cycles[:, segment.number - span.start] += cost * np.clip(reached - taken, 0, taken)
        for number in (segment.number - span.start for segment in code.guessed_ends):
            if 0 <= number < span.stop - span.start:
                cycles[:, number] += runs[:, number] * self._plan.machine.core.branch_miss
        return cycles
