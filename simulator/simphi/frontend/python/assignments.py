"""Assignments to names, to elements and to tuples of them."""

import ast
from collections.abc import Sequence

from simphi.frontend.python import arrays, operators
from simphi.frontend.python.emitter import Emitter
from simphi.frontend.python.expressions import Expressions
from simphi.frontend.python.failures import require
from simphi.frontend.python.values import (
    Unsupported,
    Value,
    View,
    describe,
    integer,
    number,
    scalars,
)
from simphi.ir import walk
from simphi.ir.failures import Failure
from simphi.ir.nodes import Store


def assign(expressions: Expressions, target: ast.expr, value: Value) -> None:
    frame, out = expressions.frame, expressions.frame.out
    match target:
        case ast.Name(name):
            frame.bind(name, value)
        case ast.Tuple(targets) | ast.List(targets):
            _unpack(expressions, targets, value)
        case ast.Subscript():
            with out.nested() as block:
                element = _element(expressions, target)
            if walk.written(tuple(block)):
                value = out.loaded(value)
            out.block.extend(block)
            _store(expressions, target, element, value)
        case _:
            raise Unsupported(
                f"'{ast.unparse(target)}' cannot be assigned. Assign names and array elements."
            )


def update(expressions: Expressions, node: ast.AugAssign) -> None:
    """`target += value` and the like; an element's indices are evaluated once."""
    out = expressions.frame.out
    if isinstance(node.target, ast.Subscript):
        element = out.loaded(_element(expressions, node.target))
        assert isinstance(element, View)
        old = arrays.read(out, element, ast.unparse(node.target))
        (old,), operand = expressions.following([old], node.value)
        _store(expressions, node.target, element, operators.binary(out, node.op, old, operand))
    else:
        old, operand = expressions.values([node.target, node.value])
        assign(expressions, node.target, operators.binary(out, node.op, old, operand))


def _element(expressions: Expressions, target: ast.Subscript) -> View:
    container, indices = expressions.subscripted(target)
    name = ast.unparse(target.value)
    if not isinstance(container, View):
        raise Unsupported(f"'{name}' is {describe(container)}. Only arrays can be assigned into.")
    if not container.allocations.isdisjoint(expressions.frame.outside.constants):
        raise Unsupported(
            f"'{name}' is a global array, which numba makes read-only. Pass it as an argument."
        )
    element = arrays.select(expressions.frame.out, container, indices)
    if element.shape:
        raise Unsupported(
            "Assigning to a slice or a whole row is not supported. Write a loop over the elements."
        )
    return element


def _store(expressions: Expressions, target: ast.expr, element: View, value: Value) -> None:
    out = expressions.frame.out
    stored = out.cast(number(value), element.element)
    address = arrays.address(element, ast.unparse(target))
    out.block.append(Store(address, stored, out.unique(), out.position))


def _unpack(expressions: Expressions, targets: Sequence[ast.expr], value: Value) -> None:
    frame = expressions.frame
    if isinstance(value, View):
        value = _items(frame.out, value, len(targets))
    if not isinstance(value, tuple) or len(value) != len(targets):
        raise Unsupported(
            f"{len(targets)} targets cannot be unpacked from {describe(value)}. Match the counts."
        )
    # An item is set aside only if an earlier target may change it, so reductions keep their form.
    items = [
        frame.snapshot(item) if _may_change(expressions, targets[:n], item) else item
        for n, item in enumerate(value)
    ]
    for target, item in zip(targets, items, strict=True):
        assign(expressions, target, item)


def _items(out: Emitter, view: View, count: int) -> Value:
    """The elements or rows of an array that has to have so many."""
    require(out, out.op("eq", view.shape[0], integer(count)), Failure.UNPACKING)
    parts = (arrays.select(out, view, [integer(k)]) for k in range(count))
    return tuple(arrays.read(out, part, "the unpacked array") for part in parts)


def _may_change(expressions: Expressions, targets: Sequence[ast.expr], value: Value) -> bool:
    read = {variable for part in scalars(value).values() for variable in walk.reads(part)}
    names = expressions.frame.names
    return any(
        not isinstance(target, ast.Name)
        or not read.isdisjoint(scalars(names.get(target.id, ())).values())
        for target in targets
    )
