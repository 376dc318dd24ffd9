"""What a program asks of the OpenMP and offload runtimes, as the callee of a `Call`.

A construct is the fixed description. Its values are the call's arguments, and a field of the type
`Argument` is a place among those. Lesser services are calls of these names:

    __barrier()            also ends a work-sharing construct that has no `nowait`
    __single() -> bool     true for the first thread that gets here
    __section(n) -> int64  the next of n sections for this thread to run, or -1 after the last
    __ran_last() -> bool   whether this thread ran the last iteration of its latest shared loop
    __taskwait()           also _Cilk_sync, and the end of a function that spawns
    __stack(old, size) -> pointer   a variable-length array, in place of `old` if that is not null
    __aligned(pointer, n)  a promise that the pointer is a multiple of n
"""

from dataclasses import dataclass
from typing import Literal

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
    one_loop: bool = False  # `parallel for`: each thread meets one shared loop, and no barrier


@dataclass(frozen=True)
class Task:
    """Calls `body` with the arguments, now or later: `omp task`, or `_Cilk_spawn`."""

    body: str
    cilk: bool = False


@dataclass(frozen=True)
class Captured:
    """A variable that an offload names in a clause, or uses in its statement."""

    name: str  # unique in the offload, and the same in both images
    kind: Literal["scalar", "array", "pointer"]  # a struct is a scalar
    address: Argument  # of the variable itself
    size: Argument  # in bytes, of the variable itself
    symbol: str | None = None  # if it is a global


@dataclass(frozen=True)
class Piece:
    """The memory that a clause names: a whole variable, what a pointer points at, or a section."""

    variable: Captured
    origin: Argument  # the pointer to its element 0
    start: Argument  # the pointer to the first element that is named
    element: int  # bytes
    dimensions: tuple[tuple[Argument, Argument], ...]  # elements and bytes between, outermost first


@dataclass(frozen=True)
class Transfer:
    """One item of a clause. Variables that no clause lists have theirs too."""

    piece: Piece
    direction: Direction
    rule: Rule = "pragma"
    listed: bool = True
    alloc_if: Argument | bool = True
    free_if: Argument | bool = True
    into: Piece | None = None
    alloc: Piece | None = None
    align: Argument | None = None


@dataclass(frozen=True)
class Offload:
    """`offload`, `offload_transfer`, `offload_wait`, or one of OpenMP's `target` constructs.

    In each image, `body` takes the address of each of `captured` that is no global, in that order.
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
