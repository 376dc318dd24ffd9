"""What one run of each segment of a function costs a core, if its data are in L1.

The tables are indexed by segment and tally, so that a thread's tallies times a table is its cost.
"""

from collections.abc import Mapping
from enum import IntEnum, auto
from functools import cached_property

import numpy as np

from simphi.cost.issue import Column, issue_cycles
from simphi.cost.plan import Plan
from simphi.diagnostics import Diagnostic, Position
from simphi.ir import walk
from simphi.ir.constructs import LOCK
from simphi.ir.nodes import Call, Load, Op, Scope, Statement
from simphi.ir.program import LIBRARY_FILE
from simphi.languages import worded
from simphi.timing.core.as_compiled import AsCompiled
from simphi.timing.core.work import Owner
from simphi.timing.team import Team
from simphi.trace.counts import Array, Tally

_ALLOCATORS = {"malloc", "calloc", "realloc", "free", "memalign", "aligned_alloc", "valloc"}
_ALLOCATORS |= {"posix_memalign", "_mm_malloc", "_mm_free"}


class Lock(IntEnum):
    """What is counted of critical sections and atomic updates."""

    TURNS = 0  # entries to critical sections
    ATOMICS = auto()  # updates of single elements
    EXCLUSIVE = auto()  # cycles inside critical sections
    ALLOCATIONS = auto()  # calls of malloc and its kin, which lock their arena


class SegmentCosts:
    """`table[segment, tally, Column]` has the instructions, and `chains` their least cycles."""

    def __init__(self, plan: Plan) -> None:
        self.plan, outline = plan, plan.outline
        in_lanes = np.array([any(x in plan.vectors for x in s.loops) for s in outline.segments])
        scalar, vector = plan.scalar_code, plan.vector_code
        self.table = np.zeros((len(outline.segments), len(Tally), len(Column)))
        self.table[:, Tally.PASSES] = vector.table
        # Scalar code around a vector loop also sets it up, and holds what was moved out of it.
        self.table[:, Tally.SCALAR] = np.where(in_lanes[:, None], scalar.table, vector.table)
        self.chains = np.zeros(self.table.shape[:2])
        for loop, body in outline.body.items():
            self.chains[body.number, Tally.SCALAR] = scalar.chains[loop].cycles
            self.chains[body.number, Tally.PASSES] = vector.chains[loop].cycles
        self.owners: list[Owner] = [s.loops[-1] if s.loops else plan for s in outline.segments]

    @cached_property
    def as_compiled(self) -> AsCompiled:
        return AsCompiled(self.plan, slice(0, len(self.table)), self.chains)

    @cached_property
    def alone(self) -> Array:
        """[segment, tally]: roughly the cycles of a thread that has a core to itself."""
        core = self.plan.machine.core
        return np.asarray(
            np.maximum(self.chains, core.issue_gap * issue_cycles(self.table, core)[0])
        )

    @cached_property
    def locks(self) -> Array:
        """[Lock, segment, tally]"""
        outline, locks = self.plan.outline, np.zeros((len(Lock), *self.chains.shape))
        for statement in walk.statements(self.plan.kernel.body):
            segment = outline.segment[statement].number
            own = locks[:, segment, Tally.SCALAR]
            own[Lock.TURNS] += isinstance(statement, Call) and statement.callee == LOCK
            own[Lock.ALLOCATIONS] += _allocates(statement)
            if isinstance(statement, Scope) and statement.kind in ("atomic", "critical"):
                own[Lock.ATOMICS if statement.kind == "atomic" else Lock.TURNS] += 1
            if isinstance(statement, Scope) and statement.kind == "critical":
                inside = list(walk.statements(statement.body))
                straight = sum(
                    _operations(s) for s in inside if outline.segment[s].number == segment
                )
                cycles = straight * self.plan.machine.core.issue_gap
                own[Lock.EXCLUSIVE] += min(cycles, self.alone[segment, Tally.SCALAR])
                inner = list({outline.segment[s].number for s in inside} - {segment})
                locks[Lock.EXCLUSIVE, inner] = self.alone[inner]
        return locks


def _allocates(statement: Statement) -> bool:
    callee = statement.callee if isinstance(statement, Call) else None
    return isinstance(callee, str) and callee.rpartition("#")[2] in _ALLOCATORS


def _operations(statement: Statement) -> int:
    parts = walk.expressions(statement)
    return 1 + sum(isinstance(part, Op | Load) for part in parts)


def contention_note(position: Position, what: str) -> Diagnostic:
    message = (
        f"Threads take turns at {what}, and that bounds the time. Do less while holding it, take "
        "it less often, or give each thread data of its own."
    )
    return Diagnostic("contention", "note", position, message)


def busiest_lock(tallies: Mapping[Plan, Array], first: int = 0) -> Diagnostic | None:
    """The note for the lock that was taken most often. Segments count from the `first`."""
    entries = {
        x: float(own[plan.outline.segment[x].number - first].sum())
        for plan, own in tallies.items()
        for x in walk.statements(plan.kernel.body)
        if isinstance(x, Call) or (isinstance(x, Scope) and x.kind == "critical")
        if 0 <= plan.outline.segment[x].number - first < len(own)
    }
    locks = [x for x, count in entries.items() if count and (isinstance(x, Scope) or _allocates(x))]
    if not locks:
        return None
    busiest = max(locks, key=entries.__getitem__)
    if isinstance(busiest, Scope):
        what = "this atomic update" if busiest.is_lock_free else "this critical section"
        what = f"the lock inside {busiest.lock}" if busiest.lock.endswith("()") else what
        return contention_note(busiest.position, what)
    if busiest.position.file == LIBRARY_FILE:  # as in a std::vector
        calls = (x for x in entries if isinstance(x, Call) and x.position.file != LIBRARY_FILE)
        busiest = max(calls, key=entries.__getitem__, default=busiest)
    routines = worded(busiest.position.file, "malloc() and free()", "`allocate` and `deallocate`")
    return contention_note(busiest.position, f"the lock inside {routines}")


def contention(locks: Array, team: Team) -> tuple[float, float]:
    """The least time that critical sections allow, and what atomic updates add to each thread."""
    if len(team.cores) == 1:
        return 0.0, 0.0
    machine = team.machine
    handover = machine.openmp.handovers * machine.openmp.core_to_core
    turns = locks[Lock.TURNS] + locks[Lock.ALLOCATIONS] / machine.openmp.malloc_arenas
    least = turns * handover + locks[Lock.EXCLUSIVE] / machine.clock
    return float(least), float(locks[Lock.ATOMICS] * handover / len(team.cores))
