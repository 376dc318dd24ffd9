"""Simulates a change for its gain, and runs it to see that the results stay the same.

An attempt counts only if it brings no new error or broken promise. One that could change the
results is run with values: a Python workload at a size that numba can check, and a C program in
full, with the checksums of its memory compared.

A simulation that goes over the allowance of work (see `effort`) is stopped, and its fix is listed
as unfinished. One change can make a program far slower to simulate, so each has a limit of its own.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from simphi import effort
from simphi.advice.fix import Attempt, Fix, Subject
from simphi.advice.rewriting import rewritten
from simphi.advice.survey.records import Recommendation
from simphi.diagnostics import InputError
from simphi.execute.program.heap import Digest
from simphi.result.record import Result
from simphi.runs.edit import Edit, NotApplicable
from simphi.runs.evidence import Evidence
from simphi.runs.simulator import Simulator
from simphi.scenario.scenario import Scenario
from simphi.scenario.settings import OffloadSettings
from simphi.scenario.workload import Workload

# In runs of the scenario, each with its process's start. `simphi advise` is to cost at most ten,
# of which the survey takes up to two, and the estimates of work are rough.
_ALLOWANCE, _ONE_SIMULATION = 6, 2.5
_LEAST_GAIN = {"code": 1.05, "settings": 1.1}  # a setting's last few per cent are within the error
_SIMPLER = 1.02  # an attempt has to beat the one before it by this
_ROUNDING = 1e-3  # of an array's largest value
_QUICK_BUDGET = 10**6  # operations of a C loop, in a run that is only for its time
_SHRINKINGS = 8
_SIGNS_OF_A_LIE = (
    "false-promise",
    "forced-dependence",
    "undefined-returned",
    "result-not-returned",
)
_UNCHECKED = " It is too large to check by running it: see that the results stay the same."


def changed(scenario: Scenario, settings: Mapping[str, Any]) -> Scenario:
    """The scenario with some settings replaced. A dotted key is one of the `offload:` block."""
    update = {key: value for key, value in settings.items() if "." not in key}
    if offload := {key.partition(".")[2]: x for key, x in settings.items() if "." in key}:
        update["offload"] = (
            scenario.settings.offload or OffloadSettings.model_validate({})
        ).model_copy(update=offload)
    return replace(scenario, settings=scenario.settings.model_copy(update=update))


class _Unedited(Edit):
    """Marks a run as a trial, so that the files which its program writes are not saved."""


class _KeptInputs(Workload):
    """A kernel whose `inputs` is called once for each size. No run changes what it returns."""

    @cached_property
    def _kept(self) -> dict[str, dict[str, Any]]:
        return {}

    def arguments(self, params: Mapping[str, Any]) -> dict[str, Any]:
        if (key := repr(sorted(params.items()))) not in self._kept:
            self._kept[key] = super().arguments(params)
        return self._kept[key]


def with_kept_inputs(scenario: Scenario) -> Scenario:
    """The scenario for many trials, which then do not wait for the user's `inputs` again."""
    workload = scenario.workload
    if not isinstance(workload, Workload) or workload.is_program:
        return scenario
    parts = {field.name: getattr(workload, field.name) for field in fields(workload)}
    return replace(scenario, workload=_KeptInputs(**parts))


class Trials:
    """Tries the fixes that are proposed for one subject, whose own run took `spent` effort."""

    def __init__(self, subject: Subject, spent: float) -> None:
        self._subject, self._one_run = subject, effort.PROCESS + spent
        self._left = _ALLOWANCE * self._one_run
        self._unedited: Simulator | None = None  # serves all changes of settings
        self._is_long = False  # a trial has outgrown the draft of its code
        self.unfinished: list[Fix] = []

    def _simulated(self, scenario: Scenario, simulator: Simulator) -> Result:
        is_drafted = not simulator.has_long_program
        if self._is_long:
            simulator.expect_long_program()
        with effort.limited(min(self._left, _ONE_SIMULATION * self._one_run)) as meter:
            try:
                effort.spend(effort.SIMULATION)
                return simulator.run(scenario)
            except effort.OverLimit:
                if simulator is self._unedited:  # what it keeps may be half made
                    self._unedited = None
                raise
            finally:
                self._left -= meter.spent
                self._is_long |= is_drafted and simulator.has_long_program

    def _run(
        self, scenario: Scenario, attempt: Attempt, evidence: Evidence | None = None
    ) -> Result | None:
        """The result with the attempt made. None if that is impossible, or brings a fault."""
        if attempt.edit or evidence:
            simulator = Simulator(evidence, attempt.edit)
        else:
            simulator = self._unedited = self._unedited or Simulator(None, _Unedited())
        try:
            result = self._simulated(changed(scenario, attempt.settings), simulator)
        except (InputError, NotApplicable):
            return None
        known = {found.id for found in self._subject.result.diagnostics}
        faults = (x for x in result.diagnostics if x.severity == "error" or x.id in _SIGNS_OF_A_LIE)
        return None if any(fault.id not in known for fault in faults) else result

    @cached_property
    def _quick(self) -> Scenario:
        """The scenario, changed so that it gives the same time with less work."""
        unchecked = changed(self._subject.scenario, {"check": False})
        if (
            self._subject.result.is_program
        ):  # it is taped, as for a sweep, and re-timed if it can be
            unchecked = replace(unchecked, swept=("memory",))
        if self._subject.is_c:
            quick = changed(unchecked, {"loop_budget": _QUICK_BUDGET})
            with suppress(effort.OverLimit):
                result, wanted = self._run(quick, Attempt("")), self._subject.result.warm_call_s
                if result and wanted and abs((result.warm_call_s or 0) / wanted - 1) < 0.005:
                    return quick
        return unchecked

    def recommend(self, fix: Fix) -> Recommendation | None:
        """The fix's best attempt, if it gains enough and is not seen to change the results."""

        def advice(message: str, gain: float | None) -> Recommendation:
            file, line = fix.position.file, fix.position.line
            return Recommendation(fix.id, file, line, message, gain)

        before, best, gain = self._subject.result.warm_call_s or 0, None, 0.0
        try:
            for attempt in fix.attempts:
                result = self._run(self._quick, attempt)
                if result and result.warm_call_s and before / result.warm_call_s > _SIMPLER * gain:
                    best, gain = attempt, before / result.warm_call_s
                if result and fix.has_spellings:
                    break
        except effort.OverLimit:
            self.unfinished.append(fix)
        if best is None:
            is_worth = fix.unsimulated and (fix.gain is None or fix.gain >= _LEAST_GAIN["settings"])
            return advice(fix.unsimulated or "", fix.gain) if is_worth else None
        if gain < _LEAST_GAIN["code" if best.edit else "settings"]:
            return None
        try:
            holds = fix.risk == "none" or self._holds(best, fix.risk == "rounding")
        except effort.OverLimit:
            self.unfinished.append(fix)
            return None
        if holds is False:
            return None
        return replace(
            advice(best.message + _UNCHECKED * (holds is None), gain),
            settings=dict(best.settings),
            sources=rewritten(best.edit, self._subject.scenario.workload) if best.edit else {},
        )

    def _holds(self, attempt: Attempt, rounds: bool) -> bool | None:
        """Whether the results stay the same. None: that cannot be told."""
        subject = self._subject
        if subject.is_c:
            evidence = Evidence(is_surveyed=False)
            result = self._run(subject.scenario, attempt, evidence)
            if result is None or not result.ok:
                return False
            return _same_arrays(subject.evidence.digests, evidence.digests, rounds)
        if (small := self._checkable) is None:
            return None
        scenario, before = small
        after = self._run(scenario, attempt)
        if after is None or after.check.status == "skipped":
            return None if after else False
        if before.is_program:
            return (after.ok or rounds) and _close(before.value, after.value, rounds)
        pairs = [
            (before.value, after.value),
            *((x, after.arrays[n]) for n, x in before.arrays.items()),
        ]
        return after.ok or (rounds and all(_close(*pair, rounds) for pair in pairs))

    @cached_property
    def _checkable(self) -> tuple[Scenario, Result] | None:
        """The scenario at a size that can be checked, with its result."""
        scenario = self._subject.scenario
        if scenario.settings.check is True and self._subject.result.check.status == "match":
            return scenario, self._subject.result
        smaller = scenario.settings.check if isinstance(scenario.settings.check, dict) else {}
        params = scenario.settings.params | smaller
        for _ in range(_SHRINKINGS):
            small = changed(scenario, {"params": params, "check": True})
            sizes = {
                k: x for k, x in (scenario.workload.defaults | params).items() if type(x) is int
            }
            if not (sizes and self._is_slow_to_check(small)):
                result = self._run(small, Attempt(""))
                if result is None or result.check.status == "match":
                    return (small, result) if result else None
            if not sizes:
                break
            largest = max(sizes, key=sizes.__getitem__)
            params = params | {largest: sizes[largest] // 4}
        return None

    def _is_slow_to_check(self, scenario: Scenario) -> bool:
        """Whether a kernel's values would take much of the allowance. Its counts cost little."""
        if self._subject.result.is_program:
            return False
        counted = self._run(changed(scenario, {"check": False}), Attempt(""))
        flops, size = (counted.flops or 0, counted.bytes or 0) if counted else (0, 0)
        return flops * effort.KERNEL_OPERATION + size * effort.BYTE > self._one_run / 2


def _close(before: Any, after: Any, rounds: bool) -> bool:
    if isinstance(before, tuple | list):
        return all(_close(*pair, rounds) for pair in zip(before, after, strict=True))
    before = np.asarray(before)
    if before.dtype.names:
        return all(_close(before[name], after[name], rounds) for name in before.dtype.names)
    if before.dtype.kind != "f":
        return before.dtype.kind in "OU" or bool(np.array_equal(before, after))
    largest = np.abs(before[np.isfinite(before)]).max(initial=0)
    return bool(np.allclose(before, after, 0, _ROUNDING * largest * rounds, equal_nan=True))


def _same_arrays(
    before: Mapping[Any, list[Digest]], after: Mapping[Any, list[Digest]], rounds: bool
) -> bool | None:
    """C's memory has no types, so rounding is allowed for as floats of either width."""
    pairs = [
        pair for key, own in before.items() for pair in zip(own, after.get(key, ()), strict=False)
    ]
    for old, new in pairs:
        if old.checksum != new.checksum and not (old.is_unknown or new.is_unknown):
            if not rounds or old.beginning is None or new.beginning is None:
                return False
            whole = len(old.beginning) // 8 * 8
            views = (
                (old.beginning[:whole].view(t), new.beginning[:whole].view(t)) for t in ("f4", "f8")
            )
            with np.errstate(all="ignore"):
                if not any(_close(*pair, rounds) for pair in views):
                    return False
    return None if any(old.is_unknown or new.is_unknown for old, new in pairs) else True
