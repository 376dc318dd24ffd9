"""A whole program: functions that call each other, the objects in memory, and runtime constructs.

Structs travel by pointer: the caller passes a copy, and for a result a first argument that says
where to put it.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from simphi.diagnostics import Diagnostic, Position
from simphi.ir.nodes import Block, Var

LIBRARY_FILE = "<library>"  # the file of the library's functions that are written in C
MOST_ARGUMENTS = 512  # of one call


@dataclass(frozen=True)
class Local:
    """An object of fixed size that lives as long as one call of its function. It starts as 0."""

    pointer: Var  # nothing assigns it
    name: str
    size: int
    align: int
    position: Position


@dataclass(frozen=True)
class Global:
    """An object that lives as long as the program, once on the host and once on each card."""

    symbol: str  # unique in the program, and the same in both images
    name: str
    size: int
    align: int
    position: Position
    data: bytes = b""  # its first bytes; the rest are 0
    pointers: tuple[tuple[int, str, int], ...] = ()  # at an offset: an object or function, + bytes
    read_only: bool = False
    on_cards: bool = False  # it has the target attribute
    shared: bool = False  # _Cilk_shared: one object for the host and the cards
    per_thread: bool = False  # threadprivate


@dataclass(frozen=True, eq=False)
class Function:
    """Its body may assign its parameters. Sites and labels are unique within it."""

    symbol: str  # unique in the program, and the same in both images
    name: str  # in the source; for an outlined statement, that of the function around it
    parameters: tuple[Var, ...]
    body: Block
    result: Var | None  # holds the return value at the end
    position: Position
    locals: tuple[Local, ...] = ()
    addresses: dict[Var, str] = field(default_factory=dict)  # of globals and functions, by symbol
    restricted: frozenset[Var] = frozenset()  # pointers through which alone their data is reached
    whole_scalars: frozenset[Var] = frozenset()  # parameters that point at a captured variable
    never_inlined: bool = False  # it has the noinline attribute
    simd_enabled: bool = False  # declare simd, or the vector attribute


@dataclass(frozen=True, eq=False)
class Image:
    """The program as one pass of the compiler sees it: the host's, or the cards'."""

    functions: dict[str, Function]
    globals: dict[str, Global]


@dataclass(frozen=True, eq=False)
class Program:
    host: Image  # has `main`
    card: Image | None  # None if nothing is offloaded: then `host` runs on the device itself
    diagnostics: tuple[Diagnostic, ...] = ()
