"""Defines every node of the IR.

Expressions have no side effects and are equal when they have the same structure. Statements are
equal only to themselves. A variable is zero until it is first assigned.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from math import copysign
from typing import Literal, NamedTuple

from simphi.diagnostics import Position
from simphi.ir.constructs import Construct
from simphi.ir.types import Element, Type


@dataclass(frozen=True)
class Const:
    """A number. Two are equal only with the same type, and the same sign if they are zeros.

    The only constant vector is 0.
    """

    type: Type
    value: int | float
    _sign: float = field(init=False, repr=False)  # tells 0.0 from -0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "_sign", copysign(1, self.value))


@dataclass(frozen=True)
class Var:
    """A scalar variable. From a `#` on, the name only serves to make it unique."""

    type: Type
    name: str

    def __str__(self) -> str:
        return self.name.partition("#")[0]


@dataclass(frozen=True)
class Op:
    """An operator of `simphi.ir.operators`, or an intrinsic, applied to its operands."""

    type: Type
    operator: str
    operands: tuple[Expr, ...]
    position: Position = field(compare=False)
    is_checked: bool = field(default=False, compare=False)  # its overflow is the program's mistake
    is_unrounded: bool = field(default=False, compare=False)  # the product inside C's fma()


@dataclass(frozen=True)
class Subscript:
    """One dimension of an access, all in int64. A negative index counts back from `extent`."""

    index: Expr
    stride: Expr  # bytes
    extent: Expr  # UNBOUNDED in C, where only the allocation is a bound and nothing wraps


UNBOUNDED = Const(Type.I64, -1)


class Bound(NamedTuple):
    """What Fortran declares of one subscript. It is checked, but takes no simulated time."""

    axis: int  # the subscript's place in its address. Its index counts from 0
    first: Expr  # the user's index for 0
    extent: Expr
    dimension: int  # as the user counts them; 0 if the array has only one


@dataclass(frozen=True)
class VectorAccess:
    """How an intrinsic's load or store lies in memory.

    If it is `masked`, the last subscript of its address has the mask as its index, and a stride of
    0. If it is a gather or a scatter, the subscript before has a vector of `indices`.
    """

    element: Type
    lanes: int
    alignment: int = 1  # without which it faults
    masked: bool = False
    indices: Type | None = None
    # A "stream" passes the caches by. "no-read" does not fetch the line that it fills. A "half"
    # moves only the lanes on one side of a line's end.
    manner: Literal["stream", "no-read", "half"] | None = None


@dataclass(frozen=True)
class Address:
    """`base` plus each index times its stride, within the allocation that `base` points into."""

    base: Expr
    subscripts: tuple[Subscript, ...]
    allocations: frozenset[str]  # those that `base` may point into
    text: str = field(compare=False)  # as the user wrote it: "a[i - 1]"
    vector: VectorAccess | None = None
    bounds: tuple[Bound, ...] = field(default=(), compare=False)

    @property
    def mask(self) -> Expr | None:
        return self.subscripts[-1].index if self.vector and self.vector.masked else None

    @property
    def manner(self) -> str | None:
        return self.vector.manner if self.vector else None

    @property
    def unmasked(self) -> Address:
        """Where the lanes would be if all were active."""
        if not (self.vector and self.vector.masked):
            return self
        vector = replace(self.vector, masked=False)
        return replace(self, subscripts=self.subscripts[:-1], vector=vector)

    @property
    def start(self) -> Address:
        """This address without its mask, and without its vector of indices."""
        whole = self.unmasked
        is_gathered = whole.vector and whole.vector.indices
        return replace(whole, subscripts=whole.subscripts[:-1]) if is_gathered else whole

    @property
    def is_lanewise(self) -> bool:
        """Whether it is masked or gathered, and so no one run of bytes."""
        return bool(self.vector and (self.vector.masked or self.vector.indices))

    @property
    def is_bounded(self) -> bool:
        return all(subscript.extent != UNBOUNDED for subscript in self.subscripts)


@dataclass(frozen=True)
class Load:
    """Reads one element, or one vector, from memory. A lane that is masked off is 0."""

    type: Type
    address: Address
    site: int = field(compare=False)  # unique among a kernel's loads and stores
    position: Position = field(compare=False)
    is_checked: bool = field(default=False, compare=False)  # it is a mistake if nothing was stored


Expr = Const | Var | Op | Load


@dataclass(frozen=True, eq=False)
class Assign:
    """Sets a variable."""

    target: Var
    value: Expr
    position: Position


@dataclass(frozen=True, eq=False)
class Store:
    """Writes one element, or one vector, to memory."""

    address: Address
    value: Expr  # of the element's type
    site: int
    position: Position
    is_setting: bool = True  # not the 0 that a variable without an initializer gets
    is_delayed: bool = False  # it stands for the loads and stores of a whole nest


@dataclass(frozen=True, eq=False)
class If:
    condition: Expr
    then: Block
    otherwise: Block
    position: Position


@dataclass(frozen=True)
class Directives:
    """What the user asked of a loop, or promised about it."""

    parallel: bool = False
    schedule: str | None = None  # as in a scenario, or "runtime"; None: the scenario's
    simd: bool | None = None  # True: whatever the dependences; False: never
    safelen: int | None = None
    ivdep: bool = False
    aligned: bool = False
    nontemporal: bool = False
    unroll: int | None = None
    vector_length: int | None = None
    always: bool = False  # in lanes wherever that is legal, whether it pays or not
    prefetch: bool | None = None  # None: the compiler decides
    prefetched_names: tuple[tuple[str, bool], ...] = ()  # likewise, for single arrays
    prefetched_sites: tuple[tuple[int, float], ...] = ()  # by `_mm_prefetch`, iterations ahead
    interchanged_with: int | None = None  # the line of the loop that the compiler has put around it
    chunk: Var | None = None  # holds the schedule's chunk size, if only the run knows that
    sections: bool = (
        False  # it is a statement on sections of arrays, which overlap in no harmful way
    )
    # It stands for a library's code: a "sum" in an order of its own, a tuned matrix "product", or
    # the threads of another "call".
    library: Literal["sum", "product", "call"] | None = None
    # It is part of a statement on whole arrays, which numba may be able to share among threads.
    statement: Literal["serial", "shareable"] | None = None
    # Clauses of `simd`, for variables by their names in the source.
    private: tuple[str, ...] = ()
    linear: tuple[tuple[str, int], ...] = ()  # with the step
    reductions: tuple[tuple[str, str], ...] = ()  # with the operator
    position: Position | None = field(default=None, compare=False)  # if not the loop's own

    @property
    def forces(self) -> bool:
        """Whether proved dependences are overridden too."""
        return bool(self.simd) or self.safelen is not None

    @property
    def trusts(self) -> bool:
        """Whether assumed dependences are ignored."""
        return self.forces or self.ivdep or self.sections


@dataclass(frozen=True, eq=False)
class Loop:
    """Runs `body` `trips` times, with `index` = `start`, `start + step`, ..., all in int64.

    `start`, `step` and `trips` are constants, or variables that the body does not assign.
    `index` belongs to this loop alone: nothing assigns it, and only the body reads it.
    """

    index: Var
    start: Const | Var
    step: Const | Var
    trips: Const | Var
    body: Block
    directives: Directives
    function: str  # the source function that holds the loop
    position: Position


@dataclass(frozen=True, eq=False)
class While:
    """Repeats `body` until an `Exit` leaves it."""

    body: Block
    function: str
    position: Position
    directives: Directives = Directives()  # for the `Loop` that it may turn out to be
    is_counting: bool = False  # it has a test and a step, so it is taken not to be waiting


@dataclass(frozen=True, eq=False)
class Scope:
    """A block that `Exit` can leave: the one form of break, continue and return."""

    label: int  # unique in the kernel
    body: Block
    position: Position
    # One thread at a time runs a "critical" one, or an "atomic" one for the same element. A
    # "combine" is the runtime's own work. A "call" is one that the compiler cannot inline, and
    # a "simd" is such a call of a SIMD-enabled function. At an empty "flush", another thread may
    # have changed memory.
    kind: Literal["atomic", "critical", "combine", "call", "simd", "flush"] | None = None
    # Of either kind of call: each one's name, and its step from lane to lane if that is declared.
    parameters: tuple[tuple[str, int | None], ...] = ()
    is_lock_free: bool = False  # a "critical" one that is an atomic update of one variable
    lock: str = ""  # the name of a "critical" one. In the library, that of its function and "()"


@dataclass(frozen=True, eq=False)
class Exit:
    """Goes on after the enclosing `Scope` with this label."""

    label: int
    position: Position


@dataclass(frozen=True, eq=False)
class Call:
    """Calls a symbol, a function pointer or a runtime's construct. Only a `Program` has calls."""

    callee: str | Var | Construct
    arguments: tuple[Expr, ...]
    result: Var | None
    position: Position


Statement = Assign | Store | If | Loop | While | Scope | Exit | Call
Block = tuple[Statement, ...]


@dataclass(frozen=True)
class Array:
    """An array that a kernel takes or returns. A stride that is a constant is not passed."""

    element: Element
    data: Var  # points at the element whose indices are all 0
    shape: tuple[Var, ...]
    strides: tuple[Const | Var, ...]
    allocations: frozenset[str]


class Pair(NamedTuple):
    """A complex number that a kernel takes or returns."""

    real: Var
    imag: Var


Value = Var | Array | tuple["Value", ...]
OWN = "#own"  # ends the name of an allocation that each iteration of a parallel loop makes anew


@dataclass(frozen=True)
class Made:
    """A block for the arrays that one place in a kernel allocates, one after another.

    A place has several blocks of one name if its earlier arrays may still be in use.
    """

    pointer: Var
    name: str
    granule: int  # the bytes of each access


@dataclass(frozen=True, eq=False)
class Kernel:
    """A function with its helpers inlined. The body never assigns a parameter's variables."""

    name: str
    parameters: dict[str, Value]
    body: Block
    result: Value | None  # the variables that hold the return value at the end
    position: Position
    made: tuple[Made, ...] = ()
