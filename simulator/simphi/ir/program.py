"""A whole program: functions that call each other, and the objects in memory.

Structs travel by pointer: the callee copies an argument, and a first argument says where to put a
result. The names in an address's `allocations` are each made of a `Kind`, an object and a
type.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from simphi.diagnostics import Diagnostic, Position
from simphi.ir.nodes import Block, Var
from simphi.ir.types import Type

LIBRARY_FILE = "<library>"  # the file of the library's functions that are written in C
MOST_ARGUMENTS = 60  # of one call
MOST_VALUES = 512  # of one offload's clauses

# Any function may read these, and none assigns them. They are of the innermost team.
THREAD, THREADS = Var(Type.I32, "#thread"), Var(Type.I32, "#threads")
TEAM, TEAMS = Var(Type.I32, "#team"), Var(Type.I32, "#teams")
SIDE = Var(Type.I32, "#side")  # 0 on the host
GIVEN = THREAD, THREADS, TEAM, TEAMS, SIDE

LANE_COPY = "#lane copy "  # begins the name of the pointer to a lane's own copy of an object
PREFETCH = "#prefetch "  # begins the name of a variable that takes an address to prefetch
UNSET_READ = "#unset "  # begins the name of one that takes whether the rest of it is unset
PRIVATE_COPIES = 16  # unless the loop asks for more lanes
ANY_TYPE = "any"  # of an access that may meet one of every other type


class Kind(StrEnum):
    """What is known of the memory that a pointer reaches."""

    UNKNOWN = "*"  # anything of the same type that is not PRIVATE
    GIVEN = "?"  # likewise, but a parameter or a global, and so not made from a RESTRICTED one
    OBJECT = "@"  # one array, scalar or call of malloc
    STRUCT = "."  # one struct, whose members of different types lie apart
    PRIVATE = "="  # a scalar whose address is never taken, or an array whose goes nowhere
    RESTRICTED = "!"  # what nothing else in its function reaches

    def named(self, name: str, type: str) -> str:
        """The name, for an address's `allocations`, of an object of this kind and type."""
        return f"{self}{name}:{type}"


@dataclass(frozen=True)
class Local:
    """An object of fixed size that lives as long as one call of its function."""

    pointer: Var  # nothing assigns it
    name: str
    size: int
    align: int
    position: Position
    is_unset: bool = False  # it has no initializer


@dataclass(frozen=True)
class Global:
    """An object that lives as long as the program, once on the host and once on each card."""

    symbol: str  # unique in the program, and the same in both images
    name: str
    size: int
    position: Position
    data: bytes = b""  # its first bytes; the rest are 0
    pointers: tuple[tuple[int, str, int], ...] = ()  # at an offset: an object or function, + bytes
    is_array: bool = False
    read_only: bool = False
    on_cards: bool = False  # it has the target attribute
    shared: bool = False  # _Cilk_shared: one object for the host and the cards
    is_thread_local: bool = False
    is_linked: bool = False  # `declare target link`: a map fills its copy on a card
    is_local: bool = False  # static only for its size, so its copy on a card begins with no values


@dataclass(frozen=True, eq=False)
class Function:
    """A function of a program, or a statement that was outlined as one, such as a parallel region.

    Unlike a kernel's, its body may assign its parameters. Sites and labels are unique within it.
    """

    symbol: str  # unique in the program, and the same in both images
    name: str  # in the source; for an outlined statement, that of the function around it
    parameters: tuple[Var, ...]
    body: Block
    result: Var | None  # holds the return value at the end
    position: Position
    locals: tuple[Local, ...] = ()
    addresses: dict[Var, str] = field(default_factory=dict)  # of globals and functions, by symbol
    captured: frozenset[Var] = frozenset()  # parameters that point at an outer function's variable
    unit: str = ""  # the source file that it was compiled with
    never_inlined: bool = False  # it has the noinline attribute
    simd_enabled: bool = False  # declare simd, or the vector attribute
    simd_steps: dict[str, int] = field(default_factory=dict)  # of linear parameters; 0: uniform
    on_cards: bool = False  # it has the target attribute
    has_accessors: bool = False  # as C++ has: its calls' results are put in place of the calls


@dataclass(frozen=True, eq=False)
class InlinedCall:
    """A call whose callee's code now stands in its place. That code's positions refer to it."""

    symbol: str
    depth: int  # loops around the call, in the function that it has ended up in
    within: InlinedCall | None  # the inlined call whose callee made this one


@dataclass(frozen=True, eq=False)
class Image:
    """The program as one pass of the compiler sees it: the host's, or the cards'."""

    functions: dict[str, Function]
    globals: dict[str, Global]


@dataclass(frozen=True, eq=False)
class Program:
    """All that a front end makes of a program's source files."""

    host: Image  # has `main`
    card: Image | None  # None if nothing is offloaded: then `host` runs on the device itself
    diagnostics: tuple[Diagnostic, ...] = ()
    undefined: Mapping[str, Position] = field(default_factory=dict)  # with its first use
