"""Lowers assignments to names, to elements and slices, and to tuples of them."""

import ast
from collections.abc import Sequence
from dataclasses import replace

from simphi.frontend.python import arrays, operators, picking, slices, temporaries
from simphi.frontend.python.emitter import IrBuilder
from simphi.frontend.python.expressions import Expressions, require_writable
from simphi.frontend.python.failures import require
from simphi.frontend.python.values import (
    ArrayPart,
    OutsideSubset,
    Static,
    Value,
    describe,
    integer,
    scalars,
)
from simphi.ir import walk
from simphi.ir.failures import Failure


def assign(expressions: Expressions, target: ast.expr, value: Value) -> None:
    """Lowers `target = value`, for a value that has been evaluated already."""
    frame, out = expressions.frame, expressions.frame.out
    match target:
        case ast.Name(name):
            frame.bind(name, value)
        case ast.Tuple(targets) | ast.List(targets):
            _unpack(expressions, targets, value)
        case ast.Subscript() | ast.Attribute():
            with out.nested() as block:
                part, chosen = _part(expressions, target)
            value = temporaries.ahead_of(out, tuple(block), value)
            out.block.extend(block)
            if chosen:
                picking.assign(out, part, chosen, value)
            elif part.shape:
                slices.assign(out, part, value)
            else:
                arrays.write(out, part, value, part.text)
        case _:
            raise OutsideSubset(
                f"'{ast.unparse(target)}' cannot be assigned. Assign names and array elements."
            )


def update(expressions: Expressions, node: ast.AugAssign) -> None:
    """`target += value` and the like; an element's indices are evaluated once."""
    frame, out = expressions.frame, expressions.frame.out
    if isinstance(node.target, ast.Name):
        old, operand = expressions.values([node.target, node.value])
        if isinstance(old, ArrayPart) and old.shape:
            require_writable(frame, old)
            slices.update(out, old, node.op, operand)
        else:
            assign(expressions, node.target, operators.binary(out, node.op, old, operand))
        return
    found, chosen = _part(expressions, node.target)
    if chosen:
        chosen = picking.IndexArray(temporaries.as_view(out, chosen.index), chosen.axis)
        picked = temporaries.as_view(out, picking.read(out, found, chosen))
        slices.update(out, picked, node.op, expressions.value(node.value))
        picking.assign(out, found, chosen, picked)
        return
    part = out.loaded(found)
    assert isinstance(part, ArrayPart)
    (old,), operand = expressions.following([arrays.read(out, part, part.text)], node.value)
    if part.shape:
        slices.update(out, part, node.op, operand)
    else:
        arrays.write(out, part, operators.binary(out, node.op, old, operand), part.text)


def _part(
    expressions: Expressions, target: ast.Subscript | ast.Attribute
) -> tuple[ArrayPart, picking.IndexArray | None]:
    """What is assigned, or else a whole array and the array that chooses among its elements."""
    indices: list[arrays.Index]
    if isinstance(target, ast.Attribute):
        container, indices = expressions.value(target.value), [Static(target.attr)]
    else:
        container, indices = expressions.subscripted(target)
    name = ast.unparse(target.value)
    if not isinstance(container, ArrayPart):
        raise OutsideSubset(f"'{name}' is {describe(container)}. Only arrays can be assigned into.")
    require_writable(expressions.frame, container)
    part, chosen = picking.select(expressions.frame.out, container, indices)
    return replace(part, text=ast.unparse(target)), chosen


def _unpack(expressions: Expressions, targets: Sequence[ast.expr], value: Value) -> None:
    frame = expressions.frame
    value = temporaries.stored(frame.out, value)
    if isinstance(value, ArrayPart) and value.shape:
        value = _items(frame.out, value, len(targets))
    if not isinstance(value, tuple) or len(value) != len(targets):
        raise OutsideSubset(
            f"{len(targets)} targets cannot be unpacked from {describe(value)}. Match the counts."
        )
    # An item is set aside only if an earlier target may change it, so reductions keep their form.
    items = [
        frame.snapshot(item) if _may_change(expressions, targets[:n], item) else item
        for n, item in enumerate(value)
    ]
    for target, item in zip(targets, items, strict=True):
        assign(expressions, target, item)


def _items(out: IrBuilder, view: ArrayPart, count: int) -> Value:
    """The elements or rows of an array, after a check that it has `count` of them."""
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
