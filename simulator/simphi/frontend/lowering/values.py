"""What a translation works with: symbols, values, places, and the function that is being built."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from simphi.diagnostics import Position
from simphi.frontend.lowering.types import VOID, Bits, DataType, HeldLength, Number
from simphi.ir.constants import constant
from simphi.ir.nodes import Bound, Const, Expr, Op, Statement, Var
from simphi.ir.program import Local
from simphi.ir.types import Type

# Attributes
ON_CARDS, SHARED, THREAD_LOCAL = "target", "_Cilk_shared", "threadprivate"
LINKED = "link"  # it is on the cards, but has values there only while it is mapped
LOCAL = "local"  # it is static only for its size
BOUNDS = "bounds"  # it holds the bounds of another variable, which is an array


@dataclass(eq=False)
class Symbol(HeldLength):
    """A variable or a function. It is in memory, at `pointer`."""

    name: str
    type: DataType
    position: Position
    pointer: Var
    key: Hashable  # by which its language finds it; a private copy has the same one
    frame: Frame | None = None  # of a local variable
    link: str | None = None  # of a global or a function: its symbol in the program
    is_const: bool = False
    restricted: bool = False
    original: Symbol | None = None  # if it is a private copy
    escapes: bool = False  # its address is taken
    attributes: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Value:
    """An expression of a struct's type is a pointer to it."""

    type: DataType
    expr: Expr
    text: str = field(
        default="", compare=False
    )  # of the object that a vector is yet to be read from


@dataclass(frozen=True)
class Place:
    type: DataType
    pointer: Expr
    text: str
    in_union: bool = False
    symbol: Symbol | None = None  # if it is a whole variable
    bits: Bits | None = None
    bounds: tuple[
        tuple[Op, Bound], ...
    ] = ()  # for offsets in `pointer`, whose axes are not yet known


@dataclass(eq=False)
class Jump:
    """The end of a statement that `break`, `continue`, `return` or `goto` may lead to."""

    label: int
    cleanups: int  # those of its frame that stay pending there
    is_used: bool = False


@dataclass(frozen=True)
class Doacross:
    """The loop with `ordered(n)` that is being translated."""

    start: Expr
    step: Expr
    counters: list[str]


Cleanup = Callable[[], None]  # emits the end of an object's life


@dataclass(eq=False)
class Frame:
    """A function under construction: one of the source's, or a statement that is outlined."""

    symbol: str
    name: str
    kind: str = "function"  # or parallel, task, offload, shared, scratch
    parent: Frame | None = None
    block: list[Statement] = field(default_factory=list)
    locals: list[Local] = field(default_factory=list)
    addresses: dict[Var, str] = field(default_factory=dict)
    captured: dict[Symbol, None] = field(default_factory=dict)
    jumps: dict[str, Jump] = field(default_factory=dict)  # break, continue, return, and labels
    cleanups: list[Cleanup] = field(default_factory=list)  # of the open scopes
    temporaries: list[Cleanup] = field(default_factory=list)  # of the current expression
    unset: dict[Statement, Symbol] = field(default_factory=dict)  # declarations with no value
    result: Place | None = None
    spawns: bool = False
    is_league: bool = False  # it is the statement of `teams`
    singles: int = 0  # since its last barrier, that have not gone to thread 0
    implied_barrier: Statement | None = None  # the latest, unless locals have to outlast it
    doacross: Doacross | None = None


def integer(value: int) -> Const:
    return Const(Type.I64, value)


def number(type: Number, value: float) -> Value:
    return Value(type, constant(type.ir, value))


NOTHING = Value(VOID, integer(0))
