"""Lowers a call of a `@stencil` function to a loop nest over the inner elements."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from simphi.frontend.python import arrays, creation, elementwise, temporaries
from simphi.frontend.python.emitter import IrBuilder
from simphi.frontend.python.frame import CallFrame
from simphi.frontend.python.temporaries import Indices, as_view
from simphi.frontend.python.values import (
    NONE,
    ArrayPart,
    Number,
    OutsideSubset,
    Static,
    Value,
    integer,
    scalar,
    whole_number,
)
from simphi.frontend.ufuncs import Stencil
from simphi.ir.nodes import Const, Expr, Var
from simphi.ir.types import Type


@dataclass
class StencilWindow:
    """An array whose indices count from the element that is being computed."""

    view: ArrayPart
    centre: Indices
    offsets: list[list[Expr | None]] = field(default_factory=list)  # of each use; None: a slice

    def item(self, out: IrBuilder, indices: Sequence[arrays.Index]) -> Value:
        if len(indices) != len(self.centre):
            raise OutsideSubset("A stencil indexes each dimension of its array. Write a[0, 0].")

        def moved(centre: Expr, offset: Any) -> Expr:
            return out.op(
                "add", centre, out.cast(whole_number(offset, "A stencil's index"), Type.I64)
            )

        self.offsets.append([x if isinstance(x, Expr) else None for x in indices])
        absolute: list[arrays.Index] = [
            arrays.Slice(moved(k, x.start), moved(k, x.stop))
            if isinstance(x, arrays.Slice)
            else moved(k, x)
            for k, x in zip(self.centre, indices, strict=True)
        ]
        return arrays.read(out, arrays.select(out, self.view, absolute), self.view.text)


def call(
    stencil: Stencil, frame: CallFrame, given: Sequence[Value], named: dict[str, Value]
) -> Value:
    out, target = frame.out, named.pop("out", NONE)
    if named or not given:
        raise OutsideSubset(
            "A stencil takes its arguments in order, and out=. Remove other keywords."
        )
    first = as_view(out, given[0])
    values = [first, *(temporaries.stored(out, value) for value in given[1:])]
    names = stencil.function.__code__.co_varnames
    offsets: list[list[Expr | None]] = []

    def element(centre: Indices) -> Number:
        windows = (
            Static(StencilWindow(x, centre, offsets))
            if isinstance(x, ArrayPart) and x.shape and name not in stencil.standard
            else x
            for name, x in zip(names, values, strict=False)
        )
        return scalar(out.inline(stencil.function, list(windows), {}))

    with out.nested():  # only to learn its type and its reach
        kind = element([Var(Type.I64, "#centre")] * len(first.shape)).type
    reach = stencil.neighborhood or [_reach(axis) for axis in zip(*offsets, strict=True)]
    if len(reach) != len(first.shape):
        raise OutsideSubset("A stencil needs a neighborhood for each dimension. Give it one.")
    border = frame.outside.value_of(stencil.border, "cval")
    result = (
        creation.empty_like(out, first, Static(kind.dtype))
        if target is NONE
        else as_view(out, target)
    )
    for own, wanted in zip(result.shape, first.shape, strict=False):
        elementwise.require_equal(out, own, wanted)
    inner: list[arrays.Index] = []
    for low, high in reach:
        low, high = max(-low, 0), max(high, 0)
        edges = [arrays.Slice(stop=integer(low))] * bool(low) + [
            arrays.Slice(integer(-high))
        ] * bool(high)
        for edge in edges * (target is NONE or stencil.has_border):
            part = arrays.select(out, result, [*[arrays.Slice()] * len(inner), edge])
            temporaries.fill(out, part, elementwise.of(out, border), temporaries.SERIAL)
        inner.append(arrays.Slice(integer(low), integer(-high) if high else None))

    def store(k: Indices) -> None:
        centre = [
            out.op("add", x, integer(max(-low, 0))) for x, (low, _) in zip(k, reach, strict=True)
        ]
        arrays.write(out, arrays.select(out, result, centre), element(centre), result.text)

    temporaries.nest(
        out, arrays.select(out, first, inner).shape, store, temporaries.with_threads(out)
    )
    return result


def _reach(offsets: Sequence[Expr | None]) -> tuple[int, int]:
    known = [int(x.value) for x in offsets if isinstance(x, Const)]
    if len(known) < len(offsets):
        raise OutsideSubset("This stencil's indices are not all constant. Give it a neighborhood.")
    return min(known), max(known)
