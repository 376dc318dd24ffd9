"""Lowers `np.dot` and `@` to loops that give the values of the library's call.

The loops carry a `library` directive, which tells later stages what they stand for.
"""

from simphi.frontend.python import elementwise, slices
from simphi.frontend.python.elementwise import Indices
from simphi.frontend.python.frame import CallFrame
from simphi.frontend.python.values import ArrayPart, Elementwise, Unsupported, Value
from simphi.ir.folding import constant
from simphi.ir.nodes import Directives, Expr, Var


def dot(frame: CallFrame, *arguments: Value) -> Value:
    """The product of two arrays. A third argument is the array to store it in."""
    match arguments:
        case ArrayPart() as a, ArrayPart() as b:
            return _product(frame, a, b)
        case ArrayPart() as a, ArrayPart() as b, ArrayPart() as target:
            slices.assign(frame, target, _product(frame, a, b))
            return target
    raise Unsupported("A product takes two arrays or slices. Store an expression in one first.")


def _product(frame: CallFrame, a: ArrayPart, b: ArrayPart) -> Value:
    out = frame.out
    if not (
        a.element == b.element
        and a.element.dtype.kind == "f"
        and {len(a.shape), len(b.shape)} <= {1, 2}
    ):
        raise Unsupported(
            "A product takes vectors or matrices, both of float32 or both of float64."
        )
    left, right, rows = elementwise.of(out, a), elementwise.of(out, b), len(a.shape) - 1
    elementwise.require_shape(out, a.shape[-1:], b.shape[:1])

    def item(indices: Indices) -> Expr:
        total = Var(left.element, f"the product#{out.unique()}")

        def add(k: list[Expr]) -> None:
            factors = left.item([*indices[:rows], *k]), right.item([*k, *indices[rows:]])
            out.assign(total, out.op("add", total, out.op("mul", *factors)))

        out.assign(total, constant(total.type, 0))
        elementwise.nest(frame, b.shape[:1], add, Directives(library="sum"))
        return total

    if not (shape := (*a.shape[:-1], *b.shape[1:])):
        return item(())
    if out.in_parallel and len(shape) == 2:
        out.report(
            "untuned-library", "warning", "In a parallel loop, this is timed as plain loops."
        )
    outer = Directives(
        parallel=True, schedule="static", library="product" if len(shape) == 2 else None
    )
    return Elementwise(
        left.element, shape, item, (), (a, b), Directives() if out.in_parallel else outer
    )
