"""Says in words how a loop is vectorized, for its `reason` in the reports."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations

from simphi.ir import flow, walk
from simphi.ir.nodes import If, Loop
from simphi.ir.program import Kind
from simphi.languages import is_fortran
from simphi.vectorize.analysis.accesses import Stride
from simphi.vectorize.analysis.calls import calls_in
from simphi.vectorize.analysis.carries import Role
from simphi.vectorize.analysis.dependences import may_conflict
from simphi.vectorize.vector_loop import VectorLoop

_MOVES = {  # a load, and a store
    Stride.INDEXED: ("gather", "scatter"),
    Stride.CONSTANT: ("strided load", "strided store"),
    Stride.REVERSED: ("reversed load", "reversed store"),
    Stride.PACKED: ("expanding load", "compressing store"),
}
_ROLES = {
    Role.WRAP_AROUND: "wrap-around scalar '{}'",
    Role.COUNTER: "induction of '{}'",
    Role.EXTREME: "reduction into '{}' with its position",
}


def describe(loop: Loop, vector: VectorLoop) -> str:
    """A phrase such as "vectorized, with 1 gather, masks"."""
    how = "vectorized on its directive" if loop.directives.simd else "vectorized"
    if walk.loops(loop.body) and not (loop.directives.simd or calls_in(loop, "simd")):
        how = "vectorized as an outer loop"
    if vector.order and vector.order.serial:
        how = "partly vectorized"
    traits = ", ".join(_traits(loop, vector))
    return f"{how}, with {traits}" if traits else how


def move_names(vector: VectorLoop) -> Counter[str]:
    """How many loads and stores of each kind the loop has, but for those of consecutive lanes."""
    forms = vector.forms.values()
    return Counter(_MOVES[form.stride][form.is_store] for form in forms if form.stride in _MOVES)


def has_masks(loop: Loop) -> bool:
    """Whether the loop has a branch that its lanes may take differently."""
    conditions = (s.condition for s in walk.statements(loop.body) if isinstance(s, If))
    varying = walk.assigned((loop,)) | walk.written(loop.body)
    return any(flow.inputs(condition) & varying for condition in conditions)


def _traits(loop: Loop, vector: VectorLoop) -> Iterator[str]:
    order, ahead = vector.order, vector.lookahead
    if order and order.serial:
        lines = sorted({statement.position.line for statement in order.serial})
        yield f"distribution (a dependence keeps line {' and '.join(map(str, lines))} scalar)"
    elif order:
        yield "node splitting" if order.splits_nodes else "reordered statements"
    if found := vector.shortened_by:
        yield f"only {vector.lanes} lanes ({found})"
    yield from (f"{n} {name}{'s' * (n > 1)}" for name, n in move_names(vector).items())
    yield from (f"reduction into '{r.variable}'" for r in vector.scalars.reductions)
    yield from (_ROLES[carry.role].format(carry.variable) for carry in ahead.carries)
    for call in (*calls_in(loop, "call"), *calls_in(loop, "simd")):
        kind = "serialized" if call in vector.serial else "SIMD"
        yield f"a {kind} call at line {call.position.line}"
    yield from ["conflict detection"] * bool(ahead.keys)
    yield from ["an early exit"] * bool(ahead.exits)
    yield from ["masks"] * has_masks(loop)
    yield from ["a run-time test for overlap"] * bool(vector.tested)
    if is_fortran(loop.position.file):
        yield from _of_fortran(vector)


def _of_fortran(vector: VectorLoop) -> Iterator[str]:
    forms = [x for x in vector.forms.values() if x.stride is not Stride.INVARIANT]
    for form in (x for x in forms if x.stride is Stride.CONSTANT):
        if (
            any(x and x.slope.terms for x in form.indices[:-1])
            and "%" not in form.access.address.text
        ):
            yield f"{form.access.address.text} across columns (the first subscript is contiguous)"
            break
    kept_apart = (
        any(name[0] == Kind.RESTRICTED for x in (a, b) for name in x.access.address.allocations)
        for a, b in combinations(forms, 2)
        if (a.is_store or b.is_store) and not may_conflict(a, b)
    )
    if any(kept_apart) and not vector.tested:
        yield "no test for overlap (dummy arguments and allocatables do not alias)"
