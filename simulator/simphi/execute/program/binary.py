"""Compiles a program for one machine, each function when it is first called.

A function is optimized, given its vector plan and turned into machine code. Its address then goes
into the table through which generated code makes its calls.

Most of a short run's time would go into LLVM. So a run begins with a *draft*: code that is not
optimized, and lacks what only long or faulty runs need, such as unknown values. If it outgrows
that, it starts again with the full code. Both give the same result.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from simphi.cost.plan import Plan, Simd, make_plan
from simphi.diagnostics import refusal
from simphi.execute.program.catalog import Catalog, CompiledFunction
from simphi.execute.program.function import NATIVE_SERVICES, FunctionCode, compile_unit
from simphi.execute.program.intrinsics import IntrinsicEmitter
from simphi.execute.program.lockstep import Lockstep, Locksteps
from simphi.execute.program.lockstep_code import LockstepCode
from simphi.execute.program.protocol import MOST_TALLIES
from simphi.execute.program.reach import CallReach
from simphi.execute.recording import Recordings
from simphi.ir import walk
from simphi.ir.nodes import Call, Kernel
from simphi.ir.outline import is_parallel
from simphi.ir.program import LIBRARY_FILE, Function, Image, Program
from simphi.machine.schema import Machine
from simphi.optimize.function import optimized
from simphi.optimize.inlining import Inliner
from simphi.vectorize.vector_loop import VectorLoop


class CompileTarget(NamedTuple):
    """A machine with its own compiler, which has built the library, and with the program's."""

    own: Machine
    built: Machine
    by_file: tuple[tuple[str, Machine], ...] = ()  # for those with options of their own


class Binary:
    """The functions of one image that have been compiled so far, for the host or for the cards."""

    def __init__(
        self,
        image: Image,
        catalog: Catalog,
        target: CompileTarget,
        simd: Simd,
        real: "Binary | None",
        edit: Callable[[Kernel], Kernel],
    ) -> None:
        """A reference has the functions of the `real` one, without their lanes."""
        self._edit = edit
        self.image, self._catalog, self._target, self._simd = image, catalog, target, simd
        self._real, self._by_file = real, dict(target.by_file)
        self._inliner = cache(lambda machine: Inliner(image, machine.compiler))
        self.code = np.zeros(len(catalog.symbols), np.int64)
        self.units: dict[str, CompiledFunction] = {}
        self.recordings: Recordings | None = None  # set it before anything is compiled
        self.reach, self.planned = CallReach(image), cache(self._planned)
        self.is_one_loop = cache(self._is_one_loop)
        self._locksteps: Locksteps = (
            real._locksteps if real else Locksteps(self.planned, self.reach)
        )
        catalog.logs_accesses |= bool(self.reach.team_bodies) or self.reach.offloads("main")

    def _planned(self, symbol: str) -> tuple[Function, Plan]:
        built = self._by_file.get(self.image.functions[symbol].unit, self._target.built)
        function = optimized(self._inliner(built), symbol)
        kernel = Kernel(symbol, {}, function.body, function.result, function.position)
        machine = self._target.own if function.unit == LIBRARY_FILE else built
        return function, make_plan(self._edit(kernel), machine, self._simd)

    def unit(self, symbol: str) -> CompiledFunction:
        if symbol not in self.units:
            function, plan = (self._real or self).planned(symbol)
            plan, catalog = _without_lanes(plan) if self._real else plan, self._catalog
            unit = CompiledFunction(function, plan, catalog.tallies)
            if unit.tallies.stop > MOST_TALLIES:
                raise refusal(
                    "source-limit", function.position, "The program has too many branches."
                )
            catalog.units.append(unit)
            catalog.code.add(unit.plan)
            compile_unit(unit, catalog, partial(self._code, unit, self.lockstep(symbol)))
            self.units[symbol], self.code[catalog.symbols[symbol]] = unit, unit.address
        return self.units[symbol]

    def _code(
        self, unit: CompiledFunction, lockstep: Lockstep | None, emitter: IntrinsicEmitter
    ) -> FunctionCode:
        kind = LockstepCode if lockstep else FunctionCode
        code = kind(unit, self._catalog, emitter, bool(self._real), self.image, self.reach)
        if isinstance(code, LockstepCode) and lockstep:
            code.lockstep = lockstep
        if self.recordings is not None:
            code.record(self.recordings[unit.plan])
        return code

    def lockstep(self, symbol: str) -> Lockstep | None:
        """How one thread can run this function for its team, or None if it cannot.

        A team's body that is just one loop also gives None, since it needs no pieces.
        """
        is_plain = symbol in self.reach.team_bodies and self.is_one_loop(symbol)
        return (
            None if is_plain or self.reach.has_thread_locals(symbol) else self._locksteps.of(symbol)
        )

    def heat(self, unit: CompiledFunction) -> None:
        """Optimizes a function in which the run has spent a while, if that was put off."""
        if unit.postponed:
            self._catalog.load(unit, unit.postponed, optimizes=True)
            unit.postponed, self.code[self._catalog.symbols[unit.function.symbol]] = (
                "",
                unit.address,
            )

    def _is_one_loop(self, symbol: str) -> bool:
        """Whether the threads of a team can run this one after another, all with the same state."""
        plan = (self._real or self).planned(symbol)[1]
        outer = [loop for loop in plan.outline.body if not plan.outline.segment[loop].loops]
        is_simple = all(call.callee in NATIVE_SERVICES for call in walk.calls(plan.kernel.body))
        shared = all(is_parallel(loop) and loop in plan.outline.regions for loop in outer)
        return is_simple and shared and len(outer) <= 1


def _without_lanes(plan: Plan) -> Plan:
    """Only loops whose lanes change how a sum is rounded keep them, to run them one by one."""
    kept = {
        loop: vector
        for loop, vector in plan.vectors.items()
        if _follows_scalars(vector) and any(x.rounds for x in vector.scalars.reductions)
    }
    return replace(plan, vectors=kept)


def _follows_scalars(vector: VectorLoop) -> bool:
    """Whether each lane finds in them what the serial order would have left."""
    followed = {*vector.passed, *(carry.variable for carry in vector.lookahead.carries)}
    carried = {u.target for u in (*vector.scalars.recurrences, *vector.scalars.doubtful)}
    return carried <= followed and not vector.false_clauses


class Build:
    """A program's binaries, for a host and its cards or for a machine by itself."""

    def __init__(
        self,
        program: Program,
        host: CompileTarget,
        card: CompileTarget | None,
        simd: Simd,
        real: "Build | None",
        edit: Callable[[Kernel], Kernel],
        is_draft: bool,
    ) -> None:
        images = [image for image in (program.host, program.card) if image]
        symbols = dict.fromkeys(s for image in images for s in (*image.functions, *image.globals))
        self.catalog = catalog = Catalog({x: k for k, x in enumerate(symbols)}, not real, is_draft)
        catalog.calls.append(Call("main", (), None, program.host.functions["main"].position))
        self.host: Binary = Binary(
            program.host, catalog, host, simd, real.host if real else None, edit
        )
        self.card: Binary | None = (
            Binary(program.card, catalog, card, simd, real.card if real else None, edit)
            if card and program.card
            else None
        )
