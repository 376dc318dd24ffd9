"""A kernel that runs on the device itself, with no host and no link."""

from simphi.execute.kernel.check import Outputs
from simphi.execute.kernel.compiled_code import Program
from simphi.execute.kernel.compiler import Compiled
from simphi.execute.kernel.value_call import ValueCall
from simphi.ir.outline import is_parallel
from simphi.offload.teams import Teams
from simphi.result.calls import Calls
from simphi.runs.problem import Problem


class NativeRun:
    def __init__(self, problem: Problem, compiled: Compiled, teams: Teams, brief: bool) -> None:
        self._problem, self._compiled, self._brief = problem, compiled, brief
        elsewhere = problem.placed(compiled, "ddr") * (teams.memory in (None, "mcdram"))
        has_ddr = teams.team(0).memory.room_in("ddr")
        self.team = teams.team(problem.size(compiled) - elsewhere * bool(has_ddr))
        self.cut = self.team.cut

    def time(self, repeat: int) -> Calls:
        """The first call starts the threads and finds the caches cold. All later ones are alike."""
        model, team = self._problem.model(self._compiled), self.team
        (cold, cold_account), (warm, warm_account) = model.cold_and_warm(team, self._brief)
        forks = any(is_parallel(region.loop) for region in model.counts.regions)
        first = cold + forks * (len(team.cores) - 1) * team.machine.openmp.thread_start
        return Calls(
            total=first + (repeat - 1) * warm,
            first=first,
            last=warm if repeat > 1 else first,
            warm=warm,
            bound=warm_account.bound,
            account=warm_account if repeat > 1 else cold_account,
        )

    def execute(self, program: Program) -> Outputs:
        arguments = self._problem.arguments(self._compiled)
        call = ValueCall(program, arguments, self.team.cut)
        call.run()
        return Outputs(arguments, call.result, call.diagnostics())
