"""Judges a whole loop nest, for a compiler that reorders loops.

An outer loop whose iterations are independent may run in lanes, or change places with the loop
inside it. That pays if it steps through consecutive elements and the inner loop does not. A nest
may be tiled if each array that it writes has one address throughout, so that the order of the
iterations matters along one loop at most.
"""

from itertools import product

from simphi.ir import flow, walk
from simphi.ir.build import FALSE, TRUE, all_of, op
from simphi.ir.folding import simplified
from simphi.ir.nodes import Const, Expr, If, Load, Loop, Scope, Var
from simphi.ir.outline import AnyLoop, is_parallel
from simphi.vectorize.analysis.accesses import Form, Stride, access_forms
from simphi.vectorize.analysis.dependences import Dependence, between, may_conflict

_ANY_DISTANCE = 2**40
_NEAR = (Stride.UNIT, Stride.INVARIANT, Stride.REVERSED)


def inner_loop(outer: AnyLoop) -> Loop | None:
    """The one loop inside, if it counts, is innermost, and is the same in every iteration."""
    inside = walk.loops(outer.body)
    if len(inside) != 1 or not isinstance(inner := inside[0], Loop) or not _is_plain(outer):
        return None
    return inner if _is_rectangular(outer, inner) and not is_parallel(inner) else None


def _is_plain(loop: AnyLoop) -> bool:
    has_scopes = any(isinstance(s, Scope) and s.kind for s in walk.statements(loop.body))
    leaves = any(walk.escapes(x.body) for x in walk.loops((loop,)))
    return isinstance(loop, Loop) and not (walk.calls(loop.body) or has_scopes or leaves)


def _is_rectangular(outer: AnyLoop, inner: AnyLoop) -> bool:
    """Whether the inner loop's range follows only from what the outer one leaves alone."""
    ranges = flow.influences(outer.body, walk.reads(inner))
    return not ranges & {walk.target(outer), *flow.carried(outer), *walk.written(outer.body)}


def is_better_inside(outer: Loop, inner: Loop) -> bool:
    """Whether the outer loop steps through more of the inner one's data in order."""
    own = {form.access.site: form.stride not in _NEAR for form in access_forms(inner)}
    outside = [form.stride not in _NEAR for form in access_forms(outer) if form.access.site in own]
    is_directed = (
        inner.directives.trusts or inner.directives.always or inner.directives.simd is False
    )
    return not is_directed and sum(outside) < sum(own.values())


def carried_dependences(outer: Loop, inner: Loop, forms: list[Form]) -> list[Dependence]:
    """Those that may join two iterations of the outer loop, each with its test if it has one."""
    found = []
    for source, sink in product(forms, repeat=2):
        if may_conflict(source, sink) and (each := between(outer, source, sink, _ANY_DISTANCE)):
            tests = each.absent_if, _tables_differ(outer, each), _rows_are_apart(outer, inner, each)
            test = next((test for test in tests if test != FALSE), FALSE)
            found += [Dependence(source, sink, each.distance, test)] * (test != TRUE)
    return found


def _tables_differ(outer: Loop, dependence: Dependence) -> Expr:
    """The test that `a[i][j]` and `b[k][j]` use different tables.

    Two tables of pointers are taken to hold different rows.
    """
    rows = dependence.source.access.address.base, dependence.sink.access.address.base
    tables = [row.address.base for row in rows if isinstance(row, Load)]
    is_fixed = all(isinstance(x, Var) and x not in walk.assigned(outer.body) for x in tables)
    return op("apart", *tables) if is_fixed and len(set(tables)) == 2 else FALSE


def _rows_are_apart(outer: Loop, inner: Loop, dependence: Dependence) -> Expr:
    """For `a[k * n + j]` and itself: a test that j cannot reach from one row into the next."""
    address = dependence.source.address
    if address is None or address != dependence.sink.address or not address.slope.constant:
        return FALSE
    if inner.index not in walk.reads(address.first.expression()):
        return TRUE  # each iteration has an element of its own
    if not (parts := address.first.split(inner.index)):
        return FALSE
    rest, row = (part.expression() for part in parts)
    if (walk.reads(row) | walk.reads(rest)) & walk.assigned(outer.body) or walk.may_fault(row):
        return FALSE
    reach = simplified(op("mul", outer.trips, abs(address.slope.constant)))
    if isinstance(reach, Const) and (pitch := parts[1].constant) is not None:
        return TRUE if abs(pitch) >= reach.value else FALSE
    return all_of([op("ge", op("abs", row), reach)])


def can_be_tiled(outermost: AnyLoop) -> bool:
    """For three or more rectangular loops, one inside the other, around affine accesses."""
    loops = walk.loops((outermost,))
    if not (all(map(_is_plain, loops)) and any(_depth(outermost, x) >= 3 for x in loops)):
        return False
    if walk.has_vectors(outermost.body):
        return False
    if not all(_is_rectangular(a, b) for a in loops for b in walk.loops(a.body)):
        return False
    if any(flow.carried(x) for x in loops) or any(
        isinstance(s, If) and not walk.loops(s.then) for s in walk.statements(outermost.body)
    ):
        return False
    assert isinstance(outermost, Loop)
    forms = access_forms(outermost)
    pairs = ((a, b) for a, b in product(forms, repeat=2) if may_conflict(a, b) and a.base == b.base)
    is_affine = all(form.address and form.base for form in forms)
    return is_affine and all(a.access.address.text == b.access.address.text for a, b in pairs)


def _depth(outermost: AnyLoop, loop: AnyLoop) -> int:
    return sum(loop in walk.loops((x,)) for x in walk.loops((outermost,)))
