"""Finds the accesses of a loop that touch the same element in different iterations.

Two accesses to one array are compared index by index. Constant differences prove a dependence and
its distance, or rule it out, as may a common divisor of the strides. What is still open becomes an
expression that can be tested before the loop: that the allocations differ, or that the ranges of
addresses lie apart. So an answer here is often a test: TRUE, FALSE, or one that the run decides.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product
from math import gcd

from simphi.ir import walk
from simphi.ir.build import FALSE, TRUE, all_of, any_of, op
from simphi.ir.nodes import Const, Expr, Loop
from simphi.ir.types import Type
from simphi.vectorize.analysis.accesses import Affine, Form, Stride
from simphi.vectorize.analysis.polynomial import Polynomial

_FAR = 2**40  # iterations


@dataclass(frozen=True)
class Dependence:
    """`source` may touch an element that `sink` touches in a later iteration."""

    source: Form
    sink: Form
    distance: int | None  # in iterations, if the dependence is proved
    absent_if: Expr  # a test before the loop that rules it out; FALSE if there is none

    @property
    def kind(self) -> str:
        verb = {True: "write", False: "read"}
        return f"{verb[self.sink.is_store]} after {verb[self.source.is_store]}"

    @property
    def is_testable(self) -> bool:
        return self.absent_if != FALSE

    @property
    def what(self) -> str:
        """The dependence in words, with both accesses as the user wrote them."""
        source, sink = self.source.access, self.sink.access
        verb = {True: "writes", False: "reads"}
        past = {True: "wrote", False: "read"}
        return (
            f"{sink.address.text} (line {sink.position.line}) {verb[self.sink.is_store]} what "
            f"{source.address.text} (line {source.position.line}) {past[self.source.is_store]}"
        )

    def __str__(self) -> str:
        if self.distance is None:
            return f"it may be that {self.what} in an earlier iteration"
        return f"{self.what} {self.distance} iteration{'s' * (self.distance > 1)} earlier"


def may_conflict(a: Form, b: Form) -> bool:
    """Whether the two may reach the same allocation, and at least one stores."""
    shared = a.access.address.allocations & b.access.address.allocations
    return bool(shared) and (a.is_store or b.is_store) and not (a.is_private and b.is_private)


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
    """The dependences that would break if each access ran for `lanes` iterations at once.

    A store never blocks itself: a scatter writes its lanes in order.
    """
    for early, late in combinations(forms, 2):
        if may_conflict(early, late) and (found := between(loop, late, early, lanes)):
            yield found


def all_dependences(loop: Loop, forms: list[Form]) -> Iterator[Dependence]:
    """The dependences at any distance and in either order, but for those of a wrapping index."""
    for source, sink in product(forms, repeat=2):
        is_told_apart = any_of(_index_tests(loop, sink, source, range(1, _FAR))) != FALSE
        if may_conflict(source, sink) and not is_told_apart and not _owns_elements(source, sink):
            yield from filter(None, [between(loop, source, sink, _FAR)])


def _owns_elements(source: Form, sink: Form) -> bool:
    """Whether both have one address, and each iteration moves it on."""
    return source.address == sink.address and source.stride not in (
        Stride.INVARIANT,
        Stride.INDEXED,
    )


def between(loop: Loop, source: Form, sink: Form, lanes: int) -> Dependence | None:
    """A dependence within fewer than `lanes` iterations, whatever is known of their allocations."""
    if isinstance(loop.trips, Const):
        lanes = max(min(lanes, int(loop.trips.value)), 2)
    steps = distance(sink, source) if all(source.steady + sink.steady) else None
    if steps is not None and 0 < steps < lanes:
        return Dependence(source, sink, steps, FALSE)
    test = never_meet(loop, source, sink, range(1, lanes))
    return None if test == TRUE else Dependence(source, sink, None, test)


def never_meet(loop: Loop, source: Form, sink: Form, steps: range) -> Expr:
    """A test that `sink` does not touch what `source` did so many iterations before."""
    by_index = any_of(_index_tests(loop, sink, source, steps))
    known = distance(sink, source) if all(source.steady + sink.steady) else None
    if by_index != FALSE or (known is not None and known in steps):
        return by_index
    return any_of([apart(sink, source), _address_test(loop, sink, source, steps)])


def never_passed(loop: Loop, source: Form, sink: Form, lanes: int, same_iteration: bool) -> Expr:
    """A test that `sink` may run for all lanes before `source` runs for any."""
    carried = between(loop, source, sink, lanes)
    within = never_meet(loop, source, sink, range(1)) if same_iteration else TRUE
    return all_of([carried.absent_if if carried else TRUE, within])


def _gap(a: Affine | None, b: Affine | None) -> tuple[int, int] | None:
    """(c, s) such that a(k + d) - b(k) = c + s * d, if both are constants."""
    if a is None or b is None or a.slope != b.slope:
        return None
    offset, slope = (a.first - b.first).constant, a.slope.constant
    return None if offset is None or slope is None else (offset, slope)


def _index_tests(loop: Loop, early: Form, late: Form, steps: range) -> Iterator[Expr]:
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
            if (offset % slope or -offset // slope not in steps) if slope else offset:
                reach = abs(offset) + abs(slope) * steps[-1]
                yield any_of([unwrapped, FALSE if extent is None else op("lt", reach, extent)])
        elif _never_equal(a, b, steps):
            yield unwrapped


def _never_equal(a: Affine, b: Affine, steps: range) -> bool:
    """By their greatest common divisor, or because they start apart and only move further apart."""
    offset, left, right = (a.first - b.first).constant, a.slope.constant, b.slope.constant
    if offset is None or left is None or right is None:
        return False
    nearest, farthest = offset + left * steps[0], offset + left * steps[-1]
    diverge = nearest * farthest > 0 and nearest * (left - right) >= 0
    return diverge or offset % gcd(left, right) != 0


def not_negative(loop: Loop, index: Affine) -> Expr:
    """A test that an index is at least 0 in every iteration."""
    first, slope = index.first.constant, index.slope.constant
    if first is not None and slope is not None and slope >= 0:
        return TRUE if first >= 0 else FALSE
    return op("ge", op("min", index.first.expression(), index.at(op("sub", loop.trips, 1))), 0)


def _address_test(loop: Loop, early: Form, late: Form, steps: range) -> Expr:
    """A test on the addresses themselves, for distances that only the run knows."""
    a, b = early.address, late.address
    if a is None or b is None or not (early.known_at_entry and late.known_at_entry):
        return FALSE
    moving = [i for i in early.indices + late.indices if i and i.slope.constant != 0]
    last = op("sub", loop.trips, 1)
    from_start = (not_negative(loop, index) for index in moving if early.wraps)
    unwrapped = (_fits_32_bits(part, last) for part in early.unsigned_sums + late.unsigned_sums)
    return all_of([_disjoint(a, b, (early.size, late.size), last, steps), *from_start, *unwrapped])


def _disjoint(a: Affine, b: Affine, sizes: tuple[int, int], last: Expr, steps: range) -> Expr:
    """A test that two ranges of addresses lie apart."""
    if a.slope == b.slope:  # only the iterations that share a vector matter
        gap = Affine(a.first - b.first, a.slope)
        offset, slope = gap.first.constant, gap.slope.constant
        if offset is not None and slope is not None:
            low, high = sorted(offset + slope * step for step in (steps[0], steps[-1]))
            if high + sizes[0] <= 0 or sizes[1] <= low:
                return TRUE
        zero = Polynomial.of(0).expression()
        ends = [
            (gap.at(Const(Type.I64, steps[0])), gap.at(Const(Type.I64, steps[-1]))),
            (zero, zero),
        ]
    else:
        ends = [(a.first.expression(), a.at(last)), (b.first.expression(), b.at(last))]
    return op(
        "or",
        op("le", op("add", op("max", *ends[0]), sizes[0]), op("min", *ends[1])),
        op("le", op("add", op("max", *ends[1]), sizes[1]), op("min", *ends[0])),
    )


def _fits_32_bits(index: Affine, last: Expr) -> Expr:
    """A test that an unsigned index does not wrap. A negative one is masked, or out of bounds."""
    ends = index.first.expression(), index.at(last)
    return op("and", op("lt", op("max", *ends), 2**32), op("ge", op("min", *ends), -(2**31)))
