"""Reads the heading of a `for` loop: how often it runs, what it yields, and its directives.

Ranges, arrays, tuples, `enumerate` and `zip` all become a counted loop, with a function from its
index to the item.
"""

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

import numba

from simphi.diagnostics import Position, suggest
from simphi.frontend.loop import loop
from simphi.frontend.python import arrays, temporaries
from simphi.frontend.python.expressions import Expressions
from simphi.frontend.python.promotion import from_numba, resolve
from simphi.frontend.python.values import (
    NONE,
    ArrayPart,
    OutsideSubset,
    Static,
    Value,
    describe,
    integer,
    whole_number,
)
from simphi.ir.nodes import Const, Directives, Expr, Var
from simphi.ir.types import Type
from simphi.machine.schedule import Schedule

_DIRECTIVES = (
    "parallel",
    "schedule",
    "simd",
    "safelen",
    "vectorlength",
    "ivdep",
    "aligned",
    "nontemporal",
    "unroll",
    "prefetch",
)


@dataclass(frozen=True)
class Heading:
    """A `for` loop's iterations: `trips` indices, from `start` in steps of `step`."""

    trips: Expr
    item: Callable[[Expr], Value]  # what the loop yields at an index
    start: Const | Var = field(default=integer(0))
    step: Const | Var = field(default=integer(1))
    directives: Directives = field(default_factory=Directives)
    is_range: bool = False


def read_heading(expressions: Expressions, node: ast.expr) -> Heading:
    """The heading for what follows `in`."""
    if isinstance(node, ast.Call):
        callee = expressions.value(node.func)
        function = callee.value if isinstance(callee, Static) else None
        if function is range or function is numba.prange or function is loop:
            return _range(expressions, node, function)
        if function is enumerate:
            return _enumerate(expressions, node)
        if function is zip:
            return _zip(expressions, node)
        if function is reversed:
            raise OutsideSubset("reversed() is not supported. Count down: range(n - 1, -1, -1).")
    out = expressions.frame.out
    items = expressions.frame.snapshot(temporaries.settled(out, expressions.value(node)))
    if isinstance(items, tuple):
        return Heading(integer(len(items)), lambda index: arrays.tuple_item(out, items, index))
    if not isinstance(items, ArrayPart) or not items.shape:
        raise OutsideSubset(f"A loop cannot run over {describe(items)}. Use range() or an array.")
    text = f"{ast.unparse(node)}[...]"
    trips = out.op("trips", integer(0), items.shape[0], integer(1))
    return Heading(trips, lambda index: arrays.read(out, arrays.select(out, items, [index]), text))


def _range(expressions: Expressions, node: ast.Call, function: object) -> Heading:
    frame, out, name = expressions.frame, expressions.frame.out, ast.unparse(node.func)
    directives = Directives(parallel=function is numba.prange)
    if function is loop:
        directives = _directives(expressions, node.keywords)
    elif node.keywords:
        raise OutsideSubset(f"{name}() takes no keywords. For directives, use simphi.loop().")
    if out.is_library:
        hints = temporaries.with_threads(out) if directives.parallel else temporaries.SERIAL
        directives = replace(hints, parallel=hints.parallel and not out.in_parallel)
    given = [whole_number(x, f"A bound of {name}()") for x in expressions.values(node.args)]
    if not 1 <= len(given) <= 3:
        raise OutsideSubset(f"{name}() takes 1 to 3 bounds, not {len(given)}.")
    type = from_numba(resolve(range, *(bound.type for bound in given))[1].dtype)
    bounds = [out.cast(bound, Type.I64) for bound in given]
    start, stop, step = [*([integer(0)] if len(bounds) == 1 else []), *bounds, integer(1)][:3]
    first, stride = (out.once(x) if frame.is_steady(x) else out.temporary(x) for x in (start, step))
    if stride == integer(0):
        raise OutsideSubset(f"The step of {name}() must not be 0.")
    trips = out.op("trips", first, stop, stride)
    return Heading(trips, lambda index: out.cast(index, type), first, stride, directives, True)


def _counted(expressions: Expressions, node: ast.expr) -> Heading:
    """An operand of enumerate or zip, as a loop from 0 by 1 whose length is already evaluated."""
    out = expressions.frame.out
    inner = read_heading(expressions, node)
    if inner.directives != Directives():
        raise OutsideSubset(
            "A parallel loop or a directive cannot stand inside enumerate() or zip(). "
            "Loop over the indices instead."
        )
    return Heading(
        out.once(inner.trips),
        lambda n: inner.item(out.op("add", inner.start, out.op("mul", n, inner.step))),
    )


def _enumerate(expressions: Expressions, node: ast.Call) -> Heading:
    frame = expressions.frame
    arguments = [*node.args, *(k.value for k in node.keywords if k.arg == "start")]
    if not node.args or len(arguments) > 2 or len(arguments) < len(node.args + node.keywords):
        raise OutsideSubset("enumerate() takes what to loop over and, optionally, a start.")
    inner = _counted(expressions, arguments[0])
    start = frame.snapshot(expressions.value(arguments[1])) if arguments[1:] else integer(0)
    first = frame.out.cast(whole_number(start, "The start of enumerate()"), Type.I64)
    return replace(inner, item=lambda n: (frame.out.op("add", n, first), inner.item(n)))


def _zip(expressions: Expressions, node: ast.Call) -> Heading:
    if node.keywords or not node.args:
        raise OutsideSubset("zip() takes one or more things to loop over, and no keywords.")
    parts = [_counted(expressions, argument) for argument in node.args]
    trips = reduce(lambda a, b: expressions.frame.out.op("min", a, b), (p.trips for p in parts))
    return Heading(trips, lambda n: tuple(part.item(n) for part in parts))


def _directives(expressions: Expressions, keywords: Sequence[ast.keyword]) -> Directives:
    frame = expressions.frame
    given: dict[str, Any] = {}
    for keyword in keywords:
        with frame.recovering(), frame.at(keyword.value):
            if keyword.arg is None:
                raise OutsideSubset("** is not supported in loop(). Write each directive out.")
            if keyword.arg not in _DIRECTIVES:
                hint = suggest(keyword.arg, _DIRECTIVES)
                raise OutsideSubset(f"'{keyword.arg}' is no directive. {hint}")
            if (value := expressions.value(keyword.value)) is not NONE:
                given[keyword.arg] = _setting(keyword.arg, value, frame.out.position)
    if "schedule" in given and not given.get("parallel"):
        raise OutsideSubset("Only a parallel loop has a schedule. Add parallel=True, or remove it.")
    return Directives(vector_length=given.pop("vectorlength", None), **given)


def _setting(name: str, value: Value, position: Position) -> bool | int | str:
    if name == "schedule":
        if isinstance(value, Static) and isinstance(value.value, str):
            return str(Schedule.parse(value.value, position))
        expected = 'a string such as "dynamic,4"'
    elif name == "vectorlength":
        if (
            isinstance(value, Const)
            and value.type.is_integer
            and value.value in (2, 4, 8, 16, 32, 64)
        ):
            return int(value.value)
        expected = "a power of two from 2 to 64"
    elif name in ("safelen", "unroll"):
        if isinstance(value, Const) and value.type.is_integer and value.value > 0:
            return int(value.value)
        expected = "a positive integer"
    else:
        if isinstance(value, Const) and value.type is Type.BOOL:
            return bool(value.value)
        expected = "True or False"
    raise OutsideSubset(f"'{name}' must be {expected}, written in place or as a global constant.")
