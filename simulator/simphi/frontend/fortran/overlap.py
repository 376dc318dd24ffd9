"""Decides whether an array assignment needs a temporary, or only its loops run backwards.

Each part of a variable that the right side reads is compared with the target, subscript by
subscript. They are apart if one dimension keeps them so, and otherwise safe only if each element
lies a constant distance from its counterpart.
"""

from collections import Counter
from collections.abc import Iterable

from simphi.frontend.fortran.scopes import Entity
from simphi.frontend.fortran.storage import STATIC
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import ZERO, Axis, VariablePart, known
from simphi.ir.nodes import Const, Expr, Op

_Terms = Counter[Expr | None]  # a factor for each, and the constant under None


def _terms(expr: Expr, factor: int = 1) -> _Terms:
    """An integer as a sum. The 0 that keeps an extent from being negative is left out."""
    found = _Terms()
    match expr:
        case Const(_, value):
            found[None] = factor * int(value)
        case Op(_, "add" | "sub" as operator, (a, b)):
            found.update(_terms(a, factor))
            found.update(_terms(b, factor if operator == "add" else -factor))
        case Op(_, "mul", (Const(_, times), a) | (a, Const(_, times))):
            found = _terms(a, factor * int(times))
        case Op(_, "neg", (a,)):
            found = _terms(a, -factor)
        case Op(type, "cast", (a,)) if a.type.is_integer and a.type.size <= type.size:
            found = _terms(a, factor)
        case _:
            found[expr] = factor
    return found


def _difference(a: Expr, *subtracted: tuple[Expr, int]) -> int | None:
    total = _terms(a)
    for expr, factor in subtracted:
        total.update(_terms(expr, -factor))
    return None if any(n for term, n in total.items() if term) else total[None]


def _lies_before(a: Axis, b: Axis) -> bool:
    """Whether all the indices of `a` are below those of `b`."""
    steps = [known(x.step or ZERO) for x in (a, b)]
    if steps[0] is None or steps[1] is None:
        return False
    ends = [(a.start, 1)]
    for axis, reach in ((a, max(steps[0], 0)), (b, max(-steps[1], 0))):
        if isinstance(extent := axis.extent, Op) and extent.operator == "max":
            extent = extent.operands[0]
        ends += (extent, reach), (Const(extent.type, 1), -reach)
    return (_difference(b.start, *ends) or 0) > 0


def _are_apart(a: Axis, b: Axis) -> bool:
    gap, step = (
        _difference(a.start, (b.start, 1)),
        known(a.step) if a.step and a.step == b.step else None,
    )
    return bool(gap and step and gap % step) or _lies_before(a, b) or _lies_before(b, a)


def _is_exposed(use: VariablePart) -> bool:
    """Whether a pointer may lead to it."""
    return use.followed is not None or not use.entity or use.entity.has("target")


def is_local(cx: Unit, entity: Entity | None) -> bool:
    """Whether no other procedure can reach it, but as an argument."""
    if (
        not entity
        or entity.scope.unit is not cx.names.unit
        or entity.has("hosted", "common", "target")
    ):
        return False
    return not entity.has(STATIC) or entity.scope.kind == "program"


def _is_alias(use: VariablePart) -> bool:
    """Whether it may be another name for any target."""
    entity = use.entity
    is_open_dummy = entity and entity.is_dummy and entity.has("target") and not entity.is_dynamic
    return use.followed is not None or bool(is_open_dummy)


def _may_share_memory(cx: Unit, a: VariablePart, b: VariablePart) -> bool:
    """Whether two variables, or two pointers, may share memory."""
    first, second = (x.entity and cx.program.overlays.get(x.entity) for x in (a, b))
    if first and second and first.link == second.link:
        return True
    is_same = a.entity is b.entity and not (a.path and b.path)  # one stands for any of its parts
    return is_same or ((_is_alias(a) or _is_alias(b)) and _is_exposed(a) and _is_exposed(b))


def _distances(cx: Unit, target: VariablePart, other: VariablePart) -> list[int] | None:
    """For each dimension, the iterations by which the read element is ahead. None if not known."""
    if not other.entity:
        return [] if is_local(cx, target.entity) and target.followed is None else None
    same_start = target.entity is other.entity and target.followed == other.followed
    if not (
        same_start and target.path[: target.followed or 0] == other.path[: other.followed or 0]
    ):
        return None if _may_share_memory(cx, target, other) else []
    found: list[int] | None = []
    for a, b in zip(target.path, other.path, strict=False):
        if isinstance(a, str) and a != b:
            return []
        if isinstance(a, Axis) and isinstance(b, Axis):
            if _are_apart(a, b):
                return []
            gap, step = _difference(b.start, (a.start, 1)), a.step and known(a.step)
            if a.step != b.step or (a.step and (gap is None or (gap and not step))):
                found = None
            elif a.step and found is not None:
                found.append((gap or 0) // (step or 1))
        elif not isinstance(a, str):
            found = None
    is_alike = other.is_in_order and len(found or ()) == sum(_is_range(x) for x in target.path)
    return found if is_alike and found else None


def _is_range(step: object) -> bool:
    return step is None or (isinstance(step, Axis) and step.step is not None)


def backward_axes(cx: Unit, target: VariablePart, read: Iterable[VariablePart]) -> set[int] | None:
    """The loops that must run backwards for no element to be overwritten before it is read.

    It is None if no order will do.
    """
    directions: dict[int, bool] = {}
    for use in read:
        if (distances := _distances(cx, target, use)) is None:
            return None
        for axis in [k for k, distance in enumerate(distances) if distance][-1:]:
            if directions.setdefault(axis, distances[axis] < 0) != (distances[axis] < 0):
                return None
    return {axis for axis, is_backward in directions.items() if is_backward}


def meets(
    cx: Unit, target: VariablePart, read: Iterable[VariablePart], or_itself: bool = True
) -> bool:
    """Whether an element that is written may be read: as another, or also as `itself`."""
    found = (_distances(cx, target, use) for use in read)
    return any(x is None or any(x) or (or_itself and x) for x in found)
