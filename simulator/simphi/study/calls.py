"""The timing of a run's calls, however they were run."""

from dataclasses import dataclass, field

from simphi.diagnostics import Diagnostic
from simphi.study.result import OffloadReport
from simphi.timing.call import Account


@dataclass(frozen=True)
class Calls:
    total: float
    first: float
    last: float
    warm: float
    bound: str  # of a warm call
    account: Account  # of the last call
    offload: OffloadReport = field(default_factory=OffloadReport)
    diagnostics: tuple[Diagnostic, ...] = ()
