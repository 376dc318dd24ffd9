"""The timing of a run's calls, however they were run."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from simphi.diagnostics import Diagnostic
from simphi.machine.schema import Machine
from simphi.study import assumptions
from simphi.study.loops import loop_reports
from simphi.study.result import Assumption, OffloadReport, Result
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
    host_account: Account | None = None  # if the host has worked beside a card

    def _assumptions(self, machine: Machine) -> Iterator[Assumption]:
        seconds = self.last - (self.offload.split.startup_s if self.offload.split else 0)
        seconds = seconds if self.offload.split else self.account.causes.total()
        yield from assumptions.of_offload(self.offload.split, machine, seconds)
        for account in filter(None, (self.account, self.host_account)):
            for own in {plan.machine.name: plan.machine for plan in account.tallies}.values():
                prefix = "" if own.name == machine.name else "host."
                yield from assumptions.of_work(account, own, seconds, prefix)

    def applied_to(self, result: Result, machine: Machine) -> Result:
        return replace(
            result,
            time_s=float(self.total),
            first_call_s=float(self.first),
            last_call_s=float(self.last),
            warm_call_s=float(self.warm),
            bound=self.bound,
            traffic={name: round(size) for name, size in self.account.traffic.items()},
            offload=self.offload,
            assumptions=tuple(dict.fromkeys(self._assumptions(machine))),
            loops=loop_reports(self.account),
        )
