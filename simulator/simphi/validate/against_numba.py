"""Times numba's code on this computer, and sets each time beside the prediction for it.

The simulator is given the vector width that numba really used, so the comparison tests the timing
model and not the two compilers' choices. The values are compared too.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from simphi.calibrate.processes import PROCESSES, TimingJob, Vectors, sampled, timings
from simphi.diagnostics import InputError
from simphi.machine.schema import Machine
from simphi.result.record import Result
from simphi.runs.simulator import Simulator
from simphi.scenario.draft import read_scenario
from simphi.scenario.scenario import Scenario, ScenarioBuilder
from simphi.scenario.settings import Settings
from simphi.validate.cases import Case
from simphi.validate.computer import ComputerValidation, measured_point

_TOLERANCE = 1e-4  # of an array's largest value, for sums in another order


def against_numba(
    machine: Machine,
    cases: Sequence[Case],
    processors: Sequence[int],
    progress: Callable[[int, int], None],
    processes: int = PROCESSES,
) -> ComputerValidation:
    """Measures and predicts each case: as scalar code, vectorized, and with several threads."""
    predictor = _Predictor(machine)
    expected = [predictor.values(case) for case in cases]  # first, since it refuses bad input
    jobs = [
        (case, values, TimingJob(case.scenario, case.params, threads, vectorizes))
        for case, values in zip(cases, expected, strict=True)
        for vectorizes in dict.fromkeys([False, case.may_vectorize])
        for threads in dict.fromkeys([1, case.threads if vectorizes == case.may_vectorize else 1])
    ]
    found = timings([job for *_, job in jobs], processors, progress, processes)
    points = []
    for (case, values, job), timing in zip(jobs, found, strict=True):
        result, bits = predictor.as_compiled(job, timing.vectors)
        agrees = None if values is None else _agree(values, timing.values)
        variant = "vector" if job.vectorizes else "scalar"
        points.append(measured_point(case, variant, job.threads, bits, timing, result, agrees))
    return ComputerValidation(machine.description or machine.name, points)


class _Predictor:
    def __init__(self, machine: Machine) -> None:
        self._machines = {True: machine, False: machine.model_copy(update={"fma": False})}
        self._simulator, self._scenarios = Simulator(), dict[str, Scenario]()

    def run(self, job: TimingJob, vector_bits: int, check: bool = False) -> Result:
        """Simulates a job as numba runs it: natively, with a static schedule and ordinary stores.

        Pages are always small: the cost of a TLB miss was measured on memory like NumPy's, whatever
        its pages are.
        """
        if job.scenario not in self._scenarios:
            self._scenarios[job.scenario] = ScenarioBuilder().build(read_scenario(job.scenario))
        scenario, machine = self._scenarios[job.scenario], self._machines[job.vectorizes]
        simd = max(vector_bits, 128) if vector_bits else "off"
        settings = Settings.model_validate(
            {"params": job.params, "threads": job.threads, "simd": simd, "check": check}
            | {"affinity": "scatter", "streaming_stores": "never", "page_size": "4 KiB"}
            | {"compiler": "numba"}
        )
        return self._simulator.run(replace(scenario, settings=settings, machine=machine))

    def as_compiled(self, job: TimingJob, vectors: Vectors) -> tuple[Result, int]:
        """The prediction for the vectors that numba used, and their width in bits.

        A strided loop is taken as scalar unless LLVM gathers: its other vectors need a stride of
        one.
        """
        bits = min(vectors.bits, self._machines[True].vector_bits)
        result = self.run(job, bits)
        reasons = "".join(loop.reason for loop in result.loops if loop.vectorized)
        if re.search("strided|gather|scatter", reasons) and not vectors.gathers:
            return self.run(job, 0), 0
        return result, bits

    def values(self, case: Case) -> dict[str, Any] | None:
        """What the simulated call computes, unless it is too large to run."""
        result = self.run(TimingJob(case.scenario, case.params, 1, False), 0, check=True)
        if faults := [found for found in result.diagnostics if found.severity == "error"]:
            raise InputError(*faults)
        return None if result.check.status == "skipped" else sampled(result.arrays, result.value)


def _agree(simulated: dict[str, Any], real: dict[str, Any]) -> bool:
    def scale(values: Any) -> float:
        return float(np.abs(values[np.isfinite(values)].astype(float)).max(initial=0))

    return all(
        np.allclose(real[name], own, 0, _TOLERANCE * scale(own) * (own.dtype.kind == "f"), True)
        for name, own in simulated.items()
    )
