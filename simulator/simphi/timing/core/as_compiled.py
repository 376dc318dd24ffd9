"""Turns the tallies of some segments into the instructions that compiled code would run.

Execution runs a vector loop as masked passes. Compiled code differs in ways that matter to short
loops: each run is set up, its peel and remainder may be scalar or gathered, and tiling makes the
runs more. The compiler of a scenario without a command line also keeps a scalar version of each
loop that it vectorized unasked, and that one runs if the lanes would lose.
"""

from typing import NamedTuple

import numpy as np

from simphi.cost.issue import idle_cycles, issue_cycles, issued
from simphi.cost.plan import Plan
from simphi.ir.outline import AnyLoop
from simphi.timing.core.stalls import Stalls, windows
from simphi.trace.counts import Array, Tally, runs

_HAS_TWO_ENDS = 0.75  # of a vector: a run with more idle lanes has a peel as well as a remainder


class ThreadTallies(NamedTuple):
    """Arrays are [thread, segment, ...]."""

    tallies: Array  # with the iterations that run as scalar code moved there
    counts: Array  # by `Column`
    chains: Array  # cycles
    drains: Array  # cycles of waiting, at the ends of vector loops
    left_scalar: frozenset[AnyLoop]


class _LoopSegments(NamedTuple):
    """A loop's segments, numbered from the first of all that are being timed."""

    loop: AnyLoop
    around: int  # negative if the loop is the outermost of them
    inside: slice

    @property
    def body(self) -> int:
        return int(self.inside.start)


class AsCompiled:
    """For a span of one function's segments, with their `chains[segment, tally]`."""

    def __init__(self, plan: Plan, span: slice, chains: Array) -> None:
        self._plan, self._chains, self.stalls = plan, chains, Stalls(plan, span)
        outline, first = plan.outline, span.start
        numbers: dict[AnyLoop, list[int]] = {}
        for segment in outline.segments[span]:
            for loop in (x for x in segment.loops if outline.body[x].number >= first):
                numbers.setdefault(loop, []).append(segment.number - first)
        spans = [
            _LoopSegments(loop, outline.segment[loop].number - first, slice(own[0], own[-1] + 1))
            for loop, own in numbers.items()
        ]
        self._vectors = [x for x in spans if x.loop in plan.vectors]
        self._restarting = [
            x
            for x in spans
            if plan.machine.core.window > 1 and x.around >= 0 and outline.segment[x.loop].loops
            if plan.vector_code.chains[x.loop].restarts
        ]

    def ran(self, table: Array, tallies: Array, chunks: Array, crowd: int) -> ThreadTallies:
        """Each thread runs so many `chunks` of the outermost loop, with `crowd` on a core."""
        tallies, extra = tallies.copy(), np.zeros((*tallies.shape[:2], table.shape[-1]))
        drains, left_scalar = np.zeros(tallies.shape[:2]), set()
        for span in (x for x in self._vectors if tallies[:, x.body].any()):
            own, entries = tallies[:, span.inside], self._entries(span, tallies, chunks)
            as_scalar = np.zeros_like(own)
            as_scalar[..., Tally.SCALAR] = runs(own)
            self._add_ends(span, own, entries, extra[:, span.body], drains[:, span.body])
            if span.loop in self._plan.chosen and self._plan.machine.compiler.never_loses:
                added = extra[:, span.body].sum(axis=0), drains[:, span.body].sum()
                in_lanes = self._cycles(span, table, own, crowd, *added)
                if self._cycles(span, table, as_scalar, crowd, 0, 0) < in_lanes:
                    own[:], extra[:, span.body], drains[:, span.body] = as_scalar, 0, 0
                    left_scalar.add(span.loop)
        counts = np.einsum("nst,stc->nsc", tallies, table) + extra
        chains = (tallies * self._chains).sum(axis=2)
        for span in (x for x in self._restarting if tallies[:, x.body].any()):
            alone = self._share_alone(span, counts, self._entries(span, tallies, chunks), crowd)
            chains[:, span.body] *= alone
            drains[:, span.body] *= alone
        return ThreadTallies(tallies, counts, chains, drains, frozenset(left_scalar))

    def _entries(self, span: _LoopSegments, tallies: Array, chunks: Array) -> Array:
        times = tallies[..., Tally.PASSES] + tallies[..., Tally.SCALAR]
        return np.minimum(chunks if span.around < 0 else times[:, span.around], times[:, span.body])

    def _add_ends(
        self, span: _LoopSegments, tallies: Array, entries: Array, extra: Array, drains: Array
    ) -> None:
        """Changes the loop's tallies, and adds to the other two, for its runs' starts and ends."""
        plan, loop = self._plan, span.loop
        vector, overheads = plan.vectors[loop], plan.vector_code.overheads[loop]
        passes, lanes = tallies[:, 0, Tally.PASSES].copy(), tallies[:, 0, Tally.LANES].copy()
        idle = np.maximum(passes * vector.lanes - lanes, 0) * (not vector.is_irregular)
        has_two = (idle >= _HAS_TWO_ENDS * vector.lanes * entries) & (vector.anchor is not None)
        ends = np.minimum(np.minimum((1 + has_two) * entries, idle), passes)
        if loop in plan.tiled:
            tiles = np.maximum(lanes / plan.machine.compiler.tile / np.maximum(entries, 1e-9), 1)
            grown = (tiles - 1) * idle / vector.lanes / np.maximum(passes, 1e-9)
            tallies[..., Tally.PASSES] *= 1 + grown[:, None]
            passes, entries, ends, idle = (
                passes * (1 + grown),
                *(tiles * x for x in (entries, ends, idle)),
            )
        extra += np.multiply.outer(entries, overheads.vector_entry)
        drains += entries * overheads.drain
        if not plan.machine.compiler.scalar_ends:
            extra += np.multiply.outer(ends, overheads.end)
            return
        moved = np.clip((ends * vector.lanes - idle) / np.maximum(lanes, 1e-9), 0, 1)[:, None]
        tallies[..., Tally.SCALAR] += moved * tallies[..., Tally.LANES]
        tallies[..., Tally.LANES] *= 1 - moved
        tallies[..., Tally.PASSES] *= (1 - ends / np.maximum(passes, 1e-9))[:, None]

    def _cycles(
        self,
        span: _LoopSegments,
        table: Array,
        tallies: Array,
        crowd: int,
        extra: Array | int,
        drain: float,
    ) -> float:
        """Of a loop with these tallies, if one thread did all and its data were in L1."""
        core, total = self._plan.machine.core, np.zeros((1, *self._chains.shape))
        total[0, span.inside] = tallies.sum(axis=0)
        counts = np.tensordot(total[0], table) + extra
        busy, guesses = issue_cycles(counts, core)[0], self.stalls.for_branches(total).sum()
        waits = self.stalls.for_results(total, np.array([crowd])).sum() + guesses + drain
        alone = busy + idle_cycles(counts, busy, core) + waits
        return float(max(crowd * busy, alone, (total[0] * self._chains).sum() + guesses))

    def _share_alone(self, span: _LoopSegments, counts: Array, entries: Array, crowd: int) -> Array:
        """The share of a run's chain that goes by before the next run enters the window."""
        window = windows(self._plan.machine.core, np.array(crowd))
        own, around = counts[:, span.inside].sum(axis=1), counts[:, span.around]
        instructions = issued(own + around)
        return np.asarray(instructions / np.maximum(instructions + window * entries, 1e-9))
