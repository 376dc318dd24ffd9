"""Lowers sums, extremes and the like of arrays to loops, in numba's order and types."""

import ast
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from simphi.frontend.python import arrays, elementwise, library, operators, reshaping, temporaries
from simphi.frontend.python.creation import element_named
from simphi.frontend.python.emitter import IrBuilder
from simphi.frontend.python.promotion import mean_type
from simphi.frontend.python.temporaries import SERIAL, Indices, computed, fill, nest, with_threads
from simphi.frontend.python.values import (
    NONE,
    Elementwise,
    Number,
    OutsideSubset,
    Value,
    describe,
    integer,
    is_array,
    number,
)
from simphi.ir.nodes import Directives, Expr, If
from simphi.ir.types import Element, Type

Step = Callable[[Number, Number], Number]
_ALONG_AN_AXIS = {"mean": "Divide a.sum(axis) by a.shape[axis].", "any": "Write a.sum(axis) > 0."}


def _operand(out: IrBuilder, name: str, a: Value, axis: Value = NONE) -> Elementwise:
    if not is_array(a):
        raise OutsideSubset(f"{name}() takes an array, not {describe(a)}. Use np.array([x]).")
    if axis is not NONE:
        fix = _ALONG_AN_AXIS.get(name, f"Loop over the other axes, as in a[:, j].{name}().")
        raise OutsideSubset(f"numba has no {name}() along an axis. {fix}")
    temporaries.charge_for(out, a)
    return elementwise.as_type(out, a)


def _in_memory_order(array: Elementwise) -> Elementwise:
    return temporaries.flipped(array) if temporaries.is_in_columns(array) else array


def _folded(
    out: IrBuilder, array: Elementwise, start: Number, step: Step, hints: Directives
) -> Number:
    total = out.accumulator("the result", start)
    nest(out, array.shape, lambda k: out.update(total, step(total, array.item(k))), hints)
    return total


def _total_type(element: Element, dtype: Value) -> Element:
    if dtype is not NONE or element.dtype.kind in "fc":
        return element_named(dtype, element)
    return Type.U64 if element.dtype.kind == "u" else Type.I64


def _arithmetic(out: IrBuilder, operator: ast.operator, kind: Element) -> Step:
    return lambda a, b: out.convert(operators.binary(out, operator, a, out.convert(b, kind)), kind)


def _along(array: Elementwise, axis: int, indices: Indices) -> Elementwise:
    """The elements along one axis, at these indices of the others."""
    line = array.shape[axis : axis + 1]
    return Elementwise(
        array.element, line, lambda k: array.item([*indices[:axis], *k, *indices[axis:]])
    )


def total(out: IrBuilder, a: Value, axis: Value = NONE, dtype: Value = NONE) -> Value:
    array = _operand(out, "sum", a)
    kind, place = _total_type(array.element, dtype), reshaping.axis_of(array, axis)
    zero, add = out.convert(integer(0), kind), _arithmetic(out, ast.Add(), kind)
    if place is None or len(array.shape) == 1:
        return _folded(out, _in_memory_order(array), zero, add, with_threads(out))
    shape = array.shape[:place] + array.shape[place + 1 :]
    if place == len(shape):
        each = Elementwise(
            kind, shape, lambda k: _folded(out, _along(array, place, k), zero, add, SERIAL)
        )
        return computed(out, each, SERIAL)
    sums = computed(out, Elementwise(kind, shape, lambda _: zero), SERIAL)

    def add_element(k: Indices) -> None:
        own = [*k[:place], *k[place + 1 :]]
        value = add(elementwise.of(out, sums).item(own), array.item(k))
        arrays.write(out, arrays.select(out, sums, own), value, sums.text)

    nest(out, array.shape, add_element)
    return sums


def prod(out: IrBuilder, a: Value, axis: Value = NONE) -> Value:
    array = _in_memory_order(_operand(out, "prod", a, axis))
    kind = _total_type(array.element, NONE)
    multiply = _arithmetic(out, ast.Mult(), kind)
    hints = SERIAL if arrays.is_complex(kind) else with_threads(out)
    return _folded(out, array, out.convert(integer(1), kind), multiply, hints)


def mean(out: IrBuilder, a: Value, axis: Value = NONE) -> Value:
    array = _in_memory_order(_operand(out, "mean", a, axis))
    kind = array.element if array.element.dtype.kind in "fc" else Type.F64
    zero, add = out.convert(integer(0), kind), _arithmetic(out, ast.Add(), kind)
    found, size = _folded(out, array, zero, add, with_threads(out)), out.product(array.shape)
    wide = found if arrays.is_complex(kind) else out.convert(found, Type.F64)
    return out.convert(operators.binary(out, ast.Div(), wide, size), mean_type(kind))


def truth(name: str, out: IrBuilder, a: Value, axis: Value = NONE) -> Value:
    """`any` or `all`."""
    array, operator = (
        _in_memory_order(_operand(out, name, a, axis)),
        "or" if name == "any" else "and",
    )

    def step(so_far: Number, item: Number) -> Number:
        return out.op(operator, number(so_far), operators.truth(out, item))

    return _folded(out, array, out.convert(integer(name == "all"), Type.BOOL), step, SERIAL)


def _extreme(name: str, out: IrBuilder, array: Elementwise, hints: Directives) -> Expr:
    function = np.minimum if name == "min" else np.maximum

    def step(a: Number, b: Number) -> Number:
        return library.apply_rule(out, function, [number(a), number(b)])

    return number(_folded(out, array, array.item([integer(0)] * len(array.shape)), step, hints))


def extreme(name: str, out: IrBuilder, a: Value, axis: Value = NONE) -> Value:
    """`min` or `max`."""
    return _extreme(name, out, _in_memory_order(_operand(out, name, a, axis)), with_threads(out))


def position(name: str, out: IrBuilder, a: Value, axis: Value = NONE) -> Value:
    """The index of the first NaN, or else of the first "min" or "max"."""
    array = _operand(out, f"arg{name}", a)
    if (place := reshaping.axis_of(array, axis)) is None or len(array.shape) == 1:
        flat = array if len(array.shape) == 1 else elementwise.of(out, reshaping.ravel(out, a))
        return (_in_two_passes if out.has_threads else _in_one_pass)(name, out, flat)
    shape = array.shape[:place] + array.shape[place + 1 :]
    each = Elementwise(Type.I64, shape, lambda k: _in_one_pass(name, out, _along(array, place, k)))
    return computed(out, each, SERIAL)


def _in_two_passes(name: str, out: IrBuilder, array: Elementwise) -> Expr:
    """Threads find the extreme, and then its first place."""
    best = _extreme(name, out, array, with_threads(out))

    def place(k: Indices) -> Number:
        item = out.once(number(array.item(k)))
        is_there = out.op("or", out.op("eq", item, best), out.op("ne", item, item))
        return out.op("select", is_there, k[0], array.shape[0])

    def first(a: Number, b: Number) -> Number:
        return out.op("min", number(a), number(b))

    return number(
        _folded(out, replace(array, item=place), array.shape[0], first, with_threads(out))
    )


def _in_one_pass(name: str, out: IrBuilder, array: Elementwise) -> Expr:
    best = number(out.accumulator("the extreme", number(array.item([integer(0)]))))
    place, first_nan = out.temporary(integer(0)), out.temporary(array.shape[0])

    def compare(indices: Indices) -> None:
        item = out.once(number(array.item(indices)))
        with out.nested() as better:
            out.update(best, item)
            out.assign(place, indices[0])
        wins = out.op("lt" if name == "min" else "gt", item, best)
        out.block.append(If(wins, tuple(better), (), out.position))
        if item.type.is_float:
            if_nan = out.op("select", out.op("ne", item, item), indices[0], array.shape[0])
            out.assign(first_nan, out.op("min", first_nan, if_nan))

    nest(out, array.shape, compare)
    return out.op("select", out.op("lt", first_nan, array.shape[0]), first_nan, place)


def running(operator: ast.operator, out: IrBuilder, a: Value, axis: Value = NONE) -> Value:
    """`cumsum` or `cumprod`."""
    array = _operand(out, "cumsum", a)
    kind, place = _total_type(array.element, NONE), reshaping.axis_of(array, axis)
    step, result = _arithmetic(out, operator, kind), temporaries.allocate(out, kind, array.shape)
    if place is None:
        so_far = out.accumulator(
            "the result", out.convert(integer(isinstance(operator, ast.Mult)), kind)
        )

        def item(k: Indices) -> Number:
            out.update(so_far, step(so_far, array.item(k)))
            return so_far

        fill(out, result, Elementwise(kind, array.shape, item), SERIAL)
        return reshaping.ravel(out, result)
    fill(out, result, array, SERIAL)
    earlier, later = (
        arrays.select(out, result, [*[arrays.Slice()] * place, part])
        for part in (arrays.Slice(stop=integer(-1)), arrays.Slice(integer(1)))
    )
    before, own = elementwise.of(out, earlier), elementwise.of(out, later)
    fill(out, later, replace(own, item=lambda k: step(before.item(k), own.item(k))), SERIAL)
    return result
