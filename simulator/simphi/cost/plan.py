"""Decides for each loop whether it runs in SIMD lanes, and records why.

Loops are tried from the outside in. A loop must have a shape that can be vectorized, and a legal
way to run in lanes. Under `simd: auto` it must also be faster that way by the compiler's estimate.
Execution and timing both follow the resulting `Plan`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import permutations
from typing import Literal

from simphi.cost.estimate import cycles, typical_runs
from simphi.cost.graph import Graph
from simphi.cost.instructions import Instructions
from simphi.diagnostics import Diagnostic
from simphi.ir import flow, walk
from simphi.ir.nodes import Const, Expr, Kernel, Loop, Scope
from simphi.ir.outline import AnyLoop, Outline, is_parallel
from simphi.ir.program import PRIVATE_COPIES
from simphi.machine.schema import Machine
from simphi.vectorize.analysis.accesses import Form, Stride, access_forms
from simphi.vectorize.analysis.alignment import aligned_pointers, is_aligned
from simphi.vectorize.analysis.calls import unmatched
from simphi.vectorize.analysis.dependences import Dependence, distance
from simphi.vectorize.analysis.nests import (
    can_be_tiled,
    carried_dependences,
    inner_loop,
    is_better_inside,
)
from simphi.vectorize.analysis.promises import directive_name
from simphi.vectorize.analysis.races import Conflicts, find_conflicts
from simphi.vectorize.analysis.scalars import Scalars, classify_scalars
from simphi.vectorize.description import describe
from simphi.vectorize.habits import check_habits, check_switched_on
from simphi.vectorize.legality import in_lanes
from simphi.vectorize.prepare.passes import prepare
from simphi.vectorize.refusals import Refusal, Remark, check_shape
from simphi.vectorize.vector_loop import VectorLoop
from simphi.vectorize.written import WrittenVector, written_vector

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
    written: dict[AnyLoop, WrittenVector] = field(default_factory=dict)  # the loops in intrinsics
    parallels: dict[AnyLoop, ParallelLoop] = field(default_factory=dict)
    reasons: dict[AnyLoop, str] = field(default_factory=dict)
    remarks: dict[AnyLoop, Remark | None] = field(default_factory=dict)
    tiled: set[AnyLoop] = field(default_factory=set)  # the loops of the nests that run in tiles
    chosen: set[AnyLoop] = field(default_factory=set)  # in lanes only because that seemed to pay
    packs_statements: bool = False
    diagnostics: list[Diagnostic] = field(default_factory=list)
    _code: dict[frozenset[AnyLoop], Instructions] = field(default_factory=dict, init=False)

    def instructions(self, vectors: dict[AnyLoop, VectorLoop]) -> Instructions:
        """The kernel's code if exactly these loops ran in lanes."""
        if (key := frozenset(vectors)) not in self._code:
            machine, outline, recurrences = self.machine, self.outline, self._memory_recurrences
            graph = Graph(self.kernel, outline, self.forms, {**vectors}, machine.compiler.optimizes)
            self._code[key] = Instructions(
                graph, outline, machine, recurrences, self.packs_statements
            )
        return self._code[key]

    @cached_property
    def scalar_code(self) -> Instructions:
        """The code with no loop in lanes, which also serves when a test for overlap fails."""
        return self.instructions({})

    @cached_property
    def vector_code(self) -> Instructions:
        """The code with the planned loops in lanes."""
        return self.instructions(self.vectors)

    @cached_property
    def aligned(self) -> set[Expr]:
        """The pointers whose alignment the compiler knows."""
        return aligned_pointers(self.kernel.body)

    @cached_property
    def sites_beyond_calls(self) -> set[int]:
        """The sites that lie in a call that is not inlined, and in no loop of that call's own."""
        scopes = (s for s in walk.statements(self.kernel.body) if isinstance(s, Scope))
        return {
            access.site
            for call in (scope for scope in scopes if scope.kind in ("call", "simd"))
            for access in walk.accesses(call.body)
            if self.outline.site[access.site].loops == self.outline.segment[call].loops
        }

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
    compiler = machine.compiler
    kernel = prepare(kernel, compiler.interchanges)
    plan = Plan(kernel, machine, Outline(kernel), flow.Liveness.of(kernel))
    plan.packs_statements = (
        compiler.packs_statements and compiler.vectorizes == "all" and simd != "off"
    )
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
    _note_reordering(plan)
    return plan


def _note_reordering(plan: Plan) -> None:
    """Tiles the nests that the compiler would, and says of each loop how it was moved."""
    tile = plan.machine.compiler.tile
    for loop in plan.outline.body:
        if tile and loop not in plan.tiled and not loop.directives.library and can_be_tiled(loop):
            plan.tiled.update(walk.loops((loop,)))
        if line := loop.directives.interchanged_with:
            plan.reasons[loop] += f"; interchanged with the loop at line {line}"
        if loop in plan.tiled:
            plan.reasons[loop] += f"; tiled by {tile}"


def _as_outer_loop(plan: Plan, loop: AnyLoop) -> list[Dependence] | None:
    """The tests under which the compiler puts an outer loop in lanes unasked, if it would."""
    inner = inner_loop(loop) if plan.machine.compiler.vectorizes_outer else None
    if not (inner and isinstance(loop, Loop)) or loop.directives.simd or flow.carried(loop):
        return None
    forms = list(plan.forms[loop].values())
    if not is_better_inside(loop, inner) or any(x.stride is Stride.INDEXED for x in forms):
        return None
    tests = carried_dependences(loop, inner, forms)
    return tests if all(dependence.is_testable for dependence in tests) else None


def _decide(plan: Plan, loop: AnyLoop, simd: Simd) -> None:
    if own := written_vector(loop):
        plan.written[loop] = own
    if isinstance(loop, Loop) and not walk.calls(loop.body):
        forms = access_forms(loop)
        at_exits = (plan.live.before[way] for way in walk.escapes(loop.body))
        scalars = classify_scalars(loop, plan.live.after[loop].union(*at_exits))
        plan.forms[loop] = {form.access.site: form for form in forms}
        if is_parallel(loop):
            plan.parallels[loop] = ParallelLoop(scalars, find_conflicts(loop, forms, scalars))
        if simd == "off" and not own:
            raise Refusal("simd is off")
    if own:
        raise Refusal(f"it is written in intrinsics, with {own.lanes} lanes of {own.element}")
    if walk.has_vectors(loop.body):
        raise Refusal("it holds vectors of its own")
    if outer := [x for x in plan.outline.segment[loop].loops if x in plan.vectors]:
        raise Refusal(f"it runs inside the lanes of the loop at line {outer[0].position.line}")
    outer_tests, compiler = _as_outer_loop(plan, loop), plan.machine.compiler
    check_shape(loop, may_be_outer=outer_tests is not None)
    assert isinstance(loop, Loop) and simd != "off"
    check_switched_on(loop, compiler)
    widest = _widest(loop, forms, plan.machine)
    sizes = [x.size for x in forms if x.stride is not Stride.INVARIANT and compiler.mixes_widths]
    each = max(*sizes, _narrowest(plan.machine)) if sizes else widest
    lanes = (plan.machine.built_bits if simd == "auto" else simd) // (8 * each)
    lanes = min(lanes, PRIVATE_COPIES) if any(form.is_private for form in forms) else lanes
    lanes = loop.directives.vector_length or lanes
    if loop.directives.safelen is not None:
        lanes = min(lanes, 1 << (loop.directives.safelen.bit_length() - 1))
    if lanes < 2:
        raise Refusal("safelen or vectorlength leaves fewer than two lanes")
    if outer_tests is None:
        vector = in_lanes(loop, forms, scalars, lanes, widest, compiler)
    else:
        vector = replace(
            in_lanes(loop, [], scalars, lanes, widest, compiler),
            forms=plan.forms[loop],
            tested=tuple(outer_tests),
        )
    check_habits(loop, vector, compiler)
    known = (x.access.site for x in forms if is_aligned(x.access.address.base, plan.aligned))
    vector = plan.vectors[loop] = replace(vector, known_sites=frozenset(known))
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
    if vector is None and loop in plan.written:
        return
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
    has_clauses = bool(asked.simd and asked.position)
    for cause in vector.overridden[:1]:
        name = directive_name(asked)
        message = f"The {name} directive forces {vector.lanes} lanes over a {cause}. Remove it."
        message += " A sum needs a reduction clause, and a variable of its own." * has_clauses
        yield Diagnostic("forced-dependence", "warning", at, message)
    listed = {*asked.private, *dict(asked.reductions), *dict(asked.linear), ""}
    for name in sorted({str(x.variable) for x in vector.scalars.reductions} - listed) * has_clauses:
        message = (
            f"'{name}' needs a reduction clause. simphi combines its lanes all the same, but under "
            "this directive a real compiler need not."
        )
        yield Diagnostic("missing-reduction", "warning", at, message)


def _widest(loop: Loop, forms: list[Form], machine: Machine) -> int:
    """The bytes of a lane: those of the widest array element or floating-point value."""
    changed = walk.assigned((loop,))
    sizes = [form.size for form in forms if form.stride is not Stride.INVARIANT or form.is_store]
    for statement in walk.statements(loop.body):
        floats = (part for part in walk.expressions(statement) if part.type.is_float)
        sizes += [part.type.size for part in floats if walk.reads(part) & changed]
    return max(max(sizes, default=8), _narrowest(machine))


def _narrowest(machine: Machine) -> int:
    """The bytes of the smallest lane. SSE and AVX2 have lanes of any size."""
    return 1 if machine.built_bits < machine.vector_bits else machine.narrowest_lane_bits // 8


def _drop_unprofitable(plan: Plan) -> None:
    """Leaves scalar each loop that the machine's costs say would be no faster in lanes."""
    as_vectors, compiler = plan.instructions(plan.vectors), plan.machine.compiler
    for loop, vector in list(plan.vectors.items()):
        if not isinstance(loop, Loop) or loop.directives.simd or loop.directives.always:
            continue
        if walk.loops(loop.body):  # its strides chose it, or the directive of a function in it
            continue
        guess = compiler.estimated_passes * vector.lanes
        trips = int(loop.trips.value) if isinstance(loop.trips, Const) else guess
        outline, core, passes = plan.outline, plan.machine.core, -(-trips // vector.lanes)
        runs = typical_runs(outline, loop, trips, compiler.estimated_branch_share)
        scalar = cycles(outline, core, plan.scalar_code, loop, runs)
        wide = cycles(outline, core, as_vectors, loop, typical_runs(outline, loop, passes, 1))
        if wide < scalar:
            plan.chosen.add(loop)
        else:
            del plan.vectors[loop]
            speed_up = scalar / wide if wide else 1  # a loop can compile to nothing
            plan.remarks[loop] = Remark.INEFFICIENT
            plan.reasons[loop] = (
                f"it would not pay: an estimated speed-up of {speed_up:.2f} on {vector.lanes} lanes"
            )
