"""A processor in simulated time: the threads that run on it share its cores and its memory."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from math import sqrt
from typing import Any

import numpy as np
import simpy

from simphi.machine.schema import Machine
from simphi.timing.core.library import is_tuned
from simphi.timing.core.work import CAUSES, Work
from simphi.trace.counts import Array

_TOGETHER = 0.02  # threads that end within this part of their region's time leave as one
_RATES_KEPT = 1024
_LEAST_QUEUEING = 1e-6  # stands for 0, which would make saturation a division by zero


def neighbours(machine: Machine, cores: Any, active: Any) -> tuple[Array, Array]:
    """For each thread, how many active ones are on its core, and on its tile."""
    tiles = cores // machine.cores_per_tile
    on_core, on_tile = np.bincount(cores, active)[cores], np.bincount(tiles, active)[tiles]
    return np.maximum(on_core, 1), np.maximum(on_tile, 1)


def queue_stretch(fixed: Array, memory: Array, busy: Array, queueing: float, other: float) -> float:
    """The factor s = 1 + k u / (1 - u) by which the memory's queue stretches its latency.

    The utilisation u is `other` plus the sum of busy / max(fixed, s * memory). Between two values
    of s at which a thread becomes bound by memory that is a + b / s, so s solves a quadratic.
    """
    k, users = max(queueing, _LEAST_QUEUEING), busy > 0
    fixed, memory, busy = fixed[users], memory[users], busy[users]
    order = (fixed / memory).argsort()
    fixed, memory, busy = fixed[order], memory[order], busy[order]
    turning = np.maximum(fixed / memory, 1)
    a, b = np.zeros((2, len(order) + 1))
    a[-2::-1], b[1:] = (busy / fixed)[::-1].cumsum(), (busy / memory).cumsum()
    a += other
    bound = int(np.count_nonzero(a[1:] + b[1:] / turning > (turning - 1) / (turning - 1 + k)))
    half = (1 + b[bound] + a[bound] * (k - 1)) / 2
    root = sqrt(max(half**2 + (1 - a[bound]) * b[bound] * (k - 1), 0))
    return max(float((half + root) / (1 - a[bound])), 1)


def steady_seconds(work: Work) -> Array:
    """Each thread's time, if none ended before another and nothing else ran."""
    fixed, memory = work.pace(*neighbours(work.team.machine, work.cores, np.ones(len(work.cores))))
    stretch = queue_stretch(fixed, memory, work.busy, work.memory.queueing, 0)
    return np.asarray(np.maximum(fixed, stretch * memory) + work.dispatch)


@dataclass(frozen=True)
class Outcome:
    seconds: float
    bound: str
    split: Callable[[], Array]
    ends: Array  # the seconds of each thread

    @cached_property
    def shares(self) -> Array:
        """[cause, loop], of the time."""
        return self.split()


@dataclass(eq=False)
class _Flow:
    work: Work
    repeats: float
    done: simpy.Event
    left: Array  # the part of each thread's work that is still to do
    ends: Array
    seconds: Any = None  # for the whole of it, at the present rates
    elapsed: float = 0
    start: "_Rate | None" = None


class Device:
    """Rates are computed anew whenever a thread or a transfer arrives or leaves."""

    library_load: float = 0

    def __init__(self, env: simpy.Environment, machine: Machine) -> None:
        self.env, self.machine = env, machine
        self._flows: list[_Flow] = []
        self._dma = np.zeros(2)  # bytes a second, read and written
        self._since: float = env.now
        self._timer: simpy.Event | None = None
        self._step = 0.0
        self._rates = lru_cache(_RATES_KEPT)(_rates)

    def run(self, work: Work, repeats: float = 1) -> simpy.Event:
        """Starts the threads. The event comes, with an `Outcome`, when the last has finished."""
        self._advance(self.env.now - self._since)
        left = (work.execution.sum(axis=1) > 0).astype(float)
        if not left.any():
            nothing = np.zeros((len(CAUSES), len(work.loops)))
            return self.env.event().succeed(Outcome(0, "overhead", nothing.copy, left))
        self._flows.append(flow := _Flow(work, repeats, self.env.event(), left, 0 * left))
        self._reschedule()
        return flow.done

    def loading(self, work: Work) -> float:
        """The seconds before work can start, if it is the first to call the tuned library."""
        if not is_tuned(work.loops[0], work.team.machine):
            return 0
        seconds, self.library_load = self.library_load, 0
        return seconds

    def add_dma(self, read: float = 0, written: float = 0) -> None:
        """Changes the bytes a second that transfers ask of the memory by so much."""
        self._advance(self.env.now - self._since)
        self._dma += read, written
        self._reschedule()

    def _advance(self, seconds: float) -> None:
        for flow in self._flows:
            flow.elapsed += seconds
            flow.ends += np.minimum(flow.left * flow.seconds, seconds)
            flow.left = flow.left - seconds / flow.seconds
            flow.left[flow.left < 1e-9] = 0
        self._since = self.env.now

    def _on_timer(self, timer: simpy.Event) -> None:
        if timer is self._timer:
            self._advance(self._step)  # exact, where a difference of clock readings is not
            self._reschedule()

    def _reschedule(self) -> None:
        for flow in [flow for flow in self._flows if not flow.left.any()]:
            self._flows.remove(flow)
            assert flow.start
            flow.done.succeed(Outcome(flow.elapsed, *flow.start.explanation, flow.ends))
        self._timer = None
        if self._flows:
            self._set_rates()
            self._step = min(map(_until_next_leave, self._flows))
            self._timer = self.env.timeout(self._step)
            self._timer.callbacks.append(self._on_timer)

    def _set_rates(self) -> None:
        flows = self._flows
        active = np.concatenate([flow.left > 0 for flow in flows]).tobytes()
        read, written = np.maximum(self._dma, 0) / self.machine.line_size
        rates = self._rates(tuple(flow.work for flow in flows), active, read, written)
        for flow, rate in zip(flows, rates, strict=True):
            flow.seconds = flow.repeats * rate.seconds
            flow.start = flow.start or rate


@dataclass(frozen=True, eq=False)
class _Rate:
    """How one work goes on while nothing arrives or leaves."""

    work: Work
    seconds: Array  # for the whole of each thread's part
    on_core: Array
    on_tile: Array
    stretch: float

    @cached_property
    def explanation(self) -> tuple[str, Callable[[], Array]]:
        last = int((self.seconds * self.work.execution.any(axis=1)).argmax())
        return self.work.explain(last, self.on_core, self.on_tile, self.stretch)


def _rates(works: tuple[Work, ...], flags: bytes, read: float, written: float) -> list[_Rate]:
    """`flags` says which threads are active. Transfers ask for so many lines a second."""
    active, team = np.frombuffer(flags, bool), works[0].team
    on_core, on_tile = neighbours(team.machine, np.concatenate([w.cores for w in works]), active)
    parts = [
        slice(*pair) for pair in pairwise(accumulate((len(w.cores) for w in works), initial=0))
    ]
    paces = [work.pace(on_core[p], on_tile[p]) for work, p in zip(works, parts, strict=True)]
    fixed, memory = (np.concatenate(side) for side in zip(*paces, strict=True))
    busy = np.concatenate([work.busy for work in works]) * active
    dma = min(team.memory.busy(read, written, 0), team.memory.most_dma) if read or written else 0
    stretch = queue_stretch(fixed, memory, busy, works[0].memory.queueing, dma)
    seconds = np.where(active, np.maximum(fixed, stretch * memory), 1)
    return [
        _Rate(work, seconds[p] + work.dispatch, on_core[p], on_tile[p], stretch)
        for work, p in zip(works, parts, strict=True)
    ]


def _until_next_leave(flow: _Flow) -> float:
    ends = (flow.left * flow.seconds)[flow.left > 0]
    first, last = ends.min(), ends.max()
    barriers = 2 * flow.repeats * flow.work.team.barrier * (len(flow.left) > 1)
    limit = first + _TOGETHER * (flow.elapsed + last + barriers)
    return float(last if last <= limit else ends[ends <= limit].max())
