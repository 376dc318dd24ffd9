"""The decision for each loop: in SIMD lanes or not, and why."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import permutations
from typing import Literal

import numpy as np

from simphi.diagnostics import Diagnostic
from simphi.ir import flow, walk
from simphi.ir.build import FALSE
from simphi.ir.constructs import Parallel, Task
from simphi.ir.failures import assertions
from simphi.ir.nodes import Const, If, Kernel, Loop, Scope, Var, While
from simphi.ir.outline import AnyLoop, Outline, is_parallel
from simphi.machine.schema import Machine
from simphi.vectorize.accesses import Form, Stride, access_forms
from simphi.vectorize.dependences import Dependence, distance, find_dependences
from simphi.vectorize.graph import Graph
from simphi.vectorize.instructions import Instructions, issue_cycles
from simphi.vectorize.prepare import prepare
from simphi.vectorize.races import Conflicts, find_conflicts
from simphi.vectorize.scalars import Scalars, classify_scalars
from simphi.vectorize.vector_loop import VectorLoop

Simd = Literal["auto", "off", 128, 256, 512]
MOST_TESTED_PAIRS = 64  # of accesses, in the test before one loop


@dataclass(frozen=True)
class ParallelLoop:
    scalars: Scalars
    conflicts: Conflicts


@dataclass(eq=False)
class Plan:
    """A kernel as the modelled compiler would build it for one machine."""

    kernel: Kernel
    machine: Machine
    outline: Outline
    live: flow.Liveness
    forms: dict[AnyLoop, dict[int, Form]] = field(default_factory=dict)
    vectors: dict[AnyLoop, VectorLoop] = field(default_factory=dict)
    parallels: dict[AnyLoop, ParallelLoop] = field(default_factory=dict)
    reasons: dict[AnyLoop, str] = field(default_factory=dict)
    diagnostics: list[Diagnostic] = field(default_factory=list)

    def instructions(self, vectors: dict[AnyLoop, VectorLoop]) -> Instructions:
        graph = Graph(self.kernel, self.outline, self.forms, vectors)
        return Instructions(graph, self.outline, self.machine, self._memory_recurrences)

    @cached_property
    def scalar_code(self) -> Instructions:
        return self.instructions({})

    @cached_property
    def vector_code(self) -> Instructions:
        return self.instructions(self.vectors)

    @cached_property
    def _memory_recurrences(self) -> dict[int, tuple[int, int]]:
        """For a load of what an earlier iteration stored: that store, and how much earlier."""
        found = {}
        for loop, forms in self.forms.items():
            own = [f for site, f in forms.items() if self.outline.site[site].loops[-1] is loop]
            for load, store in permutations(own, 2):
                steps = distance(load, store) if store.is_store and not load.is_store else None
                if steps is not None and steps > 0:
                    found[load.access.site] = (store.access.site, steps)
        return found


def make_plan(kernel: Kernel, machine: Machine, simd: Simd) -> Plan:
    kernel = prepare(kernel)
    plan = Plan(kernel, machine, Outline(kernel), flow.Liveness.of(kernel))
    for loop in walk.loops(kernel.body):
        if isinstance(loop, While) or walk.calls(loop.body):
            uncounted = _enclosed(plan, loop) or "its trip count is unknown at its start"
            _leave_scalar(plan, loop, _call_in(loop) or uncounted)
            continue
        forms = access_forms(loop)
        scalars = classify_scalars(loop, plan.live.after[loop])
        plan.forms[loop] = {form.access.site: form for form in forms}
        if is_parallel(loop):
            plan.parallels[loop] = ParallelLoop(scalars, find_conflicts(loop, forms, scalars))
        _decide(plan, loop, forms, scalars, simd)
    if simd == "auto":
        _drop_unprofitable(plan)
    return plan


def _decide(plan: Plan, loop: Loop, forms: list[Form], scalars: Scalars, simd: Simd) -> None:
    if simd == "off":
        plan.reasons[loop] = "simd is off"
        return
    if obstacle := _enclosed(plan, loop) or _structural_obstacle(loop):
        _leave_scalar(plan, loop, obstacle)
        return
    widest = _widest(loop, forms, plan.machine)
    lanes = (plan.machine.vector_bits if simd == "auto" else simd) // (8 * widest)
    lanes = loop.directives.vector_length or lanes
    if loop.directives.safelen is not None:
        lanes = min(lanes, 1 << (loop.directives.safelen.bit_length() - 1))
    if lanes < 2:
        plan.reasons[loop] = "safelen leaves fewer than two lanes"
        return
    dependences = list(find_dependences(loop, forms, lanes))
    proved = [f"proved dependence: {d}" for d in dependences if d.distance is not None]
    proved += [
        f"proved dependence: '{s.target}' (line {s.position.line}) passes from one iteration to "
        "the next, and is no reduction"
        for s in scalars.recurrences
    ]
    trusted = loop.directives.simd or loop.directives.ivdep or loop.directives.safelen is not None
    doubts = [] if trusted else [d for d in dependences if d.distance is None]
    if proved and (loop.directives.simd or loop.directives.safelen is not None):
        message = f"The directive forces {lanes} lanes over a {proved[0]}. Remove the directive."
        _warn(plan, loop, "forced-dependence", message)
    elif refusal := (proved[0] if proved else _assumed(loop, doubts, scalars)):
        plan.reasons[loop] = refusal
        return
    by_site = plan.forms[loop]
    vector = VectorLoop(lanes, widest, by_site, scalars, tuple(doubts), loop.directives.aligned)
    plan.vectors[loop] = vector
    plan.reasons[loop] = _describe(loop, vector)


def _leave_scalar(plan: Plan, loop: AnyLoop, obstacle: str) -> None:
    plan.reasons[loop] = obstacle
    if loop.directives.simd:
        _warn(plan, loop, "directive-ignored", f"The simd directive cannot apply: {obstacle}.")


def _call_in(loop: AnyLoop) -> str | None:
    for call in walk.calls(loop.body):
        what = {Parallel: "a parallel region", Task: "a task"}.get(type(call.callee), "an offload")
        if isinstance(call.callee, str | Var):
            what = f"a call of {str(call.callee).partition('#')[0] or 'a function pointer'}"
        return f"it holds {what}, at line {call.position.line}"
    return None


def _enclosed(plan: Plan, loop: AnyLoop) -> str | None:
    outer = next((o for o in plan.outline.segment[loop].loops if o in plan.vectors), None)
    return f"it runs inside the lanes of the loop at line {outer.position.line}" if outer else None


def _structural_obstacle(loop: Loop) -> str | None:
    if loop.directives.simd is False:
        return "simd=False, or #pragma novector"
    for scope in (s for s in walk.statements(loop.body) if isinstance(s, Scope)):
        if scope.kind in ("atomic", "critical"):
            return f"one thread at a time runs line {scope.position.line}"
        if scope.kind == "call" and not loop.directives.simd:
            return f"the call at line {scope.position.line} is neither inlined nor SIMD-enabled"
    if exits := [*walk.escapes(loop.body), *assertions(loop.body)]:
        return f"it can end early, at line {exits[0].position.line}"
    inner = walk.loops(loop.body)
    if inner and (not loop.directives.simd or any(map(is_parallel, inner))):
        return f"it is an outer loop, around line {inner[0].position.line}"
    return None


def _assumed(loop: Loop, doubts: list[Dependence], scalars: Scalars) -> str | None:
    if scalars.doubtful and not loop.directives.simd:
        update = scalars.doubtful[0]
        return (
            f"assumed dependence: '{update.target}' (line {update.position.line}) is set only on "
            "some paths, so it may pass to the next iteration; set it first in every iteration"
        )
    in_python = not doubts or doubts[0].source.wraps
    fix = f"if it never does, say {'ivdep=True' if in_python else 'restrict or #pragma ivdep'}"
    if untestable := [d for d in doubts if d.absent_if == FALSE]:
        return f"assumed dependence: {untestable[0]}; {fix}"
    if len({d.absent_if for d in doubts}) > MOST_TESTED_PAIRS:
        return f"assumed dependence, among too many to test: {doubts[0]}; {fix}"
    return None


def _widest(loop: Loop, forms: list[Form], machine: Machine) -> int:
    """The bytes of a lane: those of the widest array element or floating-point value."""
    changed = walk.assigned((loop,))
    sizes = [form.size for form in forms if form.stride is not Stride.INVARIANT or form.is_store]
    for statement in walk.statements(loop.body):
        floats = (part for part in walk.expressions(statement) if part.type.is_float)
        sizes += [part.type.size for part in floats if walk.reads(part) & changed]
    return max(max(sizes, default=8), machine.narrowest_lane_bits // 8)


def _describe(loop: Loop, vector: VectorLoop) -> str:
    names = {
        (Stride.INDEXED, False): "gather",
        (Stride.INDEXED, True): "scatter",
        (Stride.CONSTANT, False): "strided load",
        (Stride.CONSTANT, True): "strided store",
        (Stride.REVERSED, False): "reversed load",
        (Stride.REVERSED, True): "reversed store",
    }
    moves = Counter(names.get((form.stride, form.is_store)) for form in vector.forms.values())
    traits = [f"{n} {name}{'s' * (n > 1)}" for name, n in moves.items() if name]
    traits += [f"reduction into '{r.variable}'" for r in vector.scalars.reductions]
    conditions = (s.condition for s in walk.statements(loop.body) if isinstance(s, If))
    varying = walk.assigned((loop,)) | walk.written(loop.body)
    traits += ["masks"] * any(flow.inputs(condition) & varying for condition in conditions)
    traits += ["a run-time test for overlap"] * bool(vector.tested)
    how = "vectorized on its directive" if loop.directives.simd else "vectorized"
    return f"{how}, with {', '.join(traits)}" if traits else how


def _drop_unprofitable(plan: Plan) -> None:
    """Leaves scalar each loop that the machine's costs say would be no faster in lanes."""
    as_vectors = plan.instructions(plan.vectors)
    for loop, vector in list(plan.vectors.items()):
        if not isinstance(loop, Loop) or loop.directives.simd or loop.directives.always:
            continue
        trips = int(loop.trips.value) if isinstance(loop.trips, Const) else 64 * vector.lanes
        scalar = _cycles(plan, plan.scalar_code, loop, trips, branches_taken=0.5)
        in_lanes = _cycles(plan, as_vectors, loop, -(-trips // vector.lanes), branches_taken=1)
        if in_lanes >= scalar:
            del plan.vectors[loop]
            plan.reasons[loop] = (
                f"it would not pay: an estimated speed-up of {scalar / in_lanes:.2f} on "
                f"{vector.lanes} lanes"
            )


def _cycles(plan: Plan, code: Instructions, loop: Loop, runs: int, branches_taken: float) -> float:
    """A compiler's estimate for one entry of a loop, from instructions alone."""
    weights = np.zeros(len(plan.outline.segments))
    weights[plan.outline.segment[loop].number] = 1
    for segment in plan.outline.segments:
        if loop in segment.loops:
            weights[segment.number] = runs * (branches_taken if segment.conditional else 1)
    cycles, _ = issue_cycles(weights @ code.table, plan.machine.core)
    return max(float(cycles), runs * code.chains[loop].cycles)


def _warn(plan: Plan, loop: AnyLoop, id: str, message: str) -> None:
    plan.diagnostics.append(Diagnostic(id, "warning", loop.position, message))
