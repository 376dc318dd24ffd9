"""Conflicts between the iterations of a parallel loop: those proved, and those to watch for."""

from dataclasses import dataclass
from itertools import combinations_with_replacement

from simphi.diagnostics import Diagnostic, Position
from simphi.ir.build import TRUE, all_of
from simphi.ir.nodes import Expr, Loop
from simphi.vectorize.accesses import Form
from simphi.vectorize.dependences import apart, distance, may_conflict, same_array
from simphi.vectorize.scalars import Scalars


@dataclass(frozen=True)
class Race:
    """A conflict that happens once the loop has more than `distance` iterations."""

    diagnostic: Diagnostic
    distance: int
    site: int | None  # the store, which must also have run; None for a scalar


@dataclass(frozen=True)
class Conflicts:
    proved: tuple[Race, ...]
    watched: frozenset[int]  # sites whose accesses execution must record
    safe_if: Expr  # a test before the loop that makes the watching needless


def data_race(loop: Loop, position: Position, conflict: str, fix: str) -> Diagnostic:
    message = f"{conflict}, in the parallel loop of line {loop.position.line}. {fix}"
    return Diagnostic("data-race", "error", position, message)


ARRAY_FIX = "Give each iteration elements of its own, or make the loop serial."


def find_conflicts(loop: Loop, forms: list[Form], scalars: Scalars) -> Conflicts:
    proved = _scalar_races(loop, scalars)
    watched: set[int] = set()
    tests = []
    for a, b in combinations_with_replacement(forms, 2):
        if not may_conflict(a, b) or _own_elements(loop, a, b):
            continue
        watched |= {a.access.site, b.access.site}
        tests.append(apart(a, b))
        steps = distance(a, b)
        if steps and not (a.conditional or b.conditional) and _inner_loops_overlap(a, b):
            store, other = (a, b) if a.is_store else (b, a)
            conflict = (
                f"{store.access.address.text} writes an element that another iteration "
                f"{'writes' if other.is_store else 'reads'} as {other.access.address.text}"
            )
            diagnostic = data_race(loop, store.access.position, conflict, ARRAY_FIX)
            proved.append(Race(diagnostic, abs(steps), store.access.site))
    return Conflicts(tuple(proved), frozenset(watched), all_of(tests) if tests else TRUE)


def _own_elements(loop: Loop, a: Form, b: Form) -> bool:
    """Whether one index is the same in both and differs from iteration to iteration."""
    return same_array(a, b) and any(
        x is not None and x == y and steady and _never_zero(loop, x.slope.terms)
        for x, y, steady in zip(a.indices, b.indices, a.steady, strict=True)
    )


def _never_zero(loop: Loop, terms: dict[tuple[Expr, ...], int]) -> bool:
    return list(terms) in ([()], [(loop.step,)])


def _inner_loops_overlap(a: Form, b: Form) -> bool:
    """Whether indices that inner loops move are sure to meet, whatever those loops' lengths."""
    pairs = zip(a.indices, b.indices, a.steady, strict=True)
    return all(steady or (x is not None and x == y and not x.slope.terms) for x, y, steady in pairs)


def _scalar_races(loop: Loop, scalars: Scalars) -> list[Race]:
    fix = "Set it in each iteration before it is used, or only add to it, as in `s += x`."
    carried = [
        data_race(loop, s.position, f"'{s.target}' passes from one iteration to the next", fix)
        for s in scalars.recurrences
    ]
    fix = "Use a reduction such as max(), or an array with an element for each iteration."
    kept = [
        data_race(loop, s.position, f"any iteration may set '{s.target}', which is read later", fix)
        for s in scalars.sometimes_set
    ]
    return [Race(diagnostic, 1, None) for diagnostic in carried + kept]
