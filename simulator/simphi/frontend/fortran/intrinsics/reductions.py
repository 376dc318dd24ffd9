"""The functions that reduce arrays, and the products of vectors and matrices.

Each is a nest of loops around variables that accumulate, which the vectorizer then finds for
itself. With `dim`, the loop runs inside each element of the result.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from simphi.frontend.directives.language import NO_HINTS
from simphi.frontend.fortran import arrays, assignments, scalars
from simphi.frontend.fortran.forms import elements_of
from simphi.frontend.fortran.intrinsics.inquiries import vector
from simphi.frontend.fortran.intrinsics.table import (
    FUNCTIONS,
    axis_number,
    intrinsic,
    typed,
    whole,
)
from simphi.frontend.fortran.operators import applied
from simphi.frontend.fortran.problems import invalid
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import (
    INDEX,
    ONE,
    ZERO,
    Array,
    Data,
    Indices,
    Operand,
    Scalar,
    known,
    literal,
    made,
    scattered,
)
from simphi.frontend.lowering.values import integer
from simphi.ir.build import TRUE
from simphi.ir.nodes import Expr

# From an element, its indices and the values so far: whether to change them, and to what.
Step = Callable[[Scalar, Indices, Sequence[Expr]], tuple[Expr, Sequence[Expr]]]


def _accumulated(
    cx: Unit, name: str, array: Array, mask: Operand | None, starts: Sequence[Expr], step: Step
) -> Sequence[Expr]:
    def is_chosen(indices: Indices) -> Expr:
        return scalars.truth(cx, arrays.element_of(mask, indices)) if mask else TRUE

    is_tried = cx.frame.kind == "scratch" and (
        not mask or mask.is_constant or (isinstance(mask, Array) and elements_of(cx, mask))
    )
    if is_tried and (elements := elements_of(cx, array)) is not None:
        places = product(*(range(known(x) or 0) for x in reversed(array.extents)))
        for element, place in zip(elements, places, strict=True):
            changes, values = step(element, indices := [*map(integer, place[::-1])], starts)
            starts = values if cx.all_of([is_chosen(indices), changes]) == TRUE else starts
        return starts
    totals = [cx.assign(cx.variable(x.type, name), x) for x in starts]

    def one(indices: Indices) -> None:
        with cx.only_if(is_chosen(indices)), cx.full_expression():
            changes, values = step(array.at(indices), indices, totals)
            with cx.only_if(changes):
                is_crossed = array.type.category == "complex" and name == "product"
                for total, value in zip(
                    totals, [*map(cx.pinned, values)] if is_crossed else values, strict=True
                ):
                    cx.assign(total, value)

    arrays.each(cx, array.extents, one)
    return totals


def _along(
    cx: Unit,
    reduced: Callable[[Array, Operand | None], Operand],
    given: Operand,
    dim: Operand | None,
    mask: Operand | None,
) -> Operand:
    """Applies a reduction to the whole array, or to each of its lines in one dimension."""
    array, mask = whole(given), mask and arrays.invariant(cx, mask)
    if isinstance(mask, Array):
        array = replace(array, extents=arrays.agree(cx, array.extents, mask.extents))
    if not dim:
        return reduced(array, mask)
    axis = axis_number(cx, dim, array.rank)

    def at(indices: Indices) -> Scalar:
        def line(own: Array) -> Array:
            return Array(
                own.type,
                (array.extents[axis],),
                lambda k: own.at([*indices[:axis], *k, *indices[axis:]]),
            )

        found = reduced(line(array), line(mask) if isinstance(mask, Array) else mask)
        return found.first() if isinstance(found, Array) else found

    others = [x for k, x in enumerate(array.extents) if k != axis]
    return arrays.computed(cx, others, at, array, mask) if others else at([])


def _combined(
    cx: Unit, name: str, start: Scalar, combine: Callable[[Scalar, Scalar], Scalar]
) -> Callable[[Array, Operand | None], Scalar]:
    def step(
        element: Scalar, indices: Indices, totals: Sequence[Expr]
    ) -> tuple[Expr, Sequence[Expr]]:
        return TRUE, combine(made(start.type, *totals), element).parts

    return lambda array, mask: made(
        start.type, *_accumulated(cx, name, array, mask, start.parts, step)
    )


def _arithmetic(
    name: str, cx: Unit, array: Operand, dim: Operand | None, mask: Operand | None
) -> Operand:
    if not array.type.is_numeric:
        raise invalid(f"{name} takes numbers, not {array.type}.")
    start, operator = literal(array.type, name == "product"), "*" if name == "product" else "+"
    return _along(cx, _combined(cx, name, start, partial(applied, cx, operator)), array, dim, mask)


def _worst(name: str, type: Data) -> Scalar:
    """The result for no elements."""
    if type.category not in ("integer", "real"):
        raise invalid(f"{name} takes integers or reals, not {type}.")
    limits = np.finfo(type.ir.dtype) if type.ir.is_float else np.iinfo(type.ir.dtype)
    found = limits.min if name.startswith("max") else limits.max
    return literal(type, float(found) if type.ir.is_float else int(found))


def _extreme(
    name: str, cx: Unit, array: Operand, dim: Operand | None, mask: Operand | None
) -> Operand:
    def combine(total: Scalar, element: Scalar) -> Scalar:
        return made(total.type, cx.op(name[:3], *total.parts, *scalars.parts(cx, element)))

    return _along(cx, _combined(cx, name, _worst(name, array.type), combine), array, dim, mask)


for _names, _handler in {"sum product": _arithmetic, "maxval minval": _extreme}.items():
    for _name in _names.split():
        intrinsic(_name, "array dim? mask?")(partial(_handler, _name))


def _logical(name: str, cx: Unit, mask: Operand, dim: Operand | None) -> Operand:
    combine = partial(applied, cx, {"all": ".and.", "any": ".or.", "parity": ".neqv."}[name])
    return _along(
        cx, _combined(cx, name, literal(mask.type, name == "all"), combine), mask, dim, None
    )


for _name in ("all", "any", "parity"):
    intrinsic(_name, "mask dim?")(partial(_logical, _name))


@intrinsic("count", "mask dim? kind?")
def counted(
    cx: Unit, mask: Operand, dim: Operand | None = None, kind: Operand | None = None
) -> Operand:
    type = typed(cx, "integer", kind)

    def combine(total: Scalar, element: Scalar) -> Scalar:
        return made(type, cx.op("add", *total.parts, cx.cast(scalars.truth(cx, element), type.ir)))

    return _along(cx, _combined(cx, "count", literal(type, 0), combine), mask, dim, None)


def _location(
    name: str,
    cx: Unit,
    given: Operand,
    dim: Operand | None,
    mask: Operand | None,
    kind: Operand | None,
) -> Operand:
    def step(
        element: Scalar, indices: Indices, totals: Sequence[Expr]
    ) -> tuple[Expr, Sequence[Expr]]:
        (value,) = scalars.held(cx, element).parts
        is_better = cx.op("gt" if name == "maxloc" else "lt", value, totals[0])
        is_first = cx.op("eq", totals[1], ZERO)
        return cx.op("or", is_better, is_first) if mask else is_better, [
            value,
            *(cx.op("add", x, ONE) for x in indices),
        ]

    def reduced(array: Array, own: Operand | None) -> Array:
        """Without a mask it starts at the first element, if there is one."""
        start = (
            ZERO if mask else cx.cast(cx.op("gt", arrays.size(cx, array.extents), ZERO), INDEX.ir)
        )
        starts = [*_worst(name, array.type).parts, *[start] * array.rank]
        return vector(cx, _accumulated(cx, name, array, own, starts, step)[1:], kind)

    return _along(cx, reduced, given, dim, mask)


for _name in ("maxloc", "minloc"):
    intrinsic(_name, "array dim? mask? kind?")(partial(_location, _name))


@intrinsic("findloc", "array value dim? mask? kind?")
def _find(
    cx: Unit,
    given: Operand,
    value: Operand,
    dim: Operand | None,
    mask: Operand | None,
    kind: Operand | None,
) -> Operand:
    def step(
        is_equal: Scalar, indices: Indices, totals: Sequence[Expr]
    ) -> tuple[Expr, Sequence[Expr]]:
        is_new = cx.op("and", cx.op("eq", totals[0], ZERO), scalars.truth(cx, is_equal))
        return is_new, [cx.op("add", x, ONE) for x in indices]

    def reduced(array: Array, own: Operand | None) -> Array:
        return vector(cx, _accumulated(cx, "findloc", array, own, [ZERO] * array.rank, step), kind)

    return _along(
        cx, reduced, arrays.elementwise(cx, partial(applied, cx, "=="), given, value), dim, mask
    )


@intrinsic("norm2", "x dim?")
def _norm(cx: Unit, x: Operand, dim: Operand | None) -> Operand:
    squares = arrays.elementwise(cx, lambda own: applied(cx, "**", own, literal(INDEX, 2)), x)
    return arrays.elementwise(
        cx, partial(FUNCTIONS["sqrt"].handler, cx), _arithmetic("sum", cx, squares, dim, None)
    )


# Products


def _operators(a: Data, b: Data) -> tuple[str, str]:
    """The operators by which a product of these types multiplies and adds."""
    return (".and.", ".or.") if a.category == b.category == "logical" else ("*", "+")


@intrinsic("dot_product", "vector_a vector_b")
def _dot_product(cx: Unit, a: Operand, b: Operand) -> Operand:
    times, plus = _operators(a.type, b.type)
    if a.type.category == "complex":
        a = arrays.elementwise(cx, partial(FUNCTIONS["conjg"].handler, cx), a)
    products = arrays.elementwise(cx, partial(applied, cx, times), whole(a, 1), whole(b, 1))
    combine = _combined(cx, "dot_product", literal(products.type, 0), partial(applied, cx, plus))
    return combine(whole(products), None)


@intrinsic("matmul", "matrix_a matrix_b")
def _matrix_product(cx: Unit, left: Operand, right: Operand) -> Array:
    """Plain loops, along the columns. An operand that is an expression is computed first."""
    b = whole(right, 1, 2)
    a = whole(left, *((2,) if b.rank == 1 else (1, 2)))
    a, b = (x if x.strides or x.is_constant else assignments.copied_array(cx, x) for x in (a, b))
    (inner,), (times, plus) = (
        arrays.agree(cx, a.extents[-1:], b.extents[:1]),
        _operators(a.type, b.type),
    )
    with cx.inside(cx.scratch()):
        type = applied(cx, times, a.first(), b.first()).type

    def fill(target: Array) -> None:
        def column(outer: Indices) -> None:
            def add(indices: Indices) -> None:
                *row, k = indices
                total, term = (
                    target.at([*row, *outer]),
                    applied(cx, times, a.at(indices), b.at([k, *outer])),
                )
                scalars.store(cx, total, applied(cx, plus, total, term))

            zero = literal(type, 0)
            arrays.each(
                cx, a.extents[:-1], lambda row: scalars.store(cx, target.at([*row, *outer]), zero)
            )
            arrays.each(
                cx, [*a.extents[:-1], inner], add, arrays.INDEPENDENT if a.rank == 2 else NO_HINTS
            )

        arrays.each(cx, b.extents[1:], column)

    like = arrays.blank(type, [*a.extents[:-1], *b.extents[1:]])
    return replace(like, fill=fill, uses=scattered(a, b))
