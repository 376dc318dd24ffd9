"""Runs a kernel to fill in a survey's recording, computing only what steers it.

An outer loop whose iterations may be left out is run in buckets, spread evenly over its range,
until the budget is spent. Any other region runs in the chunks that its threads would get.
"""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from simphi.diagnostics import InputError, ProgramError
from simphi.execute import budget
from simphi.execute.kernel.call import Batch
from simphi.execute.kernel.compiled_code import KernelCode, compile_plan
from simphi.execute.kernel.compiler import Compiled
from simphi.execute.kernel.counter import Counter
from simphi.execute.kernel.value_call import Cut
from simphi.execute.memory.allocation import Arguments
from simphi.execute.recording import Recordings
from simphi.ir import walk
from simphi.ir.outline import AnyLoop, is_parallel
from simphi.trace.sampling import spread_evenly

_BUCKETS = 1 << 12  # of an outer loop's iterations


class Surveyor:
    """Records calls of kernels, which all share one budget.

    Once that is spent, a region that may be sampled runs only if it has not run yet.
    """

    def __init__(self, recordings: Recordings) -> None:
        self.recordings = recordings
        self.operations = 0
        self.visited: set[AnyLoop] = set()
        self._programs: dict[Compiled, KernelCode] = {}

    def record(self, compiled: Compiled, arguments: Arguments, cut: Cut) -> None:
        """Runs one call, and adds what its loops do to the plan's recording."""
        if compiled not in self._programs:
            recording = self.recordings[compiled.plan]
            self._programs[compiled] = compile_plan(compiled.plan, compiled.steering, recording)
        call = _SurveyCall(self, self._programs[compiled], compiled, arguments, cut)
        with suppress(InputError, ProgramError):  # too long, or a fault that the run reports
            call.count()
        self.operations += call.operations


class _SurveyCall(Counter):
    def __init__(
        self,
        surveyor: Surveyor,
        program: KernelCode,
        compiled: Compiled,
        arguments: Arguments,
        cut: Cut,
    ) -> None:
        super().__init__(program, compiled.steering, arguments)
        self._surveyor, self._cut = surveyor, cut
        self._row = np.zeros_like(self._frame_row)

    def batches(self, region: AnyLoop, trips: int) -> Iterator[Batch]:
        facts, row = self._steering.regions[region], self._row.ctypes.data
        may_skip, start = facts.regular or facts.may_sample, self.operations
        allowance = budget.SAMPLE_OPERATIONS - self._surveyor.operations - start
        if region not in self._surveyor.visited:
            allowance = max(allowance, budget.SAMPLE_OPERATIONS // 10)
        self._surveyor.visited.add(region)
        if may_skip and walk.loops(region.body) and region not in self.plan.vectors:
            size = max(-(-trips // _BUCKETS), 1)
            order = dict.fromkeys([0, *spread_evenly(-(-trips // size))] if trips else [])
            batches = [Batch(bucket * size, size, 1, row) for bucket in order]
        else:
            batches, first = [], 0
            for size, count in self._cut(region, trips) if is_parallel(region) else [(trips, 1)]:
                batches += [Batch(first, size, count, row)] * bool(size and count)
                first += size * count
        for batch in batches:
            if may_skip and self.operations - start > allowance:
                return
            yield batch
