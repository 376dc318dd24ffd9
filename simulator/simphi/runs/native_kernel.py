"""Runs and times a kernel on the device itself, with no host and no link."""

from simphi.execute.kernel.check import Outputs
from simphi.execute.kernel.compiled_code import KernelCode
from simphi.execute.kernel.compiler import Compiled
from simphi.execute.kernel.value_call import ValueCall
from simphi.ir.outline import is_parallel
from simphi.offload.teams import Teams
from simphi.result.builder import Side, Timed, Times
from simphi.runs.problem import Problem


class NativeRun:
    """It can be timed, and it can be executed for its values."""

    def __init__(self, problem: Problem, compiled: Compiled, teams: Teams, brief: bool) -> None:
        self._problem, self._compiled, self.teams, self._brief = problem, compiled, teams, brief
        elsewhere = problem.placed(compiled, "ddr") * (teams.memory in (None, "mcdram"))
        has_ddr = teams.team(0).memory.room_in("ddr")
        self.team = teams.team(problem.size(compiled) - elsewhere * bool(has_ddr))
        self.cut = self.team.cut

    def time(self, repeat: int) -> Timed:
        """The first call starts the threads and finds the caches cold. All later ones are alike."""
        counted, team = self._problem.counted(self._compiled), self.team
        cold, warm, traffic, account, diagnostics = counted.alone(team, self._brief)
        forks = any(is_parallel(region.loop) for region in counted.counts.regions)
        others, openmp = len(team.cores) - 1, team.machine.openmp
        first = cold + forks * (others * openmp.thread_start + bool(others) * openmp.runtime_start)
        return Timed(
            Times(first + (repeat - 1) * warm, first, warm if repeat > 1 else first, warm),
            self._problem.amounts(self._compiled),
            Side(account, self.teams),
            diagnostics=diagnostics,
            first_traffic=traffic,
        )

    def execute(self, program: KernelCode) -> Outputs:
        arguments = self._problem.arguments(self._compiled)
        call = ValueCall(program, arguments, self.team.cut)
        call.run()
        return Outputs(arguments, call.result, call.diagnostics())
