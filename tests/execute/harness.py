"""Counts and values of a kernel, without timing it or asking numba."""

import inspect
from dataclasses import replace
from functools import cache
from pathlib import Path

from simphi.diagnostics import Position
from simphi.execute.kernel.check import Outputs
from simphi.execute.kernel.compiler import Compiler
from simphi.execute.kernel.value_call import ValueCall
from simphi.execute.memory.binding import bind
from simphi.machine.loading import load_machine

HERE = Position(__file__)


@cache
def machine():
    return load_machine("knl-7250", HERE, Path())


class Run:
    """Each method starts from a fresh copy of the arguments."""

    def __init__(self, function, *values, simd=512):
        self._values = dict(zip(inspect.signature(function).parameters, values, strict=True))
        self.compiled = Compiler().compile(function, self.arguments(), machine(), simd)
        self.plan = self.compiled.plan

    def arguments(self):
        return bind(self._values, HERE)

    def execute(self, program=None, chunk=41):
        """Parallel loops run in chunks of this many iterations."""
        arguments, program = self.arguments(), program or self.compiled.values
        call = ValueCall(program, arguments, lambda _, trips: [(chunk, -(-trips // chunk))])
        call.run()
        return Outputs(arguments, call.result, call.diagnostics())

    def counts(self):
        return self.compiled.count(self.arguments())

    def executed_counts(self):
        """The counts from running every iteration, even where the bounds would tell."""
        compiled = replace(self.compiled, _codes={})
        regions = compiled.steering.regions
        for loop, facts in regions.items():
            regions[loop] = replace(facts, regular=False, repeats=False)
        return compiled.count(self.arguments())
