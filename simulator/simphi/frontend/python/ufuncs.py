"""Lowers calls of ufuncs: NumPy's, and those made by `@vectorize` and `@guvectorize`."""

import ast
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from simphi.frontend.python import arrays, creation, elementwise, slices, temporaries
from simphi.frontend.python.emitter import IrBuilder
from simphi.frontend.python.frame import CallFrame
from simphi.frontend.python.promotion import element_from, result_of
from simphi.frontend.python.temporaries import Indices, as_view
from simphi.frontend.python.values import NONE, Number, OutsideSubset, Value, is_array, scalar
from simphi.frontend.ufuncs import core_dimensions, scalar_function
from simphi.ir.nodes import Expr


def call(
    out: IrBuilder,
    ufunc: Any,
    function: Callable[..., Value],
    given: Sequence[Value],
    named: dict[str, Value],
) -> Value:
    """`function` of numbers, or of arrays' elements. An array for the result may follow them."""
    operands, targets = given[: ufunc.nin], [*given[ufunc.nin :], *named.values()]
    if named.keys() - {"out"} or len(targets) > 1:
        raise OutsideSubset(
            f"{ufunc.__name__}() takes operands and out=. Remove the other arguments."
        )
    result = elementwise.apply(out, ufunc, function, *operands)
    for target in targets:
        slices.assign(out, view := as_view(out, target), result)
        return view
    return result


def vectorized(
    ufunc: Any, frame: CallFrame, given: Sequence[Value], named: dict[str, Value]
) -> Value:
    out = frame.out

    def function(*operands: Value) -> Number:
        types = [scalar(x).type for x in operands]
        result = result_of(ufunc, *types)  # which compiles a loop for them, if it may
        loops = [[np.dtype(x) for x in text.partition("->")[0]] for text in ufunc.types]
        exact = [x.dtype for x in types]
        fitting = (x for x in [exact] * (exact in loops) + loops if all(map(np.can_cast, exact, x)))
        converted = map(out.convert, operands, map(element_from, next(fitting, loops[0])))
        return out.convert(out.call(scalar_function(ufunc), *converted), result)

    return call(out, ufunc, function, given, named)


def generalized(
    gufunc: Any, frame: CallFrame, given: Sequence[Value], named: dict[str, Value]
) -> Value:
    """The function is called for each index of the dimensions before its own."""
    out, function, cores = frame.out, scalar_function(gufunc), core_dimensions(gufunc)
    if named or len(given) != len(cores):
        raise OutsideSubset(
            f"{function.__name__}() needs its inputs and then its outputs. Pass them all."
        )
    source, values = (
        frame.outside.source_of(function, function),
        [temporaries.stored(out, x) for x in given],
    )
    indexed = {ast.unparse(x.value) for x in ast.walk(source.node) if isinstance(x, ast.Subscript)}
    lengths, outer = dict[str, Expr](), []
    for value, core in zip(values, cores, strict=True):
        shape = value.shape if is_array(value) else ()
        if len(shape) < len(core):
            raise OutsideSubset(
                f"An argument of {function.__name__}() has too few dimensions. Reshape it."
            )
        outer.append(shape[: len(shape) - len(core)])
        for name, extent in zip(core, shape[len(outer[-1]) :], strict=True):
            elementwise.require_equal(out, lengths.setdefault(name, extent), extent)
    whole = max(outer, key=len)
    for pair in (x for shape in outer for x in zip(shape[::-1], whole[::-1], strict=False)):
        elementwise.require_equal(out, *pair)

    def part(name: str, value: Value, core: list[str], own: Indices, k: Indices) -> Value:
        """A number that the function indexes is an array of one element."""
        is_boxed = not core and name in indexed
        if not is_array(value):
            return creation.asarray(out, (value,)) if is_boxed else value
        view = as_view(out, value)
        return arrays.read(
            out, arrays.select(out, view, [*k[len(k) - len(own) :], *[NONE] * is_boxed]), view.text
        )

    def iteration(k: Indices) -> None:
        each = zip(source.parameters, values, cores, outer, strict=True)
        out.call(function, *(part(*argument, k) for argument in each))

    temporaries.nest(out, whole, iteration)
    return NONE
