"""A scenario's way through the layers: compile, count, place, time and check."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from simphi.diagnostics import Diagnostic, ProgramError
from simphi.execute import budget, summary
from simphi.execute.binding import bind, plain
from simphi.execute.check import Outputs, compare_with_numba
from simphi.execute.codegen.program import Program
from simphi.execute.compiler import Compiled, Compiler
from simphi.execute.memory import Arguments, allocations
from simphi.execute.values import ValueCall
from simphi.machine.placement import Placement, place
from simphi.machine.schedule import Schedule
from simphi.study.calls import Calls
from simphi.study.loops import loop_reports
from simphi.study.native import time_native
from simphi.study.result import Check, Result, ThreadPlacement
from simphi.study.scenario import Scenario
from simphi.timing.call import CallModel
from simphi.timing.memory import memory_system
from simphi.timing.team import Team
from simphi.units import format_bytes
from simphi.vectorize.instructions import Column


class Simulator:
    def __init__(self) -> None:
        self._compiler = Compiler()

    def run(self, scenario: Scenario) -> Result:
        s, machine = scenario.settings, scenario.machine
        values = scenario.workload.arguments(s.params)
        pos = scenario.workload.position
        compiled = self._compiler.compile(scenario.workload.function, bind(values, pos), machine, s.simd)
        def fresh(): return compiled.with_constants(bind(values, pos))
        placement = place(machine, threads=s.threads, affinity=s.affinity, env=s.env, offload=False, position=scenario.position)
        size = sum(a.size for a in allocations(fresh()))
        team = Team(machine, memory_system(machine, s.memory, size, scenario.position("memory")), placement.cores, Schedule.parse(s.schedule or "static", pos), s.streaming_stores)
        counts = compiled.count(fresh())
        calls = time_native(CallModel(compiled.plan, counts), team, s.repeat)
        def run(program):
            arguments = fresh()
            call = ValueCall(program, arguments, team.cut); call.run()
            return Outputs(arguments, call.result, call.diagnostics())
        check = Check("skipped", "off"); d = []
        if s.check:
            found = run(compiled.values); d = found.diagnostics
            c = compare_with_numba(compiled, found, fresh(), run)
            check = Check("match" if c.matches else "mismatch", c.detail, {}, c.elements, c.max_error)
        return Result(scenario.workload.name, machine.name, team.memory.mode, s.repeat, calls.total, calls.first, calls.last, calls.warm,
            summary.total(compiled.plan, counts.total, Column.FLOPS), summary.total(compiled.plan, counts.total, Column.BYTES), calls.bound, counts.source,
            ThreadPlacement(placement.cores, placement.affinity, "static", machine.cores), check, dict(calls.account.traffic), loops=loop_reports(calls.account), diagnostics=(*d, *summary.proved_races(compiled.plan, counts)))
