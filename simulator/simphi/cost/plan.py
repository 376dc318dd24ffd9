"""Decides for each loop whether it runs in SIMD lanes, and records why.

Loops are tried from the outside in. A loop must have a shape that can be vectorized, and a legal
way to run in lanes. Under `simd: auto` it must also be faster that way by the compiler's estimate.
Execution and timing both follow the resulting `Plan`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import permutations
from typing import Literal

from simphi.cost.estimate import cycles, typical_runs
from simphi.cost.graph import Graph
from simphi.cost.instructions import Instructions
from simphi.diagnostics import Diagnostic
from simphi.ir import flow, walk
from simphi.ir.nodes import Const, Kernel, Loop
from simphi.ir.outline import AnyLoop, Outline, is_parallel
from simphi.ir.program import PRIVATE_COPIES
from simphi.machine.schema import Machine
from simphi.vectorize.analysis.accesses import Form, Stride, access_forms
from simphi.vectorize.analysis.calls import unmatched
from simphi.vectorize.analysis.dependences import distance
from simphi.vectorize.analysis.promises import directive_name
from simphi.vectorize.analysis.races import Conflicts, find_conflicts
from simphi.vectorize.analysis.scalars import Scalars, classify_scalars
from simphi.vectorize.description import describe
from simphi.vectorize.legality import in_lanes
from simphi.vectorize.prepare.passes import prepare
from simphi.vectorize.refusals import Refusal, Remark, check_shape
from simphi.vectorize.vector_loop import VectorLoop

Simd = Literal["auto", "off", 128, 256, 512]


@dataclass(frozen=True)
class ParallelLoop:
    """What execution needs to share a loop among threads: its scalars' parts, and its races."""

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
    remarks: dict[AnyLoop, Remark | None] = field(default_factory=dict)
    diagnostics: list[Diagnostic] = field(default_factory=list)

    def instructions(self, vectors: dict[AnyLoop, VectorLoop]) -> Instructions:
        """The kernel's code if exactly these loops ran in lanes."""
        graph = Graph(self.kernel, self.outline, self.forms, vectors)
        return Instructions(graph, self.outline, self.machine, self._memory_recurrences)

    @cached_property
    def scalar_code(self) -> Instructions:
        """The code with no loop in lanes, which also serves when a test for overlap fails."""
        return self.instructions({})

    @cached_property
    def vector_code(self) -> Instructions:
        """The code with the planned loops in lanes."""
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
    """Cleans a kernel up, and decides about each of its loops. `simd` is the scenario's setting."""
    kernel = prepare(kernel)
    plan = Plan(kernel, machine, Outline(kernel), flow.Liveness.of(kernel))
    for loop in walk.loops(kernel.body):
        try:
            _decide(plan, loop, simd)
        except Refusal as refusal:
            plan.reasons[loop], plan.remarks[loop] = str(refusal), refusal.remark
    if simd == "auto":
        _drop_unprofitable(plan)
    for loop in plan.outline.body if simd != "off" else ():
        plan.diagnostics += _on_directives(plan, loop)
        if plan.remarks[loop] is Remark.OUTER and plan.vectors.keys() & walk.loops(loop.body):
            plan.remarks[loop] = Remark.INNER_VECTORIZED
    return plan


def _decide(plan: Plan, loop: AnyLoop, simd: Simd) -> None:
    if isinstance(loop, Loop) and not walk.calls(loop.body):
        forms = access_forms(loop)
        at_exits = (plan.live.before[way] for way in walk.escapes(loop.body))
        scalars = classify_scalars(loop, plan.live.after[loop].union(*at_exits))
        plan.forms[loop] = {form.access.site: form for form in forms}
        if is_parallel(loop):
            plan.parallels[loop] = ParallelLoop(scalars, find_conflicts(loop, forms, scalars))
        if simd == "off":
            raise Refusal("simd is off")
    if outer := [x for x in plan.outline.segment[loop].loops if x in plan.vectors]:
        raise Refusal(f"it runs inside the lanes of the loop at line {outer[0].position.line}")
    check_shape(loop)
    assert isinstance(loop, Loop) and simd != "off"
    widest = _widest(loop, forms, plan.machine)
    lanes = (plan.machine.vector_bits if simd == "auto" else simd) // (8 * widest)
    lanes = min(lanes, PRIVATE_COPIES) if any(form.is_private for form in forms) else lanes
    lanes = loop.directives.vector_length or lanes
    if loop.directives.safelen is not None:
        lanes = min(lanes, 1 << (loop.directives.safelen.bit_length() - 1))
    if lanes < 2:
        raise Refusal("safelen or vectorlength leaves fewer than two lanes")
    vector = plan.vectors[loop] = in_lanes(
        loop, forms, scalars, lanes, widest, plan.machine.compiler
    )
    plan.forms[loop], plan.reasons[loop] = vector.forms, describe(loop, vector)
    is_qualified = loop.directives.simd or (vector.order and vector.order.serial)
    plan.remarks[loop] = Remark.QUALIFIED if is_qualified else Remark.VECTORIZED


def _on_directives(plan: Plan, loop: AnyLoop) -> Iterator[Diagnostic]:
    """Warnings about a loop's directives that cannot apply, and about those that are false."""
    asked, vector = loop.directives, plan.vectors.get(loop)
    at = asked.position or loop.position
    if isinstance(loop, Loop) and (vector or plan.remarks[loop] is Remark.INEFFICIENT):
        for call, cause in unmatched(loop).items():
            message = f"No vector variant matches this call, so it is made lane by lane: {cause}."
            yield Diagnostic("directive-ignored", "warning", call.position, message)
    if vector is None:
        names = {
            "simd": asked.simd, "safelen": asked.safelen, "ivdep": asked.ivdep,
            "vector": asked.always, "aligned": asked.aligned, "vectorlength": asked.vector_length,
        }  # fmt: skip
        if name := next(filter(names.get, names), None):
            message = f"The {name} directive cannot apply: {plan.reasons[loop]}."
            yield Diagnostic("directive-ignored", "warning", at, message)
        return
    for clause in vector.false_clauses:
        message = f"{clause}. The results are wrong: correct the clause, or remove the directive."
        yield Diagnostic("false-promise", "warning", at, message)
    for cause in vector.overridden[:1]:
        name = directive_name(asked)
        message = f"The {name} directive forces {vector.lanes} lanes over a {cause}. Remove it."
        yield Diagnostic("forced-dependence", "warning", at, message)


def _widest(loop: Loop, forms: list[Form], machine: Machine) -> int:
    """The bytes of a lane: those of the widest array element or floating-point value."""
    changed = walk.assigned((loop,))
    sizes = [form.size for form in forms if form.stride is not Stride.INVARIANT or form.is_store]
    for statement in walk.statements(loop.body):
        floats = (part for part in walk.expressions(statement) if part.type.is_float)
        sizes += [part.type.size for part in floats if walk.reads(part) & changed]
    return max(max(sizes, default=8), machine.narrowest_lane_bits // 8)


def _drop_unprofitable(plan: Plan) -> None:
    """Leaves scalar each loop that the machine's costs say would be no faster in lanes."""
    as_vectors, compiler = plan.instructions(plan.vectors), plan.machine.compiler
    for loop, vector in list(plan.vectors.items()):
        if not isinstance(loop, Loop) or loop.directives.simd or loop.directives.always:
            continue
        if walk.loops(loop.body):  # of a SIMD-enabled function, which is a directive too
            continue
        guess = compiler.estimated_passes * vector.lanes
        trips = int(loop.trips.value) if isinstance(loop.trips, Const) else guess
        outline, core, passes = plan.outline, plan.machine.core, -(-trips // vector.lanes)
        runs = typical_runs(outline, loop, trips, compiler.estimated_branch_share)
        scalar = cycles(outline, core, plan.scalar_code, loop, runs)
        wide = cycles(outline, core, as_vectors, loop, typical_runs(outline, loop, passes, 1))
        if wide >= scalar:
            del plan.vectors[loop]
            speed_up = scalar / wide if wide else 1  # a loop can compile to nothing
            plan.remarks[loop] = Remark.INEFFICIENT
            plan.reasons[loop] = (
                f"it would not pay: an estimated speed-up of {speed_up:.2f} on {vector.lanes} lanes"
            )
