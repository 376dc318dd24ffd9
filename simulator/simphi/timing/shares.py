"""Divides a region's tallies among a team's threads, as a schedule hands out its chunks.

The region's profile gives each chunk its tallies, to which its own peel and remainder are added.
Chunks go to the threads in turn, or each to the thread that is free first. If they are too many to
list, each thread gets a fraction of the whole.
"""

import heapq
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from simphi.cost.plan import Plan
from simphi.trace.counts import Array, RegionCounts, Tally

_MOST_CHUNKS = 1 << 15  # with more, threads are given fractions of the whole
_ALIGNMENTS = 64  # chunks that then stand for all in their peels and remainders


@dataclass(frozen=True, eq=False)
class Shares:
    """What each thread of a team has to do of one run of a region."""

    tallies: Array  # [thread, segment, tally]
    iterations: Array  # of the region's loop, for each thread
    chunks: Array
    chunk_length: float
    in_order: bool = False  # consecutive threads have consecutive chunks


class Chunks:
    """Some iterations of a region, cut by `runs`: (chunk size, how many such chunks)."""

    def __init__(
        self, plan: Plan, region: RegionCounts, part: range, runs: list[tuple[int, int]]
    ) -> None:
        self._plan, self._region, self._part = plan, region, part
        self.count = sum(count for _, count in runs)
        self._exact = self.count <= _MOST_CHUNKS
        most = _MOST_CHUNKS if self._exact else _ALIGNMENTS
        sizes = np.repeat([size for size, _ in runs], [min(count, most) for _, count in runs])
        self._edges = part.start + np.concatenate(([0], np.cumsum(sizes)))
        if self._exact:
            self._tallies = self._with_own_peels(region.profile.between(self._edges), 1)
        else:
            whole = region.profile.between(np.array([part.start, part.stop]))
            self._tallies = self._with_own_peels(whole, len(part) / sizes.sum())

    def in_turn(self, threads: int) -> Shares:
        """Chunk j goes to thread j mod threads."""
        if self._exact and self.count == threads:
            sizes = np.diff(self._edges).astype(float)
            return Shares(self._tallies, sizes, np.ones(threads), len(self._part) / threads, True)
        if self._exact:
            shares = self._owned_by(np.arange(self.count) % threads, threads)
        else:
            rounds, rest = divmod(self.count, threads)
            shares = self.in_proportion(rounds + (np.arange(threads) < rest))
        return replace(shares, in_order=True)

    def in_proportion(self, weights: NDArray[np.number]) -> Shares:
        parts = weights / weights.sum()
        tallies = np.multiply.outer(parts, self._tallies.sum(axis=0))
        length = len(self._part)
        return Shares(tallies, parts * length, parts * self.count, length / self.count)

    def on_demand(self, speeds: Array, cycles: Array) -> Shares:
        """Each chunk goes to the first free thread. `cycles[segment, tally]` weighs the chunks."""
        if not self._exact:
            return self.in_proportion(speeds)
        free = [(0.0, thread) for thread in range(len(speeds))]
        paces, owners = (1 / speeds).tolist(), []
        for cost in np.tensordot(self._tallies, cycles).tolist():
            time, thread = free[0]
            heapq.heapreplace(free, (time + cost * paces[thread], thread))
            owners.append(thread)
        return self._owned_by(np.array(owners), len(speeds))

    def _owned_by(self, owners: NDArray[np.int64], threads: int) -> Shares:
        tallies = np.zeros((threads, *self._tallies.shape[1:]))
        np.add.at(tallies, owners, self._tallies)
        iterations = np.bincount(owners, np.diff(self._edges), threads).astype(float)
        chunks = np.bincount(owners, minlength=threads).astype(float)
        return Shares(tallies, iterations, chunks, len(self._part) / self.count)

    def _with_own_peels(self, tallies: Array, scale: float) -> Array:
        """If the region's own loop is in lanes, each chunk has its own peel and remainder."""
        vector = self._plan.vectors.get(self._region.loop)
        if vector is None or vector.is_irregular:
            return tallies
        anchor = next(
            (s for s in self._region.streams if vector.anchor and s.access is vector.anchor.access),
            None,
        )
        starts = anchor.offset + anchor.strides[0] * self._edges[:-1] if anchor else 0
        passes = vector.passes(np.diff(self._edges), starts)
        passes = passes if self._exact else passes.sum(keepdims=True) * scale
        counted = tallies[:, 0, Tally.PASSES]
        factor = np.divide(passes, counted, out=np.zeros(len(counted)), where=counted > 0)
        tallies[:, :, Tally.PASSES] *= factor[:, None]
        return tallies
