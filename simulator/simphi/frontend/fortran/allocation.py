"""Translates `allocate`, `deallocate`, `nullify` and pointer assignments."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from simphi.frontend.fortran import arrays, assignments, lifetimes, scalars, syntax
from simphi.frontend.fortran.designators import trips
from simphi.frontend.fortran.forms import form_of
from simphi.frontend.fortran.problems import invalid
from simphi.frontend.fortran.storage import operand_of
from simphi.frontend.fortran.syntax import Node, Reference, Triplet
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import INDEX, ONE, ZERO, Array, VariableStorage, made, string
from simphi.frontend.lowering.values import integer
from simphi.ir.build import TRUE
from simphi.ir.failures import Failure
from simphi.ir.nodes import Expr
from simphi.ir.types import Type

_STATUSES = {  # as ifort numbers and words them
    Failure.NO_ROOM: (41, b"insufficient virtual memory"),
    Failure.ALLOCATED: (151, b"allocatable array is already allocated"),
    Failure.UNALLOCATED: (153, b"allocatable array or pointer is not allocated"),
}


def _dynamic(cx: Unit, node: Node, *attributes: str) -> VariableStorage:
    if not ((own := cx.designated(node).storage) and own.entity.has(*attributes)):
        raise invalid(f"{node} must be {' or '.join(attributes).replace('pointer', 'a pointer')}.")
    return own


def statement(cx: Unit, node: syntax.Allocation) -> None:
    status = cx.assign(cx.variable(Type.I64), ZERO)

    def check(condition: Expr, failure: Failure) -> Expr:
        """Tests a condition for success. Without `stat`, a failure stops the program."""
        if "stat" not in node.options:
            cx.require(condition, failure)
            return TRUE
        with cx.only_if(cx.op("not", condition := cx.pinned(condition))):
            cx.assign(status, integer(_STATUSES[failure][0]))
            if "errmsg" in node.options:
                assignments.assign(
                    cx, cx.designated(node.options["errmsg"]), string(_STATUSES[failure][1])
                )
        return condition

    for item in node.items:
        if node.word == "nullify":
            lifetimes.nullify(cx, _dynamic(cx, item, "pointer"))
        elif node.word == "deallocate":
            own = _dynamic(cx, item, "allocatable", "pointer")
            check(lifetimes.is_allocated(cx, own), Failure.UNALLOCATED)
            lifetimes.deallocate(cx, own)
        else:
            _allocate(cx, node, item, check)
    if "stat" in node.options:
        assignments.assign(cx, cx.designated(node.options["stat"]), made(INDEX, status))


def _bounds(cx: Unit, written: Sequence[Node]) -> tuple[list[Expr], list[Expr]]:
    """The lower ones, and the extents."""
    pairs = [(x.start, x.stop) if isinstance(x, Triplet) else (None, x) for x in written]
    lowers = [cx.settled(scalars.index_of(cx, x)) if x else ONE for x, _ in pairs]
    uppers = [scalars.index_of(cx, x) if x else ZERO for _, x in pairs]
    return lowers, [trips(cx, *ends, ONE) for ends in zip(lowers, uppers, strict=True)]


def _allocate(
    cx: Unit, node: syntax.Allocation, item: Node, check: Callable[[Expr, Failure], Expr]
) -> None:
    own = _dynamic(cx, item.base if isinstance(item, Reference) else item, "allocatable", "pointer")
    source = cx.evaluated(node.options["source"]) if "source" in node.options else None
    model = cx.designated(node.options["mold"]) if "mold" in node.options else source
    lowers, extents = _bounds(cx, item.arguments if isinstance(item, Reference) else ())
    if isinstance(model, Array) and not extents:
        lowers, extents = list(model.firsts), list(model.extents)
    if len(extents) != own.entity.rank:
        raise invalid(
            f"'{own.entity.name}' has the rank {own.entity.rank}. Give it so many bounds."
        )
    length = model.length if model else None
    if node.type and node.type.length:
        length = cx.op("max", scalars.index_of(cx, node.type.length), ZERO)
    if form_of(cx, own.entity).length is None and not length:
        raise invalid(f"Give the length of '{own.entity.name}', as in allocate(character(8) :: s).")
    is_free = (
        TRUE
        if own.entity.has("pointer")
        else check(cx.op("not", lifetimes.is_allocated(cx, own)), Failure.ALLOCATED)
    )
    with cx.only_if(is_free), cx.full_expression():
        lifetimes.allocate(cx, own, lowers, extents, length or ONE)
        with (
            cx.only_if(check(lifetimes.is_allocated(cx, own), Failure.NO_ROOM)),
            cx.full_expression(),
        ):
            if source:
                assignments.assign(cx, replace(operand_of(cx, own), storage=None, uses=()), source)


def pointer_assignment(cx: Unit, node: syntax.PointerAssignment) -> None:
    own, target = _dynamic(cx, node.target, "pointer"), cx.designated(node.value)
    use = target.uses[0] if target.uses else None
    if use and use.entity and use.followed is None and not use.entity.has("target"):
        raise invalid(f"'{use.entity.name}' needs the attribute `target` to be pointed at.")
    if node.bounds and isinstance(target, Array):
        target = _with_bounds(cx, target, node.bounds)
    lifetimes.point(cx, own, target)


def _with_bounds(cx: Unit, target: Array, written: Sequence[Triplet]) -> Array:
    """With upper bounds too, the target's elements get a new shape."""
    lowers, extents = _bounds(cx, written)
    if not written[0].stop:
        arrays.agree(cx, [ONE] * len(lowers), [ONE] * target.rank)
        return replace(target, lowers=tuple(lowers))
    if not target.strides:
        raise invalid("A pointer can point only at a variable, or at a section of one.")
    fits = [cx.op("le", *(arrays.size(cx, x) for x in (extents, target.extents)))]
    cx.require(
        cx.all_of(fits + [arrays.is_packed(cx, target)] * (target.rank > 1)), Failure.CONFORMANCE
    )
    strides = arrays.packed_strides(cx, target.strides[0], extents)
    like = replace(
        target, lowers=tuple(lowers), extents=tuple(extents), strides=strides, is_variable=False
    )
    first = target.first().place
    assert first
    return arrays.in_memory(cx, like, replace(first, bounds=()))
