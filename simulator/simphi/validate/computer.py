"""Times that were measured on this computer, each beside the prediction for it."""

from dataclasses import dataclass
from itertools import combinations
from statistics import median
from typing import Any, Literal

from simphi.calibrate.processes import Timing
from simphi.result.plain import FORMAT_VERSION, plain
from simphi.result.record import Result
from simphi.validate.cases import Case

NOISY = 0.15  # the spread from which a point says little
_MOVED = 0.03  # of the clock


@dataclass(frozen=True)
class MeasuredPoint:
    """One variant of a case, measured and predicted.

    Times are the seconds of a kernel's call or a program's run, and `measured` is the least.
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
    samples: list[list[float]]  # of each process, or of each round of a program's runs


def measured_point(
    case: Case,
    variant: str,
    threads: int,
    bits: int,
    timing: Timing,
    result: Result,
    agrees: bool | None,
) -> MeasuredPoint:
    """`agrees` is None if the real values could not be compared with the simulated."""
    predicted = result.time_s if result.is_program else result.warm_call_s
    assert predicted is not None
    return MeasuredPoint(
        id=f"{case.name}, {variant}, {threads} thread{'s' * (threads > 1)}",
        rivals=case.rivals,
        params=case.params,
        threads=threads,
        vector_bits=bits,
        measured=timing.least,
        median=timing.median,
        predicted=predicted,
        error=predicted / timing.least - 1,
        spread=timing.spread,
        noisy=timing.spread > NOISY,
        bound=result.bound,
        check="skipped" if agrees is None else "match" if agrees else "mismatch",
        samples=timing.samples,
    )


@dataclass(frozen=True)
class ClockCheck:
    """The clock in the machine's file, and as it was measured beside the points, in Hz."""

    calibrated: float
    measured: float

    @property
    def has_moved(self) -> bool:
        return abs(self.measured / self.calibrated - 1) > _MOVED


@dataclass(frozen=True)
class ComputerValidation:
    """All the points that were measured on one computer with one compiler."""

    machine: str
    points: list[MeasuredPoint]
    compiler: Literal["numba", "gcc"] = "numba"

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
            "compiler": self.compiler,
            "median_error": self.median_error,
            "pairs": len(self.rankings),
            "pairs_ranked_rightly": sum(self.rankings),
            "points": points,
        }
