"""The timing of a run's calls, however they were run."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from simphi.diagnostics import Diagnostic
from simphi.ir.types import Type
from simphi.machine.schema import Machine
from simphi.result import assumptions
from simphi.result.loops import loop_reports
from simphi.result.record import Assumption, OffloadReport, Result
from simphi.result.roofs import roofs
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

    def _busy(self, machine: Machine) -> tuple[float, ...]:
        if any(plan.machine.name != machine.name for plan in self.account.tallies):
            return ()
        shares = np.minimum(self.account.cores / (self.account.causes.total() or 1), 1).round(4)
        return (*shares.tolist(), *[0.0] * (machine.cores - len(shares)))

    def _element_size(self) -> int:
        """4 if any floating-point work is in float32, whose roofs are the higher."""
        kinds = (
            node.type
            for plan in self.account.tallies
            for node, kind in plan.scalar_code.kinds.items()
            if node.depth and kind in ("arithmetic", "fma")
        )
        return 4 if Type.F32 in kinds else 8

    def applied_to(self, result: Result, machine: Machine) -> Result:
        result = replace(
            result,
            time_s=float(self.total),
            first_call_s=float(self.first),
            last_call_s=float(self.last),
            warm_call_s=float(self.warm),
            bound=self.bound,
            traffic={name: round(size) for name, size in self.account.traffic.items()},
            offload=self.offload,
            assumptions=tuple(dict.fromkeys(self._assumptions(machine))),
        )
        if self.account.is_brief:
            return result
        return replace(
            result,
            loops=loop_reports(self.account, machine),
            placement=replace(result.placement, busy=self._busy(machine)),
            roofs=roofs(
                machine, result.placement.cores, self._element_size(), bool(self.offload.cards)
            ),
        )
