"""Times numba's code for real, in several fresh processes, which differ more than calls do."""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simphi.diagnostics import Position, refusal
from simphi.execute.kernel.check import flattened

PROCESSES = 5
_SAMPLED = 4096  # elements of each array that are compared


class TimingJob(NamedTuple):
    """A kernel to time, and how numba is to compile and run it."""

    scenario: str
    params: dict[str, Any]
    threads: int
    vectorizes: bool


class Vectors(NamedTuple):
    """The widest vectors in numba's code, 0 bits for none, and whether it gathers or scatters."""

    bits: int
    gathers: bool


_SCALAR = Vectors(0, False)


@dataclass
class Timing:
    """What was measured of a job. `samples` has a list of call times for each process."""

    samples: list[list[float]] = field(default_factory=list)
    vectors: Vectors = _SCALAR
    values: dict[str, NDArray[Any]] = field(default_factory=dict)  # after the first call

    @property
    def least(self) -> float:
        return min(map(min, self.samples))

    @property
    def median(self) -> float:
        return median(sample for own in self.samples for sample in own)

    @property
    def spread(self) -> float:
        """How far the middle process's best is above the best of all."""
        return median(map(min, self.samples)) / self.least - 1


def sampled(arrays: dict[str, Any], value: Any) -> dict[str, NDArray[Any]]:
    """Some elements from all over a call's arrays, and what it returned."""
    found = {}
    given = ((name, x) for name, x in arrays.items() if isinstance(x, np.ndarray))
    for name, array in (part for item in (*given, ("", value)) for part in flattened(*item)):
        places = np.linspace(0, array.size - 1, min(array.size, _SAMPLED)).astype(np.int64)
        found[name] = array.flat[places]
    return found


def timings(
    jobs: Sequence[TimingJob],
    processors: Sequence[int],
    progress: Callable[[int, int], None] = lambda done, count: None,
    processes: int = PROCESSES,
) -> list[Timing]:
    """Times each job in so many processes. Vectorized and scalar jobs get separate ones."""
    found = [Timing() for _ in jobs]
    with tempfile.TemporaryDirectory() as folder:
        for number in range(2 * processes):
            progress(number, 2 * processes)
            own = [k for k, job in enumerate(jobs) if job.vectorizes == number % 2]
            order = [jobs[k] for k in own], processors, number // 2
            for k, new in zip(
                own, _in_process(order, Path(folder), number % 2) if own else (), strict=True
            ):
                found[k] = found[k] if found[k].samples else Timing([], new.vectors, new.values)
                found[k].samples += new.samples
    return found


def _in_process(
    order: tuple[list[TimingJob], Sequence[int], int], folder: Path, vectorizes: int
) -> list[Timing]:
    """Runs jobs in a new worker.

    numba reads its options only when it starts. Its cache keeps the code for the next worker.
    """
    options = {
        "NUMBA_CACHE_DIR": str(folder / str(vectorizes)),
        "NUMBA_LOOP_VECTORIZE": str(vectorizes),
        "NUMBA_SLP_VECTORIZE": "0",
        "NUMBA_NUM_THREADS": str(len(order[1])),
    }
    (exchange := folder / "exchange").write_bytes(pickle.dumps(order))
    command = [sys.executable, "-m", "simphi.calibrate.worker", str(exchange)]
    ran = subprocess.run(command, env=os.environ | options, capture_output=True, check=False)
    if ran.returncode:
        cause = ran.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "it was killed"
        raise refusal(
            "measurement-failed", Position(order[0][0].scenario), f"numba could not run it: {cause}"
        )
    found: list[Timing] = pickle.loads(exchange.read_bytes())
    return found
