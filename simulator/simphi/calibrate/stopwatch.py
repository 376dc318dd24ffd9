"""Times microbenchmarks on pinned threads. Noise only adds, so the least time counts."""

import mmap
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from threading import Barrier
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from simphi.calibrate.system import pin
from simphi.execute.memory.allocation import zeroed
from simphi.execute.program.heap import lazy_zeros

_SAMPLE = 5e-4  # seconds, at least
_SHARED_SAMPLE = 5e-3  # beside which the waking of threads is short
_SAMPLES = 3  # in each round
_MAPPED, _MAPPINGS = 2**20, 200  # a block is too small for a large page


class Probe(Protocol):
    @property
    def run(self) -> Callable[[int, int, int], object]:
        """Takes the data's address, their bytes and a number of passes."""


@dataclass(eq=False)
class Trial:
    """A probe with its data, and the least time that has been measured for it."""

    probe: Probe
    data: Sequence[NDArray[Any]]  # of each thread
    size: int  # the bytes that a pass steps through
    units: float  # of what is measured, in a pass of one thread
    passes: int = 1
    seconds: float = float("inf")  # of a unit


def ones(size: int, dtype: str = "float64") -> NDArray[Any]:
    """`size` bytes of aligned, ordinary values, on which no operation is oddly quick or slow."""
    data = zeroed(size - size % 8, 0).view(dtype)
    data[:] = 1.1234567 if data.dtype.kind == "f" else 12_345
    return data


def measure(
    trials: Sequence[Trial],
    processors: Sequence[int],
    seconds: float,
    progress: Callable[[int, int], None],
) -> None:
    """Runs the trials for about `seconds`, and keeps the least time of each.

    They take turns in rounds, so that a busy spell spoils only some samples of each.
    """
    start = time.perf_counter()
    with ThreadPoolExecutor(len(processors)) as pool:
        for number in count():
            for trial in trials:
                first = number % len(processors)
                turned = [*processors[first:], *processors[:first]][: len(trial.data)]
                least = _SAMPLE if len(turned) == 1 else _SHARED_SAMPLE
                while (took := _sample(pool, trial, turned)) < least:
                    trial.passes *= 2
                trial.seconds = min(trial.seconds, took / (trial.passes * trial.units))
                progress(int(min(time.perf_counter() - start, seconds - 1)), int(seconds))
            if time.perf_counter() - start > seconds:
                return


def _sample(pool: ThreadPoolExecutor, trial: Trial, processors: Sequence[int]) -> float:
    """The least time from the first thread's start to the last one's end.

    A thread's own time would not do: that is least when it happens to run alone.
    """
    together = Barrier(len(processors))

    def run(processor: int, data: NDArray[Any]) -> list[tuple[float, float]]:
        pin(processor)
        times = []
        for _ in range(_SAMPLES):
            together.wait()
            start = time.perf_counter()
            trial.probe.run(data.ctypes.data, trial.size, trial.passes)
            times.append((start, time.perf_counter()))
        return times

    starts, ends = np.array(list(pool.map(run, processors, trial.data))).T
    return float((ends.max(axis=1) - starts.min(axis=1)).min())


def page_fault_seconds() -> float:
    """What the first touch of small pages takes for each byte."""

    def touching() -> float:
        block = lazy_zeros(_MAPPED)
        start = time.perf_counter()
        block[:: mmap.PAGESIZE] = 0
        return time.perf_counter() - start

    return min(touching() for _ in range(_MAPPINGS)) / _MAPPED
