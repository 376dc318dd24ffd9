"""The order that a program guarantees, as vector clocks. Timing plays no part in it.

A step is something that happens: a transfer, a kernel's run, an access by the host. Each lies on a
chain of steps that follow one another, and has a clock that says how far every chain is sure to
have come. One step precedes another exactly if its stamp is in the other's clock.
"""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field
from itertools import count, islice

import numpy as np
from numpy.typing import NDArray

from simphi.diagnostics import Position
from simphi.offload.timeline import Moment

_CHAINS_TRIED = 16  # for a step that could go on any chain, before it gets a new one


@dataclass(frozen=True)
class Stamp:
    """Identifies a step, and says how a message names it."""

    chain: int  # steps on one chain happen one after another
    number: int  # on its chain, from 1
    issued: int  # rises in the order in which the host issued steps
    what: str
    position: Position


@dataclass(frozen=True, eq=False)
class Clock:
    """For each chain, how many of its steps are known to have happened."""

    counts: NDArray[np.int32] = field(default_factory=lambda: np.zeros(0, np.int32))

    def __or__(self, other: Clock) -> Clock:
        short, long = sorted((self.counts, other.counts), key=len)
        merged = long.copy()
        np.maximum(merged[: len(short)], short, out=merged[: len(short)])
        return Clock(merged)

    def __contains__(self, stamp: Stamp) -> bool:
        return self.reached(stamp.chain) >= stamp.number

    def reached(self, chain: int) -> int:
        return int(self.counts[chain]) if chain < len(self.counts) else 0


@dataclass(frozen=True)
class OrderedStep:
    """One thing that the host, a link or a card does, with its place in the guaranteed order."""

    stamp: Stamp
    clock: Clock  # this step, and all that the program puts before it
    moment: Moment | None = None  # of its accesses, if that is not when they are reported


class Order:
    """Hands out the chains and the steps of one run."""

    def __init__(self) -> None:
        self._lengths: list[int] = []
        self._spare: deque[int] = deque()  # chains of transfers, least recently used first
        self._issued = count()

    def new_chain(self) -> int:
        self._lengths.append(0)
        return len(self._lengths) - 1

    def step(
        self, after: Clock, what: str, position: Position, chain: int | None = None
    ) -> OrderedStep:
        """A new step. If a chain is given, `after` must hold that chain's last step."""
        chain = self._spare_chain(after) if chain is None else chain
        self._lengths[chain] += 1
        own = np.zeros(chain + 1, np.int32)
        own[chain] = self._lengths[chain]
        stamp = Stamp(chain, self._lengths[chain], next(self._issued), what, position)
        return OrderedStep(stamp, after | Clock(own))

    def _spare_chain(self, after: Clock) -> int:
        """Reuses a chain that has ended before `after`, which keeps the clocks short."""
        for chain in islice(self._spare, _CHAINS_TRIED):
            if after.reached(chain) == self._lengths[chain]:
                self._spare.remove(chain)
                break
        else:
            chain = self.new_chain()
        self._spare.append(chain)
        return chain
