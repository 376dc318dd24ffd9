"""Keeps track of what directives and `restrict` promise about a loop.

The vectorizer believes them, as a compiler would. A clause that the source contradicts is reported
at once. A promise that only the run can judge is recorded, and execution watches for its breach.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

from simphi.diagnostics import Position
from simphi.ir import walk
from simphi.ir.nodes import Assign, Directives, Loop, Store
from simphi.ir.program import Kind
from simphi.languages import is_fortran
from simphi.vectorize.analysis.accesses import Form
from simphi.vectorize.analysis.dependences import Dependence, between, may_conflict
from simphi.vectorize.analysis.scalars import Reduction, Scalars

_SAME_OPERATOR = {"fmin": "min", "fmax": "max"}

# Fortran makes these promises by its own rules, with no word in the source.
_FORTRAN_RULES = {
    "restrict": "Dummy arguments must not overlap",
    "array notation": "These arrays must not overlap",
}


@dataclass(frozen=True)
class Promise:
    """The user's word that a dependence is absent. Execution checks it in each vector pass."""

    dependence: Dependence
    word: str  # as the user wrote it
    position: Position | None = None  # of a directive

    def __str__(self) -> str:
        claim, fix = f"{self.word} promises that there is no dependence", f"Remove {self.word}"
        if self.word in _FORTRAN_RULES and is_fortran(self.dependence.sink.access.position.file):
            claim, fix = _FORTRAN_RULES[self.word], "Pass a copy of one, or give both `target`"
        return (
            f"{claim}, but {self.dependence.what} in an earlier iteration of the same vector, "
            f"so the results are wrong. {fix}."
        )


def directive_name(directives: Directives) -> str:
    """The directive that makes the vectorizer trust a loop, as a message names it."""
    if directives.safelen is not None:
        return f"safelen({directives.safelen})"
    return "simd" if directives.simd else "ivdep" if directives.ivdep else "array notation"


def restricted(loop: Loop, forms: list[Form], lanes: int) -> Iterator[Promise]:
    """The dependences that only `restrict` rules out."""
    for early, late in combinations(forms, 2):
        kinds = {name[0] for form in (early, late) for name in form.access.address.allocations}
        is_claimed = Kind.RESTRICTED in kinds and not may_conflict(early, late)
        could_meet = early.size == late.size and Kind.PRIVATE not in kinds
        if is_claimed and could_meet and (early.is_store or late.is_store):
            yield from (Promise(d, "restrict") for d in [between(loop, late, early, lanes)] if d)


def with_clauses(loop: Loop, scalars: Scalars) -> tuple[Scalars, list[str]]:
    """The scalars as the clauses of `simd` declare them, and the clauses that are false."""
    clauses, false = loop.directives, []
    operators, steps = dict(clauses.reductions), dict(clauses.linear)
    carried = [*scalars.recurrences, *scalars.doubtful, *(r.updates[0] for r in scalars.reductions)]
    reductions = {reduction.variable: reduction for reduction in scalars.reductions}
    for update in carried:
        variable, found = update.target, reductions.get(update.target)
        name, operator = str(variable), operators.get(str(variable))
        if name in clauses.private and update not in scalars.doubtful:
            false.append(
                f"private({name}) is false: an iteration needs '{name}' from the one before"
            )
            if reductions.pop(variable, None):
                scalars = replace(
                    scalars,
                    recurrences=(*scalars.recurrences, update),
                    last_values=(*scalars.last_values, variable),
                )
        elif name in steps and not found:
            false.append(f"linear({name}:{steps[name]}) is false: '{name}' moves by other steps")
        elif operator and not (
            found and _SAME_OPERATOR.get(found.operator, found.operator) == operator
        ):
            statements = list(walk.statements(loop.body))
            updates = (s for s in statements if isinstance(s, Assign) and s.target == variable)
            reductions[variable] = Reduction(variable, operator, tuple(updates))
            is_stored = any(variable in walk.reads(s) for s in statements if isinstance(s, Store))
            if found or is_stored or operator in ("add", "mul", "xor"):
                false.append(
                    f"The reduction clause is false: the loop makes another use of '{name}'"
                )
    return (
        replace(
            scalars,
            reductions=tuple(reductions.values()),
            recurrences=tuple(u for u in scalars.recurrences if u.target not in reductions),
            doubtful=tuple(u for u in scalars.doubtful if u.target not in reductions),
            last_values=tuple(v for v in scalars.last_values if v not in reductions),
        ),
        false,
    )
