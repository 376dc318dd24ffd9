"""The timing of a run's calls, however they were run."""

from dataclasses import dataclass, field, replace

from simphi.diagnostics import Diagnostic
from simphi.study.loops import loop_reports
from simphi.study.result import OffloadReport, Result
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

    def applied_to(self, result: Result) -> Result:
        return replace(
            result,
            time_s=float(self.total),
            first_call_s=float(self.first),
            last_call_s=float(self.last),
            warm_call_s=float(self.warm),
            bound=self.bound,
            traffic={name: round(size) for name, size in self.account.traffic.items()},
            offload=self.offload,
            loops=loop_reports(self.account),
        )
