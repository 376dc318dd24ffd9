"""Refuses the loops that could run in lanes, but that the modelled compiler leaves scalar.

Its options may forbid what the lanes need, such as summing in another order, and its instruction
set may lack it. Each reason names the option that would lift it.
"""

from collections.abc import Iterator

from simphi.ir import walk
from simphi.ir.nodes import Const, Loop, Op
from simphi.ir.operators import LIBRARY_FUNCTIONS
from simphi.machine.schema import ModelledCompiler
from simphi.vectorize.analysis.accesses import Stride
from simphi.vectorize.analysis.carries import Role
from simphi.vectorize.analysis.interleaving import interleaved
from simphi.vectorize.refusals import Refusal
from simphi.vectorize.vector_loop import VectorLoop


def check_switched_on(loop: Loop, compiler: ModelledCompiler) -> None:
    is_directed = loop.directives.simd and compiler.heeds_simd
    if compiler.vectorizes == "nothing" or not (is_directed or compiler.vectorizes == "all"):
        raise Refusal("the compiler's options leave the vectorizer off")


def check_habits(loop: Loop, vector: VectorLoop, compiler: ModelledCompiler) -> None:
    if reason := next(_obstacles(loop, vector, compiler), None):
        raise Refusal(reason)


def _obstacles(loop: Loop, vector: VectorLoop, compiler: ModelledCompiler) -> Iterator[str]:
    forms, ahead = vector.forms.values(), vector.lookahead
    for part in (part for s in walk.statements(loop.body) for part in walk.expressions(s)):
        if isinstance(part, Op) and not all(isinstance(x, Const) for x in part.operands):
            call = f"{part.operator} at line {part.position.line}"
            if part.operator in LIBRARY_FUNCTIONS and not compiler.vector_math:
                if compiler.math_errno or not loop.directives.simd:
                    yield f"{call} has a vector form only under -ffast-math or -fp-model fast"
            elif part.operator == "sqrt" and compiler.math_errno:
                yield f"{call} must set errno, unless -fno-math-errno is given"
            elif _divides_integers(part) and not compiler.vector_division:
                yield f"the integer division at line {part.position.line} has no vector form"
    if not compiler.masks and any(form.is_store and form.conditional for form in forms):
        yield "it stores under a condition, and SSE has no masks; build it for the machine"
    if loop.directives.simd:
        return
    counters = [carry.variable for carry in ahead.carries if carry.role is Role.COUNTER]
    sums = [
        *(("reduction into", reduction.variable) for reduction in vector.scalars.reductions),
        *(("additions to", counter) for counter in counters),
    ]
    for kind, variable in sums if not compiler.reorders_sums else ():
        if variable.type.is_float:
            yield (
                f"lanes would change the order of the {kind} '{variable}', which "
                "needs -ffast-math, -fp-model fast or a simd directive"
            )
    if not compiler.searches and (ahead.exits or ahead.keys or counters):
        yield "this compiler vectorizes no loop that ends early, packs, or updates by an index"
    is_masked = any(x.is_store and x.conditional and x.stride is Stride.INDEXED for x in forms)
    if ahead.keys and is_masked and not compiler.masked_conflicts:
        yield "assumed dependence: this compiler detects no conflicts under a condition"
    groups = interleaved(forms, compiler.largest_permuted_stride)
    for group in groups if not compiler.permutes_any_stride else ():
        if group.members > 1 and group.stride != 3 and group.stride.bit_count() != 1:
            yield f"this compiler cannot sort records of {group.stride} elements into lanes"


def _divides_integers(op: Op) -> bool:
    """Whether it does so by a variable, for which no processor has a vector instruction."""
    is_division = op.operator in ("quot", "rem", "floordiv", "mod") and op.type.is_integer
    return is_division and not isinstance(op.operands[1], Const)
