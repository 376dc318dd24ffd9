"""Finds the part that each scalar plays in a loop: private, a reduction, or a recurrence.

A scalar that each iteration sets before it reads it is private. One that comes from the iteration
before is a reduction if all its updates apply one associative operator and nothing else reads it.
Any other is a recurrence.
"""

from dataclasses import dataclass

from simphi.ir import flow, walk
from simphi.ir.build import op
from simphi.ir.nodes import Assign, Block, Const, Expr, If, Loop, Op, Statement, Var

# NumPy's extremes of floats, which keep or drop a NaN: each is a select around min or max.
_NUMPY_EXTREMES = {
    "minimum": ("min", True),
    "maximum": ("max", True),
    "fmin": ("min", False),
    "fmax": ("max", False),
}
_IDEMPOTENT = {"min", "max", "and", "or", *_NUMPY_EXTREMES}
_REDUCTIONS = {"add", "mul", "xor", *_IDEMPOTENT}


@dataclass(frozen=True)
class Reduction:
    """A variable that gathers terms, so that lanes or threads can each keep a partial result."""

    variable: Var
    operator: str
    updates: tuple[Assign, ...]

    @property
    def rounds(self) -> bool:
        """Whether the order of the terms can change the result."""
        return self.variable.type.is_float and self.operator in ("add", "mul")

    @property
    def start(self) -> Expr:
        """What a partial result starts from."""
        kind = self.variable.type
        if self.operator in _IDEMPOTENT:
            return self.variable  # counting it twice changes nothing
        return Const(kind, 1 if self.operator == "mul" else -0.0 if kind.is_float else 0)

    def combined(self, left: Expr, right: Expr) -> Expr:
        """Two partial results as one."""
        if self.operator in _NUMPY_EXTREMES:
            return _numpy_extreme(self.operator, left, right)
        return op(self.operator, left, right)


@dataclass(frozen=True)
class Scalars:
    """The variables that a loop assigns, by their part. Private ones are not listed."""

    reductions: tuple[Reduction, ...]
    recurrences: tuple[Assign, ...]  # the first assignment of each variable that is read first
    doubtful: tuple[Assign, ...]  # likewise if it is set first, but maybe not on every path
    last_values: tuple[Var, ...]  # read after the loop, and no reduction
    sometimes_set: tuple[Assign, ...]  # likewise for last values that an iteration may not set


def classify_scalars(loop: Loop, live_after: flow.Live) -> Scalars:
    """Sorts a loop's variables. `live_after` are those that are read after it."""
    assignments: dict[Var, list[Assign]] = {}
    for statement in walk.statements(loop.body):
        if isinstance(statement, Assign):
            assignments.setdefault(statement.target, []).append(statement)
    carried = flow.carried(loop)
    may_survive = flow.Liveness(loop.body, live_after).at_start
    reductions, last_values, sometimes_set = [], [], []
    recurrences: list[Assign] = []
    doubtful: list[Assign] = []
    for variable, updates in assignments.items():
        if variable in carried and (operator := update_operator(loop.body, updates)):
            reductions.append(Reduction(variable, operator, tuple(updates)))
            continue
        if variable in carried:
            (recurrences if _is_read_first(loop.body, updates[0]) else doubtful).append(updates[0])
        elif variable in may_survive:
            sometimes_set.append(updates[0])
        if variable in live_after or variable in carried:
            last_values.append(variable)
    return Scalars(
        tuple(reductions),
        tuple(recurrences),
        tuple(doubtful),
        tuple(last_values),
        tuple(sometimes_set),
    )


def _is_read_first(body: Block, first_update: Assign) -> bool:
    statements = list(walk.statements(body))
    earlier = statements[: statements.index(first_update) + 1]
    return any(first_update.target in walk.reads(statement) for statement in earlier)


def split_update(update: Assign) -> tuple[Expr, dict[Var, Expr]]:
    """A reduction's update with each of its terms replaced by a variable, and those terms."""
    terms: dict[Var, Expr] = {}

    def name_term(part: Expr) -> Expr | None:
        if update.target in walk.reads(part):
            return None
        name = Var(part.type, f"#term{len(terms)}")
        terms[name] = part
        return name

    return walk.substitute(update.value, name_term), terms


def update_operator(body: Block, updates: list[Assign]) -> str | None:
    """The operator of the reduction that these updates, all of one variable's, make. Else None."""
    variable = updates[0].target
    others = (
        s for s in walk.statements(body) if s not in updates and not _short_circuits(s, updates)
    )
    if any(variable in walk.reads(statement) for statement in others):
        return None
    operators = {operator for u in updates for operator in _spine(u.value, variable)}
    if "cast" in operators and not variable.type.is_float and operators & {"min", "max"}:
        return None  # wrapping integers do not keep their order
    operators.discard("cast")
    return operators.pop() if len(operators) == 1 and operators <= _REDUCTIONS else None


def _short_circuits(statement: Statement, updates: list[Assign]) -> bool:
    """Whether it is the `if ok:` of `ok = ok and test`, which only saves evaluating the test."""
    match statement:
        case If(condition, (*test, Assign(variable, Op(_, operator)) as update), ()):
            undecided = {"and": variable, "or": op("not", variable)}.get(operator)
            unnamed = not any(map(str, walk.assigned(tuple(test))))
            pure = unnamed and not (walk.written(tuple(test)) or walk.escapes(tuple(test)))
            return update in updates and condition == undecided and pure
    return False


def _spine(expr: Expr, variable: Var) -> list[str]:
    """The operators between an expression's root and its one use of the variable."""
    if expr == variable:
        return []
    if extreme := _numpy_extreme_of(expr, variable):
        return [extreme]
    holders = [part for part in walk.operands(expr) if variable in walk.reads(part)]
    if not isinstance(expr, Op) or len(holders) != 1:
        return ["other"]
    operator = expr.operator
    if holders[0] is expr.operands[0]:
        operator = {"sub": "add", "div": "mul"}.get(operator, operator)
    if operator == "cast" and expr.type.dtype.kind != holders[0].type.dtype.kind:
        operator = "cast" if expr.type.is_integer and holders[0].type.is_integer else "other"
    if operator == "cast" and expr.type.size < variable.type.size:
        operator = "other"
    return [operator, *_spine(holders[0], variable)]


def _numpy_extreme(name: str, a: Expr, b: Expr) -> Expr:
    operator, keeps_nan = _NUMPY_EXTREMES[name]
    decider = b if keeps_nan else a
    return op("select", op("ne", decider, decider), b, op(operator, a, b))


def _numpy_extreme_of(expr: Expr, variable: Var) -> str | None:
    """The name of the NumPy extreme that the expression takes of the variable and another value."""
    match expr:
        case Op(_, "select", (_, _, Op(_, _, (a, b)))) if variable in (a, b):
            return next((n for n in _NUMPY_EXTREMES if expr == _numpy_extreme(n, a, b)), None)
    return None
