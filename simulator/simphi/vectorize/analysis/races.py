"""Finds conflicts between the iterations of a parallel loop.

Simulated threads run in a fixed order, so a race would not show in the values. One that the indices
prove is reported from here. For accesses that can be neither proved nor cleared, execution is asked
to record what each iteration touches.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement

from simphi.diagnostics import Diagnostic, Position
from simphi.ir.build import FALSE, TRUE, all_of, any_of, op
from simphi.ir.nodes import OWN, Expr, Loop, Statement, Store, Var
from simphi.vectorize.analysis.accesses import Form
from simphi.vectorize.analysis.dependences import (
    apart,
    distance,
    may_conflict,
    not_negative,
    same_array,
)
from simphi.vectorize.analysis.scalars import Scalars


@dataclass(frozen=True)
class Race:
    """A conflict that happens once the loop has more than `distance` iterations."""

    diagnostic: Diagnostic
    distance: int
    writer: Statement  # which must also have run


@dataclass(frozen=True)
class Conflicts:
    """The races that one parallel loop is proved to have, and what must be watched for more."""

    proved: tuple[Race, ...]
    watched: frozenset[int]  # sites whose accesses execution must record
    safe_if: Expr  # a test before the loop that makes watching them needless
    watched_scalars: frozenset[Var]


def data_race(loop: Loop, position: Position, conflict: str, fix: str) -> Diagnostic:
    """The error for a race, from a clause that says what conflicts and a sentence of advice."""
    message = f"{conflict}, in the parallel loop of line {loop.position.line}. {fix}"
    return Diagnostic("data-race", "error", position, message)


ARRAY_FIX = "Give each iteration elements of its own, or make the loop serial."
SCALAR_FIX = "Set it in each iteration before it is used, or only add to it, as in `s += x`."


def find_conflicts(loop: Loop, forms: list[Form], scalars: Scalars) -> Conflicts:
    """Compares every pair of a loop's accesses, and looks at the scalars that it carries."""
    proved = _scalar_races(loop, scalars)
    watched: set[int] = set()
    tests = []
    shared = [x for x in forms if not all(n.endswith(OWN) for n in x.access.address.allocations)]
    for a, b in combinations_with_replacement(shared * (not loop.directives.statement), 2):
        if not may_conflict(a, b) or (own := any_of(_own_elements(loop, a, b))) == TRUE:
            continue
        watched |= {a.access.site, b.access.site}
        tests.append(any_of([own, apart(a, b)]))
        steps = distance(a, b)
        if steps and not (a.conditional or b.conditional) and _inner_loops_overlap(a, b):
            store, other = (a, b) if a.is_store else (b, a)
            conflict = (
                f"{store.access.address.text} writes an element that another iteration "
                f"{'writes' if other.is_store else 'reads'} as {other.access.address.text}"
            )
            diagnostic = data_race(loop, store.access.position, conflict, ARRAY_FIX)
            assert isinstance(store.access, Store)
            proved.append(Race(diagnostic, abs(steps), store.access))
    doubtful = frozenset(update.target for update in scalars.doubtful)
    return Conflicts(tuple(proved), frozenset(watched), all_of(tests), doubtful)


def _own_elements(loop: Loop, a: Form, b: Form) -> Iterator[Expr]:
    """For each index that both have and each iteration changes: a test that it does not wrap."""
    if not same_array(a, b):
        return
    for x, y, extent, steady in zip(a.indices, b.indices, a.extents, a.steady, strict=True):
        if x is not None and x == y and steady and _never_zero(loop, x.slope.terms):
            travel = op("abs", op("mul", x.slope.expression(), op("sub", loop.trips, 1)))
            rises_from_zero = not_negative(loop, x) == TRUE
            yield TRUE if rises_from_zero else op("lt", travel, extent) if extent else FALSE


def _never_zero(loop: Loop, terms: dict[tuple[Expr, ...], int]) -> bool:
    return list(terms) in ([()], [(loop.step,)])


def _inner_loops_overlap(a: Form, b: Form) -> bool:
    """Whether indices that inner loops move are sure to meet, whatever those loops' lengths."""
    pairs = zip(a.indices, b.indices, a.steady, strict=True)
    return all(steady or (x is not None and x == y and not x.slope.terms) for x, y, steady in pairs)


def _scalar_races(loop: Loop, scalars: Scalars) -> list[Race]:
    use_reduction = "Use a reduction such as max(), or an array with an element for each iteration."
    kinds = (
        (scalars.recurrences, "'{}' passes from one iteration to the next", SCALAR_FIX),
        (scalars.sometimes_set, "Any iteration may set '{}', which is read later", use_reduction),
    )
    return [
        Race(data_race(loop, update.position, conflict.format(update.target), fix), 1, update)
        for updates, conflict, fix in kinds
        for update in updates
    ]
