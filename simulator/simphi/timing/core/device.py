"""A processor in simulated time: the threads that run on it share its cores and its memory.

A team's threads are rows of arrays in one flow. While nothing changes, each goes on at a steady
rate, so one SimPy timer is set for the next that will finish. Then all rates are computed anew.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate, pairwise
from math import sqrt
from typing import Any

import numpy as np
import simpy

from simphi import effort
from simphi.machine.schema import Machine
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
    k, users = max(queueing, _LEAST_QUEUEING), busy.nonzero()[0]
    if not len(users):
        return 1 + k * other / (1 - other)
    fixed, memory, busy = fixed[users], memory[users], busy[users]
    used = other + float((busy / fixed).sum())  # if no thread is bound by memory
    if used < 1 and ((stretch := 1 + k * used / (1 - used)) * memory <= fixed).all():
        return stretch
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
    return _rate_alone(work, np.ones(len(work.cores), bool), 0).seconds


@dataclass(frozen=True)
class StageOutcome:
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
    """One work of a team, under way."""

    work: Work
    repeats: float
    left: Array  # the part of each thread's work that is still to do
    ends: Array
    active: Any = None  # the threads that are at it now
    seconds: Any = None  # for the whole of it, at the present rates
    elapsed: float = 0
    fullest: "tuple[int, _Rate] | None" = None  # the rate when the most threads were at it

    @property
    def outcome(self) -> StageOutcome:
        if not self.fullest:
            nothing = np.zeros((len(CAUSES), len(self.work.owners)))
            return StageOutcome(0, "overhead", nothing.copy, self.ends)
        return StageOutcome(self.elapsed, *self.fullest[1].explanation, self.ends)


class Device:
    """Rates are computed anew whenever a thread or a transfer arrives or leaves."""

    def __init__(self, env: simpy.Environment, machine: Machine) -> None:
        self.env, self.machine = env, machine
        self._jobs: dict[simpy.Event, list[_Flow]] = {}
        self._running: list[_Flow] = []
        self._dma = 0.0, 0.0  # bytes a second, read and written
        self._since: float = env.now
        self._timer: simpy.Event | None = None
        self._step = 0.0
        self._rates: dict[Hashable, list[_Rate]] = {}

    def run(self, works: Sequence[tuple[Work, float]]) -> simpy.Event:
        """Starts a team on some works, each with its repeats, which every thread takes in turn.

        The event comes, with a `StageOutcome` for each work, when the last thread has finished.
        """
        self._advance(self.env.now - self._since)
        lefts = (work.execution.any(axis=1).astype(float) for work, _ in works)
        done = self.env.event()
        self._jobs[done] = [_Flow(*job, x, 0 * x) for job, x in zip(works, lefts, strict=True)]
        self._reschedule()
        return done

    def add_dma(self, read: float = 0, written: float = 0) -> None:
        """Changes the bytes a second that transfers ask of the memory by so much."""
        self._advance(self.env.now - self._since)
        self._dma = self._dma[0] + read, self._dma[1] + written
        self._reschedule()

    def _advance(self, seconds: float) -> None:
        for flow in self._running:
            flow.elapsed += seconds
            own = seconds * flow.active
            flow.ends += np.minimum(flow.left * flow.seconds, own)
            flow.left = flow.left - own / flow.seconds
            flow.left[flow.left < 1e-9] = 0
        self._since = self.env.now

    def _on_timer(self, timer: simpy.Event) -> None:
        if timer is self._timer:
            effort.spend(effort.DEVICE_EVENT)
            self._advance(self._step)  # exact, where a difference of clock readings is not
            self._reschedule()

    def _reschedule(self) -> None:
        self._running, self._timer = [], None
        for done, flows in list(self._jobs.items()):
            running = list(_under_way(flows))
            self._running += running
            if not running:
                del self._jobs[done]
                done.succeed([flow.outcome for flow in flows])
        if self._running:
            self._set_rates()
            self._step = min(map(_until_next_leave, self._running))
            self._timer = self.env.timeout(self._step)
            self._timer.callbacks.append(self._on_timer)

    def _set_rates(self) -> None:
        flows = self._running
        active = b"".join(flow.active.tobytes() for flow in flows)
        read, written = (max(rate, 0) / self.machine.line_size for rate in self._dma)
        key = tuple(flow.work for flow in flows), active, read, written
        if key not in self._rates:
            self._rates = {} if len(self._rates) > _RATES_KEPT else self._rates
            self._rates[key] = _rates(*key)
        for flow, rate in zip(flows, self._rates[key], strict=True):
            flow.seconds, threads = flow.repeats * rate.seconds, np.count_nonzero(flow.active)
            if not flow.fullest or threads > flow.fullest[0]:
                flow.fullest = int(threads), rate


def _under_way(flows: list[_Flow]) -> Iterator[_Flow]:
    """The flows that have a thread which is through with all the earlier ones."""
    earlier = None
    for flow in flows:
        unfinished = flow.left > 0
        flow.active = unfinished if earlier is None else unfinished & ~earlier
        earlier = unfinished if earlier is None else unfinished | earlier
        if flow.active.any():
            yield flow


@dataclass(frozen=True, eq=False)
class _Rate:
    """How one work goes on while nothing arrives or leaves."""

    work: Work
    seconds: Array  # for the whole of each thread's part
    terms: dict[str, Array]
    on_core: Array
    stretch: float

    @cached_property
    def explanation(self) -> tuple[str, Callable[[], Array]]:
        last = int((self.seconds * self.work.execution.any(axis=1)).argmax())
        bound, split = self.work.explain(last, self.terms, self.on_core, self.stretch)
        return bound, cache(split)  # like chunks of an offload have the same rate


def _rates(works: tuple[Work, ...], flags: bytes, read: float, written: float) -> list[_Rate]:
    """`flags` says which threads are active. Transfers ask for so many lines a second."""
    active, team = np.frombuffer(flags, bool), works[0].team
    dma = min(team.memory.busy(read, written, 0), team.memory.most_dma) if read or written else 0
    if len(works) == 1:
        return [_rate_alone(works[0], active, dma)]
    on_core, on_tile = neighbours(team.machine, np.concatenate([w.cores for w in works]), active)
    parts = [
        slice(*pair) for pair in pairwise(accumulate((len(w.cores) for w in works), initial=0))
    ]
    terms = [work.terms(on_core[p], on_tile[p]) for work, p in zip(works, parts, strict=True)]
    paces = map(Work.pace, works, terms)
    fixed, memory = (np.concatenate(side) for side in zip(*paces, strict=True))
    busy = np.concatenate([work.busy for work in works]) * active
    stretch = queue_stretch(fixed, memory, busy, works[0].memory.queueing, dma)
    seconds = np.where(active, np.maximum(fixed, stretch * memory), 1)
    return [
        _Rate(work, seconds[p] + work.dispatch, own, on_core[p], stretch)
        for work, p, own in zip(works, parts, terms, strict=True)
    ]


def _rate_alone(work: Work, active: Any, dma: float) -> _Rate:
    on_core, on_tile = neighbours(work.team.machine, work.cores, active)
    fixed, memory = work.pace(terms := work.terms(on_core, on_tile))
    stretch = queue_stretch(fixed, memory, work.busy * active, work.memory.queueing, dma)
    seconds = np.where(active, np.maximum(fixed, stretch * memory), 1)
    return _Rate(work, seconds + work.dispatch, terms, on_core, stretch)


def _until_next_leave(flow: _Flow) -> float:
    ends = (flow.left * flow.seconds)[flow.active]
    first, last = ends.min(), ends.max()
    barriers = 2 * flow.repeats * flow.work.team.barrier * (len(flow.left) > 1)
    limit = first + _TOGETHER * (flow.elapsed + last + barriers)
    return float(last if last <= limit else ends[ends <= limit].max())
