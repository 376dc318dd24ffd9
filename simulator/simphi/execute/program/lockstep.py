"""Finds the functions whose threads do alike, so that one can run them for a whole team.

Such a function is cut at its barriers and shared loops. The code between is run once for each
thread. The loops and branches around are run once for all, so they must not depend on the thread.
Whatever else takes time must stand in a `single` or a `master` that has the team to itself.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from simphi.cost.plan import Plan
from simphi.execute.program.reach import CallReach
from simphi.ir import walk
from simphi.ir.constructs import BARRIER, FINAL, LOCK, MARK, NEW_LOCK, TASKWAIT
from simphi.ir.nodes import Block, Call, If, Loop, Op, Scope, Statement, Var, While
from simphi.ir.outline import is_parallel
from simphi.ir.program import THREAD, THREADS, Function

# A statement is run by each thread, is a shared loop, is one thread's, or steers them all.
Role = Literal["each", "shared", "solo", "control"]

_FREE = NEW_LOCK, MARK, FINAL
_NOT_ALONE = {BARRIER, TASKWAIT, LOCK}
_ALIGN = 64


@dataclass
class Lockstep:
    roles: dict[Statement, Role] = field(default_factory=dict)
    varying: set[Var] = field(default_factory=set)  # may differ from thread to thread
    stack_bytes: int = 0  # of each thread, with those of its callees
    kept: int = 0  # words that each thread keeps from one piece to the next, likewise
    ends_open: bool = False  # threads may be at work when it returns


class _Diverges(Exception):
    pass


class Locksteps:
    def __init__(self, planned: Callable[[str], tuple[Function, Plan]], reach: CallReach) -> None:
        self._planned, self._reach = planned, reach
        self._found: dict[str, Lockstep | None] = {}

    def of(self, symbol: str) -> Lockstep | None:
        if symbol not in self._found:
            self._found[symbol] = None  # for recursion
            try:
                if self._reach.shares(symbol) and not self._reach.waits(symbol):
                    self._found[symbol] = _Analysis(self, self._reach, *self._planned(symbol)).found
            except _Diverges:
                pass
        return self._found[symbol]


class _Analysis:
    def __init__(self, others: Locksteps, reach: CallReach, function: Function, plan: Plan) -> None:
        self._others, self._reach, self._plan = others, reach, plan
        self.found = found = Lockstep(varying={THREAD, *(x.pointer for x in function.locals)})
        self._assign_roles(plan.kernel.body)
        self._spread()
        if function.result:
            raise _Diverges
        is_outlined = function.symbol in reach.team_bodies
        found.ends_open = self._after(plan.kernel.body, is_open=not is_outlined)
        found.stack_bytes += sum(local.size + _ALIGN for local in function.locals)
        found.kept += sum(map(slot_words, found.varying))

    def _assign_roles(self, block: Block) -> None:
        for statement in block:
            role = self.found.roles[statement] = self._role(statement)
            for inner in walk.blocks(statement) if role == "control" else ():
                self._assign_roles(inner)

    def _role(self, statement: Statement) -> Role:
        calls = [x for x in walk.calls((statement,)) if x.callee not in _FREE]
        loops, escapes = walk.loops((statement,)), walk.escapes((statement,))
        if isinstance(statement, Loop) and is_parallel(statement):
            if statement not in self._plan.outline.regions:
                raise _Diverges
            return "shared"
        if not (calls or loops):
            return "control" if escapes else "each"
        if isinstance(statement, If) and _picks_one(statement) and not escapes:
            if any(map(is_parallel, loops)) or not all(map(self._is_alone, calls)):
                raise _Diverges
            return "solo"
        if (
            statement in self._plan.outline.regions
            or getattr(statement, "kind", None) in walk.SYNCHRONISING
        ):
            raise _Diverges
        return "control"

    def _is_alone(self, call: Call) -> bool:
        """Whether it needs nothing of other threads."""
        symbols = self._reach.targets(call)
        reached = (call, *(x for symbol in symbols for x in self._reach.calls(symbol)))
        is_plain = all(
            isinstance(x.callee, str | Var) and x.callee not in _NOT_ALONE for x in reached
        )
        return is_plain and not any(map(self._reach.shares, symbols))

    def _spread(self) -> None:
        """What a piece leaves for others varies if anything that it reads does."""
        varying, pieces, size = self.found.varying, [], 0
        for statement, role in self.found.roles.items():
            inside = list(walk.statements((statement,))) if role != "control" else []
            is_guarded = any(
                isinstance(x, Call) or (isinstance(x, Scope) and x.kind) for x in inside
            )
            results = walk.assigned((statement,)) & self._plan.live.after[statement]
            if inside and (role != "each" or is_guarded):
                varying |= results
            elif inside:
                pieces.append((set().union(*map(walk.reads, inside)), results))
        while size != len(varying):
            size = len(varying)
            varying.update(*(assigned for reads, assigned in pieces if reads & varying))

    def _after(self, block: Block, is_open: bool) -> bool:
        """Whether threads may be at work afterwards, with no barrier since."""
        for statement in block:
            role = self.found.roles[statement]
            if (role == "solo" and is_open) or (
                role == "control" and walk.reads(statement) & self.found.varying
            ):
                raise _Diverges
            if role != "control":
                is_open |= role != "each"
            elif isinstance(statement, Call):
                is_open = statement.callee != BARRIER and self._callee(statement).ends_open
            elif isinstance(statement, Loop | While):
                is_open |= self._after(
                    statement.body, is_open | self._after(statement.body, is_open)
                )
            elif inner := walk.blocks(statement):
                is_open = max(self._after(x, is_open) for x in inner)
        return is_open

    def _callee(self, call: Call) -> Lockstep:
        if not (isinstance(call.callee, str) and (callee := self._others.of(call.callee))):
            raise _Diverges
        self.found.stack_bytes = max(self.found.stack_bytes, callee.stack_bytes)
        self.found.kept = max(self.found.kept, callee.kept)
        return callee


def _picks_one(branch: If) -> bool:
    """Whether it compares the thread's number, from either end, with what is the same for all."""
    match branch.condition:
        case Op(_, "eq", sides) if not branch.otherwise and not walk.own_accesses(branch):
            own = [x for x in sides if THREAD in walk.reads(x)]
            steps = {
                x.operator for side in own for x in walk.expressions(side) if isinstance(x, Op)
            }
            is_number = len(own) == 1 and steps <= {"add", "sub", "cast"}
            return is_number and walk.reads(branch) <= {THREAD, THREADS}
    return False


def slot_words(variable: Var) -> int:
    """The words that hold a variable: one that says whether it is unknown, then its value."""
    return 1 + -(-variable.type.size // 8)
