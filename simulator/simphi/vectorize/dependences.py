"""Which accesses of a loop touch the same element in different iterations."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from math import gcd

from simphi.ir import walk
from simphi.ir.build import FALSE, TRUE, all_of, any_of, op
from simphi.ir.nodes import Const, Expr, Loop
from simphi.vectorize.accesses import Affine, Form
from simphi.vectorize.polynomial import Polynomial


@dataclass(frozen=True)
class Dependence:
    """`source` may touch an element that `sink` touches in a later iteration.

    The sink stands first in the body, so running each access for all lanes at once would swap
    their order.
    """

    source: Form
    sink: Form
    distance: int | None  # in iterations, if the dependence is proved
    absent_if: Expr  # a test before the loop that rules it out; FALSE if there is none

    def __str__(self) -> str:
        source, sink = self.source.access, self.sink.access
        verb = {True: "writes", False: "reads"}
        past = {True: "wrote", False: "read"}
        what = (
            f"{sink.address.text} (line {sink.position.line}) {verb[self.sink.is_store]} what "
            f"{source.address.text} (line {source.position.line}) {past[self.source.is_store]}"
        )
        if self.distance is None:
            return f"it may be that {what} in an earlier iteration"
        return f"{what} {self.distance} iteration{'s' * (self.distance > 1)} earlier"


def may_conflict(a: Form, b: Form) -> bool:
    shared = a.access.address.allocations & b.access.address.allocations
    return bool(shared) and (a.is_store or b.is_store)


def same_array(a: Form, b: Form) -> bool:
    """Whether the two can be compared index by index."""
    left, right = a.access.address, b.access.address
    strides = [[s.stride for s in address.subscripts] for address in (left, right)]
    return a.base is not None and a.base == b.base and strides[0] == strides[1] and a.size == b.size


def apart(a: Form, b: Form) -> Expr:
    """A test that the two reach different allocations."""
    if a.base is None or b.base is None or a.base == b.base:
        return FALSE
    return op("apart", a.base, b.base)


def distance(early: Form, late: Form) -> int | None:
    """The d for which `early` in iteration k + d always touches what `late` does in iteration k.

    Accesses that stay on one element are at every distance, of which 1 is returned.
    """
    if not same_array(early, late):
        return None
    found = set()
    for a, b in zip(early.indices, late.indices, strict=True):
        gap = _gap(a, b)
        if gap is None or (gap[0] % gap[1] if gap[1] else gap[0]):
            return None
        if gap[1]:
            found.add(-gap[0] // gap[1])
    return None if len(found) > 1 else found.pop() if found else 1


def find_dependences(loop: Loop, forms: list[Form], lanes: int) -> Iterator[Dependence]:
    """The dependences that stand, or may stand, in the way of running `lanes` iterations at once.

    A store never blocks itself: a scatter writes its lanes in order.
    """
    if isinstance(loop.trips, Const):
        lanes = max(min(lanes, int(loop.trips.value)), 2)
    for early, late in combinations(forms, 2):
        if not may_conflict(early, late):
            continue
        steps = distance(early, late) if all(early.steady + late.steady) else None
        if steps is not None and 0 < steps < lanes:
            yield Dependence(late, early, steps, FALSE)
            continue
        by_index = any_of(_index_tests(loop, early, late, lanes))
        if by_index == FALSE:
            by_index = any_of([apart(early, late), _address_test(loop, early, late, lanes)])
        if by_index != TRUE:
            yield Dependence(late, early, None, by_index)


def _gap(a: Affine | None, b: Affine | None) -> tuple[int, int] | None:
    """(c, s) such that a(k + d) - b(k) = c + s * d, if both are constants."""
    if a is None or b is None or a.slope != b.slope:
        return None
    offset, slope = (a.first - b.first).constant, a.slope.constant
    return None if offset is None or slope is None else (offset, slope)


def _index_tests(loop: Loop, early: Form, late: Form, lanes: int) -> Iterator[Expr]:
    """For each dimension that keeps the two apart, the test that no wrapping index undoes it."""
    if not same_array(early, late):
        return
    known = early.known_at_entry and late.known_at_entry
    for axis, (a, b) in enumerate(zip(early.indices, late.indices, strict=True)):
        extent = early.extents[axis]
        if a is None or b is None or not (early.steady[axis] and late.steady[axis]):
            continue
        unwrapped = all_of([not_negative(loop, a), not_negative(loop, b)] * early.wraps)
        if not known and walk.may_fault(unwrapped):
            unwrapped = FALSE
        if gap := _gap(a, b):
            offset, slope = gap
            if all(offset + slope * steps for steps in range(1, lanes)):
                reach = abs(offset) + abs(slope) * (lanes - 1)
                yield any_of([unwrapped, FALSE if extent is None else op("lt", reach, extent)])
        elif _never_equal(a, b):
            yield unwrapped


def _never_equal(a: Affine, b: Affine) -> bool:
    """The greatest-common-divisor test."""
    offset, left, right = (a.first - b.first).constant, a.slope.constant, b.slope.constant
    return not (offset is None or left is None or right is None) and offset % gcd(left, right) != 0


def not_negative(loop: Loop, index: Affine) -> Expr:
    first, slope = index.first.constant, index.slope.constant
    if first is not None and slope is not None and slope >= 0:
        return TRUE if first >= 0 else FALSE
    return op("ge", op("min", index.first.expression(), index.at(op("sub", loop.trips, 1))), 0)


def _address_test(loop: Loop, early: Form, late: Form, lanes: int) -> Expr:
    """A test on the addresses themselves, for distances that only the run knows."""
    a, b = early.address, late.address
    if a is None or b is None or not (early.known_at_entry and late.known_at_entry):
        return FALSE
    moving = [i for i in early.indices + late.indices if i and i.slope.constant != 0]
    last = op("sub", loop.trips, 1)
    ends = [(a.first.expression(), a.at(last)), (b.first.expression(), b.at(last))]
    if a.slope == b.slope:  # only the iterations that share a vector matter
        gap = Affine(a.first - b.first + a.slope, a.slope)
        zero = Polynomial.of(0).expression()
        ends = [(gap.first.expression(), gap.at(op("sub", lanes, 2))), (zero, zero)]
    disjoint = op(
        "or",
        op("le", op("add", op("max", *ends[0]), early.size), op("min", *ends[1])),
        op("le", op("add", op("max", *ends[1]), late.size), op("min", *ends[0])),
    )
    return all_of([disjoint, *(not_negative(loop, index) for index in moving if early.wraps)])
