"""Translates `where` and `forall`, whose right sides and masks see the values from before.

If each assigned array is only used element by element, all is done in one pass. Otherwise masks and
values are kept in temporaries.
"""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial, reduce

from simphi.frontend.directives.language import NO_HINTS
from simphi.frontend.fortran import (
    arrays,
    assignments,
    callees,
    constructors,
    intrinsics,
    lifetimes,
    operators,
    overlap,
    reach,
    scalars,
    syntax,
)
from simphi.frontend.fortran.arguments import Actual
from simphi.frontend.fortran.intrinsics.table import single
from simphi.frontend.fortran.problems import invalid, unsupported
from simphi.frontend.fortran.syntax import (
    Assignment,
    Forall,
    Item,
    Name,
    Node,
    Range,
    Reference,
    Where,
)
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import (
    ZERO,
    Array,
    Data,
    Indices,
    Operand,
    Scalar,
    known,
    literal,
)
from simphi.ir.build import TRUE
from simphi.ir.nodes import Directives, Expr, If
from simphi.ir.types import Type

_MASK = Data("logical", 4)
_TEMPORARY = "This statement reads elements that it also assigns, so it needs a temporary array."


def _targets(node: object) -> list[Node]:
    return [x.target for x in syntax.walk(node) if isinstance(x, Assignment)]


def _only_meets_itself(cx: Unit, node: object, targets: Sequence[Node], is_where: bool) -> bool:
    """Whether it uses the assigned variables only as the targets themselves are written."""
    roots = {syntax.root_of(x) for x in targets}
    assigned = {root: reach.of_name(cx, str(root))[:1] for root in roots}

    def reaches_target(name: str) -> bool:
        """Other than as that variable itself."""
        written = (x for root, own in assigned.items() if root != Name(name) for x in own)
        return any(overlap.meets(cx, x, reach.of_name(cx, name)) for x in written)

    def is_safe(part: object, is_elementwise: bool) -> bool:
        if is_elementwise and part in targets:
            return all(
                is_safe(x.arguments, False) for x in syntax.walk(part) if isinstance(x, Reference)
            )
        if isinstance(part, Name):
            return not (part in roots or reaches_target(part.name))
        if isinstance(part, syntax.Operation) and reaches_target(part.operator):
            return False
        if isinstance(part, Reference):
            own = intrinsics.FUNCTIONS.get(name := str(part.base))
            is_inquiry = own and own.sort == "inquiry" and name != "transfer"
            is_simple = all(isinstance(x, Name | syntax.Literal) for x in part.arguments)
            if is_inquiry and is_simple and not cx.names.find(name):
                return True
            is_elementwise &= not is_where or bool(own and own.sort == "elemental")
        return all(is_safe(x, is_elementwise) for x in syntax.children(part))

    are_apart = not any(reaches_target(str(root)) for root in roots)
    return are_apart and len(roots) == len(set(targets)) and is_safe(node, True)


# where


def where(cx: Unit, node: Where, hints: Directives = NO_HINTS) -> None:
    for part in syntax.walk([arm.body for arm in node.arms]):
        if isinstance(part, syntax.Statement) and not isinstance(
            part, Assignment | Where | syntax.Arm
        ):
            raise invalid("Only assignments can stand in a `where`.")
    if not _only_meets_itself(cx, node, _targets(node), is_where=True):
        cx.note("array-temporary", _TEMPORARY)
        _in_turn(cx, node, None)
        return
    shapes: list[Sequence[Expr]] = []
    action = _fused(cx, node, shapes)
    extents = reduce(partial(arrays.agree, cx), shapes)
    arrays.each(cx, extents, action, replace(hints, sections=True))


def _mask(cx: Unit, node: Node) -> Array:
    if not (isinstance(found := cx.evaluated(node), Array) and found.type.category == "logical"):
        raise invalid(f"The mask {node} must be a logical array.")
    return found


def _operands(cx: Unit, node: Assignment) -> tuple[Array, Operand]:
    target = cx.evaluated(node.target)
    if not (isinstance(target, Array) and target.is_variable):
        raise invalid(f"{node.target} must be an array variable, since it is under a mask.")
    _refuse_defined(cx, target, value := cx.evaluated(node.value), "a `where`")
    return target, arrays.invariant(cx, value)


def _refuse_defined(cx: Unit, target: Operand, value: Operand, where: str) -> None:
    if callees.specific(cx, "=", [Actual(None, target), Actual(None, value)]):
        raise unsupported(f"A defined assignment in {where}")


def _fused(cx: Unit, node: Item, shapes: list[Sequence[Expr]]) -> Callable[[Indices], None]:
    """What it does for one element."""
    if isinstance(node, Assignment):
        target, value = _operands(cx, node)
        shapes += (x.extents for x in (target, value) if isinstance(x, Array))
        return lambda at: assignments.store(cx, target.at(at), arrays.element_of(value, at))
    assert isinstance(node, Where)
    arms = [
        (arm.tests and _mask(cx, arm.tests[0]), [_fused(cx, x, shapes) for x in arm.body])
        for arm in node.arms
    ]
    shapes += (mask.extents for mask, _ in arms if mask)

    def one(at: Indices, first: int = 0) -> None:
        mask, actions = arms[first]
        condition = scalars.truth(cx, mask.at(at)) if mask else TRUE
        with cx.nested() as then, cx.full_expression():
            for action in actions:
                action(at)
        with cx.nested() as otherwise, cx.full_expression():
            if mask and arms[first + 1 :]:
                one(at, first + 1)
        cx.emit(*([If(condition, tuple(then), tuple(otherwise), cx.position)] if mask else then))

    return one


def _in_turn(cx: Unit, node: Where, pending: Array | None) -> None:
    """`pending` has the elements that no arm has taken yet."""
    for arm in node.arms:
        control = pending
        if arm.tests:
            mask = _mask(cx, arm.tests[0])
            control = arrays.temporary(cx, _MASK, mask.extents)
            if pending:
                assignments.assign_elements(cx, control, literal(_MASK, False))
            assignments.assign_elements(cx, control, mask, pending)
            rest = arrays.elementwise(cx, _untaken(cx), pending, control)
            assert isinstance(rest, Array)
            pending = rest
        for item in arm.body:
            with cx.at(item.position), cx.full_expression():
                if isinstance(item, Where):
                    _in_turn(cx, item, control)
                elif isinstance(item, Assignment):
                    assignments.assign_elements(cx, *_operands(cx, item), control)


def _untaken(cx: Unit) -> Callable[[Scalar | None, Scalar], Scalar]:
    def is_left(pending: Scalar | None, taken: Scalar) -> Scalar:
        free = operators.applied(cx, ".not.", taken)
        return operators.applied(cx, ".and.", pending, free) if pending else free

    return is_left


# forall

Action = Callable[[], object]


@dataclass(frozen=True)
class _Space:
    """The iterations of a `forall`. Running them emits their loops around an action."""

    run: Callable[[Action], None]
    most: Expr | None = None  # a bound on their number, if no loop is needed to find one


def innermost_first(ranges: Sequence[Range], body: object) -> list[Range]:
    """The order is free. The counter that is most often a first subscript goes inside."""
    firsts = [
        syntax.names_in(x.arguments[0])
        for x in syntax.walk(body)
        if isinstance(x, Reference) and x.arguments
    ]
    return sorted(ranges, key=lambda x: -sum(x.counter.name in names for names in firsts))


def forall(
    cx: Unit, node: Forall, hints: Directives = NO_HINTS, outer: _Space | None = None
) -> None:
    ranges, targets = innermost_first(node.ranges, node.body), _targets(node)
    is_innermost = not any(isinstance(x, Forall) for x in node.body)
    fixed = None if outer else [constructors.axis_of(cx, x) for x in ranges]
    is_plain = _only_meets_itself(cx, [node.mask, node.body], targets, is_where=False)
    hints = replace(hints, sections=is_innermost, parallel=hints.parallel and is_plain)

    def loops(action: Action) -> None:
        def iteration(indices: Indices) -> None:
            with ExitStack() as counters:
                for own, axis, index in zip(ranges, axes, indices, strict=True):
                    counters.enter_context(constructors.counting(cx, own, axis, index))
                action()

        axes = fixed or [constructors.axis_of(cx, x) for x in ranges]
        arrays.each(cx, [x.extent for x in axes], iteration, hints if is_plain else NO_HINTS)

    whole = _Space(
        (lambda action: outer.run(lambda: loops(action))) if outer else loops,
        (fixed and arrays.size(cx, [x.extent for x in fixed])) or None,
    )
    space = _masked(cx, whole, node.mask, targets, is_plain) if node.mask else whole
    if is_plain and not outer:
        space.run(lambda: _directly(cx, node.body))
        return
    for item in node.body:
        with cx.at(item.position), cx.full_expression():
            _step(cx, item, space)


def _masked(cx: Unit, whole: _Space, node: Node, targets: Sequence[Node], is_plain: bool) -> _Space:
    def under(space: _Space, mask: Callable[[], Operand], action: Action) -> None:
        def one() -> None:
            with cx.only_if(scalars.truth(cx, single(mask()))), cx.full_expression():
                action()

        space.run(one)

    roots = {str(syntax.root_of(x)) for x in targets}
    if is_plain or roots.isdisjoint(syntax.names_in(node)):
        return _Space(partial(under, whole, partial(cx.evaluated, node)), whole.most)
    return _Space(partial(under, *_kept(cx, whole, node)), whole.most)


def _directly(cx: Unit, items: Sequence[Item]) -> None:
    for item in items:
        if not isinstance(item, Assignment | Where | Forall | syntax.PointerAssignment):
            raise invalid("Only assignments can stand in a `forall`.")
        cx.statement(item)


def _step(cx: Unit, item: Item, space: _Space) -> None:
    """One statement, for all the iterations."""
    if isinstance(item, Forall):
        forall(cx, item, outer=space)
    elif _only_meets_itself(cx, item, _targets(item), is_where=False):
        space.run(lambda: _directly(cx, [item]))
    elif isinstance(item, Assignment) and _only_meets_itself(cx, item.target, [item.target], False):
        again, value = _kept(cx, space, item.value)
        again.run(lambda: _assign_kept(cx, cx.designated(item.target), value()))
    else:
        raise unsupported("In a `forall`, a `where` or a subscript that reads what it assigns")


def _assign_kept(cx: Unit, target: Operand, value: Operand) -> None:
    _refuse_defined(cx, target, value, "a `forall` that reads what it assigns")
    assignments.assign(cx, target, value)


def _kept(cx: Unit, space: _Space, node: Node) -> tuple[_Space, Callable[[], Operand]]:
    """Evaluates it in each iteration. The iterations of the new space take the values in turn."""
    samples: list[Operand] = []
    with cx.inside(cx.scratch()):
        space.run(lambda: samples.append(cx.evaluated(node)))
    cx.note("array-temporary", _TEMPORARY)
    sample, cursor = samples[0], cx.variable(Type.I64)

    def extents() -> Sequence[Expr]:
        return (
            found.extents if sample.rank and isinstance(found := cx.evaluated(node), Array) else ()
        )

    def advance(own: Sequence[Expr]) -> Expr:
        start = cx.assign(cx.variable(Type.I64), cursor)
        cx.assign(cursor, cx.op("add", cursor, arrays.size(cx, own)))
        return start

    def from_start(action: Action) -> None:
        cx.assign(cursor, ZERO)
        space.run(action)

    if sample.rank or not space.most:
        from_start(lambda: advance(extents()))
    size = cx.assign(cx.variable(Type.I64), cursor if sample.rank or not space.most else space.most)
    if known(sample.length) is None:
        raise unsupported("In a `forall`, a string of changing length that overlaps its target")
    room = lifetimes.owned(cx, arrays.temporary(cx, sample.type, [size], sample.length))

    def following() -> Operand:
        own = [cx.pinned(x) for x in extents()]
        start = advance(own)

        def at(indices: Indices) -> Scalar:
            return room.at([cx.op("add", start, arrays.position_in(cx, own, indices))])

        return Array(room.type, tuple(own), at, room.length) if own else at([])

    from_start(lambda: assignments.assign(cx, following(), cx.evaluated(node)))
    return _Space(from_start, space.most), following
