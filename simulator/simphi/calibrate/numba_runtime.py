"""The microbenchmarks of numba's runtime: making an array, and drawing 32 random bits."""

import random
from collections.abc import Callable

import numba
import numpy as np

from simphi.calibrate.core import CoreTrials
from simphi.calibrate.stopwatch import Trial, ones


class _Compiled:
    """A loop that numba compiles, called as a microbenchmark is."""

    def __init__(self, loop: Callable[[int, int, int], int]) -> None:
        self.run = numba.njit("int64(int64, int64, int64)", nogil=True)(loop)


def _allocating(address: int, size: int, passes: int) -> int:
    mixed = 0
    for _ in range(passes):
        mixed ^= np.empty(size, np.uint8).ctypes.data
    return mixed


def _drawing(address: int, size: int, passes: int) -> int:
    mixed = 0
    for _ in range(passes):
        mixed ^= random.getrandbits(32)
    return mixed


class RuntimeTrials:
    """Its figures can be read once `stopwatch.measure` has run the trials."""

    def __init__(self) -> None:
        self.trials = {
            key: Trial(_Compiled(loop), [ones(64)], 64, 1)
            for key, loop in (("array_instructions", _allocating), ("draw_instructions", _drawing))
        }

    def library_calls(self, core: CoreTrials) -> dict[str, int]:
        """How many simple instructions take as long. An array's locked one is priced apart."""
        cycles = {key: trial.seconds * core.clock for key, trial in self.trials.items()}
        cycles["array_instructions"] -= core.cycles("locked")
        return {key: max(round(x / core.cycles("scalar")), 1) for key, x in cycles.items()}
