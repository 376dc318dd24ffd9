"""Bounds on the bytes that code can read and write, by interval arithmetic.

Each integer variable has a lowest and a highest value. A loop gives its index an interval, a branch
narrows the variables that it compares, and what cannot be followed, such as a loaded value, may be
anything. The ends of an interval can be NumPy arrays, so one walk bounds many parts of a loop at
once. The bounds may be too wide, but never reach beyond the arguments.
"""

from collections.abc import Mapping
from functools import reduce
from typing import Any

import numpy as np

from simphi.execute.memory.allocation import Allocation, Arguments, allocations, start_of, views
from simphi.execute.memory.binding import parameter_values
from simphi.ir import walk
from simphi.ir.nodes import Assign, Block, Const, Expr, If, Kernel, Loop, Op, Store, Var
from simphi.ir.types import Type

Interval = tuple[Any, Any]  # lowest and highest, as floats or as arrays of them
_ANY: Interval = (-np.inf, np.inf)
_OPPOSITE = {"lt": "ge", "le": "gt", "gt": "le", "ge": "lt", "eq": "ne", "ne": "eq"}
_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le", "eq": "eq", "ne": "ne"}


def hull(a: Interval, b: Interval) -> Interval:
    """The smallest interval that holds both."""
    return np.minimum(a[0], b[0]), np.maximum(a[1], b[1])


class Reach:
    """The bytes of each allocation that some of a kernel's code may read, and may write.

    `read` and `written` map an allocation to its first such byte and the one after its last.
    """

    def __init__(self, kernel: Kernel, arguments: Arguments) -> None:
        self.read: dict[Allocation, Interval] = {}
        self.written: dict[Allocation, Interval] = {}
        self._allocations = allocations(arguments)
        self._spans: dict[Allocation, Interval] = {}
        for _, view in views(arguments):
            span = view.span.start, view.span.stop
            self._spans[view.allocation] = hull(span, self._spans.get(view.allocation, span))
        self._values: dict[Var, Interval] = {}
        self._stops: dict[Var, Interval] = {}  # of the range whose length a variable holds
        self._know(parameter_values(kernel, arguments))

    def of_block(self, block: Block) -> "Reach":
        """Adds the accesses of a block, and returns itself."""
        with np.errstate(all="ignore"):
            self._block(block)
        return self

    def of_parts(self, loop: Loop, entry: Mapping[Var, Any], edges: Any) -> "Reach":
        """Adds the accesses of a loop that is cut into parts at the iteration numbers `edges`.

        The bounds become arrays with an item for each part. `entry` has the values of the variables
        as the loop starts.
        """
        self._know(entry)
        start, step = self._interval(loop.start)[0], self._interval(loop.step)[0]
        first, last = start + step * edges[:-1], start + step * (edges[1:] - 1)
        self._values[loop.index] = np.minimum(first, last), np.maximum(first, last)
        return self.of_block(loop.body)

    def _know(self, values: Mapping[Var, Any]) -> None:
        self._values |= {v: (float(x), float(x)) for v, x in values.items() if v.type.is_integer}

    def _block(self, block: Block) -> None:
        for statement in block:
            for access in walk.own_accesses(statement):
                self._access(access)
            if isinstance(statement, Assign):
                value = statement.value
                if isinstance(value, Op) and value.operator == "trips":
                    self._stops[statement.target] = self._interval(value.operands[1])
                self._values[statement.target] = self._interval(value)
            elif isinstance(statement, If):
                self._branch(statement)
            elif inner := walk.blocks(statement):
                forgotten = dict.fromkeys(walk.assigned((statement,)), _ANY)
                before = self._values
                self._values = before | (forgotten if walk.loops((statement,)) else {})
                if isinstance(statement, Loop):
                    self._values[statement.index] = self._index(statement)
                self._block(inner[0])
                self._values = before | forgotten

    def _branch(self, branch: If) -> None:
        before, ends = self._values, []
        for block, holds in zip(walk.blocks(branch), (True, False), strict=True):
            self._values = dict(before)
            self._assume(branch.condition, holds)
            self._block(block)
            ends.append(self._values)
        going_on = [
            end
            for end, b in zip(ends, walk.blocks(branch), strict=True)
            if not walk.always_exits(b)
        ]
        self._values = {
            v: reduce(hull, (end.get(v, _ANY) for end in going_on or ends))
            for v in ends[0] | ends[1]
        }

    def _assume(self, condition: Expr, holds: bool) -> None:
        """Narrows variables to the values for which the condition has this truth."""
        if not isinstance(condition, Op):
            return
        if condition.operator == "not":
            self._assume(condition.operands[0], not holds)
        elif condition.operator == ("and" if holds else "or"):
            for part in condition.operands:
                self._assume(part, holds)
        elif condition.operator in _OPPOSITE and condition.operands[0].type.is_integer:
            relation = condition.operator if holds else _OPPOSITE[condition.operator]
            left, right = condition.operands
            self._narrow(left, relation, self._interval(right))
            self._narrow(right, _MIRRORED[relation], self._interval(left))

    def _narrow(self, variable: Expr, relation: str, other: Interval) -> None:
        if not isinstance(variable, Var):
            return
        low, high = self._interval(variable)
        if relation == "ne":
            single = other[0] == other[1]
            low, high = low + (single & (low == other[0])), high - (single & (high == other[0]))
        if relation in ("gt", "ge", "eq"):
            low = np.maximum(low, other[0] + (relation == "gt"))
        if relation in ("lt", "le", "eq"):
            high = np.minimum(high, other[1] - (relation == "lt"))
        impossible, was = low > high, self._interval(variable)
        self._values[variable] = (
            np.where(impossible, was[0], low),
            np.where(impossible, was[1], high),
        )

    def _index(self, loop: Loop) -> Interval:
        start, step, trips = map(self._interval, (loop.start, loop.step, loop.trips))
        travel = _product(step, (0, np.maximum(trips[1] - 1, 0)))
        low, high = start[0] + travel[0], start[1] + travel[1]
        if isinstance(loop.trips, Var) and (stop := self._stops.get(loop.trips)):
            high = np.where(step[0] > 0, np.maximum(np.minimum(high, stop[1] - 1), low), high)
            low = np.where(step[1] < 0, np.minimum(np.maximum(low, stop[0] + 1), high), low)
        return low, high

    def _access(self, access: walk.Access) -> None:
        low, high = self._interval(access.address.base)
        for subscript in access.address.subscripts:
            index = _wrapped(self._interval(subscript.index), self._interval(subscript.extent))
            offset = _product(index, self._interval(subscript.stride))
            low, high = low + offset[0], high + offset[1]
        found = self.written if isinstance(access, Store) else self.read
        for allocation in self._allocations:
            if allocation.name in access.address.allocations:
                start, span = start_of(allocation, self._allocations), self._spans[allocation]
                ends = low - start, high - start + walk.element_size(access)
                if len(access.address.allocations) == 1:
                    span = np.clip(ends[0], *span), np.clip(ends[1], *span)
                found[allocation] = hull(span, found.get(allocation, span))

    def _interval(self, expr: Expr) -> Interval:
        if isinstance(expr, Const):
            return float(expr.value), float(expr.value)
        if isinstance(expr, Var):
            return self._values.get(expr, _ANY)
        if not (isinstance(expr, Op) and expr.type.is_integer):
            return _ANY
        if expr.operator == "select":
            return hull(*(self._arm(expr, holds) for holds in (True, False)))
        if not expr.operands[0].type.is_integer:
            return _ANY
        return _apply(expr.operator, expr.type, *map(self._interval, expr.operands))

    def _arm(self, select: Op, holds: bool) -> Interval:
        before, self._values = self._values, dict(self._values)
        self._assume(select.operands[0], holds)
        found = self._interval(select.operands[1 if holds else 2])
        self._values = before
        return found


def _apply(
    operator: str, type: Type, a: Interval, b: Interval = _ANY, c: Interval = _ANY
) -> Interval:
    match operator:
        case "add":
            return a[0] + b[0], a[1] + b[1]
        case "sub":
            return a[0] - b[1], a[1] - b[0]
        case "neg":
            return -a[1], -a[0]
        case "mul":
            return _product(a, b)
        case "min":
            return np.minimum(a[0], b[0]), np.minimum(a[1], b[1])
        case "max":
            return np.maximum(a[0], b[0]), np.maximum(a[1], b[1])
        case "cast":
            limits = np.iinfo(type.dtype)
            return _only_if((a[0] >= limits.min) & (a[1] <= limits.max), a)
        case "shl":
            return _only_if(b[0] == b[1], (a[0] * np.exp2(b[0]), a[1] * np.exp2(b[0])))
        case "shr" | "floordiv":
            divisor = np.exp2(b[0]) if operator == "shr" else b[0]
            quotients = np.floor(np.divide(a[0], divisor)), np.floor(np.divide(a[1], divisor))
            return _only_if((b[0] == b[1]) & (divisor > 0), quotients)
        case "mod":
            inside = (a[0] >= 0) & (a[1] < b[0])
            return _only_if(b[0] > 0, (np.where(inside, a[0], 0), np.where(inside, a[1], b[1] - 1)))
        case "index":
            return _wrapped(a, b)
        case "trips":
            longest = np.maximum(
                np.where(c[0] > 0, b[1] - a[0], 0), np.where(c[1] < 0, a[1] - b[0], 0)
            )
            smallest_step = np.minimum(np.abs(c[0]), np.abs(c[1]))
            return _only_if(c[0] * c[1] > 0, (0, np.ceil(longest / smallest_step)))
    return _ANY


def _only_if(condition: Any, interval: Interval) -> Interval:
    condition = condition & ~np.isnan(interval[0] + 0.0) & ~np.isnan(interval[1] + 0.0)
    return np.where(condition, interval[0], -np.inf), np.where(condition, interval[1], np.inf)


def _product(a: Interval, b: Interval) -> Interval:
    corners = [np.where((x == 0) | (y == 0), 0, np.multiply(x, y)) for x in a for y in b]
    return reduce(np.minimum, corners), reduce(np.maximum, corners)


def _wrapped(index: Interval, extent: Interval) -> Interval:
    """The elements that an index can stand for. One that is out of bounds stands for none."""
    negative, mixed = index[1] < 0, (index[0] < 0) & (index[1] >= 0)
    low = np.where(mixed, 0, np.where(negative, index[0] + extent[0], index[0]))
    high = np.where(mixed, np.inf, np.where(negative, index[1] + extent[1], index[1]))
    last = np.maximum(extent[1] - 1, 0)
    return np.clip(low, 0, last), np.clip(high, 0, last)
