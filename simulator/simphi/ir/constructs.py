"""What a program asks of the OpenMP and offload runtimes, as the callee of a `Call`.

A construct is the fixed description. Its values are the call's arguments, and a field of the type
`Argument` is a place among those. Lesser services are calls of the names below.
"""

from dataclasses import dataclass
from enum import IntEnum, auto
from typing import Literal

BARRIER = "__barrier"  # also ends a work-sharing construct that has no `nowait`
TASKWAIT = "__taskwait"  # (Mark): also _Cilk_sync, and the end of a function that spawns
FINAL = "__final"  # the running task is, so those that it makes are not deferred
LOCK = "__lock"  # (lock, manner) -> how often the thread now holds it
UNLOCK = "__unlock"  # (lock)
NEW_LOCK = "__new_lock"  # -> lock
MAY_NEST, MAY_FAIL = 1, 2  # manners of taking a lock
CRITICAL_LOCKS = 1024  # the first locks, which are those of critical sections
POLL = "__poll"  # (passes, pointers...): at the end of a loop that may be waiting
MARK = "__mark"  # (Mark)
STACK = "__stack"  # (size) -> pointer: a variable-length array, in place of this call's last one
REFUSE = "__refuse"  # (text): the run has reached what simphi lacks. The text begins with an id


class Mark(IntEnum):
    """What puts accesses in order, as the search for races is told."""

    TASK = 1  # its own code begins, after its copies of variables have been made
    TASK_END = auto()
    TASKWAIT = auto()
    JOIN = auto()  # the last task was not deferred
    GROUP = auto()
    GROUP_END = auto()  # all the tasks that were made since its start, at any depth, have ended
    READS = auto()  # a dependence of the next task
    WRITES = auto()
    RELEASE = auto()  # what the thread has done comes before a later ACQUIRE with the same key
    STORED = auto()  # likewise, but just after the record of a store
    ACQUIRE = auto()


# The members of a league are the teams of `omp teams`. Those of "teams" are all their threads.
TeamKind = Literal["team", "league", "teams"]

Argument = int
Direction = Literal["in", "out", "inout", "nocopy"]

# Whose rules an item follows: Intel's pragmas, or OpenMP's map, map(always), update, map(delete).
Rule = Literal["pragma", "map", "always", "update", "delete"]


@dataclass(frozen=True)
class Parallel:
    """Each thread of a team calls `body`, and a barrier follows.

    The first argument is the int64 number of threads, or 0 for the default; the others are the
    body's. In the body, or in what it calls, a `Loop` that is `parallel` is shared among the team.
    """

    body: str
    ends_in_barrier: bool = False  # of its own, which is left out of `body` and only takes time
    kind: TeamKind = "team"


@dataclass(frozen=True)
class Task:
    """Calls `body` with the arguments, now or later: `omp task`, or `_Cilk_spawn`."""

    body: str
    cilk: bool = False  # outside a team, the other threads take such tasks too
    is_deferred: bool = True


@dataclass(frozen=True)
class Captured:
    """A variable that an offload names in a clause, or uses in its statement."""

    name: str  # unique in the offload, and the same in both images
    kind: Literal["scalar", "array", "pointer"]  # a struct is a scalar
    address: Argument  # of the variable itself
    size: Argument  # in bytes, of the variable itself
    is_descriptor: bool = False  # a pointer that stands for one of Fortran's arrays


@dataclass(frozen=True)
class ClauseMemory:
    """The memory that a clause names: a whole variable, what a pointer points at, or a section."""

    variable: Captured
    origin: Argument  # the pointer to its element 0
    start: Argument  # the pointer to the first element that is named
    element: Argument  # bytes
    dimensions: tuple[tuple[Argument, Argument], ...]  # elements and bytes between, outermost first
    scalar: Argument | None = None  # its bytes, if `length` may be meant in those and not in rows


@dataclass(frozen=True)
class Transfer:
    """One item of a clause. Variables that no clause lists have theirs too."""

    piece: ClauseMemory
    direction: Direction
    rule: Rule = "pragma"
    listed: bool = True
    alloc_if: Argument | None = None  # None: the default of the direction
    free_if: Argument | None = None
    into: ClauseMemory | None = None
    alloc: ClauseMemory | None = None
    align: Argument | None = None
    extent: tuple[Argument, Argument] | None = (
        None  # for each pointer in it: bytes skipped, and taken
    )
    is_device_only: bool = False  # targetptr
    is_legacy: bool = False  # an unlisted scalar, which comes back only before OpenMP 4.5
    describes: Captured | None = None  # the descriptor whose bounds it holds


@dataclass(frozen=True)
class Offload:
    """`offload`, `offload_transfer`, `offload_wait`, or one of OpenMP's `target` constructs.

    In each image, a parameter `&x` of `body` takes the address of the captured variable `x`.
    """

    body: str | None
    captured: tuple[Captured, ...] = ()
    transfers: tuple[Transfer, ...] = ()
    target: Argument | None = None
    condition: Argument | None = None
    optional: bool = False
    status: Argument | None = None  # the pointer to an _Offload_status
    signal: tuple[Argument, str] | None = None  # the tag's value, and its text
    wait: tuple[tuple[Argument, str], ...] = ()
    openmp: bool = False
    nowait: bool = False
    depend_in: tuple[Argument, ...] = ()
    depend_out: tuple[Argument, ...] = ()


@dataclass(frozen=True)
class SharedOffload:
    """`_Cilk_offload`: calls `body` on a card, and gives its result.

    The first argument is the int64 card of `_Cilk_offload_to`, or -1; the others are the body's.
    """

    body: str


Construct = Parallel | Task | Offload | SharedOffload
