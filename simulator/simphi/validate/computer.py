"""Times numba's code on this computer, and sets each time beside the prediction for it.

The simulator is given the vector width that numba really used, so the comparison tests the timing
model and not the two compilers' choices. The values are compared too.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import median
from typing import Any, Literal

import numpy as np

from simphi.calibrate.processes import PROCESSES, Timing, TimingJob, Vectors, sampled, timings
from simphi.diagnostics import InputError, refusal
from simphi.machine.schema import Machine
from simphi.result.plain import FORMAT_VERSION, plain
from simphi.result.record import Result
from simphi.runs.simulator import Simulator
from simphi.scenario.draft import read_scenario
from simphi.scenario.scenario import Scenario, ScenarioBuilder
from simphi.scenario.settings import Settings
from simphi.scenario.workload import Workload
from simphi.validate.cases import Case

NOISY = 0.15  # the spread from which a point says little
_TOLERANCE = 1e-4  # of an array's largest value, for sums in another order


@dataclass(frozen=True)
class MeasuredPoint:
    """One variant of a case, measured and predicted.

    Times are the seconds of a call, and `measured` is the least of them.
    """

    id: str
    rivals: str
    params: dict[str, Any]
    threads: int
    vector_bits: int  # 0 for scalar code
    measured: float
    median: float
    predicted: float
    error: float
    spread: float
    noisy: bool
    bound: str | None
    check: Literal["match", "mismatch", "skipped"]
    samples: list[list[float]]  # of each process


@dataclass(frozen=True)
class ComputerValidation:
    """All the points that were measured on one computer."""

    machine: str
    points: list[MeasuredPoint]

    @property
    def median_error(self) -> float:
        return median(abs(point.error) for point in self.points)

    @property
    def rankings(self) -> list[bool]:
        """For each pair of rivals that differ beyond their noise, whether the faster is named."""
        return [
            a.predicted < b.predicted
            for a, b in combinations(sorted(self.points, key=lambda point: point.measured), 2)
            if a.rivals == b.rivals and b.measured / a.measured - 1 > max(a.spread + b.spread, 0.05)
        ]

    @property
    def ok(self) -> bool:
        return all(point.check != "mismatch" for point in self.points)

    def to_dict(self, with_samples: bool = False) -> dict[str, Any]:
        points = plain(self.points)
        for point in () if with_samples else points:
            del point["samples"]
        return {
            "version": FORMAT_VERSION,
            "machine": self.machine,
            "median_error": self.median_error,
            "pairs": len(self.rankings),
            "pairs_ranked_rightly": sum(self.rankings),
            "points": points,
        }


def own_case(scenario: str, threads: int) -> Case:
    """The case for a scenario of the user's, which must have a Python kernel."""
    built = ScenarioBuilder().build(read_scenario(scenario))
    workload = built.workload
    if not isinstance(workload, Workload) or workload.is_program:
        message = "Only a Python kernel can be run by numba, and this is a program."
        raise refusal("no-kernel", built.position("workload"), message)
    most = min(built.settings.threads or threads, threads)
    return Case(workload.name, scenario, built.settings.params, most, workload.name)


def validate(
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
    points = [
        _point(case, job, timing, *predictor.as_compiled(job, timing.vectors), values)
        for (case, values, job), timing in zip(jobs, found, strict=True)
    ]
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


def _point(
    case: Case,
    job: TimingJob,
    timing: Timing,
    result: Result,
    bits: int,
    values: dict[str, Any] | None,
) -> MeasuredPoint:
    assert result.warm_call_s is not None
    variant = (
        f"{'vector' if job.vectorizes else 'scalar'}, {job.threads} thread{'s' * (job.threads > 1)}"
    )
    return MeasuredPoint(
        id=f"{case.name}, {variant}",
        rivals=case.rivals,
        params=case.params,
        threads=job.threads,
        vector_bits=bits,
        measured=timing.least,
        median=timing.median,
        predicted=result.warm_call_s,
        error=result.warm_call_s / timing.least - 1,
        spread=timing.spread,
        noisy=timing.spread > NOISY,
        bound=result.bound,
        check="skipped"
        if values is None
        else "match"
        if _agree(values, timing.values)
        else "mismatch",
        samples=timing.samples,
    )


def _agree(simulated: dict[str, Any], real: dict[str, Any]) -> bool:
    def scale(values: Any) -> float:
        return float(np.abs(values[np.isfinite(values)].astype(float)).max(initial=0))

    return all(
        np.allclose(real[name], own, 0, _TOLERANCE * scale(own) * (own.dtype.kind == "f"), True)
        for name, own in simulated.items()
    )
