"""Chooses between two scalars by a condition, for `merge`, shifts, `.and.` and `.or.`."""

from collections.abc import Callable

from simphi.frontend.fortran import scalars
from simphi.frontend.fortran.assignments import in_memory
from simphi.frontend.fortran.problems import invalid
from simphi.frontend.fortran.unit import Unit
from simphi.frontend.fortran.values import Scalar, made
from simphi.frontend.lowering.operators import is_harmless, unchecked
from simphi.frontend.lowering.values import Place
from simphi.ir.nodes import Const, Expr, If


def chosen(
    cx: Unit, condition: Expr, first: Callable[[], Scalar], second: Callable[[], Scalar]
) -> Scalar:
    """One of two values. Only the chosen one is evaluated, unless that can do no harm."""
    if isinstance(condition, Const):
        return first() if condition.value else second()
    blocks, values = [], []
    for give in (first, second):
        with cx.nested() as block:
            value = give()
            values.append(
                made(value.type, *scalars.parts(cx, value))
                if value.type.has_parts
                else in_memory(cx, value)
            )
        blocks.append(block)
    a, b = values
    if a.type != b.type:
        raise invalid(f"The two values must have one type, not {a.type} and {b.type}.")
    pairs = list(
        zip(*(x.parts or ([x.place.pointer] if x.place else []) for x in values), strict=True)
    )
    if not any(blocks) and all(is_harmless(cx, x) for pair in pairs for x in pair):
        condition = cx.pinned(condition) if len(pairs) > 1 else condition
        found = [cx.op("select", condition, *map(unchecked, pair)) for pair in pairs]
    else:
        results = [cx.variable(x.type) for x, _ in pairs]
        for side, block in enumerate(blocks):
            with cx.nested() as ending:
                for result, pair in zip(results, pairs, strict=True):
                    cx.assign(result, pair[side])
            block += ending
        cx.emit(If(condition, tuple(blocks[0]), tuple(blocks[1]), cx.position))
        found = list(results)
    if a.place:
        return Scalar(a.type, place=Place(a.place.type, found[0], a.place.text), length=a.length)
    return made(a.type, *found)
