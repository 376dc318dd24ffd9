"""Lowers `np.dot` and `@` to loops that give the values of the library's call.

The loops carry a `library` directive, which tells later stages what they stand for. They follow the
rows of a matrix, as the library would. Under parallel=True numba writes the products with a vector
as parallel loops of its own.
"""

import ast
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from simphi.frontend.python import arrays, elementwise, operators, slices
from simphi.frontend.python.emitter import IrBuilder
from simphi.frontend.python.routines import linear_algebra
from simphi.frontend.python.temporaries import SERIAL, Indices, as_view, fill, nest, with_threads
from simphi.frontend.python.values import (
    NONE,
    ArrayPart,
    Elementwise,
    Number,
    OutsideSubset,
    Value,
    Whole,
    integer,
)
from simphi.ir import walk
from simphi.ir.nodes import Block, Directives, Loop

_SUM = Directives(library="sum")
_CALL = Directives(parallel=True, schedule="static", library="call", statement="serial")
_COLUMNS = 64  # that a thread takes at a time, of a vector's product with a matrix


def dot(out: IrBuilder, a: Value, b: Value, target: Value = NONE) -> Value:
    """The product of two arrays. `target` is the array to store it in."""
    left, right = as_view(out, a), as_view(out, b)
    ranks = len(left.shape), len(right.shape)
    if left.element != right.element or left.element.dtype.kind not in "fc" or max(ranks) > 2:
        raise OutsideSubset(
            "A product takes vectors or matrices of one float or complex type. Use .astype()."
        )
    elementwise.require_equal(out, left.shape[-1], right.shape[0])
    if ranks == (1, 1):
        return _inner(out, left, right, (), replace(with_threads(out), library="sum"))
    if out.in_parallel and ranks == (2, 2):
        out.report(
            "untuned-library", "warning", "In a parallel loop, this is timed as plain loops."
        )
    shape = *left.shape[:-1], *right.shape[1:]
    if ranks == (1, 2) and out.has_threads and not out.in_parallel:
        product = as_library(out, linear_algebra.weighted_rows, left, right)
    else:
        product = Whole(left.element, shape, partial(_multiply, out, left, right), (left, right))
    if target is NONE:
        return product
    slices.assign(out, view := as_view(out, target), product)
    return view


def as_library(out: IrBuilder, routine: Callable[..., object], *arguments: Value) -> Value:
    """Calls a routine whose loops stand for a library's, which adds in an order of its own."""

    def marked(block: Block) -> Block:
        inner = (walk.map_blocks(statement, marked) for statement in block)
        return tuple(
            replace(x, directives=replace(x.directives, library="sum"))
            if isinstance(x, Loop)
            else x
            for x in inner
        )

    with out.nested() as block:
        result = out.call(routine, *arguments)
    out.block.extend(marked(tuple(block)))
    return result


def _term(out: IrBuilder, total: Number, a: Number, b: Number) -> Number:
    return operators.binary(out, ast.Add(), total, operators.binary(out, ast.Mult(), a, b))


def _inner(
    out: IrBuilder, a: ArrayPart, b: ArrayPart, indices: Indices, hints: Directives
) -> Number:
    """The element of the product at these indices."""
    left, right, rows = elementwise.of(out, a), elementwise.of(out, b), len(a.shape) - 1
    total = out.accumulator("the product", out.convert(integer(0), a.element))

    def add(k: Indices) -> None:
        factors = left.item([*indices[:rows], *k]), right.item([*k, *indices[rows:]])
        out.update(total, _term(out, total, *factors))

    nest(out, b.shape[:1], add, hints)
    return total


def _multiply(out: IrBuilder, a: ArrayPart, b: ArrayPart, target: ArrayPart) -> None:
    hints = replace(_CALL, library="product") if len(target.shape) == 2 else _CALL
    if len(b.shape) == 1 and out.has_threads:
        hints = with_threads(out)
    if out.in_parallel:
        hints = _SUM
    if len(b.shape) == 1 or arrays.is_transposed(b) or out.guesses.is_unit(b.shape[1]):
        each = Elementwise(a.element, target.shape, lambda k: _inner(out, a, b, k, _SUM))
        fill(out, target, each, hints)
    elif len(a.shape) == 2:

        def row(k: Indices) -> None:
            _add_rows(out, arrays.select(out, a, k), b, arrays.select(out, target, k))

        nest(out, a.shape[:1], row, hints)
    else:

        def columns(k: Indices) -> None:
            first = out.op("mul", k[0], integer(_COLUMNS))
            part = arrays.Slice(first, out.op("add", first, integer(_COLUMNS)))
            matrix = arrays.select(out, b, [arrays.Slice(), part])
            _add_rows(out, a, matrix, arrays.select(out, target, [part]))

        nest(out, [out.op("trips", integer(0), b.shape[1], integer(_COLUMNS))], columns, hints)


def _add_rows(out: IrBuilder, weights: ArrayPart, matrix: ArrayPart, target: ArrayPart) -> None:
    """The target becomes the sum of the matrix's rows, each times its weight."""
    sums, rows = elementwise.of(out, target), elementwise.of(out, matrix)
    fill(out, target, elementwise.of(out, integer(0)), SERIAL)

    def add_row(k: Indices) -> None:
        weight = elementwise.of(out, elementwise.of(out, weights).item(k)).item(())
        added = replace(sums, item=lambda j: _term(out, sums.item(j), weight, rows.item([*k, *j])))
        fill(out, target, added, Directives(library="sum", ivdep=True))

    nest(out, matrix.shape[:1], add_row, _SUM)
